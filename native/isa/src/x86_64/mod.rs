//! x86-64: the base instruction set, the little of x87 that `long double` needs, and in `simd` the
//! extensions for vectors.

mod constraints;
mod encode;
mod print;
mod rows;
pub mod simd;

use alloc::string::String;

pub use self::print::{print_memory, register_name};
pub use self::rows::*;
use crate::{Code, Instruction, Memory, Names, Place, Reg, Symbol};

pub const RAX: Reg = Reg(0);
pub const RCX: Reg = Reg(1);
pub const RDX: Reg = Reg(2);
pub const RBX: Reg = Reg(3);
pub const RSP: Reg = Reg(4);
pub const RBP: Reg = Reg(5);
pub const RSI: Reg = Reg(6);
pub const RDI: Reg = Reg(7);
pub const R8: Reg = Reg(8);
pub const R9: Reg = Reg(9);
pub const R10: Reg = Reg(10);
pub const R11: Reg = Reg(11);
pub const R12: Reg = Reg(12);
pub const R13: Reg = Reg(13);
pub const R14: Reg = Reg(14);
pub const R15: Reg = Reg(15);

pub const fn xmm(number: u8) -> Reg {
    Reg::float(number)
}

/// The size of an integer operand: 1, 2, 4 or 8 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    Byte,
    Word,
    Long,
    Quad,
}

impl Size {
    #[inline]
    pub fn of_bytes(bytes: u32) -> Size {
        match bytes {
            1 => Size::Byte,
            2 => Size::Word,
            4 => Size::Long,
            _ => Size::Quad,
        }
    }

    #[inline]
    pub fn bytes(self) -> usize {
        1 << self as usize
    }

    /// The letter that AT&T syntax adds to a mnemonic.
    pub fn suffix(self) -> &'static str {
        ["b", "w", "l", "q"][self as usize]
    }
}

/// An instruction. Each variant is a shape of operands, and its `op` picks one of the shape's rows.
///
/// An immediate stands for its low bytes when the size is below `Long`. Only the shapes that the
/// manual allows a byte for may have that size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inst<R = Reg> {
    Plain(Plain),
    /// An instruction whose one operand is memory, which for x87 is loaded, stored or added.
    OnMemory {
        op: OnMemory,
        memory: Memory<R>,
    },

    Load {
        size: Size,
        dest: R,
        source: Place<R>,
    },
    Store {
        size: Size,
        dest: Place<R>,
        source: R,
    },
    StoreImmediate {
        size: Size,
        dest: Place<R>,
        value: i32,
    },
    /// `movabs`, the only instruction with an immediate of 64 bits.
    LoadWide {
        dest: R,
        value: i64,
    },
    /// The size is the destination's.
    Extend {
        op: Extend,
        size: Size,
        dest: R,
        source: Place<R>,
    },
    LoadAddress {
        size: Size,
        dest: R,
        address: Memory<R>,
    },
    /// Swaps two whole registers.
    Exchange {
        one: R,
        other: R,
    },
    Push(Place<R>),
    Pop(Place<R>),

    Alu {
        op: Alu,
        size: Size,
        dest: R,
        source: Place<R>,
    },
    AluInto {
        op: Alu,
        size: Size,
        dest: Place<R>,
        source: R,
    },
    AluImmediate {
        op: Alu,
        size: Size,
        dest: Place<R>,
        value: i32,
    },
    Unary {
        op: Unary,
        size: Size,
        dest: Place<R>,
    },
    /// Without a count, it shifts by `cl`.
    Shift {
        op: Shift,
        size: Size,
        dest: Place<R>,
        count: Option<u8>,
    },
    Multiply {
        size: Size,
        dest: R,
        source: Place<R>,
    },
    MultiplyImmediate {
        size: Size,
        dest: R,
        source: Place<R>,
        value: i32,
    },
    /// Its other operand and its result are in `rdx:rax`.
    DoubleWidth {
        op: DoubleWidth,
        size: Size,
        source: Place<R>,
    },
    /// Fills `rdx` with the sign of `rax`.
    SpreadSign(Size),
    Count {
        op: Count,
        size: Size,
        dest: R,
        source: Place<R>,
    },
    ByteSwap {
        size: Size,
        reg: R,
    },
    Atomic {
        op: Atomic,
        size: Size,
        memory: Memory<R>,
        reg: R,
    },

    Test {
        size: Size,
        left: Place<R>,
        right: R,
    },
    TestImmediate {
        size: Size,
        left: Place<R>,
        value: i32,
    },
    BitTest {
        size: Size,
        bits: R,
        position: R,
    },
    /// Sets the low byte of a register to 1 or 0.
    SetIf {
        cond: Cond,
        dest: R,
    },
    MoveIf {
        cond: Cond,
        size: Size,
        dest: R,
        source: Place<R>,
    },

    /// Jumps to a local label, always or on a condition.
    Jump {
        cond: Option<Cond>,
        label: u32,
    },
    /// A function that may be in another library is reached through the procedure linkage table.
    Direct {
        op: Transfer,
        target: Symbol,
        through_table: bool,
    },
    Indirect {
        op: Transfer,
        target: Place<R>,
    },
    /// Finds the address of a symbol that is not at a fixed distance from the code.
    Locate {
        op: Locate,
        dest: R,
        symbol: Symbol,
    },
    /// Calls `resolver`, which is `__tls_get_addr`, and so leaves a thread-local's address in `rax`.
    LocateDynamically {
        symbol: Symbol,
        resolver: Symbol,
    },

    FloatLoad {
        precision: Precision,
        dest: R,
        source: Place<R>,
    },
    FloatStore {
        precision: Precision,
        dest: Memory<R>,
        source: R,
    },
    Scalar {
        op: Scalar,
        precision: Precision,
        dest: R,
        source: Place<R>,
    },
    FloatCompare {
        op: FloatCompare,
        precision: Precision,
        left: R,
        right: Place<R>,
    },
    /// Sets the low lane of `dest` to all ones if it equals `source`, and otherwise to zeros.
    MaskIfEqual {
        precision: Precision,
        dest: R,
        source: Place<R>,
    },
    /// Memory would have to be 16 aligned bytes, so the source is a register.
    Packed {
        op: Packed,
        dest: R,
        source: R,
    },
    VectorLoad {
        dest: R,
        source: Memory<R>,
    },
    VectorStore {
        dest: Memory<R>,
        source: R,
    },
    IntegerToFloat {
        precision: Precision,
        size: Size,
        dest: R,
        source: Place<R>,
    },
    /// It rounds toward zero.
    FloatToInteger {
        precision: Precision,
        size: Size,
        dest: R,
        source: Place<R>,
    },
    /// Moves the bits of an integer register or of memory into a vector register.
    ToVector {
        size: Size,
        dest: R,
        source: Place<R>,
    },
    FromVector {
        size: Size,
        dest: Place<R>,
        source: R,
    },
    Simd(simd::Simd<R>),
}

impl Inst {
    /// The shortest instruction that gives an integer register these bits and leaves the flags.
    #[inline]
    pub fn constant(dest: Reg, bits: u64) -> Inst {
        match (u32::try_from(bits), i32::try_from(bits as i64)) {
            (Ok(low), _) => {
                Inst::StoreImmediate { size: Size::Long, dest: dest.into(), value: low as i32 }
            }
            (_, Ok(value)) => Inst::StoreImmediate { size: Size::Quad, dest: dest.into(), value },
            _ => Inst::LoadWide { dest, value: bits as i64 },
        }
    }

    /// Copies eight bytes into a register of either kind.
    #[inline]
    pub fn load_word(dest: Reg, source: Place) -> Inst {
        let size = Size::Quad;
        match source {
            Place::Reg(source) if source.is_float() && dest.is_float() => {
                Inst::Packed { op: Packed::Move, dest, source }
            }
            Place::Reg(source) if source.is_float() => {
                Inst::FromVector { size, dest: dest.into(), source }
            }
            _ if dest.is_float() => Inst::ToVector { size, dest, source },
            _ => Inst::Load { size, dest, source },
        }
    }

    /// Copies eight bytes out of a register of either kind.
    #[inline]
    pub fn store_word(dest: Place, source: Reg) -> Inst {
        match dest {
            Place::Reg(dest) => Inst::load_word(dest, source.into()),
            _ if source.is_float() => Inst::FromVector { size: Size::Quad, dest, source },
            _ => Inst::Store { size: Size::Quad, dest, source },
        }
    }
}

impl Instruction for Inst {
    fn print(&self, out: &mut String, names: &dyn Names) {
        print::print(*self, out, names);
    }

    #[inline]
    fn encode(&self, code: &mut Code) {
        encode::encode(self, code);
    }

    #[inline]
    fn jump_label(&self) -> Option<u32> {
        match *self {
            Inst::Jump { label, .. } => Some(label),
            _ => None,
        }
    }

    #[inline]
    fn jump_size(&self, distance: i64) -> usize {
        match self {
            _ if i8::try_from(distance - 2).is_ok() => 2,
            Inst::Jump { cond: None, .. } => 5,
            _ => 6,
        }
    }

    #[inline]
    fn encode_jump(&self, distance: i64, size: usize, code: &mut Code) {
        let Inst::Jump { cond, .. } = *self else { unreachable!("only a jump has a label") };
        encode::jump(cond, distance, size, code);
    }

    fn pad(count: usize, code: &mut Code) {
        encode::pad(count, code);
    }
}
