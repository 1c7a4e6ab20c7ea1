//! POSIX's calls on descriptors and paths.

mod descriptors;
#[cfg(feature = "std")]
mod folders;
mod paths;

pub use descriptors::{Descriptors, Device, OpenFlags};
#[cfg(feature = "std")]
pub use folders::Folders;
pub use paths::open_path;

use crate::errno::Errno;
use crate::guest::{Guest, Outcome};
use crate::table::{Table, list};
use core::time::Duration;

/// A call that reaches the operating system costs about as much as this many instructions.
pub const FUEL_PER_SYSTEM_CALL: u64 = 500;

pub fn list(table: &mut Table) {
    list!(table.add: read, write, close, lseek, fstat, fsync, ftruncate);
    list!(table.add_or_null: isatty);
    paths::list(table);
}

/// What `stat` tells.
pub struct Status {
    mode: u32,
    size: u64,
    modified: Duration,
}

impl Status {
    const DEVICE: u32 = 0o020_666;
    const PIPE: u32 = 0o010_600;
    const FILE: u32 = 0o100_644;

    fn of_mode(mode: u32) -> Status {
        Status { mode, size: 0, modified: Duration::ZERO }
    }

    /// Fills a `struct stat`.
    fn store(&self, guest: &mut Guest<'_>, address: u64) -> Outcome<i32> {
        let time = [self.modified.as_secs(), self.modified.subsec_nanos().into()];
        let (owners, identity, links, block_size) = ([self.mode.into(), 0], [0; 3], 1, 4096);
        let blocks = [links, block_size, self.size.div_ceil(512)];
        let words = [&[self.size][..], &time, &time, &time, &owners, &identity, &blocks].concat();
        (0..).zip(words).try_for_each(|(index, word)| {
            guest.memory.write(address.wrapping_add(8 * index), word)
        })?;
        Ok(0)
    }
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

fn close(guest: &mut Guest<'_>, descriptor: i32) -> Outcome<i32> {
    Ok(guest.libc.descriptors.close(descriptor).map(|()| 0)?)
}

fn lseek(guest: &mut Guest<'_>, descriptor: i32, offset: i64, whence: i32) -> Outcome<u64> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    let position = guest.libc.descriptors.seek(descriptor, offset, whence)?;
    charge_for_gap(guest, descriptor);
    Ok(position)
}

/// The call that opens a gap pays for filling it, since any of the many that write may be the one
/// to do that.
pub fn charge_for_gap(guest: &mut Guest<'_>, descriptor: i32) {
    let gap = guest.libc.descriptors.gap(descriptor);
    guest.charge_bytes(gap.min(guest.libc.grants.buffer_limit));
}

fn fstat(guest: &mut Guest<'_>, descriptor: i32, address: u64) -> Outcome<i32> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    guest.libc.status(descriptor)?.store(guest, address)
}

fn fsync(guest: &mut Guest<'_>, descriptor: i32) -> Outcome<i32> {
    guest.fuel += 100 * FUEL_PER_SYSTEM_CALL;
    Ok(guest.libc.descriptors.sync(descriptor).map(|()| 0)?)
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
    guest.libc.descriptors.device(descriptor)?;
    if guest.libc.is_terminal(descriptor) { Ok(1) } else { Err(Errno::ENOTTY.into()) }
}
