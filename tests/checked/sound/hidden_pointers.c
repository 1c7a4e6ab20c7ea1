// Keeps pointers in disguise: with a low bit set, combined, and aligned by hand.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node { uintptr_t both; int value; };
static uintptr_t marked;

int main(void) {
    struct node *first = malloc(sizeof *first), *second = malloc(sizeof *second);
    *first = (struct node){(uintptr_t)first ^ (uintptr_t)second, 1};
    *second = (struct node){0, 2};
    printf("%d\n", ((struct node *)(first->both ^ (uintptr_t)first))->value);
    free(first);
    marked = (uintptr_t)second | 1;

    char room[80];
    int *aligned = (int *)(((uintptr_t)room + 31) & ~(uintptr_t)31);
    *aligned = ((struct node *)(marked & ~(uintptr_t)1))->value;
    printf("%d\n", *aligned);
}
