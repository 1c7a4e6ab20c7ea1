//! The layout of a stack frame. From the top: the caller's arguments, the return address or saved
//! variadic registers, saved registers, slots from large to small, spill slots, and the arguments
//! of the next call.

use svc_codegen::{Class, Code, Location, Reg, RegSet, Step};
use svc_ir::{Operand, Slot, Table};

use super::{Memory, Origin};
use crate::instruction::{Address, Base, Form, Kind};
use crate::isa::Isa;
use crate::select::FrameNeeds;

/// Leaves room for the offsets that are added to a slot's own.
const SIZE_LIMIT: u64 = (1 << 31) - (1 << 25);

pub(crate) struct Frame {
    /// From the top down, each with its distance below the caller's stack pointer.
    pub saved: Vec<(Reg, u32)>,
    /// From the caller's stack pointer down to the last saved register.
    pub saved_bytes: u32,
    /// From the caller's stack pointer down to this function's.
    pub size: u32,
    /// The frame pointer and its distance below the caller's stack pointer, if the stack pointer
    /// moves.
    pub pointer: Option<(Reg, u32)>,
    /// The stack pointer ends up rounded down to this.
    pub stack_align: u32,
    stack_pointer: Reg,
    /// Each slot's distance above the stack pointer, as the prologue leaves it.
    offsets: Table<Slot, i64>,
    /// The two slots that move with the stack pointer.
    moving: [Slot; 2],
    spill_offsets: [i64; 2],
}

/// What some steps need of the frame.
#[derive(Default)]
pub(super) struct Demands {
    pub registers: RegSet,
    pub slots: Vec<Slot>,
    pub spills: bool,
    /// An `asm` statement may call too.
    pub calls: bool,
}

impl Demands {
    pub fn add<I: Isa>(&mut self, code: &Code<I>, step: &Step) {
        code.for_each_location(step, |location| match location {
            Location::Reg(reg) => self.registers |= reg,
            Location::Slot(..) => self.spills = true,
            Location::Constant(Operand::Slot(slot, _)) => self.slots.push(slot),
            Location::Constant(_) | Location::Scratch(_) => {}
        });
        let &Step::Inst(inst) = step else { return };
        let (instruction, effects) = (code.op(inst), code.effects(inst));
        self.registers |= effects.clobbers;
        self.slots.extend(instruction.args.iter().filter_map(|arg| match arg.form {
            Form::Memory(Address { base: Base::Slot(slot), .. }) => Some(slot),
            _ => None,
        }));
        let wide: [&[_]; 2] = match &instruction.kind {
            Kind::Entry(wide) | Kind::Return(wide) => [wide, &[]],
            Kind::Call { wide_args, wide_results } => [wide_args, wide_results],
            _ => [&[], &[]],
        };
        self.slots.extend(wide.into_iter().flatten().map(|wide| wide.slot));
        self.calls |= effects.is_call
            || matches!(&instruction.kind, Kind::Asm(text) if !text.trim().is_empty());
    }
}

impl Frame {
    /// `None` if it would be too large.
    pub(super) fn new<I: Isa>(code: &Code<I>, needs: &FrameNeeds) -> Option<Frame> {
        let mut demands = Demands::default();
        code.blocks
            .values()
            .flat_map(|block| &block.steps)
            .for_each(|step| demands.add(code, step));

        let link = I::LINK.filter(|&link| {
            demands.calls || needs.has_frame_pointer || demands.registers.contains(link)
        });
        let pointer = needs.has_frame_pointer.then_some(I::FRAME_POINTER);
        let others =
            (demands.registers & I::CALLEE_SAVED) - pointer.into_iter().collect::<RegSet>();
        let top = I::RETURN_ADDRESS_BYTES + needs.variadic_bytes;
        let saved: Vec<_> = link
            .into_iter()
            .chain(pointer)
            .chain(others.iter())
            .zip((top + 8..).step_by(8))
            .collect();
        let saved_bytes = top + 8 * saved.len() as u32;

        let mut offsets = needs.slots.table(0);
        let outgoing_bytes = needs.outgoing_bytes.next_multiple_of(16);
        let int_spills = 8 * u64::from(code.slot_count(Class::Int));
        let mut end = outgoing_bytes + int_spills + 8 * u64::from(code.slot_count(Class::Float));
        demands.slots.sort_unstable_by_key(|&slot| (needs.slots[slot].size, slot));
        demands.slots.dedup();
        for &slot in &demands.slots {
            let start = end.next_multiple_of(needs.slots[slot].align.into());
            (offsets[slot], end) = (start as i64, start + needs.slots[slot].size);
        }

        let is_leaf = !demands.calls && pointer.is_none();
        let full_size = (end + u64::from(saved_bytes)).next_multiple_of(16);
        let fits_red_zone =
            is_leaf && I::RED_ZONE > 0 && full_size <= u64::from(saved_bytes + I::RED_ZONE);
        let size = if fits_red_zone { saved_bytes.into() } else { full_size };
        let shift = size as i64 - full_size as i64;
        offsets.values_mut().for_each(|offset| *offset += shift);
        (offsets[needs.incoming], offsets[needs.outgoing], offsets[needs.dynamic]) =
            (size as i64, 0, outgoing_bytes as i64);
        let first_spill = outgoing_bytes as i64 + shift;
        (size < SIZE_LIMIT).then(|| Frame {
            // It points at its own saved value on x86-64, and just above the return address on
            // RISC-V.
            pointer: pointer.map(|reg| (reg, if I::LINK.is_some() { top } else { top + 8 })),
            saved,
            saved_bytes,
            size: size as u32,
            stack_align: needs.stack_align,
            stack_pointer: I::STACK_POINTER,
            offsets,
            moving: [needs.outgoing, needs.dynamic],
            spill_offsets: [first_spill, first_spill + int_spills as i64],
        })
    }

    pub fn slot(&self, slot: Slot, offset: i32) -> Memory {
        let offset = self.offsets[slot] + i64::from(offset);
        if self.moving.contains(&slot) {
            Memory::at(Origin::Reg(self.stack_pointer), offset)
        } else {
            self.fixed(offset)
        }
    }

    pub fn spill_slot(&self, class: Class, number: u32) -> Memory {
        self.fixed(self.spill_offsets[class as usize] + 8 * i64::from(number))
    }

    fn fixed(&self, offset: i64) -> Memory {
        match self.pointer {
            Some((reg, depth)) => {
                Memory::at(Origin::Reg(reg), offset - i64::from(self.size - depth))
            }
            None => Memory::at(Origin::Reg(self.stack_pointer), offset),
        }
    }
}
