//! Unroll and jam: runs the inner loops of several successive outer trips as one loop.
//!
//! A floating-point sum waits for each addition in turn, and may not be reordered. A few sums side by
//! side take the time of one, and share their counter and whatever loads they have in common.
//!
//! Where an earlier trip's stores might change what a later one loads, their addresses are tested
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

/// More sums than this would not stay in registers.
const MOST_SUMS: usize = 8;

pub fn run(func: &mut Func, context: &Context) {
    jam(func, context, 2);
}

pub fn run_boldly(func: &mut Func, context: &Context) {
    jam(func, context, 4);
}

fn jam(func: &mut Func, context: &Context, most_trips: usize) {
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
        plan.apply(
            func,
            &definitions,
            if plan.sums * most_trips <= MOST_SUMS { most_trips } else { 2 },
        );
    }
    ssa::construct(func);
}

struct Plan {
    nest: SimpleNest,
    counted: CountedLoop,
    varying: FxHashSet<Temp>,
    /// The quads of the tail that need nothing of the inner loop. They tell whether another trip
    /// follows, and how.
    early: Vec<Quad>,
    overlaps: Overlaps,
    /// How many floating-point values each trip's inner loop gathers.
    sums: usize,
}

impl Plan {
    fn new(func: &Func, nest: SimpleNest, counted: CountedLoop, aliases: &Aliases) -> Option<Plan> {
        let (early, late) = nest.early_and_late(func);
        let varying = nest.varying(func);

        let params = func.blocks[nest.head].params.iter().copied();
        let awaited = params.filter(|param| late.contains(param)).collect();

        // All the trips must take the same branches, and none may wait for an earlier one.
        let mut is_possible = true;
        let last_exit = &func.blocks[nest.tail].exit;
        last_exit.for_each_own_operand(|operand| is_possible &= !is_among(operand, &late));
        for block in nest.advanced_blocks().map(|block| &func.blocks[block]) {
            block.exit.for_each_own_operand(|operand| is_possible &= !is_among(operand, &varying));
            block.for_each_operand(|operand| is_possible &= !is_among(operand, &awaited));
        }
        let is_own_sum = |param: &&Temp| func.temps[**param].is_float() && varying.contains(param);
        let sums = func.blocks[nest.inner].params.iter().filter(is_own_sum).count();
        if !is_possible || sums == 0 {
            return None;
        }
        let overlaps = Overlaps::find(func, nest, &counted, &late, aliases)?;
        Some(Plan { nest, counted, varying, early, overlaps, sums })
    }

    /// The first trip keeps its temporaries and the others get new ones. The old inner loop serves the
    /// last few trips, and any that fails a test.
    fn apply(&self, func: &mut Func, definitions: &Definitions, count: usize) {
        let mut trips = vec![Trip::default()];
        while trips.len() < count {
            trips.push(self.trip_after(func, &trips[trips.len() - 1]));
        }
        let into_all = self.joined_loop(func, &trips[1..]);
        self.write_tails(func, into_all.to, &trips[1..]);

        // The heads are written from the last, so that each knows where it goes on.
        let entry = self.nest.entry;
        let (mut start, end) = self.later_head(func, definitions, &trips);
        func.blocks[end].exit = Exit::Jump(into_all);
        for last in (1..count - 1).rev() {
            let (earlier, end) = self.later_head(func, definitions, &trips[..=last]);
            self.go_on_if_possible(func, end, &trips[last], start);
            start = earlier;
        }
        self.go_on_if_possible(func, entry, &trips[0], start);
    }

    fn trip_after(&self, func: &mut Func, previous: &Trip) -> Trip {
        let SimpleNest { head, tail, .. } = self.nest;
        let mut trip = Trip::default();
        for (&param, &next) in func.blocks[head].params.iter().zip(arguments(func, tail, head)) {
            trip.names.insert(param, previous.operand(next));
        }
        let owned: Vec<Temp> = self
            .nest
            .advanced_blocks()
            .flat_map(|block| func.blocks[block].definitions())
            .filter(|temp| self.varying.contains(temp) && !trip.names.contains_key(temp))
            .collect();
        for temp in owned {
            let twin = func.new_version(temp);
            trip.twins.push((temp, twin));
            trip.names.insert(temp, twin.into());
        }
        for temp in self.early.iter().filter_map(|quad| quad.dest) {
            trip.names.insert(temp, func.new_version(temp).into());
        }
        trip
    }

    /// Makes the inner loop of all the trips, and gives the way into it.
    fn joined_loop(&self, func: &mut Func, later: &[Trip]) -> Edge {
        let SimpleNest { entry, inner, .. } = self.nest;
        let old = func.blocks[inner].clone();
        let all = duplicate_block(func, inner);
        for trip in later {
            let own_phis = old.params.iter().filter_map(|phi| trip.names.get(phi)?.as_temp());
            func.blocks[all].params.extend(own_phis);
            func.blocks[all].quads.extend(old.quads.iter().filter_map(|quad| trip.own_quad(quad)));
        }
        let [into_all, again] = [entry, inner].map(|from| {
            let first = arguments(func, from, inner);
            let mut args = first.to_vec();
            for trip in later {
                for (phi, &argument) in old.params.iter().zip(first) {
                    if self.varying.contains(phi) {
                        args.push(trip.operand(argument));
                    }
                }
            }
            Edge { to: all, args }
        });
        for edge in edges_to(func, all, inner) {
            *edge = again.clone();
        }
        into_all
    }

    /// After each trip's tail, the next takes over the old names. The last goes on into the old tail.
    fn write_tails(&self, func: &mut Func, joined: Block, later: &[Trip]) {
        let SimpleNest { head, inner, tail, .. } = self.nest;
        let (loc, mut following) = (func.blocks[tail].exit_loc, tail);
        for trip in later.iter().rev() {
            let copy = |&(first, twin): &(Temp, Temp)| Quad {
                dest: Some(first),
                op: Op::Copy(twin.into()),
                loc,
            };
            let handover = func.blocks.push(BlockData {
                params: func.blocks[head].params.clone(),
                quads: trip.twins.iter().map(copy).collect(),
                exit: Exit::Jump(Edge {
                    to: following,
                    args: arguments(func, inner, tail).to_vec(),
                }),
                exit_loc: loc,
                name: None,
            });
            following = duplicate_block(func, tail);
            let args = arguments(func, tail, head).to_vec();
            func.blocks[following].exit = Exit::Jump(Edge { to: handover, args });
        }
        redirect(func, joined, tail, following);
    }

    /// Writes what the last of the `trips` does before its inner loop, with the tests that let it. Gives
    /// the first and the last block of that.
    fn later_head(
        &self,
        func: &mut Func,
        definitions: &Definitions,
        trips: &[Trip],
    ) -> (Block, Block) {
        let (trip, earlier) = trips.split_last().expect("there is a trip");
        let (mut quads, mut outside) = (Vec::new(), FxHashMap::default());
        for block in self.nest.leading_blocks().map(|block| &func.blocks[block]) {
            quads.extend(block.quads.iter().cloned());
            for first in block.definitions().map(Operand::from) {
                outside.insert(first, trip.operand(first));
            }
        }
        let (start, blocks) = (func.new_block(), [self.nest.inner]);
        let mut guard = Guard::new(func, definitions, &self.counted, &blocks);
        guard.block = start;
        guard.look_ahead(outside);
        for quad in &quads {
            self.overlaps.test_leading(&mut guard, quad, earlier);
            guard.func.blocks[guard.block].quads.extend(trip.own_quad(quad));
        }
        self.overlaps.test_inner_loop(&mut guard, earlier);
        (start, guard.block)
    }

    /// Ends a trip's head. It goes to `next_head` if another trip follows, and otherwise the first trip
    /// runs alone.
    fn go_on_if_possible(&self, func: &mut Func, block: Block, trip: &Trip, next_head: Block) {
        let SimpleNest { head, entry, tail, .. } = self.nest;
        let alone = func.blocks[entry].exit.edges()[0].clone();
        let mut choice = func.blocks[tail].exit.clone();
        choice.for_each_operand_mut(|operand| *operand = trip.operand(*operand));
        for edge in choice.edges_mut() {
            *edge = if edge.to == head { next_head.into() } else { alone.clone() };
        }
        for quad in &self.early {
            func.blocks[block].quads.push(trip.own_quad(quad).unwrap_or_else(|| quad.clone()));
        }
        func.blocks[block].exit = choice;
    }
}

/// One of the trips that run together. The first has no names of its own.
#[derive(Default)]
struct Trip {
    /// What stands for each temporary that differs from the first trip's.
    names: FxHashMap<Temp, Operand>,
    /// Those that its tail may need, each with this trip's own.
    twins: Vec<(Temp, Temp)>,
}

impl Trip {
    fn operand(&self, operand: Operand) -> Operand {
        operand.as_temp().and_then(|temp| self.names.get(&temp)).copied().unwrap_or(operand)
    }

    /// This trip's copy of a quad, unless it can share the first's.
    fn own_quad(&self, quad: &Quad) -> Option<Quad> {
        let mut own = Quad { dest: self.names.get(&quad.dest?)?.as_temp(), ..quad.clone() };
        own.op.for_each_operand_mut(|operand| *operand = self.operand(*operand));
        Some(own)
    }
}
