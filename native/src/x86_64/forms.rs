//! Picks the shape of instruction that suits some operands, before allocation or after it.

use svc_ir::{BinOp, Ty, Width};
use svc_isa::Place;
use svc_isa::x86_64::{Alu, Extend, Inst, Precision, Shift, Size};

use super::vectors::vector_move;

/// An operand that is only read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source<R> {
    Place(Place<R>),
    Immediate(i32),
}

pub(super) fn size(width: Width) -> Size {
    Size::of_bytes(width.bytes())
}

pub(super) fn precision(width: Width) -> Precision {
    if width == Width::F32 { Precision::Single } else { Precision::Double }
}

pub(super) fn alu_op(op: BinOp) -> Option<Alu> {
    match op {
        BinOp::Add => Some(Alu::Add),
        BinOp::Sub => Some(Alu::Sub),
        BinOp::And => Some(Alu::And),
        BinOp::Or => Some(Alu::Or),
        BinOp::Xor => Some(Alu::Xor),
        _ => None,
    }
}

pub(super) fn shift_op(op: BinOp) -> Option<Shift> {
    match op {
        BinOp::Shl => Some(Shift::Shl),
        BinOp::Shr => Some(Shift::Sar),
        BinOp::UShr => Some(Shift::Shr),
        BinOp::Rotl => Some(Shift::Rol),
        _ => None,
    }
}

/// `dest op= source`. At most one of the two may be memory.
pub(super) fn alu<R>(op: Alu, size: Size, dest: Place<R>, source: Source<R>) -> Inst<R> {
    match (dest, source) {
        (dest, Source::Immediate(value)) => Inst::AluImmediate { op, size, dest, value },
        (Place::Reg(dest), Source::Place(source)) => Inst::Alu { op, size, dest, source },
        (dest, Source::Place(Place::Reg(source))) => Inst::AluInto { op, size, dest, source },
        _ => unreachable!("an instruction has one memory operand"),
    }
}

/// Copies an integer. At most one of the two operands may be memory.
pub(super) fn mov<R>(size: Size, dest: Place<R>, source: Source<R>) -> Inst<R> {
    match (dest, source) {
        (dest, Source::Immediate(value)) => Inst::StoreImmediate { size, dest, value },
        (Place::Reg(dest), Source::Place(source)) => Inst::Load { size, dest, source },
        (dest, Source::Place(Place::Reg(source))) => Inst::Store { size, dest, source },
        _ => unreachable!("an instruction has one memory operand"),
    }
}

/// Reads `width` from `source` into the whole of `dest`, which has type `ty`.
pub(super) fn extending_load<R>(width: Width, ty: Ty, dest: R, source: Place<R>) -> Inst<R> {
    let whole = size(ty.width());
    // Writing the low half of a register clears the upper half.
    let (op, size) = match (width, ty) {
        (Width::U8, _) => (Extend::ZeroByte, Size::Long),
        (Width::U16, _) => (Extend::ZeroWord, Size::Long),
        (Width::I8, _) => (Extend::SignByte, whole),
        (Width::I16, _) => (Extend::SignWord, whole),
        (Width::I32, Ty::I64) => (Extend::SignLong, whole),
        (Width::I32 | Width::U32, _) => return Inst::Load { size: Size::Long, dest, source },
        (Width::I64, _) => return Inst::Load { size: whole, dest, source },
        (Width::V128 | Width::V256 | Width::V512, _) => {
            return vector_move(width.bytes(), Place::Reg(dest), source);
        }
        (Width::F32 | Width::F64, _) => {
            return Inst::FloatLoad { precision: precision(width), dest, source };
        }
    };
    Inst::Extend { op, size, dest, source }
}

/// Zeroes an integer register, and changes the flags.
pub(super) fn clear<R: Copy>(reg: R) -> Inst<R> {
    Inst::Alu { op: Alu::Xor, size: Size::Long, dest: reg, source: reg.into() }
}

/// Zeroes all of an integer register but its low byte.
pub(super) fn keep_low_byte<R: Copy>(reg: R) -> Inst<R> {
    extending_load(Width::U8, Ty::I32, reg, reg.into())
}
