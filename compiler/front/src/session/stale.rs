//! Tells what still uses a function, a variable or a type after an entry has replaced it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use svc_ir::Sym;

use super::Session;
use super::items::{Entity, Form};
use super::linking::UNSIZED_ROOM;
use crate::check::Meaning;
use crate::diagnostics::Warning;
use crate::types::{Kind, Tag, Type, Types};

impl Session {
    /// Says which functions and objects still refer to something that this entry has put another in
    /// the place of.
    pub(super) fn warn_of_stale_users(&mut self) {
        let globals = &self.unit.globals;
        for old in globals.displaced() {
            let Some(new) = globals
                .linked(globals[old].name)
                .map(|new| &globals[new])
                .filter(|new| !new.is_private)
            else {
                continue;
            };
            let is_current = |user: Sym| {
                globals.linked(globals[user].name) == Some(user)
                    && self.new_references.iter().all(|&(renewed, _)| renewed != user)
            };
            let users = self
                .references
                .iter()
                .filter(|&(&user, targets)| targets.contains(&old) && is_current(user));
            let mut names: Vec<String> = users
                .map(|(&user, _)| format!("'{}'", self.cx.names.text(globals[user].name)))
                .collect();
            if names.is_empty() {
                continue;
            }
            names.sort();
            let [before, now] =
                [globals[old].ty, new.ty].map(|ty| self.unit.types.display(ty, &self.cx.names));
            let change = if before == now {
                "is now a new one".to_owned()
            } else {
                format!("changes its type from '{before}' to '{now}'")
            };
            let message = format!(
                "'{}' {change}; the old one is still used by {}",
                self.cx.names.text(new.name),
                names.join(", ")
            );
            self.cx
                .warn(Warning::StaleUsers, new.pos, message)
                .help("enter those again to use the new one".to_owned());
        }
    }

    /// Each struct, union or enum whose tag or typedef now stands for another, and that other.
    pub(super) fn replaced_types(&self) -> Vec<(Tag, Option<Tag>)> {
        let (scope, types) = (&self.unit.scope, &self.unit.types);
        let mut replaced: Vec<_> =
            scope.tags.replaced().map(|(_, old, new)| (old, Some(new))).collect();
        for (name, old, new) in scope.names.replaced() {
            if let (Meaning::Typedef(old), Meaning::Typedef(new)) = (old.meaning, new.meaning)
                && let Some(tag) = types.tag(old)
                && (types.tags[tag].name, types.tags[tag].typedef_name) == (None, Some(name))
            {
                replaced.push((tag, types.tag(new)));
            }
        }
        replaced.retain(|&(old, new)| Some(old) != new);
        replaced
    }

    pub(super) fn warn_of_stale_types(&mut self) {
        for (old, new) in self.replaced_types() {
            let ty = self.unit.types.tagged(old);
            let name = self.spell(ty);
            self.unit.types.edit_tag(old).is_superseded = true;
            let Some(new) = new else { continue };
            self.unit.types.edit_tag(new).is_superseded = false;
            let [before, now] = [old, new].map(|tag| self.unit.types.tags[tag].pos);
            // Two files may each have a type of their own under one name.
            let is_unrelated = self.is_from_file(before)
                && self.is_from_file(now)
                && !self.cx.sources.are_in_namesakes(before, now);
            let users = if is_unrelated { BTreeSet::new() } else { self.users_of(old) };
            if !users.is_empty() {
                let users = users.into_iter().collect::<Vec<_>>().join(", ");
                let message =
                    format!("'{name}' is now a new type; the old one is still used by {users}");
                self.cx
                    .warn(Warning::StaleUsers, now, message)
                    .help("enter those again to use the new one".to_owned());
            }
        }
    }

    /// The names, in quotes, whose types or whose code involve the type `old`.
    fn users_of(&self, old: Tag) -> BTreeSet<String> {
        let (scope, types) = (&self.unit.scope, &self.unit.types);
        let mut verdicts = FxHashMap::default();
        let mut involves_old =
            |ty: Type| *verdicts.entry(ty).or_insert_with(|| involves(types, ty, old));
        let mut code = FxHashMap::default();
        for item in self.items.iter().chain(&self.new_items) {
            if let Form::Function { sym, .. } = item.form {
                code.insert(sym, &item.uses);
            }
        }
        let mut users = BTreeSet::new();
        for (name, binding) in scope.names.visible() {
            let is_user = match binding.meaning {
                Meaning::Typedef(ty) => involves_old(ty),
                Meaning::Global(sym) if !self.unit.globals[sym].is_literal => {
                    let mut uses = code.get(&sym).into_iter().copied().flatten();
                    involves_old(self.unit.globals[sym].ty)
                        || uses.any(|&entity| match entity {
                            Entity::Tag(tag) => tag_involves(types, tag, old),
                            Entity::Typedef(_, ty) => involves_old(ty),
                            Entity::Global(other) => involves_old(self.unit.globals[other].ty),
                            Entity::Enumerator(..) => false,
                        })
                }
                _ => false,
            };
            if is_user {
                users.insert(format!("'{}'", self.cx.text(name)));
            }
        }
        for (name, tag) in scope.tags.visible().filter(|&(_, tag)| tag_involves(types, tag, old)) {
            users.insert(format!("'{} {}'", types.tags[tag].kind.keyword(), self.cx.text(name)));
        }
        users
    }

    /// An object of unknown size has been given room when it was first used. A definition that
    /// needs more gets other memory.
    pub(super) fn warn_of_outgrown_room(&mut self) {
        let (globals, types) = (&self.unit.globals, &self.unit.types);
        for sym in globals.unsettled() {
            let global = &globals[sym];
            if global.is_defined()
                && !globals.was_defined(sym)
                && self.unsized_objects.contains(&sym)
                && types.size(global.ty).is_some_and(|size| size > UNSIZED_ROOM)
            {
                let message = format!(
                    "'{}' was used before its size was known, and is larger than \
                     the 1 MiB that was kept for it; the earlier code does not see \
                     this one",
                    self.cx.text(global.name)
                );
                let pos = self.unit.scope.names.get(global.name).map_or(global.pos, |it| it.pos);
                self.cx
                    .warn(Warning::StaleUsers, pos, message)
                    .help("enter that code again".to_owned());
            }
        }
    }
}

fn involves(types: &Types, ty: Type, wanted: Tag) -> bool {
    search(types, vec![ty], wanted)
}

fn tag_involves(types: &Types, tag: Tag, wanted: Tag) -> bool {
    tag == wanted || search(types, member_types(types, tag).collect(), wanted)
}

fn member_types(types: &Types, tag: Tag) -> impl Iterator<Item = Type> {
    types.tags[tag].record.iter().flat_map(|body| &body.fields).map(|field| field.ty)
}

/// Whether the type `wanted` is among `pending`, or among the types that those are made of.
fn search(types: &Types, mut pending: Vec<Type>, wanted: Tag) -> bool {
    let mut seen = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        match types.kind(ty) {
            _ if !seen.insert(ty) => {}
            Kind::Record(tag) | Kind::Enum(tag) if tag == wanted => return true,
            Kind::Record(tag) => pending.extend(member_types(types, tag)),
            Kind::Pointer(inner) | Kind::Array(inner, _) => pending.push(inner),
            _ if let Some(prototype) = types.prototype(ty) => {
                pending.push(prototype.result);
                pending.extend(prototype.parameters.iter().flatten());
            }
            _ => {}
        }
    }
    false
}
