//! The numbers that instructions can hold, and the instructions that build any other.

use super::{Alu, Inst, Size, Wide, ZERO};
use crate::Reg;

/// Whether an addition can hold a number: it has 12 bits, which may be shifted by 12.
pub fn fits_arithmetic(number: u64) -> bool {
    number & !0xfff == 0 || number & !0xff_f000 == 0
}

/// Whether a logical operation can hold a number.
pub fn is_bit_mask(size: Size, value: u64) -> bool {
    mask_fields(size, value).is_some()
}

/// The fields `N`, `immr` and `imms`, for a rotated run of ones that repeats across the register.
pub(super) fn mask_fields(size: Size, mut value: u64) -> Option<u32> {
    if size == Size::Word {
        value = value & 0xffff_ffff | value << 32;
    }
    if value == 0 || value == u64::MAX {
        return None;
    }
    let mut period = 64;
    while period > 2 && value.rotate_right(period / 2) == value {
        period /= 2;
    }

    // Adding one clears the ones at the bottom, which may be the end of a run that wraps round.
    let start = (value & value.wrapping_add(1)).trailing_zeros() % 64;
    let run = value.rotate_right(start) & u64::MAX >> (64 - period);
    if run & (run + 1) != 0 {
        return None;
    }
    let rotation = start.wrapping_neg() % period;
    let length = (period.wrapping_neg() << 1 | (run.count_ones() - 1)) & 0x3f;
    Some(u32::from(period == 64) << 12 | rotation << 6 | length)
}

/// The eight bits that stand for a number, if it is ±(16 to 31) / 16 × 2 to a power from -3 to 4.
pub fn float_immediate(number: f64) -> Option<u8> {
    let bits = number.to_bits();
    let code = (bits >> 56 & 0x80 | bits >> 48 & 0x7f) as u8;
    (float_of(code).to_bits() == bits).then_some(code)
}

pub(super) fn float_of(code: u8) -> f64 {
    let exponent_top = if code & 0x40 == 0 { 0x4000 } else { 0x3fc0 };
    f64::from_bits((u64::from(code & 0x80) << 8 | exponent_top | u64::from(code & 0x3f)) << 48)
}

/// One to four instructions that give an integer register these bits. They leave the flags alone.
pub fn constant(dest: Reg, bits: u64) -> impl Iterator<Item = Inst> + Clone {
    let size = if bits >> 32 == 0 { Size::Word } else { Size::Double };
    let parts = 0..size.bits() / 16;
    let part_of = move |part: u8| (bits >> (16 * part)) as u16;
    let count = |value: u16| parts.clone().filter(|&part| part_of(part) == value).count();

    // The first instruction fills all the other parts with zeros or with ones.
    let (op, filler) =
        if count(0xffff) > count(0) { (Wide::Inverted, 0xffff) } else { (Wide::Zeroing, 0) };
    let mut others = parts.clone().filter(move |&part| part_of(part) != filler);
    let part = others.next().unwrap_or(0);
    let is_mask = others.clone().next().is_some() && is_bit_mask(size, bits);
    let first = if is_mask {
        Inst::Mask { op: Alu::Or, size, dest, source: ZERO, value: bits }
    } else {
        Inst::Wide { op, size, dest, value: part_of(part) ^ filler, part }
    };
    let keeping =
        move |part| Inst::Wide { op: Wide::Keeping, size, dest, value: part_of(part), part };
    core::iter::once(first).chain(others.filter(move |_| !is_mask).map(keeping))
}
