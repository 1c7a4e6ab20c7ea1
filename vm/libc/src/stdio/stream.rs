//! A `FILE`: buffers and flags over a descriptor. The guest's pointer is only its number.

use super::STDOUT;
use crate::Libc;
use crate::errno::Errno;
use crate::files::{Device, OpenFlags};
use crate::guest::{Failure, Fault, Outcome};
use alloc::{collections::VecDeque, vec, vec::Vec};
use serde::{Deserialize, Serialize};

pub const BUFFER_SIZE: usize = 4096;
const MAX_STREAMS: usize = 256;
pub const SEEK_CUR: i32 = 1;
pub const SEEK_END: i32 = 2;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Buffering {
    Full,
    Line,
    None,
}

#[derive(Serialize, Deserialize)]
pub struct Stream {
    pub descriptor: i32,
    flags: OpenFlags,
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
        let (input, output) = Default::default();
        Stream {
            descriptor,
            flags,
            buffering: None,
            input,
            output,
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
pub struct Streams(Vec<Option<Stream>>);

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
    /// file.
    #[inline]
    pub(crate) fn fill(&mut self, file: u64) -> Outcome<&mut VecDeque<u8>> {
        if self.streams.get(file)?.input.is_empty() {
            let result = self.refill(file);
            self.noting(file, result)?;
        }
        Ok(&mut self.streams.get(file)?.input)
    }

    fn refill(&mut self, file: u64) -> Outcome<()> {
        let stream = self.streams.get(file)?;
        stream.orient(-1);
        let Stream { descriptor, flags, at_end, .. } = *stream;
        if !flags.reads() {
            return Err(Errno::EBADF.into());
        }
        if at_end {
            return Ok(());
        }
        self.write_pending(file)?;
        // A prompt must show before the program waits for the answer.
        if self.streams.get(STDOUT).is_ok_and(|stdout| stdout.buffering == Some(Buffering::Line)) {
            self.flush_stream(STDOUT)?;
        }
        let mut buffer = [0; BUFFER_SIZE];
        let count = self.read(descriptor, &mut buffer, true)?;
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
        self.unread(file)?;
        let default =
            || if self.is_terminal(descriptor) { Buffering::Line } else { Buffering::Full };
        let buffering = buffering.unwrap_or_else(default);
        let buffers_itself =
            matches!(self.descriptors.device(descriptor)?, Device::Output | Device::Errors);
        let stream = self.streams.get(file)?;
        stream.buffering = Some(buffering);
        if buffers_itself || stream.output.len() + bytes.len() > BUFFER_SIZE {
            self.write_pending(file)?;
            self.write_through(descriptor, flags, bytes)?;
        } else {
            stream.output.extend_from_slice(bytes);
        }
        match buffering {
            Buffering::Full => Ok(()),
            Buffering::Line if !bytes.contains(&b'\n') => Ok(()),
            Buffering::Line | Buffering::None => self.flush_stream(file),
        }
    }

    fn write_pending(&mut self, file: u64) -> Outcome<()> {
        let stream = self.streams.get(file)?;
        if stream.output.is_empty() {
            return Ok(());
        }
        let (descriptor, flags, pending) =
            (stream.descriptor, stream.flags, core::mem::take(&mut stream.output));
        self.write_through(descriptor, flags, &pending)
    }

    fn write_through(&mut self, descriptor: i32, flags: OpenFlags, bytes: &[u8]) -> Outcome<()> {
        if flags.has(OpenFlags::APPEND) {
            // `fdopen` may have been given a descriptor that does not append. A pipe has no end to
            // go to.
            self.descriptors.seek(descriptor, 0, SEEK_END).ok();
        }
        self.write(descriptor, bytes)
    }

    /// Gives what was read ahead back to the file, if that can seek.
    fn unread(&mut self, file: u64) -> Outcome<()> {
        let Stream { descriptor, input, .. } = self.streams.get(file)?;
        if !input.is_empty()
            && self.descriptors.seek(*descriptor, -(input.len() as i64), SEEK_CUR).is_ok()
        {
            input.clear();
        }
        Ok(())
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
            if self.streams.get(file).is_ok_and(|stream| stream.flags.writes()) {
                first_failure = first_failure.or(self.flush_stream(file).err());
            }
        }
        first_failure.map_or(Ok(()), Err)
    }
}
