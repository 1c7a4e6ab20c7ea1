// Frees a buffer that may be on the stack.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    char small[16];
    char *buffer = argc > 16 ? malloc(argc) : small;
    buffer[0] = 0;
    free(buffer); // FAULT: bad-free
}
