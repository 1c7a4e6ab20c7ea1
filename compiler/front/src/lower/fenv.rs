//! Floating operations in a function that uses the floating-point environment (C17 7.6.1).
//!
//! Each operand and result passes through a volatile slot. No pass can then fold an operation, drop
//! it, or move it across a call that changes the rounding mode or tests the exceptions, even once
//! the function is inlined. The quadruples need no notion of an environment.

use svc_ir::{Access, Mode, Op, Operand, Ty};

use super::Lowerer;
use crate::types::Type;

impl Lowerer<'_, '_> {
    pub(super) fn uses_fenv(&self) -> bool {
        self.source.frame.uses_fenv
    }

    /// Emits `op` so that it runs exactly here.
    pub(super) fn emit_in_place(&mut self, ty: Ty, mut op: Op) -> Operand {
        op.for_each_operand_mut(|operand| *operand = self.opaque(*operand));
        let result = self.emit(ty, op);
        self.opaque(result)
    }

    /// The same value, of which the optimizer knows nothing.
    fn opaque(&mut self, value: Operand) -> Operand {
        let base = match self.opaque_slot {
            Some(slot) => slot,
            None => self.scratch(Type::DOUBLE),
        };
        self.opaque_slot = Some(base);
        let ty = self.func.ty(value);
        let access =
            Access { base, offset: 0, width: ty.width(), mode: Mode::Volatile, kind: None };
        self.push(None, Op::Store(access, value));
        self.emit(ty, Op::Load(access))
    }
}
