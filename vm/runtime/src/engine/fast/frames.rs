//! Pushes and walks frames.

use super::code::WayBack;
use super::layout::{FIRST_ARGUMENT, LINK, RETURN_ADDRESS, link};
use super::{Backend, Fast, State};
use crate::engine::Site;
use crate::machine::Machine;
use crate::{Error, TrapKind};
use alloc::vec::Vec;

/// Marks the frame that begins an activation, and one that stands in for a call whose result is
/// awaited.
pub const NO_FUNCTION: u32 = u32::MAX;
/// The size of the frame that begins an activation, which has room for a result.
pub const BASE_WORDS: u32 = FIRST_ARGUMENT + 1;
const FIRST_CAPACITY: usize = 128;

impl<B: Backend> Fast<B> {
    #[inline]
    pub(super) fn function_at(&self, frame: usize) -> u32 {
        (self.words[frame + LINK] >> 32) as u32
    }

    pub(super) fn caller_of(&self, frame: usize) -> usize {
        frame - self.words[frame + LINK] as u32 as usize / 8
    }

    /// Makes room for frames up to word `end`. Those of all threads may take as much as the guest's
    /// memory may.
    #[inline]
    pub(super) fn reserve(&mut self, machine: &Machine, end: usize) -> Result<(), TrapKind> {
        if end <= self.words.len() { Ok(()) } else { self.grow(machine, end) }
    }

    #[cold]
    fn grow(&mut self, machine: &Machine, end: usize) -> Result<(), TrapKind> {
        let limit = usize::try_from(machine.room_for_frames() / 8).unwrap_or(usize::MAX);
        let length = (end + end / 2).max(FIRST_CAPACITY).min(limit);
        if length < end || self.words.try_reserve_exact(length - self.words.len()).is_err() {
            return Err(TrapKind::CallDepth);
        }
        self.words.resize(length, 0);
        Ok(())
    }

    /// Starts a frame after the innermost. The caller gives it a state.
    ///
    /// # Safety
    /// `way_back` leads to a call in the innermost frame that may reach `function`, or else out of
    /// the activation that the frame begins. The words of the new frame's header exist.
    #[inline]
    pub(super) unsafe fn push_frame(&mut self, way_back: WayBack, function: u32) {
        self.now.frame += way_back.distance as usize;
        self.now.depth += 1;
        self.words[self.now.frame + RETURN_ADDRESS] = way_back.address as u64;
        self.words[self.now.frame + LINK] = link(function, way_back.distance);
    }

    /// Makes the innermost frame wait for the result of a call.
    ///
    /// # Safety
    /// As for [`push_frame`](Self::push_frame).
    pub(super) unsafe fn wait_at(&mut self, way_back: WayBack) {
        // SAFETY: the caller's promise.
        unsafe { self.push_frame(way_back, NO_FUNCTION) };
        self.now.state = State::Waiting;
    }

    /// Pushes the frame that begins an activation, and gives the way back to it.
    pub(super) fn begin_activation(&mut self, machine: &Machine) -> Result<WayBack, TrapKind> {
        self.assert_serves(machine);
        self.activations += 1;
        let mut distance = 0;
        if self.now.depth > 0 {
            let import = machine.functions().get(self.function_at(self.now.frame));
            let is_in_host = self.now.state == State::Waiting && import.proc_index().is_none();
            assert!(is_in_host, "only a host function can call back");
            distance = FIRST_ARGUMENT + import.signature().params.len() as u32;
            self.suspended.push(self.now);
        }
        // The first call's header comes after the frame, even if it only waits for a result.
        let words = distance + BASE_WORDS + FIRST_ARGUMENT;
        self.reserve(machine, self.now.frame + words as usize)?;
        self.now.frame += distance as usize;
        self.now.state = State::Refused;
        self.words[self.now.frame + RETURN_ADDRESS] = 0;
        self.words[self.now.frame + LINK] = link(NO_FUNCTION, distance);
        Ok(WayBack { distance: BASE_WORDS, address: B::stubs().finish })
    }

    /// Pushes a frame with its arguments, and admits it.
    ///
    /// # Safety
    /// The machine is this engine's, and `way_back` is as [`push_frame`](Self::push_frame) asks.
    pub(super) unsafe fn push_call(
        &mut self,
        machine: &mut Machine,
        way_back: WayBack,
        function: u32,
        arguments: &[u64],
    ) -> Result<(), Error> {
        let first_argument = self.now.frame + (way_back.distance + FIRST_ARGUMENT) as usize;
        self.reserve(machine, first_argument + arguments.len())?;
        // SAFETY: the caller vouches for the way back, and the words were just reserved.
        unsafe { self.push_frame(way_back, function) };
        self.words[first_argument..][..arguments.len()].copy_from_slice(arguments);
        // SAFETY: the frame was just pushed.
        unsafe { self.admit(machine) }
    }

    /// Each function's frame and where it stands, innermost first.
    pub(super) fn walk(&self, machine: &Machine) -> Vec<(usize, Site)> {
        let mut places = Vec::new();
        let (mut frame, mut state) = (self.now.frame, self.now.state);
        // The frame at word 0 begins the first activation.
        while state != State::Idle && frame > 0 {
            let function = self.function_at(frame);
            if function != NO_FUNCTION {
                places
                    .push((frame, Site { function, instr: self.instr_of(machine, frame, state) }));
            }
            state = match self.words[frame + RETURN_ADDRESS] {
                // The frame begins a callback, so the one before it is an import's.
                0 => State::Waiting,
                address => State::AtCall(address as usize),
            };
            frame = self.caller_of(frame);
        }
        places
    }

    /// The instruction that a frame stands at, if it has begun to run.
    fn instr_of(&self, machine: &Machine, frame: usize, state: State) -> Option<u32> {
        let code = || self.code_at(machine, frame);
        let site = match state {
            State::AtLabel(address) => code().site_at(&code().labels, address),
            State::AtCall(address) => code().site_at(&code().calls, address),
            State::AtFault(address) => code().site_at(&code().faults, address),
            _ => return None,
        };
        Some(site.instr)
    }
}
