//! Instruction selection for tests: branches, results of 1 or 0, and choices between two values.
//!
//! A comparison and its reader are one instruction to the allocator, so the flags are never live
//! where it might put a move.

use svc_ir::{BinOp, Cond, Op, Operand, Select, Temp, Test, UnOp};
use svc_isa::aarch64::{self as isa, Alu, FloatCompare, Inst, When};

use super::Selector;
use super::select::{NOTHING, size_of};
use crate::instruction::Virtual;

impl Selector<'_> {
    pub(super) fn set(&mut self, dest: Temp, test: Test) {
        let (comparison, cond) = self.compare(test);
        self.put_all(&[comparison, Inst::set_if(cond, dest.into())]);
    }

    pub(super) fn conditional_move(
        &mut self,
        dest: Temp,
        Select { test, mut then, mut otherwise }: Select,
    ) {
        let ty = self.ty(dest);
        let (comparison, mut cond) = self.compare(test);
        if self.changed(otherwise).is_none() && self.changed(then).is_some() {
            std::mem::swap(&mut then, &mut otherwise);
            cond = !cond;
        }
        let plain = if ty.is_float() { isa::Select::Float } else { isa::Select::Plain };
        let (op, otherwise) = self.changed(otherwise).unwrap_or((plain, otherwise));
        let (then, otherwise) = (self.source(then), self.source(otherwise));
        self.put_all(&[
            comparison,
            Inst::Select { op, size: size_of(ty), dest: dest.into(), then, otherwise, cond },
        ]);
    }

    /// The selection that increments, inverts or negates some value to give `operand`, and that value.
    fn changed(&self, operand: Operand) -> Option<(isa::Select, Operand)> {
        match (operand.as_int(), self.sole_definition(operand)) {
            _ if !self.ty(operand).is_int() => None,
            (Some(1), _) => Some((isa::Select::Incremented, Operand::I64(0))),
            (Some(-1), _) => Some((isa::Select::Inverted, Operand::I64(0))),
            (_, Some(&Op::Unary(UnOp::Not, value))) => Some((isa::Select::Inverted, value)),
            (_, Some(&Op::Unary(UnOp::Neg, value))) => Some((isa::Select::Negated, value)),
            (_, Some(&Op::Binary { op: BinOp::Add, left, right, .. }))
                if right.as_int() == Some(1) =>
            {
                Some((isa::Select::Incremented, left))
            }
            _ => None,
        }
    }

    /// What a jump depends on, and the comparison that has to come before it, if any.
    pub(super) fn jump_condition(&mut self, test: Test) -> (Option<Inst<Virtual>>, When<Virtual>) {
        let size = size_of(self.ty(test.left));
        let when = match (test.cond, test.right.as_int()) {
            (Cond::Eq | Cond::Ne, Some(0))
                if let Some((value, bit)) = self.single_bit(test.left) =>
            {
                When::Bit { is_zero: test.cond == Cond::Eq, bit, reg: self.reg(value) }
            }
            (Cond::Eq | Cond::Ne, Some(0)) if self.masked(test).is_none() => {
                When::Zero { is_zero: test.cond == Cond::Eq, size, reg: self.reg(test.left) }
            }
            (Cond::Lt | Cond::Ge, Some(0)) | (Cond::Le | Cond::Gt, Some(-1)) => {
                let is_zero = matches!(test.cond, Cond::Ge | Cond::Gt);
                When::Bit { is_zero, bit: size.bits() - 1, reg: self.reg(test.left) }
            }
            _ => {
                let (comparison, cond) = self.compare(test);
                return (Some(comparison), When::Flags(cond));
            }
        };
        (None, when)
    }

    /// The value and the position, for an operand that is one bit of a value.
    fn single_bit(&self, operand: Operand) -> Option<(Operand, u8)> {
        let &Op::Binary { op: BinOp::And, left, right, .. } = self.sole_definition(operand)? else {
            return None;
        };
        let bit = right.as_uint().filter(|mask| mask.is_power_of_two())?.ilog2() as u8;
        Some(match self.shifted(left) {
            Some((value, isa::Shift::Right | isa::Shift::RightSigned, count))
                if u32::from(bit + count) < self.ty(value).bits() =>
            {
                (value, bit + count)
            }
            _ => (left, bit),
        })
    }

    /// The two operands of a test `(a & b) == 0`, or of its opposite.
    fn masked(&self, test: Test) -> Option<(Operand, Operand)> {
        match *self.sole_definition(test.left)? {
            Op::Binary { op: BinOp::And, left, right, .. }
                if test.cond.is_equality() && test.right.as_int() == Some(0) =>
            {
                Some((left, right))
            }
            _ => None,
        }
    }

    /// An instruction that sets the flags, and what is asked of them.
    fn compare(&mut self, mut test: Test) -> (Inst<Virtual>, isa::Cond) {
        let ty = self.ty(test.left);
        let absorbs_left =
            ty.is_int() && self.can_absorb(test.left) && test.right.as_int().is_none();
        if test.left.as_temp().is_none() || (absorbs_left && !self.can_absorb(test.right)) {
            test = test.swapped();
        }
        if ty.is_float() {
            return self.compare_floats(test);
        }
        let inst = if let Some((left, right)) = self.masked(test) {
            self.logical(Alu::AndWithFlags, NOTHING, left, right)
        } else if let Some(number) = test.right.as_int()
            && let Some(inst) = Inst::compare(size_of(ty), self.reg(test.left), number)
        {
            inst
        } else {
            self.alu(Alu::SubWithFlags, NOTHING, test.left, test.right)
        };
        (inst, flags_for(test.cond))
    }

    fn compare_floats(&mut self, Test { cond, left, right }: Test) -> (Inst<Virtual>, isa::Cond) {
        let op = if cond.is_equality() { FloatCompare::Quiet } else { FloatCompare::Ordered };
        let (size, left) = (size_of(self.ty(left)), self.reg(left));
        let right = if right.as_float() == Some(0.0) { None } else { Some(self.reg(right)) };
        // After a NaN "less" holds, and these do not.
        let cond = match cond {
            Cond::Lt => isa::Cond::Negative,
            Cond::Le => isa::Cond::BelowOrEqual,
            _ => flags_for(cond),
        };
        (Inst::FloatCompare { op, size, left, right }, cond)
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
