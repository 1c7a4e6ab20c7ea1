//! Each shape's bytes, which are those that the GNU assembler gives for its text.
//!
//! The linker deletes bytes when it shortens a call, so even a jump to a label keeps a fixup.

use super::compress::{compressed, compressed_branch, compressed_jump, is_compressible, scatter};
use super::{Binary, Cond, Immediate, Inst, RA, T1, T6, TP, ZERO};
use crate::{Base, Code, FixupTarget, Memory, Reg, Symbol};

// These are the psABI's numbers for relocations.
const BRANCH: u32 = 16;
const JAL: u32 = 17;
const CALL_PLT: u32 = 19;
const PCREL_HI20: u32 = 23;
const PCREL_LO12_I: u32 = 24;
const PCREL_LO12_S: u32 = 25;
const TPREL_HI20: u32 = 29;
const TPREL_LO12_I: u32 = 30;
const TPREL_ADD: u32 = 32;
const RVC_BRANCH: u32 = 44;
const RVC_JUMP: u32 = 45;
const RELAX: u32 = 51;

// These are the instructions that have no row.
const LUI: u32 = 0x37;
const AUIPC: u32 = 0x17;
const JUMP_AND_LINK: u32 = 0x6f;
const JUMP_AND_LINK_REGISTER: u32 = 0x67;
const BRANCH_IF_EQUAL: u32 = 0x63;
const LOAD_RESERVED: u32 = 0x1600_202f;
/// This turns an atomic operation on a word into one on a doubleword.
const DOUBLEWORD: u32 = 1 << 12;

/// The fields `rd`, `rs1` and `rs2`.
fn fields(dest: Reg, first: Reg, second: Reg) -> u32 {
    u32::from(dest.0 & 31) << 7 | u32::from(first.0 & 31) << 15 | u32::from(second.0 & 31) << 20
}

fn with_immediate(opcode: u32, dest: Reg, source: Reg, value: i32) -> u32 {
    opcode | fields(dest, source, ZERO) | (value as u32) << 20
}

fn word(code: &mut Code, bits: u32) {
    code.put(bits.into(), 4);
}

/// Appends an instruction with a fixup, and lets the linker shorten or delete it.
fn relaxable(code: &mut Code, bits: u32, kind: u32, target: FixupTarget, offset: i32) {
    code.refer(kind, target, offset.into());
    code.refer(RELAX, FixupTarget::Nothing, 0);
    word(code, bits);
}

/// Appends an `auipc` into `reg`, and an instruction that supplies the address's low bits.
fn pair(code: &mut Code, reg: Reg, symbol: (Symbol, i32), high_kind: u32, low: (u32, u32)) {
    let (low_bits, low_kind) = low;
    relaxable(code, AUIPC | fields(reg, ZERO, ZERO), high_kind, symbol.0.into(), symbol.1);
    relaxable(code, low_bits, low_kind, FixupTarget::Earlier(4), 0);
}

pub(super) fn encode(inst: Inst, code: &mut Code) {
    if let Some(half) = compressed(inst) {
        return code.put(half.into(), 2);
    }
    let size_bit = |is_double: bool| if is_double { DOUBLEWORD } else { 0 };
    match inst {
        Inst::Plain(op) => word(code, op.code()),
        Inst::Binary { op, dest, left, right } => word(code, op.code() | fields(dest, left, right)),
        Inst::Immediate { op, dest, source, value } => {
            word(code, with_immediate(op.code(), dest, source, value));
        }
        Inst::Unary { op, dest, source } => word(code, op.code() | fields(dest, source, ZERO)),
        Inst::Upper { dest, value } => word(code, LUI | fields(dest, ZERO, ZERO) | value << 12),
        Inst::Load { op, dest, memory: Memory { base: Base::Symbol(symbol), offset, .. } } => {
            let base = if op.is_float() { T6 } else { dest };
            let load = op.code() | fields(dest, base, ZERO);
            pair(code, base, (symbol, offset), PCREL_HI20, (load, PCREL_LO12_I));
        }
        Inst::Load { op, dest, memory } => {
            word(code, with_immediate(op.code(), dest, base_of(memory), memory.offset));
        }
        Inst::Store { op, source, memory: Memory { base: Base::Symbol(symbol), offset, .. } } => {
            let store = op.code() | fields(ZERO, T6, source);
            pair(code, T6, (symbol, offset), PCREL_HI20, (store, PCREL_LO12_S));
        }
        Inst::Store { op, source, memory } => {
            let offset = scatter(memory.offset, &[(11, 5, 25), (4, 0, 7)]);
            word(code, op.code() | fields(ZERO, base_of(memory), source) | offset);
        }
        Inst::LoadReserved { is_double, dest, address } => {
            word(code, LOAD_RESERVED | size_bit(is_double) | fields(dest, address, ZERO));
        }
        Inst::Atomic { op, is_double, dest, address, source } => {
            word(code, op.code() | size_bit(is_double) | fields(dest, address, source));
        }
        Inst::Locate { op, dest, symbol, offset } => {
            let (high_kind, low_opcode) = op.code();
            let low = (low_opcode | fields(dest, dest, ZERO), PCREL_LO12_I);
            pair(code, dest, (symbol, offset), high_kind, low);
        }
        Inst::LocateOwnThreadLocal { dest, symbol } => {
            let steps = [
                (LUI | fields(dest, ZERO, ZERO), TPREL_HI20),
                (Binary::Add.code() | fields(dest, dest, TP), TPREL_ADD),
                (Immediate::Add.code() | fields(dest, dest, ZERO), TPREL_LO12_I),
            ];
            for (bits, kind) in steps {
                relaxable(code, bits, kind, symbol.into(), 0);
            }
        }

        Inst::Branch { .. } => jump(inst, 0, 8, code),
        Inst::Jump { .. } => jump(inst, 0, 4, code),
        Inst::FarJump { label } => far_transfer(code, Symbol::Local(label), T6, ZERO),
        Inst::Call { target, is_tail: false } => far_transfer(code, target, RA, RA),
        Inst::Call { target, is_tail: true } => far_transfer(code, target, T1, ZERO),
        Inst::Indirect { target, is_call } => {
            let link = if is_call { RA } else { ZERO };
            word(code, JUMP_AND_LINK_REGISTER | fields(link, target, ZERO));
        }
    }
}

fn base_of(memory: Memory) -> Reg {
    debug_assert!(memory.index.is_none() && super::fits(memory.offset.into()));
    if let Base::Reg(base) = memory.base { base } else { ZERO }
}

fn far_transfer(code: &mut Code, target: Symbol, through: Reg, link: Reg) {
    relaxable(code, AUIPC | fields(through, ZERO, ZERO), CALL_PLT, target.into(), 0);
    word(code, JUMP_AND_LINK_REGISTER | fields(link, through, ZERO));
}

/// Whether a branch has a compressed form, for a label that is near enough.
fn may_compress(cond: Cond, left: Reg, right: Reg) -> bool {
    matches!(cond, Cond::Equal | Cond::NotEqual) && right == ZERO && is_compressible(left)
}

pub(super) fn jump_size(inst: Inst, distance: i64) -> usize {
    let is_within = |reach: i64| (-reach..reach).contains(&distance);
    match inst {
        Inst::Branch { cond, left, right, .. } => {
            let least = if may_compress(cond, left, right) { 2 } else { 4 };
            if is_within(256) {
                least
            } else if is_within(4096) {
                4
            } else {
                least + 4
            }
        }
        _ if is_within(2048) => 2,
        _ => 4,
    }
}

pub(super) fn jump(inst: Inst, distance: i64, size: usize, code: &mut Code) {
    let distance = distance as i32;
    match inst {
        Inst::Jump { label } if size == 2 => {
            code.refer(RVC_JUMP, Symbol::Local(label), 0);
            code.put(compressed_jump(distance).into(), 2);
        }
        Inst::Jump { label } => {
            let offset =
                scatter(distance, &[(20, 20, 31), (10, 1, 21), (11, 11, 20), (19, 12, 12)]);
            code.refer(JAL, Symbol::Local(label), 0);
            word(code, JUMP_AND_LINK | offset);
        }
        Inst::Branch { cond, left, right, label } if size <= 4 => {
            code.refer(if size == 2 { RVC_BRANCH } else { BRANCH }, Symbol::Local(label), 0);
            branch(cond.code(), [left, right], distance, size, code);
        }
        Inst::Branch { cond, left, right, label } => {
            // The opposite branch skips a jump, which reaches further.
            let branch_size = size - 4;
            branch(cond.code() ^ 1, [left, right], size as i32, branch_size, code);
            jump(Inst::Jump { label }, i64::from(distance) - branch_size as i64, 4, code);
        }
        _ => unreachable!("only a jump or a branch has a label"),
    }
}

fn branch(cond: u32, [left, right]: [Reg; 2], distance: i32, size: usize, code: &mut Code) {
    if size == 2 {
        return code.put(compressed_branch(cond, left, distance).into(), 2);
    }
    let offset = scatter(distance, &[(12, 12, 31), (10, 5, 25), (4, 1, 8), (11, 11, 7)]);
    word(code, BRANCH_IF_EQUAL | cond << 12 | fields(ZERO, left, right) | offset);
}

pub(super) fn pad(count: usize, code: &mut Code) {
    const COMPRESSED_NOP: u64 = 0x0001;
    // Only data in a section of code can leave an odd count.
    code.put(0, count % 2);
    for _ in 0..count / 2 {
        code.put(COMPRESSED_NOP, 2);
    }
}
