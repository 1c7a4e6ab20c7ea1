//! Where one signature's arguments and result travel. Each target classifies; `select::calls` does
//! the moving.

use svc_isa::Reg;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Carrier {
    Reg(Reg),
    /// This far above the stack pointer at the call.
    Stack(i32),
}

/// Some bytes of an aggregate, or all of a scalar. More than 8 make a
/// [`Wide`](crate::instruction::Wide) part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub offset: u32,
    pub size: u32,
    pub carrier: Carrier,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    Parts(Vec<Part>),
    /// A whole aggregate, this far above the stack pointer.
    Stack(i32),
    /// The address of a copy; for a result, of where it goes.
    Address(Carrier),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Convention {
    pub params: Vec<Passing>,
    pub result: Option<Passing>,
    /// How many argument registers of each class are taken, and how much stack.
    pub ints: usize,
    pub floats: usize,
    pub stack_bytes: u64,
    /// The strictest alignment of an argument on the stack.
    pub stack_align: u32,
}

impl Convention {
    /// Takes stack for one more argument, in whole words. The frame's own limit refuses an offset
    /// that overflows.
    pub fn push(&mut self, size: u64, align: u32) -> i32 {
        let offset = self.stack_bytes.next_multiple_of(align.max(8).into());
        self.stack_bytes = offset + size.next_multiple_of(8);
        self.stack_align = self.stack_align.max(align);
        offset as i32
    }
}
