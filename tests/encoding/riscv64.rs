//! Random RISC-V instructions.

use fastrand::Rng;
use svc_isa::riscv64::*;
use svc_isa::{Memory, Reg, Symbol};

use crate::instructions::{number, pick};

/// The registers that have compressed forms come more often than the others.
fn integer(rng: &mut Rng) -> Reg {
    match rng.u32(0..8) {
        0 => ZERO,
        1 => SP,
        2..6 => Reg(rng.u8(8..16)),
        _ => Reg(rng.u8(0..32)),
    }
}

fn of_kind(rng: &mut Rng, is_float: bool) -> Reg {
    if is_float { Reg::float(integer(rng).0) } else { integer(rng) }
}

/// A result in `zero` would be a hint, which svc never writes.
fn result(rng: &mut Rng, is_float: bool) -> Reg {
    match of_kind(rng, is_float) {
        ZERO => RA,
        reg => reg,
    }
}

fn memory(rng: &mut Rng) -> Memory {
    match rng.u32(0..8) {
        0 => Memory::of(Symbol::Global(0), number(rng, 24) as i32),
        _ => Memory::at(integer(rng), number(rng, 12) as i32),
    }
}

pub fn random_instruction(rng: &mut Rng, label: u32) -> Inst {
    let (dest, source, is_double) = (result(rng, false), integer(rng), rng.bool());
    let (symbol, thread_local) = (Symbol::Global(1), Symbol::Global(2));
    match rng.u32(0..32) {
        0 => Inst::Plain(pick(rng, Plain::ALL)),
        1..9 => binary(rng),
        9..16 => immediate(rng),
        16 => unary(rng),
        17 => Inst::Upper { dest, value: number(rng, 20) as u32 & 0xf_ffff },
        18..21 => {
            let op = pick(rng, Load::ALL);
            Inst::Load { op, dest: result(rng, op.is_float()), memory: memory(rng) }
        }
        21..24 => {
            let op = pick(rng, Store::ALL);
            let source = of_kind(rng, matches!(op, Store::Single | Store::Double));
            Inst::Store { op, source, memory: memory(rng) }
        }
        24 => Inst::LoadReserved { is_double, dest, address: source },
        25 => Inst::Atomic {
            op: pick(rng, Atomic::ALL),
            is_double,
            dest,
            address: integer(rng),
            source,
        },
        26 => match pick(rng, Locate::ALL) {
            op @ Locate::Near => Inst::Locate { op, dest, symbol, offset: number(rng, 24) as i32 },
            op @ Locate::Global => Inst::Locate { op, dest, symbol, offset: 0 },
            op => Inst::Locate { op, dest, symbol: thread_local, offset: 0 },
        },
        27 => Inst::LocateOwnThreadLocal { dest, symbol: thread_local },
        28 => {
            let right = pick(rng, &[ZERO, dest]);
            Inst::Branch { cond: pick(rng, Cond::ALL), left: source, right, label }
        }
        29 => Inst::Jump { label },
        30 => Inst::Call { target: symbol, is_tail: rng.bool() },
        _ => Inst::Indirect { target: dest, is_call: rng.bool() },
    }
}

fn binary(rng: &mut Rng) -> Inst {
    let op = pick(rng, Binary::ALL);
    let is_float = op.mnemonic().starts_with('f');
    let is_test = ["fle", "flt", "feq"].iter().any(|test| op.mnemonic().starts_with(test));
    let dest = result(rng, is_float && !is_test);
    let (mut left, mut right) = (of_kind(rng, is_float), of_kind(rng, is_float));
    match rng.u32(0..4) {
        0 if !is_test => left = dest,
        1 if !is_test => right = dest,
        2 => right = left,
        _ => {}
    }
    Inst::Binary { op, dest, left, right }
}

fn immediate(rng: &mut Rng) -> Inst {
    let op = if rng.bool() { Immediate::Add } else { pick(rng, Immediate::ALL) };
    let dest = result(rng, false);
    let source = if rng.bool() { dest } else { integer(rng) };
    let value = match op.mnemonic() {
        "slli" | "srli" | "srai" => rng.i32(0..64),
        "slliw" | "srliw" | "sraiw" => rng.i32(0..32),
        _ => number(rng, 12) as i32,
    };
    Inst::Immediate { op, dest, source, value }
}

fn unary(rng: &mut Rng) -> Inst {
    let op = pick(rng, Unary::ALL);
    // The mnemonic names the kind of the result and then that of the source.
    let parts: Vec<&str> = op.mnemonic().split('.').collect();
    let is_float =
        |kind: &str| if parts[0] == "fmv" { kind != "x" } else { kind == "s" || kind == "d" };
    let (dest, source) =
        (result(rng, is_float(parts[1])), of_kind(rng, is_float(parts[parts.len() - 1])));
    Inst::Unary { op, dest, source }
}
