//! Instructions. `opcodes.rs` lists the combinations of operator and type that exist.

use alloc::{boxed::Box, vec::Vec};
use core::fmt;

/// The type of a value on the operand stack. Addresses and function pointers are `I64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    /// A 32-bit integer.
    I32,
    /// A 64-bit integer.
    I64,
    /// An IEEE 754 binary32 number.
    F32,
    /// An IEEE 754 binary64 number.
    F64,
}

impl Type {
    /// Every type, in the order of its code in a file.
    pub const ALL: [Type; 4] = [Type::I32, Type::I64, Type::F32, Type::F64];

    /// Whether locals of this type belong to the float class.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// The type's spelling in U-code.
    pub const fn name(self) -> &'static str {
        match self {
            Type::I32 => "i32",
            Type::I64 => "i64",
            Type::F32 => "f32",
            Type::F64 => "f64",
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A jump target. Numbers are local to a procedure and should be dense; encoding renumbers them in
/// order of appearance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub u32);

/// The targets of an `xjp`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JumpTable {
    /// Where each index from zero goes.
    pub targets: Vec<Label>,
    /// Where every other index goes.
    pub default: Label,
}

/// How much memory an access touches, and how a load extends it. Stores use `U8 U16 U32 Full`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    S8,
    U8,
    S16,
    U16,
    /// Only with `I64`.
    S32,
    /// Only with `I64`.
    U32,
    /// The whole of the type.
    Full,
}

impl Width {
    /// The bytes accessed for a value of type `ty`.
    #[inline]
    pub const fn bytes(self, ty: Type) -> usize {
        match (self, ty) {
            (Width::S8 | Width::U8, _) => 1,
            (Width::S16 | Width::U16, _) => 2,
            (Width::S32 | Width::U32, _) | (Width::Full, Type::I32 | Type::F32) => 4,
            (Width::Full, Type::I64 | Type::F64) => 8,
        }
    }
}

/// The type of an `ixa` index and how it widens to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Index {
    S32,
    U32,
    I64,
}

/// Operators on two values. Floats have `Add Sub Mult Div`. A shift count is an `I32` and is
/// masked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mult,
    Div,
    DivU,
    Mod,
    ModU,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    ShrU,
    Rotl,
    /// The high half of the signed double-width product.
    MulH,
    /// The high half of the unsigned double-width product.
    MulHU,
}

/// Operators whose result has their operand's type. Floats have `Neg Abs Sqrt`, integers all but
/// the last two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
    Not,
    /// Leading zeros; the type's width for zero.
    Clz,
    /// Trailing zeros; the type's width for zero.
    Ctz,
    Popcnt,
    Bswap,
    /// Sign-extends the low 8 bits.
    Ext8,
    /// Sign-extends the low 16 bits.
    Ext16,
    Abs,
    Sqrt,
}

/// Comparisons. Floats have the first six; with a NaN only `Ne` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    LtU,
    LeU,
    GtU,
    GeU,
}

/// How a value changes type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conversion {
    /// Keeps the value, reading integers as signed. Also `I64` to `I32` and between floats.
    Signed,
    /// Keeps the value, reading integers as unsigned.
    Unsigned,
    /// Keeps the bits, between an integer and a float of one size.
    Bits,
}

/// One instruction. Operands are pushed left to right, so the last one listed is on top.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Instr {
    /// Places a label. The operand stack is empty here and after every jump.
    Lab(Label),
    /// Jumps.
    Ujp(Label),
    /// `[i32]`: jumps unless it is zero.
    Tjp(Label),
    /// `[i32]`: jumps if it is zero.
    Fjp(Label),
    /// `[i32]`: jumps through a table.
    Xjp(Box<JumpTable>),
    /// `[arguments]`, and nothing below them: calls a function, numbered imports first, then procs.
    Call(u32),
    /// `[arguments, pointer]`, and nothing below them: calls with one of
    /// [`Module::signatures`](crate::Module).
    Calli(u32),
    /// Returns nothing.
    Ret,
    /// `[result]`: returns a value.
    Retv,
    /// Traps, as `__builtin_trap` does.
    Trap,
    /// Traps, at a place that the compiler believed could not be reached.
    Unreachable,
    /// `[buffer] -> [i32]`, and nothing below: gives 0, and later what `Longjmp` passes. Locals
    /// then hold what was last written to them.
    Setjmp,
    /// `[buffer, i32]`, and nothing below: returns from a `Setjmp` again, with 1 in place of 0.
    /// Ends a block.
    Longjmp,
    /// Copies the top value.
    Dup,
    /// Drops the top value.
    Pop,
    /// Pushes a constant.
    LdcI32(i32),
    /// Pushes a constant, which is also how static data is addressed.
    LdcI64(i64),
    /// Pushes the float with these bits.
    LdcF32(u32),
    /// Pushes the float with these bits.
    LdcF64(u64),
    /// Pushes a pointer to a function, numbered as for `Call`.
    Ldf(u32),
    /// Pushes the address at this offset in the procedure's frame in memory.
    Lda(u32),
    /// Pushes a local of the type's class. `I32` reads the low half of a local written as `I64`;
    /// the reverse leaves the high half unspecified.
    Lod(Type, u32),
    /// `[value]`: writes a local of the type's class.
    Str(Type, u32),
    /// `[address] -> [value]`: loads from the address plus an offset.
    Ldi(Type, Width, i32),
    /// `[address, value]`: stores at the address plus an offset.
    Sti(Type, Width, i32),
    /// `[address, index] -> [address + index * scale]`.
    Ixa(Index, u32),
    /// `[to, from, size: i64]`: copies bytes, as `memmove` does.
    Mov,
    /// `[to, byte: i32, size: i64]`: fills bytes, as `memset` does.
    Fill,
    /// `[size: i64] -> [address]`: takes memory from the guest's stack until the procedure returns.
    Alloca,
    /// Pushes the guest's stack pointer.
    Getsp,
    /// `[address]`: restores a stack pointer that `Getsp` gave.
    Setsp,
    /// `[left, right] -> [result]`.
    Binary(BinaryOp, Type),
    /// `[value] -> [result]`.
    Unary(UnaryOp, Type),
    /// `[left, right] -> [i32]`: 1 if the condition holds, else 0.
    Compare(Condition, Type),
    /// `[from] -> [to]`, the types in that order. Floats saturate on the way to integers, and NaN
    /// gives 0.
    Convert(Conversion, Type, Type),
    /// `[if_true, if_false, i32] -> [chosen]`.
    Sel(Type),
}

impl Instr {
    /// Whether control never passes from this instruction to the next.
    #[inline]
    pub fn is_terminator(&self) -> bool {
        use Instr::*;
        matches!(self, Ujp(_) | Xjp(_) | Ret | Retv | Trap | Unreachable | Longjmp)
    }

    /// The labels that this instruction may jump to.
    #[inline]
    pub fn targets(&self) -> impl Iterator<Item = Label> + '_ {
        let (table, last): (&[Label], _) = match self {
            Instr::Ujp(to) | Instr::Tjp(to) | Instr::Fjp(to) => (&[], Some(*to)),
            Instr::Xjp(table) => (&table.targets, Some(table.default)),
            _ => (&[], None),
        };
        table.iter().copied().chain(last)
    }
}
