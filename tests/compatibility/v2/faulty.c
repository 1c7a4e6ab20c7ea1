/* svc build --check faulty.c -o faulty.bc
 * svm run --message-format json faulty.bc 2> faulty.json */
#include <stdlib.h>

struct node { int value; struct node *next; };

static int second(struct node *list, int weight) {
    int first = list->value;
    return first + weight * list->next->value;
}

int main(void) {
    struct node *tail = calloc(1, sizeof *tail), head = {7, tail};
    free(tail);
    return second(&head, 3);
}
