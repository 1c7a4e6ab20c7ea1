//! `strtol`, `strtod` and their kin, narrow and wide.

mod float;
mod integer;
mod significand;

pub use float::{Float, parse_float};
pub use integer::parse_integer;
pub use significand::Significand;

use crate::errno::Errno;
use crate::guest::{Guest, Outcome};
use crate::table::Table;
use alloc::vec::Vec;
use svm::GuestValue;

/// A number read from the start of a text.
pub struct Parsed<T> {
    pub value: T,
    /// Zero if there is no number.
    pub length: usize,
    pub out_of_range: bool,
}

pub fn is_space(c: u32) -> bool {
    matches!(c, 0x20 | 0x09..=0x0d)
}

/// Whether a text starts with a minus, and the rest of it after any sign.
fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

pub fn list(table: &mut Table) {
    list_for::<u8>(table, "str");
    list_for::<u32>(table, "wcs");
    table.add("atof", |guest: &mut Guest<'_>, text| to_float::<u8, f64>(guest, text, 0));
    table.add("atoi", |guest: &mut Guest<'_>, text| {
        Ok(to_integer::<u8, true>(guest, text, 0, 10)? as i32)
    });
    for name in ["atol", "atoll"] {
        table.add(name, |guest: &mut Guest<'_>, text| to_integer::<u8, true>(guest, text, 0, 10));
    }
}

fn list_for<Unit: GuestValue + Into<u32>>(table: &mut Table, prefix: &str) {
    let named = |suffix| [prefix, "to", suffix].concat();
    for (signed, unsigned) in [("l", "ul"), ("ll", "ull"), ("imax", "umax")] {
        table.add(named(signed), to_integer::<Unit, true>);
        table.add(named(unsigned), to_integer::<Unit, false>);
    }
    table.add(named("f"), to_float::<Unit, f32>);
    table.add(named("d"), to_float::<Unit, f64>);
    table.add(named("ld"), to_float::<Unit, f64>);
}

fn to_integer<Unit: GuestValue + Into<u32>, const SIGNED: bool>(
    guest: &mut Guest<'_>,
    text: u64,
    end_at: u64,
    base: u32,
) -> Outcome<u64> {
    if base == 1 || base > 36 {
        guest.set_errno(Errno::EINVAL)?;
        return Ok(0);
    }
    Ok(convert::<Unit, _>(guest, text, end_at, |text| parse_integer(text, base, SIGNED))?.value)
}

fn to_float<Unit: GuestValue + Into<u32>, F: Float>(
    guest: &mut Guest<'_>,
    text: u64,
    end_at: u64,
) -> Outcome<F> {
    let parsed = convert::<Unit, _>(guest, text, end_at, parse_float::<F>)?;
    guest.fuel += parsed.rounding_fuel();
    Ok(parsed.value)
}

fn may_be_in_number(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+-._()".contains(byte)
}

/// Parses a prefix that doubles until the number clearly ends within it, so that reading many
/// numbers from one long text takes linear time.
fn convert<Unit: GuestValue + Into<u32>, T>(
    guest: &mut Guest<'_>,
    text: u64,
    end_at: u64,
    parse: impl Fn(&[u8]) -> Parsed<T>,
) -> Outcome<Parsed<T>> {
    /// The most that a parser looks past the end of a number, as for the tag in `nan(tag)`.
    const LOOKAHEAD: usize = 32;
    let unit = |index: usize| {
        guest.memory.read::<Unit>(text.wrapping_add((index * Unit::SIZE) as u64)).map(Into::into)
    };
    let mut spaces = 0;
    while is_space(unit(spaces)?) {
        spaces += 1;
    }
    let start = text.wrapping_add((spaces * Unit::SIZE) as u64);
    // Only a wide text is copied, and then takes a quarter of the room that it has in the guest.
    let (mut length, mut narrowed) = (0, Vec::new());
    let parsed = loop {
        let next = u8::try_from(unit(spaces + length)?).ok().filter(may_be_in_number);
        if let Some(byte) = next {
            length += 1;
            if Unit::SIZE > 1 {
                narrowed.push(byte);
            }
            if length < 2 * LOOKAHEAD || !length.is_power_of_two() {
                continue;
            }
        }
        let prefix =
            if Unit::SIZE > 1 { &narrowed } else { guest.memory.bytes(start, length as u64)? };
        let parsed = parse(prefix);
        if next.is_none() || parsed.length + LOOKAHEAD <= length {
            break parsed;
        }
    };
    guest.fuel += (spaces + length) as u64;
    let used = if parsed.length == 0 { 0 } else { spaces + parsed.length };
    guest.write_optional(end_at, text + (used * Unit::SIZE) as u64)?;
    if parsed.out_of_range {
        guest.set_errno(Errno::ERANGE)?;
    }
    Ok(parsed)
}
