//! The host functions that only a module built with `--check` calls. `svc-check` does the
//! bookkeeping, and these give it memory and charge for its work.

mod blocks;

use crate::guest::{Guest, Outcome};
use crate::process::essential;
use crate::table::{Table, list};
use crate::{heap, strings};
use alloc::vec::Vec;
use svc_check::layout::{frame, state};
use svc_check::protocol::{Check, Class};
use svc_check::{Editor, Entry, Fault, Kind, Storage, View, address_of};
use svm::Error;

/// Looking at an entry of the table of objects costs this much.
const FUEL_PER_ENTRY: u64 = 2;

pub fn list(table: &mut Table) {
    blocks::list(table);
    list!(table.add: __svm_check_begin, __svm_check_leaks, __svm_check_fault, __svm_check_access);
    list!(table.add: __svm_check_variable, __svm_check_alloca, __svm_check_release, __svm_check_unwind);
    list!(table.add: __svm_check_arguments, __svm_check_argument, __svm_check_array);
    list!(table.add: __svm_check_memcpy, __svm_check_strcpy, __svm_check_stpcpy);
    // Under their own names these two are instructions, which know nothing of tags.
    table.add("__svm_check_memmove", strings::memmove);
    table.add("__svm_check_memset", strings::memset);
}

#[cold]
fn unchecked() -> Error {
    Error::host("a module that is not checked has called the checker")
}

impl Guest<'_> {
    #[inline]
    fn checker(&self) -> Outcome<View<'_>> {
        Ok(self.memory.checker().ok_or_else(unchecked)?)
    }

    #[inline]
    pub fn editor(&mut self) -> Outcome<Editor<'_>> {
        Ok(self.memory.checker_mut().ok_or_else(unchecked)?)
    }

    pub fn zeroed(&mut self, size: u64) -> Outcome<u64> {
        essential(heap::calloc(self, 1, size).ok())
    }

    /// Enters an object, and gives the pointer to it.
    #[inline]
    fn register(&mut self, entry: Entry) -> Outcome<u64> {
        let mut looked_at = 0;
        let pointer = self.editor()?.register(entry, &mut looked_at);
        self.fuel += FUEL_PER_ENTRY * looked_at;
        pointer.map_or_else(|| self.register_in_larger_table(entry), Ok)
    }

    #[cold]
    fn register_in_larger_table(&mut self, entry: Entry) -> Outcome<u64> {
        let (old, size) = (self.checker()?.state(state::TABLE), self.checker()?.table_size());
        let room = self.zeroed(2 * size)?;
        self.editor()?.grow(room);
        self.charge_bytes(size);
        // The first table shares its block with the graveyard, so that one is refused, and stays.
        // Another thread may have stopped with the old table's address in a local.
        if self.checker()?.state(state::OTHER_THREADS) == 0 {
            _ = self.libc.heap.free(old);
        }
        essential(self.editor()?.register(entry, &mut 0))
    }

    /// A new object of the library's own, which is zeroed and is never a leak.
    fn library_object(&mut self, size: u64) -> Outcome<u64> {
        let address = self.zeroed(2 * size)?;
        self.register(Entry::new(Storage::Library, address, size, address + size))
    }

    /// Says where the guest stands, for the report.
    pub fn stand_at(&mut self, frame: u64, site: u32) -> Outcome<()> {
        let mut editor = self.editor()?;
        editor.set_field(frame, frame::SITE, site.into());
        editor.set_state(state::FRAME, frame);
        Ok(())
    }
}

fn __svm_check_begin(guest: &mut Guest<'_>, header: u64) -> Outcome<()> {
    if guest.checker()?.state(state::TABLE) == 0 {
        let heap = guest.memory.size();
        guest.editor()?.set_state(state::HEAP, heap);
        let room = guest.zeroed(guest.checker()?.room_to_begin(header))?;
        guest.editor()?.begin(header, room);
        guest.libc.errno_address = Some(guest.library_object(4)?);
    }
    guest.fuel += FUEL_PER_ENTRY * guest.editor()?.add_module(header);
    Ok(())
}

fn __svm_check_leaks(guest: &mut Guest<'_>) -> Outcome<()> {
    // A thread that is cut short has had no chance to free its blocks.
    if guest.checker()?.state(state::OTHER_THREADS) != 0 {
        return Ok(());
    }
    guest.fuel += guest.memory.size();
    if guest.checker()?.leaks().is_empty() { Ok(()) } else { Err(Fault::Leak.into()) }
}

/// `code` has the [`Check`] in its low byte, and the detail above that.
fn __svm_check_fault(
    guest: &mut Guest<'_>,
    frame: u64,
    site: u32,
    code: u64,
    first: u64,
    second: u64,
) -> Outcome<()> {
    guest.stand_at(frame, site)?;
    let check = Check::from_number(code as u8).ok_or_else(unchecked)?;
    Err(Fault::Check { check, detail: (code >> 8) as u32, values: [first, second] }.into())
}

/// Judges an access that the compiled code could not allow by itself. `extent` is twice its size,
/// plus one for a write. If it may go ahead, this gives a shadow for it that says "set".
fn __svm_check_access(
    guest: &mut Guest<'_>,
    frame: u64,
    site: u32,
    base: u64,
    pointer: u64,
    extent: u64,
) -> Outcome<u64> {
    let (size, is_write, checker) = (address_of(extent >> 1), extent & 1 != 0, guest.checker()?);
    if checker.verdict(base, pointer, size, is_write).is_some_and(|kind| checker.kinds().has(kind))
    {
        guest.stand_at(frame, site)?;
        return Err(Fault::Access { base, pointer, size, is_write }.into());
    }
    if checker.state(state::SPARE_SIZE) < size {
        // The old one is not freed, since the other half of a copy may be about to use it.
        let room = guest.zeroed(size.next_power_of_two())?;
        guest.editor()?.set_state(state::SPARE, room);
        guest.editor()?.set_state(state::SPARE_SIZE, size.next_power_of_two());
    }
    let spare = guest.checker()?.state(state::SPARE);
    guest.editor()?.fill(spare, size, 0);
    guest.charge_bytes(size);
    Ok(spare)
}

fn __svm_check_variable(
    guest: &mut Guest<'_>,
    address: u64,
    size: u32,
    variable: u32,
) -> Outcome<u64> {
    let entry =
        Entry::new(Storage::Variable, address, size.into(), address.wrapping_add(size.into()));
    guest.register(Entry { origin: variable, ..entry })
}

/// Enters stack memory that has room for `size` bytes and their shadow. `handle` leads to the
/// call's earlier ones.
fn __svm_check_alloca(
    guest: &mut Guest<'_>,
    handle: u64,
    address: u64,
    size: u64,
    site: u32,
) -> Outcome<u64> {
    let (shadow, link) =
        (address.wrapping_add(size), svc_check::tag_of(guest.checker()?.word(handle)) as u32);
    let pointer = guest.register(Entry {
        origin: site,
        link,
        ..Entry::new(Storage::Stack, address, size, shadow)
    })?;
    guest.editor()?.fill(shadow, size, 0xff);
    guest.editor()?.write(handle, &pointer.to_le_bytes());
    guest.charge_bytes(address_of(size));
    Ok(pointer)
}

fn __svm_check_release(guest: &mut Guest<'_>, handle: u64, limit: u64) -> Outcome<()> {
    guest.fuel += FUEL_PER_ENTRY * guest.editor()?.release(handle, limit);
    Ok(())
}

fn __svm_check_unwind(guest: &mut Guest<'_>, frame: u64) -> Outcome<()> {
    guest.fuel += FUEL_PER_ENTRY * guest.editor()?.unwind(frame);
    Ok(())
}

/// Enters the cells of a variadic call, which have their shadows behind them.
fn __svm_check_arguments(
    guest: &mut Guest<'_>,
    cells: u64,
    size: u32,
    classes: u64,
) -> Outcome<u64> {
    let entry = Entry::new(Storage::Arguments, cells, size.into(), cells.wrapping_add(size.into()));
    guest.register(Entry { link: classes as u32, ..entry })
}

fn __svm_check_argument(guest: &mut Guest<'_>, cell: u64, class: u8) -> Outcome<()> {
    Ok(guest.checker()?.check_argument(cell, Class::from_number(class).ok_or_else(unchecked)?)?)
}

fn __svm_check_array(
    guest: &mut Guest<'_>,
    pointer: u64,
    offset: u64,
    size: u64,
    number: u32,
) -> Outcome<u64> {
    Ok(guest.editor()?.narrow(pointer, offset, size, number % svc_check::layout::VIEWS))
}

/// In a checked guest, fails if `size` bytes at the one pointer overlap as many at the other.
#[inline]
pub fn forbid_overlap(guest: &Guest<'_>, to: u64, from: u64, size: u64) -> Outcome<()> {
    let values = [to, from].map(address_of);
    let is_checked =
        guest.memory.checker().is_some_and(|checker| checker.kinds().has(Kind::Overlap));
    // A range that leaves its object is another kind of fault, which the copy itself finds.
    let fits =
        |pointer| guest.memory.checker().is_some_and(|checker| checker.room(pointer) >= size);
    if is_checked && values[0].abs_diff(values[1]) < size && fits(to) && fits(from) {
        return Err(Fault::Check { check: Check::Overlap, detail: size as u32, values }.into());
    }
    Ok(())
}

fn __svm_check_memcpy(guest: &mut Guest<'_>, to: u64, from: u64, size: u64) -> Outcome<u64> {
    // Compilers themselves copy an object onto itself, so every library allows that.
    if address_of(to) != address_of(from) {
        forbid_overlap(guest, to, from, size)?;
    }
    strings::memmove(guest, to, from, size)
}

fn __svm_check_stpcpy(guest: &mut Guest<'_>, to: u64, from: u64) -> Outcome<u64> {
    let length = guest.length(from, u64::MAX)?;
    forbid_overlap(guest, to, from, length + 1)?;
    Ok(strings::memmove(guest, to, from, length + 1)? + length)
}

fn __svm_check_strcpy(guest: &mut Guest<'_>, to: u64, from: u64) -> Outcome<u64> {
    __svm_check_stpcpy(guest, to, from).map(|_| to)
}

/// A list of pointers to the strings, which ends with a null one. Each is an object of its own.
pub fn string_list(guest: &mut Guest<'_>, strings: &[Vec<u8>]) -> Outcome<u64> {
    let list = guest.library_object(8 * (strings.len() as u64 + 1))?;
    for (index, string) in (0..).zip(strings) {
        let copy = guest.library_object(string.len() as u64 + 1)?;
        guest.write_string(copy, string)?;
        guest.memory.write(list + 8 * index, copy)?;
    }
    Ok(list)
}

/// In a checked guest, makes a misuse of the library a fault that gets a report.
pub fn as_fault(guest: &Guest<'_>, error: Error) -> Error {
    let (Some(checker), Error::Trap(trap)) = (guest.memory.checker(), &error) else { return error };
    match trap.host_error().and_then(|error| error.downcast_ref()) {
        Some(&crate::Fault::InvalidStream(0)) if checker.kinds().has(Kind::Null) => {
            Fault::Stream(0).into()
        }
        Some(&crate::Fault::InvalidStream(file @ 1..))
            if checker.kinds().has(Kind::UseAfterFree) =>
        {
            Fault::Stream(file).into()
        }
        _ => error,
    }
}
