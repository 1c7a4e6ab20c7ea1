// Takes the magnitude of the least `int`.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int magnitude(int n) {
    return n < 0 ? -n : n; // FAULT: overflow
}

int main(void) {
    printf("%d\n", magnitude(atoi("-2147483648")));
}
