//! Instruction selection for tests: branches, results of 1 or 0, and choices between two values.

use svc_ir::{BinOp, Cond, Op, Operand, Select, Temp, Test, Ty};

use super::{Selector, Special, fits};
use crate::instruction::Arg;

impl Selector<'_> {
    pub(super) fn branch(&mut self, test: Test) {
        let (cond, args) = self.compared(test);
        self.special(Special::Branch(cond), args);
    }

    pub(super) fn conditional_move(
        &mut self,
        dest: Temp,
        Select { test, then, otherwise }: Select,
    ) {
        let (cond, [left, right]) = self.compared(test);
        let args =
            [self.def(dest), self.source(then).tie(), self.source(otherwise).tie(), left, right];
        self.special(Special::Select(cond), args);
    }

    /// The same test, on two integer registers.
    fn compared(&mut self, test: Test) -> (Cond, [Arg; 2]) {
        let test = match (test.cond, test.right.as_int()) {
            (Cond::Ne, _) if self.ty(test.left).is_float() => {
                self.outcome(test.negated()).negated()
            }
            _ if self.ty(test.left).is_float() => self.outcome(test),
            (Cond::Lt, Some(1)) => Test::new(test.left, Cond::Le, Operand::I32(0)),
            (Cond::Ge, Some(1)) => Test::new(test.left, Cond::Gt, Operand::I32(0)),
            (Cond::Gt, Some(-1)) => Test::new(test.left, Cond::Ge, Operand::I32(0)),
            (Cond::Le, Some(-1)) => Test::new(test.left, Cond::Lt, Operand::I32(0)),
            _ => test,
        };
        (test.cond, [self.source(test.left), self.source(test.right)])
    }

    fn outcome(&mut self, test: Test) -> Test {
        Test::new(self.compute(Ty::I32, Op::Compare(test)), Cond::Ne, Operand::I32(0))
    }

    pub(super) fn set(&mut self, dest: Temp, test: Test) {
        let is_float = self.ty(test.left).is_float();
        let Test { cond, left, right } = test;
        let template = match cond {
            Cond::Eq if is_float => "feq.%f1 %0,%1,%2",
            Cond::Ne if is_float => "feq.%f1 %0,%1,%2; xori %0,%0,1",
            Cond::Lt if is_float => "flt.%f1 %0,%1,%2",
            Cond::Le if is_float => "fle.%f1 %0,%1,%2",
            Cond::Ge if is_float => "fle.%f1 %0,%2,%1",
            Cond::Gt if is_float => "flt.%f1 %0,%2,%1",
            Cond::Eq | Cond::Ne => {
                let difference = if right.as_int() == Some(0) {
                    left
                } else {
                    self.binary(left, BinOp::Sub, right)
                };
                let args = [self.def(dest), self.source(difference)];
                return self.text(if cond == Cond::Eq { "seqz %0,%1" } else { "snez %0,%1" }, args);
            }
            Cond::Le | Cond::ULe if let Some(bound @ 0..2047) = right.as_int() => {
                let below = if cond == Cond::Le { Cond::Lt } else { Cond::ULt };
                return self.set(
                    dest,
                    Test::new(left, below, Operand::from_bits(self.ty(left), bound + 1)),
                );
            }
            Cond::Gt | Cond::Le | Cond::UGt | Cond::ULe => return self.set(dest, test.swapped()),
            Cond::Lt => "slt%i2 %0,%1,%2",
            Cond::ULt => "slt%i2u %0,%1,%2",
            Cond::Ge => "slt%i2 %0,%1,%2; xori %0,%0,1",
            Cond::UGe => "slt%i2u %0,%1,%2; xori %0,%0,1",
        };
        let right = right
            .as_int()
            .filter(|&number| fits(number))
            .map_or_else(|| self.source(right), Arg::immediate);
        let args = [self.def(dest), self.source(left), right];
        self.text(template, args);
    }
}
