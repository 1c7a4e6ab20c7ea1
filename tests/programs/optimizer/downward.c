/* Addresses that fall as the counter rises. */
#include <stddef.h>
#include <stdio.h>

#define OPAQUE __attribute__((noinline))

int numbers[8] = {1, 2, 0, 4, 5, 6, 7, 8};
char ruler[64], marks[80];

/* The address at the bound lies below zero. */
OPAQUE int sum_to_zero(const int *p) {
    int sum = 0;
    for (size_t i = 0; i < 2000000000; i++) {
        int value = *(p - i);
        if (!value) break;
        sum += value;
    }
    return sum;
}
OPAQUE int sum_to_zero_by_index(const int *p) {
    int sum = 0;
    size_t i = 0;
    do {
        int value = p[-i];
        if (!value) break;
        sum += value;
    } while (++i < 2000000000);
    return sum;
}
/* The store's address is computed from `ruler`, but lies in `marks`. */
OPAQUE int mark_by_distance(char *to, const char *p) {
    int sum = 0;
    do {
        to[ruler + 64 - p] = 5;
        sum += marks[62];
    } while (++p < ruler + 63);
    return sum;
}

int main(void) {
    int *volatile last = numbers + 7;
    char *volatile to = marks, *volatile from = ruler;
    printf("%d %d %d\n", sum_to_zero(last), sum_to_zero_by_index(last), mark_by_distance(to, from));
}
