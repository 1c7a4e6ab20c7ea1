/* Complex functions of double, with the special values of C17's Annex G. No step overflows or underflows unless the
   result does. */
#include <complex.h>
#include <float.h>
#include <math.h>

typedef double _Complex Z;

#define RE(z) (__real__(z))
#define IM(z) (__imag__(z))

/* Beyond HUGE_PART a square would overflow, and below TINY_PART it would underflow. */
#define HUGE_PART 1e150
#define TINY_PART 1e-150
/* exp of this is in range, and beyond it sinh and cosh are both half of exp. */
#define LARGE_EXPONENT 700

static Z times_i(Z z) { return CMPLX(-IM(z), RE(z)); }
static Z over_i(Z z) { return CMPLX(IM(z), -RE(z)); }
static int is_huge(Z z) { return fabs(RE(z)) > HUGE_PART || fabs(IM(z)) > HUGE_PART; }

/* A product in which a zero factor wins over infinity and NaN, as Annex G has it on the axes. */
static double scale(double size, double factor) { return factor == 0 ? factor * copysign(1, size) : size * factor; }

/* exp(x) * factor * fraction, which may be in range though exp(x) is not. */
static double exp_times(double x, double factor, double fraction) {
    for (int step = 0; step < 2 && x > LARGE_EXPONENT; step++) {
        factor *= fraction * exp(LARGE_EXPONENT);
        fraction = 1;
        x -= LARGE_EXPONENT;
    }
    return scale(fraction * exp(x), factor);
}

static double cosh_times(double x, double factor) {
    return fabs(x) > LARGE_EXPONENT ? exp_times(fabs(x), factor, 0.5) : scale(cosh(x), factor);
}

static double sinh_times(double x, double factor) {
    if (fabs(x) > LARGE_EXPONENT) return exp_times(fabs(x), factor, copysign(0.5, x));
    return x == 0 ? scale(factor, x) : scale(sinh(x), factor);
}

double creal(Z z) { return RE(z); }
double cimag(Z z) { return IM(z); }
double cabs(Z z) { return hypot(RE(z), IM(z)); }
double carg(Z z) { return atan2(IM(z), RE(z)); }
Z conj(Z z) { return CMPLX(RE(z), -IM(z)); }
Z cproj(Z z) { return isinf(RE(z)) || isinf(IM(z)) ? CMPLX(INFINITY, copysign(0, IM(z))) : z; }
Z cpow(Z base, Z power) { return cexp(power * clog(base)); }

Z cexp(Z z) {
    if (isinf(RE(z)) && !isfinite(IM(z))) return RE(z) < 0 ? CMPLX(0, copysign(0, IM(z))) : CMPLX(RE(z), NAN);
    return CMPLX(exp_times(RE(z), cos(IM(z)), 1), exp_times(RE(z), sin(IM(z)), 1));
}

/* The sum of two numbers, and in `*error` what its rounding loses. */
static double exact_sum(double a, double b, double *error) {
    double sum = a + b, part_of_b = sum - a;
    *error += (a - (sum - part_of_b)) + (b - part_of_b);
    return sum;
}

/* x² + y² - 1, with the digits that cancel near the unit circle. */
static double excess_over_one(double x, double y) {
    double x_squared = x * x, y_squared = y * y, error = 0;
    double sum = exact_sum(exact_sum(x_squared, -1, &error), y_squared, &error);
    sum = exact_sum(exact_sum(sum, fma(x, x, -x_squared), &error), fma(y, y, -y_squared), &error);
    return sum + error;
}

static double log_of_size(double x, double y) {
    double size = hypot(x, y);
    if (size > HUGE_PART) return log(hypot(x / 2, y / 2)) + M_LN2;
    if (size < DBL_MIN) return log(hypot(x * 0x1p54, y * 0x1p54)) - 54 * M_LN2;
    return size > 0.7 && size < 1.5 ? log1p(excess_over_one(x, y)) / 2 : log(size);
}

Z clog(Z z) { return CMPLX(log_of_size(RE(z), IM(z)), carg(z)); }

Z csqrt(Z z) {
    double x = RE(z), y = IM(z);
    if (isinf(y)) return CMPLX(INFINITY, y);
    if (isinf(x)) return x > 0 ? CMPLX(x, 0 * y) : CMPLX(fabs(0 * y), copysign(x, y));
    if (x == 0 && y == 0) return CMPLX(0, y);
    /* Scaling by an even power of two is exact, and so is undoing it after the root. */
    double root_scale = is_huge(z) ? 0.5 : cabs(z) < TINY_PART ? 0x1p54 : 1, factor = root_scale * root_scale;
    double larger = sqrt((fabs(x) * factor + hypot(x * factor, y * factor)) / 2) / root_scale;
    double smaller = fabs(y) / (2 * larger);
    return x >= 0 ? CMPLX(larger, copysign(smaller, y)) : CMPLX(smaller, copysign(larger, y));
}

Z csinh(Z z) {
    if (isinf(RE(z)) && !isfinite(IM(z))) return CMPLX(INFINITY, NAN);
    return CMPLX(sinh_times(RE(z), cos(IM(z))), cosh_times(RE(z), sin(IM(z))));
}

Z ccosh(Z z) {
    if (isinf(RE(z)) && !isfinite(IM(z))) return CMPLX(INFINITY, NAN);
    return CMPLX(cosh_times(RE(z), cos(IM(z))), sinh_times(RE(z), sin(IM(z))));
}

Z ctanh(Z z) {
    double x = RE(z), y = IM(z);
    if (!isfinite(y)) return isinf(x) ? CMPLX(copysign(1, x), copysign(0, y)) : CMPLX(x == 0 ? x : NAN, NAN);
    if (fabs(x) > 22) return CMPLX(copysign(1, x), 4 * sin(y) * cos(y) * exp(-fabs(x)) * exp(-fabs(x)));
    double divisor = sinh(x) * sinh(x) + cos(y) * cos(y);
    return CMPLX(sinh(x) * cosh(x) / divisor, y == 0 ? y : sin(y) * cos(y) / divisor);
}

/* The inverse functions follow Kahan's "Branch Cuts for Complex Elementary Functions". */
Z casin(Z z) {
    double x = RE(z), y = IM(z);
    if (x == 0) return CMPLX(x, asinh(y));
    if (is_huge(z)) return CMPLX(atan2(x, fabs(y)), copysign(log_of_size(x, y) + M_LN2, y));
    if (cabs(z) < TINY_PART) return z;
    Z below = csqrt(CMPLX(1 - x, -y)), above = csqrt(CMPLX(1 + x, y));
    return CMPLX(atan2(x, RE(below) * RE(above) - IM(below) * IM(above)),
                 asinh(RE(below) * IM(above) - IM(below) * RE(above)));
}

Z cacos(Z z) {
    double x = RE(z), y = IM(z);
    if (x == 0) return CMPLX(M_PI_2, -asinh(y));
    if (is_huge(z)) return CMPLX(fabs(carg(z)), copysign(log_of_size(x, y) + M_LN2, -y));
    if (cabs(z) < TINY_PART) return CMPLX(M_PI_2, -y);
    Z below = csqrt(CMPLX(1 - x, -y)), above = csqrt(CMPLX(1 + x, y));
    return CMPLX(2 * atan2(RE(below), RE(above)), asinh(RE(above) * IM(below) - IM(above) * RE(below)));
}

Z cacosh(Z z) {
    Z angle = cacos(z);
    return CMPLX(fabs(IM(angle)), copysign(RE(angle), IM(z)));
}

Z catanh(Z z) {
    double x = fabs(RE(z)), y = IM(z), real;
    if (isinf(x) || isinf(y)) return CMPLX(copysign(0, RE(z)), isnan(y) ? y : copysign(M_PI_2, y));
    if (x == 0) return CMPLX(RE(z), atan(y));
    if (isnan(x) || isnan(y)) return CMPLX(NAN, NAN);
    if (is_huge(z)) {
        double half_size = hypot(x / 2, y / 2);
        return CMPLX(RE(z) / half_size / half_size / 4, copysign(M_PI_2, y));
    }
    if (x == 1 && fabs(y) < TINY_PART) real = (M_LN2 - log(fabs(y))) / 2;
    else real = log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    return CMPLX(copysign(real, RE(z)), atan2(2 * y, 0 - excess_over_one(x, y)) / 2);
}

Z ccos(Z z) { return ccosh(times_i(z)); }
Z csin(Z z) { return over_i(csinh(times_i(z))); }
Z ctan(Z z) { return over_i(ctanh(times_i(z))); }
Z catan(Z z) { return over_i(catanh(times_i(z))); }
Z casinh(Z z) { return over_i(casin(times_i(z))); }
