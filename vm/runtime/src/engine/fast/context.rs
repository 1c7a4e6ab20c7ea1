//! The state that running code reads and writes, and the services that it calls.

use super::code::Routine;
use crate::engine::{Hosts, fuel::BYTES_PER_UNIT};
use crate::machine::{GuestStack, Machine};
use crate::{Error, Memory};
use core::mem::MaybeUninit;
use svc_bytecode::NULL_PAGE_SIZE;

pub const NULL_PAGE: u64 = NULL_PAGE_SIZE as u64;

/// Packed, because memory that is not mapped may have any alignment.
#[repr(C, packed)]
pub struct Context {
    /// For accesses of 1, 2, 4 and 8 bytes, how many addresses are valid from the first readable
    /// one.
    pub read_limits: [u64; 4],
    pub write_limits: [u64; 4],
    /// No address from here on is valid in any memory.
    pub address_limit: u64,
    /// The host's address of the null page, and of the first writable byte.
    pub memory: *mut u8,
    pub writable: *mut u8,
    pub fuel: i64,
    /// How many more calls may nest.
    pub depth_left: i64,
    pub frames_end: *mut u64,
    pub stack: GuestStack,
    pub table: *const TableEntry,
    pub table_length: u64,
    pub outside: *mut Outside<'static>,
    /// Where the code stopped, and what [`Stop`] says that it left.
    pub address: usize,
    pub frame: *mut u64,
    pub details: [u64; 2],
}

const _: () = assert!(size_of::<Context>() <= NULL_PAGE as usize);

/// What a function pointer leads to.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TableEntry {
    pub signature_key: u64,
    /// The address of a [`Routine`].
    pub routine: usize,
}

/// Why code stopped, and the details that it leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Stop {
    /// `[result]`: the activation is over.
    Returned = 1,
    /// At a label, with a negative balance.
    Checkpoint,
    /// In a new frame whose function is untranslated, too deep or too large, and not yet charged
    /// for.
    Entering,
    /// In a new frame, with a negative balance.
    Entered,
    /// In the frame of a leaf whose ending is in [`Outside`]. It failed, or left a negative balance
    /// or a memory that no longer ends at the edge of a page.
    HostEnded,
    /// The context is gone, and holds nothing. A host function replaced the memory or panicked, or
    /// else its ending is in [`Outside`] and the engine is up to date.
    ContextLost,
    /// `[pointer, signature]`: at the return address of a call whose target needs a closer look.
    IndirectCall,
    /// At the return address, with the operands as the next frame's arguments.
    Setjmp,
    Longjmp,
    /// `[address less the first readable one]`.
    ReadFault,
    /// `[address less the first writable one]`.
    WriteFault,
    /// With the registers in [`Outside`], at an access that a check or the processor refused.
    #[cfg_attr(not(jit), expect(dead_code, reason = "only the JIT stops so"))]
    Refused,
    /// At a loop's label, with a pointer that its guards do not cover.
    #[cfg_attr(not(jit), expect(dead_code, reason = "only the JIT stops so"))]
    BeyondGuards,
    DivisionByZero,
    DivisionOverflow,
    StackOverflow,
    Trap,
    Unreachable,
}

/// What running code reaches only through [`call_import`](super::imports::call_import).
pub struct Outside<'a> {
    pub machine: &'a mut Machine,
    pub hosts: &'a mut dyn Hosts,
    /// The engine, while its code runs.
    pub engine: *mut (),
    /// What a host function gave, if the code stopped on its return.
    pub ending: Option<Result<u64, Error>>,
    /// The processor's registers after a [`Stop::Refused`].
    pub registers: MaybeUninit<[u64; 32]>,
}

impl Context {
    /// Brings the fields that describe memory up to date.
    ///
    /// # Safety
    /// `context` may be written. If it is in the memory's null page, no guest or host reaches it.
    #[inline]
    pub unsafe fn describe(context: *mut Context, start: *mut u8, memory: &Memory) {
        let (size, writable_start) = (memory.size(), memory.writable_start());
        // SAFETY: the caller's promise, and a memory is longer than its read-only part.
        unsafe {
            (*context).read_limits = [0, 1, 3, 7].map(|last| size - NULL_PAGE - last);
            (*context).write_limits = [0, 1, 3, 7].map(|last| size - writable_start - last);
            (*context).address_limit = 1 << 32;
            (*context).memory = start;
            (*context).writable = start.add(writable_start as usize);
        }
    }
}

/// The host's address of the `size` bytes at `offset` in an area of `length` bytes.
#[inline(always)]
fn part_of(area: *mut u8, length: u64, offset: u64, size: u64) -> Option<*mut u8> {
    (offset < length && size <= length - offset).then(|| area.wrapping_add(offset as usize))
}

/// Carries out a `mov`, or with `FILL` a `fill`.
///
/// # Safety
/// `context` is that of the run under way.
#[inline(always)]
pub unsafe fn bulk<const FILL: bool>(
    context: *mut Context,
    to: u64,
    source: u64,
    size: u64,
) -> Option<Stop> {
    if size == 0 {
        return None;
    }
    // SAFETY: the caller vouches for the context, which no access below can reach.
    let fields = unsafe { &mut *context };
    let readable = fields.memory.wrapping_add(NULL_PAGE as usize);
    let read_offset = source.wrapping_sub(NULL_PAGE);
    let write_offset = to.wrapping_sub((fields.writable.addr() - fields.memory.addr()) as u64);
    let from = if FILL {
        Some(readable)
    } else {
        part_of(readable, fields.read_limits[0], read_offset, size)
    };
    let Some(from) = from else {
        fields.details[0] = read_offset;
        return Some(Stop::ReadFault);
    };
    let Some(to) = part_of(fields.writable, fields.write_limits[0], write_offset, size) else {
        fields.details[0] = write_offset;
        return Some(Stop::WriteFault);
    };
    fields.fuel -= (size / BYTES_PER_UNIT) as i64;
    // SAFETY: both ranges were just checked against the limits of memory.
    unsafe {
        if FILL {
            to.write_bytes(source as u8, size as usize);
        } else {
            to.copy_from(from, size as usize);
        }
    };
    None
}

impl TableEntry {
    /// # Safety
    /// The instance that the table belongs to still holds its modules.
    #[inline(always)]
    pub unsafe fn routine<'a>(self) -> &'a Routine {
        // SAFETY: `Fast::bind` took the address from a module, whose routines never move.
        unsafe { &*(self.routine as *const Routine) }
    }
}
