//! Stands in for `folders.rs` without the `std` feature. No folder can be granted then, so every
//! path is refused.

use super::path_calls::{Change, Entry, NewMode};
use super::status::Status;
use super::{Device, OpenFlags};
use crate::errno::Errno;
use alloc::string::String;

#[derive(Default)]
pub struct Folders {
    pub(super) fuel_owed: u64,
}

impl Folders {
    pub(super) fn host_umask() -> u32 {
        0o022
    }

    pub(super) fn open(&mut self, _: &str, _: OpenFlags, _: NewMode) -> Result<Device, Errno> {
        Err(Errno::EACCES)
    }

    pub(super) fn status(&mut self, _: &str, _: bool) -> Result<Status, Errno> {
        Err(Errno::EACCES)
    }

    pub(super) fn real_path(&mut self, _: &str) -> Result<String, Errno> {
        Err(Errno::EACCES)
    }

    pub(super) fn link_target(&mut self, _: &str) -> Result<String, Errno> {
        Err(Errno::EACCES)
    }

    pub(super) fn access(&mut self, _: &str, _: u32) -> Result<(), Errno> {
        Err(Errno::EACCES)
    }

    pub(super) fn list(
        &mut self,
        _: &str,
        _: impl FnMut(Entry<'_>) -> Result<(), Errno>,
    ) -> Result<(), Errno> {
        Err(Errno::EACCES)
    }

    pub(super) fn change(&mut self, _: &str, _: Change<'_>) -> Result<(), Errno> {
        Err(Errno::EACCES)
    }
}
