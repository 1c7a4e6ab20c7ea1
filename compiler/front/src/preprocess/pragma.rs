//! `#pragma` and `_Pragma`. Those about files and macros are obeyed here; the rest are passed on.

use std::rc::Rc;

use super::{Event, Preprocessor};
use crate::diagnostics::{Warning, WarningPragma};
use crate::lexer::Lexer;
use crate::literal::{self, Number};
use crate::names::Symbol;
use crate::source::Pos;
use crate::text::Text;
use crate::token::{self, Kind, Token};

/// A pragma that the parser or the checker acts on.
#[derive(Clone, Copy, Debug)]
pub enum Pragma {
    Pack(Pack),
    Weak { name: Symbol, target: Option<Symbol> },
    Rename { name: Symbol, link_name: Symbol },
    PushVisibility { is_hidden: bool },
    PopVisibility,
    Warnings(WarningPragma),
}

/// `None` stands for the target's own alignments.
#[derive(Clone, Copy, Debug)]
pub enum Pack {
    Set(Option<u32>),
    /// Saves the current limit under the name, and then sets this one, if given.
    Push(Option<Symbol>, Option<u32>),
    /// Restores the limit that was saved under the name, or else the last one.
    Pop(Option<Symbol>),
}

impl Preprocessor<'_> {
    /// Reads the operand of `_Pragma` and its `)` (C17 6.10.9).
    pub(super) fn pragma_operator(&mut self, name: Token) -> Option<()> {
        let operand = self.next_expanded();
        self.require(operand, Kind::String, "a string literal")?;
        self.expect_raw(Kind::CloseParen, "')'")?;
        let text = Text::new(destringize(operand.spelling(&self.cx.names)), false).ok()?;
        let mut lexer = Lexer::new(Rc::new(text), Pos::NONE);
        lexer.in_directive = true;
        let tokens = std::iter::repeat_with(|| Token { pos: name.pos, ..lexer.next(self.cx) });
        let tokens: Vec<Token> = tokens.take_while(|token| token.kind != Kind::End).collect();
        self.pragma(&tokens, name.pos);
        self.carried_flags |= name.flags & (Token::SPACE | Token::LINE_START);
        Some(())
    }

    pub(super) fn pragma(&mut self, tokens: &[Token], pos: Pos) {
        let words: Vec<String> = tokens
            .iter()
            .map(|token| String::from_utf8_lossy(token.spelling(&self.cx.names)).into())
            .collect();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let meaning = match words[..] {
            ["once"] => return self.include_only_once(),
            ["push_macro", "(", name, ")"] => return self.push_macro(name),
            ["pop_macro", "(", name, ")"] => return self.pop_macro(name),
            ["GCC" | "clang", "system_header"] => return self.cx.sources.mark_system(pos),
            ["GCC", "warning", message] => {
                self.cx.warn(Warning::Cpp, pos, message.trim_matches('"'));
                return;
            }
            ["GCC", "error", message] => {
                self.cx.error(pos, message.trim_matches('"'));
                return;
            }
            ["scalar_storage_order", "big", ..] => {
                self.cx.error(pos, "#pragma scalar_storage_order is not supported");
                return;
            }
            ["pack", "(", .., ")"] => {
                self.pack(&tokens[2..tokens.len() - 1], pos).map(Pragma::Pack)
            }
            ["weak", _] => Some(Pragma::Weak { name: tokens[1].text, target: None }),
            ["weak", _, "=", _] => {
                Some(Pragma::Weak { name: tokens[1].text, target: Some(tokens[3].text) })
            }
            ["redefine_extname", _, _] => {
                Some(Pragma::Rename { name: tokens[1].text, link_name: tokens[2].text })
            }
            ["GCC", "visibility", "push", "(", kind, ")"] => {
                Some(Pragma::PushVisibility { is_hidden: matches!(kind, "hidden" | "internal") })
            }
            ["GCC", "visibility", "pop"] => Some(Pragma::PopVisibility),
            ["GCC" | "clang", "diagnostic", "push"] => Some(Pragma::Warnings(WarningPragma::Push)),
            ["GCC" | "clang", "diagnostic", "pop"] => Some(Pragma::Warnings(WarningPragma::Pop)),
            ["GCC" | "clang", "diagnostic", action @ ("ignored" | "warning" | "error"), flag] => {
                let flag = flag.trim_matches('"');
                let flag = if action == "ignored" {
                    flag.replacen("-W", "-Wno-", 1)
                } else {
                    flag.to_owned()
                };
                let flag = self.cx.names.intern(flag.as_bytes());
                Some(Pragma::Warnings(WarningPragma::Set { flag, is_error: action == "error" }))
            }
            _ => None,
        };
        if let Some(Pragma::Warnings(pragma)) = meaning {
            self.cx.reporter.warnings.obey(pragma, &self.cx.names);
        }
        let text = token::spell(tokens, &self.cx.names);
        let written = self.new_token(Kind::Pragma, &text, pos);
        self.record(Event::Pragma(written, meaning));
    }

    fn pack(&mut self, arguments: &[Token], pos: Pos) -> Option<Pack> {
        let mut limit = None;
        if let Some(&last) = arguments.last().filter(|last| last.kind == Kind::Number) {
            match literal::number(last, self.cx)? {
                Number::Integer(integer) if matches!(integer.value, 0 | 1 | 2 | 4 | 8 | 16) => {
                    limit = Some(integer.value as u32)
                }
                _ => {
                    self.cx.warn(
                        Warning::Nonstandard,
                        pos,
                        "#pragma pack takes 1, 2, 4, 8 or 16; ignoring it",
                    );
                    return None;
                }
            }
        }
        let name = arguments
            .iter()
            .skip(1)
            .find(|token| token.kind == Kind::Identifier)
            .map(|token| token.text);
        match arguments.first().map(|first| first.spelling(&self.cx.names)) {
            Some(b"push") => Some(Pack::Push(name, limit)),
            Some(b"pop") => Some(Pack::Pop(name)),
            Some(_) if limit.is_none() => {
                self.cx.warn(Warning::Nonstandard, pos, "malformed #pragma pack; ignoring it");
                None
            }
            _ => Some(Pack::Set(limit.filter(|&limit| limit != 0))),
        }
    }

    fn push_macro(&mut self, quoted_name: &str) {
        let name = self.cx.names.intern(quoted_name.trim_matches('"').as_bytes());
        self.env.saved_macros.entry(name).or_default().push(self.env.macros.get(name).cloned());
    }

    fn pop_macro(&mut self, quoted_name: &str) {
        let name = self.cx.names.intern(quoted_name.trim_matches('"').as_bytes());
        if let Some(saved) = self.env.saved_macros.get_mut(&name).and_then(Vec::pop) {
            self.env.macros.set(name, saved);
        }
    }
}

fn destringize(literal: &[u8]) -> Vec<u8> {
    let mut bytes = literal[..literal.len() - 1]
        .iter()
        .copied()
        .skip_while(|&byte| byte != b'"')
        .skip(1)
        .peekable();
    let mut text = Vec::new();
    while let Some(byte) = bytes.next() {
        text.push(
            bytes.next_if(|next| byte == b'\\' && matches!(next, b'"' | b'\\')).unwrap_or(byte),
        );
    }
    text
}
