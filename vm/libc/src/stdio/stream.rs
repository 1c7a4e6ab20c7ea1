//! A `FILE`: buffers and flags over a descriptor. The guest's pointer is only its number.

use super::STDOUT;
use crate::Libc;
use crate::errno::Errno;
use crate::files::{Device, FUEL_PER_SYSTEM_CALL, OpenFlags, SEEK_CUR};
use crate::guest::{Failure, Fault, Outcome};
use crate::state::at_most;
use alloc::{collections::VecDeque, vec, vec::Vec};
use serde::{Deserialize, Serialize};

pub const BUFFER_SIZE: usize = 4096;
const MAX_STREAMS: usize = 256;
/// `ungetc` fails once a stream holds this much input.
pub const MAX_PUSHED_BACK: usize = 2 * BUFFER_SIZE;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Buffering {
    Full,
    Line,
    None,
}

#[derive(Serialize, Deserialize)]
pub struct Stream {
    pub descriptor: i32,
    pub flags: OpenFlags,
    /// Decided at the first write, unless the guest chose.
    pub buffering: Option<Buffering>,
    /// What was read ahead or pushed back.
    pub input: VecDeque<u8>,
    /// What is yet to be written. The standard outputs do their own buffering, so that a snapshot
    /// never holds text that the first instance prints too.
    pub output: Vec<u8>,
    pub at_end: bool,
    pub failed: bool,
    /// As `fwide` gives it.
    pub orientation: i32,
}

impl Stream {
    pub fn new(descriptor: i32, flags: OpenFlags) -> Stream {
        Stream {
            descriptor,
            flags,
            buffering: None,
            input: VecDeque::new(),
            output: Vec::new(),
            at_end: false,
            failed: false,
            orientation: 0,
        }
    }

    pub fn orient(&mut self, orientation: i32) {
        if self.orientation == 0 {
            self.orientation = orientation.signum();
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Streams(
    #[serde(deserialize_with = "at_most::<MAX_STREAMS, _, _>")] pub Vec<Option<Stream>>,
);

impl Default for Streams {
    fn default() -> Self {
        let standard = |descriptor, flags| Stream::new(descriptor, OpenFlags(flags));
        let errors =
            Stream { buffering: Some(Buffering::None), ..standard(2, OpenFlags::WRITE_ONLY) };
        Streams(vec![
            Some(standard(0, OpenFlags::READ_ONLY)),
            Some(standard(1, OpenFlags::WRITE_ONLY)),
            Some(errors),
        ])
    }
}

impl Streams {
    /// Whether streams from a snapshot are ones that a guest could have made. A stream may name any
    /// descriptor, since the guest can close that behind its back.
    pub fn is_valid(&self) -> bool {
        let is_valid = |stream: &Stream| {
            stream.input.len() < MAX_PUSHED_BACK + char::MAX.len_utf8()
                && stream.output.len() <= BUFFER_SIZE
                && (stream.output.is_empty() || stream.flags.writes())
                && stream.flags.0 & !OpenFlags::KNOWN == 0
                && (-1..=1).contains(&stream.orientation)
        };
        self.0.len() >= 3 && self.0.iter().flatten().all(is_valid)
    }

    /// A pointer that is not in use. Those of the standard streams are never given out again.
    pub fn vacancy(&mut self) -> Result<u64, Errno> {
        let index = (3..MAX_STREAMS)
            .find(|&index| self.0.get(index).is_none_or(Option::is_none))
            .ok_or(Errno::EMFILE)?;
        self.0.resize_with(self.0.len().max(index + 1), || None);
        Ok(index as u64 + 1)
    }

    #[inline]
    pub fn slot(&mut self, file: u64) -> Result<&mut Option<Stream>, Fault> {
        let index = usize::try_from(file.wrapping_sub(1)).ok();
        index.and_then(|index| self.0.get_mut(index)).ok_or(Fault::InvalidStream(file))
    }

    #[inline]
    pub fn get(&mut self, file: u64) -> Result<&mut Stream, Fault> {
        self.slot(file)?.as_mut().ok_or(Fault::InvalidStream(file))
    }
}

impl Libc {
    /// Sets the stream's error indicator if `result` is a failure.
    fn noting<T>(&mut self, file: u64, result: Outcome<T>) -> Outcome<T> {
        self.streams.get(file)?.failed |= result.is_err();
        result
    }

    /// The input that is ready, after reading more if there was none. It is empty at the end of the
    /// file. An unbuffered stream reads no more than the `wanted` bytes.
    #[inline]
    pub(crate) fn fill(&mut self, file: u64, wanted: u64) -> Outcome<&mut VecDeque<u8>> {
        if self.streams.get(file)?.input.is_empty() {
            let result = self.refill(file, wanted);
            self.noting(file, result)?;
        }
        Ok(&mut self.streams.get(file)?.input)
    }

    fn refill(&mut self, file: u64, wanted: u64) -> Outcome<()> {
        let stream = self.streams.get(file)?;
        stream.orient(-1);
        let Stream { descriptor, flags, at_end, buffering, .. } = *stream;
        if !flags.reads() {
            return Err(Errno::EBADF.into());
        }
        if at_end {
            return Ok(());
        }
        if !stream.output.is_empty() {
            self.fuel_owed += FUEL_PER_SYSTEM_CALL;
            self.write_pending(file)?;
        }
        // A prompt must show before the program waits for the answer.
        if self.streams.get(STDOUT).is_ok_and(|stdout| stdout.buffering == Some(Buffering::Line)) {
            self.flush_stream(STDOUT)?;
        }
        let reads_ahead = buffering != Some(Buffering::None);
        let size = if reads_ahead { BUFFER_SIZE } else { wanted.min(BUFFER_SIZE as u64) as usize };
        let mut buffer = [0; BUFFER_SIZE];
        let count = self.read(descriptor, &mut buffer[..size], reads_ahead);
        // A read that fills the buffer is paid for by the calls that empty it. Charging for it here
        // would make the fuel depend on the pieces in which a pipe delivers.
        if !reads_ahead || !matches!(count, Ok(1..)) {
            self.fuel_owed += FUEL_PER_SYSTEM_CALL;
        }
        let count = count?;
        let stream = self.streams.get(file)?;
        stream.input.extend(&buffer[..count]);
        stream.at_end = count == 0;
        Ok(())
    }

    pub(crate) fn put(&mut self, file: u64, bytes: &[u8]) -> Outcome<()> {
        let result = self.put_unnoted(file, bytes);
        self.noting(file, result)
    }

    fn put_unnoted(&mut self, file: u64, bytes: &[u8]) -> Outcome<()> {
        let stream = self.streams.get(file)?;
        stream.orient(-1);
        let Stream { descriptor, flags, buffering, .. } = *stream;
        if !flags.writes() {
            return Err(Errno::EBADF.into());
        }
        if !stream.input.is_empty() {
            self.fuel_owed += FUEL_PER_SYSTEM_CALL;
            self.unread(file)?;
        }
        let default =
            || if self.is_terminal(descriptor) { Buffering::Line } else { Buffering::Full };
        let buffering = buffering.unwrap_or_else(default);
        let buffers_itself =
            matches!(self.descriptors.file(descriptor)?.device, Device::Output | Device::Errors);
        let stream = self.streams.get(file)?;
        stream.buffering = Some(buffering);
        if buffers_itself || stream.output.len() + bytes.len() > BUFFER_SIZE {
            self.write_pending(file)?;
            self.write(descriptor, bytes)?;
        } else {
            stream.output.extend_from_slice(bytes);
        }
        match buffering {
            Buffering::Full => Ok(()),
            Buffering::Line if !bytes.contains(&b'\n') => Ok(()),
            Buffering::Line | Buffering::None => {
                self.fuel_owed += FUEL_PER_SYSTEM_CALL;
                self.flush_stream(file)
            }
        }
    }

    fn write_pending(&mut self, file: u64) -> Outcome<()> {
        let stream = self.streams.get(file)?;
        if stream.output.is_empty() {
            return Ok(());
        }
        let (descriptor, pending) = (stream.descriptor, core::mem::take(&mut stream.output));
        self.write(descriptor, &pending)
    }

    /// Gives what was read ahead back to the file, if that can seek.
    fn unread(&mut self, file: u64) -> Result<(), Fault> {
        let stream = self.streams.get(file)?;
        let (descriptor, ahead) = (stream.descriptor, stream.input.len() as i64);
        if ahead > 0 && self.seek(descriptor, -ahead, SEEK_CUR).is_ok() {
            self.streams.get(file)?.input.clear();
        }
        Ok(())
    }

    /// Leaves each file where the guest stopped reading it, for the program that reads it next.
    pub(crate) fn unread_streams(&mut self) {
        for file in 1..=self.streams.0.len() as u64 {
            // This only fails for a stream that is not open.
            _ = self.unread(file);
        }
    }

    pub(crate) fn flush_stream(&mut self, file: u64) -> Outcome<()> {
        let descriptor = self.streams.get(file)?.descriptor;
        self.unread(file)?;
        let result = self.write_pending(file).and_then(|()| self.flush_descriptor(descriptor));
        self.noting(file, result)
    }

    /// Flushes every stream that writes, and gives the first failure.
    pub(crate) fn flush_streams(&mut self) -> Outcome<()> {
        let mut first_failure: Option<Failure> = None;
        for file in 1..=self.streams.0.len() as u64 {
            let Ok(stream) = self.streams.get(file) else { continue };
            if !stream.flags.writes() {
                continue;
            }
            if !stream.output.is_empty() || !stream.input.is_empty() {
                self.fuel_owed += FUEL_PER_SYSTEM_CALL;
            }
            if let Err(failure) = self.flush_stream(file) {
                first_failure.get_or_insert(failure);
            }
        }
        // A standard output may still hold text after the guest has closed or replaced it.
        for output in &mut self.grants.outputs {
            if let Err(error) = output.flush() {
                first_failure.get_or_insert(error.into());
            }
        }
        first_failure.map_or(Ok(()), Err)
    }
}
