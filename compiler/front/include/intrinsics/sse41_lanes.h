/* What SSE4.1 has, and AVX, AVX2 and AVX-512 have again. */
#if __svc_kind == 0
__svc_lanewise(_min_epi8, i8, "min")
__svc_lanewise(_max_epi8, i8, "max")
__svc_lanewise(_min_epi32, i32, "min")
__svc_lanewise(_max_epi32, i32, "max")
__svc_lanewise(_min_epu16, u16, "umin")
__svc_lanewise(_max_epu16, u16, "umax")
__svc_lanewise(_min_epu32, u32, "umin")
__svc_lanewise(_max_epu32, u32, "umax")
__svc_operator(_mullo_epi32, u32, *)
__svc_instruction(_mul_epi32, "pmuldq")
__svc_instruction(_packus_epi32, "packusdw")

/* The source is the narrowest vector that has enough lanes. */
#define __svc_source_128(ratio) __m128i
#define __svc_source_256(ratio) __m128i
#define __svc_source_512(ratio) __svc_source_512_##ratio
#define __svc_source_512_2 __m256i
#define __svc_source_512_4 __m128i
#define __svc_source_512_8 __m128i
#define __svc_extension(stem, ratio, mnemonic) \
    __svc_conversion(__svc_name(stem), __svc_vector, __svc_join(__svc_source_, __svc_bits, )(ratio), mnemonic)
__svc_extension(_cvtepi8_epi16, 2, "pmovsxbw")
__svc_extension(_cvtepu8_epi16, 2, "pmovzxbw")
__svc_extension(_cvtepi8_epi32, 4, "pmovsxbd")
__svc_extension(_cvtepu8_epi32, 4, "pmovzxbd")
__svc_extension(_cvtepi8_epi64, 8, "pmovsxbq")
__svc_extension(_cvtepu8_epi64, 8, "pmovzxbq")
__svc_extension(_cvtepi16_epi32, 2, "pmovsxwd")
__svc_extension(_cvtepu16_epi32, 2, "pmovzxwd")
__svc_extension(_cvtepi16_epi64, 4, "pmovsxwq")
__svc_extension(_cvtepu16_epi64, 4, "pmovzxwq")
__svc_extension(_cvtepi32_epi64, 2, "pmovsxdq")
__svc_extension(_cvtepu32_epi64, 2, "pmovzxdq")

#if __svc_bits < 512
__svc_operator(_cmpeq_epi64, i64, ==)
__svc_binary_with(_blend_epi16, __imm8, "pblendw")
__svc_binary_with(_mpsadbw_epu8, __imm8, "mpsadbw")
__svc_inline __svc_vector __svc_name(_blendv_epi8)(__svc_vector __a, __svc_vector __b, __svc_vector __mask) {
    return __svc_machine(__svc_vector, "pblendvb", __a, __b, __mask);
}
__svc_inline int __svc_whole_name(_testz)(__svc_vector __a, __svc_vector __b) {
    __svc_vector __both = __a & __b;
    return (__both[0] | __both[1] | __both[__svc_bits / 64 - 2] | __both[__svc_bits / 64 - 1]) == 0;
}
__svc_inline int __svc_whole_name(_testc)(__svc_vector __a, __svc_vector __b) { return __svc_whole_name(_testz)(~__a, __b); }
__svc_inline int __svc_whole_name(_testnzc)(__svc_vector __a, __svc_vector __b) {
    return !__svc_whole_name(_testz)(__a, __b) && !__svc_whole_name(_testc)(__a, __b);
}
#endif

#else
__svc_unary_with(_round, __imm4, __svc_packed("round"))
__svc_unary(_floor, __svc_name(_round)(__a, _MM_FROUND_FLOOR))
__svc_unary(_ceil, __svc_name(_round)(__a, _MM_FROUND_CEIL))
__svc_inline __svc_vector __svc_name(_blendv)(__svc_vector __a, __svc_vector __b, __svc_vector __mask) {
    return __svc_machine(__svc_vector, __svc_packed("blendv"), __a, __b, __mask);
}
#if __svc_kind == 32 && __svc_bits == 128
__svc_binary_with(_blend, __imm4, "blendps")
#elif __svc_kind == 32
__svc_binary_with(_blend, __imm8, "blendps")
#elif __svc_bits == 128
__svc_binary_with(_blend, __imm2, "blendpd")
#else
__svc_binary_with(_blend, __imm4, "blendpd")
#endif
#if __svc_kind == 32 || __svc_bits == 128
__svc_binary_with(_dp, __imm8, __svc_packed("dp"))
#endif
#endif
