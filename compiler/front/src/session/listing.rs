//! Writes the session's declarations as C again, from their types.

use rustc_hash::FxHashSet;
use svc_ir::Sym;

use super::items::{Entity, entity_of};
use super::{Session, is_own};
use crate::names::Symbol;
use crate::source::Pos;
use crate::types::{Kind, Tag, TagKind, Type};

impl Session {
    /// A line for each macro, type, variable and function that does not come from the system's
    /// headers.
    pub fn definitions(&mut self) -> Vec<String> {
        self.roll_back();
        let (scope, tags) = (&self.unit.scope, &self.unit.types.tags);
        let mut declared: Vec<(Pos, Entity)> = Vec::new();
        declared.extend(scope.tags.visible().map(|(_, tag)| (tags[tag].pos, Entity::Tag(tag))));
        for (tag, data) in tags.iter().filter(|(_, it)| it.name.or(it.typedef_name).is_none()) {
            let is_current = |&(name, value): &_| self.is_current(Entity::Enumerator(name, value));
            if data.enumerators.as_ref().is_some_and(|list| list.iter().all(is_current)) {
                declared.push((data.pos, Entity::Tag(tag)));
            }
        }
        for (name, binding) in scope.names.visible() {
            declared.extend(entity_of(name, binding.meaning).map(|entity| (binding.pos, entity)));
        }
        declared.retain(|&(pos, _)| self.is_own(pos));
        declared.sort_by_key(|&(pos, _)| self.cx.sources.use_site(pos).0);
        let mut lines: Vec<String> =
            declared.into_iter().filter_map(|(_, entity)| self.declaration_of(entity)).collect();
        let mut seen = FxHashSet::default();
        lines.retain(|line| seen.insert(line.clone()));
        let macros = self.env.macros_to_text(&mut self.cx, is_own);
        let macros = String::from_utf8_lossy(&macros);
        macros.lines().map(|line| line.trim_end().to_owned()).chain(lines).collect()
    }

    /// An enumerator has none but that of its enum.
    pub(super) fn declaration_of(&self, entity: Entity) -> Option<String> {
        let text = match entity {
            Entity::Tag(tag) => self.tag_definition(tag),
            Entity::Typedef(name, ty) => {
                format!("typedef {}", self.full_declaration(Some(name), ty))
            }
            Entity::Global(sym) => match &self.unit.globals[sym] {
                global if self.unit.types.is_function(global.ty) => self.prototype(sym),
                global => self.full_declaration(Some(global.name), global.ty),
            },
            Entity::Enumerator(..) => return None,
        };
        Some(text + ";")
    }

    /// With the names that the parameters had when it was last declared with any.
    pub(super) fn prototype(&self, sym: Sym) -> String {
        let (global, types) = (&self.unit.globals[sym], &self.unit.types);
        let mut declared = self.items.iter().rev().flat_map(|item| &item.parameters);
        let named = declared.find(|(function, _)| *function == sym).zip(types.prototype(global.ty));
        let Some(((_, names), prototype)) = named else {
            return self.declaration(Some(global.name), global.ty);
        };
        let typed = names.iter().zip(prototype.parameters.iter().flatten());
        let mut parameters: Vec<String> =
            typed.map(|(&name, &ty)| self.declaration(name, ty)).collect();
        parameters.extend(prototype.is_variadic.then(|| "...".to_owned()));
        let declarator = format!("{}({})", self.cx.text(global.name), parameters.join(", "));
        types.declaration(prototype.result, &declarator, &self.cx.names)
    }

    /// A declaration that writes out the members of a type which has no other name.
    pub(super) fn full_declaration(&self, name: Option<Symbol>, ty: Type) -> String {
        let (text, types) = (self.declaration(name, ty), &self.unit.types);
        let mut base = ty;
        while let Kind::Pointer(inner) | Kind::Array(inner, _) = types.kind(base) {
            base = inner;
        }
        let is_nameless = |&tag: &Tag| {
            let data = &types.tags[tag];
            data.name.is_none() && (data.typedef_name.is_none() || data.typedef_name == name)
        };
        let Some(tag) = types.tag(base).filter(is_nameless) else { return text };
        // The type's name comes after its qualifiers.
        let short = self.spell(base.unqualified());
        let mut found = text.match_indices(&short).map(|(at, _)| at);
        let is_word = |&at: &usize| {
            let ends = !text[at + short.len()..].starts_with(char::is_alphanumeric);
            ends && (at == 0 || text[..at].ends_with(' '))
        };
        match found.find(is_word) {
            Some(at) => {
                [&text[..at], &self.tag_definition(tag), &text[at + short.len()..]].concat()
            }
            None => text,
        }
    }

    fn tag_definition(&self, tag: Tag) -> String {
        let data = &self.unit.types.tags[tag];
        let mut words = vec![data.kind.keyword().to_owned()];
        words.extend(data.name.map(|name| self.cx.text(name)));
        if let Some(body) = &data.record {
            words.push("{".into());
            words.extend(body.fields.iter().map(|it| self.full_declaration(it.name, it.ty) + ";"));
            words.push("}".into());
        } else if let (TagKind::Enum, Some(list)) = (data.kind, &data.enumerators) {
            let values =
                list.iter().map(|&(name, value)| format!("{} = {value}", self.cx.text(name)));
            words.push(format!("{{ {} }}", values.collect::<Vec<_>>().join(", ")));
        }
        words.join(" ")
    }
}
