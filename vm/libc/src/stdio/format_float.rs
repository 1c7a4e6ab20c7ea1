//! The digits of `%f`, `%e`, `%g` and `%a`, from the exact value and rounded to even, as glibc has
//! them.

use alloc::{format, string::String};

/// No `double` has a nonzero digit further than this from its point or its first digit.
const EXACT_DIGITS: u64 = 1100;

/// A magnitude as text: `digits`, then `zeros` zeros, then `exponent`.
#[derive(Default)]
pub struct FloatText {
    pub digits: String,
    pub zeros: u64,
    pub exponent: String,
}

/// Formats a finite magnitude for a conversion letter in lower case. `alternate` is the `#` flag.
pub fn format_float(value: f64, letter: u8, precision: Option<u64>, alternate: bool) -> FloatText {
    let mut text = match letter {
        b'f' => fixed(value, precision.unwrap_or(6)),
        b'e' => scientific(value, precision.unwrap_or(6)).0,
        b'g' => general(value, precision.unwrap_or(6).max(1), alternate),
        _ => hexadecimal(value, precision),
    };
    if alternate && !text.digits.contains('.') {
        text.digits.push('.');
    }
    text
}

/// The fuel for the work that the printed digits do not show: long arithmetic for a number far
/// from 1, and the zeros that `%g` makes and then drops.
pub fn hidden_fuel(value: f64, letter: u8, precision: Option<u64>) -> u64 {
    if !value.is_finite() || value == 0.0 || letter == b'a' {
        return 0;
    }
    let distance_from_one = (value.abs().to_bits() >> 52).abs_diff(1023);
    let dropped = if letter == b'g' { precision.unwrap_or(0).min(EXACT_DIGITS) } else { 0 };
    8 * (distance_from_one / 64) + 32 * (dropped / 32)
}

fn fixed(value: f64, precision: u64) -> FloatText {
    let exact = precision.min(EXACT_DIGITS);
    FloatText {
        digits: format!("{value:.*}", exact as usize),
        zeros: precision - exact,
        exponent: String::new(),
    }
}

fn scientific(value: f64, precision: u64) -> (FloatText, i64) {
    let exact = precision.min(EXACT_DIGITS);
    let mut digits = format!("{value:.*e}", exact as usize);
    let letter = digits.rfind('e').expect("Rust's notation has an exponent");
    let power = digits[letter + 1..].parse().expect("and that is a number");
    digits.truncate(letter);
    (FloatText { digits, zeros: precision - exact, exponent: format!("e{power:+03}") }, power)
}

fn general(value: f64, significant: u64, keep_zeros: bool) -> FloatText {
    let (mut text, power) = scientific(value, significant - 1);
    if (-4..significant as i64).contains(&power) {
        text = fixed(value, (significant as i64 - 1 - power) as u64);
    }
    if !keep_zeros && text.digits.contains('.') {
        text.digits.truncate(text.digits.trim_end_matches('0').trim_end_matches('.').len());
        text.zeros = 0;
    }
    text
}

fn hexadecimal(value: f64, precision: Option<u64>) -> FloatText {
    const FRACTION_DIGITS: u64 = 13;
    let (field, fraction) = (value.to_bits() >> 52, value.to_bits() % (1 << 52));
    let power = if value == 0.0 { 0 } else { field.max(1) as i64 - 1023 };
    let needed = FRACTION_DIGITS.saturating_sub(u64::from(fraction.trailing_zeros()) / 4);
    let precision = precision.unwrap_or(needed);
    let kept = precision.min(FRACTION_DIGITS);
    let (mantissa, unit) =
        (u64::from(field != 0) << 52 | fraction, 1u64 << (4 * (FRACTION_DIGITS - kept)));
    let (rounded_down, lost) = (mantissa / unit, mantissa % unit);
    let rounded = rounded_down + u64::from(2 * lost + rounded_down % 2 > unit);
    let mut digits = format!("{rounded:0width$x}", width = kept as usize + 1);
    if kept > 0 {
        digits.insert(1, '.');
    }
    FloatText { digits, zeros: precision - kept, exponent: format!("p{power:+}") }
}
