//! The library's state for one instance. `saved` puts it into a snapshot, and `version1` reads what
//! the first release put there.

mod saved;
mod version1;

pub use saved::at_most;

use crate::chance::Progress;
use crate::errno::Errno;
use crate::files::{Descriptors, PathSettings};
use crate::grants::Grants;
use crate::guest::Failure;
use crate::heap::Heap;
use crate::process::SignalAction;
use crate::stdio::Streams;
use alloc::vec::Vec;
use core::fmt;
use svm::{Error, Memory};

/// A guest can have this many different notes shown, each of this many bytes at most.
const MAX_NOTES: usize = 32;
pub const MAX_NOTE_LENGTH: u64 = 256;

/// The C library's state for one instance. A new one has been granted nothing: its input is empty,
/// its output is dropped, and it has no arguments, environment, clock, randomness or files.
#[derive(Default)]
pub struct Libc {
    pub(crate) grants: Grants,
    pub(crate) heap: Heap,
    pub(crate) descriptors: Descriptors,
    pub(crate) streams: Streams,
    /// Stands in for the guest's variable until the guest allocates, or asks for its address.
    pub(crate) errno: Errno,
    pub(crate) errno_address: Option<u64>,
    pub(crate) path_settings: PathSettings,
    pub(crate) broken_pipe: SignalAction,
    pub(crate) progress: Progress,
    /// That of the call under way.
    #[cfg(feature = "std")]
    pub(crate) deadline: Option<std::time::Instant>,
    /// What the current host call has cost in the layers that do not see the guest.
    pub(crate) fuel_owed: u64,
    notes_shown: Vec<Vec<u8>>,
}

impl Libc {
    /// A library that has been granted nothing.
    pub fn new() -> Libc {
        Libc::default()
    }

    /// Writes out whatever the guest's streams still hold, as `exit` does. The error names the
    /// cause of the first failure. Dropping the library flushes it too, but cannot report that.
    pub fn try_flush(&mut self) -> Result<(), Error> {
        let flushed = self.flush_streams();
        // The guest does not pay for what its host asks for.
        self.fuel_owed = 0;
        match flushed {
            Ok(()) => Ok(()),
            Err(Failure::Errno(errno)) => Err(Error::host(errno.lost_output())),
            // Only a closed pipe makes a flush exit.
            Err(Failure::Stop(error)) if matches!(*error, Error::Exit(_)) => {
                Err(Error::host(Errno::EPIPE.lost_output()))
            }
            Err(Failure::Stop(error)) => Err(*error),
        }
    }

    /// Like [`try_flush`](Self::try_flush), but only says whether it worked.
    pub fn flush(&mut self) -> bool {
        self.try_flush().is_ok()
    }

    /// Says on standard error, once, that something which the guest asked for does not work.
    pub(crate) fn note(&mut self, text: &[u8]) {
        if self.notes_shown.len() == MAX_NOTES || self.notes_shown.iter().any(|old| old == text) {
            return;
        }
        self.notes_shown.push(text.into());
        let line = [b"svm: note: ", text, b"\n"].concat();
        let errors = &mut self.grants.outputs[1];
        // Nothing more can be done if standard error fails.
        _ = errors.write(&line, self.grants.buffer_limit).and_then(|()| errors.flush());
    }

    /// Takes a block from the guest's heap, as its `malloc` does. The guest may `free` it.
    pub fn allocate(&mut self, memory: &mut Memory, size: u64) -> Option<u64> {
        self.heap.allocate(memory, size)
    }

    /// Gives a block back to the guest's heap, as its `free` does.
    pub fn free(&mut self, address: u64) -> Result<(), Error> {
        // A checked guest's pointers have tags, like the one to its `errno`.
        let is_checked = self.errno_address.is_some_and(|pointer| svc_check::tag_of(pointer) != 0);
        self.heap
            .free(if is_checked { svc_check::address_of(address) } else { address })
            .map_err(Error::host)
    }
}

impl AsMut<Libc> for Libc {
    #[inline]
    fn as_mut(&mut self) -> &mut Libc {
        self
    }
}

impl Drop for Libc {
    fn drop(&mut self) {
        self.flush();
    }
}

impl fmt::Debug for Libc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Libc").finish_non_exhaustive()
    }
}
