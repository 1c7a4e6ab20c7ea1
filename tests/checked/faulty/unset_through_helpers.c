// An unset member goes into a small function by value, comes back, and decides a branch in another.
#include <stdio.h>

struct range { int low, high; };

static struct range widened(struct range range) {
    range.low -= 1;
    return range;
}

static int is_positive(int number) {
    if (number > 0) // FAULT: uninitialized
        return 1;
    return 0;
}

int main(void) {
    struct range range;
    range.low = 2;
    range = widened(range);
    printf("%d\n", is_positive(range.low));
    printf("%d\n", is_positive(range.high));
}
