/* A loop may load its bounds once only while its stores cannot reach them. */
#include <stdio.h>

struct grid { int columns, cells_after[40], *cells; };

__attribute__((noinline)) static int shrink(struct grid *g, int row) {
    int j = 0;
    for (; j < g->columns; j++)
        g->cells[row * g->columns + j] -= 3;
    return j;
}

int main(void) {
    static struct { int before[40]; struct grid grid; } all;
    for (int start = 0; start <= 41; start++) {
        all.grid.columns = 19;
        all.grid.cells = (int *)((char *)&all + start * sizeof(int));
        int trips = shrink(&all.grid, start & 1), sum = 0;
        for (int at = 0; at < 40; at++)
            sum = (sum * 3 + all.before[at] - 2 * all.grid.cells_after[at]) % 1000;
        printf("%d %d %d\n", trips, all.grid.columns, sum);
    }
}
