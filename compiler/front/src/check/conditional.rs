//! The conditional operator (C17 6.5.15).

use super::{Checked, Checker};
use crate::ast::Conditional;
use crate::diagnostics::Warning;
use crate::hir::Expr;
use crate::source::Pos;
use crate::types::{Kind, Qualifiers, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn conditional(
        &mut self,
        conditional: &Conditional<'a>,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let mut first = self.value(&conditional.condition)?;
        let mut effects = Vec::new();
        if conditional.yes.is_none()
            && self.types.is_scalar(first.ty)
            && self.evaluate(&first, false).is_none()
        {
            first = self.shared(first, &mut effects);
        }
        let test = self.tested(first)?;
        let yes = match &conditional.yes {
            Some(yes) => self.dead_if(test.as_int() == Some(0), |this| this.value(yes))?,
            None => first,
        };
        let no = self.dead_if(test.as_int() == Some(1), |this| this.value(&conditional.no))?;
        self.forbid_variable_record(&yes, "in a '?:'")?;
        let ty = self.common_type(&yes, &no, pos)?;
        let (yes, no) = (self.convert(yes, ty), self.convert(no, ty));
        Ok(Expr { pos, ..self.after(&effects, self.select(test, yes, no)) })
    }

    fn common_type(&mut self, yes: &Expr<'a>, no: &Expr<'a>, pos: Pos) -> Checked<Type> {
        let (ty, warning) = match (self.types.kind(yes.ty), self.types.kind(no.ty)) {
            _ if self.types.is_arithmetic(yes.ty) && self.types.is_arithmetic(no.ty) => {
                return Ok(self.common_arithmetic(yes.ty, no.ty));
            }
            _ if yes.ty.is(no.ty) => return Ok(yes.ty),
            (Kind::Void, _) | (_, Kind::Void) => return Ok(Type::VOID),
            (Kind::Pointer(_), _) if self.is_null_pointer(no) => return Ok(yes.ty),
            (_, Kind::Pointer(_)) if self.is_null_pointer(yes) => return Ok(no.ty),
            (Kind::Pointer(a), Kind::Pointer(b)) => {
                let qualifiers = a.qualifiers.with(b.qualifiers);
                if self.types.are_alike(a, b) {
                    let pointee = self.types.composite(a.unqualified(), b.unqualified());
                    return Ok(self.types.pointer_to(pointee.with(qualifiers)));
                }
                let ty =
                    self.types.pointer_to(Type::VOID.with(qualifiers.without(Qualifiers::ATOMIC)));
                if a.is_void() || b.is_void() {
                    return Ok(ty);
                }
                (ty, Warning::IncompatiblePointers)
            }
            (Kind::Pointer(_), Kind::Int(_) | Kind::Enum(_)) => (yes.ty, Warning::IntConversion),
            (Kind::Int(_) | Kind::Enum(_), Kind::Pointer(_)) => (no.ty, Warning::IntConversion),
            _ => return self.fail(pos, self.mismatched_arms(yes, no)),
        };
        self.cx.warn(warning, pos, self.mismatched_arms(yes, no));
        Ok(ty)
    }

    fn mismatched_arms(&self, yes: &Expr<'a>, no: &Expr<'a>) -> String {
        format!(
            "the two sides of this '?:' do not match: {} and {}",
            self.show(yes.ty),
            self.show(no.ty)
        )
    }
}
