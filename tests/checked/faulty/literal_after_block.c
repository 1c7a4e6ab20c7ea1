// Keeps the address of a compound literal past its block.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct point { int x, y; };

int main(int argc, char **argv) {
    struct point *origin = NULL;
    if (argc > 0) {
        origin = &(struct point){3, 4};
    }
    printf("%d\n", origin->x); // FAULT: use-after-scope
}
