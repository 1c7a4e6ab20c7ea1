//! Warnings about code that is valid but probably not what was meant.

use svc_ir::Sym;

use super::constant::integer_result;
use super::{Checker, Meaning};
use crate::ast::{self, BinaryOp, Name, UnaryOp};
use crate::diagnostics::Warning;
use crate::globals::{Global, Linkage};
use crate::hir::{Expr, ExprKind, LocalData};
use crate::source::Pos;
use crate::types::Qualifiers;

impl<'a> Checker<'a, '_> {
    /// Runs at the end of each block.
    pub(super) fn warn_of_unused_locals(&mut self) {
        for (name, binding) in self
            .scope
            .names
            .innermost()
            .filter(|(name, _)| !self.scope.excused_names.contains(name))
        {
            let Meaning::Local(local) = binding.meaning else { continue };
            let (warning, kind, problem) = match self.frame.locals[local] {
                LocalData { may_be_unused: true, .. } => continue,
                LocalData { mentions: 0, is_parameter: true, .. } => {
                    (Warning::UnusedParameter, "parameter", "never used")
                }
                LocalData { mentions: 0, .. } => {
                    (Warning::UnusedVariable, "variable", "never used")
                }
                LocalData { mentions, assignments, is_parameter: false, .. }
                    if mentions == assignments =>
                {
                    (Warning::UnusedButSet, "variable", "set but never used")
                }
                _ => continue,
            };
            let message = format!("{kind} '{}' is {problem}", self.cx.names.text(name));
            self.cx.warn_in_hindsight(warning, binding.pos, message);
        }
    }

    /// Runs at the end of the translation unit.
    pub(super) fn warn_of_unused_global(&mut self, sym: Sym) {
        let global = &self.globals[sym];
        let Global { name, pos, ty, attributes, .. } = global;
        let is_function = self.types.is_function(global.ty);
        if global.linkage == Linkage::External
            || global.is_literal
            || self.scope.excused_names.contains(name)
        {
            return;
        }
        let is_excused = attributes.may_be_unused
            || global.is_kept()
            || global.is_inline
            || ty.has(Qualifiers::CONST);
        let (warning, problem) = match (global.is_defined(), global.is_referenced) {
            (false, true) => (Warning::Nonstandard, "is used but never defined"),
            (_, false) if !is_excused => (
                if is_function { Warning::UnusedFunction } else { Warning::UnusedVariable },
                "is never used",
            ),
            _ => return,
        };
        if self.cx.reporter.error_count() == 0 {
            let kind = if is_function { "function" } else { "variable" };
            self.cx.warn_in_hindsight(
                warning,
                *pos,
                format!("static {kind} '{}' {problem}", self.cx.names.text(*name)),
            );
        }
    }

    pub(super) fn warn_of_shadowing(&mut self, name: Name) {
        let hides_variable = |meaning| match meaning {
            Meaning::Global(sym) => !self.types.is_function(self.globals[sym].ty),
            _ => true,
        };
        if self.cx.warns(Warning::Shadow, name.pos)
            && let Some(outer) =
                self.scope.names.get(name.symbol).filter(|outer| hides_variable(outer.meaning))
        {
            let message = format!("{} hides an outer declaration", self.quote(name.symbol));
            self.cx
                .warn(Warning::Shadow, name.pos, message)
                .note(outer.pos, "the outer one is here");
        }
    }

    /// Runs for each value that is computed only for its effects.
    pub(super) fn note_discarded(&mut self, written: &ast::Expr<'a>, value: &Expr<'a>) {
        if let ExprKind::Assign(target, _) = value.kind
            && let ExprKind::Local(local) = target.root().kind
        {
            self.frame.locals[local].assignments += 1;
        }
        if let ExprKind::Call(callee, _) = value.kind
            && let Some(global) = callee
                .as_callee()
                .map(|sym| &self.globals[sym])
                .filter(|it| it.attributes.must_use_result)
        {
            self.cx.warn(
                Warning::UnusedResult,
                value.pos,
                format!("the result of {} is ignored", self.quote(global.name)),
            );
        }
        let is_volatile =
            matches!(value.kind, ExprKind::Load(object) if object.ty.has(Qualifiers::VOLATILE));
        // A macro may well give a value that only some of its users want.
        if !written.pos.is_from_macro()
            && !value.ty.is_void()
            && !is_volatile
            && is_only_a_value(written)
        {
            self.cx.warn(Warning::UnusedValue, written.pos, "this value is computed but not used");
        }
    }

    pub(super) fn warn_of_assignment_as_condition(&mut self, condition: &ast::Expr<'a>) {
        if let ast::ExprKind::Assign(None, ..) = condition.kind {
            let help =
                "write '==' to compare, or add parentheses to keep the assignment".to_owned();
            self.cx
                .warn(Warning::Parentheses, condition.pos, "an assignment is used as a condition")
                .help(help);
        }
    }

    pub(super) fn warn_of_precedence(
        &mut self,
        outer: BinaryOp,
        left: &ast::Expr<'a>,
        right: &ast::Expr<'a>,
    ) {
        use BinaryOp::{Add, And, LogicalAnd, LogicalOr, Or, Shl, Shr, Sub, Xor};
        for operand in [left, right] {
            let ast::ExprKind::Binary(inner, ..) = operand.kind else { continue };
            let surprises = match (outer, inner) {
                (LogicalOr, LogicalAnd)
                | (Shl | Shr | And | Or | Xor, Add | Sub)
                | (Or | Xor, And)
                | (Or, Xor) => true,
                _ => {
                    inner.is_comparison()
                        && (outer.is_comparison() || matches!(outer, And | Or | Xor))
                }
            };
            if surprises && self.cx.warns(Warning::Parentheses, operand.pos) {
                let message = format!(
                    "'{}' applies before '{}'; add parentheses to say so",
                    inner.spelling(),
                    outer.spelling()
                );
                self.cx.warn(Warning::Parentheses, operand.pos, message);
            }
        }
    }

    pub(super) fn warn_of_operands(
        &mut self,
        op: BinaryOp,
        left: &Expr<'a>,
        right: &Expr<'a>,
        pos: Pos,
    ) {
        let (Some(a), Some(b)) = (
            self.types.integer(self.types.promoted(left.ty)),
            self.types.integer(self.types.promoted(right.ty)),
        ) else {
            return;
        };
        match (op, left.as_int(), right.as_int()) {
            (BinaryOp::Div | BinaryOp::Rem, _, Some(0)) => {
                self.warn_if_live(Warning::DivByZero, pos, "division by zero");
            }
            (BinaryOp::Shl | BinaryOp::Shr, _, Some(count))
                if !(0..a.bits.into()).contains(&count) =>
            {
                self.warn_if_live(
                    Warning::ShiftCount,
                    pos,
                    format!("cannot shift a value of {} bits by {count}", a.bits),
                );
            }
            (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div, Some(x), Some(y))
                if a.is_signed && b.is_signed =>
            {
                let wider = if a.bits > b.bits { a } else { b };
                if integer_result(op, x, y, wider).is_some_and(|exact| !wider.holds(exact))
                    && !self.frame.wraps
                {
                    self.warn_if_live(Warning::Overflow, pos, "this constant expression overflows");
                }
            }
            _ if op.is_comparison() && a.is_signed != b.is_signed => {
                let (signed, its, other) = if a.is_signed { (left, a, b) } else { (right, b, a) };

                // Equality with a small constant means the same with either sign.
                let unsigned = if a.is_signed { right } else { left };
                let is_harmless = matches!(op, BinaryOp::Eq | BinaryOp::NotEq)
                    && unsigned.as_int().is_some_and(|it| its.holds(it));
                if its.bits <= other.bits
                    && !is_harmless
                    && self.cx.warns(Warning::SignCompare, pos)
                    && !self.is_never_negative(signed)
                {
                    self.warn_if_live(
                        Warning::SignCompare,
                        pos,
                        "a signed integer is compared with an unsigned one",
                    );
                }
            }
            _ => {}
        }
    }

    /// Whether the form of an integer expression shows that it is zero or more.
    fn is_never_negative(&self, value: &Expr<'a>) -> bool {
        let bits = |ty| self.types.integer(ty).map(|integer| integer.bits);
        match value.kind {
            _ if self.types.integer(value.ty).is_some_and(|integer| !integer.is_signed) => true,
            ExprKind::Int(number) => number >= 0,
            ExprKind::Compare(..) | ExprKind::Logical(..) | ExprKind::Not(_) => true,
            ExprKind::Convert(inner) => {
                self.types.is_integer(inner.ty)
                    && bits(inner.ty) < bits(value.ty)
                    && self.is_never_negative(inner)
            }
            ExprKind::Binary(BinaryOp::And, left, right) => {
                self.is_never_negative(left) || self.is_never_negative(right)
            }
            ExprKind::Binary(BinaryOp::Shr | BinaryOp::Rem, left, _) => {
                self.is_never_negative(left)
            }
            ExprKind::Binary(BinaryOp::Or | BinaryOp::Xor | BinaryOp::Div, left, right)
            | ExprKind::Conditional([_, left, right]) => {
                self.is_never_negative(left) && self.is_never_negative(right)
            }
            ExprKind::Sequence(_, last) => self.is_never_negative(last),
            _ => false,
        }
    }

    pub(super) fn warn_of_local_address(&mut self, returned: &Expr<'a>) {
        match returned.kind {
            ExprKind::Convert(inner) | ExprKind::Offset(inner, _)
                if self.types.is_pointer(returned.ty) =>
            {
                self.warn_of_local_address(inner);
            }
            ExprKind::AddressOf(object)
                if matches!(object.root().kind, ExprKind::Local(_) | ExprKind::Initialize(..)) =>
            {
                self.cx.warn(
                    Warning::ReturnLocalAddress,
                    returned.pos,
                    "this returns the address of a local variable",
                );
            }
            _ => {}
        }
    }
}

/// Whether the outermost operator has no effect.
fn is_only_a_value(expr: &ast::Expr) -> bool {
    use UnaryOp::{PostDecrement, PostIncrement, PreDecrement, PreIncrement};
    use ast::ExprKind::*;
    match expr.without_parentheses().kind {
        Binary(BinaryOp::Comma | BinaryOp::LogicalAnd | BinaryOp::LogicalOr, _, last)
        | Cast(_, last) => is_only_a_value(last),
        Unary(op, _) => !matches!(op, PreIncrement | PreDecrement | PostIncrement | PostDecrement),
        Name(_)
        | Number(_)
        | Character(_)
        | String(_)
        | Binary(..)
        | Index(..)
        | Member { .. }
        | Sizeof(_) => true,
        _ => false,
    }
}
