//! Instruction selection for the binary operators.

use svc_codegen::{Effects, RegSet};
use svc_ir::{BinOp, Op, Operand, Temp, Ty, Width};

use super::address::{Sum, immediate};
use super::registers::{RAX, RCX, RDX};
use super::{Selector, Special};
use crate::instruction::{Arg, Kind};

/// The two-address instruction for `%0 op= %1`.
pub(super) fn update_template(op: BinOp, ty: Ty) -> &'static str {
    match op {
        BinOp::Add => "add%z0 %1,%0",
        BinOp::Sub => "sub%z0 %1,%0",
        BinOp::Mul if ty.is_float() => "mul%z0 %1,%0",
        BinOp::Mul => "imul%z0 %1,%0",
        BinOp::Div => "div%z0 %1,%0",
        BinOp::And => "and%z0 %1,%0",
        BinOp::Or => "or%z0 %1,%0",
        BinOp::Xor => "xor%z0 %1,%0",
        BinOp::Shl => "shl%z0 %b1,%0",
        BinOp::Shr => "sar%z0 %b1,%0",
        BinOp::UShr => "shr%z0 %b1,%0",
        BinOp::Rotl => "rol%z0 %b1,%0",
        BinOp::Rem | BinOp::UDiv | BinOp::URem | BinOp::MulHigh | BinOp::UMulHigh => {
            unreachable!("these use rdx:rax")
        }
    }
}

impl Selector<'_> {
    pub(super) fn arithmetic(
        &mut self,
        dest: Temp,
        op: BinOp,
        mut left: Operand,
        mut right: Operand,
    ) {
        // What can be an immediate or a memory operand goes to the right.
        let rank =
            |operand: Operand| (operand.as_temp().is_none(), self.whole_load(operand).is_some());
        if op.is_commutative() && rank(left) > rank(right) {
            (left, right) = (right, left);
        }
        match op {
            _ if self.ty(dest).is_float() => self.two_address(dest, op, left, right),
            BinOp::Add => self.add(dest, left, right),
            BinOp::Sub if let Some(negated) = immediate(right).and_then(i32::checked_neg) => {
                self.add(dest, left, Operand::from_bits(self.ty(dest), negated.into()));
            }
            BinOp::Sub if left.as_int() == Some(0) => self.in_place(dest, "neg%z0 %0", right),
            BinOp::Mul if let Some(factor) = immediate(right) => self.multiply(dest, left, factor),
            BinOp::And
                if let Some(mask) = right.as_uint().and_then(|mask| mask.try_into().ok()) =>
            {
                self.mask(dest, left, mask)
            }
            BinOp::Shl | BinOp::Shr | BinOp::UShr | BinOp::Rotl => {
                self.shift(dest, op, left, right)
            }
            BinOp::Div
            | BinOp::Rem
            | BinOp::UDiv
            | BinOp::URem
            | BinOp::MulHigh
            | BinOp::UMulHigh => {
                self.double_width(dest, op, left, right);
            }
            BinOp::Sub | BinOp::Mul | BinOp::And | BinOp::Or | BinOp::Xor => {
                self.two_address(dest, op, left, right)
            }
        }
    }

    fn two_address(&mut self, dest: Temp, op: BinOp, left: Operand, right: Operand) {
        let (first, second) = (self.initial(left), self.source(right));
        let second = if op.is_commutative() { second.tie() } else { second.lasting() };
        self.special(Special::Binary(op), [self.def(dest), first, second]);
    }

    /// The operand that a two-address instruction starts from.
    pub(super) fn initial(&mut self, operand: Operand) -> Arg {
        match immediate(operand) {
            Some(value) => Arg::immediate(value.into()),
            None => self.reg_or_slot(operand).tie(),
        }
    }

    /// An instruction that changes `%0`, which starts as `value`.
    pub(super) fn in_place(&mut self, dest: Temp, template: &'static str, value: Operand) {
        let args = [self.def(dest), self.initial(value)];
        self.special(Special::Update(template), args);
    }

    fn add(&mut self, dest: Temp, left: Operand, right: Operand) {
        let sum = self.sum(left, right, 0);
        let has_three_terms = sum.index.is_some_and(|(_, scale)| scale > 1 || sum.offset != 0);
        if (has_three_terms && self.whole_load(right).is_none())
            || matches!(sum.base, Some(Operand::Slot(..)))
        {
            self.load_address(dest, sum);
        } else {
            self.two_address(dest, BinOp::Add, left, right);
        }
    }

    fn load_address(&mut self, dest: Temp, sum: Sum) {
        let args = [self.def(dest), self.addressed(sum, Width::I64)];
        self.text("lea%z0 %1,%0", args);
    }

    fn multiply(&mut self, dest: Temp, value: Operand, factor: i32) {
        let shift = factor.trailing_zeros() % 32;
        match factor >> shift {
            1 => self.shift(dest, BinOp::Shl, value, Operand::I32(shift as i32)),
            odd @ (3 | 5 | 9) if shift == 0 => {
                self.load_address(
                    dest,
                    Sum { base: Some(value), index: Some((value, odd as u8 - 1)), offset: 0 },
                );
            }
            odd @ (3 | 5 | 9) => {
                let product = self.binary_constant(value, BinOp::Mul, odd.into());
                self.shift(dest, BinOp::Shl, product, Operand::I32(shift as i32));
            }
            _ => {
                let args =
                    [self.def(dest), self.reg_or_memory(value), Arg::immediate(factor.into())];
                self.text("imul%z0 %2,%1,%0", args);
            }
        }
    }

    /// A 32-bit instruction does, because it clears the upper half.
    fn mask(&mut self, dest: Temp, value: Operand, mask: u32) {
        match mask {
            0xff => self.extend(dest, value, Width::U8),
            0xffff => self.extend(dest, value, Width::U16),
            u32::MAX => self.extend(dest, value, Width::U32),
            _ => {
                let args =
                    [self.def(dest), self.initial(value), Arg::immediate((mask as i32).into())];
                self.special(Special::Binary(BinOp::And), args.map(|arg| arg.sized(Width::I32)));
            }
        }
    }

    fn shift(&mut self, dest: Temp, op: BinOp, value: Operand, count: Operand) {
        let count = match immediate(count) {
            Some(count) => Arg::immediate(i64::from(count) & i64::from(self.ty(dest).bits() - 1)),
            None => self.shift_count(count, self.ty(dest)),
        };
        let args = [self.def(dest), self.initial(value), count];
        self.special(Special::Binary(op), args);
    }

    /// The instruction masks its count itself.
    fn shift_count(&mut self, count: Operand, ty: Ty) -> Arg {
        let count = match self.sole_definition(count) {
            Some(&Op::Binary { op: BinOp::And, left, right: Operand::I32(mask), .. })
                if mask.trailing_ones() >= ty.bits().ilog2() =>
            {
                left
            }
            _ => count,
        };
        self.fixed(self.low_bytes(count, 1), RCX).lasting()
    }

    fn double_width(&mut self, dest: Temp, op: BinOp, left: Operand, right: Operand) {
        let template = match (op, self.ty(dest)) {
            (BinOp::MulHigh, _) => "imul%z0 %2",
            (BinOp::UMulHigh, _) => "mul%z0 %2",
            (BinOp::UDiv | BinOp::URem, _) => "xorl %%edx,%%edx; div%z0 %2",
            (_, Ty::I32) => "cltd; idivl %2",
            _ => "cqto; idivq %2",
        };
        let result = if matches!(op, BinOp::Div | BinOp::UDiv) { RAX } else { RDX };
        let args = [
            self.fixed_def(dest, result),
            self.fixed(left, RAX),
            self.reg_or_memory(right).lasting(),
        ];
        self.emit(Kind::Text(template.into()), args, Effects::clobbering(RegSet::of(&[RAX, RDX])));
    }
}
