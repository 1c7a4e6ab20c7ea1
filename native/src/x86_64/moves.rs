//! The instructions for moves, constants, jumps and frames.

use svc_codegen::{Class, Label};
use svc_ir::{Feature, Features, Operand};
use svc_isa::x86_64::{
    Alu, Cond, Inst, Locate, OnMemory, Packed, Plain, R11, RAX, RBP, RSP, Size, Transfer, Unary,
};
use svc_isa::{Memory, Place, Reg};

use super::forms::clear;
use super::registers::{RELAY, SCRATCH, UPPER_FLOATS, X87};
use super::vectors::vector_move;
use super::{Placement, Special, Writer, X86_64};
use crate::emit::Callee;
use crate::instrument::PAGE;
use crate::output::Unwind;
use crate::select::STACK_ALIGNMENT;
use crate::target::Emit;
use crate::unit::{global, is_modest};

impl Emit for X86_64 {
    const RED_ZONE: u32 = 128;
    const LINK: Option<Reg> = None;
    const FRAME_POINTER_DEPTH: u32 = 8;
    const FUNCTION_ALIGNMENT: u32 = 16;
    const LEAST_ALIGNMENT: u32 = 1;
    const LOOP_ALIGNMENT: Option<(u8, u8)> = Some((16, 10));
    const SHARED_EPILOGUE_BELOW: f32 = 0.1;
    const RETURN: Inst = Inst::Plain(Plain::Return);

    const BRANCH_TARGET: Option<Inst> = Some(Inst::Plain(Plain::BranchTarget));

    const CLEAR_UPPER: Option<Inst> = Some(Inst::Plain(Plain::ZeroUpper));

    fn adapted(inst: Inst, features: Features) -> Inst {
        if features.has(Feature::Avx) { inst.with_vex() } else { inst }
    }

    fn scratch(_: Class) -> Reg {
        SCRATCH
    }

    /// No code that svc selects reads the carry of an addition.
    fn shortened(inst: Inst) -> Inst {
        match inst {
            Inst::AluImmediate { op: Alu::Sub, dest: Place::Reg(RSP), value: 8, .. } => {
                Inst::Push(RAX.into())
            }
            Inst::AluImmediate { op: Alu::Add, size, dest, value: 1 } => {
                Inst::Unary { op: Unary::Inc, size, dest }
            }
            Inst::AluImmediate { op: Alu::Add, size, dest, value: -1 }
            | Inst::AluImmediate { op: Alu::Sub, size, dest, value: 1 } => {
                Inst::Unary { op: Unary::Dec, size, dest }
            }
            inst => inst,
        }
    }

    fn write_special(
        writer: &mut Writer,
        special: &Special,
        placement: &mut Placement,
        successors: &[Label],
    ) {
        writer.special(special, placement, successors);
    }

    fn write_copy(writer: &mut Writer, from: Place, to: Place) {
        match (from, to) {
            (_, Place::Reg(to)) => writer.put(Inst::load_word(to, from)),
            (Place::Reg(from), _) => writer.put(Inst::store_word(to, from)),
            _ => {
                writer.put(Inst::load_word(RELAY, from));
                writer.put(Inst::store_word(to, RELAY));
            }
        }
    }

    fn write_vector_copy(writer: &mut Writer, mut from: Place, to: Place) {
        let bytes = writer.frame.float_bytes;
        if let (Place::Memory(_), Place::Memory(_)) = (from, to) {
            writer.put(vector_move(bytes, RELAY.into(), from));
            from = RELAY.into();
        }
        writer.put(vector_move(bytes, to, from));
    }

    fn write_exchange(writer: &mut Writer, one: Reg, other: Reg) -> bool {
        if one.is_float() {
            return false;
        }
        writer.put(Inst::Exchange { one, other });
        true
    }

    /// An `i32` is extended by zeros, like the result of any 32-bit instruction.
    fn write_constant(writer: &mut Writer, constant: Operand, to: Place) {
        if matches!(to, Place::Reg(reg) if UPPER_FLOATS.contains(&reg)) {
            X86_64::write_constant(writer, constant, RELAY.into());
            return X86_64::write_vector_copy(writer, RELAY.into(), to);
        }
        match (constant.as_bits(), to) {
            (Some(bits), _) => writer.number(bits, to),
            (None, Place::Reg(_)) if let Operand::Zeros(_) = constant => writer.number(0, to),
            (None, _) if let Operand::Zeros(_) = constant => {
                writer.number(0, RELAY.into());
                X86_64::write_vector_copy(writer, RELAY.into(), to);
            }
            (None, Place::Reg(reg)) if !reg.is_float() => writer.address(constant, reg),
            (None, _) => {
                // An address can be made only in an integer register, so one is borrowed.
                writer.put(Inst::load_word(RELAY, RAX.into()));
                writer.address(constant, RAX);
                writer.put(Inst::store_word(to, RAX));
                writer.put(Inst::load_word(RAX, RELAY.into()));
            }
        }
    }

    fn write_wide(writer: &mut Writer, reg: Reg, memory: Memory, is_load: bool) {
        writer.put(match (reg, is_load) {
            (X87, true) => Inst::OnMemory { op: OnMemory::X87Load, memory },
            (X87, false) => Inst::OnMemory { op: OnMemory::X87Store, memory },
            (_, true) => Inst::VectorLoad { dest: reg, source: memory },
            (_, false) => Inst::VectorStore { dest: memory, source: reg },
        });
    }

    fn write_jump(writer: &mut Writer, label: u32) {
        writer.put(Inst::Jump { cond: None, label });
    }

    fn write_call(writer: &mut Writer, callee: Callee, is_tail: bool) {
        let op = if is_tail { Transfer::Jump } else { Transfer::Call };
        writer.put(match callee {
            Callee::Reg(reg) => Inst::Indirect { op, target: reg.into() },
            Callee::Symbol(target) => {
                Inst::Direct { op, target, through_table: writer.unit.may_be_elsewhere(target) }
            }
        });
    }

    fn write_prologue(writer: &mut Writer) {
        let frame = writer.frame;
        for (position, &(reg, depth)) in frame.saved.iter().enumerate() {
            writer.put(Inst::Push(reg.into()));
            if frame.pointer.is_none() {
                writer.describe_top(RSP, depth);
            } else if position == 0 {
                writer.describe_top(RSP, depth);
                writer.describe(Unwind::Saved { reg, depth });
                writer.put(Inst::load_word(RBP, RSP.into()));
                writer.describe_top(RBP, depth);
            }
        }
        if frame.size > frame.saved_bytes {
            let probed = writer.probe_pages();
            writer.change(Alu::Sub, RSP, (frame.size - frame.saved_bytes - probed) as i32);
            if frame.pointer.is_none() {
                writer.describe_top(RSP, frame.size);
            }
        }
        if frame.stack_align > STACK_ALIGNMENT {
            writer.change(Alu::And, RSP, (frame.stack_align as i32).wrapping_neg());
        }
    }

    /// Popped words stay where they were, in the red zone, so the unwinder may go on reading them
    /// there.
    fn write_epilogue(writer: &mut Writer) {
        let frame = writer.frame;
        if let Some((pointer, depth)) = frame.pointer {
            let last_saved = Memory::at(pointer, -((frame.saved_bytes - depth) as i32));
            writer.put(Inst::LoadAddress { size: Size::Quad, dest: RSP, address: last_saved });
        } else if frame.size > frame.saved_bytes {
            writer.change(Alu::Add, RSP, (frame.size - frame.saved_bytes) as i32);
            writer.describe_top(RSP, frame.saved_bytes);
        }
        for (position, &(reg, depth)) in frame.saved.iter().enumerate().rev() {
            writer.put(Inst::Pop(reg.into()));
            if frame.pointer.is_none() || position == 0 {
                writer.describe_top(RSP, depth - 8);
            }
        }
    }
}

impl Writer<'_> {
    fn change(&mut self, op: Alu, reg: Reg, value: i32) {
        self.put(Inst::AluImmediate { op, size: Size::Quad, dest: reg.into(), value });
    }

    /// Moves the stack pointer down the frame's whole pages, touching each, so that it cannot step
    /// over a guard page. Gives the bytes that it went. R11 is free on entry to a function.
    fn probe_pages(&mut self) -> u32 {
        let frame = self.frame;
        if !frame.is_probed {
            return 0;
        }
        let bytes = (frame.size - frame.saved_bytes) / PAGE * PAGE;
        self.put(Inst::LoadAddress {
            size: Size::Quad,
            dest: R11,
            address: Memory::at(RSP, -(bytes as i32)),
        });
        if frame.pointer.is_none() {
            self.describe_top(R11, frame.saved_bytes + bytes);
        }
        let label = self.new_label();
        self.define(label);
        self.change(Alu::Sub, RSP, PAGE as i32);
        self.put(Inst::AluImmediate {
            op: Alu::Or,
            size: Size::Quad,
            dest: Memory::at(RSP, 0).into(),
            value: 0,
        });
        self.put(Inst::Alu { op: Alu::Cmp, size: Size::Quad, dest: RSP, source: R11.into() });
        self.put(Inst::Jump { cond: Some(Cond::NotEqual), label });
        bytes
    }

    fn number(&mut self, bits: u64, to: Place) {
        match (to, i32::try_from(bits as i64)) {
            (Place::Reg(reg), Ok(0)) if reg.is_float() => {
                self.put(Inst::Packed { op: Packed::Xor, dest: reg, source: reg });
            }
            (Place::Reg(reg), Ok(0)) => self.put(clear(reg)),
            (Place::Reg(reg), _) if !reg.is_float() => self.put(Inst::constant(reg, bits)),
            (Place::Memory(_), Ok(value)) => {
                self.put(Inst::StoreImmediate { size: Size::Quad, dest: to, value });
            }
            _ => {
                let pooled = self.pooled(bits);
                X86_64::write_copy(self, pooled.into(), to);
            }
        }
    }

    fn address(&mut self, address: Operand, dest: Reg) {
        let near = |offset: i32| if is_modest(offset) { offset } else { 0 };
        let load = |address| Inst::LoadAddress { size: Size::Quad, dest, address };
        let (inst, rest) = match address {
            Operand::Slot(slot, offset) => {
                let (base, in_frame) = self.frame.slot(slot, near(offset));
                (load(Memory::at(base, in_frame)), offset - near(offset))
            }
            Operand::Sym(sym, offset) if self.unit.is_near_or_copied(sym) => {
                (load(Memory::of(global(sym), near(offset))), offset - near(offset))
            }
            Operand::Sym(sym, offset) if self.unit.is_far(sym) => {
                (Inst::load_word(dest, self.pooled_address(sym).into()), offset)
            }
            Operand::Sym(sym, offset) => {
                (Inst::Locate { op: Locate::Global, dest, symbol: global(sym) }, offset)
            }
            _ => unreachable!("any other constant is a number"),
        };
        self.put(inst);
        if rest != 0 {
            self.change(Alu::Add, dest, rest);
        }
    }
}
