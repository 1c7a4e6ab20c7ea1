//! What can be told from the text of an entry alone, while it is being typed.

use std::ops::Range;

use crate::{lexer, names};

/// What a piece of text is coloured as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Highlight {
    Keyword,
    Number,
    /// A string literal or a character constant.
    Quoted,
    Comment,
    /// The `#` of a directive, and its name.
    Directive,
}

/// Cuts text into tokens and comments.
fn pieces(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = text[end..].trim_start();
        let start = text.len() - rest.len();
        let length = match rest.as_bytes() {
            [] => return None,
            [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |inside| inside + 4),
            [b'#', ..] => rest.len() - rest[1..].trim_start_matches([' ', '\t']).trim_start_matches(char::is_alphabetic).len(),
            bytes => rest.ceil_char_boundary(lexer::token_length(bytes).max(1)),
        };
        end = start + length;
        Some((start, &rest[..length]))
    })
}

pub fn highlights(text: &str) -> impl Iterator<Item = (Range<usize>, Highlight)> {
    pieces(text).filter_map(|(start, piece)| {
        let highlight = match piece.as_bytes() {
            [b'/', b'/' | b'*', ..] => Highlight::Comment,
            [b'#', ..] => Highlight::Directive,
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Highlight::Number,
            _ if piece.contains(['"', '\'']) => Highlight::Quoted,
            _ if names::keywords().any(|keyword| keyword == piece) => Highlight::Keyword,
            _ => return None,
        };
        Some((start..start + piece.len(), highlight))
    })
}

/// Whether the text leaves a bracket, a comment or an `#if` open, or ends in a backslash.
pub fn is_open(text: &str) -> bool {
    let (mut brackets, mut conditionals, mut directive_end) = (0, 0, 0);
    for (start, piece) in pieces(text) {
        match piece {
            _ if piece.starts_with("/*") && !piece[2..].ends_with("*/") => return true,
            _ if start < directive_end => {}
            "(" | "[" | "{" => brackets += 1,
            ")" | "]" | "}" if brackets == 0 => return false,
            ")" | "]" | "}" => brackets -= 1,
            _ if let Some(name) = piece.strip_prefix('#') => {
                conditionals += i32::from(name.trim_start().starts_with("if")) - i32::from(name.trim_start() == "endif");
                let mut line_ends = text[start..].match_indices('\n').map(|(at, _)| start + at);
                directive_end = line_ends.find(|&at| !text[..at].trim_end_matches('\r').ends_with('\\')).unwrap_or(text.len());
            }
            _ => {}
        }
    }
    brackets > 0 || conditionals > 0 || text.trim_end_matches(['\r', '\n']).ends_with('\\') && !text.ends_with("\n\n")
}
