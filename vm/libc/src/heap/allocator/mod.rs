//! The allocator: small blocks come from slabs, and large ones are runs of pages.

mod saved;

pub use saved::{SavedHeap, SavedRun};

use super::pages::{FreePages, PAGE_SIZE, Page, address_of};
use super::slab::{LARGEST_CLASS, Slab, class_of};
use crate::Fault;
use alloc::{boxed::Box, vec::Vec};
use svm::Memory;

#[derive(Default)]
pub struct Heap {
    /// What starts at each page from `first_page`.
    uses: Vec<Use>,
    first_page: Page,
    /// For each class up to the largest used, the slabs with a free block. The last one is drawn
    /// from.
    with_room: Vec<Vec<Page>>,
    free_pages: FreePages,
}

#[derive(Default)]
enum Use {
    #[default]
    Nothing,
    Slab(Box<Slab>),
    /// A block of this many pages.
    Large(u32),
}

impl Heap {
    #[inline(always)]
    pub fn allocate(&mut self, memory: &mut Memory, size: u64) -> Option<u64> {
        if size > LARGEST_CLASS {
            return self.allocate_large(memory, size, PAGE_SIZE);
        }
        let class = class_of(size);
        let page = match self.with_room.get(class).and_then(|slabs| slabs.last()) {
            Some(&page) => page,
            None => self.add_slab(memory, class)?,
        };
        let slab = self.slab(page);
        let offset = slab.take();
        if slab.is_full() {
            self.with_room[class].pop();
        }
        Some(address_of(page) + offset)
    }

    /// `alignment` is a power of two.
    pub fn allocate_aligned(
        &mut self,
        memory: &mut Memory,
        size: u64,
        alignment: u64,
    ) -> Option<u64> {
        match size.max(alignment) {
            // A class whose size is a power of two is aligned to it.
            small @ ..=LARGEST_CLASS => self.allocate(memory, small.next_power_of_two()),
            _ => self.allocate_large(memory, size.max(1), alignment.max(PAGE_SIZE)),
        }
    }

    #[inline]
    pub fn free(&mut self, address: u64) -> Result<(), Fault> {
        let (page, offset) = ((address / PAGE_SIZE) as Page, address % PAGE_SIZE);
        match self.use_at(address) {
            Some(Use::Slab(slab)) => {
                let was_full = slab.is_full();
                slab.give_back(slab.live_block(offset).ok_or(Fault::InvalidFree(address))?);
                if was_full {
                    self.list(page);
                } else if slab.is_unused() {
                    self.retire(page);
                }
            }
            Some(&mut Use::Large(count)) if offset == 0 => self.release(page, count),
            _ if address == 0 => {}
            _ => return Err(Fault::InvalidFree(address)),
        }
        Ok(())
    }

    /// The usable size of a live block.
    pub fn size_of(&mut self, address: u64) -> Result<u64, Fault> {
        match (self.use_at(address), address % PAGE_SIZE) {
            (Some(Use::Slab(slab)), offset) if slab.live_block(offset).is_some() => {
                Ok(slab.block_size.into())
            }
            (Some(&mut Use::Large(count)), 0) => Ok(address_of(count)),
            _ => Err(Fault::InvalidFree(address)),
        }
    }

    /// Makes a live block suit a new size where it stands, if that is possible and wastes little.
    pub fn resize(&mut self, memory: &mut Memory, address: u64, size: u64) -> bool {
        let page = (address / PAGE_SIZE) as Page;
        match (self.use_at(address), page_count(size)) {
            (Some(Use::Slab(slab)), _) => {
                (u64::from(slab.block_size) / 2..=slab.block_size.into()).contains(&size)
            }
            (Some(&mut Use::Large(old)), Some(new)) if size > LARGEST_CLASS => {
                if new <= old {
                    self.free_pages.give_back(page + new, old - new);
                } else if !self.free_pages.take_at(memory, page + old, new - old) {
                    return false;
                }
                self.record(page, Use::Large(new));
                true
            }
            _ => false,
        }
    }

    #[inline(never)]
    fn allocate_large(&mut self, memory: &mut Memory, size: u64, alignment: u64) -> Option<u64> {
        let (count, step) = (page_count(size)?, page_count(alignment)?);
        let taken = self.free_pages.take(memory, count + step - 1)?;
        let start = taken.next_multiple_of(step);
        self.free_pages.give_back(taken, start - taken);
        self.free_pages.give_back(start + count, taken + step - 1 - start);
        self.record(start, Use::Large(count));
        Some(address_of(start))
    }

    #[cold]
    fn add_slab(&mut self, memory: &mut Memory, class: usize) -> Option<Page> {
        let page = self.free_pages.take(memory, 1)?;
        self.record(page, Use::Slab(Box::new(Slab::new(class))));
        self.list(page);
        Some(page)
    }

    /// Notes that a slab has room.
    fn list(&mut self, page: Page) {
        let class = usize::from(self.slab(page).class);
        if self.with_room.len() <= class {
            self.with_room.resize_with(class + 1, Vec::new);
        }
        self.slab(page).list_position = self.with_room[class].len() as u32;
        self.with_room[class].push(page);
    }

    /// Returns an unused slab to the pool, unless its class would need a new one at once.
    fn retire(&mut self, page: Page) {
        let Slab { class, list_position, .. } = *self.slab(page);
        let slabs = &mut self.with_room[usize::from(class)];
        if let [_, .., last] = slabs[..] {
            slabs.swap_remove(list_position as usize);
            self.slab(last).list_position = list_position;
            self.release(page, 1);
        }
    }

    #[inline(never)]
    fn release(&mut self, page: Page, count: u32) {
        self.record(page, Use::Nothing);
        self.free_pages.give_back(page, count);
    }

    fn record(&mut self, page: Page, new: Use) {
        if self.uses.is_empty() {
            self.first_page = page;
        }
        self.uses.splice(..0, (page..self.first_page).map(|_| Use::Nothing));
        self.first_page = self.first_page.min(page);
        let index = (page - self.first_page) as usize;
        self.uses.resize_with(self.uses.len().max(index + 1), Use::default);
        self.uses[index] = new;
    }

    #[inline]
    fn use_at(&mut self, address: u64) -> Option<&mut Use> {
        self.uses.get_mut(
            usize::try_from((address / PAGE_SIZE).wrapping_sub(self.first_page.into())).ok()?,
        )
    }

    #[inline]
    fn slab(&mut self, page: Page) -> &mut Slab {
        match self.use_at(address_of(page)) {
            Some(Use::Slab(slab)) => slab,
            _ => unreachable!("only slabs are listed"),
        }
    }
}

/// The pages that `size` bytes take, unless no memory is that large.
fn page_count(size: u64) -> Option<u32> {
    u32::try_from(size).ok().map(|size| size.div_ceil(PAGE_SIZE as u32))
}
