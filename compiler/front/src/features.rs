//! What `-march=`, `-m…` and the attribute `target` say of x86-64's features.

use svc_ir::{Feature, Features};

/// Each group of processors, with its features. AVX-512 is left
/// out, since `<immintrin.h>` has only some of it, and programs take its macros to mean all.
const PROCESSORS: [(&str, &str); 11] = [
    ("x86-64 k8 opteron athlon64 athlon-fx", ""),
    ("nocona k8-sse3 opteron-sse3 athlon64-sse3", "sse3"),
    ("amdfam10 barcelona", "sse3 popcnt lzcnt"),
    ("core2 bonnell atom", "ssse3"),
    ("btver1", "ssse3 popcnt lzcnt"),
    ("x86-64-v2 nehalem corei7", "sse4.2"),
    ("westmere silvermont slm", "sse4.2 pclmul"),
    ("goldmont goldmont-plus tremont", "sse4.2 pclmul aes"),
    ("sandybridge corei7-avx ivybridge core-avx-i bdver1 bdver2 bdver3 btver2", "avx pclmul"),
    ("x86-64-v3 x86-64-v4", "avx2 fma bmi bmi2 lzcnt"),
    ("haswell core-avx2 broadwell", "avx2 fma bmi bmi2 lzcnt pclmul"),
];
const RECENT_PROCESSORS: &str = "skylake skylake-avx512 cannonlake icelake-client icelake-server cascadelake \
    cooperlake tigerlake rocketlake sapphirerapids alderlake knl knm bdver4 znver1 znver2 znver3 znver4";
const RECENT_FEATURES: &str = "avx2 fma bmi bmi2 lzcnt pclmul aes";

fn named(names: &str) -> Features {
    names.split(' ').filter_map(Feature::from_name).fold(Features::NONE, Features::with)
}

fn of_processor(name: &str) -> Option<Features> {
    if name == "native" {
        return Some(of_this_processor());
    }
    let mut groups = PROCESSORS.into_iter().chain([(RECENT_PROCESSORS, RECENT_FEATURES)]);
    groups
        .find(|(names, _)| names.split(' ').any(|known| known == name))
        .map(|(_, features)| named(features))
}

fn of_this_processor() -> Features {
    #[cfg(not(target_arch = "x86_64"))]
    let found: [Option<&str>; 0] = [];
    #[cfg(target_arch = "x86_64")]
    let found = {
        macro_rules! detected {
            ($($name:tt)*) => { [$(std::is_x86_feature_detected!($name).then_some($name)),*] };
        }
        detected!("sse3" "ssse3" "sse4.1" "sse4.2" "popcnt" "aes" "pclmulqdq" "avx" "avx2" "fma" "bmi1" "bmi2" "lzcnt")
    };
    let names: Vec<&str> = found.into_iter().flatten().collect();
    named(&names.join(" ").replace("pclmulqdq", "pclmul").replace("bmi1", "bmi"))
}

/// What some words have chosen. As in gcc, a feature that is named wins over `arch=`, whichever comes first.
#[derive(Clone, Debug, Default)]
pub struct FeatureChoices {
    processor: Features,
    named: Vec<(Feature, bool)>,
}

impl FeatureChoices {
    /// Takes a word such as `avx2`, `no-sse4.1` or `arch=haswell`, and tells whether it is obeyed.
    pub fn apply(&mut self, word: &str) -> bool {
        let (name, is_on) = word.strip_prefix("no-").map_or((word, true), |name| (name, false));
        let feature = match name {
            "sse4" => Some(if is_on { Feature::Sse42 } else { Feature::Sse41 }),
            "crc32" if is_on => Some(Feature::Sse42),
            "abm" => {
                return self.apply(&word.replace("abm", "lzcnt"))
                    && self.apply(&word.replace("abm", "popcnt"));
            }
            _ => Feature::from_name(name),
        };
        if let Some(feature) = feature {
            self.named.push((feature, is_on));
        } else if let Some(features) = word.strip_prefix("arch=").and_then(of_processor) {
            self.processor = features;
        } else {
            return matches!(word, "sse" | "sse2" | "mmx" | "default" | "fpmath=sse")
                || word.starts_with("tune=");
        }
        true
    }

    /// Takes the words that commas part, and skips those that are not obeyed.
    pub(crate) fn apply_list(&mut self, list: &str) {
        for word in list.split(',') {
            self.apply(word.trim());
        }
    }

    pub fn features(&self) -> Features {
        let mut features = self.processor;
        for &(feature, is_on) in &self.named {
            features = if is_on { features.with(feature) } else { features.without(feature) };
        }
        features
    }

    /// The features after these lists of words, which commas part.
    pub(crate) fn features_after(
        &self,
        lists: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Features {
        let mut choices = self.clone();
        for list in lists {
            choices.apply_list(list.as_ref());
        }
        choices.features()
    }
}

/// The predefined macro that announces a feature.
pub fn macro_for(feature: Feature) -> String {
    format!("__{}__", feature.name().to_uppercase().replace('.', "_"))
}
