//! Numbers the spill slots. Values share one if the stretches of code that need it do not overlap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use svc_ir::{Table, Temp};

use super::{Draft, Place};
use crate::Class;
use crate::allocate::Plan;
use crate::allocate::liveness::{Point, Span};
use crate::machine::Body;

/// The extent of a value that shares its slot with no other.
pub(super) const EVERYWHERE: Span = Span { start: 0, end: Point::MAX };

pub(super) struct Slots {
    /// The slot of each value that is ever in one.
    pub of: Table<Temp, u32>,
    /// How many each class has.
    pub counts: [u32; 2],
}

/// Whether each value is ever in a slot.
pub(super) fn spilled_values(body: &Body, draft: &Draft) -> Table<Temp, bool> {
    let mut is_spilled = body.values.table(false);
    let mut note = |place: Place| {
        if let Place::Memory(value) = place {
            is_spilled[value] = !body.is_constant(value);
        }
    };
    for transfer in &draft.transfers {
        note(transfer.from);
        note(transfer.to);
    }
    for &place in &draft.places {
        note(place);
    }
    is_spilled
}

/// Gives a slot to each web that is ever in memory, for all its values.
pub(super) fn of_webs(body: &Body, plan: &Plan, draft: &Draft) -> Slots {
    let webs = &plan.webs;
    let mut tenants = Vec::new();
    for (value, &is_spilled) in spilled_values(body, draft).iter() {
        if is_spilled && let Some(web) = webs.of[value] {
            let extent = match webs.ranges.of(web) {
                ranges @ [first, ..] if !webs.all[web].needs_own_slot => {
                    Span { start: first.start, end: ranges[ranges.len() - 1].end }
                }
                _ => EVERYWHERE,
            };
            tenants.push((extent, web, value));
        }
    }
    share(body, tenants)
}

/// Each tenant is a value with its extent, and the group that has to be in one slot with it.
pub(super) fn share<Group: Ord>(body: &Body, mut tenants: Vec<(Span, Group, Temp)>) -> Slots {
    tenants.sort_unstable();
    let mut slots = body.values.table(0);
    // For each class, its slots by the point at which they become free.
    let mut heaps: [BinaryHeap<Reverse<(Point, u32)>>; Class::ALL.len()] = Default::default();
    for group in tenants.chunk_by(|a, b| a.1 == b.1) {
        let (extent, _, first) = group[0];
        let heap = &mut heaps[body.values[first].class as usize];
        let mut slot = heap.len() as u32;
        if let Some(&Reverse((end, free))) = heap.peek()
            && end <= extent.start
        {
            heap.pop();
            slot = free;
        }
        heap.push(Reverse((extent.end, slot)));
        for &(_, _, value) in group {
            slots[value] = slot;
        }
    }
    Slots { of: slots, counts: heaps.map(|heap| heap.len() as u32) }
}
