//! Shows a value as C would write it, and marks what is unset or dangling.

use crate::description::{Encoding, Member, Type, TypeId};
use crate::layout::{header, state};
use crate::{Description, Entry, Kind, Place, Storage, Value, View, address_of, tag_of};
use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};

const UNSET: &str = "<unset>";
const UNREADABLE: &str = "<unreadable>";

pub struct Printer<'a> {
    description: &'a Description,
    /// The guest, whose objects the pointers lead to.
    guest: View<'a>,
    /// What holds the value itself.
    holder: View<'a>,
    /// How many more parts of an aggregate are shown.
    parts_left: usize,
    longest_string: u64,
}

impl<'a> Printer<'a> {
    /// A printer for one value, which shows about `parts` scalars of it.
    pub fn new(description: &'a Description, guest: View<'a>, parts: usize) -> Printer<'a> {
        Printer {
            description,
            guest,
            holder: guest,
            parts_left: parts,
            longest_string: 4 * parts as u64,
        }
    }

    pub fn show(mut self, value: &Value) -> String {
        self.value(value.ty, value.place, &value.lengths)
    }

    /// Shows a value that is not in the guest's memory.
    pub fn show_bytes(mut self, ty: TypeId, bytes: &'a [u8]) -> String {
        self.holder = View { bytes, origin: 0, state: 0 };
        self.value(ty, Place { address: 0, shadow: None }, &[])
    }

    fn shadow(&self, place: Place, size: u64) -> Option<&'a [u8]> {
        self.guest
            .bytes(place.shadow?, size)
            .filter(|_| self.guest.kinds().has(Kind::Uninitialized))
    }

    fn value(&mut self, ty: TypeId, place: Place, lengths: &[u64]) -> String {
        let description = self.description;
        let size = description.size(ty, lengths).unwrap_or(0);
        self.parts_left = self.parts_left.saturating_sub(1);
        if size > 0
            && self
                .shadow(place, size)
                .is_some_and(|shadow| shadow.iter().all(|&byte| byte == 0xff))
        {
            return UNSET.into();
        }
        match description.plain(ty) {
            &Type::Array { element, length } => {
                let (count, lengths) = description.count(length, lengths);
                self.array(element, count.unwrap_or(0), place, lengths)
            }
            Type::Record { members, .. } => self.record(members, place),
            Type::Basic { encoding: Encoding::Complex, .. } => {
                let part = |place| {
                    self.bits(place, 0, size.min(16) as u32 * 4).map(|bits| real(bits, size / 2))
                };
                let [real, imaginary] = [place, place.moved(size / 2)]
                    .map(|place| part(place).unwrap_or_else(Into::into));
                format!("{real} + {imaginary}i")
            }
            Type::Void | Type::Function { .. } => {
                format!("<{}>", description.declaration(ty, "", &[]))
            }
            _ => self.scalar(ty, place, 0, size.min(16) as u32 * 8),
        }
    }

    fn array(&mut self, element: TypeId, count: u64, place: Place, lengths: &[u64]) -> String {
        if is_char(self.description.plain(element))
            && let Some(text) = self.text(self.holder, place, count)
        {
            return text;
        }
        let size = self.description.size(element, lengths).unwrap_or(0);
        let mut shown = Vec::new();
        for index in 0..count {
            if self.parts_left == 0 {
                shown.push("...".into());
                break;
            }
            shown.push(self.value(element, place.moved(index.wrapping_mul(size)), lengths));
        }
        format!("{{{}}}", shown.join(", "))
    }

    fn record(&mut self, members: &[Member], place: Place) -> String {
        let mut shown = Vec::new();
        for member in members {
            if self.parts_left == 0 {
                shown.push("...".into());
                break;
            }
            let value = self.member(member, place);
            shown.push(if member.name.is_empty() {
                value
            } else {
                format!(".{} = {value}", member.name)
            });
        }
        format!("{{{}}}", shown.join(", "))
    }

    /// Shows one member of the struct or union at `record`.
    pub fn member(&mut self, member: &Member, record: Place) -> String {
        let place = record.moved(member.first_bit / 8);
        let Some(width) = member.width else { return self.value(member.ty, place, &[]) };
        self.parts_left = self.parts_left.saturating_sub(1);
        self.scalar(member.ty, place, (member.first_bit % 8) as u32, width)
    }

    /// The `width` bits from bit `first` on, or the reason why they have no value.
    fn bits(&self, place: Place, first: u32, width: u32) -> Result<u128, &'static str> {
        let width = width.clamp(1, 128 - first);
        let size = (first + width).div_ceil(8).into();
        let number = |bytes: &[u8]| {
            let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u128::from(byte));
            word >> first & u128::MAX >> (128 - width)
        };
        if self.shadow(place, size).is_some_and(|shadow| number(shadow) != 0) {
            return Err(UNSET);
        }
        self.holder.bytes(place.address, size).map(number).ok_or(UNREADABLE)
    }

    fn scalar(&self, ty: TypeId, place: Place, first: u32, width: u32) -> String {
        let bits = match self.bits(place, first, width) {
            Ok(bits) => bits,
            Err(reason) => return reason.into(),
        };
        let unused = 128 - width.clamp(1, 128);
        let signed = ((bits << unused) as i128) >> unused;
        match self.description.plain(ty) {
            &Type::Pointer(pointee) => self.pointer(bits as u64, pointee),
            Type::Enum { underlying, enumerators, .. } => {
                let is_signed = matches!(
                    self.description.plain(*underlying),
                    Type::Basic { encoding: Encoding::Signed, .. }
                );
                let number = if is_signed { signed } else { bits as i128 };
                let named = enumerators.iter().find(|&&(_, value)| value == number);
                named.map_or(number.to_string(), |(name, _)| name.clone())
            }
            plain if is_char(plain) => character(bits as u8),
            Type::Basic { encoding: Encoding::Bool, .. } if bits <= 1 => (bits == 1).to_string(),
            Type::Basic { encoding: Encoding::Float, size, .. } => real(bits, *size),
            Type::Basic { encoding: Encoding::Signed, .. } => signed.to_string(),
            _ => bits.to_string(),
        }
    }

    fn pointer(&self, pointer: u64, pointee: TypeId) -> String {
        let address = format!("{:#x}", address_of(pointer));
        if pointer == 0 {
            return "NULL".into();
        }
        if let Type::Function { .. } = self.description.plain(pointee) {
            return self.function_name(pointer).unwrap_or_else(|| format!("{pointer:#x}"));
        }
        let Some(entry) = self.guest.entry(tag_of(pointer)).filter(Entry::is_live) else {
            return match self.guest.verdict(pointer, pointer, 1, false) {
                Some(Kind::UseAfterFree) => format!("{address} <dangling: freed>"),
                Some(Kind::UseAfterScope) => format!("{address} <dangling: out of scope>"),
                _ => format!("{pointer:#x}"),
            };
        };
        let Some(place) = self.guest.place(pointer, 0, false) else {
            return format!("{address} <out of bounds>");
        };
        if is_char(self.description.plain(pointee))
            && let Some(text) = self.text(self.guest, place, self.guest.room(pointer))
        {
            return text;
        }
        match (self.description.name_of(entry), pointer - entry.start) {
            (Some(name), 0) => format!("{address} <{name}>"),
            (Some(name), offset) => format!("{address} <{name}+{offset}>"),
            (None, _) => address,
        }
    }

    /// Only a debug build lists its functions.
    fn function_name(&self, pointer: u64) -> Option<String> {
        let table = self.guest.field(self.guest.state(state::HEADER), header::FUNCTIONS);
        let mut functions = self.description.functions.iter().zip(0..);
        let (function, _) =
            functions.find(|&(_, number)| self.guest.word(table + 8 * number) == pointer)?;
        (table != 0).then(|| function.name.clone())
    }

    /// The string in `room` bytes, unless there is none at all.
    fn text(&self, holder: View<'a>, place: Place, room: u64) -> Option<String> {
        let bytes = holder.bytes(place.address, room.min(self.longest_string + 1))?;
        let set = self
            .guest
            .first_unset(place, bytes.len() as u64)
            .map_or(bytes, |count| &bytes[..count as usize]);
        let (text, ending) = match set.iter().position(|&byte| byte == 0) {
            Some(end) => (&set[..end], ""),
            None if set.is_empty() => return None,
            None if set.len() < bytes.len() => (set, " <then unset>"),
            None if (set.len() as u64) < room => (set, "..."),
            None => (set, " <unterminated>"),
        };
        let mut quoted = String::from('"');
        for chunk in text.utf8_chunks() {
            for character in chunk.valid().chars() {
                match character {
                    '\'' => quoted.push(character),
                    ..='\x7f' => quoted += &(character as u8).escape_ascii().to_string(),
                    _ => quoted.extend(character.escape_debug()),
                }
            }
            quoted += &chunk.invalid().escape_ascii().to_string();
        }
        Some(quoted + "\"" + ending)
    }
}

impl Description {
    /// The name of the variable that an entry is for.
    pub(crate) fn name_of(&self, entry: Entry) -> Option<&str> {
        let name = match entry.storage {
            Storage::Static => &self.statics.get(entry.origin as usize)?.declaration.as_ref()?.name,
            Storage::Variable => &self.variables.get(entry.origin as usize)?.name,
            _ => return None,
        };
        (!name.is_empty()).then_some(name)
    }
}

fn is_char(ty: &Type) -> bool {
    matches!(ty, Type::Basic { name, .. } if name == "char")
}

fn character(byte: u8) -> String {
    match byte {
        0 => "'\\0'".into(),
        b'"' => "'\"'".into(),
        _ => format!("'{}'", byte.escape_ascii()),
    }
}

pub(crate) fn real(bits: u128, size: u64) -> String {
    let text = if size == 4 {
        format!("{:?}", f32::from_bits(bits as u32))
    } else {
        format!("{:?}", f64::from_bits(bits as u64))
    };
    text.replace("NaN", "nan")
}
