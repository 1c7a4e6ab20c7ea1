//! The table of descriptors. Each names an open file, whose position and flags it shares with its
//! duplicates.

use super::OpenFlags;
use crate::errno::Errno;
use crate::state::at_most;
use alloc::{string::String, vec::Vec};
use serde::{Deserialize, Serialize};

pub const MAX_DESCRIPTORS: usize = 256;

#[derive(Serialize, Deserialize)]
pub enum Device {
    Input,
    Output,
    Errors,
    Null,
    Scratch(Scratch),
    Zero,
    Random,
    #[cfg(feature = "std")]
    #[serde(skip)]
    Host {
        file: std::fs::File,
        path: String,
    },
}

/// What `tmpfile` makes: a file in the host's memory, which needs no grant.
#[derive(Default, Serialize, Deserialize)]
pub struct Scratch {
    pub bytes: Vec<u8>,
    pub position: u32,
}

#[derive(Serialize, Deserialize)]
pub struct OpenFile {
    pub device: Device,
    pub flags: OpenFlags,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Descriptor {
    /// An index into [`Descriptors::files`].
    pub file: u8,
    /// The guest can set this and read it back, but it has no `exec`.
    pub closes_on_exec: bool,
}

/// Each descriptor names a file that exists, and each file has a descriptor.
#[derive(Serialize, Deserialize)]
pub struct Descriptors {
    #[serde(deserialize_with = "at_most::<MAX_DESCRIPTORS, _, _>")]
    pub numbers: Vec<Option<Descriptor>>,
    #[serde(deserialize_with = "at_most::<MAX_DESCRIPTORS, _, _>")]
    pub files: Vec<Option<OpenFile>>,
}

impl Default for Descriptors {
    fn default() -> Self {
        let mut standard = Descriptors { numbers: Vec::new(), files: Vec::new() };
        standard.install(0, Device::Input, OpenFlags(OpenFlags::READ_ONLY));
        standard.install(1, Device::Output, OpenFlags(OpenFlags::WRITE_ONLY));
        standard.install(2, Device::Errors, OpenFlags(OpenFlags::WRITE_ONLY));
        standard
    }
}

fn first_vacancy<T>(slots: &[Option<T>], lowest: usize) -> Option<usize> {
    (lowest..MAX_DESCRIPTORS).find(|&index| slots.get(index).is_none_or(Option::is_none))
}

fn fill<T>(slots: &mut Vec<Option<T>>, index: usize, value: T) {
    if slots.len() <= index {
        slots.resize_with(index + 1, || None);
    }
    slots[index] = Some(value);
}

impl Descriptors {
    /// The first free number from `lowest`.
    pub fn vacancy(&self, lowest: usize) -> Result<i32, Errno> {
        Ok(first_vacancy(&self.numbers, lowest).ok_or(Errno::EMFILE)? as i32)
    }

    /// Gives a free number to a file that was just opened.
    pub fn install(&mut self, number: i32, device: Device, flags: OpenFlags) {
        let file = first_vacancy(&self.files, 0).expect("files never outnumber descriptors");
        fill(&mut self.files, file, OpenFile { device, flags: flags.lasting() });
        let closes_on_exec = flags.has(OpenFlags::CLOSE_ON_EXEC);
        fill(&mut self.numbers, number as usize, Descriptor { file: file as u8, closes_on_exec });
    }

    /// Makes `copy` another number of what `original` names, and closes what `copy` named before.
    pub fn duplicate(&mut self, original: i32, copy: i32) -> Result<(), Errno> {
        let file = self.descriptor(original)?.file;
        if copy as usize >= MAX_DESCRIPTORS {
            return Err(Errno::EBADF);
        }
        if copy != original {
            if self.descriptor(copy).is_ok() {
                self.close(copy)?;
            }
            fill(&mut self.numbers, copy as usize, Descriptor { file, closes_on_exec: false });
        }
        Ok(())
    }

    pub fn close(&mut self, number: i32) -> Result<(), Errno> {
        let file = self.descriptor(number)?.file;
        self.numbers[number as usize] = None;
        if !self.is_named(file.into()) {
            self.files[usize::from(file)] = None;
        }
        Ok(())
    }

    fn is_named(&self, file: usize) -> bool {
        self.numbers.iter().flatten().any(|descriptor| usize::from(descriptor.file) == file)
    }

    #[inline]
    pub fn descriptor(&mut self, number: i32) -> Result<&mut Descriptor, Errno> {
        self.numbers.get_mut(number as usize).and_then(Option::as_mut).ok_or(Errno::EBADF)
    }

    #[inline]
    pub fn file(&mut self, number: i32) -> Result<&mut OpenFile, Errno> {
        let index = usize::from(self.descriptor(number)?.file);
        self.files.get_mut(index).and_then(Option::as_mut).ok_or(Errno::EBADF)
    }

    /// The path of a file of the host's that is open, if there is one.
    pub fn open_host_file(&self) -> Option<&String> {
        self.files.iter().flatten().find_map(|open| open.device.host_path())
    }

    pub fn host_file_count(&self) -> usize {
        self.files.iter().flatten().filter(|open| open.device.host_path().is_some()).count()
    }

    /// The bytes in all `tmpfile`s together.
    pub fn scratch_size(&self) -> u64 {
        let mut size = 0;
        for open in self.files.iter().flatten() {
            if let Device::Scratch(scratch) = &open.device {
                size += scratch.bytes.len() as u64;
            }
        }
        size
    }

    /// Whether a table from a snapshot is one that a guest could have made.
    pub fn is_valid(&self) -> bool {
        let names_a_file = |descriptor: &Descriptor| {
            self.files.get(usize::from(descriptor.file)).is_some_and(Option::is_some)
        };
        let is_in_order = |(index, slot): (usize, &Option<OpenFile>)| match slot {
            Some(open) => self.is_named(index) && open.flags.0 == open.flags.lasting().0,
            None => true,
        };
        self.numbers.iter().flatten().all(names_a_file)
            && self.files.iter().enumerate().all(is_in_order)
            && self.scratch_size() <= u32::MAX.into()
    }
}
