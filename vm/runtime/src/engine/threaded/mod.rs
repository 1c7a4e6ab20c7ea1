//! The threaded interpreter.
//!
//! Each three-address operation is a *step*: a type that is generic over where its operands live. A
//! *handler* runs one step or several in a row, and `catalogue.txt` lists those that exist.
//! Threaded code is the address of each handler, followed by the operands of its steps.
//!
//! # Safety
//! Nothing is checked while a step runs but the guest's own addresses. Every `unsafe` here rests on
//! three invariants, and a step may run only *in its place*, where they all hold:
//!
//! - *Code*: the step's operands come next in the code. `emit` writes, after each handler's
//!   address, exactly those that its steps read, and each jump leads to a handler (rules V6, V10).
//! - *Frame*: the frames are well formed, as [`Fast`](super::fast::Fast) says. Each slot that an
//!   operand names (rule V4) lies within the words that were checked to exist on entry.
//! - *Context*: the context is that of the run under way.
#![expect(
    unsafe_code,
    reason = "the interpreter trusts what the verifier and the translator established"
)]

/// Marks functions that must dissolve into the handlers that use them.
macro_rules! inline {
    ($($function:item)*) => { $(#[inline(always)] $function)* };
}

/// Defines steps by their type parameters and what they do to the registers.
macro_rules! steps {
    (|$r:ident| $($(#[$doc:meta])* $name:ident<$($parameter:ident: $bound:ident $(+ $more:path)?),*> $body:block)*) => {$(
        $(#[$doc])*
        pub struct $name<$($parameter),*>(core::marker::PhantomData<($($parameter,)*)>);

        impl<$($parameter: $bound $(+ $more)?),*> super::dispatch::Step for $name<$($parameter),*> {
            #[inline(always)]
            unsafe fn run($r: &mut super::registers::Registers) -> super::registers::Flow {
                #[allow(unused_unsafe, reason = "some steps only stop")]
                // SAFETY: the step is in its place, and takes its operands in the order in which
                // `emit` writes them.
                let () = unsafe { $body };
                Ok(())
            }
        }
    )*};
}

mod arithmetic;
mod control;
mod dispatch;
mod emit;
mod form;
mod fuse;
mod handlers;
mod head;
mod memory;
mod numbers;
mod registers;
mod select;

use super::fast::code::{Code, Procedure};
use super::fast::context::{Context, Stop};
use super::fast::layout::FIRST_ARGUMENT;
use super::fast::{Backend, Stubs};
use crate::Error;
use dispatch::{Handler, Sequence};
use registers::EntryHeader;

#[derive(Clone, Copy)]
pub struct Interpreter;

/// A piece of threaded code with one handler, and the two words that callers expect before it.
#[repr(C)]
struct Stub<Before> {
    before: Before,
    handler: Handler,
}

impl<Before> Stub<Before> {
    fn address(&'static self) -> usize {
        &raw const *self as usize + core::mem::offset_of!(Self, handler)
    }
}

/// No frame has room for it, so its handler never runs.
static UNTRANSLATED: Stub<EntryHeader> = Stub {
    before: EntryHeader { frame_bytes: u32::MAX, cost: 0 },
    handler: <control::Unreachable>::handler,
};
static HOST: Stub<EntryHeader> =
    Stub { before: EntryHeader { frame_bytes: 0, cost: 0 }, handler: <control::Host>::handler };
static DELIVER: Stub<()> =
    Stub { before: (), handler: <control::Return<u64, numbers::Acc>>::handler };
static FINISH: Stub<[u32; 2]> =
    Stub { before: [0, FIRST_ARGUMENT], handler: <control::Finish>::handler };

// SAFETY: `emit` and the stubs above establish the code and frame invariants. Every access to guest
// memory is checked, and no register holds a local past a label or a call.
unsafe impl Backend for Interpreter {
    const USES_NULL_PAGE: bool = true;

    #[inline]
    fn table(self) -> usize {
        0
    }

    #[inline]
    fn stubs() -> Stubs {
        Stubs {
            untranslated: UNTRANSLATED.address(),
            host: HOST.address(),
            deliver: DELIVER.address(),
            finish: FINISH.address(),
        }
    }

    fn translate(self, procedure: &Procedure<'_>) -> Result<Code, Error> {
        let selection = select::select(procedure);
        emit::emit(procedure, &selection, &fuse::fuse(&selection.steps))
    }

    #[inline]
    unsafe fn run(context: *mut Context, address: usize, frame: *mut u64, value: u64) -> Stop {
        // SAFETY: the caller's promises are those that `dispatch::run` asks for.
        unsafe { dispatch::run(context, address, frame, value) }
    }
}
