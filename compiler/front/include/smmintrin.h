/* SSE4.1, and as with gcc SSE4.2. */
#ifndef _SMMINTRIN_H_INCLUDED
#define _SMMINTRIN_H_INCLUDED
#include <tmmintrin.h>

#define _MM_FROUND_TO_NEAREST_INT 0
#define _MM_FROUND_TO_NEG_INF 1
#define _MM_FROUND_TO_POS_INF 2
#define _MM_FROUND_TO_ZERO 3
#define _MM_FROUND_CUR_DIRECTION 4
#define _MM_FROUND_RAISE_EXC 0
#define _MM_FROUND_NO_EXC 8
#define _MM_FROUND_NINT 0
#define _MM_FROUND_FLOOR 1
#define _MM_FROUND_CEIL 2
#define _MM_FROUND_TRUNC 3
#define _MM_FROUND_RINT 4
#define _MM_FROUND_NEARBYINT 12

#define __svc_bits 128
#define __svc_kind 0
#include <intrinsics/sse41_lanes.h>
#undef __svc_kind
#define __svc_kind 32
#include <intrinsics/sse41_lanes.h>
#undef __svc_kind
#define __svc_kind 64
#include <intrinsics/sse41_lanes.h>
#undef __svc_kind
#undef __svc_bits

__svc_inline __m128 _mm_round_ss(__m128 __a, __m128 __b, int __imm4) {
    return __svc_machine(__m128, "roundss", __a, __b, __imm4);
}
__svc_inline __m128 _mm_floor_ss(__m128 __a, __m128 __b) { return _mm_round_ss(__a, __b, _MM_FROUND_FLOOR); }
__svc_inline __m128 _mm_ceil_ss(__m128 __a, __m128 __b) { return _mm_round_ss(__a, __b, _MM_FROUND_CEIL); }
__svc_inline __m128d _mm_round_sd(__m128d __a, __m128d __b, int __imm4) {
    return __svc_machine(__m128d, "roundsd", __a, __b, __imm4);
}
__svc_inline __m128d _mm_floor_sd(__m128d __a, __m128d __b) { return _mm_round_sd(__a, __b, _MM_FROUND_FLOOR); }
__svc_inline __m128d _mm_ceil_sd(__m128d __a, __m128d __b) { return _mm_round_sd(__a, __b, _MM_FROUND_CEIL); }
__svc_inline int _mm_extract_epi8(__m128i __a, int __imm4) { return ((__svc_u8_128)__a)[__imm4 & 15]; }
__svc_inline __m128i _mm_insert_epi8(__m128i __a, int __b, int __imm4) {
    __svc_i8_128 __lanes = (__svc_i8_128)__a;
    __lanes[__imm4 & 15] = (char)__b;
    return (__m128i)__lanes;
}
__svc_inline int _mm_extract_epi32(__m128i __a, int __imm2) { return ((__svc_i32_128)__a)[__imm2 & 3]; }
__svc_inline __m128i _mm_insert_epi32(__m128i __a, int __b, int __imm2) {
    __svc_i32_128 __lanes = (__svc_i32_128)__a;
    __lanes[__imm2 & 3] = (int)__b;
    return (__m128i)__lanes;
}
__svc_inline long long _mm_extract_epi64(__m128i __a, int __imm1) { return ((__svc_i64_128)__a)[__imm1 & 1]; }
__svc_inline __m128i _mm_insert_epi64(__m128i __a, long long __b, int __imm1) {
    __svc_i64_128 __lanes = (__svc_i64_128)__a;
    __lanes[__imm1 & 1] = (long long)__b;
    return (__m128i)__lanes;
}
__svc_inline int _mm_extract_ps(__m128 __a, int __imm2) { return _mm_extract_epi32((__m128i)__a, __imm2); }
__svc_inline __m128 _mm_insert_ps(__m128 __a, __m128 __b, int __imm8) {
    return __svc_machine(__m128, "insertps", __a, __b, __imm8);
}
__svc_conversion(_mm_minpos_epu16, __m128i, __m128i, "phminposuw")
__svc_inline __m128i _mm_stream_load_si128(__m128i *__p) { return *__p; }
__svc_inline int _mm_test_all_ones(__m128i __a) { return _mm_testz_si128(~__a, ~__a); }
#define _mm_test_all_zeros _mm_testz_si128
#define _mm_test_mix_ones_zeros _mm_testnzc_si128
#define _MM_EXTRACT_FLOAT(result, vector, index) ((result) = ((__m128)(vector))[(index) & 3])
#define _MM_MK_INSERTPS_NDX(from, to, zeroed) ((from) << 6 | (to) << 4 | (zeroed))

#include <nmmintrin.h>
#endif
