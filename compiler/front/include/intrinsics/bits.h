/* BMI, BMI2, LZCNT, and the other intrinsics for general registers. */
#ifndef _INTRINSICS_BITS_H_INCLUDED
#define _INTRINSICS_BITS_H_INCLUDED

#define __svc_for_integer(width, type, suffix, builtin_suffix) \
    __svc_inline type _andn_u##width(type __a, type __b) { return ~__a & __b; } \
    __svc_inline type _blsi_u##width(type __a) { return __a & -__a; } \
    __svc_inline type _blsmsk_u##width(type __a) { return __a ^ (__a - 1); } \
    __svc_inline type _blsr_u##width(type __a) { return __a & (__a - 1); } \
    __svc_inline type _tzcnt_u##width(type __a) { return __a ? __builtin_ctz##builtin_suffix(__a) : width; } \
    __svc_inline type _lzcnt_u##width(type __a) { return __a ? __builtin_clz##builtin_suffix(__a) : width; } \
    __svc_inline type _bzhi_u##width(type __a, type __count) { return __svc_machine(type, "bzhi" suffix, __a, __count); } \
    __svc_inline type _pdep_u##width(type __a, type __mask) { return __svc_machine(type, "pdep" suffix, __a, __mask); } \
    __svc_inline type _pext_u##width(type __a, type __mask) { return __svc_machine(type, "pext" suffix, __a, __mask); } \
    __svc_inline type __bextr_u##width(type __a, type __field) { return __svc_machine(type, "bextr" suffix, __a, __field); } \
    __svc_inline type _bextr_u##width(type __a, unsigned __start, unsigned __count) { \
        return __bextr_u##width(__a, (__start & 0xff) | (__count & 0xff) << 8); \
    } \
    __svc_inline unsigned char _addcarry_u##width(unsigned char __carry, type __a, type __b, type *__p) { \
        unsigned char __wraps = __builtin_add_overflow(__a, __b, &__a); \
        return __wraps | __builtin_add_overflow(__a, __carry != 0, __p); \
    } \
    __svc_inline unsigned char _subborrow_u##width(unsigned char __borrow, type __a, type __b, type *__p) { \
        unsigned char __wraps = __builtin_sub_overflow(__a, __b, &__a); \
        return __wraps | __builtin_sub_overflow(__a, __borrow != 0, __p); \
    }
__svc_for_integer(32, unsigned, "l", )
__svc_for_integer(64, unsigned long long, "q", ll)

__svc_inline unsigned long long _mulx_u64(unsigned long long __a, unsigned long long __b, unsigned long long *__p) {
    __extension__ unsigned __int128 __product = (unsigned __int128)__a * __b;
    *__p = (unsigned long long)(__product >> 64);
    return (unsigned long long)__product;
}
__svc_inline unsigned short __tzcnt_u16(unsigned short __a) { return (unsigned short)__builtin_ctz(__a | 0x10000u); }
__svc_inline unsigned short __lzcnt16(unsigned short __a) { return (unsigned short)(_lzcnt_u32(__a) - 16); }
__svc_inline int _bswap(int __a) { return (int)__builtin_bswap32((unsigned)__a); }
__svc_inline long long _bswap64(long long __a) { return (long long)__builtin_bswap64((unsigned long long)__a); }
__svc_inline unsigned _rotl(unsigned __a, int __count) { return __a << (__count & 31) | __a >> (-(unsigned)__count & 31); }
__svc_inline unsigned _rotr(unsigned __a, int __count) { return __a >> (__count & 31) | __a << (-(unsigned)__count & 31); }

__svc_inline unsigned long long __rdtsc(void) {
    unsigned __low, __high;
    __asm__ __volatile__("rdtsc" : "=a"(__low), "=d"(__high));
    return (unsigned long long)__high << 32 | __low;
}
__svc_inline unsigned long long __rdtscp(unsigned *__processor) {
    unsigned __low, __high;
    __asm__ __volatile__("rdtscp" : "=a"(__low), "=d"(__high), "=c"(*__processor));
    return (unsigned long long)__high << 32 | __low;
}
__svc_inline long long _xgetbv(unsigned __number) {
    unsigned __low, __high;
    __asm__ __volatile__("xgetbv" : "=a"(__low), "=d"(__high) : "c"(__number));
    return (long long)((unsigned long long)__high << 32 | __low);
}

#define __andn_u32 _andn_u32
#define __andn_u64 _andn_u64
#define __blsi_u32 _blsi_u32
#define __blsi_u64 _blsi_u64
#define __blsmsk_u32 _blsmsk_u32
#define __blsmsk_u64 _blsmsk_u64
#define __blsr_u32 _blsr_u32
#define __blsr_u64 _blsr_u64
#define __tzcnt_u32 _tzcnt_u32
#define __tzcnt_u64 _tzcnt_u64
#define __lzcnt32 _lzcnt_u32
#define __lzcnt64 _lzcnt_u64
#define _popcnt32 __builtin_popcount
#define _popcnt64 __builtin_popcountll
#define _bit_scan_forward __builtin_ctz
#define _bit_scan_reverse(a) (31 - __builtin_clz(a))
#define _addcarryx_u32 _addcarry_u32
#define _addcarryx_u64 _addcarry_u64
#define _rdtsc __rdtsc
#endif
