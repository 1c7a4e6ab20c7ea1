//! The registers, numbered so that those that are cheapest to borrow, and have compressed
//! encodings, come first.

use svc_codegen::{Reg, RegSet, RegisterFile, Tier};

use crate::convention::FIRST_FLOAT;
use crate::isa::consecutive;

/// Each with its number in the architecture, which is also its DWARF number.
#[rustfmt::skip]
const NAMES: [(&str, u8); 64] = [
    ("a5", 15), ("a4", 14), ("a3", 13), ("a2", 12), ("a1", 11), ("a0", 10), ("a6", 16), ("a7", 17),
    ("t0", 5), ("t1", 6), ("t2", 7), ("t3", 28), ("t4", 29),
    ("s0", 8), ("s1", 9), ("s2", 18), ("s3", 19), ("s4", 20), ("s5", 21), ("s6", 22), ("s7", 23), ("s8", 24),
    ("s9", 25), ("s10", 26), ("s11", 27),
    ("t5", 30), ("t6", 31), ("zero", 0), ("ra", 1), ("sp", 2), ("gp", 3), ("tp", 4),
    ("fa0", 42), ("fa1", 43), ("fa2", 44), ("fa3", 45), ("fa4", 46), ("fa5", 47), ("fa6", 48), ("fa7", 49),
    ("ft0", 32), ("ft1", 33), ("ft2", 34), ("ft3", 35), ("ft4", 36), ("ft5", 37), ("ft6", 38), ("ft7", 39),
    ("ft8", 60), ("ft9", 61),
    ("fs0", 40), ("fs1", 41), ("fs2", 50), ("fs3", 51), ("fs4", 52), ("fs5", 53), ("fs6", 54), ("fs7", 55),
    ("fs8", 56), ("fs9", 57), ("fs10", 58), ("fs11", 59),
    ("ft10", 62), ("ft11", 63),
];

pub const INT_ARGUMENTS: [Reg; 8] =
    [Reg(5), Reg(4), Reg(3), Reg(2), Reg(1), Reg(0), Reg(6), Reg(7)];
pub const FLOAT_ARGUMENTS: [Reg; 8] = consecutive(Reg(FIRST_FLOAT));
pub const T1: Reg = Reg(9);
pub const S0: Reg = Reg(13);
/// Holds an integer while a cycle of moves goes round.
pub const INT_SCRATCH: Reg = Reg(25);
/// `t6`: any instruction may use it for an address that is out of reach.
pub const REACH: Reg = Reg(26);
pub const ZERO: Reg = Reg(27);
pub const RA: Reg = Reg(28);
pub const SP: Reg = Reg(29);
/// Carries a value from memory to memory.
pub const RELAY: Reg = Reg(62);
pub const FLOAT_SCRATCH: Reg = Reg(63);

const COMPRESSIBLE: [Reg; 6] = consecutive(Reg(0));
const TEMPORARY: [Reg; 7] = consecutive(Reg(6));
const SAVED_COMPRESSIBLE: [Reg; 2] = consecutive(S0);
const SAVED: [Reg; 10] = consecutive(Reg(15));
const FLOAT_TEMPORARY: [Reg; 18] = consecutive(Reg(FIRST_FLOAT));
const FLOAT_SAVED: [Reg; 12] = consecutive(Reg(FIRST_FLOAT + 18));

pub const ALLOCATABLE: [&[Reg]; 2] =
    [&consecutive::<25>(Reg(0)), &consecutive::<30>(Reg(FIRST_FLOAT))];
pub const CALLER_SAVED: RegSet =
    RegSet::of(&COMPRESSIBLE).union(RegSet::of(&TEMPORARY)).union(RegSet::of(&FLOAT_TEMPORARY));
pub const CALLEE_SAVED: RegSet =
    RegSet::of(&SAVED_COMPRESSIBLE).union(RegSet::of(&SAVED)).union(RegSet::of(&FLOAT_SAVED));

/// What an operand costs where it keeps its instruction from being compressed.
const WIDE_ENCODING: f32 = 0.05;
const SAVE_AND_RESTORE: f32 = 1.4;

pub const FILE: RegisterFile = RegisterFile {
    int: &[
        Tier::free(&COMPRESSIBLE),
        Tier { operand_cost: WIDE_ENCODING, ..Tier::free(&TEMPORARY) },
        Tier { entry_cost: SAVE_AND_RESTORE, ..Tier::free(&SAVED_COMPRESSIBLE) },
        Tier { operand_cost: WIDE_ENCODING, entry_cost: SAVE_AND_RESTORE, ..Tier::free(&SAVED) },
    ],
    float: &[
        Tier::free(&FLOAT_TEMPORARY),
        Tier { entry_cost: SAVE_AND_RESTORE, ..Tier::free(&FLOAT_SAVED) },
    ],
    copy_cost: 0.5,
    slot_operand_cost: 1.0,
};

pub fn name(reg: Reg) -> &'static str {
    NAMES[reg.index()].0
}

pub fn dwarf_number(reg: Reg) -> u8 {
    NAMES[reg.index()].1
}

/// Takes the names of the ABI, and `x0`… and `f0`….
pub fn named(text: &str) -> Option<Reg> {
    let numbered = |reg| match dwarf_number(reg) {
        number @ ..32 => format!("x{number}"),
        number => format!("f{}", number - 32),
    };
    (0..64)
        .map(Reg)
        .find(|&reg| name(reg) == text || numbered(reg) == text || (reg, text) == (S0, "fp"))
}
