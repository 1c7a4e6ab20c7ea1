//! What is known at one point of the code.

use std::collections::{BTreeMap, BTreeSet};

use crate::host::{LOWEST, Register};
use crate::value::{Range, Value};

/// Somewhere that a word is kept: a whole register, or a slot at an offset from the frame's start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Register(Register),
    Slot(i64),
}

/// `base + index * scale + offset`, which wraps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sum {
    pub base: Option<Place>,
    pub index: Option<(Place, i64)>,
    pub offset: i64,
}

impl Sum {
    /// The same sum once `place` has been overwritten, if it is not needed or has a copy.
    fn without(self, place: Place, copy: Option<Place>) -> Option<Sum> {
        let mut sum = self;
        if sum.base == Some(place) {
            sum.base = Some(copy?);
        }
        if let Some((index, _)) = &mut sum.index
            && *index == place
        {
            *index = copy?;
        }
        Some(sum)
    }
}

/// The second operand of a comparison.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Field(i64),
    Constant(i64),
    /// The flags say whether the upper half is clear.
    #[cfg(target_arch = "aarch64")]
    LowHalf,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// What is missing here can be anything.
    values: BTreeMap<Place, Value>,
    /// How some places were computed from others that have not changed since.
    origins: BTreeMap<Place, Sum>,
    /// The places that hold the same word, with each pair in both orders.
    copies: BTreeSet<(Place, Place)>,
    /// What the flags say, if that is of use.
    pub comparison: Option<(Place, Limit)>,
    /// The place that the flags say was subtracted from, with its value if nothing was borrowed.
    pub difference: Option<(Place, Value)>,
    /// How far the frame pointer has been moved on for a call.
    pub frame_shift: i64,
    /// Whether the return address is where a return would take it from.
    pub can_return: bool,
    /// How many bytes of the frame are known to exist.
    pub room: i64,
    /// Whether the frame's slot for its address on the guest's stack has been set.
    pub has_frame_address: bool,
    /// Whether the facts contradict each other, so that control never comes this way.
    pub is_impossible: bool,
}

impl State {
    pub fn get(&self, place: Place) -> Value {
        self.values.get(&place).copied().unwrap_or(Value::UNKNOWN)
    }

    pub fn origin(&self, place: Place) -> Option<Sum> {
        self.origins.get(&place).copied()
    }

    /// Notes that the flags have changed, and say no more than `comparison`.
    pub fn set_flags(&mut self, comparison: Option<(Place, Limit)>) {
        self.comparison = comparison;
        self.difference = None;
    }

    /// Records more about the word that a place holds already.
    pub fn learn(&mut self, place: Place, value: Value) {
        if value == Value::UNKNOWN {
            self.values.remove(&place);
        } else {
            self.values.insert(place, value);
        }
    }

    fn copies_of(&self, place: Place) -> Vec<Place> {
        let pairs = self.copies.range((place, Place::Register(LOWEST))..);
        pairs.take_while(|(first, _)| *first == place).map(|&(_, copy)| copy).collect()
    }

    /// Notes that `place` has just been given the word in `source`.
    pub fn note_copy(&mut self, place: Place, source: Place) {
        if place == source {
            return;
        }
        for other in self.copies_of(source).into_iter().chain([source]) {
            self.copies.extend([(place, other), (other, place)]);
        }
    }

    pub fn write(&mut self, place: Place, value: Value, origin: Option<Sum>) {
        let copies = self.copies_of(place);
        for &copy in &copies {
            self.copies.remove(&(place, copy));
            self.copies.remove(&(copy, place));
        }
        let copy = copies.first().copied();
        if let (Some(old), Some(copy)) = (self.origins.remove(&place), copy) {
            self.origins.insert(copy, old);
        }
        self.origins.extend(origin.map(|sum| (place, sum)));
        self.origins.retain(|_, sum| match sum.without(place, copy) {
            Some(renamed) => {
                *sum = renamed;
                true
            }
            None => false,
        });
        self.comparison.take_if(|(compared, _)| *compared == place);
        self.difference.take_if(|(reduced, _)| *reduced == place);
        self.learn(place, value);
    }

    fn range_of_part(&self, part: Option<(Place, i64)>) -> Range {
        part.map_or(Range::exactly(0), |(place, scale)| {
            self.get(place).range.times(Range::exactly(scale))
        })
    }

    pub fn range_of(&self, sum: Sum) -> Range {
        let base = self.range_of_part(sum.base.map(|base| (base, 1)));
        base.plus(self.range_of_part(sum.index)).plus(Range::exactly(sum.offset))
    }

    /// Notes the range that a place's word lies in, and what follows for those that it came from.
    pub fn narrow(&mut self, place: Place, range: Range) {
        for place in self.copies_of(place).into_iter().chain([place]) {
            let value = self.get(place);
            let Some(common) = value.range.both(range) else {
                self.is_impossible = true;
                return;
            };
            self.learn(place, Value { range: common, ..value });
            if let Some(origin) = self.origin(place) {
                self.narrow_sum(origin, range);
            }
        }
    }

    pub fn narrow_sum(&mut self, sum: Sum, range: Range) {
        let rest = range.minus(Range::exactly(sum.offset));
        let scaled = self.range_of_part(sum.index);
        let for_index = rest.minus(self.range_of_part(sum.base.map(|base| (base, 1))));
        if let Some(base) = sum.base {
            self.narrow(base, rest.minus(scaled));
        }
        // A product that wrapped says nothing of its factor.
        if let Some((index, scale)) = sum.index
            && (scale == 1 || scaled != Range::ANY && for_index != Range::ANY)
        {
            let scale = i128::from(scale);
            self.narrow(
                index,
                Range::new(for_index.low.div_euclid(scale), for_index.high.div_euclid(scale)),
            );
        }
    }

    /// Keeps what also holds in `other`, and says whether anything was lost.
    pub fn merge(&mut self, other: &State, widens: bool) -> bool {
        let before = self.clone();
        self.values.retain(|&place, value| {
            let merged = value.either(other.get(place));
            let range = if widens && merged.range != value.range {
                merged.range.widened()
            } else {
                merged.range
            };
            *value = Value { range, ..merged };
            *value != Value::UNKNOWN
        });
        self.origins.retain(|&place, sum| other.origin(place) == Some(*sum));
        self.copies.retain(|pair| other.copies.contains(pair));
        self.comparison.take_if(|it| other.comparison != Some(*it));
        self.difference.take_if(|it| other.difference != Some(*it));
        self.room = self.room.min(other.room);
        self.has_frame_address &= other.has_frame_address;
        *self != before
    }
}
