/* SSE3. */
#ifndef _PMMINTRIN_H_INCLUDED
#define _PMMINTRIN_H_INCLUDED
#include <emmintrin.h>

#define __svc_bits 128
#define __svc_kind 32
#include <intrinsics/sse3_lanes.h>
#undef __svc_kind
#define __svc_kind 64
#include <intrinsics/sse3_lanes.h>
#undef __svc_kind
#undef __svc_bits

#define _mm_loaddup_pd _mm_load1_pd
#define _mm_lddqu_si128 _mm_loadu_si128
#define _MM_DENORMALS_ZERO_OFF 0
#define _MM_DENORMALS_ZERO_ON 0x40
#define _MM_DENORMALS_ZERO_MASK 0x40
#define _MM_GET_DENORMALS_ZERO_MODE() (_mm_getcsr() & _MM_DENORMALS_ZERO_MASK)
#define _MM_SET_DENORMALS_ZERO_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_DENORMALS_ZERO_MASK) | (bits))
#endif
