//! Places the slots that ask for more alignment than the stack has.

use rustc_hash::FxHashMap;
use svc_ir::{BinOp, Builder, Func, Loc, Operand};

/// Enlarges each such slot, and replaces its address by one that is rounded up on entry.
pub fn align_slots(func: &mut Func, stack_alignment: u32) {
    if func.slots.values().all(|slot| slot.align <= stack_alignment) {
        return;
    }
    let mut quads = Vec::new();
    let mut entry = Builder { temps: &mut func.temps, quads: &mut quads, loc: Loc::default() };
    let mut starts = func.slots.table(None);
    let mut addresses = FxHashMap::default();
    for block in func.blocks.values_mut() {
        block.for_each_operand_mut(|operand| {
            let Operand::Slot(slot, offset) = *operand else { return };
            let align = func.slots[slot].align;
            if align <= stack_alignment {
                return;
            }
            let start = *starts[slot].get_or_insert_with(|| {
                let beyond = Operand::Slot(slot, align as i32 - 1);
                entry.with_constant(beyond, BinOp::And, -i64::from(align))
            });
            *operand = *addresses
                .entry(*operand)
                .or_insert_with(|| entry.with_constant(start, BinOp::Add, offset.into()));
        });
    }
    func.relocate_variables(|place| match place {
        Operand::Slot(slot, _) if starts[slot].is_some() => None,
        _ => Some(place),
    });
    for slot in func.slots.values_mut() {
        if slot.align > stack_alignment {
            slot.size += u64::from(slot.align);
            slot.align = stack_alignment;
        }
    }
    func.blocks[Func::ENTRY].quads.splice(..0, quads);
}
