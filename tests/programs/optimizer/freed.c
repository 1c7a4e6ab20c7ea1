/* A load that the loop skips must not move in front of it, to where its memory may have been unmapped. */
#include <stdio.h>
#include <stdlib.h>

#define OPAQUE __attribute__((noinline))

OPAQUE long sum_from(long *p, int first, int n) {
    long sum = 0;
    *p = 1;
    if (first) free(p);
    for (int i = 0; i < n; i++) {
        if (i >= first) sum += *p * i;
        sum ^= i;
    }
    return sum;
}

int main(void) {
    volatile int n = 5;
    printf("%ld\n", sum_from(malloc(64 << 20), n, n));
}
