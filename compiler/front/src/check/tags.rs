//! Struct, union and enum specifiers (C17 6.7.2.1 to 6.7.2.3).

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::specifiers::Base;
use super::{Checked, Checker, Meaning};
use crate::ast::{
    EnumSpecifier, Enumerator, MemberDeclarator, MemberItem, Name, RecordSpecifier, Specifiers,
    TypeSpecifier,
};
use crate::attributes::Attributes;
use crate::diagnostics::Warning;
use crate::limits;
use crate::names::Symbol;
use crate::source::Pos;
use crate::types::{Integer, Length, Member, Qualifiers, Record, RecordBody, Tag, TagKind, Type};

impl<'a> Checker<'a, '_> {
    /// The tag that a specifier refers to. One that `declares` it looks in the innermost scope
    /// only.
    fn tag(&mut self, kind: TagKind, name: Option<Name>, declares: bool, pos: Pos) -> Checked<Tag> {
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
        let tag = self.types.new_tag(kind, Some(name.symbol), name.pos);
        self.scope.tags.bind(name.symbol, tag);
        Ok(tag)
    }

    /// The tag that a specifier with braces defines.
    fn tag_to_define(&mut self, kind: TagKind, name: Option<Name>, pos: Pos) -> Checked<Tag> {
        let (tag, pos) = (self.tag(kind, name, true, pos)?, name.map_or(pos, |name| name.pos));
        let data = &self.types.tags[tag];
        if data.record.is_some() || data.enumerators.is_some() || self.open_tags.contains(&tag) {
            let (earlier, ty) = (data.pos, self.types.tagged(tag));
            return self.conflict(pos, format!("redefinition of {}", self.show(ty)), earlier);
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
        if let Some(tag) = settled.filter(|&tag| self.repeats_record(tag, specifier, items)) {
            return Ok(self.types.tagged(tag));
        }
        let tag = self.tag_to_define(kind, specifier.tag, specifier.pos)?;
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
        Ok(ty)
    }

    pub(super) fn record_body(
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

    pub(super) fn enum_type(
        &mut self,
        specifier: &EnumSpecifier<'a>,
        stands_alone: bool,
    ) -> Checked<Type> {
        let pos = specifier.pos;
        let tag = match specifier.enumerators {
            Some(_) => self.tag_to_define(TagKind::Enum, specifier.tag, pos)?,
            None => self.tag(
                TagKind::Enum,
                specifier.tag,
                stands_alone && specifier.fixed_type.is_some(),
                pos,
            )?,
        };
        let ty = self.types.tagged(tag);
        if let Some(specifiers) = &specifier.fixed_type {
            let fixed = self.base(specifiers, false)?.ty.unqualified();
            if !self.types.is_integer(fixed) || self.types.tag(fixed).is_some() {
                return self.fail(
                    specifiers.pos,
                    format!("an enum cannot be based on {}", self.show(fixed)),
                );
            }
            if *self.types.tags[tag].underlying.get_or_insert(fixed) != fixed {
                return self.fail(
                    specifiers.pos,
                    format!("{} was declared with another underlying type", self.show(ty)),
                );
            }
        }
        match specifier.enumerators {
            None => {}
            Some([]) => return self.fail(pos, "an enum needs at least one enumerator"),
            Some(enumerators) => {
                let mut attributes = Attributes::default();
                self.read_attributes(specifier.attributes, &mut attributes);
                self.open_tags.push(tag);
                let values =
                    self.enumerators(enumerators, self.types.tags[tag].underlying.map(|_| ty));
                self.open_tags.pop();
                self.complete_enum(tag, &values, &attributes, pos)?;
            }
        }
        Ok(ty)
    }

    /// `fixed` is the enum itself, if it has a fixed underlying type.
    fn enumerators(
        &mut self,
        enumerators: &[Enumerator<'a>],
        fixed: Option<Type>,
    ) -> Vec<(Name, i128)> {
        let (mut next, mut ty) = (0, fixed.unwrap_or(Type::INT));
        let mut values = Vec::with_capacity(enumerators.len());
        for &Enumerator { name, value } in enumerators {
            if let Some(Ok((given, its_type))) =
                value.map(|value| self.integer_constant(value, "an enumerator's value"))
            {
                (next, ty) = (given, fixed.unwrap_or(self.types.promoted(its_type)));
            }
            if fixed.is_none() && i32::try_from(next).is_ok() {
                ty = Type::INT;
            }
            if !self.types.integer(ty).is_some_and(|it| it.holds(next))
                || !(i64::MIN.into()..=u64::MAX.into()).contains(&next)
            {
                let message = format!(
                    "the value of {} is too large for {}",
                    self.quote(name.symbol),
                    self.show(self.types.underlying(ty))
                );
                self.cx.error(name.pos, message);
                next = 0;
            }
            if self.forbid_redeclaration(name).is_ok() {
                self.bind(name, Meaning::Enumerator(next as i64, ty));
            }
            values.push((name, next));
            next += 1;
        }
        values
    }

    fn complete_enum(
        &mut self,
        tag: Tag,
        values: &[(Name, i128)],
        attributes: &Attributes,
        pos: Pos,
    ) -> Checked<()> {
        self.types.tags[tag].enumerators =
            Some(values.iter().map(|(name, value)| (name.symbol, *value)).collect());
        if self.types.tags[tag].underlying.is_some() {
            return Ok(());
        }
        let is_signed = values.iter().any(|&(_, value)| value < 0);
        let narrowest = if attributes.is_packed || self.cx.options.short_enums { 8 } else { 32 };
        let holds_all = |&bits: &u8| {
            values.iter().all(|&(_, value)| Integer::of_width(bits, is_signed).holds(value))
        };
        let bits =
            [8, 16, 32].into_iter().filter(|&bits| bits >= narrowest).find(holds_all).unwrap_or(64);
        let underlying = self.types.integer_of_width(bits, is_signed);
        let underlying = self.apply_type_attributes(
            underlying,
            &Attributes { mode: attributes.mode, ..Attributes::default() },
            pos,
        )?;
        self.types.tags[tag].underlying = Some(underlying);
        // An enumerator that `int` cannot hold has the enum's own type from here on.
        let ty = self.types.tagged(tag);
        for &(name, value) in values.iter().filter(|&&(_, value)| i32::try_from(value).is_err()) {
            self.bind(name, Meaning::Enumerator(value as i64, ty));
        }
        Ok(())
    }
}
