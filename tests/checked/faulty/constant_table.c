// Writes to a constant through a cast.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int limits[] = {10, 20};

int main(void) {
    int *limit = (int *)&limits[1];
    *limit = 30; // FAULT: read-only
}
