//! The machine code that all functions share: the ways in from Rust and out to it.

use super::host::stubs::{Enter, call_host, close_call, enter, leave, open_call, save_registers};
use super::host::{
    Assembler, Cond, DEPTH_LEFT, FIRST, FRAME, FUEL, INT_LOCALS, REASON, SECOND, called_by_code,
};
use super::pages::Pages;
use super::{Jit, at, context_at, field};
use crate::Error;
use crate::engine::fast::Stubs;
use crate::engine::fast::context::{Context, Stop, bulk};
use crate::engine::fast::imports::call_import;
use alloc::boxed::Box;
use core::{any::Any, cell::Cell, mem::offset_of, ptr};
use once_cell::race::OnceBox;
use std::panic;

/// The stack holds a copy of the context, then the address of the original.
pub const ORIGINAL: usize = size_of::<Context>();

static SHARED: OnceBox<Shared> = OnceBox::new();

std::thread_local! {
    /// A panic of a host function, on its way past generated code, which cannot unwind.
    static PANIC: Cell<Option<Box<dyn Any + Send>>> = const { Cell::new(None) };
}

pub struct Shared {
    /// Starts with the way in.
    code: Pages,
    pub stubs: Stubs,
    /// Stops with the reason in REASON, the address in SECOND and the detail in FIRST.
    pub stop: usize,
    /// Is called to stop with [`Stop::Refused`].
    pub refused: usize,
    /// On x86-64, calls the function in XMM0 with RAX, keeping all but the scratch registers.
    pub call_preserving: usize,
}

impl Shared {
    pub fn prepare() -> Result<(), Error> {
        SHARED.get_or_try_init(|| Shared::new().map(Box::new)).map(drop)
    }

    #[inline]
    pub fn get() -> &'static Shared {
        SHARED.get().expect("an engine is made only after `prepare`")
    }

    /// # Safety
    /// As for [`Backend::run`](crate::engine::fast::Backend::run).
    #[inline]
    pub unsafe fn run(
        &self,
        context: *mut Context,
        address: usize,
        frame: *mut u64,
        value: u64,
    ) -> Stop {
        // SAFETY: `enter` wrote a function of this type at the start of the code, and the caller
        // makes the promises that it needs.
        let stop = unsafe {
            let enter = core::mem::transmute::<*const u8, Enter>(self.code.as_ptr());
            enter(context, address, frame, value)
        };
        if stop == Stop::ContextLost
            && let Some(payload) = PANIC.take()
        {
            panic::resume_unwind(payload);
        }
        stop
    }

    fn new() -> Result<Shared, Error> {
        let asm = &mut Assembler::default();
        let finish = enter(asm);
        let stop = asm.here();
        report(asm);
        let leaving = asm.here();
        leave(asm);

        let stopping = |asm: &mut Assembler, reason: Stop| {
            let start = asm.here();
            asm.load_constant(REASON, reason as u64);
            asm.jump_to(None, stop);
            start
        };
        let entered = stopping(asm, Stop::Entered);
        let refused = asm.here();
        save_registers(asm);
        stopping(asm, Stop::Refused);
        let untranslated = asm.here();
        open_call(asm);
        let entering = stopping(asm, Stop::Entering);
        let host = asm.here();
        open_call(asm);
        asm.jump_to(Some(Cond::Less), entering);
        asm.subtract_constant(FUEL, 0);
        asm.jump_to(Some(Cond::Less), entered);
        call_host(asm, leaving, stop);
        let deliver = asm.here();
        close_call(asm);
        let call_preserving = asm.here();
        #[cfg(target_arch = "x86_64")]
        super::host::stubs::preserving(asm);
        let code = Pages::executable(asm.here(), |pages| pages.copy_from_slice(asm.bytes()))?;
        let [untranslated, host, deliver, finish, stop, refused, call_preserving] =
            [untranslated, host, deliver, finish, stop, refused, call_preserving]
                .map(|offset| code.as_ptr() as usize + offset);
        Ok(Shared {
            code,
            stubs: Stubs { untranslated, host, deliver, finish },
            stop,
            refused,
            call_preserving,
        })
    }
}

/// Writes to the original context what a run changes.
fn report(asm: &mut Assembler) {
    // The locals have been saved, so their registers are free.
    let address = INT_LOCALS[0];
    let original = |offset: usize| at(address, offset as i32);
    asm.load(address, context_at(ORIGINAL));
    asm.store(original(offset_of!(Context, fuel)), FUEL);
    asm.store(original(offset_of!(Context, address)), SECOND);
    asm.store(original(offset_of!(Context, frame)), FRAME);
    asm.store(original(offset_of!(Context, details)), FIRST);
    let second_detail = offset_of!(Context, details) + 8;
    for (place, offset) in [
        (DEPTH_LEFT, offset_of!(Context, depth_left)),
        (field!(stack.pointer).into(), offset_of!(Context, stack.pointer)),
        (context_at(second_detail).into(), second_detail),
    ] {
        asm.load(FIRST, place);
        asm.store(original(offset), FIRST);
    }
}

/// It comes back in two registers. Zero is no stop.
#[repr(C)]
pub struct AfterHost(*mut Context, u64);

called_by_code! {
    /// # Safety
    /// As for [`call_import`].
    pub unsafe fn host_function(context: *mut Context, frame: *mut u64) -> AfterHost {
        // SAFETY: the host stub passes the context and the frame of its run.
        let call = || unsafe { call_import::<Jit>(context, frame) };
        let (context, stop) =
            panic::catch_unwind(panic::AssertUnwindSafe(call)).unwrap_or_else(|payload| {
                PANIC.set(Some(payload));
                (ptr::null_mut(), Some(Stop::ContextLost))
            });
        AfterHost(context, stop.map_or(0, |stop| stop as u64))
    }
}

called_by_code! {
    /// Gives the reason to stop, or zero.
    ///
    /// # Safety
    /// As for [`bulk`].
    pub unsafe fn move_or_fill<const FILL: bool>(
        to: u64,
        source: u64,
        size: u64,
        context: *mut Context,
    ) -> u32 {
        // SAFETY: generated code passes the context of its run.
        unsafe { bulk::<FILL>(context, to, source, size) }.map_or(0, |stop| stop as u32)
    }
}
