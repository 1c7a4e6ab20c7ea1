//! What lies behind the guest's standard input, output and error.

use crate::Libc;
use crate::errno::Errno;
use crate::guest::Outcome;
use alloc::{collections::VecDeque, vec::Vec};
#[cfg(feature = "std")]
use {crate::deadline::BackgroundInput, alloc::boxed::Box, std::io};

/// Where standard input comes from.
pub enum Input {
    Bytes(VecDeque<u8>),
    #[cfg(feature = "std")]
    Reader(Box<dyn io::Read + Send>),
    #[cfg(feature = "std")]
    Inherited,
    #[cfg(feature = "std")]
    Background(BackgroundInput),
}

/// Where standard output or standard error goes.
#[derive(Default)]
pub enum Output {
    #[default]
    Dropped,
    Captured(Vec<u8>),
    #[cfg(feature = "std")]
    Writer(Box<dyn io::Write + Send>),
}

impl Libc {
    pub(crate) fn read_input(&mut self, buffer: &mut [u8], reads_ahead: bool) -> Outcome<usize> {
        let input = &mut self.grants.input;
        #[cfg(feature = "std")]
        {
            if self.deadline.is_some() && matches!(input, Input::Reader(_) | Input::Inherited) {
                let blocking = core::mem::replace(input, Input::Bytes(VecDeque::new()));
                *input = Input::Background(BackgroundInput::new(blocking)?);
            }
            if let Input::Background(input) = input {
                return input.read(buffer, reads_ahead, self.deadline);
            }
        }
        Ok(input.read_at_once(buffer, reads_ahead)?)
    }
}

impl Input {
    /// To read ahead, it takes no more than a line of the host's own input, and leaves the rest to
    /// the host.
    #[cfg_attr(
        not(feature = "std"),
        expect(unused_variables, reason = "there is no input to inherit")
    )]
    pub fn read_at_once(&mut self, buffer: &mut [u8], reads_ahead: bool) -> Result<usize, Errno> {
        match self {
            Input::Bytes(bytes) => {
                let count = bytes.len().min(buffer.len());
                for (place, byte) in buffer.iter_mut().zip(bytes.drain(..count)) {
                    *place = byte;
                }
                Ok(count)
            }
            #[cfg(feature = "std")]
            Input::Reader(reader) => Ok(reader.read(buffer)?),
            #[cfg(feature = "std")]
            Input::Background(_) => unreachable!("`read_input` serves it"),
            #[cfg(feature = "std")]
            Input::Inherited if !reads_ahead => Ok(io::Read::read(&mut io::stdin(), buffer)?),
            #[cfg(feature = "std")]
            Input::Inherited => {
                let mut stdin = io::stdin().lock();
                let ready = io::BufRead::fill_buf(&mut stdin)?;
                let count = memchr::memchr(b'\n', ready)
                    .map_or(ready.len(), |end| end + 1)
                    .min(buffer.len());
                buffer[..count].copy_from_slice(&ready[..count]);
                io::BufRead::consume(&mut stdin, count);
                Ok(count)
            }
        }
    }
}

impl Output {
    pub fn take(&mut self) -> Vec<u8> {
        if let Output::Captured(bytes) = self { core::mem::take(bytes) } else { Vec::new() }
    }

    pub fn write(&mut self, bytes: &[u8], limit: u64) -> Result<(), Errno> {
        match self {
            Output::Dropped => {}
            Output::Captured(kept) if (kept.len() + bytes.len()) as u64 > limit => {
                return Err(Errno::ENOSPC);
            }
            Output::Captured(kept) => kept.extend_from_slice(bytes),
            #[cfg(feature = "std")]
            Output::Writer(writer) => writer.write_all(bytes)?,
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), Errno> {
        #[cfg(feature = "std")]
        if let Output::Writer(writer) = self {
            writer.flush()?;
        }
        Ok(())
    }
}
