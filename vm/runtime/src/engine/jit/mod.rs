//! The JIT: one pass from three-address code to x86-64.
//!
//! Registers were allocated when the bytecode was built, so the lowest locals simply get the
//! machine's. Frames are the interpreter's. A call uses `call` and `ret`, for the processor's sake,
//! but the callee at once moves the return address into its frame, so the host's stack never grows,
//! and the context stays at its top.
//!
//! | Files | Job |
//! |---|---|
//! | `compiler`, `detours` | the pass over a function, and the rarely run code after it |
//! | `pinned`, `locals` | which locals have registers, and where each value is now |
//! | `control`, `loops`, `calls` | labels and jumps, what a loop keeps true, and calls |
//! | `arithmetic`, `division`, `floats` | computing |
//! | `access`, `bulk`, `stack` | the guest's memory |
//! | `bounds`, `guards` | how far from memory a value can point, and the pages that cover that far |
//! | `assembler`, `pages`, `stubs` | bytes, executable memory, and the ways in and out |
//! | `listing` | the code as the tests' checker sees it |
#![expect(unsafe_code, reason = "generated code is called through its address")]

mod access;
mod arithmetic;
mod assembler;
mod bounds;
mod bulk;
mod calls;
mod compiler;
mod control;
mod detours;
mod division;
mod floats;
#[cfg(guard_pages)]
mod guards;
mod listing;
mod locals;
mod loops;
mod pages;
mod pinned;
mod stack;
mod stubs;

use super::fast::code::{Code, Procedure};
use super::fast::context::{Context, Stop};
use super::fast::layout::Pins;
use super::fast::{Backend, Stubs};
use crate::{Error, Memory as GuestMemory};

#[cfg(guard_pages)]
pub use guards::GuardedRegion;
pub use listing::MachineCode;
use stubs::Shared;
use svc_isa::x86_64::{R14, R15, RBP, RSP, xmm};
use svc_isa::{Memory, Reg};

/// The registers with fixed roles. RAX, RCX and XMM0 to XMM3 are scratch within one operation.
const FRAME: Reg = RBP;
const FUEL: Reg = R14;
/// The start of the guest's memory.
const MEMORY: Reg = R15;
const CONTEXT: Reg = RSP;
const XMM0: Reg = xmm(0);
const XMM1: Reg = xmm(1);

/// A field of the context.
macro_rules! field {
    ($($path:tt)*) => {
        $crate::engine::jit::context_at(core::mem::offset_of!($crate::engine::fast::context::Context, $($path)*))
    };
}
use field;

fn context_at(offset: usize) -> Memory {
    Memory::at(CONTEXT, offset as i32)
}

fn slot(number: u32) -> Memory {
    Memory::at(FRAME, 8 * number as i32)
}

#[derive(Clone, Copy)]
pub struct Jit {
    uses_guards: bool,
}

impl Jit {
    pub fn for_memory(memory: &GuestMemory) -> Jit {
        Jit { uses_guards: memory.has_guards() }
    }

    /// Checks that this machine can run generated code.
    pub fn prepare() -> Result<(), Error> {
        if !std::is_x86_feature_detected!("popcnt") {
            return Err(Error::Unsupported(
                "the JIT needs a processor with the POPCNT instruction",
            ));
        }
        Shared::prepare()
    }
}

// SAFETY: each access of generated code is checked, or valid, or within the guards, as `access`
// shows. What it knows about locals is forgotten at each return address, and at each label that is
// not listed as trusting. Its prologue checks the room for its frame.
unsafe impl Backend for Jit {
    /// No local needs a fixed slot, since code loads its own registers.
    const PINS: Pins = Pins(0);
    const USES_NULL_PAGE: bool = false;

    #[inline]
    fn table(self) -> usize {
        if self.uses_guards { 2 } else { 1 }
    }

    #[inline]
    fn without_guards(self) -> Option<Jit> {
        self.uses_guards.then_some(Jit { uses_guards: false })
    }

    #[inline]
    fn stubs() -> Stubs {
        Shared::get().stubs
    }

    fn translate(self, procedure: &Procedure<'_>) -> Result<Code, Error> {
        compiler::compile(procedure, self.uses_guards)
    }

    #[inline]
    unsafe fn run(context: *mut Context, address: usize, frame: *mut u64, value: u64) -> Stop {
        // SAFETY: the caller's promises are those that the generated code rests on.
        unsafe { Shared::get().run(context, address, frame, value) }
    }
}
