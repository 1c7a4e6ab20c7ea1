//! `#embed` and `__has_embed` (C23 6.10.4).

use super::Preprocessor;
use super::include::HeaderName;
use crate::ast::without_underscores;
use crate::limits;
use crate::names::Symbol;
use crate::token::{Kind, Token};

/// Each byte of a shorter file becomes a number and a comma. A file this long has one token for all
/// but its two ends, unless it is being printed.
const LONG_FILE: usize = 1 << 16;

#[derive(Default)]
struct Parameters {
    limit: Option<usize>,
    prefix: Vec<Token>,
    suffix: Vec<Token>,
    if_empty: Vec<Token>,
    unknown: Option<Token>,
}

impl Preprocessor<'_> {
    /// The tokens that the rest of an `#embed` line stands for.
    pub(super) fn embed(&mut self) -> Option<Vec<Token>> {
        let (wanted, parameters) = self.embed_operands(Kind::End)?;
        if let Some(name) = parameters.unknown {
            self.cx
                .error(name.pos, format!("unknown #embed parameter '{}'", self.cx.text(name.text)));
            return None;
        }
        let most =
            if self.env.is_for_printing { limits::OUTPUT_TOKENS / 2 } else { limits::SOURCE_BYTES };
        let Some(bytes) =
            self.find_resource(&wanted, parameters.limit.unwrap_or(usize::MAX).min(most))
        else {
            self.stop(wanted.pos, format!("cannot find the file '{}'", wanted.name));
            return None;
        };
        self.embedded_bytes += bytes.len();
        if self.embedded_bytes >= most {
            self.stop(
                wanted.pos,
                format!("the embedded files must together be smaller than {most} bytes"),
            );
            return None;
        }
        if bytes.is_empty() {
            return Some(parameters.if_empty);
        }
        let numbers: Vec<Token> = (0..=255)
            .map(|byte| self.new_token(Kind::Number, byte.to_string().as_bytes(), wanted.pos))
            .collect();
        let comma = Token::new(Kind::Comma, Symbol::default(), wanted.pos);
        let mut tokens = parameters.prefix;
        match bytes[..] {
            [first, ref middle @ .., last]
                if bytes.len() >= LONG_FILE && !self.env.is_for_printing =>
            {
                let middle = self.new_token(Kind::Embedded, middle, wanted.pos);
                tokens.extend([
                    numbers[usize::from(first)],
                    comma,
                    middle,
                    comma,
                    numbers[usize::from(last)],
                ]);
            }
            _ => tokens
                .extend(bytes.iter().flat_map(|&byte| [comma, numbers[usize::from(byte)]]).skip(1)),
        }
        tokens.extend(parameters.suffix);
        tokens[0].flags |= Token::LINE_START | Token::SPACE;
        Some(tokens)
    }

    /// Reads the operands of `__has_embed` and its `)`. Gives 0 for no, 1 for yes and 2 for an
    /// empty file.
    pub(super) fn has_embed(&mut self) -> Option<u32> {
        let (wanted, parameters) = self.embed_operands(Kind::CloseParen)?;
        let bytes = self.find_resource(&wanted, parameters.limit.unwrap_or(1).min(1));
        Some(
            bytes
                .filter(|_| parameters.unknown.is_none())
                .map_or(0, |bytes| if bytes.is_empty() { 2 } else { 1 }),
        )
    }

    fn embed_operands(&mut self, end: Kind) -> Option<(HeaderName, Parameters)> {
        let wanted = self.header_name()?;
        let mut parameters = Parameters::default();
        loop {
            let name = self.next_expanded();
            if name.kind == end {
                return Some((wanted, parameters));
            }
            self.require(name, Kind::Identifier, "an #embed parameter")?;
            let mut open = self.next_expanded();
            // A vendor's parameter, such as `gnu::offset`, need not have a value.
            if open.kind == Kind::Colon {
                self.expect_raw(Kind::Colon, "'::'")?;
                self.expect_raw(Kind::Identifier, "an #embed parameter")?;
                open = self.next_expanded();
                if open.kind != Kind::OpenParen {
                    parameters.unknown = Some(name);
                    self.pending.push(open);
                    continue;
                }
            }
            self.require(open, Kind::OpenParen, "'('")?;
            match without_underscores(&self.cx.text(name.text)) {
                "limit" => match usize::try_from(self.constant_until(Kind::CloseParen, "')'")?) {
                    Ok(limit) => parameters.limit = Some(limit),
                    Err(_) => _ = self.cx.error(name.pos, "the limit of #embed is negative"),
                },
                "prefix" => parameters.prefix = self.parenthesized_tokens()?,
                "suffix" => parameters.suffix = self.parenthesized_tokens()?,
                "if_empty" => parameters.if_empty = self.parenthesized_tokens()?,
                _ => parameters.unknown = self.parenthesized_tokens().and(Some(name)),
            }
        }
    }

    /// Reads up to the `)` that matches a `(` already read, without expanding.
    pub(super) fn parenthesized_tokens(&mut self) -> Option<Vec<Token>> {
        let mut tokens = Vec::new();
        let mut depth = 0u32;
        loop {
            let token = self.next_raw();
            match token.kind {
                Kind::OpenParen => depth += 1,
                Kind::CloseParen if depth > 0 => depth -= 1,
                Kind::CloseParen | Kind::End => {
                    return self.require(token, Kind::CloseParen, "')'").map(|_| tokens);
                }
                _ => {}
            }
            tokens.push(token);
        }
    }
}
