//! The tests that a later trip loads nothing that an earlier one has yet to store.

use rustc_hash::FxHashSet;
use svc_ir::{Access, Func, Op, Operand, Quad, Temp};

use super::Trip;
use super::shape::{SimpleNest, is_among};
use crate::analysis::alias::{Aliases, Region};
use crate::analysis::induction::CountedLoop;
use crate::analysis::linear::{Evolution, Linear};
use crate::guard::{Guard, Limit};

const MOST_TESTS: usize = 4;
/// The tests would cost a shorter inner loop more than it gains.
const FEWEST_TRIPS: usize = 8;

/// A load, and a store of the tail that might change what it reads.
struct Conflict {
    loaded: Temp,
    load: Access,
    store: Access,
}

#[derive(Default)]
pub struct Overlaps {
    /// Those whose loads come before the inner loop.
    leading: Vec<Conflict>,
    /// Those whose loads are in it, each with the way that its address moves.
    sweeping: Vec<(Conflict, Linear)>,
    limit: Option<Limit>,
}

impl Overlaps {
    /// Gives `None` if a few tests before the inner loop cannot rule them all out.
    pub fn find(
        func: &Func,
        nest: SimpleNest,
        counted: &CountedLoop,
        late: &FxHashSet<Temp>,
        aliases: &Aliases,
    ) -> Option<Overlaps> {
        let is_invariant = |value: Operand| !is_among(value, late);
        let evolution = Evolution::new(func, &[nest.inner], &counted.counters, &is_invariant);
        let mut found = Overlaps::default();
        for block in nest.advanced_blocks() {
            for quad in &func.blocks[block].quads {
                for conflict in conflicts(quad, &func.blocks[nest.tail].quads, aliases) {
                    if !is_invariant(conflict.store.base) {
                        return None;
                    } else if block == nest.inner {
                        let address = evolution.of(conflict.load.base)?;
                        found.sweeping.push((conflict, address));
                    } else {
                        found.leading.push(conflict);
                    }
                }
            }
        }
        if !found.sweeping.is_empty() {
            let is_long = |limit: &Limit| limit.known_trips().is_none_or(|it| it >= FEWEST_TRIPS);
            found.limit = Some(Limit::find(func, counted, is_invariant).filter(is_long)?);
        }
        (found.leading.len() + found.sweeping.len() <= MOST_TESTS).then_some(found)
    }

    /// Tests a quad that comes before the inner loop. A stale pointer must not be followed, so this
    /// has to come before the quad runs.
    pub fn test_leading(&self, guard: &mut Guard, quad: &Quad, earlier: &[Trip]) {
        for conflict in self.leading.iter().filter(|it| Some(it.loaded) == quad.dest) {
            conflict.test(guard, 0, Operand::I64(1), earlier);
        }
    }

    pub fn test_inner_loop(&self, guard: &mut Guard, earlier: &[Trip]) {
        let Some(limit) = self.limit else { return };
        let trips = guard.trips(limit, FEWEST_TRIPS as i64);
        for (conflict, address) in &self.sweeping {
            for &extension in &address.assumptions {
                guard.require_linear(extension, trips);
            }
            conflict.test(guard, address.step, trips, earlier);
        }
    }
}

fn conflicts(quad: &Quad, tail: &[Quad], aliases: &Aliases) -> Vec<Conflict> {
    let (Some(loaded), &Op::Load(load)) = (quad.dest, &quad.op) else { return Vec::new() };
    let mut found = Vec::new();
    for later in tail {
        if let Op::Store(store, _) = later.op
            && aliases.changes(aliases.writes(&later.op), Region::anywhere_near(load.base))
        {
            found.push(Conflict { loaded, load, store });
        }
    }
    found
}

impl Conflict {
    fn test(&self, guard: &mut Guard, step: i64, trips: Operand, earlier: &[Trip]) {
        let offsets = |access: Access| {
            let start = i64::from(access.offset);
            start..start + i64::from(access.width.bytes())
        };
        let read = guard.span(self.load.base, offsets(self.load), step, trips);
        for trip in earlier {
            let written = guard.bytes(trip.operand(self.store.base), offsets(self.store));
            guard.require_apart(read, written);
        }
    }
}
