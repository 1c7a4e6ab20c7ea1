//! Runs translated code until it stops, and deals with the reason.

use super::code::{Code, Reference, code_of};
use super::context::{Context, NULL_PAGE, Outside, Stop};
use super::layout::FIRST_ARGUMENT;
use super::{Backend, Fast, State};
use crate::engine::Exit;
use crate::jump_buffer::JumpPoint;
use crate::machine::Machine;
use crate::{Error, Memory, TrapKind};
use core::mem::MaybeUninit;

/// Why code stopped, where, and the details that [`Stop`] says it left.
struct Stopped {
    stop: Stop,
    address: usize,
    details: [u64; 2],
}

impl<B: Backend> Fast<B> {
    /// Runs the innermost frame from where it stands, and gives the exit that its next stop amounts
    /// to, if any. `value` is the result that the frame waits for.
    #[inline]
    pub(super) fn advance(
        &mut self,
        outside: &mut Outside<'_>,
        value: u64,
    ) -> Result<Option<Exit>, Error> {
        self.assert_serves(outside.machine);
        if self.must_give_up_guards(outside.machine) {
            self.give_up_guards(outside.machine)?;
        }
        let (address, value) = match self.now.state {
            State::AtStart(address) => (address, 0),
            State::Entry => {
                let function = outside.machine.functions().get(self.function_at(self.now.frame));
                if function.proc_index().is_none() {
                    self.now.state = State::Waiting;
                    return Ok(Some(Exit::Host(self.function_at(self.now.frame))));
                }
                (code_of(self.backend, function)?.start, 0)
            }
            State::AtLabel(label) => {
                let code = self.code(outside.machine);
                let address = code.reload.unwrap_or(label);
                outside.machine.fuel += i64::from(code.site_at(&code.labels, label).unpaid);
                (address, label as u64)
            }
            State::Waiting => (B::stubs().deliver, value),
            State::Idle | State::Refused | State::AtCall(_) | State::AtFault(_) => {
                unreachable!("the activation is over")
            }
        };
        // SAFETY: the machine was checked above, and the address is where the state says to go on.
        let stopped = unsafe { self.execute(outside, address, value)? };
        match stopped.stop {
            Stop::Returned => Ok(Some(Exit::Returned(stopped.details[0]))),
            // SAFETY: the code has just stopped so.
            _ => unsafe { self.serve(outside, stopped) },
        }
    }

    /// Runs code from an address, and leaves the state idle.
    ///
    /// # Safety
    /// The machine is this engine's, and the innermost frame can go on at `address` with `value`.
    #[inline]
    unsafe fn execute(
        &mut self,
        outside: &mut Outside<'_>,
        address: usize,
        value: u64,
    ) -> Result<Stopped, Error> {
        self.now.state = State::Idle;
        outside.machine.check_memory()?;
        let max_depth = i64::from(outside.machine.options.max_call_depth);
        let words = self.words.as_mut_ptr_range();
        let mut on_stack = MaybeUninit::<Context>::uninit();
        let on_stack = on_stack.as_mut_ptr();
        let place = |start: *mut u8| if B::USES_NULL_PAGE { start.cast() } else { on_stack };
        let start = outside.machine.memory.start();
        let context = place(start);
        // SAFETY: the context is filled in here, for the machine's own memory. A backend that uses
        // the null page gets a memory without guards, and one that needs guards was just found to
        // have them. The frames are well formed, and the caller vouches for the address.
        let stop = unsafe {
            Context::describe(context, start, &outside.machine.memory);
            (*context).fuel = outside.machine.fuel;
            (*context).stack = outside.machine.stack();
            (*context).depth_left = max_depth - i64::from(self.now.depth);
            (*context).frames_end = words.end;
            (*context).table = self.table.as_ptr();
            (*context).table_length = self.table.len() as u64;
            let frame = words.start.add(self.now.frame);
            outside.engine = (&raw mut *self).cast();
            (*context).outside = (&raw mut *outside).cast();
            B::run(context, address, frame, value)
        };
        if stop == Stop::ContextLost && outside.ending.is_some() {
            return Ok(Stopped { stop: Stop::HostEnded, address, details: [0; 2] });
        }
        let machine = &mut *outside.machine;
        machine.check_memory()?;
        // SAFETY: a stop leaves every field set, and a context in the null page moves with it.
        let context = unsafe { &*place(machine.memory.start()) };
        // SAFETY: the code has stopped in that frame.
        unsafe { self.catch_up(machine, context, context.frame) };
        Ok(Stopped { stop, address: context.address, details: context.details })
    }

    /// Takes over what running code has changed.
    ///
    /// # Safety
    /// `context` is that of this engine's run, and `frame` is the innermost.
    #[inline]
    pub(super) unsafe fn catch_up(
        &mut self,
        machine: &mut Machine,
        context: &Context,
        frame: *mut u64,
    ) {
        machine.fuel = context.fuel;
        machine.put_back_stack_pointer(context.stack.pointer);
        self.now.depth = (i64::from(machine.options.max_call_depth) - context.depth_left) as u32;
        self.now.frame = (frame.addr() - self.words.as_ptr().addr()) / 8;
    }

    /// Deals with one of the rarer stops.
    ///
    /// # Safety
    /// `stopped` is what [`execute`](Self::execute) has just given for this machine.
    #[inline(never)]
    unsafe fn serve(
        &mut self,
        outside: &mut Outside<'_>,
        stopped: Stopped,
    ) -> Result<Option<Exit>, Error> {
        let Stopped { stop, address, details: [detail, signature] } = stopped;
        let machine = &mut *outside.machine;
        match stop {
            Stop::Checkpoint => self.now.state = State::AtLabel(address),
            Stop::BeyondGuards => {
                self.now.state = State::AtLabel(address);
                self.give_up_guards(machine)?;
                return Ok(None);
            }
            Stop::Entered => self.now.state = State::Entry,
            // SAFETY: code stops so in a frame that it has just pushed.
            Stop::Entering => unsafe { self.admit(machine)? },
            // SAFETY: code stops so at the return address of a `calli`.
            Stop::IndirectCall => unsafe {
                self.call_indirect(machine, address, detail, signature)?;
            },
            Stop::HostEnded => {
                self.now.state = State::Waiting;
                let result = outside.ending.take().expect("the function's ending was kept")?;
                return Ok(Some(Exit::Checkpoint(result)));
            }
            // SAFETY: code stops so at the return address of a `setjmp`.
            Stop::Setjmp => return Ok(Some(unsafe { self.setjmp(machine, address) })),
            Stop::Longjmp => {
                self.now.state = State::AtCall(address);
                let operands = self.outgoing(self.code(machine));
                return Ok(Some(Exit::Longjmp { buffer: operands[0], value: operands[1] as u32 }));
            }
            // SAFETY: the caller's promise.
            _ => return Err(unsafe { self.fault(outside, stop, address, detail) }.into()),
        }
        Ok((machine.fuel < 0).then_some(Exit::Checkpoint(0)))
    }

    /// The arguments that the innermost frame has made ready for a call.
    fn outgoing(&self, code: &Code) -> &[u64] {
        &self.words[self.now.frame + (code.shape.stride + FIRST_ARGUMENT) as usize..]
    }

    /// # Safety
    /// The machine is this engine's, and the innermost frame stands at a `calli` with this return
    /// address and signature.
    unsafe fn call_indirect(
        &mut self,
        machine: &mut Machine,
        address: usize,
        pointer: u64,
        signature: u64,
    ) -> Result<(), Error> {
        self.now.state = State::AtCall(address);
        let functions = machine.functions();
        let caller = functions.get(self.function_at(self.now.frame));
        let number = functions.target(pointer)?;
        let callee = functions.get(number);
        if !callee.tolerates(&caller.module.image().module().signatures[signature as usize]) {
            return Err(TrapKind::WrongSignature.into());
        }
        // SAFETY: the caller vouches for the return address, and the callee suits the call.
        unsafe { self.push_frame(self.code(machine).way_back(address), number) };
        // SAFETY: the frame was just pushed.
        unsafe { self.admit(machine) }
    }

    /// # Safety
    /// The machine is this engine's, and the innermost frame stands at a `setjmp` with this return
    /// address.
    unsafe fn setjmp(&mut self, machine: &mut Machine, address: usize) -> Exit {
        let code = self.code(machine);
        let buffer = self.outgoing(code)[0];
        let instr = code.site_at(&code.calls, address).instr;
        let way_back = code.way_back(address);
        let slot = self.now.frame + code.shape.serial.expect("it calls setjmp") as usize;
        let point = JumpPoint {
            depth: self.now.depth,
            serial: machine.serial_for(&mut self.words[slot]),
            function: self.function_at(self.now.frame),
            instr,
        };
        // SAFETY: the caller vouches for the return address.
        unsafe { self.wait_at(way_back) };
        Exit::Setjmp { buffer, point }
    }

    /// # Safety
    /// The code has just stopped so.
    #[cold]
    unsafe fn fault(
        &mut self,
        Outside { machine, registers, .. }: &mut Outside<'_>,
        stop: Stop,
        address: usize,
        offset: u64,
    ) -> TrapKind {
        self.now.state = State::AtFault(address);
        let code = self.code(machine);
        let position = code.position_of(&code.faults, address);
        let reference = code.references.get(position).copied().unwrap_or_default();
        machine.fuel -= i64::from(code.faults[position].unpaid);
        match stop {
            Stop::ReadFault => Memory::read_fault(offset.wrapping_add(NULL_PAGE)),
            Stop::WriteFault => {
                machine.memory.write_fault(offset.wrapping_add(machine.memory.writable_start()))
            }
            Stop::Refused => {
                let Reference { register, scale, writes, offset } = reference;
                // SAFETY: the stub for this stop saves them all.
                let registers = unsafe { registers.assume_init_ref() };
                let scaled = registers[usize::from(register)].wrapping_mul(scale.into());
                let address = scaled.wrapping_add_signed(offset.into());
                if writes {
                    machine.memory.write_fault(address)
                } else {
                    Memory::read_fault(address)
                }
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
