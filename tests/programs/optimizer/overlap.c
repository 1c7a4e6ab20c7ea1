/* A short memmove within a local array that is otherwise kept in registers. */
#include <stdio.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

OPAQUE int shift_up(char a, char b, char c, char d) {
    char s[5] = {a, b, c, d};
    memmove(s + 1, s, 4);
    return s[0] * 10000 + s[1] * 1000 + s[2] * 100 + s[3] * 10 + s[4];
}
OPAQUE int shift_down(int a, int b, int c) {
    int s[3] = {a, b, c};
    memmove(s, s + 1, 2 * sizeof(int));
    return s[0] * 100 + s[1] * 10 + s[2];
}

int main(void) {
    volatile char one = 1;
    printf("%d %d\n", shift_up(one, one + 1, one + 2, one + 3), shift_down(one, one + 1, one + 2));
}
