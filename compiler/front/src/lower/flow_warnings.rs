//! The warnings that need the control-flow graph: a missing `return`, a recursion without end, and
//! a read that no write can precede.

use rustc_hash::FxHashSet;
use svc_ir::{Block, Exit, Func, Operand, Table};

use super::Lowerer;
use crate::diagnostics::Warning;
use crate::hir::{Expr, ExprKind, Local};
use crate::names::Symbol;
use crate::source::Pos;

/// How many blocks the searches in one function may visit.
const SEARCH_BUDGET: usize = 1 << 20;

/// `x += 1` counts as a read only, since it cannot give `x` its first value.
#[derive(Default)]
pub struct History {
    writes: FxHashSet<Block>,
    /// Those with no write before them in their block or in the first one.
    reads: Vec<(Block, Pos)>,
}

impl Lowerer<'_, '_> {
    pub(super) fn note_write(&mut self, local: Local) {
        if let Some(histories) = &mut self.histories {
            histories.entry(local).or_default().writes.insert(self.block);
        }
    }

    pub(super) fn note_read(&mut self, object: &Expr) {
        if let (Some(histories), ExprKind::Local(local)) = (&mut self.histories, object.kind) {
            let history = histories.entry(local).or_default();
            if !history.writes.contains(&self.block) && !history.writes.contains(&Func::ENTRY) {
                history.reads.push((self.block, object.pos));
            }
        }
    }

    /// `last` is the block that runs off the end of the body.
    pub(super) fn warn_of_flow(&mut self, last: Block, reached: &Table<Block, bool>) {
        let name = self.globals[self.source.sym].name;
        let is_naked = self.globals[self.source.sym].attributes.is_naked;
        if reached[last] && !is_naked && !self.source.result.is_void() && name != Symbol::MAIN {
            let message = format!(
                "'{}' can reach its end without returning a value",
                self.cx.names.text(name)
            );
            self.cx.warn(Warning::ReturnType, self.source.end, message);
        }
        if self.cx.warns(Warning::InfiniteRecursion, self.source.pos) && self.always_recurs(reached)
        {
            let message = format!("'{}' calls itself on every path", self.cx.names.text(name));
            self.cx.warn(Warning::InfiniteRecursion, self.source.pos, message);
        }
        let Some(histories) = self.histories.take() else { return };
        let mut budget = SEARCH_BUDGET;
        for (local, data) in self.source.frame.locals.iter().filter(|(_, data)| !data.may_be_unused)
        {
            let history = histories.get(&local).filter(|history| !history.reads.is_empty());
            let (Some(name), Some(history), Some(_)) = (data.name, history, self.fits_temp(local))
            else {
                continue;
            };
            let Some(written) = self.blocks_after(&history.writes, &mut budget) else { return };
            if let Some(&(_, pos)) = history
                .reads
                .iter()
                .find(|&&(block, _)| reached[block] && !written.contains(&block))
            {
                let message =
                    format!("'{}' is read before it is given a value", self.cx.names.text(name));
                self.cx
                    .warn_in_hindsight(Warning::Uninitialized, pos, message)
                    .note(data.pos, "it is declared here");
            }
        }
    }

    /// An inline definition that calls its own name may be a wrapper of the external one.
    fn always_recurs(&self, reached: &Table<Block, bool>) -> bool {
        let (blocks, this) = (&self.func.blocks, Operand::from(self.source.sym));
        let returns = blocks
            .iter()
            .any(|(block, data)| reached[block] && matches!(data.exit, Exit::Return(_)));
        if !returns || self.globals[self.source.sym].is_inline_only() {
            return false;
        }
        let (mut seen, mut pending) = (blocks.table(false), vec![Func::ENTRY]);
        while let Some(block) = pending.pop() {
            let data = &blocks[block];
            let recurs = data
                .quads
                .iter()
                .any(|quad| quad.op.as_call().is_some_and(|call| call.callee == this));
            if recurs || std::mem::replace(&mut seen[block], true) {
                continue;
            }
            if data.exit.successors().next().is_none() {
                return false;
            }
            pending.extend(data.exit.successors());
        }
        true
    }

    /// The blocks that can follow one of `starts`, unless the budget runs out.
    fn blocks_after(
        &self,
        starts: &FxHashSet<Block>,
        budget: &mut usize,
    ) -> Option<FxHashSet<Block>> {
        let mut found = FxHashSet::default();
        let mut pending = Vec::from_iter(starts.iter().copied());
        while let Some(block) = pending.pop() {
            *budget = budget.checked_sub(1)?;
            for next in self.func.blocks[block].exit.successors() {
                if found.insert(next) {
                    pending.push(next);
                }
            }
        }
        Some(found)
    }
}
