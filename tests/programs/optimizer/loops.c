// unchecked: out-of-bounds
/* Loops that are rotated, unrolled, strength-reduced, or keep memory in temporaries. */
#include <limits.h>
#include <stdio.h>

#define OPAQUE __attribute__((noinline))

struct point { short x, y, z; };
static int grid[9][7], total;
static struct point points[20];

OPAQUE int column(int from, int to, int c) {
    int sum = 0;
    for (int i = from; i < to; i++) sum = sum * 3 + grid[i][c];
    return sum;
}
OPAQUE int backwards(int n) {
    int sum = 0;
    while (n-- > 0) sum = sum * 2 + points[n].y;
    return sum;
}
OPAQUE int strided(const int *p, int n, int stride) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum = sum * 2 + p[i * stride + 1];
    return sum;
}
OPAQUE int counter_escapes(int n, int wanted) {
    int i;
    for (i = 0; i < n && points[i].z != wanted; i += 2) {}
    return i;
}
OPAQUE int far_bound(long bound) {
    int sum = 0;
    for (long i = 0; i < bound; i++) {
        if (points[i].x > 8) break;
        sum += points[i].y;
    }
    return sum;
}
OPAQUE int wraps(const int *p, unsigned char start) {
    int sum = 0;
    for (unsigned char i = start; i != 3; i++) sum += p[i & 7];
    for (unsigned i = UINT_MAX - 1; i != 2; i++) sum = sum * 2 + p[i + 2];
    return sum;
}
OPAQUE int aliased(int *sum, const int *p, int n) {
    for (int i = 0; i < n; i++) *sum += p[i], total += *sum;
    return *sum;
}
OPAQUE int never_entered(const int *null, int n, int zero) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += *null + 10 / zero;
    for (int i = 0; i < n + 4; i++) sum += zero ? *null / zero : i;
    return sum;
}
OPAQUE int rotating(int n) {
    int a = 1, b = 2, c = 3;
    for (int i = 0; i < n; i++) {
        int t = a;
        a = b, b = c, c = t + i;
    }
    return a * 10000 + b * 100 + c;
}
OPAQUE long accumulated(long n) { return n <= 1 ? 1 : n * accumulated(n - 1); }
OPAQUE int subtracted(int n) { return n == 0 ? 0 : n - subtracted(n - 1); }

int main(int argc, char **argv) {
    int zero = argc - 1;
    for (int i = 0; i < 9; i++)
        for (int j = 0; j < 7; j++) grid[i][j] = i * 7 + j * j;
    for (int i = 0; i < 20; i++) points[i] = (struct point){i, i * i, 40 - i};
    printf("%d %d %d\n", column(zero, 9, 3), column(4, 4 + zero, zero), column(8, zero, 1));
    printf("%d %d\n", backwards(12 + zero), backwards(zero));
    printf("%d %d %d\n", strided(grid[0], 3 + zero, 2), strided(&grid[0][5], 3, -2), strided(grid[1], 4, zero));
    printf("%d %d\n", counter_escapes(19 + zero, 34), counter_escapes(19, 33));
    printf("%d %d\n", far_bound(LONG_MAX - zero), far_bound(4));
    printf("%d %d\n", wraps(grid[0], 250 + zero), wraps(grid[1], 1));
    int sum = aliased(&grid[2][2], grid[2], 5 + zero);
    sum += aliased(&total, grid[3], 3);
    printf("%d %d\n", sum, total);
    printf("%d %d\n", never_entered((int *)argv[argc], zero, zero), never_entered(&total, 2, 5));
    printf("%d %d\n", rotating(7 + zero), rotating(zero));
    printf("%ld %d\n", accumulated(15 + zero), subtracted(9 + zero));
}
