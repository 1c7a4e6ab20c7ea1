// Computes the milliseconds of a year in `int`.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    long year = 365 * 24 * 60 * 60 * 1000; // FAULT: overflow
    printf("%ld\n", year);
}
