//! The tokens of a unit, each with its class and its place.

use crate::context::Context;
use crate::token::{Kind, Token};

/// A token that the parser reads.
#[derive(Clone, Debug)]
pub struct Lexeme {
    /// As C17 6.4 calls it: `keyword`, `identifier`, `punctuator` and so on.
    pub class: &'static str,
    pub spelling: String,
    /// Of the token or, if a macro gave it, of that macro's use.
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// The macro whose body it comes from.
    pub from_macro: Option<String>,
}

/// The tokens of the system's headers would bury the program's own, and are left out.
pub fn lexemes(tokens: &[Token], cx: &Context) -> Vec<Lexeme> {
    let mut lexemes = Vec::new();
    // The last position, and its column, so that a long line is counted through only once.
    let (mut counted, mut column) = (0, 1);
    for token in tokens.iter().filter(|token| token.kind != Kind::End) {
        let pos = cx.sources.use_site(token.pos);
        let Some(source) = cx.sources.file_of(pos).filter(|file| !file.is_system) else { continue };
        let (Some((file, line)), Some(bounds)) =
            (cx.sources.line_of(pos), cx.sources.line_bounds(pos))
        else {
            continue;
        };
        if !(bounds.start..=pos.0).contains(&counted) {
            (counted, column) = (bounds.start, 1);
        }
        let passed = (counted - source.start) as usize..(pos.0 - source.start) as usize;
        column += String::from_utf8_lossy(&source.text.bytes[passed]).chars().count() as u32;
        counted = pos.0;
        lexemes.push(Lexeme {
            class: class_of(token),
            spelling: String::from_utf8_lossy(token.spelling(&cx.names)).into_owned(),
            file: file.to_string(),
            line,
            column,
            from_macro: cx.sources.expansions_of(token.pos).first().map(|&(name, _)| cx.text(name)),
        });
    }
    lexemes
}

fn class_of(token: &Token) -> &'static str {
    match token.kind {
        Kind::Identifier if token.text.keyword().is_some() => "keyword",
        Kind::Identifier => "identifier",
        Kind::Number => "number",
        Kind::Character => "character",
        Kind::String => "string",
        Kind::Embedded => "embedded",
        kind if kind.spelling().is_empty() => "other",
        _ => "punctuator",
    }
}
