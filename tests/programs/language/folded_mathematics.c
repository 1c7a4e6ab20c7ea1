// flags: -lm
/* In a static initializer, a mathematical function of constants is correctly rounded. */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

#define REAL(...) { static double value = __VA_ARGS__; printf("%s = %a\n", #__VA_ARGS__, value); }
#define COMPLEX(...) { static double complex value = __VA_ARGS__; show(#__VA_ARGS__, value); }
#define Z(real, imaginary) __builtin_complex((double)(real), (double)(imaginary))

static const double two = 2;
static const double complex known = Z(3, 4);

static void show(const char *text, double complex z) {
    printf("%s = %a %a\n", text, isnan(creal(z)) ? NAN : creal(z), isnan(cimag(z)) ? NAN : cimag(z));
}

int main(void) {
    REAL(4 * atan(1.0)) REAL(sqrt(two)) REAL(sqrtf(2)) REAL(sqrt(-0.0)) REAL(cbrt(-27)) REAL(hypot(3e300, 4e300))
    REAL(exp(1)) REAL(exp(-700)) REAL(exp2(0.5)) REAL(exp2(10)) REAL(expm1(1e-10)) REAL(expm1(1e-300))
    REAL(log(10)) REAL(log(1)) REAL(log2(8)) REAL(log10(1000)) REAL(log1p(-0.5)) REAL(logf(3))
    REAL(pow(2, 10)) REAL(pow(10, -5)) REAL(pow(-2, 3)) REAL(pow(-2, 4)) REAL(pow(0, 0)) REAL(pow(0, 2))
    REAL(pow(2, 0.5)) REAL(sin(M_PI)) REAL(sin(1e22)) REAL(sin(-0.0)) REAL(cos(0)) REAL(cos(1)) REAL(tan(1))
    REAL(asin(1)) REAL(acos(-1)) REAL(acos(1)) REAL(atan2(1, -1)) REAL(atan2(-1, 0)) REAL(atan2(-0.0, -1))
    REAL(sinh(1)) REAL(cosh(1)) REAL(tanh(0.5)) REAL(tanh(1000)) REAL(asinh(1)) REAL(acosh(2)) REAL(atanh(0.5))
    REAL(floor(-2.5)) REAL(ceil(-0.5)) REAL(trunc(2.7)) REAL(round(2.5)) REAL(lround(-2.5))
    REAL(fmod(-7, 2)) REAL(remainder(7, 2)) REAL(fmin(1, -1)) REAL(fmax(1, 2)) REAL(fdim(5, 3))
    REAL(fma(0.1, 10, -1)) REAL(ldexp(1, -1022)) REAL(scalbn(3, 4)) REAL(logb(10)) REAL(ilogb(0.1))
    REAL(nextafter(1, 2)) REAL(tgamma(5)) REAL(fabs(-two)) REAL(copysign(two, -1)) REAL(cabs(Z(3, 4)))
    REAL(sqrtl(2) * sqrtl(8) > 3.99)

    COMPLEX(Z(INFINITY, INFINITY) * Z(1, 0)) COMPLEX(Z(1, 1) / Z(INFINITY, INFINITY))
    COMPLEX(Z(INFINITY, NAN) * Z(2, -1)) COMPLEX(Z(INFINITY, -INFINITY) / Z(2, 1)) COMPLEX(Z(1, -2) / Z(0, 0))
    COMPLEX(Z(NAN, 1) * Z(1, 1)) COMPLEX(Z(DBL_MAX, DBL_MAX) / Z(DBL_MAX, DBL_MAX)) COMPLEX(Z(1, 2) / Z(3, 4))
    COMPLEX(Z(-1, 0) * Z(0, 0)) COMPLEX(known * known) COMPLEX(known / two + 1)
    COMPLEX(__builtin_complex(LDBL_MAX, LDBL_MAX) / __builtin_complex(LDBL_MAX, -LDBL_MAX))
}
