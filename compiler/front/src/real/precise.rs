//! Numbers with far more digits and range than any target's, so that a result is rounded only once.

use astro_float_num::{BigFloat, RoundingMode, Sign};
use rustc_apfloat::Float;

use super::{Format, Real};

/// In bits. The product of two binary128 numbers fits.
pub const PRECISION: usize = 256;
/// The spare digits make the last one unimportant, and settling it can take unbounded time.
pub const UNROUNDED: RoundingMode = RoundingMode::None;

impl Real {
    /// The same value, which must be finite.
    pub(super) fn to_precise(self) -> BigFloat {
        let value = self.exact();
        let mut exponent = 0;
        let fraction = value.abs().frexp(&mut exponent);
        let digits = fraction.scalbn(128).to_u128(128).value;
        let mut precise = BigFloat::from_u128(digits, PRECISION);
        if digits != 0 {
            precise.set_exponent(exponent);
        }
        precise.set_sign(if value.is_negative() { Sign::Neg } else { Sign::Pos });
        precise
    }

    /// The nearest value of `format`, unless `value` is infinite or not a number.
    pub(super) fn from_precise(format: Format, value: &BigFloat) -> Option<Real> {
        let (words, _, sign, exponent, _) = value.as_raw_parts()?;
        let mut text = String::from(if sign == Sign::Neg { "-0x0." } else { "0x0." });
        for word in words.iter().rev() {
            text += &format!("{word:0width$x}", width = 2 * size_of_val(word));
        }
        // Any exponent past this is out of range for every format.
        text += &format!("0p{}", exponent.clamp(-20_000, 20_000));
        Real::parse(format, &text)
    }
}
