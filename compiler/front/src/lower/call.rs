//! Calls, parameters and variadic arguments.

use svc_ir::{Call, Exit, Op, Operand, Passed, Signature, Temp, Ty, VaArg};

use super::place::Place;
use super::{Class, Lowerer, NOTHING};
use crate::globals::{Global, Linkage, SUPPORT_PREFIX};
use crate::hir::{Expr, ExprKind, Local};
use crate::types::{Integer, Qualifiers, Rank, Type, Types};

impl<'a> Lowerer<'a, '_> {
    /// Extends a narrow integer that came from other code, which may have left anything in the
    /// upper bits.
    fn received(&mut self, value: Operand, ty: Type) -> Operand {
        match self.class(ty) {
            Class::Int(integer @ Integer { rank: Rank::BitPrecise, .. }) => {
                self.narrow(value, integer)
            }
            Class::Int(integer @ Integer { bits: ..32, .. }) => {
                self.narrow(value, Integer { bits: integer.bits.max(8), ..integer })
            }
            _ => value,
        }
    }

    pub(super) fn receive_parameter(&mut self, local: Local, param: Temp) {
        let (ty, param) = (self.source.frame.locals[local].ty, self.named_temp(local, param));
        let passed =
            self.layouts.named(ty, self.types, self.features).expect("a parameter has a value");
        let value = self.received(param.into(), ty);
        let value = self.as_value(value, ty, &passed, None);
        let value = self.with_restriction(value, ty);
        if self.lives_in_temp(local).is_some() {
            self.homes[local] = Some(Place::Temp(param));
        } else if self.class(ty).scalar().is_none()
            && self.types.align(ty) <= 8
            && !self.keeps_variables_in_memory()
        {
            self.homes[local] = Some(Place::Memory(value.into()));
            return;
        }
        match self.home(local) {
            Place::Temp(_) if value == param.into() => {}
            home => _ = self.store(home, ty, value),
        }
        self.note_write(local);
    }

    /// `into` is memory for an aggregate result, which the callee cannot reach otherwise.
    pub(super) fn call(
        &mut self,
        expr: &Expr<'a>,
        into: Option<Operand>,
        is_used: bool,
    ) -> Operand {
        let ExprKind::Call(callee, arguments) = expr.kind else { unreachable!("this is a call") };
        let (types, target) = (self.types, self.value(callee));
        let mut args: Vec<Operand> =
            arguments.iter().map(|argument| self.value(argument)).collect();
        let global = callee.as_callee().map(|sym| &self.globals[sym]);
        let mut named = named_arguments(callee, global, arguments.len(), types);
        // A function of this unit takes its vectors as its own features allow.
        let own =
            global.filter(|global| global.is_defined() || global.linkage == Linkage::Internal);
        let features = own.map_or(self.features, |global| super::features_of(global, self.cx));
        let mut params = Vec::new();
        for (position, (argument, arg)) in (0..).zip(arguments.iter().zip(&mut args)) {
            let passed = match named {
                Some(named) if position >= named => {
                    self.layouts.passed(declared_type(argument), types)
                }
                _ => self.layouts.named(declared_type(argument), types, features),
            };
            if let Some(passed) = passed {
                *arg = self.as_passed(*arg, argument.ty, &passed);
                params.push(passed);
            }
        }
        if let Some(chain) = self.chain_for(callee) {
            args.insert(0, chain);
            params.insert(0, Passed::Scalar(Ty::I64));
            named = named.map(|named| named + 1);
        }
        let global = callee.as_callee().map(|sym| &self.globals[sym]);
        let returns_twice = global.is_some_and(|global| global.returns_twice(&self.cx.names));
        let is_trusted =
            global.map_or(self.cx.options.builtins, |global| global.trusts_name(&self.cx.options));
        let no_builtin = !is_trusted || self.uses_fenv();
        let never_returns =
            global.is_some_and(|global| self.never_returns(global, expr.ty, arguments));
        let signature =
            Signature { params, result: self.layouts.named(expr.ty, types, features), named };
        self.move_to(expr.pos);
        if self.is_checked() {
            self.point_at(expr.pos);
            self.mark_variadic_arguments(
                named.and_then(|named| arguments.get(named as usize..)).unwrap_or_default(),
            );
        }
        let call = Call { into, returns_twice, no_builtin, ..Call::new(target, signature, args) };
        let result = self.emit_call(call, expr.ty, is_used);
        if never_returns {
            self.end(Exit::Unreachable);
        }
        result
    }

    /// A function that only shares its name with one of the library's may well return.
    fn never_returns(&self, callee: &Global, result: Type, arguments: &[Expr<'a>]) -> bool {
        let is_exit = match (self.cx.names.bytes(callee.name), arguments) {
            (b"abort", []) => true,
            (b"exit" | b"_Exit", [status]) => status.ty.is(Type::INT),
            _ => false,
        };
        callee.attributes.is_noreturn
            || (is_exit && result.is_void() && callee.may_be_from_library(&self.cx.options))
    }

    fn emit_call(&mut self, mut call: Call, ty: Type, is_used: bool) -> Operand {
        let (passed, wanted_in) = (call.signature.result.clone(), call.into.take());
        let result = match passed {
            Some(Passed::Scalar(holder)) if is_used => self.emit(holder, Op::Call(Box::new(call))),
            Some(Passed::Aggregate(_)) => {
                let into = *call.into.insert(wanted_in.unwrap_or_else(|| self.scratch(ty)));
                self.push(None, Op::Call(Box::new(call)));
                into
            }
            _ => {
                self.push(None, Op::Call(Box::new(call)));
                return NOTHING;
            }
        };
        let result = self.received(result, ty);
        passed.map_or(result, |passed| self.as_value(result, ty, &passed, wanted_in))
    }

    /// Calls a routine of `support/`.
    pub(super) fn support_call(
        &mut self,
        name: &str,
        arguments: &[(Operand, Type)],
        result: Type,
    ) -> Operand {
        self.routine_call(&format!("{SUPPORT_PREFIX}{name}"), arguments, result)
    }

    /// Calls an external function that the program need not have declared.
    pub(super) fn routine_call(
        &mut self,
        name: &str,
        arguments: &[(Operand, Type)],
        result: Type,
    ) -> Operand {
        let any_function = self.globals[self.source.sym].ty;
        let sym = self.globals.routine(name, any_function, &mut self.cx.names);
        let params =
            arguments.iter().filter_map(|&(_, ty)| self.layouts.passed(ty, self.types)).collect();
        let signature =
            Signature { params, result: self.layouts.passed(result, self.types), named: None };
        self.emit_call(
            Call::new(sym.into(), signature, arguments.iter().map(|&(value, _)| value).collect()),
            result,
            true,
        )
    }

    pub(super) fn va_arg(&mut self, list: Operand, ty: Type) -> Operand {
        match self.layouts.passed(ty, self.types) {
            Some(passed @ Passed::Scalar(holder)) => {
                self.emit(holder, Op::VaArg(Box::new(VaArg { list, ty: passed, into: None })))
            }
            Some(passed) => {
                let into = self.scratch(ty);
                let va_arg = VaArg { list, ty: passed.clone(), into: Some(into) };
                self.push(None, Op::VaArg(Box::new(va_arg)));
                self.as_value(into, ty, &passed, None)
            }
            None => NOTHING,
        }
    }

    /// What the function returns where the program gives no value. For `main` that must be 0.
    pub(super) fn default_result(&mut self) -> Option<Operand> {
        match self.func.signature.result.as_ref()? {
            Passed::Scalar(ty) => Some(Operand::zero(*ty)),
            Passed::Aggregate(_) => Some(self.scratch(self.source.result)),
        }
    }
}

/// How many of a call's `count` arguments are named, if the callee may be variadic.
fn named_arguments(
    callee: &Expr,
    global: Option<&Global>,
    count: usize,
    types: &Types,
) -> Option<u32> {
    if let Some(function) = types.pointee(callee.ty)
        && let Some(prototype) = types.prototype(function)
        && let Some(parameters) = &prototype.parameters
    {
        return prototype.is_variadic.then_some(parameters.len() as u32);
    }
    // Without a prototype the callee may be variadic, unless its definition has been seen.
    if global.is_some_and(Global::is_defined) { None } else { Some(count as u32) }
}

/// An argument's type, with the alignment that a typedef gave to its object. RISC-V heeds that.
fn declared_type(argument: &Expr) -> Type {
    match argument.kind {
        ExprKind::Load(object)
            if object.ty.is(argument.ty) && !object.ty.has(Qualifiers::ATOMIC) =>
        {
            object.ty
        }
        _ => argument.ty,
    }
}
