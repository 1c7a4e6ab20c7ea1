//! The text that `scanf` reads, with one character of lookahead, and the fields that it is cut
//! into.

use super::characters::{fgetc, fgetwc, push_back, ungetwc};
use super::format_spec::Unit;
use crate::guest::{Guest, Outcome};
use crate::numbers::is_space;
use alloc::vec::Vec;
use core::marker::PhantomData;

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
            (self.ahead, self.consumed, self.room) = (None, self.consumed + 1, self.room - 1);
        }
        Ok(taken)
    }

    pub fn skip_spaces(&mut self) -> Outcome<()> {
        while self.take_if(is_space)?.is_some() {}
        Ok(())
    }

    /// Moves the next character to `field`, in lower case, if that is one of these.
    fn accept(&mut self, field: &mut Vec<u8>, any_of: &[u8]) -> Outcome<bool> {
        let lower = |c: u32| u8::try_from(c).ok().map(|byte| byte.to_ascii_lowercase());
        let taken = self.take_if(|c| lower(c).is_some_and(|byte| any_of.contains(&byte)))?;
        field.extend(taken.and_then(lower));
        Ok(taken.is_some())
    }

    pub fn accept_word(&mut self, field: &mut Vec<u8>, word: &[u8]) -> Outcome<bool> {
        word.chunks(1).try_fold(true, |so_far, letter| Ok(so_far && self.accept(field, letter)?))
    }

    fn accept_digits(&mut self, field: &mut Vec<u8>, base: u32) -> Outcome<bool> {
        let before = field.len();
        while self.accept(field, &b"0123456789abcdef"[..base as usize])? {}
        Ok(field.len() > before)
    }

    /// The longest text that starts an integer, and its base. Base zero is told from the prefix.
    pub fn integer_field(&mut self, mut base: u32) -> Outcome<(Vec<u8>, u32)> {
        let mut field = Vec::new();
        self.accept(&mut field, b"+-")?;
        if self.accept(&mut field, b"0")? && matches!(base, 0 | 16) {
            base = if self.accept(&mut Vec::new(), b"x")? { 16 } else { base.max(8) };
        }
        let base = if base == 0 { 10 } else { base };
        self.accept_digits(&mut field, base)?;
        Ok((field, base))
    }

    /// The longest text that starts a floating number. Like glibc, takes "1e+" for 1, but not "0x"
    /// or "infi".
    pub fn float_field(&mut self) -> Outcome<Option<Vec<u8>>> {
        let mut text = Vec::new();
        let field = &mut text;
        self.accept(field, b"+-")?;
        let complete = if self.accept(field, b"n")? {
            self.accept_word(field, b"an")?
        } else if self.accept(field, b"i")? {
            self.accept_word(field, b"nf")?
                && (!self.accept(field, b"i")? || self.accept_word(field, b"nity")?)
        } else {
            let zero = self.accept(field, b"0")?;
            let (base, exponent) =
                if zero && self.accept(field, b"x")? { (16, b"p") } else { (10, b"e") };
            let whole = self.accept_digits(field, base)? || zero && base == 10;
            let fraction = self.accept(field, b".")? && self.accept_digits(field, base)?;
            if (whole || fraction) && self.accept(field, exponent)? {
                self.accept(field, b"+-")?;
                self.accept_digits(field, 10)?;
            }
            !field.ends_with(b"x")
        };
        Ok(complete.then_some(text))
    }
}
