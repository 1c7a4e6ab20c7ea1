//! Simplifies the control-flow graph: folds exits that have one outcome, bypasses empty blocks,
//! drops phis that have one value, and merges straight lines of blocks.
//!
//! Costs O(quads + edges) for each of a few rounds.

use rustc_hash::FxHashMap;
use svc_ir::flow::Cfg;
use svc_ir::{Block, BlockData, Cond, Edge, Exit, Func, Operand, Switch, Table, Temp, Test};

use super::sccp::decide;
use crate::analysis::nest::heads_cycle;
use crate::context::Context;
use crate::edit::{Substitution, retain_phis, seen_through};

const MOST_COPIED_ARGUMENTS: usize = 64;

pub fn run(func: &mut Func, context: &Context) {
    const ROUNDS: usize = 4;
    for _ in 0..ROUNDS {
        let before = func.blocks.len();
        if before == 1 {
            return;
        }
        bypass_empty_blocks(func);
        let folded = fold_exits(func, context);
        func.remove_unreachable_blocks();
        let dropped = drop_trivial_phis(func);
        merge_blocks(func);
        if !folded && !dropped && func.blocks.len() == before {
            return;
        }
    }
}

fn fold_exits(func: &mut Func, context: &Context) -> bool {
    let mut changed = false;
    for block in func.blocks.indices() {
        let folded = match &func.blocks[block].exit {
            Exit::Branch { test, edges, .. } => {
                edge_taken(func, *test, edges, context).map(|edge| Exit::Jump(edges[edge].clone()))
            }
            Exit::Switch(switch) => fold_switch(func, switch),
            _ => None,
        };
        if let Some(exit) = folded {
            func.blocks[block].exit = exit;
            changed = true;
        }
    }
    changed
}

/// The position of the edge that can stand for a branch, if one can.
fn edge_taken(func: &Func, test: Test, edges: &[Edge; 2], context: &Context) -> Option<usize> {
    if let Some(holds) = decide(test, context) {
        return Some(usize::from(!holds));
    }
    if let Some(impossible) = edges.iter().position(|edge| func.blocks[edge.to].is_impossible()) {
        return Some(1 - impossible);
    }
    (edges[0].to == edges[1].to).then_some(0)
}

fn fold_switch(func: &Func, switch: &Switch) -> Option<Exit> {
    let default = &switch.edges[0];
    if let Some(value) = switch.value.as_int() {
        return Some(Exit::Jump(switch.edges[switch.edge_for(value)].clone()));
    }
    let tidied = switch.tidied();
    match tidied.cases[..] {
        [] => Some(Exit::Jump(default.clone())),
        [case] if case.low == case.high => {
            let test = Test::new(
                switch.value,
                Cond::Eq,
                Operand::from_bits(func.ty(switch.value), case.low),
            );
            Some(Exit::Branch {
                test,
                edges: [tidied.edges[1].clone(), default.clone()],
                expected: None,
            })
        }
        _ => (tidied.edges.len() < switch.edges.len() || tidied.cases.len() < switch.cases.len())
            .then_some(Exit::Switch(tidied)),
    }
}

fn bypass_empty_blocks(func: &mut Func) {
    let is_empty = |data: &BlockData| data.quads.is_empty() && matches!(data.exit, Exit::Jump(_));
    if !func.blocks.values().skip(1).any(is_empty) {
        return;
    }
    let cfg = Cfg::new(func);
    let needs_uses = func.blocks.values().any(|data| is_empty(data) && !data.params.is_empty());
    let uses = if needs_uses { func.use_counts() } else { Table::default() };
    let mut can_bypass = func.blocks.table(false);
    // Successors come first, so an edge skips a whole chain in one step.
    for &block in cfg.order().iter().rev() {
        // Before the exit changes: bypassing may repeat an argument, which `uses` has not counted.
        let only_forwards = only_forwards(&func.blocks[block], &uses);
        let mut exit = std::mem::take(&mut func.blocks[block].exit);
        bypass_from(func, &mut exit, &can_bypass);
        func.blocks[block].exit = exit;

        let [onward] = func.blocks[block].exit.edges() else { continue };
        // Bypassing a loop's header, or a join just before one, would fuse two loops or give one
        // more latches.
        let shapes_loop = heads_cycle(&cfg, block)
            || (heads_cycle(&cfg, onward.to) && cfg.predecessors(block).len() > 1);
        // Each way in would get its own copy of the arguments.
        let multiplies_arguments =
            onward.args.len() > MOST_COPIED_ARGUMENTS && cfg.predecessors(block).len() > 1;
        can_bypass[block] = only_forwards && !shapes_loop && !multiplies_arguments;
    }
}

/// Whether a block does nothing but jump, and nothing but that jump uses its phis.
fn only_forwards(block: &BlockData, uses: &Table<Temp, u32>) -> bool {
    const MOST_PHIS: usize = 16;
    let Exit::Jump(onward) = &block.exit else { return false };
    let is_only_passed_on = |&phi: &Temp| {
        onward.args.iter().filter(|&&arg| arg == phi.into()).count() == uses[phi] as usize
    };
    block.quads.is_empty()
        && block.params.len() <= MOST_PHIS
        && block.params.iter().all(is_only_passed_on)
}

fn bypass_from(func: &Func, exit: &mut Exit, can_bypass: &Table<Block, bool>) {
    if !exit.successors().any(|to| can_bypass[to]) {
        return;
    }
    // Edges of one exit to one block must agree in their arguments.
    let is_alone = exit.edges().len() == 1;
    let with_arguments = exit.edges().iter().filter(|edge| !is_alone && !edge.args.is_empty());
    let mut arguments: FxHashMap<Block, Vec<Operand>> =
        with_arguments.map(|edge| (edge.to, edge.args.clone())).collect();
    for edge in exit.edges_mut().iter_mut().filter(|edge| can_bypass[edge.to]) {
        let onward = &func.blocks[edge.to].exit.edges()[0];
        let args: Vec<Operand> =
            onward.args.iter().map(|&arg| seen_through(func, edge, arg)).collect();
        if is_alone
            || args.is_empty()
            || *arguments.entry(onward.to).or_insert_with(|| args.clone()) == args
        {
            *edge = Edge { to: onward.to, args };
        }
    }
}

/// Replaces each phi that takes one value, not counting its own.
fn drop_trivial_phis(func: &mut Func) -> bool {
    const ROUNDS: usize = 6;
    if func.blocks.values().skip(1).all(|block| block.params.is_empty()) {
        return false;
    }
    let mut replaced = Substitution::new(func);
    for _ in 0..ROUNDS {
        // A phi with several values stands for itself.
        let mut only: Table<Temp, Option<Operand>> = func.temps.table(None);
        for edge in func.blocks.values().flat_map(|block| block.exit.edges()) {
            for (&phi, &arg) in func.blocks[edge.to].params.iter().zip(&edge.args) {
                let value = replaced.resolve(arg);
                if value != phi.into() && *only[phi].get_or_insert(value) != value {
                    only[phi] = Some(phi.into());
                }
            }
        }
        let mut changed = false;
        for &phi in func.blocks.values().flat_map(|block| &block.params) {
            if let Some(value) = only[phi]
                .filter(|&value| !replaced.contains(phi) && replaced.resolve(value) != phi.into())
            {
                replaced.insert(phi, value);
                changed = true;
            }
        }
        if !changed {
            break;
        }
    }
    if !replaced.is_empty() {
        replaced.apply(func);
        retain_phis(func, |phi| !replaced.contains(phi));
    }
    !replaced.is_empty()
}

fn merge_blocks(func: &mut Func) {
    let mut entries = func.blocks.table(0u32);
    for to in func.blocks.values().flat_map(|block| block.exit.successors()) {
        entries[to] += 1;
    }
    let follows = |func: &Func, block: Block| match &func.blocks[block].exit {
        Exit::Jump(edge) if entries[edge.to] == 1 && edge.args.is_empty() => Some(edge.to),
        _ => None,
    };
    let mut is_absorbed = func.blocks.table(false);
    for next in func.blocks.indices().filter_map(|block| follows(func, block)) {
        is_absorbed[next] = true;
    }
    let heads: Vec<Block> = func.blocks.indices().filter(|&block| !is_absorbed[block]).collect();
    if heads.len() == func.blocks.len() {
        return;
    }
    for &head in &heads {
        while let Some(next) = follows(func, head) {
            let mut next = std::mem::take(&mut func.blocks[next]);
            let head = &mut func.blocks[head];
            head.quads.append(&mut next.quads);
            (head.exit, head.exit_loc) = (next.exit, next.exit_loc);
        }
    }
    func.reorder_blocks(&heads);
}
