//! What a host lets a guest reach.

use crate::Libc;
use crate::errno::Errno;
use crate::files::Folders;
use crate::process::SignalAction;
use crate::standard_streams::{Input, Output};
use alloc::collections::{BTreeMap, VecDeque};
use alloc::{boxed::Box, string::String, vec::Vec};
use core::time::Duration;
#[cfg(feature = "std")]
use std::{fs::File, io, path::PathBuf, sync::Arc};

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

type FillRandomly = fn(&mut [u8]) -> Result<(), Errno>;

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
    pub randomness: Option<FillRandomly>,
    /// It takes the place of `randomness`, and of the readings of `clock`.
    pub seed: Option<u64>,
    pub folders: Folders,
    /// The files in the host's memory, by their names.
    pub files: BTreeMap<String, Vec<u8>>,
    pub buffer_limit: u64,
    /// How many more bytes may go to the standard outputs.
    pub output_left: u64,
    pub open_file_limit: usize,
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
            randomness: None,
            seed: None,
            folders: Folders::default(),
            files: BTreeMap::new(),
            buffer_limit: 16 << 20,
            output_left: u64::MAX,
            open_file_limit: usize::MAX,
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

    /// Ends the guest with [`Fault::OutputLimit`](crate::Fault::OutputLimit) when it would write more
    /// than this to standard output and error together, from now on. What fits is written.
    pub fn output_limit(mut self, bytes: u64) -> Libc {
        self.grants.output_left = bytes;
        self
    }

    /// Caps what the guest writes in its folders from now on. Beyond that, calls fail with
    /// `EDQUOT`. Each new name counts as 4,096 bytes, and removing a file gives nothing back.
    #[cfg(feature = "std")]
    pub fn write_limit(mut self, bytes: u64) -> Libc {
        self.grants.folders.writing_left = Some(bytes);
        self
    }

    /// Caps how many of the host's files the guest has open at once. Beyond that, opening fails with
    /// `EMFILE`. It never has more than 256.
    pub fn open_file_limit(mut self, files: usize) -> Libc {
        self.grants.open_file_limit = files;
        self
    }

    /// Grants a read-only file in memory, which the guest opens by exactly this path, or by that
    /// after `./`. It is in no folder's listing. While it is open, it counts as a `tmpfile`.
    pub fn file(mut self, path: &str, contents: impl Into<Vec<u8>>) -> Libc {
        self.grants.files.insert(path.trim_start_matches("./").into(), contents.into());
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

    /// Lets the guest sleep by the [`clock`](Self::clock) that has been granted. This serves svc's
    /// playground, and is not part of the API.
    #[doc(hidden)]
    pub fn sleep_with(mut self, sleep: fn(Duration)) -> Libc {
        if let Some(clock) = &mut self.grants.clock {
            clock.sleep = Some(sleep);
        }
        self
    }

    /// Grants random bytes and a clock that are the same on every run with this seed, in place of
    /// any others. The bytes are no secret. The clock starts in the year 2000, and moves only when
    /// the guest reads it or sleeps. A sleep really waits only if the system's clock is granted too.
    pub fn seed(mut self, seed: u64) -> Libc {
        self.grants.seed = Some(seed);
        self
    }
}

/// How a folder is granted: start from `FolderOptions::default()` and chain the changes.
#[cfg(feature = "std")]
#[derive(Clone, Debug, Default)]
pub struct FolderOptions {
    pub(crate) is_read_only: bool,
    pub(crate) name: Option<PathBuf>,
}

#[cfg(feature = "std")]
impl FolderOptions {
    /// Makes every change in the folder fail with `EROFS`.
    pub fn read_only(self) -> Self {
        FolderOptions { is_read_only: true, ..self }
    }

    /// Shows the folder under this path alone, so that the guest does not learn its real one. A
    /// relative name also works from `/`.
    pub fn named(self, name: impl Into<PathBuf>) -> Self {
        FolderOptions { name: Some(name.into()), ..self }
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

    /// Grants the system's random bytes, for `getentropy`, `getrandom` and `/dev/urandom`.
    pub fn inherit_randomness(mut self) -> Libc {
        self.grants.randomness = Some(|buffer| getrandom::fill(buffer).map_err(|_| Errno::EIO));
        self
    }

    /// Grants a folder and all below it. The guest reaches it by this path or by the absolute one,
    /// and the first folder granted is also its working folder. No `..` or symbolic link leads out.
    pub fn folder(self, path: impl AsRef<std::path::Path>) -> io::Result<Libc> {
        self.folder_with(path, &FolderOptions::default())
    }

    /// Like [`folder`](Self::folder), but read-only or under another name. Where granted folders
    /// lie within one another, the innermost decides what the guest may do.
    pub fn folder_with(
        mut self,
        path: impl AsRef<std::path::Path>,
        options: &FolderOptions,
    ) -> io::Result<Libc> {
        self.grants.folders.grant(path.as_ref(), options)?;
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
