//! `__int128`, computed in two halves. Division and floating conversions call `support/int128.c`.

use svc_ir::{BinOp, Cond, Mode, Op, Operand, Test, Ty, UnOp, Width};

use super::arithmetic::operator;
use super::{Class, Lowerer};
use crate::ast::BinaryOp;
use crate::hir::{Expr, ExprKind};
use crate::types::{Integer, Type};

/// The low half, then the high one.
type Halves = [Operand; 2];

const ZERO: Operand = Operand::I64(0);

impl<'a> Lowerer<'a, '_> {
    /// Stores the halves in new memory, and gives its address.
    pub(super) fn join(&mut self, halves: Halves) -> Operand {
        let whole = self.scratch(Type::INT128);
        for (half, offset) in halves.into_iter().zip([0, 8]) {
            let access = self.access(whole.into(), offset, Width::I64, Mode::Plain);
            self.push(None, Op::Store(access, half));
        }
        whole
    }

    pub(super) fn halves_at(&mut self, address: Operand) -> Halves {
        [0, 8].map(|offset| {
            let access = self.access(address.into(), offset, Width::I64, Mode::Plain);
            self.emit(Ty::I64, Op::Load(access))
        })
    }

    pub(super) fn wide_value(&mut self, expr: &Expr<'a>) -> Operand {
        let halves = self.halves(expr);
        self.join(halves)
    }

    fn halves(&mut self, expr: &Expr<'a>) -> Halves {
        let integer = self.types.integer(expr.ty).expect("the expression is an `__int128`");
        let [low, high] = match expr.kind {
            ExprKind::Int(value) => {
                return [value, value >> 64].map(|half| Operand::I64(half as i64));
            }
            ExprKind::Convert(operand) => self.widen(operand, expr.ty),
            ExprKind::Complement(operand) => {
                self.halves(operand).map(|half| self.unary(UnOp::Not, half, Ty::I64))
            }
            ExprKind::Negate(operand) => {
                let operand = self.halves(operand);
                self.wide_binary(BinOp::Sub, [ZERO; 2], operand)
            }
            ExprKind::Binary(op, left, count) if op.is_shift() => {
                let (left, count) = (self.halves(left), self.value(count));
                self.wide_shift(operator(op, integer.is_signed), left, count)
            }
            ExprKind::Binary(BinaryOp::Mul, left, right)
                if self.is_signed_word(left) && self.is_signed_word(right) =>
            {
                let (left, right) = (self.halves(left)[0], self.halves(right)[0]);
                [BinOp::Mul, BinOp::MulHigh].map(|op| self.binary(left, op, right))
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.halves(left), self.halves(right));
                self.wide_binary(operator(op, integer.is_signed), left, right)
            }
            _ => {
                let address = self.value(expr);
                self.halves_at(address)
            }
        };
        [low, self.narrow(high, Integer::of_width(integer.bits - 64, integer.is_signed))]
    }

    /// Whether an `__int128` is known to be its low half, extended by its sign.
    fn is_signed_word(&self, expr: &Expr<'a>) -> bool {
        match expr.kind {
            ExprKind::Int(value) => i64::try_from(value).is_ok(),
            ExprKind::Convert(operand) => {
                matches!(self.class(operand.ty), Class::Int(from) if from.is_signed)
            }
            _ => false,
        }
    }

    fn widen(&mut self, operand: &Expr<'a>, ty: Type) -> Halves {
        match self.class(operand.ty) {
            Class::Wide(_) => self.halves(operand),
            Class::Quad => {
                let result = self.convert_from_quad(operand, ty);
                self.halves_at(result)
            }
            Class::Int(from) => {
                let value = self.value(operand);
                let low = self.convert_integer(value, from, Integer::of_width(64, from.is_signed));
                // As in gcc, a pointer is extended by its sign.
                let is_signed = from.is_signed || self.types.is_pointer(operand.ty);
                [low, if is_signed { self.shift(low, BinOp::Shr, 63) } else { ZERO }]
            }
            _ => {
                let value = self.value(operand);
                let result = self.support_call(
                    &format!("int128_from_{}", real_name(self.class(operand.ty))),
                    &[(value, operand.ty)],
                    Type::INT128,
                );
                self.halves_at(result)
            }
        }
    }

    /// Converts an `__int128` to a narrower integer or a floating type.
    pub(super) fn convert_wide(&mut self, operand: &Expr<'a>, ty: Type) -> Operand {
        let halves = self.halves(operand);
        if let Class::Int(to) = self.class(ty) {
            return self.convert_integer(halves[0], Integer::ADDRESS, to);
        }
        let is_signed = self.types.integer(operand.ty).is_some_and(|integer| integer.is_signed);
        let arguments =
            [(self.join(halves), Type::UINT128), (Operand::I32(is_signed.into()), Type::INT)];
        self.support_call(&format!("int128_to_{}", real_name(self.class(ty))), &arguments, ty)
    }

    /// 1 if `left` is below `right`, and otherwise 0.
    fn carry(&mut self, left: Operand, right: Operand) -> Operand {
        let carry = self.emit(Ty::I32, Op::Compare(Test::new(left, Cond::ULt, right)));
        self.unary(UnOp::Zext, carry, Ty::I64)
    }

    fn wide_binary(&mut self, op: BinOp, left: Halves, right: Halves) -> Halves {
        if op.is_division() {
            let arguments = [left, right].map(|halves| (self.join(halves), Type::INT128));
            let name = if matches!(op, BinOp::Div | BinOp::UDiv) { "divide" } else { "remainder" };
            let sign = if matches!(op, BinOp::Div | BinOp::Rem) { "" } else { "_unsigned" };
            let result =
                self.support_call(&format!("int128_{name}{sign}"), &arguments, Type::INT128);
            return self.halves_at(result);
        }
        let low = self.binary(left[0], op, right[0]);
        if op == BinOp::Mul {
            let mut high = self.binary(left[0], BinOp::UMulHigh, right[0]);
            for (a, b) in
                [(left[0], right[1]), (right[0], left[1])].into_iter().filter(|&(_, b)| b != ZERO)
            {
                let product = self.binary(a, op, b);
                high = self.binary(high, BinOp::Add, product);
            }
            return [low, high];
        }
        let high = self.binary(left[1], op, right[1]);
        let carry = match op {
            BinOp::Add => self.carry(low, left[0]),
            BinOp::Sub => self.carry(left[0], right[0]),
            _ => return [low, high],
        };
        [low, self.binary(high, op, carry)]
    }

    /// Bits move from the `source` half into the `target` one.
    fn wide_shift(&mut self, op: BinOp, [low, high]: Halves, count: Operand) -> Halves {
        let (source, target, along, against) = if op == BinOp::Shl {
            (low, high, op, BinOp::UShr)
        } else {
            (high, low, BinOp::UShr, BinOp::Shl)
        };
        let moved = self.binary(source, op, count);
        let filler = if op == BinOp::Shr { self.shift(source, op, 63) } else { ZERO };
        let is_far =
            Test::new(self.binary(count, BinOp::And, Operand::I32(64)), Cond::Ne, Operand::I32(0));
        let [source, target] = if svc_ir::eval::test(is_far) == Some(true) {
            [filler, moved]
        } else {
            // In two steps, since one by 64 would be one by 0.
            let rest = self.unary(UnOp::Not, count, Ty::I32);
            let first_step = self.shift(source, against, 1);
            let rest = self.binary(rest, BinOp::And, Operand::I32(63));
            let (crossing, staying) =
                (self.binary(first_step, against, rest), self.binary(target, along, count));
            let mixed = self.binary(staying, BinOp::Or, crossing);
            [(filler, moved), (moved, mixed)].map(|(far, near)| {
                if count.as_int().is_some() {
                    near
                } else {
                    self.emit(Ty::I64, Op::select(is_far, far, near))
                }
            })
        };
        if op == BinOp::Shl { [source, target] } else { [target, source] }
    }

    pub(super) fn wide_test(
        &mut self,
        op: BinaryOp,
        left: &Expr<'a>,
        right: &Expr<'a>,
        is_signed: bool,
    ) -> Test {
        let (left, right) = (self.halves(left), self.halves(right));
        let [low, high] = [(0, false), (1, is_signed)].map(|(half, is_signed)| {
            self.emit(
                Ty::I32,
                Op::Compare(Test::new(
                    left[half],
                    super::branch::condition(op, is_signed),
                    right[half],
                )),
            )
        });
        let outcome =
            self.emit(Ty::I32, Op::select(Test::new(left[1], Cond::Eq, right[1]), low, high));
        Test::new(outcome, Cond::Ne, Operand::I32(0))
    }
}

fn real_name(class: Class) -> &'static str {
    match class {
        Class::Float(Ty::F32) => "float",
        Class::Float(_) => "double",
        _ => "long_double",
    }
}
