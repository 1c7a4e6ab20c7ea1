//! Finds data races with vector clocks, so that one is found even if this schedule hides its effect.
//!
//! Each thread has a clock for every thread: how much of that one's past it is ordered after. An
//! access races with an earlier one that lies beyond this. The tables have fixed sizes. Threads and
//! locks that share a place seem more ordered than they are, and old accesses are forgotten, so
//! either can hide a race and neither can make one up.

use crate::layout::state;
use crate::{Editor, View, address_of, tag_of};

/// Threads share a lane of the clocks if their numbers differ by a multiple of this.
const LANES: u64 = 64;
const CLOCKS_SIZE: u64 = 4 * LANES;
const LOCK_BITS: u32 = 12;
const BUCKET_BITS: u32 = 15;
/// A bucket holds so many accesses, each within one aligned word.
const RECORDS: u64 = 4;
const RECORD_SIZE: u64 = 24;

/// The clocks of the threads come first, then those of the locks, and then the buckets.
const LOCKS: u64 = LANES * CLOCKS_SIZE;
const BUCKETS: u64 = LOCKS + (CLOCKS_SIZE << LOCK_BITS);
/// How many zeroed bytes [`state::RACES`] must point to.
pub const TABLES_SIZE: u64 = BUCKETS + ((RECORDS * RECORD_SIZE) << BUCKET_BITS);
/// Only so many bytes at the start of a larger access are looked at.
pub const LARGEST_ACCESS: u64 = 4096;

/// The earlier of the two accesses of a race.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rival {
    pub thread: u32,
    pub site: u32,
    pub is_write: bool,
}

#[derive(Clone, Copy)]
struct Record {
    /// The pointer divided by 8. It has the object's tag, so memory that is used again starts afresh.
    word: u64,
    access: Rival,
    /// The thread's own clock at the time.
    time: u64,
    /// A bit for each byte of the word.
    bytes: u8,
}

impl Record {
    fn read(guest: View<'_>, address: u64) -> Record {
        let [bytes, is_write] = guest.array(address + 20);
        let (thread, site) = (guest.field(address, 8) as u32, guest.field(address, 12) as u32);
        let access = Rival { thread, site, is_write: is_write != 0 };
        Record { word: guest.word(address), access, time: guest.field(address, 16), bytes }
    }

    fn write(self, guest: &mut Editor<'_>, address: u64) {
        guest.write(address, &self.word.to_le_bytes());
        guest.set_field(address, 8, self.access.thread.into());
        guest.set_field(address, 12, self.access.site.into());
        guest.set_field(address, 16, self.time);
        guest.write(address + 20, &[self.bytes, self.access.is_write.into()]);
    }
}

/// Spreads numbers over those with so many bits.
fn scatter(number: u64, bits: u32) -> u64 {
    number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - bits)
}

fn lane_of(thread: u32) -> u32 {
    4 * (thread % LANES as u32)
}

impl View<'_> {
    fn own_clocks(self) -> u64 {
        self.state(state::RACES) + u64::from(self.thread()) % LANES * CLOCKS_SIZE
    }

    fn clocks_of_lock(self, lock: u64) -> u64 {
        self.state(state::RACES) + LOCKS + scatter(address_of(lock), LOCK_BITS) * CLOCKS_SIZE
    }

    /// A thread's own clock counts its releases, and its present lies just beyond the last one.
    fn is_ordered_after(self, earlier: Record) -> bool {
        let lane = lane_of(earlier.access.thread);
        lane == lane_of(self.thread()) || earlier.time < self.field(self.own_clocks(), lane)
    }
}

impl Editor<'_> {
    fn merge_clocks(&mut self, to: u64, from: u64) {
        for lane in (0..CLOCKS_SIZE as u32).step_by(4) {
            let later = self.view().field(to, lane).max(self.view().field(from, lane));
            self.set_field(to, lane, later);
        }
    }

    /// Orders what the running thread does from now on after every release of the lock so far.
    pub fn acquire_lock(&mut self, lock: u64) {
        self.merge_clocks(self.view().own_clocks(), self.view().clocks_of_lock(lock));
    }

    /// Orders what the running thread has done before whatever follows an acquiring of the lock.
    pub fn release_lock(&mut self, lock: u64) {
        let (own, lane) = (self.view().own_clocks(), lane_of(self.view().thread()));
        let time = self.view().field(own, lane) + 1;
        if time > u32::MAX.into() {
            // The clock has no later time, so no more can be told.
            return self
                .set_state(state::KINDS, self.view().kinds().without(crate::Kind::Race).0.into());
        }
        self.set_field(own, lane, time);
        self.merge_clocks(self.view().clocks_of_lock(lock), own);
    }

    /// Records an access. If it races with an earlier one, this gives that and a byte that they share.
    pub fn record_access(
        &mut self,
        pointer: u64,
        size: u64,
        is_write: bool,
        site: u32,
    ) -> Option<(Rival, u64)> {
        if tag_of(pointer) == 0 || size == 0 {
            return None;
        }
        let (thread, last) =
            (self.view().thread(), pointer.saturating_add(size.min(LARGEST_ACCESS) - 1));
        let time = self.view().field(self.view().own_clocks(), lane_of(thread));
        for word in pointer / 8..=last / 8 {
            let (low, high) = (pointer.max(8 * word) % 8, last.min(8 * word + 7) % 8);
            let bytes = (0xff << low) & (0xff >> (7 - high));
            let access = Rival { thread, site, is_write };
            if let Some(earlier) = self.record_word(Record { word, access, time, bytes }) {
                return Some((
                    earlier.access,
                    8 * word + u64::from((earlier.bytes & bytes).trailing_zeros()),
                ));
            }
        }
        None
    }

    fn record_word(&mut self, new: Record) -> Option<Record> {
        let guest = self.view();
        let bucket = guest.state(state::RACES)
            + BUCKETS
            + scatter(new.word, BUCKET_BITS) * RECORDS * RECORD_SIZE;
        // With no better place, the choice varies, so that no record stays or goes every time.
        let mut place =
            (new.time + u64::from(new.access.site) + u64::from(new.bytes.trailing_zeros()))
                % RECORDS;
        let (mut has_replaced, mut is_known) = (false, false);
        for position in 0..RECORDS {
            let old = Record::read(guest, bucket + position * RECORD_SIZE);
            if old.word != new.word || old.bytes & new.bytes == 0 {
                if old.word == 0 && !has_replaced {
                    place = position;
                }
            } else if !guest.is_ordered_after(old) {
                if old.access.is_write || new.access.is_write {
                    return Some(old);
                }
            } else if old.bytes & !new.bytes == 0 && (new.access.is_write || !old.access.is_write) {
                // Whatever would race with the old access races with the new one too.
                place = position;
                has_replaced = true;
            } else if (old.access.thread, old.time) == (new.access.thread, new.time) {
                is_known |=
                    new.bytes & !old.bytes == 0 && (old.access.is_write || !new.access.is_write);
            }
        }
        if has_replaced || !is_known {
            new.write(self, bucket + place * RECORD_SIZE);
        }
        None
    }
}
