/* What AVX, AVX2 and FMA have for both 16 and 32 bytes. A masked access touches no other lane. */
#define __svc_integers __svc_join(__m, __svc_bits, i)
#define __svc_masked(load, store, element, lane) \
    __svc_inline __svc_vector __svc_name(load)(const element *__p, __svc_integers __mask) { \
        element __lanes[__svc_bits / 8 / sizeof(element)] = {0}; \
        for (unsigned __at = 0; __at < __svc_bits / 8 / sizeof(element); __at++) \
            if (((__svc_join(lane, _, __svc_bits))__mask)[__at] < 0) __lanes[__at] = __p[__at]; \
        return __svc_load(__svc_vector, __lanes); \
    } \
    __svc_inline void __svc_name(store)(element *__p, __svc_integers __mask, __svc_vector __a) { \
        for (unsigned __at = 0; __at < __svc_bits / 8 / sizeof(element); __at++) \
            if (((__svc_join(lane, _, __svc_bits))__mask)[__at] < 0) __p[__at] = ((element *)&__a)[__at]; \
    }

#if __svc_kind == 0
__svc_masked(_maskload_epi32, _maskstore_epi32, int, __svc_i32)
__svc_masked(_maskload_epi64, _maskstore_epi64, long long, __svc_i64)
#if __svc_bits == 128
__svc_binary_with(_blend_epi32, __imm4, "blendps")
#else
__svc_binary_with(_blend_epi32, __imm8, "blendps")
#endif
__svc_conversion(__svc_name(_broadcastb_epi8), __svc_vector, __m128i, "vpbroadcastb")
__svc_conversion(__svc_name(_broadcastw_epi16), __svc_vector, __m128i, "vpbroadcastw")
__svc_conversion(__svc_name(_broadcastd_epi32), __svc_vector, __m128i, "vpbroadcastd")
__svc_conversion(__svc_name(_broadcastq_epi64), __svc_vector, __m128i, "vpbroadcastq")
__svc_instruction(_sllv_epi32, "vpsllvd")
__svc_instruction(_sllv_epi64, "vpsllvq")
__svc_instruction(_srlv_epi32, "vpsrlvd")
__svc_instruction(_srlv_epi64, "vpsrlvq")
__svc_instruction(_srav_epi32, "vpsravd")
__svc_inline __svc_vector __svc_name(_dpbusd_avx_epi32)(__svc_vector __sum, __svc_vector __a, __svc_vector __b) {
    return __svc_machine(__svc_vector, "vpdpbusdvex", __sum, __a, __b);
}

#else
__svc_masked(_maskload, _maskstore, __svc_scalar, __svc_by_kind(__svc_i))
__svc_binary_with(_cmp, __imm5, __svc_packed("cmp"))
#if __svc_kind == 32
__svc_unary_with(_permute, __imm8, "vpermilpsby")
#elif __svc_bits == 128
__svc_unary_with(_permute, __imm2, "vpermilpdby")
#else
__svc_unary_with(_permute, __imm4, "vpermilpdby")
#endif
__svc_inline __svc_vector __svc_name(_permutevar)(__svc_vector __a, __svc_integers __b) {
    return __svc_machine(__svc_vector, __svc_packed("vpermil"), __a, __b);
}
__svc_inline int __svc_name(_testz)(__svc_vector __a, __svc_vector __b) { return !__svc_name(_movemask)(__svc_name(_and)(__a, __b)); }
__svc_inline int __svc_name(_testc)(__svc_vector __a, __svc_vector __b) { return !__svc_name(_movemask)(__svc_name(_andnot)(__a, __b)); }
__svc_inline int __svc_name(_testnzc)(__svc_vector __a, __svc_vector __b) {
    return !__svc_name(_testz)(__a, __b) && !__svc_name(_testc)(__a, __b);
}

#define __svc_fused(name, mnemonic) \
    __svc_inline __svc_vector name(__svc_vector __a, __svc_vector __b, __svc_vector __c) { \
        return __svc_machine(__svc_vector, mnemonic, __a, __b, __c); \
    }
__svc_fused(__svc_name(_fmadd), __svc_packed("vfmadd213"))
__svc_fused(__svc_name(_fmsub), __svc_packed("vfmsub213"))
__svc_fused(__svc_name(_fnmadd), __svc_packed("vfnmadd213"))
__svc_fused(__svc_name(_fnmsub), __svc_packed("vfnmsub213"))
__svc_fused(__svc_name(_fmaddsub), __svc_packed("vfmaddsub213"))
__svc_fused(__svc_name(_fmsubadd), __svc_packed("vfmsubadd213"))
#if __svc_bits == 128
__svc_fused(__svc_single_name(_fmadd), __svc_single("vfmadd213"))
__svc_fused(__svc_single_name(_fmsub), __svc_single("vfmsub213"))
__svc_fused(__svc_single_name(_fnmadd), __svc_single("vfnmadd213"))
__svc_fused(__svc_single_name(_fnmsub), __svc_single("vfnmsub213"))
__svc_inline __svc_vector __svc_single_name(_cmp)(__svc_vector __a, __svc_vector __b, int __imm5) {
    return __svc_machine(__svc_vector, __svc_single("cmp"), __a, __b, __imm5);
}
#endif
#endif
