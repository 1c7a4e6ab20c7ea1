// An address plus an integer ends in another object if the integer is the distance between them,
// even where the function that adds cannot see how that distance was made.
#include <stdint.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

int first[4], second[4];
static const int pattern[4] = {1, 2, 3, 4};

NOINLINE static uintptr_t distance(const void *from, const void *to) {
    return (uintptr_t)to - (uintptr_t)from;
}

NOINLINE static int between_globals(uintptr_t delta) {
    second[0] = 1;
    *(int *)((uintptr_t)first + delta) = 2;
    return second[0];
}

NOINLINE static int between_locals(void) {
    int one = 0, other = 0;
    uintptr_t delta = distance(&one, &other);
    other = 1;
    *(int *)((uintptr_t)&one + delta) = 3;
    return other;
}

static int *moved(const int *address, uintptr_t delta) { return (int *)((uintptr_t)address + delta); }

NOINLINE static int through_an_inlined_function(uintptr_t delta) {
    second[1] = 1;
    moved(first, delta)[1] = 4;
    return second[1];
}

NOINLINE static int from_a_constant(int *copy, uintptr_t delta) {
    int sum = 0;
    for (int n = 0; n < 4; n++) {
        sum += *moved(pattern, delta);
        copy[n & 1] += 10;
    }
    return sum;
}

NOINLINE static int by_complement(void) {
    second[2] = 1;
    volatile uintptr_t complement = ~(uintptr_t)first;
    *(int *)((uintptr_t)first + (complement + 1 + (uintptr_t)&second[2])) = 5;
    return second[2];
}

NOINLINE static int through_a_union(uintptr_t delta) {
    union { uintptr_t number; int *pointer; } cell = {(uintptr_t)first + delta};
    second[0] = 1;
    *cell.pointer = 6;
    return second[0];
}

int main(void) {
    int copy[4] = {0};
    printf("%d\n", between_globals(distance(first, second)));
    printf("%d\n", between_locals());
    printf("%d\n", through_an_inlined_function(distance(first, second)));
    printf("%d\n", from_a_constant(copy, distance(pattern, copy)));
    printf("%d\n", by_complement());
    printf("%d\n", through_a_union(distance(first, second)));
}
