//! The type that a declaration's specifiers name (C17 6.7.2 to 6.7.5).

use super::{Alias, Checked, Checker, Meaning};
use crate::ast::{self, Name, Operand, Specifiers, Storage, TypeSpecifier};
use crate::attributes::Attributes;
use crate::diagnostics::Warning;
use crate::names::Keyword;
use crate::parse::Failed;
use crate::source::Pos;
use crate::types::{Kind, Qualifiers, Type};

/// What the declarators of one declaration share.
#[derive(Clone, Copy)]
pub struct Base {
    pub ty: Type,
    pub attributes: Attributes,
    /// From `_Alignas`, which unlike the attribute may not weaken an alignment.
    pub alignas: Option<u32>,
    /// The typedef that named the type, if a debugger is to know.
    pub alias: Option<Alias>,
}

/// Whether the type comes from the initializer: `__auto_type`, or C23's `auto`.
pub fn infers_type(declaration: &ast::Declaration) -> bool {
    match declaration.specifiers.types {
        [TypeSpecifier::Keyword(Keyword::AutoType, _)] => true,
        [] if declaration.specifiers.storage == Some(Storage::Auto) => {
            matches!(declaration.declarators, [only] if only.initializer.is_some() && only.declarator.derivations.is_empty())
        }
        _ => false,
    }
}

impl<'a> Checker<'a, '_> {
    /// `stands_alone` says that no declarator follows, as in `struct s;`.
    pub(super) fn base(
        &mut self,
        specifiers: &Specifiers<'a>,
        stands_alone: bool,
    ) -> Checked<Base> {
        let ty = match specifiers.types {
            [] => {
                self.cx.warn(
                    Warning::ImplicitInt,
                    specifiers.pos,
                    "the type is missing, and defaults to 'int'",
                );
                Type::INT
            }
            [TypeSpecifier::Typedef(name)] => self.typedef_type(*name)?,
            [TypeSpecifier::Keyword(Keyword::Complex, _), TypeSpecifier::Typedef(name)]
            | [TypeSpecifier::Typedef(name), TypeSpecifier::Keyword(Keyword::Complex, _)]
                if self.cx.names.bytes(name.symbol).starts_with(b"_Float") =>
            {
                let part = self.typedef_type(*name)?;
                if self.types.float(part).is_none() {
                    return self.fail(name.pos, "these type specifiers do not go together");
                }
                self.types.intern(Kind::Complex(part.unqualified()))
            }
            [TypeSpecifier::BitInt(width)] => self.bit_precise_type(width, true)?,
            [
                TypeSpecifier::BitInt(width),
                TypeSpecifier::Keyword(sign @ (Keyword::Signed | Keyword::Unsigned), _),
            ]
            | [
                TypeSpecifier::Keyword(sign @ (Keyword::Signed | Keyword::Unsigned), _),
                TypeSpecifier::BitInt(width),
            ] => self.bit_precise_type(width, *sign == Keyword::Signed)?,
            [TypeSpecifier::Record(record)] => self.record_type(record, stands_alone)?,
            [TypeSpecifier::Enum(enumeration)] => self.enum_type(enumeration, stands_alone)?,
            [TypeSpecifier::Typeof { operand, is_unqualified: false }] => self.type_of(operand)?,
            [TypeSpecifier::Typeof { operand, .. }] => self.type_of(operand)?.unqualified(),
            [TypeSpecifier::Atomic(name)] => {
                let ty = self.type_name(name)?;
                if ty.qualifiers != Qualifiers::NONE {
                    return self.fail(
                        specifiers.pos,
                        format!("'_Atomic' cannot apply to the qualified type {}", self.show(ty)),
                    );
                }
                self.qualify(ty, Qualifiers::ATOMIC, specifiers.pos)?
            }
            words => self.basic_type(words, specifiers.pos)?,
        };
        self.base_of_type(ty, specifiers)
    }

    /// Applies to `ty` all of `specifiers` but those that name a type.
    pub(super) fn base_of_type(&mut self, ty: Type, specifiers: &Specifiers<'a>) -> Checked<Base> {
        let ty = self.qualify(ty, specifiers.qualifiers, specifiers.pos)?;
        let mut attributes =
            Attributes { is_noreturn: specifiers.is_noreturn, ..Attributes::default() };
        self.read_attributes(specifiers.attributes, &mut attributes);
        let ty = self.apply_type_attributes(ty, &attributes, specifiers.pos)?;
        attributes.mode = None;
        attributes.vector_size = None;
        let mut alignas = None;
        for operand in specifiers.alignments {
            alignas = alignas.max(match operand {
                Operand::Expr(value) => self.alignment(value)?,
                Operand::Type(_) => self
                    .align_of(operand, false, specifiers.pos)?
                    .as_int()
                    .map(|bytes| bytes as u32),
            });
        }
        let alias = match specifiers.types {
            [TypeSpecifier::Typedef(name)] if self.cx.options.code.describes_variables => {
                self.alias_named(*name)
            }
            _ => None,
        };
        Ok(Base { ty, attributes, alignas, alias })
    }

    fn alias_named(&self, name: Name) -> Option<Alias> {
        let binding =
            self.scope.names.get(name.symbol).filter(|binding| binding.pos != Pos::NONE)?;
        let Meaning::Typedef(ty) = binding.meaning else { return None };
        Some(Alias { name: name.symbol, ty, pos: binding.pos })
    }

    pub(super) fn qualify(&mut self, ty: Type, qualifiers: Qualifiers, pos: Pos) -> Checked<Type> {
        if qualifiers.contains(Qualifiers::RESTRICT)
            && self
                .types
                .pointee(self.types.innermost(ty))
                .is_none_or(|pointee| self.types.is_function(pointee))
        {
            return self.fail(
                pos,
                format!("'restrict' needs a pointer to an object, not {}", self.show(ty)),
            );
        }
        if qualifiers.contains(Qualifiers::ATOMIC)
            && (self.types.is_array(ty) || self.types.is_function(ty))
        {
            return self.fail(pos, format!("'_Atomic' cannot apply to {}", self.show(ty)));
        }
        Ok(if self.types.is_function(ty) { ty } else { ty.with(qualifiers) })
    }

    fn bit_precise_type(&mut self, width: &ast::Expr<'a>, is_signed: bool) -> Checked<Type> {
        let (bits, _) = self.integer_constant(width, "the width of a '_BitInt'")?;
        let least = if is_signed { 2 } else { 1 };
        if !(least..=128).contains(&bits) {
            return self.fail(
                width.pos,
                format!("this '_BitInt' can have from {least} to 128 bits, not {bits}"),
            );
        }
        Ok(self.types.bit_precise(bits as u8, is_signed))
    }

    fn typedef_type(&mut self, name: Name) -> Checked<Type> {
        match self.scope.names.get(name.symbol).map(|binding| binding.meaning) {
            Some(Meaning::Typedef(ty)) => Ok(ty),
            Some(Meaning::Unknown) => Err(Failed),
            _ => self.undeclared(name, true),
        }
    }

    fn type_of(&mut self, operand: &Operand<'a>) -> Checked<Type> {
        let expr = match operand {
            Operand::Type(name) => return self.type_name(name),
            Operand::Expr(expr) => self.dead_if(true, |this| this.expr(expr))?,
        };
        if expr.is_bit_field() {
            return self.fail(expr.pos, "'typeof' cannot apply to a bit-field");
        }
        if self.types.is_variably_modified(expr.ty) {
            let evaluated = self.value_of(expr)?;
            self.pending_lengths.push(evaluated);
        }
        Ok(expr.ty)
    }

    /// C17 6.7.2p2.
    fn basic_type(&mut self, words: &[TypeSpecifier<'a>], pos: Pos) -> Checked<Type> {
        let (mut noun, mut sign, mut shorts, mut longs, mut is_complex) = (None, None, 0, 0, false);
        for word in words {
            let &TypeSpecifier::Keyword(keyword, name) = word else {
                let help = "is a ';' missing after the definition of a struct, union or enum?";
                let defines_tag = matches!(word, TypeSpecifier::Record(_) | TypeSpecifier::Enum(_));
                self.cx
                    .error(pos, "this declaration has two or more types")
                    .help(defines_tag.then(|| help.to_owned()));
                return Err(Failed);
            };
            let is_repeated = match keyword {
                Keyword::Signed | Keyword::Unsigned => sign.replace(keyword).is_some(),
                Keyword::Complex => std::mem::replace(&mut is_complex, true),
                Keyword::Short => {
                    shorts += 1;
                    shorts > 1
                }
                Keyword::Long => {
                    longs += 1;
                    longs > 2
                }
                _ => noun.replace(keyword).is_some(),
            };
            if is_repeated {
                return self.fail(
                    name.pos,
                    format!(
                        "{} cannot be combined with the type before it",
                        self.quote(name.symbol)
                    ),
                );
            }
        }
        let signed =
            |signed, unsigned| if sign == Some(Keyword::Unsigned) { unsigned } else { signed };
        let ty = match (noun, sign, shorts, longs) {
            (Some(Keyword::Void), None, 0, 0) if !is_complex => Type::VOID,
            (Some(Keyword::Bool), None, 0, 0) if !is_complex => Type::BOOL,
            (Some(Keyword::Char), None, 0, 0) => Type::CHAR,
            (Some(Keyword::Char), _, 0, 0) => signed(Type::SCHAR, Type::UCHAR),
            (Some(Keyword::Float), None, 0, 0) => Type::FLOAT,
            (Some(Keyword::Double) | None, None, 0, 0) => Type::DOUBLE,
            (Some(Keyword::Double), None, 0, 1) => Type::LONG_DOUBLE,
            (Some(Keyword::Int128), _, 0, 0) => signed(Type::INT128, Type::UINT128),
            (Some(Keyword::Int) | None, _, 1, 0) => signed(Type::SHORT, Type::USHORT),
            (Some(Keyword::Int) | None, _, 0, 0) => signed(Type::INT, Type::UINT),
            (Some(Keyword::Int) | None, _, 0, 1) => signed(Type::LONG, Type::ULONG),
            (Some(Keyword::Int) | None, _, 0, 2) => signed(Type::LLONG, Type::ULLONG),
            (Some(Keyword::AutoType), ..) => {
                return self.fail(pos, "'__auto_type' needs one plain name with an initializer");
            }
            _ => return self.fail(pos, "these type specifiers do not go together"),
        };
        Ok(if is_complex { self.types.intern(Kind::Complex(ty)) } else { ty })
    }

    /// Rejects the specifiers that only a declaration of an object or function may have.
    pub(super) fn forbid_storage(
        &mut self,
        specifiers: &Specifiers,
        allowed: Option<Storage>,
        what: &str,
    ) -> Checked<()> {
        let has_storage = specifiers.storage.is_some_and(|storage| Some(storage) != allowed);
        if has_storage || specifiers.is_thread_local || specifiers.is_constexpr {
            return self.fail(specifiers.pos, format!("{what} cannot have this storage class"));
        }
        if (specifiers.is_inline || specifiers.is_noreturn) && allowed.is_none() {
            return self.fail(specifiers.pos, format!("{what} cannot have a function specifier"));
        }
        Ok(())
    }
}
