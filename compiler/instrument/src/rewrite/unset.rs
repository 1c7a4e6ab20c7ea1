//! Follows which bits of each value are unset, and stops where one of them would decide something.
//!
//! Masks and shifts are followed exactly, so bit-fields and flags can be set one at a time.

use svc_check::protocol::Check;
use svc_ir::{BinOp, Op, Operand, Ty, UnOp, Width};

use super::Rewriter;

pub fn shadow_type(ty: Ty) -> Ty {
    if ty.bytes() == 4 { Ty::I32 } else { Ty::I64 }
}

pub fn shadow_width(width: Width) -> Width {
    if width.is_float() { shadow_type(width.ty()).width() } else { width }
}

impl Rewriter<'_> {
    pub(super) fn shadow(&self, value: Operand) -> Operand {
        let shadow = self.facts(value).shadow.filter(|&shadow| !self.is_cleared(shadow));
        shadow.unwrap_or(Operand::zero(shadow_type(self.func.ty(value))))
    }

    fn is_cleared(&self, shadow: Operand) -> bool {
        let checked_in = shadow.as_temp().and_then(|temp| self.cleared.get(&temp));
        checked_in.is_some_and(|&block| self.dominators.dominates(block, self.origin))
    }

    /// A shadow that is zero only if all of these values are set.
    pub(super) fn joint_shadow(&mut self, values: &[Operand]) -> Operand {
        let mut joint = Operand::I32(0);
        for &value in values {
            let mut shadow = self.shadow(value);
            if shadow.as_int() != Some(0) && self.func.ty(shadow) != self.func.ty(joint) {
                [joint, shadow] = [joint, shadow].map(|it| {
                    if self.func.ty(it) == Ty::I32 {
                        self.derived(UnOp::Zext, it, Ty::I64)
                    } else {
                        it
                    }
                });
            }
            if shadow.as_int() != Some(0) {
                joint = self.union(joint, shadow);
            }
        }
        joint
    }

    pub(super) fn require_set(&mut self, values: &[Operand], check: Check) {
        let joint = self.joint_shadow(values);
        self.rarely(&[self.is_not_zero(joint)], |this| this.fail_plainly(check));
        let mut pending = vec![joint];
        while let Some(shadow) = pending.pop() {
            if let Some(temp) = shadow.as_temp().filter(|_| !self.is_cleared(shadow)) {
                self.cleared.insert(temp, self.origin);
                pending.extend(self.sources.get(&temp).into_iter().flatten());
            }
        }
    }

    /// Notes that `shadow` is zero only if its `sources` are.
    fn implying(&mut self, shadow: Operand, sources: [Operand; 2]) -> Operand {
        if let Some(temp) = shadow.as_temp().filter(|_| !sources.contains(&shadow)) {
            self.sources.insert(temp, sources);
        }
        shadow
    }

    fn union(&mut self, one: Operand, other: Operand) -> Operand {
        let both = if one == other { one } else { self.binary(one, BinOp::Or, other) };
        self.implying(both, [one, other])
    }

    /// `op` must lose none of the shadow's bits.
    fn derived(&mut self, op: UnOp, shadow: Operand, ty: Ty) -> Operand {
        let result = self.unary(op, shadow, ty);
        self.implying(result, [shadow; 2])
    }

    /// The shadow of a value of type `ty` that is wholly unset if any of these is at all.
    pub(super) fn spread(&mut self, values: &[Operand], ty: Ty) -> Operand {
        let (joint, ty) = (self.joint_shadow(values), shadow_type(ty));
        let result =
            self.select(self.is_not_zero(joint), Operand::from_bits(ty, -1), Operand::zero(ty));
        self.implying(result, [joint; 2])
    }

    /// The shadow of a pure operation's result. `values` are its first two operands as the program
    /// sees them.
    pub(super) fn shadow_of(&mut self, op: &Op, values: [Operand; 2], ty: Ty) -> Operand {
        match *op {
            Op::Unary(op, value) => {
                let shadow = self.shadow(value);
                match op {
                    UnOp::Sext | UnOp::Zext | UnOp::ByteSwap => self.derived(op, shadow, ty),
                    UnOp::Sext8 | UnOp::Sext16 | UnOp::Trunc => self.unary(op, shadow, ty),
                    UnOp::Neg | UnOp::Not | UnOp::Abs | UnOp::Bitcast | UnOp::Expose => shadow,
                    _ => self.spread(&[value], ty),
                }
            }
            Op::Binary { op: op @ (BinOp::And | BinOp::Or), left, right, .. } => {
                self.masked([self.shadow(left), self.shadow(right)], values, op)
            }
            Op::Binary { op, left, right, .. } if op.is_shift() => {
                let (moved, by_count) =
                    (self.binary(self.shadow(left), op, right), self.spread(&[right], ty));
                self.union(moved, by_count)
            }
            Op::Binary { left, right, .. } => self.union(self.shadow(left), self.shadow(right)),
            Op::Compare(test) => {
                let spread = self.spread(&[test.left, test.right], ty);
                let low = self.binary(spread, BinOp::And, Operand::I32(1));
                self.implying(low, [spread; 2])
            }
            _ => {
                let mut operands = Vec::new();
                op.for_each_operand(|operand| operands.push(operand));
                self.spread(&operands, ty)
            }
        }
    }

    /// A set 0 decides an `&` alone, and a set 1 decides an `|`.
    fn masked(&mut self, shadows: [Operand; 2], values: [Operand; 2], op: BinOp) -> Operand {
        let ty = self.func.ty(values[0]);
        let mut result = self.binary(shadows[0], BinOp::And, shadows[1]);
        for (shadow, other) in [(shadows[0], values[1]), (shadows[1], values[0])] {
            if shadow.as_int() != Some(0) {
                let undeciding =
                    if op == BinOp::And { other } else { self.unary(UnOp::Not, other, ty) };
                let surviving = self.binary(shadow, BinOp::And, undeciding);
                result = self.binary(result, BinOp::Or, surviving);
            }
        }
        result
    }
}
