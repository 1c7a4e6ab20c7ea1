//! The rules for `+`, `-`, `*` and division.

use svc_ir::{BinOp, Op, Operand, Ty, UnOp};

use super::Simplifier;

impl Simplifier<'_> {
    pub(super) fn binary(
        &mut self,
        op: BinOp,
        left: Operand,
        right: Operand,
        no_wrap: bool,
        ty: Ty,
    ) -> Option<Op> {
        if op.is_commutative() && left.as_bits().is_some() && right.as_bits().is_none() {
            return Some(Op::Binary { op, left: right, right: left, no_wrap });
        }
        match op {
            _ if ty.is_float() => self.floating(op, left, right, ty),
            BinOp::Add => self.add(left, right, no_wrap, ty),
            BinOp::Sub => self.subtract(left, right, no_wrap, ty),
            BinOp::Mul => self.multiply(left, right.as_int()?, no_wrap, ty),
            BinOp::Div | BinOp::Rem | BinOp::UDiv | BinOp::URem => self.divide(op, left, right, ty),
            BinOp::And | BinOp::Or | BinOp::Xor => self.logical(op, left, right, ty),
            BinOp::Shl | BinOp::Shr | BinOp::UShr | BinOp::Rotl => self.shift(op, left, right, ty),
            BinOp::MulHigh | BinOp::UMulHigh => {
                (right == Operand::I64(0)).then_some(Op::Copy(right))
            }
        }
    }

    fn add(&mut self, left: Operand, right: Operand, no_wrap: bool, ty: Ty) -> Option<Op> {
        if let Some(constant) = right.as_int() {
            if constant == 0 {
                return Some(Op::Copy(left));
            }
            if let Some((base, inner)) = self.with_constant(left, BinOp::Add) {
                let sum = Operand::from_bits(ty, inner.wrapping_add(constant));
                let no_wrap = no_wrap
                    && self.cannot_wrap(left)
                    && sum.as_int() == inner.checked_add(constant);
                return Some(Op::Binary { op: BinOp::Add, left: base, right: sum, no_wrap });
            }
        }
        [(left, right), (right, left)].into_iter().find_map(|(one, other)| {
            if let Some(negated) = self.as_unary(one, UnOp::Neg) {
                return Some(Op::binary(other, BinOp::Sub, negated));
            }
            match self.as_binary(one, BinOp::Sub) {
                Some((minuend, subtrahend)) if subtrahend == other => Some(Op::Copy(minuend)),
                Some((minuend, subtrahend))
                    if let (Some(a), Some(b)) = (minuend.as_int(), other.as_int()) =>
                {
                    Some(Op::binary(
                        Operand::from_bits(ty, a.wrapping_add(b)),
                        BinOp::Sub,
                        subtrahend,
                    ))
                }
                _ => self.rotation(one, other, ty, false),
            }
        })
    }

    fn subtract(&mut self, left: Operand, right: Operand, no_wrap: bool, ty: Ty) -> Option<Op> {
        if let Some(constant) = right.as_int() {
            let negated = Operand::from_bits(ty, constant.wrapping_neg());
            return Some(Op::Binary {
                op: BinOp::Add,
                left,
                right: negated,
                no_wrap: no_wrap && negated != right,
            });
        }
        if left == right {
            return Some(Op::Copy(Operand::zero(ty)));
        }
        if left == Operand::zero(ty) {
            return Some(Op::Unary(UnOp::Neg, right));
        }
        if let Some(negated) = self.as_unary(right, UnOp::Neg) {
            return Some(Op::binary(left, BinOp::Add, negated));
        }
        match (self.as_binary(left, BinOp::Add), self.as_binary(right, BinOp::Sub)) {
            (Some((a, b)), _) if a == right || b == right => {
                Some(Op::Copy(if a == right { b } else { a }))
            }
            (_, Some((a, b))) if a == left => Some(Op::Copy(b)),
            _ => None,
        }
    }

    fn multiply(&mut self, value: Operand, factor: i64, no_wrap: bool, ty: Ty) -> Option<Op> {
        match factor {
            0 => return Some(Op::Copy(Operand::zero(ty))),
            1 => return Some(Op::Copy(value)),
            -1 => return Some(Op::Unary(UnOp::Neg, value)),
            _ => {}
        }
        let (base, inner) = self.with_constant(value, BinOp::Mul)?;
        let product = Operand::from_bits(ty, inner.wrapping_mul(factor));
        let no_wrap =
            no_wrap && self.cannot_wrap(value) && product.as_int() == inner.checked_mul(factor);
        Some(Op::Binary { op: BinOp::Mul, left: base, right: product, no_wrap })
    }

    fn divide(&mut self, op: BinOp, left: Operand, right: Operand, ty: Ty) -> Option<Op> {
        let power = right.as_uint().filter(|divisor| divisor.is_power_of_two()).map(u64::ilog2);
        let is_unsigned =
            self.bits(left).is_non_negative(ty) && self.bits(right).is_non_negative(ty);
        Some(match (op, power) {
            (BinOp::Div, Some(0)) => Op::Copy(left),
            (BinOp::Rem, Some(0)) => Op::Copy(Operand::zero(ty)),
            (BinOp::Div, _) if is_unsigned => Op::binary(left, BinOp::UDiv, right),
            (BinOp::Rem, _) if is_unsigned => Op::binary(left, BinOp::URem, right),
            (BinOp::UDiv, Some(power)) => Op::binary(left, BinOp::UShr, Operand::I32(power as i32)),
            (BinOp::URem, Some(power)) => {
                Op::binary(left, BinOp::And, Operand::from_bits(ty, !(-1 << power)))
            }
            _ => return None,
        })
    }

    /// Only the rules that give the same bits, but for those of a NaN.
    fn floating(&mut self, op: BinOp, left: Operand, right: Operand, ty: Ty) -> Option<Op> {
        let constant = |value: f64| {
            if ty == Ty::F32 { Operand::f32(value as f32) } else { Operand::f64(value) }
        };
        match (op, right.as_float()) {
            (BinOp::Mul | BinOp::Div, Some(1.0)) => Some(Op::Copy(left)),
            (BinOp::Mul | BinOp::Div, Some(-1.0)) => Some(Op::Unary(UnOp::Neg, left)),
            (BinOp::Sub, _) if right == Operand::zero(ty) => Some(Op::Copy(left)),
            (BinOp::Div, Some(divisor)) => {
                const FRACTION: u64 = (1 << 52) - 1;
                let has_exact_inverse =
                    divisor.to_bits() & FRACTION == 0 && (1e-30..1e30).contains(&divisor.abs());
                has_exact_inverse.then(|| Op::binary(left, BinOp::Mul, constant(1.0 / divisor)))
            }
            (BinOp::Add, _) => {
                self.as_unary(right, UnOp::Neg).map(|negated| Op::binary(left, BinOp::Sub, negated))
            }
            (BinOp::Sub, _) => {
                self.as_unary(right, UnOp::Neg).map(|negated| Op::binary(left, BinOp::Add, negated))
            }
            _ => None,
        }
    }
}
