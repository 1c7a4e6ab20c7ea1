//! The `__builtin_`, `__atomic_` and `__sync_` functions. Most are spelled out in ordinary HIR.

mod atomic;
mod float;
mod folding;
mod integer;
mod library;
mod machine;
mod object_size;
mod shuffle;
mod variadic;

use svc_ir::Intrinsic;

use super::call::wrong_count;
use super::convert::Purpose;
use super::{Checked, Checker};
use crate::ast::{self, Name};
use crate::builtins::{Family, family_of};
use crate::hir::{Expr, ExprKind, Primitive};
use crate::source::Pos;
use crate::types::{Kind, Type};

/// A call of a builtin, with its arguments checked but not converted.
pub struct Use<'a, 'n> {
    /// Without `__builtin_`.
    name: &'n str,
    arguments: Vec<Expr<'a>>,
    pos: Pos,
}

impl<'a> Checker<'a, '_> {
    /// Gives `None` unless `name` is a builtin.
    pub(super) fn builtin_call(
        &mut self,
        name: Name,
        arguments: &[ast::Expr<'a>],
    ) -> Option<Checked<Expr<'a>>> {
        if !self.cx.names.bytes(name.symbol).starts_with(b"__") {
            return None;
        }
        let text = self.cx.text(name.symbol);
        let (family, short_name) = family_of(&text)?;
        if let Some(super::Meaning::Global(sym)) =
            self.scope.names.get(name.symbol).map(|binding| binding.meaning)
            && self.globals[sym].is_defined()
        {
            return None;
        }
        Some(
            self.with_folding(|this| this.expand_builtin(family, short_name, name, arguments))
                .map(|result| Expr { pos: name.pos, ..result }),
        )
    }

    fn expand_builtin(
        &mut self,
        family: Family,
        short_name: &str,
        name: Name,
        arguments: &[ast::Expr<'a>],
    ) -> Checked<Expr<'a>> {
        if let ("va_start" | "va_end" | "va_copy", [_, ..]) = (short_name, arguments) {
            return self.va_builtin(short_name, arguments, name.pos);
        }
        let is_unevaluated = matches!(
            short_name,
            "constant_p" | "classify_type" | "object_size" | "dynamic_object_size"
        );
        let call = Use {
            name: short_name,
            arguments: self.dead_if(is_unevaluated, |this| this.values(arguments))?,
            pos: name.pos,
        };
        match family {
            Family::General => self.general_builtin(&call),
            Family::Float => self.float_builtin(&call),
            Family::Integer => self.integer_builtin(&call),
            Family::Atomic => self.atomic_builtin(&call),
            Family::Machine => self.machine_builtin(&call),
            Family::Fortified => self.fortified_call(&call, name),
            Family::Library => self.library_call(name, call.arguments),
        }
    }

    /// Calls the library's function that the builtin `name` stands for.
    fn library_call(&mut self, name: Name, arguments: Vec<Expr<'a>>) -> Checked<Expr<'a>> {
        let Some(function) = self.builtin_as_function(name) else {
            return self.fail(name.pos, "the VM does not have this builtin");
        };
        let callee = self.value_of(function)?;
        self.checked_call(callee, arguments, name.pos)
    }

    /// The arguments, of which there must be `N`.
    fn exactly<const N: usize>(&mut self, call: &Use<'a, '_>) -> Checked<[Expr<'a>; N]> {
        match call.arguments[..].try_into() {
            Ok(arguments) => Ok(arguments),
            Err(_) => {
                self.fail(call.pos, wrong_count("this builtin", N, false, call.arguments.len()))
            }
        }
    }

    /// The first `N` arguments, of at least as many.
    fn at_least<const N: usize>(&mut self, call: &Use<'a, '_>) -> Checked<[Expr<'a>; N]> {
        match call.arguments.first_chunk() {
            Some(&first) => Ok(first),
            None => self.fail(call.pos, wrong_count("this builtin", N, true, call.arguments.len())),
        }
    }

    /// The arguments, converted as if by a prototype.
    fn typed<const N: usize>(
        &mut self,
        call: &Use<'a, '_>,
        types: [Type; N],
    ) -> Checked<[Expr<'a>; N]> {
        let mut arguments = self.exactly::<N>(call)?;
        for (index, (argument, ty)) in arguments.iter_mut().zip(types).enumerate() {
            *argument = self.convert_for(Purpose::Argument(index), *argument, ty)?;
        }
        Ok(arguments)
    }

    /// Evaluates `values` once, and then what `build` makes of them.
    pub(in crate::check) fn with_shared<const N: usize>(
        &mut self,
        values: [Expr<'a>; N],
        build: impl FnOnce(&mut Self, [Expr<'a>; N]) -> Expr<'a>,
    ) -> Expr<'a> {
        let mut effects = Vec::new();
        let values = values.map(|value| self.shared(value, &mut effects));
        let result = build(self, values);
        self.after(&effects, result)
    }

    /// Evaluates the arguments that play no part in `result`, for their effects.
    fn ignoring(&self, ignored: &[Expr<'a>], result: Expr<'a>) -> Expr<'a> {
        self.after(
            &ignored.iter().copied().filter(|argument| !argument.is_constant()).collect::<Vec<_>>(),
            result,
        )
    }

    fn expect(&self, value: Expr<'a>, is_likely: bool) -> Expr<'a> {
        if value.is_constant() {
            value
        } else {
            Expr { kind: ExprKind::Expect(self.alloc(value), is_likely), ..value }
        }
    }

    fn constant_argument(&mut self, argument: &Expr<'a>) -> Checked<i128> {
        match argument.as_int() {
            Some(value) => Ok(value),
            None => self.fail(argument.pos, "this argument must be an integer constant"),
        }
    }

    fn general_builtin(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let pos = call.pos;
        let any_pointer = self.types.any_pointer();
        Ok(match call.name {
            "expect" | "expect_with_probability" => {
                let [value, expected] = self.at_least(call)?;
                let value = self.convert_for(Purpose::Argument(0), value, Type::LONG)?;
                match expected.as_int() {
                    Some(expected) => self.expect(value, expected != 0),
                    None => self.ignoring(&[expected], value),
                }
            }
            "constant_p" => {
                let [value] = self.exactly(call)?;
                self.constancy(value)
            }
            "va_arg_pack" | "va_arg_pack_len" => self.argument_pack(call)?,
            // svc never reorders floating arithmetic.
            "assoc_barrier" => self.exactly::<1>(call)?[0],
            "classify_type" => {
                let [value] = self.exactly(call)?;
                Expr::int(self.type_class(value.ty), Type::INT, pos)
            }
            "object_size" | "dynamic_object_size" => self.object_size_builtin(call)?,
            "trap" => {
                let [] = self.exactly(call)?;
                self.intrinsic(Intrinsic::Trap, &[], Type::VOID, pos)
            }
            "unreachable" => {
                let [] = self.exactly(call)?;
                self.primitive(Primitive::Unreachable, &[], Type::VOID, pos)
            }
            "prefetch" => {
                let [address] = self.at_least(call)?;
                let address = self.convert_for(Purpose::Argument(0), address, any_pointer)?;
                let hint = self.intrinsic(Intrinsic::Prefetch, &[address], Type::VOID, pos);
                self.ignoring(&call.arguments[1..], hint)
            }
            "assume_aligned" | "extract_return_addr" => {
                let [address] = self.at_least(call)?;
                let address = self.convert_for(Purpose::Argument(0), address, any_pointer)?;
                let address = self.convert(address, Type::VOID_POINTER);
                self.ignoring(&call.arguments[1..], address)
            }
            "speculation_safe_value" => {
                self.warn_of_unsupported(pos, "this barrier against speculation");
                let [value] = self.at_least(call)?;
                self.ignoring(&call.arguments[1..], value)
            }
            "frame_address" | "return_address" => {
                let [level] = self.exactly(call)?;
                if self.constant_argument(&level)? != 0 {
                    return self
                        .fail(level.pos, "only level 0, the present function, is supported");
                }
                let intrinsic = if call.name == "frame_address" {
                    Intrinsic::FrameAddress
                } else {
                    Intrinsic::ReturnAddress
                };
                self.intrinsic(intrinsic, &[], Type::VOID_POINTER, pos)
            }
            "alloca_with_align" => {
                let [size, bits] = self.typed(call, [Type::ULONG; 2])?;
                let bytes = self.constant_argument(&bits)? / 8;
                if bytes.count_ones() != 1 || bytes > crate::limits::ALIGNMENT.into() {
                    return self.fail(bits.pos, "this alignment, in bits, must be a power of two");
                }
                self.intrinsic(
                    Intrinsic::Alloca,
                    &[size, Expr::int(bytes, Type::LONG, pos)],
                    Type::VOID_POINTER,
                    pos,
                )
            }
            "__clear_cache" => {
                let range = self.typed(call, [any_pointer; 2])?;
                if self.cx.options.arch.description().has_coherent_code_cache {
                    self.ignoring(&range, self.nothing(pos))
                } else {
                    self.routine_call("__clear_cache", Type::VOID, &range, pos)
                }
            }
            "complex" => match self.exactly(call)? {
                [real, imaginary]
                    if real.ty.is(imaginary.ty) && self.types.float(real.ty).is_some() =>
                {
                    self.complex(&[], real, imaginary)
                }
                _ => {
                    return self
                        .fail(pos, "'__builtin_complex' takes two numbers of one floating type");
                }
            },
            "FILE" | "FUNCTION" | "LINE" => {
                let [] = self.exactly(call)?;
                self.source_place(call)?
            }
            "shuffle" => self.shuffle(call)?,
            "svc_lanes" => self.lanewise(call)?,
            "shufflevector" => self.shuffle_by_constants(call)?,
            _ => {
                let [_] = self.exactly(call)?;
                return self.fail(pos, "this builtin cannot be called like this");
            }
        })
    }

    fn source_place(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let (file, line) =
            self.cx.sources.line_of(call.pos).map_or(("", 0), |(file, line)| (&**file, line));
        let file = self.cx.options.macro_prefixes.apply(file);
        let text = match call.name {
            "LINE" => return Ok(Expr::int(line.into(), Type::INT, call.pos)),
            "FILE" => file.as_bytes(),
            _ => self
                .function
                .map_or(&[][..], |function| self.cx.names.bytes(self.globals[function.sym].name)),
        };
        let literal = self.string_literal(text.to_vec(), Type::CHAR, call.pos);
        self.value_of(literal)
    }

    /// The numbers of gcc's `enum type_class`.
    fn type_class(&self, ty: Type) -> i128 {
        match self.types.kind(ty) {
            Kind::Void => 0,
            Kind::Int(_) | Kind::Enum(_) => 1,
            Kind::Pointer(_) | Kind::NullPointer | Kind::Array(..) | Kind::Function(_) => 5,
            Kind::Float(_) => 8,
            Kind::Complex(_) => 9,
            Kind::Record(_) => {
                12 + i128::from(self.types.record(ty).is_some_and(|body| body.is_union))
            }
            Kind::Vector(..) => -1,
        }
    }
}
