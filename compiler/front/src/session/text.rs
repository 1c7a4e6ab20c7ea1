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

/// Cuts text, which ends in a newline, into tokens and comments.
fn pieces(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = text[end..].trim_start();
        let start = text.len() - rest.len();
        let length = match rest.as_bytes() {
            [] => return None,
            [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |inside| inside + 4),
            [b'#', ..] => {
                rest.len()
                    - rest[1..]
                        .trim_start_matches([' ', '\t'])
                        .trim_start_matches(char::is_alphabetic)
                        .len()
            }
            bytes => rest.ceil_char_boundary(lexer::token_length(bytes).max(1)),
        };
        end = start + length;
        Some((start, &rest[..length]))
    })
}

/// The text up to the end of its last token.
pub(super) fn without_trailing_comments(text: &str) -> &str {
    let line = format!("{text}\n");
    let tokens = pieces(&line).filter(|(_, piece)| !is_comment(piece));
    &text[..tokens.last().map_or(0, |(start, piece)| text.len().min(start + piece.len()))]
}

/// The first token, if there is more than white space and comments.
pub fn first_token(text: &str) -> Option<String> {
    let line = format!("{text}\n");
    pieces(&line).map(|(_, piece)| piece).find(|piece| !is_comment(piece)).map(str::to_owned)
}

fn is_comment(piece: &str) -> bool {
    piece.starts_with("//") || piece.starts_with("/*")
}

pub fn highlights(text: &str) -> Vec<(Range<usize>, Highlight)> {
    let line = format!("{text}\n");
    let found = pieces(&line).filter_map(|(start, piece)| {
        let highlight = match piece.as_bytes() {
            [b'/', b'/' | b'*', ..] => Highlight::Comment,
            [b'#', ..] => Highlight::Directive,
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Highlight::Number,
            _ if piece.contains(['"', '\'']) => Highlight::Quoted,
            _ if names::keywords().any(|keyword| keyword == piece) => Highlight::Keyword,
            _ => return None,
        };
        Some((start..text.len().min(start + piece.len()), highlight))
    });
    found.collect()
}

/// What the lines so far have opened and not closed. It spares the parser a long entry until that
/// may be whole.
#[derive(Debug, Default)]
pub struct Openness {
    brackets: u32,
    conditionals: u32,
    is_in_comment: bool,
    /// The lines that ended in a backslash.
    spliced: String,
}

impl Openness {
    pub fn is_open(&self) -> bool {
        self.brackets > 0 || self.conditionals > 0 || self.is_in_comment || !self.spliced.is_empty()
    }

    /// How many brackets are open.
    pub fn depth(&self) -> usize {
        self.brackets as usize
    }

    pub fn read(&mut self, lines: &str) {
        for line in lines.lines() {
            match line.trim_end().strip_suffix('\\') {
                Some(start) => self.spliced.extend([start, " "]),
                None => {
                    let reopened = if std::mem::take(&mut self.is_in_comment) { "/* " } else { "" };
                    let whole = format!("{reopened}{}{line}\n", std::mem::take(&mut self.spliced));
                    self.read_logical_line(&whole);
                }
            }
        }
    }

    fn read_logical_line(&mut self, line: &str) {
        let mut is_directive = false;
        for (_, piece) in pieces(line) {
            match (piece, piece.strip_prefix('#').map(str::trim_start)) {
                _ if piece.starts_with("/*") => self.is_in_comment = !piece[2..].ends_with("*/"),
                _ if is_directive => {}
                (_, Some("if" | "ifdef" | "ifndef")) => self.conditionals += 1,
                (_, Some("endif")) => self.conditionals = self.conditionals.saturating_sub(1),
                // The branches of an `#if` need not balance, so there the parser decides.
                _ if self.conditionals > 0 => {}
                ("(" | "[" | "{", _) => self.brackets += 1,
                // A `}` ends a body in spite of a `)` that is missing from it.
                ("}", _) if line.starts_with('}') && line.trim_end().len() <= 2 => {
                    self.brackets = 0;
                }
                (")" | "]" | "}", _) => self.brackets = self.brackets.saturating_sub(1),
                _ => {}
            }
            is_directive |= piece.starts_with('#');
        }
    }
}
