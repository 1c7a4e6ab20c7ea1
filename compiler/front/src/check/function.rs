//! Function definitions (C17 6.9.1), old-style ones included.

use svc_ir::Sym;

use super::declaration::Declared;
use super::declarator::ParameterScope;
use super::{Checked, Checker, Meaning};
use crate::ast::{
    ArrayLength, Declaration, Derivation, FunctionDefinition, Name, Parameters, Storage,
};
use crate::diagnostics::Warning;
use crate::globals::Definition;
use crate::hir::{self, Local, Stmt};
use crate::parse::Failed;
use crate::types::{Prototype, Type};

/// The function whose body is being checked.
#[derive(Clone, Copy)]
pub struct Enclosing {
    pub sym: Sym,
    pub result: Type,
    pub is_variadic: bool,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn function_definition(
        &mut self,
        definition: &FunctionDefinition<'a>,
    ) -> Checked<hir::Function<'a>> {
        let name = definition.declarator.declared_name().ok_or(Failed)?;
        let mut scope = ParameterScope::default();
        let Ok(sym) = self.function_head(definition, name, &mut scope) else {
            if self.scope.names.get(name.symbol).is_none() {
                self.bind(name, Meaning::Unknown);
            }
            return Err(Failed);
        };
        let prototype = self.types.prototype(self.globals[sym].ty).cloned().ok_or(Failed)?;
        let (result, is_variadic) = (prototype.result.unqualified(), prototype.is_variadic);
        let begun = self.nesting.begun;
        self.function = Some(Enclosing { sym, result, is_variadic });
        let (attributes, options) = (&self.globals[sym].attributes, &self.cx.options);
        let wraps = attributes.wrapv.unwrap_or(options.wrapv);
        self.frame.wraps = wraps || (self.nesting.owner != 0 && self.frame.wraps);
        self.frame.uses_fenv |=
            self.scope.fenv_access || attributes.rounding_math.unwrap_or(options.rounding_math);
        let mut body = Vec::new();
        let parameters = self.in_scope(|this| {
            for &(name, binding) in &scope.names {
                this.scope.names.bind(name, binding);
            }
            for &(name, tag) in &scope.tags {
                this.scope.tags.bind(name, tag);
            }
            let parameters = match definition.declarator.derivations[0] {
                Derivation::Function(Parameters::Names(names)) => {
                    this.old_parameters(sym, names, definition.old_parameters, &mut body)?
                }
                _ => scope.parameters,
            };
            for &parameter in &parameters {
                let data = &this.frame.locals[parameter];
                this.object_size(
                    Name { symbol: data.name.unwrap_or(name.symbol), pos: data.pos },
                    data.ty,
                )?;
            }
            this.evaluate_all(&scope.lengths, &mut body);
            this.block_contents(&definition.body, &mut body);
            Ok(parameters)
        })?;
        self.check_jumps();
        if self.globals[sym].attributes.is_naked {
            self.require_only_asm(&body)?;
        }
        let body = self.slice(&body);
        Ok(hir::Function {
            sym,
            pos: name.pos,
            parameters,
            result,
            is_variadic,
            body,
            end: definition.body.end,
            owner: self.nesting.owner,
            encloses: self.nesting.begun > begun,
            ..hir::Function::default()
        })
    }

    fn function_head(
        &mut self,
        definition: &FunctionDefinition<'a>,
        name: Name,
        scope: &mut ParameterScope<'a>,
    ) -> Checked<Sym> {
        let FunctionDefinition { specifiers, declarator, .. } = definition;
        let [Derivation::Function(parameters), rest @ ..] = declarator.derivations else {
            return Err(Failed);
        };
        let is_nested = self.nesting.owner != 0;
        if !(is_nested
            || matches!(specifiers.storage, None | Some(Storage::Static | Storage::Extern)))
            || specifiers.is_thread_local
            || specifiers.is_constexpr
        {
            return self
                .fail(specifiers.pos, "a function's definition cannot have this storage class");
        }
        let base = self.base(specifiers, false)?;
        let result = self.derive(base.ty, rest, name.pos)?;
        let mut ty = self.function_type(result, *parameters, Some(scope), name.pos)?;
        if !result.is_void() {
            self.object_size(name, result)?;
        }
        let earlier = self
            .globals
            .linked(name.symbol)
            .map(|sym| &self.globals[sym])
            .filter(|earlier| !is_nested && !earlier.is_implicit && !earlier.is_defined());
        match (parameters, earlier.and_then(|earlier| self.types.prototype(earlier.ty))) {
            (Parameters::Prototype { parameters, .. }, _) => {
                let is_unspecified = |it: &Derivation| {
                    matches!(it, Derivation::Array { length: ArrayLength::Unspecified, .. })
                };
                if let Some(parameter) = parameters
                    .iter()
                    .find(|it| it.declarator.derivations.iter().any(is_unspecified))
                {
                    return self.fail(
                        parameter.declarator.pos,
                        "'[*]' belongs only in a prototype, not in a definition",
                    );
                }
            }
            // The names take their types from the prototype, and are checked against it one by one.
            (Parameters::Names(_), Some(earlier)) => {
                ty = self.types.function(Prototype {
                    result: result.unqualified(),
                    ..Prototype::clone(earlier)
                });
            }
            (Parameters::Names(_), None) => {}
        }
        let (ty, attributes) = self.with_attributes(ty, &base, declarator)?;
        let declared =
            Declared { name, ty, attributes, specifiers, asm_label: None, initializer: None };
        let sym = if is_nested {
            self.declare_nested(&declared)?
        } else {
            self.declare_linked(&declared, true)?
        };
        let global = self.globals.edit(sym);
        global.definition = Definition::Function;
        global.pos = name.pos;
        Ok(sym)
    }

    /// Gives the parameters as they are passed, and adds to `body` their conversion to the types
    /// declared.
    fn old_parameters(
        &mut self,
        sym: Sym,
        names: &[Name],
        declarations: &[Declaration<'a>],
        body: &mut Vec<Stmt<'a>>,
    ) -> Checked<Vec<Local>> {
        let ((), lengths) = self.with_lengths(|this| {
            for declaration in declarations {
                this.old_declaration(declaration, names)?;
            }
            Ok(())
        })?;
        let (function_pos, ty) = (self.globals[sym].pos, self.globals[sym].ty);
        let expected = self.types.prototype(ty).and_then(|it| it.parameters.clone());
        if expected.as_ref().is_some_and(|expected| expected.len() != names.len()) {
            return self.fail(
                function_pos,
                format!("the number of parameters does not match the prototype {}", self.show(ty)),
            );
        }
        let mut passed = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        for (index, &name) in names.iter().enumerate() {
            if !seen.insert(name.symbol) {
                return self.fail(
                    name.pos,
                    format!("two parameters are named {}", self.quote(name.symbol)),
                );
            }
            let local = self.old_parameter(name);
            let declared = self.frame.locals[local].ty;
            let promoted = self.types.promoted_argument(declared);
            let ty = expected.as_ref().map_or(promoted, |expected| expected[index]);
            if !self.types.are_alike(ty, promoted) && !self.types.are_alike(ty, declared) {
                let (name, pos) = (self.quote(name.symbol), name.pos);
                return self.fail(
                    pos,
                    format!(
                        "parameter {name} has type {}, but the prototype says {}",
                        self.show(declared),
                        self.show(ty)
                    ),
                );
            }
            if self.types.are_alike(ty, declared) {
                passed.push(local);
                continue;
            }
            let received = self.new_local(None, ty, name.pos);
            let value = self.convert(self.load(self.local(received, name.pos)), declared);
            self.evaluate_all(&[self.store(self.local(local, name.pos), value)], body);
            self.frame.locals[local].has_initializer = true;
            passed.push(received);
        }
        self.evaluate_all(&lengths, body);
        self.globals.edit(sym).old_parameters =
            Some(passed.iter().map(|&local| self.frame.locals[local].ty).collect());
        Ok(passed)
    }

    fn old_declaration(&mut self, declaration: &Declaration<'a>, names: &[Name]) -> Checked<()> {
        let base = self.base(&declaration.specifiers, declaration.declarators.is_empty())?;
        for init in declaration.declarators {
            let name = init.declarator.declared_name().ok_or(Failed)?;
            if names.iter().all(|listed| listed.symbol != name.symbol) {
                return self.fail(
                    name.pos,
                    format!("{} is not in the list of parameters", self.quote(name.symbol)),
                );
            }
            if init.initializer.is_some() {
                return self.fail(name.pos, "a parameter cannot be initialized");
            }
            self.parameter(&declaration.specifiers, &base, &init.declarator)?;
        }
        Ok(())
    }

    fn old_parameter(&mut self, name: Name) -> Local {
        if let Some(Meaning::Local(local)) =
            self.scope.names.get_innermost(name.symbol).map(|binding| binding.meaning)
        {
            return local;
        }
        self.cx.warn(
            Warning::ImplicitInt,
            name.pos,
            format!("the type of {} defaults to 'int'", self.quote(name.symbol)),
        );
        let local = self.new_local(Some(name.symbol), Type::INT, name.pos);
        self.frame.locals[local].is_parameter = true;
        self.bind(name, Meaning::Local(local));
        local
    }
}
