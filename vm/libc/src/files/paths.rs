//! The calls that name a file. Without the `std` feature no folder can be granted, so they all
//! refuse.

use super::{Device, FUEL_PER_SYSTEM_CALL, OpenFlags, Status};
use crate::errno::Errno;
use crate::guest::{Guest, Outcome};
use crate::table::{Table, list};
use alloc::string::String;

const PATH_MAX: u64 = 4096;

pub fn list(table: &mut Table) {
    list!(table.add: open, creat, stat, lstat, access, unlink, rmdir, remove, mkdir, rename);
}

pub enum Change {
    RemoveFile,
    RemoveFolder,
    RemoveEither,
    MakeFolder,
}

#[cfg(feature = "std")]
fn folders(grants: &mut crate::grants::Grants) -> &mut super::Folders {
    &mut grants.folders
}

#[cfg(not(feature = "std"))]
fn folders(_: &mut crate::grants::Grants) -> NoFolders {
    NoFolders
}

#[cfg(not(feature = "std"))]
struct NoFolders;

#[cfg(not(feature = "std"))]
impl NoFolders {
    fn open(self, _: &str, _: OpenFlags) -> Result<Device, Errno> {
        Err(Errno::EACCES)
    }

    fn status(self, _: &str, _follow: bool) -> Result<Status, Errno> {
        Err(Errno::EACCES)
    }

    fn change(self, _: &str, _: Change) -> Result<(), Errno> {
        Err(Errno::EACCES)
    }

    fn rename(self, _: &str, _: &str) -> Result<(), Errno> {
        Err(Errno::EACCES)
    }
}

/// Paths are UTF-8, so that they mean the same on every host.
fn path_at(guest: &mut Guest<'_>, address: u64) -> Outcome<String> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    match guest.length(address, PATH_MAX)? {
        0 => Err(Errno::ENOENT.into()),
        PATH_MAX => Err(Errno::ENAMETOOLONG.into()),
        _ => Ok(String::from_utf8(guest.string(address)?).map_err(|_| Errno::EILSEQ)?),
    }
}

/// The devices that need no grant.
fn device_named(path: &str) -> Option<Device> {
    match path {
        "/dev/null" => Some(Device::Null),
        "/dev/stdin" => Some(Device::Input),
        "/dev/stdout" => Some(Device::Output),
        "/dev/stderr" => Some(Device::Errors),
        _ => None,
    }
}

pub fn open_path(guest: &mut Guest<'_>, path: u64, flags: OpenFlags) -> Outcome<i32> {
    let path = path_at(guest, path)?;
    let grants = &mut guest.libc.grants;
    Ok(guest
        .libc
        .descriptors
        .add(|| device_named(&path).map_or_else(|| folders(grants).open(&path, flags), Ok))?)
}

/// A new file gets the host's default permissions, whatever mode follows the flags.
fn open(guest: &mut Guest<'_>, path: u64, flags: i32, _variadic: u64) -> Outcome<i32> {
    open_path(guest, path, OpenFlags(flags))
}

fn creat(guest: &mut Guest<'_>, path: u64, _mode: u32) -> Outcome<i32> {
    open_path(
        guest,
        path,
        OpenFlags(OpenFlags::WRITE_ONLY | OpenFlags::CREATE | OpenFlags::TRUNCATE),
    )
}

fn status(guest: &mut Guest<'_>, path: u64, follow: bool) -> Outcome<Status> {
    let path = path_at(guest, path)?;
    if device_named(&path).is_some() {
        return Ok(Status::of_mode(Status::DEVICE));
    }
    Ok(folders(&mut guest.libc.grants).status(&path, follow)?)
}

fn stat(guest: &mut Guest<'_>, path: u64, address: u64) -> Outcome<i32> {
    status(guest, path, true)?.store(guest, address)
}

fn lstat(guest: &mut Guest<'_>, path: u64, address: u64) -> Outcome<i32> {
    status(guest, path, false)?.store(guest, address)
}

fn access(guest: &mut Guest<'_>, path: u64, wanted: u32) -> Outcome<i32> {
    let owner_may = status(guest, path, true)?.mode >> 6 & 7;
    if wanted & !owner_may == 0 { Ok(0) } else { Err(Errno::EACCES.into()) }
}

fn change(guest: &mut Guest<'_>, path: u64, change: Change) -> Outcome<i32> {
    let path = path_at(guest, path)?;
    Ok(folders(&mut guest.libc.grants).change(&path, change).map(|()| 0)?)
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

fn mkdir(guest: &mut Guest<'_>, path: u64, _mode: u32) -> Outcome<i32> {
    change(guest, path, Change::MakeFolder)
}

fn rename(guest: &mut Guest<'_>, from: u64, to: u64) -> Outcome<i32> {
    let (from, to) = (path_at(guest, from)?, path_at(guest, to)?);
    Ok(folders(&mut guest.libc.grants).rename(&from, &to).map(|()| 0)?)
}
