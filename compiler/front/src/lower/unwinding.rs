//! Under `-fexceptions`, keeps in the frame the `cleanup` calls that unwinding would have to make.
//! `support/unwind.c` makes them, so the control-flow graph needs no edges for exceptions.

use svc_ir::{Func, Intrinsic, Mode, Op, Operand, SlotData, Width};

use super::Lowerer;
use crate::globals::SUPPORT_PREFIX;
use crate::hir::Expr;

/// A count comes first. Each call is then a function, which is null if unwanted, and two arguments.
const COUNT_BYTES: u32 = 8;
const CALL_BYTES: u32 = 24;

impl<'a> Lowerer<'a, '_> {
    pub(super) fn arm_cleanup(&mut self, number: u32, function: &Expr<'a>, argument: &Expr<'a>) {
        let mut words = vec![self.value(function)];
        words.extend(self.chain_for(function));
        words.push(self.value(argument));
        // A thread may be cancelled at any time, so the function comes last.
        for (index, &word) in words.iter().enumerate().rev() {
            self.store_in_cleanups(COUNT_BYTES + number * CALL_BYTES + 8 * index as u32, word);
        }
    }

    pub(super) fn disarm_cleanup(&mut self, number: u32) {
        self.store_in_cleanups(COUNT_BYTES + number * CALL_BYTES, Operand::I64(0));
    }

    fn store_in_cleanups(&mut self, offset: u32, word: Operand) {
        let size = (COUNT_BYTES + self.source.frame.unwound_variables * CALL_BYTES).into();
        let slot = *self.cleanups.get_or_insert_with(|| {
            self.func.slots.push(SlotData { size, align: 8, name: None }).into()
        });
        let access = self.access(slot.into(), offset, Width::I64, Mode::Volatile);
        self.push(None, Op::Store(access, word));
    }

    /// If the function has such calls, has it begin with none of them wanted.
    pub(super) fn finish_cleanups(&mut self) {
        let Some(slot) = self.cleanups else { return };
        let rest = std::mem::take(&mut self.func.blocks[Func::ENTRY].quads);
        self.block = Func::ENTRY;
        self.loc = Default::default();
        let count = self.source.frame.unwound_variables;
        self.store_in_cleanups(0, Operand::I64(count.into()));
        for number in 0..count {
            self.disarm_cleanup(number);
        }
        let any_function = self.globals[self.source.sym].ty;
        let name = format!("{SUPPORT_PREFIX}unwind_frame");
        let personality = self.globals.routine(&name, any_function, &mut self.cx.names);
        self.intrinsic(Intrinsic::OnUnwind, &[personality.into(), slot]);
        self.func.blocks[Func::ENTRY].quads.extend(rest);
    }
}
