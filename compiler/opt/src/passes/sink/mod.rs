//! Moves each pure quad down to the last block that dominates all its uses, if that block runs less
//! often, and so out of the paths that do not need it. A quad that only a phi wants goes to the end
//! of its block, where its result can take its operand's register.
//!
//! It gives a loop's exit a block of its own if that lets a quad leave the loop. Costs O(quads),
//! since the climb up the dominator tree is bounded.

mod stepped;

use svc_ir::{Block, Edge, Exit, Func, Op, Operand, Quad, Table, Temp};

use crate::analysis::definitions::Definitions;
use crate::analysis::nest::Nest;
use crate::context::Context;

/// How far up the dominator tree a common block is looked for.
const MOST_STEPS: usize = 24;

struct Uses<'a> {
    nest: &'a Nest,
    /// The last block that dominates the uses seen so far.
    common: Table<Temp, Option<Block>>,
    /// The last block in which a quad, rather than the exit, was seen to read it.
    read_in: Table<Temp, Option<Block>>,
}

impl Uses<'_> {
    fn note(&mut self, operand: Operand, block: Block) {
        let Operand::Temp(temp) = operand else { return };
        let dominators = &self.nest.dominators;
        let ancestors = std::iter::successors(self.common[temp].or(Some(block)), |&block| {
            dominators.parent(block)
        });
        self.common[temp] = ancestors
            .take(MOST_STEPS)
            .find(|&ancestor| dominators.dominates(ancestor, block))
            .or(Some(Func::ENTRY));
    }
}

pub fn run(func: &mut Func, context: &Context) {
    let mut nest = Nest::new(func);
    if split_exits(func, &nest) {
        nest = Nest::new(func);
    }
    let frequencies = nest.frequencies(func);
    let mut uses =
        Uses { nest: &nest, common: func.temps.table(None), read_in: func.temps.table(None) };
    // What each block receives, last quad first.
    let mut received: Table<Block, Vec<Quad>> = func.blocks.table(Vec::new());
    let (mut tested, mut kept, mut last) = (Vec::new(), Vec::new(), Vec::new());
    // Going backwards, every use is seen before the quad that it uses.
    for &block in nest.cfg.order().iter().rev() {
        let data = &mut func.blocks[block];
        data.exit.for_each_operand(|operand| uses.note(operand, block));
        tested.clear();
        data.exit.for_each_own_operand(|operand| tested.extend(operand.as_temp()));
        for quad in data.quads.drain(..).rev() {
            let dest = quad.dest.filter(|_| quad.op.is_pure());
            let is_better = |&to: &Block| {
                let stays_in_loop = nest
                    .loops
                    .innermost(to)
                    .is_none_or(|around| nest.loops.contains(around, block));
                to != block
                    && stays_in_loop
                    && nest.dominators.dominates(block, to)
                    && frequencies[to] < 0.9 * frequencies[block]
            };
            let home = dest.and_then(|dest| uses.common[dest]).filter(is_better).unwrap_or(block);
            let is_step = matches!(quad.op, Op::Binary { right, .. } if right.as_int().is_some());
            let goes_last = is_step && dest.is_some_and(|dest| uses.read_in[dest] != Some(block));
            quad.op.for_each_operand(|operand| {
                uses.note(operand, home);
                if let Some(temp) = operand.as_temp().filter(|_| home == block) {
                    uses.read_in[temp] = Some(block);
                }
            });
            match (home == block, goes_last) {
                (false, _) => received[home].push(quad),
                (true, true) => last.push(quad),
                (true, false) => kept.push(quad),
            }
        }
        // What the exit tests comes last of all, so that a target can fuse the two.
        last.reverse();
        last.sort_by_key(|quad| quad.dest.is_some_and(|dest| tested.contains(&dest)));
        data.quads.extend(kept.drain(..).rev().chain(last.drain(..)));
    }
    for (block, quads) in received.iter_mut() {
        func.blocks[block].quads.splice(..0, quads.drain(..).rev());
    }
    if stepped::use_new_values(func, &nest) {
        super::dce::run(func, context);
    }
}

/// Splits each edge that leaves a loop with a value which is computed for that edge alone.
fn split_exits(func: &mut Func, nest: &Nest) -> bool {
    if nest.loops.all.is_empty() {
        return false;
    }
    let (definitions, uses) = (Definitions::new(func), func.use_counts());
    let before = func.blocks.len();
    for &block in nest.cfg.order() {
        let (Some(around), Exit::Branch { edges, .. }) =
            (nest.loops.innermost(block), &func.blocks[block].exit)
        else {
            continue;
        };
        let is_private = |&arg: &Operand| {
            let is_inside =
                definitions.block(arg).is_some_and(|home| nest.loops.contains(around, home));
            is_inside
                && arg.as_temp().is_some_and(|temp| uses[temp] == 1)
                && definitions.op(func, arg).is_some_and(Op::is_pure)
        };
        let is_worthwhile =
            |edge: &Edge| !nest.loops.contains(around, edge.to) && edge.args.iter().any(is_private);
        if let Some(at) = edges.iter().position(is_worthwhile) {
            let between = func.new_block();
            let edge =
                std::mem::replace(&mut func.blocks[block].exit.edges_mut()[at], between.into());
            func.blocks[between].exit = Exit::Jump(edge);
        }
    }
    func.blocks.len() > before
}
