//! Decodes the kinds of instruction that a guest's code may have, after the index of encodings in
//! Arm's architecture manual. Any other word is refused.

use super::{FIRST_FLOAT, Register};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Add,
    Sub,
    And,
    /// An inclusive or an exclusive or.
    Or,
}

/// The last operand of an operation, or the part of an address that is added to its base.
#[derive(Clone, Copy, Debug)]
pub enum Second {
    Number(i64),
    Left(Register, u32),
    Right(Register, u32),
    /// The low half, extended and then shifted left.
    Extended {
        reg: Register,
        is_signed: bool,
        count: u32,
    },
    Unknown,
}

/// Register 31 is [`STACK`](super::STACK) or [`ZERO`](super::ZERO), as the instruction has it.
#[derive(Clone, Copy, Debug)]
pub enum Decoded {
    Compute {
        operation: Operation,
        is_wide: bool,
        sets_flags: bool,
        dest: Register,
        left: Register,
        right: Second,
    },
    /// Replaces 16 bits. The others become zeros, or ones, or stay.
    Move {
        is_wide: bool,
        dest: Register,
        value: i64,
        shift: u32,
        keeps: bool,
    },
    Bitfield {
        is_wide: bool,
        is_signed: bool,
        dest: Register,
        source: Register,
        rotation: u32,
        top: u32,
    },
    MultiplyAdd {
        is_wide: bool,
        subtracts: bool,
        dest: Register,
        factors: [Register; 2],
        addend: Register,
    },
    Select {
        is_wide: bool,
        increments: bool,
        dest: Register,
        choices: [Register; 2],
    },
    /// Copies a whole word to or from a float register.
    Copy {
        dest: Register,
        source: Register,
    },
    /// Gives a register something that is not followed.
    Other {
        is_wide: bool,
        dest: Register,
    },
    CompareFloats,
    Access {
        is_load: bool,
        is_signed: bool,
        bytes: i64,
        reg: Register,
        base: Register,
        added: Second,
    },
    Literal {
        dest: Register,
        distance: i64,
    },
    CodeAddress {
        dest: Register,
        distance: i64,
    },
    /// The condition is its code in the manual. A test of a register has none.
    Branch {
        condition: Option<u32>,
        distance: i64,
    },
    Jump {
        is_call: bool,
        distance: i64,
    },
    Indirect {
        is_call: bool,
        target: Register,
    },
    Return,
}

#[derive(Clone, Copy)]
struct Word(u32);

impl Word {
    fn is(self, mask: u32, bits: u32) -> bool {
        self.0 & mask == bits
    }

    fn field(self, lowest: u32, length: u32) -> u32 {
        self.0 >> lowest & ((1 << length) - 1)
    }

    fn bit(self, position: u32) -> bool {
        self.field(position, 1) == 1
    }

    fn signed(self, lowest: u32, length: u32) -> i64 {
        i64::from(self.field(lowest, length)) << (64 - length) >> (64 - length)
    }

    fn or_zero(self, lowest: u32) -> Register {
        if self.field(lowest, 5) == 31 { super::ZERO } else { self.or_stack(lowest) }
    }

    fn or_stack(self, lowest: u32) -> Register {
        self.field(lowest, 5) as Register
    }

    fn float(self, lowest: u32) -> Register {
        FIRST_FLOAT + self.or_stack(lowest)
    }

    fn extended(self, count: u32) -> Second {
        let reg = self.or_zero(16);
        match self.field(13, 3) {
            0b011 | 0b111 => Second::Left(reg, count),
            option @ (0b010 | 0b110) => Second::Extended { reg, is_signed: option == 0b110, count },
            _ => Second::Unknown,
        }
    }

    fn shifted(self) -> Second {
        match self.field(22, 2) {
            0 => Second::Left(self.or_zero(16), self.field(10, 6)),
            1 => Second::Right(self.or_zero(16), self.field(10, 6)),
            _ => Second::Unknown,
        }
    }

    /// The manual's `DecodeBitMasks`.
    fn mask(self) -> Option<i64> {
        let period = 1 << (self.field(22, 1) << 6 | !self.field(10, 6) & 0x3f).checked_ilog2()?;
        let (ones, rotation) = (self.field(10, 6) % period + 1, self.field(16, 6) % period);
        let is_set = |position: &u32| (position + rotation) % period < ones;
        Some((0..64).filter(is_set).fold(0, |mask, position| mask | 1 << position))
    }
}

pub fn decode(word: u32) -> Option<Decoded> {
    let word = Word(word);
    integer(word).or_else(|| float(word)).or_else(|| access(word)).or_else(|| transfer(word))
}

fn integer(word: Word) -> Option<Decoded> {
    let (is_wide, dest, first, second) =
        (word.bit(31), word.or_zero(0), word.or_zero(5), word.or_zero(16));
    let arithmetic = if word.bit(30) { Operation::Sub } else { Operation::Add };
    let logic = if matches!(word.field(29, 2), 0 | 3) { Operation::And } else { Operation::Or };
    let logic_sets_flags = word.field(29, 2) == 3;
    let compute = |operation, sets_flags, dest, left, right| Decoded::Compute {
        operation,
        is_wide,
        sets_flags,
        dest,
        left,
        right,
    };
    let dest_or_stack = |sets_flags| if sets_flags { dest } else { word.or_stack(0) };

    Some(if word.is(0x1f80_0000, 0x1100_0000) {
        let number = Second::Number(i64::from(word.field(10, 12)) << (12 * word.field(22, 1)));
        compute(arithmetic, word.bit(29), dest_or_stack(word.bit(29)), word.or_stack(5), number)
    } else if word.is(0x1fe0_0000, 0x0b20_0000) {
        compute(
            arithmetic,
            word.bit(29),
            dest_or_stack(word.bit(29)),
            word.or_stack(5),
            word.extended(word.field(10, 3)),
        )
    } else if word.is(0x1f20_0000, 0x0b00_0000) {
        compute(arithmetic, word.bit(29), dest, first, word.shifted())
    } else if word.is(0x1f80_0000, 0x1200_0000) {
        compute(
            logic,
            logic_sets_flags,
            dest_or_stack(logic_sets_flags),
            first,
            Second::Number(word.mask()?),
        )
    } else if word.is(0x1f00_0000, 0x0a00_0000) {
        compute(
            logic,
            logic_sets_flags,
            dest,
            first,
            if word.bit(21) { Second::Unknown } else { word.shifted() },
        )
    } else if word.is(0x1f80_0000, 0x1280_0000) {
        let shift = 16 * word.field(21, 2);
        let value = i64::from(word.field(5, 16)) << shift;
        Decoded::Move {
            is_wide,
            dest,
            value: if word.bit(30) { value } else { !value },
            shift,
            keeps: word.bit(29),
        }
    } else if word.is(0x3f80_0000, 0x1300_0000) {
        Decoded::Bitfield {
            is_wide,
            is_signed: !word.bit(30),
            dest,
            source: first,
            rotation: word.field(16, 6),
            top: word.field(10, 6),
        }
    } else if word.is(0x7fe0_0000, 0x1b00_0000) {
        Decoded::MultiplyAdd {
            is_wide,
            subtracts: word.bit(15),
            dest,
            factors: [first, second],
            addend: word.or_zero(10),
        }
    } else if word.is(0x7fe0_0800, 0x1a80_0000) {
        Decoded::Select { is_wide, increments: word.bit(10), dest, choices: [first, second] }
    } else if word.is(0x9f00_0000, 0x1000_0000) {
        Decoded::CodeAddress {
            dest,
            distance: word.signed(5, 19) << 2 | i64::from(word.field(29, 2)),
        }
    } else if word.is(0x7fa0_0000, 0x1380_0000)
        || word.is(0x3fe0_c000, 0x1ac0_0000)
        || word.is(0xff00_0000, 0x9b00_0000)
    {
        // These are the rotation, the operations on one register or two, and the other products.
        Decoded::Other { is_wide, dest }
    } else {
        return None;
    })
}

fn float(word: Word) -> Option<Decoded> {
    let to_float = Decoded::Other { is_wide: true, dest: word.float(0) };
    let to_integer = Decoded::Other { is_wide: true, dest: word.or_zero(0) };
    Some(match word.0 & 0xffff_fc00 {
        0x1e60_4000 => Decoded::Copy { dest: word.float(0), source: word.float(5) },
        0x9e66_0000 => Decoded::Copy { dest: word.or_zero(0), source: word.float(5) },
        0x9e67_0000 => Decoded::Copy { dest: word.float(0), source: word.or_zero(5) },
        // These count bits, and clear a register.
        0x0e20_5800 | 0x0e31_b800 | 0x6f00_e400 => to_float,
        0x0e01_3c00 => to_integer,
        _ if word.is(0x7f20_fc00, 0x1e20_0000) => {
            if matches!(word.field(16, 3), 2 | 3 | 7) {
                to_float
            } else {
                to_integer
            }
        }
        _ if word.is(0xff20_fc00, 0x1e20_2000) => Decoded::CompareFloats,
        _ if word.is(0xff20_7c00, 0x1e20_4000) || word.is(0xff20_0800, 0x1e20_0800) => to_float,
        _ => return None,
    })
}

/// No access may change its base.
fn access(word: Word) -> Option<Decoded> {
    let is_float = word.bit(26);
    let reg = if is_float { word.float(0) } else { word.or_zero(0) };
    if word.is(0xfb00_0000, 0x5800_0000) {
        return Some(Decoded::Literal { dest: reg, distance: 4 * word.signed(5, 19) });
    }
    let (size, kind) = (word.field(30, 2), word.field(22, 2));
    let (logarithm, is_load, is_signed) = match (is_float, kind, size) {
        (_, 0 | 1, _) => (size, kind == 1, false),
        (true, _, 0) => (4, kind == 3, false),
        (false, 2, 0..3) => (size, true, true),
        _ => return None,
    };
    let added = if word.is(0x3b00_0000, 0x3900_0000) {
        Second::Number(i64::from(word.field(10, 12)) << logarithm)
    } else if word.is(0x3b20_0c00, 0x3800_0000) {
        Second::Number(word.signed(12, 9))
    } else if word.is(0x3b20_0c00, 0x3820_0800) {
        word.extended(logarithm * word.field(12, 1))
    } else {
        return None;
    };
    Some(Decoded::Access {
        is_load,
        is_signed,
        bytes: 1 << logarithm,
        reg,
        base: word.or_stack(5),
        added,
    })
}

fn transfer(word: Word) -> Option<Decoded> {
    Some(if word.is(0xff00_0010, 0x5400_0000) {
        Decoded::Branch { condition: Some(word.field(0, 4)), distance: 4 * word.signed(5, 19) }
    } else if word.is(0x7e00_0000, 0x3400_0000) {
        Decoded::Branch { condition: None, distance: 4 * word.signed(5, 19) }
    } else if word.is(0x7c00_0000, 0x1400_0000) {
        Decoded::Jump { is_call: word.bit(31), distance: 4 * word.signed(0, 26) }
    } else if word.is(0xffdf_fc1f, 0xd61f_0000) {
        Decoded::Indirect { is_call: word.bit(21), target: word.or_zero(5) }
    } else if word.0 == 0xd65f_03c0 {
        Decoded::Return
    } else {
        return None;
    })
}
