// Spill slots, arguments and arrays that lie further from the stack pointer than a short offset reaches.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct block { long words[600]; };
struct wide { _Alignas(64) int value; };

__attribute__((noinline)) long last(struct block block, int a, int b, int c, int d, int e, int f, int g, int h, float i) {
    return block.words[599] + a + b + c + d + e + f + g + h + (long)i;
}

__attribute__((noinline)) int misalignment(int before, struct wide wide) {
    struct wide *volatile address = &wide;
    return (uintptr_t)address % 64 + address->value + before;
}

__attribute__((noinline)) void touch(void *memory, size_t size) { memset(memory, 1, size); }

int main(int count, char **arguments) {
    (void)arguments;
    char first[70000], second[70000];
    struct block block = {.words[599] = count};
    long total = 0;
    float scale = 0.5f;
    for (int round = 0; round < 3; round++) {
        char dynamic[count + 24 * round];
        touch(first, sizeof first);
        touch(second, sizeof second);
        touch(dynamic, sizeof dynamic);
        total += last(block, first[69999], second[69999], dynamic[0], 4, 5, 6, 7, round, scale);
        total += misalignment(round, (struct wide){1000});
        scale *= 4;
    }
    printf("%ld %g\n", total, scale);
}
