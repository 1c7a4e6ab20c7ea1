//! Instruction selection for the intrinsics that differ between targets.

use svc_ir::{Intrinsic, Operand, Temp, Width};
use svc_isa::Memory;
use svc_isa::riscv64::{Inst, Load, TP};

use super::Selector;
use super::registers::S0;
use crate::instruction::Virtual;

impl Selector<'_> {
    pub(super) fn intrinsic(
        &mut self,
        dest: Option<Temp>,
        intrinsic: Intrinsic,
        width: Width,
        args: &[Operand],
    ) {
        match (intrinsic, dest) {
            _ if intrinsic.is_long_double() => self.binary128(dest, intrinsic, args),
            _ if intrinsic.is_atomic() => self.atomic(dest, intrinsic, width, args),
            (Intrinsic::ReturnAddress, Some(dest)) => {
                let saved = Memory::at(Virtual::Real(S0), -8);
                self.put(Inst::Load { op: Load::I64, dest: dest.into(), memory: saved });
            }
            (Intrinsic::ThreadPointer, Some(dest)) => {
                self.put(Inst::copy(dest.into(), Virtual::Real(TP)));
            }
            (Intrinsic::StackGuard, _) => {
                self.fail("on RISC-V the stack's guard is a variable".into());
            }
            // RV64GC cannot prefetch, and the rest do nothing but give a result.
            _ => {}
        }
    }
}
