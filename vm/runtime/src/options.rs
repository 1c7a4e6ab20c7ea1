//! The limits and the engine of an instance.

/// How an instance runs its code. Results and fuel are the same in each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineKind {
    /// The fast, portable interpreter.
    #[default]
    Interpreter,
    /// Compiles each function to machine code when it is first called. It needs the `jit` feature
    /// and a host that is x86-64, or AArch64 under Linux; see [`HAS_JIT`](crate::HAS_JIT).
    Jit,
    /// A slow, plain interpreter of the stack code, which can be
    /// [observed](crate::Instance::observe).
    Reference,
}

impl EngineKind {
    /// The JIT where this host can run it, and otherwise the interpreter.
    pub fn fastest() -> EngineKind {
        #[cfg(jit)]
        if crate::engine::Jit::prepare().is_ok() {
            return EngineKind::Jit;
        }
        EngineKind::Interpreter
    }
}

/// The settings of an instance: start from `Options::default()` and chain the changes.
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) engine: EngineKind,
    pub(crate) fuel: Option<u64>,
    pub(crate) max_memory: u64,
    pub(crate) stack_size: u64,
    pub(crate) max_call_depth: u32,
    pub(crate) guard_pages: bool,
    pub(crate) is_metered: bool,
    pub(crate) schedule_seed: u64,
    #[cfg(feature = "std")]
    pub(crate) timeout: Option<core::time::Duration>,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            engine: EngineKind::default(),
            fuel: None,
            max_memory: 2 << 30,
            stack_size: 8 << 20,
            max_call_depth: 500_000,
            guard_pages: true,
            is_metered: true,
            schedule_seed: 0,
            #[cfg(feature = "std")]
            timeout: None,
        }
    }
}

impl Options {
    /// Chooses the engine.
    pub fn engine(self, engine: EngineKind) -> Self {
        Options { engine, ..self }
    }

    /// Pauses the guest once it has run about this many instructions. The default is no limit.
    pub fn fuel(self, fuel: u64) -> Self {
        Options { fuel: Some(fuel), ..self }
    }

    /// Ends each call with [`TrapKind::TimedOut`](crate::TrapKind::TimedOut) once this much time has
    /// passed since it began, its pauses included. The default is no limit.
    #[cfg(feature = "std")]
    pub fn timeout(self, timeout: core::time::Duration) -> Self {
        Options { timeout: Some(timeout), ..self }
    }

    /// Caps the guest's memory, its stack included, at 4 GiB at most. The default is 2 GiB. The
    /// locals of the calls under way lie outside that memory, and may take as much again.
    pub fn max_memory(self, bytes: u64) -> Self {
        Options { max_memory: bytes.min(1 << 32), ..self }
    }

    /// Sets the size of the guest's stack, which holds the variables whose address is taken. The
    /// default is 8 MiB. A checked module gets four times as much. It never takes more than half
    /// of the memory that static data leaves.
    pub fn stack_size(self, bytes: u64) -> Self {
        Options { stack_size: bytes, ..self }
    }

    /// Lets the JIT leave most checks of addresses to the processor, which it does by default on
    /// Linux. That takes 272 GiB of address space for each of up to 128 instances, and a handler
    /// for `SIGSEGV` that passes on what is not its own. Results and traps are the same either way.
    pub fn guard_pages(self, guard_pages: bool) -> Self {
        Options { guard_pages, ..self }
    }

    /// Lets the JIT count no fuel, for a host that never limits, reads or interrupts it. It is what
    /// the commands do without `--fuel`, and not part of the API.
    #[doc(hidden)]
    pub fn unmetered(self) -> Self {
        Options { is_metered: false, ..self }
    }

    /// Decides the order and the lengths of the turns that the guest's threads take. With one seed
    /// they are the same on every run, host and engine. The default is 0.
    pub fn schedule_seed(self, seed: u64) -> Self {
        Options { schedule_seed: seed, ..self }
    }

    /// Caps how deeply calls may nest. The default is 500,000.
    pub fn max_call_depth(self, calls: u32) -> Self {
        Options { max_call_depth: calls.min(i32::MAX as u32), ..self }
    }
}
