//! The characters that a `%[` of `scanf` accepts.

use super::format_spec::{Format, Unit};
use crate::errno::Errno;
use crate::guest::{Guest, Outcome};
use alloc::vec::Vec;
use core::ops::RangeInclusive;

/// Only a wide format can name this many ranges that lie apart.
const MAX_RANGES: usize = 1 << 16;
/// Sorting costs more for each range as their number grows, so a long set pays this for each.
const FUEL_PER_RANGE: u64 = 16;
const SHORT_SET: usize = 256;

pub struct ScanSet {
    is_negated: bool,
    ranges: Vec<RangeInclusive<u32>>,
}

impl ScanSet {
    /// Reads what follows the `[`, unless the format ends first.
    pub fn read<U: Unit>(
        guest: &mut Guest<'_>,
        format: &mut Format<U>,
    ) -> Outcome<Option<ScanSet>> {
        let is_negated = format.eat(guest.memory, b"^").is_some();
        let mut set = ScanSet { is_negated, ranges: Vec::new() };
        while set.ranges.is_empty() || format.eat(guest.memory, b"]").is_none() {
            let Some(first) = format.next(guest.memory) else { return Ok(None) };
            let (first, mut rest) = (first.into(), *format);
            let mut last = first;
            if rest.eat(guest.memory, b"-").is_some()
                && let Some(after_dash) = rest.next(guest.memory)
                && after_dash != b']'.into()
                && after_dash.into() >= first
            {
                // The last character may also start another range.
                format.next(guest.memory);
                last = after_dash.into();
            }
            set.ranges.push(first..=last);
            if set.ranges.len() > SHORT_SET {
                guest.fuel += FUEL_PER_RANGE;
            }
            if set.ranges.len() == 2 * MAX_RANGES {
                set.merge()?;
            }
        }
        set.merge()?;
        Ok(Some(set))
    }

    /// Sorts the ranges, and joins those that overlap.
    fn merge(&mut self) -> Result<(), Errno> {
        self.ranges.sort_unstable_by_key(|range| *range.start());
        self.ranges.dedup_by(|next, kept| {
            let overlaps = next.start() <= kept.end();
            if overlaps {
                *kept = *kept.start()..=*kept.end().max(next.end());
            }
            overlaps
        });
        if self.ranges.len() > MAX_RANGES { Err(Errno::ENOMEM) } else { Ok(()) }
    }

    pub fn contains(&self, c: u32) -> bool {
        let candidate = self.ranges.get(self.ranges.partition_point(|range| *range.end() < c));
        candidate.is_some_and(|range| range.contains(&c)) != self.is_negated
    }
}
