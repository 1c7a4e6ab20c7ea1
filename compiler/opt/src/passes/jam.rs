//! Unroll and jam: runs the inner loops of two successive outer trips as one loop.
//!
//! A floating-point sum waits for each addition in turn, and may not be reordered. Two sums side by
//! side take the time of one, and share their counter and whatever loads they have in common.
//!
//! Costs O(quads): only small nests are considered.

use rustc_hash::{FxHashMap, FxHashSet};
use svc_ir::flow::Cfg;
use svc_ir::{Block, BlockData, Edge, Exit, Func, Mode, Op, Operand, Quad, Temp, ssa};

use crate::analysis::alias::{Aliases, Region};
use crate::context::Context;
use crate::edit::{arguments, duplicate_block, edges_to, redirect};

const MOST_QUADS: usize = 48;

pub fn run(func: &mut Func, context: &Context) {
    let nests: Vec<SimpleNest> =
        func.blocks.indices().filter_map(|inner| SimpleNest::around(func, inner)).collect();
    if nests.is_empty() {
        return;
    }
    let cfg = Cfg::new(func);
    let aliases = Aliases::new(func, &cfg, context);
    let separate = nests
        .into_iter()
        .filter(|nest| nest.is_closed(&cfg) && nest.trips_share_no_memory(func, &aliases));
    let plans: Vec<Plan> = separate.filter_map(|nest| Plan::new(func, nest)).collect();
    for plan in &plans {
        plan.apply(func);
    }
    ssa::construct(func);
}

/// An outer loop of three blocks, of which the middle one loops by itself.
#[derive(Clone, Copy)]
struct SimpleNest {
    head: Block,
    inner: Block,
    tail: Block,
}

impl SimpleNest {
    fn around(func: &Func, inner: Block) -> Option<SimpleNest> {
        let targets = |block: Block| match &func.blocks[block].exit {
            Exit::Branch { edges: [one, other], .. } if one.to != other.to => {
                Some([one.to, other.to])
            }
            _ => None,
        };
        let tail = targets(inner)
            .filter(|targets| targets.contains(&inner))?
            .into_iter()
            .find(|&to| to != inner)?;
        let enters = |&block: &Block| matches!(&func.blocks[block].exit, Exit::Jump(edge) if edge.to == inner);
        let head = targets(tail)?.into_iter().find(enters)?;
        let size: usize =
            [head, inner, tail].iter().map(|&block| func.blocks[block].definitions().count()).sum();
        let carries_float =
            func.blocks[inner].params.iter().any(|&param| func.temps[param].is_float());
        (carries_float && size <= MOST_QUADS).then_some(SimpleNest { head, inner, tail })
    }

    fn is_closed(self, cfg: &Cfg) -> bool {
        cfg.predecessors(self.inner).len() == 2 && cfg.predecessors(self.tail) == [self.inner]
    }

    /// The quads that the second trip runs ahead of the first one's tail.
    fn advanced(self, func: &Func) -> impl Iterator<Item = &Quad> {
        func.blocks[self.head].quads.iter().chain(&func.blocks[self.inner].quads)
    }

    fn trips_share_no_memory(self, func: &Func, aliases: &Aliases) -> bool {
        let tail = &func.blocks[self.tail].quads;
        let is_plain = |op: &Op| {
            !op.has_effect() || matches!(op, Op::Store(access, _) if access.mode == Mode::Plain)
        };
        let can_advance = |quad: &Quad| match &quad.op {
            Op::Load(access) if access.mode == Mode::Plain => {
                let read = Region::anywhere_near(access.base);
                !tail.iter().any(|later| aliases.changes(aliases.writes(&later.op), read))
            }
            op => op.is_pure(),
        };
        tail.iter().all(|quad| is_plain(&quad.op)) && self.advanced(func).all(can_advance)
    }

    /// The temporaries of the head and the inner loop that may differ from one outer trip to the
    /// next.
    fn varying(self, func: &Func) -> FxHashSet<Temp> {
        let mut varying: FxHashSet<Temp> = func.blocks[self.head].params.iter().copied().collect();
        loop {
            let known = varying.len();
            for from in [self.head, self.inner] {
                for (&param, &argument) in
                    func.blocks[self.inner].params.iter().zip(arguments(func, from, self.inner))
                {
                    if is_among(argument, &varying) {
                        varying.insert(param);
                    }
                }
            }
            for quad in self.advanced(func) {
                if reads_any(quad, &varying) {
                    varying.extend(quad.dest);
                }
            }
            if varying.len() == known {
                return varying;
            }
        }
    }
}

struct Plan {
    nest: SimpleNest,
    varying: FxHashSet<Temp>,
    /// The quads of the tail that need nothing of the inner loop. They tell whether a second trip
    /// follows, and how.
    early: Vec<Quad>,
}

impl Plan {
    fn new(func: &Func, nest: SimpleNest) -> Option<Plan> {
        let [head, inner, tail] =
            [nest.head, nest.inner, nest.tail].map(|block| &func.blocks[block]);
        let mut late: FxHashSet<Temp> =
            inner.definitions().chain(tail.params.iter().copied()).collect();
        let mut early = Vec::new();
        for quad in &tail.quads {
            match quad.op.is_pure() && !reads_any(quad, &late) {
                true => early.push(quad.clone()),
                false => late.extend(quad.dest),
            }
        }
        let carried = head.params.iter().zip(arguments(func, nest.tail, nest.head));
        let awaited =
            carried.filter(|&(_, &next)| is_among(next, &late)).map(|(&param, _)| param).collect();
        let varying = nest.varying(func);

        let mut is_possible = true;
        tail.exit.for_each_own_operand(|operand| is_possible &= !is_among(operand, &late));
        inner.exit.for_each_own_operand(|operand| is_possible &= !is_among(operand, &varying));
        for block in [head, inner] {
            block.for_each_operand(|operand| is_possible &= !is_among(operand, &awaited));
        }
        let has_own_sum = inner
            .params
            .iter()
            .any(|param| func.temps[*param].is_float() && varying.contains(param));
        (is_possible && has_own_sum).then_some(Plan { nest, varying, early })
    }

    /// The first trip keeps its temporaries and the second gets new ones. The old inner loop serves
    /// an odd last trip.
    fn apply(&self, func: &mut Func) {
        let SimpleNest { head, inner, tail } = self.nest;
        let [old_head, old_inner, old_tail] =
            [head, inner, tail].map(|block| func.blocks[block].clone());
        let next = arguments(func, tail, head).to_vec();
        let owned =
            old_head.quads.iter().filter_map(|quad| quad.dest).chain(old_inner.definitions());
        let twins: Vec<(Temp, Temp)> = owned
            .filter(|temp| self.varying.contains(temp))
            .map(|temp| (temp, func.new_version(temp)))
            .collect();
        let renamed = twins.iter().map(|&(first, second)| (first, second.into()));
        let second = Renaming(
            old_head.params.iter().copied().zip(next.iter().copied()).chain(renamed).collect(),
        );

        let both = duplicate_block(func, inner);
        let own_params =
            old_inner.params.iter().filter_map(|&param| second.0.get(&param)?.as_temp());
        func.blocks[both].params.extend(own_params);
        func.blocks[both].quads.extend(second.own_quads(&old_inner));
        let edge_to_both = |func: &Func, from: Block| {
            let first = arguments(func, from, inner);
            let own = old_inner
                .params
                .iter()
                .zip(first)
                .filter(|(param, _)| self.varying.contains(param));
            Edge {
                to: both,
                args: first
                    .iter()
                    .copied()
                    .chain(own.map(|(_, &arg)| second.operand(arg)))
                    .collect(),
            }
        };
        let (entry, again) = (edge_to_both(func, head), edge_to_both(func, inner));
        for edge in edges_to(func, both, inner) {
            *edge = again.clone();
        }
        let second_head = func.blocks.push(BlockData {
            quads: second.own_quads(&old_head).collect(),
            exit: Exit::Jump(entry),
            exit_loc: old_head.exit_loc,
            ..BlockData::default()
        });

        // After the first trip's tail, the second takes over the old names and goes on into the old
        // tail.
        let loc = old_tail.exit_loc;
        let copy = |&(first, twin): &(Temp, Temp)| Quad {
            dest: Some(first),
            op: Op::Copy(twin.into()),
            loc,
        };
        let handover = func.blocks.push(BlockData {
            params: old_head.params.clone(),
            quads: twins.iter().map(copy).collect(),
            exit: Exit::Jump(Edge { to: tail, args: arguments(func, inner, tail).to_vec() }),
            exit_loc: loc,
            name: None,
        });
        let first_tail = duplicate_block(func, tail);
        func.blocks[first_tail].exit = Exit::Jump(Edge { to: handover, args: next });
        redirect(func, both, tail, first_tail);

        let mut choice = old_tail.exit;
        for edge in choice.edges_mut() {
            *edge =
                if edge.to == head { second_head.into() } else { old_head.exit.edges()[0].clone() };
        }
        func.blocks[head].quads.extend(self.early.iter().cloned());
        func.blocks[head].exit = choice;
    }
}

/// What stands for each varying temporary in the second trip.
struct Renaming(FxHashMap<Temp, Operand>);

impl Renaming {
    fn operand(&self, operand: Operand) -> Operand {
        operand.as_temp().and_then(|temp| self.0.get(&temp)).copied().unwrap_or(operand)
    }

    /// The second trip's copies of the quads that it cannot share with the first.
    fn own_quads(&self, block: &BlockData) -> impl Iterator<Item = Quad> {
        block.quads.iter().filter_map(|quad| {
            let mut own = Quad { dest: self.0.get(&quad.dest?)?.as_temp(), ..quad.clone() };
            own.op.for_each_operand_mut(|operand| *operand = self.operand(*operand));
            Some(own)
        })
    }
}

fn is_among(operand: Operand, temps: &FxHashSet<Temp>) -> bool {
    operand.as_temp().is_some_and(|temp| temps.contains(&temp))
}

fn reads_any(quad: &Quad, temps: &FxHashSet<Temp>) -> bool {
    let mut found = false;
    quad.op.for_each_operand(|operand| found |= is_among(operand, temps));
    found
}
