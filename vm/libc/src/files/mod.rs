//! POSIX's calls on descriptors and paths.
//!
//! `descriptor_calls` and `path_calls` are the host functions. The first work on the table in
//! `descriptors`, through `devices`, which knows what reading and writing mean for each kind of
//! file. The second work on `folders`, where `walk` finds what a path names within the grants.

mod descriptor_calls;
mod descriptors;
mod devices;
mod flags;
#[cfg_attr(not(feature = "std"), path = "no_folders.rs")]
mod folders;
mod path_calls;
mod status;
#[cfg(feature = "std")]
#[cfg_attr(unix, path = "system_unix.rs")]
#[cfg_attr(not(unix), path = "system_other.rs")]
mod system;
#[cfg(feature = "std")]
mod walk;

pub use descriptor_calls::charge_for_gap;
pub use descriptors::{Descriptor, Descriptors, Device, MAX_DESCRIPTORS, OpenFile, Scratch};
pub use flags::{OpenFlags, SEEK_CUR, SEEK_END, SEEK_SET};
pub use folders::Folders;
pub use path_calls::{DEFAULT_MODE, PathSettings, open_again, open_path};
#[cfg(feature = "std")]
pub use system::standard_files;

use crate::table::Table;

/// A call that reaches the operating system costs about as much as this many instructions.
pub const FUEL_PER_SYSTEM_CALL: u64 = 500;
/// Making, removing, renaming or truncating a file writes to the file system's journal.
const FUEL_PER_CHANGE: u64 = 20 * FUEL_PER_SYSTEM_CALL;
const PATH_MAX: usize = 4096;

/// What a new name counts as, against the limit on writing.
#[cfg(feature = "std")]
const BYTES_PER_NAME: u64 = 4096;

/// Takes bytes from what the guest may still write.
#[cfg(feature = "std")]
fn spend(left: &mut Option<u64>, bytes: u64) -> Result<(), crate::errno::Errno> {
    if let Some(left) = left {
        *left = left.checked_sub(bytes).ok_or(crate::errno::Errno::EDQUOT)?;
    }
    Ok(())
}

pub fn list(table: &mut Table) {
    descriptor_calls::list(table);
    path_calls::list(table);
}
