//! Instruction selection for tests: the comparison, and the branch, `set` or `cmov` that reads its
//! flags.
//!
//! Each pair is one instruction to the allocator, so the flags are never live where it might put a
//! move.

use svc_ir::{BinOp, Cond, Op, Operand, Select, Temp, Test, Ty, Width};
use svc_isa::x86_64::{self as isa, Alu, FloatCompare, Inst, Scalar, Size};
use svc_isa::{Operands, Place};

use super::address::immediate;
use super::forms::{Source, keep_low_byte, precision, size};
use super::special::Choice;
use super::{Constraints, Selector, Special};
use crate::instruction::Virtual;

/// An instruction that sets the flags, and what is asked of them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Comparison<R> {
    pub inst: Inst<R>,
    pub cond: isa::Cond,
    /// Equality then also depends on the parity flag, which a NaN sets.
    pub is_float: bool,
}

impl<R> Comparison<R> {
    fn of_integers(inst: Inst<R>, cond: Cond) -> Self {
        Comparison { inst, cond: flags_for(cond), is_float: false }
    }

    pub fn map<O: Operands<R>>(self, to: &mut O) -> Comparison<O::Reg> {
        Comparison { inst: self.inst.map(to), cond: self.cond, is_float: self.is_float }
    }
}

impl Selector<'_> {
    pub(super) fn set(&mut self, dest: Temp, test: Test) {
        let comparison = self.compare(test);
        if comparison.is_float && test.cond.is_equality() {
            let (parity, op) = match test.cond {
                Cond::Eq => (isa::Cond::NoParity, Alu::And),
                _ => (isa::Cond::Parity, Alu::Or),
            };
            let (dest, other) = (Virtual::from(dest), self.scratch(Ty::I32));
            return self.put_all(&[
                comparison.inst,
                Inst::SetIf { cond: comparison.cond, dest },
                Inst::SetIf { cond: parity, dest: other },
                Inst::Alu { op, size: Size::Byte, dest, source: other.into() },
                keep_low_byte(dest),
            ]);
        }
        let mut constraints = Constraints::new();
        constraints.result(dest);
        let comparison = comparison.map(&mut constraints);
        self.special(Special::Set(comparison), constraints);
    }

    pub(super) fn conditional_move(&mut self, dest: Temp, select: Select) {
        let Select { mut test, then, otherwise } = select;
        let width = self.ty(dest).width();
        if self.ty(test.left).is_float() {
            if let Some(op) = as_extremum(select) {
                let (precision, source) = (precision(width), self.reg(otherwise).into());
                let inst = Inst::Scalar { op, precision, dest: dest.into(), source };
                return self.in_place(dest, then, inst);
            }
            if test.cond.is_equality() {
                test =
                    Test::new(self.compute(Ty::I32, Op::Compare(test)), Cond::Ne, Operand::I32(0));
            }
        }
        let mut constraints = Constraints::new();
        constraints.result(dest);
        let otherwise = constraints.tied(self.reg(otherwise));
        let then = constraints.tied(self.reg(then));
        let comparison = self.compare(test).map(&mut constraints);
        let choice = Choice { comparison, width, then, otherwise };
        self.special(Special::Select(Box::new(choice)), constraints);
    }

    pub(super) fn compare(&mut self, test: Test) -> Comparison<Virtual> {
        if self.ty(test.left).is_float() {
            return self.compare_floats(test);
        }
        let test = if test.left.as_temp().is_none() { test.swapped() } else { test };
        self.test_bits(test)
            .or_else(|| self.compare_narrow(test))
            .or_else(|| self.compare_bytes(test))
            .or_else(|| self.compare_bytes(test.swapped()))
            .unwrap_or_else(|| self.compare_whole(test))
    }

    fn compare_floats(&mut self, test: Test) -> Comparison<Virtual> {
        // "Above" is false with a NaN, and "below" is not.
        let is_below = matches!(test.cond, Cond::Lt | Cond::Le);
        let Test { cond, left, right } = if is_below { test.swapped() } else { test };
        let op = if cond.is_equality() { FloatCompare::Quiet } else { FloatCompare::Ordered };
        let precision = precision(self.ty(left).width());
        let (left, right) = (self.reg(left), self.reg_or_memory(right));
        let inst = Inst::FloatCompare { op, precision, left, right };
        Comparison { inst, cond: flags_for(cond.unsigned()), is_float: true }
    }

    pub(super) fn compare_whole(
        &mut self,
        Test { cond, left, right }: Test,
    ) -> Comparison<Virtual> {
        let size = size(self.ty(left).width());
        if immediate(right).is_some() || self.whole_load(left).is_some() {
            return compared(size, self.reg_or_memory(left), cond, self.reg_or_immediate(right));
        }
        let (dest, source) = (self.reg(left), self.reg_or_memory(right));
        Comparison::of_integers(Inst::Alu { op: Alu::Cmp, size, dest, source }, cond)
    }

    /// Tests `(a & b) == 0` without computing it.
    fn test_bits(&mut self, test: Test) -> Option<Comparison<Virtual>> {
        if !test.cond.is_equality() || test.right.as_int() != Some(0) {
            return None;
        }
        let &Op::Binary { op: BinOp::And, left, right, .. } = self.sole_definition(test.left)?
        else {
            return None;
        };
        if let Some((bits, position)) =
            self.single_bit(left, right).or(self.single_bit(right, left))
        {
            let size = size(self.ty(bits).width());
            let inst = Inst::BitTest { size, bits: self.reg(bits), position: self.reg(position) };
            let carry = if test.cond == Cond::Ne { Cond::ULt } else { Cond::UGe };
            return Some(Comparison::of_integers(inst, carry));
        }
        let width = match right.as_uint() {
            Some(..=0xff) => Width::U8,
            Some(..=0xffff_ffff) => Width::U32,
            _ => self.ty(left).width(),
        };
        let value = self.low_bytes(left, width.bytes());
        let left = match self.absorbable_load(value) {
            Some(load) if load.width.bytes() >= width.bytes() => self.accessed(load).into(),
            _ => self.reg(value).into(),
        };
        let inst = match self.stored(right, width) {
            Source::Immediate(value) => Inst::TestImmediate { size: size(width), left, value },
            Source::Place(Place::Reg(right)) => Inst::Test { size: size(width), left, right },
            Source::Place(Place::Memory(_)) => unreachable!("`stored` gives no memory"),
        };
        Some(Comparison::of_integers(inst, test.cond))
    }

    /// The bits and the position, for `(bits >> position) & 1` and `(1 << position) & bits`.
    fn single_bit(&self, shifted: Operand, other: Operand) -> Option<(Operand, Operand)> {
        let &Op::Binary { op, left, right: position, .. } = self.sole_definition(shifted)? else {
            return None;
        };
        match op {
            _ if position.as_temp().is_none() => None,
            BinOp::Shr | BinOp::UShr if other.as_int() == Some(1) => Some((left, position)),
            BinOp::Shl if left.as_int() == Some(1) => Some((other, position)),
            _ => None,
        }
    }

    /// Compares an unsigned byte or half in memory with a value that is no wider.
    fn compare_bytes(&mut self, Test { cond, left, right }: Test) -> Option<Comparison<Virtual>> {
        let load = self.absorbable_load(left)?;
        let fits = right.as_temp().is_some() && self.facts.bits(right) <= 8 * load.width.bytes();
        if !matches!(load.width, Width::U8 | Width::U16) || !fits {
            return None;
        }
        let (left, right) = (self.accessed(load).into(), self.stored(right, load.width));
        Some(compared(size(load.width), left, cond.unsigned(), right))
    }

    /// Compares a narrow integer with a constant in its range, without extending it.
    fn compare_narrow(&mut self, Test { cond, left, right }: Test) -> Option<Comparison<Virtual>> {
        let constant = immediate(right)?;
        let right = Source::Immediate(constant);
        if let &Op::Binary { op: BinOp::And, left, right: mask, .. } = self.sole_definition(left)?
            && mask.as_int() == Some(0xff)
            && u8::try_from(constant).is_ok()
        {
            return Some(compared(Size::Byte, self.reg(left).into(), cond.unsigned(), right));
        }
        let load = self.absorbable_load(left)?;
        // A 16-bit immediate would stall the decoder, so a half takes only a small constant.
        let cond = match (load.width, constant) {
            (Width::I8 | Width::I16, -128..128) => cond,
            (Width::U16, 0..128) | (Width::U8, 0..256) => cond.unsigned(),
            _ => return None,
        };
        Some(compared(size(load.width), self.accessed(load).into(), cond, right))
    }
}

fn compared(
    size: Size,
    left: Place<Virtual>,
    cond: Cond,
    right: Source<Virtual>,
) -> Comparison<Virtual> {
    Comparison::of_integers(super::forms::alu(Alu::Cmp, size, left, right), cond)
}

/// The instruction for `a < b ? a : b` or `a > b ? a : b`, which also agrees with it on a NaN.
fn as_extremum(Select { test, then, otherwise }: Select) -> Option<Scalar> {
    let test = if (then, otherwise) == (test.right, test.left) { test.swapped() } else { test };
    match test.cond {
        _ if (then, otherwise) != (test.left, test.right) => None,
        Cond::Lt => Some(Scalar::Min),
        Cond::Gt => Some(Scalar::Max),
        _ => None,
    }
}

fn flags_for(cond: Cond) -> isa::Cond {
    match cond {
        Cond::Eq => isa::Cond::Equal,
        Cond::Ne => isa::Cond::NotEqual,
        Cond::Lt => isa::Cond::Less,
        Cond::Le => isa::Cond::LessOrEqual,
        Cond::Gt => isa::Cond::Greater,
        Cond::Ge => isa::Cond::GreaterOrEqual,
        Cond::ULt => isa::Cond::Below,
        Cond::ULe => isa::Cond::BelowOrEqual,
        Cond::UGt => isa::Cond::Above,
        Cond::UGe => isa::Cond::AboveOrEqual,
    }
}
