//! The subject sequence of `strtod` (C17 7.22.1.3), correctly rounded.

use super::significand::{KEPT_DIGITS, Significand};
use super::{Parsed, parse_integer, split_sign};
use alloc::{format, vec::Vec};
use core::str::FromStr;
use svm::GuestValue;

pub trait Float: GuestValue + FromStr + Into<f64> {
    const FRACTION_BITS: u32;
    const EXPONENT_BITS: u32;
    const INFINITY_BITS: u64 = ((1 << Self::EXPONENT_BITS) - 1) << Self::FRACTION_BITS;
    const LEAST_NORMAL_BITS: u64 = 1 << Self::FRACTION_BITS;
}

impl Float for f32 {
    const FRACTION_BITS: u32 = 23;
    const EXPONENT_BITS: u32 = 8;
}

impl Float for f64 {
    const FRACTION_BITS: u32 = 52;
    const EXPONENT_BITS: u32 = 11;
}

impl<F: Float> Parsed<F> {
    /// The fuel for rounding. More digits than fit in a word may need long arithmetic, which grows
    /// with the exponent.
    pub fn rounding_fuel(&self) -> u64 {
        let field = (self.value.to_word() & F::INFINITY_BITS) >> F::FRACTION_BITS;
        let bias = (1 << (F::EXPONENT_BITS - 1)) - 1;
        if self.length > u64::MAX.ilog10() as usize { 8 * field.abs_diff(bias) } else { 0 }
    }
}

pub fn parse_float<F: Float>(text: &[u8]) -> Parsed<F> {
    let (negative, rest) = split_sign(text);
    let magnitude =
        named::<F>(rest).or_else(|| hexadecimal::<F>(rest)).or_else(|| decimal::<F>(rest));
    let Some(Parsed { value, length, out_of_range }) = magnitude else {
        return Parsed { value: F::from_word(0), length: 0, out_of_range: false };
    };
    let sign = u64::from(negative) << (F::FRACTION_BITS + F::EXPONENT_BITS);
    Parsed {
        value: F::from_word(sign | value),
        length: text.len() - rest.len() + length,
        out_of_range,
    }
}

fn starts_with(text: &[u8], word: &str) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()))
}

/// An infinity, or a NaN whose tag, if it is a number, is its payload.
fn named<F: Float>(text: &[u8]) -> Option<Parsed<u64>> {
    let word = ["infinity", "inf", "nan"].into_iter().find(|word| starts_with(text, word))?;
    let mut parsed = Parsed { value: F::INFINITY_BITS, length: word.len(), out_of_range: false };
    if word == "nan" {
        let quiet = F::LEAST_NORMAL_BITS >> 1;
        parsed.value |= quiet;
        let inside = text[3..].strip_prefix(b"(").unwrap_or_default();
        let tag_length =
            inside.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
        if inside.get(tag_length) == Some(&b')') {
            let payload = parse_integer(&inside[..tag_length], 0, false);
            parsed.value |= if payload.length == tag_length { payload.value % quiet } else { 0 };
            parsed.length += tag_length + 2;
        }
    }
    Some(parsed)
}

/// The digits before and after a point, and the exponent that follows them.
struct Digits<'a> {
    whole: &'a [u8],
    fraction: &'a [u8],
    exponent: i64,
    length: usize,
}

impl<'a> Digits<'a> {
    fn read(text: &'a [u8], is_digit: fn(&u8) -> bool, exponent_letter: u8) -> Option<Self> {
        let run =
            |text: &'a [u8]| text.split_at(text.iter().take_while(|byte| is_digit(byte)).count());
        let (whole, rest) = run(text);
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), run);
        let mut digits = Digits { whole, fraction, exponent: 0, length: text.len() - rest.len() };
        if rest.first().is_some_and(|letter| letter.eq_ignore_ascii_case(&exponent_letter)) {
            let exponent = parse_integer(&rest[1..], 10, true);
            digits.exponent = (exponent.value as i64).clamp(-(1 << 40), 1 << 40);
            digits.length += if exponent.length > 0 { exponent.length + 1 } else { 0 };
        }
        (whole.len() + fraction.len() > 0).then_some(digits)
    }

    fn shortened(&self) -> Vec<u8> {
        let mut significand = Significand::default();
        for (digits, is_after_point) in [(self.whole, false), (self.fraction, true)] {
            for &digit in digits {
                significand.push(digit, is_after_point);
            }
        }
        significand.into_text(false, self.exponent)
    }

    fn significant(&self) -> impl Iterator<Item = u8> {
        self.whole.iter().chain(self.fraction).copied().skip_while(|&digit| digit == b'0')
    }
}

fn decimal<F: Float>(text: &[u8]) -> Option<Parsed<u64>> {
    let digits = Digits::read(text, u8::is_ascii_digit, b'e')?;
    // Rust's parser loses track of an exponent that makes up for very many digits.
    let number: F = if digits.length > KEPT_DIGITS {
        str::from_utf8(&digits.shortened()).ok()?.parse().ok()?
    } else {
        str::from_utf8(&text[..digits.length]).ok()?.parse().ok()?
    };
    let value = number.to_word();
    // A tiny number is out of range only if it was rounded.
    let is_exact = || {
        let exact = format!("{:.1100}", number.into());
        let exact = exact.trim_start_matches(['0', '.']).trim_end_matches('0');
        let mut given = digits.significant();
        given.by_ref().take(exact.len()).eq(exact.bytes()) && given.all(|digit| digit == b'0')
    };
    // A subnormal number has over 700 digits, or over 80 as a `float`.
    let may_be_exact = digits.length > 1 << (F::EXPONENT_BITS - 2);
    let out_of_range = match value {
        0 => digits.significant().next().is_some(),
        _ => {
            value == F::INFINITY_BITS
                || value < F::LEAST_NORMAL_BITS && !(may_be_exact && is_exact())
        }
    };
    Some(Parsed { value, length: digits.length, out_of_range })
}

fn hexadecimal<F: Float>(text: &[u8]) -> Option<Parsed<u64>> {
    let digits = Digits::read(
        text.get(2..).filter(|_| starts_with(text, "0x"))?,
        u8::is_ascii_hexdigit,
        b'p',
    )?;
    // The value is `mantissa` times two to the `power`; the lowest bit stands for any that did not
    // fit.
    let (mut mantissa, mut power) = (0u128, digits.exponent - 4 * digits.fraction.len() as i64);
    for digit in digits.significant().filter_map(|digit| char::from(digit).to_digit(16)) {
        if mantissa >> 100 == 0 {
            mantissa = mantissa << 4 | u128::from(digit);
        } else {
            mantissa |= u128::from(digit != 0);
            power += 4;
        }
    }
    let length = 2 + digits.length;
    let Some(top_bit) = mantissa.checked_ilog2() else {
        return Some(Parsed { value: 0, length, out_of_range: false });
    };
    let bias = (1 << (F::EXPONENT_BITS - 1)) - 1;
    let exponent = (power + i64::from(top_bit)).max(1 - bias);
    if exponent > bias {
        return Some(Parsed { value: F::INFINITY_BITS, length, out_of_range: true });
    }
    let dropped_bits = exponent - i64::from(F::FRACTION_BITS) - power;
    let (kept, inexact) = round_off(mantissa, dropped_bits.min(120));
    // The leading bit of a normal number carries into the exponent field, and rounding up may reach
    // infinity.
    let value = (((exponent + bias - 1) as u64) << F::FRACTION_BITS) + kept as u64;
    Some(Parsed {
        value,
        length,
        out_of_range: value == F::INFINITY_BITS || value < F::LEAST_NORMAL_BITS && inexact,
    })
}

/// Shifts right, rounding to even, and says whether anything was lost.
fn round_off(value: u128, bits: i64) -> (u128, bool) {
    if bits <= 0 {
        return (value << -bits, false);
    }
    let (kept, lost, half) = (value >> bits, value % (1 << bits), 1 << (bits - 1));
    (kept + u128::from(lost > half || lost == half && kept % 2 == 1), lost != 0)
}
