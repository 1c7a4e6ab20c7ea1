//! Takes complex numbers and vectors apart, and spells out the arithmetic of the first.

use super::constant::Constant;
use super::{Checked, Checker};
use crate::ast::{self, BinaryOp, UnaryOp};
use crate::globals::SUPPORT_PREFIX;
use crate::hir::{Expr, ExprKind};
use crate::real::{Format, Real, complex};
use crate::types::{Field, Kind, Type, Types};

impl<'a> Checker<'a, '_> {
    /// The type and number of the parts of a complex or vector type.
    fn shape(&self, ty: Type) -> Option<(Type, u32)> {
        self.types.vector(ty).or(self.types.complex_part(ty).map(|part| (part, 2)))
    }

    fn nth_part(&self, whole: Expr<'a>, part: Type, index: u32) -> Expr<'a> {
        let ty = part.with(whole.ty.qualifiers.without(ast::Qualifiers::ATOMIC));
        self.part(whole, Field::at((index * self.types.align(part)).into(), ty))
    }

    /// The parts of `value`, which may be used freely after `effects`. A real number has one.
    pub(super) fn parts(&mut self, value: Expr<'a>, effects: &mut Vec<Expr<'a>>) -> Vec<Expr<'a>> {
        match (value.kind, self.shape(value.ty)) {
            (ExprKind::Compose(parts), _)
                if parts
                    .iter()
                    .all(|part| self.evaluate(part, self.is_in_static_initializer).is_some()) =>
            {
                parts.to_vec()
            }
            (_, Some((part, count))) => {
                let whole = match value.kind {
                    ExprKind::Load(&object)
                        if self.is_in_static_initializer
                            && self.known_contents(&object).is_some() =>
                    {
                        object
                    }
                    _ => self.hold(value, effects),
                };
                (0..count).map(|index| self.load(self.nth_part(whole, part, index))).collect()
            }
            (_, None) if self.evaluate(&value, false).is_some() => vec![value],
            (_, None) => vec![self.shared(value, effects)],
        }
    }

    /// The value of type `ty` with these parts, each converted as needed.
    pub(super) fn compose(
        &mut self,
        effects: &[Expr<'a>],
        parts: &[Expr<'a>],
        ty: Type,
    ) -> Expr<'a> {
        let (part_type, arena) = (self.shape(ty).map_or(ty, |(part, _)| part), self.arena);
        let converted: Vec<Expr<'a>> =
            parts.iter().map(|&part| self.convert(part, part_type)).collect();
        self.after(
            effects,
            Expr::new(ExprKind::Compose(arena.alloc_slice_copy(&converted)), ty, parts[0].pos),
        )
    }

    pub(super) fn map_parts(
        &mut self,
        value: Expr<'a>,
        ty: Type,
        map: impl Fn(&mut Self, Expr<'a>) -> Expr<'a>,
    ) -> Expr<'a> {
        let mut effects = Vec::new();
        let parts: Vec<Expr<'a>> =
            self.parts(value, &mut effects).into_iter().map(|part| map(self, part)).collect();
        self.compose(&effects, &parts, ty)
    }

    pub(super) fn complex(
        &mut self,
        effects: &[Expr<'a>],
        real: Expr<'a>,
        imaginary: Expr<'a>,
    ) -> Expr<'a> {
        let ty = self.types.intern(Kind::Complex(real.ty));
        self.compose(effects, &[real, imaginary], ty)
    }

    /// The usual arithmetic conversions (C17 6.3.1.8).
    pub(super) fn common_arithmetic(&mut self, left: Type, right: Type) -> Type {
        let (a, b) = (self.types.complex_part(left), self.types.complex_part(right));
        let real = self.types.common_real(a.unwrap_or(left), b.unwrap_or(right));
        match a.or(b) {
            Some(_) if left.is(right) => left,
            Some(_) => self.types.intern(Kind::Complex(real)),
            None => real,
        }
    }

    /// Converts to or from a complex type.
    pub(super) fn convert_complex(&mut self, value: Expr<'a>, ty: Type) -> Expr<'a> {
        let mut effects = Vec::new();
        let mut parts = self.parts(value, &mut effects);
        if self.types.complex_part(ty).is_none() {
            let real = self.convert(parts[0], ty);
            return self.after(&effects, real);
        }
        parts.resize(2, Expr::int(0, Type::INT, value.pos));
        self.compose(&effects, &parts, ty)
    }

    /// `__real__` and `__imag__`, which give an lvalue for an lvalue.
    pub(super) fn complex_part(
        &mut self,
        operand: Expr<'a>,
        is_imaginary: bool,
    ) -> Checked<Expr<'a>> {
        match (operand.kind, self.types.complex_part(operand.ty)) {
            (ExprKind::Compose(parts), Some(_)) if operand.is_constant() => {
                Ok(parts[usize::from(is_imaginary)])
            }
            (_, Some(part)) => Ok(self.nth_part(operand, part, is_imaginary.into())),
            _ if !self.types.is_real(operand.ty) => self.fail(
                operand.pos,
                format!("{} has no real or imaginary part", self.show(operand.ty)),
            ),
            _ if !is_imaginary => Ok(operand),
            _ => {
                let value = self.value_of(operand)?;
                Ok(self.after(
                    if value.is_constant() { &[] } else { std::slice::from_ref(&value) },
                    self.zero(value.ty, value.pos),
                ))
            }
        }
    }

    /// `+`, `-`, or `~` for the conjugate.
    pub(super) fn complex_unary(&mut self, op: UnaryOp, value: Expr<'a>) -> Expr<'a> {
        if op != UnaryOp::Complement {
            return self.map_parts(value, value.ty, |this, part| this.real_unary(op, part));
        }
        let mut effects = Vec::new();
        let parts = self.parts(value, &mut effects);
        let imaginary = self.real_unary(UnaryOp::Minus, parts[1]);
        self.compose(&effects, &[parts[0], imaginary], value.ty)
    }

    /// One operand may be real, and then has no imaginary part rather than a zero one (C17 G.5).
    pub(super) fn complex_binary(
        &mut self,
        op: BinaryOp,
        left: Expr<'a>,
        right: Expr<'a>,
    ) -> Expr<'a> {
        use BinaryOp::{Add, Div, Eq, LogicalAnd, LogicalOr, Mul, NotEq, Sub};
        let ty = self.common_arithmetic(left.ty, right.ty);
        let mut effects = Vec::new();
        let part = self.types.promoted(self.types.complex_part(ty).unwrap_or(ty));
        let [(a, b), (c, d)] = [left, right].map(|operand| {
            let parts = self.parts(operand, &mut effects);
            (
                self.convert(parts[0], part),
                parts.get(1).map(|&imaginary| self.convert(imaginary, part)),
            )
        });
        let zero = self.zero(part, left.pos);
        let parts = match (op, b, d) {
            (Eq | NotEq, ..) => {
                let (real, imaginary) = (
                    self.compare(op, a, c),
                    self.compare(op, b.unwrap_or(zero), d.unwrap_or(zero)),
                );
                return self.after(
                    &effects,
                    self.logical(if op == Eq { LogicalAnd } else { LogicalOr }, real, imaginary),
                );
            }
            (Add | Sub, Some(b), Some(d)) => [self.arithmetic(op, a, c), self.arithmetic(op, b, d)],
            (Add | Sub, Some(imaginary), None) | (Add, None, Some(imaginary)) => {
                [self.arithmetic(op, a, c), imaginary]
            }
            (Sub, None, Some(d)) => [self.arithmetic(op, a, c), self.negate(d)],
            (Mul | Div, Some(b), None) => [self.arithmetic(op, a, c), self.arithmetic(op, b, c)],
            (Mul, None, Some(d)) => [self.arithmetic(op, a, c), self.arithmetic(op, a, d)],
            _ => {
                let operands = [a, b.unwrap_or(zero), c, d.unwrap_or(zero)];
                if self.types.is_integer(part) {
                    complex::schoolbook(op, &operands, |op, x, y| self.arithmetic(op, *x, *y))
                } else if let Some(parts) = self.folded_product_or_quotient(op, operands) {
                    parts.map(|value| Expr::real(value, part, left.pos))
                } else {
                    let call = self.routine_call(
                        &support_routine(op, part, self.types),
                        ty,
                        &operands,
                        left.pos,
                    );
                    return self.after(&effects, call);
                }
            }
        };
        self.compose(&effects, &parts, ty)
    }

    /// As with real numbers, a NaN is left to run time where it can be.
    fn folded_product_or_quotient(
        &self,
        op: BinaryOp,
        operands: [Expr<'a>; 4],
    ) -> Option<[Real; 2]> {
        let [a, b, c, d] =
            operands.map(|operand| match self.evaluate(&operand, self.is_in_static_initializer) {
                Some(Constant::Real(value)) if !self.uses_fenv() => Some(value),
                _ => None,
            });
        let parts = complex::product_or_quotient(op, [a?, b?, c?, d?]);
        (self.needs_constants() || !parts.iter().any(|part| part.is_nan())).then_some(parts)
    }
}

/// The routine of `support/complex.c`, or of libgcc, that multiplies or divides numbers with parts
/// of type `part`.
fn support_routine(op: BinaryOp, part: Type, types: &Types) -> String {
    if types.is_soft_quad(part) {
        return if op == BinaryOp::Mul { "__multc3" } else { "__divtc3" }.to_owned();
    }
    let suffix = match types.float(part) {
        Some(Format::Single) => "f",
        Some(Format::Double) => "",
        _ => "l",
    };
    format!(
        "{SUPPORT_PREFIX}complex_{}{suffix}",
        if op == BinaryOp::Mul { "multiply" } else { "divide" }
    )
}
