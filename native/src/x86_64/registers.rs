//! What each register is used for.

use svc_codegen::{RegSet, RegisterFile, Tier};
use svc_isa::Reg;
use svc_isa::x86_64::{
    R8, R9, R10, R11, R12, R13, R14, R15, RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP, xmm,
};

use crate::numbering::{Numbering, consecutive};

/// This carries a value from memory to memory. Keeping this and the next from the allocator frees
/// all the integer registers.
pub const RELAY: Reg = xmm(14);
/// This holds a value of either class while a cycle of moves goes round.
pub const SCRATCH: Reg = xmm(15);
/// The top of the x87 stack, which holds no value. The numbers after it are the deeper places.
pub const X87: Reg = xmm(32);

const SHORT_LIVED: [Reg; 9] = [RAX, RDX, RCX, RSI, RDI, R8, R9, R10, R11];
const LONG_LIVED: [Reg; 6] = [RBX, RBP, R12, R13, R14, R15];
pub const FLOATS: [Reg; 14] = consecutive(xmm(0));
/// Only the instructions of AVX-512 can name these.
pub const UPPER_FLOATS: [Reg; 16] = consecutive(xmm(16));

pub const NUMBERING: Numbering = Numbering::new(&[&SHORT_LIVED, &LONG_LIVED]);
pub const CALLER_SAVED: RegSet =
    NUMBERING.set(SHORT_LIVED).union(NUMBERING.set(FLOATS)).union(NUMBERING.set(UPPER_FLOATS));
pub const CALLEE_SAVED: RegSet = NUMBERING.set(LONG_LIVED);

pub const FILE: RegisterFile = RegisterFile {
    int: &[
        Tier::free(&NUMBERING.all(SHORT_LIVED)),
        Tier { entry_cost: 1.4, ..Tier::free(&NUMBERING.all(LONG_LIVED)) },
    ],
    float: &[Tier::free(&NUMBERING.all(FLOATS))],
    copy_cost: 0.4,
    slot_operand_cost: 0.7,
};

pub const WIDE_FILE: RegisterFile = RegisterFile {
    float: &[Tier::free(&NUMBERING.all(FLOATS)), Tier::free(&NUMBERING.all(UPPER_FLOATS))],
    ..FILE
};

const DWARF_XMM0: u16 = 17;
const DWARF_XMM16: u16 = 67;

/// DWARF numbers the first eight integer registers in an order of its own.
pub fn dwarf_number(reg: Reg) -> u16 {
    if UPPER_FLOATS.contains(&reg) {
        return DWARF_XMM16 + u16::from(reg.0 - UPPER_FLOATS[0].0);
    }
    if reg.0 >= xmm(0).0 {
        return DWARF_XMM0 + u16::from(reg.0 - xmm(0).0);
    }
    let position = [RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP].iter().position(|&it| it == reg);
    position.map_or(reg.0.into(), |position| position as u16)
}
