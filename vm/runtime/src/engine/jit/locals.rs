//! Where values live: which locals have registers, which copy of each is current, and the
//! temporaries.
//!
//! A call clobbers every register. Before one, the live locals whose slots are stale are saved;
//! after it, each is loaded again when it is next needed. At a label every live one is in its
//! register.

use super::compiler::Compiler;
use super::{Jit, XMM0, slot};
use crate::engine::fast::Backend;
use crate::engine::fast::code::Procedure;
use crate::engine::lower::{Op, Operand};
use alloc::{vec, vec::Vec};
use svc_bytecode::{Instr, Label, Type};
use svc_isa::x86_64::{Inst, R8, R9, R10, R11, R12, R13, RAX, RBX, RDI, RDX, RSI, Size, xmm};
use svc_isa::{Memory, Place, Reg};

/// The hottest come first, in the registers that survive a call of Rust.
const INT_LOCALS: [Reg; 8] = [RBX, R12, R13, RDI, R8, R9, R10, R11];
const FLOAT_LOCALS: [Reg; 9] =
    [xmm(7), xmm(8), xmm(9), xmm(10), xmm(11), xmm(12), xmm(13), xmm(14), xmm(15)];
/// Temporaries also get the registers that a function has no locals for.
const TEMPS: RegSet = RDX.bit() | RSI.bit() | xmm(4).bit() | xmm(5).bit() | xmm(6).bit();
pub const FLOATS: RegSet = !0 << 32;

pub type RegSet = u64;

#[inline]
pub fn members(mut set: RegSet) -> impl Iterator<Item = Reg> {
    core::iter::from_fn(move || {
        let reg = (set != 0).then(|| Reg(set.trailing_zeros() as u8))?;
        set &= set - 1;
        Some(reg)
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    At(Place),
    Const(u64),
}

/// The locals that have registers, and when they are live.
pub struct Pinned {
    int_locals: u32,
    pub all: RegSet,
    /// Those that some instruction writes, or that start as zero.
    pub written: RegSet,
    /// The slot of the local in each register.
    homes: [u32; 48],
    live_at_labels: Vec<RegSet>,
    /// Indexed by instruction, for the calls and those that do not fall through.
    live_after: Vec<RegSet>,
}

impl Pinned {
    pub fn of(procedure: &Procedure<'_>) -> Pinned {
        let (body, liveness) = (procedure.body, procedure.liveness);
        let int_locals = body.proc.int_locals as usize;
        let mut pinned = Pinned {
            int_locals: int_locals as u32,
            all: 0,
            written: 0,
            homes: [0; 48],
            live_at_labels: vec![0; body.label_count()],
            live_after: Vec::new(),
        };
        let mut always_live = 0;
        let ints = (0..int_locals).zip(INT_LOCALS);
        let floats = (int_locals..body.local_count()).zip(FLOAT_LOCALS);
        for (local, reg) in ints.chain(floats) {
            pinned.all |= reg.bit();
            pinned.homes[usize::from(reg.0)] = procedure.layout.locals[local];
            if liveness.is_always_live(local) {
                always_live |= reg.bit();
            }
            for (label, live) in (0..).zip(&mut pinned.live_at_labels) {
                *live |= if liveness.is_live_at(Label(label), local) { reg.bit() } else { 0 };
            }
        }
        pinned.written = pinned.all;
        for (_, local) in body.parameter_locals() {
            pinned.written &= !pinned.bit_of(local);
        }
        pinned.find_live_sets(procedure, always_live);
        pinned
    }

    fn find_live_sets(&mut self, procedure: &Procedure<'_>, always: RegSet) {
        let body = procedure.body;
        let mut live = 0;
        self.live_after = vec![0; body.code.len()];
        for (at, instr) in body.code.iter().enumerate().rev() {
            match *instr {
                Instr::Lod(ty, index) | Instr::Str(ty, index) => {
                    let bit = self.bit_of(body.local(ty, index));
                    let overwritten = bit * RegSet::from(matches!(instr, Instr::Str(..)));
                    (live, self.written) =
                        ((live | bit) & !overwritten, self.written | overwritten);
                }
                Instr::Call(_) | Instr::Calli(_) | Instr::Setjmp => {
                    self.live_after[at] = live | always;
                }
                Instr::Tjp(label) | Instr::Fjp(label) => live |= self.live_at(label),
                _ if instr.is_terminator() => {
                    live = instr.targets().fold(0, |live, label| live | self.live_at(label));
                    self.live_after[at] = live | always;
                }
                _ => {}
            }
        }
    }

    #[inline]
    pub fn register_of(&self, local: u32) -> Option<Reg> {
        match local.checked_sub(self.int_locals) {
            None => INT_LOCALS.get(local as usize).copied(),
            Some(index) => FLOAT_LOCALS.get(index as usize).copied(),
        }
    }

    #[inline]
    fn bit_of(&self, local: usize) -> RegSet {
        self.register_of(local as u32).map_or(0, Reg::bit)
    }

    pub fn home(&self, reg: Reg) -> Memory {
        slot(self.homes[usize::from(reg.0)])
    }

    #[inline]
    pub fn live_at(&self, label: Label) -> RegSet {
        self.live_at_labels[label.0 as usize]
    }

    pub fn live_after(&self, instr: u32) -> RegSet {
        self.live_after[instr as usize]
    }

    pub fn free_for_temps(&self) -> RegSet {
        INT_LOCALS.iter().chain(&FLOAT_LOCALS).fold(TEMPS, |set, reg| set | reg.bit()) & !self.all
    }
}

impl Compiler<'_> {
    /// Stores those of these locals whose slots are stale.
    pub(super) fn save(&mut self, locals: RegSet) {
        for reg in members(locals & self.in_register & !self.in_frame) {
            self.asm.store(self.pinned.home(reg), reg);
        }
        self.in_frame |= locals & self.in_register;
    }

    /// Loads those of these locals that are not in their registers. It leaves the flags alone.
    #[inline]
    pub(super) fn restore(&mut self, locals: RegSet) {
        for reg in members(locals & !self.in_register) {
            self.asm.load(reg, self.pinned.home(reg));
        }
        self.in_register |= locals;
    }

    /// Where each source is. Those that are used for the last time give up their places, so the
    /// destination may get one of them.
    #[inline]
    pub(super) fn sources(&mut self, op: &Op) -> [Value; 3] {
        let mut values = [Value::Const(0); 3];
        for (value, &source) in values.iter_mut().zip(&op.sources) {
            *value = match (source, self.register_of(source)) {
                (_, Some(reg)) => {
                    self.restore(reg.bit());
                    Value::At(reg.into())
                }
                (Operand::None, _) => continue,
                (Operand::Const(bits), _) => Value::Const(bits),
                (Operand::Temp(temp), _) => Value::At(self.temps[temp as usize]),
                _ => Value::At(slot(self.procedure.layout.slot_of(source)).into()),
            };
        }
        for (position, &source) in op.sources.iter().enumerate() {
            if let Operand::Temp(temp) = source
                && self.procedure.lowered.temps[temp as usize].last_use as usize == self.index
                && !op.sources[..position].contains(&source)
            {
                self.release(self.temps[temp as usize]);
            }
        }
        values
    }

    pub(super) fn register_of(&self, operand: Operand) -> Option<Reg> {
        if let Operand::Local(local) = operand { self.pinned.register_of(local) } else { None }
    }

    fn release(&mut self, place: Place) {
        match place {
            Place::Reg(reg) => self.free_registers |= reg.bit(),
            slot => self.free_slots.push(slot),
        }
    }

    /// Where a result goes, which is in the place of `hint` if that is free.
    pub(super) fn destination(&mut self, dest: Operand, hint: Value) -> Place {
        if let Some(reg) = self.register_of(dest) {
            (self.in_register, self.in_frame) =
                (self.in_register | reg.bit(), self.in_frame & !reg.bit());
            self.checked.forget(reg);
            return reg.into();
        }
        match dest {
            Operand::Temp(temp) => self.place_temp(temp as usize, hint),
            Operand::Argument(position) => {
                slot(self.procedure.layout.shape.stride + Jit::PINS.first_argument() + position)
                    .into()
            }
            _ => slot(self.procedure.layout.slot_of(dest)).into(),
        }
    }

    fn place_temp(&mut self, number: usize, hint: Value) -> Place {
        let temp = self.procedure.lowered.temps[number];
        let next_bulk =
            self.bulk_ops.get(self.bulk_ops.partition_point(|&index| index <= self.index));
        let crosses_rust = next_bulk.is_some_and(|&index| index < temp.last_use as usize);
        let free = if crosses_rust {
            0
        } else {
            self.free_registers & if temp.ty.is_float() { FLOATS } else { !FLOATS }
        };
        let hinted = if let Value::At(Place::Reg(reg)) = hint { free & reg.bit() } else { 0 };
        let place = match members(hinted).chain(members(free)).next() {
            Some(reg) => {
                self.free_registers &= !reg.bit();
                reg.into()
            }
            None => self.free_slots.pop().unwrap_or_else(|| {
                self.frame_words += 1;
                slot(self.frame_words - 1).into()
            }),
        };
        if temp.last_use == temp.definition {
            self.release(place);
        }
        self.temps[number] = place;
        place
    }

    /// Has `compute` leave a result in a register, and puts it in its place. That register may be a
    /// source's, but is none of `unharmed`.
    pub(super) fn produce(
        &mut self,
        op: &Op,
        ty: Type,
        hint: Value,
        unharmed: &[Value],
        compute: impl FnOnce(&mut Self, Reg),
    ) {
        let dest = self.destination(op.dest, hint);
        let reg = match dest {
            Place::Reg(reg) if !unharmed.contains(&Value::At(dest)) => reg,
            _ if ty.is_float() => XMM0,
            _ => RAX,
        };
        compute(self, reg);
        self.asm.store(dest, reg);
    }

    /// Leaves the flags alone. A float constant passes through RAX.
    pub(super) fn load(&mut self, reg: Reg, value: Value) {
        match value {
            Value::At(place) => self.asm.load(reg, place),
            Value::Const(bits) if reg.is_float() => {
                self.asm.load_constant(RAX, bits);
                self.asm.load(reg, RAX);
            }
            Value::Const(bits) => self.asm.load_constant(reg, bits),
        }
    }

    /// The register that holds a value, which is `scratch` if it was in none.
    pub(super) fn in_a_register(&mut self, value: Value, scratch: Reg) -> Reg {
        let Value::At(Place::Reg(reg)) = value else {
            self.load(scratch, value);
            return scratch;
        };
        reg
    }

    /// The place that holds a value, which is `scratch` for a constant.
    pub(super) fn in_a_place(&mut self, value: Value, scratch: Reg) -> Place {
        if let Value::At(place) = value { place } else { self.in_a_register(value, scratch).into() }
    }

    pub(super) fn copy(&mut self, op: &Op, value: Value) {
        match (self.destination(op.dest, value), value.immediate(Size::Quad)) {
            (Place::Reg(reg), _) => self.load(reg, value),
            (dest, Some(value)) => {
                self.asm.put(Inst::StoreImmediate { size: Size::Quad, dest, value });
            }
            (place, None) => {
                let reg = self.in_a_register(value, RAX);
                self.asm.store(place, reg);
            }
        }
    }
}

impl Value {
    /// A constant that an instruction of this size can hold.
    pub fn immediate(self, size: Size) -> Option<i32> {
        match self {
            Value::Const(bits) if size == Size::Quad => (bits as i64).try_into().ok(),
            Value::Const(bits) => Some(bits as i32),
            Value::At(_) => None,
        }
    }
}
