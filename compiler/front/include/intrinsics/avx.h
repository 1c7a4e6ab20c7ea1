/* AVX, AVX2 and FMA. */
#ifndef _INTRINSICS_AVX_H_INCLUDED
#define _INTRINSICS_AVX_H_INCLUDED

__svc_types(256)
typedef float __v8sf __attribute__((__vector_size__(32)));
typedef double __v4df __attribute__((__vector_size__(32)));
typedef long long __v4di __attribute__((__vector_size__(32)));
typedef unsigned long long __v4du __attribute__((__vector_size__(32)));
typedef int __v8si __attribute__((__vector_size__(32)));
typedef unsigned __v8su __attribute__((__vector_size__(32)));
typedef short __v16hi __attribute__((__vector_size__(32)));
typedef unsigned short __v16hu __attribute__((__vector_size__(32)));
typedef char __v32qi __attribute__((__vector_size__(32)));
typedef unsigned char __v32qu __attribute__((__vector_size__(32)));

#define _CMP_EQ_OQ 0
#define _CMP_LT_OS 1
#define _CMP_LE_OS 2
#define _CMP_UNORD_Q 3
#define _CMP_NEQ_UQ 4
#define _CMP_NLT_US 5
#define _CMP_NLE_US 6
#define _CMP_ORD_Q 7
#define _CMP_EQ_UQ 8
#define _CMP_NGE_US 9
#define _CMP_NGT_US 10
#define _CMP_FALSE_OQ 11
#define _CMP_NEQ_OQ 12
#define _CMP_GE_OS 13
#define _CMP_GT_OS 14
#define _CMP_TRUE_UQ 15
#define _CMP_EQ_OS 16
#define _CMP_LT_OQ 17
#define _CMP_LE_OQ 18
#define _CMP_UNORD_S 19
#define _CMP_NEQ_US 20
#define _CMP_NLT_UQ 21
#define _CMP_NLE_UQ 22
#define _CMP_ORD_S 23
#define _CMP_EQ_US 24
#define _CMP_NGE_UQ 25
#define _CMP_NGT_UQ 26
#define _CMP_FALSE_OS 27
#define _CMP_NEQ_OS 28
#define _CMP_GE_OQ 29
#define _CMP_GT_OQ 30
#define _CMP_TRUE_US 31

#define __svc_bits 128
#define __svc_kind 0
#include <intrinsics/avx_lanes.h>
#undef __svc_kind
#define __svc_kind 32
#include <intrinsics/avx_lanes.h>
#undef __svc_kind
#define __svc_kind 64
#include <intrinsics/avx_lanes.h>
#undef __svc_kind
#undef __svc_bits

/* With this they take their vectors in registers. Which features each needs is checked where it is used. */
#pragma GCC push_options
#pragma GCC target("avx")
#define __svc_bits 256
#define __svc_kind 0
#include <intrinsics/sse2_lanes.h>
#include <intrinsics/ssse3_lanes.h>
#include <intrinsics/sse41_lanes.h>
#include <intrinsics/avx_lanes.h>
#undef __svc_kind
#define __svc_kind 32
#include <intrinsics/float_lanes.h>
#include <intrinsics/sse3_lanes.h>
#include <intrinsics/sse41_lanes.h>
#include <intrinsics/avx_lanes.h>
#undef __svc_kind
#define __svc_kind 64
#include <intrinsics/float_lanes.h>
#include <intrinsics/sse3_lanes.h>
#include <intrinsics/sse41_lanes.h>
#include <intrinsics/avx_lanes.h>
#undef __svc_kind
#undef __svc_bits

__svc_inline __m256 _mm256_set_ps(float __e7, float __e6, float __e5, float __e4, float __e3, float __e2, float __e1,
    float __e0) {
    return (__m256){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__svc_inline __m256 _mm256_setr_ps(float __e0, float __e1, float __e2, float __e3, float __e4, float __e5, float __e6,
    float __e7) {
    return (__m256){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__svc_inline __m256d _mm256_set_pd(double __e3, double __e2, double __e1, double __e0) {
    return (__m256d){__e0, __e1, __e2, __e3};
}
__svc_inline __m256d _mm256_setr_pd(double __e0, double __e1, double __e2, double __e3) {
    return (__m256d){__e0, __e1, __e2, __e3};
}
__svc_inline __m256i _mm256_set_epi64x(long long __e3, long long __e2, long long __e1, long long __e0) {
    return (__m256i){__e0, __e1, __e2, __e3};
}
__svc_inline __m256i _mm256_setr_epi64x(long long __e0, long long __e1, long long __e2, long long __e3) {
    return (__m256i){__e0, __e1, __e2, __e3};
}
__svc_inline __m256i _mm256_set_epi32(int __e7, int __e6, int __e5, int __e4, int __e3, int __e2, int __e1, int __e0) {
    return (__m256i)(__svc_i32_256){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__svc_inline __m256i _mm256_setr_epi32(int __e0, int __e1, int __e2, int __e3, int __e4, int __e5, int __e6, int __e7) {
    return (__m256i)(__svc_i32_256){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__svc_inline __m256i _mm256_set_epi16(short __e15, short __e14, short __e13, short __e12, short __e11, short __e10,
    short __e9, short __e8, short __e7, short __e6, short __e5, short __e4, short __e3, short __e2, short __e1,
    short __e0) {
    return (__m256i)(__svc_i16_256){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7, __e8, __e9, __e10, __e11, __e12,
        __e13, __e14, __e15};
}
__svc_inline __m256i _mm256_setr_epi16(short __e0, short __e1, short __e2, short __e3, short __e4, short __e5,
    short __e6, short __e7, short __e8, short __e9, short __e10, short __e11, short __e12, short __e13, short __e14,
    short __e15) {
    return (__m256i)(__svc_i16_256){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7, __e8, __e9, __e10, __e11, __e12,
        __e13, __e14, __e15};
}
__svc_inline __m256i _mm256_set_epi8(char __e31, char __e30, char __e29, char __e28, char __e27, char __e26, char __e25,
    char __e24, char __e23, char __e22, char __e21, char __e20, char __e19, char __e18, char __e17, char __e16,
    char __e15, char __e14, char __e13, char __e12, char __e11, char __e10, char __e9, char __e8, char __e7, char __e6,
    char __e5, char __e4, char __e3, char __e2, char __e1, char __e0) {
    return (__m256i)(__svc_i8_256){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7, __e8, __e9, __e10, __e11, __e12,
        __e13, __e14, __e15, __e16, __e17, __e18, __e19, __e20, __e21, __e22, __e23, __e24, __e25, __e26, __e27, __e28,
        __e29, __e30, __e31};
}
__svc_inline __m256i _mm256_setr_epi8(char __e0, char __e1, char __e2, char __e3, char __e4, char __e5, char __e6,
    char __e7, char __e8, char __e9, char __e10, char __e11, char __e12, char __e13, char __e14, char __e15, char __e16,
    char __e17, char __e18, char __e19, char __e20, char __e21, char __e22, char __e23, char __e24, char __e25,
    char __e26, char __e27, char __e28, char __e29, char __e30, char __e31) {
    return (__m256i)(__svc_i8_256){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7, __e8, __e9, __e10, __e11, __e12,
        __e13, __e14, __e15, __e16, __e17, __e18, __e19, __e20, __e21, __e22, __e23, __e24, __e25, __e26, __e27, __e28,
        __e29, __e30, __e31};
}

__svc_cast(_mm256_castps_pd, __m256d, __m256)
__svc_cast(_mm256_castps_si256, __m256i, __m256)
__svc_cast(_mm256_castpd_ps, __m256, __m256d)
__svc_cast(_mm256_castpd_si256, __m256i, __m256d)
__svc_cast(_mm256_castsi256_ps, __m256, __m256i)
__svc_cast(_mm256_castsi256_pd, __m256d, __m256i)
__svc_inline __m128 _mm256_castps256_ps128(__m256 __a) { return __builtin_shufflevector(__a, __a, 0, 1, 2, 3); }
__svc_inline __m256 _mm256_castps128_ps256(__m128 __a) {
    return __builtin_shufflevector(__a, __a, 0, 1, 2, 3, -1, -1, -1, -1);
}
__svc_inline __m256 _mm256_zextps128_ps256(__m128 __a) {
    return __builtin_shufflevector(__a, (__m128){0}, 0, 1, 2, 3, 4, 5, 6, 7);
}
__svc_inline __m128d _mm256_castpd256_pd128(__m256d __a) { return __builtin_shufflevector(__a, __a, 0, 1); }
__svc_inline __m256d _mm256_castpd128_pd256(__m128d __a) { return __builtin_shufflevector(__a, __a, 0, 1, -1, -1); }
__svc_inline __m256d _mm256_zextpd128_pd256(__m128d __a) {
    return __builtin_shufflevector(__a, (__m128d){0}, 0, 1, 2, 3);
}
__svc_inline __m128i _mm256_castsi256_si128(__m256i __a) { return __builtin_shufflevector(__a, __a, 0, 1); }
__svc_inline __m256i _mm256_castsi128_si256(__m128i __a) { return __builtin_shufflevector(__a, __a, 0, 1, -1, -1); }
__svc_inline __m256i _mm256_zextsi128_si256(__m128i __a) {
    return __builtin_shufflevector(__a, (__m128i){0}, 0, 1, 2, 3);
}
__svc_inline __m128 _mm256_extractf128_ps(__m256 __a, int __imm1) {
    return __svc_machine(__m128, "vextractf128", __a, __imm1);
}
__svc_inline __m256 _mm256_insertf128_ps(__m256 __a, __m128 __b, int __imm1) {
    return __svc_machine(__m256, "vinsertf128", __a, __b, __imm1);
}
__svc_inline __m256 _mm256_permute2f128_ps(__m256 __a, __m256 __b, int __imm8) {
    return __svc_machine(__m256, "vperm2f128", __a, __b, __imm8);
}
__svc_inline __m256 _mm256_setr_m128(__m128 __low, __m128 __high) {
    return __builtin_shufflevector(__low, __high, 0, 1, 2, 3, 4, 5, 6, 7);
}
__svc_inline __m256 _mm256_set_m128(__m128 __high, __m128 __low) { return _mm256_setr_m128(__low, __high); }
__svc_inline __m256 _mm256_loadu2_m128(const float *__high, const float *__low) {
    return _mm256_setr_m128(*(const __m128_u *)__low, *(const __m128_u *)__high);
}
__svc_inline void _mm256_storeu2_m128(float *__high, float *__low, __m256 __a) {
    *(__m128_u *)__low = _mm256_extractf128_ps(__a, 0);
    *(__m128_u *)__high = _mm256_extractf128_ps(__a, 1);
}
__svc_inline __m128d _mm256_extractf128_pd(__m256d __a, int __imm1) {
    return __svc_machine(__m128d, "vextractf128", __a, __imm1);
}
__svc_inline __m256d _mm256_insertf128_pd(__m256d __a, __m128d __b, int __imm1) {
    return __svc_machine(__m256d, "vinsertf128", __a, __b, __imm1);
}
__svc_inline __m256d _mm256_permute2f128_pd(__m256d __a, __m256d __b, int __imm8) {
    return __svc_machine(__m256d, "vperm2f128", __a, __b, __imm8);
}
__svc_inline __m256d _mm256_setr_m128d(__m128d __low, __m128d __high) {
    return __builtin_shufflevector(__low, __high, 0, 1, 2, 3);
}
__svc_inline __m256d _mm256_set_m128d(__m128d __high, __m128d __low) { return _mm256_setr_m128d(__low, __high); }
__svc_inline __m256d _mm256_loadu2_m128d(const double *__high, const double *__low) {
    return _mm256_setr_m128d(*(const __m128d_u *)__low, *(const __m128d_u *)__high);
}
__svc_inline void _mm256_storeu2_m128d(double *__high, double *__low, __m256d __a) {
    *(__m128d_u *)__low = _mm256_extractf128_pd(__a, 0);
    *(__m128d_u *)__high = _mm256_extractf128_pd(__a, 1);
}
__svc_inline __m128i _mm256_extractf128_si256(__m256i __a, int __imm1) {
    return __svc_machine(__m128i, "vextractf128", __a, __imm1);
}
__svc_inline __m256i _mm256_insertf128_si256(__m256i __a, __m128i __b, int __imm1) {
    return __svc_machine(__m256i, "vinsertf128", __a, __b, __imm1);
}
__svc_inline __m256i _mm256_permute2f128_si256(__m256i __a, __m256i __b, int __imm8) {
    return __svc_machine(__m256i, "vperm2f128", __a, __b, __imm8);
}
__svc_inline __m256i _mm256_setr_m128i(__m128i __low, __m128i __high) {
    return __builtin_shufflevector(__low, __high, 0, 1, 2, 3);
}
__svc_inline __m256i _mm256_set_m128i(__m128i __high, __m128i __low) { return _mm256_setr_m128i(__low, __high); }
__svc_inline __m256i _mm256_loadu2_m128i(const __m128i_u *__high, const __m128i_u *__low) {
    return _mm256_setr_m128i(*(const __m128i_u *)__low, *(const __m128i_u *)__high);
}
__svc_inline void _mm256_storeu2_m128i(__m128i_u *__high, __m128i_u *__low, __m256i __a) {
    *(__m128i_u *)__low = _mm256_extractf128_si256(__a, 0);
    *(__m128i_u *)__high = _mm256_extractf128_si256(__a, 1);
}

__svc_conversion(_mm256_cvtepi32_ps, __m256, __m256i, "cvtdq2ps")
__svc_conversion(_mm256_cvtepi32_pd, __m256d, __m128i, "cvtdq2pd")
__svc_conversion(_mm256_cvtps_epi32, __m256i, __m256, "cvtps2dq")
__svc_conversion(_mm256_cvttps_epi32, __m256i, __m256, "cvttps2dq")
__svc_conversion(_mm256_cvtpd_epi32, __m128i, __m256d, "cvtpd2dq")
__svc_conversion(_mm256_cvttpd_epi32, __m128i, __m256d, "cvttpd2dq")
__svc_conversion(_mm256_cvtps_pd, __m256d, __m128, "cvtps2pd")
__svc_conversion(_mm256_cvtpd_ps, __m128, __m256d, "cvtpd2ps")
__svc_conversion(_mm256_rcp_ps, __m256, __m256, "rcpps")
__svc_conversion(_mm256_rsqrt_ps, __m256, __m256, "rsqrtps")
__svc_conversion(_mm256_broadcastss_ps, __m256, __m128, "vbroadcastss")
__svc_conversion(_mm256_broadcastsd_pd, __m256d, __m128d, "vbroadcastsd")
__svc_conversion(_mm_broadcastss_ps, __m128, __m128, "vbroadcastss")
__svc_inline float _mm256_cvtss_f32(__m256 __a) { return __a[0]; }
__svc_inline double _mm256_cvtsd_f64(__m256d __a) { return __a[0]; }
__svc_inline int _mm256_cvtsi256_si32(__m256i __a) { return ((__svc_i32_256)__a)[0]; }
__svc_inline int _mm256_extract_epi8(__m256i __a, int __imm5) { return ((__svc_u8_256)__a)[__imm5 & 31]; }
__svc_inline __m256i _mm256_insert_epi8(__m256i __a, int __b, int __imm5) {
    __svc_i8_256 __lanes = (__svc_i8_256)__a;
    __lanes[__imm5 & 31] = (char)__b;
    return (__m256i)__lanes;
}
__svc_inline int _mm256_extract_epi16(__m256i __a, int __imm4) { return ((__svc_u16_256)__a)[__imm4 & 15]; }
__svc_inline __m256i _mm256_insert_epi16(__m256i __a, int __b, int __imm4) {
    __svc_i16_256 __lanes = (__svc_i16_256)__a;
    __lanes[__imm4 & 15] = (short)__b;
    return (__m256i)__lanes;
}
__svc_inline int _mm256_extract_epi32(__m256i __a, int __imm3) { return ((__svc_i32_256)__a)[__imm3 & 7]; }
__svc_inline __m256i _mm256_insert_epi32(__m256i __a, int __b, int __imm3) {
    __svc_i32_256 __lanes = (__svc_i32_256)__a;
    __lanes[__imm3 & 7] = (int)__b;
    return (__m256i)__lanes;
}
__svc_inline long long _mm256_extract_epi64(__m256i __a, int __imm2) { return ((__svc_i64_256)__a)[__imm2 & 3]; }
__svc_inline __m256i _mm256_insert_epi64(__m256i __a, long long __b, int __imm2) {
    __svc_i64_256 __lanes = (__svc_i64_256)__a;
    __lanes[__imm2 & 3] = (long long)__b;
    return (__m256i)__lanes;
}

__svc_inline __m256 _mm256_broadcast_ss(const float *__p) { return _mm256_set1_ps(__svc_load(float, __p)); }
__svc_inline __m256d _mm256_broadcast_sd(const double *__p) { return _mm256_set1_pd(__svc_load(double, __p)); }
__svc_inline __m256 _mm256_broadcast_ps(const __m128 *__p) {
    return _mm256_loadu2_m128((const float *)__p, (const float *)__p);
}
__svc_inline __m256d _mm256_broadcast_pd(const __m128d *__p) {
    return _mm256_loadu2_m128d((const double *)__p, (const double *)__p);
}
__svc_inline __m256i _mm256_broadcastsi128_si256(__m128i __a) { return _mm256_set_m128i(__a, __a); }
__svc_inline __m256i _mm256_cmpgt_epi64(__m256i __a, __m256i __b) { return __a > __b; }
__svc_inline __m256i _mm256_permute4x64_epi64(__m256i __a, int __imm8) {
    return __svc_machine(__m256i, "vpermq", __a, __imm8);
}
__svc_inline __m256d _mm256_permute4x64_pd(__m256d __a, int __imm8) {
    return __svc_machine(__m256d, "vpermq", __a, __imm8);
}
__svc_inline __m256i _mm256_permutevar8x32_epi32(__m256i __a, __m256i __b) {
    return __svc_machine(__m256i, "vpermd", __b, __a);
}
__svc_inline __m256 _mm256_permutevar8x32_ps(__m256 __a, __m256i __b) {
    return __svc_machine(__m256, "vpermd", __b, __a);
}
__svc_inline __m256i _mm256_clmulepi64_epi128(__m256i __a, __m256i __b, int __imm8) {
    return __svc_machine(__m256i, "pclmulqdq", __a, __b, __imm8);
}

/* A gather is done lane by lane. */
#define __svc_gather(plain, masked, vector, element, mask_lane, indices, index_lane, count) \
    __svc_inline vector masked(vector __a, const element *__base, indices __indices, vector __mask, int __scale) { \
        element __lanes[sizeof(vector) / sizeof(element)] = {0}; \
        for (int __at = 0; __at < count; __at++) { \
            const char *__place = (const char *)__base + (long long)((index_lane *)&__indices)[__at] * __scale; \
            __lanes[__at] = ((mask_lane *)&__mask)[__at] < 0 ? __svc_load(element, __place) : ((element *)&__a)[__at]; \
        } \
        return __svc_load(vector, __lanes); \
    } \
    __svc_inline vector plain(const element *__base, indices __indices, int __scale) { \
        element __lanes[sizeof(vector) / sizeof(element)] = {0}; \
        for (int __at = 0; __at < count; __at++) \
            __lanes[__at] = __svc_load(element, (const char *)__base + (long long)((index_lane *)&__indices)[__at] * __scale); \
        return __svc_load(vector, __lanes); \
    }
__svc_gather(_mm_i32gather_ps, _mm_mask_i32gather_ps, __m128, float, int, __m128i, int, 4)
__svc_gather(_mm_i32gather_pd, _mm_mask_i32gather_pd, __m128d, double, long long, __m128i, int, 2)
__svc_gather(_mm_i32gather_epi32, _mm_mask_i32gather_epi32, __m128i, int, int, __m128i, int, 4)
__svc_gather(_mm_i32gather_epi64, _mm_mask_i32gather_epi64, __m128i, long long, long long, __m128i, int, 2)
__svc_gather(_mm_i64gather_ps, _mm_mask_i64gather_ps, __m128, float, int, __m128i, long long, 2)
__svc_gather(_mm_i64gather_pd, _mm_mask_i64gather_pd, __m128d, double, long long, __m128i, long long, 2)
__svc_gather(_mm_i64gather_epi32, _mm_mask_i64gather_epi32, __m128i, int, int, __m128i, long long, 2)
__svc_gather(_mm_i64gather_epi64, _mm_mask_i64gather_epi64, __m128i, long long, long long, __m128i, long long, 2)
__svc_gather(_mm256_i32gather_ps, _mm256_mask_i32gather_ps, __m256, float, int, __m256i, int, 8)
__svc_gather(_mm256_i32gather_pd, _mm256_mask_i32gather_pd, __m256d, double, long long, __m128i, int, 4)
__svc_gather(_mm256_i32gather_epi32, _mm256_mask_i32gather_epi32, __m256i, int, int, __m256i, int, 8)
__svc_gather(_mm256_i32gather_epi64, _mm256_mask_i32gather_epi64, __m256i, long long, long long, __m128i, int, 4)
__svc_gather(_mm256_i64gather_ps, _mm256_mask_i64gather_ps, __m128, float, int, __m256i, long long, 4)
__svc_gather(_mm256_i64gather_pd, _mm256_mask_i64gather_pd, __m256d, double, long long, __m256i, long long, 4)
__svc_gather(_mm256_i64gather_epi32, _mm256_mask_i64gather_epi32, __m128i, int, int, __m256i, long long, 4)
__svc_gather(_mm256_i64gather_epi64, _mm256_mask_i64gather_epi64, __m256i, long long, long long, __m256i, long long, 4)
#pragma GCC pop_options

/* The compiler clears the upper halves wherever other code would suffer from them. */
__svc_inline void _mm256_zeroupper(void) {}
__svc_inline void _mm256_zeroall(void) {}

#define _mm_broadcast_ss _mm_load1_ps
#define _mm_broadcastsd_pd _mm_movedup_pd
#define _mm_broadcastsi128_si256 _mm256_broadcastsi128_si256
#define _mm256_lddqu_si256 _mm256_loadu_si256
#define _mm256_stream_load_si256 _mm256_load_si256
#define _mm256_extracti128_si256 _mm256_extractf128_si256
#define _mm256_inserti128_si256 _mm256_insertf128_si256
#define _mm256_permute2x128_si256 _mm256_permute2f128_si256
#define _mm256_bslli_epi128 _mm256_slli_si256
#define _mm256_bsrli_epi128 _mm256_srli_si256
#endif
