/* SSE2. */
#ifndef _EMMINTRIN_H_INCLUDED
#define _EMMINTRIN_H_INCLUDED
#include <xmmintrin.h>

typedef double __v2df __attribute__((__vector_size__(16)));
typedef long long __v2di __attribute__((__vector_size__(16)));
typedef unsigned long long __v2du __attribute__((__vector_size__(16)));
typedef int __v4si __attribute__((__vector_size__(16)));
typedef unsigned __v4su __attribute__((__vector_size__(16)));
typedef short __v8hi __attribute__((__vector_size__(16)));
typedef unsigned short __v8hu __attribute__((__vector_size__(16)));
typedef char __v16qi __attribute__((__vector_size__(16)));
typedef unsigned char __v16qu __attribute__((__vector_size__(16)));

#define __svc_bits 128
#define __svc_kind 64
#include <intrinsics/float_lanes.h>
#include <intrinsics/sse_lanes.h>
#undef __svc_kind
#define __svc_kind 0
#include <intrinsics/sse2_lanes.h>
__svc_operator(_cmplt_epi8, i8, <)
__svc_operator(_cmplt_epi16, i16, <)
__svc_operator(_cmplt_epi32, i32, <)
#undef __svc_kind
#undef __svc_bits

__svc_inline __m128d _mm_set_pd(double __e1, double __e0) { return (__m128d){__e0, __e1}; }
__svc_inline __m128d _mm_setr_pd(double __e0, double __e1) { return (__m128d){__e0, __e1}; }
__svc_inline __m128i _mm_set_epi64x(long long __e1, long long __e0) { return (__m128i){__e0, __e1}; }
__svc_inline __m128i _mm_set_epi32(int __e3, int __e2, int __e1, int __e0) {
    return (__m128i)(__svc_i32_128){__e0, __e1, __e2, __e3};
}
__svc_inline __m128i _mm_setr_epi32(int __e0, int __e1, int __e2, int __e3) {
    return (__m128i)(__svc_i32_128){__e0, __e1, __e2, __e3};
}
__svc_inline __m128i _mm_set_epi16(short __e7, short __e6, short __e5, short __e4, short __e3, short __e2, short __e1,
    short __e0) {
    return (__m128i)(__svc_i16_128){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__svc_inline __m128i _mm_setr_epi16(short __e0, short __e1, short __e2, short __e3, short __e4, short __e5, short __e6,
    short __e7) {
    return (__m128i)(__svc_i16_128){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7};
}
__svc_inline __m128i _mm_set_epi8(char __e15, char __e14, char __e13, char __e12, char __e11, char __e10, char __e9,
    char __e8, char __e7, char __e6, char __e5, char __e4, char __e3, char __e2, char __e1, char __e0) {
    return (__m128i)(__svc_i8_128){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7, __e8, __e9, __e10, __e11, __e12,
        __e13, __e14, __e15};
}
__svc_inline __m128i _mm_setr_epi8(char __e0, char __e1, char __e2, char __e3, char __e4, char __e5, char __e6,
    char __e7, char __e8, char __e9, char __e10, char __e11, char __e12, char __e13, char __e14, char __e15) {
    return (__m128i)(__svc_i8_128){__e0, __e1, __e2, __e3, __e4, __e5, __e6, __e7, __e8, __e9, __e10, __e11, __e12,
        __e13, __e14, __e15};
}

__svc_cast(_mm_castps_pd, __m128d, __m128)
__svc_cast(_mm_castps_si128, __m128i, __m128)
__svc_cast(_mm_castpd_ps, __m128, __m128d)
__svc_cast(_mm_castpd_si128, __m128i, __m128d)
__svc_cast(_mm_castsi128_ps, __m128, __m128i)
__svc_cast(_mm_castsi128_pd, __m128d, __m128i)
__svc_conversion(_mm_cvtepi32_ps, __m128, __m128i, "cvtdq2ps")
__svc_conversion(_mm_cvtepi32_pd, __m128d, __m128i, "cvtdq2pd")
__svc_conversion(_mm_cvtps_epi32, __m128i, __m128, "cvtps2dq")
__svc_conversion(_mm_cvttps_epi32, __m128i, __m128, "cvttps2dq")
__svc_conversion(_mm_cvtpd_epi32, __m128i, __m128d, "cvtpd2dq")
__svc_conversion(_mm_cvttpd_epi32, __m128i, __m128d, "cvttpd2dq")
__svc_conversion(_mm_cvtps_pd, __m128d, __m128, "cvtps2pd")
__svc_conversion(_mm_cvtpd_ps, __m128, __m128d, "cvtpd2ps")
__svc_inline __m128 _mm_cvtsd_ss(__m128 __a, __m128d __b) { return __svc_machine(__m128, "cvtsd2ss", __a, __b); }
__svc_inline __m128d _mm_cvtss_sd(__m128d __a, __m128 __b) { return __svc_machine(__m128d, "cvtss2sd", __a, __b); }
__svc_inline __m128d _mm_sqrt_sd(__m128d __a, __m128d __b) { return __svc_machine(__m128d, "sqrtsd", __a, __b); }
__svc_conversion(_mm_cvtsd_si32, int, __m128d, "cvtsd2sil")
__svc_conversion(_mm_cvttsd_si32, int, __m128d, "cvttsd2sil")
__svc_inline __m128d _mm_cvtsi32_sd(__m128d __a, int __b) { return __svc_machine(__m128d, "cvtsi2sdl", __a, __b); }
__svc_conversion(_mm_cvtsd_si64, long long, __m128d, "cvtsd2siq")
__svc_conversion(_mm_cvttsd_si64, long long, __m128d, "cvttsd2siq")
__svc_inline __m128d _mm_cvtsi64_sd(__m128d __a, long long __b) {
    return __svc_machine(__m128d, "cvtsi2sdq", __a, __b);
}
#define _mm_cvtsd_si64x _mm_cvtsd_si64
#define _mm_cvttsd_si64x _mm_cvttsd_si64
#define _mm_cvtsi64x_sd _mm_cvtsi64_sd

__svc_inline double _mm_cvtsd_f64(__m128d __a) { return __a[0]; }
__svc_inline int _mm_cvtsi128_si32(__m128i __a) { return ((__svc_i32_128)__a)[0]; }
__svc_inline long long _mm_cvtsi128_si64(__m128i __a) { return __a[0]; }
__svc_inline __m128i _mm_cvtsi32_si128(int __a) { return (__m128i)(__svc_i32_128){__a}; }
__svc_inline __m128i _mm_cvtsi64_si128(long long __a) { return (__m128i){__a}; }
__svc_inline __m128i _mm_move_epi64(__m128i __a) { return __svc_machine(__m128i, "movq", __a); }
__svc_inline int _mm_extract_epi16(__m128i __a, int __imm3) { return ((__svc_u16_128)__a)[__imm3 & 7]; }
__svc_inline __m128i _mm_insert_epi16(__m128i __a, int __b, int __imm3) {
    __svc_i16_128 __lanes = (__svc_i16_128)__a;
    __lanes[__imm3 & 7] = (short)__b;
    return (__m128i)__lanes;
}

__svc_inline __m128i _mm_loadu_si16(const void *__p) { return (__m128i)(__svc_i16_128){__svc_load(short, __p)}; }
__svc_inline void _mm_storeu_si16(void *__p, __m128i __a) { __svc_store(short, __p, ((__svc_i16_128)__a)[0]); }
__svc_inline __m128i _mm_loadu_si32(const void *__p) { return (__m128i)(__svc_i32_128){__svc_load(int, __p)}; }
__svc_inline void _mm_storeu_si32(void *__p, __m128i __a) { __svc_store(int, __p, ((__svc_i32_128)__a)[0]); }
__svc_inline __m128i _mm_loadu_si64(const void *__p) { return (__m128i)(__svc_i64_128){__svc_load(long long, __p)}; }
__svc_inline void _mm_storeu_si64(void *__p, __m128i __a) { __svc_store(long long, __p, ((__svc_i64_128)__a)[0]); }
__svc_inline __m128i _mm_loadl_epi64(const __m128i_u *__p) { return _mm_loadu_si64(__p); }
__svc_inline void _mm_storel_epi64(__m128i_u *__p, __m128i __a) { _mm_storeu_si64(__p, __a); }
__svc_inline __m128d _mm_loadl_pd(__m128d __a, const double *__p) {
    return (__m128d)_mm_loadl_pi((__m128)__a, (const __m64 *)__p);
}
__svc_inline void _mm_storel_pd(double *__p, __m128d __a) { __svc_store(double, __p, __a[0]); }
__svc_inline __m128d _mm_loadh_pd(__m128d __a, const double *__p) {
    return (__m128d)_mm_loadh_pi((__m128)__a, (const __m64 *)__p);
}
__svc_inline void _mm_storeh_pd(double *__p, __m128d __a) { __svc_store(double, __p, __a[1]); }
__svc_inline void _mm_stream_si32(int *__p, int __a) { *__p = __a; }
__svc_inline void _mm_stream_si64(long long *__p, long long __a) { *__p = __a; }
__svc_inline void _mm_maskmoveu_si128(__m128i __a, __m128i __mask, char *__p) {
    for (int __at = 0; __at < 16; __at++)
        if (((__svc_i8_128)__mask)[__at] < 0) __p[__at] = ((__svc_i8_128)__a)[__at];
}

__svc_inline void _mm_mfence(void) { __asm__ __volatile__("mfence" ::: "memory"); }
__svc_inline void _mm_lfence(void) { __asm__ __volatile__("lfence" ::: "memory"); }
__svc_inline void _mm_clflush(const void *__p) { __asm__ __volatile__("clflush (%0)" : : "r"(__p) : "memory"); }

#define _MM_SHUFFLE2(second, first) ((second) << 1 | (first))
#define _mm_bslli_si128 _mm_slli_si128
#define _mm_bsrli_si128 _mm_srli_si128
#define _mm_cvtsi128_si64x _mm_cvtsi128_si64
#define _mm_cvtsi64x_si128 _mm_cvtsi64_si128
#define _mm_set_pd1 _mm_set1_pd
#define _mm_load_pd1 _mm_load1_pd
#define _mm_store_pd1 _mm_store1_pd
#endif
