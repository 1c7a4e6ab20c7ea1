//! Instructions before allocation. Most are a line or two of assembly with holes, in the syntax of
//! `asm` statements.

use std::borrow::Cow;

use svc_codegen::{MachineOperand, Reg};
use svc_ir::{Slot, Sym, Width};

pub(crate) struct Instruction<Special> {
    pub kind: Kind<Special>,
    pub args: Vec<Arg>,
}

pub(crate) enum Kind<Special> {
    /// Instructions with `; ` between them, where `%0` is the first argument and `%k0` the same
    /// with a modifier.
    Text(Cow<'static, str>),
    /// The template of an `asm` statement.
    Asm(String),
    /// Defines the function's parameters.
    Entry(Vec<Wide>),
    /// The first argument is the callee.
    Call {
        wide_args: Vec<Wide>,
        wide_results: Vec<Wide>,
    },
    /// The first argument is the callee.
    TailCall,
    Return(Vec<Wide>),
    Special(Special),
}

/// An argument or result in a register that is wider than any value. It goes straight to or from a
/// stack slot.
#[derive(Clone, Copy)]
pub(crate) struct Wide {
    pub reg: Reg,
    pub slot: Slot,
    pub offset: i32,
}

#[derive(Clone, Copy)]
pub(crate) struct Arg {
    pub form: Form,
    /// Picks a register's name, and an instruction's suffix.
    pub width: Width,
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Value(MachineOperand),
    /// One that is never allocated.
    Reg(Reg),
    Immediate(i64),
    Memory(Address),
    Symbol(Sym, i32),
    /// A function of the C library or of libgcc.
    Runtime(&'static str),
}

/// `base + index * scale + offset`.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    pub base: Base,
    pub index: Option<(MachineOperand, u8)>,
    pub offset: i32,
}

#[derive(Clone, Copy)]
pub(crate) enum Base {
    None,
    Value(MachineOperand),
    Slot(Slot),
    Symbol(Sym),
}

impl Arg {
    pub fn new(form: Form, width: Width) -> Arg {
        Arg { form, width }
    }

    pub fn immediate(value: i64) -> Arg {
        Arg::new(Form::Immediate(value), Width::I64)
    }

    pub fn memory(base: Base, offset: i32, width: Width) -> Arg {
        Arg::new(Form::Memory(Address { base, index: None, offset }), width)
    }

    pub fn is_immediate(self) -> bool {
        matches!(self.form, Form::Immediate(_))
    }

    pub fn sized(self, width: Width) -> Arg {
        Arg { width, ..self }
    }

    /// The operands for the allocator, in the order in which their locations come back.
    pub fn operands(&mut self) -> impl Iterator<Item = &mut MachineOperand> {
        let (first, second) = match &mut self.form {
            Form::Value(operand) => (Some(operand), None),
            Form::Memory(Address { base: Base::Value(base), index, .. }) => {
                (Some(base), index.as_mut())
            }
            Form::Memory(address) => (None, address.index.as_mut()),
            _ => (None, None),
        };
        first.into_iter().chain(second.map(|index| &mut index.0))
    }

    /// See [`MachineOperand::lasting`].
    pub fn lasting(mut self) -> Arg {
        self.operands().for_each(|operand| *operand = operand.lasting());
        self
    }

    /// See [`MachineOperand::tied`]. Only a value can be tied.
    pub fn tie(self) -> Arg {
        match self.form {
            Form::Value(operand) => Arg { form: Form::Value(operand.tie()), ..self },
            _ => self,
        }
    }
}
