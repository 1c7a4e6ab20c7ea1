//! Enum specifiers (C23 6.7.3.3).

use super::{Checked, Checker, Meaning};
use crate::ast::{EnumSpecifier, Enumerator, Name};
use crate::attributes::Attributes;
use crate::options::Standard;
use crate::source::Pos;
use crate::types::{Integer, Tag, TagKind, Type};

impl<'a> Checker<'a, '_> {
    pub(super) fn enum_type(
        &mut self,
        specifier: &EnumSpecifier<'a>,
        stands_alone: bool,
    ) -> Checked<Type> {
        let Some(old) = self
            .repeated_tag(TagKind::Enum, specifier.tag)
            .filter(|_| specifier.enumerators.is_some())
        else {
            return self.declared_enum(specifier, stands_alone);
        };
        let new = self.in_scope(|this| this.declared_enum(specifier, stands_alone))?;
        let contents =
            |tag: Tag| (&self.types.tags[tag].enumerators, self.types.tags[tag].underlying);
        if self.types.tag(new).map(contents) != Some(contents(old)) {
            return self.redefinition(old, specifier.pos);
        }
        Ok(self.types.tagged(old))
    }

    fn declared_enum(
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
                self.warn_if_unavailable(&attributes, pos);
                self.open_tags.push(tag);
                let values =
                    self.enumerators(enumerators, self.types.tags[tag].underlying.map(|_| ty));
                self.open_tags.pop();
                self.complete_enum(tag, &values, &attributes, pos)?;
                return Ok(self.as_defined_before(tag));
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
        for &Enumerator { name, attributes: list, value } in enumerators {
            let mut attributes = Attributes::default();
            self.read_attributes(list, &mut attributes);
            self.warn_if_unavailable(&attributes, name.pos);
            if let Some(Ok((given, its_type))) =
                value.map(|value| self.integer_constant(value, "an enumerator's value"))
            {
                (next, ty) = (given, fixed.unwrap_or(self.types.promoted(its_type)));
            }
            if fixed.is_none() && i32::try_from(next).is_ok() {
                ty = Type::INT;
            }
            let holds = |ty: Type| self.types.integer(ty).is_some_and(|it| it.holds(next));
            if fixed.is_none() && self.cx.options.standard >= Standard::C23 {
                ty = [ty, Type::LONG, Type::ULONG].into_iter().find(|&ty| holds(ty)).unwrap_or(ty);
            }
            if !holds(ty)
                || (fixed.is_none() && !(i64::MIN.into()..=u64::MAX.into()).contains(&next))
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
                self.bind(name, Meaning::Enumerator(next, ty));
            }
            values.push((name, next));
            next = next.wrapping_add(1);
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
        // An enumerator that `int` cannot hold has the enum's own type from here on. In C23, so
        // have all the others then.
        let ty = self.types.tagged(tag);
        let is_large = |&(_, value): &(Name, i128)| i32::try_from(value).is_err();
        let changes_all = self.cx.options.standard >= Standard::C23 && values.iter().any(is_large);
        for &(name, value) in values.iter().filter(|it| changes_all || is_large(it)) {
            self.bind(name, Meaning::Enumerator(value, ty));
        }
        Ok(())
    }
}
