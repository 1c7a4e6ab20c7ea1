//! The instructions that reach the guest's memory.

use super::fusion::DeferredLoad;
use crate::engine::jit::access::Target;
use crate::engine::jit::compiler::Compiler;
use crate::engine::jit::locals::Value;
use crate::engine::lower::{Access, Op};
use svc_bytecode::{Index, Type, Width};
use svc_isa::x86_64::{Extend, Inst, RAX, RCX, Size};
use svc_isa::{Memory, Place, Reg};

impl Compiler<'_> {
    pub fn index_address(&mut self, op: &Op, kind: Index, scale: u32, base: Value, index: Value) {
        let index = self.widened((op.sources[1], index), kind);
        // An address can scale by up to 8, and the rest takes a multiplication.
        let last = 1 << scale.trailing_zeros().min(3);
        let index = match i32::try_from(scale / last) {
            Ok(1) => (index, last as u8),
            Ok(factor) => {
                self.asm.multiply_by(Size::Quad, RCX, index, factor);
                (RCX, last as u8)
            }
            Err(_) => {
                self.asm.load(RCX, index);
                self.asm.load_constant(RAX, scale.into());
                self.asm.put(Inst::Multiply { size: Size::Quad, dest: RCX, source: RAX.into() });
                (RCX, 1)
            }
        };
        let address = self.sum(base, Some(index), 0);
        self.produce(op, Type::I64, base, &[], |this, dest| this.asm.load_address(dest, address));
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
        let size = Size::of_bytes(bytes);
        let inst = match (bytes, is_load) {
            (16, true) => Inst::VectorLoad { dest: reg, source: memory },
            (16, false) => Inst::VectorStore { dest: memory, source: reg },
            (_, true) => Inst::ToVector { size, dest: reg, source: memory.into() },
            (_, false) => Inst::FromVector { size, dest: memory.into(), source: reg },
        };
        self.access(op, target, inst);
    }

    /// Appends an instruction that accesses a target, or some bytes after its start.
    pub fn access(&mut self, op: &Op, target: Target, inst: Inst) {
        self.note_access(op, target);
        self.asm.put(inst);
    }

    pub fn load_from_memory(&mut self, op: &Op, access: Access, base: Value, index: Value) {
        let target = self.target(op, access, false, base, index);
        if self.can_defer(op, access) {
            self.pending.load = Some(DeferredLoad { op: *op, target });
            return;
        }
        let source = target.memory.into();
        let size = Size::of_bytes(access.size() as u32);
        self.produce(op, access.ty, base, &[], |this, dest| {
            let extend = |op, size| Inst::Extend { op, size, dest, source };
            this.access(
                op,
                target,
                match access.width {
                    Width::S8 => extend(Extend::SignByte, Size::Quad),
                    Width::U8 => extend(Extend::ZeroByte, Size::Long),
                    Width::S16 => extend(Extend::SignWord, Size::Quad),
                    Width::U16 => extend(Extend::ZeroWord, Size::Long),
                    Width::S32 => extend(Extend::SignLong, Size::Quad),
                    Width::U32 | Width::Full if access.ty.is_float() => {
                        Inst::ToVector { size, dest, source }
                    }
                    Width::U32 | Width::Full => Inst::Load { size, dest, source },
                },
            );
        });
    }

    pub fn store_to_memory(&mut self, op: &Op, access: Access, [base, index, value]: [Value; 3]) {
        let target = self.target(op, access, true, base, index);
        let dest: Place = target.memory.into();
        let size = Size::of_bytes(access.size() as u32);
        if let Some(value) = value.immediate(size) {
            return self.access(op, target, Inst::StoreImmediate { size, dest, value });
        }
        let source = self.in_a_register(value, if dest.depends_on(RCX) { RAX } else { RCX });
        self.access(
            op,
            target,
            if source.is_float() {
                Inst::FromVector { size, dest, source }
            } else {
                Inst::Store { size, dest, source }
            },
        );
    }
}
