//! The host functions that take a descriptor.

use super::{Device, FUEL_PER_SYSTEM_CALL, MAX_DESCRIPTORS, OpenFlags, SEEK_CUR, SEEK_SET};
use crate::errno::Errno;
use crate::guest::{Guest, Outcome};
use crate::table::{Table, list};

/// A disk takes about a millisecond to confirm a write.
const FUEL_PER_SYNC: u64 = 1_000_000;

pub fn list(table: &mut Table) {
    list!(table.add: read, write, pread, pwrite, close, lseek, fstat, fsync | fdatasync, ftruncate);
    list!(table.add: dup, dup2, __svm_fcntl, __svm_try_lock);
    list!(table.add_or_null: isatty);
}

fn read(guest: &mut Guest<'_>, descriptor: i32, buffer: u64, size: u64) -> Outcome<u64> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    let count = guest.libc.read(descriptor, guest.memory.bytes_mut(buffer, size)?, false)? as u64;
    guest.charge_bytes(count);
    Ok(count)
}

fn write(guest: &mut Guest<'_>, descriptor: i32, buffer: u64, size: u64) -> Outcome<u64> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    guest.charge_bytes(size);
    guest.libc.write(descriptor, guest.memory.bytes(buffer, size)?)?;
    guest.libc.flush_descriptor(descriptor)?;
    Ok(size)
}

fn pread(guest: &mut Guest<'_>, descriptor: i32, buffer: u64, size: u64, at: i64) -> Outcome<u64> {
    at_offset(guest, descriptor, at, |guest| read(guest, descriptor, buffer, size))
}

fn pwrite(guest: &mut Guest<'_>, descriptor: i32, buffer: u64, size: u64, at: i64) -> Outcome<u64> {
    at_offset(guest, descriptor, at, |guest| write(guest, descriptor, buffer, size))
}

/// Reads or writes at `offset`, and puts the file's position back.
fn at_offset(
    guest: &mut Guest<'_>,
    descriptor: i32,
    offset: i64,
    transfer: impl FnOnce(&mut Guest<'_>) -> Outcome<u64>,
) -> Outcome<u64> {
    let position = guest.libc.seek(descriptor, 0, SEEK_CUR)?;
    lseek(guest, descriptor, offset, SEEK_SET)?;
    let count = transfer(guest);
    guest.libc.seek(descriptor, position as i64, SEEK_SET)?;
    count
}

fn close(guest: &mut Guest<'_>, descriptor: i32) -> Outcome<i32> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    guest.libc.descriptors.close(descriptor)?;
    Ok(0)
}

fn lseek(guest: &mut Guest<'_>, descriptor: i32, offset: i64, whence: i32) -> Outcome<u64> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    let position = guest.libc.seek(descriptor, offset, whence)?;
    charge_for_gap(guest, descriptor);
    Ok(position)
}

/// A write past the end of a `tmpfile` makes the host store the zeros before it. The call that
/// opens such a gap pays for that, since any of the many that write may be the one to fill it.
pub fn charge_for_gap(guest: &mut Guest<'_>, descriptor: i32) {
    if let Ok(open) = guest.libc.descriptors.file(descriptor)
        && let Device::Scratch(scratch) = &open.device
    {
        let gap = u64::from(scratch.position).saturating_sub(scratch.bytes.len() as u64);
        guest.charge_bytes(gap.min(guest.libc.grants.buffer_limit));
    }
}

fn fstat(guest: &mut Guest<'_>, descriptor: i32, address: u64) -> Outcome<i32> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    guest.libc.status(descriptor)?.store(guest, address)
}

fn fsync(guest: &mut Guest<'_>, descriptor: i32) -> Outcome<i32> {
    guest.fuel += FUEL_PER_SYNC;
    guest.libc.sync(descriptor)?;
    Ok(0)
}

fn ftruncate(guest: &mut Guest<'_>, descriptor: i32, size: i64) -> Outcome<i32> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    let size = size.try_into().map_err(|_| Errno::EINVAL)?;
    guest.libc.set_size(descriptor, size)?;
    guest.charge_bytes(size);
    charge_for_gap(guest, descriptor);
    Ok(0)
}

fn isatty(guest: &mut Guest<'_>, descriptor: i32) -> Outcome<i32> {
    guest.libc.descriptors.file(descriptor)?;
    if guest.libc.is_terminal(descriptor) { Ok(1) } else { Err(Errno::ENOTTY.into()) }
}

fn dup(guest: &mut Guest<'_>, descriptor: i32) -> Outcome<i32> {
    duplicate_from(guest, descriptor, 0)
}

fn duplicate_from(guest: &mut Guest<'_>, descriptor: i32, lowest: i32) -> Outcome<i32> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    let descriptors = &mut guest.libc.descriptors;
    descriptors.file(descriptor)?;
    if lowest as usize >= MAX_DESCRIPTORS {
        return Err(Errno::EINVAL.into());
    }
    let copy = descriptors.vacancy(lowest as usize)?;
    descriptors.duplicate(descriptor, copy)?;
    Ok(copy)
}

fn dup2(guest: &mut Guest<'_>, descriptor: i32, copy: i32) -> Outcome<i32> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    guest.libc.descriptors.duplicate(descriptor, copy)?;
    Ok(copy)
}

fn __svm_fcntl(guest: &mut Guest<'_>, descriptor: i32, command: i32, value: i32) -> Outcome<i32> {
    const F_DUPFD: i32 = 0;
    const F_GETFD: i32 = 1;
    const F_SETFD: i32 = 2;
    const F_GETFL: i32 = 3;
    const F_SETFL: i32 = 4;
    const F_DUPFD_CLOEXEC: i32 = 1030;
    const FD_CLOEXEC: i32 = 1;
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    let flags = guest.libc.descriptors.file(descriptor)?.flags;
    let entry = guest.libc.descriptors.descriptor(descriptor)?;
    match command {
        F_DUPFD => duplicate_from(guest, descriptor, value),
        F_DUPFD_CLOEXEC => {
            let copy = duplicate_from(guest, descriptor, value)?;
            guest.libc.descriptors.descriptor(copy)?.closes_on_exec = true;
            Ok(copy)
        }
        F_GETFD => Ok(entry.closes_on_exec.into()),
        F_SETFD => {
            entry.closes_on_exec = value & FD_CLOEXEC != 0;
            Ok(0)
        }
        F_GETFL => Ok(flags.0),
        F_SETFL if value & !OpenFlags::KNOWN == 0 => {
            let appends = OpenFlags(value).has(OpenFlags::APPEND);
            if appends != flags.has(OpenFlags::APPEND) {
                guest.libc.set_append(descriptor, appends)?;
            }
            Ok(0)
        }
        _ => {
            guest.libc.note(b"fcntl can only duplicate, and get or set FD_CLOEXEC and O_APPEND");
            Err(Errno::EINVAL.into())
        }
    }
}

/// `flock` without waiting. Nobody else can open the files that the library makes up, so a lock on
/// one is always free.
fn __svm_try_lock(guest: &mut Guest<'_>, descriptor: i32, operation: i32) -> Outcome<i32> {
    const LOCK_SH: i32 = 1;
    const LOCK_EX: i32 = 2;
    const LOCK_UN: i32 = 8;
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    if !matches!(operation, LOCK_SH | LOCK_EX | LOCK_UN) {
        return Err(Errno::EINVAL.into());
    }
    guest.libc.descriptors.file(descriptor)?;
    #[cfg(feature = "std")]
    if let Some(file) = guest.libc.host_file(descriptor)? {
        let result = match operation {
            LOCK_SH => file.try_lock_shared().map_err(std::io::Error::from),
            LOCK_EX => file.try_lock().map_err(std::io::Error::from),
            _ => file.unlock(),
        };
        result.map_err(Errno::from)?;
    }
    Ok(0)
}
