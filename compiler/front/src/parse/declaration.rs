//! Declarations, function definitions and initializers (C17 6.7, 6.9).

use super::declarator::Naming;
use super::{NameKind, Parsed, Parser};
use crate::ast::{
    Declaration, Declarator, Derivation, Designator, Expr, ExprKind, FunctionDefinition,
    InitDeclarator, Initializer, InitializerItem, InitializerList, Item, Parameters, Specifiers,
    StaticAssert, Storage,
};
use crate::names::Keyword;
use crate::token::Kind;

impl<'a> Parser<'a, '_> {
    pub(super) fn external_declaration(&mut self) -> Parsed<Item<'a>> {
        while self.eat_keyword(Keyword::Extension) {}
        if self.eat_keyword(Keyword::Asm) {
            let text = self.parenthesized(Self::strings)?;
            return self.expect_semicolon().map(|()| Item::Asm(text));
        }
        let has_implicit_int = self.at_name() || self.at(Kind::Star) || self.at(Kind::OpenParen);
        if !self.at_declaration() && !self.at_attribute() && !has_implicit_int {
            return self.expected("a declaration");
        }
        self.declaration(true)
    }

    /// Whether a declaration, rather than a statement, comes next.
    pub(super) fn at_declaration(&self) -> bool {
        let mut first = self.past_attributes(0);
        while self.keyword_at(first) == Some(Keyword::Extension) {
            first += 1;
        }
        let is_label =
            self.peek_at(first + 1).kind == Kind::Colon && self.keyword_at(first).is_none();
        (self.starts_specifiers(first) && !is_label)
            || self.keyword_at(first) == Some(Keyword::StaticAssert)
            || self.at_unknown_type()
    }

    pub(super) fn declaration(&mut self, may_define_function: bool) -> Parsed<Item<'a>> {
        while self.eat_keyword(Keyword::Extension) {}
        if self.keyword() == Some(Keyword::StaticAssert) {
            return self.static_assertion().map(Item::StaticAssert);
        }
        let specifiers = self.specifiers()?;
        let mut declarators = self.list();
        // After `struct s { … }`, a type on a later line begins the next declaration.
        let lacks_declarator =
            self.at(Kind::Semicolon) || (self.keyword().is_some() && !self.at_name());
        while !lacks_declarator && (declarators.is_empty() || self.eat(Kind::Comma)) {
            let declarator = self.declarator(Naming::Required)?;
            self.declare(&declarator, &specifiers);
            if declarators.is_empty() && self.at_function_body(&declarator) {
                if !may_define_function {
                    return self.fail(declarator.pos, "a function cannot be defined here");
                }
                return self.in_scope(|this| this.function_definition(specifiers, declarator));
            }
            declarators.push(self.init_declarator(declarator)?);
        }
        self.expect_semicolon()?;
        Ok(Item::Declaration(
            self.alloc(Declaration { specifiers, declarators: declarators.into_bump_slice() }),
        ))
    }

    fn declare(&mut self, declarator: &Declarator, specifiers: &Specifiers) {
        let kind = if specifiers.storage == Some(Storage::Typedef) {
            NameKind::Typedef
        } else {
            NameKind::Other
        };
        if let Some(name) = declarator.name {
            self.state.names.bind(name, kind);
        }
    }

    fn at_function_body(&self, declarator: &Declarator) -> bool {
        match declarator.derivations.first() {
            Some(Derivation::Function(Parameters::Names([_, ..]))) if self.starts_specifiers(0) => {
                true
            }
            Some(Derivation::Function(_)) => self.at(Kind::OpenBrace),
            _ => false,
        }
    }

    fn function_definition(
        &mut self,
        specifiers: Specifiers<'a>,
        declarator: Declarator<'a>,
    ) -> Parsed<Item<'a>> {
        match declarator.derivations[0] {
            Derivation::Function(Parameters::Prototype { parameters, .. }) => {
                for parameter in parameters {
                    self.declare(&parameter.declarator, &parameter.specifiers);
                }
            }
            Derivation::Function(Parameters::Names(names)) => {
                for name in names {
                    self.state.names.bind(name.symbol, NameKind::Other);
                }
            }
            _ => {}
        }
        let mut old_parameters = self.list();
        while self.starts_specifiers(0) {
            if let Item::Declaration(declaration) = self.declaration(false)? {
                old_parameters.push(*declaration);
            }
        }
        let body = self.block()?;
        let old_parameters = old_parameters.into_bump_slice();
        Ok(Item::Function(self.alloc(FunctionDefinition {
            specifiers,
            declarator,
            old_parameters,
            body,
        })))
    }

    fn init_declarator(&mut self, mut declarator: Declarator<'a>) -> Parsed<InitDeclarator<'a>> {
        let asm_label =
            if self.eat_keyword(Keyword::Asm) { self.parenthesized(Self::strings)? } else { &[] };
        self.trailing_attributes(&mut declarator)?;
        let initializer = if self.eat(Kind::Eq) { Some(self.initializer()?) } else { None };
        Ok(InitDeclarator { declarator, asm_label, initializer })
    }

    pub(super) fn static_assertion(&mut self) -> Parsed<&'a StaticAssert<'a>> {
        let pos = self.advance().pos;
        let assertion = self.parenthesized(|this| {
            let condition = *this.constant()?;
            let message = if this.eat(Kind::Comma) { this.strings()? } else { &[] };
            Ok(StaticAssert { pos, condition, message })
        })?;
        self.expect_semicolon()?;
        Ok(self.alloc(assertion))
    }

    fn initializer(&mut self) -> Parsed<Initializer<'a>> {
        if self.at(Kind::OpenBrace) {
            self.initializer_list().map(Initializer::List)
        } else {
            self.assignment().map(Initializer::Expr)
        }
    }

    pub(super) fn initializer_list(&mut self) -> Parsed<&'a InitializerList<'a>> {
        let pos = self.peek().pos;
        let items = self.braced_list(Self::initializer_item)?;
        Ok(self.alloc(InitializerList { pos, items }))
    }

    fn initializer_item(&mut self) -> Parsed<InitializerItem<'a>> {
        if self.at(Kind::Embedded) {
            let token = self.advance();
            let value =
                Initializer::Expr(Expr { pos: token.pos, kind: ExprKind::Embedded(token.text) });
            return Ok(InitializerItem { designators: &[], value });
        }
        // GNU C's older forms are `member: value` and `[index] value`.
        if self.at(Kind::Identifier) && self.peek_at(1).kind == Kind::Colon {
            let designators = self.arena.alloc([Designator::Member(self.name()?)]);
            self.advance();
            return Ok(InitializerItem { designators, value: self.initializer()? });
        }
        let designators = self.designators(None)?;
        match designators {
            [] => {}
            [Designator::Index(..)] => _ = self.eat(Kind::Eq),
            _ => _ = self.expect(Kind::Eq)?,
        }
        Ok(InitializerItem { designators, value: self.initializer()? })
    }

    /// Any run of `.member` and `[index]`, after `first`.
    pub(super) fn designators(
        &mut self,
        first: Option<Designator<'a>>,
    ) -> Parsed<&'a [Designator<'a>]> {
        let mut designators = self.list();
        designators.extend(first);
        loop {
            if self.eat(Kind::Dot) {
                designators.push(Designator::Member(self.name()?));
            } else if self.eat(Kind::OpenBracket) {
                let first = self.nested(Self::constant)?;
                let last = if self.eat(Kind::Ellipsis) {
                    Some(self.nested(Self::constant)?)
                } else {
                    None
                };
                self.expect(Kind::CloseBracket)?;
                designators.push(Designator::Index(first, last));
            } else {
                return Ok(designators.into_bump_slice());
            }
        }
    }
}
