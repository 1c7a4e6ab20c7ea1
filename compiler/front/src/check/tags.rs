//! Tags: which type a struct, union or enum specifier names or defines (C17 6.7.2.3).

use std::rc::Rc;

use super::{Checked, Checker};
use crate::ast::{Name, RecordSpecifier};
use crate::diagnostics::Warning;
use crate::limits;
use crate::options::Standard;
use crate::source::Pos;
use crate::types::{Tag, TagKind, Type};

/// A definition is compared with no more than this many earlier ones of its tag.
const MOST_COMPARED: usize = 16;

impl<'a> Checker<'a, '_> {
    /// The tag that a specifier refers to. One that `declares` it looks in the innermost scope
    /// only.
    pub(super) fn tag(
        &mut self,
        kind: TagKind,
        name: Option<Name>,
        declares: bool,
        pos: Pos,
    ) -> Checked<Tag> {
        let Some(name) = name else { return Ok(self.types.new_tag(kind, None, pos)) };
        let tags = &self.scope.tags;
        // An earlier entry of the REPL may have declared the tag that this one defines.
        let is_still_open = |&tag: &Tag| {
            let data = &self.types.tags[tag];
            self.is_at_file_scope() && data.kind == kind && !data.is_defined()
        };
        let declared =
            || tags.get_innermost(name.symbol).or(tags.get(name.symbol).filter(is_still_open));
        if let Some(tag) = if declares { declared() } else { tags.get(name.symbol) } {
            let earlier = &self.types.tags[tag];
            if earlier.kind != kind {
                let article = if earlier.kind == TagKind::Enum { "an" } else { "a" };
                let message = format!(
                    "{} is already the tag of {article} {}",
                    self.quote(name.symbol),
                    earlier.kind.keyword()
                );
                return self.conflict(name.pos, message, earlier.pos);
            }
            return Ok(tag);
        }
        if self.is_in_prototype && !declares {
            let spelling = format!("'{} {}'", kind.keyword(), self.cx.text(name.symbol));
            let message = format!(
                "{spelling} is declared inside a parameter list, and is not visible outside it"
            );
            self.cx.warn(Warning::Nonstandard, name.pos, message);
        }
        Ok(self.declare_tag(kind, name))
    }

    fn declare_tag(&mut self, kind: TagKind, name: Name) -> Tag {
        let tag = self.types.new_tag(kind, Some(name.symbol), name.pos);
        self.scope.tags.bind(name.symbol, tag);
        tag
    }

    /// The complete type of this scope whose definition C23 lets be repeated (C23 6.7.3.4).
    pub(super) fn repeated_tag(&self, kind: TagKind, name: Option<Name>) -> Option<Tag> {
        let tag = self.scope.tags.get_innermost(name?.symbol)?;
        let data = &self.types.tags[tag];
        (self.cx.options.standard >= Standard::C23 && data.kind == kind && data.is_defined())
            .then_some(tag)
    }

    pub(super) fn redefinition<T>(&mut self, tag: Tag, pos: Pos) -> Checked<T> {
        let (earlier, ty) = (self.types.tags[tag].pos, self.types.tagged(tag));
        self.conflict(pos, format!("redefinition of {}", self.show(ty)), earlier)
    }

    /// The tag that a specifier with braces defines.
    pub(super) fn tag_to_define(
        &mut self,
        kind: TagKind,
        name: Option<Name>,
        pos: Pos,
    ) -> Checked<Tag> {
        let tag = self.tag(kind, name, true, pos)?;
        let pos = name.map_or(pos, |name| name.pos);
        let data = &self.types.tags[tag];
        if data.is_defined() || self.open_tags.contains(&tag) {
            return self.redefinition(tag, pos);
        }
        self.types.begin_definition(tag, pos);
        Ok(tag)
    }

    pub(super) fn record_type(
        &mut self,
        specifier: &RecordSpecifier<'a>,
        stands_alone: bool,
    ) -> Checked<Type> {
        let kind = if specifier.is_union { TagKind::Union } else { TagKind::Struct };
        let settled = self.settled_record(kind, specifier.tag);
        let Some(items) = specifier.members else {
            let tag = match settled {
                Some(tag) => tag,
                None => self.tag(kind, specifier.tag, stands_alone, specifier.pos)?,
            };
            return Ok(self.types.tagged(tag));
        };
        let first_new = Tag(self.types.tags.len() as u32);
        let repeated = self.repeated_tag(kind, specifier.tag);
        let tag = match specifier.tag.filter(|_| repeated.is_some()) {
            Some(name) => self.declare_tag(kind, name),
            None => self.tag_to_define(kind, specifier.tag, specifier.pos)?,
        };
        let (body, attributes) = self.record_body(tag, specifier, items);
        let ty = self.types.tagged(tag);
        if body.size > limits::TYPE_BYTES {
            return self.fail(specifier.pos, format!("{} is too large", self.show(ty)));
        }
        if body.depth > limits::NESTING {
            return self.fail(
                specifier.pos,
                format!("this type is nested more than {} deep", limits::NESTING),
            );
        }
        self.types.tags[tag].record = Some(Rc::new(body));
        self.types.tags[tag].is_transparent = attributes.is_transparent && specifier.is_union;
        if specifier.tag.is_none() {
            return Ok(self.as_defined_before(tag));
        }
        let Some(name) = specifier.tag.filter(|_| tag >= first_new) else { return Ok(ty) };
        self.merge_with_same_definition(name, tag, repeated, settled)
    }

    /// In C23 and in the REPL, a definition that only repeats an earlier one gives the same type.
    /// `repeated` is the one of this scope, which it must match, and `settled` that of an earlier
    /// entry.
    fn merge_with_same_definition(
        &mut self,
        name: Name,
        tag: Tag,
        repeated: Option<Tag>,
        settled: Option<Tag>,
    ) -> Checked<Type> {
        let earlier = self.scope.definitions.get(&name.symbol).map_or(&[][..], Vec::as_slice);
        let latest = earlier.iter().rev().take(MOST_COMPARED).copied();
        let mut candidates = repeated.into_iter().chain(settled).chain(latest);
        match (candidates.find(|&old| self.types.have_same_members(old, tag)), repeated) {
            (same, Some(old)) if same != Some(old) => self.redefinition(old, name.pos),
            (Some(old), _) => {
                self.scope.tags.bind(name.symbol, old);
                Ok(self.types.tagged(old))
            }
            (None, _) => {
                if self.cx.options.standard >= Standard::C23 {
                    self.scope.definitions.entry(name.symbol).or_default().push(tag);
                }
                Ok(self.types.tagged(tag))
            }
        }
    }
}
