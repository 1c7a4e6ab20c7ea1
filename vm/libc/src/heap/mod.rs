//! `malloc` and its kin. All bookkeeping is on the host, so the guest cannot corrupt it and every
//! bad `free` is caught.

mod allocator;
mod pages;
mod slab;

pub use allocator::{Heap, SavedHeap, SavedRun};

use crate::errno::Errno;
use crate::guest::{Guest, Outcome};
use crate::table::{Table, list};

pub fn list(table: &mut Table) {
    list!(table.add_or_null: malloc, calloc, realloc, aligned_alloc | memalign, free, malloc_usable_size);
}

#[inline(always)]
pub fn malloc(guest: &mut Guest<'_>, size: u64) -> Outcome<u64> {
    // The guest may first ask for `errno` when the heap is full.
    guest.place_errno()?;
    let address = guest.libc.heap.allocate(guest.memory, size).ok_or(Errno::ENOMEM)?;
    guest.fuel += size / pages::PAGE_SIZE;
    Ok(address)
}

pub fn calloc(guest: &mut Guest<'_>, count: u64, size: u64) -> Outcome<u64> {
    let size = count.checked_mul(size).ok_or(Errno::ENOMEM)?;
    // Memory that is added for this block is zero already, and stays uncommitted if it is left
    // alone.
    let fresh_from = guest.memory.size();
    let address = malloc(guest, size)?;
    let used_before = size.min(fresh_from.saturating_sub(address));
    guest.memory.bytes_mut(address, used_before)?.fill(0);
    guest.charge_bytes(used_before);
    Ok(address)
}

fn realloc(guest: &mut Guest<'_>, address: u64, size: u64) -> Outcome<u64> {
    if address == 0 {
        return malloc(guest, size);
    }
    if size == 0 {
        return free(guest, address).map(|()| 0);
    }
    let old_size = guest.libc.heap.size_of(address)?;
    if guest.libc.heap.resize(guest.memory, address, size) {
        guest.fuel += size.abs_diff(old_size) / pages::PAGE_SIZE;
        return Ok(address);
    }
    let moved = malloc(guest, size)?;
    guest.memory.copy(moved, address, old_size.min(size))?;
    guest.charge_bytes(old_size.min(size));
    free(guest, address).map(|()| moved)
}

pub fn aligned_alloc(guest: &mut Guest<'_>, alignment: u64, size: u64) -> Outcome<u64> {
    let alignment = alignment.checked_next_power_of_two().ok_or(Errno::EINVAL)?;
    guest.place_errno()?;
    let address =
        guest.libc.heap.allocate_aligned(guest.memory, size, alignment).ok_or(Errno::ENOMEM)?;
    guest.fuel += (size + alignment) / pages::PAGE_SIZE;
    Ok(address)
}

#[inline(always)]
pub fn free(guest: &mut Guest<'_>, address: u64) -> Outcome<()> {
    Ok(guest.libc.heap.free(address)?)
}

fn malloc_usable_size(guest: &mut Guest<'_>, address: u64) -> Outcome<u64> {
    Ok(if address == 0 { 0 } else { guest.libc.heap.size_of(address)? })
}
