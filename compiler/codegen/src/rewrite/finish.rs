//! From the walk's draft to an allocation: places each value's store, numbers the slots and orders
//! the moves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use svc_ir::{Lists, Table, Temp};

use super::{AllocatedBlock, Allocation, Birth, Draft, Gap, Place, Transfer, parallel};
use crate::allocate::Plan;
use crate::allocate::liveness::{Point, Span};
use crate::allocate::webs::Web;
use crate::machine::Body;
use crate::{Inst, Location, Move, Step};

pub(super) fn finish(body: &Body, plan: &Plan, mut draft: Draft) -> Allocation {
    store_at_birth(body, &mut draft);
    let (slots, slot_counts) = number_slots(body, plan, &draft);
    let locate = |place: Place| match place {
        Place::Reg(reg) => Location::Reg(reg),
        Place::Memory(value) => match (body.values[value].constant, plan.webs.of[value]) {
            (Some(constant), _) => Location::Constant(constant),
            (None, web) => {
                Location::Slot(body.values[value].class, web.map_or(0, |web| slots[web]))
            }
        },
    };

    let (mut before_insts, mut on_edges) = (Vec::new(), Vec::new());
    for transfer in &draft.transfers {
        let copy = Move {
            class: body.values[transfer.value].class,
            from: locate(transfer.from),
            to: locate(transfer.to),
        };
        match transfer.gap {
            Gap::Before(inst) => before_insts.push((inst, copy)),
            Gap::Edge(block, position) => on_edges.push((block, position, copy)),
        }
    }
    let before_insts: Lists<Inst, Move> = Lists::grouped(body.insts.len(), &before_insts);
    let mut blocks = body.blocks.table(AllocatedBlock::default());
    for (block, data) in body.ordered_blocks() {
        let mut steps = Vec::with_capacity(data.insts.len() + 2);
        for &inst in &data.insts {
            parallel::sequence(before_insts.of(inst), &mut steps);
            steps.push(Step::Inst(inst));
        }
        blocks[block] =
            AllocatedBlock { steps, edges: data.edges.iter().map(|_| Vec::new()).collect() };
    }
    on_edges.sort_by_key(|&(block, position, _)| (block, position));
    for group in on_edges.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let moves: Vec<Move> = group.iter().map(|entry| entry.2).collect();
        parallel::sequence(&moves, &mut blocks[group[0].0].edges[group[0].1 as usize]);
    }
    Allocation { blocks, locations: draft.places.into_iter().map(locate).collect(), slot_counts }
}

/// A value never changes, so one store right after its definition can replace all the others, if
/// that is cheaper.
fn store_at_birth(body: &Body, draft: &mut Draft) {
    let mut inst_frequencies = body.insts.table(0.0);
    for block in body.blocks.values() {
        for &inst in &block.insts {
            inst_frequencies[inst] = block.frequency;
        }
    }
    let is_store = |transfer: &Transfer| transfer.to == Place::Memory(transfer.value);
    let mut costs: Table<Temp, f32> = body.values.table(0.0);
    for store in draft.transfers.iter().filter(|transfer| is_store(transfer)) {
        costs[store.value] += match store.gap {
            Gap::Before(inst) => inst_frequencies[inst],
            Gap::Edge(block, position) => body.blocks[block].edges[position as usize].frequency,
        };
    }
    for (value, birth) in draft.births.iter_mut() {
        birth.take_if(|birth| costs[value] < body.blocks[birth.block].frequency);
    }
    draft
        .transfers
        .retain(|transfer| !is_store(transfer) || draft.births[transfer.value].is_none());
    for (value, birth) in draft.births.iter() {
        if let Some(Birth { block, position, reg }) = *birth {
            // Only a block with one edge can end without another instruction.
            let gap = body.blocks[block]
                .insts
                .get(position)
                .map_or(Gap::Edge(block, 0), |&next| Gap::Before(next));
            draft.transfers.push(Transfer {
                gap,
                value,
                from: Place::Reg(reg),
                to: Place::Memory(value),
            });
        }
    }
}

/// Gives a slot to each web that is ever in memory. Webs share one if their ranges do not
/// interleave.
fn number_slots(body: &Body, plan: &Plan, draft: &Draft) -> (Table<Web, u32>, [u32; 2]) {
    let mut is_spilled = plan.webs.all.table(false);
    for place in draft
        .transfers
        .iter()
        .flat_map(|transfer| [transfer.from, transfer.to])
        .chain(draft.places.iter().copied())
    {
        if let Place::Memory(value) = place
            && let Some(web) = plan.webs.of[value].filter(|_| !body.is_constant(value))
        {
            is_spilled[web] = true;
        }
    }
    let extent = |web: Web| match plan.webs.ranges.of(web) {
        ranges @ [first, ..] if !plan.webs.all[web].needs_own_slot => {
            Span { end: ranges[ranges.len() - 1].end, ..*first }
        }
        _ => Span { start: 0, end: Point::MAX },
    };
    let mut spilled: Vec<(Span, Web)> =
        is_spilled.indices().filter(|&web| is_spilled[web]).map(|web| (extent(web), web)).collect();
    spilled.sort_unstable();

    let mut slots = plan.webs.all.table(0);
    let mut busy_until: [BinaryHeap<Reverse<(Point, u32)>>; 2] = Default::default();
    for (extent, web) in spilled {
        let busy_until = &mut busy_until[plan.webs.all[web].class as usize];
        slots[web] = busy_until.len() as u32;
        if let Some(&Reverse((end, slot))) = busy_until.peek()
            && end <= extent.start
        {
            busy_until.pop();
            slots[web] = slot;
        }
        busy_until.push(Reverse((extent.end, slots[web])));
    }
    (slots, busy_until.map(|slots| slots.len() as u32))
}
