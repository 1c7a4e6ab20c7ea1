//! The machine code that all functions share: the ways in from Rust and out to it.

use super::assembler::{Assembler, at};
use super::pages::Pages;
use super::{CONTEXT, FRAME, FUEL, Jit, MEMORY, XMM0, context_at, field, slot};
use crate::Error;
use crate::engine::fast::Stubs;
use crate::engine::fast::context::{Context, Outside, Stop, bulk};
use crate::engine::fast::imports::call_import;
use crate::engine::fast::layout::RETURN_ADDRESS;
use alloc::boxed::Box;
use core::{any::Any, cell::Cell, mem::offset_of, ptr};
use once_cell::race::OnceBox;
use std::panic;
use svc_isa::Reg;
use svc_isa::x86_64::{
    Alu, Cond, Extend, Inst, Plain, R8, R9, R10, R11, R12, R13, RAX, RBX, RCX, RDI, RDX, RSI, RSP,
    Size, Transfer, xmm,
};

const CALLEE_SAVED: [Reg; 6] = [RBX, FRAME, R12, R13, FUEL, MEMORY];
/// The stack holds a copy of the context, then the address of the original.
const ORIGINAL: usize = size_of::<Context>();
/// With the return address and the saved registers, this keeps the stack aligned.
const STACK_BYTES: i32 = ORIGINAL.next_multiple_of(16) as i32 + 8;
/// Those that a Rust function may change, but for the scratch registers.
pub const CALLER_SAVED: [Reg; 7] = [RDX, RSI, RDI, R8, R9, R10, R11];

static SHARED: OnceBox<Shared> = OnceBox::new();

std::thread_local! {
    /// A panic of a host function, on its way past generated code, which cannot unwind.
    static PANIC: Cell<Option<Box<dyn Any + Send>>> = const { Cell::new(None) };
}

pub struct Shared {
    /// Starts with the way in.
    code: Pages,
    pub stubs: Stubs,
    /// Stops with the reason in EDX, the address in RCX and the detail in RAX.
    pub stop: usize,
    /// Is called to stop with [`Stop::Refused`].
    pub refused: usize,
    /// Calls the function in XMM0 with RAX, keeping all but the scratch registers.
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
        type Enter = unsafe extern "sysv64" fn(*mut Context, usize, *mut u64, u64) -> Stop;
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
        let leave = asm.here();
        asm.put(Inst::Extend {
            op: Extend::ZeroByte,
            size: Size::Long,
            dest: RAX,
            source: RDX.into(),
        });
        asm.alu_immediate(Alu::Add, Size::Quad, RSP, STACK_BYTES);
        for reg in CALLEE_SAVED.into_iter().rev() {
            asm.put(Inst::Pop(reg.into()));
        }
        asm.put(Inst::Plain(Plain::Return));
        let stopping = |asm: &mut Assembler, reason: Stop| {
            let start = asm.here();
            asm.load_constant(RDX, reason as u64);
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
        asm.jump_to(Some(Cond::Sign), entering);
        asm.test(Size::Quad, FUEL);
        asm.jump_to(Some(Cond::Sign), entered);
        call_host(asm, leave, stop);
        let deliver = asm.here();
        close_call(asm);
        let call_preserving = asm.here();
        preserving(asm);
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

/// From here until a stop, the stack pointer stays aligned for a call of Rust. It ends with the
/// place that an activation returns to, which it gives, and which goes on into the stub that stops.
fn enter(asm: &mut Assembler) -> usize {
    for reg in CALLEE_SAVED {
        asm.put(Inst::Push(reg.into()));
    }
    asm.alu_immediate(Alu::Sub, Size::Quad, RSP, STACK_BYTES);
    asm.store(context_at(ORIGINAL), RDI);
    for offset in (0..offset_of!(Context, address)).step_by(8) {
        asm.load(RAX, at(RDI, offset as i32));
        asm.store(context_at(offset), RAX);
    }
    asm.load(MEMORY, at(RDI, offset_of!(Context, memory) as i32));
    asm.load(FRAME, RDX);
    asm.load(RAX, RCX);
    asm.load(FUEL, at(RDI, offset_of!(Context, fuel) as i32));
    // The processor predicts the return to `finish` only if it has seen a call from there.
    let skip = asm.jump(None);
    let go = asm.here();
    asm.alu_immediate(Alu::Add, Size::Quad, RSP, 8);
    asm.indirect(Transfer::Jump, RSI);
    asm.aim_here(skip);
    asm.call_to(go);
    let finish = asm.here();
    asm.load_constant(RDX, Stop::Returned as u64);
    finish
}

/// Writes to the original context what a run changes.
fn report(asm: &mut Assembler) {
    let original = |offset: usize| at(RDI, offset as i32);
    asm.load(RDI, context_at(ORIGINAL));
    asm.store(original(offset_of!(Context, fuel)), FUEL);
    asm.store(original(offset_of!(Context, address)), RCX);
    asm.store(original(offset_of!(Context, frame)), FRAME);
    asm.store(original(offset_of!(Context, details)), RAX);
    let second_detail = offset_of!(Context, details) + 8;
    for offset in
        [offset_of!(Context, depth_left), offset_of!(Context, stack.pointer), second_detail]
    {
        asm.load(RAX, context_at(offset));
        asm.store(original(offset), RAX);
    }
}

/// Saves the registers in [`Outside`], and takes the return address into RCX.
fn save_registers(asm: &mut Assembler) {
    let place =
        |number: u8| at(RAX, (offset_of!(Outside, registers) + 8 * usize::from(number)) as i32);
    asm.put(Inst::Push(RAX.into()));
    asm.load(RAX, context_at(16 + offset_of!(Context, outside)));
    for number in 1..16 {
        asm.store(place(number), Reg(number));
    }
    asm.put(Inst::Pop(place(0).into()));
    asm.put(Inst::Pop(RCX.into()));
}

/// The start of every function. It leaves the sign flag set if calls are nested too deeply.
pub fn open_call(asm: &mut Assembler) {
    asm.put(Inst::Pop(slot(RETURN_ADDRESS as u32).into()));
    asm.alu_immediate(Alu::Sub, Size::Quad, field!(depth_left), 1);
}

/// Returns RAX. The caller moves back to its own frame.
pub fn close_call(asm: &mut Assembler) {
    asm.alu_immediate(Alu::Add, Size::Quad, field!(depth_left), 1);
    asm.put(Inst::Push(slot(RETURN_ADDRESS as u32).into()));
    asm.put(Inst::Plain(Plain::Return));
}

fn call_host(asm: &mut Assembler, leave: usize, stop: usize) {
    asm.store(field!(fuel), FUEL);
    asm.load(RDI, CONTEXT);
    asm.load(RSI, FRAME);
    asm.far(Transfer::Call, RAX, host_function as *const () as usize);
    asm.test(Size::Quad, RAX);
    asm.jump_to(Some(Cond::Equal), leave);
    asm.load(MEMORY, field!(memory));
    asm.load(FUEL, field!(fuel));
    asm.load(RAX, field!(details));
    asm.test(Size::Long, RDX);
    asm.jump_to(Some(Cond::NotEqual), stop);
}

fn preserving(asm: &mut Assembler) {
    let floats = (4..16).map(|number| (xmm(number), at(RSP, 16 * (i32::from(number) - 4))));
    for reg in CALLER_SAVED {
        asm.put(Inst::Push(reg.into()));
    }
    asm.alu_immediate(Alu::Sub, Size::Quad, RSP, 16 * 12);
    for (reg, place) in floats.clone() {
        asm.put(Inst::VectorStore { dest: place, source: reg });
    }
    asm.load(RDI, RAX);
    asm.load(RCX, XMM0);
    asm.indirect(Transfer::Call, RCX);
    for (reg, place) in floats {
        asm.put(Inst::VectorLoad { dest: reg, source: place });
    }
    asm.alu_immediate(Alu::Add, Size::Quad, RSP, 16 * 12);
    for reg in CALLER_SAVED.into_iter().rev() {
        asm.put(Inst::Pop(reg.into()));
    }
    asm.put(Inst::Plain(Plain::Return));
}

/// Comes back in RAX and RDX. Zero is no stop.
#[repr(C)]
struct AfterHost(*mut Context, u64);

/// # Safety
/// As for [`call_import`].
unsafe extern "sysv64" fn host_function(context: *mut Context, frame: *mut u64) -> AfterHost {
    // SAFETY: the host stub passes the context and the frame of its run.
    let call = || unsafe { call_import::<Jit>(context, frame) };
    let (context, stop) =
        panic::catch_unwind(panic::AssertUnwindSafe(call)).unwrap_or_else(|payload| {
            PANIC.set(Some(payload));
            (ptr::null_mut(), Some(Stop::ContextLost))
        });
    AfterHost(context, stop.map_or(0, |stop| stop as u64))
}

/// Gives the reason to stop, or zero.
///
/// # Safety
/// As for [`bulk`].
pub unsafe extern "sysv64" fn move_or_fill<const FILL: bool>(
    to: u64,
    source: u64,
    size: u64,
    context: *mut Context,
) -> u32 {
    // SAFETY: generated code passes the context of its run.
    unsafe { bulk::<FILL>(context, to, source, size) }.map_or(0, |stop| stop as u32)
}
