/* SSE4.2. */
#ifndef _NMMINTRIN_H_INCLUDED
#define _NMMINTRIN_H_INCLUDED
#include <smmintrin.h>
#include <popcntintrin.h>

__svc_inline __m128i _mm_cmpgt_epi64(__m128i __a, __m128i __b) { return __a > __b; }
__svc_inline unsigned _mm_crc32_u8(unsigned __sum, unsigned char __a) {
    return __svc_machine(unsigned, "crc32b", __sum, (unsigned)__a);
}
__svc_inline unsigned _mm_crc32_u16(unsigned __sum, unsigned short __a) {
    return _mm_crc32_u8(_mm_crc32_u8(__sum, (unsigned char)__a), (unsigned char)(__a >> 8));
}
__svc_inline unsigned _mm_crc32_u32(unsigned __sum, unsigned __a) {
    return __svc_machine(unsigned, "crc32l", __sum, __a);
}
__svc_inline unsigned long long _mm_crc32_u64(unsigned long long __sum, unsigned long long __a) {
    return __svc_machine(unsigned long long, "crc32q", __sum, __a);
}

#define _SIDD_UBYTE_OPS 0
#define _SIDD_UWORD_OPS 1
#define _SIDD_SBYTE_OPS 2
#define _SIDD_SWORD_OPS 3
#define _SIDD_CMP_EQUAL_ANY 0
#define _SIDD_CMP_RANGES 4
#define _SIDD_CMP_EQUAL_EACH 8
#define _SIDD_CMP_EQUAL_ORDERED 12
#define _SIDD_POSITIVE_POLARITY 0
#define _SIDD_NEGATIVE_POLARITY 16
#define _SIDD_MASKED_POSITIVE_POLARITY 32
#define _SIDD_MASKED_NEGATIVE_POLARITY 48
#define _SIDD_LEAST_SIGNIFICANT 0
#define _SIDD_MOST_SIGNIFICANT 64
#define _SIDD_BIT_MASK 0
#define _SIDD_UNIT_MASK 64

/* The instructions for strings have fixed registers, and several results. `pcmpestr` also takes lengths. */
#define __svc_strings(letter, type, text, constraint) \
    __svc_inline type _mm_cmpistr##letter(__m128i __a, __m128i __b, int __imm7) { \
        type __result; \
        __asm__("pcmpistr" text : constraint(__result) : "x"(__a), "x"(__b), "i"(__imm7) : __svc_clobbers_##letter); \
        return __result; \
    } \
    __svc_inline type _mm_cmpestr##letter(__m128i __a, int __a_length, __m128i __b, int __b_length, int __imm7) { \
        type __result; \
        __asm__("pcmpestr" text : constraint(__result) : "x"(__a), "x"(__b), "i"(__imm7), "a"(__a_length), "d"(__b_length) \
                : __svc_clobbers_##letter); \
        return __result; \
    }
#define __svc_clobbers_i "cc"
#define __svc_clobbers_m "xmm0", "cc"
#define __svc_clobbers_a "rcx"
#define __svc_clobbers_c "rcx"
#define __svc_clobbers_o "rcx"
#define __svc_clobbers_s "rcx"
#define __svc_clobbers_z "rcx"
__svc_strings(i, int, "i %3,%2,%1", "=c")
__svc_strings(m, __m128i, "m %3,%2,%1\n\tmovaps %%xmm0,%0", "=x")
__svc_strings(a, int, "i %3,%2,%1", "=@cca")
__svc_strings(c, int, "i %3,%2,%1", "=@ccc")
__svc_strings(o, int, "i %3,%2,%1", "=@cco")
__svc_strings(s, int, "i %3,%2,%1", "=@ccs")
__svc_strings(z, int, "i %3,%2,%1", "=@ccz")
#endif
