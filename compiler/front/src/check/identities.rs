//! The integer operations whose result is known although an operand is not, such as `0 * a` and
//! `a == a`. gcc accepts them in static initializers.

use super::Checker;
use super::constant::{Constant, integer_result};
use crate::ast::BinaryOp::{self, *};
use crate::hir::{Expr, ExprKind};
use crate::types::Integer;

impl<'a> Checker<'a, '_> {
    /// `values` has those of the operands that are known.
    pub(super) fn by_identity(
        &self,
        op: BinaryOp,
        [left, right]: [&Expr<'a>; 2],
        values: [Option<Constant>; 2],
    ) -> Option<i128> {
        let integer = self.types.integer_or_address(left.ty)?;
        let result = match values {
            [Some(Constant::Int(known)), None] => {
                self.with_known_left(op, known, right, integer)?
            }
            [None, Some(Constant::Int(known))] => {
                self.with_known_right(op, left, known, integer)?
            }
            [None, None] => with_related_operands(op, left, right, integer)?,
            _ => return None,
        };
        let are_pure =
            [left, right].iter().zip(values).all(|(it, value)| value.is_some() || is_pure(it));
        are_pure.then_some(result)
    }

    fn with_known_left(
        &self,
        op: BinaryOp,
        known: i128,
        right: &Expr<'a>,
        integer: Integer,
    ) -> Option<i128> {
        let mirrored = match op {
            Div | Rem | Shl | Shr if known == 0 => return Some(0),
            Shr if known == -1 && integer.is_signed => return Some(-1),
            Mul | And | Or | Eq | NotEq => op,
            Less => Greater,
            Greater => Less,
            LessEq => GreaterEq,
            GreaterEq => LessEq,
            _ => return None,
        };
        self.with_known_right(mirrored, right, known, integer)
    }

    fn with_known_right(
        &self,
        op: BinaryOp,
        left: &Expr<'a>,
        known: i128,
        integer: Integer,
    ) -> Option<i128> {
        match (op, known) {
            (Mul | And | LogicalAnd, 0) | (Rem, 1) => Some(0),
            (Rem, -1) if integer.is_signed => Some(0),
            (LogicalOr, 1) => Some(1),
            (Or, _) if known == integer.wrap(-1) => Some(known),
            _ if op.is_comparison() => {
                self.compared_by_range(op, left, known, integer).map(i128::from)
            }
            _ => None,
        }
    }

    /// The outcome of `left op known`, if it is the same for every value of the type of `left`.
    fn compared_by_range(
        &self,
        op: BinaryOp,
        left: &Expr<'a>,
        known: i128,
        integer: Integer,
    ) -> Option<bool> {
        let narrow = match left.kind {
            ExprKind::Convert(inner) => self.types.integer(inner.ty),
            _ => None,
        };
        let range = narrow.filter(|&narrow| integer.includes(narrow)).unwrap_or(integer);
        if integer.bits > 64 {
            return None;
        }
        let lowest = if range.is_signed { -1 << (range.bits - 1) } else { 0 };
        let highest = lowest + (1 << range.bits) - 1;
        match op {
            Eq | NotEq if known < lowest || known > highest => Some(op == NotEq),
            Less | GreaterEq if known <= lowest || known > highest => {
                Some((known > highest) == (op == Less))
            }
            Greater | LessEq if known < lowest || known >= highest => {
                Some((known < lowest) == (op == Greater))
            }
            _ => None,
        }
    }
}

/// The result for two operands that are one value, its complement, or it plus a constant.
fn with_related_operands(
    op: BinaryOp,
    left: &Expr,
    right: &Expr,
    integer: Integer,
) -> Option<i128> {
    let is_complement_of = |it: &Expr, other: &Expr| match it.kind {
        ExprKind::Complement(inner) => are_same(inner, other),
        _ => false,
    };
    if is_complement_of(left, right) || is_complement_of(right, left) {
        return match op {
            And => Some(0),
            Or | Xor | Add => Some(integer.wrap(-1)),
            _ => None,
        };
    }
    let ((left, left_addend), (right, right_addend)) =
        (without_addend(left), without_addend(right));
    if !are_same(left, right) {
        return None;
    }
    let difference = integer.wrap(integer_result(Sub, left_addend, right_addend, integer)?);
    match (op, difference) {
        (Sub, _) => Some(difference),
        (Eq | NotEq, _) => Some(((difference == 0) == (op == Eq)).into()),
        (Xor | Rem | Less | Greater, 0) => Some(0),
        (Div | LessEq | GreaterEq, 0) => Some(1),
        _ => None,
    }
}

fn without_addend<'e, 'a>(expr: &'e Expr<'a>) -> (&'e Expr<'a>, i128) {
    match expr.kind {
        ExprKind::Binary(Add, base, addend) | ExprKind::Binary(Add, addend, base)
            if let Some(addend) = addend.as_int() =>
        {
            (base, addend)
        }
        ExprKind::Binary(Sub, base, addend) if let Some(addend) = addend.as_int() => {
            (base, addend.wrapping_neg())
        }
        _ => (expr, 0),
    }
}

/// Whether evaluating `expr` certainly has no effect.
pub fn is_pure(expr: &Expr) -> bool {
    // Only the nodes that have no effect are ever found to be the same.
    are_same(expr, expr)
}

/// Whether the two certainly have the same value, and no effect.
fn are_same(left: &Expr, right: &Expr) -> bool {
    use ExprKind::*;
    if !left.ty.is(right.ty) {
        return false;
    }
    match (left.kind, right.kind) {
        (Int(a), Int(b)) => a == b,
        (Float(a), Float(b)) => a == b,
        (Local(a), Local(b)) => a == b,
        (Global(a), Global(b)) => a == b,
        (Member(a, field), Member(b, other)) => field == other && are_same(a, b),
        (Load(a), Load(b)) => {
            a.ty.is_plainly_accessed() && b.ty.is_plainly_accessed() && are_same(a, b)
        }
        (Deref(a), Deref(b))
        | (AddressOf(a), AddressOf(b))
        | (Convert(a), Convert(b))
        | (Negate(a), Negate(b))
        | (Complement(a), Complement(b))
        | (Not(a), Not(b)) => are_same(a, b),
        (Offset(a, c), Offset(b, d)) => are_same(a, b) && are_same(c, d),
        (Binary(op, a, c), Binary(other, b, d))
        | (Compare(op, a, c), Compare(other, b, d))
        | (Logical(op, a, c), Logical(other, b, d)) => {
            op == other && are_same(a, b) && are_same(c, d)
        }
        (Conditional(a), Conditional(b)) => a.iter().zip(b).all(|(a, b)| are_same(a, b)),
        _ => false,
    }
}
