//! Declarations (C17 6.7): their constraints, and what kind of thing each declares.

use super::specifiers::{Base, infers_type};
use super::{Checked, Checker, Meaning};
use crate::ast::{
    self, Declaration, InitDeclarator, Initializer, Name, Specifiers, StaticAssert, Storage,
    TypeSpecifier,
};
use crate::attributes::Attributes;
use crate::diagnostics::Warning;
use crate::hir::Stmt;
use crate::names::Symbol;
use crate::parse::Failed;
use crate::types::{Qualifiers, TagKind, Type};

/// One declarator, with its type worked out.
#[derive(Clone, Copy)]
pub struct Declared<'a, 's> {
    pub name: Name,
    pub ty: Type,
    pub attributes: Attributes,
    pub specifiers: &'s Specifiers<'a>,
    pub asm_label: Option<Symbol>,
    pub initializer: Option<&'s Initializer<'a>>,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn declaration(&mut self, declaration: &Declaration<'a>, out: &mut Vec<Stmt<'a>>) {
        let Declaration { specifiers, declarators } = declaration;
        if declarators.is_empty()
            && !matches!(specifiers.types, [TypeSpecifier::Record(_) | TypeSpecifier::Enum(_)])
        {
            if specifiers.attributes.is_empty() || !specifiers.types.is_empty() {
                self.cx.warn(
                    Warning::Nonstandard,
                    specifiers.pos,
                    "this declaration declares nothing",
                );
            }
            if specifiers.types.is_empty() {
                return;
            }
        }
        let base = self.with_lengths(|this| {
            if infers_type(declaration) {
                this.inferred_base(declaration)
            } else {
                this.base(specifiers, declarators.is_empty())
            }
        });
        if let Ok((_, lengths)) = &base {
            self.evaluate_all(lengths, out);
        }
        for declarator in *declarators {
            let is_declared = match &base {
                Ok((base, _)) => self.init_declarator(specifiers, base, declarator, out).is_ok(),
                Err(Failed) => false,
            };
            if let Some(name) = declarator.declarator.declared_name()
                && !is_declared
                && self.scope.names.get_innermost(name.symbol).is_none()
            {
                self.bind(name, Meaning::Unknown);
            }
        }
    }

    /// Checks the initializer, for its type, and leaves the result for when the variable has been
    /// declared.
    fn inferred_base(&mut self, declaration: &Declaration<'a>) -> Checked<Base> {
        let specifiers = &declaration.specifiers;
        let [
            InitDeclarator {
                declarator: ast::Declarator { derivations: [], .. },
                initializer: Some(Initializer::Expr(value)),
                ..
            },
        ] = declaration.declarators
        else {
            return self.fail(
                specifiers.pos,
                "an inferred type needs one plain name, initialized with an expression",
            );
        };
        let value = self.expr(value)?;
        if value.is_bit_field() {
            return self.fail(value.pos, "a type cannot be inferred from a bit-field");
        }
        let value = self.value_of(value)?;
        let base = self.base_of_type(value.ty, specifiers)?;
        self.inferred_value = Some(value);
        Ok(base)
    }

    fn init_declarator(
        &mut self,
        specifiers: &Specifiers<'a>,
        base: &Base,
        init: &InitDeclarator<'a>,
        out: &mut Vec<Stmt<'a>>,
    ) -> Checked<()> {
        let inferred_value = self.inferred_value.take();
        let name = init.declarator.declared_name().ok_or(Failed)?;
        let ((mut ty, attributes), lengths) =
            self.with_lengths(|this| this.object_type(base, &init.declarator))?;
        self.evaluate_all(&lengths, out);
        let asm_label =
            if init.asm_label.is_empty() { None } else { Some(self.symbol_name(init.asm_label)?) };
        if specifiers.is_constexpr {
            ty = ty.with(Qualifiers::CONST);
        }
        let declared = Declared {
            name,
            ty,
            attributes,
            specifiers,
            asm_label,
            initializer: init.initializer.as_ref(),
        };
        self.check_specifiers(&declared, base)?;
        let is_automatic = !self.is_at_file_scope()
            && matches!(specifiers.storage, None | Some(Storage::Auto | Storage::Register));
        if attributes.cleanup.is_some() && !is_automatic {
            self.warn_of_unsupported(name.pos, "'cleanup' for anything but an automatic variable");
        }
        if specifiers.storage == Some(Storage::Typedef)
            || (is_automatic && !self.types.is_function(ty))
        {
            self.warn_if_unavailable(&attributes, name.pos);
        }
        self.inferred_value = inferred_value;
        let result = match specifiers.storage {
            Some(Storage::Typedef) => self.typedef(&declared),
            Some(Storage::Auto) if self.types.is_function(ty) => {
                self.declare_nested(&declared).map(drop)
            }
            Some(Storage::Register) if self.is_at_file_scope() && asm_label.is_some() => {
                self.global_register_variable(&declared)
            }
            _ if self.types.is_function(ty) => self.declare_linked(&declared, false).map(drop),
            storage if self.is_at_file_scope() || storage == Some(Storage::Extern) => {
                self.linked_variable(&declared)
            }
            storage if storage == Some(Storage::Static) || specifiers.is_constexpr => {
                self.static_variable(&declared)
            }
            _ => self.automatic_variable(&declared, out),
        };
        self.inferred_value = None;
        if self.types.is_variably_modified(ty) && !self.types.has_variable_size(ty)
            || specifiers.storage == Some(Storage::Typedef) && self.types.has_variable_size(ty)
        {
            self.open_guard(
                name.pos,
                Some("the scope of a name with a variably modified type"),
                None,
            );
        }
        result
    }

    /// C17 6.7.1, 6.7.4, 6.7.5 and 6.7.6.2p2.
    fn check_specifiers(&mut self, declared: &Declared<'a, '_>, base: &Base) -> Checked<()> {
        let (specifiers, storage) = (declared.specifiers, declared.specifiers.storage);
        let is_typedef = storage == Some(Storage::Typedef);
        let is_function = self.types.is_function(declared.ty);
        let is_variable = !is_typedef && !is_function;
        let is_automatic = matches!(storage, Some(Storage::Auto | Storage::Register));
        let has_linkage = !is_typedef
            && (is_function || self.is_at_file_scope() || storage == Some(Storage::Extern));
        let problem = if !is_variable && declared.initializer.is_some() {
            "is not a variable, so it cannot be initialized"
        } else if !is_variable && specifiers.is_thread_local {
            "is not a variable, so it cannot be thread-local"
        } else if !is_variable && specifiers.is_constexpr {
            "is not a variable, so it cannot be 'constexpr'"
        } else if base.alignas.is_some() && (!is_variable || storage == Some(Storage::Register)) {
            "cannot have '_Alignas'"
        } else if is_function && storage == Some(Storage::Auto) && !self.is_at_file_scope() {
            return Ok(());
        } else if is_function && is_automatic {
            "is a function, so it cannot be 'auto' or 'register'"
        } else if is_function && storage == Some(Storage::Static) && !self.is_at_file_scope() {
            "is a function, so it can be declared 'static' only at file scope"
        } else if has_linkage && storage == Some(Storage::Register) && declared.asm_label.is_some()
        {
            if self.cx.options.arch.is_native() {
                return Ok(());
            }
            "is a global register variable, which the VM does not support"
        } else if has_linkage && is_automatic && !specifiers.types.is_empty() {
            "is at file scope, so it cannot be 'auto' or 'register'"
        } else if specifiers.is_thread_local
            && (is_automatic || (storage.is_none() && !has_linkage))
        {
            "is thread-local in a block, so it must be 'static' or 'extern'"
        } else if specifiers.is_constexpr && declared.initializer.is_none() {
            "is 'constexpr', so it needs an initializer"
        } else if has_linkage && !self.is_at_file_scope() && declared.initializer.is_some() {
            "is 'extern' in a block, so it cannot be initialized"
        } else if has_linkage && self.types.is_variably_modified(declared.ty) {
            "has linkage, so its type cannot be variably modified"
        } else if storage == Some(Storage::Static) && self.types.has_variable_size(declared.ty) {
            "is 'static', so its size must be constant"
        } else {
            if (specifiers.is_inline || specifiers.is_noreturn) && (is_typedef || !is_function) {
                self.cx.warn(
                    Warning::Nonstandard,
                    declared.name.pos,
                    "only a function can be 'inline' or '_Noreturn'",
                );
            }
            return Ok(());
        };
        self.fail(declared.name.pos, format!("{} {problem}", self.quote(declared.name.symbol)))
    }

    /// C17 6.7p3.
    pub(super) fn forbid_redeclaration(&mut self, name: Name) -> Checked<()> {
        match self.scope.names.get_innermost(name.symbol) {
            Some(earlier) if !matches!(earlier.meaning, Meaning::Unknown) => self.conflict(
                name.pos,
                format!("{} is already declared in this scope", self.quote(name.symbol)),
                earlier.pos,
            ),
            _ => Ok(()),
        }
    }

    fn typedef(&mut self, declared: &Declared<'a, '_>) -> Checked<()> {
        let Declared { name, ty, attributes, .. } = *declared;
        match self
            .scope
            .names
            .get_innermost(name.symbol)
            .map(|earlier| (earlier.meaning, earlier.pos))
        {
            Some((Meaning::Typedef(earlier), pos)) if !self.types.is_variably_modified(ty) => {
                if !earlier.is(ty) || earlier.qualifiers != ty.qualifiers {
                    return self.conflicting_types(name, ty, earlier, pos);
                }
            }
            _ => self.forbid_redeclaration(name)?,
        }
        if let Some(tag) = self.types.tag(ty) {
            let data = &mut self.types.tags[tag];
            data.typedef_name.get_or_insert(name.symbol);
            data.is_transparent |= attributes.is_transparent && data.kind == TagKind::Union;
        }
        self.bind(
            name,
            Meaning::Typedef(attributes.align.map_or(ty, |align| ty.aligned_to(align))),
        );
        Ok(())
    }

    pub(super) fn static_assertion(&mut self, assertion: &StaticAssert<'a>) -> Checked<()> {
        if self.integer_constant(&assertion.condition, "the condition of a static assertion")?.0
            != 0
        {
            return Ok(());
        }
        let text = crate::token::spell(assertion.message, &self.cx.names);
        let separator = if text.is_empty() { "" } else { ": " };
        self.fail(
            assertion.pos,
            format!("static assertion failed{separator}{}", String::from_utf8_lossy(&text)),
        )
    }
}
