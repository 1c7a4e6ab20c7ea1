//! The variables of a function: its temporaries, and the slots that no pointer can reach.

use svc_ir::{Access, Func, Op, Operand, Slot, Table, Temp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Variable {
    Temp(Temp),
    Slot(Slot),
}

/// The slots whose address is only ever the base of a load or a store.
pub struct PrivateSlots(Table<Slot, bool>);

impl PrivateSlots {
    pub fn new(func: &Func) -> PrivateSlots {
        let mut other_uses = func.slots.table(0u32);
        func.for_each_operand(|operand| {
            if let Operand::Slot(slot, _) = operand {
                other_uses[slot] += 1;
            }
        });
        for quad in func.quads() {
            if let Op::Load(access) | Op::Store(access, _) = &quad.op
                && let Operand::Slot(slot, _) = access.base
            {
                other_uses[slot] -= 1;
            }
        }
        PrivateSlots(other_uses.values().map(|&uses| uses == 0).collect())
    }

    pub fn accessed_by(&self, access: &Access) -> Option<Slot> {
        match access.base {
            Operand::Slot(slot, _) if self.0[slot] => Some(slot),
            _ => None,
        }
    }
}
