//! Instruction selection for the binary operators.

use svc_ir::{BinOp, Feature, Op, Operand, Temp, Ty, UnOp, Width};
use svc_isa::Place;
use svc_isa::x86_64::simd::{Length, Simd, SimdOp};
use svc_isa::x86_64::{Alu, Inst, RCX, Scalar, Shift, Size};

use super::address::{Sum, immediate};
use super::forms::{Source, alu, alu_op, precision, shift_op, size};
use super::{Constraints, Selector, Special};
use crate::instruction::{Listed, Virtual};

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
        let ty = self.ty(dest);
        match op {
            _ if ty.is_float() => self.float_arithmetic(dest, op, left, right),
            _ if self.both_halves(dest, op, left, right) => {}
            BinOp::Add | BinOp::Sub if self.with_carry(dest, op, left, right) => {}
            BinOp::Add if self.with_carry(dest, op, right, left) => {}
            BinOp::Add => self.add(dest, left, right),
            BinOp::Sub if let Some(negated) = immediate(right).and_then(i32::checked_neg) => {
                self.add(dest, left, Operand::from_bits(ty, negated.into()));
            }
            BinOp::Sub if left.as_int() == Some(0) => self.unary(dest, UnOp::Neg, right),
            BinOp::Mul if let Some(factor) = immediate(right) => self.multiply(dest, left, factor),
            BinOp::Mul => {
                let (size, source) = (size(ty.width()), self.reg_or_memory(right));
                self.in_place(dest, left, Inst::Multiply { size, dest: dest.into(), source });
            }
            BinOp::And if let Some(mask) = right.as_uint().and_then(|it| it.try_into().ok()) => {
                self.mask(dest, left, mask);
            }
            BinOp::And
                if self.has(Feature::Bmi)
                    && let Some(operands) = self.inverted_first(left, right) =>
            {
                self.instruction(dest, by_width(ty, [SimdOp::Andnl, SimdOp::Andnq]), &operands);
            }
            _ if let Some(op) = alu_op(op) => self.alu(dest, op, left, right),
            _ if let Some(op) = shift_op(op) => self.shift(dest, op, left, right),
            _ => self.double_width(&[(dest, op)], left, right),
        }
    }

    /// Selects an instruction that changes `dest`, which starts as `value`.
    pub(super) fn in_place(&mut self, dest: Temp, value: Operand, inst: Inst<Virtual>) {
        self.two_address(dest, self.ty(dest).width(), value, inst);
    }

    /// The same, where only `width` of the value matters.
    pub(super) fn two_address(
        &mut self,
        dest: Temp,
        width: Width,
        value: Operand,
        inst: Inst<Virtual>,
    ) {
        let mut constraints = Constraints::new();
        constraints.result(dest);
        self.two_address_with(constraints, width, value, inst);
    }

    /// `constraints` has the result already.
    pub(super) fn two_address_with(
        &mut self,
        mut constraints: Constraints,
        width: Width,
        value: Operand,
        mut inst: Inst<Virtual>,
    ) {
        let commutes = inst.commutative_source().is_some();
        let initial = match immediate(value) {
            Some(number) if !commutes => Source::Immediate(number),
            _ => Source::Place(constraints.tied(self.reg(value))),
        };
        let inst = constraints.after_copy(inst);
        self.special(Special::TwoAddress { width, initial, inst }, constraints);
    }

    fn float_arithmetic(&mut self, dest: Temp, op: BinOp, left: Operand, right: Operand) {
        let op = match op {
            BinOp::Add => Scalar::Add,
            BinOp::Sub => Scalar::Sub,
            BinOp::Mul => Scalar::Mul,
            _ => Scalar::Div,
        };
        let precision = precision(self.ty(dest).width());
        if self.has(Feature::Avx) {
            return self.instruction(dest, op.as_simd(precision), &[left, right]);
        }
        let source = self.reg_or_memory(right);
        self.in_place(dest, left, Inst::Scalar { op, precision, dest: dest.into(), source });
    }

    fn alu(&mut self, dest: Temp, op: Alu, left: Operand, right: Operand) {
        let inst =
            alu(op, size(self.ty(dest).width()), Place::Reg(dest.into()), self.source(right));
        self.in_place(dest, left, inst);
    }

    fn add(&mut self, dest: Temp, left: Operand, right: Operand) {
        let sum = self.sum(left, right, 0);
        let has_three_terms = sum.index.is_some_and(|(_, scale)| scale > 1 || sum.offset != 0);
        let is_in_frame = matches!(sum.base, Some(Operand::Slot(..)));
        if is_in_frame || (has_three_terms && self.whole_load(right).is_none()) {
            self.load_address(dest, sum);
        } else {
            self.alu(dest, Alu::Add, left, right);
        }
    }

    fn load_address(&mut self, dest: Temp, sum: Sum) {
        let (size, address) = (size(self.ty(dest).width()), self.addressed(sum));
        self.put(Inst::LoadAddress { size, dest: dest.into(), address });
    }

    fn multiply(&mut self, dest: Temp, value: Operand, factor: i32) {
        let shift = factor.trailing_zeros() % 32;
        match factor >> shift {
            1 => self.shift(dest, Shift::Shl, value, Operand::I32(shift as i32)),
            odd @ (3 | 5 | 9) if shift == 0 => {
                let index = Some((value, odd as u8 - 1));
                self.load_address(dest, Sum { base: Some(value), index, offset: 0 });
            }
            odd @ (3 | 5 | 9) if !self.is_small() => {
                let product = self.binary_constant(value, BinOp::Mul, odd.into());
                self.shift(dest, Shift::Shl, product, Operand::I32(shift as i32));
            }
            _ => {
                let (size, source) = (size(self.ty(dest).width()), self.reg_or_memory(value));
                self.put(Inst::MultiplyImmediate {
                    size,
                    dest: dest.into(),
                    source,
                    value: factor,
                });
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
                let mask = Source::Immediate(mask as i32);
                let inst = alu(Alu::And, Size::Long, Place::Reg(dest.into()), mask);
                self.two_address(dest, Width::I32, value, inst);
            }
        }
    }

    fn shift(&mut self, dest: Temp, op: Shift, value: Operand, count: Operand) {
        let ty = self.ty(dest);
        let constant = immediate(count).map(|count| (count as u32 % ty.bits()) as u8);
        if self.has(Feature::Bmi2) && self.shift_apart(dest, op, value, count, constant) {
            return;
        }
        let mut constraints = Constraints::new();
        constraints.result(dest);
        if constant.is_none() {
            let count = self.unmasked(count, ty);
            constraints.fixed_input(self.reg(count), RCX);
        }
        let place = Place::Reg(dest.into());
        let inst = Inst::Shift { op, size: size(ty.width()), dest: place, count: constant };
        self.two_address_with(constraints, ty.width(), value, inst);
    }

    /// The operands of an `&` of which one is `~x`, with `x` first.
    fn inverted_first(&self, left: Operand, right: Operand) -> Option<[Operand; 2]> {
        [(left, right), (right, left)].into_iter().find_map(|(one, other)| {
            match self.sole_definition(one)? {
                &Op::Unary(UnOp::Not, inverted) => Some([inverted, other]),
                _ => None,
            }
        })
    }

    /// Selects a shift of BMI2, which keeps its operand and needs no `cl`, and tells whether one suits.
    fn shift_apart(
        &mut self,
        dest: Temp,
        op: Shift,
        value: Operand,
        count: Operand,
        constant: Option<u8>,
    ) -> bool {
        let ty = self.ty(dest);
        let ops = match (op, constant) {
            (Shift::Rol, Some(count)) => {
                let back = Operand::I32(((ty.bits() - u32::from(count)) % ty.bits()) as i32);
                self.instruction(
                    dest,
                    by_width(ty, [SimdOp::Rorxl, SimdOp::Rorxq]),
                    &[value, back],
                );
                return true;
            }
            (Shift::Rol, None) | (_, Some(_)) => return false,
            (Shift::Shl, None) => [SimdOp::Shlxl, SimdOp::Shlxq],
            (Shift::Shr, None) => [SimdOp::Shrxl, SimdOp::Shrxq],
            (Shift::Sar, None) => [SimdOp::Sarxl, SimdOp::Sarxq],
        };
        let count = self.unmasked(count, ty);
        let (extra, place) = (Some(self.reg(count)), self.reg_or_memory(value));
        self.put(Inst::Simd(Simd {
            extra,
            ..Simd::new(by_width(ty, ops), Length::X, dest.into(), place)
        }));
        true
    }

    /// A shift masks its count itself.
    fn unmasked(&self, count: Operand, ty: Ty) -> Operand {
        match self.sole_definition(count) {
            Some(&Op::Binary { op: BinOp::And, left, right: Operand::I32(mask), .. })
                if mask.trailing_ones() >= ty.bits().ilog2() =>
            {
                self.low_bytes(left, 1)
            }
            _ => self.low_bytes(count, 1),
        }
    }
}

impl Constraints {
    /// Lists the operands of an instruction that changes the result, once that has its first value.
    pub(super) fn after_copy(&mut self, mut inst: Inst<Virtual>) -> Inst<Listed> {
        // If the other operand ends up in the result's register, the two can only change places.
        if inst.commutative_source().is_none() {
            self.begin_writing();
        }
        let mut inst = self.inst(inst);
        if let Some(&mut other) = inst.commutative_source() {
            self.tie(other);
        }
        inst
    }
}

fn by_width(ty: Ty, [long, quad]: [SimdOp; 2]) -> SimdOp {
    if ty == Ty::I64 { quad } else { long }
}
