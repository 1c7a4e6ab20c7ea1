//! What a host function works on, and the ways in which it can fail.

use crate::{Libc, errno::Errno};
use alloc::boxed::Box;
use svm::{Error, GuestValue, Memory, TrapKind};

/// Scanning or copying this many bytes costs one unit of fuel.
const BYTES_PER_UNIT: u64 = 16;

/// A misuse of the library that ends the guest. It is the [`host_error`](svm::Trap::host_error) of
/// the trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// `free` or `realloc` was given something other than a live block.
    #[error("invalid or double free (address {0:#x})")]
    InvalidFree(u64),
    /// A `FILE *` was null, closed or made up.
    #[error("use of a FILE pointer that is not open ({0:#x})")]
    InvalidStream(u64),
    /// The guest called `abort`, as a failed assertion does.
    #[error("abort was called")]
    Abort,
    /// The guest raised a signal for which it has no handler.
    #[error("signal {0} was raised")]
    Signal(i32),
    /// The guest has written all that its [limit](Libc::output_limit) allows.
    #[error("too much output")]
    OutputLimit,
}

pub enum Failure {
    /// The C function sets `errno` and returns its failure value.
    Errno(Errno),
    Stop(Box<Error>),
}

pub type Outcome<T> = Result<T, Failure>;

impl From<Errno> for Failure {
    fn from(errno: Errno) -> Failure {
        Failure::Errno(errno)
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Failure {
        Failure::Stop(Box::new(error))
    }
}

impl From<TrapKind> for Failure {
    #[cold]
    fn from(kind: TrapKind) -> Failure {
        Error::from(kind).into()
    }
}

impl From<svc_check::Fault> for Failure {
    #[cold]
    fn from(fault: svc_check::Fault) -> Failure {
        Error::from(fault).into()
    }
}

impl From<Fault> for Failure {
    #[cold]
    fn from(fault: Fault) -> Failure {
        Error::host(fault).into()
    }
}

pub struct Guest<'a> {
    pub memory: &'a mut Memory,
    pub libc: &'a mut Libc,
    /// What this call has cost so far.
    pub fuel: u64,
}

impl Guest<'_> {
    #[inline]
    pub fn charge_bytes(&mut self, bytes: u64) {
        self.fuel = self.fuel.saturating_add(bytes / BYTES_PER_UNIT);
    }

    #[cold]
    pub fn set_errno(&mut self, errno: Errno) -> Result<(), TrapKind> {
        self.libc.errno = errno;
        match self.libc.errno_address {
            Some(address) => self.memory.write(address, errno.0),
            None => Ok(()),
        }
    }

    /// Puts `errno` on the heap, unless it is there already or there is no room.
    #[inline(always)]
    pub fn place_errno(&mut self) -> Result<(), TrapKind> {
        if self.libc.errno_address.is_some() { Ok(()) } else { self.allocate_errno() }
    }

    #[cold]
    fn allocate_errno(&mut self) -> Result<(), TrapKind> {
        self.libc.errno_address = self.libc.heap.allocate(self.memory, 4);
        self.set_errno(self.libc.errno)
    }

    pub fn errno(&self) -> Result<Errno, TrapKind> {
        match self.libc.errno_address {
            Some(address) => Ok(Errno(self.memory.read(address)?)),
            None => Ok(self.libc.errno),
        }
    }

    /// The length of the string at `address`, or `limit` if it is longer.
    #[inline]
    pub fn length(&mut self, address: u64, limit: u64) -> Result<u64, TrapKind> {
        let length = self.find(address, limit, |bytes| memchr::memchr(0, bytes))?;
        Ok(length.unwrap_or(limit))
    }

    /// The offset that `search` finds within `limit` bytes from `address`. Memory may end sooner
    /// only if it finds one.
    #[inline]
    pub fn find(
        &mut self,
        address: u64,
        limit: u64,
        search: impl FnOnce(&[u8]) -> Option<usize>,
    ) -> Result<Option<u64>, TrapKind> {
        let bytes = self.memory.window(address, limit)?;
        let (found, searched) = (search(bytes).map(|offset| offset as u64), bytes.len() as u64);
        self.charge_bytes(found.unwrap_or(searched));
        self.memory.confirm(address, limit.min(found.unwrap_or(searched) + 1))?;
        if found.is_none() && searched < limit { Err(self.past_the_end()) } else { Ok(found) }
    }

    pub fn past_the_end(&self) -> TrapKind {
        TrapKind::WildRead(self.memory.size())
    }

    /// The string at `address`, without its NUL.
    pub fn string(&mut self, address: u64) -> Result<&[u8], TrapKind> {
        let length = self.length(address, u64::MAX)?;
        self.memory.bytes(address, length)
    }

    /// Stores `text` and a NUL.
    pub fn write_string(&mut self, address: u64, text: &[u8]) -> Result<(), TrapKind> {
        self.memory.write_bytes(address, text)?;
        self.memory.write(address + text.len() as u64, 0u8)
    }

    /// Stores a result through a pointer that may be null.
    pub fn write_optional(&mut self, address: u64, value: impl GuestValue) -> Result<(), TrapKind> {
        if address == 0 { Ok(()) } else { self.memory.write(address, value) }
    }
}
