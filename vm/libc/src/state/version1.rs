//! The state that the first release saved. These types are frozen: their fields and variants, in
//! this order, are the format.

use super::{at_most, saved};
use crate::errno::Errno;
use crate::files::{self, OpenFlags};
use crate::process::SignalAction;
use crate::{heap, stdio};
use alloc::{collections::VecDeque, vec::Vec};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Saved {
    #[serde(deserialize_with = "at_most::<262_144, _, _>")]
    heap: Vec<(u32, Run)>,
    #[serde(deserialize_with = "at_most::<256, _, _>")]
    descriptors: Vec<Option<Device>>,
    #[serde(deserialize_with = "at_most::<256, _, _>")]
    streams: Vec<Option<Stream>>,
    errno: i32,
    errno_address: Option<u64>,
}

#[derive(Deserialize)]
enum Run {
    Free(u32),
    Large(u32),
    Slab(u8, [u64; 16]),
}

#[derive(Deserialize)]
enum Device {
    Input,
    Output,
    Errors,
    Null,
    Scratch { bytes: Vec<u8>, position: u32 },
}

#[derive(Deserialize)]
struct Stream {
    descriptor: i32,
    flags: i32,
    buffering: Option<Buffering>,
    input: VecDeque<u8>,
    output: Vec<u8>,
    at_end: bool,
    failed: bool,
    orientation: i32,
}

#[derive(Deserialize)]
enum Buffering {
    Full,
    Line,
    None,
}

impl Saved {
    pub fn upgrade(self) -> saved::Saved {
        // Each descriptor had a file of its own, and was open for whatever that could do.
        let mut descriptors = files::Descriptors { numbers: Vec::new(), files: Vec::new() };
        for (number, device) in self.descriptors.into_iter().enumerate() {
            let descriptor = files::Descriptor { file: number as u8, closes_on_exec: false };
            descriptors.numbers.push(device.is_some().then_some(descriptor));
            descriptors.files.push(device.map(Device::upgrade));
        }
        // Appending was the stream's business, and is now the file's.
        for stream in self.streams.iter().flatten() {
            if let Ok(file) = descriptors.file(stream.descriptor) {
                file.flags.0 |= stream.flags & OpenFlags::APPEND;
            }
        }
        let runs = self.heap.into_iter().map(|(page, run)| (page, run.upgrade()));
        let streams = self.streams.into_iter().map(|slot| slot.map(Stream::upgrade));
        saved::Saved {
            heap: heap::SavedHeap(runs.collect()),
            descriptors,
            streams: stdio::Streams(streams.collect()),
            errno: Errno(self.errno),
            errno_address: self.errno_address,
            path_settings: files::PathSettings::default(),
            broken_pipe: SignalAction::Default,
        }
    }
}

impl Run {
    fn upgrade(self) -> heap::SavedRun {
        match self {
            Run::Free(count) => heap::SavedRun::Free(count),
            Run::Large(count) => heap::SavedRun::Large(count),
            Run::Slab(class, free) => heap::SavedRun::Slab(class, free),
        }
    }
}

impl Device {
    fn upgrade(self) -> files::OpenFile {
        let (device, access) = match self {
            Device::Input => (files::Device::Input, OpenFlags::READ_ONLY),
            Device::Output => (files::Device::Output, OpenFlags::WRITE_ONLY),
            Device::Errors => (files::Device::Errors, OpenFlags::WRITE_ONLY),
            Device::Null => (files::Device::Null, OpenFlags::READ_WRITE),
            Device::Scratch { bytes, position } => {
                (files::Device::Scratch(files::Scratch { bytes, position }), OpenFlags::READ_WRITE)
            }
        };
        files::OpenFile { device, flags: OpenFlags(access) }
    }
}

impl Stream {
    fn upgrade(self) -> stdio::Stream {
        let Stream { descriptor, flags, buffering, input, output, at_end, failed, orientation } =
            self;
        let flags = OpenFlags(flags);
        let buffering = buffering.map(|buffering| match buffering {
            Buffering::Full => stdio::Buffering::Full,
            Buffering::Line => stdio::Buffering::Line,
            Buffering::None => stdio::Buffering::None,
        });
        stdio::Stream { descriptor, flags, buffering, input, output, at_end, failed, orientation }
    }
}
