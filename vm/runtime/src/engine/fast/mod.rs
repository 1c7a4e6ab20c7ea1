//! What the threaded interpreter and the JIT share: frames, lazy translation, and everything that
//! is rare enough to be done outside their code.
//!
//! Frames lie in one vector and hold no pointer into it, so it can grow. Guest calls never use the
//! host's stack, so a guest can stop anywhere and its code can return to the host at once.
#![expect(unsafe_code, reason = "translated code trusts its frames")]

mod backend;
pub mod code;
pub mod context;
mod frames;
pub mod imports;
pub mod layout;
mod saving;
mod stops;
mod unguard;

pub use backend::{Backend, Stubs};
pub use code::CodeTables;

use super::{CheckedFrames, Engine, Exit, Frame, Hosts, Site};
use crate::functions::Function;
use crate::jump_buffer::JumpPoint;
use crate::machine::Machine;
use crate::{Error, TrapKind};
use alloc::{boxed::Box, vec::Vec};
use code::{Code, code_of, routine, signature_key, translated};
use context::{Outside, TableEntry};
use core::mem::{self, MaybeUninit};
use core::{any::Any, ptr};
use frames::{BASE_WORDS, NO_FUNCTION};
use layout::{FIRST_ARGUMENT, LINK, RETURN_ADDRESS, link};

/// The frames of one machine's guest. Translated code checks none of them, so every safe method
/// keeps them *well formed*:
///
/// - Each frame's link names its function and leads to its caller's frame, and its return address
///   is that of a call or `setjmp` in that caller's code, or else a stub.
/// - A frame that has been admitted has all the words that its code needs.
/// - A frame that has begun to run holds a frame address that lies on its thread's stack.
/// - An address in a [`State`] belongs to the code of the innermost frame.
///
/// The locals may hold anything.
pub struct Fast<B> {
    /// The identity of the machine, whose modules keep the code and the routines alive.
    machine: usize,
    words: Vec<u64>,
    now: Position,
    /// Where each activation below the current one stands.
    suspended: Vec<Position>,
    table: Vec<TableEntry>,
    backend: B,
    /// Counts the activations that did not begin directly, which include all callbacks.
    activations: u64,
}

#[derive(Clone, Copy, Default)]
struct Position {
    /// The index of the innermost frame's first word.
    frame: usize,
    /// The number of frames, less those that begin activations.
    depth: u32,
    state: State,
}

/// What the innermost frame is doing.
#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// There is none.
    #[default]
    Idle,
    /// It was called, but is too deep or too large, or could not be translated. It never runs.
    Refused,
    /// It has been called, admitted and charged for.
    Entry,
    /// The same, and it is known to be a proc whose code starts here.
    AtStart(usize),
    AtLabel(usize),
    /// It is an import's, or stands in for one, and returns the next value that the engine is
    /// given.
    Waiting,
    /// It stopped for good at a call with this return address, or in the operation that ends there.
    AtCall(usize),
    AtFault(usize),
}

impl<B: Backend> Fast<B> {
    pub fn new(backend: B, machine: &Machine) -> Self {
        Fast {
            machine: machine.identity(),
            words: Vec::new(),
            now: Position::default(),
            suspended: Vec::new(),
            table: Vec::new(),
            backend,
            activations: 0,
        }
    }

    #[inline]
    fn assert_serves(&self, machine: &Machine) {
        assert!(machine.identity() == self.machine, "an engine serves only its own machine");
    }

    /// Checks and charges for the call whose frame was just pushed.
    ///
    /// # Safety
    /// The innermost frame has not begun to run, and `machine` is this engine's.
    unsafe fn admit(&mut self, machine: &mut Machine) -> Result<(), Error> {
        self.now.state = State::Refused;
        if self.now.depth > machine.options.max_call_depth {
            return Err(TrapKind::CallDepth.into());
        }
        let function = machine.functions().get(self.function_at(self.now.frame));
        if function.proc_index().is_some() {
            let code = code_of(self.backend, function)?;
            self.reserve(machine, self.now.frame + code.frame_words as usize)?;
            self.now.state = State::AtStart(code.start);
            machine.fuel -= i64::from(code.entry_cost);
        } else {
            self.now.state = State::Entry;
        }
        Ok(())
    }

    /// Does what [`Engine::enter`] does in one step, and says so, if nothing has to be suspended,
    /// translated or grown.
    #[inline]
    fn enter_directly(&mut self, machine: &mut Machine, function: u32, arguments: &[u64]) -> bool {
        self.assert_serves(machine);
        let Some(code) = translated(self.backend, machine.functions().get(function)) else {
            return false;
        };
        let start = BASE_WORDS as usize;
        let is_outermost = self.now.depth == 0 && machine.options.max_call_depth > 0;
        if !is_outermost || self.words.len() < start + code.frame_words as usize {
            return false;
        }
        let (base, frame) = self.words.split_at_mut(start);
        base[RETURN_ADDRESS] = 0;
        base[LINK] = link(NO_FUNCTION, 0);
        frame[RETURN_ADDRESS] = B::stubs().finish as u64;
        frame[LINK] = link(function, BASE_WORDS);
        for (slot, &word) in frame[FIRST_ARGUMENT as usize..].iter_mut().zip(arguments) {
            *slot = word;
        }
        self.now = Position { frame: start, depth: 1, state: State::AtStart(code.start) };
        machine.fuel -= i64::from(code.entry_cost);
        true
    }

    #[inline(never)]
    fn enter_stepwise(
        &mut self,
        machine: &mut Machine,
        function: u32,
        arguments: &[u64],
    ) -> Result<(), Error> {
        let finish = self.begin_activation(machine)?;
        // SAFETY: `finish` is the way back to the frame that was just pushed, and
        // `begin_activation` checked the machine.
        unsafe { self.push_call(machine, finish, function, arguments) }
    }

    /// The code of the innermost frame, which has begun to run.
    fn code<'a>(&self, machine: &'a Machine) -> &'a Code {
        self.code_at(machine, self.now.frame)
    }

    fn code_at<'a>(&self, machine: &'a Machine, frame: usize) -> &'a Code {
        code_of(self.backend, machine.functions().get(self.function_at(frame)))
            .expect("it was translated before it ran")
    }
}

impl<B: Backend> Engine for Fast<B> {
    fn bind(&mut self, machine: &Machine, slot: u32, function: u32) {
        self.assert_serves(machine);
        let function = machine.functions().get(function);
        let signature_key = signature_key(function.signature()).unwrap_or(0);
        let entry = TableEntry {
            signature_key,
            routine: &raw const *routine(self.backend, function) as usize,
        };
        match self.table.get_mut(slot as usize) {
            Some(old) => *old = entry,
            None => self.table.push(entry),
        }
    }

    fn prepare(&mut self, function: Function<'_>) -> Result<(), Error> {
        code_of(self.backend, function).map(drop)
    }

    fn enter(
        &mut self,
        machine: &mut Machine,
        function: u32,
        arguments: &[u64],
    ) -> Result<(), Error> {
        if self.enter_directly(machine, function, arguments) {
            return Ok(());
        }
        self.enter_stepwise(machine, function, arguments)
    }

    fn run(&mut self, machine: &mut Machine, value: u64, hosts: &mut dyn Hosts) -> Exit {
        let (engine, registers) = (ptr::null_mut(), MaybeUninit::uninit());
        let mut outside = Outside { machine, hosts, engine, ending: None, registers };
        loop {
            match self.advance(&mut outside, value) {
                Ok(None) => {}
                Ok(Some(exit)) => return exit,
                Err(error) => return Exit::Failed(error),
            }
        }
    }

    fn leave(&mut self) {
        self.now = self.suspended.pop().unwrap_or_default();
    }

    fn reset(&mut self) {
        self.now = Position::default();
        self.suspended.clear();
    }

    #[inline]
    fn arguments(&self) -> &[u64] {
        &self.words[self.now.frame + FIRST_ARGUMENT as usize..]
    }

    fn jump(&mut self, machine: &mut Machine, point: JumpPoint) -> Option<()> {
        self.assert_serves(machine);
        assert!(matches!(self.now.state, State::AtCall(_)), "the guest stands at a `longjmp`");
        let below = self.suspended.last().map_or(0, |position| position.depth);
        if point.depth <= below || point.depth > self.now.depth {
            return None;
        }
        let mut frame = self.now.frame;
        for _ in point.depth..self.now.depth {
            frame = self.caller_of(frame);
        }
        if self.function_at(frame) != point.function {
            return None;
        }
        let code = self.code_at(machine, frame);
        let index = code.setjmps.binary_search_by_key(&point.instr, |&(instr, _)| instr).ok()?;
        let (_, cost) = code.setjmps[index];
        if self.words[frame + code.shape.serial? as usize] != point.serial {
            return None;
        }
        let way_back = code.way_back(code.address_of(&code.calls, point.instr)?);
        self.now.frame = frame;
        self.now.depth = point.depth;
        // SAFETY: the frame has begun to run, as every frame of this activation has, and the
        // address is that of a `setjmp` in its code.
        unsafe { self.wait_at(way_back) };
        machine.fuel -= i64::from(cost);
        Some(())
    }

    fn sites(&self, machine: &Machine) -> Vec<Site> {
        self.walk(machine).into_iter().map(|(_, site)| site).collect()
    }

    fn save(&self, machine: &Machine) -> Vec<Frame> {
        self.save_frames(machine)
    }

    fn restore(&mut self, machine: &mut Machine, frames: &CheckedFrames) -> Result<(), Error> {
        self.restore_frames(machine, frames)
    }

    fn sibling(&self) -> Box<dyn Engine> {
        Box::new(Fast {
            words: Vec::new(),
            now: Position::default(),
            suspended: Vec::new(),
            table: Vec::new(),
            ..*self
        })
    }

    fn exchange(&mut self, machine: &Machine, sibling: &mut dyn Engine) -> Result<(), Error> {
        let sibling: &mut Self = (sibling as &mut dyn Any).downcast_mut().expect("it is a sibling");
        self.assert_serves(machine);
        sibling.assert_serves(machine);
        assert!(self.suspended.is_empty() && sibling.suspended.is_empty(), "there is no callback");
        // One thread has given up the guard pages while the other was parked.
        if self.backend.table() != sibling.backend.table() {
            self.give_up_guards(machine)?;
            sibling.give_up_guards(machine)?;
        }
        mem::swap(&mut self.words, &mut sibling.words);
        mem::swap(&mut self.now, &mut sibling.now);
        Ok(())
    }

    fn frame_bytes(&self) -> u64 {
        8 * self.words.len() as u64
    }
}
