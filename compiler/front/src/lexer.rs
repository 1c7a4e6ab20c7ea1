//! Translation phase 3: splits text into preprocessing tokens (C17 6.4).

use std::rc::Rc;

use memchr::{memchr, memchr2, memmem};

use crate::context::Context;
use crate::names::{Names, Symbol};
use crate::source::Pos;
use crate::text::Text;
use crate::token::{Kind, Token};

/// Reads the tokens of one file.
#[derive(Clone)]
pub struct Lexer {
    text: Rc<Text>,
    start: Pos,
    offset: usize,
    /// The flags that the next token gets from the white space read so far.
    flags: u8,
    /// While set, the end of the line is an [`Kind::End`] token, and reading stops there.
    pub in_directive: bool,
}

impl Lexer {
    pub fn new(text: Rc<Text>, start: Pos) -> Self {
        let is_script = text.bytes.starts_with(b"#!");
        let offset = if is_script { line_length(&text.bytes) } else { 0 };
        Self { text, start, offset, flags: Token::LINE_START, in_directive: false }
    }

    /// The position of the next byte to read.
    pub fn pos(&self) -> Pos {
        Pos(self.start.0 + self.offset.min(self.text.bytes.len() - 1) as u32)
    }

    pub fn next(&mut self, cx: &mut Context) -> Token {
        if !self.skip_white_space(cx) {
            return Token::end(self.pos());
        }
        let rest = &self.text.bytes[self.offset..];
        let pos = Pos(self.start.0 + self.offset as u32);
        let (mut token, length) = match plain_identifier_length(rest) {
            Some(length) => {
                (Token::new(Kind::Identifier, cx.names.intern(&rest[..length]), pos), length)
            }
            None => {
                let (kind, length) = scan(rest);
                (make_token(kind, &rest[..length], pos, &mut cx.names), length)
            }
        };
        token.flags |= std::mem::take(&mut self.flags);
        self.offset += length;
        token
    }

    /// Moves to the next token, and tells whether there is one.
    #[inline(always)]
    fn skip_white_space(&mut self, cx: &mut Context) -> bool {
        loop {
            let rest = &self.text.bytes[self.offset..];
            match rest {
                [first, ..] if BYTE_CLASSES[usize::from(*first)] & MAY_START_SPACE == 0 => {
                    return true;
                }
                [b' ' | b'\t' | 0x0b | 0x0c | 0, more @ ..] => {
                    self.offset +=
                        1 + more.iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
                }
                [b'\n', ..] if self.in_directive => return false,
                [b'\n', ..] => {
                    self.flags |= Token::LINE_START;
                    self.offset += 1;
                }
                [b'/', b'*' | b'/', ..] => self.skip_comment(cx),
                // A byte-order mark in the middle of files that were joined together.
                [0xef, 0xbb, 0xbf, ..] => self.offset += 3,
                [] => return false,
                _ => return true,
            }
            self.flags |= Token::SPACE;
        }
    }

    #[inline(never)]
    fn skip_comment(&mut self, cx: &mut Context) {
        let rest = &self.text.bytes[self.offset..];
        self.offset += if rest[1] == b'/' {
            line_length(rest)
        } else if let Some(length) = block_comment_length(rest) {
            length
        } else {
            cx.fatal(self.pos(), "unterminated comment");
            rest.len()
        };
    }

    /// Reads a comment, if one comes next outside a directive.
    pub fn next_comment(&mut self) -> Option<(Pos, Vec<u8>)> {
        let rest = &self.text.bytes[self.offset..];
        let (blanks, rest) = rest.split_at(rest.len() - rest.trim_ascii_start().len());
        let length = match rest {
            _ if self.in_directive => return None,
            [b'/', b'/', ..] => line_length(rest),
            [b'/', b'*', ..] => block_comment_length(rest)?,
            _ => return None,
        };
        self.flags |= Token::SPACE | if blanks.contains(&b'\n') { Token::LINE_START } else { 0 };
        let start = self.offset + blanks.len();
        self.offset = start + length;
        Some((Pos(self.start.0 + start as u32), rest[..length].to_vec()))
    }

    /// Reads a `<header name>`, in which `//` and quotes mean nothing, if one comes next.
    pub fn angled_name(&mut self, cx: &mut Context) -> Option<Vec<u8>> {
        self.skip_white_space(cx);
        let rest = self.text.bytes[self.offset..].strip_prefix(b"<")?;
        let length = memchr2(b'>', b'\n', rest).filter(|&at| rest[at] == b'>')?;
        self.offset += length + 2;
        Some(rest[..length].to_vec())
    }

    /// Reads a `(` if it comes next, with no white space before it.
    pub fn eat_adjacent_paren(&mut self) -> bool {
        let found = self.text.bytes[self.offset..].starts_with(b"(");
        if found {
            self.offset += 1;
        }
        found
    }

    /// What has been read since this lexer was a copy of `earlier`.
    pub fn text_since(&self, earlier: &Lexer) -> &[u8] {
        &self.text.bytes[earlier.offset..self.offset]
    }

    /// Moves to the end of the logical line without making tokens.
    pub fn skip_line(&mut self, cx: &mut Context) {
        loop {
            let rest = &self.text.bytes[self.offset..];
            let plain = rest
                .iter()
                .take_while(|&&byte| BYTE_CLASSES[usize::from(byte)] & STOPS_SKIPPING == 0)
                .count();
            self.offset += plain;
            match rest[plain..] {
                [] | [b'\n', ..] => return,
                [b'/', b'*' | b'/', ..] => self.skip_comment(cx),
                [b'/', ..] => self.offset += 1,
                _ => self.offset += scan_quoted(&rest[plain..], 0).1,
            }
        }
    }

    /// In a skipped group, moves past the `#` of the next directive. Returns `false` at the end of
    /// the file.
    pub fn skip_to_directive(&mut self, cx: &mut Context) -> bool {
        self.in_directive = false;
        loop {
            self.skip_line(cx);
            if !self.skip_white_space(cx) {
                return false;
            }
            if let [first @ (b'#' | b'%'), ref more @ ..] = self.text.bytes[self.offset..]
                && let (Kind::Hash, length) = scan_punctuator(first, more)
            {
                self.offset += length;
                self.in_directive = true;
                return true;
            }
        }
    }
}

fn line_length(text: &[u8]) -> usize {
    memchr(b'\n', text).unwrap_or(text.len())
}

fn block_comment_length(text: &[u8]) -> Option<usize> {
    let mut slashes = memchr::memchr_iter(b'/', text);
    slashes.find(|&at| at >= 3 && text[at - 1] == b'*').map(|at| at + 1)
}

/// The length of the token that `text` starts with; 0 at the end of a line.
pub fn token_length(text: &[u8]) -> usize {
    if matches!(text, [] | [b'\n', ..]) { 0 } else { scan(text).1 }
}

#[inline]
pub fn make_token(kind: Kind, spelling: &[u8], pos: Pos, names: &mut Names) -> Token {
    let mut token = Token::new(kind, Symbol::default(), pos);
    match kind {
        Kind::Identifier if spelling.contains(&b'\\') => {
            token.text = names.intern(&decode_identifier(spelling));
        }
        Kind::Identifier | Kind::Number | Kind::Character | Kind::String | Kind::Stray => {
            token.text = names.intern(spelling);
        }
        _ if spelling.len() != kind.spelling().len() => token.flags = Token::DIGRAPH,
        _ => {}
    }
    token
}

/// Replaces universal character names, so that both spellings of an identifier are one name.
fn decode_identifier(mut spelling: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::new();
    while let Some(at) = memmem::find(spelling, b"\\") {
        let (character, length) =
            extended_character(&spelling[at..]).expect("the scanner accepted it");
        decoded.extend_from_slice(&spelling[..at]);
        decoded.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        spelling = &spelling[at + length..];
    }
    decoded.extend_from_slice(spelling);
    decoded
}

/// The kind and length of the token that `text` starts with. `text` is not empty.
#[inline]
pub fn scan(text: &[u8]) -> (Kind, usize) {
    let (first, more) = (text[0], &text[1..]);
    match first {
        b'"' | b'\'' => scan_quoted(text, 0),
        b'L' | b'u' | b'U' if matches!(more, [b'"' | b'\'', ..]) => scan_quoted(text, 1),
        b'u' if matches!(more, [b'8', b'"' | b'\'', ..]) => scan_quoted(text, 2),
        b'0'..=b'9' => (Kind::Number, number_length(text)),
        b'.' if more.first().is_some_and(u8::is_ascii_digit) => (Kind::Number, number_length(text)),
        b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => (Kind::Identifier, identifier_length(text)),
        b'\\' | 0x80.. => match (identifier_length(text), extended_character(text)) {
            (0, Some((_, length))) => (Kind::Stray, length),
            (0, None) => (Kind::Stray, 1),
            (length, _) => (Kind::Identifier, length),
        },
        _ => scan_punctuator(first, more),
    }
}

const WORD: u8 = 1;
const MAY_START_SPACE: u8 = 2;
const STOPS_SKIPPING: u8 = 4;

static BYTE_CLASSES: [u8; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    while index < table.len() {
        table[index] = match index as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' => WORD,
            b'\n' | b'/' => MAY_START_SPACE | STOPS_SKIPPING,
            b' ' | b'\t' | 0x0b | 0x0c | 0 | 0xef => MAY_START_SPACE,
            b'"' | b'\'' => STOPS_SKIPPING,
            _ => 0,
        };
        index += 1;
    }
    table
};

#[inline]
fn is_word_byte(byte: u8) -> bool {
    BYTE_CLASSES[usize::from(byte)] & WORD != 0
}

/// The length of the identifier that `text` starts with, if it is all ASCII and cannot be a
/// literal's prefix.
#[inline]
fn plain_identifier_length(text: &[u8]) -> Option<usize> {
    let length = text.iter().position(|&byte| !is_word_byte(byte))?;
    (length > 0
        && !text[0].is_ascii_digit()
        && !matches!(text[length], b'"' | b'\'' | b'\\' | 0x80..))
    .then_some(length)
}

#[inline]
fn identifier_length(text: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += text[length..].iter().take_while(|&&byte| is_word_byte(byte)).count();
        if !matches!(text.get(length), Some(b'\\' | 0x80..)) {
            return length;
        }
        match extended_character(&text[length..]) {
            Some((character, size)) if is_extended_letter(character) => length += size,
            _ => return length,
        }
    }
}

/// C23 takes Unicode's identifier characters; C11 also allowed everything beyond the basic plane.
fn is_extended_letter(character: char) -> bool {
    !character.is_ascii() && (unicode_ident::is_xid_continue(character) || character > '\u{ffff}')
}

/// The UTF-8 character or universal character name that `text` starts with, and its length.
fn extended_character(text: &[u8]) -> Option<(char, usize)> {
    let digits = match text {
        [b'\\', b'u', ..] => 4,
        [b'\\', b'U', ..] => 8,
        _ => {
            let character =
                text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()?;
            return Some((character, character.len_utf8()));
        }
    };
    let hex = text.get(2..2 + digits)?;
    let code =
        hex.iter().try_fold(0, |code, &digit| Some(code << 4 | char::from(digit).to_digit(16)?))?;
    Some((char::from_u32(code)?, 2 + digits))
}

fn number_length(text: &[u8]) -> usize {
    let mut length = 1;
    loop {
        length += text[length..].iter().take_while(|&&byte| is_word_byte(byte)).count();
        length += match text[length..] {
            [b'+' | b'-', ..] if matches!(text[length - 1], b'e' | b'E' | b'p' | b'P') => 1,
            [b'\'', next, ..]
                if next.is_ascii_alphanumeric() && text.get(length + 2) != Some(&b'\'') =>
            {
                1
            }
            // In `1'0'0` the second quote is another separator, not the end of a character
            // constant.
            [b'\'', next, b'\'', after, ..]
                if next.is_ascii_hexdigit() && after.is_ascii_hexdigit() =>
            {
                1
            }
            [b'.', ..] => 1,
            _ => return length,
        };
    }
}

/// Scans the literal whose opening quote is at `quote_at`.
fn scan_quoted(text: &[u8], quote_at: usize) -> (Kind, usize) {
    let quote = text[quote_at];
    let mut length = quote_at + 1;
    loop {
        length += match text[length..] {
            [] | [b'\n', ..] => return (Kind::Stray, length),
            [b'\\', escaped, ..] if escaped != b'\n' => 2,
            [byte, ..] if byte == quote => {
                return (if quote == b'"' { Kind::String } else { Kind::Character }, length + 1);
            }
            _ => 1,
        };
    }
}

/// Looks at the first byte first: a match on slices of several lengths would try its arms one by
/// one.
#[inline]
fn scan_punctuator(first: u8, more: &[u8]) -> (Kind, usize) {
    let byte = |at: usize| more.get(at).copied().unwrap_or(0);
    match (first, byte(0), byte(1)) {
        (b'(', ..) => (Kind::OpenParen, 1),
        (b')', ..) => (Kind::CloseParen, 1),
        (b'[', ..) => (Kind::OpenBracket, 1),
        (b']', ..) => (Kind::CloseBracket, 1),
        (b'{', ..) => (Kind::OpenBrace, 1),
        (b'}', ..) => (Kind::CloseBrace, 1),
        (b',', ..) => (Kind::Comma, 1),
        (b';', ..) => (Kind::Semicolon, 1),
        (b'?', ..) => (Kind::Question, 1),
        (b'~', ..) => (Kind::Tilde, 1),
        (b':', b'>', ..) => (Kind::CloseBracket, 2),
        (b':', ..) => (Kind::Colon, 1),
        (b'.', b'.', b'.') => (Kind::Ellipsis, 3),
        (b'.', ..) => (Kind::Dot, 1),
        (b'#', b'#', ..) => (Kind::HashHash, 2),
        (b'#', ..) => (Kind::Hash, 1),
        (b'+', b'+', ..) => (Kind::PlusPlus, 2),
        (b'+', b'=', ..) => (Kind::PlusEq, 2),
        (b'+', ..) => (Kind::Plus, 1),
        (b'-', b'>', ..) => (Kind::Arrow, 2),
        (b'-', b'-', ..) => (Kind::MinusMinus, 2),
        (b'-', b'=', ..) => (Kind::MinusEq, 2),
        (b'-', ..) => (Kind::Minus, 1),
        (b'*', b'=', ..) => (Kind::StarEq, 2),
        (b'*', ..) => (Kind::Star, 1),
        (b'/', b'=', ..) => (Kind::SlashEq, 2),
        (b'/', ..) => (Kind::Slash, 1),
        (b'%', b':', b'%') if byte(2) == b':' => (Kind::HashHash, 4),
        (b'%', b':', ..) => (Kind::Hash, 2),
        (b'%', b'>', ..) => (Kind::CloseBrace, 2),
        (b'%', b'=', ..) => (Kind::PercentEq, 2),
        (b'%', ..) => (Kind::Percent, 1),
        (b'&', b'&', ..) => (Kind::AmpAmp, 2),
        (b'&', b'=', ..) => (Kind::AmpEq, 2),
        (b'&', ..) => (Kind::Amp, 1),
        (b'|', b'|', ..) => (Kind::PipePipe, 2),
        (b'|', b'=', ..) => (Kind::PipeEq, 2),
        (b'|', ..) => (Kind::Pipe, 1),
        (b'^', b'=', ..) => (Kind::CaretEq, 2),
        (b'^', ..) => (Kind::Caret, 1),
        (b'!', b'=', ..) => (Kind::BangEq, 2),
        (b'!', ..) => (Kind::Bang, 1),
        (b'=', b'=', ..) => (Kind::EqEq, 2),
        (b'=', ..) => (Kind::Eq, 1),
        (b'<', b'<', b'=') => (Kind::ShlEq, 3),
        (b'<', b'<', ..) => (Kind::Shl, 2),
        (b'<', b'=', ..) => (Kind::LessEq, 2),
        (b'<', b':', ..) => (Kind::OpenBracket, 2),
        (b'<', b'%', ..) => (Kind::OpenBrace, 2),
        (b'<', ..) => (Kind::Less, 1),
        (b'>', b'>', b'=') => (Kind::ShrEq, 3),
        (b'>', b'>', ..) => (Kind::Shr, 2),
        (b'>', b'=', ..) => (Kind::GreaterEq, 2),
        (b'>', ..) => (Kind::Greater, 1),
        _ => (Kind::Stray, 1),
    }
}
