//! Each shape's text, with the standard's pseudo-instructions where they say the same more plainly.

use alloc::string::String;

use super::{Atomic, Binary, Immediate, Inst, RA, ZERO};
use crate::{Base, Memory, Names, Reg, Symbol, append, print_symbol};

#[rustfmt::skip]
const NAMES: [&str; 64] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4",
    "a5", "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4",
    "t5", "t6",
    "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2",
    "fa3", "fa4", "fa5", "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9",
    "fs10", "fs11", "ft8", "ft9", "ft10", "ft11",
];

/// A register's name in the ABI.
pub fn register_name(reg: Reg) -> &'static str {
    NAMES[usize::from(reg.0)]
}

pub(super) fn print(inst: Inst, out: &mut String, names: &dyn Names) {
    if let Some((mnemonic, dest, source)) = plainer(inst) {
        return line(out, mnemonic, &[dest, source]);
    }
    match inst {
        Inst::Plain(op) => out.push_str(op.mnemonic()),
        Inst::Binary { op, dest, left, right } => line(out, op.mnemonic(), &[dest, left, right]),
        Inst::Immediate { op: Immediate::Add, dest, source: ZERO, value } => {
            append!(out, "li {},{value}", register_name(dest));
        }
        Inst::Immediate { op, dest, source, value } => {
            line(out, op.mnemonic(), &[dest, source]);
            append!(out, ",{value}");
        }
        Inst::Unary { op, dest, source } => {
            line(out, op.mnemonic(), &[dest, source]);
            if op.truncates() {
                out.push_str(",rtz");
            }
        }
        Inst::Upper { dest, value } => append!(out, "lui {},{value:#x}", register_name(dest)),
        Inst::Load { op, dest, memory } => {
            line(out, op.mnemonic(), &[dest]);
            print_memory(out, memory, op.is_float(), names);
        }
        Inst::Store { op, source, memory } => {
            line(out, op.mnemonic(), &[source]);
            print_memory(out, memory, true, names);
        }
        Inst::LoadReserved { is_double, dest, address } => {
            let (dest, address) = (register_name(dest), register_name(address));
            append!(out, "lr.{}.aqrl {dest},({address})", size_letter(is_double));
        }
        Inst::Atomic { op, is_double, dest, address, source } => {
            append!(out, "{}.{}.", op.mnemonic(), size_letter(is_double));
            line(out, if op == Atomic::StoreConditional { "rl" } else { "aqrl" }, &[dest, source]);
            append!(out, ",({})", register_name(address));
        }
        Inst::Locate { op, dest, symbol, offset } => {
            append!(out, "{} {},", op.mnemonic(), register_name(dest));
            print_symbol(out, symbol, offset.into(), names);
        }
        Inst::LocateOwnThreadLocal { dest, symbol } => {
            let (dest, mut name) = (register_name(dest), String::new());
            names.write(symbol, &mut name);
            append!(out, "lui {dest},%tprel_hi({name})\n\t");
            append!(out, "add {dest},{dest},tp,%tprel_add({name})\n\t");
            append!(out, "addi {dest},{dest},%tprel_lo({name})");
        }

        Inst::Branch { cond, left, right, label } => {
            line(out, cond.mnemonic(), &[left, right]);
            out.push(',');
            names.write(Symbol::Local(label), out);
        }
        Inst::Jump { label } => {
            out.push_str("j ");
            names.write(Symbol::Local(label), out);
        }
        Inst::FarJump { label } => {
            out.push_str("jump ");
            names.write(Symbol::Local(label), out);
            out.push_str(",t6");
        }
        Inst::Call { target, is_tail } => {
            out.push_str(if is_tail { "tail " } else { "call " });
            names.write(target, out);
            out.push_str("@plt");
        }
        Inst::Indirect { target: RA, is_call: false } => out.push_str("ret"),
        Inst::Indirect { target, is_call } => {
            line(out, if is_call { "jalr" } else { "jr" }, &[target]);
        }
    }
}

/// The pseudo-instruction with one destination and one source that means the same, if there is one.
fn plainer(inst: Inst) -> Option<(&'static str, Reg, Reg)> {
    match inst {
        Inst::Immediate { op, dest, source, value } if source != ZERO => {
            let mnemonic = match (op, value) {
                (Immediate::Add, 0) => "mv",
                (Immediate::Add32, 0) => "sext.w",
                (Immediate::Xor, -1) => "not",
                (Immediate::LessUnsigned, 1) => "seqz",
                _ => return None,
            };
            Some((mnemonic, dest, source))
        }
        Inst::Binary { op, dest, left, right } => {
            let mnemonic = match op {
                Binary::Sub if left == ZERO => "neg",
                Binary::Sub32 if left == ZERO => "negw",
                Binary::LessUnsigned if left == ZERO => "snez",
                _ if left != right => return None,
                Binary::SignSingle => "fmv.s",
                Binary::SignDouble => "fmv.d",
                Binary::NegatedSignSingle => "fneg.s",
                Binary::NegatedSignDouble => "fneg.d",
                Binary::XoredSignSingle => "fabs.s",
                Binary::XoredSignDouble => "fabs.d",
                _ => return None,
            };
            Some((mnemonic, dest, right))
        }
        _ => None,
    }
}

fn size_letter(is_double: bool) -> char {
    if is_double { 'd' } else { 'w' }
}

fn line(out: &mut String, mnemonic: &str, registers: &[Reg]) {
    out.push_str(mnemonic);
    for (position, &reg) in registers.iter().enumerate() {
        out.push(if position == 0 { ' ' } else { ',' });
        out.push_str(register_name(reg));
    }
}

/// An integer load builds a symbol's address in its destination, and the others `need_scratch`.
fn print_memory(out: &mut String, memory: Memory, needs_scratch: bool, names: &dyn Names) {
    out.push(',');
    match memory.base {
        Base::None => append!(out, "{}(zero)", memory.offset),
        Base::Reg(base) => append!(out, "{}({})", memory.offset, register_name(base)),
        Base::Symbol(symbol) => {
            print_symbol(out, symbol, memory.offset.into(), names);
            if needs_scratch {
                out.push_str(",t6");
            }
        }
    }
}
