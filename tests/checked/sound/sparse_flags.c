// Sets flags one at a time in unset storage, and copies values that are never used.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int pick(int wanted, int one, int other) { return wanted ? one : other; }

int main(void) {
    unsigned char *bits = malloc(4);
    for (int i = 0; i < 32; i += 3) bits[i / 8] |= 1 << i % 8;
    for (int i = 1; i < 32; i += 3) bits[i / 8] &= ~(1 << i % 8);
    printf("%d %d\n", bits[1] >> 1 & 1, !!(bits[0] & 2));

    int *pair = malloc(2 * sizeof *pair);
    pair[0] = 7;
    printf("%d\n", pick(1, pair[0], pair[1]));
    free(pair);
    free(bits);
}
