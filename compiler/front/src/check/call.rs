//! Function calls (C17 6.5.2.2), and the declarations that a call implies.

use svc_ir::{Intrinsic, Sym};

use super::convert::Purpose;
use super::{Checked, Checker, Meaning};
use crate::ast::{self, Name};
use crate::diagnostics::Warning;
use crate::globals::{Global, Linkage};
use crate::hir::{Expr, ExprKind};
use crate::parse::Failed;
use crate::source::Pos;
use crate::types::{Prototype, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn call(&mut self, call: &ast::Call<'a>, pos: Pos) -> Checked<Expr<'a>> {
        if let ast::ExprKind::Name(symbol) = call.callee.without_parentheses().kind {
            let name = Name { symbol, pos };
            if let Some(result) = self.builtin_call(name, call.arguments) {
                return result;
            }
            if self.scope.names.get(symbol).is_none()
                && matches!(call.callee.kind, ast::ExprKind::Name(_))
            {
                self.declare_implicitly(name)?;
            }
        }
        let (callee, arguments) = (self.value(&call.callee), self.values(call.arguments));
        let callee = callee?;
        let arguments = arguments?;
        if let Some(sym) = callee.as_callee() {
            self.warn_of_sizes(sym, call.arguments, &arguments);
        }
        self.checked_call(callee, arguments, pos)
    }

    /// Checks them all, even after an error in one.
    pub(super) fn values(&mut self, exprs: &[ast::Expr<'a>]) -> Checked<Vec<Expr<'a>>> {
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            let Ok(mut value) = self.value(expr) else { continue };
            // Builtins fold only what is plainly a number, and here a `const` object counts as one.
            if self.is_in_static_initializer && !self.is_dead && self.types.is_real(value.ty) {
                value = self.as_constant(value).unwrap_or(value);
            }
            values.push(value);
        }
        if values.len() == exprs.len() { Ok(values) } else { Err(Failed) }
    }

    /// C89 3.3.2.2. A function of the C library gets its real type.
    fn declare_implicitly(&mut self, name: Name) -> Checked<()> {
        if self.scope.excused_names.contains(&name.symbol) {
            return Err(Failed);
        }
        let text = self.cx.text(name.symbol);
        if ["__builtin_", "__atomic_", "__sync_"].iter().any(|prefix| text.starts_with(prefix)) {
            return self.fail(name.pos, format!("the builtin '{text}' is not supported"));
        }
        let earlier = self.globals.linked(name.symbol);
        // This call is about to be made, so no later entry can define the function in time.
        if self.is_in_entry() && earlier.is_none() && self.library_function(&text, name).is_none() {
            return self.undeclared(name, false);
        }
        if earlier.is_none_or(|sym| !self.globals[sym].is_implicit)
            && self.cx.warns(Warning::ImplicitFunction, name.pos)
        {
            let help = self.hint_for(name, false);
            self.cx
                .warn(
                    Warning::ImplicitFunction,
                    name.pos,
                    format!("function '{text}' is called without being declared"),
                )
                .help(help);
        }
        let sym = match earlier {
            Some(sym) => sym,
            None => self.add_implicit_function(&text, name),
        };
        self.bind(name, Meaning::Global(sym));
        Ok(())
    }

    fn add_implicit_function(&mut self, text: &str, name: Name) -> Sym {
        let global = match self.library_function(text, name) {
            Some(global) => global,
            None => {
                let prototype =
                    Prototype { result: Type::INT, parameters: None, is_variadic: false };
                Global::new(
                    name.symbol,
                    name.pos,
                    self.types.function(prototype),
                    Linkage::External,
                )
            }
        };
        self.globals.add(Global { is_implicit: true, ..global })
    }

    pub(super) fn checked_call(
        &mut self,
        callee: Expr<'a>,
        mut arguments: Vec<Expr<'a>>,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let Some(prototype) =
            self.types.pointee(callee.ty).and_then(|ty| self.types.prototype(ty)).cloned()
        else {
            return self.fail(
                pos,
                format!("only a function can be called, and this is {}", self.show(callee.ty)),
            );
        };
        let (sym, result) = (callee.as_callee(), prototype.result.unqualified());
        let parameters = prototype.parameters.as_deref().unwrap_or_default();
        let takes_more = prototype.is_variadic || prototype.parameters.is_none();
        if arguments.len() < parameters.len() || (arguments.len() > parameters.len() && !takes_more)
        {
            let subject =
                sym.map_or("this function".to_owned(), |sym| self.quote(self.globals[sym].name));
            let message = wrong_count(&subject, parameters.len(), takes_more, arguments.len());
            self.cx
                .error(pos, message)
                .note(sym.map_or(Pos::NONE, |sym| self.globals[sym].pos), "it is declared here");
            return Err(Failed);
        }
        if !result.is_void()
            && self.types.size(result).is_none_or(|size| size >= crate::limits::OBJECT_BYTES)
        {
            return self.fail(
                pos,
                format!(
                    "this function returns {}, which is incomplete or too large",
                    self.show(result)
                ),
            );
        }
        for (index, argument) in arguments.iter_mut().enumerate() {
            let ty = parameters
                .get(index)
                .copied()
                .unwrap_or_else(|| self.types.promoted_argument(argument.ty));
            self.forbid_variable_record(argument, "for an argument")?;
            if self.types.size(ty).is_none() {
                return self.fail(
                    argument.pos,
                    format!("argument {} has incomplete type {}", index + 1, self.show(ty)),
                );
            }
            *argument = self.convert_for(Purpose::Argument(index), *argument, ty)?;
        }
        let mut passed = self.arena.alloc_slice_copy(&arguments);
        if sym.is_some_and(|sym| self.may_measure_members(sym)) {
            passed = self.arena.alloc_slice_fill_iter(
                arguments.iter().map(|&argument| self.with_member_marked(argument)),
            );
        }
        let call = Expr::new(ExprKind::Call(self.alloc(callee), passed), result, pos);
        match sym {
            Some(sym) => Ok(self.direct_call(sym, call, &arguments)),
            None => Ok(call),
        }
    }

    fn direct_call(&mut self, sym: Sym, call: Expr<'a>, arguments: &[Expr<'a>]) -> Expr<'a> {
        self.frame.calls_setjmp |= self.globals[sym].returns_twice(&self.cx.names);
        if self.cx.reporter.warnings.current.is_enabled(Warning::Format) {
            self.check_format(sym, arguments, call.pos);
        }
        self.note_call(sym);
        let call = self.expand_library_call(sym, call, arguments).unwrap_or(call);
        let complaint = self.complaint(sym, call.pos);
        self.after(complaint.as_slice(), call)
    }

    /// What the attribute `error` or `warning` says of a call that the optimizer does not remove.
    fn complaint(&mut self, callee: Sym, pos: Pos) -> Option<Expr<'a>> {
        let Global { name, attributes, .. } = &self.globals[callee];
        let warnings = self.cx.reporter.warnings.current;
        let message = attributes
            .error
            .or(attributes.warning.filter(|_| warnings.is_enabled(Warning::FromAttribute)))?;
        let is_error = attributes.error.is_some() || warnings.is_error(Warning::FromAttribute);
        let text = format!("call of '{}': {}", self.cx.text(*name), self.cx.text(message));
        let text = self.string_literal(text.into_bytes(), Type::CHAR, pos);
        let operands =
            [self.address_as(text, Type::CHAR), Expr::int(is_error.into(), Type::LONG, pos)];
        Some(self.intrinsic(Intrinsic::Complain, &operands, Type::VOID, pos))
    }

    /// A call that the compiler makes of its own accord, with arguments of the right types.
    pub(super) fn routine_call(
        &mut self,
        name: &str,
        result: Type,
        arguments: &[Expr<'a>],
        pos: Pos,
    ) -> Expr<'a> {
        let parameters = Some(arguments.iter().map(|argument| argument.ty).collect());
        let ty = self.types.function(Prototype { result, parameters, is_variadic: false });
        let function = Expr::new(
            ExprKind::Global(self.globals.routine(name, ty, &mut self.cx.names)),
            ty,
            pos,
        );
        let callee =
            Expr::new(ExprKind::AddressOf(self.alloc(function)), self.types.pointer_to(ty), pos);
        Expr::new(ExprKind::Call(self.alloc(callee), self.slice(arguments)), result, pos)
    }
}

pub fn wrong_count(subject: &str, wanted: usize, takes_more: bool, given: usize) -> String {
    let amount = if given < wanted { "few" } else { "many" };
    let at_least = if takes_more { "at least " } else { "" };
    format!("too {amount} arguments: {subject} takes {at_least}{wanted}, and is given {given}")
}
