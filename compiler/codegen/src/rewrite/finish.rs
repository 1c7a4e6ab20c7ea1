//! From the walk's draft to an allocation: places each value's store and orders the moves.

use svc_ir::{Lists, Table, Temp};

use super::slots::Slots;
use super::{AllocatedBlock, Allocation, Draft, Gap, Place, Transfer, parallel};
use crate::machine::Body;
use crate::{Inst, Location, Move, Step};

pub(super) fn finish(body: &Body, draft: Draft, slots: &Slots) -> Allocation {
    let locate = |place: Place| match place {
        Place::Reg(reg) => Location::Reg(reg),
        Place::Memory(value) => match body.values[value].constant {
            Some(constant) => Location::Constant(constant),
            None => Location::Slot(body.values[value].class, slots.of[value]),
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
            Gap::Edge(block, position) => on_edges.push((block, position, copy, transfer.value)),
        }
    }
    let before_insts: Lists<Inst, Move> = Lists::grouped(body.insts.len(), &before_insts);
    let mut blocks: Table<_, _> =
        body.blocks.indices().map(|_| AllocatedBlock::default()).collect();
    for (block, data) in body.ordered_blocks() {
        let moves: usize = data.insts.iter().map(|&inst| before_insts.of(inst).len()).sum();
        let mut steps = Vec::with_capacity(data.insts.len() + moves);
        for &inst in &data.insts {
            parallel::sequence(before_insts.of(inst), &mut steps);
            steps.push(Step::Inst(inst));
        }
        blocks[block] =
            AllocatedBlock { steps, edges: data.edges.iter().map(|_| Vec::new()).collect() };
    }
    // The first move of a cycle takes a detour, which the oldest value can best afford.
    on_edges.sort_by_key(|&(block, position, _, value)| (block, position, value));
    for group in on_edges.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let moves: Vec<Move> = group.iter().map(|entry| entry.2).collect();
        parallel::sequence(&moves, &mut blocks[group[0].0].edges[group[0].1 as usize]);
    }
    let locations = draft.places.into_iter().map(locate).collect();
    Allocation { blocks, locations, slot_counts: slots.counts }
}

/// A value never changes, so one store right after its definition can replace all the others, if
/// that is cheaper.
pub(super) fn store_at_birth_if_cheaper(body: &Body, draft: &mut Draft) {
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
        if let Some(birth) = birth {
            draft.transfers.push(birth.store(body, value));
        }
    }
}
