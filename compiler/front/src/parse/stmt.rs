//! Statements and blocks (C17 6.8), and GNU C's `asm`.

use super::{Failed, Parsed, Parser};
use crate::ast::{Asm, AsmOperand, Block, Expr, For, Item, Label, Stmt, StmtKind};
use crate::names::Keyword;
use crate::token::Kind;

impl<'a> Parser<'a, '_> {
    pub(super) fn block(&mut self) -> Parsed<Block<'a>> {
        let open = self.expect(Kind::OpenBrace)?;
        let items = self.nested(|this| this.in_scope(Self::block_items))?;
        if self.at(Kind::End) {
            self.note_if_run_out();
            self.cx.fatal(
                open.pos,
                "this '{' is never closed: expected '}' before the end of the input",
            );
            return Err(Failed);
        }
        Ok(Block { items, end: self.advance().pos })
    }

    fn block_items(&mut self) -> Parsed<&'a [Item<'a>]> {
        let mut items = self.list();
        loop {
            while let Some(pragma) = self.next_pragma() {
                items.push(Item::Pragma(pragma));
            }
            if self.cx.reporter.is_stopped() {
                return Err(Failed);
            }
            if self.at(Kind::CloseBrace) || self.at(Kind::End) {
                return Ok(items.into_bump_slice());
            }
            items.extend(self.recovering(Self::block_item));
        }
    }

    fn block_item(&mut self) -> Parsed<Item<'a>> {
        if self.eat_keyword(Keyword::Label) {
            let names = self.separated(Self::name)?;
            return self.expect_semicolon().map(|()| Item::LocalLabels(names));
        }
        if self.at_declaration() {
            return self.declaration(true);
        }
        let statement = self.statement(true)?;
        Ok(Item::Statement(self.alloc(statement)))
    }

    /// The body of a selection or iteration statement, which is a scope of its own.
    fn substatement(&mut self) -> Parsed<Stmt<'a>> {
        if self.at(Kind::OpenBrace) {
            self.statement(false)
        } else {
            self.nested(|this| this.in_scope(|this| this.statement(false)))
        }
    }

    /// Directly in a block, labels may also come before a declaration or the closing brace.
    pub(super) fn statement(&mut self, is_block_item: bool) -> Parsed<Stmt<'a>> {
        let pos = self.peek().pos;
        let mut labels = self.list();
        while let Some(label) = self.label()? {
            labels.push(label);
        }
        if labels.is_empty() {
            return self.unlabeled_statement();
        }
        let is_alone = is_block_item && (self.at(Kind::CloseBrace) || self.at_declaration());
        let inner = if is_alone {
            Stmt { pos, kind: StmtKind::Empty }
        } else {
            self.unlabeled_statement()?
        };
        Ok(Stmt { pos, kind: StmtKind::Labeled(labels.into_bump_slice(), self.alloc(inner)) })
    }

    fn label(&mut self) -> Parsed<Option<Label<'a>>> {
        if self.at_attribute() && !self.at_declaration() {
            self.statement_attributes()?;
        }
        let label = match self.keyword() {
            Some(Keyword::Case) => {
                self.advance();
                let first = self.constant()?;
                Label::Case(
                    first,
                    if self.eat(Kind::Ellipsis) { Some(self.constant()?) } else { None },
                )
            }
            Some(Keyword::Default) => Label::Default(self.advance().pos),
            _ if self.peek_at(1).kind == Kind::Colon && self.at_name() => {
                let name = self.take_name();
                self.advance();
                let attributes = if self.at_declaration() { &[] } else { self.attribute_list()? };
                return Ok(Some(Label::Named { name, attributes }));
            }
            _ => return Ok(None),
        };
        self.expect(Kind::Colon)?;
        Ok(Some(label))
    }

    fn unlabeled_statement(&mut self) -> Parsed<Stmt<'a>> {
        let pos = self.peek().pos;
        let kind = match self.keyword() {
            Some(Keyword::If) => self.in_scope(Self::if_statement)?,
            Some(Keyword::For) => self.in_scope(Self::for_statement)?,
            Some(keyword @ (Keyword::Switch | Keyword::While)) => {
                self.advance();
                let (value, body) = self
                    .in_scope(|this| Ok((this.controlling_expression()?, this.substatement()?)))?;
                let statement =
                    if keyword == Keyword::Switch { StmtKind::Switch } else { StmtKind::While };
                statement(self.alloc(value), self.alloc(body))
            }
            _ if self.at(Kind::OpenBrace) => StmtKind::Block(self.block()?),
            keyword => {
                let kind = self.statement_before_semicolon(keyword)?;
                self.expect_semicolon()?;
                kind
            }
        };
        Ok(Stmt { pos, kind })
    }

    fn statement_before_semicolon(&mut self, keyword: Option<Keyword>) -> Parsed<StmtKind<'a>> {
        let start = self.cursor;
        let pos = self.advance().pos;
        Ok(match keyword {
            Some(Keyword::Break) => StmtKind::Break,
            Some(Keyword::Continue) => StmtKind::Continue,
            Some(Keyword::Goto) if self.eat(Kind::Star) => {
                StmtKind::ComputedGoto(self.arena.alloc(self.expression()?))
            }
            Some(Keyword::Goto) => StmtKind::Goto(self.name()?),
            Some(Keyword::Return) => StmtKind::Return(
                self.optional_expression(Kind::Semicolon)?.map(|value| self.alloc(value)),
            ),
            Some(Keyword::Asm) => StmtKind::Asm(self.asm_statement()?),
            Some(Keyword::Else) => return self.fail(pos, "'else' without an 'if' before it"),
            Some(Keyword::Do) => {
                let body = self.substatement()?;
                if !self.eat_keyword(Keyword::While) {
                    return self.expected("'while'");
                }
                let condition = self.in_scope(Self::controlling_expression)?;
                StmtKind::DoWhile(self.alloc(body), self.alloc(condition))
            }
            _ => {
                self.cursor = start;
                self.optional_expression(Kind::Semicolon)?.map_or(StmtKind::Empty, StmtKind::Expr)
            }
        })
    }

    fn controlling_expression(&mut self) -> Parsed<Expr<'a>> {
        self.parenthesized(Self::expression)
    }

    fn optional_expression(&mut self, end: Kind) -> Parsed<Option<Expr<'a>>> {
        if self.at(end) { Ok(None) } else { self.expression().map(Some) }
    }

    fn if_statement(&mut self) -> Parsed<StmtKind<'a>> {
        let mut arms = self.list();
        let mut has_else = true;
        while has_else && self.eat_keyword(Keyword::If) {
            arms.push((self.controlling_expression()?, self.substatement()?));
            has_else = self.eat_keyword(Keyword::Else);
        }
        self.state.could_take_else |= !has_else && self.at(Kind::End);
        let otherwise =
            if has_else { Some(&*self.arena.alloc(self.substatement()?)) } else { None };
        Ok(StmtKind::If { arms: arms.into_bump_slice(), otherwise })
    }

    fn for_statement(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        let (start, condition, step) = self.parenthesized(|this| {
            let start = this.for_start()?;
            let condition = this.optional_expression(Kind::Semicolon)?;
            this.expect(Kind::Semicolon)?;
            Ok((start, condition, this.optional_expression(Kind::CloseParen)?))
        })?;
        let body = self.substatement()?;
        Ok(StmtKind::For(self.alloc(For { start, condition, step, body })))
    }

    fn for_start(&mut self) -> Parsed<Item<'a>> {
        if self.at_declaration() {
            return self.declaration(false);
        }
        let pos = self.peek().pos;
        let kind =
            self.optional_expression(Kind::Semicolon)?.map_or(StmtKind::Empty, StmtKind::Expr);
        self.expect(Kind::Semicolon)?;
        Ok(Item::Statement(self.alloc(Stmt { pos, kind })))
    }

    fn asm_statement(&mut self) -> Parsed<&'a Asm<'a>> {
        // No `asm` statement is ever dropped or moved, so `volatile` changes nothing.
        while matches!(self.keyword(), Some(Keyword::Volatile | Keyword::Inline | Keyword::Goto)) {
            self.advance();
        }
        let asm = self.parenthesized(|this| {
            let template = this.strings()?;
            let is_extended = this.at(Kind::Colon);
            let outputs = this.asm_section(Self::asm_operand)?;
            let inputs = this.asm_section(Self::asm_operand)?;
            Ok(Asm {
                template,
                is_extended,
                outputs,
                inputs,
                clobbers: this.asm_section(Self::strings)?,
                labels: this.asm_section(Self::name)?,
            })
        })?;
        Ok(self.alloc(asm))
    }

    fn asm_section<T: Copy>(
        &mut self,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<&'a [T]> {
        if !self.eat(Kind::Colon) || self.at(Kind::Colon) || self.at(Kind::CloseParen) {
            Ok(&[])
        } else {
            self.separated(item)
        }
    }

    fn asm_operand(&mut self) -> Parsed<AsmOperand<'a>> {
        let mut name = None;
        if self.eat(Kind::OpenBracket) {
            name = Some(self.name()?);
            self.expect(Kind::CloseBracket)?;
        }
        Ok(AsmOperand {
            name,
            constraint: self.strings()?,
            value: self.parenthesized(Self::expression)?,
        })
    }
}
