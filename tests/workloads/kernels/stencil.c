/* A seven-point stencil on a grid whose dimensions are in a struct.
 * usage: stencil [scale] */
#include "../drivers/common.h"

typedef struct {
    int width, height, depth;
    double *cells;
} Grid;

#define CELL(grid, x, y, z) (grid)->cells[((z) * (grid)->height + (y)) * (grid)->width + (x)]

static Grid new_grid(int side)
{
    Grid grid = {side, side + 1, side + 2, NULL};
    int count = grid.width * grid.height * grid.depth;
    grid.cells = allocate(count * sizeof(double));
    for (int i = 0; i < count; i++)
        grid.cells[i] = i % 101;
    return grid;
}

static void diffuse(Grid *to, const Grid *from)
{
    for (int z = 1; z < from->depth - 1; z++)
        for (int y = 1; y < from->height - 1; y++)
            for (int x = 1; x < from->width - 1; x++) {
                double around = CELL(from, x - 1, y, z) + CELL(from, x + 1, y, z) +
                                CELL(from, x, y - 1, z) + CELL(from, x, y + 1, z) +
                                CELL(from, x, y, z - 1) + CELL(from, x, y, z + 1);
                CELL(to, x, y, z) = 0.25 * CELL(from, x, y, z) + 0.125 * around;
            }
}

int main(int argc, char **argv)
{
    int scale = scale_argument(argc, argv), side = 32 + scale % 2;
    Grid grids[2] = {new_grid(side), new_grid(side)};
    for (int step = 0; step < 200 * scale; step++)
        diffuse(&grids[1 - step % 2], &grids[step % 2]);
    printf("stencil %.6f\n", CELL(&grids[0], 7, 9, 11));
}
