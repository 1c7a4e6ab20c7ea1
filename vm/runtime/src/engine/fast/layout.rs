//! Where things lie in a frame, in words from its start.
//!
//! ```text
//! return address | link | arguments | other locals | the next frame's start … | temporaries
//! ```
//!
//! A caller writes arguments straight into the next frame, where a parameter stays as its local.
//! Temporaries are dead during a call, so the next frame may cover them.

use crate::engine::{Body, lower::Operand};
use alloc::{vec, vec::Vec};

pub const RETURN_ADDRESS: usize = 0;
/// The function's number in the high half, and in the low half the distance in bytes to the
/// caller's frame.
pub const LINK: usize = 1;
pub const FIRST_ARGUMENT: u32 = 2;

#[inline]
pub fn link(function: u32, distance_in_words: u32) -> u64 {
    u64::from(function) << 32 | u64::from(8 * distance_in_words)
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

    /// The slot of an argument of the next call.
    pub fn outgoing(&self, position: u32) -> u32 {
        self.shape.stride + FIRST_ARGUMENT + position
    }

    pub fn of(body: &Body) -> Layout {
        let mut slots = vec![None; body.local_count()];
        for (position, local) in body.parameter_locals() {
            slots[local] = Some(FIRST_ARGUMENT + position as u32);
        }
        let mut next_free = FIRST_ARGUMENT + body.proc.params.len() as u32;
        let mut locals = Vec::with_capacity(slots.len());
        for slot in slots {
            if let Some(argument) = slot {
                locals.push(argument);
            } else {
                locals.push(next_free);
                next_free += 1;
            }
        }
        let mut shape = Shape { frame_address: None, serial: None, stride: next_free };
        if body.uses_guest_stack {
            shape.frame_address = Some(shape.stride);
            shape.stride += 1;
        }
        if body.calls_setjmp {
            shape.serial = Some(shape.stride);
            shape.stride += 1;
        }
        Layout { locals, shape }
    }
}
