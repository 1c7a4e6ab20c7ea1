//! The host's part in threads that is not the VM's own: their stacks, and what checked mode must
//! know to find data races.

use crate::guest::{Guest, Outcome};
use crate::heap;
use crate::table::{Table, list};
use svc_check::layout::state;
use svc_check::protocol::SiteWord;
use svc_check::races::{LARGEST_ACCESS, TABLES_SIZE};
use svc_check::{Fault, Kind};

/// A checked call keeps more on its stack, so that is as many times larger as the main thread's is.
const CHECKED_STACK_FACTOR: u64 = 4;
const FUEL_PER_MERGE: u64 = 64;

pub fn list(table: &mut Table) {
    list!(table.add: __svm_thread_stack_size, __svm_thread_acquire, __svm_thread_release, __svm_check_race);
    // A stack is no object of the checker's, and does not come from a `malloc` of the program's.
    table.add_or_null("__svm_thread_new_stack", heap::malloc);
    table.add("__svm_thread_free_stack", heap::free);
}

fn __svm_thread_stack_size(guest: &mut Guest<'_>, wanted: u32) -> Outcome<u64> {
    let factor = if guest.memory.checker().is_some() { CHECKED_STACK_FACTOR } else { 1 };
    Ok(factor * u64::from(wanted))
}

/// Says whether races are looked for, and makes the tables for that when they are first needed.
fn looks_for_races(guest: &mut Guest<'_>) -> Outcome<bool> {
    let Some(checker) = guest.memory.checker().filter(|it| it.kinds().has(Kind::Race)) else {
        return Ok(false);
    };
    if checker.state(state::RACES) == 0 {
        let tables = guest.zeroed(TABLES_SIZE)?;
        guest.editor()?.set_state(state::RACES, tables);
    }
    Ok(true)
}

fn __svm_thread_acquire(guest: &mut Guest<'_>, lock: u64) -> Outcome<()> {
    if looks_for_races(guest)? {
        guest.fuel += FUEL_PER_MERGE;
        guest.editor()?.acquire_lock(lock);
    }
    Ok(())
}

fn __svm_thread_release(guest: &mut Guest<'_>, lock: u64) -> Outcome<()> {
    if looks_for_races(guest)? {
        guest.fuel += FUEL_PER_MERGE;
        guest.editor()?.release_lock(lock);
    }
    Ok(())
}

/// `extent` is twice the size of the access, plus one for a write.
fn __svm_check_race(
    guest: &mut Guest<'_>,
    frame: u64,
    site: u32,
    pointer: u64,
    extent: u64,
) -> Outcome<()> {
    // Each thread has its own `errno`, at one address.
    if !looks_for_races(guest)? || guest.libc.errno_address == Some(pointer) {
        return Ok(());
    }
    let (size, is_write) = (extent >> 1, extent & 1 != 0);
    guest.fuel += 32 + 4 * size.min(LARGEST_ACCESS);
    match guest.editor()?.record_access(pointer, size, is_write, SiteWord(site).site()) {
        None => Ok(()),
        Some((earlier, pointer)) => {
            guest.stand_at(frame, site)?;
            Err(Fault::Race { pointer, is_write, earlier }.into())
        }
    }
}
