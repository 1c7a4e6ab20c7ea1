/* What all the headers of intrinsics are written with.

   The files named `*_lanes.h` are included once for each type of vector. `__svc_bits` is its size, and
   `__svc_kind` is 32 for floats, 64 for doubles and 0 for integers.

   An immediate's name says how many bits it has, and tests/intrinsics relies on that. */
#ifndef __svc_inline
#define __svc_inline static __inline__ __attribute__((__always_inline__, __artificial__, __unused__))

#define __svc_paste(a, b, c) a##b##c
#define __svc_join(a, b, c) __svc_paste(a, b, c)

#define __svc_types(bits) \
    typedef float __m##bits __attribute__((__vector_size__(bits / 8), __may_alias__)); \
    typedef double __m##bits##d __attribute__((__vector_size__(bits / 8), __may_alias__)); \
    typedef long long __m##bits##i __attribute__((__vector_size__(bits / 8), __may_alias__)); \
    typedef float __m##bits##_u __attribute__((__vector_size__(bits / 8), __aligned__(1))); \
    typedef double __m##bits##d_u __attribute__((__vector_size__(bits / 8), __aligned__(1))); \
    typedef long long __m##bits##i_u __attribute__((__vector_size__(bits / 8), __aligned__(1))); \
    __svc_signs(8, char, bits) __svc_signs(16, short, bits) __svc_signs(32, int, bits) __svc_signs(64, long long, bits)
#define __svc_signs(width, type, bits) \
    typedef signed type __svc_i##width##_##bits __attribute__((__vector_size__(bits / 8))); \
    typedef unsigned type __svc_u##width##_##bits __attribute__((__vector_size__(bits / 8)));
__svc_types(128)

/* The present vector, the same as other lanes, and the name of an intrinsic for it. */
#define __svc_by_kind(stem) __svc_join(stem, __svc_kind, )
#define __svc_vector_of(bits) __svc_by_kind(__svc_vector_)(bits)
#define __svc_vector __svc_vector_of(__svc_bits)
#define __svc_vector_0(bits) __m##bits##i
#define __svc_vector_32(bits) __m##bits
#define __svc_vector_64(bits) __m##bits##d
#define __svc_unaligned __svc_join(__svc_vector, _u, )
#define __svc_as(lane, value) ((__svc_join(__svc_##lane, _, __svc_bits))(value))
#define __svc_prefix_128 _mm
#define __svc_prefix_256 _mm256
#define __svc_prefix_512 _mm512
#define __svc_name(stem) __svc_join(__svc_join(__svc_prefix_, __svc_bits, ), stem, __svc_by_kind(__svc_suffix_))
#define __svc_suffix_0
#define __svc_suffix_32 _ps
#define __svc_suffix_64 _pd
#define __svc_whole_name(stem) __svc_join(__svc_name(stem), _si, __svc_bits)

/* For floats and doubles: the lane, the mnemonics for all lanes and for the first, and the name for that. */
#define __svc_scalar __svc_by_kind(__svc_scalar_)
#define __svc_scalar_32 float
#define __svc_scalar_64 double
#define __svc_packed(stem) stem __svc_by_kind(__svc_packed_)
#define __svc_packed_32 "ps"
#define __svc_packed_64 "pd"
#define __svc_single(stem) stem __svc_by_kind(__svc_single_)
#define __svc_single_32 "ss"
#define __svc_single_64 "sd"
#define __svc_single_name(stem) __svc_join(_mm, stem, __svc_by_kind(__svc_single_suffix_))
#define __svc_single_suffix_32 _ss
#define __svc_single_suffix_64 _sd

#define __svc_machine(type, mnemonic, ...) __builtin_svc_machine(mnemonic, (type *)0, __VA_ARGS__)

/* Each of these defines an intrinsic of `__a`, or of `__a` and `__b`. A name begins with `_`, so no
   macro of the program can be taken for it. */
#define __svc_unary(stem, result) \
    __svc_inline __svc_vector __svc_name(stem)(__svc_vector __a) { return (__svc_vector)(result); }
#define __svc_binary(stem, result) \
    __svc_inline __svc_vector __svc_name(stem)(__svc_vector __a, __svc_vector __b) { return (__svc_vector)(result); }
#define __svc_operator(stem, lane, op) \
    __svc_binary(stem, (__svc_join(__svc_##lane, _, __svc_bits))__a op (__svc_join(__svc_##lane, _, __svc_bits))__b)
#define __svc_lanewise(stem, lane, op) __svc_binary(stem, __builtin_svc_lanes(op, \
    (__svc_join(__svc_##lane, _, __svc_bits))__a, (__svc_join(__svc_##lane, _, __svc_bits))__b))
#define __svc_instruction(stem, mnemonic) __svc_binary(stem, __svc_machine(__svc_vector, mnemonic, __a, __b))
#define __svc_unary_with(stem, immediate, mnemonic) \
    __svc_inline __svc_vector __svc_name(stem)(__svc_vector __a, int immediate) { \
        return __svc_machine(__svc_vector, mnemonic, __a, immediate); \
    }
#define __svc_binary_with(stem, immediate, mnemonic) \
    __svc_inline __svc_vector __svc_name(stem)(__svc_vector __a, __svc_vector __b, int immediate) { \
        return __svc_machine(__svc_vector, mnemonic, __a, __b, immediate); \
    }
#define __svc_conversion(name, to, from, mnemonic) \
    __svc_inline to name(from __a) { return __svc_machine(to, mnemonic, __a); }
#define __svc_cast(name, to, from) __svc_inline to name(from __a) { return (to)__a; }

/* A list of indices for a shuffle: `index(width, at)` for each lane of so many bits. */
#define __svc_each(index, width) __svc_each_of(index, width)
#define __svc_each_of(index, width) __svc_join(__svc_lanes_, __svc_bits, _##width)(index, width, 0)
#define __svc_2(index, width, at) index(width, (at)), index(width, (at + 1))
#define __svc_4(index, width, at) __svc_2(index, width, at), __svc_2(index, width, at + 2)
#define __svc_8(index, width, at) __svc_4(index, width, at), __svc_4(index, width, at + 4)
#define __svc_16(index, width, at) __svc_8(index, width, at), __svc_8(index, width, at + 8)
#define __svc_32(index, width, at) __svc_16(index, width, at), __svc_16(index, width, at + 16)
#define __svc_64(index, width, at) __svc_32(index, width, at), __svc_32(index, width, at + 32)
#define __svc_lanes_128_8 __svc_16
#define __svc_lanes_128_16 __svc_8
#define __svc_lanes_128_32 __svc_4
#define __svc_lanes_128_64 __svc_2
#define __svc_lanes_256_8 __svc_32
#define __svc_lanes_256_16 __svc_16
#define __svc_lanes_256_32 __svc_8
#define __svc_lanes_256_64 __svc_4
#define __svc_lanes_512_8 __svc_64
#define __svc_lanes_512_16 __svc_32
#define __svc_lanes_512_32 __svc_16
#define __svc_lanes_512_64 __svc_8
#define __svc_same(width, at) at
#define __svc_first(width, at) 0
#define __svc_low(width, at) (at - at % (128 / width) + at % (128 / width) / 2 + at % 2 * (__svc_bits / width))
#define __svc_high(width, at) (__svc_low(width, at) + 64 / width)

/* Memory that need not be aligned, and may have any type. */
#define __svc_load(type, address) __extension__({ type __svc_value; __builtin_memcpy(&__svc_value, address, sizeof(type)); __svc_value; })
#define __svc_store(type, address, value) __extension__({ type __svc_value = value; (void)__builtin_memcpy(address, &__svc_value, sizeof(type)); })
#endif
