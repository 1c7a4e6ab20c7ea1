//! Makes a handler of each sequence of steps, and passes control from one handler to the next.

use super::registers::{Break, Flow, Registers};
use crate::engine::fast::context::{Context, Stop};

pub trait Step {
    /// # Safety
    /// The step is [in its place](super#safety).
    unsafe fn run(r: &mut Registers) -> Flow;
}

impl<First: Step, Second: Step> Step for (First, Second) {
    #[inline(always)]
    unsafe fn run(r: &mut Registers) -> Flow {
        // SAFETY: the code invariant: the operands of the second step follow those of the first.
        unsafe {
            First::run(r)?;
            Second::run(r)
        }
    }
}

/// Notes where the code stopped.
///
/// # Safety
/// The context invariant holds, unless `stop` says that the context is lost.
#[inline(always)]
unsafe fn halt(r: &mut Registers, stop: Stop) -> Stop {
    if stop != Stop::ContextLost {
        let (address, frame, detail, fuel) = (r.code as usize, r.frame, r.acc, r.fuel);
        // SAFETY: the caller's promise.
        let context = unsafe { r.context() };
        context.address = address;
        context.frame = frame;
        context.details[0] = detail;
        context.fuel = fuel;
    }
    stop
}

/// # Safety
/// As for [`Backend::run`](crate::engine::fast::Backend::run).
pub unsafe fn run(context: *mut Context, address: usize, frame: *mut u64, acc: u64) -> Stop {
    // SAFETY: the caller's promises are the three invariants, with a handler at the address.
    unsafe {
        dispatcher::run(Registers::new(address as *const u8, frame, context, acc, (*context).fuel))
    }
}

pub use dispatcher::{Handler, Sequence};

impl<S: Step> Sequence for S {}

/// Each handler takes the registers as arguments and ends by calling the next, which compiles to a
/// jump.
#[cfg(threaded)]
mod dispatcher {
    use super::{Break, Context, Registers, Step, Stop, halt};

    macro_rules! with_calling_convention {
        ($abi:literal) => {
            /// On x86-64 the accumulator is fourth so as to be in `rcx`, which shifts need for
            /// their count.
            pub type Handler = unsafe extern $abi fn(
                *const u8, *mut u64, *mut Context, u64, i64, f64, f32,
            ) -> Stop;

            /// A method, because the compiler then shares the handlers out among several of its
            /// threads.
            pub trait Sequence: Step {
                /// # Safety
                /// `code` points at this handler's address, and the invariants hold.
                unsafe extern $abi fn handler(
                    code: *const u8, frame: *mut u64, context: *mut Context,
                    acc: u64, fuel: i64, double: f64, single: f32,
                ) -> Stop {
                    let mut r = Registers { code, frame, context, acc, fuel, double, single };
                    // SAFETY: the steps' operands follow the address, and the steps leave the code
                    // at the next handler unless they stop.
                    unsafe {
                        r.skip(size_of::<Handler>() as isize);
                        match Self::run(&mut r) {
                            Ok(()) => run(r),
                            Err(Break::Jumped) => run(r),
                            Err(Break::Stopped(stop)) => {
                                stopped(r.code, r.frame, r.context, r.acc, r.fuel, stop)
                            }
                        }
                    }
                }
            }

            /// # Safety
            /// As for [`halt`].
            #[cold]
            #[inline(never)]
            unsafe extern $abi fn stopped(
                code: *const u8, frame: *mut u64, context: *mut Context, acc: u64, fuel: i64,
                stop: Stop,
            ) -> Stop {
                let mut r = Registers::new(code, frame, context, acc, fuel);
                // SAFETY: the caller's promise.
                let stop = unsafe { halt(&mut r, stop) };
                // Were the result known to be `stop`, a handler would call this and return that
                // itself.
                core::hint::black_box(stop)
            }
        };
    }
    #[cfg(target_arch = "x86_64")]
    with_calling_convention!("sysv64-unwind");
    #[cfg(not(target_arch = "x86_64"))]
    with_calling_convention!("C-unwind");

    /// # Safety
    /// A handler's address is next in the code, and the invariants hold.
    #[inline(always)]
    pub unsafe fn run(r: Registers) -> Stop {
        let Registers { code, frame, context, acc, fuel, double, single } = r;
        // SAFETY: the caller's promise.
        unsafe {
            let next = code.cast::<Handler>().read_unaligned();
            next(code, frame, context, acc, fuel, double, single)
        }
    }
}

/// Each handler returns to a loop, and the registers stay in memory.
#[cfg(not(threaded))]
mod dispatcher {
    use super::{Break, Registers, Step, Stop, halt};

    pub type Handler = unsafe fn(&mut Registers) -> Option<Stop>;

    pub trait Sequence: Step {
        /// # Safety
        /// This handler's address is next in the code, and the invariants hold.
        unsafe fn handler(registers: &mut Registers) -> Option<Stop> {
            // SAFETY: the steps' operands follow the address.
            let flow = unsafe {
                registers.skip(size_of::<Handler>() as isize);
                Self::run(registers)
            };
            if let Err(Break::Stopped(stop)) = flow { Some(stop) } else { None }
        }
    }

    /// # Safety
    /// A handler's address is next in the code, and the invariants hold.
    pub unsafe fn run(mut r: Registers) -> Stop {
        loop {
            // SAFETY: each handler leaves the code at the next one, unless it stops.
            unsafe {
                let next = r.code.cast::<Handler>().read_unaligned();
                if let Some(stop) = next(&mut r) {
                    return halt(&mut r, stop);
                }
            }
        }
    }
}
