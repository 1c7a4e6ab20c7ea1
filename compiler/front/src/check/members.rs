//! The members of a struct or union (C17 6.7.2.1).

use rustc_hash::FxHashMap;

use super::specifiers::Base;
use super::{Checked, Checker};
use crate::ast::{MemberDeclarator, MemberItem, RecordSpecifier, Specifiers, TypeSpecifier};
use crate::attributes::Attributes;
use crate::diagnostics::Warning;
use crate::names::Symbol;
use crate::source::Pos;
use crate::types::{Length, Member, Qualifiers, Record, RecordBody, Tag};

impl<'a> Checker<'a, '_> {
    pub(super) fn record_body(
        &mut self,
        tag: Tag,
        specifier: &RecordSpecifier<'a>,
        items: &[MemberItem<'a>],
    ) -> (RecordBody, Attributes) {
        let mut attributes = Attributes::default();
        let mut members = Vec::new();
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
        self.warn_if_unavailable(&attributes, specifier.pos);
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
        self.warn_if_unavailable(&attributes, pos);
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
