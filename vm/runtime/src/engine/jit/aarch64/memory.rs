//! The instructions that reach the guest's memory.

use super::{FIRST, SECOND};
use crate::engine::jit::access::Target;
use crate::engine::jit::compiler::Compiler;
use crate::engine::jit::locals::Value;
use crate::engine::lower::{self, Op};
use svc_bytecode::{Index, Type, Width};
use svc_isa::aarch64::{Access, Alu, Extend, Inst, Multiply, Shift, Size};
use svc_isa::{Memory, Place, Reg};

impl Compiler<'_> {
    pub fn index_address(&mut self, op: &Op, kind: Index, scale: u32, base: Value, index: Value) {
        let (size, count) = (Size::Double, scale.trailing_zeros() as u8);
        if scale.is_power_of_two() && count <= 4 && kind != Index::I64 {
            let extend = if kind == Index::S32 { Extend::I32 } else { Extend::U32 };
            let (left, right) =
                (self.in_a_register(base, FIRST), self.in_a_register(index, SECOND));
            return self.produce_by(op, Type::I64, base, |dest| Inst::Extended {
                op: Alu::Add,
                size,
                dest,
                left,
                right,
                extend,
                count,
            });
        }
        let (right, left) =
            (self.widened((op.sources[1], index), kind), self.in_a_register(base, FIRST));
        if scale.is_power_of_two() {
            let shift = Shift::Left;
            return self.produce_by(op, Type::I64, base, |dest| Inst::Shifted {
                op: Alu::Add,
                size,
                dest,
                left,
                right,
                shift,
                count,
            });
        }
        self.produce(op, Type::I64, base, &[], |this, dest| {
            let factor = super::assembler::CARRIER;
            this.asm.load_constant(factor, scale.into());
            this.asm.put(Inst::Multiply {
                op: Multiply::Add,
                size,
                dest,
                left: factor,
                right,
                addend: left,
            });
        });
    }

    /// Accesses a target, or some bytes after its start.
    fn access(&mut self, op: &Op, target: Target, memory: Memory, access: Access, reg: Reg) {
        let address = self.asm.address(access, memory);
        self.note_access(op, target);
        self.asm.put(Inst::Access { op: access, reg, address });
    }

    /// Loads or stores 4, 8 or 16 bytes of a float register, at or after the start of a target.
    pub fn transfer(
        &mut self,
        op: &Op,
        target: Target,
        memory: Memory,
        (reg, bytes): (Reg, u32),
        is_load: bool,
    ) {
        self.access(op, target, memory, Access::plain(is_load, true, bytes), reg);
    }

    pub fn load_from_memory(&mut self, op: &Op, access: lower::Access, base: Value, index: Value) {
        let target = self.target(op, access, false, base, index);
        let load = match access.width {
            Width::S8 => Access::LoadI8,
            Width::S16 => Access::LoadI16,
            Width::S32 => Access::LoadI32,
            _ => Access::plain(true, access.ty.is_float(), access.size() as u32),
        };
        self.produce(op, access.ty, base, &[], |this, dest| {
            this.access(op, target, target.memory, load, dest);
        });
    }

    pub fn store_to_memory(
        &mut self,
        op: &Op,
        access: lower::Access,
        [base, index, value]: [Value; 3],
    ) {
        let (target, bytes) = (self.target(op, access, true, base, index), access.size() as u32);
        let scratch = if Place::from(target.memory).depends_on(SECOND) { FIRST } else { SECOND };
        let source = self.operand(Size::of_bytes(bytes), value, scratch);
        self.access(
            op,
            target,
            target.memory,
            Access::plain(false, source.is_float(), bytes),
            source,
        );
    }
}
