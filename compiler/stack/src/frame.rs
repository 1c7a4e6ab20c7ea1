//! A function's frame on the guest's stack, which holds the variables whose address is taken.

use svc_bytecode::{BinaryOp, Instr, STACK_ALIGNMENT, Type};
use svc_ir::{Func, Operand, Slot, Table};

use crate::Problem;
use crate::symbols::{Place, Symbols};

pub(crate) struct Frame {
    offsets: Table<Slot, u32>,
    pub size: u32,
}

impl Frame {
    /// Lays out the slots that the code names. None asks for more than the stack's alignment.
    pub fn new(func: &Func) -> Result<Frame, Problem> {
        let mut is_named = func.slots.table(false);
        func.for_each_operand(|operand| {
            if let Operand::Slot(slot, _) = operand {
                is_named[slot] = true;
            }
        });
        // Small ones first, for short offsets.
        let mut slots: Vec<Slot> = func.slots.indices().filter(|&slot| is_named[slot]).collect();
        slots.sort_by_key(|&slot| func.slots[slot].size);
        let mut offsets = func.slots.table(0);
        let mut end = 0u64;
        for slot in slots {
            let offset =
                end.next_multiple_of(func.slots[slot].align.clamp(1, STACK_ALIGNMENT).into());
            end = offset + func.slots[slot].size.max(1);
            if end > i32::MAX as u64 {
                return Err(Problem::FrameTooLarge);
            }
            offsets[slot] = offset as u32;
        }
        Ok(Frame { offsets, size: (end as u32).next_multiple_of(STACK_ALIGNMENT) })
    }

    /// Gives `emit` the code that pushes an operand which is not a temporary.
    pub fn push_constant(&self, operand: Operand, symbols: &Symbols, mut emit: impl FnMut(Instr)) {
        match operand {
            Operand::Temp(_) => unreachable!("a temporary is not a constant"),
            Operand::Zeros(_) => unreachable!("vectors have been split"),
            Operand::I32(value) => emit(Instr::LdcI32(value)),
            Operand::I64(value) => emit(Instr::LdcI64(value)),
            Operand::F32(bits) => emit(Instr::LdcF32(bits)),
            Operand::F64(bits) => emit(Instr::LdcF64(bits)),
            Operand::Sym(sym, offset) => match symbols.place(sym) {
                Place::Function { number, .. } if offset == 0 => emit(Instr::Ldf(*number)),
                _ => emit(Instr::LdcI64(symbols.address(sym) + i64::from(offset))),
            },
            Operand::Slot(slot, offset) => match self.offsets[slot].checked_add_signed(offset) {
                Some(inside) if inside < self.size => emit(Instr::Lda(inside)),
                _ => {
                    emit(Instr::Lda(self.offsets[slot]));
                    emit(Instr::LdcI64(offset.into()));
                    emit(Instr::Binary(BinaryOp::Add, Type::I64));
                }
            },
        }
    }
}
