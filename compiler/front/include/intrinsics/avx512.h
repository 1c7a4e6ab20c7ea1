/* The part of AVX-512 that hashes and checksums use. */
#ifndef _INTRINSICS_AVX512_H_INCLUDED
#define _INTRINSICS_AVX512_H_INCLUDED

__svc_types(512)
typedef unsigned char __mmask8;
typedef unsigned short __mmask16;
typedef unsigned int __mmask32;
typedef unsigned long long __mmask64;
typedef int _MM_PERM_ENUM;

#pragma GCC push_options
#pragma GCC target("avx512f")
#define __svc_bits 128
#define __svc_kind 0
#include <intrinsics/avx512_lanes.h>
#undef __svc_kind
#undef __svc_bits
#define __svc_bits 256
#define __svc_kind 0
#include <intrinsics/avx512_lanes.h>
#undef __svc_kind
#undef __svc_bits
#define __svc_bits 512
#define __svc_kind 0
#include <intrinsics/sse2_lanes.h>
#include <intrinsics/ssse3_lanes.h>
#include <intrinsics/sse41_lanes.h>
#include <intrinsics/avx512_lanes.h>
#undef __svc_kind
#define __svc_kind 32
#include <intrinsics/float_lanes.h>
#undef __svc_kind
#define __svc_kind 64
#include <intrinsics/float_lanes.h>
#undef __svc_kind
#undef __svc_bits

__svc_inline __m512i _mm512_set_epi64(long long __e7, long long __e6, long long __e5, long long __e4, long long __e3,
    long long __e2, long long __e1, long long __e0) {
    return (__m512i){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__svc_inline __m512i _mm512_setr_epi64(long long __e0, long long __e1, long long __e2, long long __e3, long long __e4,
    long long __e5, long long __e6, long long __e7) {
    return (__m512i){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__svc_inline __m512i _mm512_set_epi32(int __e15, int __e14, int __e13, int __e12, int __e11, int __e10, int __e9,
    int __e8, int __e7, int __e6, int __e5, int __e4, int __e3, int __e2, int __e1, int __e0) {
    return (__m512i)(__svc_i32_512){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7, __e8, __e9, __e10, __e11, __e12,
        __e13, __e14, __e15};
}
__svc_inline __m512i _mm512_setr_epi32(int __e0, int __e1, int __e2, int __e3, int __e4, int __e5, int __e6, int __e7,
    int __e8, int __e9, int __e10, int __e11, int __e12, int __e13, int __e14, int __e15) {
    return (__m512i)(__svc_i32_512){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7, __e8, __e9, __e10, __e11, __e12,
        __e13, __e14, __e15};
}
__svc_inline __m512i _mm512_set1_epi64(long long __a) { return (__m512i){0} + __a; }
__svc_cast(_mm512_castps_pd, __m512d, __m512)
__svc_cast(_mm512_castps_si512, __m512i, __m512)
__svc_cast(_mm512_castpd_ps, __m512, __m512d)
__svc_cast(_mm512_castpd_si512, __m512i, __m512d)
__svc_cast(_mm512_castsi512_ps, __m512, __m512i)
__svc_cast(_mm512_castsi512_pd, __m512d, __m512i)
__svc_inline __m256 _mm512_castps512_ps256(__m512 __a) {
    return __builtin_shufflevector(__a, __a, 0, 1, 2, 3, 4, 5, 6, 7);
}
__svc_inline __m512 _mm512_castps256_ps512(__m256 __a) {
    return __builtin_shufflevector(__a, __a, 0, 1, 2, 3, 4, 5, 6, 7, -1, -1, -1, -1, -1, -1, -1, -1);
}
__svc_inline __m512 _mm512_zextps256_ps512(__m256 __a) {
    return __builtin_shufflevector(__a, (__m256){0}, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}
__svc_inline __m256d _mm512_castpd512_pd256(__m512d __a) { return __builtin_shufflevector(__a, __a, 0, 1, 2, 3); }
__svc_inline __m512d _mm512_castpd256_pd512(__m256d __a) {
    return __builtin_shufflevector(__a, __a, 0, 1, 2, 3, -1, -1, -1, -1);
}
__svc_inline __m512d _mm512_zextpd256_pd512(__m256d __a) {
    return __builtin_shufflevector(__a, (__m256d){0}, 0, 1, 2, 3, 4, 5, 6, 7);
}
__svc_inline __m256i _mm512_castsi512_si256(__m512i __a) { return __builtin_shufflevector(__a, __a, 0, 1, 2, 3); }
__svc_inline __m512i _mm512_castsi256_si512(__m256i __a) {
    return __builtin_shufflevector(__a, __a, 0, 1, 2, 3, -1, -1, -1, -1);
}
__svc_inline __m512i _mm512_zextsi256_si512(__m256i __a) {
    return __builtin_shufflevector(__a, (__m256i){0}, 0, 1, 2, 3, 4, 5, 6, 7);
}
__svc_inline __m128i _mm512_castsi512_si128(__m512i __a) { return __builtin_shufflevector(__a, __a, 0, 1); }
__svc_inline __m512i _mm512_castsi128_si512(__m128i __a) {
    return __builtin_shufflevector(__a, __a, 0, 1, -1, -1, -1, -1, -1, -1);
}
__svc_inline __m512i _mm512_zextsi128_si512(__m128i __a) { return _mm512_zextsi256_si512(_mm256_zextsi128_si256(__a)); }
__svc_inline __m512i _mm512_broadcast_i32x4(__m128i __a) {
    return __builtin_shufflevector(__a, __a, 0, 1, 0, 1, 0, 1, 0, 1);
}
__svc_inline __m256i _mm512_extracti64x4_epi64(__m512i __a, int __imm1) {
    return __svc_machine(__m256i, "vextractf64x4", __a, __imm1);
}
__svc_inline __m512i _mm512_inserti64x4(__m512i __a, __m256i __b, int __imm1) {
    return __svc_machine(__m512i, "vinsertf64x4", __a, __b, __imm1);
}
__svc_inline __m128i _mm512_extracti32x4_epi32(__m512i __a, int __imm2) {
    return _mm256_extractf128_si256(_mm512_extracti64x4_epi64(__a, __imm2 >> 1), __imm2 & 1);
}
__svc_inline __m512i _mm512_inserti32x4(__m512i __a, __m128i __b, int __imm2) {
    __m256i __half = _mm256_insertf128_si256(_mm512_extracti64x4_epi64(__a, __imm2 >> 1), __b, __imm2 & 1);
    return _mm512_inserti64x4(__a, __half, __imm2 >> 1);
}
__svc_inline __m512i _mm512_shuffle_i32x4(__m512i __a, __m512i __b, int __imm8) {
    return __svc_machine(__m512i, "vshufi32x4", __a, __b, __imm8);
}
__svc_inline __m512i _mm512_permutexvar_epi32(__m512i __a, __m512i __b) {
    return __svc_machine(__m512i, "vpermd", __a, __b);
}
__svc_inline __m512i _mm512_clmulepi64_epi128(__m512i __a, __m512i __b, int __imm8) {
    return __svc_machine(__m512i, "pclmulqdq", __a, __b, __imm8);
}
__svc_inline __m256i _mm512_cvtepi64_epi32(__m512i __a) { return (__m256i)__builtin_convertvector(__a, __svc_i32_256); }
__svc_inline __m128i _mm256_cvtepi64_epi32(__m256i __a) { return (__m128i)__builtin_convertvector(__a, __svc_i32_128); }
#pragma GCC pop_options

#define _mm512_shuffle_i64x2 _mm512_shuffle_i32x4
#define _mm512_extracti32x8_epi32 _mm512_extracti64x4_epi64
#define _mm512_inserti32x8 _mm512_inserti64x4
#endif
