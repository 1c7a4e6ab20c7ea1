//! The product and quotient of complex constants, with the infinities of C17 G.5.1.

use astro_float_num::BigFloat;

use super::precise::{PRECISION, UNROUNDED};
use super::{Format, Real};
use crate::ast::BinaryOp::{self, Add, Div, Mul, Sub};

/// `(a + bi) op (c + di)` by the schoolbook formula, where `op` multiplies or divides.
pub fn schoolbook<T>(
    op: BinaryOp,
    [a, b, c, d]: &[T; 4],
    apply: impl Fn(BinaryOp, &T, &T) -> T,
) -> [T; 2] {
    let combine = |op, w, x, y, z| apply(op, &apply(Mul, w, x), &apply(Mul, y, z));
    if op == Mul {
        return [combine(Sub, a, c, b, d), combine(Add, a, d, b, c)];
    }
    let norm = combine(Add, c, c, d, d);
    [combine(Add, a, c, b, d), combine(Sub, b, c, a, d)].map(|part| apply(Div, &part, &norm))
}

/// The parts of `(a + bi) op (c + di)`, in the format of the operands.
pub fn product_or_quotient(op: BinaryOp, operands: [Real; 4]) -> [Real; 2] {
    let format = operands[0].format;
    let operands = operands.map(|part| part.convert(Format::Quad));
    let mut parts = schoolbook(op, &operands, |op, x, y| x.apply(op, *y));
    let divides_by_zero = op == Div && is_zero(operands[2]) && is_zero(operands[3]);
    if operands.iter().all(|part| part.is_finite()) && !divides_by_zero {
        let precise = schoolbook(op, &operands.map(Real::to_precise), apply_precisely);
        for (part, precise) in parts.iter_mut().zip(&precise) {
            // Only the plain formula knows the sign of a zero.
            if !(precise.is_zero() && is_zero(*part)) {
                *part = Real::from_precise(format, precise).unwrap_or(*part);
            }
        }
    } else if parts.iter().any(|part| part.is_nan()) {
        parts = recovered(op, operands).unwrap_or(parts);
    }
    parts.map(|part| part.convert(format))
}

fn apply_precisely(op: BinaryOp, x: &BigFloat, y: &BigFloat) -> BigFloat {
    match op {
        Add => x.add(y, PRECISION, UNROUNDED),
        Sub => x.sub(y, PRECISION, UNROUNDED),
        Mul => x.mul(y, PRECISION, UNROUNDED),
        _ => x.div(y, PRECISION, UNROUNDED),
    }
}

/// The infinity or zero that the schoolbook formula turned into a NaN, if it did.
fn recovered(op: BinaryOp, [a, b, c, d]: [Real; 4]) -> Option<[Real; 2]> {
    let (infinity, zero) = (Real::infinity(Format::Quad), whole(0));
    if op == Div && is_zero(c) && is_zero(d) {
        return Some([a, b].map(|part| with_sign_of(c, infinity).apply(Mul, part)));
    }
    let is_infinite = |x: Real, y: Real| x.is_infinite() || y.is_infinite();
    let is_finite = |x: Real, y: Real| x.is_finite() && y.is_finite();
    let size = match op {
        Mul if is_infinite(a, b) || is_infinite(c, d) => infinity,
        Div if is_infinite(a, b) && is_finite(c, d) => infinity,
        Div if is_finite(a, b) && is_infinite(c, d) => zero,
        _ => return None,
    };
    let ([a, b], [c, d]) = (direction(a, b), direction(c, d));
    // A quotient points the same way as the product with the conjugate.
    let d = if op == Div { d.negated() } else { d };
    let parts = schoolbook(Mul, &[a, b, c, d], |op, x, y| x.apply(op, *y));
    Some(parts.map(|part| size.apply(Mul, part)))
}

/// An infinite number as parts of 1 and 0 with its signs, and any other with its NaNs as 0.
fn direction(x: Real, y: Real) -> [Real; 2] {
    let is_infinite = x.is_infinite() || y.is_infinite();
    [x, y].map(|part| {
        if is_infinite || part.is_nan() {
            with_sign_of(part, whole(part.is_infinite().into()))
        } else {
            part
        }
    })
}

fn whole(value: i128) -> Real {
    Real::from_integer(Format::Quad, value, true)
}

fn is_zero(value: Real) -> bool {
    value.compare(whole(0)).is_some_and(|ordering| ordering.is_eq())
}

fn with_sign_of(model: Real, magnitude: Real) -> Real {
    if model.is_negative() { magnitude.negated() } else { magnitude }
}
