//! Reads the words, names, numbers and strings of one line of U-code.

use super::is_name_char;
use crate::{Signature, Type};
use alloc::{format, string::String, vec::Vec};

pub type Result<T> = core::result::Result<T, String>;

/// A name, and the `#number` that tells it from its namesakes.
pub type Reference = (String, Option<u32>);

/// The unread part of a line. A `;` outside a string starts a comment.
#[derive(Clone, Copy)]
pub struct Tokens<'a>(&'a str);

impl<'a> Tokens<'a> {
    pub fn new(line: &'a str) -> Self {
        let line = line.trim_start();
        Tokens(if line.starts_with(';') { "" } else { line })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn at_string(&self) -> bool {
        self.0.starts_with('"')
    }

    pub fn at_number(&self) -> bool {
        self.0.starts_with(|c: char| c.is_ascii_digit() || c == '-')
    }

    pub fn expected(&self, what: &str) -> String {
        match self.0.split_whitespace().next() {
            Some(found) => format!("expected {what}, found `{found}`"),
            None => format!("expected {what} at the end of the line"),
        }
    }

    pub fn finish(&self) -> Result<()> {
        if self.is_empty() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    pub fn eat(&mut self, punctuation: &str) -> bool {
        let Some(rest) = self.0.strip_prefix(punctuation) else { return false };
        *self = Tokens::new(rest);
        true
    }

    pub fn expect(&mut self, punctuation: &str) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(&format!("`{punctuation}`"))) }
    }

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.word() == Ok(keyword);
        if found {
            *self = ahead;
        }
        found
    }

    fn take_while(&mut self, what: &str, belongs: impl Fn(char) -> bool) -> Result<&'a str> {
        let (token, rest) = self.0.split_at(self.0.find(|c| !belongs(c)).unwrap_or(self.0.len()));
        if token.is_empty() {
            return Err(self.expected(what));
        }
        *self = Tokens::new(rest);
        Ok(token)
    }

    pub fn word(&mut self) -> Result<&'a str> {
        self.take_while("a name", is_name_char)
    }

    /// The characters of an integer or a float.
    pub fn numeral(&mut self) -> Result<&'a str> {
        self.take_while("a number", |c| is_name_char(c) || matches!(c, '-' | '+'))
    }

    /// A decimal or `0x` integer within the range of `T`.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let text = self.numeral()?;
        let value = match text.strip_prefix("0x") {
            Some(digits) => i128::from_str_radix(digits, 16),
            None => text.parse(),
        };
        let value = value.map_err(|_| format!("expected an integer, found `{text}`"))?;
        T::try_from(value).map_err(|_| format!("{text} is out of range here"))
    }

    pub fn string(&mut self) -> Result<Vec<u8>> {
        let text = self.0.strip_prefix('"').ok_or_else(|| self.expected("a string"))?;
        let mut bytes = Vec::new();
        let mut rest = text.as_bytes();
        loop {
            let (byte, tail) = match rest {
                [] | [b'\\'] => return Err("the string has no closing quote".into()),
                [b'"', tail @ ..] => {
                    *self = Tokens::new(&text[text.len() - tail.len()..]);
                    return Ok(bytes);
                }
                [b'\\', b'x', high, low, tail @ ..]
                    if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() =>
                {
                    let digit = |c: &u8| char::from(*c).to_digit(16).unwrap_or_default() as u8;
                    (digit(high) << 4 | digit(low), tail)
                }
                [b'\\', b'n', tail @ ..] => (b'\n', tail),
                [b'\\', b'r', tail @ ..] => (b'\r', tail),
                [b'\\', b't', tail @ ..] => (b'\t', tail),
                [b'\\', b'0', tail @ ..] => (0, tail),
                [b'\\', escaped @ (b'\\' | b'"' | b'\''), tail @ ..] => (*escaped, tail),
                [b'\\', ..] => return Err("unknown escape in a string".into()),
                [byte, tail @ ..] => (*byte, tail),
            };
            bytes.push(byte);
            rest = tail;
        }
    }

    /// A word, or any text in quotes.
    pub fn name(&mut self) -> Result<String> {
        if self.at_string() {
            String::from_utf8(self.string()?).map_err(|_| "a name must be UTF-8".into())
        } else {
            self.word().map(String::from)
        }
    }

    pub fn reference(&mut self) -> Result<Reference> {
        let name = if self.0.starts_with('#') { String::new() } else { self.name()? };
        Ok((name, if self.eat("#") { Some(self.integer()?) } else { None }))
    }

    pub fn value_type(&mut self) -> Result<Type> {
        for ty in Type::ALL {
            if self.eat_keyword(ty.name()) {
                return Ok(ty);
            }
        }
        Err(self.expected("i32, i64, f32 or f64"))
    }

    /// `(item, item)`.
    pub fn parenthesized<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn result_type(&mut self) -> Result<Option<Type>> {
        if self.eat("->") { self.value_type().map(Some) } else { Ok(None) }
    }

    pub fn signature(&mut self) -> Result<Signature> {
        Ok(Signature { params: self.parenthesized(Self::value_type)?, result: self.result_type()? })
    }
}
