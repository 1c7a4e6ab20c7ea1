//! Calls and returns.

use super::assembler::at;
use super::bounds::Bounds;
use super::compiler::Compiler;
use super::detours::Detour;
use super::locals::Value;
use super::stubs::close_call;
use super::{FRAME, context_at, field, slot};
use crate::engine::fast::code::Routine;
use crate::engine::fast::context::{Context, Stop, TableEntry};
use crate::engine::fast::layout::{LINK, link};
use crate::engine::lower::{Callee, Op, Operand};
use core::mem::offset_of;
use svc_bytecode::FUNCTION_POINTER_BASE;
use svc_isa::x86_64::{Alu, Cond, Inst, RAX, RCX, RDX, Shift, Size, Transfer};

impl Compiler<'_> {
    pub(super) fn call(&mut self, op: &Op, callee: Callee, pointer: Value) {
        let stride = self.procedure.layout.shape.stride;
        let (frame_bytes, link_slot) = (8 * stride as i32, slot(stride + LINK as u32));
        self.save(self.pinned.live_across(self.index));
        self.leave_unpaid(0);
        match callee {
            Callee::Direct(function) => {
                let routine = &self.procedure.routines[function as usize];
                self.asm.load_constant(RCX, link(routine.function, stride));
                self.asm.store(link_slot, RCX);
                self.asm.alu_immediate(Alu::Add, Size::Quad, FRAME, frame_bytes);
                if routine.function == self.procedure.number {
                    self.asm.call_to(self.entry);
                } else {
                    self.asm.load_constant(RAX, &raw const *routine as u64);
                    self.asm.indirect(Transfer::Call, at(RAX, Routine::ENTRY_OFFSET as i32));
                }
            }
            Callee::Indirect(signature) => self.call_indirect(signature, pointer),
            Callee::Setjmp | Callee::Longjmp => {
                let return_address = self.asm.load_code_address(RCX);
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
        self.asm.alu_immediate(Alu::Sub, Size::Quad, FRAME, frame_bytes);
        self.in_register = 0;
        if op.dest != Operand::None {
            self.copy(op, Value::At(RAX.into()));
        }
        // Nothing returns to a `longjmp`, but the code is safe without relying on that.
        if matches!(callee, Callee::Longjmp) {
            self.fault_if(None, op, Stop::Unreachable);
            self.reachable = false;
        }
    }

    fn call_indirect(&mut self, signature: u32, pointer: Value) {
        let stride = self.procedure.layout.shape.stride;
        self.load(RAX, pointer);
        let asm = &mut self.asm;
        asm.load_constant(RCX, FUNCTION_POINTER_BASE.wrapping_neg());
        asm.alu(Alu::Add, Size::Quad, RCX, RAX);
        asm.alu(Alu::Cmp, Size::Quad, RCX, field!(table_length));
        let outside_table = asm.jump(Cond::AboveOrEqual);
        let count = Some(size_of::<TableEntry>().ilog2() as u8);
        asm.put(Inst::Shift { op: Shift::Shl, size: Size::Quad, dest: RCX.into(), count });
        asm.alu(Alu::Add, Size::Quad, RCX, field!(table));
        asm.load_constant(RDX, self.procedure.call_key(signature));
        asm.alu(Alu::Cmp, Size::Quad, RDX, at(RCX, offset_of!(TableEntry, signature_key) as i32));
        let other_signature = asm.jump(Cond::NotEqual);
        asm.load(RAX, at(RCX, offset_of!(TableEntry, routine) as i32));
        asm.alu_immediate(Alu::Add, Size::Quad, FRAME, 8 * stride as i32);
        // The link's two halves are the stride and the callee's number.
        let (size, link) = (Size::Long, 8 * LINK as i32);
        let function = at(RAX, offset_of!(Routine, function) as i32);
        asm.put(Inst::Load { size, dest: RCX, source: function.into() });
        asm.put(Inst::StoreImmediate {
            size,
            dest: at(FRAME, link).into(),
            value: 8 * stride as i32,
        });
        asm.put(Inst::Store { size, dest: at(FRAME, link + 4).into(), source: RCX });
        asm.indirect(Transfer::Call, at(RAX, Routine::ENTRY_OFFSET as i32));
        let detour = |patch| (patch, Detour::IndirectCall(signature, asm.here()));
        self.detours.extend([outside_table, other_signature].map(detour));
    }

    /// The pointer is still in RAX.
    pub(super) fn leave_indirect_call(&mut self, signature: u32) {
        let dest = context_at(offset_of!(Context, details) + 8).into();
        self.asm.put(Inst::StoreImmediate { size: Size::Quad, dest, value: signature as i32 });
    }

    pub(super) fn return_value(&mut self, result: Option<Value>) {
        if let Some(value) = result {
            self.load(RAX, value);
        }
        self.leave_unpaid(0);
        close_call(&mut self.asm);
        self.reachable = false;
    }
}
