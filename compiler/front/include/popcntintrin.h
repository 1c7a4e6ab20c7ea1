/* POPCNT. */
#ifndef _POPCNTINTRIN_H_INCLUDED
#define _POPCNTINTRIN_H_INCLUDED
#include <intrinsics/base.h>

__svc_inline int _mm_popcnt_u32(unsigned __a) { return __builtin_popcount(__a); }
__svc_inline long long _mm_popcnt_u64(unsigned long long __a) { return __builtin_popcountll(__a); }
#endif
