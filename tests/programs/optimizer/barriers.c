/* An empty asm leaves an operand of any size as it was, and a prefetch changes nothing. */
#include <stdio.h>

typedef int Wide __attribute__((vector_size(32)));
struct record { long a, b, c; };

static int total;

__attribute__((noinline)) static void add_up(const int *values, int count) {
    for (int i = 0; i < count; i++) {
        __builtin_prefetch(values + i + 16);
        total += values[i];
    }
}

int main(void) {
    Wide sum = {1, 2, 3, 4, 5, 6, 7, 8};
    struct record record = {1, 2, 3};
    for (int i = 0; i < 5; i++) {
        sum += sum + i;
        record.c += sum[7];
        __asm__("" : "+m"(sum), "+m"(record) : "g"(sum + 1), "rm"(record));
    }
    add_up((int *)&sum, 8);
    add_up(&total, 1);
    printf("%d %d %ld %ld %d\n", sum[0], sum[7], record.a, record.c, total);
}
