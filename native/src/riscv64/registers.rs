//! What each register is used for.

use svc_codegen::{RegSet, RegisterFile, Tier};
use svc_isa::Reg;
use svc_isa::riscv64::T6;

use crate::numbering::{Numbering, consecutive};

/// `a0` to `a7`, and `fa0` to `fa7`.
pub const INT_ARGUMENTS: [Reg; 8] = consecutive(Reg(10));
pub const FLOAT_ARGUMENTS: [Reg; 8] = consecutive(Reg::float(10));
pub const S0: Reg = Reg(8);
/// `t5` holds an integer while a cycle of moves goes round, and `ft11` a float.
pub const INT_SCRATCH: Reg = Reg(30);
pub const FLOAT_SCRATCH: Reg = Reg::float(31);
/// Any instruction may use this for an address that is out of reach.
pub const REACH: Reg = T6;
/// `ft10` carries a value from memory to memory.
pub const RELAY: Reg = Reg::float(30);

/// The registers with these numbers, counted from `first`.
const fn numbered<const N: usize>(first: Reg, numbers: [u8; N]) -> [Reg; N] {
    let mut registers = [first; N];
    let mut position = 0;
    while position < N {
        registers[position].0 += numbers[position];
        position += 1;
    }
    registers
}

// The cheapest to borrow, which have compressed encodings, come first.
const COMPRESSIBLE: [Reg; 6] = numbered(Reg(0), [15, 14, 13, 12, 11, 10]);
const TEMPORARY: [Reg; 7] = numbered(Reg(0), [16, 17, 5, 6, 7, 28, 29]);
const SAVED_COMPRESSIBLE: [Reg; 2] = consecutive(S0);
const SAVED: [Reg; 10] = consecutive(Reg(18));
const FLOAT_TEMPORARY: [Reg; 18] =
    numbered(Reg::float(0), [10, 11, 12, 13, 14, 15, 16, 17, 0, 1, 2, 3, 4, 5, 6, 7, 28, 29]);
const FLOAT_SAVED: [Reg; 12] =
    numbered(Reg::float(0), [8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27]);

pub const NUMBERING: Numbering = Numbering::new(&[
    &COMPRESSIBLE,
    &TEMPORARY,
    &SAVED_COMPRESSIBLE,
    &SAVED,
    &FLOAT_TEMPORARY,
    &FLOAT_SAVED,
]);
pub const CALLER_SAVED: RegSet = NUMBERING
    .set(COMPRESSIBLE)
    .union(NUMBERING.set(TEMPORARY))
    .union(NUMBERING.set(FLOAT_TEMPORARY));
pub const CALLEE_SAVED: RegSet =
    NUMBERING.set(SAVED_COMPRESSIBLE).union(NUMBERING.set(SAVED)).union(NUMBERING.set(FLOAT_SAVED));

/// What an operand costs where it keeps its instruction from being compressed.
const WIDE_ENCODING: f32 = 0.05;
const SAVE_AND_RESTORE: f32 = 1.4;

pub const FILE: RegisterFile = RegisterFile {
    int: &[
        Tier::free(&NUMBERING.all(COMPRESSIBLE)),
        Tier { operand_cost: WIDE_ENCODING, ..Tier::free(&NUMBERING.all(TEMPORARY)) },
        Tier { entry_cost: SAVE_AND_RESTORE, ..Tier::free(&NUMBERING.all(SAVED_COMPRESSIBLE)) },
        Tier {
            operand_cost: WIDE_ENCODING,
            entry_cost: SAVE_AND_RESTORE,
            ..Tier::free(&NUMBERING.all(SAVED))
        },
    ],
    float: &[
        Tier::free(&NUMBERING.all(FLOAT_TEMPORARY)),
        Tier { entry_cost: SAVE_AND_RESTORE, ..Tier::free(&NUMBERING.all(FLOAT_SAVED)) },
    ],
    copy_cost: 0.5,
    slot_operand_cost: 1.0,
};
