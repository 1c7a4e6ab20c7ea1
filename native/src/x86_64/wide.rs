//! Instruction selection for arithmetic that spans two words: products, quotients and carries.

use svc_ir::{BinOp, Cond, Op, Operand, Temp, Test, UnOp};
use svc_isa::Place;
use svc_isa::x86_64::{Alu, DoubleWidth, Inst, RAX, RDX};

use super::forms::{Source, alu, clear, size};
use super::special::Carrying;
use super::{Constraints, Selector, Special};
use crate::instruction::Virtual;

/// The operators whose results one instruction leaves in `rax` and in `rdx`.
const PAIRS: [(BinOp, BinOp); 4] = [
    (BinOp::Mul, BinOp::UMulHigh),
    (BinOp::Mul, BinOp::MulHigh),
    (BinOp::UDiv, BinOp::URem),
    (BinOp::Div, BinOp::Rem),
];

impl Selector<'_> {
    /// Selects one instruction for this quad and its other half, and tells whether it has one.
    pub(super) fn both_halves(
        &mut self,
        dest: Temp,
        op: BinOp,
        left: Operand,
        right: Operand,
    ) -> bool {
        if let Some(later) = self.take_companion(dest) {
            self.double_width(&[(dest, op), later], left, right);
            return true;
        }
        for (low, high) in PAIRS.into_iter().filter(|&(low, high)| op == low || op == high) {
            if self.leave_to_earlier(dest, op, if op == low { high } else { low }, [left, right]) {
                return true;
            }
        }
        false
    }

    /// Each result comes with its operator.
    pub(super) fn double_width(
        &mut self,
        results: &[(Temp, BinOp)],
        left: Operand,
        right: Operand,
    ) {
        let mut constraints = Constraints::new();
        for &(dest, op) in results {
            let is_low = PAIRS.iter().any(|&(low, _)| op == low);
            constraints.fixed_output(dest, if is_low { RAX } else { RDX });
        }
        constraints.fixed_input(self.reg(left), RAX);
        let (size, source) = (size(self.ty(left).width()), self.reg_or_memory(right));
        let inst = |op| Inst::DoubleWidth { op, size, source };
        // The low half of a product is the same with either sign.
        let insts: &[Inst<Virtual>] = match results.iter().find(|&&(_, op)| op != BinOp::Mul) {
            Some((_, BinOp::MulHigh)) => &[inst(DoubleWidth::Imul)],
            Some((_, BinOp::UDiv | BinOp::URem)) => {
                &[clear(Virtual::Real(RDX)), inst(DoubleWidth::Div)]
            }
            Some((_, BinOp::Div | BinOp::Rem)) => {
                &[Inst::SpreadSign(size), inst(DoubleWidth::Idiv)]
            }
            _ => &[inst(DoubleWidth::Mul)],
        };
        self.put_with(constraints, insts);
    }

    /// Selects `value + (a < b)` or `value - (a < b)` of unsigned `a` and `b` by way of the carry flag,
    /// and tells whether it is such a quad.
    pub(super) fn with_carry(
        &mut self,
        dest: Temp,
        op: BinOp,
        value: Operand,
        carry: Operand,
    ) -> bool {
        let Some(test) = self.as_carry(carry) else { return false };
        let (first, second) = match self.sole_definition(value) {
            Some(&Op::Binary { op: inner, left, right, .. })
                if inner == op && self.as_carry(left).or(self.as_carry(right)).is_none() =>
            {
                (left, self.source(right))
            }
            _ => (value, Source::Immediate(0)),
        };
        let (op, width) =
            (if op == BinOp::Add { Alu::Adc } else { Alu::Sbb }, self.ty(dest).width());
        let mut constraints = Constraints::new();
        constraints.result(dest);
        let initial = constraints.tied(self.reg(first));
        let comparison = self.compare_whole(test).map(&mut constraints);
        let inst = constraints.after_copy(alu(op, size(width), Place::Reg(dest.into()), second));
        let carrying = Carrying { comparison, width, initial, inst };
        self.special(Special::WithCarry(Box::new(carrying)), constraints);
        true
    }

    /// The test, turned to "below", if the operand is only that test's result.
    fn as_carry(&self, mut operand: Operand) -> Option<Test> {
        if let &Op::Unary(UnOp::Zext | UnOp::Sext, narrow) = self.sole_definition(operand)? {
            operand = narrow;
        }
        let &Op::Compare(test) = self.sole_definition(operand)? else { return None };
        let test = if test.cond == Cond::UGt { test.swapped() } else { test };
        (test.cond == Cond::ULt && self.ty(test.left).is_int() && test.left.as_temp().is_some())
            .then_some(test)
    }
}
