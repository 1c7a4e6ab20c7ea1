// Runs one column too far in an array of variable length.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void clear(int rows, int columns, int grid[rows][columns]) {
    for (int r = 0; r < rows - 1; r++)
        for (int c = 0; c <= columns; c++)
            grid[r][c] = 0; // FAULT: out-of-bounds
}

int main(int argc, char **argv) {
    int grid[argc + 2][argc + 3];
    clear(argc + 2, argc + 3, grid);
}
