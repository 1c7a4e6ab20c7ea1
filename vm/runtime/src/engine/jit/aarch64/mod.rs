//! The JIT's instructions and registers on AArch64.
//!
//! A function keeps its return address in its frame, so the link register is free in its body.
//! `x18`, `x29` and `v8` to `v15` are left to the host.

mod arithmetic;
mod assembler;
mod calls;
mod floats;
mod memory;
mod selection;
pub mod stubs;

use crate::Error;
pub use assembler::{Assembler, Patch};
use core::arch::asm;
use svc_bytecode::Type;
pub use svc_isa::aarch64::Cond;
use svc_isa::aarch64::{SP, Size};
use svc_isa::{Place, Reg};

pub const FRAME: Reg = Reg(19);
pub const FUEL: Reg = Reg(20);
pub const MEMORY: Reg = Reg(21);
pub const CONTEXT: Reg = SP;
pub const FIRST: Reg = Reg(0);
pub const SECOND: Reg = Reg(1);
pub const REASON: Reg = Reg(2);
pub const FLOAT_SCRATCH: [Reg; 4] = [Reg::float(0), Reg::float(1), Reg::float(2), Reg::float(3)];

/// The hottest come first, in the registers that survive a call of Rust.
#[rustfmt::skip]
pub const INT_LOCALS: &[Reg] = &[
    Reg(24), Reg(25), Reg(26), Reg(27), Reg(28),
    Reg(7), Reg(8), Reg(9), Reg(10), Reg(11), Reg(12), Reg(13), Reg(14), Reg(15),
];
#[rustfmt::skip]
pub const FLOAT_LOCALS: &[Reg] = &[
    Reg::float(16), Reg::float(17), Reg::float(18), Reg::float(19),
    Reg::float(20), Reg::float(21), Reg::float(22), Reg::float(23),
    Reg::float(24), Reg::float(25), Reg::float(26), Reg::float(27),
    Reg::float(28), Reg::float(29), Reg::float(30), Reg::float(31),
];
/// `x2` to `x6`, and `v4` to `v7`.
pub const TEMPS: u64 = 0b111_1100 | 0b1111_0000 << 32;

/// Where running code keeps two fields of the context.
pub const DEPTH_LEFT: Place = Place::Reg(DEPTH);
pub const FRAMES_END: Place = Place::Reg(END);
const DEPTH: Reg = Reg(22);
const END: Reg = Reg(23);

/// What one operation has left for the next.
#[derive(Default)]
pub struct Pending {
    /// The flags say this, in place of the result of a comparison.
    choice: Option<Cond>,
    term: Option<arithmetic::Term>,
}

fn size_of_type(ty: Type) -> Size {
    if matches!(ty, Type::I64 | Type::F64) { Size::Double } else { Size::Word }
}

/// Defines a function that generated code calls.
macro_rules! called_by_code {
    ($(#[$attribute:meta])* pub unsafe fn $($rest:tt)*) => {
        $(#[$attribute])* pub unsafe extern "C" fn $($rest)*
    };
}
pub(super) use called_by_code;

/// Every such processor has the instructions that are used.
pub fn check_processor() -> Result<(), Error> {
    Ok(())
}

/// Brings new code from the data cache to where instructions are fetched, on every processor. Its
/// pages are not executable yet, so none of them can have fetched anything from there ahead of time.
pub fn publish_code(code: &[u8]) {
    let lines = |logarithm: usize| {
        let (range, size) = (code.as_ptr_range(), 4 << (logarithm & 15));
        (range.start.addr() / size * size..range.end.addr()).step_by(size)
    };
    // SAFETY: Linux lets a program read the sizes of the caches, and the other instructions only
    // clean or drop lines of memory that is mapped.
    unsafe {
        let caches: usize;
        asm!("mrs {}, ctr_el0", out(reg) caches);
        for line in lines(caches >> 16) {
            asm!("dc cvau, {}", in(reg) line);
        }
        asm!("dsb ish");
        for line in lines(caches) {
            asm!("ic ivau, {}", in(reg) line);
        }
        asm!("dsb ish", "isb");
    }
}
