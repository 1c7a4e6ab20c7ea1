//! Calls through the table of functions, and calls of Rust.

use super::{CONTEXT, FRAME};
use crate::engine::fast::code::Routine;
use crate::engine::fast::context::TableEntry;
use crate::engine::fast::layout::LINK;
use crate::engine::jit::compiler::Compiler;
use crate::engine::jit::detours::Detour;
use crate::engine::jit::locals::Value;
use crate::engine::jit::{at, field};
use core::mem::offset_of;
use svc_bytecode::FUNCTION_POINTER_BASE;
use svc_isa::x86_64::{Alu, Cond, Inst, RAX, RCX, RDI, RDX, RSI, Shift, Size};

impl Compiler<'_> {
    pub fn call_indirect(&mut self, signature: u32, pointer: Value) {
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
        asm.call_through(at(RAX, Routine::ENTRY_OFFSET as i32));
        let detour = |patch| (patch, Detour::IndirectCall(signature, asm.here()));
        self.detours.extend([outside_table, other_signature].map(detour));
    }

    /// Calls a function of Rust with three values and the context. Its result is in RAX.
    pub fn call_rust(&mut self, function: usize, [first, second, third]: [Value; 3]) {
        // The operands go through scratch registers, since they may be in one another's places.
        self.load(RAX, first);
        self.load(RCX, second);
        self.load(RDX, third);
        self.asm.load(RDI, RAX);
        self.asm.load(RSI, RCX);
        self.asm.load(RCX, CONTEXT);
        self.asm.call_far(RAX, function);
    }
}
