//! The guest's one linear memory, and checked access to it.

use crate::checked::Checked;
use crate::region::{Region, exhausted_mappings};
use crate::{EngineKind, Error, GuestValue, Options, TrapKind};
use alloc::boxed::Box;
use core::sync::atomic::{AtomicUsize, Ordering};
use core::{ffi::CStr, fmt, ops::Range};
use svc_bytecode::NULL_PAGE_SIZE;

const NULL_PAGE: u64 = NULL_PAGE_SIZE as u64;

/// A guest's memory: the null page, read-only data, writable data, the stack, and then the heap.
///
/// Every method checks its addresses as the guest's own accesses are checked, and an empty range is
/// valid anywhere. `?` turns a refusal into the [`Error`] that a host function
/// returns. They also take the pointers of a module that was built with `--check`, and then refuse
/// what that module would refuse itself.
pub struct Memory {
    region: Region,
    /// The length of the region, which is greater than `writable_start`.
    size: u64,
    writable_start: u64,
    max_size: u64,
    identity: usize,
    pub(crate) checked: Option<Box<Checked>>,
}

impl Memory {
    pub(crate) fn new(size: u64, writable_start: u32, options: &Options) -> Result<Memory, Error> {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let (writable_start, max_size) = (u64::from(writable_start), options.max_memory);
        // The engines' bounds checks subtract the size of an access from that of the writable part.
        if writable_start < NULL_PAGE || !(writable_start + 8..=max_size).contains(&size) {
            return Err(Error::Memory(size));
        }
        let length = usize::try_from(size).map_err(|_| Error::Memory(size))?;
        let wants_guards = options.guard_pages && options.engine == EngineKind::Jit;
        let Some(region) = Region::new(length, wants_guards) else {
            return Err(exhausted_mappings("the guest's memory").unwrap_or(Error::Memory(size)));
        };
        let identity = MADE.fetch_add(1, Ordering::Relaxed);
        Ok(Memory { region, size, writable_start, max_size, identity, checked: None })
    }

    /// The first address past the end.
    #[inline]
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Adds zeroed bytes at the end and gives their address, unless that would pass the cap.
    pub fn grow(&mut self, bytes: u64) -> Option<u64> {
        let start = self.size();
        let end = start.checked_add(bytes).filter(|&end| end <= self.max_size)?;
        self.region.grow_to(end.try_into().ok()?)?;
        self.size = end;
        Some(start)
    }

    /// The `size` bytes at `address`.
    #[inline]
    pub fn bytes(&self, address: u64, size: u64) -> Result<&[u8], TrapKind> {
        match self.range(NULL_PAGE, address, size) {
            Some(range) => Ok(&self.contents()[range]),
            None => self.tagged_bytes(address, size),
        }
    }

    /// The `size` writable bytes at `address`.
    #[inline]
    pub fn bytes_mut(&mut self, address: u64, size: u64) -> Result<&mut [u8], TrapKind> {
        match self.range(self.writable_start, address, size) {
            Some(range) => Ok(&mut self.contents_mut()[range]),
            None => self.tagged_bytes_mut(address, size),
        }
    }

    /// Everything from `address` to the end, for scanning data of unknown length. Never empty.
    #[inline]
    pub fn tail(&self, address: u64) -> Result<&[u8], TrapKind> {
        self.window(address, u64::MAX)
    }

    /// The NUL-terminated string at `address`.
    pub fn c_str(&self, address: u64) -> Result<&CStr, TrapKind> {
        let tail = self.tail(address)?;
        let text = CStr::from_bytes_until_nul(tail);
        self.confirm(
            address,
            text.as_ref().map_or(tail.len(), |text| text.count_bytes()) as u64 + 1,
        )?;
        text.map_err(|_| TrapKind::WildRead(self.size()))
    }

    /// Copies `bytes` to `address`.
    #[inline]
    pub fn write_bytes(&mut self, address: u64, bytes: &[u8]) -> Result<(), TrapKind> {
        self.bytes_mut(address, bytes.len() as u64)?.copy_from_slice(bytes);
        Ok(())
    }

    /// The scalar at `address`.
    #[inline]
    pub fn read<V: GuestValue>(&self, address: u64) -> Result<V, TrapKind> {
        let mut word = [0; 8];
        word[..V::SIZE].copy_from_slice(self.bytes(address, V::SIZE as u64)?);
        Ok(V::from_word(u64::from_le_bytes(word)))
    }

    /// Stores a scalar at `address`.
    #[inline]
    pub fn write<V: GuestValue>(&mut self, address: u64, value: V) -> Result<(), TrapKind> {
        self.write_bytes(address, &value.to_word().to_le_bytes()[..V::SIZE])
    }

    /// Copies `size` bytes within memory. The two ranges may overlap.
    pub fn copy(&mut self, to: u64, from: u64, size: u64) -> Result<(), TrapKind> {
        if self.is_tagged(to | from) {
            return self.copy_tagged(to, from, size);
        }
        let source = self.range(NULL_PAGE, from, size).ok_or_else(|| Self::read_fault(from))?;
        let target =
            self.range(self.writable_start, to, size).ok_or_else(|| self.write_fault(to))?;
        self.region.contents_mut().copy_within(source, target.start);
        Ok(())
    }

    /// All but the null page.
    #[inline]
    pub(crate) fn contents(&self) -> &[u8] {
        self.region.contents()
    }

    /// Writing to the read-only part of these would end the process.
    #[inline]
    pub(crate) fn contents_mut(&mut self) -> &mut [u8] {
        self.region.contents_mut()
    }

    /// Where some bytes are within the region's contents.
    #[inline]
    fn range(&self, lowest: u64, address: u64, size: u64) -> Option<Range<usize>> {
        match address.checked_add(size) {
            Some(end) if address >= lowest && end <= self.size() => {
                Some((address - NULL_PAGE) as usize..(end - NULL_PAGE) as usize)
            }
            _ => (size == 0).then_some(0..0),
        }
    }

    #[cold]
    pub(crate) fn read_fault(address: u64) -> TrapKind {
        if address < NULL_PAGE { TrapKind::NullRead(address) } else { TrapKind::WildRead(address) }
    }

    #[cold]
    pub(crate) fn write_fault(&self, address: u64) -> TrapKind {
        match address {
            ..NULL_PAGE => TrapKind::NullWrite(address),
            _ if address < self.writable_start => TrapKind::ReadOnlyWrite(address),
            _ => TrapKind::WildWrite(address),
        }
    }

    #[inline]
    pub(crate) fn writable_start(&self) -> u64 {
        self.writable_start
    }

    #[inline]
    pub(crate) fn identity(&self) -> usize {
        self.identity
    }

    /// The host's address of the null page, for engines.
    #[inline]
    pub(crate) fn start(&mut self) -> *mut u8 {
        self.region.start()
    }

    #[cfg(jit)]
    pub(crate) fn has_guards(&self) -> bool {
        !matches!(self.region, Region::Plain(_))
    }

    /// Whether the processor refuses each invalid access that is near, but for stores to a page
    /// that is only partly read-only.
    #[inline]
    pub(crate) fn is_guarded(&self) -> bool {
        self.region.is_guarded()
    }

    /// Puts data at its addresses, read-only or not, and says whether all of it lay in memory.
    /// A new memory needs this once, even without data, to protect its read-only part.
    pub(crate) fn initialize<'a>(
        &mut self,
        pieces: impl Iterator<Item = (u64, &'a [u8])>,
    ) -> Result<bool, Error> {
        let fill = |contents: &mut [u8]| {
            for (address, bytes) in pieces {
                let start = usize::try_from(address.checked_sub(NULL_PAGE)?).ok()?;
                contents.get_mut(start..)?.get_mut(..bytes.len())?.copy_from_slice(bytes);
            }
            Some(())
        };
        match self.region.initialize(self.writable_start as usize, fill) {
            Some(filled) => Ok(filled.is_some()),
            None => {
                Err(exhausted_mappings("the guest's memory").unwrap_or(Error::Memory(self.size)))
            }
        }
    }
}

impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Memory").field("size", &self.size()).finish_non_exhaustive()
    }
}
