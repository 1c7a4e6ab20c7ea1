//! The guest as a process: its arguments, environment, clock, `errno` and end.

use crate::errno::Errno;
use crate::grants::Epoch;
use crate::guest::{Fault, Guest, Outcome};
use crate::table::{Table, list};
use alloc::vec::Vec;
use core::time::Duration;
use svm::Error;

const SIGABRT: i32 = 6;

pub fn list(table: &mut Table) {
    list!(table.add: __svm_exit, _Exit | _exit, __svm_die, __svm_now, __svm_sleep, __svm_strerror | strerror_r);
    list!(table.add_or_null: __svm_arguments, __svm_environment, __errno_location);
}

fn __svm_exit(guest: &mut Guest<'_>, status: i32) -> Outcome<()> {
    guest.libc.flush();
    Err(Error::Exit(status).into())
}

#[expect(non_snake_case, reason = "C's name")]
fn _Exit(_: &mut Guest<'_>, status: i32) -> Outcome<()> {
    Err(Error::Exit(status).into())
}

fn __svm_die(_: &mut Guest<'_>, signal: i32) -> Outcome<()> {
    Err(if signal == SIGABRT { Fault::Abort } else { Fault::Signal(signal) }.into())
}

fn __svm_arguments(guest: &mut Guest<'_>) -> Outcome<u64> {
    string_list(guest, guest.libc.grants.arguments.clone())
}

fn __svm_environment(guest: &mut Guest<'_>) -> Outcome<u64> {
    string_list(guest, guest.libc.grants.environment.clone())
}

/// Puts strings on the heap, after a list of pointers to them that ends with a null one.
fn string_list(guest: &mut Guest<'_>, strings: Vec<Vec<u8>>) -> Outcome<u64> {
    let list_size = 8 * (strings.len() as u64 + 1);
    let size = list_size + strings.iter().map(|string| string.len() as u64 + 1).sum::<u64>();
    let list = essential(guest.libc.heap.allocate(guest.memory, size))?;
    guest.charge_bytes(size);
    guest.memory.write(list + list_size - 8, 0u64)?;
    let mut next = list + list_size;
    for (index, string) in (0..).zip(&strings) {
        guest.memory.write(list + 8 * index, next)?;
        guest.write_string(next, string)?;
        next += string.len() as u64 + 1;
    }
    Ok(list)
}

/// A block for something whose failure C has no way to report.
fn essential(block: Option<u64>) -> Outcome<u64> {
    Ok(block.ok_or_else(|| {
        Error::host("the memory limit leaves no room for the C library's own data")
    })?)
}

fn __errno_location(guest: &mut Guest<'_>) -> Outcome<u64> {
    guest.place_errno()?;
    essential(guest.libc.errno_address)
}

fn __svm_strerror(guest: &mut Guest<'_>, number: i32, buffer: u64, size: u64) -> Outcome<i32> {
    let message = Errno(number).message();
    let kept = message.len().min(size.saturating_sub(1).try_into().unwrap_or(usize::MAX));
    if size > 0 {
        guest.write_string(buffer, &message.as_bytes()[..kept])?;
    }
    Ok(if kept < message.len() { Errno::ERANGE.0 } else { 0 })
}

fn __svm_now(guest: &mut Guest<'_>, monotonic: i32) -> Outcome<i64> {
    let clock = guest.libc.grants.clock.as_mut().ok_or(Errno::ENOSYS)?;
    let now = (clock.since)(if monotonic != 0 { Epoch::Start } else { Epoch::Unix });
    Ok(now.as_nanos().try_into().map_err(|_| Errno::EOVERFLOW)?)
}

/// Sleeps for a second at most, so that an interrupt is seen, and costs about the fuel of running
/// as long.
fn __svm_sleep(guest: &mut Guest<'_>, nanoseconds: u64) -> Outcome<i32> {
    let sleep =
        guest.libc.grants.clock.as_ref().and_then(|clock| clock.sleep).ok_or(Errno::ENOSYS)?;
    let duration = Duration::from_nanos(nanoseconds).min(Duration::from_secs(1));
    guest.fuel += duration.as_nanos() as u64;
    sleep(duration);
    Ok(0)
}
