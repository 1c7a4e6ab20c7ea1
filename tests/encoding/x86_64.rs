//! Random x86-64 instructions.

use fastrand::Rng;
use svc_isa::x86_64::simd::{Form, Length, Part, Row, Simd, SimdOp};
use svc_isa::x86_64::*;
use svc_isa::{Base, Memory, Place, Reg, Symbol};

use crate::instructions::{number, pick};

/// `rax` has short forms of its own, so it comes more often than the others.
fn integer(rng: &mut Rng) -> Reg {
    if rng.u32(0..6) == 0 { RAX } else { Reg(rng.u8(0..16)) }
}

fn vector(rng: &mut Rng) -> Reg {
    xmm(rng.u8(0..16))
}

fn memory(rng: &mut Rng) -> Memory {
    let offset = number(rng, 32) as i32;
    let index = Some((integer(rng), 1 << rng.u32(0..4))).filter(|index| index.0 != RSP);
    match rng.u32(0..8) {
        0 => Memory::of(Symbol::Global(0), offset / 2),
        1 if index.is_some() => Memory { base: Base::None, index, offset },
        2..5 => Memory { index, ..Memory::at(integer(rng), offset) },
        _ => Memory::at(integer(rng), offset),
    }
}

fn place(rng: &mut Rng, reg: fn(&mut Rng) -> Reg) -> Place {
    if rng.bool() { reg(rng).into() } else { memory(rng).into() }
}

pub fn random_instruction(rng: &mut Rng, label: u32) -> Inst {
    match rng.u32(0..7) {
        0 => with_any_size(rng),
        1 => with_wide_size(rng, label),
        2 => floating(rng),
        3 => floating(rng).with_vex(),
        _ => Inst::Simd(simd(rng)),
    }
}

fn simd(rng: &mut Rng) -> Simd {
    let op = pick(rng, SimdOp::ALL);
    let Row { shape, lengths, .. } = *op.row();
    let mut possible = Length::ALL.to_vec();
    possible.retain(|&length| lengths[length as usize].is_some());
    let length = pick(rng, &possible);
    let is_legacy =
        !op.has_vex_form() || (op.has_legacy_form() && length == Length::X && rng.bool());
    let is_evex = Simd::new(op, length, xmm(0), xmm(0).into()).is_evex();
    let any_vector: fn(&mut Rng) -> Reg = if is_evex { |rng| xmm(rng.u8(0..32)) } else { vector };
    let [for_reg, for_place] =
        [shape.reg, shape.place].map(|part| if part.is_general() { integer } else { any_vector });
    let reg = for_reg(rng);
    let place = match shape.place {
        _ if is_legacy && matches!(shape.form, Form::Shift(_)) => reg.into(),
        Part::Memory(_) => memory(rng).into(),
        // Between registers, the assembler prefers the form that loads.
        _ if op == SimdOp::MovupsStore => memory(rng).into(),
        part if part.may_be_memory() => place(rng, for_place),
        _ => for_place(rng).into(),
    };
    let has_extra =
        !is_legacy && !matches!(shape.form, Form::Unary | Form::Shift(_) | Form::Out | Form::Test);
    let extra = has_extra.then(|| for_reg(rng));
    let mask = (!is_legacy && matches!(shape.form, Form::Blend(_))).then(|| vector(rng));
    Simd { op, length, is_legacy, reg, extra, place, mask, immediate: rng.u8(..) }
}

/// The shapes that also work on bytes.
fn with_any_size(rng: &mut Rng) -> Inst {
    let size = pick(rng, &[Size::Byte, Size::Word, Size::Long, Size::Quad]);
    let (reg, place, value) = (integer(rng), place(rng, integer), number(rng, 32) as i32);
    let op = pick(rng, Alu::ALL);
    match rng.u32(0..13) {
        0 => Inst::Load { size, dest: reg, source: place },
        1 => Inst::Store { size, dest: place, source: reg },
        2 => Inst::StoreImmediate { size, dest: place, value },
        3 => Inst::Alu { op, size, dest: reg, source: place },
        4 => Inst::AluInto { op, size, dest: place, source: reg },
        5 => Inst::AluImmediate { op, size, dest: place, value },
        6 => Inst::Unary { op: pick(rng, Unary::ALL), size, dest: place },
        7 => {
            let count = pick(rng, &[None, Some(0), Some(1), Some(2), Some(7)]);
            Inst::Shift { op: pick(rng, Shift::ALL), size, dest: place, count }
        }
        8 => Inst::DoubleWidth { op: pick(rng, DoubleWidth::ALL), size, source: place },
        9 => Inst::Atomic { op: pick(rng, Atomic::ALL), size, memory: memory(rng), reg },
        10 => Inst::Test { size, left: place, right: reg },
        11 => Inst::TestImmediate { size, left: place, value },
        _ => Inst::SetIf { cond: pick(rng, Cond::ALL), dest: reg },
    }
}

fn with_wide_size(rng: &mut Rng, label: u32) -> Inst {
    let size = pick(rng, &[Size::Long, Size::Quad]);
    let (dest, source, symbol) = (integer(rng), place(rng, integer), Symbol::Global(1));
    let (cond, op) = (pick(rng, Cond::ALL), pick(rng, Transfer::ALL));
    match rng.u32(0..20) {
        0 => Inst::Plain(pick(rng, Plain::ALL)),
        1 => Inst::OnMemory { op: pick(rng, OnMemory::ALL), memory: memory(rng) },
        2 => Inst::LoadWide { dest, value: number(rng, 64) },
        3 => match pick(rng, Extend::ALL) {
            op @ Extend::SignLong => Inst::Extend { op, size: Size::Quad, dest, source },
            op => Inst::Extend { op, size, dest, source },
        },
        4 => Inst::LoadAddress { size, dest, address: memory(rng) },
        5 => Inst::Exchange { one: dest, other: integer(rng) },
        6 => Inst::Push(source),
        7 => Inst::Pop(source),
        8 => Inst::Multiply { size, dest, source },
        9 => Inst::MultiplyImmediate { size, dest, source, value: number(rng, 32) as i32 },
        10 => Inst::SpreadSign(size),
        11 => Inst::Count { op: pick(rng, Count::ALL), size, dest, source },
        12 => Inst::ByteSwap { size, reg: dest },
        13 => Inst::BitTest { size, bits: dest, position: integer(rng) },
        14 => Inst::MoveIf { cond, size, dest, source },
        15 => Inst::Jump { cond: pick(rng, &[None, Some(cond)]), label },
        16 => Inst::Direct { op, target: symbol, through_table: rng.bool() },
        17 => Inst::Indirect { op, target: source },
        18 => match pick(rng, Locate::ALL) {
            op @ Locate::Global => Inst::Locate { op, dest, symbol },
            op => Inst::Locate { op, dest, symbol: Symbol::Global(2) },
        },
        _ => Inst::LocateDynamically { symbol: Symbol::Global(2), resolver: symbol },
    }
}

fn floating(rng: &mut Rng) -> Inst {
    let (precision, size) = (pick(rng, Precision::ALL), pick(rng, &[Size::Long, Size::Quad]));
    let (dest, source) = (vector(rng), place(rng, vector));
    match rng.u32(0..12) {
        0 => Inst::FloatLoad { precision, dest, source },
        1 => Inst::FloatStore { precision, dest: memory(rng), source: dest },
        2 => Inst::Scalar { op: pick(rng, Scalar::ALL), precision, dest, source },
        3 => {
            let op = pick(rng, FloatCompare::ALL);
            Inst::FloatCompare { op, precision, left: dest, right: source }
        }
        4 => Inst::MaskIfEqual { precision, dest, source },
        5 => Inst::Packed { op: pick(rng, Packed::ALL), dest, source: vector(rng) },
        6 => Inst::VectorLoad { dest, source: memory(rng) },
        7 => Inst::VectorStore { dest: memory(rng), source: dest },
        8 => Inst::IntegerToFloat { precision, size, dest, source: place(rng, integer) },
        9 => Inst::FloatToInteger { precision, size, dest: integer(rng), source },
        10 => Inst::ToVector { size, dest, source: place(rng, integer) },
        _ => Inst::FromVector { size, dest: place(rng, integer), source: dest },
    }
}
