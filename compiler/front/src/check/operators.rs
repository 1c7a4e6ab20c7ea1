//! The arithmetic, comparison, logical and comma operators (C17 6.5.3.3, 6.5.5 to 6.5.14, 6.5.17).

use super::{Checked, Checker};
use crate::ast::{self, BinaryOp, UnaryOp};
use crate::diagnostics::Warning;
use crate::hir::{Expr, ExprKind};
use crate::source::Pos;
use crate::types::{Kind, Type};

/// A chain of operators that grows this tall is cut, with a hidden variable, to bound the depth of
/// the HIR.
const TALLEST_CHAIN: u32 = 200;

pub fn needs_integers(op: BinaryOp) -> bool {
    matches!(
        op,
        BinaryOp::Rem
            | BinaryOp::And
            | BinaryOp::Or
            | BinaryOp::Xor
            | BinaryOp::Shl
            | BinaryOp::Shr
    )
}

impl<'a> Checker<'a, '_> {
    /// A binary operator, with those down its left side.
    pub(super) fn chain(&mut self, mut expr: &ast::Expr<'a>) -> Checked<Expr<'a>> {
        let mut links = bumpalo::collections::Vec::new_in(self.arena);
        while let ast::ExprKind::Binary(op, left, right) = expr.kind {
            links.push((op, left, right, expr.pos));
            expr = left;
        }
        let mut tallest = std::mem::take(&mut self.chain_height);
        let mut value = self.value(expr)?;
        let mut effects = Vec::new();
        for &(op, left, right, pos) in links.iter().rev() {
            value = if op == BinaryOp::Comma {
                self.note_discarded(left, &value);
                effects.push(value);
                tallest = tallest.max(std::mem::take(&mut self.chain_height));
                self.value(right)?
            } else {
                self.warn_of_precedence(op, left, right);
                Expr { pos, ..self.link(op, value, right, pos)? }
            };
            self.chain_height += u32::from(!value.is_constant());
            if self.chain_height > TALLEST_CHAIN && !value.ty.is_void() {
                value = self.shared(value, &mut effects);
                tallest = tallest.max(std::mem::take(&mut self.chain_height));
            }
        }
        self.chain_height = self.chain_height.max(tallest);
        Ok(self.after(&effects, value))
    }

    fn link(
        &mut self,
        op: BinaryOp,
        left: Expr<'a>,
        right: &ast::Expr<'a>,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        if !op.is_logical() {
            let right = self.value(right)?;
            return self.binary(op, left, right, pos);
        }
        let left = self.tested(left)?;
        let is_decided = left.as_int() == Some((op == BinaryOp::LogicalOr).into());
        let right = self.dead_if(is_decided, |this| this.condition(right))?;
        Ok(self.logical(op, left, right))
    }

    /// Any binary operator that evaluates both of its operands for their values.
    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: Expr<'a>,
        right: Expr<'a>,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        use BinaryOp::{Add, Div, Eq, Mul, NotEq, Sub};
        let both = |test: fn(&crate::types::Types, Type) -> bool| {
            test(self.types, left.ty) && test(self.types, right.ty)
        };
        if both(|types, ty| types.is_integer(ty))
            || (both(|types, ty| types.is_real(ty)) && !needs_integers(op))
        {
            self.warn_of_operands(op, &left, &right, pos);
            return Ok(self.real_binary(op, left, right));
        }
        if both(|types, ty| types.is_arithmetic(ty))
            && matches!(op, Add | Sub | Mul | Div | Eq | NotEq)
        {
            return Ok(self.complex_binary(op, left, right));
        }
        match (op, self.types.kind(left.ty), self.types.kind(right.ty)) {
            (Add | Sub, Kind::Pointer(_), Kind::Int(_) | Kind::Enum(_)) => {
                self.pointer_arithmetic(op, left, right, pos)
            }
            (Add, Kind::Int(_) | Kind::Enum(_), Kind::Pointer(_)) => {
                self.pointer_arithmetic(op, right, left, pos)
            }
            (Sub, Kind::Pointer(a), Kind::Pointer(b)) if self.types.are_alike(a, b) => {
                self.pointer_difference(left, right, b, pos)
            }
            (_, Kind::Pointer(_), Kind::Pointer(_) | Kind::Int(_) | Kind::Enum(_))
            | (_, Kind::Int(_) | Kind::Enum(_), Kind::Pointer(_))
                if op.is_comparison() =>
            {
                Ok(self.pointer_comparison(op, left, right, pos))
            }
            (Eq | NotEq, Kind::NullPointer, other) | (Eq | NotEq, other, Kind::NullPointer)
                if matches!(other, Kind::Pointer(_))
                    || (self.is_null_pointer(&left) && self.is_null_pointer(&right)) =>
            {
                Ok(self.pointer_comparison(op, left, right, pos))
            }
            _ if let Some(result) = self.vector_binary(op, left, right) => Ok(result),
            _ => self.fail(
                pos,
                format!(
                    "'{}' cannot apply to {} and {}",
                    op.spelling(),
                    self.show(left.ty),
                    self.show(right.ty)
                ),
            ),
        }
    }

    /// Applies the usual arithmetic conversions, and then `op`.
    pub(super) fn real_binary(
        &mut self,
        op: BinaryOp,
        left: Expr<'a>,
        right: Expr<'a>,
    ) -> Expr<'a> {
        if op.is_shift() {
            let (left, count) = (self.promote(left), self.convert(right, Type::INT));
            return self.arithmetic(op, left, count);
        }
        let ty = self.types.common_real(left.ty, right.ty);
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        if op.is_comparison() {
            self.compare(op, left, right)
        } else {
            self.arithmetic(op, left, right)
        }
    }

    /// The size of what is pointed to, as a `long`. GNU C takes that of `void` and of a function as
    /// 1.
    fn stride(&mut self, pointee: Type, pos: Pos) -> Checked<Expr<'a>> {
        if !self.types.is_complete(pointee)
            && !pointee.is_void()
            && !self.types.is_function(pointee)
        {
            return self.fail(
                pos,
                format!(
                    "cannot do arithmetic on a pointer to incomplete type {}",
                    self.show(pointee)
                ),
            );
        }
        let size = self.size_in_bytes(pointee, pos)?;
        Ok(self.convert(size, Type::LONG))
    }

    pub(super) fn pointer_arithmetic(
        &mut self,
        op: BinaryOp,
        pointer: Expr<'a>,
        index: Expr<'a>,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let stride = self.stride(self.types.pointee(pointer.ty).unwrap_or(Type::VOID), pos)?;
        let index = self.convert(index, Type::LONG);
        let bytes = if stride.as_int() == Some(1) {
            index
        } else {
            self.arithmetic(BinaryOp::Mul, index, stride)
        };
        Ok(self.offset(pointer, if op == BinaryOp::Sub { self.negate(bytes) } else { bytes }))
    }

    fn pointer_difference(
        &mut self,
        left: Expr<'a>,
        right: Expr<'a>,
        pointee: Type,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let stride = self.stride(pointee, pos)?;
        let (left, right) = (self.convert(left, Type::LONG), self.convert(right, Type::LONG));
        let bytes = self.arithmetic(BinaryOp::Sub, left, right);
        match stride.as_int() {
            Some(0) => self.fail(
                pos,
                format!("cannot subtract pointers to {}, whose size is zero", self.show(pointee)),
            ),
            Some(1) => Ok(bytes),
            // The division is exact, so a shift rounds the same way.
            Some(size) if size.count_ones() == 1 => Ok(self.arithmetic(
                BinaryOp::Shr,
                bytes,
                Expr::int(size.ilog2().into(), Type::INT, pos),
            )),
            _ => Ok(self.arithmetic(BinaryOp::Div, bytes, stride)),
        }
    }

    fn pointer_comparison(
        &mut self,
        op: BinaryOp,
        left: Expr<'a>,
        right: Expr<'a>,
        pos: Pos,
    ) -> Expr<'a> {
        let warning = match (self.types.pointee(left.ty), self.types.pointee(right.ty)) {
            _ if self.is_null_pointer(&left) || self.is_null_pointer(&right) => None,
            (Some(a), Some(b)) if a.is_void() || b.is_void() || self.types.are_alike(a, b) => None,
            (Some(_), Some(_)) => Some(Warning::IncompatiblePointers),
            _ => Some(Warning::IntConversion),
        };
        if let Some(warning) = warning {
            self.cx.warn(
                warning,
                pos,
                format!(
                    "{} is compared with {} without a cast",
                    self.show(left.ty),
                    self.show(right.ty)
                ),
            );
        }
        let ty = if self.types.is_pointer(left.ty) { left.ty } else { right.ty };
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        self.compare(op, left, right)
    }

    /// `+`, `-` or `~`.
    pub(super) fn unary_arithmetic(
        &mut self,
        op: UnaryOp,
        value: Expr<'a>,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let is_complement = op == UnaryOp::Complement;
        match self.types.kind(value.ty) {
            Kind::Int(_) | Kind::Enum(_) => Ok(self.real_unary(op, value)),
            Kind::Float(_) if !is_complement => Ok(self.real_unary(op, value)),
            Kind::Complex(_) => Ok(self.complex_unary(op, value)),
            Kind::Vector(lane, _) if !is_complement || self.types.is_integer(lane) => {
                Ok(self.vector_unary(op, value))
            }
            _ => self
                .fail(pos, format!("'{}' cannot apply to {}", op.spelling(), self.show(value.ty))),
        }
    }

    pub(super) fn real_unary(&mut self, op: UnaryOp, value: Expr<'a>) -> Expr<'a> {
        let value = self.promote(value);
        match op {
            UnaryOp::Minus => self.negate(value),
            UnaryOp::Complement => self.unary_node(ExprKind::Complement, value, value.ty),
            _ => value,
        }
    }
}
