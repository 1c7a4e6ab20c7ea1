//! How each shape uses its registers.

use super::{Inst, T1, T6};
use crate::Access::Write;
use crate::{Base, Operands};

impl<R> Inst<R> {
    /// Tells `to` how the instruction uses each register, and puts in the ones that it gives back.
    ///
    /// The fields of each result are written in the order in which the machine touches them.
    #[inline]
    pub fn map<O: Operands<R>>(self, to: &mut O) -> Inst<O::Reg> {
        match self {
            Inst::Plain(op) => Inst::Plain(op),
            Inst::Binary { op, dest, left, right } => {
                let (left, right) = (to.read(left), to.read(right));
                Inst::Binary { op, left, right, dest: to.write(dest) }
            }
            Inst::Immediate { op, dest, source, value } => {
                Inst::Immediate { op, value, source: to.read(source), dest: to.write(dest) }
            }
            Inst::Unary { op, dest, source } => {
                Inst::Unary { op, source: to.read(source), dest: to.write(dest) }
            }
            Inst::Upper { dest, value } => Inst::Upper { value, dest: to.write(dest) },
            Inst::Load { op, dest, memory } => {
                if op.is_float() && matches!(memory.base, Base::Symbol(_)) {
                    to.implicit(T6, Write);
                }
                Inst::Load { op, memory: to.memory(memory), dest: to.write(dest) }
            }
            Inst::Store { op, source, memory } => {
                if matches!(memory.base, Base::Symbol(_)) {
                    to.implicit(T6, Write);
                }
                Inst::Store { op, source: to.read(source), memory: to.memory(memory) }
            }
            Inst::LoadReserved { is_double, dest, address } => {
                Inst::LoadReserved { is_double, address: to.read(address), dest: to.write(dest) }
            }
            Inst::Atomic { op, is_double, dest, address, source } => {
                let (address, source) = (to.read(address), to.read(source));
                Inst::Atomic { op, is_double, address, source, dest: to.write(dest) }
            }
            Inst::Locate { op, dest, symbol, offset } => {
                Inst::Locate { op, symbol, offset, dest: to.write(dest) }
            }
            Inst::LocateOwnThreadLocal { dest, symbol } => {
                Inst::LocateOwnThreadLocal { symbol, dest: to.write(dest) }
            }

            Inst::Branch { cond, left, right, label } => {
                Inst::Branch { cond, label, left: to.read(left), right: to.read(right) }
            }
            Inst::Jump { label } => Inst::Jump { label },
            Inst::FarJump { label } => {
                to.implicit(T6, Write);
                Inst::FarJump { label }
            }
            Inst::Call { target, is_tail } => {
                if is_tail {
                    to.implicit(T1, Write);
                }
                Inst::Call { target, is_tail }
            }
            Inst::Indirect { target, is_call } => {
                Inst::Indirect { is_call, target: to.read(target) }
            }
        }
    }
}
