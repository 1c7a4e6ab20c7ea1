//! The host functions on which the C library builds its threads. `spec/host-calls.md` lists them.

use super::{MAX_PRIVATE_RANGES, MAX_PRIVATE_SIZE, MAX_THREADS, Parked, Request, Threads};
use crate::machine::{GuestStack, Machine};
use crate::{Callee, Caller, Error, FunctionPointer, Imports, Type};
use svc_bytecode::STACK_ALIGNMENT;

pub(crate) const START_FUNCTION: &str = "__svm_thread_start";
/// What a switch of threads costs the host, and what making one does.
const FUEL_PER_CALL: u64 = 100;
const FUEL_PER_START: u64 = 2_000;

/// What svc's C library needs. It is not part of the API.
#[doc(hidden)]
impl<T> Imports<T> {
    pub fn define_thread_calls(&mut self) {
        self.define(START_FUNCTION, |caller: &mut Caller<'_, T>, entry, argument, stack, size| {
            start(caller, entry, argument, stack, size)
        });
        self.define("__svm_thread_private", |caller: &mut Caller<'_, T>, address, size| {
            serve(caller, |threads, machine| threads.add_private(machine, address, size))
        });
        self.define("__svm_thread_wake", |caller: &mut Caller<'_, T>, number| {
            Ok(serve(caller, |threads, machine| threads.wake(machine, number)))
        });
        self.define("__svm_thread_block", |caller: &mut Caller<'_, T>| {
            if caller.callbacks > 0 {
                return Err(Error::host("a thread cannot wait in a callback from the host"));
            }
            serve(caller, |threads, _| threads.ask(Request::Block));
            Ok(())
        });
        self.define("__svm_thread_yield", |caller: &mut Caller<'_, T>| Ok(give_way(caller, true)));
        self.define(svc_check::protocol::TURN_FUNCTION, |caller: &mut Caller<'_, T>| {
            give_way(caller, false);
            Ok(())
        });
    }
}

fn serve<T, R>(
    caller: &mut Caller<'_, T>,
    action: impl FnOnce(&mut Threads, &mut Machine) -> R,
) -> R {
    caller.charge(FUEL_PER_CALL);
    caller.machine.with_threads(action)
}

/// Ends the turn if another thread can run, and says whether one can.
fn give_way<T>(caller: &mut Caller<'_, T>, is_voluntary: bool) -> i32 {
    let is_in_callback = caller.callbacks > 0;
    serve(caller, |threads, machine| {
        let is_held = !is_voluntary && threads.is_held(&machine.memory);
        if is_in_callback || is_held || threads.schedule.ready.is_empty() {
            return 0;
        }
        threads.ask(Request::Yield);
        1
    })
}

/// Gives the new thread's number, or zero if there are too many.
fn start<T>(
    caller: &mut Caller<'_, T>,
    entry: FunctionPointer,
    argument: u64,
    limit: u64,
    size: u64,
) -> Result<u32, Error> {
    let function =
        caller.check(Callee::Pointer(entry), &[Type::I64], None).map_err(|error| match error {
            Error::Signature(_) => crate::TrapKind::WrongSignature.into(),
            other => other,
        })?;
    let top = limit.saturating_add(size) & !(u64::from(STACK_ALIGNMENT) - 1);
    let stack = GuestStack { limit, top, pointer: top };
    if !caller.machine.can_hold(stack) {
        return Err(Error::host("a thread's stack lies outside the guest's writable memory"));
    }
    let mut calls = caller.engine.sibling();
    caller.charge(FUEL_PER_START);
    serve(caller, |threads, machine| {
        let Some(number) = threads.next_number() else { return Ok(0) };
        calls.enter(machine, function, &[argument])?;
        // The thread starts with a copy of its maker's private memory.
        let own = threads.read_private(&machine.memory)?;
        if let Some(mut checker) = machine.memory.checker_mut() {
            checker.begin_thread(number);
        }
        let private = threads.read_private(&machine.memory)?;
        threads.write_private(&mut machine.memory, &own)?;
        threads.schedule.last_number = number;
        threads.park(
            machine,
            number,
            Parked { calls, stack, pending: 0, private, is_blocked: false },
        );
        threads.make_ready(machine, number);
        threads.tell_checker(&mut machine.memory);
        Ok(number)
    })
}

impl Threads {
    fn next_number(&self) -> Option<u32> {
        self.schedule.last_number.checked_add(1).filter(|_| self.parked.len() + 1 < MAX_THREADS)
    }

    fn ask(&mut self, request: Request) {
        self.schedule.request = request;
        self.has_news = true;
    }

    fn add_private(&mut self, machine: &mut Machine, address: u64, size: u64) -> Result<(), Error> {
        let is_checked = machine.memory.checker().is_some();
        let address = if is_checked { svc_check::address_of(address) } else { address };
        let has_room = self.schedule.private.len() < MAX_PRIVATE_RANGES && size <= MAX_PRIVATE_SIZE;
        if !has_room || !self.parked.is_empty() {
            return Err(Error::host("no more memory can be made private to each thread"));
        }
        machine.memory.bytes_mut(address, size)?;
        self.schedule.private.push((address, size));
        Ok(())
    }

    /// Says whether the thread exists.
    fn wake(&mut self, machine: &Machine, number: u32) -> bool {
        let Some(thread) = self.parked.get_mut(&number) else {
            return number == self.schedule.running;
        };
        if core::mem::take(&mut thread.is_blocked) {
            self.make_ready(machine, number);
        }
        true
    }
}
