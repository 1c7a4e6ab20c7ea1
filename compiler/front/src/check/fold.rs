//! Builds the operator nodes of the HIR from operands that already have the right types, folding
//! constants.

use svc_ir::Intrinsic;

use super::Checker;
use super::constant::{Constant, integer_result};
use crate::ast::BinaryOp;
use crate::hir::{Expr, ExprKind, Primitive};
use crate::real::Real;
use crate::source::Pos;
use crate::types::Type;

impl<'a> Checker<'a, '_> {
    /// `expr` as a constant, if it is one and need not wait for run time.
    pub(super) fn folded(&self, expr: Expr<'a>) -> Expr<'a> {
        if matches!(expr.kind, ExprKind::Binary(..) | ExprKind::Compare(..)) && self.is_literal() {
            return expr;
        }
        match self.evaluate(&expr, false) {
            Some(Constant::Real(value)) if self.depends_on_machine(&expr, value) => expr,
            Some(value) => value.to_expr(expr.ty, expr.pos).unwrap_or(expr),
            None => expr,
        }
    }

    /// Whether `-fliteral` leaves the operation being checked for run time.
    fn is_literal(&self) -> bool {
        self.cx.options.code.is_literal
            && !self.wants_constant
            && !self.needs_constants()
            && !self.must_fold
    }

    /// The integer that `expr` is, or that it would be without `-fliteral`.
    pub(super) fn folded_integer(&self, expr: &Expr<'a>) -> Option<i128> {
        let is_unfolded = self.is_literal() && self.is_made_of_integers(expr);
        if is_unfolded { self.evaluate_integer(expr, false) } else { expr.as_int() }
    }

    fn is_made_of_integers(&self, expr: &Expr<'a>) -> bool {
        let is_part =
            |part: &Expr<'a>| self.types.is_integer(part.ty) && self.is_made_of_integers(part);
        match expr.kind {
            ExprKind::Int(_) => true,
            ExprKind::Convert(inner)
            | ExprKind::Negate(inner)
            | ExprKind::Complement(inner)
            | ExprKind::Not(inner) => is_part(inner),
            ExprKind::Binary(_, left, right)
            | ExprKind::Compare(_, left, right)
            | ExprKind::Logical(_, left, right) => is_part(left) && is_part(right),
            ExprKind::Conditional(parts) => parts.iter().all(is_part),
            _ => false,
        }
    }

    /// Checks something whose meaning may depend on its operands being constants.
    pub(super) fn with_folding<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let had_to_fold = std::mem::replace(&mut self.must_fold, true);
        let result = check(self);
        self.must_fold = had_to_fold;
        result
    }

    /// Whether the run could give `expr` another value than `result`, or would raise an exception
    /// that the program may test. The sign of a computed NaN differs between machines.
    fn depends_on_machine(&self, expr: &Expr<'a>, result: Real) -> bool {
        if let ExprKind::Binary(..) = expr.kind
            && result.is_nan()
        {
            return true;
        }
        if !self.uses_fenv() {
            return false;
        }
        let operand = |operand| self.evaluate(operand, false);
        let is_exact = match expr.kind {
            ExprKind::Binary(op, left, right) => matches!(
                (operand(left), operand(right)),
                (Some(Constant::Real(left)), Some(Constant::Real(right))) if left.is_exact(op, right)
            ),
            ExprKind::Convert(inner) => match operand(inner) {
                Some(Constant::Real(value)) => result.convert(value.format) == value,
                Some(Constant::Int(value)) => result.to_integer(128, true) == value,
                _ => false,
            },
            _ => true,
        };
        !is_exact
    }

    /// Whether floating operations here must obey the rounding mode and raise their exceptions.
    pub(super) fn uses_fenv(&self) -> bool {
        self.frame.uses_fenv && !self.needs_constants()
    }

    /// A small expression for the value of `expr`, if that is known although it was not folded.
    pub(super) fn as_constant(&mut self, expr: Expr<'a>) -> Option<Expr<'a>> {
        let (ty, pos) = (expr.ty, expr.pos);
        match self.evaluate(&expr, self.is_in_static_initializer)? {
            Constant::Int(value) => Some(Expr::int(value, ty, pos)),
            _ if !self.needs_constants() => None,
            Constant::Real(value) => Some(Expr::real(value, ty, pos)),
            Constant::Address(sym, offset) => {
                let object = Expr::new(ExprKind::Global(sym), self.globals[sym].ty, pos);
                let start =
                    Expr::new(ExprKind::AddressOf(self.alloc(object)), Type::VOID_POINTER, pos);
                let address = self.offset(start, Expr::int(offset.into(), Type::LONG, pos));
                Some(self.convert(address, ty))
            }
        }
    }

    pub(super) fn unary_node(
        &self,
        kind: fn(&'a Expr<'a>) -> ExprKind<'a>,
        operand: Expr<'a>,
        ty: Type,
    ) -> Expr<'a> {
        let is_constant = operand.is_constant();
        let expr = Expr::new(kind(self.alloc(operand)), ty, operand.pos);
        if is_constant { self.folded(expr) } else { expr }
    }

    pub(super) fn primitive(
        &self,
        primitive: Primitive,
        operands: &[Expr<'a>],
        ty: Type,
        pos: Pos,
    ) -> Expr<'a> {
        Expr::new(ExprKind::Primitive(primitive, self.slice(operands)), ty, pos)
    }

    pub(super) fn intrinsic(
        &self,
        intrinsic: Intrinsic,
        operands: &[Expr<'a>],
        ty: Type,
        pos: Pos,
    ) -> Expr<'a> {
        self.primitive(Primitive::Intrinsic(intrinsic), operands, ty, pos)
    }

    /// The zero of a real or pointer type.
    pub(super) fn zero(&self, ty: Type, pos: Pos) -> Expr<'a> {
        Expr::new(
            if self.types.float(ty).is_some() { ExprKind::Float(0) } else { ExprKind::Int(0) },
            ty,
            pos,
        )
    }

    pub(super) fn negate(&self, operand: Expr<'a>) -> Expr<'a> {
        self.unary_node(ExprKind::Negate, operand, operand.ty)
    }

    pub(super) fn reinterpret(&self, operand: Expr<'a>, ty: Type) -> Expr<'a> {
        let kind = match (operand.kind, self.types.integer(ty)) {
            (ExprKind::Float(bits), Some(integer)) => ExprKind::Int(integer.wrap(bits as i128)),
            (ExprKind::Int(bits), None) if self.types.float(ty).is_some() => {
                ExprKind::Float(bits as u128)
            }
            _ => ExprKind::Reinterpret(self.alloc(operand)),
        };
        Expr::new(kind, ty, operand.pos)
    }

    pub(super) fn arithmetic(&self, op: BinaryOp, left: Expr<'a>, right: Expr<'a>) -> Expr<'a> {
        let expr =
            Expr::new(ExprKind::Binary(op, self.alloc(left), self.alloc(right)), left.ty, left.pos);
        let is_constant = left.is_constant() && right.is_constant();
        if is_constant && !self.must_fail_its_check(op, left, right) {
            self.folded(expr)
        } else {
            expr
        }
    }

    /// Whether checked mode has to report this operation on constants, if it is ever reached.
    fn must_fail_its_check(&self, op: BinaryOp, left: Expr<'a>, right: Expr<'a>) -> bool {
        if !self.cx.options.code.marks_checks || self.needs_constants() {
            return false;
        }
        let (Some(integer), Some(left), Some(right)) =
            (self.types.integer(left.ty), left.as_int(), right.as_int())
        else {
            return false;
        };
        match op {
            BinaryOp::Shl | BinaryOp::Shr => !(0..integer.bits.into()).contains(&right),
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div if integer.is_signed => {
                integer_result(op, left, right, integer).is_some_and(|exact| !integer.holds(exact))
            }
            _ => false,
        }
    }

    pub(super) fn compare(&self, op: BinaryOp, left: Expr<'a>, right: Expr<'a>) -> Expr<'a> {
        let expr = Expr::new(
            ExprKind::Compare(op, self.alloc(left), self.alloc(right)),
            Type::INT,
            left.pos,
        );
        if left.is_constant() && right.is_constant() { self.folded(expr) } else { expr }
    }

    pub(super) fn not(&self, test: Expr<'a>) -> Expr<'a> {
        match test.kind {
            ExprKind::Not(&inner) => inner,
            _ => self.unary_node(ExprKind::Not, test, Type::INT),
        }
    }

    pub(super) fn logical(&self, op: BinaryOp, left: Expr<'a>, right: Expr<'a>) -> Expr<'a> {
        match left.as_int().filter(|_| !self.is_literal()) {
            Some(value) if (value != 0) == (op == BinaryOp::LogicalOr) => left,
            Some(_) => right,
            None => Expr::new(
                ExprKind::Logical(op, self.alloc(left), self.alloc(right)),
                Type::INT,
                left.pos,
            ),
        }
    }

    pub(super) fn select(&self, test: Expr<'a>, yes: Expr<'a>, no: Expr<'a>) -> Expr<'a> {
        match test.as_int().filter(|_| !self.is_literal()) {
            Some(0) => no,
            Some(_) => yes,
            None => Expr::new(ExprKind::Conditional(self.alloc([test, yes, no])), yes.ty, test.pos),
        }
    }

    pub(super) fn offset(&self, pointer: Expr<'a>, bytes: Expr<'a>) -> Expr<'a> {
        let (base, bytes) = match pointer.kind {
            ExprKind::Offset(&base, &first) if first.is_constant() && bytes.is_constant() => {
                (base, self.arithmetic(BinaryOp::Add, first, bytes))
            }
            _ => (pointer, bytes),
        };
        let expr = Expr::new(
            ExprKind::Offset(self.alloc(base), self.alloc(bytes)),
            pointer.ty,
            pointer.pos,
        );
        if base.is_constant() && bytes.is_constant() { self.folded(expr) } else { expr }
    }

    /// Whether a scalar differs from zero, as the `int` 0 or 1.
    pub(super) fn truth(&mut self, value: Expr<'a>) -> Expr<'a> {
        let widens = |from: Type| {
            let pair = self.types.integer(from).zip(self.types.integer(value.ty));
            pair.is_some_and(|(from, to)| to.bits >= from.bits)
        };
        match value.kind {
            ExprKind::Compare(..) | ExprKind::Logical(..) | ExprKind::Not(_) => value,
            ExprKind::Convert(&inner) if widens(inner.ty) || value.ty.is(Type::BOOL) => {
                self.truth(inner)
            }
            ExprKind::Expect(&inner, is_likely) => {
                let test = self.truth(inner);
                Expr::new(ExprKind::Expect(self.alloc(test), is_likely), Type::INT, value.pos)
            }
            _ if self.types.complex_part(value.ty).is_some() => {
                self.complex_binary(BinaryOp::NotEq, value, self.zero(Type::INT, value.pos))
            }
            _ => self.compare(BinaryOp::NotEq, value, self.zero(value.ty, value.pos)),
        }
    }
}
