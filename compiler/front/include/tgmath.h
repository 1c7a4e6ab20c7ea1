/* Type-generic math (C17 7.25). */
#ifndef __SVC_TGMATH_H
#define __SVC_TGMATH_H

#include <complex.h>
#include <math.h>

/* A value of the type that an argument counts as: double for any integer. */
#define __tg_type(x) _Generic((x), float: 0.0f, float _Complex: (float _Complex)0, default: (x) + 0.0)
#define __tg_real(name, x) _Generic((x), float: name##f, long double: name##l, default: name)
#define __tg_either(name, cname, x) \
    _Generic((x), float: name##f, long double: name##l, float _Complex: cname##f, double _Complex: cname, \
             long double _Complex: cname##l, default: name)
#define __tg_complex(name, x) \
    _Generic((x), float: name##f, long double: name##l, float _Complex: name##f, long double _Complex: name##l, \
             default: name)

#define acos(x) __tg_either(acos, cacos, x)(x)
#define asin(x) __tg_either(asin, casin, x)(x)
#define atan(x) __tg_either(atan, catan, x)(x)
#define acosh(x) __tg_either(acosh, cacosh, x)(x)
#define asinh(x) __tg_either(asinh, casinh, x)(x)
#define atanh(x) __tg_either(atanh, catanh, x)(x)
#define cos(x) __tg_either(cos, ccos, x)(x)
#define sin(x) __tg_either(sin, csin, x)(x)
#define tan(x) __tg_either(tan, ctan, x)(x)
#define cosh(x) __tg_either(cosh, ccosh, x)(x)
#define sinh(x) __tg_either(sinh, csinh, x)(x)
#define tanh(x) __tg_either(tanh, ctanh, x)(x)
#define exp(x) __tg_either(exp, cexp, x)(x)
#define log(x) __tg_either(log, clog, x)(x)
#define sqrt(x) __tg_either(sqrt, csqrt, x)(x)
#define fabs(x) __tg_either(fabs, cabs, x)(x)
#define pow(x, y) __tg_either(pow, cpow, __tg_type(x) + __tg_type(y))(x, y)

#define cbrt(x) __tg_real(cbrt, x)(x)
#define ceil(x) __tg_real(ceil, x)(x)
#define erf(x) __tg_real(erf, x)(x)
#define erfc(x) __tg_real(erfc, x)(x)
#define exp2(x) __tg_real(exp2, x)(x)
#define expm1(x) __tg_real(expm1, x)(x)
#define floor(x) __tg_real(floor, x)(x)
#define ilogb(x) __tg_real(ilogb, x)(x)
#define lgamma(x) __tg_real(lgamma, x)(x)
#define llrint(x) __tg_real(llrint, x)(x)
#define llround(x) __tg_real(llround, x)(x)
#define log10(x) __tg_real(log10, x)(x)
#define log1p(x) __tg_real(log1p, x)(x)
#define log2(x) __tg_real(log2, x)(x)
#define logb(x) __tg_real(logb, x)(x)
#define lrint(x) __tg_real(lrint, x)(x)
#define lround(x) __tg_real(lround, x)(x)
#define nearbyint(x) __tg_real(nearbyint, x)(x)
#define rint(x) __tg_real(rint, x)(x)
#define round(x) __tg_real(round, x)(x)
#define tgamma(x) __tg_real(tgamma, x)(x)
#define trunc(x) __tg_real(trunc, x)(x)
#define frexp(x, y) __tg_real(frexp, x)(x, y)
#define ldexp(x, y) __tg_real(ldexp, x)(x, y)
#define nexttoward(x, y) __tg_real(nexttoward, x)(x, y)
#define scalbn(x, y) __tg_real(scalbn, x)(x, y)
#define scalbln(x, y) __tg_real(scalbln, x)(x, y)
#define atan2(x, y) __tg_real(atan2, __tg_type(x) + __tg_type(y))(x, y)
#define copysign(x, y) __tg_real(copysign, __tg_type(x) + __tg_type(y))(x, y)
#define fdim(x, y) __tg_real(fdim, __tg_type(x) + __tg_type(y))(x, y)
#define fmax(x, y) __tg_real(fmax, __tg_type(x) + __tg_type(y))(x, y)
#define fmin(x, y) __tg_real(fmin, __tg_type(x) + __tg_type(y))(x, y)
#define fmod(x, y) __tg_real(fmod, __tg_type(x) + __tg_type(y))(x, y)
#define hypot(x, y) __tg_real(hypot, __tg_type(x) + __tg_type(y))(x, y)
#define nextafter(x, y) __tg_real(nextafter, __tg_type(x) + __tg_type(y))(x, y)
#define remainder(x, y) __tg_real(remainder, __tg_type(x) + __tg_type(y))(x, y)
#define remquo(x, y, quotient) __tg_real(remquo, __tg_type(x) + __tg_type(y))(x, y, quotient)
#define fma(x, y, z) __tg_real(fma, __tg_type(x) + __tg_type(y) + __tg_type(z))(x, y, z)

#define carg(x) __tg_complex(carg, x)(x)
#define cimag(x) __tg_complex(cimag, x)(x)
#define conj(x) __tg_complex(conj, x)(x)
#define cproj(x) __tg_complex(cproj, x)(x)
#define creal(x) __tg_complex(creal, x)(x)

#endif
