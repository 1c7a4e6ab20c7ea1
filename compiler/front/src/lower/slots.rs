//! Gives variables their places in the frame. Large arrays whose blocks lie apart get the same one.

use std::ops::Range;

use svc_ir::{Index, Slot, SlotData};

use super::Lowerer;
use crate::hir::Local;

/// A slot that later blocks may use again.
pub struct Shared {
    slot: Slot,
    /// The number of the first local after the blocks that use it.
    free_from: usize,
}

impl Lowerer<'_, '_> {
    pub(super) fn slot_for(&mut self, local: Local, size: u64) -> Slot {
        let name = self.source.frame.locals[local].name.map(|name| self.cx.names.text(name).into());
        let wanted = SlotData { size, align: self.alignment_of(local), name };
        let Some(lifetime) = self.lifetime_for_sharing(local, &wanted) else {
            return self.func.slots.push(wanted);
        };
        for shared in &mut self.shared_slots {
            let data = &mut self.func.slots[shared.slot];
            // `_FORTIFY_SOURCE` takes the size of the slot for that of the array.
            if shared.free_from <= lifetime.start && (data.size == size || !self.cx.asks_for_sizes)
            {
                data.make_room_for(&wanted);
                shared.free_from = lifetime.end;
                return shared.slot;
            }
        }
        let slot = self.func.slots.push(wanted);
        self.shared_slots.push(Shared { slot, free_from: lifetime.end });
        slot
    }

    /// The locals of the innermost block around `local`, unless it needs a slot of its own.
    fn lifetime_for_sharing(&self, local: Local, slot: &SlotData) -> Option<Range<usize>> {
        let (frame, code) = (&self.source.frame, &self.cx.options.code);
        let is_watched = code.marks_checks || code.marks_statements || code.is_literal;
        if !slot.is_worth_sharing() || slot.name.is_none() || is_watched || frame.calls_setjmp {
            return None;
        }
        let ended = frame.blocks.partition_point(|block| block.end <= local.index());
        frame.blocks[ended..].iter().find(|block| block.start <= local.index()).cloned()
    }
}
