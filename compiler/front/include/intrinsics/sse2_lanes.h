/* What SSE2 has for integers, and AVX2 and AVX-512 have again. */
__svc_operator(_add_epi8, u8, +)
__svc_operator(_sub_epi8, u8, -)
__svc_operator(_add_epi16, u16, +)
__svc_operator(_sub_epi16, u16, -)
__svc_operator(_add_epi32, u32, +)
__svc_operator(_sub_epi32, u32, -)
__svc_operator(_add_epi64, u64, +)
__svc_operator(_sub_epi64, u64, -)
__svc_operator(_mullo_epi16, u16, *)
__svc_lanewise(_mulhi_epi16, i16, "mulh")
__svc_lanewise(_mulhi_epu16, u16, "mulhu")
__svc_lanewise(_min_epi16, i16, "min")
__svc_lanewise(_max_epi16, i16, "max")
__svc_lanewise(_min_epu8, u8, "umin")
__svc_lanewise(_max_epu8, u8, "umax")
__svc_instruction(_adds_epi8, "paddsb")
__svc_instruction(_adds_epi16, "paddsw")
__svc_instruction(_adds_epu8, "paddusb")
__svc_instruction(_adds_epu16, "paddusw")
__svc_instruction(_subs_epi8, "psubsb")
__svc_instruction(_subs_epi16, "psubsw")
__svc_instruction(_subs_epu8, "psubusb")
__svc_instruction(_subs_epu16, "psubusw")
__svc_instruction(_avg_epu8, "pavgb")
__svc_instruction(_avg_epu16, "pavgw")
__svc_instruction(_mul_epu32, "pmuludq")
__svc_instruction(_madd_epi16, "pmaddwd")
__svc_instruction(_sad_epu8, "psadbw")
__svc_instruction(_packs_epi16, "packsswb")
__svc_instruction(_packs_epi32, "packssdw")
__svc_instruction(_packus_epi16, "packuswb")
__svc_unary_with(_shuffle_epi32, __imm8, "pshufd")
__svc_unary_with(_shufflelo_epi16, __imm8, "pshuflw")
__svc_unary_with(_shufflehi_epi16, __imm8, "pshufhw")

#define __svc_unpack(stem, lane, width, half) __svc_binary(stem, __builtin_shufflevector( \
    (__svc_join(__svc_##lane, _, __svc_bits))__a, (__svc_join(__svc_##lane, _, __svc_bits))__b, __svc_each(half, width)))
__svc_unpack(_unpacklo_epi8, i8, 8, __svc_low)
__svc_unpack(_unpackhi_epi8, i8, 8, __svc_high)
__svc_unpack(_unpacklo_epi16, i16, 16, __svc_low)
__svc_unpack(_unpackhi_epi16, i16, 16, __svc_high)
__svc_unpack(_unpacklo_epi32, i32, 32, __svc_low)
__svc_unpack(_unpackhi_epi32, i32, 32, __svc_high)
__svc_unpack(_unpacklo_epi64, i64, 64, __svc_low)
__svc_unpack(_unpackhi_epi64, i64, 64, __svc_high)

/* A count that is too large clears a lane, or fills it with its sign. */
#define __svc_shift(stem, by_vector, mnemonic, result) \
    __svc_inline __svc_vector __svc_name(stem)(__svc_vector __a, int __count) { return (__svc_vector)(result); } \
    __svc_inline __svc_vector __svc_name(by_vector)(__svc_vector __a, __m128i __counts) { \
        return __svc_machine(__svc_vector, mnemonic, __a, __counts); \
    }
__svc_shift(_slli_epi16, _sll_epi16, "psllw", (unsigned)__count < 16 ? (__svc_vector)(__svc_as(u16, __a) << __count) : (__svc_vector){0})
__svc_shift(_srli_epi16, _srl_epi16, "psrlw", (unsigned)__count < 16 ? (__svc_vector)(__svc_as(u16, __a) >> __count) : (__svc_vector){0})
__svc_shift(_srai_epi16, _sra_epi16, "psraw", __svc_as(i16, __a) >> ((unsigned)__count < 16 ? __count : 15))
__svc_shift(_slli_epi32, _sll_epi32, "pslld", (unsigned)__count < 32 ? (__svc_vector)(__svc_as(u32, __a) << __count) : (__svc_vector){0})
__svc_shift(_srli_epi32, _srl_epi32, "psrld", (unsigned)__count < 32 ? (__svc_vector)(__svc_as(u32, __a) >> __count) : (__svc_vector){0})
__svc_shift(_srai_epi32, _sra_epi32, "psrad", __svc_as(i32, __a) >> ((unsigned)__count < 32 ? __count : 31))
__svc_shift(_slli_epi64, _sll_epi64, "psllq", (unsigned)__count < 64 ? (__svc_vector)(__svc_as(u64, __a) << __count) : (__svc_vector){0})
__svc_shift(_srli_epi64, _srl_epi64, "psrlq", (unsigned)__count < 64 ? (__svc_vector)(__svc_as(u64, __a) >> __count) : (__svc_vector){0})

__svc_inline __svc_vector __svc_name(_set1_epi8)(char __a) { return (__svc_vector)(__svc_as(i8, (__svc_vector){0}) + __a); }
__svc_inline __svc_vector __svc_name(_set1_epi16)(short __a) { return (__svc_vector)(__svc_as(i16, (__svc_vector){0}) + __a); }
__svc_inline __svc_vector __svc_name(_set1_epi32)(int __a) { return (__svc_vector)(__svc_as(i32, (__svc_vector){0}) + __a); }
__svc_inline __svc_vector __svc_whole_name(_setzero)(void) { return (__svc_vector){0}; }
__svc_inline __svc_vector __svc_whole_name(_and)(__svc_vector __a, __svc_vector __b) { return __a & __b; }
__svc_inline __svc_vector __svc_whole_name(_or)(__svc_vector __a, __svc_vector __b) { return __a | __b; }
__svc_inline __svc_vector __svc_whole_name(_xor)(__svc_vector __a, __svc_vector __b) { return __a ^ __b; }
__svc_inline __svc_vector __svc_whole_name(_andnot)(__svc_vector __a, __svc_vector __b) { return __builtin_svc_lanes("andnot", __a, __b); }

#if __svc_bits == 512
#define __svc_target(vector) void
#else
#define __svc_target(vector) vector
__svc_inline __svc_vector __svc_name(_set1_epi64x)(long long __a) { return (__svc_vector){0} + __a; }
__svc_inline __svc_vector __svc_whole_name(_undefined)(void) { return (__svc_vector){0}; }
__svc_inline __svc_vector __svc_whole_name(_slli)(__svc_vector __a, int __imm5) { return __svc_machine(__svc_vector, "pslldq", __a, __imm5); }
__svc_inline __svc_vector __svc_whole_name(_srli)(__svc_vector __a, int __imm5) { return __svc_machine(__svc_vector, "psrldq", __a, __imm5); }
__svc_inline int __svc_name(_movemask_epi8)(__svc_vector __a) { return __svc_machine(int, "pmovmskb", __a); }
__svc_operator(_cmpeq_epi8, i8, ==)
__svc_operator(_cmpgt_epi8, i8, >)
__svc_operator(_cmpeq_epi16, i16, ==)
__svc_operator(_cmpgt_epi16, i16, >)
__svc_operator(_cmpeq_epi32, i32, ==)
__svc_operator(_cmpgt_epi32, i32, >)
#endif
__svc_inline __svc_vector __svc_whole_name(_load)(const __svc_target(__svc_vector) *__p) { return *(const __svc_vector *)__p; }
__svc_inline __svc_vector __svc_whole_name(_loadu)(const __svc_target(__svc_unaligned) *__p) { return *(const __svc_unaligned *)__p; }
__svc_inline void __svc_whole_name(_store)(__svc_target(__svc_vector) *__p, __svc_vector __a) { *(__svc_vector *)__p = __a; }
__svc_inline void __svc_whole_name(_storeu)(__svc_target(__svc_unaligned) *__p, __svc_vector __a) { *(__svc_unaligned *)__p = __a; }
__svc_inline void __svc_whole_name(_stream)(__svc_vector *__p, __svc_vector __a) { *__p = __a; }
#undef __svc_target
