//! The rules for conversions and the other operators with one operand.

use svc_ir::{BinOp, Op, Operand, Ty, UnOp};

use super::{Expr, Simplifier};
use svc_ir::bits::mask;

impl Simplifier<'_> {
    pub(super) fn unary(&mut self, op: UnOp, value: Operand, ty: Ty) -> Option<Op> {
        use UnOp::*;
        let (from, bits) = (self.ty(value), self.bits(value));
        // The extension that the target gets for nothing, of the two that are the same for a
        // non-negative value.
        let free_extension =
            if self.context.arch.description().extends_by_sign { Sext } else { Zext };
        match (op, self.expr(value)) {
            (Neg | Not | ByteSwap | Bitcast, Expr::Unary(inner, original)) if inner == op => {
                Some(Op::Copy(original))
            }
            (Neg, Expr::Binary { op: BinOp::Sub, left, right, .. }) if ty.is_int() => {
                Some(Op::binary(right, BinOp::Sub, left))
            }
            (Sext8 | Sext16, _) => {
                let kept = if op == Sext8 { 8 } else { 16 };
                if bits.signed_width <= kept {
                    Some(Op::Copy(value))
                } else {
                    self.demanded(value, mask(kept)).map(|simpler| Op::Unary(op, simpler))
                }
            }
            (Sext, Expr::Unary(Trunc, wide)) if self.bits(wide).signed_width <= 32 => {
                Some(Op::Copy(wide))
            }
            (Zext, Expr::Unary(Trunc, wide)) if self.bits(wide).ones <= mask(32) => {
                Some(Op::Copy(wide))
            }
            (Sext | Zext, _) if op != free_extension && bits.is_non_negative(from) => {
                Some(Op::Unary(free_extension, value))
            }
            (Trunc, Expr::Unary(Sext | Zext, narrow)) => Some(Op::Copy(narrow)),
            (Trunc, _) => self
                .demanded(value, mask(32))
                .map(|simpler| Op::Unary(Trunc, simpler))
                .or_else(|| self.narrowed(value)),
            (IntToFloat, Expr::Unary(Sext, narrow)) => Some(Op::Unary(op, narrow)),
            (UintToFloat, _) if bits.is_non_negative(from) => Some(Op::Unary(IntToFloat, value)),
            (FloatToFloat, _) if ty == Ty::F32 => self.in_single_precision(value),
            _ => None,
        }
    }

    /// The low half of `wide`, computed in 32 bits, if its operands are 32 bits to begin with.
    fn narrowed(&mut self, wide: Operand) -> Option<Op> {
        use BinOp::*;
        let Expr::Binary { op: op @ (Add | Sub | Mul | And | Or | Xor), left, right, .. } =
            self.expr(wide)
        else {
            return None;
        };
        let narrow = |operand: Operand| match self.expr(operand) {
            Expr::Unary(UnOp::Sext | UnOp::Zext, narrow) => Some(narrow),
            _ => operand.as_int().map(|constant| Operand::I32(constant as i32)),
        };
        Some(Op::binary(narrow(left)?, op, narrow(right)?)).filter(|_| self.is_used_once(wide))
    }

    /// One operation on widened `f32`s, rounded back, is the `f32` operation: `f64` has over twice
    /// the digits.
    fn in_single_precision(&self, wide: Operand) -> Option<Op> {
        let narrow = |operand: Operand| {
            let exact = operand.as_float().filter(|&value| f64::from(value as f32) == value);
            self.as_unary(operand, UnOp::FloatToFloat)
                .or(exact.map(|value| Operand::f32(value as f32)))
        };
        match self.expr(wide) {
            Expr::Unary(UnOp::FloatToFloat, original) => Some(Op::Copy(original)),
            Expr::Unary(op @ (UnOp::Neg | UnOp::Abs | UnOp::Sqrt), value) => {
                Some(Op::Unary(op, narrow(value)?))
            }
            Expr::Binary { op, left, right, .. } if self.is_used_once(wide) => {
                Some(Op::binary(narrow(left)?, op, narrow(right)?))
            }
            _ => None,
        }
    }
}
