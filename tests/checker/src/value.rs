//! What can be known of a word.

/// The word, read as a signed number, lies from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub const ANY: Range = Range { low: i64::MIN as i128, high: i64::MAX as i128 };
    /// The addresses that some memory may have.
    pub const ADDRESSES: Range = Range { low: 0, high: 1 << 32 };

    /// A result that may have wrapped can be anything.
    pub fn new(low: i128, high: i128) -> Range {
        let range = Range { low, high };
        if range.is_within(Range::ANY) { range } else { Range::ANY }
    }

    pub fn exactly(word: i64) -> Range {
        Range::new(word.into(), word.into())
    }

    pub fn unsigned(bits: u32) -> Range {
        Range::new(0, (1 << bits) - 1)
    }

    pub fn signed(bits: u32) -> Range {
        Range::new(-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
    }

    pub fn constant(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low as i64)
    }

    pub fn is_within(self, outer: Range) -> bool {
        outer.low <= self.low && self.high <= outer.high
    }

    /// What it becomes when it is cut down to the values of `kept`.
    pub fn cut_to(self, kept: Range) -> Range {
        if self.is_within(kept) { self } else { kept }
    }

    pub fn plus(self, other: Range) -> Range {
        Range::new(self.low + other.low, self.high + other.high)
    }

    pub fn minus(self, other: Range) -> Range {
        Range::new(self.low - other.high, self.high - other.low)
    }

    pub fn times(self, other: Range) -> Range {
        let products = [
            self.low * other.low,
            self.low * other.high,
            self.high * other.low,
            self.high * other.high,
        ];
        Range::new(products.into_iter().min().unwrap(), products.into_iter().max().unwrap())
    }

    pub fn and(self, other: Range) -> Range {
        let highest =
            [self, other].into_iter().filter(|range| range.low >= 0).map(|range| range.high).min();
        highest.map_or(Range::ANY, |high| Range::new(0, high))
    }

    /// This also holds for an exclusive or.
    pub fn or(self, other: Range) -> Range {
        let both = self.either(other);
        if both.low >= 0 { Range::unsigned(128 - both.high.leading_zeros()) } else { Range::ANY }
    }

    pub fn shifted_left(self, count: u32) -> Range {
        if count < 63 { self.times(Range::exactly(1 << count)) } else { Range::ANY }
    }

    /// Zeros come in at the top.
    pub fn shifted_right(self, count: u32) -> Range {
        if self.low >= 0 {
            Range::new(self.low >> count, self.high >> count)
        } else {
            Range::unsigned(64 - count)
        }
    }

    pub fn either(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// What they have in common, if anything.
    pub fn both(self, other: Range) -> Option<Range> {
        let common = Range { low: self.low.max(other.low), high: self.high.min(other.high) };
        if common.low <= common.high { Some(common) } else { None }
    }

    /// Rounds each end outwards to a power of two, so that going round a loop comes to an end.
    pub fn widened(self) -> Range {
        let rounded = |size: i128| match size {
            ..=0 => size.signum(),
            1..=0x7fff_ffff => 1 << 31,
            0x8000_0000..=0x3f_ffff_ffff => (size as u128).next_power_of_two() as i128,
            _ => 1 << 63,
        };
        Range { low: -rounded(-self.low).max(0), high: rounded(self.high + 1).max(1) - 1 }
    }
}

/// What a word is, besides a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Number,
    /// The start of the guest's memory, plus the sum that is its origin.
    #[cfg(target_arch = "aarch64")]
    InGuest,
    /// What this field of the context holds.
    #[cfg(target_arch = "aarch64")]
    Field(i64),
    /// An entry of the jump table at this offset.
    #[cfg(target_arch = "aarch64")]
    Target(usize),
    /// The entry of a routine.
    #[cfg(target_arch = "aarch64")]
    Entry,
    /// Its low byte is 0 or 1.
    #[cfg(target_arch = "x86_64")]
    FlagInLowByte,
    /// A distance from the first readable or writable byte, from which so many bytes are valid.
    Valid {
        writes: bool,
        bytes: i64,
    },
    /// At most the top of the guest's stack, less this much.
    BelowTop(i64),
    /// The same, and not below the stack's limit.
    OnStack(i64),
    /// The host's address of this offset in the function's code.
    Code(usize),
    /// The frame pointer plus this much.
    Frame(i64),
    /// A number below the length of the table of functions, times this.
    TableIndex(i64),
    TableEntry,
    Routine,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    pub range: Range,
    pub kind: Kind,
}

impl Value {
    pub const UNKNOWN: Value = Value { range: Range::ANY, kind: Kind::Number };

    pub fn of(kind: Kind) -> Value {
        let range = if let Kind::OnStack(_) = kind { Range::ADDRESSES } else { Range::ANY };
        Value { range, kind }
    }

    pub fn either(self, other: Value) -> Value {
        let kind = if self.kind == other.kind { self.kind } else { Kind::Number };
        Value { range: self.range.either(other.range), kind }
    }
}

impl From<Range> for Value {
    fn from(range: Range) -> Value {
        Value { range, kind: Kind::Number }
    }
}
