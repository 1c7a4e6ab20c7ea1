// Splits a string literal in place.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char *names = "ada,grace";
    puts(strtok(names, ",")); // FAULT: read-only
}
