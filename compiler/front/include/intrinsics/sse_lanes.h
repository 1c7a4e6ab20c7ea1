/* What only SSE has for floats and doubles: named comparisons, and operations on the first lane. */
#define __svc_on_first(stem, mnemonic, ...) \
    __svc_inline __svc_vector __svc_single_name(stem)(__svc_vector __a, __svc_vector __b) { \
        return __svc_machine(__svc_vector, __svc_single(mnemonic), __VA_ARGS__); \
    }
__svc_on_first(_add, "add", __a, __b)
__svc_on_first(_sub, "sub", __a, __b)
__svc_on_first(_mul, "mul", __a, __b)
__svc_on_first(_div, "div", __a, __b)
__svc_on_first(_min, "min", __a, __b)
__svc_on_first(_max, "max", __a, __b)
__svc_on_first(_move, "mov", __a, __b)

#define __svc_comparison(stem, predicate, result) __svc_binary(stem, result) __svc_on_first(stem, "cmp", __a, __b, predicate)
__svc_comparison(_cmpeq, 0, __a == __b)
__svc_comparison(_cmplt, 1, __a < __b)
__svc_comparison(_cmple, 2, __a <= __b)
__svc_comparison(_cmpunord, 3, __svc_machine(__svc_vector, __svc_packed("cmp"), __a, __b, 3))
__svc_comparison(_cmpneq, 4, __a != __b)
__svc_comparison(_cmpnlt, 5, __svc_machine(__svc_vector, __svc_packed("cmp"), __a, __b, 5))
__svc_comparison(_cmpnle, 6, __svc_machine(__svc_vector, __svc_packed("cmp"), __a, __b, 6))
__svc_comparison(_cmpord, 7, __svc_machine(__svc_vector, __svc_packed("cmp"), __a, __b, 7))

#define __svc_mirrored(stem, other) \
    __svc_binary(stem, __svc_name(other)(__b, __a)) \
    __svc_on_first(stem, "mov", __a, __svc_single_name(other)(__b, __a))
__svc_mirrored(_cmpgt, _cmplt)
__svc_mirrored(_cmpge, _cmple)
__svc_mirrored(_cmpngt, _cmpnlt)
__svc_mirrored(_cmpnge, _cmpnle)

#define __svc_test(ordered, quiet, op, holds_quietly) \
    __svc_inline int __svc_single_name(ordered)(__svc_vector __a, __svc_vector __b) { return __a[0] op __b[0]; } \
    __svc_inline int __svc_single_name(quiet)(__svc_vector __a, __svc_vector __b) { return holds_quietly; }
__svc_test(_comieq, _ucomieq, ==, __a[0] == __b[0])
__svc_test(_comineq, _ucomineq, !=, __a[0] != __b[0])
__svc_test(_comilt, _ucomilt, <, __builtin_isless(__a[0], __b[0]))
__svc_test(_comile, _ucomile, <=, __builtin_islessequal(__a[0], __b[0]))
__svc_test(_comigt, _ucomigt, >, __builtin_isgreater(__a[0], __b[0]))
__svc_test(_comige, _ucomige, >=, __builtin_isgreaterequal(__a[0], __b[0]))

#define __svc_backwards(width, at) (128 / width - 1 - at)
__svc_inline __svc_vector __svc_single_name(_set)(__svc_scalar __a) { return (__svc_vector){__a}; }
__svc_inline __svc_vector __svc_single_name(_load)(const __svc_scalar *__p) { return (__svc_vector){__svc_load(__svc_scalar, __p)}; }
__svc_inline void __svc_single_name(_store)(__svc_scalar *__p, __svc_vector __a) { __svc_store(__svc_scalar, __p, __a[0]); }
__svc_inline __svc_vector __svc_name(_load1)(const __svc_scalar *__p) { return __svc_name(_set1)(__svc_load(__svc_scalar, __p)); }
__svc_inline void __svc_name(_store1)(__svc_scalar *__p, __svc_vector __a) { *(__svc_unaligned *)__p = __svc_name(_set1)(__a[0]); }
__svc_inline __svc_vector __svc_name(_loadr)(const __svc_scalar *__p) {
    return __builtin_shufflevector(*(const __svc_vector *)__p, (__svc_vector){0}, __svc_each(__svc_backwards, __svc_kind));
}
__svc_inline void __svc_name(_storer)(__svc_scalar *__p, __svc_vector __a) {
    *(__svc_vector *)__p = __builtin_shufflevector(__a, __a, __svc_each(__svc_backwards, __svc_kind));
}
