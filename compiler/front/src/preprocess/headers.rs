//! The headers that belong to the compiler, built into it.

use svc_ir::Arch;

macro_rules! headers {
    ($names:ident, $function:ident: $($name:literal)*) => {
        const $names: &[&str] = &[$($name),*];

        /// The text of the header called `name`.
        fn $function(name: &str) -> Option<&'static str> {
            match name {
                $($name => Some(include_str!(concat!("../../include/", $name))),)*
                _ => None,
            }
        }
    };
}

headers! {
    FOR_ALL, for_all:
    "cet.h" "complex.h" "cpuid.h" "float.h" "iso646.h" "limits.h" "stdalign.h" "stdarg.h" "stdatomic.h"
    "stdbool.h" "stdckdint.h" "stddef.h" "stdnoreturn.h" "tgmath.h" "unwind.h"
}

headers! {
    FOR_X86_64, for_x86_64:
    "emmintrin.h" "immintrin.h" "mm_malloc.h" "mmintrin.h" "nmmintrin.h" "pmmintrin.h"
    "popcntintrin.h" "smmintrin.h" "tmmintrin.h" "wmmintrin.h" "x86intrin.h" "xmmintrin.h"
    "intrinsics/avx.h" "intrinsics/avx512.h" "intrinsics/avx512_lanes.h" "intrinsics/avx_lanes.h"
    "intrinsics/base.h" "intrinsics/bits.h" "intrinsics/float_lanes.h" "intrinsics/sse2_lanes.h"
    "intrinsics/sse3_lanes.h" "intrinsics/sse41_lanes.h" "intrinsics/sse_lanes.h"
    "intrinsics/ssse3_lanes.h"
}

pub fn get(name: &str, arch: Arch) -> Option<&'static str> {
    for_all(name).or_else(|| for_x86_64(name).filter(|_| arch == Arch::X86_64))
}

pub fn names(arch: Arch) -> Vec<&'static str> {
    if arch == Arch::X86_64 { [FOR_ALL, FOR_X86_64].concat() } else { FOR_ALL.to_vec() }
}
