/* Loops in which a trip loads what the last one stored, and some in which it only seems to. */
#include <stdio.h>
#include <string.h>

#define TEST __attribute__((noinline)) static void
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))

TEST sums(int *v, int n) { for (int i = 1; i < n; i++) v[i] += v[i - 1]; }
TEST downwards(int *v, int n) { for (int i = n - 2; i >= 0; i--) v[i] = v[i + 1] / 2 - v[i]; }
TEST two_behind(int *v, int n) { for (int i = 2; i < n; i++) v[i] = v[i - 1] + v[i - 2]; }
TEST every_other(int *v, int n) { for (int i = 2; i < n; i += 2) v[i] = v[i - 2] * 2 + v[i - 1]; }
TEST bytes(signed char *v, int *out, int n) {
    for (int i = 1; i < n; i++) {
        int last = v[i - 1];
        out[i] = last;
        v[i] = last * 7 + 91;
    }
}
TEST other_sign(short *v, int n) {
    for (int i = 1; i < n; i++) v[i] = ((unsigned short *)v)[i - 1] / 3 - 20000;
}
TEST as_floats(int *v, int n) {
    for (int i = 1; i < n; i++) {
        float last;
        memcpy(&last, &v[i - 1], sizeof last);
        v[i] = 0x3f800000 + (last > 1 ? -i : i);
    }
}
TEST then_changed(int *v, int *other, int n) {
    for (int i = 1; i < n; i++) {
        v[i] = v[i - 1] + 3;
        other[i] = i;
    }
}
TEST first_changed(int *v, int *other, int n) {
    for (int i = 1; i < n; i++) {
        other[i] = i;
        v[i] = v[i - 1] + 3;
    }
}
TEST stops_early(int *v, int n) {
    for (int i = 1; i < n; i++) {
        int last = v[i - 1];
        if (last > 60) break;
        if (last % 3) printf(".");
        v[i] += last;
    }
}
TEST best_paths(int *row, const int *above, int n) {
    for (int i = 1; i < n; i++) {
        int left = row[i - 1] - 2, up = above[i] - 2, across = above[i - 1] + i % 3, best = MAX(left, up);
        row[i] = MAX(best, across);
    }
}
TEST mixed_bounds(int *row, const int *above, int n) {
    for (int i = 1; i < n; i++) {
        int left = row[i - 1] + 1, up = above[i], least = MIN(left, up);
        unsigned narrow = MIN((unsigned)least, (unsigned)above[i - 1]);
        int widest = MAX((int)narrow, -3);
        row[i] = MIN(widest, 9);
    }
}

static int pool[48];

static void show(const char *name) {
    unsigned hash = 0;
    for (int i = 0; i < 48; i++) hash = hash * 31 + pool[i], pool[i] = i * 7 % 23 - 9;
    printf("%s %x\n", name, hash);
}

int main(void) {
    show("start");
    for (volatile int n = 0; n < 20; n = n * 2 + 1) {
        sums(pool, n), downwards(pool + 20, n), show("sums");
        two_behind(pool, n), every_other(pool + 20, n), show("further");
        signed char small[16] = {-100};
        short halves[16] = {-5};
        bytes(small, pool, n), other_sign(halves, n), as_floats(pool + 20, n);
        pool[47] = small[n] + halves[n / 2], show("widths");
        for (volatile int shift = 3; shift < 6; shift++) {
            then_changed(pool + 4, pool + shift, n), first_changed(pool + 24, pool + 20 + shift, n), show("changed");
            best_paths(pool + 4, pool + shift, n), mixed_bounds(pool + 24, pool + 20 + shift, n), show("bounds");
        }
        stops_early(pool + 2, n), show("early");
    }
}
