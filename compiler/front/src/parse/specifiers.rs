//! Declaration specifiers, with struct, union and enum bodies (C17 6.7.1 to 6.7.5).

use super::declarator::Naming;
use super::{Failed, NameKind, Parsed, Parser};
use crate::ast::{
    Declarator, EnumSpecifier, Enumerator, MemberDeclarator, MemberItem, Operand, Qualifiers,
    RecordSpecifier, Specifiers, Storage, TypeSpecifier,
};
use crate::names::Keyword;
use crate::token::Kind;

pub fn qualifier_of(keyword: Keyword) -> Option<Qualifiers> {
    match keyword {
        Keyword::Const => Some(Qualifiers::CONST),
        Keyword::Volatile => Some(Qualifiers::VOLATILE),
        Keyword::Restrict => Some(Qualifiers::RESTRICT),
        Keyword::Atomic => Some(Qualifiers::ATOMIC),
        _ => None,
    }
}

fn storage_of(keyword: Keyword) -> Option<Storage> {
    match keyword {
        Keyword::Typedef => Some(Storage::Typedef),
        Keyword::Extern => Some(Storage::Extern),
        Keyword::Static => Some(Storage::Static),
        Keyword::Auto => Some(Storage::Auto),
        Keyword::Register => Some(Storage::Register),
        _ => None,
    }
}

fn is_basic_type(keyword: Keyword) -> bool {
    use Keyword::*;
    matches!(
        keyword,
        Void | Bool
            | Char
            | Short
            | Int
            | Long
            | Int128
            | Float
            | Double
            | Signed
            | Unsigned
            | Complex
            | AutoType
    )
}

fn is_specifier(keyword: Keyword) -> bool {
    use Keyword::*;
    is_basic_type(keyword)
        || qualifier_of(keyword).is_some()
        || storage_of(keyword).is_some()
        || matches!(
            keyword,
            Struct | Union | Enum | Typeof | TypeofUnqual | Alignas | Attribute | Unsupported
        )
        || matches!(keyword, BitInt | Inline | Noreturn | ThreadLocal | Constexpr)
}

impl<'a> Parser<'a, '_> {
    /// Whether the token `distance` ahead begins specifiers.
    pub(super) fn starts_specifiers(&self, distance: usize) -> bool {
        match self.keyword_at(distance) {
            Some(keyword) => is_specifier(keyword),
            None => self.is_typedef(self.peek_at(distance)),
        }
    }

    /// Whether the next token is an undeclared name that is used as a type: `T x`, `T *x`, or
    /// `T const`.
    pub(super) fn at_unknown_type(&self) -> bool {
        if !self.at_name()
            || self.keyword().is_some()
            || self.state.names.get(self.peek().text).is_some()
        {
            return false;
        }
        match self.keyword_at(1) {
            Some(keyword) => qualifier_of(keyword).is_some(),
            None => matches!(self.peek_at(1).kind, Kind::Identifier | Kind::Star),
        }
    }

    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers<'a>> {
        let mut result = Specifiers { pos: self.peek().pos, ..Specifiers::default() };
        let (mut types, mut alignments, mut attributes) = (self.list(), self.list(), self.list());
        loop {
            self.attributes(&mut attributes)?;
            let before_paren = self.peek_at(1).kind == Kind::OpenParen;
            match self.keyword() {
                Some(Keyword::Typeof | Keyword::TypeofUnqual | Keyword::Alignas)
                    if !types.is_empty() && self.at_function_name() =>
                {
                    break;
                }
                Some(Keyword::Alignas) => {
                    self.advance();
                    alignments.push(self.parenthesized(Self::type_or_expression)?);
                }
                Some(Keyword::Atomic) if before_paren => {
                    self.advance();
                    types.push(TypeSpecifier::Atomic(self.parenthesized(Self::type_name)?));
                }
                Some(keyword) => match self.type_specifier(keyword)? {
                    Some(specifier) => types.push(specifier),
                    None if self.simple_specifier(keyword, &mut result) => _ = self.advance(),
                    None => break,
                },
                None if types.is_empty()
                    && (self.is_typedef(self.peek()) || self.at_unknown_type()) =>
                {
                    types.push(TypeSpecifier::Typedef(self.take_name()));
                }
                // `_Float32` and its kin are keywords to gcc, and predeclared names here.
                None if matches!(types[..], [TypeSpecifier::Keyword(Keyword::Complex, _)])
                    && self.is_typedef(self.peek())
                    && self.cx.names.bytes(self.peek().text).starts_with(b"_Float") =>
                {
                    types.push(TypeSpecifier::Typedef(self.take_name()));
                }
                None => break,
            }
        }
        result.types = types.into_bump_slice();
        result.alignments = alignments.into_bump_slice();
        result.attributes = attributes.into_bump_slice();
        Ok(result)
    }

    /// Whether a contextual keyword and its parentheses are really the declarator of a function.
    fn at_function_name(&self) -> bool {
        self.at_name()
            && matches!(
                self.peek_at(self.past_brackets(1)).kind,
                Kind::Semicolon | Kind::Comma | Kind::OpenBrace
            )
    }

    /// Records a one-word specifier that is not a type, and tells whether `keyword` is one.
    fn simple_specifier(&mut self, keyword: Keyword, into: &mut Specifiers) -> bool {
        if let Some(qualifier) = qualifier_of(keyword) {
            into.qualifiers = into.qualifiers.with(qualifier);
        } else if let Some(storage) = storage_of(keyword) {
            if into.storage.replace(storage).is_some() {
                self.cx.error(self.peek().pos, "a declaration can have only one storage class");
            }
        } else {
            match keyword {
                Keyword::Inline => into.is_inline = true,
                Keyword::Noreturn => into.is_noreturn = true,
                Keyword::ThreadLocal => into.is_thread_local = true,
                Keyword::Constexpr => into.is_constexpr = true,
                Keyword::Extension => {}
                _ => return false,
            }
        }
        true
    }

    fn type_specifier(&mut self, keyword: Keyword) -> Parsed<Option<TypeSpecifier<'a>>> {
        Ok(Some(match keyword {
            Keyword::Struct | Keyword::Union => {
                TypeSpecifier::Record(self.record(keyword == Keyword::Union)?)
            }
            Keyword::Enum => TypeSpecifier::Enum(self.enumeration()?),
            Keyword::Typeof | Keyword::TypeofUnqual => {
                self.advance();
                let operand = self.parenthesized(Self::type_or_expression)?;
                TypeSpecifier::Typeof { operand, is_unqualified: keyword == Keyword::TypeofUnqual }
            }
            Keyword::BitInt => {
                self.advance();
                TypeSpecifier::BitInt(self.parenthesized(Self::constant)?)
            }
            Keyword::Unsupported => {
                let token = self.peek();
                return self
                    .fail(token.pos, format!("'{}' is not supported", self.cx.text(token.text)));
            }
            _ if is_basic_type(keyword) => TypeSpecifier::Keyword(keyword, self.take_name()),
            _ => return Ok(None),
        }))
    }

    pub(super) fn type_or_expression(&mut self) -> Parsed<Operand<'a>> {
        if self.starts_specifiers(0) {
            return self.type_name().map(Operand::Type);
        }
        let expr = self.expression()?;
        Ok(Operand::Expr(self.alloc(expr)))
    }

    fn record(&mut self, is_union: bool) -> Parsed<&'a RecordSpecifier<'a>> {
        let pos = self.advance().pos;
        let mut attributes = self.list();
        self.attributes(&mut attributes)?;
        let tag = if self.at(Kind::OpenBrace) { None } else { Some(self.name()?) };
        let (mut members, mut pack) = (None, None);
        if self.eat(Kind::OpenBrace) {
            members = Some(self.nested(Self::members)?);
            pack = self.current_pack();
            self.expect(Kind::CloseBrace)?;
            self.attributes(&mut attributes)?;
        }
        Ok(self.alloc(RecordSpecifier {
            pos,
            is_union,
            tag,
            members,
            attributes: attributes.into_bump_slice(),
            pack,
        }))
    }

    fn members(&mut self) -> Parsed<&'a [MemberItem<'a>]> {
        let mut members = self.list();
        while !self.at(Kind::CloseBrace) && !self.at(Kind::End) {
            if self.cx.reporter.is_stopped() {
                return Err(Failed);
            }
            if !self.eat(Kind::Semicolon) {
                members.extend(self.recovering(Self::member_item));
            }
        }
        Ok(members.into_bump_slice())
    }

    fn member_item(&mut self) -> Parsed<MemberItem<'a>> {
        while self.eat_keyword(Keyword::Extension) {}
        if self.keyword() == Some(Keyword::StaticAssert) {
            return self.static_assertion().map(MemberItem::StaticAssert);
        }
        if !self.starts_specifiers(0) && !self.at_unknown_type() && !self.at_attribute() {
            return self.expected("the type of a member");
        }
        let specifiers = self.specifiers()?;
        let declarators =
            if self.at(Kind::Semicolon) { &[] } else { self.separated(Self::member_declarator)? };
        // gcc lets the last member go without its semicolon.
        if !self.at(Kind::CloseBrace) {
            self.expect_semicolon()?;
        }
        Ok(MemberItem::Members(specifiers, declarators))
    }

    fn member_declarator(&mut self) -> Parsed<MemberDeclarator<'a>> {
        let mut declarator = match self.peek() {
            colon if colon.kind == Kind::Colon => {
                Declarator { pos: colon.pos, name: None, derivations: &[], attributes: &[] }
            }
            _ => self.declarator(Naming::Required)?,
        };
        let width = if self.eat(Kind::Colon) { Some(self.constant()?) } else { None };
        self.trailing_attributes(&mut declarator)?;
        Ok(MemberDeclarator { declarator, width })
    }

    fn enumeration(&mut self) -> Parsed<&'a EnumSpecifier<'a>> {
        let pos = self.advance().pos;
        let mut attributes = self.list();
        self.attributes(&mut attributes)?;
        let tag = if self.at(Kind::OpenBrace) || self.at(Kind::Colon) {
            None
        } else {
            Some(self.name()?)
        };
        // Any other colon belongs to a bit-field or to `_Generic`.
        let has_fixed_type =
            self.at(Kind::Colon) && self.starts_specifiers(1) && self.eat(Kind::Colon);
        let fixed_type = if has_fixed_type { Some(self.nested(Self::specifiers)?) } else { None };
        let mut enumerators = None;
        if self.at(Kind::OpenBrace) || tag.is_none() {
            enumerators = Some(self.braced_list(Self::enumerator)?);
            self.attributes(&mut attributes)?;
        }
        Ok(self.alloc(EnumSpecifier {
            pos,
            tag,
            fixed_type,
            enumerators,
            attributes: attributes.into_bump_slice(),
        }))
    }

    fn enumerator(&mut self) -> Parsed<Enumerator<'a>> {
        let name = self.name()?;
        let attributes = self.attribute_list()?;
        let value = if self.eat(Kind::Eq) { Some(self.constant()?) } else { None };
        self.state.names.bind(name.symbol, NameKind::Other);
        Ok(Enumerator { name, attributes, value })
    }
}
