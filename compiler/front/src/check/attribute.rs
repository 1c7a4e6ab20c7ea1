//! What attributes mean. One that changes behaviour is obeyed, or gets a warning or an error.

use svc_ir::{Arch, Inlining, Protector, TlsModel, Visibility};

use super::{Checked, Checker};
use crate::ast::{self, Name, without_underscores};
use crate::attributes::{Attributes, FormatAttribute, Support, support_for, visibility_named};
use crate::code_options::tls_model_named;
use crate::diagnostics::Warning;
use crate::hir::{Expr, ExprKind};
use crate::limits;
use crate::names::Symbol;
use crate::source::Pos;
use crate::types::BIGGEST_ALIGNMENT;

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

    /// Says so if `unavailable` is on something whose uses are not checked for it.
    pub(super) fn warn_if_unavailable(&mut self, attributes: &Attributes, pos: Pos) {
        if attributes.is_unavailable {
            self.warn_of_unsupported(
                pos,
                "'unavailable' for anything but a function or a static variable",
            );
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
            ("unavailable", _) => into.is_unavailable = true,
            ("uninitialized", _) => into.is_uninitialized = true,
            ("no_instrument_function", _) => into.is_unprofiled = true,
            ("force_align_arg_pointer", _) => into.realigns = self.cx.options.arch == Arch::X86_64,
            ("format_arg", _) => into.translates_format = true,
            ("no_stack_protector", _) => into.protector = Some(Protector::Never),
            ("stack_protect", _) if self.cx.options.arch.is_native() => {
                into.protector = Some(Protector::Always);
            }
            (name @ ("stack_protect" | "symver"), _) if !self.cx.options.arch.is_native() => {
                self.warn_of_unsupported(pos, &format!("on the VM, attribute '{name}'"));
            }
            (name @ ("export_name" | "import_name"), _) if self.cx.options.arch.is_native() => {
                self.warn_of_unsupported(pos, &format!("on a native target, attribute '{name}'"));
            }
            ("export_name", [name]) => {
                into.export_name = Some(self.string_argument(name)?);
                into.is_used = true;
            }
            ("import_name", [name]) => into.import_name = Some(self.string_argument(name)?),
            ("ifunc", _) if !self.cx.options.arch.is_native() => {
                return self.fail(pos, "attribute 'ifunc' is not supported on the VM");
            }
            ("ifunc", [resolver]) => into.resolver = Some(self.string_argument(resolver)?),
            ("symver", [version]) => {
                let version = self.string_argument(version)?;
                let list = match into.versions {
                    Some(earlier) => format!("{} {}", self.cx.text(earlier), self.cx.text(version)),
                    None => self.cx.text(version),
                };
                into.versions = Some(self.cx.names.intern(list.as_bytes()));
            }
            ("tls_model", [model]) => into.tls_model = Some(self.tls_model(model)?),
            ("error", [message]) => into.error = Some(self.message_argument(message)?),
            ("warning", [message]) => into.warning = Some(self.message_argument(message)?),
            ("copy", [model]) => self.copy_attributes(model, into)?,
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
                into.alias = Some(self.string_argument(target)?);
                into.is_weak_reference = true;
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
            ("may_alias", _) => self.cx.has_punning = true,
            ("artificial", _) => into.is_artificial = true,
            ("target", lists) => {
                for list in lists {
                    let words = self.string_argument(list)?;
                    into.target = Some(self.read_target(words, into.target, list.pos));
                }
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

    fn message_argument(&mut self, argument: &ast::Expr<'a>) -> Checked<Symbol> {
        let ast::ExprKind::String(tokens) = argument.without_parentheses().kind else {
            return self.fail(argument.pos, "this attribute takes a string literal");
        };
        self.narrow_string(tokens).map(|text| self.cx.names.intern(text.as_bytes()))
    }

    fn tls_model(&mut self, argument: &ast::Expr<'a>) -> Checked<TlsModel> {
        let name = self.string_argument(argument)?;
        match tls_model_named(&self.cx.text(name)) {
            Some(model) => Ok(model),
            None => self.fail(
                argument.pos,
                "a TLS model is \"global-dynamic\", \"local-dynamic\", \"initial-exec\" or \
                 \"local-exec\"",
            ),
        }
    }

    /// Those that decide a symbol's linkage or inlining are not copied.
    fn copy_attributes(&mut self, model: &ast::Expr<'a>, into: &mut Attributes) -> Checked<()> {
        let model = self.dead_if(true, |this| this.expr(model))?;
        let (ExprKind::Global(sym)
        | ExprKind::AddressOf(&Expr { kind: ExprKind::Global(sym), .. })) = model.kind
        else {
            return self.fail(
                model.pos,
                "attribute 'copy' is supported only for a function or a static variable",
            );
        };
        into.merge(&Attributes {
            alias: None,
            resolver: None,
            versions: None,
            visibility: None,
            inlining: None,
            is_weak: false,
            is_weak_reference: false,
            is_gnu_inline: false,
            is_deprecated: false,
            ..self.globals[sym].attributes
        });
        Ok(())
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
}
