/* What SSE, AVX and AVX-512 all have for floats and doubles. */
__svc_binary(_add, __a + __b)
__svc_binary(_sub, __a - __b)
__svc_binary(_mul, __a * __b)
__svc_binary(_div, __a / __b)
__svc_binary(_min, __builtin_svc_lanes("min", __a, __b))
__svc_binary(_max, __builtin_svc_lanes("max", __a, __b))
__svc_unary(_sqrt, __builtin_svc_lanes("sqrt", __a))
__svc_operator(_and, u32, &)
__svc_operator(_or, u32, |)
__svc_operator(_xor, u32, ^)
__svc_lanewise(_andnot, u32, "andnot")
__svc_binary(_unpacklo, __builtin_shufflevector(__a, __b, __svc_each(__svc_low, __svc_kind)))
__svc_binary(_unpackhi, __builtin_shufflevector(__a, __b, __svc_each(__svc_high, __svc_kind)))
#if __svc_kind == 64 && __svc_bits == 128
__svc_binary_with(_shuffle, __imm2, "shufpd")
#elif __svc_kind == 64 && __svc_bits == 256
__svc_binary_with(_shuffle, __imm4, "shufpd")
#else
__svc_binary_with(_shuffle, __imm8, __svc_packed("shuf"))
#endif

__svc_inline __svc_vector __svc_name(_setzero)(void) { return (__svc_vector){0}; }
__svc_inline __svc_vector __svc_name(_undefined)(void) { return (__svc_vector){0}; }
__svc_inline __svc_vector __svc_name(_set1)(__svc_scalar __a) {
    return __builtin_shufflevector((__svc_vector){__a}, (__svc_vector){0}, __svc_each(__svc_first, __svc_kind));
}

#if __svc_bits == 512
#define __svc_element void
#else
#define __svc_element __svc_scalar
__svc_inline int __svc_name(_movemask)(__svc_vector __a) { return __svc_machine(int, __svc_packed("movmsk"), __a); }
#endif
__svc_inline __svc_vector __svc_name(_load)(const __svc_element *__p) { return *(const __svc_vector *)__p; }
__svc_inline __svc_vector __svc_name(_loadu)(const __svc_element *__p) { return *(const __svc_unaligned *)__p; }
__svc_inline void __svc_name(_store)(__svc_element *__p, __svc_vector __a) { *(__svc_vector *)__p = __a; }
__svc_inline void __svc_name(_storeu)(__svc_element *__p, __svc_vector __a) { *(__svc_unaligned *)__p = __a; }
__svc_inline void __svc_name(_stream)(__svc_element *__p, __svc_vector __a) { *(__svc_vector *)__p = __a; }
#undef __svc_element
