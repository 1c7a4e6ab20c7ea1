//! `#pragma` and `_Pragma`. Those about files and macros are obeyed here; the rest are passed on.

use std::rc::Rc;

use svc_ir::{Feature, Visibility};

use super::builtin_macros::BuiltinMacro;
use super::macros::Macro;
use super::{Event, Preprocessor};
use crate::attributes::visibility_named;
use crate::diagnostics::{Warning, WarningPragma};
use crate::features::{FeatureChoices, macro_for};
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
    Weak {
        name: Symbol,
        target: Option<Symbol>,
    },
    Rename {
        name: Symbol,
        link_name: Symbol,
    },
    PushVisibility(Visibility),
    PopVisibility,
    Warnings(WarningPragma),
    /// `STDC FENV_ACCESS`, on or off.
    FenvAccess(bool),
    /// `GCC optimize`, with its options joined by commas.
    Optimize(Symbol, Pos),
    Target(Symbol, Pos),
    PushOptions,
    PopOptions,
    ResetOptions,
    /// One that is not obeyed, with its first words. Only a compilation reports it, because
    /// preprocessed text may be meant for another tool.
    Ignored(Neglect, Symbol, Pos),
}

/// What it means for a program that one of its pragmas is not obeyed.
#[derive(Clone, Copy, Debug)]
pub enum Neglect {
    Unknown,
    /// The program is right, but lacks what it asked for.
    Missing,
    /// The program would be wrong.
    Refused,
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
        match words[..] {
            ["once"] => self.include_only_once(),
            ["push_macro", "(", name, ")"] => self.push_macro(name),
            ["pop_macro", "(", name, ")"] => self.pop_macro(name),
            ["GCC" | "clang", "system_header"] => self.cx.sources.mark_system(pos),
            ["GCC", "poison", ..] => self.poison(&tokens[2..]),
            ["GCC", "warning", message] => {
                self.cx.warn(Warning::Cpp, pos, message.trim_matches('"'));
            }
            ["GCC", "error", message] => {
                self.cx.error(pos, message.trim_matches('"'));
            }
            _ => self.pass_on(&words, tokens, pos),
        }
    }

    /// Records a pragma for the later stages, and for the preprocessed text.
    fn pass_on(&mut self, words: &[&str], tokens: &[Token], pos: Pos) {
        let meaning = self.meaning(words, tokens, pos);
        if let Some(Pragma::Warnings(pragma)) = meaning {
            self.cx.reporter.warnings.obey(pragma, &self.cx.names);
        }
        let text = token::spell(tokens, &self.cx.names);
        let written = self.new_token(Kind::Pragma, &text, pos);
        self.record(Event::Pragma(written, meaning));
    }

    /// Gives `None` for a pragma that needs nothing done.
    fn meaning(&mut self, words: &[&str], tokens: &[Token], pos: Pos) -> Option<Pragma> {
        Some(match *words {
            ["pack", "(", .., ")"] => Pragma::Pack(self.pack(&tokens[2..tokens.len() - 1], pos)?),
            ["weak", _] => Pragma::Weak { name: tokens[1].text, target: None },
            ["weak", _, "=", _] => {
                Pragma::Weak { name: tokens[1].text, target: Some(tokens[3].text) }
            }
            ["redefine_extname", _, _] => {
                Pragma::Rename { name: tokens[1].text, link_name: tokens[2].text }
            }
            ["GCC", "visibility", "push", "(", kind, ")"]
                if let Some(visibility) = visibility_named(kind) =>
            {
                Pragma::PushVisibility(visibility)
            }
            ["GCC", "visibility", "pop"] => Pragma::PopVisibility,
            ["GCC" | "clang", "diagnostic", "push"] => Pragma::Warnings(WarningPragma::Push),
            ["GCC" | "clang", "diagnostic", "pop"] => Pragma::Warnings(WarningPragma::Pop),
            ["GCC" | "clang", "diagnostic", action @ ("ignored" | "warning" | "error"), flag] => {
                let prefix = if action == "ignored" { "-Wno-" } else { "-W" };
                let flag = flag.trim_matches('"').replacen("-W", prefix, 1);
                let flag = self.cx.names.intern(flag.as_bytes());
                Pragma::Warnings(WarningPragma::Set { flag, is_error: action == "error" })
            }
            ["STDC", "FENV_ACCESS", switch @ ("ON" | "OFF" | "DEFAULT")] => {
                Pragma::FenvAccess(switch == "ON")
            }
            ["GCC", "optimize", ref options @ ..] => {
                let options = options.concat().replace(['(', ')', '"'], "");
                Pragma::Optimize(self.cx.names.intern(options.as_bytes()), pos)
            }
            ["GCC", "target", ref words @ ..] => {
                let words = words.concat().replace(['(', ')', '"'], "");
                self.change_target(|targets| {
                    if let Some(target) = targets.last_mut() {
                        target.apply_list(&words);
                    }
                });
                Pragma::Target(self.cx.names.intern(words.as_bytes()), pos)
            }
            ["GCC", "push_options"] => {
                self.change_target(|targets| targets.extend(targets.last().cloned()));
                Pragma::PushOptions
            }
            ["GCC", "pop_options"] => {
                self.change_target(|targets| {
                    if targets.len() > 1 {
                        targets.pop();
                    }
                });
                Pragma::PopOptions
            }
            ["GCC", "reset_options"] => {
                let usual = self.cx.options.code.features.clone();
                self.change_target(|targets| {
                    targets.pop();
                    targets.push(usual);
                });
                Pragma::ResetOptions
            }
            _ => {
                let neglect = neglect_of(words)?;
                let length = if matches!(words[0], "GCC" | "STDC" | "clang") { 2 } else { 1 };
                let name = words[..length.min(words.len())].join(" ");
                Pragma::Ignored(neglect, self.cx.names.intern(name.as_bytes()), pos)
            }
        })
    }

    /// A poisoned name becomes a macro whose use is an error, which costs other names nothing.
    fn poison(&mut self, names: &[Token]) {
        for &name in names {
            if name.kind != Kind::Identifier {
                self.cx.error(name.pos, "#pragma GCC poison takes names");
                return;
            }
            self.env.macros.set(name.text, Some(Rc::new(Macro::builtin(BuiltinMacro::Poisoned))));
            self.env.has_poison = true;
        }
    }

    pub(super) fn refuse_if_poisoned(&mut self, token: Token) {
        if self.env.has_poison
            && token.kind == Kind::Identifier
            && self.env.macros.get(token.text).is_some_and(|definition| definition.is_poison())
        {
            let name = self.cx.text(token.text);
            self.cx.error(token.pos, format!("'{name}' is poisoned, so it cannot be used"));
        }
    }

    fn pack(&mut self, arguments: &[Token], pos: Pos) -> Option<Pack> {
        let mut limit = None;
        if let Some(&last) = arguments.last().filter(|last| last.kind == Kind::Number) {
            match literal::number(last, self.cx)? {
                Number::Integer(integer) if matches!(integer.value, 0 | 1 | 2 | 4 | 8 | 16) => {
                    limit = Some(integer.value as u32);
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

    /// Has the macros of the features follow a pragma.
    fn change_target(&mut self, change: impl FnOnce(&mut Vec<FeatureChoices>)) {
        let latest = |targets: &[FeatureChoices]| {
            targets.last().map(FeatureChoices::features).unwrap_or_default()
        };
        let before = latest(&self.env.targets);
        change(&mut self.env.targets);
        let after = latest(&self.env.targets);
        // On x86-64 this one is 1, and elsewhere no macro may be defined.
        let one = self.env.macros.get(self.cx.names.intern(b"__SSE2__")).cloned();
        for &feature in Feature::ALL.iter().filter(|&&it| before.has(it) != after.has(it)) {
            let name = self.cx.names.intern(macro_for(feature).as_bytes());
            self.env.macros.set(name, one.clone().filter(|_| after.has(feature)));
        }
    }
}

/// What comes of ignoring a pragma. Nothing does if it is a hint, or asks for what svc does anyway.
fn neglect_of(words: &[&str]) -> Option<Neglect> {
    match *words {
        []
        | ["STDC", "FP_CONTRACT" | "CX_LIMITED_RANGE", "ON" | "OFF" | "DEFAULT"]
        | ["STDC", "FENV_ROUND", "FE_DYNAMIC"]
        | ["STDC", "FLOAT_CONST_DECIMAL64", "OFF" | "DEFAULT"]
        | ["GCC", "ivdep" | "unroll" | "novector" | "dependency" | "diagnostic", ..]
        | ["scalar_storage_order", "little" | "default", ..]
        | ["message" | "region" | "endregion", ..] => None,
        ["scalar_storage_order", "big", ..]
        | ["STDC", "FENV_ROUND", "FE_UPWARD" | "FE_DOWNWARD" | "FE_TOWARDZERO"]
        | ["STDC", "FLOAT_CONST_DECIMAL64", "ON"] => Some(Neglect::Refused),
        // A malformed use of a pragma that svc obeys comes here too.
        ["omp" | "acc" | "STDC" | "ms_struct" | "pack" | "weak" | "redefine_extname", ..]
        | ["GCC", "visibility", ..] => Some(Neglect::Missing),
        _ => Some(Neglect::Unknown),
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
