//! An instance: one guest with its own memory, limits and host state.

use crate::caller::{Outcome, types_of};
use crate::engine::{self, Engine};
use crate::imports::Host;
use crate::machine::Machine;
use crate::{
    Arguments, Backtrace, Callee, Caller, Error, FunctionPointer, GuestResult, Imports, Memory,
    Module,
};
use crate::{Options, Step, Type, Value};
use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::fmt;
use core::sync::atomic::{AtomicBool, Ordering};
use svc_bytecode::{FUNCTION_POINTER_BASE, INITIALIZER};

/// A running copy of a [`Module`]. `T` is the state that its host functions share.
///
/// An instance can be called again after any error. It can move between threads if `T` can.
pub struct Instance<T> {
    pub(crate) machine: Machine,
    pub(crate) engine: Box<dyn Engine>,
    hosts: Vec<Option<Host<T>>>,
    interrupted: Arc<AtomicBool>,
    pub(crate) state: T,
    pub(crate) call: Option<Call>,
    /// Where the stack pointer stood in the last call, if that stopped before it returned.
    pub(crate) stopped_at: Option<u64>,
}

/// The host's call that is under way. One is left over if it paused, or if a host function
/// panicked.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub result: Option<Type>,
    /// The guest's stack pointer before the call.
    pub stack_pointer: u64,
    /// If it is paused, the value that its innermost frame waits for.
    pub pending: Option<u64>,
}

/// Stops an instance from another thread or a signal handler.
#[derive(Clone, Debug)]
pub struct InterruptHandle(Arc<AtomicBool>);

impl InterruptHandle {
    /// Makes the running call, or else the next one, pause soon. A host function is not cut short.
    pub fn interrupt(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Withdraws an interrupt that has not taken effect.
    pub fn cancel(&self) {
        self.0.store(false, Ordering::Relaxed);
    }
}

impl<T> Instance<T> {
    /// Makes an instance. No code runs yet, except the constructors of a library module, which
    /// cannot pause.
    pub fn new(
        module: &Module,
        imports: &Imports<T>,
        state: T,
        options: &Options,
    ) -> Result<Self, Error> {
        let mut instance = Instance::uninitialized(module, imports, state, options)?;
        if module.export(INITIALIZER).is_some() {
            instance.call::<()>(INITIALIZER, ())?;
        }
        Ok(instance)
    }

    pub(crate) fn uninitialized(
        module: &Module,
        imports: &Imports<T>,
        state: T,
        options: &Options,
    ) -> Result<Self, Error> {
        let machine = Machine::new(module, options)?;
        let mut instance = Instance {
            engine: engine::new(&machine)?,
            machine,
            hosts: Vec::new(),
            interrupted: Arc::default(),
            state,
            call: None,
            stopped_at: None,
        };
        instance.link(module, imports)?;
        Ok(instance)
    }

    /// Calls a function, as in `instance.call::<i32>("add", (1, 2))`, dropping any call that is
    /// paused.
    pub fn call<'name, R: GuestResult>(
        &mut self,
        callee: impl Into<Callee<'name>>,
        arguments: impl Arguments,
    ) -> Result<R, Error> {
        let function = self.caller().check(callee.into(), types_of(&arguments), R::RESULT)?;
        self.start(function, arguments.into_words().as_ref(), R::RESULT).map(R::from_result)
    }

    /// Like [`call`](Self::call), for a function whose signature is known only at run time.
    pub fn call_dynamic<'name>(
        &mut self,
        callee: impl Into<Callee<'name>>,
        arguments: &[Value],
    ) -> Result<Option<Value>, Error> {
        let callee = callee.into();
        let result = self
            .machine
            .functions()
            .get(callee.number(self.machine.functions())?)
            .signature()
            .result;
        let (types, words): (Vec<_>, Vec<_>) =
            arguments.iter().map(|value| (value.ty(), value.to_bits())).unzip();
        let function = self.caller().check(callee, &types, result)?;
        let word = self.start(function, &words, result)?;
        Ok(result.map(|ty| Value::from_bits(ty, word)))
    }

    /// Continues the call that is paused. `R` must be its result type.
    pub fn resume<R: GuestResult>(&mut self) -> Result<R, Error> {
        if self.is_suspended() {
            return Err(Error::Unsupported(
                "the paused call still waits for a host function's answer",
            ));
        }
        let call = self.call.as_mut().filter(|call| call.pending.is_some());
        let call = call.ok_or(Error::Unsupported("there is no paused call to resume"))?;
        if call.result != R::RESULT {
            return Err(Error::Unsupported("the paused call has another result type"));
        }
        let pending = call.pending.take().unwrap_or_default();
        self.stopped_at = None;
        self.machine.watch.begin(&self.machine.options);
        let outcome = self.caller().proceed(pending);
        self.conclude(outcome).map(R::from_result)
    }

    /// Whether there is a call to [`resume`](Self::resume).
    pub fn is_paused(&self) -> bool {
        self.call.is_some_and(|call| call.pending.is_some())
    }

    /// Where the paused call stands.
    pub fn backtrace(&self) -> Backtrace {
        Backtrace::capture_all(&*self.engine, &self.machine)
    }

    /// A pointer to an exported function.
    pub fn function(&self, name: &str) -> Result<FunctionPointer, Error> {
        self.machine.functions().exported(name)
    }

    /// The address of an exported variable.
    pub fn global(&self, name: &str) -> Result<u64, Error> {
        self.machine.functions().exported_data(name)
    }

    /// The guest's memory.
    pub fn memory(&self) -> &Memory {
        &self.machine.memory
    }

    /// The guest's memory, to change or grow.
    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.machine.memory
    }

    /// The guest's memory and the host's state at once, as a host's allocator needs them.
    pub fn memory_and_state(&mut self) -> (&mut Memory, &mut T) {
        (&mut self.machine.memory, &mut self.state)
    }

    /// Lends the guest a copy of `bytes`, followed by a NUL, at the address given to `use_them`.
    /// The copy is on the guest's stack and lasts until `use_them` returns; a call that is still
    /// paused then is dropped.
    pub fn with_bytes<R>(
        &mut self,
        bytes: &[u8],
        use_them: impl FnOnce(&mut Self, u64) -> Result<R, Error>,
    ) -> Result<R, Error> {
        self.end_call();
        let stack_pointer = self.machine.stack().pointer;
        let address = self.machine.allocate(bytes.len() as u64 + 1)?;
        self.machine.memory.write_bytes(address, bytes)?;
        self.machine.memory.write(address + bytes.len() as u64, 0u8)?;
        let result = use_them(self, address);
        self.end_call();
        self.machine.put_back_stack_pointer(stack_pointer);
        result
    }

    /// The host's state.
    pub fn state(&self) -> &T {
        &self.state
    }

    /// The host's state, to change.
    pub fn state_mut(&mut self) -> &mut T {
        &mut self.state
    }

    /// Ends the instance and gives back the host's state.
    pub fn into_state(self) -> T {
        self.state
    }

    /// The fuel left.
    pub fn fuel(&self) -> u64 {
        self.machine.fuel.max(0) as u64
    }

    /// The fuel used so far, which is the same on every run, host and engine.
    pub fn fuel_used(&self) -> u64 {
        self.machine.fuel_used()
    }

    /// Replaces the fuel left. The guest then makes progress, however little it is given.
    pub fn set_fuel(&mut self, fuel: u64) {
        self.machine.set_fuel(fuel.into());
    }

    /// Adds to the fuel left, after paying what a guest that ran out still owes.
    pub fn add_fuel(&mut self, fuel: u64) {
        self.machine.set_fuel(i128::from(self.machine.fuel) + i128::from(fuel));
    }

    /// A handle that pauses this instance from elsewhere.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        InterruptHandle(self.interrupted.clone())
    }

    /// Has `observer` called before each instruction. Only the reference engine can do that.
    pub fn observe(
        &mut self,
        observer: impl FnMut(&Step<'_>) + Send + 'static,
    ) -> Result<(), Error> {
        self.engine
            .observe(Box::new(observer))
            .ok_or(Error::Unsupported("only the reference engine can be observed"))
    }

    /// Translates every function now, so that no call has to wait for that. Other instances of the
    /// module that use the same engine share the result.
    pub fn translate_all(&mut self) -> Result<(), Error> {
        for number in 0..self.function_count() {
            let function = self.machine.functions().get(number);
            if function.proc().is_some() {
                self.engine.prepare(function)?;
            }
        }
        Ok(())
    }

    pub(crate) fn caller(&mut self) -> Caller<'_, T> {
        let Instance { machine, engine, hosts, interrupted, state, .. } = self;
        Caller { machine, engine: &mut **engine, hosts, interrupted, state, callbacks: 0 }
    }

    #[inline(always)]
    pub(crate) fn start(
        &mut self,
        function: u32,
        arguments: &[u64],
        result: Option<Type>,
    ) -> Result<u64, Error> {
        self.end_call();
        if self.stopped_at.is_some() {
            self.abandon_calls();
        }
        self.call =
            Some(Call { result, stack_pointer: self.machine.stack().pointer, pending: None });
        self.machine.watch.begin(&self.machine.options);
        let outcome = self.caller().start(function, arguments);
        self.conclude(outcome)
    }

    #[inline(always)]
    fn conclude(&mut self, outcome: Result<Outcome, Error>) -> Result<u64, Error> {
        match outcome.inspect_err(|_| self.fail())? {
            Outcome::Paused(pause, pending) => {
                self.stopped_at = Some(self.machine.stack().pointer);
                self.call = self.call.map(|call| Call { pending: Some(pending), ..call });
                Err(Error::Paused(pause))
            }
            Outcome::Returned(word) => {
                self.leave_call();
                Ok(word)
            }
        }
    }

    /// Ends the paused call as if the host function that it waits for had failed.
    pub(crate) fn fail_with(&mut self, error: Error) -> Error {
        let error = self.caller().located(error);
        self.fail();
        error
    }

    #[cold]
    fn fail(&mut self) {
        self.end_other_threads();
        self.stopped_at = Some(self.machine.stack().pointer);
        self.end_call();
    }

    /// A checked guest's frames are left as they were until now, for a debugger to look at.
    #[cold]
    fn abandon_calls(&mut self) {
        self.stopped_at = None;
        if let Some(mut guest) = self.machine.memory.checker_mut() {
            guest.abandon_calls();
        }
    }

    #[cold]
    fn end_other_threads(&mut self) {
        if self.machine.threads.is_some() {
            self.machine.with_threads(|threads, machine| threads.end_others(machine));
        }
    }

    /// Drops a call that has not returned, and with it the threads, which it may have left waiting.
    #[inline]
    pub(crate) fn end_call(&mut self) {
        if self.call.is_some() {
            self.end_other_threads();
            self.leave_call();
        }
    }

    #[inline]
    fn leave_call(&mut self) {
        if let Some(call) = self.call.take() {
            self.engine.reset();
            self.machine.watch.end();
            self.machine.release_fuel();
            self.machine.put_back_stack_pointer(call.stack_pointer);
        }
    }
}

/// What svc's own REPL and debugger need. It is not part of the API.
#[doc(hidden)]
impl<T> Instance<T> {
    /// The number of functions so far: the `first_function` that the next module to
    /// [`link`](Self::link) needs.
    pub fn function_count(&self) -> u32 {
        self.machine.functions().count()
    }

    /// Whether the thread with this number has started, and not ended.
    pub fn has_thread(&self, number: u32) -> bool {
        let is_parked =
            self.machine.threads.as_ref().is_some_and(|it| it.parked.contains_key(&number));
        is_parked || number == self.machine.running_thread()
    }

    /// Adds a module that was linked for this very instance, as a REPL does for each entry. Its
    /// data must lie in the first module's read-only part or in memory set aside for it, and its
    /// exports hide earlier ones.
    pub fn link(&mut self, module: &Module, imports: &Imports<T>) -> Result<(), Error> {
        let hosts = imports.resolve(module)?;
        let first = self.function_count();
        self.machine.add(module)?;
        self.hosts.resize(first as usize, None);
        self.hosts.extend(hosts.into_iter().map(Some));
        for function in first..self.function_count() {
            self.engine.bind(&self.machine, function, function);
        }
        Ok(())
    }

    /// Makes every later call through the pointer `old` reach the function that `new` reaches now.
    pub fn redefine(&mut self, old: FunctionPointer, new: FunctionPointer) -> Result<(), Error> {
        let functions = self.machine.functions();
        let function = functions.target(old.0).and(functions.target(new.0))?;
        let slot = (old.0 - FUNCTION_POINTER_BASE) as u32;
        self.machine.redirect(slot, function);
        self.engine.bind(&self.machine, slot, function);
        Ok(())
    }
}

impl<T> fmt::Debug for Instance<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Instance")
            .field("memory", self.memory())
            .field("paused", &self.is_paused())
            .finish_non_exhaustive()
    }
}
