#include <stdio.h>
#include <stdlib.h>

struct node { int value; struct node *next; };

static int total(const struct node *list) {
    int sum = 0;
    for (; list; list = list->next)
        sum += list->value;
    return sum;
}

int main(int argc, char **argv) {
    struct node *second = malloc(sizeof *second);
    *second = (struct node){20, NULL};
    struct node first = {1, second};
    printf("total %d\n", total(&first));
    while (argc > 1 && argv[1][0] == 's') {}
    free(second);
    return argc > 1 ? total(&first) : 3;
}
