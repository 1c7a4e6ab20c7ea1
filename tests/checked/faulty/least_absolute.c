// Asks the library for the magnitude of the least `int`.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    int change = atoi("-2147483648");
    printf("%d\n", abs(change)); // FAULT: overflow
}
