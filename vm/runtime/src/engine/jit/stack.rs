//! The guest's stack. Every new stack pointer is checked, so a frame always lies in memory.

use super::compiler::Compiler;
use super::host::{Cond, FIRST, SECOND};
use super::locals::Value;
use super::{field, slot};
use crate::engine::fast::context::Stop;
use crate::engine::lower::{Op, Operand};
use svc_bytecode::STACK_ALIGNMENT;
use svc_isa::Memory;

impl Compiler<'_> {
    /// Takes bytes from the guest's stack, and leaves their address in FIRST.
    fn allocate(&mut self, op: &Op, size: Value) {
        let size = self.in_a_place(size, SECOND);
        self.asm.load(FIRST, field!(stack.pointer));
        self.asm.subtract(FIRST, size);
        self.fault_if(Cond::Below, op, Stop::StackOverflow);
        self.asm.round_down(FIRST, STACK_ALIGNMENT as i32);
        self.move_stack_pointer(op);
    }

    fn move_stack_pointer(&mut self, op: &Op) {
        self.asm.compare(FIRST, field!(stack.limit));
        self.fault_if(Cond::Below, op, Stop::StackOverflow);
        self.asm.store(field!(stack.pointer), FIRST);
    }

    fn frame_address(&self) -> Memory {
        slot(self.procedure.layout.slot_of(Operand::FrameAddress))
    }

    pub(super) fn open_frame(&mut self, op: &Op) {
        self.allocate(op, Value::Const(self.procedure.body.proc.frame_size.into()));
        self.asm.store(self.frame_address(), FIRST);
    }

    pub(super) fn close_frame(&mut self) {
        self.asm.load(FIRST, self.frame_address());
        self.asm.add_constant(FIRST, self.procedure.body.proc.frame_size as i32);
        self.asm.store(field!(stack.pointer), FIRST);
    }

    pub(super) fn alloca(&mut self, op: &Op, size: Value) {
        self.allocate(op, size);
        self.copy(op, Value::At(FIRST.into()));
    }

    pub(super) fn set_stack_pointer(&mut self, op: &Op, address: Value) {
        self.load(FIRST, address);
        self.asm.compare(FIRST, field!(stack.top));
        self.fault_if(Cond::Above, op, Stop::StackOverflow);
        self.move_stack_pointer(op);
    }
}
