/* Rare ways to choose a size, an alignment or a union's member, each as gcc reads it. */
#include <stddef.h>
#include <stdio.h>

#pragma pack(push, outer, 1)
#pragma pack(push, 2)
#pragma pack(pop, outer)
struct unpacked { char c; long l; };

struct anonymous {
    char c;
    __attribute__((aligned(8))) struct { int a; };
    __attribute__((packed)) struct { long b; };
    _Alignas(16) struct { char d; };
};

struct pointers {
    char c;
    int (__attribute__((aligned(32))) *to_aligned);
    int *__attribute__((aligned(32))) *to_aligned_pointer;
    int *__attribute__((aligned(64))) aligned;
};

enum { BELOW_INT = -2147483649, LOWEST_INT };

static int from_literal[] = (int[5]){1};

union number { char c; long l; };
static union number range_first[3] = {[0 ... 2].l = -1, [1].c = 1};
static union number range_last[3] = {[1].l = -1, [0 ... 2].c = 1};

int main(void) {
    printf("%zu\n", sizeof(struct unpacked));
    printf("%zu %zu %zu\n", offsetof(struct anonymous, a), offsetof(struct anonymous, b), offsetof(struct anonymous, d));
    printf("%zu %zu %zu\n", offsetof(struct pointers, to_aligned), offsetof(struct pointers, to_aligned_pointer),
           offsetof(struct pointers, aligned));
    printf("%zu %zu\n", sizeof BELOW_INT, sizeof LOWEST_INT);
    printf("%zu\n", sizeof from_literal);
    for (int i = 0; i < 3; i++) printf("%ld %ld\n", range_first[i].l, range_last[i].l);
}
