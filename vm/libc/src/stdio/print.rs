//! The `printf` family (C17 7.21.6.1), with glibc's choices and its `%m`, `%b` and `n$`.
//!
//! A variadic call passes a pointer to its further arguments, so each function is its own `v` form.
//! A checked guest calls it by a third name, with cells that it has gathered itself.

use super::STDOUT;
use super::characters::decode;
use super::format_float::{FloatText, format_float, hidden_fuel};
use super::format_spec::{Arguments, Format, Unit};
use super::stream::BUFFER_SIZE;
use crate::checked;
use crate::errno::Errno;
use crate::files::FUEL_PER_SYSTEM_CALL;
use crate::guest::{Guest, Outcome};
use crate::table::Table;
use alloc::vec::Vec;
use svc_check::protocol::{Class, FUNCTION_PREFIX};

/// Fuel is only checked between host calls, and a format can name one argument any number of times.
/// A call that has cost this much fails, as one does whose result is too long for an `int`.
const MAX_FUEL: u64 = 3 << 30;

pub fn list(table: &mut Table) {
    for prefix in ["", "v", FUNCTION_PREFIX] {
        let name = |stem: &str| [prefix, stem].concat();
        table.add(name("printf"), printf);
        table.add(name("fprintf"), fprintf);
        table.add(name("dprintf"), dprintf);
        table.add(name("sprintf"), sprintf);
        table.add(name("snprintf"), snprintf);
        table.add(name("wprintf"), wprintf);
        table.add(name("fwprintf"), fwprintf);
        table.add(name("swprintf"), swprintf);
    }
}

fn printf(guest: &mut Guest<'_>, format: u64, arguments: u64) -> Outcome<i32> {
    fprintf(guest, STDOUT, format, arguments)
}

fn fprintf(guest: &mut Guest<'_>, file: u64, format: u64, arguments: u64) -> Outcome<i32> {
    print::<u8>(guest, Destination::Stream(file), format, arguments)
}

fn dprintf(guest: &mut Guest<'_>, descriptor: i32, format: u64, arguments: u64) -> Outcome<i32> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    let count = print::<u8>(guest, Destination::Descriptor(descriptor), format, arguments)?;
    guest.libc.flush_descriptor(descriptor).map(|()| count)
}

fn sprintf(guest: &mut Guest<'_>, address: u64, format: u64, arguments: u64) -> Outcome<i32> {
    snprintf(guest, address, u64::MAX, format, arguments)
}

fn snprintf(
    guest: &mut Guest<'_>,
    address: u64,
    room: u64,
    format: u64,
    arguments: u64,
) -> Outcome<i32> {
    print::<u8>(guest, Destination::Memory { address, room }, format, arguments)
}

fn wprintf(guest: &mut Guest<'_>, format: u64, arguments: u64) -> Outcome<i32> {
    fwprintf(guest, STDOUT, format, arguments)
}

fn fwprintf(guest: &mut Guest<'_>, file: u64, format: u64, arguments: u64) -> Outcome<i32> {
    guest.libc.streams.get(file)?.orient(1);
    print::<u32>(guest, Destination::Stream(file), format, arguments)
}

fn swprintf(
    guest: &mut Guest<'_>,
    address: u64,
    room: u64,
    format: u64,
    arguments: u64,
) -> Outcome<i32> {
    let count = print::<u32>(guest, Destination::Memory { address, room }, format, arguments)?;
    Ok(if (count as u64) < room { count } else { -1 })
}

enum Destination {
    Stream(u64),
    Descriptor(i32),
    /// `room` counts the terminator.
    Memory {
        address: u64,
        room: u64,
    },
}

fn print<U: Unit>(
    guest: &mut Guest<'_>,
    destination: Destination,
    format: u64,
    arguments: u64,
) -> Outcome<i32> {
    let format = Format::<U>::at(guest, format)?;
    let (arguments, pending) = (Arguments::at(arguments), Vec::with_capacity(128));
    let mut printer = Printer { guest, destination, arguments, pending, delivered: 0 };
    let printed = printer.print(format);
    printer.deliver()?;
    if let Destination::Memory { address, room: 1.. } = printer.destination {
        U::store(printer.guest, address, &[0.into()])?;
    }
    printed?;
    Ok(i32::try_from(printer.delivered).map_err(|_| Errno::EOVERFLOW)?)
}

#[derive(Default)]
struct Spec {
    left: bool,
    zero: bool,
    alternate: bool,
    /// What precedes a number that is not negative.
    positive: &'static str,
    width: u64,
    precision: Option<u64>,
}

struct Printer<'a, 'guest, U> {
    guest: &'a mut Guest<'guest>,
    destination: Destination,
    arguments: Arguments,
    pending: Vec<U>,
    delivered: u64,
}

impl<U: Unit> Printer<'_, '_, U> {
    fn print(&mut self, mut format: Format<U>) -> Outcome<()> {
        while let Some(unit) = format.next(self.guest.memory) {
            if unit == b'%'.into() {
                self.convert(&mut format)?;
            } else {
                self.pending.push(unit);
            }
            self.deliver_if_full()?;
        }
        Ok(())
    }

    #[inline]
    fn deliver_if_full(&mut self) -> Outcome<()> {
        if self.pending.len() >= BUFFER_SIZE {
            self.deliver()?;
        }
        if self.delivered > i32::MAX as u64 || self.guest.fuel > MAX_FUEL {
            return Err(Errno::EOVERFLOW.into());
        }
        Ok(())
    }

    fn deliver(&mut self) -> Outcome<()> {
        let (guest, text) = (&mut *self.guest, &self.pending[..]);
        let count = text.len() as u64;
        let result = match &mut self.destination {
            Destination::Stream(file) => U::with_bytes(text, |bytes| guest.libc.put(*file, bytes)),
            Destination::Descriptor(descriptor) => {
                U::with_bytes(text, |bytes| guest.libc.write(*descriptor, bytes))
            }
            Destination::Memory { address, room } => {
                let kept = count.min(room.saturating_sub(1));
                let stored = U::store(guest, *address, &text[..kept as usize]);
                if stored.is_ok() {
                    *address += kept * U::SIZE as u64;
                    *room -= kept;
                }
                stored
            }
        };
        guest.fuel += count;
        self.delivered += count;
        self.pending.clear();
        result
    }

    fn ascii(&mut self, text: &[u8]) {
        self.pending.extend(text.iter().map(|&byte| U::from(byte)));
    }

    fn repeat(&mut self, byte: u8, mut count: u64) -> Outcome<()> {
        if self.delivered + count > i32::MAX as u64 {
            return Err(Errno::EOVERFLOW.into());
        }
        while count > BUFFER_SIZE as u64 {
            self.pending.resize(self.pending.len() + BUFFER_SIZE, byte.into());
            self.deliver()?;
            count -= BUFFER_SIZE as u64;
            if let Destination::Memory { room: ..=1, .. } = self.destination {
                self.delivered += core::mem::take(&mut count);
            }
        }
        self.pending.resize(self.pending.len() + count as usize, byte.into());
        Ok(())
    }

    /// Pads with spaces what `body` prints, which is `length` long.
    fn field(
        &mut self,
        spec: &Spec,
        length: u64,
        body: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        let padding = spec.width.saturating_sub(length);
        self.repeat(b' ', if spec.left { 0 } else { padding })?;
        body(self)?;
        self.repeat(b' ', if spec.left { padding } else { 0 })
    }

    fn text(&mut self, spec: &Spec, text: &[U]) -> Outcome<()> {
        self.field(spec, text.len() as u64, |printer| {
            printer.pending.extend_from_slice(text);
            Ok(())
        })
    }

    fn word(&mut self, spec: &Spec, word: &str) -> Outcome<()> {
        self.text(spec, &word.bytes().map(U::from).collect::<Vec<_>>())
    }

    /// The argument that a `*` stands for, if one comes next.
    fn starred(&mut self, format: &mut Format<U>) -> Outcome<Option<i32>> {
        if format.eat(self.guest.memory, b"*").is_none() {
            return Ok(None);
        }
        let position = format.position(self.guest.memory);
        Ok(Some(self.arguments.take(self.guest, position, Class::Int)? as i32))
    }

    fn spec(&mut self, format: &mut Format<U>) -> Outcome<Spec> {
        let mut spec = Spec::default();
        while let Some(flag) = format.eat(self.guest.memory, b"-+ #0'I") {
            match flag {
                b'-' => spec.left = true,
                b'+' => spec.positive = "+",
                b' ' if spec.positive.is_empty() => spec.positive = " ",
                b'#' => spec.alternate = true,
                b'0' => spec.zero = true,
                _ => {}
            }
        }
        let width = match self.starred(format)? {
            Some(width) => i64::from(width),
            None => format.number(self.guest.memory).unwrap_or(0) as i64,
        };
        spec.left |= width < 0;
        spec.width = width.unsigned_abs();
        if format.eat(self.guest.memory, b".").is_some() {
            spec.precision = match self.starred(format)? {
                Some(precision) => precision.try_into().ok(),
                None => format.number(self.guest.memory).or(Some(0)),
            };
        }
        Ok(spec)
    }

    fn convert(&mut self, format: &mut Format<U>) -> Outcome<()> {
        let start = *format;
        let position = format.position(self.guest.memory);
        let spec = self.spec(format)?;
        let size = format.size(self.guest.memory);
        let Some(letter) = format.eat(self.guest.memory, b"dsiuxXcfFeEgGaAoBbpnCS") else {
            return self.convert_without_argument(&spec, start, format);
        };
        let word = self.arguments.take(self.guest, position, class_of(letter, size))?;
        let unused_bits = 64 - 8 * size;
        match letter {
            b'd' | b'i' => {
                let value = ((word << unused_bits) as i64) >> unused_bits;
                self.integer(
                    &spec,
                    if value < 0 { "-" } else { spec.positive },
                    value.unsigned_abs(),
                    letter,
                )
            }
            b'u' | b'o' | b'x' | b'X' | b'b' | b'B' => {
                self.integer(&spec, "", word << unused_bits >> unused_bits, letter)
            }
            b'p' if word == 0 => self.word(&spec, "(nil)"),
            b'p' => self.integer(&Spec { alternate: true, ..spec }, spec.positive, word, b'x'),
            b'c' if size < 8 => self.text(&spec, &[(word as u8).into()]),
            b'c' | b'C' => {
                let mut text = Vec::new();
                U::push_char(&mut text, char::from_u32(word as u32).ok_or(Errno::EILSEQ)?);
                self.text(&spec, &text)
            }
            b's' | b'S' if word == 0 => {
                self.word(&spec, if matches!(spec.precision, Some(..6)) { "" } else { "(null)" })
            }
            b's' if size < 8 && !U::WIDE => self.string(&spec, word),
            b's' | b'S' => self.converted_string(&spec, word, size == 8 || letter == b'S'),
            b'n' => {
                let count = self.delivered + self.pending.len() as u64;
                Ok(self.guest.memory.write_bytes(word, &count.to_le_bytes()[..size])?)
            }
            _ => self.float(&spec, f64::from_bits(word), letter),
        }
    }

    /// Prints `%%`, `%m` or an unknown conversion, which began at `start`.
    fn convert_without_argument(
        &mut self,
        spec: &Spec,
        start: Format<U>,
        format: &mut Format<U>,
    ) -> Outcome<()> {
        let letter = format.next(self.guest.memory).ok_or(Errno::EINVAL)?;
        if letter == b'm'.into() {
            let message = self.guest.errno()?.message();
            let length = spec.precision.unwrap_or(u64::MAX).min(message.len() as u64);
            return self.word(spec, &message[..length as usize]);
        }
        self.ascii(b"%");
        if letter != b'%'.into() {
            // An unknown conversion is printed as it was written.
            let mut written = start.before(*format);
            while let Some(unit) = written.next(self.guest.memory) {
                self.pending.push(unit);
                self.deliver_if_full()?;
            }
        }
        Ok(())
    }

    /// Prints a string of bytes as it is, a piece at a time.
    fn string(&mut self, spec: &Spec, address: u64) -> Outcome<()> {
        let length = self.guest.length(address, spec.precision.unwrap_or(u64::MAX))?;
        if let Destination::Memory { address: to, room: 2.. } = self.destination {
            checked::forbid_overlap(self.guest, to, address, length)?;
        }
        self.field(spec, length, |printer| {
            for start in (0..length).step_by(BUFFER_SIZE) {
                let size = (length - start).min(BUFFER_SIZE as u64);
                let piece = printer.guest.memory.bytes(address + start, size)?;
                printer.pending.extend(piece.iter().map(|&byte| U::from(byte)));
                printer.deliver_if_full()?;
            }
            Ok(())
        })
    }

    /// Prints a string that is wide or is to become wide, and never part of a character.
    fn converted_string(&mut self, spec: &Spec, start: u64, wide: bool) -> Outcome<()> {
        // The padding may come first, so the string is measured before any of it is printed.
        let limit = spec.precision.unwrap_or(u64::MAX);
        let (mut address, mut characters, mut length) = (start, 0u64, 0);
        while length < limit {
            self.guest.fuel += 1;
            let c = self.next_character(&mut address, wide)?;
            let units = if U::WIDE { 1 } else { c.len_utf8() as u64 };
            if c == '\0' || length + units > limit {
                break;
            }
            characters += 1;
            length += units;
        }
        self.field(spec, length, |printer| {
            let mut address = start;
            for _ in 0..characters {
                let c = printer.next_character(&mut address, wide)?;
                U::push_char(&mut printer.pending, c);
                printer.deliver_if_full()?;
            }
            Ok(())
        })
    }

    /// Reads a character from a string of either width, and moves `address` past it.
    fn next_character(&self, address: &mut u64, wide: bool) -> Outcome<char> {
        let memory = &*self.guest.memory;
        let c = if wide {
            let code = memory.read(*address)?;
            *address += 4;
            char::from_u32(code)
        } else {
            decode(|| {
                let byte = memory.read(*address)?;
                *address += 1;
                Ok(Some(byte))
            })?
        };
        Ok(c.ok_or(Errno::EILSEQ)?)
    }

    fn integer(&mut self, spec: &Spec, sign: &str, magnitude: u64, letter: u8) -> Outcome<()> {
        let mut buffer = [0; 64];
        let digits = match letter {
            b'o' => digits::<8>(&mut buffer, magnitude),
            b'x' | b'X' => digits::<16>(&mut buffer, magnitude),
            b'b' | b'B' => digits::<2>(&mut buffer, magnitude),
            _ => digits::<10>(&mut buffer, magnitude),
        };
        if letter == b'X' {
            digits.make_ascii_uppercase();
        }
        let radix = [b'0', letter];
        let radix = if spec.alternate && magnitude != 0 && b"xXbB".contains(&letter) {
            &radix[..]
        } else {
            &[]
        };
        let length = (sign.len() + radix.len() + digits.len()) as u64;
        let zeros = match spec.precision {
            None if spec.zero && !spec.left => {
                spec.width.saturating_sub(length).max((magnitude == 0).into())
            }
            precision => precision.unwrap_or(1).saturating_sub(digits.len() as u64),
        };
        let zeros = zeros.max((spec.alternate && letter == b'o').into());
        self.field(spec, length + zeros, |printer| {
            printer.ascii(sign.as_bytes());
            printer.ascii(radix);
            printer.repeat(b'0', zeros)?;
            printer.ascii(digits);
            Ok(())
        })
    }

    fn float(&mut self, spec: &Spec, value: f64, letter: u8) -> Outcome<()> {
        let lower = letter.to_ascii_lowercase();
        let sign = if value.is_sign_negative() { "-" } else { spec.positive };
        let mut prefix =
            [sign, if lower == b'a' && value.is_finite() { "0x" } else { "" }].concat();
        let FloatText { mut digits, zeros, mut exponent } = match value.is_finite() {
            true => format_float(value.abs(), lower, spec.precision, spec.alternate),
            false => FloatText {
                digits: if value.is_nan() { "nan" } else { "inf" }.into(),
                ..FloatText::default()
            },
        };
        if letter != lower {
            for part in [&mut prefix, &mut digits, &mut exponent] {
                part.make_ascii_uppercase();
            }
        }
        self.guest.fuel += 8 * digits.len() as u64 + hidden_fuel(value, lower, spec.precision);
        let length = (prefix.len() + digits.len() + exponent.len()) as u64 + zeros;
        let leading = if spec.zero && !spec.left && value.is_finite() {
            spec.width.saturating_sub(length)
        } else {
            0
        };
        self.field(spec, length + leading, |printer| {
            printer.ascii(prefix.as_bytes());
            printer.repeat(b'0', leading)?;
            printer.ascii(digits.as_bytes());
            printer.repeat(b'0', zeros)?;
            printer.ascii(exponent.as_bytes());
            Ok(())
        })
    }
}

/// What a conversion takes. `size` is that which its length modifier names.
fn class_of(letter: u8, size: usize) -> Class {
    match letter {
        b's' if size < 8 => Class::CharPointer,
        b's' | b'S' => Class::IntPointer,
        b'p' => Class::Pointer,
        b'n' => Class::pointer_to_integer(size as u64),
        b'c' | b'C' => Class::Int,
        _ if b"aefg".contains(&letter.to_ascii_lowercase()) => Class::Double,
        _ if size == 8 => Class::Long,
        _ => Class::Int,
    }
}

/// The digits of a number, of which zero has none.
fn digits<const BASE: u64>(buffer: &mut [u8; 64], mut number: u64) -> &mut [u8] {
    let mut start = buffer.len();
    while number != 0 {
        start -= 1;
        buffer[start] = b"0123456789abcdef"[(number % BASE) as usize];
        number /= BASE;
    }
    &mut buffer[start..]
}
