//! The intrinsics that every target selects in the same way.

use svc_ir::{BinOp, Intrinsic, Op, Operand, Temp, Ty};
use svc_isa::Memory;

use super::{STACK_ALIGNMENT, Selector};
use crate::instruction::Virtual;
use crate::target::Isa;

impl<I: Isa> Selector<'_, I> {
    /// Selects an intrinsic if it is one of those, and tells whether it is.
    pub(super) fn select_shared_intrinsic(
        &mut self,
        dest: Option<Temp>,
        intrinsic: Intrinsic,
        args: &[Operand],
    ) -> bool {
        match (intrinsic, dest) {
            (Intrinsic::Trap, _) => self.put(I::TRAP),
            (Intrinsic::Fence, _) => self.put(I::FENCE),
            (Intrinsic::VaStart, _) => I::va_start(self, args[0]),
            (Intrinsic::OnUnwind, _) => match *args {
                [Operand::Sym(routine, 0), Operand::Slot(slot, 0)] => {
                    self.frame.on_unwind = Some((routine, slot));
                }
                _ => self.fail("`on.unwind` takes a function and a slot".into()),
            },
            (Intrinsic::StackRestore, _) => {
                let saved = self.reg(args[0]);
                self.put(I::copy_pointer(I::STACK_POINTER.into(), saved));
            }
            (Intrinsic::StackSave, Some(dest)) => {
                self.put(I::copy_pointer(dest.into(), I::STACK_POINTER.into()));
            }
            (Intrinsic::FrameAddress, Some(dest)) => {
                self.put(I::copy_pointer(dest.into(), I::FRAME_POINTER.into()));
            }
            (Intrinsic::Alloca, Some(dest)) => self.allocate_stack(dest, args[0], args[1]),
            (Intrinsic::ThreadAddress, Some(dest)) => self.thread_address(dest, args[0]),
            _ => return false,
        }
        true
    }

    fn thread_address(&mut self, dest: Temp, variable: Operand) {
        let Operand::Sym(sym, offset) = variable else {
            unreachable!("the verifier demands a symbol")
        };
        if offset == 0 {
            return I::select_thread_address(self, dest, sym);
        }
        let start =
            self.compute(Ty::I64, Op::intrinsic(Intrinsic::ThreadAddress, vec![sym.into()]));
        self.assign(dest, Op::binary(start, BinOp::Add, Operand::I64(offset.into())));
    }

    fn allocate_stack(&mut self, dest: Temp, size: Operand, align: Operand) {
        let align =
            align.as_int().map_or(STACK_ALIGNMENT, |align| (align as u32).max(STACK_ALIGNMENT));
        let slack = align - STACK_ALIGNMENT;
        let padded = self.displaced(size, slack);
        let bytes = self.aligned(padded, self.frame.stack_align);
        let start = if slack == 0 { dest } else { self.new_temp(Ty::I64) };
        let above_arguments = Memory::at(Virtual::Slot(self.frame.dynamic), 0);
        I::select_alloca(self, start, bytes, above_arguments);
        if slack != 0 {
            let raised = self.displaced(start.into(), slack);
            self.assign(dest, Op::binary(raised, BinOp::And, Operand::I64(-i64::from(align))));
        }
    }
}
