/* SSE. As with gcc, this includes SSE2. */
#ifndef _XMMINTRIN_H_INCLUDED
#define _XMMINTRIN_H_INCLUDED
#include <mmintrin.h>

#if __STDC_HOSTED__
#include <mm_malloc.h>
#endif

typedef float __v4sf __attribute__((__vector_size__(16)));

#define __svc_bits 128
#define __svc_kind 32
#include <intrinsics/float_lanes.h>
#include <intrinsics/sse_lanes.h>
#undef __svc_kind
#undef __svc_bits

__svc_inline __m128 _mm_set_ps(float __e3, float __e2, float __e1, float __e0) {
    return (__m128){__e0, __e1, __e2, __e3};
}
__svc_inline __m128 _mm_setr_ps(float __e0, float __e1, float __e2, float __e3) {
    return (__m128){__e0, __e1, __e2, __e3};
}
__svc_inline float _mm_cvtss_f32(__m128 __a) { return __a[0]; }
__svc_conversion(_mm_rcp_ps, __m128, __m128, "rcpps")
__svc_conversion(_mm_rsqrt_ps, __m128, __m128, "rsqrtps")
__svc_inline __m128 _mm_sqrt_ss(__m128 __a) { return __svc_machine(__m128, "sqrtss", __a, __a); }
__svc_inline __m128 _mm_rcp_ss(__m128 __a) { return __svc_machine(__m128, "rcpss", __a, __a); }
__svc_inline __m128 _mm_rsqrt_ss(__m128 __a) { return __svc_machine(__m128, "rsqrtss", __a, __a); }
__svc_inline __m128 _mm_movehl_ps(__m128 __a, __m128 __b) { return __builtin_shufflevector(__a, __b, 6, 7, 2, 3); }
__svc_inline __m128 _mm_movelh_ps(__m128 __a, __m128 __b) { return __builtin_shufflevector(__a, __b, 0, 1, 4, 5); }
__svc_inline __m128 _mm_loadl_pi(__m128 __a, const __m64 *__p) {
    return (__m128)__builtin_shufflevector((__m128d)__a, (__m128d){__svc_load(double, __p)}, 2, 1);
}
__svc_inline void _mm_storel_pi(__m64 *__p, __m128 __a) { __svc_store(double, __p, ((__m128d)__a)[0]); }
__svc_inline __m128 _mm_loadh_pi(__m128 __a, const __m64 *__p) {
    return (__m128)__builtin_shufflevector((__m128d)__a, (__m128d){__svc_load(double, __p)}, 0, 2);
}
__svc_inline void _mm_storeh_pi(__m64 *__p, __m128 __a) { __svc_store(double, __p, ((__m128d)__a)[1]); }
__svc_conversion(_mm_cvtss_si32, int, __m128, "cvtss2sil")
__svc_conversion(_mm_cvttss_si32, int, __m128, "cvttss2sil")
__svc_inline __m128 _mm_cvtsi32_ss(__m128 __a, int __b) { return __svc_machine(__m128, "cvtsi2ssl", __a, __b); }
__svc_conversion(_mm_cvtss_si64, long long, __m128, "cvtss2siq")
__svc_conversion(_mm_cvttss_si64, long long, __m128, "cvttss2siq")
__svc_inline __m128 _mm_cvtsi64_ss(__m128 __a, long long __b) { return __svc_machine(__m128, "cvtsi2ssq", __a, __b); }
#define _mm_cvtss_si64x _mm_cvtss_si64
#define _mm_cvttss_si64x _mm_cvttss_si64
#define _mm_cvtsi64x_ss _mm_cvtsi64_ss
#define _mm_cvt_ss2si _mm_cvtss_si32
#define _mm_cvtt_ss2si _mm_cvttss_si32
#define _mm_cvt_si2ss _mm_cvtsi32_ss
#define _mm_set_ps1 _mm_set1_ps
#define _mm_load_ps1 _mm_load1_ps
#define _mm_store_ps1 _mm_store1_ps

#define _MM_SHUFFLE(fourth, third, second, first) ((fourth) << 6 | (third) << 4 | (second) << 2 | (first))
#define _MM_TRANSPOSE4_PS(a, b, c, d) \
    do { \
        __m128 __left_top = _mm_unpacklo_ps(a, b), __right_top = _mm_unpackhi_ps(a, b); \
        __m128 __left_bottom = _mm_unpacklo_ps(c, d), __right_bottom = _mm_unpackhi_ps(c, d); \
        (a) = _mm_movelh_ps(__left_top, __left_bottom); \
        (b) = _mm_movehl_ps(__left_bottom, __left_top); \
        (c) = _mm_movelh_ps(__right_top, __right_bottom); \
        (d) = _mm_movehl_ps(__right_bottom, __right_top); \
    } while (0)

enum _mm_hint { _MM_HINT_NTA, _MM_HINT_T2, _MM_HINT_T1, _MM_HINT_T0, _MM_HINT_ET1 = 6, _MM_HINT_ET0 };
#define _mm_prefetch(address, hint) __builtin_prefetch(address)
__svc_inline void _mm_pause(void) { __builtin_ia32_pause(); }
/* A streaming store is an ordinary one here, and those are ordered already. */
__svc_inline void _mm_sfence(void) { __asm__ __volatile__("" ::: "memory"); }

__svc_inline unsigned _mm_getcsr(void) {
    unsigned __bits;
    __asm__ __volatile__("stmxcsr %0" : "=m"(__bits));
    return __bits;
}
__svc_inline void _mm_setcsr(unsigned __bits) { __asm__ __volatile__("ldmxcsr %0" : : "m"(__bits)); }
#define _MM_EXCEPT_INVALID 0x1
#define _MM_EXCEPT_DENORM 0x2
#define _MM_EXCEPT_DIV_ZERO 0x4
#define _MM_EXCEPT_OVERFLOW 0x8
#define _MM_EXCEPT_UNDERFLOW 0x10
#define _MM_EXCEPT_INEXACT 0x20
#define _MM_EXCEPT_MASK 0x3f
#define _MM_MASK_INVALID 0x80
#define _MM_MASK_DENORM 0x100
#define _MM_MASK_DIV_ZERO 0x200
#define _MM_MASK_OVERFLOW 0x400
#define _MM_MASK_UNDERFLOW 0x800
#define _MM_MASK_INEXACT 0x1000
#define _MM_MASK_MASK 0x1f80
#define _MM_ROUND_NEAREST 0
#define _MM_ROUND_DOWN 0x2000
#define _MM_ROUND_UP 0x4000
#define _MM_ROUND_TOWARD_ZERO 0x6000
#define _MM_ROUND_MASK 0x6000
#define _MM_FLUSH_ZERO_OFF 0
#define _MM_FLUSH_ZERO_ON 0x8000
#define _MM_FLUSH_ZERO_MASK 0x8000
#define _MM_GET_EXCEPTION_STATE() (_mm_getcsr() & _MM_EXCEPT_MASK)
#define _MM_SET_EXCEPTION_STATE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_EXCEPT_MASK) | (bits))
#define _MM_GET_EXCEPTION_MASK() (_mm_getcsr() & _MM_MASK_MASK)
#define _MM_SET_EXCEPTION_MASK(bits) _mm_setcsr((_mm_getcsr() & ~_MM_MASK_MASK) | (bits))
#define _MM_GET_ROUNDING_MODE() (_mm_getcsr() & _MM_ROUND_MASK)
#define _MM_SET_ROUNDING_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_ROUND_MASK) | (bits))
#define _MM_GET_FLUSH_ZERO_MODE() (_mm_getcsr() & _MM_FLUSH_ZERO_MASK)
#define _MM_SET_FLUSH_ZERO_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_FLUSH_ZERO_MASK) | (bits))

#include <emmintrin.h>
#endif
