//! What the source promises of its accesses: by `restrict`, and under `-fstrict-aliasing` by their types.

use svc_ir::{AccessKind, Operand, Ty, UnOp};

use super::{Class, Lowerer};
use crate::code_options::Aim;
use crate::hir::{Expr, ExprKind};
use crate::types::{Qualifiers, Type};

impl<'a> Lowerer<'a, '_> {
    /// Checked mode reports what a program does, whatever it has promised.
    fn takes_promises(&self) -> bool {
        self.cx.options.code.aim != Aim::Nothing && !self.is_checked()
    }

    /// Only a parameter's `restrict` is kept, since it alone lasts for the whole call.
    pub(super) fn with_restriction(&mut self, parameter: Operand, ty: Type) -> Operand {
        if ty.has(Qualifiers::RESTRICT) && self.types.is_pointer(ty) && self.takes_promises() {
            return self.unary(UnOp::Restrict, parameter, Ty::I64);
        }
        parameter
    }

    /// Has `access` read or write an object, as its type.
    pub(super) fn accessing(
        &mut self,
        object: &Expr<'a>,
        access: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let trusts_types =
            self.cx.options.code.strict_aliasing && !self.cx.has_punning && self.takes_promises();
        self.access_kind =
            if trusts_types && !self.is_in_union(object) { self.kind_of(object.ty) } else { None };
        let result = access(self);
        self.access_kind = None;
        result
    }

    fn kind_of(&self, ty: Type) -> Option<AccessKind> {
        match (self.class(ty), self.types.size(ty)?) {
            _ if self.types.is_pointer(ty) => Some(AccessKind::Pointer),
            (Class::Int(_), 2) => Some(AccessKind::Short),
            (Class::Int(_), 4) => Some(AccessKind::Int),
            (Class::Int(_), 8) => Some(AccessKind::Long),
            (Class::Float(_), 4) => Some(AccessKind::Float),
            (Class::Float(_), 8) => Some(AccessKind::Double),
            _ => None,
        }
    }

    /// A member of a union may be read as any other, if the access names the union.
    fn is_in_union(&self, object: &Expr<'a>) -> bool {
        match object.kind {
            ExprKind::Member(base, field) => {
                field.bits.is_some()
                    || self
                        .types
                        .record(base.ty)
                        .is_none_or(|body| body.is_union || has_unnamed_member(body))
                    || self.is_in_union(base)
            }
            ExprKind::Deref(inner)
            | ExprKind::Offset(inner, _)
            | ExprKind::AddressOf(inner)
            | ExprKind::Convert(inner) => self.is_in_union(inner),
            _ => false,
        }
    }
}

/// It may be a union, whose members are named as the struct's own.
fn has_unnamed_member(body: &crate::types::RecordBody) -> bool {
    body.fields.iter().any(|field| field.name.is_none() && field.bits.is_none())
}
