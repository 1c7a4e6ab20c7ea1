//! Instruction selection for tests: branches, results of 1 or 0, and choices between two values.

use svc_ir::{BinOp, Cond, Op, Operand, Select, Temp, Test, Ty};
use svc_isa::riscv64::{Binary, Immediate, Inst, ZERO, fits};

use super::special::Comparison;
use super::{Constraints, Selector, Special};
use crate::instruction::Virtual;

impl Selector<'_> {
    pub(super) fn conditional_move(
        &mut self,
        dest: Temp,
        Select { test, then, otherwise }: Select,
    ) {
        let comparison = self.compare(test);
        let mut constraints = Constraints::new();
        constraints.result(dest);
        let then = constraints.tied_register(self.source(then));
        let otherwise = constraints.tied_register(self.source(otherwise));
        let comparison = comparison.map(&mut constraints);
        self.special(Special::Select { comparison, then, otherwise }, constraints);
    }

    /// The same test, on two integer registers.
    pub(super) fn compare(&mut self, test: Test) -> Comparison<Virtual> {
        let is_float = self.ty(test.left).is_float();
        let with_zero = |cond| Test::new(test.left, cond, Operand::I32(0));
        let Test { cond, left, right } = match (test.cond, test.right.as_int()) {
            (Cond::Ne, _) if is_float => self.outcome(test.negated()).negated(),
            _ if is_float => self.outcome(test),
            (Cond::Lt, Some(1)) => with_zero(Cond::Le),
            (Cond::Ge, Some(1)) => with_zero(Cond::Gt),
            (Cond::Gt, Some(-1)) => with_zero(Cond::Ge),
            (Cond::Le, Some(-1)) => with_zero(Cond::Lt),
            _ => test,
        };
        Comparison { cond, left: self.source(left), right: self.source(right) }
    }

    fn outcome(&mut self, test: Test) -> Test {
        Test::new(self.compute(Ty::I32, Op::Compare(test)), Cond::Ne, Operand::I32(0))
    }

    pub(super) fn set(&mut self, dest: Temp, test: Test) {
        let Test { cond, left, right } = test;
        match cond {
            _ if self.ty(left).is_float() => self.set_by_floats(dest, test),
            Cond::Eq | Cond::Ne => self.set_by_equality(dest, test),
            Cond::Le | Cond::ULe if let Some(bound @ 0..2047) = right.as_int() => {
                let below = if cond == Cond::Le { Cond::Lt } else { Cond::ULt };
                self.set(
                    dest,
                    Test::new(left, below, Operand::from_bits(self.ty(left), bound + 1)),
                );
            }
            Cond::Gt | Cond::Le | Cond::UGt | Cond::ULe => self.set(dest, test.swapped()),
            Cond::Lt | Cond::ULt | Cond::Ge | Cond::UGe => {
                let is_signed = matches!(cond, Cond::Lt | Cond::Ge);
                let (dest, left) = (dest.into(), self.source(left));
                let less = match right.as_int().filter(|&number| fits(number)) {
                    Some(number) => {
                        let op = if is_signed { Immediate::Less } else { Immediate::LessUnsigned };
                        Inst::Immediate { op, dest, source: left, value: number as i32 }
                    }
                    None => {
                        let op = if is_signed { Binary::Less } else { Binary::LessUnsigned };
                        Inst::Binary { op, dest, left, right: self.source(right) }
                    }
                };
                self.put_test(less, dest, matches!(cond, Cond::Ge | Cond::UGe));
            }
        }
    }

    fn set_by_equality(&mut self, dest: Temp, Test { cond, left, right }: Test) {
        let difference =
            if right.as_int() == Some(0) { left } else { self.binary(left, BinOp::Sub, right) };
        let (dest, source) = (dest.into(), self.source(difference));
        self.put(if cond == Cond::Eq {
            Inst::Immediate { op: Immediate::LessUnsigned, dest, source, value: 1 }
        } else {
            Inst::Binary {
                op: Binary::LessUnsigned,
                dest,
                left: Virtual::Real(ZERO),
                right: source,
            }
        });
    }

    fn set_by_floats(&mut self, dest: Temp, test: Test) {
        let test = if matches!(test.cond, Cond::Gt | Cond::Ge) { test.swapped() } else { test };
        let (single, double) = match test.cond {
            Cond::Lt => (Binary::LessSingle, Binary::LessDouble),
            Cond::Le => (Binary::LessOrEqualSingle, Binary::LessOrEqualDouble),
            _ => (Binary::EqualSingle, Binary::EqualDouble),
        };
        let op = if self.ty(test.left) == Ty::F32 { single } else { double };
        let (dest, left, right) = (dest.into(), self.reg(test.left), self.reg(test.right));
        self.put_test(Inst::Binary { op, dest, left, right }, dest, test.cond == Cond::Ne);
    }

    /// Adds an instruction that leaves 1 or 0 in `dest`, and perhaps one that negates that.
    fn put_test(&mut self, test: Inst<Virtual>, dest: Virtual, is_negated: bool) {
        if is_negated {
            self.put_all(&[
                test,
                Inst::Immediate { op: Immediate::Xor, dest, source: dest, value: 1 },
            ]);
        } else {
            self.put(test);
        }
    }
}
