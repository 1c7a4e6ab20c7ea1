//! Tags, and struct and union specifiers (C17 6.7.2.1, 6.7.2.3).

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::specifiers::Base;
use super::{Checked, Checker};
use crate::ast::{MemberDeclarator, MemberItem, Name, RecordSpecifier, Specifiers, TypeSpecifier};
use crate::attributes::Attributes;
use crate::diagnostics::Warning;
use crate::limits;
use crate::names::Symbol;
use crate::options::Standard;
use crate::source::Pos;
use crate::types::{Length, Member, Qualifiers, Record, RecordBody, Tag, TagKind, Type};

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
            self.is_at_file_scope()
                && data.kind == kind
                && data.record.is_none()
                && data.enumerators.is_none()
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
        let is_complete = data.record.is_some() || data.enumerators.is_some();
        (self.cx.options.standard >= Standard::C23 && data.kind == kind && is_complete)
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
        let (tag, pos) = (self.tag(kind, name, true, pos)?, name.map_or(pos, |name| name.pos));
        let data = &self.types.tags[tag];
        if data.record.is_some() || data.enumerators.is_some() || self.open_tags.contains(&tag) {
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
            let tag = settled
                .map_or_else(|| self.tag(kind, specifier.tag, stands_alone, specifier.pos), Ok)?;
            return Ok(self.types.tagged(tag));
        };
        let (first_new, repeated) =
            (Tag(self.types.tags.len() as u32), self.repeated_tag(kind, specifier.tag));
        let tag = match specifier.tag.filter(|_| repeated.is_some()) {
            Some(name) => self.declare_tag(kind, name),
            None => self.tag_to_define(kind, specifier.tag, specifier.pos)?,
        };
        let ((body, attributes), ty) =
            (self.record_body(tag, specifier, items), self.types.tagged(tag));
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
        // In C23 and in the REPL, a definition that only repeats an earlier one gives the same
        // type.
        let earlier = self
            .scope
            .definitions
            .get(&name.symbol)
            .into_iter()
            .flatten()
            .rev()
            .take(MOST_COMPARED);
        let mut candidates = repeated.into_iter().chain(settled).chain(earlier.copied());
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
                Ok(ty)
            }
        }
    }

    fn record_body(
        &mut self,
        tag: Tag,
        specifier: &RecordSpecifier<'a>,
        items: &[MemberItem<'a>],
    ) -> (RecordBody, Attributes) {
        let (mut attributes, mut members) = (Attributes::default(), Vec::new());
        self.open_tags.push(tag);
        for item in items {
            _ = match item {
                MemberItem::StaticAssert(assertion) => self.static_assertion(assertion),
                MemberItem::Members(specifiers, declarators) => {
                    self.members(specifiers, declarators, &mut members)
                }
            };
        }
        self.open_tags.pop();
        self.read_attributes(specifier.attributes, &mut attributes);
        for member in &mut members {
            member.is_packed |= attributes.is_packed;
        }
        self.check_flexible_member(&members, specifier.is_union);
        let by_name = self.index_members(&members);
        let record = Record {
            members,
            is_union: specifier.is_union,
            align: attributes.align,
            pack: specifier.pack,
        };
        let mut body = self.types.lay_out(&record, by_name);
        if record.members.iter().any(|member| self.types.has_variable_size(member.ty)) {
            body.variable = self.lay_out_at_run_time(&mut body, specifier.pos).ok();
        }
        (body, attributes)
    }

    fn members(
        &mut self,
        specifiers: &Specifiers<'a>,
        declarators: &[MemberDeclarator<'a>],
        into: &mut Vec<Member>,
    ) -> Checked<()> {
        self.forbid_storage(specifiers, None, "a member")?;
        let base = self.base(specifiers, false)?;
        for declarator in declarators {
            into.extend(self.member_declaration(&base, declarator).ok());
        }
        if declarators.is_empty() {
            into.extend(self.anonymous_member(specifiers, &base)?);
        }
        Ok(())
    }

    /// The member that a declaration without a declarator gives, if any.
    fn anonymous_member(
        &mut self,
        specifiers: &Specifiers<'a>,
        base: &Base,
    ) -> Checked<Option<Member>> {
        let (ty, pos) = (base.ty, specifiers.pos);
        let is_untagged =
            matches!(specifiers.types, [TypeSpecifier::Record(RecordSpecifier { tag: None, .. })]);
        let is_member = is_untagged || (self.cx.options.ms_extensions && self.types.is_record(ty));
        if !is_member {
            self.cx.warn(Warning::Nonstandard, pos, "this declaration declares no member");
            return Ok(None);
        }
        if !self.types.is_complete(ty) {
            return self.fail(pos, format!("this member has incomplete type {}", self.show(ty)));
        }
        // As in gcc, attributes before the keyword have no declarator to apply to.
        Ok(Some(Member { name: None, pos, ty, width: None, align: base.alignas, is_packed: false }))
    }

    fn member_declaration(
        &mut self,
        base: &Base,
        member: &MemberDeclarator<'a>,
    ) -> Checked<Member> {
        let (name, pos) = (member.declarator.name, member.declarator.pos);
        let (ty, attributes) = self.object_type(base, &member.declarator)?;
        let what = |this: &Self| {
            name.map_or("an unnamed bit-field".to_owned(), |name| {
                format!("member {}", this.quote(name))
            })
        };
        if self.types.is_function(ty) {
            return self.fail(pos, format!("{} is declared as a function", what(self)));
        }
        if self.types.is_variably_modified(ty) && self.function.is_none() {
            return self
                .fail(pos, format!("{} has a variable size outside a function", what(self)));
        }
        if !self.types.is_complete(ty) && !self.types.is_array(ty) {
            return self.fail(pos, format!("{} has incomplete type {}", what(self), self.show(ty)));
        }
        let mut result = Member {
            name,
            pos,
            ty,
            width: None,
            align: attributes.align,
            is_packed: attributes.is_packed,
        };
        let Some(width) = member.width else { return Ok(result) };
        let Some(integer) = self.types.integer(ty).filter(|_| !ty.has(Qualifiers::ATOMIC)) else {
            return self.fail(pos, format!("a bit-field cannot have type {}", self.show(ty)));
        };
        result.width = match self.integer_constant(width, "the width of a bit-field")?.0 {
            _ if base.alignas.is_some() => {
                return self.fail(pos, "'_Alignas' cannot apply to a bit-field");
            }
            ..0 => return self.fail(width.pos, format!("{} has a negative width", what(self))),
            0 if name.is_some() => {
                return self.fail(
                    width.pos,
                    format!("{} has a name, so its width cannot be zero", what(self)),
                );
            }
            bits if bits > integer.bits.into() => {
                return self.fail(
                    width.pos,
                    format!("{} is wider than its type {}", what(self), self.show(ty)),
                );
            }
            bits => Some(bits as u32),
        };
        Ok(result)
    }

    /// C17 6.7.2.1p3.
    fn check_flexible_member(&mut self, members: &[Member], is_union: bool) {
        for (index, member) in members.iter().enumerate() {
            let problem = match self.types.array(member.ty) {
                Some((_, Length::Unknown)) if is_union => "cannot be in a union",
                Some((_, Length::Unknown)) if index + 1 < members.len() => {
                    "must be the last member"
                }
                Some((_, Length::Unknown))
                    if members[..index]
                        .iter()
                        .all(|it| it.name.is_none() && it.width.is_some()) =>
                {
                    "needs a named member before it"
                }
                _ => continue,
            };
            self.cx.error(member.pos, format!("a flexible array member {problem}"));
        }
    }

    fn index_members(&mut self, members: &[Member]) -> FxHashMap<Symbol, (u32, Pos)> {
        let mut by_name = FxHashMap::with_capacity_and_hasher(members.len(), Default::default());
        for (member, index) in members.iter().zip(0..) {
            let inner = self.types.record(member.ty).filter(|_| member.name.is_none()).cloned();
            let inner_names =
                inner.iter().flat_map(|body| &body.by_name).map(|(&name, &(_, pos))| (name, pos));
            for (name, pos) in inner_names.chain(member.name.map(|name| (name, member.pos))) {
                if let Some((_, earlier)) = by_name.insert(name, (index, pos)) {
                    _ = self.conflict::<()>(
                        pos,
                        format!("duplicate member {}", self.quote(name)),
                        earlier,
                    );
                }
            }
        }
        by_name
    }
}
