//! A guest's memory, by plain addresses. What lies outside it reads as zero, and cannot be written.

use crate::Kinds;
use crate::layout::state;
use core::ops::Range;

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub bytes: &'a [u8],
    /// The address of the first of the bytes.
    pub origin: u64,
    /// The address of the checker's [`state`].
    pub state: u64,
}

/// A [`View`] that can also write.
pub struct Editor<'a> {
    pub bytes: &'a mut [u8],
    pub origin: u64,
    pub writable_start: u64,
    pub state: u64,
}

#[inline]
fn range(origin: u64, address: u64, size: u64) -> Option<Range<usize>> {
    let start = usize::try_from(address.checked_sub(origin)?).ok()?;
    Some(start..start.checked_add(usize::try_from(size).ok()?)?)
}

impl<'a> View<'a> {
    pub fn size(self) -> u64 {
        self.bytes.len() as u64
    }

    #[inline]
    pub fn bytes(self, address: u64, size: u64) -> Option<&'a [u8]> {
        self.bytes.get(range(self.origin, address, size)?)
    }

    #[inline]
    pub(crate) fn array<const N: usize>(self, address: u64) -> [u8; N] {
        self.bytes(address, N as u64).and_then(|bytes| bytes.try_into().ok()).unwrap_or([0; N])
    }

    #[inline]
    pub fn word(self, address: u64) -> u64 {
        u64::from_le_bytes(self.array(address))
    }

    /// A field of four bytes.
    #[inline]
    pub fn field(self, record: u64, offset: u32) -> u64 {
        u32::from_le_bytes(self.array(record.wrapping_add(offset.into()))).into()
    }

    /// A field of four bytes of the checker's state.
    #[inline]
    pub fn state(self, offset: u32) -> u64 {
        self.field(self.state, offset)
    }

    /// A field of eight bytes of the checker's state.
    pub fn state_word(self, offset: u32) -> u64 {
        self.word(self.state + u64::from(offset))
    }

    /// The number of the running thread. The main one has 1.
    #[inline]
    pub fn thread(self) -> u32 {
        (self.state(state::THREAD) as u32).max(1)
    }

    #[inline]
    pub fn kinds(self) -> Kinds {
        Kinds(self.state(state::KINDS) as u32)
    }
}

impl Editor<'_> {
    #[inline]
    pub fn view(&self) -> View<'_> {
        View { bytes: self.bytes, origin: self.origin, state: self.state }
    }

    #[inline]
    fn bytes_mut(&mut self, address: u64, size: u64) -> Option<&mut [u8]> {
        let range = range(self.origin, address, size).filter(|_| address >= self.writable_start)?;
        self.bytes.get_mut(range)
    }

    #[inline]
    pub fn write(&mut self, address: u64, bytes: &[u8]) {
        if let Some(place) = self.bytes_mut(address, bytes.len() as u64) {
            place.copy_from_slice(bytes);
        }
    }

    #[inline]
    pub fn fill(&mut self, address: u64, size: u64, byte: u8) {
        if let Some(place) = self.bytes_mut(address, size) {
            place.fill(byte);
        }
    }

    pub fn copy(&mut self, to: u64, from: u64, size: u64) {
        if self.view().bytes(from, size).is_some() && self.bytes_mut(to, size).is_some() {
            let (from, to) = ((from - self.origin) as usize, (to - self.origin) as usize);
            self.bytes.copy_within(from..from + size as usize, to);
        }
    }

    #[inline]
    pub fn set_field(&mut self, record: u64, offset: u32, value: u64) {
        self.write(record.wrapping_add(offset.into()), &(value as u32).to_le_bytes());
    }

    #[inline]
    pub fn set_state(&mut self, offset: u32, value: u64) {
        self.set_field(self.state, offset, value);
    }

    pub fn set_state_word(&mut self, offset: u32, value: u64) {
        self.write(self.state + u64::from(offset), &value.to_le_bytes());
    }
}
