/* Complex functions of double. Each odd or even one is worked out for one quadrant, and signs are put back. */
#include <complex.h>
#include <math.h>

typedef double _Complex Z;

#define RE(z) (__real__(z))
#define IM(z) (__imag__(z))

static Z times_i(Z z) { return CMPLX(-IM(z), RE(z)); }
static Z over_i(Z z) { return CMPLX(IM(z), -RE(z)); }

/* A product in which zero wins over infinity and NaN, as Annex G has it on the axes. */
static double scale(double size, double factor) { return factor == 0 ? factor * copysign(1, size) : size * factor; }

double creal(Z z) { return RE(z); }
double cimag(Z z) { return IM(z); }
double cabs(Z z) { return hypot(RE(z), IM(z)); }
double carg(Z z) { return atan2(IM(z), RE(z)); }
Z conj(Z z) { return CMPLX(RE(z), -IM(z)); }
Z cproj(Z z) { return isinf(RE(z)) || isinf(IM(z)) ? CMPLX(INFINITY, copysign(0, IM(z))) : z; }
Z cpow(Z base, Z power) { return cexp(power * clog(base)); }

Z cexp(Z z) {
    if (isinf(RE(z)) && !isfinite(IM(z))) return RE(z) < 0 ? CMPLX(0, 0) : CMPLX(RE(z), NAN);
    double size = exp(RE(z));
    return CMPLX(size * cos(IM(z)), scale(size, sin(IM(z))));
}

Z clog(Z z) {
    double large = fmax(fabs(RE(z)), fabs(IM(z))), small = fmin(fabs(RE(z)), fabs(IM(z))), size = cabs(z);
    int near_one = size > 0.7 && size < 1.5;
    return CMPLX(near_one ? log1p((large - 1) * (large + 1) + small * small) / 2 : log(size), carg(z));
}

Z csqrt(Z z) {
    double x = RE(z), y = IM(z);
    if (isinf(y)) return CMPLX(INFINITY, y);
    if (isinf(x)) return x > 0 ? CMPLX(x, 0 * y) : CMPLX(fabs(0 * y), copysign(x, y));
    if (x == 0 && y == 0) return CMPLX(0, y);
    double larger = cabs(z) < 1 ? sqrt(2 * (fabs(x) + cabs(z))) / 2 : sqrt(fabs(x) / 2 + hypot(x / 2, y / 2));
    double smaller = fabs(y) / (2 * larger);
    return x >= 0 ? CMPLX(larger, copysign(smaller, y)) : CMPLX(smaller, copysign(larger, y));
}

Z csinh(Z z) { return CMPLX(scale(cos(IM(z)), sinh(RE(z))), scale(cosh(RE(z)), sin(IM(z)))); }
Z ccosh(Z z) { return CMPLX(cosh(RE(z)) * cos(IM(z)), RE(z) ? scale(sinh(RE(z)), sin(IM(z))) : scale(sin(IM(z)), RE(z))); }

Z ctanh(Z z) {
    double x = RE(z), y = IM(z);
    if (fabs(x) > 22) return CMPLX(copysign(1, x), isfinite(y) ? 4 * sin(y) * cos(y) * exp(-2 * fabs(x)) : 0);
    double divisor = sinh(x) * sinh(x) + cos(y) * cos(y);
    return CMPLX(sinh(x) * cosh(x) / divisor, y == 0 ? y : sin(y) * cos(y) / divisor);
}

/* The inverse functions follow Kahan's "Branch Cuts for Complex Elementary Functions". */
static int is_huge(Z z) { return fabs(RE(z)) > 1e150 || fabs(IM(z)) > 1e150; }

Z casin(Z z) {
    if (is_huge(z)) return CMPLX(atan2(RE(z), fabs(IM(z))), copysign(log(cabs(z)) + M_LN2, IM(z)));
    Z below = csqrt(CMPLX(1 - RE(z), -IM(z))), above = csqrt(CMPLX(1 + RE(z), IM(z)));
    return CMPLX(atan2(RE(z), RE(below) * RE(above) - IM(below) * IM(above)),
                 asinh(RE(below) * IM(above) - IM(below) * RE(above)));
}

Z cacos(Z z) {
    if (is_huge(z)) return CMPLX(fabs(carg(z)), copysign(log(cabs(z)) + M_LN2, -IM(z)));
    Z below = csqrt(CMPLX(1 - RE(z), -IM(z))), above = csqrt(CMPLX(1 + RE(z), IM(z)));
    return CMPLX(2 * atan2(RE(below), RE(above)), asinh(RE(above) * IM(below) - IM(above) * RE(below)));
}

Z cacosh(Z z) {
    Z angle = cacos(z);
    return CMPLX(fabs(IM(angle)), copysign(RE(angle), IM(z)));
}

Z catanh(Z z) {
    double x = fabs(RE(z)), y = IM(z), size = cabs(z);
    if (is_huge(z)) return CMPLX(isinf(size) ? copysign(0, RE(z)) : RE(z) / size / size, copysign(M_PI_2, y));
    return CMPLX(copysign(log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4, RE(z)), atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2);
}

Z ccos(Z z) { return ccosh(times_i(z)); }
Z csin(Z z) { return over_i(csinh(times_i(z))); }
Z ctan(Z z) { return over_i(ctanh(times_i(z))); }
Z catan(Z z) { return over_i(catanh(times_i(z))); }
Z casinh(Z z) { return over_i(casin(times_i(z))); }
