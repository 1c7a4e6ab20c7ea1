//! Names with linkage (C17 6.2.2), whose declarations are merged into one global.

use svc_ir::Sym;

use super::declaration::Declared;
use super::{Checked, Checker, Meaning};
use crate::ast::{Name, Storage};
use crate::diagnostics::Warning;
use crate::globals::{Definition, Global, Linkage};
use crate::source::Pos;
use crate::types::Type;

impl<'a> Checker<'a, '_> {
    /// Declares a function, or a variable that has linkage.
    pub(super) fn declare_linked(
        &mut self,
        declared: &Declared<'a, '_>,
        defines: bool,
    ) -> Checked<Sym> {
        let Declared { name, ty, specifiers, .. } = *declared;
        let has_linkage = |meaning| matches!(meaning, Meaning::Global(sym) if self.globals[sym].linkage != Linkage::None);
        if !self
            .scope
            .names
            .get_innermost(name.symbol)
            .is_some_and(|binding| has_linkage(binding.meaning))
        {
            self.forbid_redeclaration(name)?;
        }
        let is_static = specifiers.storage == Some(Storage::Static) || specifiers.is_constexpr;
        let linkage = if is_static { Linkage::Internal } else { Linkage::External };
        let is_thread_local = specifiers.is_thread_local;
        let is_private = is_static && self.is_in_loaded_file(name.pos);
        let new = Global {
            is_thread_local,
            is_private,
            ..Global::new(name.symbol, name.pos, ty, linkage)
        };
        let sym = match self.globals.linked(name.symbol) {
            Some(sym) if self.globals.is_settled(sym) && self.is_at_file_scope() => {
                self.declare_again(sym, new, defines)
            }
            Some(sym) => self.redeclare(sym, declared, is_static, defines).map(|()| sym)?,
            None => self.globals.add(new),
        };
        self.add_properties(sym, declared, defines);
        self.bind(name, Meaning::Global(sym));
        Ok(sym)
    }

    fn redeclare(
        &mut self,
        sym: Sym,
        declared: &Declared<'a, '_>,
        is_static: bool,
        defines: bool,
    ) -> Checked<()> {
        let Declared { name, ty, specifiers, .. } = *declared;
        let earlier = self.globals[sym].clone();
        let is_function = self.types.is_function(ty);
        // In GNU C an `extern inline` definition gives way to a later one.
        let is_replaceable = earlier.is_inline_only()
            && self.has_gnu_inline(&earlier)
            && !(specifiers.is_inline && specifiers.storage == Some(Storage::Extern));
        let problem = match earlier.linkage {
            _ if is_function != self.types.is_function(earlier.ty) => {
                "is redeclared as a different kind of symbol"
            }
            Linkage::External if is_static && !is_replaceable => {
                "is declared 'static' after a declaration that is not"
            }
            Linkage::Internal
                if !is_static && !is_function && specifiers.storage != Some(Storage::Extern) =>
            {
                "is declared without 'static' after a declaration with it"
            }
            _ if earlier.is_thread_local != specifiers.is_thread_local => {
                "is thread-local in only one of its declarations"
            }
            _ if defines
                && !is_replaceable
                && !matches!(earlier.definition, Definition::None | Definition::Tentative) =>
            {
                return self.conflict(
                    name.pos,
                    format!("redefinition of {}", self.quote(name.symbol)),
                    earlier.pos,
                );
            }
            _ => "",
        };
        if !problem.is_empty() {
            return self.conflict(
                name.pos,
                format!("{} {problem}", self.quote(name.symbol)),
                earlier.pos,
            );
        }
        let merged = if self.types.are_compatible(earlier.ty, ty)
            && self.agrees_with_old_definition(&earlier, ty)
        {
            self.types.composite(earlier.ty, ty)
        } else if earlier.is_implicit && self.may_replace_implicit(&earlier, ty) {
            let message = format!(
                "{} has type {}, unlike its implicit declaration",
                self.quote(name.symbol),
                self.show(ty)
            );
            self.cx
                .warn(Warning::BuiltinMismatch, name.pos, message)
                .note(earlier.pos, "it was first called here");
            ty
        } else {
            return self.conflicting_types(name, ty, earlier.ty, earlier.pos);
        };
        let global = self.globals.edit(sym);
        global.ty = merged;
        global.is_implicit = false;
        if is_static {
            global.linkage = Linkage::Internal;
        }
        if !global.is_defined() {
            global.pos = name.pos;
        }
        Ok(())
    }

    /// gcc lets a `void` function be called before it is declared, and a library's name be put to
    /// another use.
    fn may_replace_implicit(&self, implicit: &Global, ty: Type) -> bool {
        let is_from_library =
            self.types.prototype(implicit.ty).is_some_and(|it| it.parameters.is_some());
        is_from_library || self.types.prototype(ty).is_some_and(|it| it.result.is_void())
    }

    /// C17 6.7.6.3p15.
    pub(super) fn agrees_with_old_definition(&self, earlier: &Global, ty: Type) -> bool {
        match (
            &earlier.old_parameters,
            self.types.prototype(ty).and_then(|it| it.parameters.as_ref()),
        ) {
            (Some(old), Some(new)) => {
                old.len() == new.len()
                    && old.iter().zip(new).all(|(&a, &b)| self.types.are_alike(a, b))
            }
            _ => true,
        }
    }

    pub(super) fn conflicting_types<T>(
        &mut self,
        name: Name,
        ty: Type,
        earlier: Type,
        earlier_pos: Pos,
    ) -> Checked<T> {
        let (now, before) = (self.show(ty), self.show(earlier));
        self.conflict(
            name.pos,
            format!(
                "conflicting types for {}: {now} here, but {before} before",
                self.quote(name.symbol)
            ),
            earlier_pos,
        )
    }

    fn has_gnu_inline(&self, global: &Global) -> bool {
        global.attributes.is_gnu_inline || self.cx.options.uses_gnu89_inline()
    }

    fn add_properties(&mut self, sym: Sym, declared: &Declared<'a, '_>, defines: bool) {
        let (specifiers, attributes) = (declared.specifiers, &declared.attributes);
        let is_gnu_inline = attributes.is_gnu_inline || self.has_gnu_inline(&self.globals[sym]);
        let is_inline = specifiers.is_inline;
        let is_extern = specifiers.storage == Some(Storage::Extern);
        let makes_external = if is_gnu_inline {
            if is_inline { !is_extern } else { defines }
        } else {
            !is_inline || is_extern
        };
        let is_at_file_scope = self.is_at_file_scope();
        let turns_gnu = is_gnu_inline && !self.has_gnu_inline(&self.globals[sym]);
        let global = self.globals.edit(sym);
        // Under GNU's rules, the declarations before this one did not ask for an external
        // definition.
        if turns_gnu {
            global.is_external_definition = global.is_defined();
        }
        if defines {
            global.attributes.merge(&self.scope.optimize);
        }
        global.attributes.merge(attributes);
        global.link_name = global.link_name.or(declared.asm_label);
        global.is_inline |= is_inline;
        global.is_external_definition |= makes_external && is_at_file_scope;
        if global.attributes.visibility.is_none() {
            global.attributes.visibility = self.scope.visibilities.last().copied();
        }
        match attributes.alias {
            Some(target) if global.attributes.is_weak_reference => {
                global.link_name = Some(target);
                global.linkage = Linkage::External;
                global.attributes.is_weak = true;
            }
            Some(target) => global.definition = Definition::Alias(target),
            None => {}
        }
    }
}
