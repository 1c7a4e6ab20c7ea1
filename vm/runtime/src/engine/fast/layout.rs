//! Where things lie in a frame, in words from its start.
//!
//! ```text
//! return address | link | pinned locals | arguments | other locals | the next frame's start … | temporaries
//! ```
//!
//! A caller writes arguments straight into the next frame, where a parameter stays as its local.
//! Temporaries are dead during a call, so the next frame may cover them.

use crate::engine::{Body, lower::Operand};
use alloc::vec::Vec;
use svc_bytecode::{EncodedBody, Param, Proc};

pub const RETURN_ADDRESS: usize = 0;
/// The function's number in the high half, and in the low half the distance in bytes to the
/// caller's frame.
pub const LINK: usize = 1;
/// The pinned integers start here, and the pinned floats follow them.
pub const FIRST_PIN: usize = 2;
pub const MAX_PINS: usize = 2;

#[inline]
pub fn link(function: u32, distance_in_words: u32) -> u64 {
    u64::from(function) << 32 | u64::from(8 * distance_in_words)
}

/// How many of the lowest locals of each class have the same place in every frame.
#[derive(Clone, Copy)]
pub struct Pins(pub u32);

impl Pins {
    pub const fn first_argument(self) -> u32 {
        FIRST_PIN as u32 + 2 * self.0
    }

    #[inline]
    fn slot_of(self, is_float: bool, index: u32) -> Option<u32> {
        (index < self.0).then(|| FIRST_PIN as u32 + index + if is_float { self.0 } else { 0 })
    }

    /// Where a function finds its argument at `position`. An import has no `proc`.
    #[inline]
    pub fn argument_slot(self, proc: Option<&Proc<EncodedBody>>, position: usize) -> u32 {
        let pinned = |&Param { ty, local }: &Param| self.slot_of(ty.is_float(), local?);
        proc.and_then(|proc| pinned(proc.params.get(position)?))
            .unwrap_or(self.first_argument() + position as u32)
    }
}

pub struct Layout {
    /// The slot of each local.
    pub locals: Vec<u32>,
    pub shape: Shape,
}

#[derive(Clone, Copy)]
pub struct Shape {
    /// The slots of [`Progress::At`](crate::engine::Progress)'s fields, if the procedure needs
    /// them.
    pub frame_address: Option<u32>,
    pub serial: Option<u32>,
    /// Where the next frame starts.
    pub stride: u32,
}

impl Layout {
    /// The slot of a local, or of one of the frame's own values.
    pub fn slot_of(&self, operand: Operand) -> u32 {
        let slot = match operand {
            Operand::Local(local) => Some(self.locals[local as usize]),
            Operand::FrameAddress => self.shape.frame_address,
            Operand::Serial => self.shape.serial,
            _ => None,
        };
        slot.expect("the procedure has a slot for it")
    }

    pub fn of(body: &Body, pins: Pins) -> Layout {
        let proc = &body.proc;
        let ints = (0..proc.int_locals).map(|index| pins.slot_of(false, index));
        let mut slots: Vec<_> =
            ints.chain((0..proc.float_locals).map(|index| pins.slot_of(true, index))).collect();
        for (position, local) in body.parameter_locals() {
            slots[local] = Some(pins.argument_slot(Some(proc), position));
        }
        let mut free = pins.first_argument() + proc.params.len() as u32..;
        let mut take = || free.next().expect("rule V3 bounds the locals");
        let locals = slots.into_iter().map(|slot| slot.unwrap_or_else(&mut take)).collect();
        let (frame_address, serial) =
            (body.uses_guest_stack.then(&mut take), body.calls_setjmp.then(&mut take));
        Layout { locals, shape: Shape { frame_address, serial, stride: take() } }
    }
}
