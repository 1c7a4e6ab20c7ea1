//! Instruction selection for the unary operators, most of which are conversions.

use svc_ir::{BinOp, Cond, Feature, Op, Operand, Temp, Test, Ty, UnOp, Width};
use svc_isa::x86_64::{Alu, Count, Inst, Packed, Scalar, Size, Unary};

use super::Selector;
use super::forms::{extending_load, precision, size};
use crate::instruction::Virtual;

pub(super) const TWO_TO_THE_63: f32 = (1u64 << 63) as f32;

impl Selector<'_> {
    pub(super) fn unary(&mut self, dest: Temp, op: UnOp, value: Operand) {
        let (ty, from) = (self.ty(dest), self.ty(value));
        let (reg, size) = (Virtual::from(dest), size(ty.width()));
        let sign = 1i64 << (ty.bits() - 1);
        match op {
            UnOp::Neg if ty.is_float() => self.float_bits(dest, Packed::Xor, value, sign),
            UnOp::Abs => self.float_bits(dest, Packed::And, value, !sign),
            UnOp::Neg | UnOp::Not => {
                let op = if op == UnOp::Neg { Unary::Neg } else { Unary::Not };
                self.in_place(dest, value, Inst::Unary { op, size, dest: reg.into() });
            }
            UnOp::ByteSwap => self.in_place(dest, value, Inst::ByteSwap { size, reg }),
            // These keep the upper part of their destination, and so would wait for any other.
            UnOp::Sqrt | UnOp::FloatToFloat => {
                let op = if op == UnOp::Sqrt { Scalar::Sqrt } else { Scalar::Convert };
                let precision = precision(from.width());
                let inst = Inst::Scalar { op, precision, dest: reg, source: reg.into() };
                self.two_address(dest, from.width(), value, inst);
            }
            UnOp::Expose | UnOp::Restrict => unreachable!("copies were propagated"),
            UnOp::Popcount if !self.has(Feature::Popcnt) => self.count_ones(dest, value),
            UnOp::Popcount => self.count(dest, Count::Ones, value),
            UnOp::Clz if self.has(Feature::Lzcnt) => self.count(dest, Count::LeadingZeros, value),
            UnOp::Sext8 => self.extend(dest, value, Width::I8),
            UnOp::Sext16 => self.extend(dest, value, Width::I16),
            UnOp::Sext => self.extend(dest, value, Width::I32),
            UnOp::Zext | UnOp::Trunc => self.extend(dest, value, Width::U32),
            UnOp::Bitcast => {
                let source = self.reg(value);
                self.put(if ty.is_float() {
                    Inst::ToVector { size, dest: reg, source: source.into() }
                } else {
                    Inst::FromVector { size, dest: reg.into(), source }
                });
            }
            UnOp::Clz => {
                let (source, value) = (self.reg_or_memory(value), ty.bits() as i32 - 1);
                self.put_all(&[
                    Inst::Count { op: Count::ScanReverse, size, dest: reg, source },
                    Inst::AluImmediate { op: Alu::Xor, size: Size::Long, dest: reg.into(), value },
                ]);
            }
            UnOp::Ctz => self.count(dest, Count::TrailingZeros, value),
            UnOp::IntToFloat => self.signed_to_float(dest, value),
            UnOp::UintToFloat => self.unsigned_to_float(dest, value),
            UnOp::FloatToUint if ty == Ty::I64 => self.float_to_unsigned(dest, value),
            UnOp::FloatToInt => {
                let (precision, source) = (precision(from.width()), self.reg_or_memory(value));
                self.put(Inst::FloatToInteger { precision, size, dest: reg, source });
            }
            UnOp::FloatToUint => {
                let (precision, source) = (precision(from.width()), self.reg_or_memory(value));
                self.put_all(&[
                    Inst::FloatToInteger { precision, size: Size::Quad, dest: reg, source },
                    extending_load(Width::U32, ty, reg, reg.into()),
                ]);
            }
        }
    }

    fn count(&mut self, dest: Temp, op: Count, value: Operand) {
        let (size, source) = (size(self.ty(dest).width()), self.reg_or_memory(value));
        self.put(Inst::Count { op, size, dest: dest.into(), source });
    }

    /// Gives `dest` the low bytes of `value`, extended as a load of `width` would.
    pub(super) fn extend(&mut self, dest: Temp, value: Operand, width: Width) {
        let value = self.low_bytes(value, width.bytes());
        let (source, width) = match self.absorbable_load(value) {
            Some(load) if load.width.bytes() >= width.bytes() => {
                (self.accessed(load).into(), width)
            }
            Some(load) if width.is_signed() || !load.width.is_signed() => {
                (self.accessed(load).into(), load.width)
            }
            _ => (self.reg(value).into(), width),
        };
        self.put(extending_load(width, self.ty(dest), dest.into(), source));
    }

    fn float_bits(&mut self, dest: Temp, op: Packed, value: Operand, mask: i64) {
        let source = self.reg(Operand::from_bits(self.ty(dest), mask));
        self.in_place(dest, value, Inst::Packed { op, dest: dest.into(), source });
    }

    fn signed_to_float(&mut self, dest: Temp, value: Operand) {
        let (precision, size) = (precision(self.ty(dest).width()), size(self.ty(value).width()));
        let (dest, source) = (dest.into(), self.reg_or_memory(value));
        // The conversion keeps the upper part of its destination, and would wait for it.
        self.put_all(&[
            Inst::Packed { op: Packed::Xor, dest, source: dest },
            Inst::IntegerToFloat { precision, size, dest, source },
        ]);
    }

    fn unsigned_to_float(&mut self, dest: Temp, value: Operand) {
        let value = self.widened(value);
        if self.facts.bits(value) < 64 {
            return self.assign(dest, Op::Unary(UnOp::IntToFloat, value));
        }
        // Halving keeps the lost bit sticky, so that the rounding stays right.
        let half = self.binary_constant(value, BinOp::UShr, 1);
        let lost = self.binary_constant(value, BinOp::And, 1);
        let half = self.binary(half, BinOp::Or, lost);
        let is_huge = Test::new(value, Cond::Lt, Operand::I64(0));
        let signed = self.choose(is_huge, half, value);
        let converted = self.compute(self.ty(dest), Op::Unary(UnOp::IntToFloat, signed));
        let doubled = self.binary(converted, BinOp::Add, converted);
        self.assign(dest, Op::select(is_huge, doubled, converted));
    }

    /// A signed conversion that overflows gives exactly the top bit.
    fn float_to_unsigned(&mut self, dest: Temp, value: Operand) {
        let bias = if self.ty(value) == Ty::F32 {
            Operand::f32(TWO_TO_THE_63)
        } else {
            Operand::f64(TWO_TO_THE_63.into())
        };
        let lowered = self.binary(value, BinOp::Sub, bias);
        let [direct, low_bits] =
            [value, lowered].map(|float| self.compute(Ty::I64, Op::Unary(UnOp::FloatToInt, float)));
        let overflowed = self.binary_constant(direct, BinOp::Shr, 63);
        let low_bits = self.binary(low_bits, BinOp::And, overflowed);
        self.assign(dest, Op::binary(direct, BinOp::Or, low_bits));
    }
}
