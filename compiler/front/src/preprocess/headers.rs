//! The headers that belong to the compiler, built into it.

macro_rules! headers {
    ($($name:literal)*) => {
        pub const NAMES: &[&str] = &[$($name),*];

        /// The text of the header called `name`.
        pub fn get(name: &str) -> Option<&'static str> {
            match name {
                $($name => Some(include_str!(concat!("../../include/", $name))),)*
                _ => None,
            }
        }
    };
}

headers! {
    "cet.h" "complex.h" "cpuid.h" "float.h" "iso646.h" "limits.h" "stdalign.h" "stdarg.h" "stdatomic.h" "stdbool.h" "stdckdint.h"
    "stddef.h" "stdnoreturn.h" "tgmath.h" "unwind.h"
}
