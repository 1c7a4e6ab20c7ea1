//! How each shape uses its registers.

use super::{Address, Form, Inst, Ordered, When, Wide};
use crate::Access::{Read, Update, Write};
use crate::{Operands, Reg};

impl<R: Copy> Inst<R> {
    /// Tells `to` how the instruction uses each register, and puts in the ones that it gives back.
    ///
    /// The fields of each result are written in the order in which the machine touches them.
    #[inline]
    pub fn map<O: Operands<R, Reg: Copy>>(self, to: &mut O) -> Inst<O::Reg> {
        match self {
            Inst::Plain(op) => Inst::Plain(op),
            Inst::Shifted { op, size, dest, left, right, shift, count } => {
                let (left, right) = (to.read(left), to.read(right));
                Inst::Shifted { op, size, shift, count, left, right, dest: to.write(dest) }
            }
            Inst::Extended { op, size, dest, left, right, extend, count } => {
                let (left, right) = (to.read(left), to.read(right));
                Inst::Extended { op, size, extend, count, left, right, dest: to.write(dest) }
            }
            Inst::Immediate { op, size, dest, source, value } => {
                Inst::Immediate { op, size, value, source: to.read(source), dest: to.write(dest) }
            }
            Inst::Mask { op, size, dest, source, value } => {
                Inst::Mask { op, size, value, source: to.read(source), dest: to.write(dest) }
            }
            Inst::Wide { op, size, dest, value, part } => {
                let dest = to.register(dest, if op == Wide::Keeping { Update } else { Write });
                Inst::Wide { op, size, dest, value, part }
            }
            Inst::Bitfield { op, size, dest, source, rotation, top } => {
                let source = to.read(source);
                Inst::Bitfield { op, size, rotation, top, source, dest: to.write(dest) }
            }
            Inst::Extract { size, dest, high, low, count } => {
                let (high, low) = (to.read(high), to.read(low));
                Inst::Extract { size, count, high, low, dest: to.write(dest) }
            }
            Inst::Unary { op, size, dest, source } => {
                Inst::Unary { op, size, source: to.read(source), dest: to.write(dest) }
            }
            Inst::Binary { op, size, dest, left, right } => {
                let (left, right) = (to.read(left), to.read(right));
                Inst::Binary { op, size, left, right, dest: to.write(dest) }
            }
            Inst::Multiply { op, size, dest, left, right, addend } => {
                let (left, right, addend) = (to.read(left), to.read(right), to.read(addend));
                Inst::Multiply { op, size, left, right, addend, dest: to.write(dest) }
            }
            Inst::Convert { op, to: size, from, dest, source } => {
                Inst::Convert { op, to: size, from, source: to.read(source), dest: to.write(dest) }
            }
            Inst::Select { op, size, dest, then, otherwise, cond } => {
                let (then, otherwise) = (to.read(then), to.read(otherwise));
                Inst::Select { op, size, cond, then, otherwise, dest: to.write(dest) }
            }
            Inst::FloatCompare { op, size, left, right } => Inst::FloatCompare {
                op,
                size,
                left: to.read(left),
                right: right.map(|it| to.read(it)),
            },
            Inst::FloatConstant { size, dest, code } => {
                Inst::FloatConstant { size, code, dest: to.write(dest) }
            }
            Inst::Access { op, reg, address } => {
                let (address, access) = (address.map(to), if op.is_load() { Write } else { Read });
                Inst::Access { op, address, reg: to.register(reg, access) }
            }
            Inst::Pair { op, first, second, address } => {
                let (address, access) = (address.map(to), if op.is_load() { Write } else { Read });
                let (first, second) = (to.register(first, access), to.register(second, access));
                Inst::Pair { op, first, second, address }
            }
            Inst::Ordered { op, bytes, reg, address } => {
                let access = if op == Ordered::Store { Read } else { Write };
                Inst::Ordered {
                    op,
                    bytes,
                    address: to.read(address),
                    reg: to.register(reg, access),
                }
            }
            Inst::StoreExclusive { bytes, status, source, address } => {
                let (source, address) = (to.read(source), to.read(address));
                Inst::StoreExclusive { bytes, source, address, status: to.write(status) }
            }
            Inst::Locate { op, dest, symbol, offset } => {
                let access = if op == super::Locate::OwnThreadLocal { Update } else { Write };
                Inst::Locate { op, symbol, offset, dest: to.register(dest, access) }
            }
            Inst::LocateDynamically { symbol } => {
                to.implicit(Reg(0), Write);
                Inst::LocateDynamically { symbol }
            }
            Inst::ThreadPointer { dest } => Inst::ThreadPointer { dest: to.write(dest) },
            Inst::Literal { dest, distance } => Inst::Literal { distance, dest: to.write(dest) },
            Inst::Nearby { dest, distance } => Inst::Nearby { distance, dest: to.write(dest) },
            Inst::Simd { op: op @ super::Simd::Zero, lane, dest, number, .. } => {
                let dest = to.write(dest);
                Inst::Simd { op, lane, number, dest, left: dest, right: dest }
            }
            Inst::Simd { op, lane, dest, left, right, number } => {
                let (left, right) = (to.read(left), to.read(right));
                let is_updated = matches!(op.form(), Form::Blend | Form::Insert | Form::InsertLane);
                let dest = to.register(dest, if is_updated { Update } else { Write });
                Inst::Simd { op, lane, number, left, right, dest }
            }
            Inst::Jump { when, label } => Inst::Jump { when: when.map(to), label },
            Inst::Call { target, is_tail } => Inst::Call { target, is_tail },
            Inst::Indirect { target, is_call } => {
                Inst::Indirect { is_call, target: to.read(target) }
            }
        }
    }
}

impl<R> Address<R> {
    pub fn map<O: Operands<R>>(self, to: &mut O) -> Address<O::Reg> {
        match self {
            Address::Offset { base, offset } if let Some(symbol) = to.symbol(&base) => {
                Address::Symbol { symbol, offset }
            }
            Address::Offset { base, offset } => {
                let (base, offset) = to.base(base, offset);
                Address::Offset { base, offset }
            }
            Address::Indexed { base, index, extend, is_scaled } => {
                Address::Indexed { base: to.read(base), index: to.read(index), extend, is_scaled }
            }
            Address::Before { base, step } => {
                Address::Before { base: to.register(base, Update), step }
            }
            Address::After { base, step } => {
                Address::After { base: to.register(base, Update), step }
            }
            Address::Symbol { symbol, offset } => {
                to.implicit(super::IP0, Write);
                Address::Symbol { symbol, offset }
            }
        }
    }
}

impl<R> When<R> {
    pub fn map<O: Operands<R>>(self, to: &mut O) -> When<O::Reg> {
        match self {
            When::Always => When::Always,
            When::Flags(cond) => When::Flags(cond),
            When::Zero { is_zero, size, reg } => When::Zero { is_zero, size, reg: to.read(reg) },
            When::Bit { is_zero, bit, reg } => When::Bit { is_zero, bit, reg: to.read(reg) },
        }
    }
}
