//! The attributes that change a type: `mode` and `vector_size`.

use super::{Checked, Checker};
use crate::ast::{Name, without_underscores};
use crate::attributes::Attributes;
use crate::limits;
use crate::source::Pos;
use crate::types::{Kind, Length, Prototype, Type};

impl Checker<'_, '_> {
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
        if let Some(size) = attributes.vector_size {
            ty = self.vector_of(ty, size, pos)?;
        }
        Ok(ty)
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
            ("TF", None) if self.types.is_real(ty) => self.available(Type::FLOAT128, mode.pos)?,
            ("TC", _) if is_complex => {
                let part = self.available(Type::FLOAT128, mode.pos)?;
                self.types.intern(Kind::Complex(part))
            }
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
        let Some(lanes) = lanes else { return Ok(result) };
        self.vector_of(result, u32::from(lanes) * self.types.align(result), mode.pos)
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
