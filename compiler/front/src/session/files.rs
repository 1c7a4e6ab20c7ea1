//! Compiles a loaded file so that it means what it would in a fresh build, however often it or its
//! headers have been read before.

use std::ops::Range;

use super::{Addition, Entry, Refusal, Session, is_own};
use crate::context::Context;
use crate::names::Symbol;
use crate::preprocess::{self, Event, Tokens};
use crate::source::Pos;
use crate::types::TagKind;

impl Session {
    /// A file may name a struct before it defines it, as in `typedef struct node node;`. If the
    /// definition turns out to be a new one, the file is compiled again with the old one hidden.
    /// That in turn changes the structs which point to it.
    pub(super) fn compile_file(&mut self, entry: Entry) -> Result<Addition, Refusal> {
        let mut changed: Vec<(Symbol, TagKind)> = Vec::new();
        loop {
            let start = self.cx.sources.end();
            let tokens = self.read_afresh(entry);
            for &(name, kind) in &changed {
                let tag = self.unit.types.new_tag(kind, Some(name), Pos::NONE);
                self.unit.scope.tags.bind(name, tag);
            }
            let result = self.translate(entry, start..start, &tokens);
            let known = changed.len();
            for (name, old, new) in self.unit.scope.tags.replaced() {
                let tag = (name, self.unit.types.tags[new].kind);
                if old != new && tag.1 != TagKind::Enum && !changed.contains(&tag) {
                    changed.push(tag);
                }
            }
            if changed.len() == known {
                return result;
            }
        }
    }

    /// Begins a request without the macros of the user's files. Those of the files that are not read
    /// again come back afterwards.
    fn read_afresh(&mut self, entry: Entry) -> Tokens {
        self.roll_back();
        let Session { cx, env, typed, .. } = self;
        let hidden = env.hide(|pos| is_from_file(cx, typed, pos));
        let tokens = preprocess::read(cx, env, [(entry.name, entry.text.to_vec())]);
        let name_at = |pos: Pos| cx.sources.file_of(pos).map(|file| &file.name);
        let mut entered = Vec::new();
        for (_, event) in &tokens.events {
            if let Event::Enter(pos) = *event {
                entered.push(name_at(pos));
            }
        }
        env.reveal(hidden, |pos| !entered.contains(&name_at(pos)));
        tokens
    }

    /// Whether `pos` is in one of the user's files or headers.
    pub(super) fn is_from_file(&self, pos: Pos) -> bool {
        is_from_file(&self.cx, &self.typed, pos)
    }
}

fn is_from_file(cx: &Context, typed: &[Range<u32>], pos: Pos) -> bool {
    let pos = cx.sources.use_site(pos);
    let around = typed.get(typed.partition_point(|range| range.end <= pos.0));
    is_own(cx, pos) && !around.is_some_and(|range| range.contains(&pos.0))
}
