//! Turns the colouring into an allocation, by walking the code with a model of the registers.
//!
//! A value's colour is its home. It leaves home when an instruction clobbers that register or needs
//! it, and comes back only when it is next used or where paths join; a spilled value borrows a free
//! register and stays there as long as it may. That splits live ranges around calls and around
//! peaks of pressure, and cannot fail.
//!
//! [`inst`] satisfies each instruction, [`edges`] joins the blocks, and [`finish`] places the
//! stores, shares the slots and orders the moves. Costs O(instructions · registers + the size of
//! the live sets).

mod edges;
mod finish;
mod inst;
mod parallel;
mod state;

use svc_ir::{Block, Func, Table, Temp};

use self::state::{Registers, Residents};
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
    let mut rewriter = Rewriter::new(body, registers, plan);
    for &block in body.cfg.order() {
        rewriter.rewrite_block(block);
    }
    for &block in body.cfg.order() {
        rewriter.connect_edges(block);
    }
    finish::finish(body, plan, rewriter.draft)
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

struct Rewriter<'a> {
    body: &'a Body,
    plan: &'a Plan,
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
    /// What the registers hold at each block's start and end, once it has been walked.
    entries: Table<Block, Residents>,
    exits: Table<Block, Option<Residents>>,
    /// Whether some path from the entry to the end of each block makes a call.
    has_called: Table<Block, bool>,
    votes: Table<Temp, edges::Votes>,
    draft: Draft,
}

impl<'a> Rewriter<'a> {
    fn new(body: &'a Body, registers: &RegisterFile, plan: &'a Plan) -> Self {
        let allocatable = Class::ALL.map(|class| registers.select(class, |_| true) - body.reserved);
        let coloured: RegSet = plan.colours.values().flatten().copied().collect();
        let borrowable = Class::ALL.map(|class| {
            registers.select(class, |tier| tier.entry_cost == 0.0)
                | (coloured & allocatable[class as usize])
        });
        let places = body.operands.iter().map(|operand| Place::Memory(operand.value)).collect();
        Rewriter {
            body,
            plan,
            allocatable,
            borrowable,
            registers: Registers::new(body.values.len()),
            block: Func::ENTRY,
            region: None,
            next_use: body.values.table(NEVER),
            following_use: vec![NEVER; body.operands.len()],
            entries: body.blocks.indices().map(|_| Residents::new()).collect(),
            exits: body.blocks.table(None),
            has_called: body.blocks.table(false),
            votes: body.values.table(edges::Votes::default()),
            draft: Draft { places, transfers: Vec::new(), births: body.values.table(None) },
        }
    }

    fn rewrite_block(&mut self, block: Block) {
        let body = self.body;
        (self.block, self.region) = (block, body.loops.innermost(block));
        self.find_next_uses();
        self.entries[block] = self.choose_entry();
        self.registers.reset(&self.entries[block]);
        self.has_called[block] =
            body.cfg.predecessors(block).iter().any(|&from| self.has_called[from])
                || body.blocks[block].insts.iter().any(|&inst| body.insts[inst].effects.is_call);
        for position in (0..body.blocks[block].insts.len()) {
            self.rewrite_inst(position);
        }
        self.exits[block] = Some(self.registers.residents());
    }

    /// Fills in `following_use` for the block's operands, and `next_use` as of its start.
    fn find_next_uses(&mut self) {
        let (body, data) = (self.body, &self.body.blocks[self.block]);
        let operands =
            data.insts.iter().flat_map(|&inst| body.operands(inst)).map(|operand| operand.value);
        for value in operands.chain(data.params.iter().copied()) {
            self.next_use[value] = NEVER;
        }
        for &value in self.plan.liveness.live_out.of(self.block) {
            self.next_use[value] = IN_A_LATER_BLOCK;
        }
        for (position, &inst) in data.insts.iter().enumerate().rev() {
            for at in body.operand_positions(inst) {
                self.following_use[at] = self.next_use[body.operands[at].value];
            }
            for operand in body.operands(inst) {
                self.next_use[operand.value] = position as NextUse;
            }
        }
    }

    fn home(&self, value: Temp) -> Option<Reg> {
        self.plan.home(value, self.region)
    }

    /// Where a value is best read from now.
    fn source(&self, value: Temp) -> Place {
        self.registers.holding(value).first().map_or(Place::Memory(value), Place::Reg)
    }

    fn is_in_memory(&self, value: Temp) -> bool {
        self.registers.is_stored(value) || self.body.is_constant(value)
    }
}
