//! Declarators, parameter lists and type names (C17 6.7.6, 6.7.7).

use super::specifiers::qualifier_of;
use super::{List, NESTING_COST, NameKind, Parsed, Parser};
use crate::ast::{
    ArrayLength, Attribute, Declarator, Derivation, Parameters, Qualifiers, TypeName,
};
use crate::names::Keyword;
use crate::token::Kind;

/// Whether a declarator has a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Required,
    Optional,
    Absent,
}

/// A declarator that is being read.
struct Partial<'a> {
    head: Declarator<'a>,
    derivations: List<'a, Derivation<'a>>,
    attributes: List<'a, Attribute<'a>>,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn type_name(&mut self) -> Parsed<&'a TypeName<'a>> {
        if !self.starts_specifiers(0) && !self.at_name() {
            return self.expected("a type");
        }
        let specifiers = self.specifiers()?;
        if specifiers.types.is_empty() && self.at_name() {
            let name = self.peek();
            return self.fail(name.pos, format!("unknown type name '{}'", self.cx.text(name.text)));
        }
        let declarator = self.declarator(Naming::Absent)?;
        Ok(self.alloc(TypeName { specifiers, declarator }))
    }

    pub(super) fn declarator(&mut self, naming: Naming) -> Parsed<Declarator<'a>> {
        let head =
            Declarator { pos: self.peek().pos, name: None, derivations: &[], attributes: &[] };
        let mut partial = Partial { head, derivations: self.list(), attributes: self.list() };
        self.attributes(&mut partial.attributes)?;
        self.declarator_level(naming, &mut partial)?;
        let Partial { head, derivations, attributes } = partial;
        Ok(Declarator {
            derivations: derivations.into_bump_slice(),
            attributes: attributes.into_bump_slice(),
            ..head
        })
    }

    pub(super) fn trailing_attributes(&mut self, declarator: &mut Declarator<'a>) -> Parsed<()> {
        if self.at_attribute() {
            let mut attributes =
                List::from_iter_in(declarator.attributes.iter().copied(), self.arena);
            self.attributes(&mut attributes)?;
            declarator.attributes = attributes.into_bump_slice();
        }
        Ok(())
    }

    fn declarator_level(&mut self, naming: Naming, partial: &mut Partial<'a>) -> Parsed<()> {
        if self.eat(Kind::Star) {
            let start = partial.attributes.len();
            let qualifiers = self.qualifier_list(&mut partial.attributes)?;
            self.mark_if_on_pointee(&mut partial.attributes[start..]);
            self.nested(|this| this.declarator_level(naming, partial))?;
            return self.derive(partial, Derivation::Pointer(qualifiers));
        }
        if naming != Naming::Absent && self.at_name() {
            let name = self.take_name();
            partial.head.name = Some(name.symbol);
            partial.head.pos = name.pos;
        } else if self.at(Kind::OpenParen)
            && (naming == Naming::Required || !self.at_parameter_list())
        {
            self.parenthesized(|this| {
                let start = partial.attributes.len();
                this.attributes(&mut partial.attributes)?;
                this.mark_if_on_pointee(&mut partial.attributes[start..]);
                this.declarator_level(naming, partial)
            })?;
        } else if naming == Naming::Required {
            return self.expected("a name to declare");
        }
        loop {
            self.attributes(&mut partial.attributes)?;
            let derivation = match self.peek().kind {
                Kind::OpenBracket => self.array_suffix()?,
                Kind::OpenParen => Derivation::Function(
                    self.parenthesized(|this| this.in_scope(Self::parameters))?,
                ),
                _ => return Ok(()),
            };
            self.derive(partial, derivation)?;
        }
    }

    fn mark_if_on_pointee(&self, just_read: &mut [Attribute<'a>]) {
        for attribute in just_read.iter_mut() {
            attribute.is_on_pointee = self.at(Kind::Star);
        }
    }

    fn derive(&mut self, partial: &mut Partial<'a>, derivation: Derivation<'a>) -> Parsed<()> {
        partial.derivations.push(derivation);
        self.reach(partial.derivations.len() as u32 * NESTING_COST, NESTING_COST)
    }

    /// Whether the `(` that comes next begins parameters, rather than a declarator in parentheses.
    fn at_parameter_list(&self) -> bool {
        let first = self.past_attributes(1);
        self.starts_specifiers(first)
            || matches!(self.peek_at(first).kind, Kind::CloseParen | Kind::Ellipsis)
    }

    fn qualifier_list(&mut self, attributes: &mut List<'a, Attribute<'a>>) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::NONE;
        loop {
            self.attributes(attributes)?;
            let Some(qualifier) = self.keyword().and_then(qualifier_of) else {
                return Ok(qualifiers);
            };
            qualifiers = qualifiers.with(qualifier);
            self.advance();
        }
    }

    fn array_suffix(&mut self) -> Parsed<Derivation<'a>> {
        self.advance();
        let mut ignored = self.list();
        let before = self.qualifier_list(&mut ignored)?;
        let is_static = self.eat_keyword(Keyword::Static);
        let qualifiers = before.with(self.qualifier_list(&mut ignored)?);
        let length = if self.at(Kind::CloseBracket) && !is_static {
            ArrayLength::Unknown
        } else if self.peek_at(1).kind == Kind::CloseBracket && !is_static && self.eat(Kind::Star) {
            ArrayLength::Unspecified
        } else {
            let length = self.nested(Self::assignment)?;
            ArrayLength::Given(self.alloc(length))
        };
        self.expect(Kind::CloseBracket)?;
        Ok(Derivation::Array { length, qualifiers, is_static })
    }

    fn parameters(&mut self) -> Parsed<Parameters<'a>> {
        if self.peek_at(self.past_attributes(0)).kind == Kind::CloseParen {
            self.attribute_list()?;
            return Ok(Parameters::Names(&[]));
        }
        if self.at_name()
            && !self.starts_specifiers(0)
            && matches!(self.peek_at(1).kind, Kind::Comma | Kind::CloseParen)
        {
            return self.separated(Self::name).map(Parameters::Names);
        }
        let (mut forward, mut parameters) = (self.list(), self.list());
        loop {
            let is_variadic = self.eat(Kind::Ellipsis);
            if !is_variadic {
                parameters.push(self.parameter()?);
            }
            if !is_variadic && self.at(Kind::Semicolon) && self.starts_specifiers(1) {
                self.advance();
                forward.append(&mut parameters);
            } else if is_variadic || !self.eat(Kind::Comma) {
                return Ok(Parameters::Prototype {
                    forward: forward.into_bump_slice(),
                    parameters: parameters.into_bump_slice(),
                    is_variadic,
                });
            }
        }
    }

    fn parameter(&mut self) -> Parsed<TypeName<'a>> {
        if !self.starts_specifiers(0) && !self.at_unknown_type() && !self.at_attribute() {
            return self.expected("the type of a parameter");
        }
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(Naming::Optional)?;
        if let Some(name) = declarator.name {
            self.state.names.bind(name, NameKind::Other);
        }
        Ok(TypeName { specifiers, declarator })
    }
}
