//! The guest's stack. Every new stack pointer is checked, so a frame always lies in memory.

use super::compiler::Compiler;
use super::locals::Value;
use super::{field, slot};
use crate::engine::fast::context::Stop;
use crate::engine::lower::{Op, Operand};
use svc_bytecode::STACK_ALIGNMENT;
use svc_isa::Memory;
use svc_isa::x86_64::{Alu, Cond, RAX, RCX, Size};

impl Compiler<'_> {
    /// Takes bytes from the guest's stack, and leaves their address in RAX.
    fn allocate(&mut self, op: &Op, size: Value) {
        let size = self.in_a_place(size, RCX);
        self.asm.load(RAX, field!(stack.pointer));
        self.asm.alu(Alu::Sub, Size::Quad, RAX, size);
        self.fault_if(Cond::Below, op, Stop::StackOverflow);
        self.asm.alu_immediate(Alu::And, Size::Quad, RAX, -(STACK_ALIGNMENT as i32));
        self.move_stack_pointer(op);
    }

    fn move_stack_pointer(&mut self, op: &Op) {
        self.asm.alu(Alu::Cmp, Size::Quad, RAX, field!(stack.limit));
        self.fault_if(Cond::Below, op, Stop::StackOverflow);
        self.asm.store(field!(stack.pointer), RAX);
    }

    fn frame_address(&self) -> Memory {
        slot(self.procedure.layout.slot_of(Operand::FrameAddress))
    }

    pub(super) fn open_frame(&mut self, op: &Op) {
        self.allocate(op, Value::Const(self.procedure.body.proc.frame_size.into()));
        self.asm.store(self.frame_address(), RAX);
    }

    pub(super) fn close_frame(&mut self) {
        self.asm.load(RAX, self.frame_address());
        self.asm.alu_immediate(
            Alu::Add,
            Size::Quad,
            RAX,
            self.procedure.body.proc.frame_size as i32,
        );
        self.asm.store(field!(stack.pointer), RAX);
    }

    pub(super) fn alloca(&mut self, op: &Op, size: Value) {
        self.allocate(op, size);
        self.copy(op, Value::At(RAX.into()));
    }

    pub(super) fn set_stack_pointer(&mut self, op: &Op, address: Value) {
        self.load(RAX, address);
        self.asm.alu(Alu::Cmp, Size::Quad, RAX, field!(stack.top));
        self.fault_if(Cond::Above, op, Stop::StackOverflow);
        self.move_stack_pointer(op);
    }
}
