//! Finds the blocks that no static object, frame or reachable block points to.

use crate::{Description, Entry, Place, Storage, View, address_of, tag_of};
use alloc::{vec, vec::Vec};

struct Search<'a> {
    guest: View<'a>,
    /// The live blocks, in order of their tags, and whether each has been reached.
    blocks: Vec<Entry>,
    is_reached: Vec<bool>,
    /// What is yet to be scanned, with its size.
    pending: Vec<(Place, u64)>,
}

fn contents(entry: &Entry) -> (Place, u64) {
    (
        Place { address: address_of(entry.start), shadow: Some(entry.shadow.into()) },
        entry.size.into(),
    )
}

impl View<'_> {
    /// The lost blocks, oldest first. Those that only other lost blocks point to come last.
    pub fn leaks(self) -> Vec<Entry> {
        let (mut blocks, others): (Vec<Entry>, Vec<Entry>) =
            self.entries().filter(Entry::is_live).partition(|entry| entry.storage == Storage::Heap);
        if blocks.is_empty() {
            return blocks;
        }
        blocks.sort_by_key(|block| block.start);
        let is_root = |entry: &&Entry| entry.writable > 0 && entry.storage != Storage::View;
        let mut roots: Vec<(Place, u64)> = others.iter().filter(is_root).map(contents).collect();
        for call in Description::of(self).activations(self) {
            roots.push((
                Place { address: call.address, shadow: None },
                call.function.frame_size.into(),
            ));
        }
        // Only a packed struct has pointers that are not aligned, so that search comes second.
        let lost = Search::unreached(self, blocks.clone(), roots.clone(), 8);
        let lost = if lost.is_empty() { lost } else { Search::unreached(self, blocks, roots, 1) };
        let heads = Search::unreached(self, lost.clone(), lost.iter().map(contents).collect(), 8);
        let is_head =
            |block: &Entry| heads.binary_search_by_key(&block.start, |head| head.start).is_ok();
        let (mut first, last): (Vec<Entry>, Vec<Entry>) = lost.into_iter().partition(is_head);
        first.extend(last);
        first
    }
}

impl Search<'_> {
    fn unreached(
        guest: View<'_>,
        blocks: Vec<Entry>,
        roots: Vec<(Place, u64)>,
        step: usize,
    ) -> Vec<Entry> {
        let mut search =
            Search { guest, is_reached: vec![false; blocks.len()], blocks, pending: roots };
        // An honest guest's objects do not overlap, apart from a frame and its variables.
        let mut budget = 3 * guest.size();
        while let Some((place, size)) = search.pending.pop() {
            let Some(rest) = budget.checked_sub(size) else { return Vec::new() };
            budget = rest;
            search.scan(place, size, step);
        }
        let blocks = search.blocks.into_iter().zip(search.is_reached);
        blocks.filter_map(|(block, is_reached)| (!is_reached).then_some(block)).collect()
    }

    fn scan(&mut self, place: Place, size: u64, step: usize) {
        for offset in (0..size.saturating_sub(7)).step_by(step) {
            let tag = tag_of(self.guest.word(place.address + offset));
            if tag != 0
                && let Ok(found) =
                    self.blocks.binary_search_by_key(&tag, |block| tag_of(block.start))
                && !self.is_reached[found]
                && self.guest.first_unset(place.moved(offset), 8).is_none()
            {
                self.is_reached[found] = true;
                self.pending.push(contents(&self.blocks[found]));
            }
        }
    }
}
