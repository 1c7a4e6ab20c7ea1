//! The library's state for one instance, and how it travels in a snapshot.

use crate::errno::Errno;
use crate::files::Descriptors;
use crate::grants::Grants;
use crate::heap::{Heap, SavedHeap};
use crate::stdio::Streams;
use alloc::{format, vec::Vec};
use core::fmt;
use serde::{Deserialize, Serialize};
use svm::{Error, HostState, Memory};

/// The C library's state for one instance. A new one has been granted nothing: its input is empty,
/// its output is dropped, and it has no arguments, environment, clock or files.
#[derive(Default)]
pub struct Libc {
    pub(crate) grants: Grants,
    pub(crate) heap: Heap,
    pub(crate) descriptors: Descriptors,
    pub(crate) streams: Streams,
    /// Stands in for the guest's variable until the guest allocates, or asks for its address.
    pub(crate) errno: Errno,
    pub(crate) errno_address: Option<u64>,
}

impl Libc {
    /// A library that has been granted nothing.
    pub fn new() -> Libc {
        Libc::default()
    }

    /// Writes out whatever the guest's streams still hold, as `exit` does, and says whether that
    /// worked. Dropping the library does it too.
    pub fn flush(&mut self) -> bool {
        self.flush_streams().is_ok()
    }

    /// Takes a block from the guest's heap, as its `malloc` does. The guest may `free` it.
    pub fn allocate(&mut self, memory: &mut Memory, size: u64) -> Option<u64> {
        self.heap.allocate(memory, size)
    }

    /// Gives a block back to the guest's heap, as its `free` does.
    pub fn free(&mut self, address: u64) -> Result<(), Error> {
        self.heap.free(address).map_err(Error::host)
    }
}

impl AsMut<Libc> for Libc {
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

#[derive(Serialize, Deserialize)]
struct Saved<D, S> {
    heap: SavedHeap,
    descriptors: D,
    streams: S,
    errno: Errno,
    errno_address: Option<u64>,
}

/// Grants are not saved: the host that restores a guest makes its own.
impl HostState for Libc {
    fn save(&self) -> Result<Vec<u8>, Error> {
        if let Some(path) = self.descriptors.open_host_file() {
            return Err(Error::Snapshot(
                format!("cannot save a guest that has the file {path:?} open").into(),
            ));
        }
        let Libc { descriptors, streams, errno, errno_address, .. } = self;
        let saved = Saved {
            heap: self.heap.save(),
            descriptors,
            streams,
            errno: *errno,
            errno_address: *errno_address,
        };
        postcard::to_allocvec(&saved)
            .map_err(|error| Error::Snapshot(format!("cannot save: {error}").into()))
    }

    fn restore(&mut self, saved: &[u8], memory: &Memory) -> Result<(), Error> {
        let invalid =
            || Error::Snapshot("the snapshot is invalid: the C library's state is damaged".into());
        let saved: Saved<Descriptors, Streams> =
            postcard::from_bytes(saved).map_err(|_| invalid())?;
        self.heap = Heap::restore(saved.heap, memory.size()).ok_or_else(invalid)?;
        (self.descriptors, self.streams) = (saved.descriptors, saved.streams);
        (self.errno, self.errno_address) = (saved.errno, saved.errno_address);
        Ok(())
    }
}
