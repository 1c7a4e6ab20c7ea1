// Relies on `strncpy` to end a string that fills its room.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char code[4];
    strncpy(code, "ABCDEF", sizeof code);
    printf("%s\n", code); // FAULT: out-of-bounds
}
