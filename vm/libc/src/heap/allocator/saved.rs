//! How the heap travels in a snapshot.

use super::{Heap, Use};
use crate::heap::pages::{PAGE_SIZE, Page};
use crate::heap::slab::{Bits, CLASS_SIZES, Slab};
use crate::state::at_most;
use alloc::{boxed::Box, vec::Vec};
use serde::{Deserialize, Serialize};

/// The pages of the largest memory.
const MAX_PAGES: usize = ((4 << 30) / PAGE_SIZE) as usize;

/// The runs of pages that the heap owns. Slabs with room come in the order of their lists, so that
/// a restored heap hands out the same addresses.
#[derive(Serialize, Deserialize)]
pub struct SavedHeap(
    #[serde(deserialize_with = "at_most::<MAX_PAGES, _, _>")] pub Vec<(Page, SavedRun)>,
);

#[derive(Serialize, Deserialize)]
pub enum SavedRun {
    Free(u32),
    Large(u32),
    Slab(u8, Bits),
}

impl Heap {
    pub fn save(&self) -> SavedHeap {
        let mut runs = Vec::new();
        for (page, used) in (self.first_page..).zip(&self.uses) {
            match used {
                Use::Nothing => {}
                Use::Large(count) => runs.push((0, page, SavedRun::Large(*count))),
                Use::Slab(slab) => {
                    runs.push((slab.list_position, page, SavedRun::Slab(slab.class, slab.free)));
                }
            }
        }
        for (page, count) in self.free_pages.runs() {
            runs.push((0, page, SavedRun::Free(count)));
        }
        runs.sort_by_key(|&(list_position, page, _)| (list_position, page));
        SavedHeap(runs.into_iter().map(|(_, page, run)| (page, run)).collect())
    }

    /// Rebuilds a heap, unless its runs overlap or leave memory.
    pub fn restore(SavedHeap(runs): SavedHeap, memory_size: u64) -> Option<Heap> {
        let mut heap = Heap::default();
        let mut owned = alloc::vec![false; (memory_size / PAGE_SIZE) as usize];
        // Recording the lowest page first keeps the table of uses from growing at its front.
        let lowest = runs.iter().map(|&(page, _)| page).min().unwrap_or(0);
        heap.record(lowest.min(owned.len() as Page), Use::Nothing);
        for (page, run) in runs {
            let count =
                if let SavedRun::Free(count) | SavedRun::Large(count) = run { count } else { 1 };
            let pages = owned.get_mut(page as usize..page.checked_add(count)? as usize)?;
            if page == 0 || count == 0 || pages.contains(&true) {
                return None;
            }
            pages.fill(true);
            match run {
                SavedRun::Free(_) => heap.free_pages.give_back(page, count),
                SavedRun::Large(_) => heap.record(page, Use::Large(count)),
                SavedRun::Slab(class, free) => {
                    if usize::from(class) >= CLASS_SIZES.len() {
                        return None;
                    }
                    heap.record(
                        page,
                        Use::Slab(Box::new(Slab::with_free_blocks(class.into(), free))),
                    );
                    if !heap.slab(page).is_full() {
                        heap.list(page);
                    }
                }
            }
        }
        Some(heap)
    }
}
