// targets: x86_64 riscv64 aarch64
// _Float128 computes, converts and travels as in gcc's code, which the C library is.
#define _GNU_SOURCE
#define __STDC_WANT_IEC_60559_TYPES_EXT__
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void show(int count, ...) {
    va_list list;
    va_start(list, count);
    while (count--) {
        char text[64];
        strfromf128(text, sizeof text, "%.33g", va_arg(list, _Float128));
        printf("%s%c", text, count ? ' ' : '\n');
    }
    va_end(list);
}

struct box { _Float128 value; };
__attribute__((noinline)) static struct box halved(struct box box) { return (struct box){box.value / 2}; }

int main(void) {
    volatile _Float128 third = 1 / 3.f128, large = 0x1p100f128, nan = NAN;
    volatile unsigned long most = -1;
    volatile __int128 wide = -((__int128)1 << 90) - 1;
    volatile float small = .1f;
    volatile long double extended = .25L;
    show(4, third * 3 - 1, -third + large, halved((struct box){third}).value, sqrtf128(third));
    show(10, (_Float128)most, (_Float128)wide, (_Float128)small, (_Float128)extended, (_Float128)(int)most,
         FLT128_EPSILON, FLT128_MAX, HUGE_VAL_F128, fabsf128(-third), copysignf128(third, -1));
    printf("%.17g %.9g %.15Lg %d %lu %ld\n", (double)third, (float)third, (long double)third,
           (int)(-third * 10), (unsigned long)(large / 0x1.8p36), (long)((__int128)large >> 64));
    printf("%d%d%d%d %d%d%d%d%d%d\n", third < large, third >= large, third == third, !third,
           nan < third, nan <= third, nan > third, nan >= third, nan == nan, nan != nan);
    printf("%d %d %d %d\n", isnan(nan), isinf(large), !!signbit(-third), fpclassify(third) == FP_NORMAL);
    _Complex _Float128 z = CMPLXF128(third, 2);
    z = z * z / CMPLXF128(0, 4);
    show(1, crealf128(z));
}
