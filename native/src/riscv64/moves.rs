//! The instructions for moves, constants, jumps and frames.

use svc_codegen::{Class, Label};
use svc_ir::Operand;
use svc_isa::riscv64::{
    Binary, Cond, Immediate, Inst, Load, Locate, RA, SP, Store, Unary, ZERO, fits,
};
use svc_isa::{Base, Memory, Place, Reg};

use super::registers::{FLOAT_SCRATCH, INT_SCRATCH, REACH, RELAY};
use super::{Placement, Riscv64, Special, Writer};
use crate::emit::Callee;
use crate::instrument::PAGE;
use crate::target::Emit;
use crate::unit::{OFFSET_LIMIT, global, is_modest};

/// The largest frame whose saved registers all have compressed loads and stores.
const COMPRESSED_FRAME: u32 = 496;

impl Emit for Riscv64 {
    const RED_ZONE: u32 = 0;
    const LINK: Option<Reg> = Some(RA);
    const FRAME_POINTER_DEPTH: u32 = 0;
    const LEAST_ALIGNMENT: u32 = 2;
    const FUNCTION_ALIGNMENT: u32 = 2;
    const LOOP_ALIGNMENT: Option<(u8, u8)> = None;
    const SHARED_EPILOGUE_BELOW: f32 = f32::INFINITY;
    const RETURN: Inst = Inst::Indirect { target: RA, is_call: false };

    fn scratch(class: Class) -> Reg {
        [INT_SCRATCH, FLOAT_SCRATCH][class as usize]
    }

    fn write(writer: &mut Writer, mut inst: Inst) {
        if let Inst::Load { memory, .. } | Inst::Store { memory, .. } = &mut inst
            && let Base::Reg(base) = memory.base
        {
            let (base, offset) = writer.reach(base, memory.offset);
            *memory = Memory::at(base, offset);
        }
        writer.put(inst);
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
        let inst = match (from, to) {
            _ if from == to => return,
            (Place::Memory(_), Place::Memory(_)) => {
                Self::write_copy(writer, from, RELAY.into());
                return Self::write_copy(writer, RELAY.into(), to);
            }
            (Place::Memory(memory), Place::Reg(dest)) => Inst::Load {
                op: if dest.is_float() { Load::Double } else { Load::I64 },
                dest,
                memory,
            },
            (Place::Reg(source), Place::Memory(memory)) => {
                let op = if source.is_float() { Store::Double } else { Store::I64 };
                Inst::Store { op, source, memory }
            }
            (Place::Reg(source), Place::Reg(dest)) => match (source.is_float(), dest.is_float()) {
                (true, true) => {
                    Inst::Binary { op: Binary::SignDouble, dest, left: source, right: source }
                }
                (true, false) => Inst::Unary { op: Unary::DoubleToBits, dest, source },
                (false, true) => Inst::Unary { op: Unary::BitsToDouble, dest, source },
                (false, false) => Inst::copy(dest, source),
            },
        };
        Self::write(writer, inst);
    }

    fn write_constant(writer: &mut Writer, constant: Operand, to: Place) {
        match (constant, to) {
            (Operand::I32(0) | Operand::I64(0) | Operand::F64(0), _) => writer.copy(ZERO, to),
            (Operand::F32(bits), Place::Reg(dest)) => {
                writer.number(REACH, (bits as i32).into());
                writer.put(Inst::Unary { op: Unary::BitsToSingle, dest, source: REACH });
            }
            (Operand::F64(bits), Place::Reg(dest)) => {
                let pooled = writer.pooled(bits);
                writer.copy(pooled, dest);
            }
            (_, Place::Reg(dest)) => writer.integer(constant, dest),
            // A slot is read whole, and a `float` has to come out of it boxed.
            (Operand::F32(_) | Operand::F64(_), _) => {
                Self::write_constant(writer, constant, RELAY.into());
                writer.copy(RELAY, to);
            }
            (_, Place::Memory(memory)) => {
                // A store that is out of reach needs `t6` itself.
                let carrier = if fits(memory.offset.into()) { REACH } else { RELAY };
                writer.integer(constant, REACH);
                writer.copy(REACH, carrier);
                writer.copy(carrier, to);
            }
        }
    }

    /// The linker shortens a far jump where it can.
    fn write_jump(writer: &mut Writer, label: u32) {
        writer.put(if writer.is_within_reach() {
            Inst::Jump { label }
        } else {
            Inst::FarJump { label }
        });
    }

    fn write_call(writer: &mut Writer, callee: Callee, is_tail: bool) {
        writer.put(match callee {
            Callee::Reg(target) => Inst::Indirect { target, is_call: !is_tail },
            Callee::Symbol(target) => Inst::Call { target, is_tail },
        });
    }

    fn write_prologue(writer: &mut Writer) {
        let (frame, first_step) = (writer.frame, writer.first_step());
        writer.add(SP, -i64::from(first_step));
        writer.describe_top(SP, first_step);
        for &(reg, depth) in &frame.saved {
            writer.copy(reg, writer.saved_at(depth));
        }
        if let Some((pointer, depth)) = frame.pointer {
            writer.describe_saved_registers();
            writer.add_small(pointer, SP, (first_step - depth) as i32);
            writer.describe_top(pointer, depth);
        }
        let probed = writer.probe_pages();
        writer.add(SP, -i64::from(frame.size - first_step - probed));
        if frame.pointer.is_none() && frame.size > first_step {
            writer.describe_top(SP, frame.size);
        }
    }

    fn write_epilogue(writer: &mut Writer) {
        let (frame, first_step) = (writer.frame, writer.first_step());
        match frame.pointer {
            Some((pointer, depth)) => writer.add_small(SP, pointer, -((first_step - depth) as i32)),
            None => writer.add(SP, (frame.size - first_step).into()),
        }
        if frame.pointer.is_some() || frame.size > first_step {
            writer.describe_top(SP, first_step);
        }
        for &(reg, depth) in &frame.saved {
            writer.copy(writer.saved_at(depth), reg);
        }
        writer.add(SP, first_step.into());
        writer.describe_top(SP, 0);
        writer.describe_restored_registers();
    }
}

/// The low 12 bits of a number, as an instruction extends them.
fn low_part(number: i64) -> i64 {
    number << 52 >> 52
}

/// Whether [`Writer::number`] needs at most four instructions: 32 bits, a shift and an addition.
fn is_cheap(number: i64) -> bool {
    [number, !number]
        .iter()
        .any(|&bits| i32::try_from(bits >> (bits.trailing_zeros() % 64)).is_ok())
}

impl Writer<'_> {
    pub(super) fn copy(&mut self, from: impl Into<Place>, to: impl Into<Place>) {
        Riscv64::write_copy(self, from.into(), to.into());
    }

    pub(super) fn add_small(&mut self, dest: Reg, source: Reg, value: i32) {
        self.put(Inst::Immediate { op: Immediate::Add, dest, source, value });
    }

    /// Gives a base and an offset that fits, for the same address.
    pub(super) fn reach(&mut self, base: Reg, offset: i32) -> (Reg, i32) {
        if fits(offset.into()) {
            return (base, offset);
        }
        let low = low_part(offset.into());
        self.number(REACH, i64::from(offset) - low);
        self.put(Inst::Binary { op: Binary::Add, dest: REACH, left: REACH, right: base });
        (REACH, low as i32)
    }

    /// Builds a number from its upper bits down, twelve at a time.
    pub(super) fn number(&mut self, dest: Reg, number: i64) {
        let low = low_part(number);
        let high = number.wrapping_sub(low);
        let in_place = |op, value| Inst::Immediate { op, dest, source: dest, value };
        if high == 0 {
            return self.add_small(dest, ZERO, low as i32);
        }
        let add = if i32::try_from(number).is_ok() {
            self.put(Inst::Upper { dest, value: high as u32 >> 12 });
            Immediate::Add32
        } else {
            let shift = high.trailing_zeros();
            self.number(dest, high >> shift);
            self.put(in_place(Immediate::ShiftLeft, shift as i32));
            Immediate::Add
        };
        if low != 0 {
            self.put(in_place(add, low as i32));
        }
    }

    fn integer(&mut self, constant: Operand, dest: Reg) {
        match constant {
            Operand::Slot(slot, offset) => {
                let near = if is_modest(offset) { offset } else { 0 };
                let (base, in_frame) = self.frame.slot(slot, near);
                let (base, in_frame) = self.reach(base, in_frame);
                self.add_small(dest, base, in_frame);
                self.add(dest, (offset - near).into());
            }
            Operand::Sym(sym, offset) => {
                let (op, near) = match offset {
                    _ if !self.unit.is_near(sym) => (Locate::Global, 0),
                    0..OFFSET_LIMIT => (Locate::Near, offset),
                    _ => (Locate::Near, 0),
                };
                self.put(Inst::Locate { op, dest, symbol: global(sym), offset: near });
                self.add(dest, (offset - near).into());
            }
            _ => {
                let number = constant.as_int().unwrap_or_default();
                if is_cheap(number) {
                    self.number(dest, number);
                } else {
                    let pooled = self.pooled(number as u64);
                    self.copy(pooled, dest);
                }
            }
        }
    }

    /// Adds to a register. If that is `t6`, a large number borrows the other scratch register.
    fn add(&mut self, reg: Reg, number: i64) {
        if number == 0 {
            return;
        }
        if fits(number) {
            return self.add_small(reg, reg, number as i32);
        }
        let carrier = if reg == REACH { INT_SCRATCH } else { REACH };
        if carrier == INT_SCRATCH {
            self.copy(carrier, RELAY);
        }
        self.number(carrier, number);
        self.put(Inst::Binary { op: Binary::Add, dest: reg, left: reg, right: carrier });
        if carrier == INT_SCRATCH {
            self.copy(RELAY, carrier);
        }
    }

    /// Moves the stack pointer down the frame's whole pages, touching each, so that it cannot step
    /// over a guard page. Gives the bytes that it went.
    fn probe_pages(&mut self) -> u32 {
        let (frame, first_step) = (self.frame, self.first_step());
        let bytes = (frame.size - first_step) / PAGE * PAGE;
        if !frame.is_probed || bytes == 0 {
            return 0;
        }
        self.copy(SP, INT_SCRATCH);
        self.add(INT_SCRATCH, -i64::from(bytes));
        if frame.pointer.is_none() {
            self.describe_top(INT_SCRATCH, first_step + bytes);
        }
        let label = self.new_label();
        self.define(label);
        self.add(SP, -i64::from(PAGE));
        self.copy(ZERO, Memory::at(SP, 0));
        self.put(Inst::Branch { cond: Cond::NotEqual, left: SP, right: INT_SCRATCH, label });
        bytes
    }

    /// How far the stack pointer is below the caller's while registers are saved and restored.
    fn first_step(&self) -> u32 {
        if self.frame.size <= COMPRESSED_FRAME {
            self.frame.size
        } else {
            self.frame.saved_bytes.next_multiple_of(16)
        }
    }

    fn saved_at(&self, depth: u32) -> Memory {
        Memory::at(SP, (self.first_step() - depth) as i32)
    }
}
