/* SSSE3. */
#ifndef _TMMINTRIN_H_INCLUDED
#define _TMMINTRIN_H_INCLUDED
#include <pmmintrin.h>

#define __svc_bits 128
#define __svc_kind 0
#include <intrinsics/ssse3_lanes.h>
#undef __svc_kind
#undef __svc_bits
#endif
