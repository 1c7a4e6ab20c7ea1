//! The counterpart of `system_unix.rs` for a host whose files have no modes or inodes.

use super::status::{Moment, Status};
use cap_std::fs::{Dir, Metadata, OpenOptions};
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::time::UNIX_EPOCH;

pub fn standard_files() -> io::Result<[File; 3]> {
    Err(ErrorKind::Unsupported.into())
}

pub fn status(metadata: &Metadata) -> Status {
    let mut mode = if metadata.is_dir() {
        0o040_755
    } else if metadata.is_symlink() {
        0o120_777
    } else {
        0o100_644
    };
    if metadata.permissions().readonly() {
        mode &= !0o222;
    }
    let modified = metadata.modified().map_or(UNIX_EPOCH, |time| time.into_std());
    let age = modified.duration_since(UNIX_EPOCH).unwrap_or_default();
    let times = [[age.as_secs() as i64, age.subsec_nanos().into()]; 3];
    let size = metadata.len();
    Status { size, times, mode, links: 1, blocks: size.div_ceil(512), ..Status::default() }
}

pub fn set_append(_: &File, _: bool) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub fn umask() -> u32 {
    0o022
}

pub fn create_with_mode(_: &mut OpenOptions, _: u32) {}

pub fn make_folder(parent: &Dir, name: &OsStr, _: u32) -> io::Result<()> {
    parent.create_dir(name)
}

pub fn make_symbolic_link(_: &Dir, _: &OsStr, _: &str) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub fn set_mode(parent: &Dir, name: &OsStr, mode: u32) -> io::Result<()> {
    let mut permissions = parent.metadata(name)?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    parent.set_permissions(name, permissions)
}

pub fn access(parent: &Dir, name: &OsStr, wanted: u32) -> io::Result<()> {
    let owner_may = status(&parent.metadata(name)?).mode >> 6 & 7;
    if wanted & !owner_may == 0 { Ok(()) } else { Err(ErrorKind::PermissionDenied.into()) }
}

pub fn set_times(_: &Dir, _: &OsStr, _: Option<[Moment; 2]>) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}
