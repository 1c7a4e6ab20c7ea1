//! Arrays at the prompt whose length is not constant. Such an array must outlive its entry, so the
//! length is computed first, and the array is then an ordinary one of that many elements.

use super::items::{Form, source_text};
use super::{Refusal, Session};
use crate::source::Pos;
use crate::token::{self, Kind, Token};

impl Session {
    /// What has to happen before the length at `pos` is known.
    pub(super) fn ask_for_length(&mut self, pos: Pos, tokens: &[Token]) -> Refusal {
        let typed = self.unit.scope.typed.clone().unwrap_or_default();
        let place = self.cx.sources.use_site(pos).0;
        let mut items =
            self.new_items.iter().filter(|it| it.is_typed && !matches!(it.form, Form::Gap));
        let first_start = items.clone().next().map(|item| item.range.start);
        let start = items.rfind(|item| item.range.start <= place).map(|item| item.range.start);
        if let Some(start) = start.filter(|&start| Some(start) != first_start) {
            let before = source_text(&self.cx, typed.start..start);
            // The second part keeps its line numbers.
            let blank = "\n".repeat(before.matches('\n').count());
            let rest = blank + &source_text(&self.cx, start..typed.end);
            return Refusal::NeedsSplitting([before, rest]);
        }
        let length = between_brackets(tokens, pos);
        let is_too_new = |token: &&Token| {
            let binding = self.unit.scope.names.get(token.text);
            token.kind == Kind::Identifier
                && binding.is_some_and(|it| (typed.start..place).contains(&it.pos.0))
        };
        if let Some(name) = length.iter().find(is_too_new) {
            let message = format!(
                "at the prompt, '{}' must have a declaration of its own before it gives an array's length",
                self.cx.text(name.text)
            );
            self.cx.error(name.pos, message);
            return Refusal::Invalid;
        }
        let words = length.iter().map(|word| token::spell(&[*word], &self.cx.names));
        Refusal::NeedsLength(String::from_utf8_lossy(&words.collect::<Vec<_>>().join(&b' ')).into())
    }
}

/// The tokens inside the `[ ]` around the expression whose position is `pos`.
fn between_brackets(tokens: &[Token], pos: Pos) -> &[Token] {
    let mut open = Vec::new();
    let mut wanted = None;
    for (at, token) in tokens.iter().enumerate() {
        // The position of a subscript is that of its own bracket, which must not be open yet.
        if token.pos == pos && wanted.is_none() {
            wanted = open.last().copied();
        }
        if token.kind == Kind::OpenBracket {
            open.push(at);
        } else if token.kind == Kind::CloseBracket
            && let Some(start) = open.pop()
            && Some(start) == wanted
        {
            return &tokens[start + 1..at];
        }
    }
    &[]
}
