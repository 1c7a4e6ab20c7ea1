//! The pool of free pages: best fit, with neighbours merged, and more taken from the end of memory.

use alloc::collections::{BTreeMap, BTreeSet};
use svm::Memory;

pub const PAGE_SIZE: u64 = 16 << 10;

/// Pages are numbered from address zero.
pub type Page = u32;

#[derive(Default)]
pub struct FreePages {
    /// The length of each run by its first page.
    by_start: BTreeMap<Page, u32>,
    by_length: BTreeSet<(u32, Page)>,
}

pub fn address_of(page: Page) -> u64 {
    u64::from(page) * PAGE_SIZE
}

impl FreePages {
    pub fn runs(&self) -> impl Iterator<Item = (Page, u32)> {
        self.by_start.iter().map(|(&start, &length)| (start, length))
    }

    /// Takes a run of `count` pages.
    pub fn take(&mut self, memory: &mut Memory, count: u32) -> Option<Page> {
        let start = match self.by_length.range((count, 0)..).next() {
            Some(&(_, best_fit)) => best_fit,
            None => self.start_of_free_end(memory),
        };
        if self.take_at(memory, start, count) { Some(start) } else { None }
    }

    /// The first of the free pages that reach the end of memory, or else the page after that end.
    fn start_of_free_end(&self, memory: &Memory) -> Page {
        let end = memory.size().div_ceil(PAGE_SIZE) as Page;
        match self.by_start.last_key_value() {
            Some((&start, &length)) if start + length == end => start,
            _ => end,
        }
    }

    /// Takes the `count` pages from `start`, if they begin a free run or lie past the end of
    /// memory.
    pub fn take_at(&mut self, memory: &mut Memory, start: Page, count: u32) -> bool {
        let free = self.by_start.get(&start).copied().unwrap_or(0);
        if free < count {
            let missing = (address_of(start) + address_of(count)).saturating_sub(memory.size());
            if address_of(start + free) < memory.size() || memory.grow(missing).is_none() {
                return false;
            }
        }
        self.remove(start);
        self.insert(start + count, free.saturating_sub(count));
        true
    }

    pub fn give_back(&mut self, mut start: Page, count: u32) {
        let end = start + count + self.remove(start + count);
        if let Some((&before, &length)) = self.by_start.range(..start).next_back()
            && before + length == start
        {
            self.remove(before);
            start = before;
        }
        self.insert(start, end - start);
    }

    fn insert(&mut self, start: Page, length: u32) {
        if length > 0 {
            self.by_start.insert(start, length);
            self.by_length.insert((length, start));
        }
    }

    /// Removes the run at `start`, if there is one, and gives its length.
    fn remove(&mut self, start: Page) -> u32 {
        let length = self.by_start.remove(&start).unwrap_or(0);
        self.by_length.remove(&(length, start));
        length
    }
}
