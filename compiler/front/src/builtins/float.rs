//! The names of the builtins that make, classify and compare floating numbers.

use super::library::without_suffix;
use crate::types::Type;

const WITH_SUFFIX: [&str; 9] =
    ["huge_val", "inf", "nan", "nans", "signbit", "isnan", "isinf", "finite", "powi"];
const GENERIC: &str = "fpclassify isfinite isinf_sign isnormal isgreater isgreaterequal \
    isless islessequal islessgreater isunordered";

/// The name without its suffix, and the type that the suffix chooses.
pub fn look_up(name: &str) -> Option<(&str, Type)> {
    if WITH_SUFFIX.contains(&name) || GENERIC.split(' ').any(|known| known == name) {
        return Some((name, Type::DOUBLE));
    }
    without_suffix(name).filter(|(stem, _)| WITH_SUFFIX.contains(stem))
}
