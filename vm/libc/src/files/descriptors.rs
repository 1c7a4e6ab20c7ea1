//! The guest's file descriptors, and what reading and writing mean for each kind.

use super::Status;
use crate::Libc;
use crate::errno::Errno;
use crate::guest::Outcome;
use alloc::{vec, vec::Vec};
use serde::{Deserialize, Serialize};
#[cfg(feature = "std")]
use std::io::{Read, Seek, SeekFrom, Write};

const MAX_DESCRIPTORS: usize = 256;
/// The status of a process that SIGPIPE has ended.
const BROKEN_PIPE_STATUS: i32 = 141;

/// The flags of `open`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct OpenFlags(pub i32);

impl OpenFlags {
    pub const READ_ONLY: i32 = 0;
    pub const WRITE_ONLY: i32 = 1;
    pub const READ_WRITE: i32 = 2;
    pub const CREATE: i32 = 0o100;
    pub const EXCLUSIVE: i32 = 0o200;
    pub const TRUNCATE: i32 = 0o1000;
    pub const APPEND: i32 = 0o2000;

    pub fn has(self, flag: i32) -> bool {
        self.0 & flag != 0
    }

    pub fn reads(self) -> bool {
        self.0 & 3 != Self::WRITE_ONLY
    }

    pub fn writes(self) -> bool {
        self.0 & 3 != Self::READ_ONLY
    }
}

#[derive(Serialize, Deserialize)]
pub enum Device {
    Input,
    Output,
    Errors,
    Null,
    /// What `tmpfile` makes: a file in the host's memory, which needs no grant.
    Scratch {
        bytes: Vec<u8>,
        position: u32,
    },
    #[cfg(feature = "std")]
    #[serde(skip)]
    Host {
        file: cap_std::fs::File,
        path: std::path::PathBuf,
        flags: OpenFlags,
    },
}

impl Device {
    /// Whether it was opened for the reading and writing that `wanted` asks for. Only the host's
    /// files keep track.
    pub fn allows(&self, wanted: OpenFlags) -> bool {
        let opened = match self {
            #[cfg(feature = "std")]
            Device::Host { flags, .. } => *flags,
            _ => OpenFlags(OpenFlags::READ_WRITE),
        };
        (opened.reads() || !wanted.reads()) && (opened.writes() || !wanted.writes())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Descriptors(Vec<Option<Device>>);

impl Default for Descriptors {
    fn default() -> Self {
        Descriptors(vec![Some(Device::Input), Some(Device::Output), Some(Device::Errors)])
    }
}

impl Descriptors {
    /// Gives the lowest free number to the device that `open` makes.
    pub fn add(&mut self, open: impl FnOnce() -> Result<Device, Errno>) -> Result<i32, Errno> {
        let number = self.0.iter().position(Option::is_none).unwrap_or(self.0.len());
        let device = if number < MAX_DESCRIPTORS { open()? } else { return Err(Errno::EMFILE) };
        self.0.resize_with(self.0.len().max(number + 1), || None);
        self.0[number] = Some(device);
        Ok(number as i32)
    }

    pub fn device(&mut self, descriptor: i32) -> Result<&mut Device, Errno> {
        self.0.get_mut(descriptor as usize).and_then(Option::as_mut).ok_or(Errno::EBADF)
    }

    pub fn close(&mut self, descriptor: i32) -> Result<(), Errno> {
        self.0.get_mut(descriptor as usize).and_then(Option::take).map(drop).ok_or(Errno::EBADF)
    }

    /// The path of a file of the host's that is open, if there is one.
    pub fn open_host_file(&self) -> Option<alloc::string::String> {
        self.0.iter().flatten().find_map(|device| match device {
            #[cfg(feature = "std")]
            Device::Host { path, .. } => Some(path.to_string_lossy().into_owned()),
            _ => None,
        })
    }

    pub fn seek(&mut self, descriptor: i32, offset: i64, whence: i32) -> Result<u64, Errno> {
        match self.device(descriptor)? {
            Device::Input | Device::Output | Device::Errors => Err(Errno::ESPIPE),
            Device::Null => Ok(0),
            Device::Scratch { bytes, position } => {
                let base =
                    [0, (*position).into(), bytes.len() as i64].get(whence as usize).copied();
                *position = base
                    .and_then(|base| base.checked_add(offset)?.try_into().ok())
                    .ok_or(Errno::EINVAL)?;
                Ok((*position).into())
            }
            #[cfg(feature = "std")]
            Device::Host { file, .. } => Ok(file.seek(match whence {
                0 if offset >= 0 => SeekFrom::Start(offset as u64),
                1 => SeekFrom::Current(offset),
                2 => SeekFrom::End(offset),
                _ => return Err(Errno::EINVAL),
            })?),
        }
    }

    pub fn sync(&mut self, descriptor: i32) -> Result<(), Errno> {
        match self.device(descriptor)? {
            #[cfg(feature = "std")]
            Device::Host { file, .. } => Ok(file.sync_all()?),
            _ => Ok(()),
        }
    }

    /// The zeros that the host would have to store for the next write, because that lies past the
    /// end of a `tmpfile`.
    pub fn gap(&mut self, descriptor: i32) -> u64 {
        match self.device(descriptor) {
            Ok(Device::Scratch { bytes, position }) => {
                u64::from(*position).saturating_sub(bytes.len() as u64)
            }
            _ => 0,
        }
    }

    fn scratch_size(&self) -> u64 {
        let size = |device: &Device| {
            if let Device::Scratch { bytes, .. } = device { bytes.len() as u64 } else { 0 }
        };
        self.0.iter().flatten().map(size).sum()
    }
}

/// A guest cannot ignore SIGPIPE, and one that never checks its writes would otherwise run for
/// ever.
fn stop_on_broken_pipe(result: Result<(), Errno>) -> Outcome<()> {
    if result == Err(Errno::EPIPE) {
        Err(svm::Error::Exit(BROKEN_PIPE_STATUS).into())
    } else {
        Ok(result?)
    }
}

impl Libc {
    pub(crate) fn read(
        &mut self,
        descriptor: i32,
        buffer: &mut [u8],
        reads_ahead: bool,
    ) -> Result<usize, Errno> {
        match self.descriptors.device(descriptor)? {
            Device::Input => self.grants.input.read(buffer, reads_ahead),
            Device::Output | Device::Errors => Err(Errno::EBADF),
            Device::Null => Ok(0),
            Device::Scratch { bytes, position } => {
                let rest = bytes.get(*position as usize..).unwrap_or_default();
                let count = rest.len().min(buffer.len());
                buffer[..count].copy_from_slice(&rest[..count]);
                *position += count as u32;
                Ok(count)
            }
            #[cfg(feature = "std")]
            Device::Host { file, flags, .. } => {
                if flags.reads() {
                    Ok(file.read(buffer)?)
                } else {
                    Err(Errno::EBADF)
                }
            }
        }
    }

    /// Writes all of `data`. A standard stream may hold it until it is flushed.
    pub(crate) fn write(&mut self, descriptor: i32, data: &[u8]) -> Outcome<()> {
        let limit = self.grants.buffer_limit;
        match self.descriptors.device(descriptor)? {
            Device::Input => Err(Errno::EBADF.into()),
            Device::Output => stop_on_broken_pipe(self.grants.outputs[0].write(data, limit)),
            Device::Errors => stop_on_broken_pipe(self.grants.outputs[1].write(data, limit)),
            Device::Null => Ok(()),
            Device::Scratch { bytes, position } => {
                let (start, end) = (*position as usize, u64::from(*position) + data.len() as u64);
                if end > bytes.len() as u64 {
                    self.set_size(descriptor, end)?;
                }
                if let Device::Scratch { bytes, position } = self.descriptors.device(descriptor)? {
                    bytes[start..end as usize].copy_from_slice(data);
                    *position = end as u32;
                }
                Ok(())
            }
            #[cfg(feature = "std")]
            Device::Host { file, flags, .. } => Ok(if flags.writes() {
                file.write_all(data).map_err(Errno::from)
            } else {
                Err(Errno::EBADF)
            }?),
        }
    }

    pub(crate) fn flush_descriptor(&mut self, descriptor: i32) -> Outcome<()> {
        match self.descriptors.device(descriptor)? {
            Device::Output => stop_on_broken_pipe(self.grants.outputs[0].flush()),
            Device::Errors => stop_on_broken_pipe(self.grants.outputs[1].flush()),
            _ => Ok(()),
        }
    }

    pub(crate) fn set_size(&mut self, descriptor: i32, size: u64) -> Result<(), Errno> {
        let room = self
            .grants
            .buffer_limit
            .min(u32::MAX.into())
            .saturating_sub(self.descriptors.scratch_size());
        match self.descriptors.device(descriptor)? {
            Device::Scratch { bytes, .. } if size > bytes.len() as u64 + room => {
                return Err(Errno::ENOSPC);
            }
            Device::Scratch { bytes, .. } => {
                bytes.resize(size as usize, 0);
                bytes.shrink_to(2 * bytes.len());
            }
            #[cfg(feature = "std")]
            Device::Host { file, .. } => file.set_len(size)?,
            _ => return Err(Errno::EINVAL),
        }
        Ok(())
    }

    pub(crate) fn is_terminal(&mut self, descriptor: i32) -> bool {
        match self.descriptors.device(descriptor) {
            Ok(Device::Input) => self.grants.terminals[0],
            Ok(Device::Output) => self.grants.terminals[1],
            Ok(Device::Errors) => self.grants.terminals[2],
            _ => false,
        }
    }

    pub(crate) fn status(&mut self, descriptor: i32) -> Result<Status, Errno> {
        let is_terminal = self.is_terminal(descriptor);
        Ok(match self.descriptors.device(descriptor)? {
            Device::Scratch { bytes, .. } => {
                Status { size: bytes.len() as u64, ..Status::of_mode(Status::FILE) }
            }
            #[cfg(feature = "std")]
            Device::Host { file, .. } => file.metadata()?.into(),
            Device::Null => Status::of_mode(Status::DEVICE),
            _ => Status::of_mode(if is_terminal { Status::DEVICE } else { Status::PIPE }),
        })
    }
}
