/* The intrinsics of x86-64. */
#ifndef _IMMINTRIN_H_INCLUDED
#define _IMMINTRIN_H_INCLUDED
#include <nmmintrin.h>
#include <wmmintrin.h>
#include <intrinsics/avx.h>
#include <intrinsics/avx512.h>
#include <intrinsics/bits.h>

#endif
