//! Expressions (C17 6.5), by precedence climbing.

use super::{Parsed, Parser};
use crate::ast::{
    BinaryOp, Call, Conditional, Designator, Expr, ExprKind, Generic, Offsetof, Operand, TypeName,
    UnaryOp,
};
use crate::names::Keyword;
use crate::source::Pos;
use crate::token::{Kind, Token};

impl<'a> Parser<'a, '_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr<'a>> {
        let mut left = self.assignment()?;
        while self.at(Kind::Comma) {
            let pos = self.advance().pos;
            let right = self.assignment()?;
            left = Expr {
                pos,
                kind: ExprKind::Binary(BinaryOp::Comma, self.alloc(left), self.alloc(right)),
            };
        }
        Ok(left)
    }

    pub(super) fn assignment(&mut self) -> Parsed<Expr<'a>> {
        let target = self.conditional()?;
        let op = BinaryOp::of_assignment(self.peek().kind);
        if op.is_none() && !self.at(Kind::Eq) {
            return Ok(target);
        }
        let pos = self.advance().pos;
        let value = self.deeper(1, Self::assignment)?;
        Ok(Expr { pos, kind: ExprKind::Assign(op, self.alloc(target), self.alloc(value)) })
    }

    /// The syntax of a constant expression; the checker decides whether it is one.
    pub(super) fn constant(&mut self) -> Parsed<&'a Expr<'a>> {
        let expr = self.conditional()?;
        Ok(self.alloc(expr))
    }

    fn conditional(&mut self) -> Parsed<Expr<'a>> {
        let condition = self.binary(BinaryOp::LogicalOr.precedence())?;
        if !self.at(Kind::Question) {
            return Ok(condition);
        }
        let pos = self.advance().pos;
        let yes = if self.at(Kind::Colon) { None } else { Some(self.nested(Self::expression)?) };
        self.expect(Kind::Colon)?;
        let no = self.deeper(1, Self::conditional)?;
        Ok(Expr {
            pos,
            kind: ExprKind::Conditional(self.alloc(Conditional { condition, yes, no })),
        })
    }

    fn binary(&mut self, lowest: u8) -> Parsed<Expr<'a>> {
        let mut left = self.unary()?;
        while let Some(op) = BinaryOp::of(self.peek().kind).filter(|op| op.precedence() >= lowest) {
            let pos = self.advance().pos;
            let right = self.binary(op.precedence() + 1)?;
            left = Expr { pos, kind: ExprKind::Binary(op, self.alloc(left), self.alloc(right)) };
        }
        Ok(left)
    }

    /// A unary expression or a cast.
    fn unary(&mut self) -> Parsed<Expr<'a>> {
        let pos = self.peek().pos;
        let op = match (self.peek().kind, self.keyword()) {
            (Kind::Plus, _) => UnaryOp::Plus,
            (Kind::Minus, _) => UnaryOp::Minus,
            (Kind::Tilde, _) => UnaryOp::Complement,
            (Kind::Bang, _) => UnaryOp::Not,
            (Kind::Star, _) => UnaryOp::Deref,
            (Kind::Amp, _) => UnaryOp::AddressOf,
            (Kind::PlusPlus, _) => UnaryOp::PreIncrement,
            (Kind::MinusMinus, _) => UnaryOp::PreDecrement,
            (_, Some(Keyword::Real)) => UnaryOp::Real,
            (_, Some(Keyword::Imag)) => UnaryOp::Imag,
            (Kind::AmpAmp, _)
            | (_, Some(Keyword::Sizeof | Keyword::Alignof | Keyword::Extension)) => {
                return self.special_unary();
            }
            (Kind::OpenParen, _) if self.starts_specifiers(1) => return self.cast(),
            _ => return self.postfix(Self::primary),
        };
        self.advance();
        Ok(Expr { pos, kind: ExprKind::Unary(op, self.operand()?) })
    }

    fn operand(&mut self) -> Parsed<&'a Expr<'a>> {
        // In `-(x)` the operator and its parentheses are one level.
        let is_parenthesized = self.at(Kind::OpenParen) && !self.starts_specifiers(1);
        let operand = if is_parenthesized { self.unary()? } else { self.nested(Self::unary)? };
        Ok(self.alloc(operand))
    }

    fn special_unary(&mut self) -> Parsed<Expr<'a>> {
        let keyword = self.keyword();
        let Token { text, pos, .. } = self.advance();
        let kind = match keyword {
            Some(Keyword::Sizeof) => ExprKind::Sizeof(self.sizeof_operand()?),
            Some(Keyword::Alignof) => {
                let is_gnu = self.cx.names.bytes(text).starts_with(b"__");
                ExprKind::Alignof(self.sizeof_operand()?, is_gnu)
            }
            Some(_) => return self.operand().copied(),
            None => ExprKind::LabelAddress(self.name()?),
        };
        Ok(Expr { pos, kind })
    }

    fn sizeof_operand(&mut self) -> Parsed<Operand<'a>> {
        if !self.at(Kind::OpenParen) || !self.starts_specifiers(1) {
            return self.operand().map(Operand::Expr);
        }
        let pos = self.peek().pos;
        let ty = self.parenthesized(Self::type_name)?;
        if !self.at(Kind::OpenBrace) {
            return Ok(Operand::Type(ty));
        }
        let literal = self.compound_literal(pos, ty)?;
        Ok(Operand::Expr(self.alloc(literal)))
    }

    fn cast(&mut self) -> Parsed<Expr<'a>> {
        let pos = self.peek().pos;
        let ty = self.parenthesized(Self::type_name)?;
        if self.at(Kind::OpenBrace) {
            return self.compound_literal(pos, ty);
        }
        Ok(Expr { pos, kind: ExprKind::Cast(ty, self.operand()?) })
    }

    fn compound_literal(&mut self, pos: Pos, ty: &'a TypeName<'a>) -> Parsed<Expr<'a>> {
        self.postfix(|this| {
            Ok(Expr { pos, kind: ExprKind::CompoundLiteral(ty, this.initializer_list()?) })
        })
    }

    /// Parses `first` and the postfix operators after it, each of which puts all of `first` one
    /// level deeper.
    #[inline]
    fn postfix(&mut self, first: impl FnOnce(&mut Self) -> Parsed<Expr<'a>>) -> Parsed<Expr<'a>> {
        let outer_deepest = std::mem::replace(&mut self.deepest, self.depth);
        let mut expr = first(self)?;
        while matches!(
            self.peek().kind,
            Kind::OpenParen
                | Kind::OpenBracket
                | Kind::Dot
                | Kind::Arrow
                | Kind::PlusPlus
                | Kind::MinusMinus
        ) {
            self.reach(self.deepest + 1, 1)?;
            expr = self.postfix_operator(expr)?;
        }
        self.deepest = self.deepest.max(outer_deepest);
        Ok(expr)
    }

    fn postfix_operator(&mut self, base: Expr<'a>) -> Parsed<Expr<'a>> {
        if self.at(Kind::OpenParen) {
            let arguments = self.parenthesized(|this| {
                if this.at(Kind::CloseParen) {
                    Ok(&[][..])
                } else {
                    this.separated(Self::assignment)
                }
            })?;
            return Ok(Expr {
                pos: base.pos,
                kind: ExprKind::Call(self.alloc(Call { callee: base, arguments })),
            });
        }
        let (base, operator) = (self.alloc(base), self.advance());
        let kind = match operator.kind {
            Kind::PlusPlus => ExprKind::Unary(UnaryOp::PostIncrement, base),
            Kind::MinusMinus => ExprKind::Unary(UnaryOp::PostDecrement, base),
            Kind::OpenBracket => {
                let index = self.nested(Self::expression)?;
                self.expect(Kind::CloseBracket)?;
                ExprKind::Index(base, self.alloc(index))
            }
            kind => ExprKind::Member { base, name: self.name()?, is_arrow: kind == Kind::Arrow },
        };
        Ok(Expr { pos: operator.pos, kind })
    }

    fn primary(&mut self) -> Parsed<Expr<'a>> {
        let token = self.peek();
        let kind = match token.kind {
            Kind::Number => ExprKind::Number(self.advance().text),
            Kind::Character => ExprKind::Character(self.advance().text),
            Kind::String => ExprKind::String(self.strings()?),
            Kind::OpenParen if self.peek_at(1).kind == Kind::OpenBrace => {
                let block = self.parenthesized(Self::block)?;
                ExprKind::Statements(self.alloc(block))
            }
            Kind::OpenParen => {
                let inner = self.parenthesized(Self::expression)?;
                ExprKind::Parenthesized(self.alloc(inner))
            }
            _ if self.at_name() && !self.is_typedef(token) => ExprKind::Name(self.advance().text),
            _ => self.keyword_expression()?,
        };
        Ok(Expr { pos: token.pos, kind })
    }

    /// `_Generic`, and the builtins that take types or do not evaluate their operands.
    fn keyword_expression(&mut self) -> Parsed<ExprKind<'a>> {
        let operands = match self.keyword() {
            Some(Keyword::Generic) => Self::generic_operands,
            Some(Keyword::Offsetof) => Self::offsetof_operands,
            Some(Keyword::VaArg) => {
                |this: &mut Self| Ok(ExprKind::VaArg(this.before_comma()?, this.type_name()?))
            }
            Some(Keyword::ConvertVector) => |this: &mut Self| {
                Ok(ExprKind::ConvertVector(this.before_comma()?, this.type_name()?))
            },
            Some(Keyword::TypesCompatible) => |this: &mut Self| {
                let first = this.type_name()?;
                this.expect(Kind::Comma)?;
                Ok(ExprKind::TypesCompatible(first, this.type_name()?))
            },
            Some(Keyword::ChooseExpr) => |this: &mut Self| {
                let operands = [*this.before_comma()?, *this.before_comma()?, this.assignment()?];
                Ok(ExprKind::Choose(this.alloc(operands)))
            },
            _ => return self.expected("an expression"),
        };
        self.advance();
        self.parenthesized(operands)
    }

    fn before_comma(&mut self) -> Parsed<&'a Expr<'a>> {
        let expr = self.assignment()?;
        self.expect(Kind::Comma)?;
        Ok(self.alloc(expr))
    }

    fn generic_operands(&mut self) -> Parsed<ExprKind<'a>> {
        let selector = if self.starts_specifiers(0) {
            Operand::Type(self.type_name()?)
        } else {
            Operand::Expr(self.arena.alloc(self.assignment()?))
        };
        self.expect(Kind::Comma)?;
        let associations = self.separated(|this| {
            let ty =
                if this.eat_keyword(Keyword::Default) { None } else { Some(this.type_name()?) };
            this.expect(Kind::Colon)?;
            Ok((ty, this.assignment()?))
        })?;
        Ok(ExprKind::Generic(self.alloc(Generic { selector, associations })))
    }

    fn offsetof_operands(&mut self) -> Parsed<ExprKind<'a>> {
        let record = self.type_name()?;
        self.expect(Kind::Comma)?;
        let first = Designator::Member(self.name()?);
        let path = self.designators(Some(first))?;
        Ok(ExprKind::Offsetof(self.alloc(Offsetof { record, path })))
    }
}
