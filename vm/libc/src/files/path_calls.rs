//! The host functions that take a path.

use super::status::{Moment, Status};
use super::{Device, FUEL_PER_SYSTEM_CALL, Folders, OpenFlags, PATH_MAX, SEEK_SET};
use crate::Libc;
use crate::errno::Errno;
use crate::guest::{Guest, Outcome};
use crate::table::{Table, list};
use alloc::{format, string::String};
use serde::{Deserialize, Serialize};

/// The mode of a file that `fopen` makes, before the mask.
pub const DEFAULT_MODE: u32 = 0o666;
/// A guest never sets the other bits of a mode, such as the one that runs a file as its owner.
const PERMISSION_BITS: u32 = 0o777;

pub fn list(table: &mut Table) {
    list!(table.add: open, creat, stat, lstat, access, unlink, rmdir, remove, mkdir, rename);
    list!(table.add: chmod, utimes, umask, chdir, readlink, __svm_real_path, __svm_list_folder);
    list!(table.add: link, symlink, __svm_set_times, __svm_descriptor_path);
}

/// What a guest has set that bears on its later paths.
#[derive(Default, Serialize, Deserialize)]
pub struct PathSettings {
    /// An absolute path. It is walked anew by every call, so it gives no access by itself.
    working_folder: Option<String>,
    umask: Option<u32>,
}

impl PathSettings {
    /// Whether settings from a snapshot are ones that a guest could have made.
    pub fn is_valid(&self) -> bool {
        let is_path = |path: &String| (1..PATH_MAX).contains(&path.len()) && !path.contains('\0');
        self.working_folder.as_ref().is_none_or(is_path)
            && self.umask.is_none_or(|mask| mask <= PERMISSION_BITS)
    }

    fn new_mode(&self, wanted: u32) -> NewMode {
        let bits = wanted & PERMISSION_BITS & !self.umask.unwrap_or(0);
        NewMode { bits, overrides_host_mask: self.umask.is_some() }
    }
}

/// The permissions of a file or folder that is to be made.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "std"), expect(dead_code, reason = "there are no folders"))]
pub struct NewMode {
    pub bits: u32,
    /// The host's own mask applies until the guest sets one.
    pub overrides_host_mask: bool,
}

#[cfg_attr(not(feature = "std"), expect(dead_code, reason = "there are no folders"))]
pub enum Change<'a> {
    RemoveFile,
    RemoveFolder,
    RemoveEither,
    MakeFolder(NewMode),
    Rename { to: &'a str },
    Link { to: &'a str },
    MakeSymbolicLink { target: &'a str },
    SetMode(u32),
    SetTimes(Option<[Moment; 2]>),
}

/// A name in a folder.
pub struct Entry<'a> {
    pub name: &'a [u8],
    pub status: Status,
}

impl Libc {
    /// The name and the status of the file that the host holds in memory under this path.
    fn file_in_memory<'a>(&self, path: &'a str) -> Option<(&'a str, Status)> {
        let name = path.trim_start_matches("./");
        let size = self.grants.files.get(name)?.len() as u64;
        Some((name, Status::of_file_in_memory(name, size)))
    }

    /// Does something in the granted folders, and charges for the work that this took.
    fn in_folders<T>(&mut self, action: impl FnOnce(&mut Folders) -> T) -> T {
        let result = action(&mut self.grants.folders);
        self.fuel_owed += core::mem::take(&mut self.grants.folders.fuel_owed);
        result
    }
}

/// Paths are UTF-8, so that they mean the same on every host.
fn path_as_written(guest: &mut Guest<'_>, address: u64) -> Outcome<String> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    let length = guest.length(address, PATH_MAX as u64)?;
    if length == 0 {
        return Err(Errno::ENOENT.into());
    }
    if length == PATH_MAX as u64 {
        return Err(Errno::ENAMETOOLONG.into());
    }
    let path = str::from_utf8(guest.memory.bytes(address, length)?).map_err(|_| Errno::EILSEQ)?;
    Ok(path.into())
}

fn path_at(guest: &mut Guest<'_>, address: u64) -> Outcome<String> {
    let path = path_as_written(guest, address)?;
    let path = match &guest.libc.path_settings.working_folder {
        Some(folder) if !path.starts_with('/') => format!("{folder}/{path}"),
        _ => path,
    };
    // Each name is set aside before the walk begins, even if that then fails at the first.
    guest.fuel += 16 * path.matches('/').count() as u64;
    Ok(path)
}

/// The devices that need no folder.
fn device_named(path: &str) -> Option<Device> {
    match path {
        "/dev/null" => Some(Device::Null),
        "/dev/zero" => Some(Device::Zero),
        "/dev/random" | "/dev/urandom" => Some(Device::Random),
        "/dev/stdin" => Some(Device::Input),
        "/dev/stdout" => Some(Device::Output),
        "/dev/stderr" => Some(Device::Errors),
        _ => None,
    }
}

pub fn open_path(guest: &mut Guest<'_>, path: u64, flags: OpenFlags, mode: u32) -> Outcome<i32> {
    let path = path_at(guest, path)?;
    open_named(guest.libc, &path, flags, mode)
}

fn open_named(libc: &mut Libc, path: &str, flags: OpenFlags, mode: u32) -> Outcome<i32> {
    let descriptor = libc.descriptors.vacancy(0)?;
    let mode = libc.path_settings.new_mode(mode);
    let device = match device_named(path) {
        None if let Some((name, _)) = libc.file_in_memory(path) => {
            if flags.writes() {
                return Err(Errno::EROFS.into());
            }
            libc.copy_of_file(name)?
        }
        None if libc.descriptors.host_file_count() >= libc.grants.open_file_limit => {
            return Err(Errno::EMFILE.into());
        }
        None => libc.in_folders(|folders| folders.open(path, flags, mode))?,
        Some(_) if flags.has(OpenFlags::FOLDER) => return Err(Errno::ENOTDIR.into()),
        Some(_) if flags.has(OpenFlags::CREATE) && flags.has(OpenFlags::EXCLUSIVE) => {
            return Err(Errno::EEXIST.into());
        }
        Some(Device::Random) => libc.fill_randomly(&mut []).map(|()| Device::Random)?,
        Some(device) => device,
    };
    libc.descriptors.install(descriptor, device, flags);
    Ok(descriptor)
}

/// The path that a descriptor was opened by, if that still leads to its file.
fn path_of(libc: &mut Libc, descriptor: i32) -> Outcome<Option<String>> {
    let Some(path) = libc.descriptors.file(descriptor)?.device.host_path().cloned() else {
        return Ok(None);
    };
    let held = libc.status(descriptor)?;
    let named = libc.in_folders(|folders| folders.status(&path, true));
    let is_same = named.is_ok_and(|named| (named.device, named.inode) == (held.device, held.inode));
    Ok(is_same.then_some(path))
}

/// Opens the file of a descriptor afresh, and gives the number that it then has.
pub fn open_again(libc: &mut Libc, descriptor: i32, flags: OpenFlags) -> Outcome<i32> {
    if let Some(path) = path_of(libc, descriptor)? {
        return open_named(libc, &path, flags, DEFAULT_MODE);
    }
    // The file has no name, or has lost it, so it can do no more than it was opened for.
    let open = libc.descriptors.file(descriptor)?;
    if !open.flags.allows(flags) {
        return Err(Errno::EBADF.into());
    }
    // Programs reopen a standard stream to make it binary, and not to lose what it holds.
    if open.device.standard_index().is_some()
        || matches!(open.device, Device::Null | Device::Zero | Device::Random)
    {
        return Ok(descriptor);
    }
    libc.set_append(descriptor, flags.has(OpenFlags::APPEND))?;
    libc.seek(descriptor, 0, SEEK_SET)?;
    if flags.has(OpenFlags::TRUNCATE) {
        libc.set_size(descriptor, 0)?;
    }
    Ok(descriptor)
}

fn open(guest: &mut Guest<'_>, path: u64, flags: i32, third: u64) -> Outcome<i32> {
    if flags & !(OpenFlags::KNOWN | OpenFlags::NON_BLOCKING) != 0 {
        guest.libc.note(b"open ignores the flags that <fcntl.h> does not define");
    }
    // A direct call passes the mode itself. A call through a pointer passes the address of a cell
    // that holds it, as for any variadic function, and that lies beyond the null page.
    const REGULAR_FILE: u64 = 0o100_000;
    let is_address = third.is_multiple_of(8) && !matches!(third & !0o7777, 0 | REGULAR_FILE);
    let in_cell = if is_address { guest.memory.read(third).ok() } else { None };
    let descriptor = open_path(guest, path, OpenFlags(flags), in_cell.unwrap_or(third as u32))?;
    if OpenFlags(flags).has(OpenFlags::NON_BLOCKING) && guest.libc.status(descriptor)?.may_block() {
        guest.libc.note(b"O_NONBLOCK has no effect: reading a pipe or a terminal waits");
    }
    Ok(descriptor)
}

fn creat(guest: &mut Guest<'_>, path: u64, mode: u32) -> Outcome<i32> {
    let flags = OpenFlags(OpenFlags::WRITE_ONLY | OpenFlags::CREATE | OpenFlags::TRUNCATE);
    open_path(guest, path, flags, mode)
}

fn status(guest: &mut Guest<'_>, path: u64, follows: bool) -> Outcome<Status> {
    let path = path_at(guest, path)?;
    if let Some(device) = device_named(&path) {
        return Ok(guest.libc.device_status(device.standard_index()));
    }
    if let Some((_, status)) = guest.libc.file_in_memory(&path) {
        return Ok(status);
    }
    Ok(guest.libc.in_folders(|folders| folders.status(&path, follows))?)
}

fn stat(guest: &mut Guest<'_>, path: u64, address: u64) -> Outcome<i32> {
    status(guest, path, true)?.store(guest, address)
}

fn lstat(guest: &mut Guest<'_>, path: u64, address: u64) -> Outcome<i32> {
    status(guest, path, false)?.store(guest, address)
}

fn access(guest: &mut Guest<'_>, path: u64, wanted: u32) -> Outcome<i32> {
    const X_OK: u32 = 1;
    const R_OK: u32 = 4;
    if wanted > 7 {
        return Err(Errno::EINVAL.into());
    }
    let path = path_at(guest, path)?;
    if guest.libc.file_in_memory(&path).is_some() {
        return if wanted & !R_OK == 0 { Ok(0) } else { Err(Errno::EACCES.into()) };
    }
    if device_named(&path).is_none() {
        guest.libc.in_folders(|folders| folders.access(&path, wanted))?;
    } else if wanted & X_OK != 0 {
        return Err(Errno::EACCES.into());
    }
    Ok(0)
}

fn change(guest: &mut Guest<'_>, path: u64, change: Change<'_>) -> Outcome<i32> {
    let path = path_at(guest, path)?;
    guest.libc.in_folders(|folders| folders.change(&path, change))?;
    Ok(0)
}

fn unlink(guest: &mut Guest<'_>, path: u64) -> Outcome<i32> {
    change(guest, path, Change::RemoveFile)
}

fn rmdir(guest: &mut Guest<'_>, path: u64) -> Outcome<i32> {
    change(guest, path, Change::RemoveFolder)
}

fn remove(guest: &mut Guest<'_>, path: u64) -> Outcome<i32> {
    change(guest, path, Change::RemoveEither)
}

fn mkdir(guest: &mut Guest<'_>, path: u64, mode: u32) -> Outcome<i32> {
    let mode = guest.libc.path_settings.new_mode(mode);
    change(guest, path, Change::MakeFolder(mode))
}

fn rename(guest: &mut Guest<'_>, from: u64, to: u64) -> Outcome<i32> {
    let to = path_at(guest, to)?;
    change(guest, from, Change::Rename { to: &to })
}

fn link(guest: &mut Guest<'_>, from: u64, to: u64) -> Outcome<i32> {
    let to = path_at(guest, to)?;
    change(guest, from, Change::Link { to: &to })
}

/// The host may follow the link later, so it must lead downwards wherever the guest moves it.
fn symlink(guest: &mut Guest<'_>, target: u64, path: u64) -> Outcome<i32> {
    let target = path_as_written(guest, target)?;
    if target.starts_with('/') || target.split('/').any(|name| name == "..") {
        guest.libc.note(b"symlink fails for a target that is absolute or has `..` in it");
        return Err(Errno::EPERM.into());
    }
    change(guest, path, Change::MakeSymbolicLink { target: &target })
}

fn chmod(guest: &mut Guest<'_>, path: u64, mode: u32) -> Outcome<i32> {
    const SPECIAL_BITS: u32 = 0o7000;
    if mode & SPECIAL_BITS != 0 {
        guest.libc.note(b"chmod cannot set the set-user-ID, set-group-ID and sticky bits");
        return Err(Errno::EPERM.into());
    }
    change(guest, path, Change::SetMode(mode & PERMISSION_BITS))
}

fn utimes(guest: &mut Guest<'_>, path: u64, times_at: u64) -> Outcome<i32> {
    set_times(guest, path, times_at, 1000)
}

fn __svm_set_times(guest: &mut Guest<'_>, path: u64, times_at: u64) -> Outcome<i32> {
    set_times(guest, path, times_at, 1)
}

/// Each time has whole seconds, and then a count of so many nanoseconds as `unit` says.
fn set_times(guest: &mut Guest<'_>, path: u64, times_at: u64, unit: i64) -> Outcome<i32> {
    if times_at == 0 {
        return change(guest, path, Change::SetTimes(None));
    }
    let mut times = [[0; 2]; 2];
    for (time, offset) in times.iter_mut().zip([0, 16]) {
        let seconds = guest.memory.read(times_at.wrapping_add(offset))?;
        let fraction: i64 = guest.memory.read(times_at.wrapping_add(offset + 8))?;
        if !(0..1_000_000_000 / unit).contains(&fraction) {
            return Err(Errno::EINVAL.into());
        }
        *time = [seconds, unit * fraction];
    }
    change(guest, path, Change::SetTimes(Some(times)))
}

fn umask(guest: &mut Guest<'_>, mask: u32) -> Outcome<u32> {
    let earlier = guest.libc.path_settings.umask.replace(mask & PERMISSION_BITS);
    Ok(earlier.unwrap_or_else(Folders::host_umask))
}

fn chdir(guest: &mut Guest<'_>, path: u64) -> Outcome<i32> {
    // The final dot makes the walk insist on a folder.
    let path = path_at(guest, path)? + "/.";
    let real_path = guest.libc.in_folders(|folders| folders.real_path(&path))?;
    guest.libc.path_settings.working_folder = Some(real_path);
    Ok(0)
}

fn readlink(guest: &mut Guest<'_>, path: u64, buffer: u64, size: u64) -> Outcome<u64> {
    if size == 0 {
        return Err(Errno::EINVAL.into());
    }
    let path = path_at(guest, path)?;
    let target = guest.libc.in_folders(|folders| folders.link_target(&path))?;
    let count = size.min(target.len() as u64);
    guest.memory.write_bytes(buffer, &target.as_bytes()[..count as usize])?;
    Ok(count)
}

fn __svm_real_path(guest: &mut Guest<'_>, path: u64, buffer: u64, size: u64) -> Outcome<i32> {
    let path = path_at(guest, path)?;
    store_real_path(guest, &path, buffer, size)
}

fn __svm_descriptor_path(
    guest: &mut Guest<'_>,
    descriptor: i32,
    buffer: u64,
    size: u64,
) -> Outcome<i32> {
    guest.fuel += 2 * FUEL_PER_SYSTEM_CALL;
    let Some(path) = path_of(guest.libc, descriptor)? else {
        guest
            .libc
            .note(b"a call that goes by a descriptor's path fails once the file has no such path");
        return Err(Errno::ENOENT.into());
    };
    store_real_path(guest, &path, buffer, size)
}

fn store_real_path(guest: &mut Guest<'_>, path: &str, buffer: u64, size: u64) -> Outcome<i32> {
    let real_path = guest.libc.in_folders(|folders| folders.real_path(path))?;
    if real_path.len() as u64 >= size {
        return Err(Errno::ERANGE.into());
    }
    guest.write_string(buffer, real_path.as_bytes())?;
    Ok(0)
}

/// Stores a `struct dirent` for each entry, cut short after its name, and gives the bytes used.
fn __svm_list_folder(guest: &mut Guest<'_>, path: u64, buffer: u64, size: u64) -> Outcome<u64> {
    const NAME_OFFSET: usize = 11;
    let path = path_at(guest, path)?;
    let buffer = guest.memory.bytes_mut(buffer, size)?;
    let (mut used, mut count) = (0, 0);
    let store = |Entry { name, status }: Entry<'_>| {
        count += 1;
        let length = (NAME_OFFSET + name.len() + 1).next_multiple_of(8);
        let record = buffer.get_mut(used..used + length).ok_or(Errno::ERANGE)?;
        record.fill(0);
        record[..8].copy_from_slice(&status.inode.to_le_bytes());
        record[8..10].copy_from_slice(&(length as u16).to_le_bytes());
        record[10] = (status.mode >> 12) as u8;
        record[NAME_OFFSET..][..name.len()].copy_from_slice(name);
        used += length;
        Ok(())
    };
    let listed = guest.libc.in_folders(|folders| folders.list(&path, store));
    guest.fuel += 2 * count * FUEL_PER_SYSTEM_CALL;
    listed?;
    Ok(used as u64)
}
