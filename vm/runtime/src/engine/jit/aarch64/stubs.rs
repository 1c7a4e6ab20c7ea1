//! The parts of the shared stubs that follow AAPCS64.

use super::assembler::CARRIER;
use super::{Assembler, CONTEXT, DEPTH, END, FIRST, FRAME, FUEL, MEMORY, REASON, SECOND};
use crate::engine::fast::context::{Context, Outside, Stop};
use crate::engine::fast::layout::RETURN_ADDRESS;
use crate::engine::jit::stubs::{ORIGINAL, host_function};
use crate::engine::jit::{at, context_at, field, slot};
use core::mem::offset_of;
use svc_isa::Reg;
use svc_isa::aarch64::{Access, Address, Cond, FP, Inst, LR, Plain, SP, Size};

pub type Enter = unsafe extern "C" fn(*mut Context, usize, *mut u64, u64) -> Stop;

/// Those that a Rust function may change, but for the scratch registers.
#[rustfmt::skip]
pub const CALLER_SAVED: [Reg; 14] = [
    Reg(2), Reg(3), Reg(4), Reg(5), Reg(6), Reg(7), Reg(8), Reg(9), Reg(10), Reg(11), Reg(12), Reg(13), Reg(14), Reg(15),
];
/// The registers from `x19` to the link register are saved above the context.
const SAVED: usize = (ORIGINAL + 8).next_multiple_of(16);
const STACK_BYTES: i32 = SAVED as i32 + 8 * (LR.0 - FRAME.0 + 1) as i32;

fn move_saved_registers(asm: &mut Assembler, op: Access) {
    for (number, offset) in (FRAME.0..=FP.0).step_by(2).zip((SAVED as i32..).step_by(16)) {
        asm.put(Inst::Pair {
            op,
            first: Reg(number),
            second: Reg(number + 1),
            address: Address::at(SP, offset),
        });
    }
}

/// It ends with the place that an activation returns to, which it gives, and which goes on into the
/// stub that stops.
pub fn enter(asm: &mut Assembler) -> usize {
    let [original, address, frame, value] = [0, 1, 2, 3].map(Reg);
    asm.add_constant(SP, -STACK_BYTES);
    move_saved_registers(asm, Access::Store64);
    asm.store(context_at(ORIGINAL), original);
    for offset in (0..offset_of!(Context, address)).step_by(8) {
        asm.load(CARRIER, at(original, offset as i32));
        asm.store(context_at(offset), CARRIER);
    }
    for (reg, field) in [
        (MEMORY, field!(memory)),
        (FUEL, field!(fuel)),
        (DEPTH, field!(depth_left)),
        (END, field!(frames_end)),
    ] {
        asm.load(reg, field);
    }
    asm.load(FRAME, frame);
    asm.load(FIRST, value);
    // The processor predicts the return to `finish` only if it has seen a call from there.
    asm.call_through(address);
    let finish = asm.here();
    asm.load_constant(REASON, Stop::Returned as u64);
    finish
}

/// Returns to Rust, with the reason to stop.
pub fn leave(asm: &mut Assembler) {
    asm.load(FIRST, REASON);
    move_saved_registers(asm, Access::Load64);
    asm.add_constant(SP, STACK_BYTES);
    asm.put(Inst::Plain(Plain::Return));
}

/// Saves the registers in [`Outside`], and takes the return address into `SECOND`.
pub fn save_registers(asm: &mut Assembler) {
    asm.load(CARRIER, field!(outside));
    for number in 0..FP.0 {
        asm.store(
            at(CARRIER, (offset_of!(Outside, registers) + 8 * usize::from(number)) as i32),
            Reg(number),
        );
    }
    asm.take_return_address(SECOND);
}

/// The start of every function. It leaves the flags saying "less" if calls are nested too deeply.
pub fn open_call(asm: &mut Assembler) {
    asm.store(slot(RETURN_ADDRESS as u32), LR);
    asm.subtract_constant(DEPTH, 1);
}

/// Returns `FIRST`. The caller moves back to its own frame.
pub fn close_call(asm: &mut Assembler) {
    asm.add_constant(DEPTH, 1);
    asm.load(LR, slot(RETURN_ADDRESS as u32));
    asm.put(Inst::Plain(Plain::Return));
}

pub fn call_host(asm: &mut Assembler, leave: usize, stop: usize) {
    asm.store(field!(fuel), FUEL);
    asm.store(field!(depth_left), DEPTH);
    asm.load(FIRST, CONTEXT);
    asm.load(SECOND, FRAME);
    asm.call_far(host_function as *const () as usize);
    asm.load(REASON, SECOND);
    asm.compare_constant(Size::Double, FIRST, 0);
    asm.jump_to(Some(Cond::Equal), leave);
    asm.load(MEMORY, field!(memory));
    asm.load(FUEL, field!(fuel));
    asm.load(FIRST, field!(details));
    asm.compare_low_half(REASON, 0);
    asm.jump_to(Some(Cond::NotEqual), stop);
}

/// Makes the interrupted code go on as if it had called `stub` from just inside its instruction.
///
/// # Safety
/// The code is generated code, which keeps nothing in the link register past an instruction.
pub unsafe fn divert(state: &mut libc::mcontext_t, stub: usize) {
    state.regs[usize::from(LR.0)] = state.pc + 1;
    state.pc = stub as u64;
}

/// What the interrupted code has in [`MEMORY`].
pub fn memory_register(state: &libc::mcontext_t) -> usize {
    state.regs[usize::from(MEMORY.0)] as usize
}
