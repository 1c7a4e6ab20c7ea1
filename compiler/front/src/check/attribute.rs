//! What attributes mean. One that changes behaviour is obeyed, or gets a warning or an error.

use svc_ir::{Inlining, Visibility};

use super::{Checked, Checker};
use crate::ast::{self, Name, without_underscores};
use crate::attributes::{Attributes, FormatAttribute, Support, support_for, visibility_named};
use crate::diagnostics::Warning;
use crate::limits;
use crate::names::Symbol;
use crate::source::Pos;
use crate::types::{BIGGEST_ALIGNMENT, Kind, Length, Prototype, Type};

const DEFAULT_PRIORITY: u16 = u16::MAX;

impl<'a> Checker<'a, '_> {
    /// Adds `list` to `into`. An attribute with an error is left out.
    pub(super) fn read_attributes(&mut self, list: &[ast::Attribute<'a>], into: &mut Attributes) {
        for attribute in list {
            if attribute.is_on_pointee {
                // Only `vector_size` changes the type at the end of the pointers.
                let mut of_pointee = Attributes::default();
                _ = self.attribute(attribute, &mut of_pointee);
                into.vector_size = of_pointee.vector_size.or(into.vector_size);
            } else {
                _ = self.attribute(attribute, into);
            }
        }
    }

    fn attribute(&mut self, attribute: &ast::Attribute<'a>, into: &mut Attributes) -> Checked<()> {
        let (name, pos) = (self.cx.text(attribute.name.symbol), attribute.name.pos);
        match (without_underscores(&name), attribute.arguments) {
            ("nothrow" | "leaf" | "nonnull" | "const" | "pure" | "malloc", _) => {}
            ("packed", _) => into.is_packed = true,
            ("weak", _) => into.is_weak = true,
            ("used", _) => into.is_used = true,
            ("retain", _) => into.is_retained = true,
            ("unused" | "maybe_unused", _) => into.may_be_unused = true,
            ("noreturn" | "_Noreturn", _) => into.is_noreturn = true,
            ("returns_twice", _) => into.returns_twice = true,
            ("optnone", _) => into.is_optnone = true,
            ("naked", _) => into.is_naked = true,
            ("cold", _) => into.is_cold = true,
            ("gnu_inline", _) => into.is_gnu_inline = true,
            ("deprecated", _) => into.is_deprecated = true,
            ("warn_unused_result" | "nodiscard", _) => into.must_use_result = true,
            ("transparent_union", _) => into.is_transparent = true,
            ("always_inline", _) => into.inlining = Some(Inlining::Always),
            ("noinline" | "noipa", _) => into.inlining = Some(Inlining::Never),
            (name @ ("common" | "nocommon"), _) => into.is_common = Some(name == "common"),
            ("aligned", []) => into.align = into.align.max(Some(BIGGEST_ALIGNMENT)),
            ("aligned", [value]) => into.align = into.align.max(self.alignment(value)?),
            ("vector_size", [size]) => {
                into.vector_size = Some(self.bounded_constant(size, "a vector's size")?);
            }
            ("mode", [mode]) => into.mode = Some(self.name_argument(mode)?),
            ("cleanup", [function]) => into.cleanup = Some(self.name_argument(function)?),
            ("alias", [target]) => into.alias = Some(self.string_argument(target)?),
            ("weakref", []) => into.is_weak_reference = true,
            ("weakref", [target]) => {
                (into.is_weak_reference, into.alias) = (true, Some(self.string_argument(target)?));
            }
            ("section", [section]) => into.section = Some(self.string_argument(section)?),
            ("visibility", [kind]) => into.visibility = Some(self.visibility(kind)?),
            ("constructor", priority @ ([] | [_])) => {
                into.constructor = Some(self.priority(priority)?);
            }
            ("destructor", priority @ ([] | [_])) => {
                into.destructor = Some(self.priority(priority)?);
            }
            ("format", [kind, format, first]) => {
                into.format = self.format_attribute(kind, format, first)?;
            }
            ("optimize", options) => {
                for option in options {
                    let text = self.optimize_argument(option)?;
                    self.read_optimize_options(&text, option.pos, into);
                }
            }
            (name, _) => return self.other_attribute(name, pos),
        }
        Ok(())
    }

    /// An attribute that has no meaning here, or that has the wrong arguments for its meaning.
    fn other_attribute(&mut self, name: &str, pos: Pos) -> Checked<()> {
        match support_for(name) {
            Some(Support::Hint) => {}
            Some(Support::Obeyed) => {
                return self.fail(pos, format!("wrong number of arguments for attribute '{name}'"));
            }
            Some(Support::Refused) => {
                return self.fail(pos, format!("attribute '{name}' is not supported"));
            }
            Some(Support::Missing) => self.warn_of_unsupported(pos, &format!("attribute '{name}'")),
            None => {
                let message = format!("unknown attribute '{name}' is ignored");
                self.cx.warn(Warning::Attributes, pos, message);
            }
        }
        Ok(())
    }

    /// A string of options, or a number that stands for a level.
    fn optimize_argument(&mut self, argument: &ast::Expr<'a>) -> Checked<String> {
        match argument.without_parentheses().kind {
            ast::ExprKind::String(tokens) => self.narrow_string(tokens),
            _ => Ok(self.integer_constant(argument, "an optimization level")?.0.to_string()),
        }
    }

    /// The value of an alignment, which is absent if it is zero.
    pub(super) fn alignment(&mut self, value: &ast::Expr<'a>) -> Checked<Option<u32>> {
        match self.integer_constant(value, "an alignment")?.0 {
            0 => Ok(None),
            bytes if bytes < 0 || bytes.count_ones() != 1 => {
                self.fail(value.pos, format!("alignment {bytes} is not a power of two"))
            }
            bytes if bytes > limits::ALIGNMENT.into() => self.fail(
                value.pos,
                format!("alignment {bytes} is past the limit of {}", limits::ALIGNMENT),
            ),
            bytes => Ok(Some(bytes as u32)),
        }
    }

    fn bounded_constant<T: TryFrom<i128>>(
        &mut self,
        value: &ast::Expr<'a>,
        what: &str,
    ) -> Checked<T> {
        let (number, _) = self.integer_constant(value, what)?;
        T::try_from(number)
            .or_else(|_| self.fail(value.pos, format!("{number} is out of range for {what}")))
    }

    fn priority(&mut self, arguments: &[ast::Expr<'a>]) -> Checked<u16> {
        arguments
            .first()
            .map_or(Ok(DEFAULT_PRIORITY), |value| self.bounded_constant(value, "a priority"))
    }

    fn name_argument(&mut self, argument: &ast::Expr<'a>) -> Checked<Name> {
        match argument.kind {
            ast::ExprKind::Name(symbol) => Ok(Name { symbol, pos: argument.pos }),
            _ => self.fail(argument.pos, "this attribute takes a name"),
        }
    }

    fn string_argument(&mut self, argument: &ast::Expr<'a>) -> Checked<Symbol> {
        match argument.without_parentheses().kind {
            ast::ExprKind::String(tokens) => self.symbol_name(tokens),
            _ => self.fail(argument.pos, "this attribute takes a string literal"),
        }
    }

    fn visibility(&mut self, argument: &ast::Expr<'a>) -> Checked<Visibility> {
        let kind = self.string_argument(argument)?;
        match visibility_named(&self.cx.text(kind)) {
            Some(visibility) => Ok(visibility),
            _ => self.fail(
                argument.pos,
                "a visibility is \"default\", \"hidden\", \"protected\" or \"internal\"",
            ),
        }
    }

    fn format_attribute(
        &mut self,
        kind: &ast::Expr<'a>,
        format: &ast::Expr<'a>,
        first: &ast::Expr<'a>,
    ) -> Checked<Option<FormatAttribute>> {
        let kind = self.name_argument(kind)?.symbol;
        let is_scanf =
            match without_underscores(&self.cx.names.text(kind)).trim_start_matches("gnu_") {
                "printf" => false,
                "scanf" => true,
                _ => return Ok(None),
            };
        let format = self.bounded_constant(format, "an argument's position")?;
        let first_argument = self.bounded_constant(first, "an argument's position")?;
        Ok(Some(FormatAttribute { is_scanf, format, first_argument }))
    }

    /// `ty` as the attributes `mode` and `vector_size` change it.
    pub(super) fn apply_type_attributes(
        &mut self,
        mut ty: Type,
        attributes: &Attributes,
        pos: Pos,
    ) -> Checked<Type> {
        if let Some(mode) = attributes.mode {
            ty = self.with_mode(ty, mode)?.with(ty.qualifiers);
        }
        attributes.vector_size.map_or(Ok(ty), |size| self.vector_of(ty, size, pos))
    }

    fn with_mode(&mut self, ty: Type, mode: Name) -> Checked<Type> {
        let spelling = self.cx.text(mode.symbol);
        let name = without_underscores(&spelling);
        let scalar =
            name.strip_prefix('V').map_or(name, |rest| rest.trim_start_matches(char::is_numeric));
        let lanes: Option<u16> =
            name[..name.len() - scalar.len()].trim_start_matches('V').parse().ok();
        let is_complex = self.types.complex_part(ty).is_some();
        let result = match (scalar, self.types.integer(ty)) {
            ("QI" | "byte", Some(integer)) => self.types.integer_of_width(8, integer.is_signed),
            ("HI", Some(integer)) => self.types.integer_of_width(16, integer.is_signed),
            ("SI", Some(integer)) => self.types.integer_of_width(32, integer.is_signed),
            ("DI" | "word" | "pointer" | "unwind_word", Some(integer)) => {
                self.types.integer_of_width(64, integer.is_signed)
            }
            ("TI", Some(integer)) => self.types.integer_of_width(128, integer.is_signed),
            ("DI" | "pointer", None) if self.types.is_pointer(ty) => ty,
            ("SF", None) if self.types.is_real(ty) => Type::FLOAT,
            ("DF", None) if self.types.is_real(ty) => Type::DOUBLE,
            ("XF", None) if self.types.is_real(ty) => Type::LONG_DOUBLE,
            ("SC", _) if is_complex => self.types.intern(Kind::Complex(Type::FLOAT)),
            ("DC", _) if is_complex => self.types.intern(Kind::Complex(Type::DOUBLE)),
            ("XC", _) if is_complex => self.types.intern(Kind::Complex(Type::LONG_DOUBLE)),
            _ => {
                return self.fail(
                    mode.pos,
                    format!("mode '{name}' is not supported for type {}", self.show(ty)),
                );
            }
        };
        lanes.map_or(Ok(result), |lanes| {
            self.vector_of(result, u32::from(lanes) * self.types.align(result), mode.pos)
        })
    }

    /// The attribute reaches through pointers, arrays and functions to the type that they derive
    /// from.
    fn vector_of(&mut self, ty: Type, size: u32, pos: Pos) -> Checked<Type> {
        let result = match self.types.kind(ty) {
            Kind::Pointer(pointee) => {
                self.vector_of(pointee, size, pos).map(|it| self.types.pointer_to(it))?
            }
            Kind::Array(element, length @ (Length::Fixed(_) | Length::Unknown)) => {
                self.vector_of(element, size, pos).map(|it| self.types.array_of(it, length))?
            }
            _ if let Some(prototype) = self.types.prototype(ty).cloned() => {
                let result = self.vector_of(prototype.result, size, pos)?;
                self.types.function(Prototype { result, ..Prototype::clone(&prototype) })
            }
            _ if self.types.is_real(ty) && !ty.is(Type::BOOL) => {
                let lane = self.types.underlying(ty);
                let count = size / self.types.align(lane);
                if !count.is_power_of_two() || count * self.types.align(lane) != size {
                    return self.fail(
                        pos,
                        format!(
                            "a vector's size must be that of {} times a power of two",
                            self.show(lane)
                        ),
                    );
                }
                if count > limits::VECTOR_LANES {
                    return self.fail(
                        pos,
                        format!("a vector has at most {} elements", limits::VECTOR_LANES),
                    );
                }
                self.types.intern(Kind::Vector(lane, count))
            }
            _ => return self.fail(pos, format!("cannot make a vector of {}", self.show(ty))),
        };
        Ok(result.with(ty.qualifiers))
    }
}
