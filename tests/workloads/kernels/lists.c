/* Builds, merge-sorts and frees linked lists of strings.
 * usage: lists [scale] */
#include "../drivers/common.h"

typedef struct Item {
    struct Item *next;
    char *word;
} Item;

static Item *merge(Item *a, Item *b)
{
    Item *head, **end = &head;
    while (a && b) {
        Item **least = strcmp(a->word, b->word) <= 0 ? &a : &b;
        *end = *least;
        end = &(*least)->next;
        *least = *end;
    }
    *end = a ? a : b;
    return head;
}

static Item *sort(Item *list)
{
    if (!list || !list->next)
        return list;
    Item *halves[2] = {NULL, NULL};
    for (int side = 0; list; side = !side) {
        Item *next = list->next;
        list->next = halves[side];
        halves[side] = list;
        list = next;
    }
    return merge(sort(halves[0]), sort(halves[1]));
}

int main(int argc, char **argv)
{
    static char text[20001];
    uint32_t hash = HASH_INIT;
    for (int round = 1; round <= 15 * scale_argument(argc, argv); round++) {
        Item *list = NULL;
        fill_text(text, sizeof text - 1, round);
        for (char *word = strtok(text, " \n"); word; word = strtok(NULL, " \n")) {
            Item *item = allocate(sizeof *item);
            *item = (Item){list, strcpy(allocate(strlen(word) + 1), word)};
            list = item;
        }
        for (list = sort(list); list;) {
            Item *next = list->next;
            hash = hash_bytes(hash, list->word, strlen(list->word));
            free(list->word);
            free(list);
            list = next;
        }
    }
    printf("lists %08" PRIx32 "\n", hash);
}
