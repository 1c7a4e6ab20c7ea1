//! What the threaded interpreter and the JIT share: frames, lazy translation, and everything that
//! is rare enough to be done outside their code.
//!
//! Frames lie in one vector and hold no pointer into it, so it can grow. Guest calls never use the
//! host's stack, so a guest can stop anywhere and its code can return to the host at once.

pub mod code;
pub mod context;
mod frames;
pub mod layout;

pub use code::CodeTables;

use super::{Engine, Exit, Frame, Leaves, Site};
use crate::functions::{Function, Functions};
use crate::jump_buffer::JumpPoint;
use crate::machine::Machine;
use crate::{Error, Memory, TrapKind};
use alloc::vec::Vec;
use code::{Code, Procedure, code_of, routine, signature_key, translated};
use context::{Context, NULL_PAGE, Outside, Stop, TableEntry};
use core::marker::PhantomData;
use frames::{BASE_WORDS, NO_FUNCTION};
use layout::{LINK, Pins, RETURN_ADDRESS, link};

/// A way to translate and run three-address code.
pub trait Backend: Send + 'static {
    /// Its place in [`CodeTables`].
    const TABLE: usize;
    const PINS: Pins;

    fn stubs() -> Stubs;

    fn translate(procedure: &Procedure<'_>) -> Result<Code, Error>;

    /// Runs code until it stops, and notes in the context where.
    ///
    /// # Safety
    /// The context is filled in. `frame` is the innermost of frames that this backend's code or
    /// [`Fast`] made, and has the room that its function needs. `address` is a start or label of
    /// that function, or a stub.
    #[expect(unsafe_code, reason = "translated code trusts its frames")]
    unsafe fn run(context: *mut Context, address: usize, frame: *mut u64, value: u64) -> Stop;
}

/// The addresses of a backend's code that belongs to no function.
#[derive(Clone, Copy)]
pub struct Stubs {
    /// The entry of a proc that is yet to be translated, and that of an import.
    pub untranslated: usize,
    pub host: usize,
    /// Returns the value that it is given from the innermost frame.
    pub deliver: usize,
    /// The return address of an activation's first call.
    pub finish: usize,
}

/// Why code stopped, at what address, and the two details that it left.
type Stopped = (Stop, usize, u64, u64);

pub struct Fast<B> {
    words: Vec<u64>,
    now: Position,
    /// Where each activation below the current one stands.
    suspended: Vec<Position>,
    table: Vec<TableEntry>,
    backend: PhantomData<B>,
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
    /// It has been called and charged for.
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

impl<B> Default for Fast<B> {
    fn default() -> Self {
        let (words, now, suspended, table) = Default::default();
        Fast { words, now, suspended, table, backend: PhantomData }
    }
}

impl<B: Backend> Fast<B> {
    /// Checks and charges for the call whose frame was just pushed.
    fn admit(&mut self, machine: &mut Machine) -> Result<(), Error> {
        self.now.state = State::Entry;
        if self.now.depth > machine.options.max_call_depth {
            return Err(TrapKind::CallDepth.into());
        }
        let function = machine.functions.get(self.function_at(self.now.frame));
        if function.proc_index().is_some() {
            let code = code_of::<B>(function)?;
            self.reserve(machine, self.now.frame + code.frame_words as usize)?;
            self.now.state = State::AtStart(code.start);
            machine.fuel -= i64::from(code.entry_cost);
        }
        Ok(())
    }

    /// Does what [`Engine::enter`] does in one step, if nothing has to be suspended, translated or
    /// grown.
    #[inline]
    fn enter_directly(
        &mut self,
        machine: &mut Machine,
        function: u32,
        arguments: &[u64],
    ) -> Option<()> {
        let code = translated::<B>(machine.functions.get(function))?;
        let is_outermost = self.now.depth == 0 && machine.options.max_call_depth > 0;
        let (base, rest) = self
            .words
            .split_first_chunk_mut::<{ BASE_WORDS as usize }>()
            .filter(|_| is_outermost)?;
        let frame = rest.get_mut(..code.frame_words as usize)?;
        (base[RETURN_ADDRESS], base[LINK]) = (0, link(NO_FUNCTION, 0));
        (frame[RETURN_ADDRESS], frame[LINK]) =
            (B::stubs().finish as u64, link(function, BASE_WORDS));
        code.argument_slots
            .iter()
            .zip(arguments)
            .for_each(|(&slot, &word)| frame[slot as usize] = word);
        self.now = Position { frame: base.len(), depth: 1, state: State::AtStart(code.start) };
        machine.fuel -= i64::from(code.entry_cost);
        Some(())
    }

    #[inline(never)]
    fn enter_stepwise(
        &mut self,
        machine: &mut Machine,
        function: u32,
        arguments: &[u64],
    ) -> Result<(), Error> {
        self.begin_activation(machine)?;
        self.push_call(machine, BASE_WORDS, function, B::stubs().finish, arguments)?;
        self.admit(machine)
    }

    /// The code of the innermost frame, which has begun to run.
    fn code<'a>(&self, machine: &'a Machine) -> &'a Code {
        self.code_at(machine, self.now.frame)
    }

    fn code_at<'a>(&self, machine: &'a Machine, frame: usize) -> &'a Code {
        code_of::<B>(machine.functions.get(self.function_at(frame)))
            .expect("it was translated before it ran")
    }

    /// Runs code from an address.
    #[expect(unsafe_code, reason = "translated code trusts its frames")]
    #[inline]
    fn execute(
        &mut self,
        outside: &mut Outside<'_>,
        address: usize,
        value: u64,
    ) -> Result<Stopped, Error> {
        outside.machine.check_memory()?;
        let max_depth = i64::from(outside.machine.options.max_call_depth);
        let words = self.words.as_mut_ptr_range();
        let context = Context::within(&mut outside.machine.memory);
        // SAFETY: the context is filled in here. `admit` or `restore` gave the innermost frame its
        // room, and `State` only ever holds addresses that the code or its sites gave.
        let stop = unsafe {
            ((*context).fuel, (*context).stack) = (outside.machine.fuel, outside.machine.stack);
            ((*context).depth_left, (*context).frames_end) =
                (max_depth - i64::from(self.now.depth), words.end);
            ((*context).table, (*context).table_length) =
                (self.table.as_ptr(), self.table.len() as u64);
            (*context).outside = (&raw mut *outside).cast();
            B::run(context, address, words.start.add(self.now.frame), value)
        };
        if stop == Stop::ContextLost {
            self.now.state = State::Idle;
        }
        let machine = &mut *outside.machine;
        machine.check_memory()?;
        // SAFETY: the memory is the one that the code left its context in, and any bytes are a
        // valid context.
        let context = unsafe { &*machine.memory.whole_mut().as_ptr().cast::<Context>() };
        (machine.fuel, machine.stack.pointer) = (context.fuel, context.stack.pointer);
        self.now.depth = (max_depth - context.depth_left) as u32;
        self.now.frame = (context.frame.addr() - words.start.addr()) / 8;
        Ok((stop, context.address, context.details[0], context.details[1]))
    }

    /// Runs the innermost frame from where it stands.
    #[inline]
    fn advance(&mut self, outside: &mut Outside<'_>, value: u64) -> Result<Stopped, Error> {
        let (address, value) = match self.now.state {
            State::AtStart(address) => (address, 0),
            State::Entry => {
                let function = outside.machine.functions.get(self.function_at(self.now.frame));
                if function.proc_index().is_none() {
                    return Ok((Stop::Host, 0, 0, 0));
                }
                (code_of::<B>(function)?.start, 0)
            }
            State::AtLabel(label) => {
                let code = self.code(outside.machine);
                let (address, site) =
                    (code.reload.unwrap_or(label), code.site_at(&code.labels, label));
                outside.machine.fuel += i64::from(site.unpaid);
                (address, label as u64)
            }
            State::Waiting => (B::stubs().deliver, value),
            State::Idle | State::AtCall(_) | State::AtFault(_) => {
                unreachable!("the activation is over")
            }
        };
        self.now.state = State::Idle;
        self.execute(outside, address, value)
    }

    /// Deals with one of the rarer stops, and gives the exit that it amounts to, if any.
    #[inline(never)]
    fn serve(
        &mut self,
        outside: &mut Outside<'_>,
        stopped: Stopped,
    ) -> Result<Option<Exit>, Error> {
        let (stop, address, detail, signature) = stopped;
        let machine = &mut *outside.machine;
        match stop {
            Stop::Checkpoint => self.now.state = State::AtLabel(address),
            Stop::Entered => self.now.state = State::Entry,
            Stop::Entering => self.admit(machine)?,
            Stop::IndirectCall => self.call_indirect(machine, address, detail, signature)?,
            Stop::HostReturned | Stop::HostFailed => {
                self.now.state = State::Waiting;
                return outside.error.take().map_or(Ok(Some(Exit::Checkpoint(detail))), Err);
            }
            Stop::Setjmp => return Ok(Some(self.setjmp(machine, address))),
            Stop::Longjmp => {
                self.now.state = State::AtCall(address);
                let operands = self.outgoing(self.code(machine));
                return Ok(Some(Exit::Longjmp { buffer: operands[0], value: operands[1] as u32 }));
            }
            _ => return Err(self.fault(machine, stop, address, detail).into()),
        }
        Ok((machine.fuel < 0).then_some(Exit::Checkpoint(0)))
    }

    /// The arguments that the innermost frame has made ready for a call.
    fn outgoing(&self, code: &Code) -> &[u64] {
        &self.words[self.now.frame + (code.shape.stride + B::PINS.first_argument()) as usize..]
    }

    fn call_indirect(
        &mut self,
        machine: &mut Machine,
        address: usize,
        pointer: u64,
        signature: u64,
    ) -> Result<(), Error> {
        self.now.state = State::AtCall(address);
        let (caller, number) = (
            machine.functions.get(self.function_at(self.now.frame)),
            machine.functions.target(pointer)?,
        );
        let callee = machine.functions.get(number);
        if !callee.tolerates(&caller.module.image().module().signatures[signature as usize]) {
            return Err(TrapKind::WrongSignature.into());
        }
        self.push_frame(self.code(machine).shape.stride, number, address);
        for position in 0..callee.signature().params.len() {
            let slot = B::PINS.argument_slot(callee.proc(), position);
            self.words[self.now.frame + slot as usize] = self.arguments()[position];
        }
        self.admit(machine)
    }

    fn setjmp(&mut self, machine: &mut Machine, address: usize) -> Exit {
        let code = self.code(machine);
        let (buffer, instr, shape) =
            (self.outgoing(code)[0], code.site_at(&code.calls, address).instr, code.shape);
        let slot = self.now.frame + shape.serial.expect("it calls setjmp") as usize;
        let serial = machine.serial_for(&mut self.words[slot]);
        let point = JumpPoint {
            depth: self.now.depth,
            serial,
            function: self.function_at(self.now.frame),
            instr,
        };
        self.wait_at(shape.stride, address);
        Exit::Setjmp { buffer, point }
    }

    #[cold]
    fn fault(
        &mut self,
        machine: &mut Machine,
        stop: Stop,
        address: usize,
        offset: u64,
    ) -> TrapKind {
        self.now.state = State::AtFault(address);
        let code = self.code(machine);
        machine.fuel -= i64::from(code.site_at(&code.faults, address).unpaid);
        match stop {
            Stop::ReadFault => Memory::read_fault(offset.wrapping_add(NULL_PAGE)),
            Stop::WriteFault => {
                machine.memory.write_fault(offset.wrapping_add(machine.memory.writable_start()))
            }
            Stop::DivisionByZero => TrapKind::DivisionByZero,
            Stop::DivisionOverflow => TrapKind::DivisionOverflow,
            Stop::StackOverflow => TrapKind::StackOverflow,
            Stop::Trap => TrapKind::Explicit,
            Stop::Unreachable => TrapKind::Unreachable,
            _ => unreachable!("{stop:?} is no fault"),
        }
    }
}

impl<B: Backend> Engine for Fast<B> {
    fn bind(&mut self, functions: &Functions, slot: u32, function: u32) {
        let function = functions.get(function);
        let signature_key = signature_key(function.signature()).unwrap_or(0);
        let entry =
            TableEntry { signature_key, routine: &raw const *routine::<B>(function) as usize };
        match self.table.get_mut(slot as usize) {
            Some(old) => *old = entry,
            None => self.table.push(entry),
        }
    }

    fn prepare(&mut self, function: Function<'_>) -> Result<(), Error> {
        code_of::<B>(function).map(drop)
    }

    fn enter(
        &mut self,
        machine: &mut Machine,
        function: u32,
        arguments: &[u64],
    ) -> Result<(), Error> {
        self.enter_directly(machine, function, arguments)
            .map_or_else(|| self.enter_stepwise(machine, function, arguments), Ok)
    }

    fn run(&mut self, machine: &mut Machine, value: u64, leaves: &mut dyn Leaves) -> Exit {
        let mut outside = Outside { machine, leaves, error: None };
        loop {
            let served = match self.advance(&mut outside, value) {
                Ok((Stop::Returned, _, result, _)) => return Exit::Returned(result),
                Ok((Stop::Host, ..)) => {
                    self.now.state = State::Waiting;
                    return Exit::Host(self.function_at(self.now.frame));
                }
                stopped => stopped.and_then(|stopped| self.serve(&mut outside, stopped)),
            };
            if let Some(exit) = served.unwrap_or_else(|error| Some(Exit::Failed(error))) {
                return exit;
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
        &self.words[self.now.frame + B::PINS.first_argument() as usize..]
    }

    fn jump(&mut self, machine: &mut Machine, point: JumpPoint) -> Option<()> {
        let below = self.suspended.last().map_or(0, |position| position.depth);
        let steps = self.now.depth.checked_sub(point.depth).filter(|_| point.depth > below)?;
        let frame = (0..steps).fold(self.now.frame, |frame, _| self.caller_of(frame));
        let code = (self.function_at(frame) == point.function && point.function != NO_FUNCTION)
            .then(|| self.code_at(machine, frame))?;
        let &(_, cost) = &code.setjmps
            [code.setjmps.binary_search_by_key(&point.instr, |&(instr, _)| instr).ok()?];
        (self.words[frame + code.shape.serial? as usize] == point.serial).then_some(())?;
        let address = code.address_of(&code.calls, point.instr)?;
        (self.now.frame, self.now.depth) = (frame, point.depth);
        self.wait_at(code.shape.stride, address);
        machine.fuel -= i64::from(cost);
        Some(())
    }

    fn sites(&self, machine: &Machine) -> Vec<Site> {
        self.walk(machine).map(|(_, site)| site).collect()
    }

    fn save(&self, machine: &Machine) -> Vec<Frame> {
        self.save_frames(machine)
    }

    fn restore(&mut self, machine: &mut Machine, frames: &[Frame]) -> Result<(), Error> {
        self.restore_frames(machine, frames)
    }
}
