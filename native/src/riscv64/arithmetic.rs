//! Instruction selection for the unary and binary operators.

use svc_ir::{BinOp, Op, Operand, Temp, Ty, UnOp};
use svc_isa::riscv64::{Binary, Immediate, Inst, Unary, ZERO, fits};

use super::Selector;
use crate::instruction::Virtual;

/// The operation on two registers of this type.
fn on_registers(op: BinOp, ty: Ty) -> Binary {
    let (narrow, wide) = match op {
        BinOp::Add if ty.is_float() => (Binary::AddSingle, Binary::AddDouble),
        BinOp::Sub if ty.is_float() => (Binary::SubSingle, Binary::SubDouble),
        BinOp::Mul if ty.is_float() => (Binary::MulSingle, Binary::MulDouble),
        BinOp::Div if ty.is_float() => (Binary::DivSingle, Binary::DivDouble),
        BinOp::Add => (Binary::Add32, Binary::Add),
        BinOp::Sub => (Binary::Sub32, Binary::Sub),
        BinOp::Mul => (Binary::Mul32, Binary::Mul),
        BinOp::Div => (Binary::Div32, Binary::Div),
        BinOp::Rem => (Binary::Rem32, Binary::Rem),
        BinOp::UDiv => (Binary::DivUnsigned32, Binary::DivUnsigned),
        BinOp::URem => (Binary::RemUnsigned32, Binary::RemUnsigned),
        BinOp::Shl => (Binary::ShiftLeft32, Binary::ShiftLeft),
        BinOp::Shr => (Binary::ShiftRightSigned32, Binary::ShiftRightSigned),
        BinOp::UShr => (Binary::ShiftRight32, Binary::ShiftRight),
        BinOp::And => return Binary::And,
        BinOp::Or => return Binary::Or,
        BinOp::Xor => return Binary::Xor,
        BinOp::MulHigh => return Binary::MulHigh,
        BinOp::UMulHigh => return Binary::MulHighUnsigned,
        BinOp::Rotl => unreachable!("a rotation is two shifts"),
    };
    by_size(ty, narrow, wide)
}

/// The operation on a register of this type and an immediate.
fn on_immediate(op: BinOp, ty: Ty) -> Immediate {
    match op {
        BinOp::Add => by_size(ty, Immediate::Add32, Immediate::Add),
        BinOp::Shl => by_size(ty, Immediate::ShiftLeft32, Immediate::ShiftLeft),
        BinOp::Shr => by_size(ty, Immediate::ShiftRightSigned32, Immediate::ShiftRightSigned),
        BinOp::UShr => by_size(ty, Immediate::ShiftRight32, Immediate::ShiftRight),
        BinOp::And => Immediate::And,
        BinOp::Or => Immediate::Or,
        BinOp::Xor => Immediate::Xor,
        _ => unreachable!("no other operation takes an immediate"),
    }
}

fn by_size<T>(ty: Ty, of_four_bytes: T, of_eight: T) -> T {
    if ty.bytes() == 4 { of_four_bytes } else { of_eight }
}

/// The instruction for a unary operator that needs only one.
fn one_instruction(
    op: UnOp,
    (from, source): (Ty, Virtual),
    (ty, dest): (Ty, Virtual),
) -> Inst<Virtual> {
    let binary = |op, left| Inst::Binary { op, dest, left, right: source };
    match op {
        UnOp::Neg if ty.is_float() => {
            binary(by_size(ty, Binary::NegatedSignSingle, Binary::NegatedSignDouble), source)
        }
        UnOp::Neg => binary(on_registers(BinOp::Sub, ty), Virtual::Real(ZERO)),
        UnOp::Abs => binary(by_size(ty, Binary::XoredSignSingle, Binary::XoredSignDouble), source),
        UnOp::Not => Inst::Immediate { op: Immediate::Xor, dest, source, value: -1 },
        UnOp::Sext | UnOp::Trunc => {
            Inst::Immediate { op: Immediate::Add32, dest, source, value: 0 }
        }
        _ => Inst::Unary { op: conversion(op, from, ty), dest, source },
    }
}

/// The operation for a conversion or a square root.
fn conversion(op: UnOp, from: Ty, to: Ty) -> Unary {
    // Each table is indexed by the sizes of the source and then of the result.
    let [from_narrow, from_wide] = match op {
        UnOp::Sqrt => return by_size(to, Unary::SqrtSingle, Unary::SqrtDouble),
        UnOp::FloatToFloat => return by_size(to, Unary::DoubleToSingle, Unary::SingleToDouble),
        UnOp::Bitcast if to.is_float() => {
            return by_size(to, Unary::BitsToSingle, Unary::BitsToDouble);
        }
        UnOp::Bitcast => return by_size(to, Unary::SingleToBits, Unary::DoubleToBits),
        UnOp::IntToFloat => {
            [[Unary::I32ToSingle, Unary::I32ToDouble], [Unary::I64ToSingle, Unary::I64ToDouble]]
        }
        UnOp::UintToFloat => {
            [[Unary::U32ToSingle, Unary::U32ToDouble], [Unary::U64ToSingle, Unary::U64ToDouble]]
        }
        UnOp::FloatToInt => {
            [[Unary::SingleToI32, Unary::SingleToI64], [Unary::DoubleToI32, Unary::DoubleToI64]]
        }
        UnOp::FloatToUint => {
            [[Unary::SingleToU32, Unary::SingleToU64], [Unary::DoubleToU32, Unary::DoubleToU64]]
        }
        _ => unreachable!("it is no conversion"),
    };
    let [to_narrow, to_wide] = by_size(from, from_narrow, from_wide);
    by_size(to, to_narrow, to_wide)
}

impl Selector<'_> {
    pub(super) fn arithmetic(&mut self, dest: Temp, op: BinOp, left: Operand, right: Operand) {
        let ty = self.ty(dest);
        match (op, right.as_int()) {
            (_, None) if op.is_commutative() && left.as_int().is_some() => {
                self.arithmetic(dest, op, right, left);
            }
            (BinOp::Rotl, _) => self.rotate(dest, left, right),
            (BinOp::Sub, Some(term)) => {
                self.arithmetic(
                    dest,
                    BinOp::Add,
                    left,
                    Operand::from_bits(ty, term.wrapping_neg()),
                );
            }
            (BinOp::Mul, Some(factor)) if factor.count_ones() == 1 => {
                self.arithmetic(
                    dest,
                    BinOp::Shl,
                    left,
                    Operand::I32(factor.trailing_zeros() as i32),
                );
            }
            (BinOp::And, Some(mask @ 2048..)) if mask & mask.wrapping_add(1) == 0 => {
                self.extract(dest, left, mask.count_ones(), 0);
            }
            (BinOp::Shl, Some(count @ 0..32))
                if let Some(&Op::Unary(UnOp::Zext, narrow)) = self.sole_definition(left)
                    && self.facts.bits(narrow) == 32 =>
            {
                self.extract(dest, narrow, 32, count as u32);
            }
            (_, Some(count)) if op.is_shift() => {
                self.with_immediate(dest, op, left, count & i64::from(ty.bits() - 1));
            }
            (BinOp::Add | BinOp::And | BinOp::Or | BinOp::Xor, Some(number)) if fits(number) => {
                self.with_immediate(dest, op, left, number);
            }
            _ => {
                let right = self.source(self.significant(right, op, ty));
                let left = self.source(self.significant(left, op, ty));
                self.put(Inst::Binary { op: on_registers(op, ty), dest: dest.into(), left, right });
            }
        }
    }

    /// The 32-bit forms of instructions ignore the upper halves, so their operands need no
    /// truncation.
    fn significant(&self, operand: Operand, op: BinOp, ty: Ty) -> Operand {
        let has_narrow_form = ty == Ty::I32 && !matches!(op, BinOp::And | BinOp::Or | BinOp::Xor);
        if has_narrow_form { self.low_bytes(operand, 4) } else { operand }
    }

    fn with_immediate(&mut self, dest: Temp, op: BinOp, left: Operand, value: i64) {
        // On an `i32` that is extended by its sign, these shifts of the whole register give the
        // same, and have compressed forms.
        let is_plain = op == BinOp::Shr || (op == BinOp::UShr && self.facts.bits(left) < 32);
        let ty = if is_plain { Ty::I64 } else { self.ty(dest) };
        let (source, value) = (self.source(self.significant(left, op, ty)), value as i32);
        self.put(Inst::Immediate { op: on_immediate(op, ty), dest: dest.into(), source, value });
    }

    /// Gives `dest` the low `bits` of a value, shifted left by `count`.
    fn extract(&mut self, dest: Temp, value: Operand, bits: u32, count: u32) {
        let source = self.source(self.low_bytes(value, bits.div_ceil(8)));
        self.shift_twice(dest, source, 64 - bits, (Immediate::ShiftRight, 64 - bits - count));
    }

    fn shift_twice(&mut self, dest: Temp, source: Virtual, up: u32, down: (Immediate, u32)) {
        let dest = dest.into();
        self.put_all(&[
            Inst::Immediate { op: Immediate::ShiftLeft, dest, source, value: up as i32 },
            Inst::Immediate { op: down.0, dest, source: dest, value: down.1 as i32 },
        ]);
    }

    fn rotate(&mut self, dest: Temp, value: Operand, count: Operand) {
        let back = match count {
            Operand::I32(count) => Operand::I32(count.wrapping_neg()),
            _ => self.compute(Ty::I32, Op::Unary(UnOp::Neg, count)),
        };
        let (high, low) =
            (self.binary(value, BinOp::Shl, count), self.binary(value, BinOp::UShr, back));
        self.assign(dest, Op::binary(high, BinOp::Or, low));
    }

    pub(super) fn unary(&mut self, dest: Temp, op: UnOp, value: Operand) {
        let (ty, from) = (self.ty(dest), self.ty(value));
        match op {
            UnOp::Sext8 | UnOp::Sext16 => {
                let (source, count) = (self.source(value), if op == UnOp::Sext8 { 56 } else { 48 });
                self.shift_twice(dest, source, count, (Immediate::ShiftRightSigned, count));
            }
            UnOp::Zext => self.extract(dest, value, 32, 0),
            UnOp::Popcount => self.count_ones(dest, value),
            UnOp::ByteSwap => {
                self.call_helper(dest, by_size(ty, "__bswapsi2", "__bswapdi2"), value);
            }
            UnOp::Ctz => self.call_helper(dest, "__ctzdi2", value),
            UnOp::Clz => {
                let wide = self.widened(value);
                let top =
                    if from == Ty::I32 { self.binary_constant(wide, BinOp::Shl, 32) } else { wide };
                self.call_helper(dest, "__clzdi2", top);
            }
            _ => {
                let source = self.source(value);
                self.put(one_instruction(op, (from, source), (ty, dest.into())));
            }
        }
    }

    fn call_helper(&mut self, dest: Temp, name: &str, value: Operand) {
        self.call_runtime(Some(dest), name, &[self.scalar(value)], None);
    }
}
