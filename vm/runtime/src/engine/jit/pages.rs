//! Executable memory, which all modules of a process take from the same few mappings.
//!
//! Pages are given out in order, written, made executable, and never made writable again. So other
//! threads can run code in a mapping while more is added to it. Its executable pages are also all
//! neighbours, which the kernel counts as one mapping.

use crate::Error;
use crate::region::exhausted_mappings;
use alloc::{format, sync::Arc};
use core::fmt::Display;
use memmap2::{MmapOptions, MmapRaw};
use region::Protection;
use std::sync::{Mutex, PoisonError};

/// Each mapping is twice the one before, between these sizes.
const SMALLEST_MAPPING: usize = 256 << 10;
const LARGEST_MAPPING: usize = 64 << 20;
/// Pages are committed up to this far ahead, since a fault for each would slow compiling.
const LARGEST_BATCH: usize = 128 << 10;

static SUPPLY: Mutex<Option<Supply>> = Mutex::new(None);

pub fn page_size() -> usize {
    region::page::size()
}

/// The newest mapping. An older one is unmapped when the last of its code is dropped.
struct Supply {
    mapping: Arc<MmapRaw>,
    /// How many of its bytes have been given out, and how many are committed.
    used: usize,
    committed: usize,
}

/// The whole pages that hold one piece of code.
pub struct Pages {
    mapping: Arc<MmapRaw>,
    start: usize,
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix is given the memory back"))]
    size: usize,
}

impl Pages {
    /// Makes executable the `size` bytes that `fill` writes.
    pub fn executable(size: usize, fill: impl FnOnce(&mut [u8])) -> Result<Pages, Error> {
        let pages = Pages::take(size.next_multiple_of(page_size()))?;
        let start = pages.as_ptr().cast_mut();
        // SAFETY: `take` gives out each whole page of a live, writable mapping once, so nothing
        // else refers to these.
        unsafe {
            let code = core::slice::from_raw_parts_mut(start, size);
            fill(code);
            super::host::publish_code(code);
            region::protect(start, size, Protection::READ_EXECUTE).map_err(refusal)?;
        }
        Ok(pages)
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.mapping.as_ptr().wrapping_add(self.start)
    }

    fn take(size: usize) -> Result<Pages, Error> {
        let mut newest = SUPPLY.lock().unwrap_or_else(PoisonError::into_inner);
        let supply = match &mut *newest {
            Some(supply) if size <= supply.mapping.len() - supply.used => supply,
            full => {
                let last_size = full.as_ref().map_or(0, |supply| supply.mapping.len());
                let next_size = (2 * last_size).clamp(SMALLEST_MAPPING, LARGEST_MAPPING);
                full.insert(Supply::new(size.max(next_size))?)
            }
        };
        let start = supply.used;
        supply.used += size;
        supply.commit_ahead();
        Ok(Pages { mapping: supply.mapping.clone(), start, size })
    }
}

/// The memory goes back to the system. The pages keep their protection, because changing it would
/// split the mapping.
impl Drop for Pages {
    fn drop(&mut self) {
        #[cfg(unix)]
        // SAFETY: these pages are this value's alone, and a module drops its code only when no
        // instance is left that could run it.
        unsafe {
            let discard = memmap2::UncheckedAdvice::DontNeed;
            self.mapping.unchecked_advise_range(discard, self.start, self.size).ok();
        }
    }
}

impl Supply {
    fn new(size: usize) -> Result<Supply, Error> {
        let mapping = MmapOptions::new().len(size).no_reserve_swap().map_anon().map_err(refusal)?;
        // A huge page would be split as soon as part of it became executable. A kernel that has
        // none refuses the advice.
        #[cfg(target_os = "linux")]
        mapping.advise(memmap2::Advice::NoHugePage).ok();
        Ok(Supply { mapping: Arc::new(mapping.into()), used: 0, committed: 0 })
    }

    /// The advice only saves time, so a kernel may refuse it.
    fn commit_ahead(&mut self) {
        if self.used > self.committed {
            let end = self.mapping.len().min(self.used + self.committed.min(LARGEST_BATCH));
            #[cfg(target_os = "linux")]
            self.mapping
                .advise_range(memmap2::Advice::PopulateWrite, self.committed, end - self.committed)
                .ok();
            self.committed = end;
        }
    }
}

fn refusal(cause: impl Display) -> Error {
    const WHAT: &str = "the JIT's code";
    exhausted_mappings(WHAT)
        .unwrap_or_else(|| Error::System(format!("cannot map {WHAT}: {cause}").into()))
}
