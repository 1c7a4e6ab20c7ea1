//! What reading, writing, seeking and the rest mean for each kind of open file.

use super::status::Status;
use super::{Device, OpenFlags, SEEK_CUR, SEEK_END, SEEK_SET, Scratch};
use crate::Libc;
use crate::errno::Errno;
use crate::guest::{Fault, Outcome};
use crate::process::SignalAction;
#[cfg(feature = "std")]
use {
    super::{FUEL_PER_CHANGE, spend, system},
    std::fs::File,
    std::io::{Read, Seek, SeekFrom, Write},
};

/// The status of a process that SIGPIPE has ended.
const BROKEN_PIPE_STATUS: i32 = 141;

impl Scratch {
    fn read(&mut self, buffer: &mut [u8]) -> usize {
        let rest = self.bytes.get(self.position as usize..).unwrap_or_default();
        let count = rest.len().min(buffer.len());
        buffer[..count].copy_from_slice(&rest[..count]);
        self.position += count as u32;
        count
    }

    fn seek(&mut self, offset: i64, whence: i32) -> Result<u64, Errno> {
        let origin = match whence {
            SEEK_SET => 0,
            SEEK_CUR => self.position.into(),
            _ => self.bytes.len() as i64,
        };
        self.position = origin.saturating_add(offset).try_into().map_err(|_| Errno::EINVAL)?;
        Ok(self.position.into())
    }
}

impl Device {
    /// The path by which a file of the host's was opened.
    pub fn host_path(&self) -> Option<&alloc::string::String> {
        match self {
            #[cfg(feature = "std")]
            Device::Host { path, .. } => Some(path),
            _ => None,
        }
    }

    /// Which of the three standard streams this is, if any.
    pub fn standard_index(&self) -> Option<usize> {
        match self {
            Device::Input => Some(0),
            Device::Output => Some(1),
            Device::Errors => Some(2),
            _ => None,
        }
    }
}

impl Libc {
    /// The host's file behind a descriptor: one in a granted folder, or an inherited one.
    #[cfg(feature = "std")]
    pub(super) fn host_file(&mut self, descriptor: i32) -> Result<Option<&File>, Errno> {
        let device = &self.descriptors.file(descriptor)?.device;
        if let Device::Host { file, .. } = device {
            return Ok(Some(file));
        }
        Ok(device.standard_index().and_then(|index| self.grants.standard_files[index].as_deref()))
    }

    /// `reads_ahead` says that the guest has not asked for all that the buffer holds.
    pub(crate) fn read(
        &mut self,
        descriptor: i32,
        buffer: &mut [u8],
        reads_ahead: bool,
    ) -> Outcome<usize> {
        let open = self.descriptors.file(descriptor)?;
        match &mut open.device {
            _ if !open.flags.reads() => Err(Errno::EBADF.into()),
            Device::Output | Device::Errors => Err(Errno::EBADF.into()),
            Device::Input if buffer.is_empty() => Ok(0),
            Device::Input => self.read_input(buffer, reads_ahead),
            Device::Null => Ok(0),
            Device::Zero => {
                buffer.fill(0);
                Ok(buffer.len())
            }
            Device::Random => Ok(self.fill_randomly(buffer).map(|()| buffer.len())?),
            Device::Scratch(scratch) => Ok(scratch.read(buffer)),
            #[cfg(feature = "std")]
            Device::Host { file, .. } => Ok(file.read(buffer).map_err(Errno::from)?),
        }
    }

    /// Writes all of `data`. A standard stream may hold it until it is flushed.
    pub(crate) fn write(&mut self, descriptor: i32, data: &[u8]) -> Outcome<()> {
        let open = self.descriptors.file(descriptor)?;
        let result = match &mut open.device {
            _ if !open.flags.writes() => Err(Errno::EBADF),
            Device::Input => Err(Errno::EBADF),
            _ if data.is_empty() => Ok(()),
            Device::Output => return self.write_output(0, data),
            Device::Errors => return self.write_output(1, data),
            Device::Null | Device::Zero | Device::Random => Ok(()),
            Device::Scratch(scratch) => {
                let appends = open.flags.has(OpenFlags::APPEND);
                let size = scratch.bytes.len();
                let start = if appends { size } else { scratch.position as usize };
                self.write_scratch(descriptor, start, size, data)
            }
            #[cfg(feature = "std")]
            Device::Host { file, .. } => {
                spend(&mut self.grants.folders.writing_left, data.len() as u64)
                    .and_then(|()| Ok(file.write_all(data)?))
            }
        };
        self.minding_broken_pipe(result)
    }

    #[inline]
    fn write_output(&mut self, index: usize, data: &[u8]) -> Outcome<()> {
        let allowed = self.grants.output_left.min(data.len() as u64);
        self.grants.output_left -= allowed;
        let result =
            self.grants.outputs[index].write(&data[..allowed as usize], self.grants.buffer_limit);
        if allowed < data.len() as u64 {
            return Err(Fault::OutputLimit.into());
        }
        self.minding_broken_pipe(result)
    }

    /// Opens a copy of one of the files that the host holds in memory.
    pub(super) fn copy_of_file(&mut self, name: &str) -> Result<Device, Errno> {
        let contents = &self.grants.files[name];
        let limit = self.grants.buffer_limit.min(u32::MAX.into());
        if self.descriptors.scratch_size() + contents.len() as u64 > limit {
            return Err(Errno::ENOSPC);
        }
        self.fuel_owed += contents.len() as u64 / 16;
        Ok(Device::Scratch(Scratch { bytes: contents.clone(), position: 0 }))
    }

    fn write_scratch(
        &mut self,
        descriptor: i32,
        start: usize,
        old_size: usize,
        data: &[u8],
    ) -> Result<(), Errno> {
        let end = start as u64 + data.len() as u64;
        if end > old_size as u64 {
            self.resize_scratch(descriptor, end)?;
        }
        if let Device::Scratch(scratch) = &mut self.descriptors.file(descriptor)?.device {
            scratch.bytes[start..end as usize].copy_from_slice(data);
            scratch.position = end as u32;
        }
        Ok(())
    }

    fn resize_scratch(&mut self, descriptor: i32, size: u64) -> Result<(), Errno> {
        let limit = self.grants.buffer_limit.min(u32::MAX.into());
        let room = limit.saturating_sub(self.descriptors.scratch_size());
        let Device::Scratch(Scratch { bytes, .. }) = &mut self.descriptors.file(descriptor)?.device
        else {
            return Err(Errno::EINVAL);
        };
        if size > bytes.len() as u64 + room {
            return Err(Errno::ENOSPC);
        }
        let shrinks = size < bytes.len() as u64;
        bytes.resize(size as usize, 0);
        if shrinks {
            // What is cut off no longer counts against the limit, so the host must not keep it.
            bytes.shrink_to_fit();
        }
        Ok(())
    }

    pub(crate) fn flush_descriptor(&mut self, descriptor: i32) -> Outcome<()> {
        let result = match self.descriptors.file(descriptor)?.device {
            Device::Output => self.grants.outputs[0].flush(),
            Device::Errors => self.grants.outputs[1].flush(),
            _ => Ok(()),
        };
        self.minding_broken_pipe(result)
    }

    /// Ends the guest as SIGPIPE would, since one that never checks its writes would otherwise run
    /// for ever.
    #[inline]
    fn minding_broken_pipe(&mut self, result: Result<(), Errno>) -> Outcome<()> {
        if result == Err(Errno::EPIPE) {
            match self.broken_pipe {
                SignalAction::Default => return Err(svm::Error::Exit(BROKEN_PIPE_STATUS).into()),
                SignalAction::Ignore => {}
                SignalAction::Handle => {
                    self.note(b"a write to a closed pipe does not call the handler of SIGPIPE");
                }
            }
        }
        Ok(result?)
    }

    pub(crate) fn seek(&mut self, descriptor: i32, offset: i64, whence: i32) -> Outcome<u64> {
        self.flush_descriptor(descriptor)?;
        if !matches!(whence, SEEK_SET | SEEK_CUR | SEEK_END) {
            return Err(Errno::EINVAL.into());
        }
        #[cfg(feature = "std")]
        if let Some(mut file) = self.host_file(descriptor)? {
            let target = match whence {
                SEEK_SET => SeekFrom::Start(offset.try_into().map_err(|_| Errno::EINVAL)?),
                SEEK_CUR => SeekFrom::Current(offset),
                _ => SeekFrom::End(offset),
            };
            return Ok(file.seek(target).map_err(Errno::from)?);
        }
        match &mut self.descriptors.file(descriptor)?.device {
            Device::Null | Device::Zero | Device::Random => Ok(0),
            Device::Scratch(scratch) => Ok(scratch.seek(offset, whence)?),
            _ => Err(Errno::ESPIPE.into()),
        }
    }

    pub(crate) fn set_size(&mut self, descriptor: i32, size: u64) -> Outcome<()> {
        if !self.descriptors.file(descriptor)?.flags.writes() {
            return Err(Errno::EINVAL.into());
        }
        self.flush_descriptor(descriptor)?;
        #[cfg(feature = "std")]
        if let Some(file) = self.host_file(descriptor)? {
            let growth = size.saturating_sub(file.metadata().map_err(Errno::from)?.len());
            spend(&mut self.grants.folders.writing_left, growth)?;
        }
        #[cfg(feature = "std")]
        if let Some(file) = self.host_file(descriptor)? {
            let result = file.set_len(size);
            self.fuel_owed += FUEL_PER_CHANGE;
            return Ok(result.map_err(Errno::from)?);
        }
        Ok(self.resize_scratch(descriptor, size)?)
    }

    pub(crate) fn set_append(&mut self, descriptor: i32, appends: bool) -> Result<(), Errno> {
        #[cfg(feature = "std")]
        if let Some(file) = self.host_file(descriptor)? {
            system::set_append(file, appends)?;
        }
        let flags = &mut self.descriptors.file(descriptor)?.flags;
        flags.0 &= !OpenFlags::APPEND;
        if appends {
            flags.0 |= OpenFlags::APPEND;
        }
        Ok(())
    }

    pub(super) fn sync(&mut self, descriptor: i32) -> Outcome<()> {
        self.flush_descriptor(descriptor)?;
        #[cfg(feature = "std")]
        if let Some(file) = self.host_file(descriptor)? {
            file.sync_all().map_err(Errno::from)?;
        }
        Ok(())
    }

    pub(crate) fn is_terminal(&mut self, descriptor: i32) -> bool {
        let Ok(open) = self.descriptors.file(descriptor) else { return false };
        open.device.standard_index().is_some_and(|index| self.grants.terminals[index])
    }

    pub(super) fn status(&mut self, descriptor: i32) -> Outcome<Status> {
        self.flush_descriptor(descriptor)?;
        #[cfg(feature = "std")]
        if let Some(file) = self.host_file(descriptor)? {
            let metadata = cap_std::fs::Metadata::from_file(file).map_err(Errno::from)?;
            return Ok(system::status(&metadata));
        }
        let index = self.descriptors.descriptor(descriptor)?.file;
        let device = &self.descriptors.file(descriptor)?.device;
        if let Device::Scratch(scratch) = device {
            return Ok(Status::of_scratch(index, scratch.bytes.len() as u64));
        }
        let standard_index = device.standard_index();
        Ok(self.device_status(standard_index))
    }

    /// The status of a standard stream, or else of a device such as `/dev/null`.
    pub(super) fn device_status(&self, standard_index: Option<usize>) -> Status {
        let Some(index) = standard_index else { return Status::of_null() };
        #[cfg(feature = "std")]
        if let Some(file) = &self.grants.standard_files[index]
            && let Ok(metadata) = cap_std::fs::Metadata::from_file(file)
        {
            return system::status(&metadata);
        }
        Status::of_stream(index, self.grants.terminals[index])
    }
}
