// Reads an argument that was not given.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    printf("%d\n", atoi(argv[1])); // FAULT: null
}
