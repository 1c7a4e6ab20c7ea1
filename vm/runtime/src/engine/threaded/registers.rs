//! The interpreter's registers, and all of its access to code, frames and memory.
//!
//! Each `unsafe fn` here may be called only by a step that is [in its place](super#safety), and its
//! contract says what more it needs.

use super::numbers::Number;
use crate::engine::fast::code::Routine;
use crate::engine::fast::context::{Context, NULL_PAGE, Stop, TableEntry, bulk};
use crate::engine::fast::imports::call_import;
use crate::engine::fast::layout::{LINK, RETURN_ADDRESS};
use core::hint::cold_path;

/// Why a handler does not go on to its next step.
pub enum Break {
    Jumped,
    /// With the first detail in the accumulator.
    Stopped(Stop),
}

pub type Flow<T = ()> = Result<T, Break>;

pub struct Registers {
    pub(super) code: *const u8,
    pub(super) frame: *mut u64,
    /// Also the start of the guest's memory.
    pub(super) context: *mut Context,
    pub acc: u64,
    /// The context's is current only outside the handlers.
    pub(super) fuel: i64,
    pub double: f64,
    pub single: f32,
}

/// What precedes a function's entry in threaded code.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct EntryHeader {
    pub frame_bytes: u32,
    pub cost: i32,
}

impl Registers {
    #[inline(always)]
    pub fn new(
        code: *const u8,
        frame: *mut u64,
        context: *mut Context,
        acc: u64,
        fuel: i64,
    ) -> Registers {
        Registers { code, frame, context, acc, fuel, double: 0.0, single: 0.0 }
    }

    /// Reads the next operand of the code.
    ///
    /// # Safety
    /// The next operand is a `T`.
    #[inline(always)]
    pub unsafe fn operand<T: Copy>(&mut self) -> T {
        // SAFETY: the code invariant.
        unsafe {
            let value = self.code.cast::<T>().read_unaligned();
            self.code = self.code.add(size_of::<T>());
            value
        }
    }

    /// # Safety
    /// The frame has this slot. What is written there must keep the frames well formed.
    #[inline(always)]
    pub unsafe fn slot(&mut self, slot: usize) -> &mut u64 {
        // SAFETY: the frame invariant.
        unsafe { &mut *self.frame.add(slot) }
    }

    /// The slot that the next operand names.
    ///
    /// # Safety
    /// The next operand is the number of a slot.
    #[inline(always)]
    pub unsafe fn named_slot(&mut self) -> &mut u64 {
        // SAFETY: the code and frame invariants.
        unsafe {
            let slot = self.operand::<u32>();
            self.slot(slot as usize)
        }
    }

    /// # Safety
    /// The context has not been lost, and the caller changes only its fuel, its depth, its details
    /// and, within the stack, its stack pointer.
    #[inline(always)]
    pub unsafe fn context(&mut self) -> &mut Context {
        // SAFETY: `Backend::run` is given a live context, and `call_host` follows it when it moves.
        unsafe { &mut *self.context }
    }

    #[inline(always)]
    pub fn stop<T>(&mut self, stop: Stop, detail: u64) -> Flow<T> {
        cold_path();
        self.acc = detail;
        Err(Break::Stopped(stop))
    }

    /// Loads from `address` plus the next operand, from which the size of the null page was taken.
    ///
    /// # Safety
    /// The next operand is an offset.
    #[inline(always)]
    pub unsafe fn load<N: Number>(&mut self, address: u64) -> Flow<N> {
        // SAFETY: the limit is the number of readable addresses at which a value of this size fits.
        unsafe {
            let offset = address.wrapping_add(self.operand::<i32>() as u64);
            if offset >= self.context().read_limits[N::SIZE_CLASS] {
                return self.stop(Stop::ReadFault, offset);
            }
            let value = self
                .context
                .byte_add(NULL_PAGE as usize)
                .byte_add(offset as usize)
                .cast::<N>()
                .read_unaligned();
            Ok(value.little_endian())
        }
    }

    /// Stores at `address` plus the next operand, from which the first writable address was taken.
    ///
    /// # Safety
    /// The next operand is an offset.
    #[inline(always)]
    pub unsafe fn store<N: Number>(&mut self, address: u64, value: N) -> Flow {
        // SAFETY: the limit is the number of writable addresses at which a value of this size fits.
        unsafe {
            let offset = address.wrapping_add(self.operand::<i32>() as u64);
            if offset >= self.context().write_limits[N::SIZE_CLASS] {
                return self.stop(Stop::WriteFault, offset);
            }

            self.context()
                .writable
                .add(offset as usize)
                .cast::<N>()
                .write_unaligned(value.little_endian());
            Ok(())
        }
    }

    /// Carries out a `mov` or a `fill`, which leaves the accumulators undefined.
    ///
    /// # Safety
    /// The step is in its place. The addresses and the size may be anything.
    #[inline(always)]
    pub unsafe fn bulk<const FILL: bool>(&mut self, to: u64, source: u64, size: u64) -> Flow {
        // SAFETY: the context and frame invariants.
        unsafe {
            self.context().fuel = self.fuel;
            let stop = bulk::<FILL>(self.context, to, source, size);
            self.fuel = self.context().fuel;
            if let Some(stop) = stop {
                let offset = self.context().details[0];
                return self.stop(stop, offset);
            }
            // Cheaper than keeping them across the call of `memmove`.
            self.set_result(0);
            Ok(())
        }
    }

    /// # Safety
    /// The code that far on is what the step reads or runs next.
    #[inline(always)]
    pub unsafe fn skip(&mut self, bytes: isize) {
        self.code = self.code.wrapping_offset(bytes);
    }

    /// Takes the jump that the next operands describe: its cost, and its distance from their end.
    ///
    /// # Safety
    /// The next operands describe a jump.
    #[inline(always)]
    pub unsafe fn jump(&mut self, extra_cost: i32, always_checkpoint: bool) -> Flow {
        // SAFETY: the code invariant: the distance leads to a handler.
        unsafe {
            let (cost, distance) = (self.operand::<i32>(), self.operand::<i32>());
            self.skip(distance as isize);
            self.fuel -= i64::from(cost) + i64::from(extra_cost);
            if self.fuel < 0 {
                cold_path();
                if always_checkpoint || distance < 0 {
                    return Err(Break::Stopped(Stop::Checkpoint));
                }
            }
            Err(Break::Jumped)
        }
    }

    /// The routine that a direct call names.
    ///
    /// # Safety
    /// The next operand is the address of a routine.
    #[inline(always)]
    pub unsafe fn named_routine<'a>(&mut self) -> &'a Routine {
        // SAFETY: the code invariant; a module's routines never move, and outlive its code.
        unsafe { &*(self.operand::<usize>() as *const Routine) }
    }

    /// The routine in a slot of the table, if there is one and it has this signature.
    ///
    /// # Safety
    /// The step is in its place, and keeps the routine no longer than the run.
    #[inline(always)]
    pub unsafe fn routine_in_table<'a>(
        &mut self,
        slot: u64,
        signature_key: u64,
    ) -> Option<&'a Routine> {
        // SAFETY: the slot is checked to be within the table, whose instance is running.
        unsafe {
            let Context { table, table_length, .. } = *self.context();

            if slot >= table_length {
                return None;
            }
            let entry: TableEntry = *table.add(slot as usize);
            if entry.signature_key == signature_key { Some(entry.routine()) } else { None }
        }
    }

    /// Moves to the next frame, for which the caller's has room, and makes the code here its return
    /// address.
    ///
    /// # Safety
    /// All operands of the call have been read. `link` holds the callee's number and the stride of
    /// this frame, and the step goes on to [`enter`](Self::enter) the callee.
    #[inline(always)]
    pub unsafe fn push_frame(&mut self, link: u64) {
        // SAFETY: the frame invariant: a frame's words include the header of the next.
        unsafe {
            self.frame = self.frame.wrapping_byte_add(link as u32 as usize);
            (*self.slot(RETURN_ADDRESS), *self.slot(LINK)) = (self.code as u64, link);
            self.context().depth_left -= 1;
        }
    }

    /// Enters the function whose frame was just pushed, if the frame fits.
    ///
    /// # Safety
    /// The frame was just pushed for this routine.
    #[inline(always)]
    pub unsafe fn enter(&mut self, routine: &Routine) -> Flow {
        // SAFETY: a header precedes every entry, those of the stubs included. The code runs only
        // if its frame fits.
        unsafe {
            self.code = routine.entry() as *const u8;
            let header = self.code.cast::<EntryHeader>().sub(1).read_unaligned();
            let room = self.context().frames_end.addr() - self.frame.addr();
            if header.frame_bytes as usize > room || self.context().depth_left < 0 {
                return self.stop(Stop::Entering, 0);
            }
            self.fuel -= i64::from(header.cost);
            if self.fuel < 0 { self.stop(Stop::Entered, 0) } else { Err(Break::Jumped) }
        }
    }

    #[inline(always)]
    fn set_result(&mut self, word: u64) {
        self.acc = word;
        self.double = f64::from_bits(word);
        self.single = f32::from_bits(word as u32);
    }

    /// Returns a word to every accumulator, and to the slot that the last operand of the call
    /// names.
    ///
    /// # Safety
    /// The step ends here.
    #[inline(always)]
    pub unsafe fn pop_frame(&mut self, result: Option<u64>) -> Flow {
        // SAFETY: the frame invariant: the link and the return address lead to a call, whose last
        // operand is a slot of the caller's frame.
        unsafe {
            self.code = *self.slot(RETURN_ADDRESS) as *const u8;
            self.frame = self.frame.wrapping_byte_sub(*self.slot(LINK) as u32 as usize);
            self.context().depth_left += 1;
            if let Some(word) = result {
                self.skip(-4);
                *self.named_slot() = word;
                self.set_result(word);
            }
            Err(Break::Jumped)
        }
    }

    /// Calls the import whose frame this is, and returns from that.
    ///
    /// # Safety
    /// The frame is an import's, and the step ends here.
    #[inline(always)]
    pub unsafe fn call_host(&mut self) -> Flow {
        /// This is out of line, since a handler that lends out its own locals cannot end in a jump.
        ///
        /// # Safety
        /// As for [`call_import`].
        #[inline(never)]
        unsafe fn call(context: *mut Context, frame: *mut u64) -> (*mut Context, Option<Stop>) {
            // SAFETY: the caller's promise.
            unsafe { call_import::<super::Interpreter>(context, frame) }
        }
        // SAFETY: the context and the frame are those of this run. The context is followed to where
        // the call moved it, and not touched if it was lost.
        unsafe {
            self.context().fuel = self.fuel;
            let (context, stop) = call(self.context, self.frame);
            self.context = context;
            if stop == Some(Stop::ContextLost) {
                return self.stop(Stop::ContextLost, 0);
            }
            self.fuel = self.context().fuel;
            let result = self.context().details[0];
            match stop {
                Some(stop) => self.stop(stop, result),
                None => self.pop_frame(Some(result)),
            }
        }
    }
}
