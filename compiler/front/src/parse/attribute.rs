//! Attributes, in GNU's spelling and in C23's.

use super::{List, Parsed, Parser};
use crate::ast::{Attribute, Expr, ExprKind, without_underscores};
use crate::diagnostics::Warning;
use crate::names::Keyword;
use crate::token::Kind;

/// The attributes whose arguments matter. Those of the others need not even be expressions.
const WITH_ARGUMENTS: [&str; 21] = [
    "target",
    "export_name",
    "import_name",
    "alias",
    "copy",
    "error",
    "ifunc",
    "symver",
    "tls_model",
    "warning",
    "aligned",
    "cleanup",
    "constructor",
    "destructor",
    "format",
    "mode",
    "optimize",
    "section",
    "vector_size",
    "visibility",
    "weakref",
];

impl<'a> Parser<'a, '_> {
    pub(super) fn at_standard_attribute(&self) -> bool {
        self.at(Kind::OpenBracket) && self.peek_at(1).kind == Kind::OpenBracket
    }

    pub(super) fn at_attribute(&self) -> bool {
        self.at_standard_attribute() || self.keyword() == Some(Keyword::Attribute)
    }

    /// Appends the attributes that come next, if any.
    #[inline]
    pub(super) fn attributes(&mut self, into: &mut List<'a, Attribute<'a>>) -> Parsed<()> {
        while self.at_attribute() {
            self.attribute_specifier(into)?;
        }
        Ok(())
    }

    pub(super) fn attribute_list(&mut self) -> Parsed<&'a [Attribute<'a>]> {
        let mut attributes = self.list();
        self.attributes(&mut attributes)?;
        Ok(attributes.into_bump_slice())
    }

    /// Reads the attributes of a statement. None has an effect, but `musttail` would need one.
    pub(super) fn statement_attributes(&mut self) -> Parsed<()> {
        for Attribute { name, .. } in self.attribute_list()? {
            if without_underscores(&self.cx.names.text(name.symbol)) == "musttail" {
                let message = "attribute 'musttail' is not supported, and is ignored";
                self.cx.warn(Warning::Unsupported, name.pos, message);
            }
        }
        Ok(())
    }

    /// How many tokens ahead the first token after any attributes, from `distance` on, is.
    pub(super) fn past_attributes(&self, mut distance: usize) -> usize {
        loop {
            if self.keyword_at(distance) == Some(Keyword::Attribute) {
                distance = self.past_brackets(distance + 1);
            } else if [distance, distance + 1].map(|at| self.peek_at(at).kind)
                == [Kind::OpenBracket; 2]
            {
                distance = self.past_brackets(distance);
            } else {
                return distance;
            }
        }
    }

    /// The distance of the token after the bracket that closes the one at `distance`.
    pub(super) fn past_brackets(&self, mut distance: usize) -> usize {
        let mut depth = 0;
        loop {
            match self.peek_at(distance).kind {
                Kind::OpenParen | Kind::OpenBracket => depth += 1,
                Kind::CloseParen | Kind::CloseBracket => depth -= 1,
                Kind::End => return distance,
                _ => {}
            }
            distance += 1;
            if depth <= 0 {
                return distance;
            }
        }
    }

    fn attribute_specifier(&mut self, into: &mut List<'a, Attribute<'a>>) -> Parsed<()> {
        let is_gnu = self.eat_keyword(Keyword::Attribute);
        let (open, close) = if is_gnu {
            (Kind::OpenParen, Kind::CloseParen)
        } else {
            (Kind::OpenBracket, Kind::CloseBracket)
        };
        self.expect(open)?;
        self.expect(open)?;
        loop {
            if self.at(Kind::Identifier) {
                into.extend(self.attribute()?);
            }
            if !self.eat(Kind::Comma) {
                self.expect(close)?;
                return self.expect(close).map(drop);
            }
        }
    }

    /// Gives `None` for another vendor's attribute.
    fn attribute(&mut self) -> Parsed<Option<Attribute<'a>>> {
        let mut name = self.take_name();
        let mut is_ours = true;
        if self.eat(Kind::Colon) {
            self.expect(Kind::Colon)?;
            is_ours = without_underscores(&self.cx.names.text(name.symbol)) == "gnu";
            name = if self.at(Kind::Identifier) {
                self.take_name()
            } else {
                self.expected("an attribute's name")?
            };
        }
        let mut arguments: &[Expr] = &[];
        if self.at(Kind::OpenParen) {
            let is_read = is_ours
                && WITH_ARGUMENTS.contains(&without_underscores(&self.cx.names.text(name.symbol)));
            if is_read && self.peek_at(1).kind != Kind::CloseParen {
                arguments = self.parenthesized(|this| this.separated(Self::attribute_argument))?;
            } else {
                self.cursor.token += self.past_brackets(0);
            }
        }
        if !is_ours {
            let message =
                format!("another vendor's attribute '{}' is ignored", self.cx.text(name.symbol));
            self.cx.warn(Warning::Unsupported, name.pos, message);
            return Ok(None);
        }
        Ok(Some(Attribute { name, arguments, is_on_pointee: false }))
    }

    fn attribute_argument(&mut self) -> Parsed<Expr<'a>> {
        if self.at(Kind::Identifier)
            && matches!(self.peek_at(1).kind, Kind::Comma | Kind::CloseParen)
        {
            let name = self.take_name();
            return Ok(Expr { pos: name.pos, kind: ExprKind::Name(name.symbol) });
        }
        self.assignment()
    }
}
