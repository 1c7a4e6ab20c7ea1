//! Reads the words, names, numbers and strings of the text form, one line at a time.

use std::borrow::Cow;
use std::sync::Arc;

use super::ParseError;
use super::names::is_name_char;
use crate::{Layout, Leaf, LeafKind, Operand, Passed, Shape, Ty};

pub(super) type Parsed<T> = Result<T, ParseError>;

/// Every method skips the blanks after what it reads.
pub(super) struct Cursor<'a> {
    lines: std::str::Lines<'a>,
    /// What is left of the current line.
    rest: &'a str,
    pub line: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Cursor<'a> {
        Cursor { lines: text.trim_start_matches('\u{feff}').lines(), rest: "", line: 0 }
    }

    /// Moves to the next line with something on it, if there is one. The current line must be used
    /// up.
    pub fn next_line(&mut self) -> Parsed<bool> {
        if !self.at_line_end() {
            return self.expected("the end of the line");
        }
        while self.at_line_end() {
            let Some(line) = self.lines.next() else { return Ok(false) };
            self.rest = line.trim();
            self.line += 1;
        }
        Ok(true)
    }

    /// Moves to the next line of a body in braces, unless that line closes it.
    pub fn next_line_of_body(&mut self) -> Parsed<bool> {
        if self.next_line()? {
            Ok(!self.eat("}"))
        } else {
            self.error("expected `}` before the end of the file")
        }
    }

    pub fn at_line_end(&self) -> bool {
        self.rest.is_empty() || self.at(";")
    }

    pub fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(ParseError { line: self.line, message: message.into() })
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        match self.rest.split_whitespace().next() {
            Some(found) => self.error(format!(
                "expected {what}, found `{:.40}`",
                found.escape_debug().to_string()
            )),
            None => self.error(format!("expected {what} before the end of the line")),
        }
    }

    pub fn at(&self, prefix: &str) -> bool {
        self.rest.starts_with(prefix)
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_start();
        taken
    }

    /// Takes punctuation, or a whole word.
    pub fn eat(&mut self, token: &str) -> bool {
        let Some(after) = self.rest.strip_prefix(token) else { return false };
        let is_whole = !(token.ends_with(char::is_alphabetic) && after.starts_with(is_name_char));
        if is_whole {
            self.advance(token.len());
        }
        is_whole
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    /// Takes `token` and then an item, if the token is there.
    pub fn after<T>(
        &mut self,
        token: &str,
        item: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        if self.eat(token) { item(self).map(Some) } else { Ok(None) }
    }

    fn peek_word(&self) -> &'a str {
        &self.rest[..self.rest.find(|c| !is_name_char(c)).unwrap_or(self.rest.len())]
    }

    /// Takes the next word if `lookup` knows it.
    pub fn keyword<T>(&mut self, lookup: impl Fn(&str) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        let found = lookup(word)?;
        self.advance(word.len());
        Some(found)
    }

    pub fn expect_keyword<T>(
        &mut self,
        what: &str,
        lookup: impl Fn(&str) -> Option<T>,
    ) -> Parsed<T> {
        self.keyword(lookup).map_or_else(|| self.expected(what), Ok)
    }

    /// Takes the longest operator that `lookup` knows.
    pub fn operator<T>(&mut self, lookup: impl Fn(&str) -> Option<T>) -> Option<T> {
        const LONGEST: usize = "mulhu".len();
        for len in (1..=LONGEST).rev() {
            if let Some(token) = self.rest.get(..len)
                && let Some(operator) = lookup(token)
                && self.eat(token)
            {
                return Some(operator);
            }
        }
        None
    }

    /// A name after `sigil`, and the offset that touches it: `@table+8`.
    pub fn name_and_offset(&mut self, sigil: &str) -> Parsed<(Cow<'a, str>, i64)> {
        let before = self.rest;
        let name = self.name(sigil)?;
        let touches = !before[..before.len() - self.rest.len()].ends_with(char::is_whitespace);
        let has_offset = self
            .rest
            .strip_prefix(['+', '-'])
            .is_some_and(|rest| rest.starts_with(char::is_numeric));
        Ok((name, if touches && has_offset { self.integer()? } else { 0 }))
    }

    pub fn name(&mut self, sigil: &str) -> Parsed<Cow<'a, str>> {
        self.expect(sigil)?;
        match self.peek_word() {
            "" if self.at("\"") => Ok(self.string()?.into()),
            "" => self.expected("a name"),
            word => Ok(self.advance(word.len()).into()),
        }
    }

    pub fn string(&mut self) -> Parsed<String> {
        String::from_utf8(self.bytes()?).or_else(|_| self.error("this string has to be UTF-8"))
    }

    pub fn bytes(&mut self) -> Parsed<Vec<u8>> {
        let Some(mut rest) = self.rest.as_bytes().strip_prefix(b"\"") else {
            return self.expected("a string");
        };
        let mut bytes = Vec::new();
        let digit = |byte: &u8| char::from(*byte).to_digit(16).map(|digit| digit as u8);
        loop {
            let (byte, after) = match rest {
                [] => return self.error("this string has no closing quote"),
                [b'"', after @ ..] => {
                    self.advance(self.rest.len() - after.len());
                    return Ok(bytes);
                }
                [b'\\', b'x', high, low, after @ ..] => {
                    (digit(high).zip(digit(low)).map(|(h, l)| h * 16 + l), after)
                }
                [b'\\', b'n', after @ ..] => (Some(b'\n'), after),
                [b'\\', b'r', after @ ..] => (Some(b'\r'), after),
                [b'\\', b't', after @ ..] => (Some(b'\t'), after),
                [b'\\', byte, after @ ..] => (b"\\\"'".contains(byte).then_some(*byte), after),
                [byte, after @ ..] => (Some(*byte), after),
            };
            let Some(byte) = byte else {
                return self.error(r#"the escapes are \n \r \t \\ \" \' and \xHH"#);
            };
            bytes.push(byte);
            rest = after;
        }
    }

    /// The text of a number, with its sign, exponent and suffix.
    fn peek_number(&self) -> &'a str {
        // A sign may come first, as it may after the `e` of an exponent.
        let mut may_be_sign = true;
        for (at, c) in self.rest.char_indices() {
            let is_sign = may_be_sign && matches!(c, '+' | '-');
            if !is_sign && !is_name_char(c) {
                return &self.rest[..at];
            }
            may_be_sign = matches!(c, 'e' | 'E');
        }
        self.rest
    }

    pub fn integer<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let text = self.peek_number();
        let Some(value) = parse_integer(text) else { return self.expected("an integer") };
        self.advance(text.len());
        T::try_from(value).or_else(|_| self.error(format!("{text} is out of range here")))
    }

    pub fn labelled<T: TryFrom<i128>>(&mut self, word: &str) -> Parsed<T> {
        self.expect(word)?;
        self.integer()
    }

    /// An integer without `L` is an `i32` if it fits.
    pub fn constant(&mut self) -> Parsed<Operand> {
        if let Some(ty) = self.keyword(|word| Ty::from_name(word).filter(|ty| ty.is_float())) {
            self.expect("(")?;
            let constant = if ty == Ty::F32 {
                Operand::F32(self.integer()?)
            } else {
                Operand::F64(self.integer()?)
            };
            return self.expect(")").map(|()| constant);
        }
        if let Some(ty) = self.keyword(|word| Ty::from_name(word).filter(|ty| ty.is_vector())) {
            for token in ["(", "0", ")"] {
                self.expect(token)?;
            }
            return Ok(Operand::Zeros(ty));
        }
        let text = self.peek_number();
        let wide = |value: i128| {
            i64::try_from(value).or(u64::try_from(value).map(|value| value as i64)).ok()
        };
        let constant = if let Some(value) = parse_integer(text) {
            i32::try_from(value).ok().map(Operand::I32).or(wide(value).map(Operand::I64))
        } else if let Some(digits) = text.strip_suffix('L') {
            parse_integer(digits).and_then(wide).map(Operand::I64)
        } else if let Some(digits) = text.strip_suffix('f') {
            digits.parse().ok().map(Operand::f32)
        } else {
            text.parse().ok().map(Operand::f64)
        };
        let Some(constant) = constant else { return self.expected("an operand") };
        self.advance(text.len());
        Ok(constant)
    }

    /// Whether another item follows in a list that `close` ends, taking the comma or the end.
    pub fn list_continues(&mut self, is_first: bool, close: &str) -> Parsed<bool> {
        if self.eat(close) {
            Ok(false)
        } else if is_first || self.eat(",") {
            Ok(true)
        } else {
            self.expected(&format!("`,` or `{close}`"))
        }
    }

    pub fn ty(&mut self) -> Parsed<Ty> {
        self.expect_keyword("a type (i32, i64, f32, f64, v128, v256 or v512)", Ty::from_name)
    }

    pub fn passed(&mut self) -> Parsed<Passed> {
        let Some(shape) = self.keyword(Shape::from_name) else {
            return self.ty().map(Passed::Scalar);
        };
        let mut layout = Layout {
            shape,
            size: self.labelled("size")?,
            align: self.labelled("align")?,
            leaves: vec![],
        };
        self.expect("{")?;
        while self.list_continues(layout.leaves.is_empty(), "}")? {
            let kind = self.expect_keyword("the kind of a leaf", LeafKind::from_name)?;
            layout.leaves.push(Leaf { kind, size: self.integer()?, offset: self.labelled("at")? });
        }
        Ok(Passed::Aggregate(Arc::new(layout)))
    }
}

fn parse_integer(text: &str) -> Option<i128> {
    match text.split_once("0x") {
        Some((sign @ ("" | "+" | "-"), digits)) => {
            i128::from_str_radix(&format!("{sign}{digits}"), 16).ok()
        }
        _ => text.parse().ok(),
    }
}
