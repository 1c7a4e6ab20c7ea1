//! Instruction selection for the unary operators, most of which are conversions.

use svc_ir::{BinOp, Cond, Op, Operand, Temp, Test, Ty, UnOp, Width};

use super::select::extending_template;
use super::{Selector, Special};

pub(super) const TWO_TO_THE_63: f32 = (1u64 << 63) as f32;

impl Selector<'_> {
    pub(super) fn unary(&mut self, dest: Temp, op: UnOp, value: Operand) {
        let ty = self.ty(dest);
        let sign = 1i64 << (ty.bits() - 1);
        // Those that keep the upper part of their destination would wait for it, so it is cleared
        // or tied.
        let template = match op {
            UnOp::Neg if ty.is_float() => return self.float_bits(dest, "xorps %1,%0", value, sign),
            UnOp::Abs => return self.float_bits(dest, "andps %1,%0", value, !sign),
            UnOp::Neg => return self.in_place(dest, "neg%z0 %0", value),
            UnOp::Not => return self.in_place(dest, "not%z0 %0", value),
            UnOp::ByteSwap => return self.in_place(dest, "bswap %0", value),
            UnOp::Sqrt => return self.in_place(dest, "sqrt%z0 %0,%0", value),
            UnOp::FloatToFloat => {
                let template = if ty == Ty::F64 { "cvtss2sd %0,%0" } else { "cvtsd2ss %0,%0" };
                let args = [self.def(dest), self.reg(value).tie()];
                return self.special(Special::Update(template), args);
            }
            UnOp::Popcount => return self.count_ones(dest, value),
            UnOp::Sext8 => return self.extend(dest, value, Width::I8),
            UnOp::Sext16 => return self.extend(dest, value, Width::I16),
            UnOp::Sext => return self.extend(dest, value, Width::I32),
            UnOp::Zext | UnOp::Trunc => return self.extend(dest, value, Width::U32),
            UnOp::UintToFloat => return self.unsigned_to_float(dest, value),
            UnOp::FloatToUint if ty == Ty::I64 => return self.float_to_unsigned(dest, value),
            UnOp::Bitcast => {
                let args = [self.def(dest), self.reg(value)];
                return self.text(if ty.bytes() == 4 { "movd %1,%0" } else { "movq %1,%0" }, args);
            }
            UnOp::Clz if ty == Ty::I32 => "bsrl %1,%0; xorl $31,%0",
            UnOp::Clz => "bsrq %1,%0; xorl $63,%k0",
            // Newer processors take this for the faster tzcnt.
            UnOp::Ctz => "rep bsf%z0 %1,%0",
            UnOp::IntToFloat => "xorps %0,%0; cvtsi2%z0%z1 %1,%0",
            UnOp::FloatToInt if self.ty(value) == Ty::F32 => "cvttss2si %1,%0",
            UnOp::FloatToInt => "cvttsd2si %1,%0",
            UnOp::FloatToUint if self.ty(value) == Ty::F32 => "cvttss2si %1,%q0; movl %0,%0",
            UnOp::FloatToUint => "cvttsd2si %1,%q0; movl %0,%0",
        };
        let args = [self.def(dest), self.reg_or_memory(value)];
        self.text(template, args);
    }

    /// Gives `dest` the low bytes of `value`, extended as a load of `width` would.
    pub(super) fn extend(&mut self, dest: Temp, value: Operand, width: Width) {
        let value = self.low_bytes(value, width.bytes());
        let (source, width) = match self.absorbable_load(value) {
            Some(load) if load.width.bytes() >= width.bytes() => (self.accessed(load), width),
            Some(load) if width.is_signed() || !load.width.is_signed() => {
                (self.accessed(load), load.width)
            }
            _ => (self.reg_or_slot(value), width),
        };
        self.text(extending_template(width, self.ty(dest)), [self.def(dest), source.sized(width)]);
    }

    /// The mask is in a register, since a memory operand would have to be 16 aligned bytes.
    fn float_bits(&mut self, dest: Temp, template: &'static str, value: Operand, mask: i64) {
        let mask = self.reg(Operand::from_bits(self.ty(dest), mask)).lasting();
        let args = [self.def(dest), self.initial(value), mask];
        self.special(Special::Update(template), args);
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
