//! Unrolls a loop whose few trips can be counted, and has constant propagation remove its tests.
//!
//! Costs O(quads): a loop grows to no more than a budget.

use rustc_hash::FxHashSet;
use svc_ir::{BinOp, Block, Func, Op, Operand, Temp, Test, eval, ssa};

use super::{cfg, cse, sccp, simplify};
use crate::analysis::definitions::Definitions;
use crate::analysis::induction::{CountedLoop, Counter};
use crate::analysis::nest::Nest;
use crate::context::Context;
use crate::edit::{can_duplicate, duplicate_blocks, redirect, size_of};

/// A loop whose inner loops have been unrolled gets its own turn, up to this many levels out.
const DEEPEST_NEST: usize = 3;

#[derive(Clone, Copy)]
struct Budget {
    trips: usize,
    /// Of all the copies together, once what depends only on the counters has been folded.
    size: usize,
    /// Beside a call, the test that unrolling saves hardly counts.
    allows_calls: bool,
}

pub fn run(func: &mut Func, context: &Context) {
    // Each operation that folds away saves an interpreter far more than it saves a processor.
    let (trips, size) = if context.arch.is_native() { (8, 64) } else { (16, 200) };
    unroll(func, context, Budget { trips, size, allows_calls: !context.arch.is_native() });
}

pub fn run_eagerly(func: &mut Func, context: &Context) {
    unroll(func, context, Budget { trips: 32, size: 400, allows_calls: true });
}

fn unroll(func: &mut Func, context: &Context, budget: Budget) {
    for _ in 0..DEEPEST_NEST {
        unroll_innermost(func, budget);
        if func.is_ssa {
            return;
        }
        ssa::construct(func);
        sccp::run(func, context);
        cfg::run(func, context);
        simplify::run(func, context);
        cse::run(func, context);
    }
}

fn unroll_innermost(func: &mut Func, budget: Budget) {
    let Some(nest) = Nest::with_preheaders(func) else { return };
    let definitions = Definitions::new(func);
    for (this, data) in nest.loops.all.iter().filter(|(_, data)| data.children.is_empty()) {
        let Some(counted) = CountedLoop::new(func, &nest, &definitions, this) else { continue };
        let count = |counter| trips(counter, counted.test_of(func, counter)?, budget.trips);
        let Some(trips) = counted.counters.iter().find_map(count) else { continue };
        let blocks = &data.own_blocks;
        let mut quads = blocks.iter().flat_map(|&block| &func.blocks[block].quads);
        if size_of_copy(func, blocks, &counted) * trips <= budget.size
            && (budget.allows_calls || trips <= 2 || !quads.any(|quad| quad.op.as_call().is_some()))
            && blocks.iter().all(|&block| can_duplicate(&func.blocks[block]))
        {
            let mut before = counted.preheader;
            for _ in 1..trips {
                before = peel(func, blocks, &counted, before);
            }
        }
    }
}

/// What is left of one trip when its counters are constants. An access to a fixed place in a slot
/// is taken to vanish too, since the slot can then be promoted.
fn size_of_copy(func: &Func, blocks: &[Block], counted: &CountedLoop) -> usize {
    let from_constants = counted.counters.iter().filter(|it| it.start.as_temp().is_none());
    let mut known: FxHashSet<Temp> = from_constants.map(|counter| counter.phi).collect();
    let mut in_slots = FxHashSet::default();
    // The test vanishes in any case.
    let mut vanished = 1;
    for quad in blocks.iter().flat_map(|&block| &func.blocks[block].quads) {
        let is_in_slot = |address: Operand| {
            matches!(address, Operand::Slot(..))
                || address.as_temp().is_some_and(|temp| in_slots.contains(&temp))
        };
        if let Op::Load(access) | Op::Store(access, _) = &quad.op {
            vanished += usize::from(is_in_slot(access.base));
            continue;
        }
        let (mut is_known, mut is_address) = (quad.op.is_pure(), false);
        quad.op.for_each_operand(|operand| {
            is_known &= operand.as_temp().is_none_or(|temp| known.contains(&temp));
            is_address |= is_in_slot(operand);
        });
        if is_known && let Some(dest) = quad.dest {
            known.insert(dest);
            if is_address {
                in_slots.insert(dest);
            }
            vanished += usize::from(matches!(quad.op, Op::Binary { .. }));
        }
    }
    let size: usize = blocks.iter().map(|&block| size_of(&func.blocks[block])).sum();
    size.saturating_sub(vanished)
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
    let copies = duplicate_blocks(func, blocks);
    redirect(func, copies[&counted.latch], copies[&counted.header], counted.header);
    redirect(func, before, counted.header, copies[&counted.header]);
    copies[&counted.latch]
}
