//! Instruction selection for tests: the comparison, and the branch, `set` or `cmov` that reads its
//! flags.
//!
//! Each pair is one instruction to the allocator, so the flags are never live where it might put a
//! move.

use svc_ir::{BinOp, Cond, Op, Operand, Select, Temp, Test, Ty, Width};

use super::address::immediate;
use super::{Selector, Special};
use crate::instruction::Arg;

/// An instruction that sets the flags from `%0` and `%1`, and what is asked of them.
#[derive(Clone, Copy)]
pub(crate) struct Comparison {
    pub template: &'static str,
    pub cond: Cond,
    /// Equality also depends on the parity flag, which a NaN sets.
    pub is_float: bool,
}

pub(super) const COMPARE: &str = "cmp%z0 %1,%0";

impl Selector<'_> {
    pub(super) fn branch(&mut self, test: Test) {
        let (comparison, args) = self.compare(test);
        self.special(Special::Branch(comparison), args);
    }

    pub(super) fn set(&mut self, dest: Temp, test: Test) {
        let (comparison, [left, right]) = self.compare(test);
        if comparison.is_float && test.cond.is_equality() {
            let template = match test.cond {
                Cond::Eq => "ucomi%z2 %3,%2; sete %b0; setnp %b1; andb %b1,%b0; movzbl %b0,%0",
                _ => "ucomi%z2 %3,%2; setne %b0; setp %b1; orb %b1,%b0; movzbl %b0,%0",
            };
            let args = [self.def(dest), self.scratch(Ty::I32), left, right];
            return self.text(template, args);
        }
        self.special(Special::Set(comparison), [self.def(dest), left, right]);
    }

    pub(super) fn conditional_move(
        &mut self,
        dest: Temp,
        Select { mut test, then, otherwise }: Select,
    ) {
        if self.ty(test.left).is_float() {
            let chooses_left =
                if (then, otherwise) == (test.right, test.left) { test.swapped() } else { test };
            if (then, otherwise) == (chooses_left.left, chooses_left.right)
                && matches!(test.cond, Cond::Lt | Cond::Gt)
            {
                let template =
                    if chooses_left.cond == Cond::Lt { "min%z0 %1,%0" } else { "max%z0 %1,%0" };
                let args =
                    [self.def(dest), self.initial(then), self.reg_or_slot(otherwise).lasting()];
                return self.special(Special::Update(template), args);
            }
            if test.cond.is_equality() {
                test =
                    Test::new(self.compute(Ty::I32, Op::Compare(test)), Cond::Ne, Operand::I32(0));
            }
        }
        let (comparison, [left, right]) = self.compare(test);
        let args = [
            self.def(dest),
            self.reg_or_slot(otherwise).tie(),
            self.reg_or_slot(then).tie(),
            left,
            right,
        ];
        self.special(Special::Select(comparison), args);
    }

    fn compare(&mut self, test: Test) -> (Comparison, [Arg; 2]) {
        if self.ty(test.left).is_float() {
            // "Above" is false with a NaN, and "below" is not.
            let Test { cond, left, right } =
                if matches!(test.cond, Cond::Lt | Cond::Le) { test.swapped() } else { test };
            let template = if cond.is_equality() { "ucomi%z0 %1,%0" } else { "comi%z0 %1,%0" };
            let comparison = Comparison { template, cond: unsigned(cond), is_float: true };
            return (comparison, [self.reg(left), self.reg_or_memory(right)]);
        }
        let test = if test.left.as_temp().is_none() { test.swapped() } else { test };
        let (template, cond, args) = self
            .test_bits(test)
            .or_else(|| self.compare_narrow(test))
            .or_else(|| self.compare_bytes(test))
            .or_else(|| self.compare_bytes(test.swapped()))
            .unwrap_or_else(|| {
                let Test { cond, left, right } = test;
                let args = if immediate(right).is_some() || self.whole_load(left).is_some() {
                    [self.reg_or_memory(left), self.reg_or_immediate(right)]
                } else {
                    [self.reg(left), self.reg_or_memory(right)]
                };
                (COMPARE, cond, args)
            });
        (Comparison { template, cond, is_float: false }, args)
    }

    /// `(a & b) == 0`, without computing it.
    fn test_bits(&mut self, test: Test) -> Option<(&'static str, Cond, [Arg; 2])> {
        let masked = self
            .sole_definition(test.left)
            .filter(|_| test.cond.is_equality() && test.right.as_int() == Some(0));
        let &Op::Binary { op: BinOp::And, left, right, .. } = masked? else { return None };
        if let Some((bits, position)) =
            self.single_bit(left, right).or_else(|| self.single_bit(right, left))
        {
            let bits = self.reg(bits);
            let carry = if test.cond == Cond::Ne { Cond::ULt } else { Cond::UGe };
            return Some(("bt%z0 %1,%0", carry, [bits, self.reg(position).sized(bits.width)]));
        }
        let width = match right.as_uint() {
            Some(..=0xff) => Width::U8,
            Some(..=0xffff_ffff) => Width::U32,
            _ => self.ty(left).width(),
        };
        let value = self.low_bytes(left, width.bytes());
        let value = match self.absorbable_load(value) {
            Some(load) if load.width.bytes() >= width.bytes() => self.accessed(load),
            _ => self.reg_or_slot(value),
        };
        Some(("test%z0 %1,%0", test.cond, [value.sized(width), self.stored(right, width)]))
    }

    /// For `(bits >> position) & 1` and `(1 << position) & bits`: the bits and the position.
    fn single_bit(&self, shifted: Operand, other: Operand) -> Option<(Operand, Operand)> {
        let &Op::Binary { op, left, right: position @ Operand::Temp(_), .. } =
            self.sole_definition(shifted)?
        else {
            return None;
        };
        match op {
            BinOp::Shr | BinOp::UShr if other.as_int() == Some(1) => Some((left, position)),
            BinOp::Shl if left.as_int() == Some(1) => Some((other, position)),
            _ => None,
        }
    }

    /// An unsigned byte or half in memory, against a value that is no wider.
    fn compare_bytes(
        &mut self,
        Test { cond, left, right }: Test,
    ) -> Option<(&'static str, Cond, [Arg; 2])> {
        let load = self
            .absorbable_load(left)
            .filter(|load| matches!(load.width, Width::U8 | Width::U16))?;
        let fits = right.as_temp().is_some() && self.facts.bits(right) <= 8 * load.width.bytes();
        fits.then(|| {
            (COMPARE, unsigned(cond), [self.accessed(load), self.stored(right, load.width)])
        })
    }

    /// A narrow integer that is compared with a constant in its range, without extending it.
    fn compare_narrow(
        &mut self,
        Test { cond, left, right }: Test,
    ) -> Option<(&'static str, Cond, [Arg; 2])> {
        let constant = right.as_int()?;
        let cond = match (
            self.absorbable_load(left).map(|load| load.width),
            self.sole_definition(left)?,
        ) {
            // A 16-bit immediate would stall the decoder.
            (Some(Width::I8 | Width::I16), _) if i8::try_from(constant).is_ok() => cond,
            (Some(Width::U16), _) if (0..128).contains(&constant) => unsigned(cond),
            (Some(Width::U8), _) if u8::try_from(constant).is_ok() => unsigned(cond),
            (_, &Op::Binary { op: BinOp::And, left, right: mask, .. })
                if mask.as_int() == Some(0xff) && u8::try_from(constant).is_ok() =>
            {
                return Some((
                    COMPARE,
                    unsigned(cond),
                    [self.reg_or_slot(left).sized(Width::U8), Arg::immediate(constant)],
                ));
            }
            _ => return None,
        };
        Some((
            COMPARE,
            cond,
            [self.accessed(self.absorbable_load(left)?), Arg::immediate(constant)],
        ))
    }
}

fn unsigned(cond: Cond) -> Cond {
    match cond {
        Cond::Lt => Cond::ULt,
        Cond::Le => Cond::ULe,
        Cond::Gt => Cond::UGt,
        Cond::Ge => Cond::UGe,
        _ => cond,
    }
}
