//! Executable memory. Each piece of code has pages of its own, which are written and only then
//! become executable. No page is ever changed again, so other threads can run a module's code while
//! more of it is compiled.

use crate::Error;
use alloc::sync::Arc;
use memmap2::{MmapOptions, MmapRaw};
use region::Protection;
use std::sync::{Mutex, PoisonError};

pub const PAGE: usize = 4096;
/// Mappings double up to this size: one for each function would be a tenth of the time to compile.
const LARGEST_BATCH: usize = 32 * PAGE;

/// The writable pages that are left of the newest mapping.
#[derive(Default)]
pub struct PageSupply(Mutex<Option<Pages>>);

/// The part of a mapping that begins at `start`.
#[derive(Clone)]
pub struct Pages {
    mapping: Arc<MmapRaw>,
    start: usize,
}

impl Pages {
    pub fn as_ptr(&self) -> *const u8 {
        self.mapping.as_ptr().wrapping_add(self.start)
    }
}

impl PageSupply {
    /// Makes executable the `size` bytes that `fill` writes.
    pub fn executable(&self, size: usize, fill: impl FnOnce(&mut [u8])) -> Result<Pages, Error> {
        const REFUSED: Error = Error::Unsupported("the system refused the JIT executable memory");
        let pages = self.take(size.next_multiple_of(PAGE)).ok_or(REFUSED)?;
        let start = pages.as_ptr().cast_mut();
        // SAFETY: `take` gives out each whole page of a live, writable mapping once, so nothing
        // else refers to these.
        unsafe {
            fill(core::slice::from_raw_parts_mut(start, size));
            region::protect(start, size, Protection::READ_EXECUTE).map_err(|_| REFUSED)?;
        }
        Ok(pages)
    }

    fn take(&self, size: usize) -> Option<Pages> {
        let mut spare = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let pages = match spare.take() {
            Some(pages) if pages.start + size <= pages.mapping.len() => pages,
            last => {
                let batch = last.map_or(0, |last| LARGEST_BATCH.min(2 * last.mapping.len()));
                let mapping = MmapOptions::new().len(size.max(batch)).populate().map_anon().ok()?;
                Pages { mapping: Arc::new(mapping.into()), start: 0 }
            }
        };
        *spare = Some(Pages { start: pages.start + size, ..pages.clone() });
        Some(pages)
    }
}
