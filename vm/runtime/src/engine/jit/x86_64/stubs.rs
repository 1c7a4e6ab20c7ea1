//! The parts of the shared stubs that follow the System V calling convention.

use super::{Assembler, CONTEXT, FRAME, FUEL, MEMORY, XMM0};
use crate::engine::fast::context::{Context, Outside, Stop};
use crate::engine::fast::layout::RETURN_ADDRESS;
use crate::engine::jit::stubs::{ORIGINAL, host_function};
use crate::engine::jit::{at, context_at, field, slot};
use core::mem::offset_of;
use svc_isa::Reg;
use svc_isa::x86_64::{
    Alu, Cond, Extend, Inst, Plain, R8, R9, R10, R11, R12, R13, RAX, RBX, RCX, RDI, RDX, RSI, RSP,
    Size, xmm,
};

pub type Enter = unsafe extern "sysv64" fn(*mut Context, usize, *mut u64, u64) -> Stop;

const CALLEE_SAVED: [Reg; 6] = [RBX, FRAME, R12, R13, FUEL, MEMORY];
/// With the return address and the saved registers, this keeps the stack aligned.
const STACK_BYTES: i32 = ORIGINAL.next_multiple_of(16) as i32 + 8;
/// Those that a Rust function may change, but for the scratch registers.
pub const CALLER_SAVED: [Reg; 7] = [RDX, RSI, RDI, R8, R9, R10, R11];

/// From here until a stop, the stack pointer stays aligned for a call of Rust. It ends with the
/// place that an activation returns to, which it gives, and which goes on into the stub that stops.
pub fn enter(asm: &mut Assembler) -> usize {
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
    asm.jump_through(RSI);
    asm.aim_here(skip);
    asm.call_to(go);
    let finish = asm.here();
    asm.load_constant(RDX, Stop::Returned as u64);
    finish
}

/// Returns to Rust, with the reason to stop.
pub fn leave(asm: &mut Assembler) {
    asm.put(Inst::Extend { op: Extend::ZeroByte, size: Size::Long, dest: RAX, source: RDX.into() });
    asm.alu_immediate(Alu::Add, Size::Quad, RSP, STACK_BYTES);
    for reg in CALLEE_SAVED.into_iter().rev() {
        asm.put(Inst::Pop(reg.into()));
    }
    asm.put(Inst::Plain(Plain::Return));
}

/// Saves the registers in [`Outside`], and takes the return address into RCX.
pub fn save_registers(asm: &mut Assembler) {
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

/// The start of every function. It leaves the flags saying "less" if calls are nested too deeply.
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

pub fn call_host(asm: &mut Assembler, leave: usize, stop: usize) {
    asm.store(field!(fuel), FUEL);
    asm.load(RDI, CONTEXT);
    asm.load(RSI, FRAME);
    asm.call_far(RAX, host_function as *const () as usize);
    asm.test(Size::Quad, RAX);
    asm.jump_to(Some(Cond::Equal), leave);
    asm.load(MEMORY, field!(memory));
    asm.load(FUEL, field!(fuel));
    asm.load(RAX, field!(details));
    asm.test(Size::Long, RDX);
    asm.jump_to(Some(Cond::NotEqual), stop);
}

pub fn preserving(asm: &mut Assembler) {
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
    asm.call_through(RCX);
    for (reg, place) in floats {
        asm.put(Inst::VectorLoad { dest: reg, source: place });
    }
    asm.alu_immediate(Alu::Add, Size::Quad, RSP, 16 * 12);
    for reg in CALLER_SAVED.into_iter().rev() {
        asm.put(Inst::Pop(reg.into()));
    }
    asm.put(Inst::Plain(Plain::Return));
}

/// Makes the interrupted code go on as if it had called `stub` from just inside its instruction.
///
/// # Safety
/// The code is generated code, which keeps nothing below the stack pointer.
#[cfg(guard_pages)]
pub unsafe fn divert(state: &mut libc::mcontext_t, stub: usize) {
    let registers = &mut state.gregs;
    registers[libc::REG_RSP as usize] -= 8;
    let top = registers[libc::REG_RSP as usize] as *mut i64;
    // SAFETY: the caller's promise.
    unsafe { top.write(registers[libc::REG_RIP as usize] + 1) };
    registers[libc::REG_RIP as usize] = stub as i64;
}

/// What the interrupted code has in [`MEMORY`].
#[cfg(guard_pages)]
pub fn memory_register(state: &libc::mcontext_t) -> usize {
    state.gregs[libc::REG_R15 as usize] as usize
}
