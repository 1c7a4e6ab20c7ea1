//! Calls through the table of functions, and calls of Rust.

use super::assembler::CARRIER;
use super::{CONTEXT, FIRST, FRAME, REASON, SECOND};
use crate::engine::fast::code::Routine;
use crate::engine::fast::context::TableEntry;
use crate::engine::fast::layout::LINK;
use crate::engine::jit::compiler::Compiler;
use crate::engine::jit::detours::Detour;
use crate::engine::jit::locals::Value;
use crate::engine::jit::{at, field, slot};
use core::mem::offset_of;
use svc_bytecode::FUNCTION_POINTER_BASE;
use svc_isa::Reg;
use svc_isa::aarch64::{Access, Alu, Cond, Inst, Shift, Size};

impl Compiler<'_> {
    pub fn call_indirect(&mut self, signature: u32, pointer: Value) {
        let (size, stride) = (Size::Double, self.procedure.layout.shape.stride);
        let shifted = |op, dest, left, right, count| Inst::Shifted {
            op,
            size,
            dest,
            left,
            right,
            shift: Shift::Left,
            count,
        };
        self.load(FIRST, pointer);
        let asm = &mut self.asm;
        asm.load_constant(SECOND, FUNCTION_POINTER_BASE);
        asm.put(Inst::alu(Alu::Sub, size, SECOND, FIRST, SECOND));
        asm.compare(SECOND, field!(table_length));
        let outside_table = asm.jump(Cond::AboveOrEqual);

        asm.load(CARRIER, field!(table));
        asm.put(shifted(Alu::Add, SECOND, CARRIER, SECOND, size_of::<TableEntry>().ilog2() as u8));
        asm.load_constant(REASON, self.procedure.call_key(signature));
        asm.compare(REASON, at(SECOND, offset_of!(TableEntry, signature_key) as i32));
        let other_signature = asm.jump(Cond::NotEqual);

        // The link's two halves are the stride and the callee's number.
        asm.load(FIRST, at(SECOND, offset_of!(TableEntry, routine) as i32));
        asm.access(Access::LoadU32, SECOND, at(FIRST, offset_of!(Routine, function) as i32));
        asm.load_constant(REASON, 8 * u64::from(stride));
        asm.put(shifted(Alu::Or, SECOND, REASON, SECOND, 32));
        asm.store(slot(stride + LINK as u32), SECOND);
        asm.add_constant(FRAME, 8 * stride as i32);
        asm.call_through(at(FIRST, Routine::ENTRY_OFFSET as i32));

        let detour = |patch| (patch, Detour::IndirectCall(signature, asm.here()));
        self.detours.extend([outside_table, other_signature].map(detour));
    }

    /// Calls a function of Rust with three values and the context. Its result is in `FIRST`.
    pub fn call_rust(&mut self, function: usize, [first, second, third]: [Value; 3]) {
        // Only the third register can hold an operand, and by then it has been read.
        self.load(FIRST, first);
        self.load(SECOND, second);
        self.load(REASON, third);
        self.asm.load(Reg(3), CONTEXT);
        self.asm.call_far(function);
    }
}
