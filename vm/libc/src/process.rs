//! The guest as a process: its arguments, environment, clock, `errno` and end.

use crate::checked;
use crate::errno::Errno;
use crate::files::FUEL_PER_SYSTEM_CALL;
use crate::grants::Epoch;
use crate::guest::{Failure, Fault, Guest, Outcome};
use crate::state::MAX_NOTE_LENGTH;
use crate::table::{Table, list};
use alloc::{borrow::Cow, vec::Vec};
use core::time::Duration;
use serde::{Deserialize, Serialize};
use svm::Error;

const SIGABRT: i32 = 6;
const SIGPIPE: i32 = 13;
/// The system wakes a sleeper about this many nanoseconds late, however short the sleep.
const FUEL_PER_WAKING: u64 = 60_000;

/// What a guest has chosen to do about a signal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SignalAction {
    /// The signal has its usual effect.
    #[default]
    Default,
    /// The signal has no effect.
    Ignore,
    /// The guest has a handler for the signal, or has blocked it for now.
    Handle,
}

pub fn list(table: &mut Table) {
    list_outward(table);
    list!(table.add: _Exit | _exit, __svm_die, __svm_strerror | strerror_r);
    list!(table.add_or_null: __svm_arguments, __svm_environment, __errno_location);
}

pub fn list_outward(table: &mut Table) {
    list!(table.add: __svm_exit, __svm_now, __svm_sleep | __svm_sleep_all, __svm_note, __svm_signal_action);
}

fn __svm_exit(guest: &mut Guest<'_>, status: i32) -> Outcome<()> {
    guest.libc.unread_streams();
    if let Err(Failure::Errno(errno)) = guest.libc.flush_streams()
        && errno != Errno::EPIPE
    {
        guest.libc.note(errno.lost_output().as_bytes());
    }
    Err(Error::Exit(status).into())
}

#[expect(non_snake_case, reason = "C's name")]
fn _Exit(_: &mut Guest<'_>, status: i32) -> Outcome<()> {
    Err(Error::Exit(status).into())
}

fn __svm_die(_: &mut Guest<'_>, signal: i32) -> Outcome<()> {
    Err(if signal == SIGABRT { Fault::Abort } else { Fault::Signal(signal) }.into())
}

fn __svm_note(guest: &mut Guest<'_>, text: u64) -> Outcome<()> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    let length = guest.length(text, MAX_NOTE_LENGTH)?;
    guest.libc.note(guest.memory.bytes(text, length)?);
    Ok(())
}

fn __svm_signal_action(guest: &mut Guest<'_>, signal: i32, action: i32) -> Outcome<()> {
    let action = match action {
        0 => SignalAction::Default,
        1 => SignalAction::Ignore,
        _ => SignalAction::Handle,
    };
    if signal == SIGPIPE {
        guest.libc.broken_pipe = action;
    }
    if let Some(notify) = &mut guest.libc.grants.on_signal_action {
        notify(signal, action);
    }
    Ok(())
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
    guest.charge_bytes(size);
    if guest.memory.checker().is_some() {
        return checked::string_list(guest, &strings);
    }
    let list = essential(guest.libc.heap.allocate(guest.memory, size))?;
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
pub fn essential(block: Option<u64>) -> Outcome<u64> {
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
    if matches!(message, Cow::Owned(_)) {
        // Only the message for an unknown number is made up on the spot.
        return Ok(Errno::EINVAL.0);
    }
    Ok(if kept < message.len() { Errno::ERANGE.0 } else { 0 })
}

fn __svm_now(guest: &mut Guest<'_>, monotonic: i32) -> Outcome<i64> {
    let epoch = if monotonic != 0 { Epoch::Start } else { Epoch::Unix };
    let now = if guest.libc.grants.seed.is_some() {
        guest.libc.progress.read_clock(epoch)
    } else {
        (guest.libc.grants.clock.as_mut().ok_or(Errno::ENOSYS)?.since)(epoch)
    };
    Ok(now.as_nanos().try_into().map_err(|_| Errno::EOVERFLOW)?)
}

/// Sleeps for a second at most, so that an interrupt is seen, and costs about the fuel of running
/// as long.
fn __svm_sleep(guest: &mut Guest<'_>, nanoseconds: u64) -> Outcome<i32> {
    let sleep = guest.libc.grants.clock.as_ref().and_then(|clock| clock.sleep);
    if sleep.is_none() && guest.libc.grants.seed.is_none() {
        return Err(Errno::ENOSYS.into());
    }
    let duration = Duration::from_nanos(nanoseconds).min(Duration::from_secs(1));
    guest.fuel += duration.as_nanos() as u64;
    if !duration.is_zero() {
        guest.fuel += FUEL_PER_WAKING;
        guest.libc.progress.pass(duration.as_nanos() as u64);
        if let Some(sleep) = sleep {
            #[cfg(feature = "std")]
            if crate::deadline::time_left(guest.libc.deadline) < duration {
                sleep(crate::deadline::time_left(guest.libc.deadline));
                return Err(svm::TrapKind::TimedOut.into());
            }
            sleep(duration);
        }
    }
    Ok(0)
}
