//! The values of number, character and string tokens (C17 6.4.4, 6.4.5).

use crate::context::Context;
use crate::diagnostics::Warning;
use crate::token::Token;
use crate::types::Type;

pub enum Number {
    Integer(Integer),
    Float(Float),
}

pub struct Integer {
    pub value: u64,
    pub is_decimal: bool,
    pub is_unsigned: bool,
    /// How many `l`s the suffix has.
    pub longs: u8,
    /// The whole value, if the suffix `wb` makes it a `_BitInt`.
    pub bit_precise: Option<u128>,
    pub is_imaginary: bool,
}

pub struct Float {
    /// Decimal or hexadecimal, without separators or suffix.
    pub digits: String,
    pub ty: Type,
    pub is_imaginary: bool,
}

/// Reads a number token, or reports why it is not one.
pub fn number(token: Token, cx: &mut Context) -> Option<Number> {
    match parse_number(cx.names.bytes(token.text)) {
        Ok((number, overflowed)) => {
            if overflowed {
                cx.warn(
                    Warning::Literal,
                    token.pos,
                    "integer constant is too large for any integer type",
                );
            }
            Some(number)
        }
        Err(message) => {
            cx.error(token.pos, message);
            None
        }
    }
}

/// Also tells whether an integer lost its high bits.
fn parse_number(text: &[u8]) -> Result<(Number, bool), String> {
    let (radix, body) = match text {
        [b'0', b'x' | b'X', next, ..] if next.is_ascii_hexdigit() || *next == b'.' => {
            (16, &text[2..])
        }
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, &text[2..]),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let (digits, suffix) = body.split_at(digit_run(body, radix.max(10)));
    if let (8 | 10, [b'.' | b'e' | b'E', ..]) | (16, [b'.' | b'p' | b'P', ..]) = (radix, suffix) {
        return Ok((Number::Float(parse_float(text, suffix, radix == 16)?), false));
    }
    let (mut value, mut whole) = (0u64, Some(0u128));
    for &byte in digits.iter().filter(|&&byte| byte != b'\'') {
        let Some(digit) = char::from(byte).to_digit(radix) else {
            let base = if radix == 8 { "octal" } else { "binary" };
            return Err(format!("invalid digit '{}' in {base} constant", char::from(byte)));
        };
        value = value.wrapping_mul(radix.into()).wrapping_add(digit.into());
        whole = whole.and_then(|whole| whole.checked_mul(radix.into())?.checked_add(digit.into()));
    }
    let mut integer = Integer {
        value,
        is_decimal: radix == 10,
        is_unsigned: false,
        longs: 0,
        bit_precise: None,
        is_imaginary: false,
    };
    let mut rest = suffix;
    loop {
        rest = match rest {
            [] => {
                let overflowed = integer.bit_precise.is_none() && whole != Some(value.into());
                return Ok((Number::Integer(integer), overflowed));
            }
            [b'w', b'b', rest @ ..] | [b'W', b'B', rest @ ..]
                if integer.longs == 0 && integer.bit_precise.is_none() =>
            {
                integer.bit_precise = Some(whole.ok_or("a '_BitInt' can have at most 128 bits")?);
                rest
            }
            [b'u' | b'U', rest @ ..] if !integer.is_unsigned => {
                integer.is_unsigned = true;
                rest
            }
            [b'i' | b'I' | b'j' | b'J', rest @ ..] if !integer.is_imaginary => {
                integer.is_imaginary = true;
                rest
            }
            [first @ (b'l' | b'L'), ..] if integer.longs == 0 && integer.bit_precise.is_none() => {
                integer.longs = if rest.get(1) == Some(first) { 2 } else { 1 };
                &rest[usize::from(integer.longs)..]
            }
            _ => {
                return Err(format!(
                    "invalid suffix '{}' on integer constant",
                    String::from_utf8_lossy(suffix)
                ));
            }
        };
    }
}

/// The length of the digits, and the separators between them, that `text` starts with.
fn digit_run(text: &[u8], radix: u32) -> usize {
    let is_digit = |at: usize| text.get(at).is_some_and(|&byte| char::from(byte).is_digit(radix));
    let is_separator = |at: usize| at > 0 && text[at] == b'\'' && is_digit(at + 1);
    (0..text.len()).take_while(|&at| is_digit(at) || is_separator(at)).count()
}

/// `rest` is what follows the whole part of `text`.
fn parse_float(text: &[u8], mut rest: &[u8], is_hex: bool) -> Result<Float, String> {
    if let [b'.', fraction @ ..] = rest {
        rest = &fraction[digit_run(fraction, if is_hex { 16 } else { 10 })..];
    }
    match (is_hex, rest) {
        (true, [b'p' | b'P', exponent @ ..]) | (false, [b'e' | b'E', exponent @ ..]) => {
            let digits =
                exponent.strip_prefix(b"+").or(exponent.strip_prefix(b"-")).unwrap_or(exponent);
            match digit_run(digits, 10) {
                0 => return Err("exponent has no digits".to_owned()),
                length => rest = &digits[length..],
            }
        }
        (true, _) => return Err("a hexadecimal floating constant needs an exponent".to_owned()),
        (false, _) => {}
    }
    let digits = text[..text.len() - rest.len()]
        .iter()
        .filter(|&&byte| byte != b'\'')
        .map(|&byte| char::from(byte));
    let (is_imaginary, suffix) = match rest {
        [b'i' | b'I' | b'j' | b'J', suffix @ ..] | [suffix @ .., b'i' | b'I' | b'j' | b'J'] => {
            (true, suffix)
        }
        _ => (false, rest),
    };
    let ty = match &suffix.to_ascii_lowercase()[..] {
        b"" | b"d" => Type::DOUBLE,
        b"f" => Type::FLOAT,
        b"l" | b"w" => Type::LONG_DOUBLE,
        b"f32" => Type::FLOAT32,
        b"f32x" => Type::FLOAT32X,
        b"f64" => Type::FLOAT64,
        b"f64x" => Type::FLOAT64X,
        b"f128" | b"q" => Type::FLOAT128,
        _ => {
            return Err(format!(
                "invalid suffix '{}' on floating constant",
                String::from_utf8_lossy(rest)
            ));
        }
    };
    Ok(Float { digits: digits.collect(), ty, is_imaginary })
}

/// The prefix of a character constant or string literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Utf8,
    Utf16,
    Utf32,
    Wide,
}

impl Encoding {
    pub fn of(spelling: &[u8]) -> Self {
        match spelling {
            [b'u', b'8', ..] => Self::Utf8,
            [b'u', ..] => Self::Utf16,
            [b'U', ..] => Self::Utf32,
            [b'L', ..] => Self::Wide,
            _ => Self::Plain,
        }
    }

    pub fn unit_size(self) -> usize {
        match self {
            Self::Plain | Self::Utf8 => 1,
            Self::Utf16 => 2,
            Self::Utf32 | Self::Wide => 4,
        }
    }
}

/// Joins adjacent string tokens into little-endian code units, without a terminator.
pub fn string(tokens: &[Token], cx: &mut Context) -> (Encoding, Vec<u8>) {
    let mut encoding = Encoding::Plain;
    for token in tokens {
        match Encoding::of(cx.names.bytes(token.text)) {
            Encoding::Plain => {}
            own if encoding == Encoding::Plain || encoding == own => encoding = own,
            _ => _ = cx.error(token.pos, "cannot join string literals with different prefixes"),
        }
    }
    let mut bytes = Vec::new();
    for &token in tokens {
        decode(token, encoding, &mut bytes, cx);
    }
    (encoding, bytes)
}

/// The value of a character constant, as its type sees it.
pub fn character(token: Token, cx: &mut Context) -> (Encoding, i64) {
    let encoding = Encoding::of(cx.names.bytes(token.text));
    let mut bytes = Vec::new();
    decode(token, encoding, &mut bytes, cx);
    let units = bytes.len() / encoding.unit_size();
    if units == 0 {
        cx.error(token.pos, "empty character constant");
    } else if units > 1 && encoding == Encoding::Utf8 {
        cx.error(token.pos, "character constant is too long for its type");
    } else if units > 1 {
        cx.warn(Warning::Multichar, token.pos, "multi-character character constant");
    }
    let last_unit = bytes
        .iter()
        .rev()
        .take(encoding.unit_size())
        .fold(0, |unit, &byte| unit << 8 | i64::from(byte));
    let value = match encoding {
        Encoding::Plain if units > 1 => {
            bytes.iter().fold(0i32, |value, &byte| value << 8 | i32::from(byte)).into()
        }
        Encoding::Plain if cx.options.char_is_signed() => i64::from(last_unit as i8),
        Encoding::Wide if cx.options.arch.description().wchar_is_signed => {
            i64::from(last_unit as i32)
        }
        _ => last_unit,
    };
    (encoding, value)
}

enum Problem {
    Error(String),
    Warning(String),
}

/// Appends the code units that the text between the token's quotes stands for.
fn decode(token: Token, encoding: Encoding, out: &mut Vec<u8>, cx: &mut Context) {
    let spelling = cx.names.bytes(token.text);
    let quote =
        spelling.iter().position(|byte| matches!(byte, b'"' | b'\'')).expect("the token is quoted");
    let mut decoder =
        Decoder { rest: &spelling[quote + 1..spelling.len() - 1], encoding, out, problem: None };
    decoder.run();
    match decoder.problem {
        Some(Problem::Error(message)) => _ = cx.error(token.pos, message),
        Some(Problem::Warning(message)) => _ = cx.warn(Warning::Literal, token.pos, message),
        None => {}
    }
}

struct Decoder<'a> {
    rest: &'a [u8],
    encoding: Encoding,
    out: &'a mut Vec<u8>,
    problem: Option<Problem>,
}

impl Decoder<'_> {
    fn run(&mut self) {
        while !self.rest.is_empty() {
            let (plain, rest) =
                self.rest.split_at(self.rest.iter().take_while(|&&byte| byte != b'\\').count());
            self.rest = rest;
            if self.encoding.unit_size() == 1 {
                self.out.extend_from_slice(plain);
            } else if let Ok(text) = str::from_utf8(plain) {
                for character in text.chars() {
                    self.push_character(character);
                }
            } else {
                self.fail("a wide literal must be written in UTF-8");
            }
            if let [_backslash, escaped, rest @ ..] = self.rest {
                self.rest = rest;
                self.escape(*escaped);
            }
        }
    }

    fn escape(&mut self, escaped: u8) {
        let unit = match escaped {
            b'a' => 7,
            b'b' => 8,
            b't' => 9,
            b'n' => 10,
            b'v' => 11,
            b'f' => 12,
            b'r' => 13,
            b'e' | b'E' => 27,
            b'\\' | b'\'' | b'"' | b'?' | b'(' | b'[' | b'{' | b'%' => escaped.into(),
            b'0'..=b'7' => self.digits(8, 2, (escaped - b'0').into()).0,
            b'x' => match self.digits(16, usize::MAX, 0) {
                (_, 0) => return self.fail("\\x has no hexadecimal digits after it"),
                (value, _) => value,
            },
            b'u' | b'U' => return self.universal_character(if escaped == b'u' { 4 } else { 8 }),
            _ => {
                self.warn(format!("unknown escape sequence '\\{}'", escaped.escape_ascii()));
                escaped.into()
            }
        };
        if unit >> (8 * self.encoding.unit_size()) != 0 {
            self.warn("escape sequence is out of range".to_owned());
        }
        self.push_unit(unit as u32);
    }

    fn fail(&mut self, message: impl Into<String>) {
        self.problem = Some(Problem::Error(message.into()));
    }

    fn warn(&mut self, message: String) {
        self.problem.get_or_insert(Problem::Warning(message));
    }

    fn universal_character(&mut self, length: usize) {
        let (code, found) = self.digits(16, length, 0);
        let is_allowed =
            |character: &char| *character >= '\u{a0}' || matches!(character, '$' | '@' | '`');
        match char::from_u32(code as u32).filter(is_allowed) {
            _ if found < length => self.fail("incomplete universal character name"),
            Some(character) => self.push_character(character),
            None => self.fail(format!("U+{code:04X} is not a valid universal character")),
        }
    }

    /// Reads up to `most` digits onto `value`. Bits that would be lost stay set in its upper half.
    fn digits(&mut self, radix: u32, most: usize, mut value: u64) -> (u64, usize) {
        let mut count = 0;
        while count < most
            && let Some(digit) =
                self.rest.get(count).and_then(|&byte| char::from(byte).to_digit(radix))
        {
            value = ((value & 0xffff_ffff) * u64::from(radix) + u64::from(digit))
                | (value & !0xffff_ffff);
            count += 1;
        }
        self.rest = &self.rest[count..];
        (value, count)
    }

    fn push_unit(&mut self, unit: u32) {
        self.out.extend_from_slice(&unit.to_le_bytes()[..self.encoding.unit_size()]);
    }

    fn push_character(&mut self, character: char) {
        match self.encoding.unit_size() {
            1 => self.out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            2 => {
                for &unit in character.encode_utf16(&mut [0; 2]).iter() {
                    self.push_unit(unit.into());
                }
            }
            _ => self.push_unit(character.into()),
        }
    }
}

/// `bytes` as a C string literal.
pub fn quote(bytes: &[u8]) -> Vec<u8> {
    let mut quoted = vec![b'"'];
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => quoted.extend([b'\\', byte]),
            b'\n' => quoted.extend(b"\\n"),
            b'\t' => quoted.extend(b"\\t"),
            ..b' ' | 0x7f => quoted.extend(format!("\\{byte:03o}").bytes()),
            _ => quoted.push(byte),
        }
    }
    quoted.push(b'"');
    quoted
}
