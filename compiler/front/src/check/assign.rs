//! Assignment, compound assignment, `++` and `--` (C17 6.5.16, 6.5.2.4, 6.5.3.1).

use svc_ir::Intrinsic;

use super::convert::Purpose;
use super::{Checked, Checker};
use crate::ast::{self, BinaryOp, UnaryOp};
use crate::hir::{Expr, ExprKind, Update};
use crate::source::Pos;
use crate::types::{Qualifiers, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: &ast::Expr<'a>,
        value: &ast::Expr<'a>,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let (target, value) = (self.expr(target), self.value(value));
        let target = Expr { pos, ..target? };
        let value = value?;
        self.require_modifiable(&target, "assigned to")?;
        if let Some(op) = op {
            return self.compound_assignment(op, target, value, false);
        }
        let value = self.convert_for(Purpose::Assignment, value, target.ty)?;
        if self.types.is_variable_record(target.ty) {
            return self.assign_variable_record(target, value);
        }
        Ok(self.store(target, value))
    }

    pub(super) fn increment(
        &mut self,
        op: UnaryOp,
        target: Expr<'a>,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let target = Expr { pos, ..target };
        let goes_up = matches!(op, UnaryOp::PreIncrement | UnaryOp::PostIncrement);
        self.require_modifiable(&target, if goes_up { "incremented" } else { "decremented" })?;
        if self.types.is_record(target.ty) {
            return self.fail(
                pos,
                format!("'{}' cannot apply to {}", op.spelling(), self.show(target.ty)),
            );
        }
        let gives_old = matches!(op, UnaryOp::PostIncrement | UnaryOp::PostDecrement);
        self.compound_assignment(
            if goes_up { BinaryOp::Add } else { BinaryOp::Sub },
            target,
            Expr::int(1, Type::INT, pos),
            gives_old,
        )
    }

    pub(super) fn compound_assignment(
        &mut self,
        op: BinaryOp,
        target: Expr<'a>,
        operand: Expr<'a>,
        gives_old: bool,
    ) -> Checked<Expr<'a>> {
        let are_integers = self.types.is_integer(target.ty)
            && self.types.is_integer(operand.ty)
            && !target.ty.is(Type::BOOL);
        let atomic = match op {
            _ if !are_integers => None,
            BinaryOp::Add => Some(Intrinsic::AtomicAdd),
            BinaryOp::Sub => Some(Intrinsic::AtomicSub),
            BinaryOp::And => Some(Intrinsic::AtomicAnd),
            BinaryOp::Or => Some(Intrinsic::AtomicOr),
            BinaryOp::Xor => Some(Intrinsic::AtomicXor),
            _ => None,
        };
        self.update(target, operand, atomic, gives_old, |this, old, operand| {
            this.binary(op, old, operand, target.pos)
        })
    }

    /// Stores in `target` what `combine` makes of its old value and of `operand`.
    pub(super) fn update(
        &mut self,
        target: Expr<'a>,
        operand: Expr<'a>,
        atomic: Option<Intrinsic>,
        gives_old: bool,
        combine: impl FnOnce(&mut Self, Expr<'a>, Expr<'a>) -> Checked<Expr<'a>>,
    ) -> Checked<Expr<'a>> {
        let (ty, pos) = (target.ty.unqualified(), target.pos);
        self.cx.reporter.remember(pos);
        let placeholder = if operand.is_constant() {
            operand
        } else {
            Expr { kind: ExprKind::Operand, ..operand }
        };
        let result = combine(self, Expr::new(ExprKind::Old, ty, pos), placeholder)?;
        let result = self.convert_for(Purpose::Assignment, result, ty)?;
        Ok(Expr::new(
            ExprKind::Update(self.alloc(Update { target, operand, result, atomic, gives_old })),
            ty,
            pos,
        ))
    }

    /// C17 6.3.2.1p1. `action` completes "cannot be …".
    pub(super) fn require_modifiable(&mut self, target: &Expr<'a>, action: &str) -> Checked<()> {
        let reason = match self.types.record(target.ty) {
            _ if !target.is_lvalue() => "it is not an lvalue".to_owned(),
            _ if self.types.is_array(target.ty) => "it is an array".to_owned(),
            _ if self.types.is_function(target.ty) => "it is a function".to_owned(),
            _ if !self.types.is_complete(target.ty) => {
                format!("its type {} is incomplete", self.show(target.ty))
            }
            _ if target.ty.has(Qualifiers::CONST) => "it is 'const'".to_owned(),
            Some(body) if body.has_const_member => "it has a 'const' member".to_owned(),
            _ => return Ok(()),
        };
        let name = match target.kind {
            ExprKind::Local(local) => self.frame.locals[local].name,
            ExprKind::Global(sym) => {
                Some(self.globals[sym].name).filter(|_| !self.globals[sym].is_literal)
            }
            ExprKind::Member(_, field) => field.name,
            _ => None,
        };
        let subject = name.map_or("this".to_owned(), |name| self.quote(name));
        self.fail(target.pos, format!("{subject} cannot be {action}: {reason}"))
    }
}
