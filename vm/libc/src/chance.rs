//! Random bytes, and the seed that makes them and the clock repeatable.

use crate::Libc;
use crate::errno::Errno;
use crate::files::FUEL_PER_SYSTEM_CALL;
use crate::grants::Epoch;
use crate::guest::{Guest, Outcome};
use crate::table::{Table, list};
use core::time::Duration;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::xxh64;

/// A seeded clock starts at the beginning of the year 2000.
const SEEDED_START: Duration = Duration::from_secs(946_684_800);
/// Each reading moves a seeded clock on by so many nanoseconds, so that a program which waits for
/// it gets there.
const SEEDED_TICK: u64 = 100_000;

/// How far a guest has come in what a seed decides. It is part of a snapshot, and the seed is not.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Progress {
    words_drawn: u64,
    nanoseconds: u64,
}

impl Progress {
    pub fn read_clock(&mut self, epoch: Epoch) -> Duration {
        self.pass(SEEDED_TICK);
        let elapsed = Duration::from_nanos(self.nanoseconds);
        match epoch {
            Epoch::Unix => SEEDED_START + elapsed,
            Epoch::Start => elapsed,
        }
    }

    pub fn pass(&mut self, nanoseconds: u64) {
        self.nanoseconds = self.nanoseconds.saturating_add(nanoseconds);
    }

    fn draw(&mut self, seed: u64, buffer: &mut [u8]) {
        for chunk in buffer.chunks_mut(8) {
            let word = xxh64(&self.words_drawn.to_le_bytes(), seed);
            chunk.copy_from_slice(&word.to_le_bytes()[..chunk.len()]);
            self.words_drawn = self.words_drawn.wrapping_add(1);
        }
    }
}

pub fn list(table: &mut Table) {
    list!(table.add: __svm_random);
}

impl Libc {
    pub(crate) fn fill_randomly(&mut self, buffer: &mut [u8]) -> Result<(), Errno> {
        self.fuel_owed += buffer.len() as u64;
        match (self.grants.seed, self.grants.randomness) {
            (Some(seed), _) => self.progress.draw(seed, buffer),
            (None, Some(fill)) => fill(buffer)?,
            (None, None) => {
                self.note(b"the program was granted no randomness");
                return Err(Errno::ENOSYS);
            }
        }
        Ok(())
    }
}

fn __svm_random(guest: &mut Guest<'_>, buffer: u64, size: u64) -> Outcome<i32> {
    guest.fuel += FUEL_PER_SYSTEM_CALL;
    guest.libc.fill_randomly(guest.memory.bytes_mut(buffer, size)?)?;
    Ok(0)
}
