// _Float32 and its kin are types of their own, which are not promoted as arguments.
#include <stdarg.h>
#include <stdio.h>

#define NAME(x)                                                                                    \
    _Generic(x, float: "float", double: "double", _Float32: "32", _Float64: "64", _Float32x: "32x")

static _Float32 sum(int count, ...) {
    va_list list;
    _Float32 total = 0;
    va_start(list, count);
    while (count--) total += va_arg(list, _Float32);
    va_end(list);
    return total;
}

int main(void) {
    printf("%s %s %s %s\n", NAME(1.f + 1.f32), NAME(1. + 1.f32x), NAME(1. + 1.f64), NAME(1.f32 + 1.f32x));
    _Complex _Float32 turn = __builtin_complex(0.f32, 2.f32);
    turn *= turn;
    printf("%g %g\n", (double)sum(10, 1.f32, 2.f32, 3.f32, 4.f32, 5.f32, 6.f32, 7.f32, 8.f32, 9.f32, .5f32), (double)__real__ turn);
}
