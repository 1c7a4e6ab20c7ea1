//! The JIT: one pass from three-address code to x86-64.
//!
//! Registers were allocated when the bytecode was built, so the lowest locals simply get the
//! machine's. Frames are the interpreter's. A call uses `call` and `ret`, for the processor's sake,
//! but the callee at once moves the return address into its frame, so the host's stack never grows.
#![expect(unsafe_code, reason = "generated code is called through its address")]

mod access;
mod arithmetic;
mod assembler;
mod compiler;
mod control;
mod floats;
mod locals;
mod pages;
mod stubs;

use super::fast::code::{Code, Procedure};
use super::fast::context::{Context, Stop};
use super::fast::layout::Pins;
use super::fast::{Backend, Stubs};
use crate::Error;

use stubs::Shared;
use svc_isa::x86_64::{R14, R15, RBP, xmm};
use svc_isa::{Memory, Reg};

/// The registers with fixed roles. RAX, RCX and XMM0 to XMM3 are scratch within one operation.
const FRAME: Reg = RBP;
const FUEL: Reg = R14;
/// Also the start of the guest's memory.
const CONTEXT: Reg = R15;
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

pub struct Jit;

impl Jit {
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

// SAFETY: generated code checks each access but those that `access` shows to be valid, and forgets
// what it knows about locals in `resumption_site`. Its prologue checks the room for its frame.
unsafe impl Backend for Jit {
    const TABLE: usize = 1;
    /// No local needs a fixed slot, since code loads its own registers.
    const PINS: Pins = Pins(0);

    #[inline]
    fn stubs() -> Stubs {
        Shared::get().stubs
    }

    fn translate(procedure: &Procedure<'_>) -> Result<Code, Error> {
        compiler::compile(procedure)
    }

    #[inline]
    unsafe fn run(context: *mut Context, address: usize, frame: *mut u64, value: u64) -> Stop {
        // SAFETY: the caller's promises are those that the generated code rests on.
        unsafe { Shared::get().run(context, address, frame, value) }
    }
}
