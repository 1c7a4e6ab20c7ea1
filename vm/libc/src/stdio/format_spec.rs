//! What the formats of `printf` and `scanf` share: their characters, numbers, sizes and arguments.

use crate::errno::Errno;
use crate::guest::{Guest, Outcome};
use alloc::vec::Vec;
use core::marker::PhantomData;
use svc_check::protocol::Class;
use svm::{GuestValue, Memory};

/// A character of a format and of the text that it describes: a byte, or a `wchar_t`.
pub trait Unit: GuestValue + Into<u32> + From<u8> + PartialEq {
    const WIDE: bool;
    fn push_char(text: &mut Vec<Self>, c: char);
    /// Calls `use_bytes` with the text in UTF-8.
    fn with_bytes<R>(text: &[Self], use_bytes: impl FnOnce(&[u8]) -> Outcome<R>) -> Outcome<R>;
    fn store(guest: &mut Guest<'_>, address: u64, text: &[Self]) -> Outcome<()>;
}

impl Unit for u8 {
    const WIDE: bool = false;

    fn push_char(text: &mut Vec<u8>, c: char) {
        text.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
    }

    fn with_bytes<R>(text: &[u8], use_bytes: impl FnOnce(&[u8]) -> Outcome<R>) -> Outcome<R> {
        use_bytes(text)
    }

    fn store(guest: &mut Guest<'_>, address: u64, text: &[u8]) -> Outcome<()> {
        Ok(guest.memory.write_bytes(address, text)?)
    }
}

impl Unit for u32 {
    const WIDE: bool = true;

    fn push_char(text: &mut Vec<u32>, c: char) {
        text.push(c.into());
    }

    fn with_bytes<R>(text: &[u32], use_bytes: impl FnOnce(&[u8]) -> Outcome<R>) -> Outcome<R> {
        let text: Option<alloc::string::String> =
            text.iter().map(|&wide| char::from_u32(wide)).collect();
        use_bytes(text.ok_or(Errno::EILSEQ)?.as_bytes())
    }

    fn store(guest: &mut Guest<'_>, address: u64, text: &[u32]) -> Outcome<()> {
        for (index, &wide) in (0..).zip(text) {
            guest.memory.write(address.wrapping_add(4 * index), wide)?;
        }
        Ok(())
    }
}

/// The part of a format that is yet to be read. It stays in the guest's memory, where it may be
/// far longer than the host should copy.
#[derive(Clone, Copy)]
pub struct Format<U> {
    address: u64,
    end: u64,
    unit: PhantomData<U>,
}

impl<U: Unit> Format<U> {
    /// The string at `address`. The guest pays here for reading it.
    pub fn at(guest: &mut Guest<'_>, address: u64) -> Outcome<Format<U>> {
        let mut end = address;
        guest.fuel += 1;
        while guest.memory.read::<U>(end)? != 0.into() {
            end += U::SIZE as u64;
            guest.fuel += 1;
        }
        Ok(Format { address, end, unit: PhantomData })
    }

    /// The part of this format that comes before `rest`.
    pub fn before(self, rest: Format<U>) -> Format<U> {
        Format { end: rest.address, ..self }
    }

    #[inline]
    pub fn next(&mut self, memory: &Memory) -> Option<U> {
        if self.address == self.end {
            return None;
        }
        let unit = memory.read(self.address).ok()?;
        self.address += U::SIZE as u64;
        Some(unit)
    }

    /// Takes the next character if it is one of these.
    #[inline]
    pub fn eat(&mut self, memory: &Memory, any_of: &[u8]) -> Option<u8> {
        let mut rest = *self;
        let next = rest.next(memory)?;
        let byte = any_of.iter().copied().find(|&byte| next == byte.into())?;
        *self = rest;
        Some(byte)
    }

    pub fn number(&mut self, memory: &Memory) -> Option<u64> {
        let mut number = None;
        while let Some(digit) = self.eat(memory, b"0123456789") {
            let larger = 10 * number.unwrap_or(0) + u64::from(digit - b'0');
            number = Some(larger.min(u32::MAX.into()));
        }
        number
    }

    /// The `n$` that chooses an argument, as an index from zero.
    pub fn position(&mut self, memory: &Memory) -> Option<u64> {
        let mut rest = *self;
        let index = rest.number(memory)?.checked_sub(1)?;
        rest.eat(memory, b"$")?;
        *self = rest;
        Some(index)
    }

    /// The bytes of the integer that a length modifier names. Eight also stands for `double` and
    /// `wchar_t`.
    pub fn size(&mut self, memory: &Memory) -> usize {
        match self.eat(memory, b"hlLqjzZt") {
            Some(b'h') if self.eat(memory, b"h").is_some() => 1,
            Some(b'h') => 2,
            Some(b'l') => {
                self.eat(memory, b"l");
                8
            }
            Some(_) => 8,
            None => 4,
        }
    }
}

/// A `va_list`: eight-byte cells in guest memory.
pub struct Arguments {
    cells: u64,
    next: u64,
}

impl Arguments {
    pub fn at(cells: u64) -> Arguments {
        Arguments { cells, next: 0 }
    }

    /// The argument at a position, or else the next one. Only a checked guest has its class tested.
    pub fn take(
        &mut self,
        guest: &Guest<'_>,
        position: Option<u64>,
        wanted: Class,
    ) -> Outcome<u64> {
        let index = position.unwrap_or(self.next);
        self.next += u64::from(position.is_none());
        let cell = self.cells.wrapping_add(8 * index);
        if let Some(checker) = guest.memory.checker() {
            checker.check_argument(cell, wanted)?;
        }
        Ok(guest.memory.read(cell)?)
    }
}
