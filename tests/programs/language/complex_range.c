// flags: -lm
/* A complex quotient that is in range is found even when its operands are huge or tiny. */
#include <complex.h>
#include <float.h>
#include <stdio.h>

#define QUOTIENT(Real, a, b, c, d) {                                           \
    volatile Real complex top = __builtin_complex((Real)(a), (Real)(b));       \
    volatile Real complex bottom = __builtin_complex((Real)(c), (Real)(d));    \
    double complex z = top / bottom;                                           \
    printf("%s: %.6g %.6g\n", #Real, creal(z), cimag(z));        \
}
#define EXTREMES(Real, MAX, TRUE_MIN)                                          \
    QUOTIENT(Real, MAX, MAX, MAX, MAX) QUOTIENT(Real, MAX / 8, MAX / 8, MAX, -MAX) \
    QUOTIENT(Real, TRUE_MIN, TRUE_MIN, 2 * TRUE_MIN, TRUE_MIN)

int main(void) {
    EXTREMES(float, FLT_MAX, FLT_TRUE_MIN)
    EXTREMES(double, DBL_MAX, DBL_TRUE_MIN)
    EXTREMES(long double, LDBL_MAX, LDBL_TRUE_MIN)
    QUOTIENT(double, 1, 1, 1, 0x1p1023)
    QUOTIENT(double, 1, 1, 0x1p-1023, 0x1p-1023)
    QUOTIENT(double, 0x1p1023, 0x1p-1023, 0x1p677, 0x1p-677)
    QUOTIENT(double, 0x1p1020, 0x1p-844, 0x1p656, 0x1p-780)
    QUOTIENT(double, 0x1p-71, 0x1p1021, 0x1p1001, 0x1p-323)
    QUOTIENT(double, 0x1p-347, 0x1p-54, 0x1p-1037, 0x1p-1058)
    QUOTIENT(double, 0x1p1015, 0x1p-989, 0x1p1023, 0x1p1023)
    QUOTIENT(double, 0x1p-622, 0x1p-1071, 0x1p-343, 0x1p-798)
}
