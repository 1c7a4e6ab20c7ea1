//! Between blocks: what the registers hold when a block starts, and the moves that make each edge
//! deliver that.
//!
//! This is also where the code leaves SSA form: an edge moves its arguments into the parameters'
//! places.

use svc_ir::{Block, Table, Temp};

use super::inst::Claims;
use super::state::{Resident, Residents};
use super::{Birth, Gap, NEVER, Place, Rewriter};
use crate::allocate::Plan;
use crate::machine::{Body, MachineEdge};

/// A value stays in its slot at a join if less than this share of the arrivals have it in a
/// register.
const QUORUM: f32 = 0.3;

/// What the paths into a join know about one value.
#[derive(Clone, Copy, Default)]
struct Votes {
    /// The frequency of those that have it in a register.
    in_register: f32,
    is_unsaved: bool,
}

/// What is known at the starts and ends of the blocks that have been walked.
pub(super) struct Borders<'a> {
    body: &'a Body,
    plan: &'a Plan,
    /// What the registers hold at each block's start and end.
    entries: Table<Block, Residents>,
    exits: Table<Block, Option<Residents>>,
    /// Whether some path from the entry to the end of each block makes a call.
    has_called: Table<Block, bool>,
    votes: Table<Temp, Votes>,
}

impl<'a> Borders<'a> {
    pub fn new(body: &'a Body, plan: &'a Plan) -> Self {
        Borders {
            body,
            plan,
            entries: body.blocks.indices().map(|_| Residents::new()).collect(),
            exits: body.blocks.indices().map(|_| None).collect(),
            has_called: body.blocks.table(false),
            votes: body.values.table(Votes::default()),
        }
    }

    /// Starts the rewriter on a block, and decides what the registers hold there.
    pub fn enter(&mut self, rewriter: &mut Rewriter, block: Block) {
        let (body, data) = (self.body, &self.body.blocks[block]);
        rewriter.begin_block(block, self.plan.liveness.live_out.of(block));
        let predecessors = body.cfg.predecessors(block);
        let mut entry = match *predecessors {
            [only] if body.loops.innermost(only) == rewriter.region && data.params.is_empty() => {
                let is_live =
                    |resident: &&Resident| self.plan.liveness.is_live_in(block, resident.value);
                self.exits[only].iter().flatten().filter(is_live).copied().collect()
            }
            _ => self.live_values_at_home(rewriter),
        };
        for &value in &data.params {
            if rewriter.next_use[value] != NEVER
                && let Some(reg) = rewriter.home(value)
            {
                entry.push(Resident { reg, value, is_stored: false });
                rewriter.draft.births[value] = Some(Birth { block, position: 0, reg });
            }
        }
        rewriter.registers.reset(&entry);
        self.entries[block] = entry;
        self.has_called[block] = predecessors.iter().any(|&from| self.has_called[from])
            || data.insts.iter().any(|&inst| body.insts[inst].effects.is_call);
    }

    /// Every value with a home is expected there, unless calls on most paths have just driven it
    /// out.
    fn live_values_at_home(&mut self, rewriter: &Rewriter) -> Residents {
        let (body, block) = (self.body, rewriter.block);
        let live_in = self.plan.liveness.live_in.of(block);
        for &value in live_in {
            self.votes[value] = Votes::default();
        }
        let (mut arrivals, mut is_plain_join) = (0.0, true);
        for &from in body.cfg.predecessors(block) {
            let frequency = body.blocks[from].frequency.min(body.blocks[block].frequency);
            arrivals += frequency;
            is_plain_join &=
                self.exits[from].is_some() && body.loops.innermost(from) == rewriter.region;
            for resident in self.exits[from].iter().flatten() {
                let votes = &mut self.votes[resident.value];
                votes.in_register += frequency;
                votes.is_unsaved |= !resident.is_stored;
            }
        }
        let quorum = if is_plain_join { QUORUM * arrivals } else { 0.0 };
        let mut residents = Residents::new();
        for &value in live_in {
            let votes = self.votes[value];
            if votes.in_register >= quorum
                && let Some(reg) = rewriter.home(value)
            {
                residents.push(Resident { reg, value, is_stored: !votes.is_unsaved });
            }
        }
        residents
    }

    /// If the instruction is a branch, sends values home that would otherwise go there on several
    /// edges, or on a back edge.
    #[inline]
    pub fn prepare_branch(&self, rewriter: &Rewriter, claims: &mut Claims) {
        let block = &self.body.blocks[rewriter.block];
        if claims.position + 1 < block.insts.len() || block.edges.len() < 2 {
            return;
        }
        // Until the first call nothing is hurried, so that an early return may need no callee-saved
        // register.
        if !self.has_called[rewriter.block] && block.edges.len() == 2 && rewriter.region.is_none() {
            return;
        }
        let registers = &rewriter.registers;
        let strays = registers.occupied().iter().filter_map(|reg| registers.holder(reg));
        let likely = block.edges.iter().filter(|edge| 2.0 * edge.frequency > block.frequency);
        let expected =
            likely.flat_map(|edge| &self.entries[edge.to]).map(|resident| resident.value);
        let live_out = self.plan.liveness.live_out.of(rewriter.block);
        for value in strays.chain(expected) {
            if let Some(home) = rewriter.home(value)
                && !(claims.all() | registers.occupied()).contains(home)
                && live_out.binary_search(&value).is_ok()
            {
                claims.bring(value, home);
            }
        }
    }

    /// Notes what the registers hold at the end of the rewriter's block.
    pub fn leave(&mut self, rewriter: &Rewriter) {
        self.exits[rewriter.block] = Some(rewriter.registers.residents());
    }

    pub fn connect_edges(&self, rewriter: &mut Rewriter, block: Block) {
        let exit = self.exits[block].as_deref().unwrap_or_default();
        rewriter.registers.reset(exit);
        for (position, edge) in (0..).zip(&self.body.blocks[block].edges) {
            self.connect(rewriter, Gap::Edge(block, position), exit, edge);
        }
    }

    fn connect(&self, rewriter: &mut Rewriter, gap: Gap, exit: &[Resident], edge: &MachineEdge) {
        let (entry, Plan { liveness, webs, .. }) = (&self.entries[edge.to], self.plan);
        let expected = |value: Temp| entry.iter().find(|resident| resident.value == value);
        for &Resident { reg, value, .. } in entry {
            if rewriter.registers.holder(reg) != Some(value) && liveness.is_live_in(edge.to, value)
            {
                rewriter.deliver(gap, value, Place::Reg(reg));
            }
        }
        for &Resident { reg, value, .. } in exit {
            let is_first_copy = rewriter.source(value) == Place::Reg(reg);
            if is_first_copy
                && !rewriter.is_in_memory(value)
                && expected(value).is_none_or(|resident| resident.is_stored)
                && liveness.is_live_in(edge.to, value)
            {
                rewriter.deliver(gap, value, Place::Memory(value));
            }
        }
        for (&param, &arg) in self.body.blocks[edge.to].params.iter().zip(&edge.args) {
            let to = match expected(param) {
                Some(resident) => Place::Reg(resident.reg),
                None if !liveness.is_used(edge.to, param) => continue,
                None if webs.of[param] == webs.of[arg] => Place::Memory(arg),
                None => Place::Memory(param),
            };
            rewriter.deliver(gap, arg, to);
        }
    }
}
