//! Instructions before allocation: those of `svc-isa`, over registers that are yet to be chosen.

use smallvec::SmallVec;
use svc_ir::{Slot, Temp, Width};
use svc_isa::{Memory, Operands, Reg, Symbol};

use crate::target::Machine;

/// A register as instruction selection names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Virtual {
    Value(Temp),
    /// An integer constant or an address. It is made in a register, and never read from memory.
    Constant(Temp),
    Real(Reg),
    /// The base of an address in the frame, which will be the stack or frame pointer.
    Slot(Slot),
    /// The base of an address that is that of the function's constant vector with this number.
    Pooled(u32),
}

impl From<Temp> for Virtual {
    fn from(temp: Temp) -> Virtual {
        Virtual::Value(temp)
    }
}

impl From<Reg> for Virtual {
    fn from(reg: Reg) -> Virtual {
        Virtual::Real(reg)
    }
}

/// A register once [`Constraints`](crate::select::Constraints) has listed it for the allocator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Listed {
    /// This is a position among the instruction's operands, whose locations come back in order.
    Operand(u32),
    Real(Reg),
    Slot(Slot),
    Pooled(u32),
}

impl Listed {
    /// An instruction that has a result lists it first.
    pub const RESULT: Listed = Listed::Operand(0);
}

/// What the allocator takes for one instruction. It puts no move inside one.
pub(crate) struct Instruction<I: Machine> {
    pub kind: Kind<I>,
    /// The slots that it reaches by the stack or frame pointer.
    pub slots: SmallVec<[Slot; 2]>,
}

pub(crate) enum Kind<I: Machine> {
    One(I::Inst<Listed>),
    Several(Box<[I::Inst<Listed>]>),
    Special(I::Special),
    Asm(Box<Asm>),
    /// Defines the function's parameters.
    Entry(Vec<Wide>),
    /// Without a symbol, the callee is the first operand.
    Call {
        symbol: Option<Symbol>,
        wide: Option<Box<WideTransfers>>,
    },
    TailCall(Option<Symbol>),
    Return(Vec<Wide>),
}

/// A register that holds more than any value does. It goes straight to or from a stack slot.
#[derive(Clone, Copy)]
pub(crate) struct Wide {
    pub reg: Reg,
    pub slot: Slot,
    pub offset: i32,
}

#[derive(Default)]
pub(crate) struct WideTransfers {
    pub loaded_before: Vec<Wide>,
    pub stored_after: Vec<Wide>,
}

/// An `asm` statement.
pub(crate) struct Asm {
    pub template: String,
    pub args: Vec<AsmArg<Listed>>,
    pub wide: WideTransfers,
}

/// What `%0` or another operand of an `asm` template stands for.
#[derive(Clone, Copy)]
pub(crate) struct AsmArg<R> {
    pub form: AsmForm<R>,
    /// This picks a register's name, and an instruction's suffix.
    pub width: Width,
}

#[derive(Clone, Copy)]
pub(crate) enum AsmForm<R> {
    Reg(R),
    Memory(Memory<R>),
    Immediate(i64),
    Symbol(Symbol, i32),
}

impl<R> AsmArg<R> {
    pub fn map<O: Operands<R>>(self, to: &mut O) -> AsmArg<O::Reg> {
        let form = match self.form {
            AsmForm::Reg(reg) => AsmForm::Reg(to.read(reg)),
            AsmForm::Memory(memory) => AsmForm::Memory(to.memory(memory)),
            AsmForm::Immediate(value) => AsmForm::Immediate(value),
            AsmForm::Symbol(symbol, offset) => AsmForm::Symbol(symbol, offset),
        };
        AsmArg { form, width: self.width }
    }
}
