//! The JIT's instructions and registers on x86-64.
//!
//! A call uses `call` and `ret`, for the processor's sake, but the callee at once moves the return
//! address into its frame.

mod arithmetic;
mod assembler;
mod calls;
mod division;
mod floats;
mod fusion;
mod memory;
mod selection;
pub mod stubs;

use crate::Error;
pub use assembler::{Assembler, Patch};
pub use svc_isa::x86_64::Cond;
use svc_isa::x86_64::{
    R8, R9, R10, R11, R12, R13, R14, R15, RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP, xmm,
};
use svc_isa::{Place, Reg};

pub const FRAME: Reg = RBP;
pub const FUEL: Reg = R14;
pub const MEMORY: Reg = R15;
pub const CONTEXT: Reg = RSP;
pub const FIRST: Reg = RAX;
pub const SECOND: Reg = RCX;
pub const REASON: Reg = RDX;
pub const FLOAT_SCRATCH: [Reg; 4] = [XMM0, XMM1, xmm(2), xmm(3)];
const XMM0: Reg = xmm(0);
const XMM1: Reg = xmm(1);

/// The hottest come first, in the registers that survive a call of Rust.
pub const INT_LOCALS: &[Reg] = &[RBX, R12, R13, RDI, R8, R9, R10, R11];
pub const FLOAT_LOCALS: &[Reg] =
    &[xmm(6), xmm(7), xmm(8), xmm(9), xmm(10), xmm(11), xmm(12), xmm(13), xmm(14), xmm(15)];
pub const TEMPS: u64 = RDX.bit() | RSI.bit() | xmm(4).bit() | xmm(5).bit();

/// Where running code keeps two fields of the context.
pub const DEPTH_LEFT: Place = Place::Memory(super::field!(depth_left));
pub const FRAMES_END: Place = Place::Memory(super::field!(frames_end));

/// What one operation has left for the next.
#[derive(Default)]
pub struct Pending {
    load: Option<fusion::DeferredLoad>,
    choice: Option<selection::Choice>,
}

/// Defines a function that generated code calls.
macro_rules! called_by_code {
    ($(#[$attribute:meta])* pub unsafe fn $($rest:tt)*) => {
        $(#[$attribute])* pub unsafe extern "sysv64" fn $($rest)*
    };
}
pub(super) use called_by_code;

pub fn check_processor() -> Result<(), Error> {
    if !std::is_x86_feature_detected!("popcnt") {
        return Err(Error::Unsupported("the JIT needs a processor with the POPCNT instruction"));
    }
    Ok(())
}

/// The processor sees new code by itself.
pub fn publish_code(_: &[u8]) {}
