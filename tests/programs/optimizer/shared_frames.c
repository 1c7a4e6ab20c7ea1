// targets: x86_64 riscv64 aarch64
/* Arrays that never exist together share their place in the frame, and the others keep their own. */
#include <stdio.h>
#include <string.h>

enum { SIZE = 40000 };

__attribute__((noinline)) static int fill(char *array, int size, int value) {
    memset(array, value, size);
    return array[size - 1];
}

static inline __attribute__((always_inline)) int borrow(int value) {
    char one[SIZE], other[300];
    fill(one, sizeof one, value);
    return fill(other, sizeof other, 1) + one[0];
}

/* With a slot for each array, 20 calls would need more than the 8 MiB of a usual stack. */
#define BLOCK(value) { char array[SIZE + value]; total += fill(array, sizeof array, value); }
#define FOUR(value) BLOCK(value) BLOCK(value + 1) BLOCK(value + 2) BLOCK(value + 3)
static int descend(int depth) {
    int total = 0;
    FOUR(1) FOUR(5) FOUR(9) FOUR(13)
    return depth ? total + descend(depth - 1) * 3 % 1000 : total;
}

/* `late` exists from the start of its block, so the inner block may not use its place. */
static int comes_back(void) {
    int total = 0, trips = 0;
    {
        char *kept = 0;
    again:
        { char inner[500]; total += fill(inner, sizeof inner, 7); }
        if (kept)
            total += kept[10];
        char late[500];
        fill(kept = late, sizeof late, 100);
        if (trips++ == 0)
            goto again;
    }
    return total;
}

int main(void) {
    printf("%d %d\n", comes_back(), borrow(2) * 100 + borrow(borrow(4)));
    printf("%d\n", descend(20));
}
