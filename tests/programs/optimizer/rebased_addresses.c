// An integer sum that begins with one object's address can end in another object.
#include <stdint.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

static const int pattern[4] = {1, 2, 3, 4};

NOINLINE static int from_a_constant(int *copy, long i) {
    int *moved = (int *)((uintptr_t)copy - (uintptr_t)pattern + (uintptr_t)&pattern[i]);
    int sum = 0;
    for (long n = 0; n < i + 9; n++) {
        sum += *moved;
        copy[n & 1] += 10;
    }
    return sum;
}

NOINLINE static void out_of_the_frame(int *heap, long i) {
    int local[4];
    *(int *)((uintptr_t)heap - (uintptr_t)local + (uintptr_t)&local[i]) = 7;
}

int main(void) {
    volatile long one = 1;
    int copy[4] = {1, 2, 3, 4};
    printf("%d\n", from_a_constant(copy, one));
    copy[1] = 0;
    out_of_the_frame(copy, one);
    printf("%d\n", copy[1]);
}
