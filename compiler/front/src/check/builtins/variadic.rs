//! The builtins behind `<stdarg.h>`.

use svc_ir::Intrinsic;

use super::Use;
use crate::ast::{self, TypeName};
use crate::check::{Checked, Checker};
use crate::diagnostics::Warning;
use crate::globals::{ARGUMENT_COUNT, ARGUMENT_PACK};
use crate::hir::{Expr, ExprKind, Primitive};
use crate::source::Pos;
use crate::types::Type;

impl<'a> Checker<'a, '_> {
    /// The `va_list` object that `list` names. On x86-64 that is an array, which a parameter only
    /// points to.
    fn va_list_object(&mut self, list: &ast::Expr<'a>) -> Checked<Expr<'a>> {
        let mut object = self.expr(list)?;
        let mut ty = self.scope.va_list;
        if let Some((element, _)) = self.types.array(ty) {
            let pointer = self.value_of(object)?;
            object = if self.types.is_pointer(pointer.ty) {
                self.dereference(pointer, list.pos)?
            } else {
                pointer
            };
            ty = element;
        }
        if !object.ty.is(ty) || !object.is_lvalue() {
            return self.fail(list.pos, "this must be a variable of type 'va_list'");
        }
        Ok(object)
    }

    pub(super) fn va_builtin(
        &mut self,
        name: &str,
        arguments: &[ast::Expr<'a>],
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let list = self.va_list_object(&arguments[0])?;
        let effect = match (name, &arguments[1..]) {
            ("va_end", []) => self.address_of(list)?,
            ("va_copy", [source]) => {
                let source = self.va_list_object(source)?;
                self.store(list, self.load(source))
            }
            ("va_start", _) if self.function.is_none_or(|function| !function.is_variadic) => {
                return self.fail(pos, "'va_start' can only be used in a function with '...'");
            }
            ("va_start", last @ ([] | [_])) => {
                if let [last] = last {
                    self.expr(last)?;
                }
                let address = self.address_of(list)?;
                self.intrinsic(Intrinsic::VaStart, &[address], Type::VOID, pos)
            }
            _ => return self.fail(pos, format!("wrong number of arguments for '{name}'")),
        };
        Ok(self.convert(effect, Type::VOID))
    }

    /// Stands for the variable arguments, or their number, until the function is copied for a call.
    pub(super) fn argument_pack(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let [] = self.exactly(call)?;
        let Some(function) =
            self.function.filter(|it| it.is_variadic && self.globals[it.sym].is_inline)
        else {
            return self.fail(
                call.pos,
                "this builtin can only be used in an 'inline' function with '...'",
            );
        };
        self.globals.edit(function.sym).forwards_arguments = true;
        let name = if call.name == "va_arg_pack" { ARGUMENT_PACK } else { ARGUMENT_COUNT };
        Ok(self.routine_call(name, Type::INT, &[], call.pos))
    }

    pub(in crate::check) fn is_argument_pack(&self, value: &Expr<'a>) -> bool {
        let ExprKind::Call(callee, []) = value.kind else { return false };
        callee.as_callee().is_some_and(|sym| {
            self.cx.names.bytes(self.globals[sym].name) == ARGUMENT_PACK.as_bytes()
        })
    }

    pub(in crate::check) fn va_arg(
        &mut self,
        list: &ast::Expr<'a>,
        name: &TypeName<'a>,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let list = self.va_list_object(list)?;
        let list = self.address_of(list)?;
        let (ty, lengths) = self.with_lengths(|this| this.type_name(name))?;
        if self.types.size(ty).is_none_or(|size| size >= crate::limits::OBJECT_BYTES)
            || self.types.is_array(ty)
        {
            return self
                .fail(pos, format!("'va_arg' cannot give a value of type {}", self.show(ty)));
        }
        let passed = self.types.promoted_argument(ty);
        if passed != self.types.underlying(ty) {
            let message = format!(
                "{} is passed through '...' as {}; ask for that",
                self.show(ty),
                self.show(passed)
            );
            self.cx.warn(Warning::Nonstandard, name.specifiers.pos, message);
        }
        // RISC-V heeds the alignment that a typedef gives to a struct.
        let passed = if self.types.record(ty).is_some() {
            passed.aligned_to(self.types.align(ty))
        } else {
            passed
        };
        let value = self.convert(self.primitive(Primitive::VaArg, &[list], passed, pos), ty);
        Ok(self.after(&lengths, value))
    }
}
