//! How large the whole word that holds a value can be.
//!
//! An address that is *near* lies in memory or in its guards, so it needs no check. Bounds come
//! from the instructions that compute a value, and from the accesses that did not fault.

use super::compiler::Compiler;
use crate::engine::lower::{Kind, Op, Operand};
use svc_bytecode::{BinaryOp, Conversion, Index, Type, UnaryOp, Width};

/// The guards cover each address of this many bits, of either sign, with any 32-bit offset.
pub const NEAR_BITS: u32 = 37;
/// The colder locals beyond these are not followed.
const FOLLOWED_LOCALS: usize = 32;

/// The word lies below 2 to the power `bits`, and not below zero or else the negative of that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bound {
    bits: u8,
    is_signed: bool,
}

impl Bound {
    pub const UNKNOWN: Bound = Bound::signed(64);
    /// What a valid address less a 32-bit offset can be.
    pub const ACCESSED: Bound = Bound::signed(33);

    pub const fn signed(bits: u32) -> Bound {
        Bound { bits: if bits < 63 { bits as u8 } else { 64 }, is_signed: true }
    }

    fn unsigned(bits: u32) -> Bound {
        if bits < 63 { Bound { bits: bits as u8, is_signed: false } } else { Bound::UNKNOWN }
    }

    fn with_bits(self, bits: u32) -> Bound {
        if self.is_signed { Bound::signed(bits) } else { Bound::unsigned(bits) }
    }

    fn of_constant(word: u64) -> Bound {
        match word as i64 {
            ..0 => Bound::signed(64 - word.leading_ones()),
            _ => Bound::unsigned(64 - word.leading_zeros()),
        }
    }

    pub fn bits(self) -> u32 {
        self.bits.into()
    }

    pub fn is_near(self) -> bool {
        self.bits() <= NEAR_BITS
    }

    /// Whether the word is not negative and has at most this many bits.
    pub fn fits(self, bits: u32) -> bool {
        !self.is_signed && self.bits() <= bits
    }

    pub fn implies(self, other: Bound) -> bool {
        self.either(other) == other
    }

    fn either(self, other: Bound) -> Bound {
        Bound { bits: self.bits.max(other.bits), is_signed: self.is_signed | other.is_signed }
    }

    fn both(self, other: Bound) -> Bound {
        Bound { bits: self.bits.min(other.bits), is_signed: self.is_signed & other.is_signed }
    }

    pub fn plus(self, other: Bound) -> Bound {
        self.either(other).with_bits(self.bits().max(other.bits()) + 1)
    }

    pub fn minus(self, other: Bound) -> Bound {
        Bound::signed(self.plus(other).bits())
    }

    pub fn times(self, factor: u32) -> Bound {
        self.with_bits(self.bits() + u64::from(factor).next_power_of_two().ilog2())
    }

    /// The bound of the low half, extended by zeros.
    fn low_half(self) -> Bound {
        if self.fits(32) { self } else { Bound::unsigned(32) }
    }

    /// The bound of an index once it has 64 bits.
    pub fn widened(self, kind: Index) -> Bound {
        match kind {
            Index::I64 => self,
            Index::U32 => self.low_half(),
            Index::S32 if self.bits() <= 31 => self,
            Index::S32 => Bound::signed(31),
        }
    }
}

/// The bounds of the locals at one point.
#[derive(Clone, Copy, PartialEq)]
pub struct Bounds([Bound; FOLLOWED_LOCALS]);

impl Bounds {
    pub const UNKNOWN: Bounds = Bounds([Bound::UNKNOWN; _]);

    pub fn follows(local: u32) -> bool {
        (local as usize) < FOLLOWED_LOCALS
    }

    pub fn of(&self, local: u32) -> Bound {
        self.0.get(local as usize).copied().unwrap_or(Bound::UNKNOWN)
    }

    pub fn set(&mut self, local: u32, bound: Bound) {
        if let Some(known) = self.0.get_mut(local as usize) {
            *known = bound;
        }
    }

    /// Keeps what also holds on another way in.
    pub fn merge(&mut self, other: &Bounds) {
        for (known, &other) in self.0.iter_mut().zip(&other.0) {
            *known = known.either(other);
        }
    }
}

impl Compiler<'_> {
    #[inline]
    pub(super) fn bound_of(&self, operand: Operand) -> Bound {
        match operand {
            Operand::Local(local) => self.bounds.of(local),
            Operand::Temp(temp) => self.temp_bounds[temp as usize],
            Operand::Const(word) => Bound::of_constant(word),
            Operand::FrameAddress => Bound::unsigned(33),
            _ => Bound::UNKNOWN,
        }
    }

    #[inline]
    pub(super) fn set_bound(&mut self, operand: Operand, bound: Bound) {
        match operand {
            Operand::Local(local) => self.bounds.set(local, bound),
            Operand::Temp(temp) => self.temp_bounds[temp as usize] = bound,
            _ => {}
        }
    }

    /// Notes one more thing that is true of an operand.
    pub(super) fn narrow(&mut self, operand: Operand, bound: Bound) {
        self.set_bound(operand, self.bound_of(operand).both(bound));
    }

    /// The bound of what an operation is about to compute. It depends on the instructions that are
    /// chosen: those of 32 bits clear the upper half of their result.
    pub(super) fn result_bound(&self, op: &Op) -> Bound {
        let source = |position: usize| self.bound_of(op.sources[position]);
        match op.kind {
            Kind::Copy(ty) if !ty.is_float() => source(0),
            Kind::Select(ty) if !ty.is_float() => source(1).either(source(2)),
            Kind::Compare(_) => Bound::unsigned(1),
            Kind::Index(kind, scale) => source(0).plus(source(1).widened(kind).times(scale)),
            Kind::Unary(UnaryOp::Ext8, _) => Bound::signed(7),
            Kind::Unary(UnaryOp::Ext16, _) => Bound::signed(15),
            Kind::Convert(Conversion::Signed, Type::I32, Type::I64) => {
                source(0).widened(Index::S32)
            }
            Kind::Convert(Conversion::Unsigned, Type::I32, Type::I64) => source(0).low_half(),
            Kind::Load(access) if !access.ty.is_float() => match (access.width, access.size()) {
                (Width::S8 | Width::S16 | Width::S32, size) => Bound::signed(8 * size as u32 - 1),
                (_, size) => Bound::unsigned(8 * size as u32),
            },
            Kind::Binary(operator, Type::I64) => {
                binary(operator, 64, source(0), source(1), op.sources[1])
            }
            // A local in the frame is updated as a whole word.
            Kind::Binary(..)
                if op.sources.contains(&op.dest) && self.register_of(op.dest).is_none() =>
            {
                Bound::UNKNOWN
            }
            Kind::Binary(operator, Type::I32) if clears_upper_half(operator, op.sources[1]) => {
                binary(operator, 32, source(0).low_half(), source(1).low_half(), op.sources[1])
                    .low_half()
            }
            _ => Bound::UNKNOWN,
        }
    }
}

fn clears_upper_half(operator: BinaryOp, right: Operand) -> bool {
    use BinaryOp::*;
    match operator {
        Add | Sub | Mult | And | Or | Xor => true,
        Shl | Shr | ShrU | Rotl => matches!(right, Operand::Const(count) if count % 32 != 0),
        _ => false,
    }
}

fn binary(operator: BinaryOp, width: u32, a: Bound, b: Bound, right: Operand) -> Bound {
    let count = match right {
        Operand::Const(count) => Some(count as u32 % width),
        _ => None,
    };
    match (operator, count) {
        (BinaryOp::Add, _) => a.plus(b),
        (BinaryOp::Sub, _) => a.minus(b),
        (BinaryOp::And, _) if a.is_signed => {
            if b.is_signed {
                Bound::UNKNOWN
            } else {
                b
            }
        }
        (BinaryOp::And, _) => {
            if b.is_signed {
                a
            } else {
                a.both(b)
            }
        }
        (BinaryOp::Or | BinaryOp::Xor, _) if !a.either(b).is_signed => a.either(b),
        (BinaryOp::Mult, _) if !b.is_signed => a.with_bits(a.bits() + b.bits()),
        (BinaryOp::Shl, Some(count)) => a.with_bits(a.bits() + count),
        (BinaryOp::ShrU, Some(count @ 1..)) if a.is_signed => Bound::unsigned(width - count),
        (BinaryOp::ShrU, Some(count)) if !a.is_signed => {
            a.with_bits(a.bits().saturating_sub(count))
        }
        _ => Bound::UNKNOWN,
    }
}
