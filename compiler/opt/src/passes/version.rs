//! Gives a loop a second copy, which loads once what the loop's stores only might change. A test of
//! the addresses, before the loop, chooses it.
//!
//! So `grid->cells[i * grid->columns + j] = x` need not read the struct on each trip, although no
//! access is judged by its type. Costs O(quads): only a small loop is copied.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use svc_ir::flow::Loop;
use svc_ir::{Access, Block, Cond, Exit, Func, Mode, Op, Operand, Temp, Test, ssa};

use super::{cfg, cse, licm, sccp, simplify};
use crate::analysis::alias::{Aliases, Reach, Region};
use crate::analysis::definitions::Definitions;
use crate::analysis::induction::CountedLoop;
use crate::analysis::linear::{Evolution, Linear};
use crate::analysis::nest::Nest;
use crate::context::Context;
use crate::edit::{arguments, can_speculate, duplicate_blocks, size_of};
use crate::guard::{Guard, Limit};

const LARGEST_LOOP: usize = 150;
const MOST_TESTS: usize = 6;
/// The tests would cost a shorter run more than they save.
const FEWEST_TRIPS: i64 = 4;

/// Some accesses that lie a constant apart, with their offsets from the first one's base.
struct Group {
    base: Operand,
    address: Linear,
    offsets: Range<i64>,
}

struct Plan {
    counted: CountedLoop,
    limit: Limit,
    /// The results of the loads that are made once.
    loaded: Vec<Temp>,
    /// The phis that hold what the last trip loaded, each with the result of that load.
    carried: Vec<(Temp, Temp)>,
    loads: Vec<Group>,
    stores: Vec<Group>,
}

pub fn run(func: &mut Func, context: &Context) {
    let Some(nest) = Nest::with_preheaders(func) else { return };
    let (definitions, mut aliases) = (Definitions::new(func), None);
    let mut plans = Vec::new();
    for (this, data) in nest.loops.all.iter().filter(|(_, data)| data.children.is_empty()) {
        let finder =
            Finder { func, nest: &nest, definitions: &definitions, this, blocks: &data.own_blocks };
        if let Some((counted, stores)) = finder.simple_loop() {
            let aliases = aliases.get_or_insert_with(|| Aliases::new(func, &nest.cfg, context));
            plans.extend(
                finder.plan(counted, &stores, aliases).map(|plan| (&data.own_blocks, plan)),
            );
        }
    }
    for (blocks, plan) in &plans {
        copy_loop(Guard::new(func, &definitions, &plan.counted, blocks), blocks, plan);
    }
    if !plans.is_empty() {
        ssa::construct(func);
        for tidy in [sccp::run, simplify::run, cfg::run, cse::run, licm::run] {
            tidy(func, context);
        }
    }
}

struct Finder<'a> {
    func: &'a Func,
    nest: &'a Nest,
    definitions: &'a Definitions,
    this: Loop,
    blocks: &'a [Block],
}

impl Finder<'_> {
    /// Gives the stores of a small loop that has no other effects, and ends only at its latch.
    fn simple_loop(&self) -> Option<(CountedLoop, Vec<Access>)> {
        let (mut stores, mut size) = (Vec::new(), 0);
        for &block in self.blocks {
            size += size_of(&self.func.blocks[block]);
            for quad in &self.func.blocks[block].quads {
                match quad.op {
                    Op::Store(access @ Access { mode: Mode::Plain, .. }, _) => stores.push(access),
                    ref op if op.has_effect() || size > LARGEST_LOOP => return None,
                    _ => {}
                }
            }
        }
        let counted = CountedLoop::new(self.func, self.nest, self.definitions, self.this)?;
        let leaves_early = self
            .blocks
            .iter()
            .any(|&block| block != counted.latch && self.nest.exits_from(self.this, block));
        (!stores.is_empty() && !leaves_early).then_some((counted, stores))
    }

    fn is_outside(&self, value: Operand) -> bool {
        self.nest.is_outside(self.this, self.definitions, value)
    }

    /// A bound such as `grid->columns` is loaded at the end of one trip, and used again by the next.
    fn carried(&self, counted: &CountedLoop) -> Vec<(Temp, Temp)> {
        let phis = &self.func.blocks[counted.header].params;
        let mut carried = Vec::new();
        for (&phi, &next) in phis.iter().zip(arguments(self.func, counted.latch, counted.header)) {
            if let (Some(Op::Load(load)), Operand::Temp(loaded)) =
                (self.definitions.op(self.func, next), next)
                && self.is_outside(load.base)
                && !self.is_outside(next)
                && self.func.temps[phi].is_int()
            {
                carried.push((phi, loaded));
            }
        }
        carried
    }

    /// The loads that every trip makes of one place, and all that is invariant if those are.
    fn assume(
        &self,
        latch: Block,
        stores: &[Access],
        carried: &[(Temp, Temp)],
    ) -> (Vec<(Temp, Access)>, FxHashSet<Operand>) {
        let mut loads = Vec::new();
        let mut fixed: FxHashSet<Operand> = carried.iter().map(|&(phi, _)| phi.into()).collect();
        // What is loaded after a store may be stale until the tests have passed, so it cannot be followed.
        let (mut has_stored, mut unproved) = (false, FxHashSet::default());
        for &block in self.blocks {
            let always_runs = self.nest.dominators.dominates(block, latch);
            for quad in &self.func.blocks[block].quads {
                has_stored |= matches!(quad.op, Op::Store(..));
                let (mut is_fixed, mut is_unproved) = (true, false);
                quad.op.for_each_operand(|operand| {
                    is_fixed &= self.is_outside(operand) || fixed.contains(&operand);
                    is_unproved |= unproved.contains(&operand);
                });
                let Some(dest) = quad.dest.filter(|_| is_fixed) else { continue };
                match quad.op {
                    Op::Load(load)
                        if always_runs
                            && !is_unproved
                            && !stores
                                .iter()
                                .any(|store| Region::of(store).overlaps(Region::of(&load))) =>
                    {
                        loads.push((dest, load));
                        is_unproved = has_stored;
                    }
                    _ if can_speculate(self.func, quad) => {}
                    _ => continue,
                }
                fixed.insert(dest.into());
                if is_unproved {
                    unproved.insert(Operand::from(dest));
                }
            }
        }
        (loads, fixed)
    }

    fn plan(&self, counted: CountedLoop, stores: &[Access], aliases: &Aliases) -> Option<Plan> {
        let carried = self.carried(&counted);
        let (loads, fixed) = self.assume(counted.latch, stores, &carried);
        if !carried.iter().all(|&(_, loaded)| fixed.contains(&loaded.into())) {
            return None;
        }
        let is_invariant = |value: Operand| self.is_outside(value) || fixed.contains(&value);
        let limit = Limit::find(self.func, &counted, is_invariant).filter(|_| !loads.is_empty())?;
        let evolution = Evolution::new(self.func, self.blocks, &counted.counters, &is_invariant);
        let (mut load_groups, mut store_groups) = (Vec::new(), Vec::new());
        for store in stores {
            let written = Region { kind: store.kind, ..Region::anywhere_near(store.base) };
            for (_, load) in &loads {
                if aliases.changes(Reach::Region(written), Region::of(load)) {
                    add_to(&mut load_groups, load, &evolution)?;
                    add_to(&mut store_groups, store, &evolution)?;
                }
            }
        }
        let loaded = loads.iter().map(|&(dest, _)| dest).collect();
        let is_cheap = (1..=MOST_TESTS).contains(&(load_groups.len() * store_groups.len()));
        is_cheap.then_some(Plan {
            counted,
            limit,
            loaded,
            carried,
            loads: load_groups,
            stores: store_groups,
        })
    }
}

fn add_to(groups: &mut Vec<Group>, access: &Access, evolution: &Evolution) -> Option<()> {
    let address = evolution.address(access)?;
    let position =
        groups.iter().position(|group| group.address.is_parallel(&address)).unwrap_or(groups.len());
    if position == groups.len() {
        let offset = access.offset.into();
        groups.push(Group {
            base: access.base,
            address: evolution.of(access.base)?,
            offsets: offset..offset,
        });
    }
    let Group { address: first, offsets, .. } = &mut groups[position];
    let start = address.constant - first.constant;
    *offsets = offsets.start.min(start)..offsets.end.max(start + i64::from(access.width.bytes()));
    Some(())
}

fn copy_loop(mut guard: Guard, blocks: &[Block], plan: &Plan) {
    let trips = guard.trips(plan.limit, FEWEST_TRIPS);
    for store in &plan.stores {
        for &extension in &store.address.assumptions {
            guard.require_linear(extension, trips);
        }
        let written = guard.span(store.base, store.offsets.clone(), store.address.step, trips);
        for load in &plan.loads {
            let read = guard.span(load.base, load.offsets.clone(), 0, trips);
            guard.require_apart(written, read);
        }
    }
    let mut values: FxHashMap<Temp, Operand> =
        plan.loaded.iter().map(|&dest| (dest, guard.first_value(dest.into()))).collect();
    for &(phi, loaded) in &plan.carried {
        let first = guard.first_value(phi.into());
        guard.require(Test::new(first, Cond::Eq, values[&loaded]));
        values.insert(loaded, first);
    }
    let copies = duplicate_blocks(guard.func, blocks);
    for &copy in copies.values() {
        for quad in &mut guard.func.blocks[copy].quads {
            if let Some(&value) = quad.dest.and_then(|dest| values.get(&dest)) {
                quad.op = Op::Copy(value);
            }
        }
    }
    let mut entry = guard.usual.clone();
    entry.to = copies[&entry.to];
    guard.end_block(Exit::Jump(entry));
}
