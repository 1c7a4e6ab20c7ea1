/* Division of __int128, and its conversions to and from floating types. */

typedef unsigned long Half;
typedef unsigned __int128 Whole;

static Whole magnitude(__int128 value) {
    return value < 0 ? -(Whole)value : (Whole)value;
}

/* high:low / divisor, where high < divisor: long division by two digits of 32 bits. */
static Half divide_by_half(Half high, Half low, Half divisor) {
    int shift = __builtin_clzl(divisor);
    Whole dividend = ((Whole)high << 64 | low) << shift;
    Half rest = dividend >> 64, quotient = 0;
    divisor <<= shift;
    for (int place = 32; place >= 0; place -= 32) {
        Whole part = (Whole)rest << 32 | (unsigned)((Half)dividend >> place);
        /* With the divisor's top bit set, this guess is at most 2 too large. */
        Half digit = rest / (divisor >> 32);
        while ((Whole)digit * divisor > part) digit--;
        rest = part - (Whole)digit * divisor;
        quotient = quotient << 32 | digit;
    }
    return quotient;
}

Whole __svc_int128_divide_unsigned(Whole dividend, Whole divisor) {
    Half high = dividend >> 64, low = dividend;
    if (divisor >> 64 == 0) {
        Half small = divisor;
        if (high == 0) return low / small;
        return (Whole)(high / small) << 64 | divide_by_half(high % small, low, small);
    }
    /* Dividing by the divisor's top 64 bits gives the quotient, or one more. */
    int shift = __builtin_clzl(divisor >> 64);
    Half guess = divide_by_half(high >> 1, dividend >> 1, divisor << shift >> 64) >> (63 - shift);
    if (guess > 0) guess--;
    return guess + (dividend - guess * divisor >= divisor);
}

Whole __svc_int128_remainder_unsigned(Whole dividend, Whole divisor) {
    return dividend - __svc_int128_divide_unsigned(dividend, divisor) * divisor;
}

Whole __svc_int128_divide(__int128 dividend, __int128 divisor) {
    Whole quotient = __svc_int128_divide_unsigned(magnitude(dividend), magnitude(divisor));
    return (dividend < 0) != (divisor < 0) ? -quotient : quotient;
}

Whole __svc_int128_remainder(__int128 dividend, __int128 divisor) {
    return dividend - __svc_int128_divide(dividend, divisor) * divisor;
}

#define DEFINE(Real, name, digits)                                                                \
    Real __svc_int128_to_##name(Whole value, int is_signed) {                                     \
        if (is_signed && (__int128)value < 0) return -__svc_int128_to_##name(-value, 0);          \
        Half high = value >> 64;                                                                  \
        if (digits >= 64 || high == 0) return (Real)high * (Real)0x1p64 + (Real)(Half)value;      \
        /* The lowest of the top 64 bits stands for all those below, so that it is rounded once. */ \
        int shift = __builtin_clzl(high);                                                         \
        value <<= shift;                                                                          \
        return (Real)((Half)(value >> 64) | ((Half)value != 0)) * (Real)(1UL << (63 - shift)) * 2; \
    }                                                                                             \
                                                                                                  \
    Whole __svc_int128_from_##name(Real value) {                                                  \
        if (value < 0) return -__svc_int128_from_##name(-value);                                  \
        Half high = value / (Real)0x1p64;                                                         \
        return (Whole)high << 64 | (Half)(value - (Real)high * (Real)0x1p64);                     \
    }

DEFINE(float, float, __FLT_MANT_DIG__)
DEFINE(double, double, __DBL_MANT_DIG__)
DEFINE(long double, long_double, __LDBL_MANT_DIG__)
