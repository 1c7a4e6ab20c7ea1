//! The digits of a floating number of any length, in bounded memory.

use alloc::{format, vec::Vec};

/// A number halfway between two `double`s has fewer significant digits than this. Of the digits
/// beyond, it only matters whether all are zero.
pub const KEPT_DIGITS: usize = 1100;

#[derive(Default)]
pub struct Significand {
    /// These have no leading zeros.
    digits: Vec<u8>,
    /// The value is `digits` times this power of the base.
    scale: i64,
    has_lost_digits: bool,
}

impl Significand {
    pub fn push(&mut self, digit: u8, is_after_point: bool) {
        if is_after_point {
            self.scale -= 1;
        }
        if self.digits.len() == KEPT_DIGITS {
            self.scale += 1;
            self.has_lost_digits |= digit != b'0';
        } else if digit != b'0' || !self.digits.is_empty() {
            self.digits.push(digit);
        }
    }

    /// A short text that rounds as the whole number with this exponent would.
    pub fn into_text(mut self, is_hexadecimal: bool, exponent: i64) -> Vec<u8> {
        if self.has_lost_digits {
            self.digits.push(b'1');
            self.scale -= 1;
        }
        let (prefix, suffix) = if is_hexadecimal {
            ("0x0", format!("p{}", exponent.saturating_add(4 * self.scale)))
        } else {
            ("0", format!("e{}", exponent.saturating_add(self.scale)))
        };
        [prefix.as_bytes(), &self.digits, suffix.as_bytes()].concat()
    }
}
