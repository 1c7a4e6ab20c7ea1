//! The layout of a stack frame. From the top: the caller's arguments, the return address or saved
//! variadic registers, saved registers, the stack's guard, slots from large to small, spill slots,
//! and the arguments of the next call.

use svc_codegen::{Class, Code, Location, RegSet, Step};
use svc_ir::{Operand, Slot, Table};
use svc_isa::{Memory, Reg};

use crate::Choices;
use crate::instruction::Kind;
use crate::instrument::{GUARD_SLOT, PAGE};
use crate::select::FrameNeeds;
use crate::target::{Isa, return_address_bytes};

/// This leaves room for the offsets that are added to a slot's own.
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
    /// Whether the prologue has to touch each page.
    pub is_probed: bool,
    /// Whether the return address is signed while it is in the frame.
    pub signs_return: bool,
    /// The slots that have a place, in order.
    placed: Vec<Slot>,
    stack_pointer: Reg,
    /// Each slot's distance above the stack pointer, as the prologue leaves it.
    offsets: Table<Slot, i64>,
    /// The two slots that move with the stack pointer.
    moving: [Slot; 2],
    spill_offsets: [i64; 2],
    /// The size of a floating-point spill slot, which is that of the function's widest vector.
    pub float_bytes: u32,
    /// Whether those slots are reached from the stack pointer, which alone is aligned enough.
    floats_move: bool,
}

/// What some steps need of the frame.
#[derive(Default)]
pub(super) struct Demands {
    pub registers: RegSet,
    pub slots: Vec<Slot>,
    pub spills: bool,
    pub calls: bool,
    /// Whether there is `asm` text, which may push onto the stack.
    pub has_asm: bool,
}

impl Demands {
    pub fn add<I: Isa>(&mut self, code: &Code<I>, steps: &[Step]) {
        for step in steps {
            code.for_each_location(step, |location| match location {
                Location::Reg(reg) => self.registers |= reg,
                Location::Slot(..) => self.spills = true,
                Location::Constant(Operand::Slot(slot, _)) => self.slots.push(slot),
                Location::Constant(_) | Location::Scratch(_) => {}
            });
            let &Step::Inst(inst) = step else { continue };
            let (instruction, effects) = (code.op(inst), code.effects(inst));
            // What a callee keeps in part, this function does not have to save for its own caller.
            self.registers |=
                if effects.is_call { effects.clobbers - I::KEPT_IN_PART } else { effects.clobbers };
            self.slots.extend_from_slice(&instruction.slots);
            self.calls |= effects.is_call;
            if let Kind::Asm(asm) = &instruction.kind {
                let mut words = asm.template.split(|c: char| !c.is_alphanumeric() && c != '_');
                self.calls |= words.any(|word| I::CALL_MNEMONICS.contains(&word));
                self.has_asm |= !asm.template.trim().is_empty();
            }
        }
    }
}

impl Frame {
    /// The error says why the function can have no such frame.
    pub(super) fn new<I: Isa>(
        code: &Code<I>,
        needs: &FrameNeeds,
        choices: Choices,
    ) -> Result<Frame, &'static str> {
        let mut demands = Demands::default();
        for block in code.blocks.values() {
            demands.add(code, &block.steps);
        }
        if needs.is_naked {
            if demands.spills || !demands.slots.is_empty() || needs.has_frame_pointer {
                return Err("it is naked, so the operands of its asm have to be constants");
            }
            demands = Demands::default();
        }
        let top = return_address_bytes::<I>() + needs.variadic_bytes;
        let mut registers = registers_to_save::<I>(&demands, needs.has_frame_pointer);
        registers.retain(|reg| !needs.global_registers.contains(reg));
        let saved: Vec<_> = registers.into_iter().zip((top + 8..).step_by(8)).collect();
        let saved_bytes = top + 8 * saved.len() as u32;

        let outgoing_bytes = needs.outgoing_bytes.next_multiple_of(16);
        let int_spills = 8 * u64::from(code.slot_count(Class::Int));
        let float_count = u64::from(code.slot_count(Class::Float));
        let float_bytes = needs.float_bytes;
        let first_float =
            outgoing_bytes.next_multiple_of(if float_count > 0 { float_bytes.into() } else { 1 });
        let first_int = first_float + u64::from(float_bytes) * float_count;
        let floats_move = float_count > 0 && needs.aligns_spills;
        let mut offsets = needs.slots.table(0);
        let mut end = first_int + int_spills;
        demands.slots.extend(needs.on_unwind.map(|(_, slot)| slot));
        demands.slots.sort_unstable();
        demands.slots.dedup();
        let placed = demands.slots.clone();
        let is_guard = |slot: Slot| needs.slots[slot].name.as_deref() == Some(GUARD_SLOT);
        demands.slots.sort_by_key(|&slot| (is_guard(slot), needs.slots[slot].size));
        for &slot in &demands.slots {
            let start = end.next_multiple_of(needs.slots[slot].align.into());
            offsets[slot] = start as i64;
            end = start + needs.slots[slot].size;
        }

        // A leaf leaves the stack pointer where it is, if all its data fits in the red zone.
        let full_size = (end + u64::from(saved_bytes)).next_multiple_of(16);
        let is_leaf = !demands.calls && !needs.has_frame_pointer;
        let is_safe = !demands.has_asm || end == 0;
        let fits_red_zone = I::RED_ZONE > 0 && full_size <= u64::from(saved_bytes + I::RED_ZONE);
        let size = if is_leaf && is_safe && fits_red_zone { saved_bytes.into() } else { full_size };
        if size >= SIZE_LIMIT {
            return Err("its stack frame is past the limit of 2 GiB");
        }
        let shift = size as i64 - full_size as i64;
        for offset in offsets.values_mut() {
            *offset += shift;
        }
        offsets[needs.incoming] = size as i64;
        offsets[needs.outgoing] = 0;
        offsets[needs.dynamic] = outgoing_bytes as i64;
        // Rounding the stack pointer down moves those slots away from the others, never onto them.
        let stack_align =
            if floats_move { needs.stack_align.max(float_bytes) } else { needs.stack_align };
        let pointer_depth = top + I::FRAME_POINTER_DEPTH;
        let saves_link = saved.iter().any(|&(reg, _)| Some(reg) == I::LINK);
        Ok(Frame {
            pointer: needs.has_frame_pointer.then_some((I::FRAME_POINTER, pointer_depth)),
            signs_return: choices.protects_returns && saves_link,
            is_probed: choices.probes_stack && size as u32 - saved_bytes >= PAGE,
            placed,
            saved,
            saved_bytes,
            size: size as u32,
            stack_align,
            stack_pointer: I::STACK_POINTER,
            offsets,
            moving: [needs.outgoing, needs.dynamic],
            spill_offsets: [first_int as i64 + shift, first_float as i64 + shift],
            float_bytes,
            floats_move,
        })
    }

    /// The base and offset of a place in a slot.
    pub fn slot(&self, slot: Slot, offset: i32) -> (Reg, i32) {
        let offset = self.offsets[slot] + i64::from(offset);
        if self.moving.contains(&slot) {
            (self.stack_pointer, offset as i32)
        } else {
            self.fixed(offset)
        }
    }

    /// How far a slot is above the caller's stack pointer, if the code has any use for it.
    pub fn height_of(&self, slot: Slot) -> Option<i64> {
        self.placed.binary_search(&slot).ok().map(|_| self.offsets[slot] - i64::from(self.size))
    }

    pub fn height_of_spill(&self, class: Class, number: u32) -> Option<i64> {
        let height = self.spill_offset(class, number) - i64::from(self.size);
        (class == Class::Int || !self.floats_move).then_some(height)
    }

    pub fn spill_slot(&self, class: Class, number: u32) -> Memory {
        let offset = self.spill_offset(class, number);
        if class == Class::Float && self.floats_move {
            return Memory::at(self.stack_pointer, offset as i32);
        }
        let (base, offset) = self.fixed(offset);
        Memory::at(base, offset)
    }

    fn spill_offset(&self, class: Class, number: u32) -> i64 {
        let size = if class == Class::Float { self.float_bytes } else { 8 };
        self.spill_offsets[class as usize] + i64::from(size) * i64::from(number)
    }

    fn fixed(&self, offset: i64) -> (Reg, i32) {
        match self.pointer {
            Some((reg, depth)) => (reg, (offset - i64::from(self.size - depth)) as i32),
            None => (self.stack_pointer, offset as i32),
        }
    }
}

/// From the top down: the link register, the frame pointer, and the others that have to be kept.
fn registers_to_save<I: Isa>(demands: &Demands, has_frame_pointer: bool) -> Vec<Reg> {
    let mut registers = Vec::new();
    if let Some(link) = I::LINK
        && (demands.calls
            || has_frame_pointer
            || demands.registers.contains(I::NUMBERING.allocated(link)))
    {
        registers.push(link);
    }
    let mut others = demands.registers & I::CALLEE_SAVED;
    if has_frame_pointer {
        registers.push(I::FRAME_POINTER);
        others -= I::NUMBERING.allocated(I::FRAME_POINTER);
    }
    registers.extend(others.iter().map(|reg| I::NUMBERING.real(reg)));
    registers
}
