// Formats a string into itself.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char path[64] = "notes";
    sprintf(path, "old/%s", path); // FAULT: overlap
    puts(path);
}
