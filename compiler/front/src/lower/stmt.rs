//! Statements.

use svc_ir::{Block, Case, Edge, Exit, Intrinsic, Operand, Ty};

use super::place::{Address, Place};
use super::{Class, Lowerer};
use crate::hir::{Expr, ExprKind, Guard, Label, Local, Loop, Primitive, Stmt, StmtKind, Switch};
use crate::source::Pos;
use crate::types::Type;

impl<'a> Lowerer<'a, '_> {
    pub(super) fn statements(&mut self, statements: &[Stmt<'a>]) {
        for statement in statements {
            if let StmtKind::Enter(region) = statement.kind {
                self.describer.region = region;
                self.pos = Pos::NONE;
            }
            self.move_to(statement.pos);
            self.mark_start_of(statement);
            match statement.kind {
                StmtKind::Expr(expr) => self.effect(expr),
                StmtKind::Allocate(local, size) => self.allocate(local, size),
                StmtKind::If(arms, otherwise) => self.if_statement(arms, otherwise),
                StmtKind::Loop(iteration) => self.iteration(iteration),
                StmtKind::Switch(switch) => self.switch(switch),
                StmtKind::Label(label) => {
                    let block = self.block_of(label);
                    self.fall_into(block);
                }
                StmtKind::Goto(label, guard) => {
                    self.leave_guards(guard, label);
                    let block = self.block_of(label);
                    self.end(Exit::jump(block));
                }
                StmtKind::Return(value, guard) => self.return_statement(value, guard),
                StmtKind::ComputedGoto(target) => self.computed_goto(target),
                StmtKind::Asm(asm) => self.asm(asm),
                StmtKind::Enter(_) => {}
            }
        }
    }

    fn block_of(&mut self, label: Label) -> Block {
        *self.labels[label].get_or_insert_with(|| {
            let name =
                self.source.frame.labels[label].name.map(|name| self.cx.names.text(name).into());
            self.func.blocks.push(svc_ir::BlockData { name, ..Default::default() })
        })
    }

    /// Does what it takes to get from under a guard to a label.
    fn leave_guards(&mut self, inner: Option<Guard>, label: Label) {
        let frame = &self.source.frame;
        let target = &frame.labels[label];
        let outer = frame.common_guard(inner, target.guard);
        for exit in
            frame.guards_between(inner, outer).filter_map(|guard| frame.guards[guard].on_exit)
        {
            // A jump back past a variable's declaration does not end its life (C17 6.2.4p6).
            if let ExprKind::Primitive(Primitive::End, [Expr { kind: ExprKind::Local(local), .. }]) =
                exit.kind
                && std::iter::successors(target.region, |&region| frame.regions[region].outer)
                    .any(|region| Some(region) == frame.locals[*local].region)
            {
                continue;
            }
            self.effect(&exit);
        }
    }

    fn allocate(&mut self, local: Local, size: &Expr<'a>) {
        let operands = [self.value(size), Operand::I64(self.alignment_of(local).into())];
        let memory = self.intrinsic(Intrinsic::Alloca, &operands);
        if let Place::Memory(Address { base: Operand::Temp(pointer), .. }) = self.home(local) {
            self.assign(pointer, memory);
            self.publish(local);
            if self.keeps_variables_in_memory()
                && let Operand::Slot(slot, _) = self.snapshot(pointer.into(), Type::VOID_POINTER)
            {
                self.describer.pointers.insert(local, slot);
            }
        }
    }

    fn if_statement(&mut self, arms: &[(Expr<'a>, &[Stmt<'a>])], otherwise: &[Stmt<'a>]) {
        let end = self.func.new_block();
        for (test, body) in arms {
            let (yes, no) = (self.func.new_block(), self.func.new_block());
            self.move_to(test.pos);
            self.mark_statement();
            let tested_at = self.marked_line;
            self.branch(test, yes, no, yes);
            self.statements(body);
            self.end_before(Exit::jump(end), no);
            self.marked_line = tested_at;
        }
        self.statements(otherwise);
        self.fall_into(end);
    }

    fn iteration(&mut self, iteration: &Loop<'a>) {
        let [head, body, end] = [(); 3].map(|()| self.func.new_block());
        // Each trip passes one mark on the loop's own line: that of the step, or else one at the top.
        let line = self.loc.line;
        let last = iteration.body.last().and_then(|last| self.cx.sources.line_of(last.pos));
        let has_step =
            self.cx.options.code.marks_statements && last.is_some_and(|(_, last)| last == line);
        if has_step {
            self.mark_statement();
        }
        self.fall_into(head);
        self.marked_line = None;
        if iteration.tests_first && !has_step {
            self.mark_statement();
        }
        if let Some(test) = iteration.condition.filter(|_| iteration.tests_first) {
            self.branch(&test, body, end, body);
        }
        self.statements(iteration.body);
        match iteration.condition.filter(|_| !iteration.tests_first) {
            Some(test) => {
                self.move_to(test.pos);
                self.mark_statement();
                self.branch(&test, head, end, end);
            }
            None => self.end_before(Exit::jump(head), end),
        }
    }

    fn switch(&mut self, switch: &Switch<'a>) {
        let value = self.value(&switch.value);
        self.point_at(switch.value.pos);
        let ty = self.func.ty(value);
        let mut edges = vec![Edge::from(self.block_of(switch.default))];
        let mut cases = Vec::with_capacity(switch.cases.len());
        for (case, edge) in switch.cases.iter().zip(1..) {
            edges.push(self.block_of(case.label).into());
            // Quadruples read the values as signed, so a range of unsigned ones may wrap around.
            let [low, high] = [case.low, case.high]
                .map(|value| if ty == Ty::I32 { (value as i32).into() } else { value as i64 });
            if low <= high {
                cases.push(Case { low, high, edge });
            } else {
                let most = i64::MAX >> (64 - ty.bits());
                cases.extend([Case { low, high: most, edge }, Case { low: !most, high, edge }]);
            }
        }
        cases.sort_unstable_by_key(|case| case.low);
        let switch = svc_ir::Switch { value, cases, edges };
        let exit = match value.as_int() {
            Some(constant) if !self.cx.options.code.is_literal => {
                Exit::jump(switch.edges[switch.edge_for(constant)].to)
            }
            _ => Exit::Switch(switch),
        };
        self.end(exit);
    }

    fn return_statement(&mut self, value: Option<&Expr<'a>>, guard: Option<Guard>) {
        let (ty, frame) = (self.source.result, &self.source.frame);
        // A return ends all of the call's variables by itself.
        let exits =
            frame.guards_between(guard, None).filter_map(|guard| frame.guards[guard].on_exit);
        let exits: Vec<Expr<'a>> = exits
            .filter(|exit| !matches!(exit.kind, ExprKind::Primitive(Primitive::End, _)))
            .collect();
        let result = match (value, self.class(ty)) {
            (None, _) => {
                self.mark_missing_result();
                self.default_result()
            }
            (Some(value), Class::Void) => {
                self.effect(value);
                None
            }
            (Some(value), class) => {
                let mut value = self.value(value);
                if !exits.is_empty() && class.scalar().is_none() {
                    value = self.snapshot(value, ty);
                }
                self.func.signature.result.clone().map(|passed| self.as_passed(value, ty, &passed))
            }
        };
        for exit in &exits {
            self.effect(exit);
        }
        self.end(Exit::Return(result));
    }

    fn computed_goto(&mut self, target: &Expr<'a>) {
        let value = self.value(target);
        let (block, temp) = *self
            .dispatch
            .get_or_insert_with(|| (self.func.new_block(), self.func.temps.push(Ty::I64)));
        self.assign(temp, value);
        self.end(Exit::jump(block));
    }

    pub(super) fn finish_dispatch(&mut self) {
        let Some((block, temp)) = self.dispatch else { return };
        let (labels, nowhere) = (&self.source.frame.addressed_labels, self.func.new_block());
        let mut edges = vec![Edge::from(nowhere)];
        for &label in labels {
            edges.push(self.block_of(label).into());
        }
        let cases = (1..=labels.len() as u32)
            .map(|edge| Case { low: edge.into(), high: edge.into(), edge })
            .collect();
        self.fall_into(block);
        self.end_before(Exit::Switch(svc_ir::Switch { value: temp.into(), cases, edges }), nowhere);
    }
}
