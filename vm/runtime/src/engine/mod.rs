//! What runs a guest's code. An engine owns the frames of the calls under way, and runs until it
//! needs something that all engines leave to their driver, [`Caller`](crate::Caller).

mod body;
mod fast;
mod fuel;
#[cfg(jit)]
mod jit;
mod liveness;
mod lower;
mod paused;
mod reference;
mod threaded;

pub(crate) use body::Body;
pub(crate) use fast::CodeTables;
#[cfg(guard_pages)]
pub(crate) use jit::GuardedRegion;
#[cfg(jit)]
pub use jit::{Jit, MachineCode};
pub(crate) use paused::{CheckedFrames, Frame, Progress};
pub use reference::Step;

use crate::functions::Function;
use crate::jump_buffer::JumpPoint;
use crate::machine::Machine;
use crate::{EngineKind, Error, LeafCall, TrapKind};
use alloc::{boxed::Box, vec::Vec};
use core::any::Any;

pub(crate) type Observer = Box<dyn FnMut(&Step<'_>) + Send>;

/// An engine of the kind that a machine's options name. It serves that machine alone.
pub(crate) fn new(machine: &Machine) -> Result<Box<dyn Engine>, Error> {
    Ok(match machine.options.engine {
        EngineKind::Interpreter => Box::new(fast::Fast::new(threaded::Interpreter, machine)),
        #[cfg(jit)]
        EngineKind::Jit => {
            Jit::prepare()?;
            Box::new(fast::Fast::new(Jit::for_machine(machine), machine))
        }
        #[cfg(not(jit))]
        EngineKind::Jit if cfg!(feature = "jit") => {
            return Err(Error::Unsupported(
                "the JIT runs only on x86-64, and on AArch64 under Linux",
            ));
        }
        #[cfg(not(jit))]
        EngineKind::Jit => {
            return Err(Error::Unsupported("this svm was built without its `jit` feature"));
        }
        EngineKind::Reference => Box::new(reference::Reference::default()),
    })
}

/// An *activation* is one call from the host with the frames above it. A callback begins another.
pub(crate) trait Engine: Any + Send {
    /// Learns that the pointer with this slot, the next new one or an old one, now leads to
    /// `function`.
    fn bind(&mut self, _machine: &Machine, _slot: u32, _function: u32) {}

    /// Translates a proc ahead of its first call.
    fn prepare(&mut self, _function: Function<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// Begins an activation, even if it fails, with a call that has been charged for and not yet
    /// run.
    fn enter(
        &mut self,
        machine: &mut Machine,
        function: u32,
        arguments: &[u64],
    ) -> Result<(), Error>;

    /// Continues the current activation. `value` is the result of the host call or `setjmp` that it
    /// waits for.
    fn run(&mut self, machine: &mut Machine, value: u64, hosts: &mut dyn Hosts) -> Exit;

    /// Drops the current activation, that of a callback.
    fn leave(&mut self);

    /// Drops every activation.
    fn reset(&mut self);

    /// The arguments of the host call that it stopped for, and perhaps more words after them.
    fn arguments(&self) -> &[u64];

    /// Unwinds to a `setjmp` of the current activation, if that is what `point` names, and charges
    /// for the code after it.
    fn jump(&mut self, machine: &mut Machine, point: JumpPoint) -> Option<()>;

    /// Where every frame stands, innermost first.
    fn sites(&self, machine: &Machine) -> Vec<Site>;

    /// The frames of the one, paused activation, outermost first.
    fn save(&self, machine: &Machine) -> Vec<Frame>;

    /// Begins the first activation, with frames from a snapshot.
    fn restore(&mut self, machine: &mut Machine, frames: &CheckedFrames) -> Result<(), Error>;

    /// An engine of this kind with no calls. It only holds those of a thread that is not running.
    fn sibling(&self) -> Box<dyn Engine>;

    /// Swaps its calls with those of a sibling. Neither may be in a callback.
    fn exchange(&mut self, machine: &Machine, sibling: &mut dyn Engine) -> Result<(), Error>;

    /// What its frames take of the host's memory.
    fn frame_bytes(&self) -> u64;

    /// Has `observer` see each instruction, if this engine can.
    fn observe(&mut self, _observer: Observer) -> Option<()> {
        None
    }
}

/// Why an engine stopped.
pub(crate) enum Exit {
    Returned(u64),
    /// The fuel balance is negative at a checkpoint, with the result of a host call if it is after
    /// one.
    Checkpoint(u64),
    /// The import with this number was called.
    Host(u32),
    Setjmp {
        buffer: u64,
        point: JumpPoint,
    },
    Longjmp {
        buffer: u64,
        value: u32,
    },
    Failed(Error),
}

impl From<TrapKind> for Exit {
    fn from(kind: TrapKind) -> Exit {
        Exit::Failed(kind.into())
    }
}

/// The host's functions, for an engine that calls them without stopping.
pub(crate) trait Hosts {
    /// Calls an import, or else notes in `call` that it is no leaf. The result is the host
    /// function's own, so that each step on the way to that can be a jump.
    fn call_leaf(&mut self, function: u32, call: &mut LeafCall<'_>) -> Result<u64, Error>;

    /// Calls an import that `engine` waits for, and also says whether the guest may go on without
    /// a pause.
    fn call_general(
        &mut self,
        function: u32,
        engine: &mut dyn Engine,
        machine: &mut Machine,
    ) -> (Result<u64, Error>, bool);
}

/// Where a frame stands: at an instruction, or else at its function's entry.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub function: u32,
    pub instr: Option<u32>,
}
