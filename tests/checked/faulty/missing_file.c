// Reads from a file that could not be opened.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char line[80];
    FILE *file = fopen("absent.txt", "r");
    while (fgets(line, sizeof line, file)) // FAULT: null
        fputs(line, stdout);
}
