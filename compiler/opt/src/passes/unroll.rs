//! Unrolls an innermost loop whose few trips can be counted, and has constant propagation remove
//! its tests.
//!
//! Costs O(quads): a loop grows to no more than a budget.

use rustc_hash::FxHashMap;
use svc_ir::{BinOp, Block, Func, Operand, Test, eval, ssa};

use super::{cfg, cse, sccp, simplify};
use crate::analysis::definitions::Definitions;
use crate::analysis::induction::{CountedLoop, Counter};
use crate::analysis::nest::Nest;
use crate::context::Context;
use crate::edit::{can_duplicate, duplicate_block, redirect, size_of};

pub fn run(func: &mut Func, context: &Context) {
    unroll(func, context, 8, 64);
}

pub fn run_eagerly(func: &mut Func, context: &Context) {
    unroll(func, context, 32, 400);
}

/// Unrolls the loops of up to `most_trips` trips, whose copies together are no larger than
/// `budget`.
fn unroll(func: &mut Func, context: &Context, most_trips: usize, budget: usize) {
    let Some(nest) = Nest::with_preheaders(func) else { return };
    let definitions = Definitions::new(func);
    for (this, data) in nest.loops.all.iter().filter(|(_, data)| data.children.is_empty()) {
        let Some(counted) = CountedLoop::new(func, &nest, &definitions, this) else { continue };
        let count = |counter| trips(counter, counted.test_of(func, counter)?, most_trips);
        let Some(trips) = counted.counters.iter().find_map(count) else { continue };
        let blocks = || data.own_blocks.iter().map(|&block| &func.blocks[block]);
        // The increment and the test vanish.
        let size = blocks().map(size_of).sum::<usize>().saturating_sub(2);
        if size * trips <= budget && blocks().all(can_duplicate) {
            let mut before = counted.preheader;
            for _ in 1..trips {
                before = peel(func, &data.own_blocks, &counted, before);
            }
        }
    }
    if !func.is_ssa {
        ssa::construct(func);
        sccp::run(func, context);
        cfg::run(func, context);
        simplify::run(func, context);
        cse::run(func, context);
    }
}

/// How many times the body runs, if the test allows at most `most`.
fn trips(counter: &Counter, test: Test, most: usize) -> Option<usize> {
    let step = Operand::from_bits(counter.ty, counter.step);
    let mut value = counter.start;
    for trip in 1..=most {
        let next = eval::binary(value, BinOp::Add, step)?;
        let left = if test.left == counter.next.into() { next } else { value };
        if !eval::test(Test { left, ..test })? {
            return Some(trip);
        }
        value = next;
    }
    None
}

/// Puts a copy of one trip between `before` and the loop, and gives the copy's latch.
fn peel(func: &mut Func, blocks: &[Block], counted: &CountedLoop, before: Block) -> Block {
    let copies: FxHashMap<Block, Block> =
        blocks.iter().map(|&block| (block, duplicate_block(func, block))).collect();
    for block in blocks {
        for edge in func.blocks[copies[block]]
            .exit
            .edges_mut()
            .iter_mut()
            .filter(|edge| edge.to != counted.header)
        {
            edge.to = *copies.get(&edge.to).unwrap_or(&edge.to);
        }
    }
    redirect(func, before, counted.header, copies[&counted.header]);
    copies[&counted.latch]
}
