/* Only the type of MMX, which a few intrinsics of SSE take. svc has no MMX instructions. */
#ifndef _MMINTRIN_H_INCLUDED
#define _MMINTRIN_H_INCLUDED
#include <intrinsics/base.h>

typedef int __m64 __attribute__((__vector_size__(8), __may_alias__));

__svc_inline void _mm_empty(void) {}
#endif
