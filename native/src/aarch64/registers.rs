//! What each register is used for. Some platforms claim `x18`, so it is left alone.

use svc_codegen::{RegSet, RegisterFile, Tier};
use svc_isa::Reg;
use svc_isa::aarch64::{FP, IP0, IP1, TABLE};

use crate::numbering::{Numbering, consecutive};

pub const INT_ARGUMENTS: [Reg; 8] = consecutive(Reg(0));
pub const FLOAT_ARGUMENTS: [Reg; 8] = consecutive(Reg::float(0));
/// Says where a large result is to go.
pub const RESULT_ADDRESS: Reg = Reg(8);

/// These hold a value while a cycle of moves goes round. Within one instruction they are free.
pub const INT_SCRATCH: Reg = Reg(15);
pub const FLOAT_SCRATCH: Reg = Reg(TABLE.0 + 1);
/// Any instruction may use this for an address that is out of reach.
pub const REACH: Reg = IP0;
/// This carries a value from memory to memory.
pub const RELAY: Reg = TABLE;

const TEMPORARY: [Reg; 7] = consecutive(Reg(8));
const SAVED: [Reg; 10] = consecutive(Reg(19));
const FLOAT_TEMPORARY: [Reg; 14] = consecutive(Reg::float(16));
const FLOAT_SAVED: [Reg; 8] = consecutive(Reg::float(8));

pub const NUMBERING: Numbering = Numbering::new(&[
    &TEMPORARY,
    &[IP1],
    &INT_ARGUMENTS,
    &SAVED,
    &[FP],
    &FLOAT_TEMPORARY,
    &FLOAT_ARGUMENTS,
    &FLOAT_SAVED,
]);

pub const CALLER_SAVED: RegSet = NUMBERING
    .set(TEMPORARY)
    .union(NUMBERING.set([IP1]))
    .union(NUMBERING.set(INT_ARGUMENTS))
    .union(NUMBERING.set(FLOAT_TEMPORARY))
    .union(NUMBERING.set(FLOAT_ARGUMENTS));
pub const KEPT_IN_PART: RegSet = NUMBERING.set(FLOAT_SAVED);
pub const CALLEE_SAVED: RegSet =
    NUMBERING.set(SAVED).union(NUMBERING.set([FP])).union(KEPT_IN_PART);

/// Two registers are saved by one instruction.
const SAVE_AND_RESTORE: f32 = 1.1;

pub const FILE: RegisterFile = RegisterFile {
    int: &[
        Tier::free(&NUMBERING.all(TEMPORARY)),
        Tier::free(&NUMBERING.all([IP1])),
        Tier::free(&NUMBERING.all(INT_ARGUMENTS)),
        Tier { entry_cost: SAVE_AND_RESTORE, ..Tier::free(&NUMBERING.all(SAVED)) },
        Tier { entry_cost: SAVE_AND_RESTORE, ..Tier::free(&NUMBERING.all([FP])) },
    ],
    float: &[
        Tier::free(&NUMBERING.all(FLOAT_TEMPORARY)),
        Tier::free(&NUMBERING.all(FLOAT_ARGUMENTS)),
        Tier { entry_cost: SAVE_AND_RESTORE, ..Tier::free(&NUMBERING.all(FLOAT_SAVED)) },
    ],
    copy_cost: 0.6,
    slot_operand_cost: 1.0,
};
