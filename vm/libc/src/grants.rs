//! What a host lets a guest reach.

use crate::Libc;
use crate::errno::Errno;
use crate::files::Folders;
use crate::process::SignalAction;
use alloc::{boxed::Box, collections::VecDeque, vec::Vec};
use core::time::Duration;
#[cfg(feature = "std")]
use std::{fs::File, io, sync::Arc};

/// Where standard input comes from.
pub enum Input {
    Bytes(VecDeque<u8>),
    #[cfg(feature = "std")]
    Reader(Box<dyn io::Read + Send>),
    #[cfg(feature = "std")]
    Inherited,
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

/// What a clock counts from.
pub enum Epoch {
    Unix,
    /// The moment at which the clock was granted.
    Start,
}

pub struct Clock {
    pub since: Box<dyn FnMut(Epoch) -> Duration + Send>,
    pub sleep: Option<fn(Duration)>,
}

pub struct Grants {
    pub arguments: Vec<Vec<u8>>,
    /// Each as `NAME=value`.
    pub environment: Vec<Vec<u8>>,
    pub input: Input,
    /// Standard output, then standard error.
    pub outputs: [Output; 2],
    /// Which of the three standard streams are terminals.
    pub terminals: [bool; 3],
    /// The files behind the three, where the guest may seek in those and examine them.
    #[cfg(feature = "std")]
    pub standard_files: [Option<Arc<File>>; 3],
    pub clock: Option<Clock>,
    pub folders: Folders,
    pub buffer_limit: u64,
    pub on_signal_action: Option<Box<dyn FnMut(i32, SignalAction) + Send>>,
}

impl Default for Grants {
    fn default() -> Self {
        Grants {
            arguments: Vec::new(),
            environment: Vec::new(),
            input: Input::Bytes(VecDeque::new()),
            outputs: Default::default(),
            terminals: [false; 3],
            #[cfg(feature = "std")]
            standard_files: Default::default(),
            clock: None,
            folders: Folders::default(),
            buffer_limit: 16 << 20,
            on_signal_action: None,
        }
    }
}

impl Grants {
    fn set_input(&mut self, input: Input) {
        self.input = input;
        self.forget_inherited(0);
    }

    fn set_output(&mut self, index: usize, output: Output) {
        self.outputs[index] = output;
        self.forget_inherited(1 + index);
    }

    /// A stream that replaces an inherited one is neither a terminal nor a file.
    fn forget_inherited(&mut self, index: usize) {
        self.terminals[index] = false;
        #[cfg(feature = "std")]
        {
            self.standard_files[index] = None;
        }
    }
}

impl Libc {
    /// Sets the arguments of `main`, the program's name first.
    pub fn arguments(mut self, arguments: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Libc {
        self.grants.arguments =
            arguments.into_iter().map(|argument| argument.as_ref().into()).collect();
        self
    }

    /// Adds an environment variable.
    pub fn env(mut self, name: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Libc {
        let prefix = [name.as_ref(), b"="].concat();
        self.grants.environment.retain(|definition| !definition.starts_with(&prefix));
        self.grants.environment.push([&prefix, value.as_ref()].concat());
        self
    }

    /// Makes these bytes the standard input.
    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Libc {
        self.grants.set_input(Input::Bytes(bytes.into().into()));
        self
    }

    /// Keeps standard output and error for [`take_output`](Self::take_output) and
    /// [`take_errors`](Self::take_errors).
    pub fn capture_output(mut self) -> Libc {
        self.grants.set_output(0, Output::Captured(Vec::new()));
        self.grants.set_output(1, Output::Captured(Vec::new()));
        self
    }

    /// What was captured of standard output since the last call.
    pub fn take_output(&mut self) -> Vec<u8> {
        self.grants.outputs[0].take()
    }

    /// What was captured of standard error since the last call.
    pub fn take_errors(&mut self) -> Vec<u8> {
        self.grants.outputs[1].take()
    }

    /// Caps what the host holds for the guest in each captured stream, and in all `tmpfile`s
    /// together. A write past it fails with `ENOSPC`. The default is 16 MiB.
    pub fn buffer_limit(mut self, bytes: u64) -> Libc {
        self.grants.buffer_limit = bytes;
        self
    }

    /// Has `notify` told what the guest does about each signal, by Linux's number. This serves
    /// svc's own commands, and is not part of the API.
    #[doc(hidden)]
    pub fn on_signal_action(
        mut self,
        notify: impl FnMut(i32, SignalAction) + Send + 'static,
    ) -> Libc {
        self.grants.on_signal_action = Some(Box::new(notify));
        self
    }

    /// Grants a clock of the host's own, which gives the time since 1970. It is read once now, and
    /// the guest's monotonic clock counts from that reading. The guest cannot sleep.
    pub fn clock(mut self, mut now: impl FnMut() -> Duration + Send + 'static) -> Libc {
        let start = now();
        let since = Box::new(move |epoch| match epoch {
            Epoch::Unix => now(),
            Epoch::Start => now().saturating_sub(start),
        });
        self.grants.clock = Some(Clock { since, sleep: None });
        self
    }
}

#[cfg(feature = "std")]
impl Libc {
    /// Sets standard input.
    pub fn stdin(mut self, reader: impl io::Read + Send + 'static) -> Libc {
        self.grants.set_input(Input::Reader(Box::new(reader)));
        self
    }

    /// Sets standard output. The writer gets each write at once, and is flushed when C would flush.
    pub fn stdout(mut self, writer: impl io::Write + Send + 'static) -> Libc {
        self.grants.set_output(0, Output::Writer(Box::new(writer)));
        self
    }

    /// Sets standard error.
    pub fn stderr(mut self, writer: impl io::Write + Send + 'static) -> Libc {
        self.grants.set_output(1, Output::Writer(Box::new(writer)));
        self
    }

    /// Grants the host's own standard streams, buffered as C buffers them. Call
    /// [`flush`](Self::flush) before printing anything that must follow the guest's output.
    pub fn inherit_streams(mut self) -> Libc {
        use io::IsTerminal;
        self = self.stdout(io::BufWriter::new(io::stdout())).stderr(io::stderr());
        self.grants.input = Input::Inherited;
        self.grants.terminals =
            [io::stdin().is_terminal(), io::stdout().is_terminal(), io::stderr().is_terminal()];
        self
    }

    /// Says which of the standard streams lead to a terminal, for a host that has wrapped them.
    #[doc(hidden)]
    pub fn terminals(mut self, terminals: [bool; 3]) -> Libc {
        self.grants.terminals = terminals;
        self
    }

    /// Grants the files behind the host's standard streams, as a child process inherits them. The
    /// guest can then examine them, seek in them and truncate them, and it takes no more input than
    /// a native program would. It does not see what [`io::stdin`] has already read ahead. This
    /// fails on a host that is not Unix.
    pub fn inherit_descriptors(mut self) -> io::Result<Libc> {
        use io::IsTerminal;
        let files = crate::files::standard_files()?.map(Arc::new);
        let [input, output, errors] = files.clone();
        self.grants.input = Input::Reader(Box::new(input));
        self.grants.outputs = [
            Output::Writer(Box::new(io::BufWriter::new(output))),
            Output::Writer(Box::new(errors)),
        ];
        self.grants.terminals = files.each_ref().map(|file| file.is_terminal());
        self.grants.standard_files = files.map(Some);
        Ok(self)
    }

    /// Grants the system's clocks, and lets the guest sleep for up to a second in each host call.
    pub fn inherit_clock(mut self) -> Libc {
        let start = std::time::Instant::now();
        let since = Box::new(move |epoch| match epoch {
            Epoch::Unix => std::time::UNIX_EPOCH.elapsed().unwrap_or_default(),
            Epoch::Start => start.elapsed(),
        });
        self.grants.clock = Some(Clock { since, sleep: Some(std::thread::sleep) });
        self
    }

    /// Grants a folder and all below it. The guest reaches it by this path or by the absolute one,
    /// and the first folder granted is also its working folder. No `..` or symbolic link leads out.
    pub fn folder(mut self, path: impl AsRef<std::path::Path>) -> io::Result<Libc> {
        self.grants.folders.grant(path.as_ref())?;
        Ok(self)
    }

    /// Has `notify` called with the first path that is refused because no granted folder holds it.
    pub fn on_first_refusal(
        mut self,
        notify: impl FnOnce(&std::path::Path) + Send + 'static,
    ) -> Libc {
        self.grants.folders.on_refusal = Some(Box::new(notify));
        self
    }
}

impl Input {
    /// To read ahead, it takes no more than a line of the host's own input, and leaves the rest to
    /// the host.
    #[cfg_attr(
        not(feature = "std"),
        expect(unused_variables, reason = "there is no input to inherit")
    )]
    pub fn read(&mut self, buffer: &mut [u8], reads_ahead: bool) -> Result<usize, Errno> {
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
    fn take(&mut self) -> Vec<u8> {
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

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::*;

    #[test]
    fn a_replaced_stream_is_no_terminal() {
        let mut libc = Libc::new();
        libc.grants.terminals = [true; 3];
        let libc = libc.stdout(io::sink());
        assert_eq!(libc.grants.terminals, [true, false, true]);
        assert_eq!(libc.stdin(io::empty()).stderr(io::sink()).grants.terminals, [false; 3]);
    }

    #[test]
    fn both_of_the_guests_clocks_read_the_hosts_one() {
        let mut seconds = 100..;
        let mut libc = Libc::new().clock(move || Duration::from_secs(seconds.next().unwrap()));
        let since = &mut libc.grants.clock.as_mut().unwrap().since;
        assert_eq!(
            [Epoch::Unix, Epoch::Start, Epoch::Unix].map(|epoch| since(epoch).as_secs()),
            [101, 2, 103]
        );
    }
}
