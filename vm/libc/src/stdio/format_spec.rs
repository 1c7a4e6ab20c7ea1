//! What the formats of `printf` and `scanf` share: their characters, numbers, sizes and arguments.

use crate::errno::Errno;
use crate::guest::{Guest, Outcome};
use alloc::vec::Vec;
use svm::GuestValue;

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
        Ok((0..).zip(text).try_for_each(|(index, &wide)| {
            guest.memory.write(address.wrapping_add(4 * index), wide)
        })?)
    }
}

/// A copy of the string at `address`, without its terminator.
pub fn read_units<U: Unit>(guest: &mut Guest<'_>, address: u64) -> Outcome<Vec<U>> {
    let mut text = Vec::with_capacity(64);
    loop {
        let unit: U = guest.memory.read(address.wrapping_add((text.len() * U::SIZE) as u64))?;
        guest.fuel += 1;
        if unit == 0.into() { return Ok(text) } else { text.push(unit) }
    }
}

/// The part of a format that is yet to be read.
pub struct Format<'a, U>(pub &'a [U]);

impl<U: Unit> Format<'_, U> {
    pub fn next(&mut self) -> Option<U> {
        self.0.split_off_first().copied()
    }

    /// Takes the next character if it is one of these.
    pub fn eat(&mut self, any_of: &[u8]) -> Option<u8> {
        let next = any_of.iter().copied().find(|&byte| self.0.first() == Some(&byte.into()))?;
        self.next();
        Some(next)
    }

    pub fn number(&mut self) -> Option<u64> {
        let digits =
            core::iter::from_fn(|| self.eat(b"0123456789")).map(|digit| u64::from(digit - b'0'));
        digits.reduce(|number, digit| (10 * number + digit).min(u32::MAX.into()))
    }

    /// The `n$` that chooses an argument, as an index from zero.
    pub fn position(&mut self) -> Option<u64> {
        let before = self.0;
        let position = self
            .number()
            .filter(|_| self.eat(b"$").is_some())
            .and_then(|number| number.checked_sub(1));
        if position.is_none() {
            self.0 = before;
        }
        position
    }

    /// The bytes of the integer that a length modifier names. Eight also stands for `double` and
    /// `wchar_t`.
    pub fn size(&mut self) -> usize {
        match self.eat(b"hlLqjzZt") {
            Some(b'h') => self.eat(b"h").map_or(2, |_| 1),
            Some(b'l') => {
                self.eat(b"l");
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

    /// The argument at a position, or else the next one.
    pub fn take(&mut self, guest: &Guest<'_>, position: Option<u64>) -> Outcome<u64> {
        let index = position.unwrap_or(self.next);
        self.next += u64::from(position.is_none());
        Ok(guest.memory.read(self.cells.wrapping_add(8 * index))?)
    }
}
