//! The integer types, and the promotions and conversions that operands undergo (C17 6.3.1).

use super::{Kind, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rank {
    Bool,
    /// `_BitInt`, which is never promoted. Where widths differ, they decide and not the ranks.
    BitPrecise,
    Char,
    Short,
    Int,
    Long,
    LongLong,
    Int128,
}

/// As in gcc, a bit-field has a type of its own, with fewer `bits` than its rank holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Integer {
    pub rank: Rank,
    pub bits: u8,
    pub is_signed: bool,
}

impl Integer {
    /// How a pointer is computed with.
    pub const ADDRESS: Integer = Integer { rank: Rank::Long, bits: 64, is_signed: false };

    pub fn of_width(bits: u8, is_signed: bool) -> Integer {
        let rank = match bits {
            ..=8 => Rank::Char,
            9..=16 => Rank::Short,
            17..=32 => Rank::Int,
            33..=64 => Rank::Long,
            _ => Rank::Int128,
        };
        Integer { rank, bits, is_signed }
    }

    pub fn bytes(self) -> u32 {
        u32::from(self.bits).div_ceil(8).next_power_of_two()
    }

    /// `value` reduced to this type. An `unsigned __int128` keeps its bits, and so may look
    /// negative.
    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - self.bits;
        if self.is_signed {
            value << unused >> unused
        } else {
            ((value as u128) << unused >> unused) as i128
        }
    }

    pub fn holds(self, value: i128) -> bool {
        self.wrap(value) == value
    }

    /// Whether each value of `other` is one of this type.
    pub fn includes(self, other: Integer) -> bool {
        if self.is_signed == other.is_signed {
            self.bits >= other.bits
        } else {
            self.is_signed && self.bits > other.bits
        }
    }
}

impl Types {
    /// The integer type of `bits` bits.
    pub fn integer_of_width(&mut self, bits: u8, is_signed: bool) -> Type {
        self.intern(Kind::Int(Integer::of_width(bits, is_signed)))
    }

    pub fn bit_precise(&mut self, bits: u8, is_signed: bool) -> Type {
        self.intern(Kind::Int(Integer { rank: Rank::BitPrecise, bits, is_signed }))
    }

    /// The integer promotions (C17 6.3.1.1p2).
    pub fn promoted(&self, ty: Type) -> Type {
        match self.integer(ty) {
            Some(integer) if integer.bits < 32 && integer.rank != Rank::BitPrecise => Type::INT,
            _ => self.underlying(ty),
        }
    }

    /// The default argument promotions (C17 6.5.2.2p6).
    pub fn promoted_argument(&self, ty: Type) -> Type {
        if ty.is(Type::FLOAT) { Type::DOUBLE } else { self.promoted(ty) }
    }

    /// The usual arithmetic conversions of two real types (C17 6.3.1.8).
    pub fn common_real(&mut self, left: Type, right: Type) -> Type {
        let (left, right) = (self.promoted(left), self.promoted(right));
        match (self.integer(left), self.integer(right)) {
            _ if left == right => left,
            (Some(a), Some(b)) if a.bits == b.bits => self.intern(Kind::Int(Integer {
                rank: a.rank.max(b.rank),
                is_signed: a.is_signed && b.is_signed,
                ..a
            })),
            (Some(a), Some(b)) if a.bits > b.bits => left,
            (Some(_), _) => right,
            (None, Some(_)) => left,
            (None, None) => Type::plain(left.id.max(right.id)),
        }
    }
}
