//! Constant expressions (C17 6.6): evaluates the HIR to numbers and addresses.

use std::cmp::Ordering;

use svc_ir::{Content, Data, Sym};

use super::identities::is_pure;
use super::{Checked, Checker};
use crate::ast::{self, BinaryOp};
use crate::hir::{Expr, ExprKind};
use crate::real::Real;
use crate::source::Pos;
use crate::types::{Integer, Qualifiers, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Constant {
    Int(i128),
    Real(Real),
    Address(Sym, i64),
}

impl Constant {
    pub fn to_expr<'a>(self, ty: Type, pos: Pos) -> Option<Expr<'a>> {
        match self {
            Constant::Int(value) => Some(Expr::int(value, ty, pos)),
            Constant::Real(value) => Some(Expr::real(value, ty, pos)),
            Constant::Address(..) => None,
        }
    }

    fn moved(self, bytes: i128) -> Option<Constant> {
        match self {
            Constant::Int(address) => {
                Some(Constant::Int(Integer::ADDRESS.wrap(address.wrapping_add(bytes))))
            }
            Constant::Address(sym, offset) => {
                Some(Constant::Address(sym, offset.wrapping_add(bytes as i64)))
            }
            Constant::Real(_) => None,
        }
    }
}

impl<'a> Checker<'a, '_> {
    /// The value and type of an integer constant expression. `what` names it in errors.
    pub(super) fn integer_constant(
        &mut self,
        expr: &ast::Expr<'a>,
        what: &str,
    ) -> Checked<(i128, Type)> {
        let value = self.wanting_constant(|this| this.integer_value(expr, what))?;
        match self.evaluate_integer(&value, false) {
            Some(number) => Ok((number, value.ty)),
            None => self.fail(expr.pos, format!("{what} must be an integer constant")),
        }
    }

    /// Runs `check` on an expression whose value cannot wait for the optimizer.
    pub(super) fn wanting_constant<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.wants_constant, true);
        let result = check(self);
        self.wants_constant = outer;
        result
    }

    pub(super) fn evaluate_integer(&self, expr: &Expr<'a>, may_read: bool) -> Option<i128> {
        if let Constant::Int(value) = self.evaluate(expr, may_read)? { Some(value) } else { None }
    }

    /// With `may_read`, `const` objects whose value is known count as constants, as in gcc's static
    /// initializers, and so do operations whose result does not depend on a variable in them.
    pub(super) fn evaluate(&self, expr: &Expr<'a>, may_read: bool) -> Option<Constant> {
        let evaluate = |operand| self.evaluate(operand, may_read);
        let holds = |operand| self.evaluate_integer(operand, may_read).map(|value| value != 0);
        let truth = |value: bool| Constant::Int(value.into());
        match expr.kind {
            ExprKind::Int(value) => Some(Constant::Int(value)),
            ExprKind::Float(bits) => {
                Some(Constant::Real(Real { format: self.types.float(expr.ty)?, bits }))
            }
            ExprKind::AddressOf(object) => self.locate(object, may_read),
            ExprKind::Load(object) if may_read => self.read(object),
            ExprKind::Convert(operand) => self.converted(evaluate(operand)?, operand.ty, expr.ty),
            ExprKind::Negate(operand) => match evaluate(operand)? {
                Constant::Real(value) => Some(Constant::Real(value.negated())),
                value => self.applied(BinaryOp::Sub, Constant::Int(0), value, expr.ty),
            },
            ExprKind::Complement(operand) => {
                self.applied(BinaryOp::Xor, evaluate(operand)?, Constant::Int(-1), expr.ty)
            }
            ExprKind::Binary(op, left, right)
            | ExprKind::Compare(op, left, right)
            | ExprKind::Logical(op, left, right) => {
                self.evaluate_operator(op, [left, right], expr.ty, may_read)
            }
            ExprKind::Offset(pointer, bytes) => {
                evaluate(pointer)?.moved(self.evaluate_integer(bytes, may_read)?)
            }
            ExprKind::Not(operand) => Some(truth(!holds(operand)?)),
            ExprKind::Conditional([condition, yes, no]) => match holds(condition) {
                Some(holds) => evaluate(if holds { yes } else { no }),
                None if may_read && is_pure(condition) => {
                    evaluate(yes).filter(|&value| evaluate(no) == Some(value))
                }
                None => None,
            },
            ExprKind::Expect(operand, _) => evaluate(operand),
            _ => None,
        }
    }

    fn evaluate_operator(
        &self,
        op: BinaryOp,
        operands: [&Expr<'a>; 2],
        ty: Type,
        may_read: bool,
    ) -> Option<Constant> {
        let left = self.evaluate(operands[0], may_read);
        match left {
            None if !may_read => return None,
            Some(Constant::Int(0)) if op == BinaryOp::LogicalAnd => return left,
            Some(Constant::Int(1)) if op == BinaryOp::LogicalOr => return left,
            _ => {}
        }
        match (left, self.evaluate(operands[1], may_read)) {
            (Some(Constant::Int(_)), right) if op.is_logical() => right,
            (Some(left), Some(right)) if op.is_comparison() => {
                let holds = self.compared(op, left, right, operands[0].ty)?;
                Some(Constant::Int(holds.into()))
            }
            (Some(left), Some(right)) => self.applied(op, left, right, ty),
            (left, right) if may_read => {
                self.by_identity(op, operands, [left, right]).map(Constant::Int)
            }
            _ => None,
        }
    }

    /// The address of an object.
    fn locate(&self, object: &Expr<'a>, may_read: bool) -> Option<Constant> {
        match object.kind {
            ExprKind::Global(sym) if !self.globals[sym].is_thread_local => {
                Some(Constant::Address(sym, 0))
            }
            ExprKind::Deref(pointer) => self.evaluate(pointer, may_read),
            ExprKind::Member(base, field) => {
                self.locate(base, may_read)?.moved(field.offset.into())
            }
            _ => None,
        }
    }

    /// The data that holds `object` for good, and the object's offset in it.
    pub(super) fn known_contents(&self, object: &Expr<'a>) -> Option<(&Data, u64)> {
        let Constant::Address(sym, offset) = self.locate(object, true)? else { return None };
        let global = &self.globals[sym];
        let offset = u64::try_from(offset).ok()?;
        let is_fixed =
            global.is_literal || (global.data()?.read_only && !global.attributes.is_weak);
        let data = global.data().filter(|_| is_fixed && !object.ty.has(Qualifiers::VOLATILE))?;
        let size = if object.is_bit_field() { 1 } else { self.types.size(object.ty)? };
        (offset + size <= data.size).then_some((data, offset))
    }

    fn read(&self, object: &Expr<'a>) -> Option<Constant> {
        if let ExprKind::Local(local) = object.kind {
            return self.evaluate(self.frame.locals[local].constant?, false);
        }
        let (data, offset) = self.known_contents(object)?;
        let (size, shift) = match object.kind {
            ExprKind::Member(_, &crate::types::Field { bits: Some(bits), .. }) => {
                (bits.bytes.into(), bits.shift)
            }
            _ => (self.types.size(object.ty)?, 0),
        };
        let mut bytes = [0; 16];
        let first = data.pieces.partition_point(|piece| piece.end() <= offset);
        for piece in data.pieces[first..].iter().take_while(|piece| piece.offset < offset + size) {
            match &piece.content {
                &Content::Address(sym, addend) => {
                    let is_whole = piece.offset == offset
                        && self.types.integer_or_address(object.ty)?.bits == 64;
                    return is_whole.then_some(Constant::Address(sym, addend));
                }
                Content::Bytes(source) => {
                    for at in piece.offset.max(offset)..piece.end().min(offset + size) {
                        *bytes.get_mut((at - offset) as usize)? =
                            source[(at - piece.offset) as usize];
                    }
                }
            }
        }
        let bits = u128::from_le_bytes(bytes) >> shift;
        match self.types.float(object.ty) {
            Some(format) => Some(Constant::Real(Real { format, bits })),
            None => {
                Some(Constant::Int(self.types.integer_or_address(object.ty)?.wrap(bits as i128)))
            }
        }
    }

    fn converted(&self, value: Constant, from: Type, to: Type) -> Option<Constant> {
        match (value, self.types.integer_or_address(to), self.types.float(to)) {
            (Constant::Int(value), Some(integer), _) => Some(Constant::Int(integer.wrap(value))),
            (Constant::Int(value), _, Some(format)) => Some(Constant::Real(Real::from_integer(
                format,
                value,
                self.types.integer(from)?.is_signed,
            ))),
            (Constant::Real(value), Some(integer), _) => {
                Some(Constant::Int(value.to_integer(integer.bits, integer.is_signed)))
            }
            (Constant::Real(value), _, Some(format)) => Some(Constant::Real(value.convert(format))),
            (Constant::Address(..), Some(Integer { bits: 64, .. }), _) => Some(value),
            _ => None,
        }
    }

    fn applied(&self, op: BinaryOp, left: Constant, right: Constant, ty: Type) -> Option<Constant> {
        match (op, left, right) {
            (_, Constant::Int(left), Constant::Int(right)) => {
                let integer = self.types.integer(ty)?;
                Some(Constant::Int(integer.wrap(integer_result(op, left, right, integer)?)))
            }
            (_, Constant::Real(left), Constant::Real(right)) => {
                Some(Constant::Real(left.apply(op, right)))
            }
            (BinaryOp::Add, address, Constant::Int(bytes))
            | (BinaryOp::Add, Constant::Int(bytes), address) => address.moved(bytes),
            (BinaryOp::Sub, address, Constant::Int(bytes)) => address.moved(bytes.wrapping_neg()),
            (BinaryOp::Sub, Constant::Address(a, left), Constant::Address(b, right)) if a == b => {
                Some(Constant::Int(self.types.integer(ty)?.wrap(left.wrapping_sub(right).into())))
            }
            (BinaryOp::Mul | BinaryOp::Div, address, Constant::Int(1))
            | (BinaryOp::Mul, Constant::Int(1), address)
            | (
                BinaryOp::Or | BinaryOp::Xor | BinaryOp::Shl | BinaryOp::Shr,
                address,
                Constant::Int(0),
            ) => Some(address),
            (BinaryOp::Mul | BinaryOp::And, _, Constant::Int(0))
            | (BinaryOp::Mul | BinaryOp::And, Constant::Int(0), _) => Some(Constant::Int(0)),
            _ => None,
        }
    }

    fn compared(&self, op: BinaryOp, left: Constant, right: Constant, ty: Type) -> Option<bool> {
        let is_unsigned =
            self.types.integer_or_address(ty).is_some_and(|integer| !integer.is_signed);
        let is_certain = |sym: Sym| !self.globals[sym].attributes.is_weak;
        let ordering = match (left, right) {
            (Constant::Int(left), Constant::Int(right)) if is_unsigned => {
                Some((left as u128).cmp(&(right as u128)))
            }
            (Constant::Int(left), Constant::Int(right)) => Some(left.cmp(&right)),
            (Constant::Real(left), Constant::Real(right)) => left.compare(right),
            (Constant::Address(a, left), Constant::Address(b, right)) if a == b => {
                Some(left.cmp(&right))
            }
            (Constant::Address(sym, _), Constant::Int(0)) if is_certain(sym) => {
                Some(Ordering::Greater)
            }
            (Constant::Int(0), Constant::Address(sym, _)) if is_certain(sym) => {
                Some(Ordering::Less)
            }
            // Two objects have different addresses, in no known order.
            (Constant::Address(a, 0), Constant::Address(b, 0))
                if is_certain(a)
                    && is_certain(b)
                    && matches!(op, BinaryOp::Eq | BinaryOp::NotEq) =>
            {
                None
            }
            _ => return None,
        };
        Some(ordering.map_or(op == BinaryOp::NotEq, |ordering| match op {
            BinaryOp::Eq => ordering.is_eq(),
            BinaryOp::Less => ordering.is_lt(),
            BinaryOp::Greater => ordering.is_gt(),
            BinaryOp::LessEq => ordering.is_le(),
            BinaryOp::GreaterEq => ordering.is_ge(),
            _ => ordering.is_ne(),
        }))
    }
}

/// The result before it is reduced to its type. Division by zero and a negative shift have none.
pub fn integer_result(op: BinaryOp, left: i128, right: i128, integer: Integer) -> Option<i128> {
    let (unsigned_left, unsigned_right) = (left as u128, right as u128);
    Some(match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Sub => left.wrapping_sub(right),
        BinaryOp::Mul => left.wrapping_mul(right),
        BinaryOp::Div | BinaryOp::Rem if right == 0 => return None,
        BinaryOp::Div if integer.is_signed => left.wrapping_div(right),
        BinaryOp::Rem if integer.is_signed => left.wrapping_rem(right),
        BinaryOp::Div => (unsigned_left / unsigned_right) as i128,
        BinaryOp::Rem => (unsigned_left % unsigned_right) as i128,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::Shl => left.unbounded_shl(right.try_into().ok()?),
        BinaryOp::Shr if integer.is_signed => left.unbounded_shr(right.try_into().ok()?),
        BinaryOp::Shr => unsigned_left.unbounded_shr(right.try_into().ok()?) as i128,
        _ => return None,
    })
}
