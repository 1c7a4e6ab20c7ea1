//! Calls and returns.

use super::bounds::Bounds;
use super::compiler::Compiler;
use super::host::stubs::close_call;
use super::host::{FIRST, FRAME, SECOND};
use super::locals::Value;
use super::{at, context_at, slot};
use crate::engine::fast::code::Routine;
use crate::engine::fast::context::{Context, Stop};
use crate::engine::fast::layout::{LINK, link};
use crate::engine::lower::{Callee, Op, Operand};
use core::mem::offset_of;

impl Compiler<'_> {
    pub(super) fn call(&mut self, op: &Op, callee: Callee, pointer: Value) {
        let stride = self.procedure.layout.shape.stride;
        let (frame_bytes, link_slot) = (8 * stride as i32, slot(stride + LINK as u32));
        self.save(self.pinned.live_across(self.index));
        self.leave_unpaid(0);
        match callee {
            Callee::Direct(function) => {
                let routine = &self.procedure.routines[function as usize];
                self.asm.load_constant(SECOND, link(routine.function, stride));
                self.asm.store(link_slot, SECOND);
                self.asm.add_constant(FRAME, frame_bytes);
                if routine.function == self.procedure.number {
                    self.asm.call_to(self.entry);
                } else {
                    self.asm.load_constant(FIRST, &raw const *routine as u64);
                    self.asm.call_through(at(FIRST, Routine::ENTRY_OFFSET as i32));
                }
            }
            Callee::Indirect(signature) => self.call_indirect(signature, pointer),
            Callee::Setjmp | Callee::Longjmp => {
                let return_address = self.asm.load_code_address(SECOND);
                self.stop(if matches!(callee, Callee::Setjmp) {
                    Stop::Setjmp
                } else {
                    Stop::Longjmp
                });
                self.asm.aim_here(return_address);
            }
        }
        // A snapshot or a `longjmp` may come in here, even in dead code, with any values.
        self.reachable = true;
        self.bounds = Bounds::UNKNOWN;
        self.calls.push(self.site(op));
        self.asm.add_constant(FRAME, -frame_bytes);
        self.in_register = 0;
        if op.dest != Operand::None {
            self.copy(op, Value::At(FIRST.into()));
        }
        // Nothing returns to a `longjmp`, but the code is safe without relying on that.
        if matches!(callee, Callee::Longjmp) {
            self.fault_if(None, op, Stop::Unreachable);
            self.reachable = false;
        }
    }

    /// The pointer is still in FIRST.
    pub(super) fn leave_indirect_call(&mut self, signature: u32) {
        let dest = context_at(offset_of!(Context, details) + 8).into();
        self.asm.store_constant(dest, signature as i32);
    }

    pub(super) fn return_value(&mut self, result: Option<Value>) {
        if let Some(value) = result {
            self.load(FIRST, value);
        }
        self.leave_unpaid(0);
        close_call(&mut self.asm);
        self.reachable = false;
    }
}
