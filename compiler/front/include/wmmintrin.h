/* AES and PCLMUL. */
#ifndef _WMMINTRIN_H_INCLUDED
#define _WMMINTRIN_H_INCLUDED
#include <emmintrin.h>

__svc_inline __m128i _mm_aesenc_si128(__m128i __a, __m128i __key) {
    return __svc_machine(__m128i, "aesenc", __a, __key);
}
__svc_inline __m128i _mm_aesenclast_si128(__m128i __a, __m128i __key) {
    return __svc_machine(__m128i, "aesenclast", __a, __key);
}
__svc_inline __m128i _mm_aesdec_si128(__m128i __a, __m128i __key) {
    return __svc_machine(__m128i, "aesdec", __a, __key);
}
__svc_inline __m128i _mm_aesdeclast_si128(__m128i __a, __m128i __key) {
    return __svc_machine(__m128i, "aesdeclast", __a, __key);
}
__svc_conversion(_mm_aesimc_si128, __m128i, __m128i, "aesimc")
__svc_inline __m128i _mm_aeskeygenassist_si128(__m128i __a, int __imm8) {
    return __svc_machine(__m128i, "aeskeygenassist", __a, __imm8);
}
__svc_inline __m128i _mm_clmulepi64_si128(__m128i __a, __m128i __b, int __imm8) {
    return __svc_machine(__m128i, "pclmulqdq", __a, __b, __imm8);
}
#endif
