//! Reports syntax errors, and finds the place from which parsing can go on.

use super::{Failed, Parsed, Parser};
use crate::names::Keyword;
use crate::source::Pos;
use crate::token::{Kind, Token};

impl Parser<'_, '_> {
    /// Runs `parse`; if it fails, skips the declaration or statement that it began to read.
    pub(super) fn recovering<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Option<T> {
        let (start, scopes, depth) = (self.cursor.token, self.state.names.depth(), self.depth);
        let result = parse(self).ok();
        if result.is_none() && !self.cx.reporter.is_stopped() {
            self.state.names.leave_until(scopes);
            self.depth = depth;
            self.skip_construct(start);
            let dropped = self.tokens[start..self.cursor.token]
                .iter()
                .filter(|token| token.kind == Kind::Identifier);
            self.state.dropped_names.extend(dropped.map(|token| token.text));
        }
        result
    }

    /// Moves past the first `;` or `}`, at or after the error, that ends what began at `start`.
    fn skip_construct(&mut self, start: usize) {
        let error = std::mem::replace(&mut self.cursor.token, start);
        let is_loop = self.keyword() == Some(Keyword::For);
        let (mut braces, mut parens) = (0u32, 0u32);
        while !self.at(Kind::End) {
            let is_past_error = self.cursor.token >= error;
            if self.at(Kind::CloseBrace) && braces == 0 && self.cursor.token > start {
                return;
            }
            let kind = self.advance().kind;
            match kind {
                Kind::OpenBrace => (braces, parens) = (braces + 1, 0),
                Kind::CloseBrace => braces = braces.saturating_sub(1),
                Kind::OpenParen => parens += 1,
                Kind::CloseParen => parens = parens.saturating_sub(1),
                _ => {}
            }
            let ends = match kind {
                Kind::Semicolon => !is_loop || parens == 0,
                Kind::CloseBrace => self.peek().has(Token::LINE_START),
                _ => false,
            };
            if ends && is_past_error && braces == 0 && self.keyword() != Some(Keyword::Else) {
                return;
            }
        }
    }

    /// A `;` that is missing at the end of a line is reported there, and taken as read.
    pub(super) fn expect_semicolon(&mut self) -> Parsed<()> {
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        let next = self.peek();
        let could_start_item =
            matches!(next.kind, Kind::Identifier | Kind::End) && next.has(Token::LINE_START);
        if !could_start_item && next.kind != Kind::CloseBrace {
            return self.expected("';'");
        }
        self.note_if_run_out();
        let pos = self.cx.sources.after_token(self.tokens[self.cursor.token - 1].pos);
        self.cx.error(pos, format!("expected ';' before {}", next.describe(&self.cx.names)));
        Ok(())
    }

    #[cold]
    pub(super) fn expected<T>(&mut self, wanted: &str) -> Parsed<T> {
        self.note_if_run_out();
        let found = self.peek();
        let spelling = found.spelling(&self.cx.names);
        let message = match (found.kind, spelling.iter().find(|byte| matches!(byte, b'"' | b'\'')))
        {
            (Kind::Stray, Some(b'"')) => {
                "unterminated string literal: the closing \" is missing".to_owned()
            }
            (Kind::Stray, Some(_)) => {
                "unterminated character constant: the closing ' is missing".to_owned()
            }
            (Kind::Stray, None) => describe_stray(spelling),
            _ => format!("expected {wanted}, found {}", found.describe(&self.cx.names)),
        };
        let last = self.cursor.token.checked_sub(1).filter(|_| found.kind == Kind::End);
        self.fail(last.map_or(found.pos, |last| self.tokens[last].pos), message)
    }

    pub(super) fn note_if_run_out(&mut self) {
        self.state.has_run_out |= self.at(Kind::End) && self.cx.reporter.error_count() == 0;
    }

    #[cold]
    pub(super) fn fail<T>(&mut self, pos: Pos, message: impl Into<String>) -> Parsed<T> {
        self.cx.error(pos, message);
        Err(Failed)
    }
}

fn describe_stray(spelling: &[u8]) -> String {
    match str::from_utf8(spelling).ok().and_then(|text| text.chars().next()) {
        Some(character) if character.is_ascii_graphic() => {
            format!("stray '{character}' in the program")
        }
        Some(character) => format!("stray character U+{:04X} in the program", u32::from(character)),
        None => format!(
            "stray byte 0x{:02x}: outside comments and literals, source must be UTF-8",
            spelling[0]
        ),
    }
}
