#include "show.h"

/* Neither has an external definition. */
inline __attribute__((always_inline)) int twice(int n) { return 2 * n; }
extern inline __attribute__((always_inline, gnu_inline)) int four_times(int n) { return twice(twice(n)); }

/* As in glibc's fortified headers, a wrapper reaches the function that it hides by another name. */
int real_atoi(const char *) __asm__("atoi");
extern inline __attribute__((always_inline, gnu_inline)) int atoi(const char *text) { return real_atoi(text) + 100; }

int main(void) {
    int (*volatile external)(const char *) = atoi;
    INT(twice(3)); INT(four_times(3)); INT(atoi("5")); INT(external("5"));
}
