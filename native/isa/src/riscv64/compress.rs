//! The compressed forms: two bytes in place of four, for common registers and small immediates.

use super::{Binary, Immediate, Inst, Load, Plain, SP, Store, ZERO};
use crate::{Base, Memory, Reg};

/// Spreads a number over an instruction. Each `(high, low, to)` puts the bits from `high` down to
/// `low` where the lowest of them is bit `to`.
pub(super) fn scatter(value: i32, pieces: &[(u32, u32, u32)]) -> u32 {
    let mut bits = 0;
    for &(high, low, to) in pieces {
        let mask = (1 << (high - low + 1)) - 1;
        bits |= (value as u32 >> low & mask) << to;
    }
    bits
}

/// Whether a register is one of the eight, of either kind, that a field of three bits can name.
pub(super) fn is_compressible(reg: Reg) -> bool {
    (8..16).contains(&(reg.0 & 31))
}

/// A field of five bits, at bit `to`.
fn any(reg: Reg, to: u32) -> u32 {
    u32::from(reg.0 & 31) << to
}

/// A field of three bits, at bit `to`.
fn narrow(reg: Reg, to: u32) -> u32 {
    u32::from(reg.0 & 7) << to
}

fn six_bits(value: i32) -> u32 {
    scatter(value, &[(5, 5, 12), (4, 0, 2)])
}

pub(super) fn compressed(inst: Inst) -> Option<u32> {
    match inst {
        Inst::Plain(Plain::Break) => Some(0x9002),
        Inst::Binary { op, dest, left, right } => binary(op, dest, left, right),
        Inst::Immediate { op, dest, source, value } => immediate(op, dest, source, value),
        Inst::Upper { dest, value } => {
            let signed = (value as i32) << 12 >> 12;
            let is_small = signed != 0 && (-32..32).contains(&signed);
            (is_small && dest != ZERO && dest != SP)
                .then(|| 0x6001 | any(dest, 7) | six_bits(signed))
        }
        Inst::Load { op, dest, memory } => load(op, dest, memory),
        Inst::Store { op, source, memory } => store(op, source, memory),
        Inst::Indirect { target: ZERO, .. } => None,
        Inst::Indirect { target, is_call } => {
            Some(any(target, 7) | if is_call { 0x9002 } else { 0x8002 })
        }
        _ => None,
    }
}

fn binary(op: Binary, dest: Reg, mut left: Reg, mut right: Reg) -> Option<u32> {
    let commutes =
        matches!(op, Binary::Add | Binary::Add32 | Binary::And | Binary::Or | Binary::Xor);
    if op == Binary::Add && left == ZERO && right != ZERO && dest != ZERO {
        return Some(0x8002 | any(dest, 7) | any(right, 2));
    }
    if commutes && dest != left {
        (left, right) = (right, left);
    }
    if dest != left || dest == ZERO || right == ZERO {
        return None;
    }
    let opcode = match op {
        Binary::Add => return Some(0x9002 | any(dest, 7) | any(right, 2)),
        _ if !is_compressible(dest) || !is_compressible(right) => return None,
        Binary::Sub => 0x8c01,
        Binary::Xor => 0x8c21,
        Binary::Or => 0x8c41,
        Binary::And => 0x8c61,
        Binary::Sub32 => 0x9c01,
        Binary::Add32 => 0x9c21,
        _ => return None,
    };
    Some(opcode | narrow(dest, 7) | narrow(right, 2))
}

fn immediate(op: Immediate, dest: Reg, source: Reg, value: i32) -> Option<u32> {
    let is_small = (-32..32).contains(&value);
    let is_multiple = |step: i32, range: core::ops::Range<i32>| {
        value != 0 && value % step == 0 && range.contains(&value)
    };
    let in_any = any(dest, 7) | six_bits(value);
    let in_narrow = narrow(dest, 7) | six_bits(value);
    Some(match op {
        _ if dest == ZERO => return None,
        Immediate::Add if source == ZERO && is_small => 0x4001 | in_any,
        Immediate::Add if value == 0 => 0x8002 | any(dest, 7) | any(source, 2),
        Immediate::Add if source == SP && is_compressible(dest) && is_multiple(4, 0..1024) => {
            narrow(dest, 2) | scatter(value, &[(5, 4, 11), (9, 6, 7), (2, 2, 6), (3, 3, 5)])
        }
        _ if dest != source => return None,
        Immediate::Add if is_small => 0x0001 | in_any,
        Immediate::Add if dest == SP && is_multiple(16, -512..512) => {
            0x6101 | scatter(value, &[(9, 9, 12), (4, 4, 6), (6, 6, 5), (8, 7, 3), (5, 5, 2)])
        }
        Immediate::Add32 if is_small => 0x2001 | in_any,
        Immediate::ShiftLeft if value != 0 => 0x0002 | in_any,
        _ if !is_compressible(dest) => return None,
        Immediate::ShiftRight if value != 0 => 0x8001 | in_narrow,
        Immediate::ShiftRightSigned if value != 0 => 0x8401 | in_narrow,
        Immediate::And if is_small => 0x8801 | in_narrow,
        _ => return None,
    })
}

/// Whether an offset is one of the first `count` multiples of an access's size.
fn is_among(offset: i32, size: i32, count: i32) -> bool {
    offset % size == 0 && (0..size * count).contains(&offset)
}

fn load(op: Load, dest: Reg, memory: Memory) -> Option<u32> {
    let (opcode, size) = match op {
        Load::Double => (0x2000, 8),
        Load::I32 => (0x4000, 4),
        Load::I64 => (0x6000, 8),
        _ => return None,
    };
    if memory.base == Base::Reg(SP) && dest != ZERO && is_among(memory.offset, size, 64) {
        let pieces = match size {
            4 => [(5, 5, 12), (4, 2, 4), (7, 6, 2)],
            _ => [(5, 5, 12), (4, 3, 5), (8, 6, 2)],
        };
        return Some(opcode | 2 | any(dest, 7) | scatter(memory.offset, &pieces));
    }
    narrow_access(opcode, size, dest, memory)
}

fn store(op: Store, source: Reg, memory: Memory) -> Option<u32> {
    let (opcode, size) = match op {
        Store::Double => (0xa000, 8),
        Store::I32 => (0xc000, 4),
        Store::I64 => (0xe000, 8),
        _ => return None,
    };
    if memory.base == Base::Reg(SP) && is_among(memory.offset, size, 64) {
        let pieces = if size == 4 { [(5, 2, 9), (7, 6, 7)] } else { [(5, 3, 10), (8, 6, 7)] };
        return Some(opcode | 2 | any(source, 2) | scatter(memory.offset, &pieces));
    }
    narrow_access(opcode, size, source, memory)
}

fn narrow_access(opcode: u32, size: i32, reg: Reg, memory: Memory) -> Option<u32> {
    let Base::Reg(base) = memory.base else { return None };
    if !is_compressible(base) || !is_compressible(reg) || !is_among(memory.offset, size, 32) {
        return None;
    }
    let pieces: &[_] =
        if size == 4 { &[(5, 3, 10), (2, 2, 6), (6, 6, 5)] } else { &[(5, 3, 10), (7, 6, 5)] };
    Some(opcode | narrow(base, 7) | narrow(reg, 2) | scatter(memory.offset, pieces))
}

pub(super) fn compressed_jump(distance: i32) -> u32 {
    let high = scatter(distance, &[(11, 11, 12), (4, 4, 11), (9, 8, 9), (10, 10, 8)]);
    0xa001 | high | scatter(distance, &[(6, 6, 7), (7, 7, 6), (3, 1, 3), (5, 5, 2)])
}

/// `cond` is the code of `beq` or `bne`, and the other register is `zero`.
pub(super) fn compressed_branch(cond: u32, reg: Reg, distance: i32) -> u32 {
    let offset = scatter(distance, &[(8, 8, 12), (4, 3, 10), (7, 6, 5), (2, 1, 3), (5, 5, 2)]);
    0xc001 | cond << 13 | narrow(reg, 7) | offset
}
