//! The interpreter's registers, and all of its access to code, frames and memory.
//!
//! Everything here rests on two invariants. *Code*: `emit` wrote, after each handler's address,
//! exactly the operands that its steps read, and each jump leads to a handler (rules V6 and V10).
//! *Frame*: each slot that an operand names (rule V4) lies within the words that were checked to
//! exist when the frame was entered.
#![expect(
    unsafe_code,
    reason = "the interpreter trusts what the verifier and the translator established"
)]

use super::numbers::Number;
use crate::engine::fast::code::Routine;
use crate::engine::fast::context::{Context, NULL_PAGE, Stop, TableEntry, bulk, call_leaf};
use crate::engine::fast::layout::{FIRST_PIN, LINK, MAX_PINS, RETURN_ADDRESS};
use core::hint::cold_path;
use core::sync::atomic::Ordering;

/// Why a handler does not go on to its next step.
pub enum Break {
    Jumped,
    /// With the first detail in the accumulator.
    Stopped(Stop),
}

pub type Flow<T = ()> = Result<T, Break>;

/// A pinned local is also kept up to date in its frame, so a step may read it from either place,
/// and nothing needs saving before a call or a stop.
pub struct Registers {
    pub(super) code: *const u8,
    pub(super) frame: *mut u64,
    /// Also the start of the guest's memory.
    pub(super) context: *mut Context,
    pub acc: u64,
    pub pins: [u64; MAX_PINS],
    pub double: f64,
    pub single: f32,
    pub float_pins: [f64; MAX_PINS],
}

/// What precedes a function's entry in threaded code.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct EntryHeader {
    pub frame_bytes: u32,
    pub cost: i32,
}

impl Registers {
    /// Reads the next operand of the code.
    #[inline(always)]
    pub fn operand<T: Copy>(&mut self) -> T {
        // SAFETY: the code invariant.
        unsafe {
            let value = self.code.cast::<T>().read_unaligned();
            self.code = self.code.add(size_of::<T>());
            value
        }
    }

    #[inline(always)]
    pub fn slot(&mut self, slot: usize) -> &mut u64 {
        // SAFETY: the frame invariant.
        unsafe { &mut *self.frame.add(slot) }
    }

    /// The slot that the next operand names.
    #[inline(always)]
    pub fn named_slot(&mut self) -> &mut u64 {
        let slot = self.operand::<u32>();
        self.slot(slot as usize)
    }

    #[inline(always)]
    pub fn context(&mut self) -> &mut Context {
        // SAFETY: `Backend::run` is given a live context, and `call_host` follows it when it moves.
        unsafe { &mut *self.context }
    }

    #[inline(always)]
    pub fn load_pins(&mut self) {
        if !cfg!(unpinned) {
            self.pins = [*self.slot(FIRST_PIN), *self.slot(FIRST_PIN + 1)];
            self.float_pins = [
                f64::from_bits(*self.slot(FIRST_PIN + 2)),
                f64::from_bits(*self.slot(FIRST_PIN + 3)),
            ];
        }
    }

    #[inline(always)]
    pub fn stop<T>(&mut self, stop: Stop, detail: u64) -> Flow<T> {
        cold_path();
        self.acc = detail;
        Err(Break::Stopped(stop))
    }

    /// Loads from `address` plus the next operand, from which the size of the null page was taken.
    #[inline(always)]
    pub fn load<N: Number>(&mut self, address: u64) -> Flow<N> {
        let offset = address.wrapping_add(self.operand::<i32>() as u64);
        if offset >= self.context().read_limits[N::SIZE_CLASS] {
            return self.stop(Stop::ReadFault, offset);
        }
        // SAFETY: the limit is the number of readable addresses at which a value of this size fits.
        let value = unsafe {
            self.context
                .byte_add(NULL_PAGE as usize)
                .byte_add(offset as usize)
                .cast::<N>()
                .read_unaligned()
        };
        Ok(value.little_endian())
    }

    /// Stores at `address` plus the next operand, from which the first writable address was taken.
    #[inline(always)]
    pub fn store<N: Number>(&mut self, address: u64, value: N) -> Flow {
        let offset = address.wrapping_add(self.operand::<i32>() as u64);
        if offset >= self.context().write_limits[N::SIZE_CLASS] {
            return self.stop(Stop::WriteFault, offset);
        }
        // SAFETY: the limit is the number of writable addresses at which a value of this size fits.
        unsafe {
            self.context()
                .writable
                .add(offset as usize)
                .cast::<N>()
                .write_unaligned(value.little_endian())
        };
        Ok(())
    }

    /// Carries out a `mov` or a `fill`, which leaves the accumulators undefined.
    #[inline(always)]
    pub fn bulk<const FILL: bool>(&mut self, to: u64, source: u64, size: u64) -> Flow {
        // SAFETY: the context is that of this run.
        if let Some(stop) = unsafe { bulk::<FILL>(self.context, to, source, size) } {
            let offset = self.context().details[0];
            return self.stop(stop, offset);
        }
        // Cheaper than keeping them across the call of `memmove`.
        self.set_result(0);
        self.load_pins();
        Ok(())
    }

    #[inline(always)]
    pub fn skip(&mut self, bytes: isize) {
        self.code = self.code.wrapping_offset(bytes);
    }

    /// Takes the jump that the next operands describe: its cost, and its distance from their end.
    #[inline(always)]
    pub fn jump(&mut self, extra_cost: i32, always_checkpoint: bool) -> Flow {
        let (cost, distance) = (self.operand::<i32>(), self.operand::<i32>());
        self.skip(distance as isize);
        self.context().fuel -= i64::from(cost) + i64::from(extra_cost);
        if self.context().fuel < 0 {
            cold_path();
            if always_checkpoint || distance < 0 {
                return Err(Break::Stopped(Stop::Checkpoint));
            }
        }
        Err(Break::Jumped)
    }

    /// The routine that a direct call names.
    #[inline(always)]
    pub fn named_routine<'a>(&mut self) -> &'a Routine {
        // SAFETY: the code invariant; a module's routines never move, and outlive its code.
        unsafe { &*(self.operand::<usize>() as *const Routine) }
    }

    /// The routine in a slot of the table, if there is one and it has this signature.
    #[inline(always)]
    pub fn routine_in_table<'a>(&mut self, slot: u64, signature_key: u64) -> Option<&'a Routine> {
        let Context { table, table_length, .. } = *self.context();
        // SAFETY: the slot is within the table, whose instance is running.
        unsafe {
            let entry: TableEntry =
                if slot < table_length { *table.add(slot as usize) } else { return None };
            (entry.signature_key == signature_key).then(|| entry.routine())
        }
    }

    /// Moves to the next frame, for which the caller's has room, and makes the code here its return
    /// address.
    #[inline(always)]
    pub fn push_frame(&mut self, link: u64) {
        self.frame = self.frame.wrapping_byte_add(link as u32 as usize);
        (*self.slot(RETURN_ADDRESS), *self.slot(LINK)) = (self.code as u64, link);
        self.context().depth_left -= 1;
    }

    /// Enters the function whose frame was just pushed, if the frame fits.
    #[inline(always)]
    pub fn enter(&mut self, routine: &Routine) -> Flow {
        self.code = routine.entry.load(Ordering::Acquire) as *const u8;
        // SAFETY: a header precedes every entry, those of the stubs included.
        let header = unsafe { self.code.cast::<EntryHeader>().sub(1).read_unaligned() };
        let room = self.context().frames_end.addr() - self.frame.addr();
        if header.frame_bytes as usize > room || self.context().depth_left < 0 {
            return self.stop(Stop::Entering, 0);
        }
        self.context().fuel -= i64::from(header.cost);
        if self.context().fuel < 0 { self.stop(Stop::Entered, 0) } else { Err(Break::Jumped) }
    }

    #[inline(always)]
    fn set_result(&mut self, word: u64) {
        (self.acc, self.double, self.single) =
            (word, f64::from_bits(word), f32::from_bits(word as u32));
    }

    /// Returns a word to every accumulator, and to the slot that the last operand of the call
    /// names.
    #[inline(always)]
    pub fn pop_frame(&mut self, result: Option<u64>) -> Flow {
        self.code = *self.slot(RETURN_ADDRESS) as *const u8;
        self.frame = self.frame.wrapping_byte_sub(*self.slot(LINK) as u32 as usize);
        self.context().depth_left += 1;
        if let Some(word) = result {
            self.skip(-4);
            *self.named_slot() = word;
            self.set_result(word);
        }
        self.load_pins();
        Err(Break::Jumped)
    }

    /// Calls the import whose frame this is, and returns from that.
    #[inline(always)]
    pub fn call_host(&mut self) -> Flow {
        /// Out of line, since a handler that lends out its own locals cannot end in a jump.
        #[inline(never)]
        fn call(context: *mut Context, frame: *mut u64) -> (*mut Context, Option<Stop>) {
            // SAFETY: the context and the frame are those of this run.
            unsafe { call_leaf(context, frame, super::PINS.first_argument()) }
        }
        let (context, stop) = call(self.context, self.frame);
        self.context = context;
        match stop {
            Some(Stop::ContextLost) => self.stop(Stop::ContextLost, 0),
            _ => {
                let result = self.context().details[0];
                match stop {
                    Some(stop) => self.stop(stop, result),
                    None => self.pop_frame(Some(result)),
                }
            }
        }
    }
}
