//! Warnings about indices and sizes that reach the wrong memory.

use svc_ir::Sym;

use super::Checker;
use crate::ast::{self, Operand};
use crate::diagnostics::Warning;
use crate::hir::{Expr, ExprKind};
use crate::source::Pos;
use crate::types::Length;

impl<'a> Checker<'a, '_> {
    /// A macro may well hold an index that only some of its uses reach.
    pub(super) fn warn_of_bounds(&mut self, array: &Expr<'a>, index: &Expr<'a>, pos: Pos) {
        let (Some(index), Some((element, Length::Fixed(length @ 1..)))) =
            (index.as_int(), self.types.array(array.ty))
        else {
            return;
        };
        // One past the end has an address.
        let may_be_address = self.is_addressing || self.types.is_array(element);
        let end = if may_be_address { i128::from(length) + 1 } else { length.into() };
        if !(0..end).contains(&index) && !pos.is_from_macro() && !self.may_be_longer(array) {
            let message = format!("index {index} is outside {}", self.show(array.ty));
            self.warn_if_live(Warning::ArrayBounds, pos, message);
        }
    }

    /// Whether an array may end a struct that was allocated with room for more elements.
    pub(super) fn may_be_longer(&self, array: &Expr<'a>) -> bool {
        let ExprKind::Member(whole, field) = array.kind else {
            return matches!(array.kind, ExprKind::Deref(_));
        };
        let Some(body) = self.types.record(whole.ty) else { return true };
        let end = field.offset + self.types.size(field.ty).unwrap_or(0);
        let is_last = body.is_union
            || body.variable.is_some()
            || body.fields.iter().all(|other| other.offset < end.max(field.offset + 1));
        is_last && matches!(whole.root().kind, ExprKind::Deref(_))
    }

    /// `written` are the arguments of a call of `callee` as the source has them.
    pub(super) fn warn_of_sizes(
        &mut self,
        callee: Sym,
        written: &[ast::Expr<'a>],
        values: &[Expr<'a>],
    ) {
        let (size, pointers): (usize, &[usize]) =
            match self.cx.names.bytes(self.globals[callee].name) {
                b"memset" => {
                    self.warn_of_transposed_arguments(written, values);
                    (2, &[0])
                }
                b"memcpy" | b"memmove" | b"memcmp" | b"strncpy" | b"strncat" | b"strncmp"
                | b"strncasecmp" => (2, &[0, 1]),
                b"bzero" | b"explicit_bzero" | b"snprintf" | b"vsnprintf" | b"fgets" => (1, &[0]),
                _ => return,
            };
        let Some(ast::Expr { kind: ast::ExprKind::Sizeof(Operand::Expr(measured)), pos }) =
            written.get(size)
        else {
            return;
        };
        for &index in pointers {
            let is_pointer = matches!(values[index].kind, ExprKind::Load(_))
                && self.types.is_pointer(values[index].ty);
            if is_pointer && are_spelled_alike(&written[index], measured) {
                let message = "this is the size of the pointer, not of what it points to";
                return self.warn_if_live(Warning::SizeofPointer, *pos, message);
            }
        }
    }

    fn warn_of_transposed_arguments(&mut self, written: &[ast::Expr<'a>], values: &[Expr<'a>]) {
        if let ([_, _, ast::Expr { kind: ast::ExprKind::Number(_), pos }], [_, byte, size]) =
            (written, values)
            && size.as_int() == Some(0)
            && byte.as_int() != Some(0)
            && !pos.is_from_macro()
        {
            self.warn_if_live(
                Warning::MemsetTransposed,
                *pos,
                "this 'memset' fills no bytes: its size comes last",
            );
        }
    }
}

/// Whether both are the same variable, or the same member of one.
fn are_spelled_alike(left: &ast::Expr, right: &ast::Expr) -> bool {
    use ast::ExprKind::{Member, Name};
    match (left.without_parentheses().kind, right.without_parentheses().kind) {
        (Name(a), Name(b)) => a == b,
        (Member { base: left, name: a, .. }, Member { base: right, name: b, .. }) => {
            a.symbol == b.symbol && are_spelled_alike(left, right)
        }
        _ => false,
    }
}
