// Reads a number with `%d` into a `short`.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    short year;
    sscanf("1984", "%d", &year); // FAULT: bad-call
    printf("%d\n", year);
}
