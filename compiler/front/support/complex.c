/* (a + bi) * (c + di) and (a + bi) / (c + di), with the infinities that C17 G.5.1 asks for. */

#define IS_NAN __builtin_isnan
#define IS_INFINITE __builtin_isinf
#define IS_FINITE __builtin_isfinite

/* `Wide` has the range in which to divide, if it is wider. `LIMITS` begins names in <float.h>. */
#define DEFINE(Real, Wide, suffix, LIMITS)                                                         \
    /* An infinite number has the direction 1 in an infinite part and 0 in another, signed. */     \
    static Real direction##suffix(Real part) {                                                     \
        return __builtin_copysign##suffix(IS_INFINITE(part) ? 1 : 0, part);                        \
    }                                                                                              \
                                                                                                   \
    static void simplify##suffix(Real *x, Real *y) {                                               \
        if (IS_INFINITE(*x) || IS_INFINITE(*y)) {                                                  \
            *x = direction##suffix(*x);                                                            \
            *y = direction##suffix(*y);                                                            \
        }                                                                                          \
        if (IS_NAN(*x)) *x = 0;                                                                    \
        if (IS_NAN(*y)) *y = 0;                                                                    \
    }                                                                                              \
                                                                                                   \
    __attribute__((cold, noinline))                                                                \
    static Real _Complex infinite_product##suffix(Real a, Real b, Real c, Real d) {                \
        Real infinity = __builtin_inf();                                                           \
        simplify##suffix(&a, &b);                                                                  \
        simplify##suffix(&c, &d);                                                                  \
        return __builtin_complex(infinity * (a * c - b * d), infinity * (a * d + b * c));          \
    }                                                                                              \
                                                                                                   \
    Real _Complex __svc_complex_multiply##suffix(Real a, Real b, Real c, Real d) {                 \
        Real x = a * c - b * d, y = a * d + b * c;                                                 \
        if (IS_NAN(x) && IS_NAN(y)) {                                                              \
            Real factors[] = {a, b, c, d, a * c, b * d, a * d, b * c};                             \
            for (int i = 0; i < 8; i++)                                                            \
                if (IS_INFINITE(factors[i])) return infinite_product##suffix(a, b, c, d);          \
        }                                                                                          \
        return __builtin_complex(x, y);                                                            \
    }                                                                                              \
                                                                                                   \
    /* Moves a number away from the ends of the range, and gives the power of two that did it. */  \
    static Real rescale##suffix(Real *x, Real *y) {                                                \
        Real epsilon = LIMITS##_EPSILON__, factor = 1;                                             \
        Real size = __builtin_fabs##suffix(*x) + __builtin_fabs##suffix(*y);                       \
        if (size >= LIMITS##_MAX__ / 2) factor = 0.25;                                             \
        if (size <= LIMITS##_MIN__ / epsilon) factor = 1 / (epsilon * epsilon);                    \
        *x *= factor, *y *= factor;                                                                \
        return factor;                                                                             \
    }                                                                                              \
                                                                                                   \
    /* The real part of (p + qi) / (large + small i). Smith's method divides through by the */     \
    /* larger part, so that no square overflows. What underflows is computed in another order. */  \
    static Real smith##suffix(Real p, Real q, Real large, Real small) {                            \
        Real ratio = small / large, divisor = small * ratio + large;                               \
        if (small != 0 && q != 0 && __builtin_fabs##suffix(ratio) < LIMITS##_MIN__)                \
            return (small * (q / large) + p) / divisor;                                            \
        if (ratio != 0 && q != 0 && __builtin_fabs##suffix(q * ratio) < LIMITS##_MIN__)            \
            return q / divisor * ratio + p / divisor;                                              \
        return (q * ratio + p) / divisor;                                                          \
    }                                                                                              \
                                                                                                   \
    Real _Complex __svc_complex_divide##suffix(Real a, Real b, Real c, Real d) {                   \
        Real x, y;                                                                                 \
        if (sizeof(Wide) > sizeof(Real)) {                                                         \
            Wide norm = (Wide)c * c + (Wide)d * d;                                                 \
            x = ((Wide)a * c + (Wide)b * d) / norm, y = ((Wide)b * c - (Wide)a * d) / norm;        \
        } else {                                                                                   \
            Real scale = rescale##suffix(&c, &d) / rescale##suffix(&a, &b);                        \
            if (__builtin_fabs##suffix(c) < __builtin_fabs##suffix(d))                             \
                x = smith##suffix(b, a, d, c), y = smith##suffix(-a, b, d, c);                     \
            else                                                                                   \
                x = smith##suffix(a, b, c, d), y = smith##suffix(b, -a, c, d);                     \
            x *= scale, y *= scale;                                                                \
        }                                                                                          \
        if (!IS_NAN(x) || !IS_NAN(y)) return __builtin_complex(x, y);                              \
        Real infinity = __builtin_inf(), size;                                                     \
        if (c == 0 && d == 0) {                                                                    \
            size = __builtin_copysign##suffix(infinity, c);                                        \
            return __builtin_complex(size * a, size * b);                                          \
        } else if ((IS_INFINITE(a) || IS_INFINITE(b)) && IS_FINITE(c) && IS_FINITE(d)) {           \
            a = direction##suffix(a), b = direction##suffix(b), size = infinity;                   \
        } else if ((IS_INFINITE(c) || IS_INFINITE(d)) && IS_FINITE(a) && IS_FINITE(b)) {           \
            c = direction##suffix(c), d = direction##suffix(d), size = 0;                          \
        } else {                                                                                   \
            return __builtin_complex(x, y);                                                        \
        }                                                                                          \
        return __builtin_complex(size * (a * c + b * d), size * (b * c - a * d));                  \
    }

DEFINE(float, double, f, __FLT)
DEFINE(double, double, , __DBL)
DEFINE(long double, long double, l, __LDBL)
