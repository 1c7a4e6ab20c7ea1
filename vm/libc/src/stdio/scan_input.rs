//! The text that `scanf` reads, with one character of lookahead, and the fields that it is cut
//! into.

use super::characters::{fgetc, fgetwc, push_back, ungetwc};
use super::format_spec::Unit;
use crate::guest::{Guest, Outcome};
use crate::numbers::{Significand, is_space};
use alloc::vec::Vec;
use core::marker::PhantomData;

/// An integer with more significant digits than this is out of range in every base.
const MAX_INTEGER_DIGITS: usize = 66;

#[derive(Clone, Copy)]
pub enum Source {
    Stream(u64),
    String(u64),
}

pub struct Input<'a, 'guest, U> {
    pub guest: &'a mut Guest<'guest>,
    source: Source,
    /// The next character, once it has been looked at. `Some(None)` is the end.
    ahead: Option<Option<u32>>,
    pub consumed: u64,
    /// How much of the current field's width is left.
    pub room: u64,
    unit: PhantomData<U>,
}

impl<'a, 'guest, U: Unit> Input<'a, 'guest, U> {
    pub fn new(guest: &'a mut Guest<'guest>, source: Source) -> Self {
        Input { guest, source, ahead: None, consumed: 0, room: u64::MAX, unit: PhantomData }
    }

    /// Leaves the character that was looked at to the stream.
    pub fn finish(self) -> Outcome<()> {
        match (self.source, self.ahead) {
            (Source::Stream(file), Some(Some(c))) if U::WIDE => {
                ungetwc(self.guest, c as i32, file).map(drop)
            }
            (Source::Stream(file), Some(Some(c))) => {
                push_back(self.guest, file, &[c as u8]).map(drop)
            }
            _ => Ok(()),
        }
    }

    pub fn peek(&mut self) -> Outcome<Option<u32>> {
        if self.ahead.is_none() {
            self.guest.fuel += 1;
            self.ahead = Some(match self.source {
                Source::Stream(file) if U::WIDE => fgetwc(self.guest, file)?.try_into().ok(),
                Source::Stream(file) => fgetc(self.guest, file)?.try_into().ok(),
                Source::String(start) => {
                    let unit: U = self
                        .guest
                        .memory
                        .read(start.wrapping_add(self.consumed * U::SIZE as u64))?;
                    Some(unit.into()).filter(|&c| c != 0)
                }
            });
        }
        Ok(self.ahead.flatten())
    }

    /// Takes the next character if the field has room for it and it is wanted.
    pub fn take_if(&mut self, wanted: impl FnOnce(u32) -> bool) -> Outcome<Option<u32>> {
        let taken = if self.room == 0 { None } else { self.peek()?.filter(|&c| wanted(c)) };
        if taken.is_some() {
            self.ahead = None;
            self.consumed += 1;
            self.room -= 1;
        }
        Ok(taken)
    }

    pub fn skip_spaces(&mut self) -> Outcome<()> {
        while self.take_if(is_space)?.is_some() {}
        Ok(())
    }

    /// Takes the next character if its lower case is one of these, and gives that.
    fn accept(&mut self, any_of: &[u8]) -> Outcome<Option<u8>> {
        let lower = |c: u32| u8::try_from(c).ok().map(|byte| byte.to_ascii_lowercase());
        let taken = self.take_if(|c| lower(c).is_some_and(|byte| any_of.contains(&byte)))?;
        Ok(taken.and_then(lower))
    }

    pub fn accept_word(&mut self, word: &[u8]) -> Outcome<bool> {
        for &letter in word {
            if self.accept(&[letter])?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn accept_digit(&mut self, base: u32) -> Outcome<Option<u8>> {
        self.accept(&b"0123456789abcdef"[..base as usize])
    }

    /// Takes the longest text that starts an integer, and gives a short one of the same value, with
    /// its base. Base zero is told from the prefix.
    pub fn integer_field(&mut self, mut base: u32) -> Outcome<(Vec<u8>, u32)> {
        let mut field = Vec::from_iter(self.accept(b"+-")?);
        let has_zero = self.accept_word(b"0")?;
        if has_zero {
            field.push(b'0');
            if matches!(base, 0 | 16) {
                base = if self.accept_word(b"x")? { 16 } else { base.max(8) };
            }
            while self.accept_word(b"0")? {}
        }
        let base = if base == 0 { 10 } else { base };
        while let Some(digit) = self.accept_digit(base)? {
            if field.len() < MAX_INTEGER_DIGITS {
                field.push(digit);
            }
        }
        Ok((field, base))
    }

    /// Takes the longest text that starts a floating number, and gives a short one of the same
    /// value. Like glibc, this takes "1e+" for 1, but not "0x" or "infi".
    pub fn float_field(&mut self) -> Outcome<Option<Vec<u8>>> {
        let sign = self.accept(b"+-")?.unwrap_or(b'+');
        let magnitude = if self.accept_word(b"n")? {
            self.accept_word(b"an")?.then(|| b"nan".to_vec())
        } else if self.accept_word(b"i")? {
            let is_complete = self.accept_word(b"nf")?
                && (!self.accept_word(b"i")? || self.accept_word(b"nity")?);
            is_complete.then(|| b"inf".to_vec())
        } else {
            self.finite_field()?
        };
        Ok(magnitude.map(|magnitude| [&[sign], &magnitude[..]].concat()))
    }

    fn finite_field(&mut self) -> Outcome<Option<Vec<u8>>> {
        let has_zero = self.accept_word(b"0")?;
        // glibc leaves an `x` alone if the field has no room for a digit after it.
        let is_hexadecimal = has_zero && self.room > 1 && self.accept_word(b"x")?;
        let (base, exponent_letter) = if is_hexadecimal { (16, b"p") } else { (10, b"e") };
        let mut significand = Significand::default();
        let (mut has_digits, mut has_point) = (has_zero && !is_hexadecimal, false);
        loop {
            if let Some(digit) = self.accept_digit(base)? {
                significand.push(digit, has_point);
                has_digits = true;
            } else if !has_point && self.accept_word(b".")? {
                has_point = true;
            } else {
                break;
            }
        }
        if !(has_digits || is_hexadecimal && has_point) {
            return Ok(None);
        }
        let has_exponent = has_digits && self.accept_word(exponent_letter)?;
        let exponent = if has_exponent { self.exponent()? } else { 0 };
        Ok(Some(significand.into_text(is_hexadecimal, exponent)))
    }

    fn exponent(&mut self) -> Outcome<i64> {
        let is_negative = self.accept(b"+-")? == Some(b'-');
        let mut magnitude = 0i64;
        while let Some(digit) = self.accept_digit(10)? {
            magnitude = magnitude.saturating_mul(10).saturating_add((digit - b'0').into());
        }
        Ok(if is_negative { -magnitude } else { magnitude })
    }
}
