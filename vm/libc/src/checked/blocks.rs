//! `malloc` and its kin for a checked guest. Each block has its shadow behind it.

use crate::errno::Errno;
use crate::guest::{Guest, Outcome};
use crate::heap;
use crate::table::{Table, list};
use svc_check::{Entry, Fault, Kind, Storage, address_of, tag_of};

pub fn list(table: &mut Table) {
    list!(table.add_or_null: __svm_check_malloc, __svm_check_calloc, __svm_check_realloc, __svm_check_free);
    list!(table.add_or_null: __svm_check_aligned_alloc | __svm_check_memalign, __svm_check_malloc_usable_size);
}

/// The room that a block takes with its shadow, which starts halfway.
fn with_shadow(size: u64) -> Outcome<u64> {
    Ok(2 * u64::from(u32::try_from(size).map_err(|_| Errno::ENOMEM)?).next_multiple_of(8))
}

/// Enters a new block, and gives the pointer to it.
#[inline]
fn enter(guest: &mut Guest<'_>, address: u64, size: u64, is_set: bool) -> Outcome<u64> {
    let shadow = address + with_shadow(size)? / 2;
    if !is_set && guest.checker()?.kinds().has(Kind::Uninitialized) {
        guest.editor()?.fill(shadow, size, 0xff);
        guest.charge_bytes(size);
    }
    let [origin, link] = guest.checker()?.own_sites();
    guest.register(Entry { origin, link, ..Entry::new(Storage::Heap, address, size, shadow) })
}

/// The live block that `pointer` is the start of. There is none for an address that the host has
/// allocated, or for a mistake that is not checked for.
#[inline]
fn block_at(guest: &Guest<'_>, pointer: u64) -> Outcome<Option<Entry>> {
    let checker = guest.checker()?;
    let is_it =
        |entry: &Entry| entry.storage == Storage::Heap && entry.is_live() && entry.start == pointer;
    match checker.entry(tag_of(pointer)).filter(is_it) {
        None if checker.kinds().has(Kind::BadFree)
            && checker.verdict(pointer, pointer, 0, false).is_some() =>
        {
            Err(Fault::Free(pointer).into())
        }
        block => Ok(block),
    }
}

fn __svm_check_malloc(guest: &mut Guest<'_>, size: u64) -> Outcome<u64> {
    let address = heap::malloc(guest, with_shadow(size)?)?;
    enter(guest, address, size, false)
}

fn __svm_check_calloc(guest: &mut Guest<'_>, count: u64, size: u64) -> Outcome<u64> {
    let size = count.checked_mul(size).ok_or(Errno::ENOMEM)?;
    let address = heap::calloc(guest, 1, with_shadow(size)?)?;
    enter(guest, address, size, true)
}

fn __svm_check_aligned_alloc(guest: &mut Guest<'_>, alignment: u64, size: u64) -> Outcome<u64> {
    let address = heap::aligned_alloc(guest, alignment, with_shadow(size)?)?;
    enter(guest, address, size, false)
}

fn __svm_check_free(guest: &mut Guest<'_>, pointer: u64) -> Outcome<()> {
    if pointer == 0 {
        return Ok(());
    }
    let Some(block) = block_at(guest, pointer)? else { return Ok(guest.libc.heap.free(pointer)?) };
    let [link, _] = guest.checker()?.own_sites();
    guest.editor()?.end(Entry { link, ..block });
    Ok(guest.libc.heap.free(address_of(pointer))?)
}

/// The block always moves, so that every pointer to the old one is found to be stale.
fn __svm_check_realloc(guest: &mut Guest<'_>, pointer: u64, size: u64) -> Outcome<u64> {
    if pointer != 0 && size == 0 {
        return __svm_check_free(guest, pointer).map(|()| 0);
    }
    let kept = __svm_check_malloc_usable_size(guest, pointer)?.min(size);
    let moved = __svm_check_malloc(guest, size)?;
    guest.memory.copy(moved, pointer, kept)?;
    guest.charge_bytes(2 * kept);
    __svm_check_free(guest, pointer).map(|()| moved)
}

fn __svm_check_malloc_usable_size(guest: &mut Guest<'_>, pointer: u64) -> Outcome<u64> {
    if pointer == 0 {
        return Ok(0);
    }
    match block_at(guest, pointer)? {
        Some(block) => Ok(block.size.into()),
        None => Ok(guest.libc.heap.size_of(pointer)?),
    }
}
