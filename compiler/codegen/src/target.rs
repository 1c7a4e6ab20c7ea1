//! What the allocator knows about a machine: its registers and what using them costs.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

use svc_ir::Ty;

use crate::switch::SwitchStyle;

/// A machine that functions can be allocated for.
pub trait Target {
    /// What an instruction does. The allocator never looks inside: it sees only operands and
    /// effects.
    type Op;

    const REGISTERS: RegisterFile;
    const SWITCHES: SwitchStyle;
    /// A return or an indirect jump whose block has at most this many steps is copied in place of a
    /// jump to it.
    const DUPLICATED_STEPS: usize;

    fn register_name(reg: Reg) -> String;
}

/// Costs are for one execution, on a scale where a move between a register and a spill slot costs
/// 1.
#[derive(Clone, Copy, Debug)]
pub struct RegisterFile {
    /// The integer registers that may be allocated, best first.
    pub int: &'static [Tier],
    pub float: &'static [Tier],
    /// A move between two registers.
    pub copy_cost: f32,
    /// An operand that may be anywhere, and is in a spill slot.
    pub slot_operand_cost: f32,
}

/// Registers that cost the same.
#[derive(Clone, Copy, Debug)]
pub struct Tier {
    /// Best first.
    pub registers: &'static [Reg],
    /// Paid for each operand.
    pub operand_cost: f32,
    /// Paid when the register is live across a call that does not clobber it.
    pub call_cost: f32,
    /// Paid once for each call of a function that uses the register at all.
    pub entry_cost: f32,
}

impl Tier {
    /// Registers with no cost of their own.
    pub const fn free(registers: &'static [Reg]) -> Tier {
        Tier { registers, operand_cost: 0.0, call_cost: 0.0, entry_cost: 0.0 }
    }
}

impl RegisterFile {
    pub fn tiers(&self, class: Class) -> &'static [Tier] {
        match class {
            Class::Int => self.int,
            Class::Float => self.float,
        }
    }

    /// The registers of a class whose tier passes a test.
    pub(crate) fn select(&self, class: Class, test: impl Fn(&Tier) -> bool) -> RegSet {
        self.tiers(class)
            .iter()
            .filter(|tier| test(tier))
            .flat_map(|tier| tier.registers)
            .copied()
            .collect()
    }
}

/// A kind of register. Values never move from one class to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Int,
    /// Vectors too.
    Float,
}

impl Class {
    pub const ALL: [Class; 2] = [Class::Int, Class::Float];

    pub fn of(ty: Ty) -> Class {
        if ty.is_int() { Class::Int } else { Class::Float }
    }
}

/// A register, numbered by its target from 0 to 63. The classes use different numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u8);

impl Reg {
    pub(crate) const COUNT: usize = 64;

    pub fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(u64);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);
    pub const ALL: RegSet = RegSet(u64::MAX);

    pub const fn of(registers: &[Reg]) -> RegSet {
        match registers {
            [] => RegSet::EMPTY,
            [first, rest @ ..] => RegSet(1 << first.0 | RegSet::of(rest).0),
        }
    }

    pub const fn union(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }

    pub fn contains(self, reg: Reg) -> bool {
        self.0 >> reg.0 & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The member with the lowest number.
    pub fn first(self) -> Option<Reg> {
        (self.0 != 0).then(|| Reg(self.0.trailing_zeros() as u8))
    }

    /// In ascending order.
    pub fn iter(mut self) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || {
            let reg = self.first()?;
            self -= reg;
            Some(reg)
        })
    }
}

impl From<Reg> for RegSet {
    fn from(reg: Reg) -> RegSet {
        RegSet(1 << reg.0)
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(registers: I) -> RegSet {
        registers.into_iter().fold(RegSet::EMPTY, RegSet::bitor)
    }
}

impl<T: Into<RegSet>> BitOr<T> for RegSet {
    type Output = RegSet;

    fn bitor(self, other: T) -> RegSet {
        RegSet(self.0 | other.into().0)
    }
}

impl<T: Into<RegSet>> BitOrAssign<T> for RegSet {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl BitAnd for RegSet {
    type Output = RegSet;

    fn bitand(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }
}

impl<T: Into<RegSet>> Sub<T> for RegSet {
    type Output = RegSet;

    fn sub(self, other: T) -> RegSet {
        RegSet(self.0 & !other.into().0)
    }
}

impl<T: Into<RegSet>> SubAssign<T> for RegSet {
    fn sub_assign(&mut self, other: T) {
        *self = *self - other;
    }
}
