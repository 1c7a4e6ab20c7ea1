//! Arithmetic and conversions on integers, pointers and floating numbers.

use svc_ir::{BinOp, Intrinsic, Op, Operand, Ty, UnOp};

use super::{Class, Lowerer, NOTHING, holder_of};
use crate::ast::BinaryOp;
use crate::hir::{Expr, ExprKind};
use crate::types::{Integer, Type};

pub fn operator(op: BinaryOp, is_signed: bool) -> BinOp {
    match (op, is_signed) {
        (BinaryOp::Add, _) => BinOp::Add,
        (BinaryOp::Sub, _) => BinOp::Sub,
        (BinaryOp::Mul, _) => BinOp::Mul,
        (BinaryOp::Div, true) => BinOp::Div,
        (BinaryOp::Div, false) => BinOp::UDiv,
        (BinaryOp::Rem, true) => BinOp::Rem,
        (BinaryOp::Rem, false) => BinOp::URem,
        (BinaryOp::And, _) => BinOp::And,
        (BinaryOp::Or, _) => BinOp::Or,
        (BinaryOp::Xor, _) => BinOp::Xor,
        (BinaryOp::Shl, _) => BinOp::Shl,
        (BinaryOp::Shr, true) => BinOp::Shr,
        (BinaryOp::Shr, false) => BinOp::UShr,
        _ => unreachable!("'{}' is not arithmetic", op.spelling()),
    }
}

impl<'a> Lowerer<'a, '_> {
    /// A negation, complement or binary operation.
    pub(super) fn arithmetic(&mut self, expr: &Expr<'a>) -> Operand {
        match (expr.kind, self.class(expr.ty)) {
            (_, Class::Wide(_)) => self.wide_value(expr),
            // A distance points nowhere, so its ends need not be exposed.
            (ExprKind::Binary(BinaryOp::Sub, left, right), class)
                if let (Some(left), Some(right)) =
                    (self.exposed_address(left), self.exposed_address(right)) =>
            {
                let (left, right) = (self.value(left), self.value(right));
                if self.is_checked() {
                    self.binary(left, BinOp::Sub, right)
                } else {
                    self.apply(BinaryOp::Sub, left, right, class)
                }
            }
            (ExprKind::Binary(op, left, right), class) => {
                let (left, right) = (self.value(left), self.value(right));
                self.point_at(expr.pos);
                self.apply(op, left, right, class)
            }
            // As a subtraction, it is tested for overflow.
            (ExprKind::Negate(operand), class @ Class::Int(integer)) if self.is_checked() => {
                let value = self.value(operand);
                self.point_at(expr.pos);
                self.apply(BinaryOp::Sub, Operand::zero(holder_of(integer)), value, class)
            }
            (ExprKind::Negate(operand), Class::Quad) => {
                let value = self.value(operand);
                self.quad_negation(value)
            }
            (ExprKind::Negate(operand), Class::LongDouble) => {
                let value = self.value(operand);
                self.long_double(Intrinsic::LdNeg, &[value])
            }
            (ExprKind::Negate(operand) | ExprKind::Complement(operand), class) => {
                let op = if let ExprKind::Negate(_) = expr.kind { UnOp::Neg } else { UnOp::Not };
                let value = self.value(operand);
                let result = self.unary(op, value, self.func.ty(value));
                if let Class::Int(integer) = class { self.narrow(result, integer) } else { result }
            }
            _ => unreachable!("only these are arithmetic"),
        }
    }

    /// The pointer that an expression converts to an integer that holds all of it.
    fn exposed_address(&self, expr: &Expr<'a>) -> Option<&'a Expr<'a>> {
        let ExprKind::Convert(operand) = expr.kind else { return None };
        let is_pointer = |ty: Type| self.types.pointee(ty).is_some();
        if !is_pointer(operand.ty) || is_pointer(expr.ty) {
            return None;
        }
        matches!(self.class(expr.ty), Class::Int(integer) if integer.bits == 64).then_some(operand)
    }

    fn apply(&mut self, op: BinaryOp, left: Operand, right: Operand, class: Class) -> Operand {
        match (class, op) {
            (Class::Int(integer), _) => {
                if op.is_shift() {
                    self.mark_shift(op, left, right, integer);
                }
                let (op, ty) = (operator(op, integer.is_signed), holder_of(integer));
                let can_overflow = matches!(op, BinOp::Add | BinOp::Sub | BinOp::Mul);
                let no_wrap = can_overflow
                    && integer.is_signed
                    && !self.wraps
                    && u32::from(integer.bits) == ty.bits();
                let result = self.emit(ty, Op::Binary { op, left, right, no_wrap });
                self.narrow(result, integer)
            }
            (Class::Quad, _) => self.quad_binary(op, left, right),
            (Class::LongDouble, BinaryOp::Add) => {
                self.long_double(Intrinsic::LdAdd, &[left, right])
            }
            (Class::LongDouble, BinaryOp::Sub) => {
                self.long_double(Intrinsic::LdSub, &[left, right])
            }
            (Class::LongDouble, BinaryOp::Mul) => {
                self.long_double(Intrinsic::LdMul, &[left, right])
            }
            (Class::LongDouble, _) => self.long_double(Intrinsic::LdDiv, &[left, right]),
            _ => self.binary(left, operator(op, true), right),
        }
    }

    fn long_double(&mut self, intrinsic: Intrinsic, operands: &[Operand]) -> Operand {
        let result = self.scratch(Type::LONG_DOUBLE);
        self.intrinsic(intrinsic, &[&[result], operands].concat());
        result
    }

    /// Extends the low `integer.bits` bits of `value` through its temporary.
    pub(super) fn narrow(&mut self, value: Operand, integer: Integer) -> Operand {
        let ty = self.func.ty(value);
        let unused = ty.bits() - u32::from(integer.bits);
        match (integer.bits, integer.is_signed) {
            _ if unused == 0 => value,
            (8, true) => self.unary(UnOp::Sext8, value, ty),
            (16, true) => self.unary(UnOp::Sext16, value, ty),
            (_, true) => {
                let raised = self.shift(value, BinOp::Shl, unused);
                self.shift(raised, BinOp::Shr, unused)
            }
            (bits, false) => {
                self.binary(value, BinOp::And, Operand::from_bits(ty, ((1u64 << bits) - 1) as i64))
            }
        }
    }

    pub(super) fn convert_integer(
        &mut self,
        value: Operand,
        from: Integer,
        to: Integer,
    ) -> Operand {
        let value = match (holder_of(from), holder_of(to)) {
            (Ty::I32, Ty::I64) => {
                self.unary(if from.is_signed { UnOp::Sext } else { UnOp::Zext }, value, Ty::I64)
            }
            (Ty::I64, Ty::I32) => self.unary(UnOp::Trunc, value, Ty::I32),
            _ => value,
        };
        if to.includes(from) { value } else { self.narrow(value, to) }
    }

    /// `conversion` converts `operand`.
    pub(super) fn conversion(&mut self, operand: &Expr<'a>, conversion: &Expr<'a>) -> Operand {
        let (from, to) = (self.class(operand.ty), self.class(conversion.ty));
        match (from, to) {
            (_, Class::Void) => {
                self.effect(operand);
                return NOTHING;
            }
            (_, Class::Wide(_)) => return self.wide_value(conversion),
            (_, Class::Quad) => return self.convert_to_quad(operand),
            (Class::Quad, _) => return self.convert_from_quad(operand, conversion.ty),
            (Class::Wide(_), _) => return self.convert_wide(operand, conversion.ty),
            _ => {}
        }
        let value = self.value(operand);
        let long = |is_signed| Integer::of_width(64, is_signed);
        // Every integer type but this one fits in a signed one of 64 bits.
        let is_full_unsigned = |integer: Integer| !long(true).includes(integer);
        match (from, to) {
            // What is converted to `_Bool` is already 0 or 1.
            (Class::Int(_), Class::Int(_))
                if self.types.underlying(conversion.ty) == Type::BOOL =>
            {
                value
            }
            (Class::Int(_), Class::Int(_)) if self.exposed_address(conversion).is_some() => {
                self.unary(UnOp::Expose, value, Ty::I64)
            }
            (Class::Int(from), Class::Int(to))
                if self.forgets_bounds(operand.ty, conversion.ty) =>
            {
                let pointer = self.convert_integer(value, from, to);
                self.intrinsic(Intrinsic::CheckWhole, &[pointer])
            }
            (Class::Int(from), Class::Int(to)) => self.convert_integer(value, from, to),
            (Class::Int(from), Class::Float(ty)) => {
                let is_unsigned = !from.is_signed && u32::from(from.bits) == holder_of(from).bits();
                self.unary(
                    if is_unsigned { UnOp::UintToFloat } else { UnOp::IntToFloat },
                    value,
                    ty,
                )
            }
            (Class::Float(_), Class::Int(to)) => {
                self.mark_conversion(value, to, conversion.pos);
                let via = if Integer::of_width(32, true).includes(to) {
                    Integer::of_width(32, true)
                } else {
                    long(true)
                };
                let op = if is_full_unsigned(to) { UnOp::FloatToUint } else { UnOp::FloatToInt };
                let whole = self.unary(op, value, holder_of(via));
                self.convert_integer(whole, via, to)
            }
            (Class::Float(from), Class::Float(to)) if from != to => {
                self.unary(UnOp::FloatToFloat, value, to)
            }
            (Class::Int(from), Class::LongDouble) => {
                let value = self.convert_integer(value, from, long(from.is_signed));
                self.long_double(
                    if is_full_unsigned(from) {
                        Intrinsic::LdFromUint
                    } else {
                        Intrinsic::LdFromInt
                    },
                    &[value],
                )
            }
            (Class::LongDouble, Class::Int(to)) => {
                let whole = self.intrinsic(
                    if is_full_unsigned(to) { Intrinsic::LdToUint } else { Intrinsic::LdToInt },
                    &[value],
                );
                self.convert_integer(whole, long(true), to)
            }
            (Class::Float(from), Class::LongDouble) => {
                let value = if from == Ty::F32 {
                    self.unary(UnOp::FloatToFloat, value, Ty::F64)
                } else {
                    value
                };
                self.long_double(Intrinsic::LdFromF64, &[value])
            }
            (Class::LongDouble, Class::Float(Ty::F32)) => {
                self.intrinsic(Intrinsic::LdToF32, &[value])
            }
            (Class::LongDouble, Class::Float(_)) => self.intrinsic(Intrinsic::LdToF64, &[value]),
            _ => value,
        }
    }
}
