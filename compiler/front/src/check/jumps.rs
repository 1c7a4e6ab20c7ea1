//! Labels and jumps (C17 6.8.1, 6.8.6), and the guards that jumps may leave but not enter.

use rustc_hash::FxHashMap;

use super::switch::OpenSwitch;
use super::{Checked, Checker};
use crate::ast::{self, Name};
use crate::attributes::Attributes;
use crate::diagnostics::Warning;
use crate::hir::{Expr, Guard, GuardData, Label, LabelData, Stmt, StmtKind};
use crate::names::Symbol;
use crate::source::Pos;
use crate::types::Type;

/// What the jumps of one function can refer to.
#[derive(Default)]
pub struct Jumps {
    labels: FxHashMap<Symbol, Label>,
    pub local_labels: LocalLabels,
    pub break_label: Option<Label>,
    pub continue_label: Option<Label>,
    pub switch: Option<OpenSwitch>,
    /// Each `goto`, with the guard around it.
    gotos: Vec<(Label, Option<Guard>, Pos)>,
}

/// The names declared by `__label__`, block by block.
#[derive(Default)]
pub struct LocalLabels {
    visible: FxHashMap<Symbol, Vec<Label>>,
    declared: Vec<Symbol>,
    block_starts: Vec<usize>,
}

impl LocalLabels {
    pub fn enter(&mut self) {
        self.block_starts.push(self.declared.len());
    }

    pub fn leave(&mut self) {
        for name in self.declared.drain(self.block_starts.pop().unwrap_or(0)..) {
            self.visible.entry(name).or_default().pop();
        }
    }
}

impl<'a> Checker<'a, '_> {
    /// Starts a guard that lasts until the end of the block.
    pub(super) fn open_guard(
        &mut self,
        pos: Pos,
        forbids_entry: Option<&'static str>,
        on_exit: Option<Expr<'a>>,
    ) {
        let depth = self.guard.map_or(0, |outer| self.frame.guards[outer].depth) + 1;
        self.guard = Some(self.frame.guards.push(GuardData {
            outer: self.guard,
            depth,
            pos,
            forbids_entry,
            on_exit,
        }));
    }

    /// A label without a name, for a place under the present guard.
    pub(super) fn new_label(&mut self, pos: Pos) -> Label {
        self.frame.labels.push(LabelData {
            pos: Some(pos),
            guard: self.guard,
            ..LabelData::default()
        })
    }

    pub(super) fn place_if_used(&self, label: Label, pos: Pos, out: &mut Vec<Stmt<'a>>) {
        if self.frame.labels[label].first_use.is_some() {
            out.push(Stmt { pos, kind: StmtKind::Label(label) });
        }
    }

    pub(super) fn declare_local_label(&mut self, name: Name) {
        let LocalLabels { declared, block_starts, .. } = &self.jumps.local_labels;
        if declared[block_starts.last().copied().unwrap_or(0)..].contains(&name.symbol) {
            self.cx.error(
                name.pos,
                format!("label {} is already declared in this block", self.quote(name.symbol)),
            );
            return;
        }
        let label =
            self.frame.labels.push(LabelData { name: Some(name.symbol), ..LabelData::default() });
        self.jumps.local_labels.visible.entry(name.symbol).or_default().push(label);
        self.jumps.local_labels.declared.push(name.symbol);
    }

    fn named_label(&mut self, name: Symbol) -> Label {
        if let Some(labels) = self.jumps.local_labels.visible.get(&name)
            && let Some(&innermost) = labels.last()
        {
            return innermost;
        }
        let new = || self.frame.labels.push(LabelData { name: Some(name), ..LabelData::default() });
        *self.jumps.labels.entry(name).or_insert_with(new)
    }

    fn used_label(&mut self, name: Name) -> Label {
        let label = self.named_label(name.symbol);
        self.frame.labels[label].first_use.get_or_insert(name.pos);
        label
    }

    pub(super) fn label(&mut self, label: &ast::Label<'a>, out: &mut Vec<Stmt<'a>>) -> Checked<()> {
        let (label, pos) = match *label {
            ast::Label::Case(low, high) => (self.case_label(low, high)?, low.pos),
            ast::Label::Default(pos) => (self.default_label(pos)?, pos),
            ast::Label::Named { name, attributes: list } => {
                let label = self.named_label(name.symbol);
                let mut attributes = Attributes::default();
                self.read_attributes(list, &mut attributes);
                self.cx.reporter.remember(name.pos);
                let data = &mut self.frame.labels[label];
                if let Some(earlier) = data.pos.replace(name.pos) {
                    return self.conflict(
                        name.pos,
                        format!("duplicate label {}", self.quote(name.symbol)),
                        earlier,
                    );
                }
                data.guard = self.guard;
                data.region = self.region;
                data.may_be_unused = attributes.may_be_unused;
                (label, name.pos)
            }
        };
        out.push(Stmt { pos, kind: StmtKind::Label(label) });
        Ok(())
    }

    pub(super) fn goto(&mut self, name: Name) -> StmtKind<'a> {
        let label = self.used_label(name);
        self.jumps.gotos.push((label, self.guard, name.pos));
        StmtKind::Goto(label, self.guard)
    }

    /// `break` or `continue`.
    pub(super) fn leave(
        &mut self,
        label: Option<Label>,
        pos: Pos,
        error: &str,
    ) -> Checked<StmtKind<'a>> {
        let Some(label) = label else { return self.fail(pos, error) };
        self.frame.labels[label].first_use.get_or_insert(pos);
        Ok(StmtKind::Goto(label, self.guard))
    }

    pub(super) fn computed_goto(&mut self, target: &ast::Expr<'a>) -> Checked<StmtKind<'a>> {
        let target = self.value(target)?;
        if !self.types.is_pointer(target.ty) && !self.is_null_pointer(&target) {
            return self.fail(
                target.pos,
                format!("'goto *' takes a pointer, not {}", self.show(target.ty)),
            );
        }
        let target = self.convert(target, Type::VOID_POINTER);
        Ok(StmtKind::ComputedGoto(self.alloc(target)))
    }

    pub(super) fn label_address(&mut self, name: Name) -> Checked<Expr<'a>> {
        if self.function.is_none() {
            return self.fail(name.pos, "a label's address can only be taken inside a function");
        }
        let label = self.used_label(name);
        if self.frame.labels[label].address == 0 {
            self.frame.addressed_labels.push(label);
            self.frame.labels[label].address = self.frame.addressed_labels.len() as u32;
        }
        Ok(Expr::int(self.frame.labels[label].address.into(), Type::VOID_POINTER, name.pos))
    }

    /// C17 6.8.6.1p1 and 6.8.4.2p2.
    pub(super) fn check_entry(&mut self, from: Option<Guard>, to: Option<Guard>, pos: Pos) {
        let entered = self
            .frame
            .guards_between(to, self.frame.common_guard(from, to))
            .map(|guard| &self.frame.guards[guard]);
        if let Some((region, start)) =
            entered.filter_map(|guard| Some((guard.forbids_entry?, guard.pos))).last()
        {
            self.cx.error(pos, format!("cannot jump into {region}")).note(start, "it begins here");
        }
    }

    /// Runs once all of a function's labels are known.
    pub(super) fn check_jumps(&mut self) {
        for (label, from, pos) in std::mem::take(&mut self.jumps.gotos) {
            self.check_entry(from, self.frame.labels[label].guard, pos);
        }
    }

    /// Runs at the end of a function at file scope.
    pub(super) fn check_labels(&mut self) {
        for label in self.frame.labels.indices() {
            match self.frame.labels[label] {
                LabelData { name: Some(name), pos: None, first_use: Some(pos), .. }
                    if !self.scope.excused_names.contains(&name) =>
                {
                    self.cx
                        .error(pos, format!("label {} is used but not defined", self.quote(name)));
                }
                LabelData {
                    name: Some(name),
                    pos: Some(pos),
                    first_use: None,
                    may_be_unused: false,
                    ..
                } => {
                    self.cx.warn_in_hindsight(
                        Warning::UnusedLabel,
                        pos,
                        format!("label {} is never used", self.quote(name)),
                    );
                }
                _ => {}
            }
        }
    }
}
