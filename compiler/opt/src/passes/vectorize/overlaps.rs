//! Whether the accesses of several trips may be done in the order of the body, each for all the trips at
//! once. What is not known now is tested before the loop.

use std::ops::Range;

use svc_ir::Operand;

use super::Reason;
use super::shape::Transfer;
use crate::analysis::alias::{Aliases, Reach, Region};
use crate::analysis::linear::{Extension, Linear};
use crate::guard::Guard;

/// The accesses that lie a constant apart.
struct Family {
    /// The base of the first, and its evolution.
    base: Operand,
    address: Linear,
}

/// An access, as the bytes that it reaches from its family's base.
#[derive(Clone)]
struct Member {
    family: usize,
    bytes: Range<i64>,
}

#[derive(Default)]
pub struct Overlaps {
    /// How many trips may run at once.
    pub most_trips: usize,
    families: Vec<Family>,
    /// The pairs that only a test can keep apart, the earlier in the body first.
    doubtful: Vec<[Member; 2]>,
    assumptions: Vec<Extension>,
}

fn hull(one: &Range<i64>, other: &Range<i64>) -> Range<i64> {
    one.start.min(other.start)..one.end.max(other.end)
}

/// The bytes that an access reaches on the trips after this one, among so many.
fn on_later_trips(bytes: &Range<i64>, step: i64, trips: usize) -> Range<i64> {
    let moved = |distance: i64| bytes.start + distance..bytes.end + distance;
    hull(&moved(step), &moved(step * (trips as i64 - 1)))
}

impl Overlaps {
    pub fn new(transfers: &[Transfer], aliases: &Aliases) -> Result<Overlaps, Reason> {
        let mut overlaps = Overlaps { most_trips: 64, ..Overlaps::default() };
        let members: Vec<Option<Member>> =
            transfers.iter().map(|transfer| overlaps.admit(transfer)).collect();
        let region = |it: &Transfer| Region {
            kind: it.access.kind,
            ..Region::anywhere_near(it.access.base)
        };
        for (position, later) in transfers.iter().enumerate() {
            for (earlier, first) in transfers[..position].iter().zip(&members) {
                let (store, other) =
                    if later.is_store { (later, earlier) } else { (earlier, later) };
                if !store.is_store || !aliases.changes(Reach::Region(region(store)), region(other))
                {
                    continue;
                }
                let (Some(first), Some(second)) = (first, &members[position]) else {
                    return Err("a store might change what it looks up");
                };
                overlaps.keep_in_order(first, second);
            }
        }
        Ok(overlaps)
    }

    fn admit(&mut self, Transfer { access, address, .. }: &Transfer) -> Option<Member> {
        let address = address.as_ref()?;
        for extension in &address.assumptions {
            if !self.assumptions.contains(extension) {
                self.assumptions.push(*extension);
            }
        }
        let known = self.families.iter().position(|family| family.address.is_parallel(address));
        let family = known.unwrap_or(self.families.len());
        if known.is_none() {
            let mut address = address.clone();
            address.constant -= i64::from(access.offset);
            self.families.push(Family { base: access.base, address });
        }
        let start = address.constant - self.families[family].address.constant;
        Some(Member { family, bytes: start..start + i64::from(access.width.bytes()) })
    }

    /// The earlier access of a later trip now comes before the later one of this trip.
    fn keep_in_order(&mut self, earlier: &Member, later: &Member) {
        if earlier.family != later.family {
            match self
                .doubtful
                .iter_mut()
                .find(|[one, other]| (one.family, other.family) == (earlier.family, later.family))
            {
                Some([one, other]) => {
                    (one.bytes, other.bytes) =
                        (hull(&one.bytes, &earlier.bytes), hull(&other.bytes, &later.bytes));
                }
                None => self.doubtful.push([earlier.clone(), later.clone()]),
            }
            return;
        }
        let step = self.families[earlier.family].address.step;
        let meets = |distance: &usize| {
            let moved = step * *distance as i64;
            earlier.bytes.start + moved < later.bytes.end
                && later.bytes.start < earlier.bytes.end + moved
        };
        self.most_trips = (1..self.most_trips).find(meets).unwrap_or(self.most_trips);
    }

    pub fn test_count(&self) -> usize {
        self.doubtful.len() + self.assumptions.len()
    }

    /// Writes the tests, for a loop of so many `trips` that takes `at_once` at a time.
    pub fn require(&self, guard: &mut Guard, trips: Operand, at_once: usize) {
        for &extension in &self.assumptions {
            guard.require_linear(extension, trips);
        }
        for [earlier, later] in &self.doubtful {
            let [one, other] = [earlier, later].map(|member| &self.families[member.family]);
            let step = one.address.step;
            // At equal steps only the distance matters, so an array may be updated in place.
            let (first, second) = if step == other.address.step {
                let overtaking = on_later_trips(&earlier.bytes, step, at_once);
                (
                    guard.span(one.base, overtaking, 0, trips),
                    guard.span(other.base, later.bytes.clone(), 0, trips),
                )
            } else {
                let first = guard.span(one.base, earlier.bytes.clone(), step, trips);
                (first, guard.span(other.base, later.bytes.clone(), other.address.step, trips))
            };
            guard.require_apart(first, second);
        }
    }
}
