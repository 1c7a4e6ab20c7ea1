/* Short loops of every length, with bounds at the ends of their types, which the VM runs several
 * trips at a time. */
#include <limits.h>
#include <stdio.h>

#define LOOP(name, type, relation, step)                                                           \
    __attribute__((noinline)) static unsigned name(type first, type bound)                         \
    {                                                                                              \
        unsigned hash = 1;                                                                         \
        type i = first;                                                                            \
        do {                                                                                       \
            hash = hash * 31 + (unsigned)i;                                                        \
            i += step;                                                                             \
        } while (i relation bound);                                                                \
        return hash + (unsigned)i;                                                                 \
    }

LOOP(below_int, int, <, 1)
LOOP(up_to_int, int, <=, 3)
LOOP(below_unsigned, unsigned, <, 2)
LOOP(up_to_unsigned, unsigned, <=, 1)
LOOP(below_long, long, <, 5)
LOOP(below_size, unsigned long, <, 1)

/* Each trip reads what the one before it wrote. */
__attribute__((noinline)) static void smear(int *to, const int *from, int count)
{
    for (int i = 0; i < count; i++)
        to[i] += from[i];
}

int main(void)
{
    for (int length = 0; length < 20; length++) {
        int cells[22] = {1, 2, 3};
        smear(cells + 1, cells, length);
        printf("%d: %d %d", length, cells[length], cells[length + 1]);
        printf(" %u %u", below_int(INT_MIN, INT_MIN + length), below_int(INT_MAX - 1 - length, INT_MAX));
        printf(" %u %u", below_int(5, -length), up_to_int(-7, length));
        printf(" %u %u", up_to_int(INT_MIN + 2, INT_MIN + length), below_unsigned(0, length));
        printf(" %u", below_unsigned(UINT_MAX - 1, length));
        printf(" %u", up_to_unsigned(UINT_MAX - 1 - length, UINT_MAX - 1));
        printf(" %u", below_long(LONG_MIN, LONG_MIN + 3 * length));
        printf(" %u %u\n", below_size(0, length), below_size(ULONG_MAX - 1 - length, ULONG_MAX));
    }
}
