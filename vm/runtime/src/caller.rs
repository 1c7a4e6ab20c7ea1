//! Runs a guest: drives its engine, and serves the host calls and long jumps that the engine stops
//! for.
//!
//! The steps of a call from the host are always inlined: handing an `Error`-sized result from one
//! to the next would cost more than their own work.

use crate::checked;
use crate::engine::{Engine, Exit, Hosts};
use crate::functions::Function;
use crate::imports::Host;
use crate::jump_buffer::JumpPoint;
use crate::machine::Machine;
use crate::threads::MAIN_THREAD;
use crate::{
    Arguments, Backtrace, Callee, Error, FunctionPointer, GuestResult, LeafCall, Memory, Pause,
    Signature, TrapKind, Type,
};
use core::sync::atomic::{AtomicBool, Ordering};

/// The most fuel that an engine burns between two looks at the interrupt flag: about a
/// millisecond's.
pub(crate) const FUEL_SLICE: i64 = 1 << 21;
/// Each callback uses the host's own stack, unlike calls within the guest.
const MAX_NESTED_CALLBACKS: u32 = 64;

/// What a host function sees of the instance that called it.
pub struct Caller<'a, T> {
    pub(crate) machine: &'a mut Machine,
    pub(crate) engine: &'a mut dyn Engine,
    /// Indexed by function number.
    pub(crate) hosts: &'a [Option<Host<T>>],
    pub(crate) interrupted: &'a AtomicBool,
    pub(crate) state: &'a mut T,
    pub(crate) callbacks: u32,
}

/// How a run ended, if it did not fail.
pub(crate) enum Outcome {
    Returned(u64),
    /// With the value that the innermost frame waits for, if it stands at a call.
    Paused(Pause, u64),
}

impl<T> Caller<'_, T> {
    /// The host's state for this instance.
    #[inline]
    pub fn state(&mut self) -> &mut T {
        self.state
    }

    /// The guest's memory.
    #[inline]
    pub fn memory(&mut self) -> &mut Memory {
        &mut self.machine.memory
    }

    /// The guest's memory and the host's state at once.
    #[inline]
    pub fn memory_and_state(&mut self) -> (&mut Memory, &mut T) {
        (&mut self.machine.memory, self.state)
    }

    /// Takes fuel for work done on the guest's behalf. If it runs out, the guest pauses on return.
    #[inline]
    pub fn charge(&mut self, fuel: u64) {
        self.machine.charge(fuel);
    }

    /// When the guest's call [runs out of time](crate::Options::timeout). A function that waits
    /// should not wait beyond it.
    #[cfg(feature = "std")]
    pub fn deadline(&self) -> Option<std::time::Instant> {
        self.machine.watch.deadline.0
    }

    /// A pointer to an exported function.
    pub fn function(&self, name: &str) -> Result<FunctionPointer, Error> {
        self.machine.functions().exported(name)
    }

    /// The address of an exported variable.
    pub fn global(&self, name: &str) -> Result<u64, Error> {
        self.machine.functions().exported_data(name)
    }

    /// Calls back into the guest. The callback cannot pause: running out of fuel there is a trap.
    pub fn call<'name, R: GuestResult>(
        &mut self,
        callee: impl Into<Callee<'name>>,
        arguments: impl Arguments,
    ) -> Result<R, Error> {
        let function = self.check(callee.into(), types_of(&arguments), R::RESULT)?;
        if self.callbacks == MAX_NESTED_CALLBACKS {
            return Err(TrapKind::CallDepth.into());
        }
        self.callbacks += 1;
        self.machine.release_fuel();
        let callback = Callback { stack_pointer: self.machine.stack().pointer, caller: self };
        match callback.caller.start(function, arguments.into_words().as_ref())? {
            Outcome::Returned(word) => Ok(R::from_result(word)),
            Outcome::Paused(pause, _) => {
                Err(callback.caller.located(TrapKind::PausedInCallback(pause).into()))
            }
        }
    }

    /// The arguments of the host call being served, and perhaps more words after them.
    #[inline]
    pub(crate) fn arguments(&self) -> &[u64] {
        self.engine.arguments()
    }

    /// The number of a function, if it has exactly this signature.
    #[inline(always)]
    pub(crate) fn check(
        &self,
        callee: Callee<'_>,
        params: &[Type],
        result: Option<Type>,
    ) -> Result<u32, Error> {
        let number = callee.number(self.machine.functions())?;
        let function = self.machine.functions().get(number);
        let signature = function.signature();
        if signature.params.iter().eq(params) && signature.result == result {
            return Ok(number);
        }
        Err(wrong_signature(callee, function, params, result))
    }

    /// Begins an activation of the engine and runs it. The caller must leave it, whatever the
    /// result.
    #[inline(always)]
    pub(crate) fn start(&mut self, function: u32, arguments: &[u64]) -> Result<Outcome, Error> {
        self.engine
            .enter(self.machine, function, arguments)
            .map_err(|error| self.located(error))?;
        self.proceed(0)
    }

    /// Runs the current activation, handing `value` to its innermost frame if that stands at a
    /// call.
    #[inline(always)]
    pub(crate) fn proceed(&mut self, value: u64) -> Result<Outcome, Error> {
        self.drive(value).map_err(|error| self.located(error))
    }

    #[inline(always)]
    fn drive(&mut self, mut value: u64) -> Result<Outcome, Error> {
        loop {
            if self.machine.watch.is_active {
                let fuel_used = self.machine.fuel_used();
                if let Some(pause) = self.machine.watch.look(fuel_used, self.callbacks == 0)? {
                    return Ok(Outcome::Paused(pause, value));
                }
            }
            if self.machine.fuel < 0 {
                return Ok(Outcome::Paused(Pause::OutOfFuel, value));
            }
            if self.interrupted.load(Ordering::Relaxed) {
                self.interrupted.store(false, Ordering::Relaxed);
                return Ok(Outcome::Paused(Pause::Interrupted, value));
            }
            self.machine.check_memory()?;
            let has_threads = self.machine.threads.is_some() && self.callbacks == 0;
            let slice = if has_threads { self.take_turns(&mut value)? } else { FUEL_SLICE };
            self.machine.withhold_fuel_beyond(slice);
            let Caller { hosts, interrupted, callbacks, .. } = *self;
            let mut hosts = HostSide { hosts, interrupted, state: self.state, callbacks };
            let exit = self.engine.run(self.machine, value, &mut hosts);
            self.machine.release_fuel();
            value = match exit {
                Exit::Host(function) => self.call_host(function)?,
                Exit::Returned(_)
                    if has_threads && self.machine.running_thread() != MAIN_THREAD =>
                {
                    self.end_thread()?
                }
                Exit::Returned(result) => return Ok(Outcome::Returned(result)),
                Exit::Checkpoint(value) => value,
                Exit::Setjmp { buffer, point } => {
                    point.store(self.machine, buffer)?;
                    0
                }
                Exit::Longjmp { buffer, value } => {
                    self.long_jump(buffer)?;
                    value.max(1).into()
                }
                Exit::Failed(error) => return Err(error),
            };
        }
    }

    /// Gives the fuel that the thread whose turn it is may burn at once.
    #[cold]
    fn take_turns(&mut self, value: &mut u64) -> Result<i64, Error> {
        let Caller { machine, engine, .. } = self;
        let left =
            machine.with_threads(|threads, machine| threads.take_turns(machine, *engine, value))?;
        Ok(left.min(FUEL_SLICE as u64) as i64)
    }

    #[cold]
    fn end_thread(&mut self) -> Result<u64, Error> {
        let Caller { machine, engine, .. } = self;
        machine.with_threads(|threads, machine| threads.end_running(machine, *engine))
    }

    fn long_jump(&mut self, buffer: u64) -> Result<(), Error> {
        let (point, stack_pointer) = JumpPoint::load(self.machine, buffer)?;
        self.engine.jump(self.machine, point).ok_or(TrapKind::InvalidJumpBuffer)?;
        Ok(self.machine.set_stack_pointer(stack_pointer)?)
    }

    fn call_host(&mut self, function: u32) -> Result<u64, Error> {
        match self.hosts[function as usize].as_ref().expect("every import was resolved") {
            Host::General(host) => host(self),
            Host::Leaf(host) => {
                let mut call = LeafCall {
                    memory: &mut self.machine.memory,
                    arguments: self.engine.arguments(),
                    fuel: 0,
                    is_leaf: true,
                    deadline: &self.machine.watch.deadline,
                };
                let (result, fuel) = (host(self.state, &mut call), call.fuel);
                self.machine.charge(fuel);
                result
            }
        }
    }

    /// Gives a new trap the backtrace of this moment. One from a callback has its own already.
    #[cold]
    pub(crate) fn located(&self, error: Error) -> Error {
        let mut trap = match error {
            Error::Trap(trap) => trap,
            // Only the driver can pause a guest; a host function may be passing on another
            // instance's error.
            Error::Paused(pause) => return self.located(Error::host(pause)),
            other => return other,
        };
        if trap.kind == TrapKind::Deadlock && trap.backtrace.other_threads().is_empty() {
            trap.backtrace = Backtrace::capture_all(self.engine, self.machine);
        } else if trap.backtrace.frames().is_empty() {
            trap.backtrace = Backtrace::capture(self.engine, self.machine);
            checked::explain(&mut trap, &self.machine.memory);
        }
        Error::Trap(trap)
    }
}

/// A callback that is under way. Dropping it drops the callback's frames, also when a panic unwinds
/// past it, since the host function that made the call may catch that and go on.
struct Callback<'a, 'b, T> {
    caller: &'a mut Caller<'b, T>,
    stack_pointer: u64,
}

impl<T> Drop for Callback<'_, '_, T> {
    fn drop(&mut self) {
        self.caller.callbacks -= 1;
        self.caller.engine.leave();
        self.caller.machine.release_fuel();
        self.caller.machine.put_back_stack_pointer(self.stack_pointer);
    }
}

#[cold]
fn wrong_signature(
    callee: Callee<'_>,
    function: Function<'_>,
    params: &[Type],
    result: Option<Type>,
) -> Error {
    let name = if let Callee::Name(name) = callee { name } else { function.name() };
    Error::signature(name, function.signature(), Signature { params: params.into(), result })
}

/// The part of a [`Caller`] that a running engine does not hold.
struct HostSide<'a, T> {
    hosts: &'a [Option<Host<T>>],
    interrupted: &'a AtomicBool,
    state: &'a mut T,
    callbacks: u32,
}

impl<T> Hosts for HostSide<'_, T> {
    fn call_leaf(&mut self, function: u32, call: &mut LeafCall<'_>) -> Result<u64, Error> {
        let Some(Some(Host::Leaf(host))) = self.hosts.get(function as usize) else {
            call.is_leaf = false;
            return Ok(0);
        };
        host(self.state, call)
    }

    fn call_general(
        &mut self,
        function: u32,
        engine: &mut dyn Engine,
        machine: &mut Machine,
    ) -> (Result<u64, Error>, bool) {
        let HostSide { hosts, interrupted, callbacks, .. } = *self;
        let Some(Host::General(host)) = &hosts[function as usize] else {
            unreachable!("it was found to be no leaf")
        };
        let state = &mut *self.state;
        let result = host(&mut Caller { machine, engine, hosts, interrupted, state, callbacks });
        // A host function may take any time, so a call that is watched is looked at after each.
        let has_news = machine.watch.is_active
            || machine.threads.as_ref().is_some_and(|threads| threads.has_news);
        (result, machine.fuel >= 0 && !has_news && !interrupted.load(Ordering::Relaxed))
    }
}

pub(crate) fn types_of<A: Arguments>(_: &A) -> &'static [Type] {
    A::TYPES
}
