//! Statements and blocks (C17 6.8). The statements of a block join the enclosing list.

use super::convert::Purpose;
use super::{Checked, Checker, Meaning};
use crate::ast::{self, Item};
use crate::diagnostics::Warning;
use crate::hir::{Expr, ExprKind, Loop, RegionData, Stmt, StmtKind};
use crate::parse::Failed;
use crate::source::Pos;
use crate::types::Type;

type Statements<'a> = Vec<Stmt<'a>>;

impl<'a> Checker<'a, '_> {
    pub(super) fn evaluate_all(&self, effects: &[Expr<'a>], out: &mut Statements<'a>) {
        for &expr in effects {
            out.push(Stmt { pos: expr.pos, kind: StmtKind::Expr(self.alloc(expr)) });
        }
    }

    /// Runs `check` in a new scope, which a debugger is told of if it has variables and code.
    fn in_region<T>(
        &mut self,
        out: &mut Statements<'a>,
        check: impl FnOnce(&mut Self, &mut Statements<'a>) -> T,
    ) -> T {
        if !self.cx.options.code.describes_variables {
            return self.in_scope(|this| check(this, out));
        }
        let (outer, start) = (self.region, out.len());
        let region = self.frame.regions.push(RegionData { outer, has_variables: false });
        self.region = Some(region);
        let result = self.in_scope(|this| check(this, out));
        self.region = outer;
        if self.frame.regions[region].has_variables && out.len() > start {
            let pos = out[out.len() - 1].pos;
            out.insert(start, Stmt { pos: out[start].pos, kind: StmtKind::Enter(Some(region)) });
            out.push(Stmt { pos, kind: StmtKind::Enter(outer) });
        }
        result
    }

    /// Checks a block in the scope that is already open.
    pub(super) fn block_contents(&mut self, block: &ast::Block<'a>, out: &mut Statements<'a>) {
        self.ending_at(block.end, out, |this, out| {
            for item in block.items {
                this.block_item(item, out);
            }
        });
    }

    /// Runs `check`, and then ends the lives of the variables and labels that it declared.
    fn ending_at<T>(
        &mut self,
        end: Pos,
        out: &mut Statements<'a>,
        check: impl FnOnce(&mut Self, &mut Statements<'a>) -> T,
    ) -> T {
        let (outer, errors) = (self.guard, self.cx.reporter.error_count());
        self.jumps.local_labels.enter();
        let result = check(self, out);
        self.jumps.local_labels.leave();
        for guard in self.frame.guards_between(self.guard, outer) {
            if let Some(exit) = self.frame.guards[guard].on_exit {
                out.push(Stmt { pos: end, kind: StmtKind::Expr(self.alloc(exit)) });
            }
        }
        self.guard = outer;
        if errors == self.cx.reporter.error_count() {
            self.warn_of_unused_locals();
        }
        result
    }

    pub(super) fn block_item(&mut self, item: &Item<'a>, out: &mut Statements<'a>) {
        match *item {
            Item::Declaration(declaration) => self.declaration(declaration, out),
            Item::StaticAssert(assertion) => _ = self.static_assertion(assertion),
            Item::Statement(statement) => self.statement(statement, out),
            Item::LocalLabels(names) => {
                for &name in names {
                    self.declare_local_label(name);
                }
            }
            Item::Pragma(pragma) => self.pragma(pragma),
            Item::Function(definition) => _ = self.nested_definition(definition),
            Item::Asm(_) | Item::Question(_) => {
                unreachable!("the parser allows these only at file scope")
            }
        }
    }

    pub(super) fn statement(&mut self, statement: &ast::Stmt<'a>, out: &mut Statements<'a>) {
        let pos = statement.pos;
        let kind = match statement.kind {
            ast::StmtKind::Empty => return,
            ast::StmtKind::Block(ref block) => {
                let first = self.frame.locals.len();
                self.in_region(out, |this, out| this.block_contents(block, out));
                if first < self.frame.locals.len() {
                    self.frame.blocks.push(first..self.frame.locals.len());
                }
                return;
            }
            ast::StmtKind::Labeled(labels, inner) => {
                for label in labels {
                    _ = self.label(label, out);
                }
                return self.statement(inner, out);
            }
            ast::StmtKind::Switch(value, body) => {
                return self.in_scope(|this| this.switch(value, body, pos, out));
            }
            ast::StmtKind::While(condition, body) => {
                return self
                    .in_scope(|this| this.iteration(Some(condition), None, body, true, pos, out));
            }
            ast::StmtKind::DoWhile(body, condition) => {
                return self
                    .in_scope(|this| this.iteration(Some(condition), None, body, false, pos, out));
            }
            ast::StmtKind::For(header) => {
                return self.in_region(out, |this, out| this.for_statement(header, pos, out));
            }
            ast::StmtKind::If { arms, otherwise } => {
                Ok(self.in_scope(|this| this.if_statement(arms, otherwise)))
            }
            ast::StmtKind::Expr(ref expr) => {
                self.discarded(expr).map(|expr| StmtKind::Expr(self.alloc(expr)))
            }
            ast::StmtKind::Goto(name) => Ok(self.goto(name)),
            ast::StmtKind::ComputedGoto(target) => self.computed_goto(target),
            ast::StmtKind::Break => {
                self.leave(self.jumps.break_label, pos, "'break' is not inside a loop or a switch")
            }
            ast::StmtKind::Continue => {
                self.leave(self.jumps.continue_label, pos, "'continue' is not inside a loop")
            }
            ast::StmtKind::Return(value) => self.return_statement(value, pos),
            ast::StmtKind::Asm(asm) => self.asm_statement(asm),
        };
        if let Ok(kind) = kind {
            out.push(Stmt { pos, kind });
        }
    }

    /// An expression that is evaluated only for its effects.
    pub(super) fn discarded(&mut self, expr: &ast::Expr<'a>) -> Checked<Expr<'a>> {
        let value = self.value(expr)?;
        self.note_discarded(expr, &value);
        Ok(value)
    }

    /// The body of a selection or iteration statement, which is a scope of its own.
    pub(super) fn substatement(&mut self, statement: &ast::Stmt<'a>, out: &mut Statements<'a>) {
        self.in_scope(|this| this.statement(statement, out));
    }

    fn branch(&mut self, statement: &ast::Stmt<'a>, is_dead: bool) -> &'a [Stmt<'a>] {
        let mut statements = Vec::new();
        self.dead_if(is_dead, |this| this.substatement(statement, &mut statements));
        self.slice(&statements)
    }

    /// After an error the statement is still checked, as if the condition were anything.
    fn controlling(&mut self, condition: &ast::Expr<'a>) -> Expr<'a> {
        self.warn_of_assignment_as_condition(condition);
        self.condition(condition).unwrap_or(Expr::int(1, Type::INT, condition.pos))
    }

    fn if_statement(
        &mut self,
        arms: &[(ast::Expr<'a>, ast::Stmt<'a>)],
        otherwise: Option<&ast::Stmt<'a>>,
    ) -> StmtKind<'a> {
        let (mut checked, mut is_decided) = (Vec::with_capacity(arms.len()), false);
        for (condition, body) in arms {
            let condition = self.controlling(condition);
            checked
                .push((condition, self.branch(body, is_decided || condition.as_int() == Some(0))));
            is_decided |= condition.as_int() == Some(1);
        }
        let otherwise = otherwise.map_or(&[][..], |body| self.branch(body, is_decided));
        StmtKind::If(self.slice(&checked), otherwise)
    }

    fn for_statement(&mut self, header: &ast::For<'a>, pos: Pos, out: &mut Statements<'a>) {
        self.ending_at(pos, out, |this, out| {
            this.block_item(&header.start, out);
            // C17 6.8.5p3.
            let names = this
                .scope
                .names
                .innermost()
                .filter(|(_, it)| !matches!(it.meaning, Meaning::Local(_) | Meaning::Unknown));
            let tags = this.scope.tags.innermost().map(|(_, tag)| this.types.tags[tag].pos);
            if let (Some(pos), Item::Declaration(_)) =
                (names.map(|(_, it)| it.pos).chain(tags).next(), header.start)
            {
                this.cx.error(pos, "a 'for' loop can declare only automatic variables");
            }
            this.iteration(
                header.condition.as_ref(),
                header.step.as_ref(),
                &header.body,
                true,
                pos,
                out,
            );
        });
    }

    fn iteration(
        &mut self,
        condition: Option<&ast::Expr<'a>>,
        step: Option<&ast::Expr<'a>>,
        body: &ast::Stmt<'a>,
        tests_first: bool,
        pos: Pos,
        out: &mut Statements<'a>,
    ) {
        let first_test =
            condition.filter(|_| tests_first).map(|condition| self.controlling(condition));
        let step = step.and_then(|step| self.discarded(step).ok());
        let (end, next) = (self.new_label(pos), self.new_label(pos));
        let outer = (self.jumps.break_label.replace(end), self.jumps.continue_label.replace(next));
        let mut statements = Vec::new();
        self.substatement(body, &mut statements);
        (self.jumps.break_label, self.jumps.continue_label) = outer;
        self.place_if_used(next, pos, &mut statements);
        self.evaluate_all(step.as_slice(), &mut statements);
        let condition =
            first_test.or_else(|| condition.map(|condition| self.controlling(condition)));
        out.push(Stmt {
            pos,
            kind: StmtKind::Loop(self.alloc(Loop {
                condition,
                tests_first,
                body: self.slice(&statements),
            })),
        });
        self.place_if_used(end, pos, out);
    }

    /// C17 6.8.6.4. Like gcc, this only warns when a value is missing or unwanted.
    fn return_statement(
        &mut self,
        value: Option<&ast::Expr<'a>>,
        pos: Pos,
    ) -> Checked<StmtKind<'a>> {
        let result = self.function.ok_or(Failed)?.result;
        let Some(value) = value else {
            if !result.is_void() {
                self.cx.warn(
                    Warning::ReturnMismatch,
                    pos,
                    format!("'return' has no value in a function returning {}", self.show(result)),
                );
            }
            return Ok(StmtKind::Return(None, self.guard));
        };
        let mut value = self.value(value)?;
        if !result.is_void() {
            self.warn_of_local_address(&value);
            value = self.convert_for(Purpose::Return, value, result)?;
        } else if !value.ty.is_void() {
            self.cx.warn(
                Warning::ReturnMismatch,
                pos,
                "'return' has a value in a function returning 'void'",
            );
        }
        Ok(StmtKind::Return(Some(self.alloc(value)), self.guard))
    }

    /// GNU C's `({ … })`, whose value is that of its last statement.
    pub(super) fn statement_expression(
        &mut self,
        block: &ast::Block<'a>,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        if self.function.is_none() {
            return self.fail(pos, "a statement expression can only be inside a function");
        }
        let was_in_prototype = std::mem::replace(&mut self.is_in_prototype, false);
        let was_static = std::mem::replace(&mut self.is_in_static_initializer, false);
        let open_tags = std::mem::take(&mut self.open_tags);
        let mut statements = Vec::new();
        let value = self.in_region(&mut statements, |this, out| {
            this.ending_at(block.end, out, |this, out| {
                this.open_guard(pos, Some("a statement expression"), None);
                this.items_with_value(block, out)
            })
        });
        self.is_in_prototype = was_in_prototype;
        self.is_in_static_initializer = was_static;
        self.open_tags = open_tags;
        let effect = Expr::new(ExprKind::Statements(self.slice(&statements)), Type::VOID, pos);
        Ok(match value? {
            Some(value) if statements.is_empty() => value,
            Some(value) => self.after(&[effect], value),
            None => effect,
        })
    }

    fn items_with_value(
        &mut self,
        block: &ast::Block<'a>,
        out: &mut Statements<'a>,
    ) -> Checked<Option<Expr<'a>>> {
        let is_trailing = |item: &&Item| {
            matches!(
                item,
                Item::Pragma(_) | Item::Statement(ast::Stmt { kind: ast::StmtKind::Empty, .. })
            )
        };
        let (items, trailing) = block
            .items
            .split_at(block.items.len() - block.items.iter().rev().take_while(is_trailing).count());
        let (items, labels, last) = match items {
            [items @ .., Item::Statement(ast::Stmt { kind: ast::StmtKind::Expr(last), .. })] => {
                (items, &[][..], Some(last))
            }
            [
                items @ ..,
                Item::Statement(ast::Stmt {
                    kind:
                        ast::StmtKind::Labeled(
                            labels,
                            ast::Stmt { kind: ast::StmtKind::Expr(last), .. },
                        ),
                    ..
                }),
            ] => (items, *labels, Some(last)),
            _ => (items, &[][..], None),
        };
        for item in items {
            self.block_item(item, out);
        }
        for label in labels {
            _ = self.label(label, out);
        }
        let value = last.map(|last| self.value(last)).transpose();
        for item in trailing {
            self.block_item(item, out);
        }
        let mut effects = Vec::new();
        let value = match value? {
            Some(value) if !value.ty.is_void() => {
                self.forbid_variable_record(&value, "as the value of a statement expression")?;
                Some(self.shared(value, &mut effects))
            }
            nothing => {
                effects.extend(nothing);
                None
            }
        };
        self.evaluate_all(&effects, out);
        Ok(value)
    }
}
