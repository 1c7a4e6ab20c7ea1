// targets: x86_64 riscv64 aarch64
// An operand of 16 bytes keeps both of its halves in general registers.
#include <stdio.h>

static void show(unsigned __int128 number) {
    printf("%lu %lu\n", (unsigned long)(number >> 64), (unsigned long)number);
}

int main(void) {
    volatile unsigned __int128 start = (unsigned __int128)7 << 64 | 5;
    unsigned __int128 first = start, second = start * 3, copy = 0;
    __asm__("" : "=r"(copy) : "0"(first));
    show(copy);
    __asm__("" : "=r"(first), "=r"(second) : "1"(first), "0"(second));
    show(first);
    show(second);

    struct { long low, high; } halves = {11, 13}, moved = {0, 0};
    __asm__("" : "=r"(moved) : "0"(halves));
    printf("%ld %ld\n", moved.low, moved.high);
}
