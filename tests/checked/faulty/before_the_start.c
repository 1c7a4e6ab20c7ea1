// Shifts elements while reading one before the first.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    int *sorted = calloc(4, sizeof *sorted), key = -1, at = 3;
    while (sorted[at - 1] > key && at > 0) { // FAULT: out-of-bounds
        sorted[at] = sorted[at - 1];
        at--;
    }
    free(sorted);
}
