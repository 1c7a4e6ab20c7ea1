//! What the VM does for a module that was built with `--check`.
//!
//! Such a guest's pointers have a tag in their upper half, so they fail [`Memory`]'s ordinary test.
//! Only then does it come here, and other modules pay nothing. The sandbox does not rest on any of
//! this: the address that the checker gives is tested like any other.

use crate::{Error, Memory, Trap, TrapKind};
use alloc::{boxed::Box, vec::Vec};
use svc_bytecode::NULL_PAGE_SIZE;
use svc_check::{Editor, Fault, Place, View, tag_of};

/// A checked call keeps its variables on the guest's stack, each with a shadow. With a stack this
/// many times as large, a program can nest about as deeply as it can natively.
pub(crate) const STACK_FACTOR: u64 = 4;

pub(crate) struct Checked {
    /// The address of the checker's state.
    pub state: u64,
    /// The pointers and sizes that the host has written, while a debugger wants to know.
    pub journal: Option<Vec<(u64, u64)>>,
}

/// What svc's C library and debugger need. It is not part of the API.
#[doc(hidden)]
impl Memory {
    #[inline]
    pub fn checker(&self) -> Option<View<'_>> {
        let state = self.checked.as_ref()?.state;
        Some(View { bytes: self.contents(), origin: NULL_PAGE_SIZE.into(), state })
    }

    #[inline]
    pub fn checker_mut(&mut self) -> Option<Editor<'_>> {
        let (state, writable_start) = (self.checked.as_ref()?.state, self.writable_start());
        Some(Editor {
            bytes: self.contents_mut(),
            origin: NULL_PAGE_SIZE.into(),
            writable_start,
            state,
        })
    }

    /// Gives the journal of writes so far, and keeps this one from now on.
    pub fn replace_journal(&mut self, journal: Option<Vec<(u64, u64)>>) -> Option<Vec<(u64, u64)>> {
        core::mem::replace(&mut self.checked.as_mut()?.journal, journal)
    }

    /// The `limit` bytes at `address`, or as many of them as there are to read. Whoever scans them
    /// must then [confirm](Self::confirm) the part that it used.
    #[inline]
    pub fn window(&self, address: u64, limit: u64) -> Result<&[u8], TrapKind> {
        if self.is_tagged(address) {
            return self.tagged_window(address, limit);
        }
        self.bytes(address, limit.min(self.size().saturating_sub(address).max(1)))
    }

    /// In a checked guest, fails unless `size` bytes exist and are set.
    #[inline]
    pub fn confirm(&self, address: u64, size: u64) -> Result<(), TrapKind> {
        if self.is_tagged(address) { self.confirm_tagged(address, size) } else { Ok(()) }
    }
}

impl Memory {
    #[inline]
    pub(crate) fn is_tagged(&self, address: u64) -> bool {
        tag_of(address) != 0 && self.checked.is_some()
    }

    fn resolve(&self, pointer: u64, size: u64, is_write: bool) -> Result<Place, TrapKind> {
        let Some(guest) = self.checker().filter(|_| tag_of(pointer) != 0) else {
            return Ok(Place { address: pointer, shadow: None });
        };
        guest.resolve(pointer, size, is_write).map_err(if is_write {
            TrapKind::WildWrite
        } else {
            TrapKind::WildRead
        })
    }

    /// Also notes the write in the journal.
    fn resolve_write(&mut self, pointer: u64, size: u64) -> Result<Place, TrapKind> {
        let place = self.resolve(pointer, size, true)?;
        if let Some(Checked { journal: Some(journal), .. }) = self.checked.as_deref_mut() {
            journal.push((pointer, size));
        }
        Ok(place)
    }

    #[inline(never)]
    pub(crate) fn tagged_bytes(&self, pointer: u64, size: u64) -> Result<&[u8], TrapKind> {
        let Some(guest) = self.checker().filter(|_| tag_of(pointer) != 0) else {
            return Err(Self::read_fault(pointer));
        };
        let place = self.resolve(pointer, size, false)?;
        if guest.starts_unset(place) {
            return Err(TrapKind::WildRead(pointer));
        }
        self.bytes(place.address, size)
    }

    #[inline(never)]
    pub(crate) fn tagged_bytes_mut(
        &mut self,
        pointer: u64,
        size: u64,
    ) -> Result<&mut [u8], TrapKind> {
        if !self.is_tagged(pointer) {
            return Err(self.write_fault(pointer));
        }
        let place = self.resolve_write(pointer, size)?;
        if let Some(shadow) = place.shadow {
            self.bytes_mut(svc_check::address_of(shadow), size)?.fill(0);
        }
        self.bytes_mut(place.address, size)
    }

    #[inline(never)]
    pub(crate) fn copy_tagged(&mut self, to: u64, from: u64, size: u64) -> Result<(), TrapKind> {
        if size == 0 {
            return Ok(());
        }
        let (from, to) = (self.resolve(from, size, false)?, self.resolve_write(to, size)?);
        match (self.checker_mut(), to.shadow, from.shadow) {
            (Some(mut guest), Some(to), Some(from)) => guest.copy(to, from, size),
            (Some(mut guest), Some(to), None) => guest.fill(to, size, 0),
            _ => {}
        }
        self.copy(to.address, from.address, size)
    }

    #[inline(never)]
    fn tagged_window(&self, pointer: u64, limit: u64) -> Result<&[u8], TrapKind> {
        let Some(guest) = self.checker().filter(|_| limit > 0) else { return Ok(&[]) };
        let place = self.resolve(pointer, 1, false)?;
        let is_bounded = place.shadow.is_some() && guest.kinds().has(svc_check::Kind::OutOfBounds);
        self.window(place.address, if is_bounded { limit.min(guest.room(pointer)) } else { limit })
    }

    #[inline(never)]
    fn confirm_tagged(&self, pointer: u64, size: u64) -> Result<(), TrapKind> {
        let Some(guest) = self.checker().filter(|_| size > 0) else { return Ok(()) };
        // An unset byte comes first, since it may be what let the scan run off the end.
        let inside = size.min(guest.room(pointer));
        if let Some(offset) = guest.first_unset(self.resolve(pointer, inside, false)?, inside) {
            return Err(TrapKind::WildRead(pointer + offset));
        }
        self.resolve(pointer, size, false).map(drop)
    }
}

impl From<Fault> for Error {
    #[cold]
    fn from(fault: Fault) -> Error {
        Error::host(fault)
    }
}

/// Gives a trap its report, if it is one of the faults that the guest is checked for.
pub(crate) fn explain(trap: &mut Trap, memory: &Memory) {
    let Some(guest) = memory.checker() else { return };
    let fault = match trap.kind {
        TrapKind::NullRead(pointer) | TrapKind::WildRead(pointer) => {
            Fault::HostAccess { pointer, is_write: false }
        }
        TrapKind::NullWrite(pointer) | TrapKind::WildWrite(pointer) => {
            Fault::HostAccess { pointer, is_write: true }
        }
        TrapKind::StackOverflow | TrapKind::CallDepth => Fault::StackOverflow,
        TrapKind::NotAFunction(pointer) => Fault::NoFunction(pointer),
        TrapKind::WrongSignature => Fault::Signature,
        _ if let Some(&fault) = trap.host_error().and_then(|error| error.downcast_ref()) => fault,
        _ => return,
    };
    let is_in_host =
        matches!(trap.kind, TrapKind::Host) || matches!(fault, Fault::HostAccess { .. });
    let innermost =
        trap.backtrace.frames().first().filter(|frame| is_in_host && frame.location.is_none());
    let host_function =
        innermost.map(|frame| frame.function.as_str()).filter(|name| !name.starts_with('#'));
    if let Some(report) = svc_check::explain(guest, fault, host_function) {
        trap.kind = TrapKind::Checked;
        trap.host_error = None;
        trap.report = Some(Box::new(report));
    }
}
