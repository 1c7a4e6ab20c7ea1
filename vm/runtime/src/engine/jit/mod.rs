//! The JIT: one pass from three-address code to x86-64 or AArch64.
//!
//! Registers were allocated when the bytecode was built, so the lowest locals simply get the
//! machine's. Frames are the interpreter's, and hold the return addresses too. So the host's stack
//! never grows, and the context stays at its top.
//!
//! | Files | Job |
//! |---|---|
//! | `compiler`, `detours` | the pass over a function, and the rarely run code after it |
//! | `pinned`, `locals` | which locals have registers, and where each value is now |
//! | `control`, `loops`, `calls` | labels and jumps, what a loop keeps true, and calls |
//! | `access`, `bulk`, `stack` | the checks on the guest's memory |
//! | `bounds`, `guards` | how far from memory a value can point, and the pages that cover that far |
//! | `pages`, `stubs` | executable memory, and the ways in and out |
//! | `listing` | the code as the tests' checker sees it |
//! | `x86_64/`, `aarch64/` | the `host`: its registers, its assembler, and the instructions that compute |
//!
//! A host gives these roles to registers:
//!
//! | Name | Holds |
//! |---|---|
//! | `FRAME`, `FUEL`, `CONTEXT` | the frame, the fuel and the address of the context |
//! | `MEMORY` | the start of the guest's memory |
//! | `FIRST`, `SECOND`, `FLOAT_SCRATCH` | anything, within one operation. A result is in `FIRST` |
//! | `REASON` | why the code stops; until then it is one of the `TEMPS` |

#![expect(unsafe_code, reason = "generated code is called through its address")]

mod access;
mod bounds;
mod bulk;
mod calls;
mod compiler;
mod control;
mod detours;
#[cfg(guard_pages)]
mod guards;
#[cfg_attr(target_arch = "x86_64", path = "x86_64/mod.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64/mod.rs")]
mod host;
mod listing;
mod locals;
mod loops;
mod pages;
mod pinned;
mod stack;
mod stubs;

use super::fast::code::{Code, Procedure};
use super::fast::context::{Context, Stop};
use super::fast::{Backend, Stubs};
use crate::Error;
use crate::machine::Machine;

#[cfg(guard_pages)]
pub use guards::GuardedRegion;
use host::{CONTEXT, FRAME};
pub use listing::MachineCode;
use stubs::Shared;
use svc_isa::{Memory, Reg};

/// A field of the context.
macro_rules! field {
    ($($path:tt)*) => {
        $crate::engine::jit::context_at(core::mem::offset_of!($crate::engine::fast::context::Context, $($path)*))
    };
}
use field;

#[inline]
fn at(base: Reg, offset: i32) -> Memory {
    Memory::at(base, offset)
}

#[inline]
fn indexed(base: Reg, index: Reg, scale: u8, offset: i32) -> Memory {
    Memory { index: Some((index, scale)), ..Memory::at(base, offset) }
}

const fn context_at(offset: usize) -> Memory {
    Memory::at(CONTEXT, offset as i32)
}

fn slot(number: u32) -> Memory {
    Memory::at(FRAME, 8 * number as i32)
}

/// The kinds of code that the JIT makes. It is not part of the API.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jit {
    /// Checks each access itself.
    Checking = 1,
    /// Leaves most checks to guard pages.
    Guarded,
    /// Also counts no fuel, and so pauses only at host calls.
    Unmetered,
}

impl Jit {
    pub const ALL: [Jit; 3] = [Jit::Checking, Jit::Guarded, Jit::Unmetered];

    pub(crate) fn for_machine(machine: &Machine) -> Jit {
        match (machine.memory.has_guards(), machine.options.is_metered) {
            (false, _) => Jit::Checking,
            (true, true) => Jit::Guarded,
            (true, false) => Jit::Unmetered,
        }
    }

    /// Checks that this machine can run generated code.
    pub(crate) fn prepare() -> Result<(), Error> {
        host::check_processor()?;
        Shared::prepare()
    }
}

// SAFETY: each access of generated code is checked, or valid, or within the guards, as `access`
// shows. What it knows about locals is forgotten at each return address, and at each label that is
// not listed as trusting. Its prologue checks the room for its frame.
unsafe impl Backend for Jit {
    const USES_NULL_PAGE: bool = false;

    #[inline]
    fn table(self) -> usize {
        self as usize
    }

    #[inline]
    fn without_guards(self) -> Option<Jit> {
        if self == Jit::Checking { None } else { Some(Jit::Checking) }
    }

    #[inline]
    fn stubs() -> Stubs {
        Shared::get().stubs
    }

    fn translate(self, procedure: &Procedure<'_>) -> Result<Code, Error> {
        compiler::compile(procedure, self)
    }

    #[inline]
    unsafe fn run(context: *mut Context, address: usize, frame: *mut u64, value: u64) -> Stop {
        // SAFETY: the caller's promises are those that the generated code rests on.
        unsafe { Shared::get().run(context, address, frame, value) }
    }
}
