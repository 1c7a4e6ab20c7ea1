//! Explains the use of a value that was never set.

use super::Explainer;
use crate::description::{Type, Variable};
use crate::{Kind, Storage, tag_of};
use alloc::{format, string::String, vec::Vec};

impl<'a> Explainer<'a> {
    /// Words a host function's use of an unset byte.
    pub(super) fn unset_byte(&mut self, pointer: u64) -> Option<String> {
        let (entry, actor) = (self.guest.entry(tag_of(pointer))?, self.actor());
        if entry.storage == Storage::Arguments {
            return Some(self.unset(&format!("{actor} is given")).1);
        }
        let object = self.object(entry);
        let offset = pointer - entry.start;
        let part = object
            .variable
            .and_then(|(name, ty)| Some(name + &self.description.part(ty, offset, None)?.0));
        let part =
            part.map_or(format!("byte {offset} of {}", object.phrase), |part| format!("`{part}`"));
        Some(format!("{actor} reads {part}, which was never set"))
    }

    /// A shadow does not say where its value came from, so this looks for an unset variable among
    /// the words of the line.
    pub(super) fn unset(&mut self, action: &str) -> (Kind, String) {
        let Some((variable, name)) = self.unset_variable() else {
            return (Kind::Uninitialized, format!("{action} a value that was never set"));
        };
        self.note_line(format!("`{}` is declared here", variable.name), variable.line);
        (Kind::Uninitialized, format!("{action} {name}, which was never set"))
    }

    fn unset_variable(&self) -> Option<(&'a Variable, String)> {
        let (call, description) = (*self.calls.first()?, self.description);
        let words: Vec<&str> = description
            .text(call.site.line)
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .collect();
        let mut found = Vec::new();
        for variable in description.variables_of(call) {
            if !words.contains(&&*variable.name) {
                continue;
            }
            let (value, name) = (variable.value(self.guest, call.address), &variable.name);
            let is_unset = |ty, offset| {
                description
                    .size(ty, &value.lengths)
                    .and_then(|size| self.guest.first_unset(value.place.moved(offset), size))
                    .is_some()
            };
            match description.plain(variable.ty) {
                Type::Record { members, .. } => {
                    let mut named = members
                        .iter()
                        .filter(|it| it.width.is_none() && words.contains(&&*it.name));
                    if let Some(member) = named.find(|it| is_unset(it.ty, it.first_bit / 8)) {
                        found.push((variable, format!("`{name}.{}`", member.name)));
                    }
                }
                Type::Array { .. } if is_unset(variable.ty, 0) => {
                    found.push((variable, format!("an element of `{name}`")));
                }
                _ if is_unset(variable.ty, 0) => found.push((variable, format!("`{name}`"))),
                _ => {}
            }
        }
        // With several suspects, to name one would be a guess. The backtrace shows them all.
        if found.len() == 1 { found.pop() } else { None }
    }
}
