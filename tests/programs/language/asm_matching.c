// An empty `asm` statement hands an input's bits to the output that it matches.
#include <stdio.h>

struct pair { int first, second; };

volatile int one = 1;

int main(void) {
    int bits;
    __asm__("" : "=r"(bits) : "0"((float)one));
    printf("%x\n", bits);

    long commuted, alternative;
    __asm__("" : "=r"(commuted) : "%0"(one + 1L), "r"(one + 1L));
    __asm__("" : "=r,r"(alternative) : "0,0"(one + 2L));
    printf("%ld %ld\n", commuted, alternative);

    struct pair left = {one, 2}, right = {3, 4};
    __asm__("" : "=r"(left), "=r"(right) : "0"(right), "1"(left));
    printf("%d %d %d %d\n", left.first, left.second, right.first, right.second);
}
