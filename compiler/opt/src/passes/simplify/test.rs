//! The rules for comparisons, and for the selects and branches that hold one.

use svc_ir::{BinOp, Cond, Op, Operand, Select, Test, Ty, UnOp};

use super::{Expr, MOST_REWRITES, Simplifier};
use crate::analysis::implication::decide;
use svc_ir::bits::mask;

impl Simplifier<'_> {
    pub(super) fn compare(&mut self, test: Test) -> Option<Op> {
        let (simpler, is_inverted) = self.simplified_test(test);
        if is_inverted {
            return None;
        }
        let is_boolean = self.ty(simpler.left) == Ty::I32 && self.bits(simpler.left).ones == 1;
        if is_boolean && (simpler.cond, simpler.right) == (Cond::Ne, Operand::I32(0)) {
            return Some(Op::Copy(simpler.left));
        }
        (simpler != test).then_some(Op::Compare(simpler))
    }

    pub(super) fn select(&mut self, select: Select, ty: Ty) -> Option<Op> {
        let (test, is_inverted) = self.simplified_test(select.test);
        let (then, otherwise) = if is_inverted {
            (select.otherwise, select.then)
        } else {
            (select.then, select.otherwise)
        };
        if then == otherwise {
            return Some(Op::Copy(then));
        }
        let can_negate = self.ty(test.left).is_int();
        let step = |from: Operand, to: Operand| {
            from.as_int().zip(to.as_int()).is_some_and(|(from, to)| to.wrapping_sub(from) == 1)
                || self.with_constant(to, BinOp::Add) == Some((from, 1))
        };
        let counted = if step(otherwise, then) {
            Some((test, otherwise))
        } else {
            (can_negate && step(then, otherwise)).then(|| (test.negated(), then))
        };
        if let Some((test, base)) = counted {
            let holds = self.emit(Ty::I32, Op::Compare(test));
            let holds =
                if ty == Ty::I64 { self.emit(ty, Op::Unary(UnOp::Zext, holds)) } else { holds };
            return Some(Op::binary(base, BinOp::Add, holds));
        }
        (test != select.test).then(|| Op::select(test, then, otherwise))
    }

    /// A simpler test, and whether it has the opposite outcome, as it must to negate a comparison
    /// of floats.
    pub(super) fn simplified_test(&mut self, mut test: Test) -> (Test, bool) {
        for _ in 0..MOST_REWRITES {
            match (test.cond, self.expr(test.left), test.right) {
                (Cond::Ne, Expr::Compare(inner), Operand::I32(0)) => test = inner,
                (Cond::Eq, Expr::Compare(inner), Operand::I32(0))
                    if self.ty(inner.left).is_float() =>
                {
                    return (inner, true);
                }
                (Cond::Eq, Expr::Compare(inner), Operand::I32(0)) => test = inner.negated(),
                _ => match self.integer_test(test) {
                    Some(simpler) => test = simpler,
                    None => break,
                },
            }
        }
        (test, false)
    }

    fn integer_test(&mut self, test: Test) -> Option<Test> {
        let Test { left, cond, right } = test;
        let ty = self.ty(left);
        let settled =
            |holds: bool| Test::new(Operand::I32(holds.into()), Cond::Ne, Operand::I32(0));
        if left.as_bits().is_some() {
            return right.as_bits().is_none().then(|| test.swapped());
        }
        if ty.is_float() {
            return None;
        }
        if left == right {
            return Some(settled(matches!(
                cond,
                Cond::Eq | Cond::Le | Cond::Ge | Cond::ULe | Cond::UGe
            )));
        }
        if let Some(narrower) = self.narrower_test(test) {
            return Some(narrower);
        }
        let (constant, bits) = (right.as_int()?, self.bits(left));
        if let Some(holds) = decide(bits.range(ty), cond, constant) {
            return Some(settled(holds));
        }
        let against = |left: Operand, cond: Cond, constant: i64| {
            Some(Test::new(left, cond, Operand::from_bits(ty, constant)))
        };
        match (cond, constant) {
            (Cond::ULt, 1) | (Cond::ULe, 0) => against(left, Cond::Eq, 0),
            (Cond::UGe, 1) | (Cond::UGt, 0) => against(left, Cond::Ne, 0),
            _ if !cond.is_equality() => None,
            _ if constant as u64 & mask(ty.bits()) & !bits.ones != 0 => {
                Some(settled(cond == Cond::Ne))
            }
            _ if bits.ones.is_power_of_two() && constant != 0 => against(left, cond.negated(), 0),
            _ if !self.is_used_once(left) => None,
            _ => match self.expr(left) {
                Expr::Binary { op: BinOp::Sub | BinOp::Xor, left, right, .. } if constant == 0 => {
                    Some(Test::new(left, cond, right))
                }
                Expr::Binary { op: BinOp::Add, left, right, .. } => {
                    against(left, cond, constant.wrapping_sub(right.as_int()?))
                }
                Expr::Binary { op: BinOp::Xor, left, right, .. } => {
                    against(left, cond, constant ^ right.as_int()?)
                }
                // A one-bit field is tested where it lies.
                Expr::Binary { op: BinOp::And, left: field, right, .. }
                    if constant == 0 && self.is_used_once(field) =>
                {
                    let (word, position) = self.with_constant(field, BinOp::UShr)?;
                    let kept =
                        Operand::from_bits(ty, right.as_int()? << (position as u32 % ty.bits()));
                    against(self.emit_binary(word, BinOp::And, kept), cond, 0)
                }
                _ => None,
            },
        }
    }

    /// The same test on the 32-bit values that its operands were extended from.
    fn narrower_test(&self, test: Test) -> Option<Test> {
        let Expr::Unary(extension @ (UnOp::Sext | UnOp::Zext), left) = self.expr(test.left) else {
            return None;
        };
        let constant = test.right.as_int().map(|constant| Operand::I32(constant as i32));
        let fitting = constant
            .filter(|&narrow| svc_ir::eval::unary(extension, narrow, Ty::I64) == Some(test.right));
        let cond = match (extension, test.cond) {
            (UnOp::Zext, Cond::Lt) => Cond::ULt,
            (UnOp::Zext, Cond::Le) => Cond::ULe,
            (UnOp::Zext, Cond::Gt) => Cond::UGt,
            (UnOp::Zext, Cond::Ge) => Cond::UGe,
            (_, cond) => cond,
        };
        Some(Test::new(left, cond, fitting.or(self.as_unary(test.right, extension))?))
    }
}
