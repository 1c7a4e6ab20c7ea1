//! Which locals have registers, and when each of those is live.

use super::host::{FLOAT_LOCALS, INT_LOCALS, TEMPS};
use super::slot;
use crate::engine::fast::code::Procedure;
use crate::engine::lower::{Callee, Kind, Op, Operand};
use alloc::{collections::BTreeMap, vec, vec::Vec};
use svc_bytecode::Label;
use svc_isa::{Memory, Reg};

pub const FLOATS: RegSet = !0 << 32;

pub type RegSet = u64;

#[inline]
pub fn members(mut set: RegSet) -> impl Iterator<Item = Reg> {
    core::iter::from_fn(move || {
        if set == 0 {
            return None;
        }
        let reg = Reg(set.trailing_zeros() as u8);
        set &= set - 1;
        Some(reg)
    })
}

pub struct Pinned {
    int_locals: u32,
    pub all: RegSet,
    /// Those that some operation writes.
    pub written: RegSet,
    /// The slot of the local in each register.
    homes: [u32; 64],
    live_at_labels: Vec<RegSet>,
    /// For each operation, those that it reads, and those whose present value is needed after it.
    read_by: Vec<RegSet>,
    live_across: Vec<RegSet>,
}

impl Pinned {
    pub fn of(procedure: &Procedure<'_>) -> Pinned {
        let (body, liveness) = (procedure.body, procedure.liveness);
        let (int_locals, op_count) = (body.proc.int_locals as usize, procedure.lowered.ops.len());
        let mut pinned = Pinned {
            int_locals: int_locals as u32,
            all: 0,
            written: 0,
            homes: [0; 64],
            live_at_labels: vec![0; body.label_count()],
            read_by: vec![0; op_count],
            live_across: vec![0; op_count],
        };
        let mut always_live = 0;
        let ints = (0..int_locals).zip(INT_LOCALS);
        let floats = (int_locals..body.local_count()).zip(FLOAT_LOCALS);
        for (local, &reg) in ints.chain(floats) {
            pinned.all |= reg.bit();
            pinned.homes[usize::from(reg.0)] = procedure.layout.locals[local];
            if liveness.is_always_live(local) {
                always_live |= reg.bit();
            }
            for (label, live) in (0..).zip(&mut pinned.live_at_labels) {
                *live |= if liveness.is_live_at(Label(label), local) { reg.bit() } else { 0 };
            }
        }
        pinned.find_live_sets(procedure, always_live);
        pinned
    }

    fn find_live_sets(&mut self, procedure: &Procedure<'_>, always: RegSet) {
        // A table may have been copied to many places.
        let mut live_at_tables = BTreeMap::new();
        let mut live = 0;
        for (index, op) in procedure.lowered.ops.iter().enumerate().rev() {
            match op.kind {
                Kind::Label(label) => live = self.live_at(label),
                Kind::Jump(edge) => live = self.live_at(edge.to),
                Kind::Branch(_, edge) => live |= self.live_at(edge.to),
                Kind::Switch(_) => {
                    live = *live_at_tables.entry(op.instr).or_insert_with(|| {
                        let targets = procedure.body.code[op.instr as usize].targets();
                        targets.fold(0, |live, label| live | self.live_at(label))
                    });
                }
                Kind::Return(_) | Kind::Trap | Kind::Unreachable | Kind::Call(Callee::Longjmp) => {
                    live = 0;
                }
                _ => {}
            }
            let [a, b, c] = op.sources;
            let (written, read) =
                (self.written_by(op), self.bit_of(a) | self.bit_of(b) | self.bit_of(c));
            self.written |= written;
            self.read_by[index] = read;
            self.live_across[index] = live & !written | always;
            live = live & !written | read;
        }
    }

    #[inline]
    pub fn register_of(&self, operand: Operand) -> Option<Reg> {
        let Operand::Local(local) = operand else { return None };
        match local.checked_sub(self.int_locals) {
            None => INT_LOCALS.get(local as usize).copied(),
            Some(index) => FLOAT_LOCALS.get(index as usize).copied(),
        }
    }

    #[inline]
    fn bit_of(&self, operand: Operand) -> RegSet {
        self.register_of(operand).map_or(0, Reg::bit)
    }

    #[inline]
    pub fn written_by(&self, op: &Op) -> RegSet {
        self.bit_of(op.dest)
    }

    #[inline]
    pub fn read_by(&self, index: usize) -> RegSet {
        self.read_by[index]
    }

    pub fn home(&self, reg: Reg) -> Memory {
        slot(self.homes[usize::from(reg.0)])
    }

    #[inline]
    pub fn live_at(&self, label: Label) -> RegSet {
        self.live_at_labels[label.0 as usize]
    }

    #[inline]
    pub fn live_across(&self, index: usize) -> RegSet {
        self.live_across[index]
    }

    /// Temporaries also get the registers that a function has no locals for.
    pub fn free_for_temps(&self) -> RegSet {
        INT_LOCALS.iter().chain(FLOAT_LOCALS).fold(TEMPS, |set, reg| set | reg.bit()) & !self.all
    }
}
