//! The extensions of x86-64 that a function may use, under gcc's names.

use crate::named::named_enum;

named_enum! {
    /// Each comes after those that it implies.
    Feature {
        Sse3 = "sse3",
        Ssse3 = "ssse3",
        Sse41 = "sse4.1",
        Popcnt = "popcnt",
        Sse42 = "sse4.2",
        Aes = "aes",
        Pclmul = "pclmul",
        Avx = "avx",
        Avx2 = "avx2",
        Fma = "fma",
        Bmi = "bmi",
        Bmi2 = "bmi2",
        Lzcnt = "lzcnt",
        Vpclmulqdq = "vpclmulqdq",
        AvxVnni = "avxvnni",
        Avx512f = "avx512f",
        Avx512bw = "avx512bw",
        Avx512dq = "avx512dq",
        Avx512vl = "avx512vl",
        Avx512vnni = "avx512vnni",
    }
}

impl Feature {
    fn implied(self) -> &'static [Feature] {
        use Feature::*;
        match self {
            Ssse3 => &[Sse3],
            Sse41 => &[Ssse3],
            Sse42 => &[Sse41, Popcnt],
            Avx => &[Sse42],
            Avx2 | Fma => &[Avx],
            AvxVnni | Avx512f => &[Avx2],
            Avx512bw | Avx512dq | Avx512vl | Avx512vnni => &[Avx512f],
            Sse3 | Popcnt | Aes | Pclmul | Bmi | Bmi2 | Lzcnt | Vpclmulqdq => &[],
        }
    }
}

/// A set of features, beyond the SSE2 that every such processor has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features(u32);

impl Features {
    pub const NONE: Features = Features(0);

    pub fn has(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 != 0
    }

    pub fn includes(self, other: Features) -> bool {
        other.0 & !self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Feature> {
        Feature::ALL.iter().copied().filter(move |&feature| self.has(feature))
    }

    /// Adds a feature, and those that it implies.
    pub fn with(mut self, feature: Feature) -> Features {
        for &implied in feature.implied() {
            self = self.with(implied);
        }
        Features(self.0 | 1 << feature as u32)
    }

    /// Takes a feature away, and those that build on it.
    pub fn without(self, unwanted: Feature) -> Features {
        let mut kept = self.0 & !(1 << unwanted as u32);
        // `popcnt` only comes along with SSE4.2, which can do without it.
        for feature in self.iter().filter(|_| unwanted != Feature::Popcnt) {
            if Features::NONE.with(feature).has(unwanted) {
                kept &= !(1 << feature as u32);
            }
        }
        Features(kept)
    }

    /// The size of the widest vector register.
    pub(crate) fn vector_bytes(self) -> u32 {
        if self.has(Feature::Avx512f) {
            64
        } else if self.has(Feature::Avx) {
            32
        } else {
            16
        }
    }
}
