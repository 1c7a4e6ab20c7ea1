//! The builtins that count and swap bits, and those that detect overflow.

use svc_ir::{Operand, Ty, UnOp};

use super::Use;
use crate::ast::BinaryOp::{
    self, Add, And, Eq, Less, LogicalOr, Mul, NotEq, Or, Shl, Shr, Sub, Xor,
};
use crate::builtins::integer::{Builtin, look_up};
use crate::check::{Checked, Checker};
use crate::globals::SUPPORT_PREFIX;
use crate::hir::{Expr, ExprKind, Primitive};
use crate::types::{Integer, Qualifiers, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn integer_builtin(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        match look_up(call.name).expect("the name is of this family") {
            Builtin::Count(name, ty) => {
                self.typed(call, [ty]).map(|[value]| self.count_bits(name, value))
            }
            Builtin::ByteSwap(ty) => self.typed(call, [ty]).map(|[value]| self.swap_bytes(value)),
            Builtin::Overflow(op, ty) => {
                let pointer = self.types.pointer_to(ty.unwrap_or(Type::VOID));
                let [left, right, result] = if let Some(ty) = ty {
                    self.typed(call, [ty, ty, pointer])?
                } else {
                    self.exactly(call)?
                };
                let Some(ty) = self
                    .types
                    .pointee(result.ty)
                    .filter(|&ty| !ty.has(Qualifiers::CONST) && !ty.is(Type::BOOL))
                else {
                    return self.fail(
                        result.pos,
                        "this must point to the integer that receives the result",
                    );
                };
                let mut effects = Vec::new();
                let (wrapped, overflows) =
                    self.checked_arithmetic(op, left, right, ty, &mut effects)?;
                let target = self.dereference(result, call.pos)?;
                effects.push(self.store(target, wrapped));
                Ok(self.after(&effects, overflows))
            }
            Builtin::OverflowPredicate(op) => {
                let [left, right, example] = self.exactly(call)?;
                let mut effects = Vec::new();
                let (_, overflows) =
                    self.checked_arithmetic(op, left, right, example.ty, &mut effects)?;
                Ok(self.ignoring(&[example], self.after(&effects, overflows)))
            }
        }
    }

    /// `op` on an integer of 32 or 64 bits. As in gcc, the zeros of the constant 0 are all of its
    /// bits.
    fn bit_operation(&self, op: UnOp, value: Expr<'a>) -> Expr<'a> {
        let Some(constant) = value.as_int() else {
            return Expr {
                kind: ExprKind::Primitive(Primitive::Unary(op), self.slice(&[value])),
                ..value
            };
        };
        let ty = if self.types.size(value.ty) == Some(8) { Ty::I64 } else { Ty::I32 };
        let result = svc_ir::eval::unary(op, Operand::from_bits(ty, constant as i64), ty)
            .and_then(Operand::as_uint);
        Expr::int(result.unwrap_or(ty.bits().into()).into(), value.ty, value.pos)
    }

    fn with_int(&mut self, op: BinaryOp, left: Expr<'a>, right: i128) -> Expr<'a> {
        self.real_binary(op, left, Expr::int(right, Type::INT, left.pos))
    }

    fn count_bits(&mut self, name: &str, value: Expr<'a>) -> Expr<'a> {
        let count = match name {
            "clz" => self.bit_operation(UnOp::Clz, value),
            "ctz" => self.bit_operation(UnOp::Ctz, value),
            "popcount" => self.bit_operation(UnOp::Popcount, value),
            "parity" => self.with_int(And, self.bit_operation(UnOp::Popcount, value), 1),
            "ffs" => self.with_shared([value], |this, [value]| {
                let (is_zero, position) = (
                    this.with_int(Eq, value, 0),
                    this.with_int(Add, this.bit_operation(UnOp::Ctz, value), 1),
                );
                this.select(is_zero, value, position)
            }),
            // The highest bit that differs from the one above it ends the run of sign bits.
            _ => self.with_shared([value], |this, [value]| {
                let bits = this.convert(
                    value,
                    if this.types.size(value.ty) == Some(8) { Type::ULONG } else { Type::UINT },
                );
                let doubled = this.with_int(Shl, bits, 1);
                let doubled = this.convert(doubled, value.ty);
                let changes = this.with_int(Or, this.arithmetic(Xor, value, doubled), 1);
                this.bit_operation(UnOp::Clz, changes)
            }),
        };
        self.convert(count, Type::INT)
    }

    fn swap_bytes(&mut self, value: Expr<'a>) -> Expr<'a> {
        match value.ty.unqualified() {
            Type::USHORT => {
                let widened = self.convert(value, Type::UINT);
                let swapped = self.with_int(Shr, self.bit_operation(UnOp::ByteSwap, widened), 16);
                self.convert(swapped, Type::USHORT)
            }
            Type::UINT128 => self.with_shared([value], |this, [value]| {
                let [low, high] = [this.with_int(Shr, value, 64), value].map(|half| {
                    let half = this.convert(half, Type::ULONG);
                    this.convert(this.bit_operation(UnOp::ByteSwap, half), Type::UINT128)
                });
                let high = this.with_int(Shl, high, 64);
                this.arithmetic(Or, high, low)
            }),
            _ => self.bit_operation(UnOp::ByteSwap, value),
        }
    }

    /// The result reduced to `ty`, and whether that changed it. Both may be used after `effects`.
    fn checked_arithmetic(
        &mut self,
        op: BinaryOp,
        left: Expr<'a>,
        right: Expr<'a>,
        ty: Type,
        effects: &mut Vec<Expr<'a>>,
    ) -> Checked<(Expr<'a>, Expr<'a>)> {
        let [Some(a), Some(b), Some(result)] =
            [left.ty, right.ty, ty].map(|ty| self.types.integer(ty))
        else {
            return self
                .fail(left.pos, "the operands and the result of this builtin must be integers");
        };
        let magnitude_bits =
            |integer: Integer| u32::from(integer.bits) - u32::from(integer.is_signed);
        let needed = if op == Mul {
            u32::from(a.bits) + u32::from(b.bits)
        } else {
            magnitude_bits(a).max(magnitude_bits(b)) + 2
        };
        let is_natural = !a.is_signed && !b.is_signed && op != Sub;
        let exact_type = match (needed, is_natural) {
            (..=64, true) => Type::ULONG,
            (..=64, false) => Type::LONG,
            (..=128, true) => Type::UINT128,
            (..=128, false) => Type::INT128,
            _ => {
                return Ok(self.checked_wide_arithmetic(
                    op,
                    [(left, a), (right, b)],
                    ty,
                    result,
                    effects,
                ));
            }
        };
        let (left, right) = (self.convert(left, exact_type), self.convert(right, exact_type));
        let exact = self.shared(self.arithmetic(op, left, right), effects);
        let wrapped = self.convert(exact, ty);
        let back = self.convert(wrapped, exact_type);
        let mut overflows = self.compare(NotEq, back, exact);
        // A change of sign alone survives the way back.
        if result.is_signed == is_natural {
            let is_negative = self.with_int(Less, if is_natural { wrapped } else { exact }, 0);
            overflows = self.logical(LogicalOr, overflows, is_negative);
        }
        Ok((wrapped, self.convert(overflows, Type::BOOL)))
    }

    /// No type holds the exact result, so a support routine decides.
    fn checked_wide_arithmetic(
        &mut self,
        op: BinaryOp,
        operands: [(Expr<'a>, Integer); 2],
        ty: Type,
        result: Integer,
        effects: &mut Vec<Expr<'a>>,
    ) -> (Expr<'a>, Expr<'a>) {
        let pos = operands[0].0.pos;
        let int = |value: i128| Expr::int(value, Type::INT, pos);
        let [(left, left_sign), (right, right_sign)] = operands.map(|(value, integer)| {
            let value = self.convert(value, Type::UINT128);
            (self.shared(value, effects), int(integer.is_signed.into()))
        });
        let symbol = int(op.spelling().as_bytes()[0].into());
        let arguments = [
            symbol,
            left,
            left_sign,
            right,
            right_sign,
            int(result.bits.into()),
            int(result.is_signed.into()),
        ];
        let overflows = self.routine_call(
            &format!("{SUPPORT_PREFIX}overflow_check"),
            Type::BOOL,
            &arguments,
            pos,
        );
        (self.convert(self.arithmetic(op, left, right), ty), overflows)
    }
}
