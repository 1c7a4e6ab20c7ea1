/* (a + bi) * (c + di) and (a + bi) / (c + di), with the infinities that C17 G.5.1 asks for. */

#define IS_NAN __builtin_isnan
#define IS_INFINITE __builtin_isinf
#define IS_FINITE __builtin_isfinite

/* `Wide` has the range in which to divide. */
#define DEFINE(Real, Wide, suffix)                                                                        \
    /* The direction of an infinite number: 1 for an infinite part and 0 for the other, with its sign. */ \
    static Real direction##suffix(Real part) {                                                            \
        return __builtin_copysign##suffix(IS_INFINITE(part) ? 1 : 0, part);                               \
    }                                                                                                     \
                                                                                                          \
    static void simplify##suffix(Real *x, Real *y) {                                                      \
        if (IS_INFINITE(*x) || IS_INFINITE(*y)) {                                                         \
            *x = direction##suffix(*x);                                                                   \
            *y = direction##suffix(*y);                                                                   \
        }                                                                                                 \
        if (IS_NAN(*x)) *x = 0;                                                                           \
        if (IS_NAN(*y)) *y = 0;                                                                           \
    }                                                                                                     \
                                                                                                          \
    __attribute__((cold, noinline))                                                                       \
    static Real _Complex infinite_product##suffix(Real a, Real b, Real c, Real d) {                       \
        Real infinity = __builtin_inf();                                                                  \
        simplify##suffix(&a, &b);                                                                         \
        simplify##suffix(&c, &d);                                                                         \
        return __builtin_complex(infinity * (a * c - b * d), infinity * (a * d + b * c));                 \
    }                                                                                                     \
                                                                                                          \
    Real _Complex __svc_complex_multiply##suffix(Real a, Real b, Real c, Real d) {                        \
        Real x = a * c - b * d, y = a * d + b * c;                                                        \
        if (IS_NAN(x) && IS_NAN(y)) {                                                                     \
            Real factors[] = {a, b, c, d, a * c, b * d, a * d, b * c};                                    \
            for (int i = 0; i < 8; i++)                                                                   \
                if (IS_INFINITE(factors[i])) return infinite_product##suffix(a, b, c, d);                 \
        }                                                                                                 \
        return __builtin_complex(x, y);                                                                   \
    }                                                                                                     \
                                                                                                          \
    Real _Complex __svc_complex_divide##suffix(Real a, Real b, Real c, Real d) {                          \
        Real x, y;                                                                                        \
        if (sizeof(Wide) > sizeof(Real)) {                                                                \
            Wide norm = (Wide)c * c + (Wide)d * d;                                                        \
            x = ((Wide)a * c + (Wide)b * d) / norm, y = ((Wide)b * c - (Wide)a * d) / norm;               \
        } else if (__builtin_fabs##suffix(c) < __builtin_fabs##suffix(d)) {                               \
            /* Smith's method: dividing through by the larger part keeps the squares from overflowing. */ \
            Real ratio = c / d, scale = c * ratio + d;                                                    \
            x = (a * ratio + b) / scale, y = (b * ratio - a) / scale;                                     \
        } else {                                                                                          \
            Real ratio = d / c, scale = d * ratio + c;                                                    \
            x = (b * ratio + a) / scale, y = (b - a * ratio) / scale;                                     \
        }                                                                                                 \
        if (!IS_NAN(x) || !IS_NAN(y)) return __builtin_complex(x, y);                                     \
        Real infinity = __builtin_inf(), size;                                                            \
        if (c == 0 && d == 0) {                                                                           \
            size = __builtin_copysign##suffix(infinity, c);                                               \
            return __builtin_complex(size * a, size * b);                                                 \
        } else if ((IS_INFINITE(a) || IS_INFINITE(b)) && IS_FINITE(c) && IS_FINITE(d)) {                  \
            a = direction##suffix(a), b = direction##suffix(b), size = infinity;                          \
        } else if ((IS_INFINITE(c) || IS_INFINITE(d)) && IS_FINITE(a) && IS_FINITE(b)) {                  \
            c = direction##suffix(c), d = direction##suffix(d), size = 0;                                 \
        } else {                                                                                          \
            return __builtin_complex(x, y);                                                               \
        }                                                                                                 \
        return __builtin_complex(size * (a * c + b * d), size * (b * c - a * d));                         \
    }

DEFINE(float, double, f)
DEFINE(double, double, )
DEFINE(long double, long double, l)
