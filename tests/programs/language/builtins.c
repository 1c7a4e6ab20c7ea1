// flags: -w -lm
#include <float.h>
#include <limits.h>
#include <math.h>
#include "show.h"

/* Once folded, and once computed. */
#define BOTH(name, type, value) do { volatile type hidden = value; printf("%s(%s) = %ld, %ld\n", #name, #value, (long)name(value), (long)name(hidden)); } while (0)
#define OVERFLOW(op, a, b, type) \
    do { volatile __typeof__(a) x = a; type r; int o = __builtin_##op##_overflow(x, b, &r); printf("%s(%s, %s) = %d, %ld\n", #op, #a, #b, o, (long)r); } while (0)
static int table[__builtin_popcount(7) + __builtin_constant_p(1 + 2) + __builtin_types_compatible_p(const int, int)];
static double special[] = {__builtin_inf(), -__builtin_huge_valf(), __builtin_nan(""), __builtin_fabs(-2.0), __builtin_strlen("abc")};

int main(void) {
    BOTH(__builtin_clz, unsigned, 0x1234); BOTH(__builtin_clzll, long, 1); BOTH(__builtin_ctzl, long, 1L << 40);
    BOTH(__builtin_popcountll, long, -2); BOTH(__builtin_parity, int, 7); BOTH(__builtin_ffs, int, 0);
    BOTH(__builtin_ffsl, long, 48);
    BOTH(__builtin_clrsb, int, -5); BOTH(__builtin_clrsbl, long, 0); BOTH(__builtin_bswap16, short, 0x1280);
    BOTH(__builtin_bswap32, int, 0x12345680); BOTH(__builtin_bswap64, long, 0x0102030405060708);
    BOTH(__builtin_abs, int, -4);
    OVERFLOW(add, INT_MAX, 1, int); OVERFLOW(add, INT_MAX, 1, unsigned); OVERFLOW(sub, 0u, 1u, unsigned long);
    OVERFLOW(sub, 0u, 1u, signed char);
    OVERFLOW(mul, LONG_MIN, -1, long); OVERFLOW(mul, LONG_MIN, -1, unsigned long);
    OVERFLOW(mul, ULONG_MAX, ULONG_MAX, unsigned long);
    OVERFLOW(add, ULONG_MAX, -1, long); OVERFLOW(mul, UINT_MAX, UINT_MAX, long); OVERFLOW(mul, UINT_MAX, INT_MIN, long);
    OVERFLOW(sadd, INT_MIN, -1, int); OVERFLOW(umull, 1UL << 32, 1UL << 31, unsigned long);
    OVERFLOW(ssubll, LLONG_MIN, 1, long long);
    INT(__builtin_add_overflow_p(100, 100, (signed char)0));
    BOTH(__builtin_isnan, double, NAN); BOTH(__builtin_isinf_sign, float, -INFINITY);
    BOTH(__builtin_isfinite, long double, 1e300L);
    BOTH(__builtin_isnormal, double, DBL_MIN / 2); BOTH(!!__builtin_signbit, long double, -0.0L);
    BOTH(!!__builtin_signbit, float, 1.0f);
    volatile double zero = 0;
    INT(__builtin_fpclassify(1, 2, 3, 4, 5, zero)); INT(__builtin_fpclassify(1, 2, 3, 4, 5, FLT_MIN / 2));
    INT(__builtin_isunordered(zero, special[2])); INT(__builtin_islessgreater(zero, 1));
    INT(__builtin_isgreaterequal(special[2], zero));
    REAL(__builtin_copysign(3, -zero)); REAL(__builtin_fabsl(zero - 2)); REAL(__builtin_sqrtf(zero + 9));
    REAL(__builtin_powi(2, 10));
    REAL(special[0]); REAL(special[1]); REAL(special[3] + special[4]); INT(sizeof table);

    int n = 3;
    char *stack = __builtin_alloca(n + 10);
    __builtin_memset(stack, 'x', 4);
    __builtin_strcpy(__builtin_memcpy(stack + 4, "ab", 2) + 2, "c");
    __builtin_prefetch(stack, 0, 3);
    __builtin_printf("%s %d\n", stack, __builtin_strcmp("a", "b") < 0);
    INT(__builtin_expect(n, 0)); TYPE(__builtin_expect(n, 0)); INT(__builtin_constant_p(n++)); INT(n);
    TYPE(__builtin_choose_expr(1, 1.0f, "no")); INT(__builtin_types_compatible_p(int[], int[3]));
    INT(__builtin_types_compatible_p(long, long long));
    INT(__builtin_offsetof(struct { int a; struct { char b[4][2]; }; }, b[n][1])); INT(__builtin_frame_address(0) != 0);
    INT(__builtin_classify_type(1.0)); INT(*(char *)__builtin_assume_aligned(stack, 1));
    INT(__has_builtin(__builtin_clzl) + __has_builtin(__builtin_nothing) + __has_attribute(cleanup));
    INT(__builtin_LINE() == __LINE__); TEXT(__builtin_FUNCTION()); INT(__builtin_strcmp(__builtin_FILE(), __FILE__));
    if (n != 3) __builtin_unreachable();
    if (n != 3) __builtin_trap();
}
