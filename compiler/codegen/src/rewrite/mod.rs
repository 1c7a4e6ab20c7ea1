//! Turns the colouring into an allocation, by walking the code with a model of the registers.
//!
//! A value's colour is its home. It leaves home when an instruction clobbers that register or needs
//! it, and comes back only when it is next used or where paths join; a spilled value borrows a free
//! register and stays there as long as it may. That splits live ranges around calls and around
//! peaks of pressure, and cannot fail.
//!
//! [`inst`] satisfies each instruction, [`edges`] joins the blocks, and [`finish`] places the
//! stores and orders the moves, with the [`slots`] shared. Costs O(instructions · registers + the
//! size of the live sets). The [`quick`] mode makes the same walk with no colouring to follow.

mod edges;
mod finish;
mod inst;
mod parallel;
mod quick;
mod slots;
mod state;

use svc_ir::{Block, Func, Table, Temp};

use self::edges::Borders;
pub(crate) use self::quick::without_plan;
use self::state::Registers;
use crate::allocate::{Plan, Region};
use crate::machine::{Body, PerEdge};
use crate::{Class, Inst, Location, Reg, RegSet, RegisterFile, Step};

/// Code with the machine function's own blocks and edges.
pub(crate) struct Allocation {
    pub blocks: Table<Block, AllocatedBlock>,
    /// One for each of [`Body::operands`].
    pub locations: Vec<Location>,
    pub slot_counts: [u32; 2],
}

#[derive(Clone, Default)]
pub(crate) struct AllocatedBlock {
    pub steps: Vec<Step>,
    /// The moves on each edge.
    pub edges: PerEdge<Vec<Step>>,
}

pub(crate) fn follow(body: &Body, registers: &RegisterFile, plan: &Plan) -> Allocation {
    let mut rewriter = Rewriter::new(body, registers, Homes::Coloured(plan));
    let mut borders = Borders::new(body, plan);
    for &block in body.cfg.order() {
        borders.enter(&mut rewriter, block);
        for position in 0..body.blocks[block].insts.len() {
            let mut claims = rewriter.satisfy(position);
            borders.prepare_branch(&rewriter, &mut claims);
            rewriter.commit(claims);
        }
        borders.leave(&rewriter);
    }
    for &block in body.cfg.order() {
        borders.connect_edges(&mut rewriter, block);
    }
    let mut draft = rewriter.draft;
    finish::store_at_birth_if_cheaper(body, &mut draft);
    let slots = slots::of_webs(body, plan, &draft);
    finish::finish(body, draft, &slots)
}

/// A location, before spill slots have numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    Reg(Reg),
    /// The slot of this value's web; for a constant, the constant itself.
    Memory(Temp),
}

/// Where moves go. Those of one gap happen at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Gap {
    Before(Inst),
    /// On a block's edge with this position.
    Edge(Block, u32),
}

#[derive(Clone, Copy, Debug)]
struct Transfer {
    gap: Gap,
    value: Temp,
    from: Place,
    to: Place,
}

/// Where a value first is in a register: the other place to store it, if it has to be stored at
/// all.
#[derive(Clone, Copy)]
struct Birth {
    block: Block,
    /// How many of the block's instructions come before the value exists.
    position: usize,
    reg: Reg,
}

impl Birth {
    /// The store of the value that was born so.
    fn store(self, body: &Body, value: Temp) -> Transfer {
        let gap = match body.blocks[self.block].insts.get(self.position) {
            Some(&next) => Gap::Before(next),
            // Only a block with one edge can end without another instruction.
            None => Gap::Edge(self.block, 0),
        };
        Transfer { gap, value, from: Place::Reg(self.reg), to: Place::Memory(value) }
    }
}

/// What the walk produces.
struct Draft {
    /// One for each of [`Body::operands`].
    places: Vec<Place>,
    transfers: Vec<Transfer>,
    births: Table<Temp, Option<Birth>>,
}

/// How many instructions into its block a value is next used, or one of these two.
type NextUse = u32;
const IN_A_LATER_BLOCK: NextUse = u32::MAX - 1;
const NEVER: NextUse = u32::MAX;

/// The register where each value belongs, if it has one.
enum Homes<'a> {
    Coloured(&'a Plan),
    /// The register that some instruction will want it in. Two live values may have the same.
    Hinted(Table<Temp, Option<Reg>>),
}

struct Rewriter<'a> {
    body: &'a Body,
    homes: Homes<'a>,
    /// The registers of each class.
    allocatable: [RegSet; 2],
    /// Those that can be borrowed without making the prologue longer.
    borrowable: [RegSet; 2],
    registers: Registers,
    block: Block,
    region: Region,
    next_use: Table<Temp, NextUse>,
    /// For each operand, its value's next use after that instruction.
    following_use: Vec<NextUse>,
    draft: Draft,
}

impl<'a> Rewriter<'a> {
    fn new(body: &'a Body, registers: &RegisterFile, homes: Homes<'a>) -> Self {
        let allocatable = Class::ALL.map(|class| registers.select(class, |_| true) - body.reserved);
        let coloured = match homes {
            Homes::Coloured(plan) => plan.colours.values().flatten().copied().collect(),
            Homes::Hinted(_) => RegSet::EMPTY,
        };
        let borrowable = Class::ALL.map(|class| {
            registers.select(class, |tier| tier.entry_cost == 0.0)
                | (coloured & allocatable[class as usize])
        });
        let places = body.operands.iter().map(|operand| Place::Memory(operand.value)).collect();
        let transfers = Vec::with_capacity(body.insts.len() / 2);
        Rewriter {
            body,
            homes,
            allocatable,
            borrowable,
            registers: Registers::new(body.values.len()),
            block: Func::ENTRY,
            region: None,
            next_use: body.values.table(NEVER),
            following_use: vec![NEVER; body.operands.len()],
            draft: Draft { places, transfers, births: body.values.table(None) },
        }
    }

    /// Moves on to a block, after which `live_out` are still needed. It fills in `following_use`
    /// for the block's operands, and `next_use` as of its start.
    fn begin_block(&mut self, block: Block, live_out: &[Temp]) {
        let (body, data) = (self.body, &self.body.blocks[block]);
        self.block = block;
        self.region = body.loops.innermost(block);
        for &inst in &data.insts {
            for operand in body.operands(inst) {
                self.next_use[operand.value] = NEVER;
            }
        }
        for &param in &data.params {
            self.next_use[param] = NEVER;
        }
        for &value in live_out {
            self.next_use[value] = IN_A_LATER_BLOCK;
        }
        for (position, &inst) in data.insts.iter().enumerate().rev() {
            let operands = body.operands(inst);
            let following_uses = &mut self.following_use[body.operand_positions(inst)];
            for (following_use, operand) in following_uses.iter_mut().zip(operands) {
                *following_use = self.next_use[operand.value];
            }
            for operand in operands {
                self.next_use[operand.value] = position as NextUse;
            }
        }
    }

    #[inline]
    fn home(&self, value: Temp) -> Option<Reg> {
        match &self.homes {
            Homes::Coloured(plan) => plan.home(value, self.region),
            Homes::Hinted(hints) => hints[value],
        }
    }

    /// Moves a value to a place on an edge, unless it is there already.
    fn deliver(&mut self, gap: Gap, value: Temp, to: Place) {
        let is_there = match to {
            Place::Reg(reg) => self.registers.holder(reg) == Some(value),
            Place::Memory(owner) => owner == value && self.is_in_memory(value),
        };
        if !is_there {
            self.draft.transfers.push(Transfer { gap, value, from: self.source(value), to });
        }
    }

    /// Where a value is best read from now.
    fn source(&self, value: Temp) -> Place {
        self.registers.holding(value).first().map_or(Place::Memory(value), Place::Reg)
    }

    fn is_in_memory(&self, value: Temp) -> bool {
        self.registers.is_stored(value) || self.body.is_constant(value)
    }
}
