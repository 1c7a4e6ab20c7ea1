//! What a Unix host offers beyond Rust's portable files: modes, identities and flags.

use super::status::{Moment, Status};
use cap_std::fs::{
    Dir, DirBuilder, DirBuilderExt, Metadata, MetadataExt, OpenOptions, OpenOptionsExt,
    Permissions, PermissionsExt,
};
use rustix::fs::{Access, AtFlags, Mode, OFlags, Timespec, Timestamps};
use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::sync::OnceLock;

/// Duplicates of the process's standard descriptors.
pub fn standard_files() -> io::Result<[File; 3]> {
    Ok([
        io::stdin().as_fd().try_clone_to_owned()?.into(),
        io::stdout().as_fd().try_clone_to_owned()?.into(),
        io::stderr().as_fd().try_clone_to_owned()?.into(),
    ])
}

pub fn status(metadata: &Metadata) -> Status {
    Status {
        size: metadata.len(),
        times: [
            [metadata.atime(), metadata.atime_nsec()],
            [metadata.mtime(), metadata.mtime_nsec()],
            [metadata.ctime(), metadata.ctime_nsec()],
        ],
        mode: metadata.mode(),
        user: metadata.uid(),
        group: metadata.gid(),
        device: metadata.dev(),
        special_device: metadata.rdev(),
        inode: metadata.ino(),
        links: metadata.nlink(),
        blocks: metadata.blocks(),
    }
}

pub fn set_append(file: &File, appends: bool) -> io::Result<()> {
    let mut flags = rustix::fs::fcntl_getfl(file)?;
    flags.set(OFlags::APPEND, appends);
    Ok(rustix::fs::fcntl_setfl(file, flags)?)
}

/// The process's mask. It can only be read by changing it, so that is done once, and to a mask
/// that gives nothing away meanwhile.
pub fn umask() -> u32 {
    static MASK: OnceLock<Mode> = OnceLock::new();
    let mask = MASK.get_or_init(|| {
        let mask = rustix::process::umask(Mode::RWXG | Mode::RWXO);
        rustix::process::umask(mask);
        mask
    });
    mask.bits() as _
}

pub fn create_with_mode(options: &mut OpenOptions, mode: u32) {
    options.mode(mode);
}

pub fn make_folder(parent: &Dir, name: &OsStr, mode: u32) -> io::Result<()> {
    parent.create_dir_with(name, DirBuilder::new().mode(mode))
}

pub fn make_symbolic_link(parent: &Dir, name: &OsStr, target: &str) -> io::Result<()> {
    parent.symlink(target, name)
}

pub fn set_mode(parent: &Dir, name: &OsStr, mode: u32) -> io::Result<()> {
    parent.set_permissions(name, Permissions::from_mode(mode))
}

/// `wanted` has the bits of `R_OK`, `W_OK` and `X_OK`.
pub fn access(parent: &Dir, name: &OsStr, wanted: u32) -> io::Result<()> {
    let wanted = Access::from_bits_retain(wanted as _);
    Ok(rustix::fs::accessat(parent, name, wanted, AtFlags::empty())?)
}

/// Sets the times of access and modification, or else sets both to the present.
pub fn set_times(parent: &Dir, name: &OsStr, times: Option<[Moment; 2]>) -> io::Result<()> {
    let now = Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW };
    let convert = |[seconds, nanos]: Moment| Timespec { tv_sec: seconds, tv_nsec: nanos as _ };
    let [last_access, last_modification] = times.map_or([now; 2], |times| times.map(convert));
    let times = Timestamps { last_access, last_modification };
    Ok(rustix::fs::utimensat(parent, name, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}
