//! The model of the registers: which value each holds, and whether its spill slot holds it too.
//!
//! A live value that no register holds is in its slot, so the model's size never depends on how
//! many are live.

use smallvec::SmallVec;
use svc_ir::{Table, Temp};

use crate::{Reg, RegSet};

/// A value in a register.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resident {
    pub reg: Reg,
    pub value: Temp,
    pub is_stored: bool,
}

pub(super) type Residents = SmallVec<[Resident; 8]>;

pub(super) struct Registers {
    holders: [Temp; Reg::COUNT],
    occupied: RegSet,
    /// Those whose value is in no slot.
    unsaved: RegSet,
    holding: Table<Temp, RegSet>,
}

impl Registers {
    pub fn new(value_count: usize) -> Registers {
        let holding = Table::filled(value_count, RegSet::EMPTY);
        Registers {
            holders: [Temp(0); Reg::COUNT],
            occupied: RegSet::EMPTY,
            unsaved: RegSet::EMPTY,
            holding,
        }
    }

    pub fn reset(&mut self, residents: &[Resident]) {
        self.clear(RegSet::ALL);
        for &resident in residents {
            self.put(resident);
        }
    }

    pub fn residents(&self) -> Residents {
        let resident = |reg: Reg| Resident {
            reg,
            value: self.holders[reg.index()],
            is_stored: !self.unsaved.contains(reg),
        };
        self.occupied.iter().map(resident).collect()
    }

    pub fn occupied(&self) -> RegSet {
        self.occupied
    }

    pub fn holder(&self, reg: Reg) -> Option<Temp> {
        self.occupied.contains(reg).then(|| self.holders[reg.index()])
    }

    pub fn holding(&self, value: Temp) -> RegSet {
        self.holding[value]
    }

    /// Whether a live value's slot holds it.
    pub fn is_stored(&self, value: Temp) -> bool {
        (self.holding[value] & self.unsaved).is_empty()
    }

    pub fn mark_stored(&mut self, value: Temp) {
        self.unsaved -= self.holding[value];
    }

    pub fn put(&mut self, Resident { reg, value, is_stored }: Resident) {
        self.clear(reg.into());
        self.holders[reg.index()] = value;
        self.holding[value] |= reg;
        self.occupied |= reg;
        if !is_stored {
            self.unsaved |= reg;
        }
    }

    pub fn clear(&mut self, registers: RegSet) {
        for reg in (registers & self.occupied).iter() {
            self.holding[self.holders[reg.index()]] -= reg;
        }
        self.occupied -= registers;
        self.unsaved -= registers;
    }
}
