/* Counts words in a chained hash table, with the C library's string functions.
 * usage: words [scale] */
#include "../drivers/common.h"
#include <ctype.h>

enum { SIZE = 1 << 17, BUCKETS = 2039 };

typedef struct Entry {
    struct Entry *next;
    char *word;
    int count;
} Entry;

static Entry *buckets[BUCKETS];

static void count(const char *word)
{
    size_t length = strlen(word);
    Entry **bucket = &buckets[hash_bytes(HASH_INIT, word, length) % BUCKETS], *entry = *bucket;
    while (entry && strcmp(entry->word, word) != 0)
        entry = entry->next;
    if (!entry) {
        entry = allocate(sizeof *entry);
        *entry = (Entry){*bucket, memcpy(allocate(length + 1), word, length + 1), 0};
        *bucket = entry;
    }
    entry->count++;
}

int main(int argc, char **argv)
{
    char *text = allocate(SIZE), word[32];
    uint32_t squares = 0;
    fill_text(text, SIZE, 13);
    for (int round = 0; round < 8 * scale_argument(argc, argv); round++) {
        size_t length = 0;
        for (int i = 0; i < SIZE; i++) {
            if (isalpha((unsigned char)text[i])) {
                word[length++] = toupper((unsigned char)text[i]);
            } else {
                word[length] = 0;
                count(word);
                length = 0;
            }
        }
        for (int i = 0; i < BUCKETS; i++)
            while (buckets[i]) {
                Entry *entry = buckets[i];
                buckets[i] = entry->next;
                squares += entry->count * entry->count;
                free(entry->word);
                free(entry);
            }
    }
    printf("words %" PRIu32 "\n", squares);
}
