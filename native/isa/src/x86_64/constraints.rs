//! How each shape uses its registers.

use super::simd::Form;
use super::{Alu, Atomic, DoubleWidth, Inst, Packed, RAX, RCX, RDX, Scalar};
use crate::Access::{Read, Update, Write};
use crate::{Access, Operands, Place};

impl<R> Inst<R> {
    /// Tells `to` how the instruction uses each register, and puts in the ones that it gives back.
    ///
    /// The fields of each result are written in the order in which the machine touches them.
    #[inline]
    pub fn map<O: Operands<R>>(self, to: &mut O) -> Inst<O::Reg> {
        match self {
            Inst::Plain(op) => Inst::Plain(op),
            Inst::OnMemory { op, memory } => Inst::OnMemory { op, memory: to.memory(memory) },

            Inst::Load { size, dest, source } => {
                Inst::Load { size, source: to.place(source, Read), dest: to.write(dest) }
            }
            Inst::Store { size, dest, source } => {
                Inst::Store { size, source: to.read(source), dest: to.place(dest, Write) }
            }
            Inst::StoreImmediate { size, dest, value } => {
                Inst::StoreImmediate { size, value, dest: to.place(dest, Write) }
            }
            Inst::LoadWide { dest, value } => Inst::LoadWide { value, dest: to.write(dest) },
            Inst::Extend { op, size, dest, source } => {
                Inst::Extend { op, size, source: to.place(source, Read), dest: to.write(dest) }
            }
            Inst::LoadAddress { size, dest, address } => {
                Inst::LoadAddress { size, address: to.memory(address), dest: to.write(dest) }
            }
            Inst::Exchange { one, other } => {
                Inst::Exchange { one: to.register(one, Update), other: to.register(other, Update) }
            }
            Inst::Push(source) => Inst::Push(to.place(source, Read)),
            Inst::Pop(dest) => Inst::Pop(to.place(dest, Write)),

            Inst::Alu { op, size, dest, source } => {
                let source = to.place(source, Read);
                Inst::Alu { op, size, source, dest: to.register(dest, op.access()) }
            }
            Inst::AluInto { op, size, dest, source } => Inst::AluInto {
                op,
                size,
                source: to.read(source),
                dest: to.place(dest, op.access()),
            },
            Inst::AluImmediate { op, size, dest, value } => {
                Inst::AluImmediate { op, size, value, dest: to.place(dest, op.access()) }
            }
            Inst::Unary { op, size, dest } => {
                Inst::Unary { op, size, dest: to.place(dest, Update) }
            }
            Inst::Shift { op, size, dest, count } => {
                if count.is_none() {
                    to.implicit(RCX, Read);
                }
                Inst::Shift { op, size, count, dest: to.place(dest, Update) }
            }
            Inst::Multiply { size, dest, source } => Inst::Multiply {
                size,
                source: to.place(source, Read),
                dest: to.register(dest, Update),
            },
            Inst::MultiplyImmediate { size, dest, source, value } => {
                let source = to.place(source, Read);
                Inst::MultiplyImmediate { size, value, source, dest: to.write(dest) }
            }
            Inst::DoubleWidth { op, size, source } => {
                let source = to.place(source, Read);
                to.implicit(RAX, Update);
                to.implicit(RDX, op.high_half_access());
                Inst::DoubleWidth { op, size, source }
            }
            Inst::SpreadSign(size) => {
                to.implicit(RAX, Read);
                to.implicit(RDX, Write);
                Inst::SpreadSign(size)
            }
            Inst::Count { op, size, dest, source } => {
                Inst::Count { op, size, source: to.place(source, Read), dest: to.write(dest) }
            }
            Inst::ByteSwap { size, reg } => Inst::ByteSwap { size, reg: to.register(reg, Update) },
            Inst::Atomic { op: op @ Atomic::CompareExchange, size, memory, reg } => {
                let (memory, reg) = (to.memory(memory), to.read(reg));
                to.implicit(RAX, Update);
                Inst::Atomic { op, size, memory, reg }
            }
            Inst::Atomic { op, size, memory, reg } => {
                Inst::Atomic { op, size, memory: to.memory(memory), reg: to.register(reg, Update) }
            }

            Inst::Test { size, left, right } => {
                Inst::Test { size, left: to.place(left, Read), right: to.read(right) }
            }
            Inst::TestImmediate { size, left, value } => {
                Inst::TestImmediate { size, value, left: to.place(left, Read) }
            }
            Inst::BitTest { size, bits, position } => {
                Inst::BitTest { size, bits: to.read(bits), position: to.read(position) }
            }
            Inst::SetIf { cond, dest } => Inst::SetIf { cond, dest: to.write(dest) },
            Inst::MoveIf { cond, size, dest, source } => {
                let source = to.place(source, Read);
                Inst::MoveIf { cond, size, source, dest: to.register(dest, Update) }
            }

            Inst::Jump { cond, label } => Inst::Jump { cond, label },
            Inst::Direct { op, target, through_table } => {
                Inst::Direct { op, target, through_table }
            }
            Inst::Indirect { op, target } => Inst::Indirect { op, target: to.place(target, Read) },
            Inst::Locate { op, dest, symbol } => Inst::Locate { op, symbol, dest: to.write(dest) },
            Inst::LocateDynamically { symbol, resolver } => {
                to.implicit(RAX, Write);
                Inst::LocateDynamically { symbol, resolver }
            }

            Inst::FloatLoad { precision, dest, source } => {
                Inst::FloatLoad { precision, source: to.place(source, Read), dest: to.write(dest) }
            }
            Inst::FloatStore { precision, dest, source } => {
                Inst::FloatStore { precision, source: to.read(source), dest: to.memory(dest) }
            }
            Inst::Scalar { op, precision, dest, source } => {
                let source = to.place(source, Read);
                Inst::Scalar { op, precision, source, dest: to.register(dest, Update) }
            }
            Inst::FloatCompare { op, precision, left, right } => Inst::FloatCompare {
                op,
                precision,
                left: to.read(left),
                right: to.place(right, Read),
            },
            Inst::MaskIfEqual { precision, dest, source } => {
                let source = to.place(source, Read);
                Inst::MaskIfEqual { precision, source, dest: to.register(dest, Update) }
            }
            Inst::Packed { op, dest, source } => {
                let access = if op == Packed::Move { Write } else { Update };
                Inst::Packed { op, source: to.read(source), dest: to.register(dest, access) }
            }
            Inst::VectorLoad { dest, source } => {
                Inst::VectorLoad { source: to.memory(source), dest: to.write(dest) }
            }
            Inst::VectorStore { dest, source } => {
                Inst::VectorStore { source: to.read(source), dest: to.memory(dest) }
            }
            Inst::IntegerToFloat { precision, size, dest, source } => {
                let source = to.place(source, Read);
                Inst::IntegerToFloat { precision, size, source, dest: to.register(dest, Update) }
            }
            Inst::FloatToInteger { precision, size, dest, source } => {
                let source = to.place(source, Read);
                Inst::FloatToInteger { precision, size, source, dest: to.write(dest) }
            }
            Inst::Simd(simd) => Inst::Simd(simd.map(to)),
            Inst::ToVector { size, dest, source } => {
                Inst::ToVector { size, source: to.place(source, Read), dest: to.write(dest) }
            }
            Inst::FromVector { size, dest, source } => {
                Inst::FromVector { size, source: to.read(source), dest: to.place(dest, Write) }
            }
        }
    }

    /// The source of a two-address instruction, if its two operands may change places.
    pub fn commutative_source(&mut self) -> Option<&mut Place<R>> {
        match self {
            Inst::Alu {
                op: Alu::Add | Alu::Adc | Alu::And | Alu::Or | Alu::Xor, source, ..
            }
            | Inst::Scalar { op: Scalar::Add | Scalar::Mul, source, .. }
            | Inst::Multiply { source, .. } => Some(source),
            Inst::Simd(simd) if simd.op.row().shape.form == Form::Commuting => {
                Some(&mut simd.place)
            }
            _ => None,
        }
    }
}

impl Alu {
    fn access(self) -> Access {
        if self == Alu::Cmp { Read } else { Update }
    }
}

impl DoubleWidth {
    fn high_half_access(self) -> Access {
        if matches!(self, DoubleWidth::Div | DoubleWidth::Idiv) { Update } else { Write }
    }
}
