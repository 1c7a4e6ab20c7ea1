//! The `scanf` family (C17 7.21.6.2). Each function is its own `v` form.

use super::characters::decode;
use super::format_spec::{Arguments, Format, Unit};
use super::scan_input::{Input, Source};
use super::scan_set::ScanSet;
use super::{EOF, STDIN};
use crate::errno::Errno;
use crate::guest::{Failure, Guest, Outcome};
use crate::numbers::{Float, Parsed, is_space, parse_float, parse_integer};
use crate::table::Table;
use svc_check::protocol::{Class, FUNCTION_PREFIX};

pub fn list(table: &mut Table) {
    for prefix in ["", "v", FUNCTION_PREFIX] {
        list_for::<u8>(table, prefix, "scanf");
        list_for::<u32>(table, prefix, "wscanf");
    }
}

fn list_for<U: Unit>(table: &mut Table, prefix: &str, stem: &str) {
    table.add([prefix, stem].concat(), |guest: &mut Guest<'_>, format, arguments| {
        scan::<U>(guest, Source::Stream(STDIN), format, arguments)
    });
    for (letter, source) in [("f", Source::Stream as fn(u64) -> Source), ("s", Source::String)] {
        table.add(
            [prefix, letter, stem].concat(),
            move |guest: &mut Guest<'_>, from, format, arguments| {
                scan::<U>(guest, source(from), format, arguments)
            },
        );
    }
}

fn scan<U: Unit>(
    guest: &mut Guest<'_>,
    source: Source,
    format: u64,
    arguments: u64,
) -> Outcome<i32> {
    let format = Format::<U>::at(guest, format)?;
    let mut scanner = Scanner {
        input: Input::<U>::new(guest, source),
        arguments: Arguments::at(arguments),
        assigned: 0,
    };
    let ended_early = match scanner.scan(format) {
        Ok(step) => step == Step::EndOfInput,
        Err(Failure::Errno(errno)) => {
            scanner.input.guest.set_errno(errno)?;
            true
        }
        Err(stop) => return Err(stop),
    };
    scanner.input.finish()?;
    Ok(if ended_early && scanner.assigned == 0 { EOF } else { scanner.assigned })
}

/// Where a conversion stores its result. `size` is that which its length modifier names.
fn class_of(letter: u8, size: usize) -> Class {
    match letter {
        b'c' | b's' | b'[' if size < 8 => Class::CharPointer,
        b'c' | b's' | b'[' | b'C' | b'S' => Class::IntPointer,
        b'p' => Class::Pointer,
        _ if !b"aefg".contains(&letter.to_ascii_lowercase()) => {
            Class::pointer_to_integer(size as u64)
        }
        _ if size == 8 => Class::DoublePointer,
        _ => Class::FloatPointer,
    }
}

#[derive(PartialEq)]
enum Step {
    Matched,
    Mismatch,
    EndOfInput,
}

impl From<bool> for Step {
    fn from(matched: bool) -> Step {
        if matched { Step::Matched } else { Step::Mismatch }
    }
}

struct Scanner<'a, 'guest, U> {
    input: Input<'a, 'guest, U>,
    arguments: Arguments,
    assigned: i32,
}

impl<U: Unit> Scanner<'_, '_, U> {
    fn scan(&mut self, mut format: Format<U>) -> Outcome<Step> {
        while let Some(c) = format.next(self.input.guest.memory).map(Into::into) {
            self.input.room = u64::MAX;
            let step = match c {
                _ if c == b'%'.into() => self.convert(&mut format)?,
                _ if is_space(c) => {
                    self.input.skip_spaces()?;
                    Step::Matched
                }
                _ => self.literal(c)?,
            };
            if step != Step::Matched {
                return Ok(step);
            }
        }
        Ok(Step::Matched)
    }

    fn literal(&mut self, wanted: u32) -> Outcome<Step> {
        match self.input.peek()? {
            None => Ok(Step::EndOfInput),
            Some(_) => Ok(self.input.take_if(|c| c == wanted)?.is_some().into()),
        }
    }

    fn convert(&mut self, format: &mut Format<U>) -> Outcome<Step> {
        let (position, mut suppressed) = (format.position(self.input.guest.memory), false);
        // The other two flags ask for the locale's grouping and digits, and this one has neither.
        while let Some(flag) = format.eat(self.input.guest.memory, b"*'I") {
            suppressed |= flag == b'*';
        }
        let width = format.number(self.input.guest.memory).filter(|&width| width > 0);
        if format.eat(self.input.guest.memory, b"m").is_some() {
            self.input.guest.libc.note(b"scanf cannot allocate a string for the modifier `m`");
            return Ok(Step::Mismatch);
        }
        let size = format.size(self.input.guest.memory);
        let Some(letter) = format.eat(self.input.guest.memory, b"diuoxXpaAeEfFgGcCsS[n%") else {
            return Ok(Step::Mismatch);
        };
        if !b"cC[n".contains(&letter) {
            self.input.skip_spaces()?;
        }
        if letter == b'%' {
            return self.literal(letter.into());
        }
        let target = if suppressed {
            None
        } else {
            Some(self.arguments.take(self.input.guest, position, class_of(letter, size))?)
        };
        if letter == b'n' {
            return self.store(target, self.input.consumed, size).map(Step::from);
        }
        if self.input.peek()?.is_none() {
            return Ok(Step::EndOfInput);
        }
        self.input.room = width.unwrap_or(if b"cC".contains(&letter) { 1 } else { u64::MAX });
        let wide = size == 8 || letter.is_ascii_uppercase();
        let matched = match letter {
            b'd' => self.integer(target, size, 10, true)?,
            b'i' => self.integer(target, size, 0, true)?,
            b'u' => self.integer(target, size, 10, false)?,
            b'o' => self.integer(target, size, 8, false)?,
            b'x' | b'X' => self.integer(target, size, 16, false)?,
            b'p' if self.input.peek()? == Some(b'('.into()) => {
                self.input.accept_word(b"(nil)")? && self.store(target, 0, 8)?
            }
            b'p' => self.integer(target, 8, 16, false)?,
            b'c' | b'C' => self.characters(target, wide, false, |_| true)?,
            b's' | b'S' => self.characters(target, wide, true, |c| !is_space(c))?,
            b'[' => match ScanSet::read(self.input.guest, format)? {
                Some(set) => self.characters(target, wide, true, |c| set.contains(c))?,
                None => false,
            },
            _ if size == 8 => self.float::<f64>(target)?,
            _ => self.float::<f32>(target)?,
        };
        self.assigned += i32::from(matched && !suppressed);
        Ok(matched.into())
    }

    fn store(&mut self, target: Option<u64>, word: u64, size: usize) -> Outcome<bool> {
        if let Some(address) = target {
            self.input.guest.memory.write_bytes(address, &word.to_le_bytes()[..size])?;
        }
        Ok(true)
    }

    fn store_parsed(
        &mut self,
        target: Option<u64>,
        parsed: Parsed<u64>,
        size: usize,
    ) -> Outcome<bool> {
        if parsed.out_of_range {
            self.input.guest.set_errno(Errno::ERANGE)?;
        }
        Ok(parsed.length > 0 && self.store(target, parsed.value, size)?)
    }

    fn integer(
        &mut self,
        target: Option<u64>,
        size: usize,
        base: u32,
        signed: bool,
    ) -> Outcome<bool> {
        let (field, base) = self.input.integer_field(base)?;
        self.store_parsed(target, parse_integer(&field, base, signed), size)
    }

    fn float<F: Float>(&mut self, target: Option<u64>) -> Outcome<bool> {
        let start = self.input.consumed;
        let mut parsed = parse_float::<F>(&self.input.float_field()?.unwrap_or_default());
        if parsed.length > 0 {
            parsed.length = (self.input.consumed - start) as usize;
        }
        self.input.guest.fuel += parsed.rounding_fuel();
        let Parsed { value, length, out_of_range } = parsed;
        self.store_parsed(target, Parsed { value: value.to_word(), length, out_of_range }, F::SIZE)
    }

    /// Stores the characters that are wanted, as `wchar_t` or as bytes, converting them if need be.
    fn characters(
        &mut self,
        mut target: Option<u64>,
        wide: bool,
        terminated: bool,
        wanted: impl Fn(u32) -> bool,
    ) -> Outcome<bool> {
        let start = self.input.consumed;
        while let Some(first) = self.input.take_if(&wanted)? {
            let mut bytes = [first as u8, 0, 0, 0];
            let length = match (U::WIDE, wide) {
                (false, false) => 1,
                (true, false) => {
                    char::from_u32(first).ok_or(Errno::EILSEQ)?.encode_utf8(&mut bytes).len()
                }
                (_, true) => {
                    bytes = if U::WIDE { first } else { self.rest_of_character(first as u8)? }
                        .to_le_bytes();
                    4
                }
            };
            self.store(target, u32::from_le_bytes(bytes).into(), length)?;
            target = target.map(|address| address + length as u64);
        }
        Ok(self.input.consumed > start
            && self.store(target.filter(|_| terminated), 0, if wide { 4 } else { 1 })?)
    }

    /// The bytes after the first do not count against the width.
    fn rest_of_character(&mut self, first: u8) -> Outcome<u32> {
        let (room, mut first) = (core::mem::replace(&mut self.input.room, u64::MAX), Some(first));
        let c = decode(|| match first.take() {
            None => Ok(self.input.take_if(|_| true)?.map(|byte| byte as u8)),
            first => Ok(first),
        })?;
        self.input.room = room;
        Ok(c.unwrap_or_default().into())
    }
}
