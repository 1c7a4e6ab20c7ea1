//! The C library as the compiler knows it: types for implicit declarations and `__builtin_` names,
//! and the few calls that it expands in place.

use svc_ir::{Sym, UnOp};

use crate::ast::{BinaryOp, Name};
use crate::builtins::library::{Entry, look_up};
use crate::check::Checker;
use crate::globals::{Global, Linkage};
use crate::hir::{Expr, ExprKind, Primitive};
use crate::real::Format;
use crate::types::{Kind, Prototype, Qualifiers, Type};

/// A longer `memcpy` or `memset` is left to the library.
const LONGEST_EXPANDED: i128 = 256;

impl<'a> Checker<'a, '_> {
    fn letter_type(&mut self, letter: char, real: Type) -> Type {
        match letter {
            'v' => Type::VOID,
            'i' => Type::INT,
            'u' => Type::UINT,
            'l' => Type::LONG,
            'z' => Type::ULONG,
            'q' => Type::LLONG,
            'Q' => Type::ULLONG,
            'f' => Type::FLOAT,
            'd' => Type::DOUBLE,
            'R' => real,
            'C' => self.types.intern(Kind::Complex(real)),
            's' => self.types.pointer_to(Type::CHAR),
            'S' => self.types.pointer_to(Type::CHAR.with(Qualifiers::CONST)),
            'p' => Type::VOID_POINTER,
            'P' => self.types.pointer_to(Type::VOID.with(Qualifiers::CONST)),
            'a' => self
                .types
                .array(self.scope.va_list)
                .map_or(self.scope.va_list, |(element, _)| self.types.pointer_to(element)),
            _ => unreachable!("library.txt has no type '{letter}'"),
        }
    }

    fn library_type(&mut self, name: &str) -> Option<Type> {
        let (Entry { letters, .. }, _, real) = look_up(name)
            .filter(|&(entry, _, real)| entry.letters != "-" && self.types.is_available(real))?;
        let mut types: Vec<Type> = letters
            .trim_end_matches('.')
            .chars()
            .map(|letter| self.letter_type(letter, real))
            .collect();
        let result = types.remove(0);
        Some(self.types.function(Prototype {
            result,
            parameters: Some(types),
            is_variadic: letters.ends_with('.'),
        }))
    }

    /// The declaration that a call of `name` implies, if the library has such a function.
    pub(in crate::check) fn library_function(&mut self, text: &str, name: Name) -> Option<Global> {
        Some(Global::new(name.symbol, name.pos, self.library_type(text)?, Linkage::External))
    }

    /// `__builtin_puts` is the library's `puts`, whatever the program declares.
    pub(in crate::check) fn builtin_as_function(&mut self, name: Name) -> Option<Expr<'a>> {
        let text = self.cx.text(name.symbol);
        let plain = text.strip_prefix("__builtin_")?;
        let ty = self.library_type(plain)?;
        Some(Expr::new(
            ExprKind::Global(self.globals.routine(plain, ty, &mut self.cx.names)),
            ty,
            name.pos,
        ))
    }

    /// What a call of `sym` comes down to, if that is simpler than the call.
    pub(in crate::check) fn expand_library_call(
        &mut self,
        sym: Sym,
        call: Expr<'a>,
        arguments: &[Expr<'a>],
    ) -> Option<Expr<'a>> {
        let global = &self.globals[sym];
        if !global.may_be_from_library(&self.cx.options) {
            return None;
        }
        let (entry, stem, real) = look_up(str::from_utf8(self.cx.names.bytes(global.name)).ok()?)?;
        let types = [call.ty].into_iter().chain(arguments.iter().map(|argument| argument.ty));
        let agrees = |(letter, ty): (char, Type)| {
            let wanted = self.letter_type(letter, real);
            wanted.is(ty) || (self.types.is_pointer(wanted) && self.types.is_pointer(ty))
        };
        if entry.letters.len() != arguments.len() + 1
            || entry.letters.ends_with(['.', '-'])
            || !entry.letters.chars().zip(types).all(agrees)
        {
            return None;
        }
        if self.needs_constants() {
            let folded = match entry.header {
                "math.h" | "complex.h" => self.folded_mathematics(stem, call, arguments),
                "string.h" => self.folded_string_call(stem, call, arguments),
                _ => None,
            };
            if folded.is_some() {
                return folded;
            }
        }
        let short = |size: &Expr| {
            size.as_int().filter(|&size| size <= LONGEST_EXPANDED).map(|size| size as u32)
        };
        let primitive = |primitive, operands| Expr {
            kind: ExprKind::Primitive(primitive, self.slice(operands)),
            ..call
        };
        Some(match (stem, arguments) {
            ("alloca", &[size]) => self.alloca(size, call.ty, call.pos),
            ("strlen", [string]) => {
                Expr::int(self.literal_bytes(string)?.len() as i128, call.ty, call.pos)
            }
            ("strcmp", [a, b]) => Expr::int(
                self.literal_bytes(a)?.cmp(self.literal_bytes(b)?) as i128,
                call.ty,
                call.pos,
            ),
            ("memcpy", [_, _, size]) => {
                primitive(Primitive::CopyMemory(short(size)?), &arguments[..2])
            }
            ("memset", [_, byte, size]) => primitive(
                Primitive::FillMemory(byte.as_int()? as u8, short(size)?),
                &arguments[..1],
            ),
            ("abs" | "labs" | "llabs" | "imaxabs", &[value]) => {
                self.with_shared([value], |this, [value]| {
                    // The least value has no magnitude. It wraps, unless that is to be reported.
                    let ty = match call.ty {
                        ty if this.cx.options.code.marks_checks => ty,
                        Type::INT => Type::UINT,
                        _ => Type::ULONG,
                    };
                    let operand = this.convert(value, ty);
                    let negated = this.convert(this.negate(operand), call.ty);
                    this.select(
                        this.compare(BinaryOp::Less, value, this.zero(call.ty, call.pos)),
                        negated,
                        value,
                    )
                })
            }
            ("fabs", &[value]) => self.magnitude(value),
            ("copysign", &[magnitude, sign]) => self.copy_sign(magnitude, sign),
            ("sqrt", &[value])
                if matches!(self.types.float(real)?, Format::Single | Format::Double) =>
            {
                self.square_root(call, value)
            }
            ("creal" | "cimag", &[value]) => self
                .complex_part(value, stem == "cimag")
                .and_then(|part| self.value_of(part))
                .ok()?,
            ("conj", &[value]) => self.complex_unary(crate::ast::UnaryOp::Complement, value),
            _ => return None,
        })
    }

    /// Only a negative argument needs the library, to set `errno`.
    fn square_root(&mut self, call: Expr<'a>, value: Expr<'a>) -> Expr<'a> {
        let ExprKind::Call(callee, _) = call.kind else { return call };
        self.with_shared([value], |this, operands| {
            let is_negative =
                this.compare(BinaryOp::Less, operands[0], this.zero(call.ty, call.pos));
            let operands = this.slice(&operands);
            let root =
                Expr { kind: ExprKind::Primitive(Primitive::Unary(UnOp::Sqrt), operands), ..call };
            this.select(
                this.expect(is_negative, false),
                Expr { kind: ExprKind::Call(callee, operands), ..call },
                root,
            )
        })
    }
}
