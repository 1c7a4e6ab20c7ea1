//! Jump threading: where the way into a short block determines its branch, that way gets its own
//! copy of the block, without the branch. So does a way that passes it a comparison to branch on,
//! which then needs no flag. Most such blocks come from `&&`, flags and inlined predicates.
//!
//! Costs O(quads) for each of a few rounds, since only short blocks are copied.

use rustc_hash::FxHashMap;
use svc_ir::flow::Cfg;
use svc_ir::{Block, Exit, Func, Op, Operand, Quad, Temp, Test, ssa};

use super::sccp::{decide, fold};
use crate::analysis::implication::implies;
use crate::analysis::nest::heads_cycle;
use crate::context::Context;
use crate::edit::{arguments, can_duplicate, redirect, size_of};

/// The largest block that is copied, not counting its exit.
const MOST_COPIED: usize = 5;
/// How many blocks back along a single path branches are consulted.
const BRANCHES_CONSULTED: usize = 3;
/// The most phis of a block that is copied, and edges of one that leads to it: both are searched
/// for each way in.
const MOST_PHIS: usize = 32;
const MOST_EDGES: usize = 64;
const ROUNDS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Outcome {
    /// The position of the edge that is taken.
    Edge(usize),
    /// The branch repeats a comparison that this block makes.
    ComparedIn(Block),
}

pub fn run(func: &mut Func, context: &Context) {
    for _ in 0..ROUNDS {
        let cfg = Cfg::new(func);
        let threads: Vec<_> = cfg
            .order()
            .iter()
            .flat_map(|&block| threads_through(func, &cfg, block, context))
            .collect();
        if threads.is_empty() {
            return;
        }
        // Later blocks first, so that a copy's edge is already threaded further.
        let mut copies: FxHashMap<(Block, Outcome), Block> = FxHashMap::default();
        for &(from, block, outcome) in threads.iter().rev() {
            let copy = *copies.entry((block, outcome)).or_insert_with(|| {
                let old = &func.blocks[block];
                let exit = match outcome {
                    Outcome::Edge(edge) => Exit::Jump(old.exit.edges()[edge].clone()),
                    Outcome::ComparedIn(_) => old.exit.clone(),
                };
                func.blocks.push(svc_ir::BlockData {
                    params: old.params.clone(),
                    quads: old.quads.clone(),
                    exit,
                    exit_loc: old.exit_loc,
                    name: old.name.clone(),
                })
            });
            redirect(func, from, block, copy);
        }
        func.is_ssa = false;
        ssa::construct(func);
        super::cfg::run(func, context);
    }
}

/// Each predecessor that determines the exit of `block`, with that block.
fn threads_through(
    func: &Func,
    cfg: &Cfg,
    block: Block,
    context: &Context,
) -> Vec<(Block, Block, Outcome)> {
    let data = &func.blocks[block];
    let edges = data.exit.edges().len();
    // A copy of a loop's header would be a second way into the loop.
    let is_candidate = edges > 1 && cfg.predecessors(block).len() > 1 && !heads_cycle(cfg, block);
    let most_copied = if func.attributes.small { 0 } else { MOST_COPIED };
    if !is_candidate
        || data.params.len() > MOST_PHIS
        || size_of(data) > most_copied + edges - 1
        || !can_duplicate(data)
    {
        return Vec::new();
    }
    let short_exits = cfg
        .predecessors(block)
        .iter()
        .filter(|&&from| func.blocks[from].exit.edges().len() <= MOST_EDGES);
    let outcome = |from| {
        let decided = edge_taken(func, cfg, from, block, context).map(Outcome::Edge);
        decided
            .or_else(|| passes_comparison(func, from, block).then_some(Outcome::ComparedIn(from)))
    };
    short_exits.filter_map(|&from| Some((from, block, outcome(from)?))).collect()
}

fn passes_comparison(func: &Func, from: Block, block: Block) -> bool {
    let (data, before) = (&func.blocks[block], &func.blocks[from]);
    let (Exit::Branch { test, .. }, Exit::Jump(edge), []) =
        (&data.exit, &before.exit, &data.quads[..])
    else {
        return false;
    };
    let tested = data
        .params
        .iter()
        .position(|&phi| test.left == phi.into() && test.right.as_int().is_some());
    let is_flag = |quad: &Quad| {
        matches!(quad.op, Op::Compare(_))
            && quad.dest == tested.and_then(|at| edge.args[at].as_temp())
    };
    before.quads.iter().rev().take(MOST_COPIED).any(is_flag)
}

fn edge_taken(
    func: &Func,
    cfg: &Cfg,
    from: Block,
    block: Block,
    context: &Context,
) -> Option<usize> {
    let data = &func.blocks[block];
    let mut values: Vec<(Temp, Operand)> =
        data.params.iter().copied().zip(arguments(func, from, block).iter().copied()).collect();
    let value_of = |values: &[(Temp, Operand)], operand: Operand| {
        values.iter().find(|(temp, _)| operand == (*temp).into()).map_or(operand, |known| known.1)
    };
    for quad in data.quads.iter().filter(|quad| !quad.op.has_effect()) {
        let mut op = quad.op.clone();
        op.for_each_operand_mut(|operand| *operand = value_of(&values, *operand));
        if let Some(dest) = quad.dest
            && let Some(value) = fold(&op, func.temps[dest], context)
        {
            values.push((dest, value));
        }
    }
    match &data.exit {
        Exit::Branch { test, .. } => {
            let test =
                Test::new(value_of(&values, test.left), test.cond, value_of(&values, test.right));
            let holds = decide(test, context).or_else(|| {
                facts_on_path(func, cfg, from, block).find_map(|fact| implies(fact, test))
            });
            holds.map(|holds| usize::from(!holds))
        }
        Exit::Switch(switch) => {
            value_of(&values, switch.value).as_int().map(|value| switch.edge_for(value))
        }
        _ => None,
    }
}

/// The integer tests that held on the only path that ends with the edge from `from` to `to`.
fn facts_on_path(func: &Func, cfg: &Cfg, from: Block, to: Block) -> impl Iterator<Item = Test> {
    let earlier = |&(from, _): &(Block, Block)| {
        if let [only] = cfg.predecessors(from) { Some((*only, from)) } else { None }
    };
    std::iter::successors(Some((from, to)), earlier).take(BRANCHES_CONSULTED).filter_map(
        |(from, to)| match &func.blocks[from].exit {
            Exit::Branch { test, edges: [then, otherwise], .. }
                if then.to != otherwise.to && func.ty(test.left).is_int() =>
            {
                Some(if then.to == to { *test } else { test.negated() })
            }
            _ => None,
        },
    )
}
