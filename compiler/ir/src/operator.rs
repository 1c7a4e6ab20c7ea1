//! The arithmetic operators and comparisons. [`eval`](crate::eval) is their executable definition.

use crate::Operand;
use crate::named::named_enum;

named_enum! {
    /// An operator with one operand. The conversions take their result type from the quad's
    /// temporary.
    UnOp {
        /// Integer or float.
        Neg = "neg",
        Not = "not",
        /// Float only.
        Abs = "abs",
        /// Float only; leaves `errno` alone.
        Sqrt = "sqrt",
        /// Unspecified for zero. Like the next three, it gives its operand's type.
        Clz = "clz",
        /// Unspecified for zero.
        Ctz = "ctz",
        Popcount = "popcount",
        ByteSwap = "bswap",
        /// Extends the low 8 bits by their sign, within one integer type. (By zeros, it is an `&`.)
        Sext8 = "sext8",
        Sext16 = "sext16",
        /// `i32` to `i64`.
        Sext = "sext",
        /// `i32` to `i64`.
        Zext = "zext",
        /// `i64` to `i32`.
        Trunc = "trunc",
        IntToFloat = "itof",
        UintToFloat = "utof",
        /// Rounds toward zero. Unspecified out of range, but never traps.
        FloatToInt = "ftoi",
        FloatToUint = "ftou",
        /// `f32` to `f64`, or back.
        FloatToFloat = "ftof",
        /// Between the integer and the float of one size.
        Bitcast = "bitcast",
        /// An address as a number, which may be made to point into another object.
        Expose = "expose",
        /// An address. Until the function returns, memory that is written and that is reached from
        /// this result is reached in no other way.
        Restrict = "restrict",
    }
}

named_enum! {
    /// An operator whose operands and result have one type, except that a shift count is always
    /// `i32`. Only the first four take floats.
    BinOp {
        Add = "+",
        Sub = "-",
        Mul = "*",
        /// Integer division by zero or overflow may trap.
        Div = "/",
        Rem = "%",
        UDiv = "/u",
        URem = "%u",
        And = "&",
        Or = "|",
        Xor = "^",
        /// Shifts and rotations take their count modulo the type's width.
        Shl = "<<",
        Shr = ">>",
        UShr = ">>u",
        Rotl = "rotl",
        /// The high half of the double-width product; `i64` only.
        MulHigh = "mulh",
        UMulHigh = "mulhu",
    }
}

impl BinOp {
    pub fn is_commutative(self) -> bool {
        use BinOp::*;
        matches!(self, Add | Mul | And | Or | Xor | MulHigh | UMulHigh)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinOp::Shl | BinOp::Shr | BinOp::UShr | BinOp::Rotl)
    }

    pub fn is_division(self) -> bool {
        matches!(self, BinOp::Div | BinOp::Rem | BinOp::UDiv | BinOp::URem)
    }
}

named_enum! {
    /// A comparison. Floats take the first six, and with a NaN only `Ne` holds.
    Cond {
        Eq = "==",
        Ne = "!=",
        Lt = "<",
        Le = "<=",
        Gt = ">",
        Ge = ">=",
        ULt = "<u",
        ULe = "<=u",
        UGt = ">u",
        UGe = ">=u",
    }
}

impl Cond {
    /// The condition that says the same with the operands exchanged.
    pub fn swapped(self) -> Cond {
        use Cond::*;
        match self {
            Eq | Ne => self,
            Lt => Gt,
            Le => Ge,
            Gt => Lt,
            Ge => Le,
            ULt => UGt,
            ULe => UGe,
            UGt => ULt,
            UGe => ULe,
        }
    }

    /// The opposite condition. For floats that is true only of `Eq` and `Ne`.
    pub fn negated(self) -> Cond {
        use Cond::*;
        match self {
            Eq => Ne,
            Ne => Eq,
            Lt => Ge,
            Le => Gt,
            Gt => Le,
            Ge => Lt,
            ULt => UGe,
            ULe => UGt,
            UGt => ULe,
            UGe => ULt,
        }
    }

    /// The same comparison of signed numbers.
    pub fn signed(self) -> Cond {
        use Cond::*;
        match self {
            ULt => Lt,
            ULe => Le,
            UGt => Gt,
            UGe => Ge,
            _ => self,
        }
    }

    /// The same comparison of unsigned numbers.
    pub fn unsigned(self) -> Cond {
        use Cond::*;
        match self {
            Lt => ULt,
            Le => ULe,
            Gt => UGt,
            Ge => UGe,
            _ => self,
        }
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Cond::Eq | Cond::Ne)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Cond::ULt | Cond::ULe | Cond::UGt | Cond::UGe)
    }
}

/// A comparison of two operands of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    pub cond: Cond,
    pub left: Operand,
    pub right: Operand,
}

impl Test {
    pub fn new(left: Operand, cond: Cond, right: Operand) -> Test {
        Test { cond, left, right }
    }

    pub fn swapped(self) -> Test {
        Test::new(self.right, self.cond.swapped(), self.left)
    }

    /// See [`Cond::negated`].
    pub fn negated(self) -> Test {
        Test { cond: self.cond.negated(), ..self }
    }
}
