// Sorts doubles, and gives `qsort` the size of the whole array as its count.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); // FAULT: out-of-bounds
}

int main(void) {
    double times[] = {9.5, 1.25, 4.0};
    qsort(times, sizeof times, sizeof times[0], compare);
    printf("%g\n", times[0]);
}
