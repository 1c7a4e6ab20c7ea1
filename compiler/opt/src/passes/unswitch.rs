//! Loop unswitching: a loop that branches on something invariant becomes two, one for each outcome, and
//! the test chooses between them beforehand.
//!
//! The commonest such test is the one that skips an inner loop. Without it the inner loop is certain to
//! run, so its loads and divisions can leave the outer one too. Costs O(quads): only a small loop is
//! copied, and only a few times over.

use svc_ir::flow::Loop;
use svc_ir::{Block, Edge, Exit, Func, Operand, Table, Temp, ssa};

use super::{cfg, correlate, cse, dce, idle, licm, sccp};
use crate::analysis::nest::Nest;
use crate::context::Context;
use crate::edit::{can_duplicate, duplicate_blocks, size_of};

const LARGEST_LOOP: usize = 120;
const ROUNDS: usize = 3;
/// The least share of a loop's trips that must come to the branch.
const WORTHWHILE: f32 = 0.3;

pub fn run(func: &mut Func, context: &Context) {
    for _ in 0..ROUNDS {
        let Some(nest) = Nest::with_preheaders(func) else { return };
        let (homes, frequencies) = (func.homes(), nest.frequencies(func));
        let mut is_taken = nest.loops.all.table(false);
        let mut chosen = Vec::new();
        // Inner loops come first, so that a test moves outwards by one level in each round.
        for (this, data) in nest.loops.all.iter() {
            is_taken[this] = data.children.iter().any(|&child| is_taken[child]);
            if !is_taken[this]
                && let Some(branch) = invariant_branch(func, &nest, this, &homes, &frequencies)
                && is_small(func, &nest, this)
            {
                is_taken[this] = true;
                chosen.push((this, branch));
            }
        }
        if chosen.is_empty() {
            return;
        }
        for (this, branch) in chosen {
            split(func, &nest, this, branch);
        }
        func.remove_unreachable_blocks();
        ssa::construct(func);
        for tidy in [sccp::run, correlate::run, cfg::run, cse::run, dce::run, idle::run, licm::run]
        {
            tidy(func, context);
        }
    }
}

fn is_small(func: &Func, nest: &Nest, this: Loop) -> bool {
    let mut size = 0;
    for data in nest.loops.blocks(this).map(|block| &func.blocks[block]) {
        // Counting the block itself bounds the search.
        size += 1 + size_of(data);
        if size > LARGEST_LOOP || !can_duplicate(data) {
            return false;
        }
    }
    true
}

/// The most frequent of the loop's own blocks that ends in such a branch.
fn invariant_branch(
    func: &Func,
    nest: &Nest,
    this: Loop,
    homes: &Table<Temp, Block>,
    frequencies: &Table<Block, f32>,
) -> Option<Block> {
    let data = &nest.loops.all[this];
    let is_outside = |operand: Operand| {
        operand.as_temp().is_none_or(|temp| !nest.loops.contains(this, homes[temp]))
    };
    let is_suitable = |&block: &Block| match func.blocks[block].exit {
        // To compare floats may raise an exception, which must not come early.
        Exit::Branch { test, .. } => {
            func.ty(test.left).is_int()
                && is_outside(test.left)
                && is_outside(test.right)
                && frequencies[block] >= WORTHWHILE * frequencies[data.header]
        }
        _ => false,
    };
    let suitable = data.own_blocks.iter().copied().filter(is_suitable);
    suitable.max_by(|&one, &other| frequencies[one].total_cmp(&frequencies[other]))
}

fn split(func: &mut Func, nest: &Nest, this: Loop, branch: Block) {
    let blocks: Vec<Block> = nest.loops.blocks(this).collect();
    let copies = duplicate_blocks(func, &blocks);
    let Exit::Branch { test, expected, .. } = func.blocks[branch].exit else {
        unreachable!("it was chosen for its branch")
    };
    for (outcome, block) in [branch, copies[&branch]].into_iter().enumerate() {
        let exit = &mut func.blocks[block].exit;
        *exit = Exit::Jump(exit.edges()[outcome].clone());
    }
    let preheader = &mut func.blocks[nest.preheader(this)];
    let into_first = preheader.exit.edges()[0].clone();
    let into_second = Edge { to: copies[&into_first.to], ..into_first.clone() };
    preheader.exit = Exit::Branch { test, edges: [into_first, into_second], expected };
}
