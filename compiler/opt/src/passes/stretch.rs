//! Makes a short counted loop do several trips for each test, on the VM. There a step and a test
//! cost as much as any other operation, and also take the fuel. The original loop stays, for the
//! last few trips.
//!
//! Costs O(quads): a loop grows to no more than a budget.

use svc_ir::{BinOp, Block, Builder, Cond, Edge, Exit, Func, Operand, Test, ssa};

use super::{cfg, cse, simplify};
use crate::analysis::definitions::Definitions;
use crate::analysis::induction::{CountedLoop, Counter};
use crate::analysis::nest::Nest;
use crate::context::Context;
use crate::edit::{can_duplicate, duplicate_block, size_of};

const COPIES: i64 = 4;
const LARGEST_BODY: usize = 16;
/// A loop that is known to make fewer trips would not earn back the test before it.
const FEWEST_TRIPS: i64 = 16;

pub fn run(func: &mut Func, context: &Context) {
    if context.arch.is_native() {
        return;
    }
    let Some(nest) = Nest::with_preheaders(func) else { return };
    let definitions = Definitions::new(func);
    let mut chosen = Vec::new();
    for this in nest.loops.all.indices() {
        let Some(counted) = CountedLoop::new(func, &nest, &definitions, this) else { continue };
        let body = &func.blocks[counted.header];
        let calls = body.quads.iter().any(|quad| quad.op.as_call().is_some());
        if counted.header != counted.latch
            || calls
            || size_of(body) > LARGEST_BODY
            || !can_duplicate(body)
        {
            continue;
        }
        for counter in &counted.counters {
            if let Some(test) = counted.test_of(func, counter)
                && definitions.block(test.right) != Some(counted.header)
                && counts_up(counter, test)
            {
                chosen.push((counted.preheader, counted.header, *counter, test));
                break;
            }
        }
    }
    for &(preheader, body, counter, test) in &chosen {
        stretch(func, preheader, body, &counter, test);
    }
    if !chosen.is_empty() {
        ssa::construct(func);
        simplify::run(func, context);
        cfg::run(func, context);
        simplify::run(func, context);
        cse::run(func, context);
    }
}

/// Whether the loop goes on while the counter's next value is below a bound, and may do so long.
fn counts_up(counter: &Counter, test: Test) -> bool {
    let distance = match (counter.start.as_int(), test.right.as_int()) {
        (Some(start), Some(bound)) => bound.saturating_sub(start),
        _ => i64::MAX,
    };
    test.left == counter.next.into()
        && matches!(test.cond, Cond::Lt | Cond::Le | Cond::ULt | Cond::ULe)
        && (1..1 << 16).contains(&counter.step)
        && distance / counter.step >= FEWEST_TRIPS
}

/// The copies run while the counter passes `test` against a limit that is lower by all but one of
/// their steps, so the tests between them would all pass.
fn stretch(func: &mut Func, preheader: Block, body: Block, counter: &Counter, test: Test) {
    let (again, done) = match func.blocks[body].exit.edges() {
        [again, done] | [done, again] if again.to == body => (again.clone(), done.clone()),
        _ => unreachable!("the loop ends with its test"),
    };
    let copies: Vec<Block> = (0..COPIES).map(|_| duplicate_block(func, body)).collect();
    let to_copy = |edge: &Edge, number: usize| Edge { to: copies[number], ..edge.clone() };
    let margin = (COPIES - 1) * counter.step;
    let limit = Builder::at_end(func, preheader).with_constant(test.right, BinOp::Add, -margin);

    let entry = func.blocks[preheader].exit.edges()[0].clone();
    let is_long = Test::new(counter.start, test.cond, limit);
    let long_enough = new_branch(func, body, is_long, [to_copy(&entry, 0), entry.clone()]);
    func.blocks[preheader].exit = branch(no_wrap(test, counter, margin), [long_enough, entry]);

    for number in 1..copies.len() {
        func.blocks[copies[number - 1]].exit = Exit::Jump(to_copy(&again, number));
    }
    let rest = new_branch(func, body, test, [again.clone(), done]);
    func.blocks[copies[copies.len() - 1]].exit =
        branch(Test { right: limit, ..test }, [to_copy(&again, 0), rest]);
}

/// The test that `margin` can be taken from the bound of `test`.
fn no_wrap(test: Test, counter: &Counter, margin: i64) -> Test {
    let (cond, lowest) = match test.cond {
        Cond::ULt | Cond::ULe => (Cond::UGe, 0),
        _ => (Cond::Ge, i64::MIN >> (64 - counter.ty.bits())),
    };
    Test::new(test.right, cond, Operand::from_bits(counter.ty, lowest + margin))
}

fn branch(test: Test, edges: [Edge; 2]) -> Exit {
    Exit::Branch { test, edges, expected: None }
}

/// The edge to a new block that only branches, at the source position of the end of `like`.
fn new_branch(func: &mut Func, like: Block, test: Test, edges: [Edge; 2]) -> Edge {
    let (exit, exit_loc) = (branch(test, edges), func.blocks[like].exit_loc);
    let to = func.blocks.push(svc_ir::BlockData { exit, exit_loc, ..Default::default() });
    Edge { to, args: Vec::new() }
}
