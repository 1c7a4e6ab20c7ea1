/* Some of what AVX-512 has for integers in every size. svc keeps no mask in a register, so what takes
   one is done lane by lane. */
#define __svc_ternary(stem, mnemonic) \
    __svc_inline __svc_vector __svc_name(stem)(__svc_vector __a, __svc_vector __b, __svc_vector __c) { \
        return __svc_machine(__svc_vector, mnemonic, __a, __b, __c); \
    }
__svc_ternary(_dpbusd_epi32, "vpdpbusd")
__svc_ternary(_permutex2var_epi32, "vpermt2d")
__svc_ternary(_permutex2var_epi64, "vpermt2q")

#define __svc_for_words(width) \
    __svc_inline __svc_vector __svc_name(_ternarylogic_epi##width)(__svc_vector __a, __svc_vector __b, __svc_vector __c, int __imm8) { \
        return __svc_machine(__svc_vector, "vpternlogd", __a, __b, __c, __imm8); \
    } \
    __svc_inline __svc_vector __svc_name(_rol_epi##width)(__svc_vector __a, int __imm8) { \
        return (__svc_vector)__builtin_svc_lanes("rotl", __svc_as(u##width, __a), __imm8 & (width - 1)); \
    } \
    __svc_inline __svc_vector __svc_name(_ror_epi##width)(__svc_vector __a, int __imm8) { return __svc_name(_rol_epi##width)(__a, width - __imm8); }
__svc_for_words(32)
__svc_for_words(64)

#define __svc_masked(plain, masked, blend) \
    __svc_inline __svc_vector __svc_name(masked)(__svc_vector __kept, unsigned long long __mask, __svc_vector __a, __svc_vector __b) { \
        return __svc_name(blend)(__mask, __kept, __svc_name(plain)(__a, __b)); \
    }
#define __svc_with_masks(width, lane) \
    __svc_inline __svc_vector __svc_name(_mask_loadu_epi##width)(__svc_vector __a, unsigned long long __mask, const void *__p) { \
        lane __lanes = (lane)__a; \
        for (__mask &= ~0ull >> (64 - __svc_bits / width); __mask; __mask &= __mask - 1) { \
            int __at = __builtin_ctzll(__mask); \
            __lanes[__at] = __svc_load(__typeof__(__lanes[0]), (const char *)__p + __at * (width / 8)); \
        } \
        return (__svc_vector)__lanes; \
    } \
    __svc_inline __svc_vector __svc_name(_maskz_loadu_epi##width)(unsigned long long __mask, const void *__p) { \
        return __svc_name(_mask_loadu_epi##width)((__svc_vector){0}, __mask, __p); \
    } \
    __svc_inline void __svc_name(_mask_storeu_epi##width)(void *__p, unsigned long long __mask, __svc_vector __a) { \
        if ((~__mask & ~0ull >> (64 - __svc_bits / width)) == 0) { \
            *(__svc_unaligned *)__p = __a; \
            return; \
        } \
        for (int __at = 0; __at < __svc_bits / width; __at++) \
            if (__mask >> __at & 1) __svc_store(__typeof__(((lane)__a)[0]), (char *)__p + __at * (width / 8), ((lane)__a)[__at]); \
    } \
    __svc_inline __svc_vector __svc_name(_mask_blend_epi##width)(unsigned long long __mask, __svc_vector __a, __svc_vector __b) { \
        return __svc_name(_mask_loadu_epi##width)(__a, __mask, &__b); \
    } \
    __svc_masked(_add_epi##width, _mask_add_epi##width, _mask_blend_epi##width) \
    __svc_masked(_sub_epi##width, _mask_sub_epi##width, _mask_blend_epi##width)
__svc_with_masks(8, __svc_join(__svc_i8, _, __svc_bits))
__svc_with_masks(32, __svc_join(__svc_i32, _, __svc_bits))
__svc_with_masks(64, __svc_join(__svc_i64, _, __svc_bits))
