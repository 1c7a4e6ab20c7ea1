//! AArch64: the part of Armv8.0-A that C needs, with its vector instructions (NEON).
//!
//! `immediates.rs` says which numbers an instruction can hold, and builds the others.

mod constraints;
mod encode;
mod immediates;
mod print;
mod rows;

use alloc::string::String;

pub use self::immediates::{constant, fits_arithmetic, float_immediate, is_bit_mask};
pub use self::print::register_name;
pub use self::rows::*;
use crate::{Code, Instruction, Names, Reg, Symbol};

/// Register 31 is the stack pointer in an address, in [`Inst::Immediate`] and in
/// [`Inst::Extended`], unless it is the result of a comparison. Anywhere else it is zero.
pub const SP: Reg = Reg(31);
pub const ZERO: Reg = Reg(31);
pub const FP: Reg = Reg(29);
pub const LR: Reg = Reg(30);
/// An access to a symbol builds its address here.
pub const IP0: Reg = Reg(16);
pub const IP1: Reg = Reg(17);
/// [`Simd::LookUpPair`] reads its table from this register and the next.
pub const TABLE: Reg = Reg::float(30);

/// How much of a register an operation takes. For floats these are `float` and `double`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Word,
    Double,
}

impl Size {
    pub fn of_bytes(bytes: u32) -> Size {
        if bytes <= 4 { Size::Word } else { Size::Double }
    }

    pub fn bits(self) -> u8 {
        if self == Size::Word { 32 } else { 64 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address<R = Reg> {
    /// The offset must [fit](Access::fits).
    Offset { base: R, offset: i32 },
    /// A scaled index is multiplied by the size of the access. Only words and doublewords extend.
    Indexed { base: R, index: R, extend: Extend, is_scaled: bool },
    /// The base moves by the step before the access.
    Before { base: R, step: i32 },
    /// The base moves by the step after the access.
    After { base: R, step: i32 },
    /// It takes a second instruction, and has to be aligned to the size of the access.
    Symbol { symbol: Symbol, offset: i32 },
}

impl<R> Address<R> {
    pub const fn at(base: R, offset: i32) -> Self {
        Address::Offset { base, offset }
    }
}

/// What a jump depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When<R = Reg> {
    Always,
    Flags(Cond),
    Zero { is_zero: bool, size: Size, reg: R },
    Bit { is_zero: bool, bit: u8, reg: R },
}

impl<R> When<R> {
    pub fn negated(self) -> Self {
        match self {
            When::Always => unreachable!("no jump is never taken"),
            When::Flags(cond) => When::Flags(!cond),
            When::Zero { is_zero, size, reg } => When::Zero { is_zero: !is_zero, size, reg },
            When::Bit { is_zero, bit, reg } => When::Bit { is_zero: !is_zero, bit, reg },
        }
    }

    /// How many bytes such a jump goes, either way. No assembler stretches it.
    pub fn reach(&self) -> i64 {
        match self {
            When::Always => 1 << 27,
            When::Flags(_) | When::Zero { .. } => 1 << 20,
            When::Bit { .. } => 1 << 15,
        }
    }
}

/// An instruction. Each variant is a shape of operands, and its `op` picks one of the shape's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inst<R = Reg> {
    Plain(Plain),
    /// Only the logical operations rotate.
    Shifted {
        op: Alu,
        size: Size,
        dest: R,
        left: R,
        right: R,
        shift: Shift,
        count: u8,
    },
    /// The operation is arithmetic, and `right` is extended and then shifted left by up to 4.
    Extended {
        op: Alu,
        size: Size,
        dest: R,
        left: R,
        right: R,
        extend: Extend,
        count: u8,
    },
    /// The operation is arithmetic, and the value must [fit](fits_arithmetic).
    Immediate {
        op: Alu,
        size: Size,
        dest: R,
        source: R,
        value: u32,
    },
    /// The operation is logical and inverts nothing, and the value is a [mask](is_bit_mask).
    Mask {
        op: Alu,
        size: Size,
        dest: R,
        source: R,
        value: u64,
    },
    /// The value goes to one of the register's 16-bit parts, counted from the lowest.
    Wide {
        op: Wide,
        size: Size,
        dest: R,
        value: u16,
        part: u8,
    },
    /// Takes the bits up to `top`, and rotates them to the right.
    Bitfield {
        op: Bitfield,
        size: Size,
        dest: R,
        source: R,
        rotation: u8,
        top: u8,
    },
    /// Shifts the two registers to the right as one, and keeps the low half.
    Extract {
        size: Size,
        dest: R,
        high: R,
        low: R,
        count: u8,
    },
    Unary {
        op: Unary,
        size: Size,
        dest: R,
        source: R,
    },
    Binary {
        op: Binary,
        size: Size,
        dest: R,
        left: R,
        right: R,
    },
    Multiply {
        op: Multiply,
        size: Size,
        dest: R,
        left: R,
        right: R,
        addend: R,
    },
    Convert {
        op: Convert,
        to: Size,
        from: Size,
        dest: R,
        source: R,
    },
    Select {
        op: Select,
        size: Size,
        dest: R,
        then: R,
        otherwise: R,
        cond: Cond,
    },
    /// Without `right` it compares with zero.
    FloatCompare {
        op: FloatCompare,
        size: Size,
        left: R,
        right: Option<R>,
    },
    /// The code is one that [`float_immediate`] gives.
    FloatConstant {
        size: Size,
        dest: R,
        code: u8,
    },
    Access {
        op: Access,
        reg: R,
        address: Address<R>,
    },
    /// Two neighbouring accesses, [if there is such an instruction](Access::fits_pair).
    Pair {
        op: Access,
        first: R,
        second: R,
        address: Address<R>,
    },
    Ordered {
        op: Ordered,
        bytes: u8,
        reg: R,
        address: R,
    },
    /// A release that follows an exclusive load. The status becomes zero if it succeeds.
    StoreExclusive {
        bytes: u8,
        status: R,
        source: R,
        address: R,
    },
    /// Finds the address of a symbol. Only [`Locate::Near`] takes an offset.
    Locate {
        op: Locate,
        dest: R,
        symbol: Symbol,
        offset: i32,
    },
    /// Leaves in `x0` a thread-local's distance from the thread pointer, by a call that changes
    /// only that register and the link register.
    LocateDynamically {
        symbol: Symbol,
    },
    ThreadPointer {
        dest: R,
    },
    /// The address that is so many bytes from this instruction, within 1 MiB.
    Nearby {
        dest: R,
        distance: i32,
    },
    /// Loads the eight bytes that are there.
    Literal {
        dest: R,
        distance: i32,
    },
    /// `lane` is the size in bytes of the narrowest lanes. The row's [`Form`] says what else counts.
    Simd {
        op: Simd,
        lane: u8,
        dest: R,
        left: R,
        right: R,
        number: u8,
    },
    Jump {
        when: When<R>,
        label: u32,
    },
    Call {
        target: Symbol,
        is_tail: bool,
    },
    Indirect {
        target: R,
        is_call: bool,
    },
}

impl<R: Copy + From<Reg>> Inst<R> {
    /// Copies an integer register, but not the stack pointer.
    pub fn copy(size: Size, dest: R, source: R) -> Self {
        Inst::alu(Alu::Or, size, dest, ZERO.into(), source)
    }

    pub fn alu(op: Alu, size: Size, dest: R, left: R, right: R) -> Self {
        Inst::Shifted { op, size, dest, left, right, shift: Shift::Left, count: 0 }
    }

    /// An addition or subtraction with a number of either sign, if an instruction can hold it.
    pub fn with_number(op: Alu, size: Size, dest: R, source: R, number: i64) -> Option<Self> {
        let op = match op {
            _ if number >= 0 => op,
            Alu::Add => Alu::Sub,
            Alu::Sub => Alu::Add,
            Alu::AddWithFlags => Alu::SubWithFlags,
            _ => Alu::AddWithFlags,
        };
        let value = number.unsigned_abs();
        fits_arithmetic(value).then_some(Inst::Immediate {
            op,
            size,
            dest,
            source,
            value: value as u32,
        })
    }

    pub fn add(size: Size, dest: R, source: R, number: i64) -> Option<Self> {
        Inst::with_number(Alu::Add, size, dest, source, number)
    }

    pub fn compare(size: Size, source: R, number: i64) -> Option<Self> {
        Inst::with_number(Alu::SubWithFlags, size, ZERO.into(), source, number)
    }

    /// The count is below the size.
    pub fn shift(shift: Shift, size: Size, dest: R, source: R, count: u8) -> Self {
        let top = size.bits() - 1;
        let field = |op, rotation, top| Inst::Bitfield { op, size, dest, source, rotation, top };
        match shift {
            Shift::Left => field(Bitfield::Unsigned, count.wrapping_neg() & top, top - count),
            Shift::Right => field(Bitfield::Unsigned, count, top),
            Shift::RightSigned => field(Bitfield::Signed, count, top),
            Shift::Rotate => Inst::Extract { size, dest, high: source, low: source, count },
        }
    }

    /// Extends the low `bits` by their sign.
    pub fn extend_sign(size: Size, dest: R, source: R, bits: u8) -> Self {
        Inst::Bitfield { op: Bitfield::Signed, size, dest, source, rotation: 0, top: bits - 1 }
    }

    /// Gives 1 if the condition holds, and otherwise 0.
    pub fn set_if(cond: Cond, dest: R) -> Self {
        let (op, zero) = (Select::Incremented, ZERO.into());
        Inst::Select { op, size: Size::Word, dest, then: zero, otherwise: zero, cond: !cond }
    }

    /// Counts the bits that are set, which only a vector register can do.
    pub fn count_ones(size: Size, dest: R, source: R, vector: R) -> [Self; 4] {
        [
            Inst::Convert { op: Convert::BitsToFloat, to: size, from: size, dest: vector, source },
            Inst::simd_unary(Simd::CountOnes, 1, vector, vector, 0),
            Inst::simd_unary(Simd::SumOfBytes, 1, vector, vector, 0),
            Inst::simd_unary(Simd::Extract, 1, dest, vector, 0),
        ]
    }

    /// An operation on vectors that has one operand.
    pub fn simd_unary(op: Simd, lane: u8, dest: R, source: R, number: u8) -> Self {
        Inst::Simd { op, lane, dest, left: source, right: source, number }
    }
}

impl Inst {
    /// Copies eight bytes between registers of either kind, but not the stack pointer.
    pub fn copy_word(dest: Reg, source: Reg) -> Inst {
        let size = Size::Double;
        let convert = |op| Inst::Convert { op, to: size, from: size, dest, source };
        match (source.is_float(), dest.is_float()) {
            (false, false) => Inst::copy(size, dest, source),
            (false, true) => convert(Convert::BitsToFloat),
            (true, false) => convert(Convert::FloatToBits),
            (true, true) => Inst::Unary { op: Unary::FloatCopy, size, dest, source },
        }
    }
}

impl Instruction for Inst {
    fn print(&self, out: &mut String, names: &dyn Names) {
        print::print(*self, out, names);
    }

    #[inline]
    fn encode(&self, code: &mut Code) {
        encode::encode(*self, code);
    }

    fn jump_label(&self) -> Option<u32> {
        if let Inst::Jump { label, .. } = *self { Some(label) } else { None }
    }

    fn jump_size(&self, _: i64) -> usize {
        4
    }

    fn encode_jump(&self, distance: i64, _: usize, code: &mut Code) {
        let Inst::Jump { when, .. } = *self else { unreachable!("only a jump has a label") };
        code.put(when.encoded(distance).into(), 4);
    }

    fn pad(count: usize, code: &mut Code) {
        // Only data in a section of code can leave a part of a word.
        code.put(0, count % 4);
        for _ in 0..count / 4 {
            Inst::Plain(Plain::Nothing).encode(code);
        }
    }
}
