//! What a loop must be like to be vectorized, and what is known of it then.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use svc_ir::flow::Loop;
use svc_ir::{Access, Block, Exit, Func, Mode, Op, Operand, Table, Temp, Test};

use super::Reason;
use super::overlaps::Overlaps;
use super::reductions::{self, Reduction};
use crate::analysis::alias::Aliases;
use crate::analysis::definitions::Definitions;
use crate::analysis::induction::CountedLoop;
use crate::analysis::linear::{Evolution, Linear};
use crate::analysis::nest::Nest;
use crate::context::Context;
use crate::edit::{arguments, size_of};
use crate::guard::Limit;

const LARGEST_LOOP: usize = 300;
const MOST_ACCESSES: usize = 64;

/// The analyses of the whole function. Most functions have no loop that needs the costly ones.
pub struct Surroundings<'a> {
    pub nest: &'a Nest,
    pub definitions: &'a Definitions,
    context: &'a Context<'a>,
    aliases: OnceCell<Aliases<'a>>,
    uses: OnceCell<Table<Temp, u32>>,
}

impl<'a> Surroundings<'a> {
    pub fn new(nest: &'a Nest, definitions: &'a Definitions, context: &'a Context<'a>) -> Self {
        Surroundings { nest, definitions, context, aliases: OnceCell::new(), uses: OnceCell::new() }
    }
}

/// A load or a store of the loop.
pub struct Transfer {
    pub block: Block,
    pub access: Access,
    /// The result of a load, or what a store writes.
    pub value: Operand,
    pub is_store: bool,
    /// Absent if it does not move by a constant step.
    pub address: Option<Linear>,
}

/// `test ? then : otherwise`, where the test is made in `block`.
#[derive(Clone, Copy)]
pub struct Choice {
    pub test: Test,
    pub block: Block,
    pub then: Operand,
    pub otherwise: Operand,
}

pub struct Shape<'a> {
    /// What the vector code is judged by.
    pub features: svc_ir::Features,
    pub nest: &'a Nest,
    pub definitions: &'a Definitions,
    this: Loop,
    /// In reverse postorder.
    pub blocks: &'a [Block],
    pub counted: CountedLoop,
    pub limit: Limit,
    pub known_trips: Option<usize>,
    /// In the order of the blocks.
    pub transfers: Vec<Transfer>,
    pub reductions: Vec<Reduction>,
    pub overlaps: Overlaps,
    /// Whether later code uses a value that only the loop's own last trip can give it.
    pub needs_last_trip: bool,
}

impl<'a> Shape<'a> {
    pub fn new(func: &Func, around: &'a Surroundings<'a>, this: Loop) -> Result<Shape<'a>, Reason> {
        let Surroundings { nest, definitions, .. } = *around;
        let blocks = &nest.loops.all[this].own_blocks;
        check_quads(func, blocks)?;
        let uncounted = "its trips cannot be counted before it begins";
        let counted = CountedLoop::new(func, nest, definitions, this).ok_or(uncounted)?;
        if blocks.iter().any(|&block| block != counted.latch && nest.exits_from(this, block)) {
            return Err("it has more than one way out");
        }
        let goes_back = |&block: &Block| {
            nest.cfg
                .successors(block)
                .iter()
                .any(|&to| nest.cfg.position(to) <= nest.cfg.position(block))
        };
        if blocks.iter().filter(|&&block| block != counted.latch).any(goes_back)
            || !nest.exits_from(this, counted.latch)
        {
            return Err(uncounted);
        }
        let is_invariant = |value| nest.is_outside(this, definitions, value);
        let limit = Limit::find(func, &counted, is_invariant).ok_or(uncounted)?;
        let transfers = transfers_of(
            func,
            blocks,
            &Evolution::new(func, blocks, &counted.counters, &is_invariant),
        )?;
        let mut shape = Shape {
            features: around.context.arch.comparable_features(func.attributes.features),
            nest,
            definitions,
            this,
            blocks,
            counted,
            limit,
            known_trips: limit.known_trips(),
            transfers,
            reductions: Vec::new(),
            overlaps: Overlaps::default(),
            needs_last_trip: false,
        };
        shape.reductions = reductions::find(func, &shape)?;
        shape.check_conditional_transfers()?;
        shape.overlaps = Overlaps::new(
            &shape.transfers,
            around.aliases.get_or_init(|| Aliases::new(func, &nest.cfg, around.context)),
        )?;
        shape.needs_last_trip =
            shape.has_other_results(func, around.uses.get_or_init(|| func.use_counts()));
        Ok(shape)
    }

    pub fn is_invariant(&self, value: Operand) -> bool {
        self.nest.is_outside(self.this, self.definitions, value)
    }

    pub fn always_runs(&self, block: Block) -> bool {
        self.nest.dominators.dominates(block, self.counted.latch)
    }

    /// Each block that leads to a phi of the loop's body, with what it passes.
    pub fn arrivals(&self, func: &Func, phi: Operand) -> Option<Vec<(Block, Operand)>> {
        let join = self
            .definitions
            .block(phi)
            .filter(|&join| join != self.counted.header && !self.is_invariant(phi))?;
        let position = func.blocks[join].params.iter().position(|&param| phi == param.into())?;
        let sources = self.nest.cfg.predecessors(join).iter();
        Some(sources.map(|&from| (from, arguments(func, from, join)[position])).collect())
    }

    /// A select, or a phi that one branch decides.
    pub fn choice(&self, func: &Func, value: Operand) -> Option<Choice> {
        let home = self.definitions.block(value)?;
        if let Some(Op::Select(select)) = self.definitions.op(func, value) {
            return Some(Choice {
                test: select.test,
                block: home,
                then: select.then,
                otherwise: select.otherwise,
            });
        }
        let [(one, then), (other, otherwise)] = self.arrivals(func, value)?[..] else {
            return None;
        };
        // Each side is the edge itself, or one block on it.
        let start_of = |from: Block| match (
            self.nest.cfg.predecessors(from),
            self.nest.cfg.successors(from),
        ) {
            (&[before], [_]) if from != self.counted.header => (before, from),
            _ => (from, home),
        };
        let ((block, first), (same, _)) = (start_of(one), start_of(other));
        let Exit::Branch { test, ref edges, .. } = func.blocks[block].exit else { return None };
        let (then, otherwise) =
            if edges[0].to == first { (then, otherwise) } else { (otherwise, then) };
        (block == same).then_some(Choice { test, block, then, otherwise })
    }

    /// A vector reaches the memory of every trip, so every trip must reach it anyway, and write it too.
    fn check_conditional_transfers(&self) -> Result<(), Reason> {
        for transfer in self.transfers.iter().filter(|transfer| !self.always_runs(transfer.block)) {
            let covers = |other: &Transfer| {
                let is_same_place = other.address.is_some() && other.address == transfer.address;
                is_same_place
                    && other.access.width.bytes() >= transfer.access.width.bytes()
                    && other.is_store >= transfer.is_store
            };
            let mut missing = Vec::new();
            for &block in self.blocks {
                let can_arrive = block == self.counted.header
                    || self.nest.cfg.predecessors(block).iter().any(|from| missing.contains(from));
                if can_arrive
                    && !self.transfers.iter().any(|other| other.block == block && covers(other))
                {
                    missing.push(block);
                }
            }
            if missing.contains(&self.counted.latch) {
                return Err(if transfer.is_store {
                    "only some trips store"
                } else {
                    "only some trips load, and the others' memory might not exist"
                });
            }
        }
        Ok(())
    }

    fn has_other_results(&self, func: &Func, uses: &Table<Temp, u32>) -> bool {
        let mut inside: FxHashMap<Operand, u32> = FxHashMap::default();
        for &block in self.blocks {
            func.blocks[block].for_each_operand(|operand| *inside.entry(operand).or_default() += 1);
        }
        let leaving = func.blocks[self.counted.latch]
            .exit
            .edges()
            .iter()
            .filter(|edge| edge.to != self.counted.header);
        for &arg in leaving.flat_map(|edge| &edge.args) {
            *inside.entry(arg).or_default() -= 1;
        }
        let is_known = |temp: Temp| {
            self.counted.counters.iter().any(|counter| temp == counter.next || temp == counter.phi)
                || self.reductions.iter().any(|reduction| temp == reduction.next)
        };
        let mut temps = self.blocks.iter().flat_map(|&block| func.blocks[block].definitions());
        temps.any(|temp| {
            !is_known(temp) && uses[temp] > inside.get(&temp.into()).copied().unwrap_or(0)
        })
    }
}

fn check_quads(func: &Func, blocks: &[Block]) -> Result<(), Reason> {
    let mut size = 0;
    for data in blocks.iter().map(|&block| &func.blocks[block]) {
        size += size_of(data);
        if size > LARGEST_LOOP || matches!(data.exit, Exit::Switch(_)) {
            return Err("it is too large, or has a switch");
        }
        for quad in &data.quads {
            match &quad.op {
                Op::Call(_) => return Err("it calls a function"),
                Op::Load(access) | Op::Store(access, _) if access.mode != Mode::Plain => {
                    return Err("it has a volatile or atomic access");
                }
                Op::Load(access) | Op::Store(access, _) if !access.width.ty().is_vector() => {}
                Op::Unary(..) | Op::Binary { .. } | Op::Compare(_) | Op::Select(_) => {}
                Op::Load(_) | Op::Store(..) | Op::Vector(_) | Op::Machine(_) => {
                    return Err("it has vectors already");
                }
                _ => {
                    return Err(
                        "it copies a block of memory, or has another operation without a vector form",
                    );
                }
            }
        }
    }
    Ok(())
}

fn transfers_of(
    func: &Func,
    blocks: &[Block],
    evolution: &Evolution,
) -> Result<Vec<Transfer>, Reason> {
    let mut transfers = Vec::new();
    for &block in blocks {
        for quad in &func.blocks[block].quads {
            let (access, value, is_store) = match (&quad.op, quad.dest) {
                (&Op::Load(access), Some(dest)) => (access, dest.into(), false),
                (&Op::Store(access, value), _) => (access, value, true),
                _ => continue,
            };
            let address = evolution.address(&access);
            if is_store && address.as_ref().is_none_or(|address| address.step == 0) {
                return Err("a store's address does not move by a constant step");
            }
            transfers.push(Transfer { block, access, value, is_store, address });
        }
    }
    if transfers.len() > MOST_ACCESSES { Err("it has too many accesses") } else { Ok(transfers) }
}
