/* The game of life on a torus whose dimensions are in a struct.
 * usage: life [scale] */
#include "../drivers/common.h"

typedef struct {
    int rows, columns;
    unsigned char *cells;
} World;

static int at(const World *world, int row, int column)
{
    if (row < 0 || row >= world->rows)
        row = row < 0 ? world->rows - 1 : 0;
    if (column < 0 || column >= world->columns)
        column = column < 0 ? world->columns - 1 : 0;
    return world->cells[row * world->columns + column];
}

static void advance(World *next, const World *now)
{
    for (int row = 0; row < now->rows; row++)
        for (int column = 0; column < now->columns; column++) {
            int near = 0;
            for (int down = -1; down <= 1; down++)
                for (int across = -1; across <= 1; across++)
                    near += at(now, row + down, column + across);
            next->cells[row * next->columns + column] =
                (near == 3) | ((near == 4) & at(now, row, column));
        }
}

int main(int argc, char **argv)
{
    int scale = scale_argument(argc, argv), rows = 90 + scale % 2, count = rows * 110;
    World worlds[2] = {{rows, 110, allocate(count)}, {rows, 110, allocate(count)}};
    uint32_t seed = 13;
    for (int i = 0; i < count; i++)
        worlds[0].cells[i] = next_random(&seed) % 3 == 0;
    for (int step = 0; step < 100 * scale; step++)
        advance(&worlds[1 - step % 2], &worlds[step % 2]);
    printf("life %08" PRIx32 "\n", hash_bytes(HASH_INIT, worlds[0].cells, count));
}
