/* After inlining, `tripled` is the phi of an empty block. It goes twice to the loop, and is also used after it. */
#include <stdio.h>

#define OPAQUE __attribute__((noinline))

static int triple(int x) { return x * 3; }
static int sum_down(int from) {
    int sum = from, term = from;
    do sum += term--;
    while (term > 0);
    return sum;
}
OPAQUE int both(int x) {
    int tripled = triple(x);
    return sum_down(tripled) + tripled;
}

int main(void) {
    volatile int two = 2;
    printf("%d\n", both(two));
}
