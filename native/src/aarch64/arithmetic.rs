//! Instruction selection for the unary and binary operators.

use svc_ir::{BinOp, Op, Operand, Temp, Ty, UnOp};
use svc_isa::aarch64::{
    Alu, Binary, Bitfield, Convert, Extend, Inst, Multiply, Shift, Size, Unary, is_bit_mask,
};

use super::Selector;
use super::select::{NOTHING, size_of};
use crate::instruction::Virtual;

impl Selector<'_> {
    pub(super) fn arithmetic(&mut self, dest: Temp, op: BinOp, left: Operand, right: Operand) {
        if op.is_commutative() && left.as_int().is_some() && right.as_int().is_none() {
            return self.arithmetic(dest, op, right, left);
        }
        let (ty, reg) = (self.ty(dest), Virtual::from(dest));
        let inst = match op {
            BinOp::Add if ty.is_float() => self.on_registers(Binary::FloatAdd, dest, left, right),
            BinOp::Sub if ty.is_float() => self.on_registers(Binary::FloatSub, dest, left, right),
            BinOp::Mul if ty.is_float() => self.on_registers(Binary::FloatMul, dest, left, right),
            BinOp::Div if ty.is_float() => self.on_registers(Binary::FloatDiv, dest, left, right),
            BinOp::Add | BinOp::Sub => self.sum(dest, op == BinOp::Sub, left, right),
            BinOp::And => match self.field(dest, left, right) {
                Some(inst) => inst,
                None => self.logical(Alu::And, reg, left, right),
            },
            BinOp::Or => self.logical(Alu::Or, reg, left, right),
            BinOp::Xor => self.logical(Alu::Xor, reg, left, right),
            BinOp::Mul => self.product(dest, left, right),
            BinOp::Div => self.on_registers(Binary::Div, dest, left, right),
            BinOp::UDiv => self.on_registers(Binary::DivUnsigned, dest, left, right),
            BinOp::MulHigh => self.on_registers(Binary::MulHigh, dest, left, right),
            BinOp::UMulHigh => self.on_registers(Binary::MulHighUnsigned, dest, left, right),
            BinOp::Rem | BinOp::URem => {
                let quotient = self.binary(
                    left,
                    if op == BinOp::Rem { BinOp::Div } else { BinOp::UDiv },
                    right,
                );
                self.multiply(dest, true, [quotient, right], left)
            }
            BinOp::Shl | BinOp::Shr | BinOp::UShr | BinOp::Rotl => {
                self.shift(dest, op, left, right)
            }
        };
        self.put(inst);
    }

    fn on_registers(
        &mut self,
        op: Binary,
        dest: Temp,
        left: Operand,
        right: Operand,
    ) -> Inst<Virtual> {
        let (size, left, right) = (size_of(self.ty(dest)), self.source(left), self.source(right));
        Inst::Binary { op, size, dest: dest.into(), left, right }
    }

    fn sum(&mut self, dest: Temp, subtracts: bool, left: Operand, right: Operand) -> Inst<Virtual> {
        let size = size_of(self.ty(dest));
        if let Some(term) = right.as_int() {
            let term = if subtracts { term.wrapping_neg() } else { term };
            let source = self.reg(left);
            if let Some(inst) = Inst::add(size, dest.into(), source, term) {
                return inst;
            }
        }
        if let Some(factors) = self.factors(right) {
            return self.multiply(dest, subtracts, factors, left);
        }
        if !subtracts && let Some(factors) = self.factors(left) {
            return self.multiply(dest, false, factors, right);
        }
        if !subtracts && self.can_absorb(left) && !self.can_absorb(right) {
            return self.alu(Alu::Add, dest.into(), right, left);
        }
        self.alu(if subtracts { Alu::Sub } else { Alu::Add }, dest.into(), left, right)
    }

    /// Whether an addition can compute this as its last operand.
    pub(super) fn can_absorb(&self, operand: Operand) -> bool {
        self.shifted(operand).is_some_and(|(_, shift, _)| shift != Shift::Rotate)
            || self.extended(operand).is_some()
    }

    /// An operation on two registers, which also shifts or extends the right one if it can.
    pub(super) fn alu(
        &mut self,
        op: Alu,
        dest: Virtual,
        left: Operand,
        right: Operand,
    ) -> Inst<Virtual> {
        let size = size_of(self.ty(left));
        if !op.is_logical()
            && let Some((narrow, extend, count)) = self.extended(right)
        {
            return Inst::Extended {
                op,
                size,
                dest,
                left: self.reg(left),
                right: self.reg(narrow),
                extend,
                count,
            };
        }
        let shifted =
            self.shifted(right).filter(|&(_, shift, _)| op.is_logical() || shift != Shift::Rotate);
        let (right, shift, count) = shifted.unwrap_or((right, Shift::Left, 0));
        Inst::Shifted {
            op,
            size,
            dest,
            left: self.source(left),
            right: self.source(right),
            shift,
            count,
        }
    }

    pub(super) fn logical(
        &mut self,
        op: Alu,
        dest: Virtual,
        left: Operand,
        right: Operand,
    ) -> Inst<Virtual> {
        let size = size_of(self.ty(left));
        if let Some(value) = right.as_uint().filter(|&value| is_bit_mask(size, value)) {
            return Inst::Mask { op, size, dest, source: self.source(left), value };
        }
        let inverting = match op {
            Alu::And => Some(Alu::AndNot),
            Alu::Or => Some(Alu::OrNot),
            Alu::Xor => Some(Alu::XorNot),
            _ => None,
        };
        for (plain, other) in [(left, right), (right, left)] {
            if let (Some(op), Some(&Op::Unary(UnOp::Not, inverted))) =
                (inverting, self.definition(other))
            {
                return self.alu(op, dest, plain, inverted);
            }
        }
        if self.shifted(right).is_none() && self.shifted(left).is_some() {
            return self.alu(op, dest, right, left);
        }
        self.alu(op, dest, left, right)
    }

    /// One instruction for a shift and a mask, if they move a run of bits.
    fn field(&mut self, dest: Temp, shifted: Operand, mask: Operand) -> Option<Inst<Virtual>> {
        let (size, mask) = (size_of(self.ty(dest)), mask.as_uint()?);
        let (value, shift, count) =
            self.shifted(self.low_bytes(shifted, size.bits() as u32 / 8))?;
        let whole = size_of(self.ty(value));
        let run = if shift == Shift::Left { mask >> count } else { mask };
        let length = run.trailing_ones() as u8;
        let fits = count + length <= if shift == Shift::Left { size } else { whole }.bits();
        if length == 0 || run.count_ones() != run.trailing_ones() || !fits {
            return None;
        }
        let (size, rotation, top) = match shift {
            Shift::Left => (size, count.wrapping_neg() % size.bits(), length - 1),
            _ => (whole, count, count + length - 1),
        };
        Some(Inst::Bitfield {
            op: Bitfield::Unsigned,
            size,
            dest: dest.into(),
            source: self.source(value),
            rotation,
            top,
        })
    }

    /// The factors of a product that has no other use, unless a shift does as well.
    fn factors(&self, operand: Operand) -> Option<[Operand; 2]> {
        match *self.sole_definition(operand)? {
            Op::Binary { op: BinOp::Mul, left, right, .. } if self.shifted(operand).is_none() => {
                Some([left, right])
            }
            _ => None,
        }
    }

    fn product(&mut self, dest: Temp, left: Operand, right: Operand) -> Inst<Virtual> {
        let size = size_of(self.ty(dest));
        match right.as_uint() {
            Some(factor) if factor.is_power_of_two() => {
                self.shift(dest, BinOp::Shl, left, Operand::I32(factor.ilog2() as i32))
            }
            Some(factor @ 3..)
                if (factor - 1).is_power_of_two() && self.extension(left).is_none() =>
            {
                let (value, count) = (self.source(left), factor.ilog2() as u8);
                Inst::Shifted {
                    op: Alu::Add,
                    size,
                    dest: dest.into(),
                    left: value,
                    right: value,
                    shift: Shift::Left,
                    count,
                }
            }
            _ => self.multiply(dest, false, [left, right], Operand::I64(0)),
        }
    }

    fn multiply(
        &mut self,
        dest: Temp,
        subtracts: bool,
        factors: [Operand; 2],
        addend: Operand,
    ) -> Inst<Virtual> {
        let size = size_of(self.ty(dest));
        let narrow = |wanted: Extend| {
            let [left, right] = factors.map(|factor| match (factor, self.extension(factor)) {
                (Operand::I64(0..=0x7fff_ffff), _) => Some(factor),
                (_, Some((narrow, extend))) if extend == wanted && size == Size::Double => {
                    Some(narrow)
                }
                _ => None,
            });
            Some([left?, right?])
        };
        let (ops, [left, right]) = match (narrow(Extend::I32), narrow(Extend::U32)) {
            (Some(narrow), _) => ([Multiply::AddSigned, Multiply::SubSigned], narrow),
            (_, Some(narrow)) => ([Multiply::AddUnsigned, Multiply::SubUnsigned], narrow),
            _ => ([Multiply::Add, Multiply::Sub], factors),
        };
        let (left, right, addend) = (self.source(left), self.source(right), self.source(addend));
        Inst::Multiply {
            op: ops[usize::from(subtracts)],
            size,
            dest: dest.into(),
            left,
            right,
            addend,
        }
    }

    fn shift(
        &mut self,
        dest: Temp,
        op: BinOp,
        value: Operand,
        mut count: Operand,
    ) -> Inst<Virtual> {
        let size = size_of(self.ty(dest));
        let (shift, by_register) = match op {
            BinOp::Shl => (Shift::Left, Binary::ShiftLeft),
            BinOp::UShr => (Shift::Right, Binary::ShiftRight),
            BinOp::Shr => (Shift::RightSigned, Binary::ShiftRightSigned),
            _ => (Shift::Rotate, Binary::Rotate),
        };
        if let Some(count) = count.as_int() {
            let count = if shift == Shift::Rotate { count.wrapping_neg() } else { count };
            return self.shift_by(dest, shift, value, count as u8 % size.bits());
        }
        // The instruction looks only at the count's low bits.
        if let Some(&Op::Binary { op: BinOp::And, left, right, .. }) = self.sole_definition(count)
            && right.as_int().is_some_and(|mask| mask.trailing_ones() >= size.bits().ilog2())
        {
            count = left;
        }
        if shift == Shift::Rotate {
            count = match self.sole_definition(count) {
                Some(&Op::Unary(UnOp::Neg, to_the_right)) => to_the_right,
                _ => self.compute(Ty::I32, Op::Unary(UnOp::Neg, count)),
            };
        }
        self.on_registers(by_register, dest, value, self.low_bytes(count, 1))
    }

    fn shift_by(&mut self, dest: Temp, shift: Shift, value: Operand, count: u8) -> Inst<Virtual> {
        let (size, dest) = (size_of(self.ty(dest)), dest.into());
        if let (Shift::Left, Some((narrow, extend))) = (shift, self.extension(value)) {
            let (op, length) = match extend {
                Extend::I8 => (Bitfield::Signed, 8),
                Extend::I16 => (Bitfield::Signed, 16),
                Extend::I32 => (Bitfield::Signed, 32),
                Extend::U8 => (Bitfield::Unsigned, 8),
                Extend::U16 => (Bitfield::Unsigned, 16),
                Extend::U32 | Extend::None => (Bitfield::Unsigned, 32),
            };
            let (rotation, top) =
                (count.wrapping_neg() % size.bits(), length.min(size.bits() - count) - 1);
            return Inst::Bitfield { op, size, dest, source: self.source(narrow), rotation, top };
        }
        Inst::shift(shift, size, dest, self.source(value), count)
    }

    pub(super) fn unary(&mut self, dest: Temp, op: UnOp, value: Operand) {
        let (ty, dest) = (self.ty(dest), Virtual::from(dest));
        let (size, from) = (size_of(ty), size_of(self.ty(value)));
        if ty.is_int() && matches!(op, UnOp::Neg | UnOp::Not) {
            let inst = self.alu(
                if op == UnOp::Neg { Alu::Sub } else { Alu::OrNot },
                dest,
                Operand::zero(ty),
                value,
            );
            return self.put(inst);
        }
        let source = self.source(value);
        let unary = |op, source| Inst::Unary { op, size, dest, source };
        let convert = |op| Inst::Convert { op, to: size, from, dest, source };
        let inst = match op {
            UnOp::Neg => unary(Unary::FloatNeg, source),
            UnOp::Abs => unary(Unary::FloatAbs, source),
            UnOp::Sqrt => unary(Unary::FloatSqrt, source),
            UnOp::Clz => unary(Unary::LeadingZeros, source),
            UnOp::Ctz => {
                return self.put_all(&[
                    unary(Unary::ReverseBits, source),
                    unary(Unary::LeadingZeros, dest),
                ]);
            }
            UnOp::Popcount => return self.count_in_vector(size, dest, source),
            UnOp::ByteSwap => unary(Unary::ReverseBytes, source),
            UnOp::Sext8 => Inst::extend_sign(size, dest, source, 8),
            UnOp::Sext16 => Inst::extend_sign(size, dest, source, 16),
            UnOp::Sext => Inst::extend_sign(size, dest, source, 32),
            UnOp::Zext | UnOp::Trunc => Inst::alu(Alu::Or, Size::Word, dest, NOTHING, source),
            UnOp::IntToFloat => convert(Convert::SignedToFloat),
            UnOp::UintToFloat => convert(Convert::UnsignedToFloat),
            UnOp::FloatToInt => convert(Convert::FloatToSigned),
            UnOp::FloatToUint => convert(Convert::FloatToUnsigned),
            UnOp::FloatToFloat => convert(Convert::FloatToFloat),
            UnOp::Bitcast if ty.is_float() => convert(Convert::BitsToFloat),
            UnOp::Bitcast => convert(Convert::FloatToBits),
            UnOp::Not | UnOp::Expose | UnOp::Restrict => unreachable!("it has been dealt with"),
        };
        self.put(inst);
    }

    fn count_in_vector(&mut self, size: Size, dest: Virtual, source: Virtual) {
        let vector = self.scratch(Ty::F64);
        self.put_all(&Inst::count_ones(size, dest, source, vector));
    }
}
