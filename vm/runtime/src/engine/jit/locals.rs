//! Where each value is: which copy of a pinned local is current, and the places of temporaries.
//!
//! A call clobbers every register. Before one, the live locals whose slots are stale are saved;
//! after it, each is loaded again when it is next needed. A temporary may borrow the register of a
//! local that is not needed meanwhile, which then waits in its slot likewise.

use super::compiler::Compiler;
use super::host::{FIRST, FLOAT_SCRATCH};
use super::pinned::{FLOATS, RegSet, members};
use super::slot;
use crate::engine::lower::{Op, Operand};
use svc_bytecode::Type;

use svc_isa::{Place, Reg};

/// A temporary that lives through more operations than this borrows no register.
const LONGEST_LOAN: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    At(Place),
    Const(u64),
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

    /// Where a local is, if it is in its register or has none.
    pub(super) fn value_of_local(&self, local: Operand) -> Value {
        match self.register_of(local) {
            Some(reg) => Value::At(reg.into()),
            None => Value::At(slot(self.procedure.layout.slot_of(local)).into()),
        }
    }

    #[inline]
    pub(super) fn register_of(&self, operand: Operand) -> Option<Reg> {
        self.pinned.register_of(operand)
    }

    fn release(&mut self, place: Place) {
        match place {
            Place::Reg(reg) if self.borrowed & reg.bit() != 0 => self.borrowed &= !reg.bit(),
            Place::Reg(reg) => self.free_registers |= reg.bit(),
            slot => self.free_slots.push(slot),
        }
    }

    /// Where a result goes, which is in the place of `hint` if that is free.
    pub(super) fn destination(&mut self, dest: Operand, hint: Value) -> Place {
        self.scratch.forget(dest);
        if let Some(reg) = self.register_of(dest) {
            self.in_register |= reg.bit();
            self.in_frame &= !reg.bit();
            return reg.into();
        }
        match dest {
            Operand::Temp(temp) => self.place_temp(temp as usize, hint),
            Operand::Argument(position) => slot(self.procedure.layout.outgoing(position)).into(),
            _ => slot(self.procedure.layout.slot_of(dest)).into(),
        }
    }

    fn place_temp(&mut self, number: usize, hint: Value) -> Place {
        let temp = self.procedure.lowered.temps[number];
        let next_bulk =
            self.bulk_ops.get(self.bulk_ops.partition_point(|&index| index <= self.index));
        let crosses_rust = next_bulk.is_some_and(|&index| index < temp.last_use as usize);
        let reg = if crosses_rust {
            None
        } else {
            self.take_register(temp.ty, temp.last_use as usize, hint)
        };
        let place = match reg {
            Some(reg) => reg.into(),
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

    /// Takes the register that costs least to keep until the operation `last_use`.
    fn take_register(&mut self, ty: Type, last_use: usize, hint: Value) -> Option<Reg> {
        let ops = &self.procedure.lowered.ops;
        let mut lendable = 0;
        if last_use - self.index <= LONGEST_LOAN {
            lendable = self.pinned.all & !self.borrowed;
            for (index, op) in ops.iter().enumerate().take(last_use + 1).skip(self.index + 1) {
                lendable &= !self.pinned.read_by(index);
                if index < last_use {
                    lendable &= !self.pinned.written_by(op);
                }
            }
        }
        let holds_live_local = self.pinned.live_across(self.index) & self.in_register;
        let gratis = self.free_registers | lendable & !holds_live_local;
        let hinted = if let Value::At(Place::Reg(reg)) = hint { reg.bit() } else { 0 };
        let choices = [
            gratis & self.pinned.written_by(&ops[last_use]),
            gratis & hinted,
            self.free_registers,
            gratis,
            lendable & self.in_frame,
            lendable,
        ];
        let class = if ty.is_float() { FLOATS } else { !FLOATS };
        // The coldest locals have the highest registers, mostly.
        let reg = Reg(choices.into_iter().find_map(|set| (set & class).checked_ilog2())? as u8);
        if self.free_registers & reg.bit() != 0 {
            self.free_registers &= !reg.bit();
        } else {
            self.save(holds_live_local & reg.bit());
            self.in_register &= !reg.bit();
            self.borrowed |= reg.bit();
        }
        Some(reg)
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
            _ if ty.is_float() => FLOAT_SCRATCH[0],
            _ => FIRST,
        };
        self.scratch.overwrite(reg);
        compute(self, reg);
        self.asm.store(dest, reg);
    }

    /// Leaves the flags alone.
    pub(super) fn load(&mut self, reg: Reg, value: Value) {
        self.scratch.overwrite(reg);
        match value {
            Value::At(place) => self.asm.load(reg, place),
            Value::Const(bits) if reg.is_float() => self.asm.load_float_constant(reg, bits),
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
        match (self.destination(op.dest, value), value.small()) {
            (Place::Reg(reg), _) => self.load(reg, value),
            (dest, Some(value)) => self.asm.store_constant(dest, value),
            (place, None) => {
                let reg = self.in_a_register(value, FIRST);
                self.asm.store(place, reg);
            }
        }
    }
}

impl Value {
    /// A constant whose whole word is a signed number of 32 bits.
    pub fn small(self) -> Option<i32> {
        let Value::Const(bits) = self else { return None };
        (bits as i64).try_into().ok()
    }
}
