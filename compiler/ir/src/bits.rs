//! What is known about the bits of an integer.

use crate::{BinOp, Op, Operand, Ty, UnOp, Width};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bits {
    /// The bits that may be 1, within the type's width.
    pub ones: u64,
    /// The value fits in a signed integer of this many bits.
    pub signed_width: u32,
}

/// The low `count` bits.
pub fn mask(count: u32) -> u64 {
    u64::MAX.checked_shr(64 - count.min(64)).unwrap_or(0)
}

fn length(ones: u64) -> u32 {
    64 - ones.leading_zeros()
}

impl Bits {
    pub fn unknown(ty: Ty) -> Bits {
        Bits::new(ty, u64::MAX, 64)
    }

    fn new(ty: Ty, ones: u64, signed_width: u32) -> Bits {
        let ones = ones & mask(ty.bits());
        Bits { ones, signed_width: signed_width.min(length(ones) + 1).min(ty.bits()) }
    }

    pub fn of_constant(ty: Ty, value: i64) -> Bits {
        Bits::new(ty, value as u64, length((value ^ (value >> 63)) as u64) + 1)
    }

    /// The bits of a value that can have only its low `count` set.
    pub fn low(ty: Ty, count: u32) -> Bits {
        Bits::new(ty, mask(count), 64)
    }

    /// How many low bits may be set.
    pub fn length(self) -> u32 {
        length(self.ones)
    }

    /// The bits of a value that is either this one or `other`.
    pub fn either(self, other: Bits) -> Bits {
        Bits {
            ones: self.ones | other.ones,
            signed_width: self.signed_width.max(other.signed_width),
        }
    }

    pub fn is_non_negative(self, ty: Ty) -> bool {
        length(self.ones) < ty.bits()
    }

    /// The least and greatest signed values.
    pub fn range(self, ty: Ty) -> (i64, i64) {
        let greatest = mask(self.signed_width - 1) as i64;
        if self.is_non_negative(ty) {
            (0, greatest.min(self.ones as i64))
        } else {
            (!greatest, greatest)
        }
    }

    /// The bits of an operation's result, given those of its operands.
    pub fn of_op(op: &Op, ty: Ty, bits: impl Fn(Operand) -> Bits) -> Bits {
        let unsigned = |ones: u64| Bits::new(ty, ones, 64);
        let extended = |value: Bits, from: u32| {
            let ones = if value.ones >> (from - 1) & 1 == 0 {
                value.ones & mask(from)
            } else {
                value.ones | !mask(from)
            };
            Bits::new(ty, ones, value.signed_width.min(from))
        };
        match *op {
            _ if !ty.is_int() => Bits::unknown(ty),
            Op::Vector(ref vector) => unsigned(mask(vector.lanes.lane.bits())),
            Op::Compare(_) => unsigned(1),
            Op::Select(ref select) => bits(select.then).either(bits(select.otherwise)),
            Op::Load(access) => match access.width {
                Width::U8 | Width::U16 | Width::U32 => unsigned(mask(8 * access.width.bytes())),
                width => Bits::new(ty, u64::MAX, 8 * width.bytes()),
            },
            Op::Unary(UnOp::Zext | UnOp::Expose, value) => unsigned(bits(value).ones),
            Op::Unary(UnOp::Trunc, value) => {
                Bits::new(ty, bits(value).ones, bits(value).signed_width)
            }
            Op::Unary(UnOp::Sext8, value) => extended(bits(value), 8),
            Op::Unary(UnOp::Sext16, value) => extended(bits(value), 16),
            Op::Unary(UnOp::Sext, value) => extended(bits(value), 32),
            Op::Unary(UnOp::Popcount, _) => unsigned(127),
            Op::Binary { op, left, right, .. } => {
                of_binary(op, ty, bits(left), bits(right), right.as_int())
            }
            _ => Bits::unknown(ty),
        }
    }
}

fn of_binary(op: BinOp, ty: Ty, a: Bits, b: Bits, constant: Option<i64>) -> Bits {
    let wider = a.signed_width.max(b.signed_width);
    let (a_zeros, b_zeros) = (a.ones.trailing_zeros(), b.ones.trailing_zeros());
    let (ones, signed_width) = match (op, constant.map(|count| count as u32 % ty.bits())) {
        (BinOp::And, _) => (a.ones & b.ones, wider),
        (BinOp::Or | BinOp::Xor, _) => (a.ones | b.ones, wider),
        (BinOp::Add, _) => (
            a.ones.checked_add(b.ones).map_or(u64::MAX, |sum| mask(length(sum)))
                & !mask(a_zeros.min(b_zeros)),
            wider + 1,
        ),
        (BinOp::Sub, _) => (!mask(a_zeros.min(b_zeros)), wider + 1),
        (BinOp::Mul, _) => (
            mask(length(a.ones) + length(b.ones)) & !mask(a_zeros + b_zeros),
            a.signed_width + b.signed_width,
        ),
        (BinOp::Shl, Some(count)) => (a.ones << count, a.signed_width + count),
        (BinOp::UShr, Some(count)) => (a.ones >> count, 64),
        (BinOp::Shr, Some(count)) if a.is_non_negative(ty) => (a.ones >> count, 64),
        (BinOp::Shr, Some(count)) => (u64::MAX, a.signed_width.saturating_sub(count).max(1)),
        (BinOp::UShr | BinOp::UDiv, _) => (mask(length(a.ones)), 64),
        (BinOp::URem, _) => (mask(length(a.ones).min(length(b.ones))), 64),
        (BinOp::Shr, None) if a.is_non_negative(ty) => (mask(length(a.ones)), 64),
        (BinOp::Div | BinOp::Rem, _) if a.either(b).is_non_negative(ty) => {
            (mask(length(a.ones)), 64)
        }
        _ => (u64::MAX, 64),
    };
    Bits::new(ty, ones, signed_width)
}
