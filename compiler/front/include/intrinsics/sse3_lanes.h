/* What SSE3 has for floats and doubles, and AVX has again. */
__svc_instruction(_addsub, __svc_packed("addsub"))
__svc_instruction(_hadd, __svc_packed("hadd"))
__svc_instruction(_hsub, __svc_packed("hsub"))

#define __svc_even(width, at) (at & ~1)
#define __svc_odd(width, at) (at | 1)
#if __svc_kind == 32
__svc_unary(_moveldup, __builtin_shufflevector(__a, __a, __svc_each(__svc_even, 32)))
__svc_unary(_movehdup, __builtin_shufflevector(__a, __a, __svc_each(__svc_odd, 32)))
#else
__svc_unary(_movedup, __builtin_shufflevector(__a, __a, __svc_each(__svc_even, 64)))
#endif
