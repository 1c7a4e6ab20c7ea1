/* A block from malloc is no other object, but other pointers may still lead into it. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define TEST __attribute__((noinline)) static int

static int total, *volatile published;

TEST apart(int *old, int n) {
    int *one = malloc(n * sizeof *one), *other = calloc(n, sizeof *other);
    for (int i = 0; i < n; i++) one[i] = *old + total + i, other[i] += one[0], total++;
    int result = one[n - 1] + other[n - 1];
    free(one), free(other);
    return result;
}

TEST through_a_global(void) {
    int *block = malloc(sizeof *block);
    published = block;
    *block = 1, *published = 2;
    int result = *block;
    free(block);
    return result;
}

TEST through_an_integer(void) {
    int *block = malloc(64), *rounded = (int *)((uintptr_t)(block + 1) & ~(uintptr_t)7);
    *block = 1, *rounded = 3;
    int result = *block;
    free(block);
    return result;
}

TEST through_another_block(int index) {
    int *block = malloc(sizeof *block), **table = malloc(2 * sizeof *table);
    table[0] = &total, table[1] = block;
    *block = 1, *table[index] = 4;
    int result = *block;
    free(block), free(table);
    return result;
}

TEST either_one(int which) {
    int *one = malloc(sizeof *one), *other = malloc(sizeof *other), *chosen = which ? one : other;
    *one = 1, *other = 2, *chosen = 5;
    int result = *one * 10 + *other;
    free(one), free(other);
    return result;
}

TEST from_one_call(int n) {
    int *last = NULL, *block = NULL, result = 0;
    for (int i = 0; i < n; i++) {
        if (i % 2 == 0) free(block), last = block = malloc(sizeof *block);
        *block = i, *last += 100;
        result += *block;
    }
    free(block);
    return result;
}

int main(void) {
    volatile int one = 1;
    printf("%d %d %d ", apart(&total, 20 * one), through_a_global(), through_an_integer());
    printf("%d %d %d\n", through_another_block(one), either_one(one), from_one_call(5 * one));
}
