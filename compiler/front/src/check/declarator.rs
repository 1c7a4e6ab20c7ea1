//! The types that declarators derive (C17 6.7.6), and parameter lists.

use super::specifiers::Base;
use super::{Binding, Checked, Checker, Meaning};
use crate::ast::{self, ArrayLength, Declarator, Derivation, Parameters, Storage, TypeName};
use crate::attributes::Attributes;
use crate::diagnostics::Warning;
use crate::hir::{Expr, Local};
use crate::limits;
use crate::names::Symbol;
use crate::parse::Failed;
use crate::source::Pos;
use crate::types::{Length, Prototype, Qualifiers, Tag, Type, Types};

/// The scope of a parameter list, which the body of a definition opens again.
#[derive(Default)]
pub struct ParameterScope<'a> {
    pub parameters: Vec<Local>,
    pub names: Vec<(Symbol, Binding)>,
    pub tags: Vec<(Symbol, Tag)>,
    /// The lengths of the variable arrays in the parameters' types.
    pub lengths: Vec<Expr<'a>>,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn type_name(&mut self, name: &TypeName<'a>) -> Checked<Type> {
        self.forbid_storage(&name.specifiers, None, "a type name")?;
        self.literal_type(name)
    }

    /// The type name of a compound literal, which may have a storage class.
    pub(super) fn literal_type(&mut self, name: &TypeName<'a>) -> Checked<Type> {
        let base = self.base(&name.specifiers, false)?;
        let (ty, attributes) = self.object_type(&base, &name.declarator)?;
        Ok(attributes.align.map_or(ty, |align| ty.aligned_to(align)))
    }

    /// Runs `check`, and also gives what must be evaluated before the types that it read are used.
    pub(super) fn with_lengths<T>(
        &mut self,
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<(T, Vec<Expr<'a>>)> {
        let outer = std::mem::take(&mut self.pending_lengths);
        let result = check(self);
        let lengths = std::mem::replace(&mut self.pending_lengths, outer);
        Ok((result?, lengths))
    }

    /// The type and attributes of anything but a parameter or a function that is being defined.
    pub(super) fn object_type(
        &mut self,
        base: &Base,
        declarator: &Declarator<'a>,
    ) -> Checked<(Type, Attributes)> {
        let ty = self.derive(base.ty, declarator.derivations, declarator.pos)?;
        self.with_attributes(ty, base, declarator)
    }

    pub(super) fn with_attributes(
        &mut self,
        ty: Type,
        base: &Base,
        declarator: &Declarator<'a>,
    ) -> Checked<(Type, Attributes)> {
        if let Some(alias) = base.alias {
            self.scope.aliases.insert(declarator.pos, alias);
        }
        let mut attributes = base.attributes;
        self.read_attributes(declarator.attributes, &mut attributes);
        let ty = self.apply_type_attributes(ty, &attributes, declarator.pos)?;
        if base.alignas.is_some_and(|align| align < self.types.required_align(ty)) {
            return self.fail(
                declarator.pos,
                format!("'_Alignas' cannot lower the alignment of {}", self.show(ty)),
            );
        }
        attributes.align = attributes.align.max(base.alignas);
        Ok((ty, attributes))
    }

    pub(super) fn derive(
        &mut self,
        mut ty: Type,
        derivations: &[Derivation<'a>],
        pos: Pos,
    ) -> Checked<Type> {
        for derivation in derivations.iter().rev() {
            ty = match *derivation {
                Derivation::Pointer(qualifiers) => {
                    let pointer = self.types.pointer_to(ty);
                    self.qualify(pointer, qualifiers, pos)?
                }
                Derivation::Array { qualifiers, is_static, .. }
                    if is_static || qualifiers != Qualifiers::NONE =>
                {
                    let message = "'static' and qualifiers belong only in a parameter's first pair of brackets";
                    return self.fail(pos, message);
                }
                Derivation::Array { length, .. } => self.array_type(ty, length, pos)?,
                Derivation::Function(parameters) => {
                    if let Parameters::Names([first, ..]) = parameters {
                        let message =
                            "parameter names without types belong only in a function's definition";
                        self.cx.warn(Warning::Nonstandard, first.pos, message);
                    }
                    self.function_type(ty, parameters, None, pos)?
                }
            };
            if self.types.depth(ty) > limits::NESTING {
                return self
                    .fail(pos, format!("this type is nested more than {} deep", limits::NESTING));
            }
        }
        Ok(ty)
    }

    fn array_type(&mut self, element: Type, length: ArrayLength<'a>, pos: Pos) -> Checked<Type> {
        if self.types.is_function(element) {
            return self.fail(pos, "an array cannot hold functions; it can hold pointers to them");
        }
        if !self.types.is_complete(element) {
            return self.fail(
                pos,
                format!("an array's elements cannot have incomplete type {}", self.show(element)),
            );
        }
        let element_size = self.types.size(element).unwrap_or(0);
        if !element_size.is_multiple_of(self.types.align(element).into()) {
            return self.fail(
                pos,
                "the size of an array's elements must be a multiple of their alignment",
            );
        }
        let length = match length {
            ArrayLength::Unknown => Length::Unknown,
            ArrayLength::Unspecified if self.is_in_prototype => {
                Length::Variable(self.new_local(None, Type::ULONG, pos))
            }
            ArrayLength::Unspecified => return self.fail(pos, "'[*]' belongs only in a prototype"),
            ArrayLength::Given(length) => self.array_length(length, element_size)?,
        };
        Ok(self.types.array_of(element, length))
    }

    fn array_length(&mut self, length: &ast::Expr<'a>, element_size: u64) -> Checked<Length> {
        let value = self.wanting_constant(|this| this.value(length))?;
        let pos = length.pos;
        let Some(integer) = self.types.integer(value.ty) else {
            return self.fail(
                pos,
                format!("an array's size must be an integer, not {}", self.show(value.ty)),
            );
        };
        let may_vary = !self.is_at_file_scope() && self.function.is_some() || self.is_in_prototype;
        let constant = value.as_int().or_else(|| {
            self.evaluate_integer(&value, self.is_at_prompt())
                .filter(|_| !may_vary || !self.open_tags.is_empty())
        });
        match constant.or_else(|| self.length_at_prompt(pos)) {
            Some(..0) if integer.is_signed => self.fail(pos, "the size of this array is negative"),
            Some(count) if count as u128 > (limits::TYPE_BYTES / element_size.max(1)).into() => {
                self.fail(pos, "this array is too large")
            }
            Some(count) => Ok(Length::Fixed(count as u64)),
            None if !may_vary => {
                self.fail(pos, "the size of an array at file scope must be an integer constant")
            }
            None => {
                self.cx.warn(Warning::Vla, pos, "this array has a variable length");
                let local = self.new_local(None, Type::ULONG, pos);
                let count = self.convert(value, Type::ULONG);
                self.pending_lengths.push(self.store(self.local(local, pos), count));
                Ok(Length::Variable(local))
            }
        }
    }

    /// A definition passes `kept` to receive the scope of its parameters.
    pub(super) fn function_type(
        &mut self,
        result: Type,
        parameters: Parameters<'a>,
        kept: Option<&mut ParameterScope<'a>>,
        pos: Pos,
    ) -> Checked<Type> {
        if self.types.is_array(result) || self.types.is_function(result) {
            return self.fail(
                pos,
                format!("a function cannot return {}; it can return a pointer", self.show(result)),
            );
        }
        let result = Types::without_access_qualifiers(result);
        let Parameters::Prototype { forward, parameters, is_variadic } = parameters else {
            return Ok(self.types.function(Prototype {
                result,
                parameters: None,
                is_variadic: false,
            }));
        };
        let was_in_prototype = std::mem::replace(&mut self.is_in_prototype, true);
        let open_tags = std::mem::take(&mut self.open_tags);
        let locals = self.in_scope(|this| {
            let (locals, lengths) = this.with_lengths(|this| {
                this.announced_parameter_list(forward, parameters, is_variadic)
            })?;
            if let Some(kept) = kept {
                let names = this.scope.names.innermost().collect();
                let tags = this.scope.tags.innermost().collect();
                *kept = ParameterScope { parameters: locals.clone(), names, tags, lengths };
            }
            Ok(locals)
        });
        self.is_in_prototype = was_in_prototype;
        self.open_tags = open_tags;
        let types = locals?
            .into_iter()
            .map(|local| Types::without_access_qualifiers(self.frame.locals[local].ty));
        Ok(self.types.function(Prototype {
            result,
            parameters: Some(types.collect()),
            is_variadic,
        }))
    }

    /// Declares the parameters, some of which GNU C lets be announced in a `forward` list.
    fn announced_parameter_list(
        &mut self,
        forward: &[TypeName<'a>],
        parameters: &[TypeName<'a>],
        is_variadic: bool,
    ) -> Checked<Vec<Local>> {
        let announced = self.parameter_list(forward, false)?;
        let outer = std::mem::replace(&mut self.announced_parameters, announced);
        let locals = self.parameter_list(parameters, is_variadic);
        let left_over = std::mem::replace(&mut self.announced_parameters, outer);
        if locals.is_ok()
            && let Some(&unused) = left_over.first()
        {
            let pos = self.frame.locals[unused].pos;
            return self.fail(pos, "no parameter follows this forward declaration");
        }
        locals
    }

    fn parameter_list(
        &mut self,
        parameters: &[TypeName<'a>],
        is_variadic: bool,
    ) -> Checked<Vec<Local>> {
        let (mut locals, mut has_failed) = (Vec::with_capacity(parameters.len()), false);
        for TypeName { specifiers, declarator } in parameters {
            let Ok(local) = self
                .base(specifiers, false)
                .and_then(|base| self.parameter(specifiers, &base, declarator))
            else {
                has_failed = true;
                continue;
            };
            let ty = self.frame.locals[local].ty;
            if !ty.is_void() {
                locals.push(local);
            } else if parameters.len() > 1
                || is_variadic
                || declarator.name.is_some()
                || ty != Type::VOID
                || specifiers.storage.is_some()
            {
                return self.fail(
                    specifiers.pos,
                    "'void' must be the only parameter, without a name or qualifiers",
                );
            }
        }
        if has_failed { Err(Failed) } else { Ok(locals) }
    }

    /// Declares a parameter, with its type adjusted (C17 6.7.6.3p7).
    pub(super) fn parameter(
        &mut self,
        specifiers: &ast::Specifiers<'a>,
        base: &Base,
        declarator: &Declarator<'a>,
    ) -> Checked<Local> {
        let pos = declarator.pos;
        self.forbid_storage(specifiers, Some(Storage::Register), "a parameter")?;
        if base.alignas.is_some() {
            return self.fail(pos, "'_Alignas' cannot apply to a parameter");
        }
        let (declared, pointer_qualifiers) = match *declarator.derivations {
            [Derivation::Array { length, qualifiers, .. }, ref rest @ ..] => {
                let element = self.derive(base.ty, rest, pos)?;
                (self.array_type(element, length, pos)?, qualifiers)
            }
            _ => (self.derive(base.ty, declarator.derivations, pos)?, Qualifiers::NONE),
        };
        let (declared, attributes) = self.with_attributes(declared, base, declarator)?;
        let ty = match self.types.array(declared) {
            Some((element, _)) => self.types.pointer_to(element).with(pointer_qualifiers),
            None if self.types.is_function(declared) => self.types.pointer_to(declared),
            None => declared,
        };
        let is_this = |&local: &Local| {
            declarator.name.is_some()
                && self.frame.locals[local].name == declarator.name
                && self.types.are_compatible(self.frame.locals[local].ty, ty)
        };
        if let Some(index) = self.announced_parameters.iter().position(is_this) {
            return Ok(self.announced_parameters.remove(index));
        }
        let local = self.new_local(declarator.name, ty, pos);
        let data = &mut self.frame.locals[local];
        data.is_parameter = true;
        data.was_array = self.types.is_array(declared);
        data.is_register = specifiers.storage.is_some();
        data.may_be_unused = attributes.may_be_unused;
        if let Some(name) = declarator.declared_name() {
            self.forbid_redeclaration(name)?;
            self.bind(name, Meaning::Local(local));
        }
        Ok(local)
    }
}
