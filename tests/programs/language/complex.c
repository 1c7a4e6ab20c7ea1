// flags: -lm
#include <complex.h>
#include <math.h>
#include <stdarg.h>
#include <tgmath.h>
#include "show.h"

#define COMPLEX(...) show(#__VA_ARGS__, (__VA_ARGS__))
static void show(const char *text, double complex z) { printf("%s = %.6g%+.6gi\n", text, creal(z), cimag(z)); }
static float complex half(float complex z) { return z / 2; }
static long double complex square(long double complex z) { return z * z; }
static double complex first(int n, ...) {
    va_list list;
    va_start(list, n);
    double complex z = va_arg(list, double complex);
    va_end(list);
    return z;
}
static double complex constant = (1 + 2 * I) * (3 - I) / (1 + I), parts = CMPLX(1, -0.0);

int main(void) {
    double complex a = 1 + 2 * I, b = 3 - 4 * I, zero = 0, infinite = CMPLX(INFINITY, NAN);
    _Complex int whole = 7 + 2i, divisor = 1 + 1i;
    COMPLEX(a + b); COMPLEX(a - b); COMPLEX(a * b); COMPLEX(a / b); COMPLEX(2 - a); COMPLEX(2 / a); COMPLEX(-a);
    COMPLEX(~a);
    COMPLEX(constant); COMPLEX(parts); COMPLEX(half(a)); COMPLEX(square(b)); COMPLEX(first(1, b));
    COMPLEX(whole * divisor); COMPLEX(whole / divisor); COMPLEX(whole + 0.5); COMPLEX(zero ? a : 2);
    COMPLEX(a *= b); COMPLEX(a++); COMPLEX(a); COMPLEX(1e300 * b / (1e300 * b));
    INT(a == b); INT(a != a); INT(zero == 0); INT(!b); INT((_Bool)I); INT((int)b); INT(sizeof(1.0fi));
    INT(isinf(creal(infinite * b)) != 0); INT(isinf(creal(b / zero)) != 0); INT(b / infinite == 0);
    __real__ a = 3;
    __imag__ a += 1;
    double real = 2, *part = &__imag__ a;
    real *= b;
    REAL(*part); REAL(real); REAL(__imag__ real); REAL(fabs(b)); COMPLEX(sqrt(-4.0 + zero)); TYPE(sqrt(2.0f));
    TYPE(pow(2, 2.0f));
}
