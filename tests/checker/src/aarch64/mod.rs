//! AArch64. This file follows the jumps.

mod compute;
mod decode;

use svm::MachineCode;

use self::decode::{Decoded, Operation, Second, decode};
use crate::flow::{Explorer, Order};
use crate::state::{Limit, Place, State};
use crate::value::{Kind, Value};
use crate::{Verdict, require};

/// The integer registers have their own numbers, and the floats follow.
pub type Register = u8;
pub const LOWEST: Register = 0;
const STACK: Register = 31;
const FIRST_FLOAT: Register = 32;
const ZERO: Register = 64;

// The stubs give these roles to registers.
const RESULT: Register = 0;
const CARRIER: Register = 16;
const IN_GUEST: Register = 17;
const FRAME: Register = 19;
const MEMORY: Register = 21;
const FRAMES_END: Register = 23;
const LINK: Register = 30;

/// Decoding needs no state.
pub struct Decoder;

impl Decoder {
    pub fn new() -> Decoder {
        Decoder
    }

    fn decode(&self, code: &MachineCode, offset: usize) -> Verdict<Decoded> {
        let word = code
            .bytes
            .get(offset..)
            .and_then(|bytes| bytes.first_chunk())
            .ok_or("it runs off the code")?;
        decode(u32::from_le_bytes(*word))
            .filter(|_| offset.is_multiple_of(4))
            .ok_or("it is not allowed")
    }
}

/// The instructions that lead up to the one at `last`.
pub fn listing(code: &MachineCode, last: usize) -> String {
    const BYTES: usize = 4 * 40;
    let line = |offset| format!("{offset:6x}  {:?}\n", Decoder.decode(code, offset));
    (last.saturating_sub(BYTES).max(code.entry)..=last).step_by(4).map(line).collect()
}

/// What a condition says if it holds, and what if it fails. The limit is that of the last comparison.
fn orders(condition: Option<u32>, limit: Option<Limit>) -> [Option<Order>; 2] {
    let [holds, fails] = match (condition.map(|code| code / 2), limit) {
        (Some(0), Some(Limit::LowHalf)) => [Some(Order::Below), None],
        (_, Some(Limit::LowHalf)) => [None, None],
        (Some(1), _) => [Some(Order::AboveOrEqual), Some(Order::Below)],
        (Some(4), _) => [None, Some(Order::BelowOrEqual)],
        _ => [None, None],
    };
    // The lowest bit of the code negates the condition.
    if condition.is_some_and(|code| code % 2 == 1) { [fails, holds] } else { [holds, fails] }
}

impl Explorer<'_> {
    fn decode(&self, offset: usize) -> Verdict<Decoded> {
        self.decoder.decode(self.subject.code, offset)
    }

    /// What is known once the host has had a frame's registers loaded, on its way to a label.
    pub fn reloaded(&mut self) -> Verdict<State> {
        let (mut state, mut offset) = (self.running(), self.subject.code.reload);
        loop {
            match self.decode(offset)? {
                Decoded::Indirect { is_call: false, target: RESULT } => return Ok(state),
                Decoded::Access { reg: RESULT, .. } => return Err("it loses the label"),
                inst @ (Decoded::Access { .. }
                | Decoded::Compute { dest: LINK, .. }
                | Decoded::Move { dest: LINK, .. }) => {
                    self.subject.compute(&mut state, inst, offset)?;
                }
                _ => return Err("it does not go on at the label"),
            }
            offset += 4;
        }
    }

    /// Gives the offset of the next instruction, if control goes on there.
    pub fn step(&mut self, state: &mut State, here: usize) -> Verdict<Option<usize>> {
        let (next, away) = (here + 4, |distance: i64| here.wrapping_add_signed(distance as isize));
        match self.decode(here)? {
            Decoded::Branch { condition, distance } => {
                let (mut taken, limit) = (state.clone(), state.comparison.map(|(_, limit)| limit));
                for (state, order) in
                    [&mut taken, &mut *state].into_iter().zip(orders(condition, limit))
                {
                    if let Some(order) = order {
                        self.subject.assume(state, order);
                    }
                }
                self.reach(here, away(distance), &taken)?;
                return Ok(Some(next));
            }
            Decoded::Jump { is_call: false, distance } if self.is_exit(away(distance)) => {
                require(!state.can_return, "it stops without having saved its return address")?;
            }
            Decoded::Jump { is_call: false, distance } => {
                self.reach(here, away(distance), state)?;
            }
            Decoded::Jump { distance, .. } if away(distance) == self.subject.code.entry => {
                self.call_guest(state, next)?;
            }
            Decoded::Jump { distance, .. } => {
                require(
                    !state.can_return && self.is_fault_exit(away(distance)),
                    "it calls a strange place",
                )?;
            }
            Decoded::Indirect { is_call, target } => {
                match (is_call, state.get(Place::Register(target))) {
                    (false, Value { kind: Kind::Target(table), .. }) => {
                        self.reach_table(here, table, state)?;
                    }
                    (true, Value { kind: Kind::Entry, .. }) => self.call_guest(state, next)?,
                    (true, value) => return self.call_helper(state, value).map(|()| Some(next)),
                    _ => return Err("its target is unknown"),
                }
            }
            Decoded::Return => {
                require(state.can_return && state.frame_shift == 0, "it returns elsewhere")?;
            }
            inst => return self.subject.compute(state, inst, here).map(|()| Some(next)),
        }
        Ok(None)
    }

    /// Whether the code there jumps to one of the stubs that stop the guest.
    fn is_exit(&self, offset: usize) -> bool {
        matches!(self.decode(offset), Ok(Decoded::Literal { dest: CARRIER, distance: 8 }))
            && matches!(
                self.decode(offset + 4),
                Ok(Decoded::Indirect { is_call: false, target: CARRIER })
            )
            && self
                .word_at(offset + 8)
                .is_some_and(|target| self.subject.code.exits.contains(&target))
    }

    /// Whether the code there stops the guest, having at most loaded the scratch registers.
    fn is_fault_exit(&self, mut offset: usize) -> bool {
        while !self.is_exit(offset) {
            offset = match self.decode(offset) {
                Ok(
                    Decoded::Move { dest: 0..=2, .. }
                    | Decoded::Compute { operation: Operation::Or, dest: 0..=2, .. }
                    | Decoded::Access {
                        is_load: true,
                        reg: 0..=2,
                        base: STACK,
                        added: Second::Number(_),
                        ..
                    },
                ) => offset + 4,
                Ok(Decoded::Jump { is_call: false, distance }) => {
                    return self.is_exit(offset.wrapping_add_signed(distance as isize));
                }
                _ => return false,
            };
        }
        true
    }

    fn call_helper(&self, state: &mut State, target: Value) -> Verdict {
        let is_target = |&helper: &u64| target.range.constant() == Some(helper as i64);
        require(self.subject.code.helpers[..2].iter().any(is_target), "it calls no helper")?;
        for reg in (0..FRAME).chain([LINK]).chain(FIRST_FLOAT..ZERO) {
            state.write(Place::Register(reg), Value::UNKNOWN, None);
        }
        state.set_flags(None);
        require(!state.can_return, "it loses its return address")
    }
}
