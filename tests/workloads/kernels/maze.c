/* Finds the way through random mazes, breadth first.
 * usage: maze [scale] */
#include "../drivers/common.h"

enum { SIDE = 120 };

typedef struct {
    int x, y;
} Point;

static const Point moves[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
static char is_wall[SIDE][SIDE];
static int steps[SIDE][SIDE];
static Point queue[SIDE * SIDE];

static int farthest(Point start)
{
    int head = 0, tail = 0, most = 0;
    memset(steps, -1, sizeof steps);
    steps[start.y][start.x] = 0;
    queue[tail++] = start;
    while (head < tail) {
        Point here = queue[head++];
        most = steps[here.y][here.x];
        for (int i = 0; i < 4; i++) {
            Point next = {here.x + moves[i].x, here.y + moves[i].y};
            if (next.x < 0 || next.x >= SIDE || next.y < 0 || next.y >= SIDE)
                continue;
            if (!is_wall[next.y][next.x] && steps[next.y][next.x] < 0) {
                steps[next.y][next.x] = most + 1;
                queue[tail++] = next;
            }
        }
    }
    return most;
}

int main(int argc, char **argv)
{
    uint32_t seed = 17, total = 0;
    for (int round = 0; round < 4 * scale_argument(argc, argv); round++) {
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                is_wall[y][x] = next_random(&seed) % 5 == 0;
        for (int start = 0; start < SIDE; start += 10)
            total += farthest((Point){start, SIDE / 2});
    }
    printf("maze %" PRIu32 "\n", total);
}
