// Takes the new part of a reallocated table to be zero.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    int *counts = calloc(4, sizeof *counts);
    counts = realloc(counts, 8 * sizeof *counts);
    for (int i = 0; i < 8; i++)
        if (counts[i]++ > 0) // FAULT: uninitialized
            puts("seen before");
    free(counts);
}
