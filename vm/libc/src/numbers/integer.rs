//! The subject sequence of `strtol` (C17 7.22.1.4).

use super::{Parsed, split_sign};

/// Reads an integer, in two's complement if it is negative. Base zero is told from the prefix.
pub fn parse_integer(text: &[u8], base: u32, signed: bool) -> Parsed<u64> {
    let (negative, unsigned_text) = split_sign(text);
    let (base, digits) = match (base, unsigned_text) {
        (0 | 16, [b'0', b'x' | b'X', first, ..]) if first.is_ascii_hexdigit() => {
            (16, &unsigned_text[2..])
        }
        (0, [b'0', ..]) => (8, unsigned_text),
        (0, _) => (10, unsigned_text),
        _ => (base, unsigned_text),
    };
    let (mut count, mut magnitude) = (0, Some(0u64));
    for digit in digits.iter().map_while(|&byte| char::from(byte).to_digit(base)) {
        magnitude =
            magnitude.and_then(|so_far| so_far.checked_mul(base.into())?.checked_add(digit.into()));
        count += 1;
    }
    let largest = if signed { i64::MAX as u64 + u64::from(negative) } else { u64::MAX };
    let magnitude = magnitude.filter(|&magnitude| magnitude <= largest);
    let value = match magnitude {
        None => largest,
        Some(magnitude) if negative => magnitude.wrapping_neg(),
        Some(magnitude) => magnitude,
    };
    Parsed {
        value,
        length: if count == 0 { 0 } else { text.len() - digits.len() + count },
        out_of_range: magnitude.is_none(),
    }
}
