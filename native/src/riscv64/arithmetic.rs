//! Instruction selection for the unary and binary operators.

use svc_ir::{BinOp, Op, Operand, Temp, Ty, UnOp};

use super::{Selector, fits};
use crate::instruction::Arg;

/// The instruction for `%0 = %1 op %2`, where `%2` may be an immediate.
fn template(op: BinOp, ty: Ty) -> &'static str {
    match op {
        BinOp::Add if ty.is_float() => "fadd.%f0 %0,%1,%2",
        BinOp::Sub if ty.is_float() => "fsub.%f0 %0,%1,%2",
        BinOp::Mul if ty.is_float() => "fmul.%f0 %0,%1,%2",
        BinOp::Div if ty.is_float() => "fdiv.%f0 %0,%1,%2",
        BinOp::Add => "add%i2%w0 %0,%1,%2",
        BinOp::Sub => "sub%w0 %0,%1,%2",
        BinOp::Mul => "mul%w0 %0,%1,%2",
        BinOp::Div => "div%w0 %0,%1,%2",
        BinOp::Rem => "rem%w0 %0,%1,%2",
        BinOp::UDiv => "divu%w0 %0,%1,%2",
        BinOp::URem => "remu%w0 %0,%1,%2",
        BinOp::And => "and%i2 %0,%1,%2",
        BinOp::Or => "or%i2 %0,%1,%2",
        BinOp::Xor => "xor%i2 %0,%1,%2",
        BinOp::Shl => "sll%i2%w0 %0,%1,%2",
        BinOp::Shr => "sra%i2%w0 %0,%1,%2",
        BinOp::UShr => "srl%i2%w0 %0,%1,%2",
        BinOp::MulHigh => "mulh %0,%1,%2",
        BinOp::UMulHigh => "mulhu %0,%1,%2",
        BinOp::Rotl => unreachable!("a rotation is two shifts"),
    }
}

impl Selector<'_> {
    pub(super) fn arithmetic(&mut self, dest: Temp, op: BinOp, left: Operand, right: Operand) {
        let ty = self.ty(dest);
        match (op, right.as_int()) {
            (_, None) if op.is_commutative() && left.as_int().is_some() => {
                self.arithmetic(dest, op, right, left)
            }
            (BinOp::Rotl, _) => self.rotate(dest, left, right),
            (BinOp::Sub, Some(term)) => {
                self.arithmetic(dest, BinOp::Add, left, Operand::from_bits(ty, term.wrapping_neg()))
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
                self.extract(dest, left, mask.count_ones(), 0)
            }
            (BinOp::Shl, Some(count @ 0..32))
                if let Some(&Op::Unary(UnOp::Zext, narrow)) = self.sole_definition(left)
                    && self.facts.bits(narrow) == 32 =>
            {
                self.extract(dest, narrow, 32, count as u32);
            }
            (_, Some(count)) if op.is_shift() => {
                self.instruction(dest, op, left, Arg::immediate(count & i64::from(ty.bits() - 1)))
            }
            (BinOp::Add | BinOp::And | BinOp::Or | BinOp::Xor, Some(number)) if fits(number) => {
                self.instruction(dest, op, left, Arg::immediate(number));
            }
            _ => {
                let right = self.source(self.significant(right, op, ty));
                self.instruction(dest, op, left, right);
            }
        }
    }

    /// The 32-bit forms of instructions ignore the upper halves, so their operands need no
    /// truncation.
    fn significant(&self, operand: Operand, op: BinOp, ty: Ty) -> Operand {
        let has_narrow_form = ty == Ty::I32 && !matches!(op, BinOp::And | BinOp::Or | BinOp::Xor);
        if has_narrow_form { self.low_bytes(operand, 4) } else { operand }
    }

    fn instruction(&mut self, dest: Temp, op: BinOp, left: Operand, right: Arg) {
        let ty = self.ty(dest);
        // On a non-negative `i32` the whole-register shift gives the same, and has a compressed
        // form.
        let is_plain = matches!(op, BinOp::Shr | BinOp::UShr)
            && right.is_immediate()
            && (op == BinOp::Shr || self.facts.bits(left) < 32);
        let ty = if is_plain { Ty::I64 } else { ty };
        let args =
            [self.def(dest).sized(ty.width()), self.source(self.significant(left, op, ty)), right];
        self.text(template(op, ty), args);
    }

    /// The low `bits` of a value, shifted left by `count`.
    fn extract(&mut self, dest: Temp, value: Operand, bits: u32, count: u32) {
        let [up, down] = [64 - bits, 64 - bits - count].map(|count| Arg::immediate(count.into()));
        let args = [self.def(dest), self.source(self.low_bytes(value, bits.div_ceil(8))), up, down];
        self.text("slli %0,%1,%2; srli %0,%0,%3", args);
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
        let template = match (op, ty) {
            (UnOp::Neg, Ty::F32 | Ty::F64) => "fneg.%f0 %0,%1",
            (UnOp::Neg, _) => "neg%w0 %0,%1",
            (UnOp::Not, _) => "not %0,%1",
            (UnOp::Abs, _) => "fabs.%f0 %0,%1",
            (UnOp::Sqrt, _) => "fsqrt.%f0 %0,%1",
            (UnOp::Sext8, _) => "slli %0,%1,56; srai %0,%0,56",
            (UnOp::Sext16, _) => "slli %0,%1,48; srai %0,%0,48",
            (UnOp::Sext | UnOp::Trunc, _) => "sext.w %0,%1",
            (UnOp::Zext, _) => return self.extract(dest, value, 32, 0),
            (UnOp::IntToFloat | UnOp::FloatToFloat, _) => "fcvt.%f0.%f1 %0,%1",
            (UnOp::UintToFloat, _) => "fcvt.%f0.%f1u %0,%1",
            (UnOp::FloatToInt, _) => "fcvt.%f0.%f1 %0,%1,rtz",
            (UnOp::FloatToUint, _) => "fcvt.%f0u.%f1 %0,%1,rtz",
            (UnOp::Bitcast, Ty::F32 | Ty::F64) => "fmv.%s0.x %0,%1",
            (UnOp::Bitcast, _) => "fmv.x.%s0 %0,%1",
            (UnOp::Popcount, _) => return self.count_ones(dest, value),
            (UnOp::ByteSwap, Ty::I32) => return self.call_helper(dest, "__bswapsi2", value),
            (UnOp::ByteSwap, _) => return self.call_helper(dest, "__bswapdi2", value),
            (UnOp::Ctz, _) => return self.call_helper(dest, "__ctzdi2", value),
            (UnOp::Clz, _) => {
                let wide = self.widened(value);
                let top =
                    if from == Ty::I32 { self.binary_constant(wide, BinOp::Shl, 32) } else { wide };
                return self.call_helper(dest, "__clzdi2", top);
            }
        };
        let args = [self.def(dest), self.source(value)];
        self.text(template, args);
    }

    fn call_helper(&mut self, dest: Temp, name: &'static str, value: Operand) {
        self.call_runtime(Some(dest), name, &[self.scalar(value)], None);
    }
}
