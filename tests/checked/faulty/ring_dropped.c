// Drops the last pointer to two nodes that point to each other.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node { struct node *other; };

static void pair(void) {
    struct node *nodes[2];
    for (int i = 0; i < 2; i++)
        nodes[i] = malloc(sizeof *nodes[i]); // FAULT: leak
    nodes[0]->other = nodes[1];
    nodes[1]->other = nodes[0];
}

int main(void) {
    pair();
}
