//! Conversions (C17 6.3): casts, and those that happen as if by assignment.

use super::constant::Constant;
use super::{Checked, Checker};
use crate::ast::{self, TypeName};
use crate::diagnostics::Warning;
use crate::hir::{Expr, ExprKind};
use crate::source::Pos;
use crate::types::{Kind, Qualifiers, Type};

/// Why a value is converted, for messages.
#[derive(Clone, Copy)]
pub enum Purpose {
    Assignment,
    Initialization,
    Return,
    /// Counted from 0.
    Argument(usize),
}

impl std::fmt::Display for Purpose {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Purpose::Assignment => write!(out, "this assignment"),
            Purpose::Initialization => write!(out, "this initializer"),
            Purpose::Return => write!(out, "this 'return'"),
            Purpose::Argument(index) => write!(out, "argument {}", index + 1),
        }
    }
}

impl<'a> Checker<'a, '_> {
    /// Converts between scalar types, or to `void`. The caller has checked that this is allowed.
    pub(super) fn convert(&mut self, value: Expr<'a>, ty: Type) -> Expr<'a> {
        let ty = ty.unqualified();
        if value.ty.is(ty) {
            return value;
        }
        if self.types.underlying(ty) == Type::BOOL {
            let test = self.truth(value);
            return self.unary_node(ExprKind::Convert, test, ty);
        }
        if let (Some(number), Some(integer)) = (value.as_int(), self.types.integer_or_address(ty)) {
            return Expr::int(integer.wrap(number), ty, value.pos);
        }
        if !ty.is_void()
            && (self.types.complex_part(value.ty).is_some()
                || self.types.complex_part(ty).is_some())
        {
            return self.convert_complex(value, ty);
        }
        self.unary_node(ExprKind::Convert, value, ty)
    }

    pub(super) fn promote(&mut self, value: Expr<'a>) -> Expr<'a> {
        self.convert(value, self.types.promoted(value.ty))
    }

    /// C17 6.3.2.3p3.
    pub(super) fn is_null_pointer(&self, value: &Expr<'a>) -> bool {
        value.ty.is(Type::NULLPTR)
            || self.folded_integer(value) == Some(0)
                && (self.types.is_integer(value.ty) || value.ty.is(Type::VOID_POINTER))
    }

    pub(super) fn condition(&mut self, expr: &ast::Expr<'a>) -> Checked<Expr<'a>> {
        let value = self.value(expr)?;
        self.tested(value)
    }

    pub(super) fn tested(&mut self, value: Expr<'a>) -> Checked<Expr<'a>> {
        if !self.types.is_scalar(value.ty) {
            return self.fail(
                value.pos,
                format!("a condition must be a number or a pointer, not {}", self.show(value.ty)),
            );
        }
        Ok(self.truth(value))
    }

    pub(super) fn cast(
        &mut self,
        name: &TypeName<'a>,
        operand: &ast::Expr<'a>,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let (ty, lengths) = self.with_lengths(|this| this.type_name(name))?;
        let value = self.value(operand)?;
        let ty = ty.unqualified();
        let (from, to) = (self.types.kind(value.ty), self.types.kind(ty));
        let result = match (from, to) {
            (_, Kind::Void) => Expr::new(ExprKind::Convert(self.alloc(value)), ty, pos),
            _ if !self.types.is_complete(ty) => {
                return self.fail(pos, format!("cannot cast to {}", self.show(ty)));
            }
            // Folding this would make a null pointer constant of what is not one.
            (Kind::Pointer(_), Kind::Pointer(Type::VOID)) => {
                Expr::new(ExprKind::Convert(self.alloc(value)), ty, pos)
            }
            (Kind::Pointer(_) | Kind::NullPointer, Kind::Pointer(_)) => self.convert(value, ty),
            (Kind::Int(_) | Kind::Enum(_), Kind::Pointer(_))
            | (Kind::Pointer(_), Kind::Int(_) | Kind::Enum(_)) => self.convert(value, ty),
            (Kind::NullPointer, _) if ty == Type::BOOL => self.convert(value, ty),
            _ if self.types.is_arithmetic(value.ty) && self.types.is_arithmetic(ty) => {
                self.convert(value, ty)
            }
            _ if value.ty.is(ty) => value,
            (Kind::Vector(..), Kind::Vector(..) | Kind::Int(_))
            | (Kind::Int(_), Kind::Vector(..))
                if self.types.size(value.ty) == self.types.size(ty) =>
            {
                self.reinterpret(value, ty)
            }
            _ if let Some(union) = self.as_union(value, ty, false) => union?,
            _ => {
                return self.fail(
                    pos,
                    format!("cannot cast {} to {}", self.show(value.ty), self.show(ty)),
                );
            }
        };
        Ok(Expr { pos, ..self.after(&lengths, result) })
    }

    /// The union `ty` with `value` in the first member that suits it, if there is one.
    fn as_union(
        &mut self,
        value: Expr<'a>,
        ty: Type,
        may_convert: bool,
    ) -> Option<Checked<Expr<'a>>> {
        let body = self.types.record(ty).filter(|body| body.is_union)?;
        let converts = |to: Type| match (self.types.pointee(value.ty), self.types.pointee(to)) {
            (Some(from), Some(to))
                if from.is_void() || to.is_void() || self.types.are_alike(from, to) =>
            {
                true
            }
            (_, to) => to.is_some() && self.is_null_pointer(&value),
        };
        let suits = |to: Type| self.types.are_alike(value.ty, to) || (may_convert && converts(to));
        let field = *body.fields.iter().find(|field| suits(field.ty))?;
        let value =
            if self.types.is_scalar(field.ty) { self.convert(value, field.ty) } else { value };
        Some(self.union_literal(ty, field, value))
    }

    /// Converts as if by assignment (C17 6.5.16.1). What gcc 12 only warns about is a warning here.
    pub(super) fn convert_for(
        &mut self,
        purpose: Purpose,
        value: Expr<'a>,
        ty: Type,
    ) -> Checked<Expr<'a>> {
        let (ty, pos) = (ty.unqualified(), value.pos);
        if value.ty.is(ty) {
            return Ok(value);
        }
        let problem = match (self.types.kind(value.ty), self.types.kind(ty)) {
            _ if self.types.is_arithmetic(value.ty) && self.types.is_arithmetic(ty) => {
                self.warn_of_changed_constant(&value, ty);
                None
            }
            (_, Kind::Pointer(_) | Kind::NullPointer) if self.is_null_pointer(&value) => None,
            (Kind::Pointer(from), Kind::Pointer(to)) => self.pointer_mismatch(from, to),
            (Kind::Pointer(_) | Kind::NullPointer, _) if ty == Type::BOOL => None,
            (Kind::Pointer(_), Kind::Int(_)) => {
                Some((Warning::IntConversion, "makes an integer from a pointer without a cast"))
            }
            (Kind::Int(_), Kind::Pointer(_)) if !value.ty.is(Type::BOOL) => {
                Some((Warning::IntConversion, "makes a pointer from an integer without a cast"))
            }
            (Kind::Vector(..), Kind::Vector(..)) if self.vectors_match(value.ty, ty) => {
                return Ok(self.reinterpret(value, ty));
            }
            (_, Kind::Record(tag))
                if self.types.tags[tag].is_transparent
                    && matches!(purpose, Purpose::Argument(_))
                    && let Some(union) = self.as_union(value, ty, true) =>
            {
                return union;
            }
            (Kind::Void, _) => {
                return self
                    .fail(pos, format!("{purpose} needs a value, but this has type 'void'"));
            }
            _ => {
                return self.fail(
                    pos,
                    format!(
                        "{purpose} needs {}, but this is {}",
                        self.show(ty),
                        self.show(value.ty)
                    ),
                );
            }
        };
        if let Some((warning, problem)) =
            problem.filter(|&(warning, _)| self.cx.warns(warning, pos))
        {
            self.cx.warn(
                warning,
                pos,
                format!("{purpose} {problem}: {} becomes {}", self.show(value.ty), self.show(ty)),
            );
        }
        Ok(self.convert(value, ty))
    }

    fn pointer_mismatch(&self, from: Type, to: Type) -> Option<(Warning, &'static str)> {
        let is_atomic = |ty: Type| ty.has(Qualifiers::ATOMIC);
        if from.is_void()
            || to.is_void()
            || (self.types.are_alike(from, to) && is_atomic(from) == is_atomic(to))
        {
            let discards =
                !to.has(from.qualifiers.without(Qualifiers::ATOMIC)) && !self.types.is_function(to);
            return discards.then_some((
                Warning::DiscardedQualifiers,
                "discards a qualifier of what is pointed to",
            ));
        }
        match (self.types.integer(from), self.types.integer(to)) {
            (Some(a), Some(b)) if a.rank == b.rank && is_atomic(from) == is_atomic(to) => {
                Some((Warning::PointerSign, "changes the sign of what is pointed to"))
            }
            _ => {
                Some((Warning::IncompatiblePointers, "converts between incompatible pointer types"))
            }
        }
    }

    /// A change of sign alone is too common to warn about.
    fn warn_of_changed_constant(&mut self, value: &Expr<'a>, ty: Type) {
        let Some(to) =
            self.types.integer(ty).filter(|to| value.is_constant() && to.bits > 1 && to.bits < 127)
        else {
            return;
        };
        let whole = match self.evaluate(value, false) {
            Some(Constant::Int(number)) => number,
            Some(Constant::Real(number)) => number.to_integer(128, true),
            _ => return,
        };
        let lowest = -1 << (to.bits - u8::from(to.is_signed));
        if !(lowest..1 << to.bits).contains(&whole) {
            self.warn_if_live(
                Warning::Overflow,
                value.pos,
                format!("this constant does not fit in {}", self.show(ty)),
            );
        }
    }
}
