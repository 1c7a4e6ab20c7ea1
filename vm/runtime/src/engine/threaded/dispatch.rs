//! Makes a handler of each sequence of steps, and passes control from one handler to the next.
#![expect(unsafe_code, reason = "handlers are called through addresses in the code")]

use super::registers::{Break, Flow, Registers};
use crate::engine::fast::context::{Context, Stop};

pub trait Step {
    fn run(r: &mut Registers) -> Flow;
}

impl<First: Step, Second: Step> Step for (First, Second) {
    #[inline(always)]
    fn run(r: &mut Registers) -> Flow {
        First::run(r)?;
        Second::run(r)
    }
}

/// Notes where the code stopped.
#[inline(always)]
fn halt(r: &mut Registers, stop: Stop) -> Stop {
    if stop != Stop::ContextLost {
        let (address, frame, detail) = (r.code as usize, r.frame, r.acc);
        let context = r.context();
        (context.address, context.frame, context.details[0]) = (address, frame, detail);
    }
    stop
}

/// # Safety
/// As for [`Backend::run`](crate::engine::fast::Backend::run).
pub unsafe fn run(context: *mut Context, address: usize, frame: *mut u64, acc: u64) -> Stop {
    let code = address as *const u8;
    let mut r = Registers {
        code,
        frame,
        context,
        acc,
        pins: [0; 2],
        double: 0.0,
        single: 0.0,
        float_pins: [0.0; 2],
    };
    r.load_pins();
    dispatcher::run(r)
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
            pub type Handler = extern $abi fn(*const u8, *mut u64, *mut Context, u64, u64, u64, f64, f32, f64, f64) -> Stop;

            /// A method, because the compiler then shares the handlers out among several of its
            /// threads.
            pub trait Sequence: Step {
                extern $abi fn handler(
                    code: *const u8, frame: *mut u64, context: *mut Context, acc: u64, pin0: u64, pin1: u64,
                    double: f64, single: f32, float0: f64, float1: f64,
                ) -> Stop {
                    let (pins, float_pins) = ([pin0, pin1], [float0, float1]);
                    let mut r = Registers { code, frame, context, acc, pins, double, single, float_pins };
                    r.skip(size_of::<Handler>() as isize);
                    match Self::run(&mut r) {
                        Ok(()) => run(r),
                        Err(Break::Jumped) => run(r),
                        Err(Break::Stopped(stop)) => stopped(r.code, r.frame, r.context, r.acc, stop),
                    }
                }
            }

            #[cold]
            #[inline(never)]
            extern $abi fn stopped(code: *const u8, frame: *mut u64, context: *mut Context, acc: u64, stop: Stop) -> Stop {
                let mut r = Registers { code, frame, context, acc, pins: [0; 2], double: 0.0, single: 0.0, float_pins: [0.0; 2] };
                // Were the result known to be `stop`, a handler would call this and return that
                // itself.
                core::hint::black_box(halt(&mut r, stop))
            }
        };
    }
    #[cfg(target_arch = "x86_64")]
    with_calling_convention!("sysv64-unwind");
    #[cfg(not(target_arch = "x86_64"))]
    with_calling_convention!("C-unwind");

    #[inline(always)]
    pub fn run(r: Registers) -> Stop {
        // SAFETY: the code invariant: a handler's address is next.
        let next = unsafe { r.code.cast::<Handler>().read_unaligned() };
        next(
            r.code,
            r.frame,
            r.context,
            r.acc,
            r.pins[0],
            r.pins[1],
            r.double,
            r.single,
            r.float_pins[0],
            r.float_pins[1],
        )
    }
}

/// Each handler returns to a loop, and the registers stay in memory.
#[cfg(not(threaded))]
mod dispatcher {
    use super::{Break, Registers, Step, Stop, halt};

    pub type Handler = fn(&mut Registers) -> Option<Stop>;

    pub trait Sequence: Step {
        fn handler(registers: &mut Registers) -> Option<Stop> {
            registers.skip(size_of::<Handler>() as isize);
            if let Err(Break::Stopped(stop)) = Self::run(registers) { Some(stop) } else { None }
        }
    }

    pub fn run(mut r: Registers) -> Stop {
        loop {
            // SAFETY: the code invariant: a handler's address is next.
            let next = unsafe { r.code.cast::<Handler>().read_unaligned() };
            if let Some(stop) = next(&mut r) {
                return halt(&mut r, stop);
            }
        }
    }
}
