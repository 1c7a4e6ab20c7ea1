//! Unroll and jam: runs the inner loops of two successive outer trips as one loop.
//!
//! A floating-point sum waits for each addition in turn, and may not be reordered. Two sums side by
//! side take the time of one, and share their counter and whatever loads they have in common.
//!
//! Where the first trip's stores might change what the second loads, their addresses are tested
//! first. Costs O(quads): only small nests are considered.

mod overlap;
mod shape;

use rustc_hash::{FxHashMap, FxHashSet};
use svc_ir::{Block, BlockData, Edge, Exit, Func, Op, Operand, Quad, Temp, ssa};

use self::overlap::Overlaps;
use self::shape::{SimpleNest, carries_float, is_among};
use crate::analysis::alias::Aliases;
use crate::analysis::definitions::Definitions;
use crate::analysis::induction::CountedLoop;
use crate::analysis::nest::Nest;
use crate::context::Context;
use crate::edit::{arguments, duplicate_block, edges_to, redirect};
use crate::guard::Guard;

pub fn run(func: &mut Func, context: &Context) {
    if !func.blocks.indices().any(|block| carries_float(func, block)) {
        return;
    }
    let Some(nest) = Nest::with_preheaders(func) else { return };
    let (definitions, aliases) = (Definitions::new(func), Aliases::new(func, &nest.cfg, context));
    let mut plans = Vec::new();
    for this in nest.loops.all.indices() {
        if let Some(simple) = SimpleNest::around(func, &nest, this)
            && let Some(counted) = CountedLoop::new(func, &nest, &definitions, this)
        {
            plans.extend(Plan::new(func, simple, counted, &aliases));
        }
    }
    for plan in &plans {
        plan.apply(func, &definitions);
    }
    ssa::construct(func);
}

struct Plan {
    nest: SimpleNest,
    counted: CountedLoop,
    varying: FxHashSet<Temp>,
    /// The quads of the tail that need nothing of the inner loop. They tell whether a second trip
    /// follows, and how.
    early: Vec<Quad>,
    overlaps: Overlaps,
}

impl Plan {
    fn new(func: &Func, nest: SimpleNest, counted: CountedLoop, aliases: &Aliases) -> Option<Plan> {
        let (early, late) = nest.early_and_late(func);
        let carried =
            func.blocks[nest.head].params.iter().zip(arguments(func, nest.tail, nest.head));
        let awaited =
            carried.filter(|&(_, &next)| is_among(next, &late)).map(|(&param, _)| param).collect();
        let varying = nest.varying(func);

        // Both trips must take the same branches, and the second may not wait for the first.
        let mut is_possible = true;
        let last_exit = &func.blocks[nest.tail].exit;
        last_exit.for_each_own_operand(|operand| is_possible &= !is_among(operand, &late));
        for block in nest.advanced_blocks().map(|block| &func.blocks[block]) {
            block.exit.for_each_own_operand(|operand| is_possible &= !is_among(operand, &varying));
            block.for_each_operand(|operand| is_possible &= !is_among(operand, &awaited));
        }
        let has_own_sum = func.blocks[nest.inner]
            .params
            .iter()
            .any(|param| func.temps[*param].is_float() && varying.contains(param));
        if !(is_possible && has_own_sum) {
            return None;
        }
        let overlaps = Overlaps::find(func, nest, &counted, &late, aliases)?;
        Some(Plan { nest, counted, varying, early, overlaps })
    }

    /// The first trip keeps its temporaries and the second gets new ones. The old inner loop serves
    /// an odd last trip, and any that fails a test.
    fn apply(&self, func: &mut Func, definitions: &Definitions) {
        let SimpleNest { head, entry, inner, tail } = self.nest;
        let (head_params, old_tail) = (func.blocks[head].params.clone(), func.blocks[tail].clone());
        let next = arguments(func, tail, head).to_vec();
        let owned: Vec<Temp> = self
            .nest
            .advanced_blocks()
            .flat_map(|block| func.blocks[block].definitions())
            .filter(|temp| self.varying.contains(temp) && !head_params.contains(temp))
            .collect();
        let twins: Vec<(Temp, Temp)> =
            owned.into_iter().map(|temp| (temp, func.new_version(temp))).collect();
        let renamed = twins.iter().map(|&(first, second)| (first, second.into()));
        let second = Renaming(
            head_params.iter().copied().zip(next.iter().copied()).chain(renamed).collect(),
        );

        let into_both = self.joined_loop(func, &second);
        let both = into_both.to;
        let second_head = self.second_head(func, definitions, &second, into_both);

        // After the first trip's tail, the second takes over the old names and goes on into the old
        // tail.
        let loc = old_tail.exit_loc;
        let copy = |&(first, twin): &(Temp, Temp)| Quad {
            dest: Some(first),
            op: Op::Copy(twin.into()),
            loc,
        };
        let handover = func.blocks.push(BlockData {
            params: head_params,
            quads: twins.iter().map(copy).collect(),
            exit: Exit::Jump(Edge { to: tail, args: arguments(func, inner, tail).to_vec() }),
            exit_loc: loc,
            name: None,
        });
        let first_tail = duplicate_block(func, tail);
        func.blocks[first_tail].exit = Exit::Jump(Edge { to: handover, args: next });
        redirect(func, both, tail, first_tail);

        let alone = func.blocks[entry].exit.edges()[0].clone();
        let mut choice = old_tail.exit;
        for edge in choice.edges_mut() {
            *edge = if edge.to == head { second_head.into() } else { alone.clone() };
        }
        func.blocks[entry].quads.extend(self.early.iter().cloned());
        func.blocks[entry].exit = choice;
    }

    /// Makes the inner loop of both trips, and gives the way into it.
    fn joined_loop(&self, func: &mut Func, second: &Renaming) -> Edge {
        let SimpleNest { entry, inner, .. } = self.nest;
        let old = func.blocks[inner].clone();
        let both = duplicate_block(func, inner);
        let own_phis = old.params.iter().filter_map(|&phi| second.0.get(&phi)?.as_temp());
        func.blocks[both].params.extend(own_phis);
        func.blocks[both].quads.extend(old.quads.iter().filter_map(|quad| second.own_quad(quad)));

        let [into_both, again] = [entry, inner].map(|from| {
            let first = arguments(func, from, inner);
            let mut args = first.to_vec();
            for (phi, &argument) in old.params.iter().zip(first) {
                if self.varying.contains(phi) {
                    args.push(second.operand(argument));
                }
            }
            Edge { to: both, args }
        });
        for edge in edges_to(func, both, inner) {
            *edge = again.clone();
        }
        into_both
    }

    /// Writes what the second trip does before its inner loop, with the tests that let it.
    fn second_head(
        &self,
        func: &mut Func,
        definitions: &Definitions,
        second: &Renaming,
        into_both: Edge,
    ) -> Block {
        let (mut quads, mut outside) = (Vec::new(), FxHashMap::default());
        for block in self.nest.leading_blocks().map(|block| &func.blocks[block]) {
            quads.extend(block.quads.iter().cloned());
            for first in block.definitions().map(Operand::from) {
                outside.insert(first, second.operand(first));
            }
        }
        let (start, blocks) = (func.new_block(), [self.nest.inner]);
        let mut guard = Guard::new(func, definitions, &self.counted, &blocks);
        guard.block = start;
        guard.look_ahead(outside);
        for quad in &quads {
            self.overlaps.test_leading(&mut guard, quad);
            guard.func.blocks[guard.block].quads.extend(second.own_quad(quad));
        }
        self.overlaps.test_inner_loop(&mut guard);
        guard.end_block(Exit::Jump(into_both));
        start
    }
}

/// What stands for each varying temporary in the second trip.
struct Renaming(FxHashMap<Temp, Operand>);

impl Renaming {
    fn operand(&self, operand: Operand) -> Operand {
        operand.as_temp().and_then(|temp| self.0.get(&temp)).copied().unwrap_or(operand)
    }

    /// The second trip's copy of a quad, unless it can share the first's.
    fn own_quad(&self, quad: &Quad) -> Option<Quad> {
        let mut own = Quad { dest: self.0.get(&quad.dest?)?.as_temp(), ..quad.clone() };
        own.op.for_each_operand_mut(|operand| *operand = self.operand(*operand));
        Some(own)
    }
}
