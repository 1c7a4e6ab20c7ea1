//! Coalescing: joins block parameters with their arguments, and tied operands with their results,
//! into webs.
//!
//! The most frequent copies go first, and two webs join unless they are live at the same time. That
//! may be as bold as it likes, because webs are cut again at every loop boundary. Costs O(ranges ·
//! log²).

use std::collections::BTreeMap;

use svc_ir::{Arena, Lists, Table, Temp, index};

use super::liveness::{Liveness, Point, Span};
use crate::Class;
use crate::machine::Body;

index! {
    /// Values of which at most one is live at any point.
    Web,
}

/// A tied operand yields to a block argument of the same frequency, whose copy may need a block of
/// its own.
const TIE_WEIGHT: f32 = 0.4;

pub(crate) struct WebData {
    pub class: Class,
    pub is_constant: bool,
    /// It is one value, live across a call that returns twice.
    pub needs_own_slot: bool,
}

pub(crate) struct Webs {
    pub all: Arena<Web, WebData>,
    /// A value that is never live has no web.
    pub of: Table<Temp, Option<Web>>,
    /// Ascending, and disjoint.
    pub ranges: Lists<Web, Span>,
}

impl Webs {
    pub fn new(body: &Body, liveness: &Liveness) -> Webs {
        let needs_own_slot = live_across_setjmp(body, liveness);
        let mut sets = Sets {
            liveness,
            leaders: body.values.indices().collect(),
            joined: body.values.table(None),
        };
        let may_join = |value: Temp| !body.is_constant(value) && !needs_own_slot[value];
        for (_, a, b) in copies(body) {
            if may_join(a) && may_join(b) {
                sets.join_if_disjoint(a, b);
            }
        }

        let mut webs = Webs {
            all: Arena::new(),
            of: body.values.table(None),
            ranges: Lists::with_capacity(body.values.len(), body.values.len()),
        };
        for value in body.values.indices().filter(|&value| !liveness.ranges.of(value).is_empty()) {
            let leader = sets.leader(value);
            if webs.of[leader].is_none() {
                webs.of[leader] = Some(webs.ranges.push(sets.ranges(leader)));
                let (class, is_constant) = (body.values[value].class, body.is_constant(value));
                webs.all.push(WebData {
                    class,
                    is_constant,
                    needs_own_slot: needs_own_slot[value],
                });
            }
            webs.of[value] = webs.of[leader];
        }
        webs
    }
}

/// The pairs of values that cost a copy unless they share a place, most frequent first.
fn copies(body: &Body) -> Vec<(f32, Temp, Temp)> {
    let mut copies = Vec::new();
    for (_, block) in body.ordered_blocks() {
        for operands in block.insts.iter().map(|&inst| body.operands(inst)) {
            for operand in operands.iter().filter(|operand| operand.tied) {
                copies.push((TIE_WEIGHT * block.frequency, operands[0].value, operand.value));
            }
        }
        for edge in &block.edges {
            let pairs = body.blocks[edge.to].params.iter().zip(&edge.args);
            copies.extend(pairs.map(|(&param, &arg)| (edge.frequency, param, arg)));
        }
    }
    copies.sort_by(|a, b| b.0.total_cmp(&a.0));
    copies
}

fn live_across_setjmp(body: &Body, liveness: &Liveness) -> Table<Temp, bool> {
    let insts = body.cfg.order().iter().flat_map(|&block| liveness.points(body, block));
    let calls: Vec<Point> =
        insts.filter(|&(_, inst)| body.insts[inst].effects.returns_twice).map(|at| at.0).collect();
    let crosses = |range: &Span| {
        calls
            .get(calls.partition_point(|&call| call < range.start))
            .is_some_and(|&call| call + 1 < range.end)
    };
    body.values.indices().map(|value| liveness.ranges.of(value).iter().any(crosses)).collect()
}

/// Disjoint sets of values, with their live ranges.
struct Sets<'a> {
    liveness: &'a Liveness,
    leaders: Table<Temp, Temp>,
    /// The ranges, from start to end, of each leader of more than one value.
    joined: Table<Temp, Option<BTreeMap<Point, Point>>>,
}

impl Sets<'_> {
    fn leader(&mut self, mut value: Temp) -> Temp {
        while self.leaders[value] != value {
            self.leaders[value] = self.leaders[self.leaders[value]];
            value = self.leaders[value];
        }
        value
    }

    fn ranges(&self, leader: Temp) -> impl Iterator<Item = Span> {
        let own = if self.joined[leader].is_none() { self.liveness.ranges.of(leader) } else { &[] };
        own.iter()
            .copied()
            .chain(self.joined[leader].iter().flatten().map(|(&start, &end)| Span { start, end }))
    }

    fn range_count(&self, leader: Temp) -> usize {
        self.joined[leader]
            .as_ref()
            .map_or_else(|| self.liveness.ranges.of(leader).len(), BTreeMap::len)
    }

    fn overlaps(&self, leader: Temp, range: Span) -> bool {
        let last_end = match &self.joined[leader] {
            Some(joined) => joined.range(..range.end).next_back().map(|(_, &end)| end),
            None => {
                let own = self.liveness.ranges.of(leader);
                own[..own.partition_point(|own| own.start < range.end)].last().map(|own| own.end)
            }
        };
        last_end.is_some_and(|end| end > range.start)
    }

    fn join_if_disjoint(&mut self, a: Temp, b: Temp) {
        let (a, b) = (self.leader(a), self.leader(b));
        let (small, large) =
            if self.range_count(a) < self.range_count(b) { (a, b) } else { (b, a) };
        if small == large || self.ranges(small).any(|range| self.overlaps(large, range)) {
            return;
        }
        let entry = |range: Span| (range.start, range.end);
        let mut joined =
            self.joined[large].take().unwrap_or_else(|| self.ranges(large).map(entry).collect());
        joined.extend(self.ranges(small).map(entry));
        self.joined[small] = None;
        self.joined[large] = Some(joined);
        self.leaders[small] = large;
    }
}
