// An inline function passes its variable arguments on, and knows how many there are.
#include <stdio.h>

#define WRAPPER extern inline __attribute__((always_inline, gnu_inline))

WRAPPER int show(const char *format, ...) {
    printf("%d: ", __builtin_va_arg_pack_len());
    return printf(format, __builtin_va_arg_pack());
}

WRAPPER int show_twice(const char *format, ...) {
    return show(format, __builtin_va_arg_pack()) + show("again %d\n", __builtin_va_arg_pack());
}

static int corner(int n; int grid[n][n], int n) { return grid[n - 1][n - 1]; }

int main(void) {
    int grid[2][2] = {{1, 2}, {3, 4}};
    show("none\n");
    show("%s %g %ld\n", "three", 2.5f, 1L << 40);
    printf("%d\n", show_twice("%d\n", corner(grid, 2)));
}
