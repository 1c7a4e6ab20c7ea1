//! The REPL's entries, in which statements may come between file-scope items.

use super::{Parsed, Parser};
use crate::ast::{Item, Operand, Stmt, StmtKind};
use crate::names::Keyword;
use crate::token::Kind;

impl<'a> Parser<'a, '_> {
    pub fn next_entry_item(&mut self) -> Option<Item<'a>> {
        self.next_by(Self::entry_item)
    }

    fn entry_item(&mut self) -> Parsed<Item<'a>> {
        use Keyword::{
            Asm, Break, Case, Continue, Default, Do, Else, For, Goto, If, Return, Switch, While,
        };
        if (self.at_declaration() && !self.at_product()) || self.at_untyped_definition() {
            return self.external_declaration();
        }
        let has_keyword = matches!(
            self.keyword(),
            Some(
                Asm | Break
                    | Case
                    | Continue
                    | Default
                    | Do
                    | Else
                    | For
                    | Goto
                    | If
                    | Return
                    | Switch
                    | While
            )
        );
        if has_keyword || self.at(Kind::OpenBrace) || self.peek_at(1).kind == Kind::Colon {
            return self.statement(true).map(|statement| Item::Statement(self.alloc(statement)));
        }
        let expr = self.expression()?;
        if self.at(Kind::End) {
            return Ok(Item::Question(self.alloc(expr)));
        }
        self.expect_semicolon()?;
        Ok(Item::Statement(self.alloc(Stmt { pos: expr.pos, kind: StmtKind::Expr(expr) })))
    }

    /// `x * 2` with a slip in `x` is not the start of a declaration.
    fn at_product(&self) -> bool {
        let ends_in_semicolon = self.tokens[self.tokens.len() - 2].kind == Kind::Semicolon;
        self.at_unknown_type() && self.peek_at(1).kind == Kind::Star && !ends_in_semicolon
    }

    /// `main() {`, as old C has it.
    fn at_untyped_definition(&self) -> bool {
        let is_head =
            self.at_name() && self.keyword().is_none() && self.peek_at(1).kind == Kind::OpenParen;
        is_head && self.peek_at(self.past_brackets(1)).kind == Kind::OpenBrace
    }

    /// All of the input, as a type name or an expression.
    pub fn whole_operand(&mut self) -> Option<Operand<'a>> {
        let operand = self.type_or_expression().ok()?;
        if self.at(Kind::End) { Some(operand) } else { self.expected("the end of the input").ok() }
    }
}
