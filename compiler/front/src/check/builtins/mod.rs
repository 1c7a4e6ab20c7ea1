//! The `__builtin_`, `__atomic_` and `__sync_` functions. Most are spelled out in ordinary HIR.

mod atomic;
mod float;
mod integer;
mod library;

use svc_ir::Intrinsic;

use super::call::wrong_count;
use super::convert::Purpose;
use super::{Checked, Checker};
use crate::ast::{self, BinaryOp, Name, TypeName};
use crate::diagnostics::Warning;
use crate::hir::{Expr, ExprKind, Primitive};
use crate::source::Pos;
use crate::types::{Kind, Type};
pub use library::header_for;

/// A call of a builtin, with its arguments checked but not converted.
pub struct Use<'a, 'n> {
    /// Without `__builtin_`.
    name: &'n str,
    arguments: Vec<Expr<'a>>,
    pos: Pos,
}

/// Those that this file defines, and those that the parser reads as keywords.
const GENERAL: &str = "assume_aligned choose_expr classify_type complex constant_p convertvector dynamic_object_size \
    expect expect_with_probability extract_return_addr frame_address object_size offsetof prefetch return_address \
    shuffle shufflevector trap types_compatible_p unreachable va_arg va_copy va_end va_start __clear_cache \
    alloca_with_align speculation_safe_value";

#[derive(Clone, Copy)]
enum Family {
    General,
    Float,
    Integer,
    Atomic,
    Library,
}

fn family_of(name: &str) -> Option<(Family, &str)> {
    let Some(name) = name.strip_prefix("__builtin_") else {
        return atomic::is_builtin(name).then_some((Family::Atomic, name));
    };
    let family = match () {
        // gcc's versions take a buffer of five words, which the library's would overrun.
        () if matches!(name, "setjmp" | "longjmp") => return None,
        () if GENERAL.split(' ').any(|known| known == name) => Family::General,
        () if float::is_builtin(name) => Family::Float,
        () if integer::is_builtin(name) => Family::Integer,
        () if library::is_library_function(name) => Family::Library,
        () => return None,
    };
    Some((family, name))
}

pub fn is_builtin(name: &str) -> bool {
    family_of(name).is_some()
}

impl<'a> Checker<'a, '_> {
    /// Gives `None` unless `name` is a builtin.
    pub(super) fn builtin_call(&mut self, name: Name, arguments: &[ast::Expr<'a>]) -> Option<Checked<Expr<'a>>> {
        if !self.cx.names.bytes(name.symbol).starts_with(b"__") {
            return None;
        }
        let text = self.cx.text(name.symbol);
        let (family, short_name) = family_of(&text)?;
        if let Some(super::Meaning::Global(sym)) = self.scope.names.get(name.symbol).map(|binding| binding.meaning)
            && self.globals[sym].is_defined()
        {
            return None;
        }
        Some(self.expand_builtin(family, short_name, name, arguments).map(|result| Expr { pos: name.pos, ..result }))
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
        let is_unevaluated =
            matches!(short_name, "constant_p" | "classify_type" | "object_size" | "dynamic_object_size");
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
            Family::Library => {
                let function = self.builtin_as_function(name).ok_or(crate::parse::Failed)?;
                let callee = self.value_of(function)?;
                self.checked_call(callee, call.arguments, name.pos)
            }
        }
    }

    /// The arguments, of which there must be `N`.
    fn exactly<const N: usize>(&mut self, call: &Use<'a, '_>) -> Checked<[Expr<'a>; N]> {
        call.arguments[..]
            .try_into()
            .or_else(|_| self.fail(call.pos, wrong_count("this builtin", N, false, call.arguments.len())))
    }

    /// The first `N` arguments, of at least as many.
    fn at_least<const N: usize>(&mut self, call: &Use<'a, '_>) -> Checked<[Expr<'a>; N]> {
        let first = call.arguments.first_chunk().copied();
        first.map_or_else(|| self.fail(call.pos, wrong_count("this builtin", N, true, call.arguments.len())), Ok)
    }

    /// The arguments, converted as if by a prototype.
    fn typed<const N: usize>(&mut self, call: &Use<'a, '_>, types: [Type; N]) -> Checked<[Expr<'a>; N]> {
        let mut arguments = self.exactly::<N>(call)?;
        for (index, (argument, ty)) in arguments.iter_mut().zip(types).enumerate() {
            *argument = self.convert_for(Purpose::Argument(index), *argument, ty)?;
        }
        Ok(arguments)
    }

    /// Evaluates `values` once, and then what `build` makes of them.
    fn with_shared<const N: usize>(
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
        self.after(&ignored.iter().copied().filter(|argument| !argument.is_constant()).collect::<Vec<_>>(), result)
    }

    fn expect(&self, value: Expr<'a>, is_likely: bool) -> Expr<'a> {
        if value.is_constant() { value } else { Expr { kind: ExprKind::Expect(self.alloc(value), is_likely), ..value } }
    }

    fn constant_argument(&mut self, argument: &Expr<'a>) -> Checked<i128> {
        argument.as_int().map_or_else(|| self.fail(argument.pos, "this argument must be an integer constant"), Ok)
    }

    fn general_builtin(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let (pos, any_pointer) =
            (call.pos, self.types.pointer_to(Type::VOID.with(ast::Qualifiers::CONST).with(ast::Qualifiers::VOLATILE)));
        Ok(match call.name {
            "expect" | "expect_with_probability" => {
                let [value, expected] = self.at_least(call)?;
                let value = self.convert_for(Purpose::Argument(0), value, Type::LONG)?;
                expected
                    .as_int()
                    .map_or_else(|| self.ignoring(&[expected], value), |expected| self.expect(value, expected != 0))
            }
            "constant_p" => {
                let [value] = self.exactly(call)?;
                Expr::int((value.is_constant() || self.literal_bytes(&value).is_some()).into(), Type::INT, pos)
            }
            "classify_type" => {
                self.exactly(call).map(|[value]| Expr::int(self.type_class(value.ty), Type::INT, pos))?
            }
            // That the size is unknown is always an allowed answer.
            "object_size" | "dynamic_object_size" => {
                let [_, kind] = self.exactly(call)?;
                Expr::int(if self.constant_argument(&kind)? & 2 == 0 { u64::MAX.into() } else { 0 }, Type::ULONG, pos)
            }
            "trap" => self.exactly(call).map(|[]| self.intrinsic(Intrinsic::Trap, &[], Type::VOID, pos))?,
            "unreachable" => self
                .exactly(call)
                .map(|[]| Expr::new(ExprKind::Primitive(Primitive::Unreachable, &[]), Type::VOID, pos))?,
            "prefetch" => {
                let [address] = self.at_least(call)?;
                let address = self.convert_for(Purpose::Argument(0), address, any_pointer)?;
                self.intrinsic(Intrinsic::Prefetch, &[address], Type::VOID, pos)
            }
            "assume_aligned" | "extract_return_addr" => {
                let [address] = self.at_least(call)?;
                let address = self.convert_for(Purpose::Argument(0), address, any_pointer)?;
                let address = self.convert(address, Type::VOID_POINTER);
                self.ignoring(&call.arguments[1..], address)
            }
            "speculation_safe_value" => {
                self.at_least(call).map(|[value]| self.ignoring(&call.arguments[1..], value))?
            }
            "frame_address" | "return_address" => {
                let [level] = self.exactly(call)?;
                if self.constant_argument(&level)? != 0 {
                    return self.fail(level.pos, "only level 0, the present function, is supported");
                }
                let intrinsic =
                    if call.name == "frame_address" { Intrinsic::FrameAddress } else { Intrinsic::ReturnAddress };
                self.intrinsic(intrinsic, &[], Type::VOID_POINTER, pos)
            }
            "alloca_with_align" => {
                let [size, bits] = self.typed(call, [Type::ULONG; 2])?;
                let bytes = self.constant_argument(&bits)? / 8;
                if bytes.count_ones() != 1 || bytes > crate::limits::ALIGNMENT.into() {
                    return self.fail(bits.pos, "this alignment, in bits, must be a power of two");
                }
                self.intrinsic(Intrinsic::Alloca, &[size, Expr::int(bytes, Type::LONG, pos)], Type::VOID_POINTER, pos)
            }
            "__clear_cache" => {
                let range = self.typed(call, [any_pointer; 2])?;
                let is_coherent = self.cx.options.arch != svc_ir::Arch::Riscv64;
                if is_coherent {
                    self.ignoring(&range, self.nothing(pos))
                } else {
                    self.routine_call("__clear_cache", Type::VOID, &range, pos)
                }
            }
            "complex" => match self.exactly(call)? {
                [real, imaginary] if real.ty.is(imaginary.ty) && self.types.float(real.ty).is_some() => {
                    self.complex(&[], real, imaginary)
                }
                _ => return self.fail(pos, "'__builtin_complex' takes two numbers of one floating type"),
            },
            "shuffle" => self.shuffle(call)?,
            "shufflevector" => self.shuffle_by_constants(call)?,
            _ => self.exactly::<1>(call).and_then(|_| self.fail(pos, "this builtin cannot be called like this"))?,
        })
    }

    /// The numbers of gcc's `enum type_class`.
    fn type_class(&self, ty: Type) -> i128 {
        match self.types.kind(ty) {
            Kind::Void => 0,
            Kind::Int(_) | Kind::Enum(_) => 1,
            Kind::Pointer(_) | Kind::NullPointer | Kind::Array(..) | Kind::Function(_) => 5,
            Kind::Float(_) => 8,
            Kind::Complex(_) => 9,
            Kind::Record(_) => 12 + i128::from(self.types.record(ty).is_some_and(|body| body.is_union)),
            Kind::Vector(..) => -1,
        }
    }

    /// Picks lanes of one or two vectors by the lanes of a mask.
    fn shuffle(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let [first, _] = self.at_least(call)?;
        let (sources, mask) = (&call.arguments[..call.arguments.len() - 1], call.arguments[call.arguments.len() - 1]);
        let suits = |(_, count): &(Type, u32)| {
            self.types.vector(mask.ty).is_some_and(|(lane, its)| its == *count && self.types.is_integer(lane))
        };
        let is_uniform = sources.len() <= 2 && sources.iter().all(|source| source.ty.is(first.ty));
        let Some((lane, count)) = self.types.vector(first.ty).filter(suits).filter(|_| is_uniform) else {
            return self.fail(call.pos, "'__builtin_shuffle' takes one or two vectors, and a mask of as many integers");
        };
        let mut effects = Vec::new();
        let lanes: Vec<Expr<'a>> = sources.iter().flat_map(|&source| self.parts(source, &mut effects)).collect();
        let table_type = self.types.intern(Kind::Vector(lane, count * sources.len() as u32));
        let table = self.compose(&[], &lanes, table_type);
        let table = self.hold(table, &mut effects);
        let (start, pointer) = (self.address_of(table)?, self.types.pointer_to(lane));
        let (start, mut picked) = (self.convert(start, pointer), Vec::new());
        for index in self.parts(mask, &mut effects) {
            let index = self.real_binary(BinaryOp::And, index, Expr::int(lanes.len() as i128 - 1, Type::INT, call.pos));
            let address = self.pointer_arithmetic(BinaryOp::Add, start, index, call.pos)?;
            picked.push(self.dereference(address, call.pos).map(|lane| self.load(lane))?);
        }
        Ok(self.compose(&effects, &picked, first.ty))
    }

    fn shuffle_by_constants(&mut self, call: &Use<'a, '_>) -> Checked<Expr<'a>> {
        let ([left, right], indices) = (self.at_least(call)?, call.arguments.get(2..).unwrap_or_default());
        let is_possible = indices.len().is_power_of_two() && indices.len() <= crate::limits::VECTOR_LANES as usize;
        let lanes = self.types.vector(left.ty).zip(self.types.vector(right.ty));
        let Some(((lane, _), _)) = lanes.filter(|(a, b)| a.0 == b.0 && is_possible) else {
            return self.fail(call.pos, "'__builtin_shufflevector' takes two vectors, and a power of two of indices");
        };
        let (mut effects, mut picked) = (Vec::new(), Vec::new());
        let lanes = [self.parts(left, &mut effects), self.parts(right, &mut effects)].concat();
        for index in indices {
            let chosen = lanes.get(self.constant_argument(index)?.max(0).try_into().unwrap_or(usize::MAX));
            picked.push(
                chosen
                    .map_or_else(|| self.fail(index.pos, "this index is outside the two vectors"), |&lane| Ok(lane))?,
            );
        }
        let ty = self.types.intern(Kind::Vector(lane, indices.len() as u32));
        Ok(self.compose(&effects, &picked, ty))
    }

    /// The `va_list` object that `list` names. On x86-64 that is an array, which a parameter only points to.
    fn va_list_object(&mut self, list: &ast::Expr<'a>) -> Checked<Expr<'a>> {
        let mut object = self.expr(list)?;
        let mut ty = self.scope.va_list;
        if let Some((element, _)) = self.types.array(ty) {
            let pointer = self.value_of(object)?;
            (object, ty) = (
                if self.types.is_pointer(pointer.ty) { self.dereference(pointer, list.pos)? } else { pointer },
                element,
            );
        }
        if !object.ty.is(ty) || !object.is_lvalue() {
            return self.fail(list.pos, "this must be a variable of type 'va_list'");
        }
        Ok(object)
    }

    fn va_builtin(&mut self, name: &str, arguments: &[ast::Expr<'a>], pos: Pos) -> Checked<Expr<'a>> {
        let list = self.va_list_object(&arguments[0])?;
        let effect = match (name, &arguments[1..]) {
            ("va_end", []) => self.address_of(list)?,
            ("va_copy", [source]) => self.va_list_object(source).map(|source| self.store(list, self.load(source)))?,
            ("va_start", _) if self.function.is_none_or(|function| !function.is_variadic) => {
                return self.fail(pos, "'va_start' can only be used in a function with '...'");
            }
            ("va_start", last @ ([] | [_])) => {
                last.iter().try_for_each(|last| self.expr(last).map(drop))?;
                self.address_of(list).map(|address| self.intrinsic(Intrinsic::VaStart, &[address], Type::VOID, pos))?
            }
            _ => return self.fail(pos, format!("wrong number of arguments for '{name}'")),
        };
        Ok(self.convert(effect, Type::VOID))
    }

    pub(super) fn va_arg(&mut self, list: &ast::Expr<'a>, name: &TypeName<'a>, pos: Pos) -> Checked<Expr<'a>> {
        let list = self.va_list_object(list)?;
        let (list, (ty, lengths)) = (self.address_of(list)?, self.with_lengths(|this| this.type_name(name))?);
        if self.types.size(ty).is_none_or(|size| size >= crate::limits::OBJECT_BYTES) || self.types.is_array(ty) {
            return self.fail(pos, format!("'va_arg' cannot give a value of type {}", self.show(ty)));
        }
        let passed = self.types.promoted_argument(ty);
        if passed != self.types.underlying(ty) {
            let message = format!("{} is passed through '...' as {}; ask for that", self.show(ty), self.show(passed));
            self.cx.warn(Warning::Nonstandard, name.specifiers.pos, message);
        }
        let value =
            self.convert(Expr::new(ExprKind::Primitive(Primitive::VaArg, self.slice(&[list])), passed, pos), ty);
        Ok(self.after(&lengths, value))
    }
}
