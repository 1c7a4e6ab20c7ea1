//! The types of constants and string literals (C17 6.4.4, 6.4.5).

use super::{Checked, Checker};
use crate::diagnostics::Warning;
use crate::hir::{Expr, ExprKind};
use crate::literal::{self, Encoding, Number};
use crate::names::Symbol;
use crate::options::Standard;
use crate::parse::Failed;
use crate::real::Real;
use crate::source::Pos;
use crate::token::{Kind, Token};
use crate::types::{Length, Type};

pub fn unit_type(encoding: Encoding, arch: svc_ir::Arch) -> Type {
    match encoding {
        Encoding::Plain | Encoding::Utf8 => Type::CHAR,
        Encoding::Utf16 => Type::USHORT,
        Encoding::Wide if arch.description().wchar_is_signed => Type::INT,
        Encoding::Utf32 | Encoding::Wide => Type::UINT,
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn number(&mut self, text: Symbol, pos: Pos) -> Checked<Expr<'a>> {
        let (value, is_imaginary) =
            match literal::number(Token::new(Kind::Number, text, pos), self.cx).ok_or(Failed)? {
                Number::Integer(integer) if let Some(value) = integer.bit_precise => (
                    self.bit_precise_literal(value, !integer.is_unsigned, pos)?,
                    integer.is_imaginary,
                ),
                Number::Integer(integer) => {
                    (self.integer_literal(&integer, pos), integer.is_imaginary)
                }
                Number::Float(float) => (self.float_literal(&float, pos)?, float.is_imaginary),
            };
        Ok(if is_imaginary { self.complex(&[], self.zero(value.ty, pos), value) } else { value })
    }

    fn integer_literal(&mut self, integer: &literal::Integer, pos: Pos) -> Expr<'a> {
        let candidates = [
            (Type::INT, Type::UINT, 32),
            (Type::LONG, Type::ULONG, 64),
            (Type::LLONG, Type::ULLONG, 64),
        ];
        let (needed, value) = (64 - integer.value.leading_zeros(), integer.value.into());
        for &(signed, unsigned, bits) in &candidates[integer.longs.into()..] {
            if !integer.is_unsigned && needed < bits {
                return Expr::int(value, signed, pos);
            }
            if (integer.is_unsigned || !integer.is_decimal) && needed <= bits {
                return Expr::int(value, unsigned, pos);
            }
        }
        self.cx.warn(
            Warning::Literal,
            pos,
            "this constant is too large for 'long long'; add the suffix 'u'",
        );
        Expr::int(
            value,
            if self.cx.options.standard == Standard::C89 { Type::ULONG } else { Type::INT128 },
            pos,
        )
    }

    pub(super) fn available(&mut self, ty: Type, pos: Pos) -> Checked<Type> {
        if self.types.is_available(ty) {
            Ok(ty)
        } else {
            self.fail(pos, format!("the VM has no type {}", self.show(ty)))
        }
    }

    /// It has the narrowest type that holds it (C23 6.4.4.2).
    fn bit_precise_literal(&mut self, value: u128, is_signed: bool, pos: Pos) -> Checked<Expr<'a>> {
        let digits = (128 - value.leading_zeros()).max(1);
        let bits = if is_signed { digits + 1 } else { digits };
        if bits > 128 {
            return self.fail(pos, "a '_BitInt' can have at most 128 bits");
        }
        Ok(Expr::int(value as i128, self.types.bit_precise(bits as u8, is_signed), pos))
    }

    fn float_literal(&mut self, float: &literal::Float, pos: Pos) -> Checked<Expr<'a>> {
        let ty = self.available(float.ty, pos)?;
        let Some(value) =
            self.types.float(ty).and_then(|format| Real::parse(format, &float.digits))
        else {
            return self.fail(pos, "invalid floating constant");
        };
        if value.is_infinite() {
            self.cx.warn(
                Warning::Overflow,
                pos,
                format!("this constant is too large for {}", self.show(ty)),
            );
        }
        Ok(Expr::real(value, ty, pos))
    }

    pub(super) fn character(&mut self, text: Symbol, pos: Pos) -> Expr<'a> {
        match literal::character(Token::new(Kind::Character, text, pos), self.cx) {
            (Encoding::Plain, value) => Expr::int(value.into(), Type::INT, pos),
            (Encoding::Utf8, value) => Expr::int(value.into(), Type::UCHAR, pos),
            (encoding, value) => Expr::int(value.into(), unit_type(encoding, self.types.arch), pos),
        }
    }

    pub(super) fn string(&mut self, tokens: &[Token]) -> Expr<'a> {
        let (encoding, bytes) = literal::string(tokens, self.cx);
        self.string_literal(bytes, unit_type(encoding, self.types.arch), tokens[0].pos)
    }

    /// `bytes` has no terminator yet.
    pub(super) fn string_literal(&mut self, mut bytes: Vec<u8>, unit: Type, pos: Pos) -> Expr<'a> {
        let unit_size = self.types.align(unit);
        bytes.resize(bytes.len() + unit_size as usize, 0);
        let ty =
            self.types.array_of(unit, Length::Fixed(bytes.len() as u64 / u64::from(unit_size)));
        Expr::new(ExprKind::Global(self.globals.string(bytes, ty, unit_size)), ty, pos)
    }

    /// The bytes, without the terminator, of the plain string literal that `pointer` points to.
    pub(super) fn literal_bytes(&self, mut pointer: &Expr<'a>) -> Option<&[u8]> {
        while let ExprKind::Convert(inner) = pointer.kind {
            pointer = inner;
        }
        let ExprKind::AddressOf(&Expr { kind: ExprKind::Global(sym), ty, .. }) = pointer.kind
        else {
            return None;
        };
        let bytes =
            self.globals[sym].string().filter(|_| self.types.innermost(ty).is_character())?;
        bytes.split(|&byte| byte == 0).next()
    }

    /// Text for the assembler.
    pub(super) fn narrow_string(&mut self, tokens: &[Token]) -> Checked<String> {
        match literal::string(tokens, self.cx) {
            (Encoding::Plain, bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
            _ => self.fail(tokens[0].pos, "a string literal with a prefix is not allowed here"),
        }
    }

    /// The name of a symbol or a section.
    pub(super) fn symbol_name(&mut self, tokens: &[Token]) -> Checked<Symbol> {
        let name = self.narrow_string(tokens)?;
        if name.is_empty() || name.contains(char::is_control) {
            return self.fail(tokens[0].pos, "this name must be printable, and not empty");
        }
        Ok(self.cx.names.intern(name.as_bytes()))
    }
}
