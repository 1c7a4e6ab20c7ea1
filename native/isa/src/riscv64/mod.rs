//! RISC-V: the part of RV64GC that C needs. An instruction is compressed whenever it can be, and
//! carries the marks that let the linker shorten it further.

mod compress;
mod constraints;
mod encode;
mod print;
mod rows;

use alloc::string::String;

pub use self::print::register_name;
pub use self::rows::*;
use crate::{Code, Instruction, Memory, Names, Reg, Symbol};

pub const ZERO: Reg = Reg(0);
pub const RA: Reg = Reg(1);
pub const SP: Reg = Reg(2);
pub const TP: Reg = Reg(4);
/// A tail call builds its target's address here.
pub const T1: Reg = Reg(6);
/// A far jump builds an address here, and so does an access to a symbol that has no better place.
pub const T6: Reg = Reg(31);

/// Whether an instruction can hold a number, in its 12 bits.
pub fn fits(number: i64) -> bool {
    (-2048..2048).contains(&number)
}

/// An instruction. Each variant is a shape of operands, and its `op` picks one of the shape's rows.
///
/// An immediate, and the offset from a register, must [fit](fits).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inst<R = Reg> {
    Plain(Plain),
    Binary {
        op: Binary,
        dest: R,
        left: R,
        right: R,
    },
    Immediate {
        op: Immediate,
        dest: R,
        source: R,
        value: i32,
    },
    Unary {
        op: Unary,
        dest: R,
        source: R,
    },
    /// `lui`, whose value has 20 bits.
    Upper {
        dest: R,
        value: u32,
    },
    Load {
        op: Load,
        dest: R,
        memory: Memory<R>,
    },
    Store {
        op: Store,
        source: R,
        memory: Memory<R>,
    },
    LoadReserved {
        is_double: bool,
        dest: R,
        address: R,
    },
    Atomic {
        op: Atomic,
        is_double: bool,
        dest: R,
        address: R,
        source: R,
    },
    /// Finds the address of a symbol. Only [`Locate::Near`] takes an offset.
    Locate {
        op: Locate,
        dest: R,
        symbol: Symbol,
        offset: i32,
    },
    /// Finds the address of a thread-local of this executable.
    LocateOwnThreadLocal {
        dest: R,
        symbol: Symbol,
    },

    /// Like `Jump`, it reaches a local label within 1 MiB.
    Branch {
        cond: Cond,
        left: R,
        right: R,
        label: u32,
    },
    Jump {
        label: u32,
    },
    FarJump {
        label: u32,
    },
    Call {
        target: Symbol,
        is_tail: bool,
    },
    Indirect {
        target: R,
        is_call: bool,
    },
}

impl<R> Inst<R> {
    /// Copies an integer register.
    pub fn copy(dest: R, source: R) -> Self {
        Inst::Immediate { op: Immediate::Add, dest, source, value: 0 }
    }
}

impl Instruction for Inst {
    fn print(&self, out: &mut String, names: &dyn Names) {
        print::print(*self, out, names);
    }

    fn encode(&self, code: &mut Code) {
        encode::encode(*self, code);
    }

    fn jump_label(&self) -> Option<u32> {
        match *self {
            Inst::Branch { label, .. } | Inst::Jump { label } => Some(label),
            _ => None,
        }
    }

    fn jump_size(&self, distance: i64) -> usize {
        encode::jump_size(*self, distance)
    }

    fn encode_jump(&self, distance: i64, size: usize, code: &mut Code) {
        encode::jump(*self, distance, size, code);
    }

    fn pad(count: usize, code: &mut Code) {
        encode::pad(count, code);
    }
}
