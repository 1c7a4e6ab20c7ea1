//! Turns each operation into a step, and lists the places where each of its operands can be found.
//!
//! A result stays in its accumulator until the next one of its kind. A temporary that is only read
//! meanwhile needs no slot, and a local is read from there as well.

use super::form::{Form, Symbol, Symbol::*};
use super::fuse::has_handler;
use super::head::head_of;
use crate::engine::fast::code::Procedure;
use crate::engine::lower::{Access, Kind, Op, Operand, Test};
use alloc::{vec, vec::Vec};
use svc_bytecode::Type;

pub struct Selection {
    pub steps: Vec<Step>,
    pub frame_words: u32,
}

#[derive(Clone, Copy)]
pub struct Step {
    /// The symbols before the operands. That of a label is empty.
    pub head: Form,
    /// The destination, then the sources.
    pub operands: [Place; 4],
    /// The index of the operation that it carries out, unless it is a copy that was added.
    pub op: Option<u32>,
}

/// Where an operand is, or may go.
#[derive(Clone, Copy, Default)]
pub struct Place {
    /// The better first.
    pub choices: [Option<Symbol>; 2],
    /// What follows the handler for `Slot` or `Imm`.
    pub word: u64,
}

impl Place {
    /// A slot, which the accumulator may stand in for.
    fn slot(number: u32, or_accumulator: bool) -> Place {
        Place { choices: [or_accumulator.then_some(Acc), Some(Slot)], word: number.into() }
    }

    fn only(symbol: Symbol, word: impl Into<u64>) -> Place {
        Place { choices: [None, Some(symbol)], word: word.into() }
    }

    fn is(&self, symbol: Symbol) -> bool {
        self.choices.contains(&Some(symbol))
    }
}

/// The slots that take unwanted results, and constants for which no handler has a place.
const SCRATCH_SLOTS: u32 = 3;

pub fn select(procedure: &Procedure<'_>) -> Selection {
    let lowered = &procedure.lowered;
    let scratch = procedure.layout.outgoing(lowered.max_arguments);
    let mut selector = Selector {
        procedure,
        steps: Vec::with_capacity(lowered.ops.len()),
        scratch,
        frame_words: scratch + SCRATCH_SLOTS,
        free_slots: Vec::new(),
        temp_slots: vec![None; lowered.temps.len()],
    };
    let (readings, needs_slot) = track_accumulators(procedure);
    for (index, (&(mut op), Reading { commuted, in_accumulator })) in
        lowered.ops.iter().zip(readings).enumerate()
    {
        if commuted {
            op.commute();
        }
        selector.operation(index, &op, in_accumulator, &needs_slot);
    }
    Selection { steps: selector.steps, frame_words: selector.frame_words }
}

fn accumulator_of(ty: Type) -> usize {
    (ty as usize).saturating_sub(Type::I64 as usize)
}

/// The types of an operation's destination and sources, as far as they tell the accumulators apart.
fn types_of(kind: Kind) -> [Type; 4] {
    const INT: Type = Type::I64;
    match kind {
        Kind::Copy(ty) | Kind::Binary(_, ty) | Kind::Unary(_, ty) | Kind::Return(Some(ty)) => {
            [ty; 4]
        }
        Kind::Convert(_, from, to) => [to, from, from, from],
        Kind::Compare(Test { ty, .. }) | Kind::Branch(Test { ty, .. }, _) => [INT, ty, ty, ty],
        Kind::Select(ty) => [ty, INT, ty, ty],
        Kind::Load(Access { ty, .. }) | Kind::Store(Access { ty, .. }) => [ty, INT, INT, ty],
        _ => [INT; 4],
    }
}

struct Reading {
    /// Whether to try putting the second source first, since it is in the accumulator.
    commuted: bool,
    in_accumulator: [bool; 3],
}

/// How each operation reads its sources, and whether each temporary is ever read from its slot.
fn track_accumulators(procedure: &Procedure<'_>) -> (Vec<Reading>, Vec<bool>) {
    let mut readings = Vec::with_capacity(procedure.lowered.ops.len());
    let mut needs_slot = vec![false; procedure.lowered.temps.len()];
    let mut held = [Operand::None; 3];
    for &(mut op) in &procedure.lowered.ops {
        let types = types_of(op.kind);
        let is_held = |op: &Op, position: usize| {
            op.sources[position] == held[accumulator_of(types[position + 1])]
        };
        let commuted = op.sources[1] != Operand::None && is_held(&op, 1);
        if commuted {
            op.commute();
        }
        let in_accumulator = [0, 1, 2].map(|position| is_held(&op, position));
        for (source, is_held) in op.sources.into_iter().zip(in_accumulator) {
            if let (Operand::Temp(temp), false) = (source, is_held) {
                needs_slot[temp as usize] = true;
            }
        }
        readings.push(Reading { commuted, in_accumulator });
        update_accumulators(&mut held, &op, types[0]);
    }
    (readings, needs_slot)
}

/// Notes what the accumulators hold after an operation whose result has type `result`.
fn update_accumulators(held: &mut [Operand; 3], op: &Op, result: Type) {
    for value in held.iter_mut() {
        if *value == op.dest {
            *value = Operand::None;
        }
    }
    match op.kind {
        Kind::Label(_) | Kind::Mov | Kind::Fill => *held = [Operand::None; 3],
        Kind::Call(_) => *held = [op.dest; 3],
        Kind::Copy(_) => {}
        _ if op.dest != Operand::None => held[accumulator_of(result)] = op.dest,
        _ => {}
    }
}

struct Selector<'a> {
    procedure: &'a Procedure<'a>,
    steps: Vec<Step>,
    scratch: u32,
    frame_words: u32,
    free_slots: Vec<u32>,
    temp_slots: Vec<Option<u32>>,
}

impl Selector<'_> {
    fn operation(&mut self, index: usize, op: &Op, in_accumulator: [bool; 3], needs_slot: &[bool]) {
        let mut operands = [Place::default(); 4];
        for (position, &source) in op.sources.iter().enumerate() {
            operands[position + 1] = self.source(source, in_accumulator[position]);
        }
        for source in op.sources {
            if let Operand::Temp(temp) = source
                && self.procedure.lowered.temps[temp as usize].last_use as usize == index
            {
                self.free_slots.extend(self.temp_slots[temp as usize].take());
            }
        }
        operands[0] = match op.dest {
            Operand::None if matches!(op.kind, Kind::Call(_)) => Place::only(Slot, self.scratch),
            Operand::None => Place::default(),
            Operand::Temp(temp) if needs_slot[temp as usize] => {
                Place::only(Slot, self.allocate(temp))
            }
            Operand::Temp(_) if matches!(op.kind, Kind::Copy(_)) => Place::only(Slot, self.scratch),
            Operand::Temp(_) => Place::slot(self.scratch, true),
            Operand::Argument(position) => {
                Place::only(Slot, self.procedure.layout.outgoing(position))
            }
            local => Place::only(Slot, self.procedure.layout.slot_of(local)),
        };
        if let Kind::Call(_) = op.kind {
            // The return writes the slot, whatever it is.
            operands[0].choices = [None; 2];
        }
        self.push(Step { head: head_of(op.kind), operands, op: Some(index as u32) });
    }

    /// Adds a step, after copying to slots the constants that no handler takes as they are.
    fn push(&mut self, mut step: Step) {
        for position in 1..step.operands.len() {
            let constant = step.operands[position];
            if constant.is(Imm) && !has_handler(&step) {
                let slot = Place::only(Slot, self.scratch + position as u32 - 1);
                let operands = [slot, constant, Place::default(), Place::default()];
                self.steps.push(Step { head: head_of(Kind::Copy(Type::I64)), operands, op: None });
                step.operands[position] = slot;
            }
        }
        self.steps.push(step);
    }

    fn source(&self, operand: Operand, in_accumulator: bool) -> Place {
        match operand {
            Operand::None => Place::default(),
            Operand::Const(bits) => Place::only(Imm, bits),
            Operand::Temp(temp) => match self.temp_slots[temp as usize] {
                Some(slot) => Place::slot(slot, in_accumulator),
                None => Place::only(Acc, 0u32),
            },
            _ => Place::slot(self.procedure.layout.slot_of(operand), in_accumulator),
        }
    }

    fn allocate(&mut self, temp: u32) -> u32 {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.frame_words += 1;
            self.frame_words - 1
        });
        *self.temp_slots[temp as usize].insert(slot)
    }
}
