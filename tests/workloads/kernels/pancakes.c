/* Counts the flips that sort each permutation of a stack of pancakes.
 * usage: pancakes [scale] */
#include "../drivers/common.h"

enum { COUNT = 8 };

static void swap(int *a, int *b)
{
    int held = *a;
    *a = *b;
    *b = held;
}

static int flips(const int *order)
{
    int stack[COUNT], count = 0;
    memcpy(stack, order, sizeof stack);
    for (; stack[0] != 0; count++)
        for (int low = 0, high = stack[0]; low < high; low++, high--)
            swap(&stack[low], &stack[high]);
    return count;
}

static int32_t permute(int *order, int from)
{
    int32_t total = from == COUNT ? flips(order) : 0;
    for (int i = from; i < COUNT; i++) {
        swap(&order[from], &order[i]);
        total += permute(order, from + 1);
        swap(&order[from], &order[i]);
    }
    return total;
}

int main(int argc, char **argv)
{
    int order[COUNT];
    uint32_t total = 0;
    for (int i = 0; i < COUNT; i++)
        order[i] = i;
    for (int round = 0; round < 6 * scale_argument(argc, argv); round++) {
        swap(&order[0], &order[round % COUNT]);
        total += permute(order, 0);
    }
    printf("pancakes %" PRIu32 "\n", total);
}
