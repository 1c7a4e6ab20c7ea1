//! Shows a value in the guest's memory as C would write it.

use super::{Answer, Session};
use crate::literal;
use crate::real::Real;
use crate::types::{Field, Kind, Length, Type};

/// How many scalars of an aggregate are shown.
const MOST_SCALARS: usize = 100;
const LONGEST_STRING: u64 = 400;

/// The running program, as far as showing its values needs it.
pub trait Guest {
    /// Absent if the memory cannot be read.
    fn bytes(&self, address: u64, size: u64) -> Option<&[u8]>;
    fn function_name(&self, pointer: u64) -> Option<&str>;
}

/// How numbers are written. The last two show the bits, of a float too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Radix {
    Decimal,
    Hexadecimal,
    Binary,
}

impl Session {
    /// `(type) value`, for an answer whose holder is at `address`.
    pub fn show(&self, answer: &Answer, address: u64, radix: Radix, guest: &dyn Guest) -> String {
        let mut reader = Reader { session: self, guest, radix, scalars_left: MOST_SCALARS };
        let ty = answer.ty;
        let value = match self.unit.types.kind(ty) {
            Kind::Function(_) => {
                reader.word(address, 8).map(|pointer| reader.pointer(pointer as u64, ty))
            }
            Kind::Array(..) => {
                reader.word(address, 8).and_then(|start| reader.value(Field::at(start as u64, ty)))
            }
            _ => reader.value(Field::at(address, ty)),
        };
        format!("({}) {}", self.spell(ty), value.as_deref().unwrap_or("<unreadable>"))
    }
}

struct Reader<'a> {
    session: &'a Session,
    guest: &'a dyn Guest,
    radix: Radix,
    scalars_left: usize,
}

impl Reader<'_> {
    fn word(&self, address: u64, size: u64) -> Option<u128> {
        Some(
            self.guest
                .bytes(address, size)?
                .iter()
                .rev()
                .fold(0, |word, &byte| word << 8 | u128::from(byte)),
        )
    }

    /// The field's offset is its address.
    fn value(&mut self, Field { ty, offset: address, bits, .. }: Field) -> Option<String> {
        let (types, names) = (&self.session.unit.types, &self.session.cx.names);
        let size = types.size(ty).unwrap_or(0);
        let word = |this: &Self| {
            Some(
                this.word(address, bits.map_or(size, |bits| bits.bytes.into()))?
                    >> bits.map_or(0, |bits| bits.shift),
            )
        };
        let elements = |element: Type, count: u64| {
            (0..count).map(move |index| Field::at(address + index * (size / count), element))
        };
        self.scalars_left = self.scalars_left.saturating_sub(1);
        Some(match types.kind(ty) {
            Kind::Array(element, Length::Fixed(_))
                if element.is(Type::CHAR)
                    && self.radix == Radix::Decimal
                    && let Some(text) = self.text_in(address, size) =>
            {
                text
            }
            Kind::Array(element, Length::Fixed(count)) => self.list(elements(element, count))?,
            Kind::Vector(lane, count) => self.list(elements(lane, count.into()))?,
            Kind::Record(_) => {
                let fields = types.record(ty)?.fields.iter().filter(|field| !field.is_padding());
                self.list(fields.map(|&field| Field { offset: address + field.offset, ..field }))?
            }
            Kind::Complex(part) => {
                let (real, imaginary) = (
                    self.value(Field::at(address, part))?,
                    self.value(Field::at(address + size / 2, part))?,
                );
                imaginary.strip_prefix('-').map_or(format!("{real} + {imaginary}i"), |magnitude| {
                    format!("{real} - {magnitude}i")
                })
            }
            Kind::Float(_) | Kind::Pointer(_) | Kind::Int(_) | Kind::Enum(_)
                if self.radix != Radix::Decimal =>
            {
                let width =
                    types.integer(ty).map_or(8 * size as u32, |integer| integer.bits.into());
                self.bits(word(self)?, bits.map_or(width, |bits| bits.width))
            }
            Kind::Float(format) => {
                Real { format, bits: word(self)? }.to_string().replace("NaN", "nan")
            }
            Kind::Pointer(pointee) => self.pointer(word(self)? as u64, pointee),
            Kind::NullPointer => "nullptr".to_owned(),
            Kind::Int(_) | Kind::Enum(_) => {
                let integer = types.integer(ty)?;
                let number = integer.wrap(word(self)? as i128);
                let enumerators = types
                    .tag(ty)
                    .and_then(|tag| types.tags[tag].enumerators.as_deref())
                    .unwrap_or_default();
                match enumerators.iter().find(|&&(_, value)| value == number) {
                    Some(&(name, _)) => names.text(name).into_owned(),
                    None if ty.is(Type::BOOL) => (number != 0).to_string(),
                    None if ty.is(Type::CHAR) => character(number as u8),
                    None if integer.is_signed => number.to_string(),
                    None => (number as u128).to_string(),
                }
            }
            Kind::Array(..) | Kind::Void | Kind::Function(_) => "{}".to_owned(),
        })
    }

    /// The low `width` bits of a word. Binary digits come in whole bytes, which `'` separates as it
    /// may in C23.
    fn bits(&self, word: u128, width: u32) -> String {
        let word = word & (u128::MAX >> (u128::BITS - width.clamp(1, u128::BITS)));
        if self.radix == Radix::Hexadecimal {
            return format!("{word:#x}");
        }
        let count = (u128::BITS - word.leading_zeros()).div_ceil(8).max(1) as usize;
        let bytes = word.to_le_bytes().into_iter().take(count).rev();
        format!("0b{}", bytes.map(|byte| format!("{byte:08b}")).collect::<Vec<_>>().join("'"))
    }

    fn list(&mut self, parts: impl Iterator<Item = Field>) -> Option<String> {
        let mut shown = Vec::new();
        self.scalars_left += 1;
        for part in parts {
            if self.scalars_left == 0 || shown.len() == MOST_SCALARS {
                shown.push("...".to_owned());
                break;
            }
            let designator = part
                .name
                .map(|name| format!(".{} = ", self.session.cx.text(name)))
                .unwrap_or_default();
            shown.push(designator + &self.value(part)?);
        }
        self.scalars_left = self.scalars_left.saturating_sub(usize::from(shown.is_empty()));
        Some(format!("{{{}}}", shown.join(", ")))
    }

    fn pointer(&self, address: u64, pointee: Type) -> String {
        let types = &self.session.unit.types;
        let description = match self.guest.bytes(address, types.size(pointee).unwrap_or(1)) {
            _ if address == 0 => return "NULL".to_owned(),
            _ if types.is_function(pointee) => self.guest.function_name(address).map(str::to_owned),
            // A pointer to an opaque type, such as a `FILE *`, may be a mere handle.
            _ if types.tag(pointee).is_some() && !types.is_complete(pointee) => None,
            None => Some(format!("{address:#x} (not readable)")),
            Some(_) if pointee.is(Type::CHAR) => Some(self.string_at(address, u64::MAX)),
            Some(_) => None,
        };
        description.unwrap_or_else(|| format!("{address:#x}"))
    }

    /// An array of `char` as a string, unless that would hide something after a NUL.
    fn text_in(&self, address: u64, size: u64) -> Option<String> {
        let mut tail = self.guest.bytes(address, size)?.iter().skip_while(|&&byte| byte != 0);
        tail.all(|&byte| byte == 0).then(|| self.string_at(address, size))
    }

    fn string_at(&self, address: u64, most: u64) -> String {
        let readable = (0..most.min(LONGEST_STRING + 1))
            .map_while(|index| self.word(address + index, 1).map(|byte| byte as u8));
        let mut bytes: Vec<u8> = readable.take_while(|&byte| byte != 0).collect();
        let more = if bytes.len() as u64 > LONGEST_STRING { "..." } else { "" };
        bytes.truncate(LONGEST_STRING as usize);
        let quoted = literal::quote(&bytes);
        let mut text = String::new();
        for chunk in quoted.utf8_chunks() {
            text += chunk.valid();
            for byte in chunk.invalid() {
                text += &format!("\\{byte:03o}");
            }
        }
        text + more
    }
}

fn character(byte: u8) -> String {
    match byte {
        0 => "'\\0'".to_owned(),
        b'"' => "'\"'".to_owned(),
        _ => format!("'{}'", byte.escape_ascii()),
    }
}
