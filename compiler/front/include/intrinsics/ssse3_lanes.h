/* What SSSE3 has, and AVX2 and AVX-512 have again. */
__svc_unary(_abs_epi8, __builtin_svc_lanes("abs", __svc_as(i8, __a)))
__svc_unary(_abs_epi16, __builtin_svc_lanes("abs", __svc_as(i16, __a)))
__svc_unary(_abs_epi32, __builtin_svc_lanes("abs", __svc_as(i32, __a)))
__svc_instruction(_shuffle_epi8, "pshufb")
__svc_instruction(_maddubs_epi16, "pmaddubsw")
__svc_instruction(_mulhrs_epi16, "pmulhrsw")
__svc_binary_with(_alignr_epi8, __imm5, "palignr")
#if __svc_bits < 512
__svc_instruction(_hadd_epi16, "phaddw")
__svc_instruction(_hadd_epi32, "phaddd")
__svc_instruction(_hadds_epi16, "phaddsw")
__svc_instruction(_hsub_epi16, "phsubw")
__svc_instruction(_hsub_epi32, "phsubd")
__svc_instruction(_hsubs_epi16, "phsubsw")
__svc_instruction(_sign_epi8, "psignb")
__svc_instruction(_sign_epi16, "psignw")
__svc_instruction(_sign_epi32, "psignd")
#endif
