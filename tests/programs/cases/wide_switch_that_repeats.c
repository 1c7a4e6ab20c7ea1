/* A 64-bit value that misses every case goes round again, though its low half equals a case. */
#include <stdio.h>
__attribute__((noinline)) int first_known(volatile long long *next) {
    for (;;) {
        switch (*next++) {
        case 0: return puts("zero");
        case 1: return printf("one %d\n", 1);
        case 2: return printf("two %d %d\n", 1, 2);
        case 3: return putchar('3');
        }
    }
}
int main(void) {
    volatile long long values[] = {(1LL << 32) + 1, -(1LL << 32), 2};
    first_known(values);
    return 0;
}
