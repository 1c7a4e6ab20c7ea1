//! Between blocks: what the registers hold when a block starts, and the moves that make each edge
//! deliver that.
//!
//! This is also where the code leaves SSA form: an edge moves its arguments into the parameters'
//! places.

use svc_ir::{Block, Temp};

use super::state::{Resident, Residents};
use super::{Birth, Gap, NEVER, Place, Rewriter, Transfer};

/// A value stays in its slot at a join if less than this share of the arrivals have it in a
/// register.
const QUORUM: f32 = 0.3;

/// What the paths into a join know about one value.
#[derive(Clone, Copy, Default)]
pub(super) struct Votes {
    /// The frequency of those that have it in a register.
    in_register: f32,
    is_unsaved: bool,
}

impl Rewriter<'_> {
    /// What the registers hold at the start of the current block.
    pub(super) fn choose_entry(&mut self) -> Residents {
        let (body, block) = (self.body, self.block);
        let mut entry = match *body.cfg.predecessors(block) {
            [only]
                if body.loops.innermost(only) == self.region
                    && body.blocks[block].params.is_empty() =>
            {
                let residents = self.exits[only].iter().flatten();
                residents
                    .filter(|resident| self.plan.liveness.is_live_in(block, resident.value))
                    .copied()
                    .collect()
            }
            _ => self.live_values_at_home(),
        };
        for &value in
            body.blocks[block].params.iter().filter(|&&param| self.next_use[param] != NEVER)
        {
            if let Some(reg) = self.plan.home(value, self.region) {
                entry.push(Resident { reg, value, is_stored: false });
                self.draft.births[value] = Some(Birth { block, position: 0, reg });
            }
        }
        entry
    }

    /// Every value with a home is expected there, unless calls on most paths have just driven it
    /// out.
    fn live_values_at_home(&mut self) -> Residents {
        let (body, block) = (self.body, self.block);
        let live_in = self.plan.liveness.live_in.of(block);
        for &value in live_in {
            self.votes[value] = Votes::default();
        }
        let (mut arrivals, mut is_plain_join) = (0.0, true);
        for &from in body.cfg.predecessors(block) {
            let frequency = body.blocks[from].frequency.min(body.blocks[block].frequency);
            arrivals += frequency;
            is_plain_join &=
                self.exits[from].is_some() && body.loops.innermost(from) == self.region;
            for resident in self.exits[from].iter().flatten() {
                let votes = &mut self.votes[resident.value];
                votes.in_register += frequency;
                votes.is_unsaved |= !resident.is_stored;
            }
        }
        let quorum = if is_plain_join { QUORUM * arrivals } else { 0.0 };
        let wanted = live_in.iter().filter(|&&value| self.votes[value].in_register >= quorum);
        let at_home = |&value| {
            Some(Resident {
                reg: self.home(value)?,
                value,
                is_stored: !self.votes[value].is_unsaved,
            })
        };
        wanted.filter_map(at_home).collect()
    }

    pub(super) fn connect_edges(&mut self, block: Block) {
        let exit = self.exits[block].take().unwrap_or_default();
        self.registers.reset(&exit);
        for (position, edge) in (0..).zip(&self.body.blocks[block].edges) {
            let gap = Gap::Edge(block, position);
            let entry = std::mem::take(&mut self.entries[edge.to]);
            let expected = |value: Temp| entry.iter().find(|resident| resident.value == value);
            let liveness = &self.plan.liveness;

            for resident in
                entry.iter().filter(|resident| liveness.is_live_in(edge.to, resident.value))
            {
                self.deliver(gap, resident.value, Place::Reg(resident.reg));
            }
            for &Resident { reg, value, .. } in
                exit.iter().filter(|resident| liveness.is_live_in(edge.to, resident.value))
            {
                let is_first_copy = self.source(value) == Place::Reg(reg);
                if is_first_copy && expected(value).is_none_or(|resident| resident.is_stored) {
                    self.deliver(gap, value, Place::Memory(value));
                }
            }
            for (&param, &arg) in self.body.blocks[edge.to].params.iter().zip(&edge.args) {
                match expected(param) {
                    Some(resident) => self.deliver(gap, arg, Place::Reg(resident.reg)),
                    None if !liveness.is_used(edge.to, param) => {}
                    None if self.plan.webs.of[param] == self.plan.webs.of[arg] => {
                        self.deliver(gap, arg, Place::Memory(arg))
                    }
                    None => self.deliver(gap, arg, Place::Memory(param)),
                }
            }
            self.entries[edge.to] = entry;
        }
    }

    fn deliver(&mut self, gap: Gap, value: Temp, to: Place) {
        let is_there = match to {
            Place::Reg(reg) => self.registers.holder(reg) == Some(value),
            Place::Memory(owner) => owner == value && self.is_in_memory(value),
        };
        if !is_there {
            self.draft.transfers.push(Transfer { gap, value, from: self.source(value), to });
        }
    }
}
