//! Quads: the operations inside a block.

use crate::named::named_enum;
use crate::vector::{Machine, Vector};
use crate::{BinOp, Intrinsic, Loc, Operand, Passed, Signature, Temp, Test, UnOp, Width};

/// `dest = op`.
#[derive(Clone, Debug, PartialEq)]
pub struct Quad {
    /// Always there for an operation without effects. A call or an intrinsic may drop its result.
    pub dest: Option<Temp>,
    pub op: Op,
    pub loc: Loc,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Copy(Operand),
    Unary(UnOp, Operand),
    /// With `no_wrap`, the program promises that this `+`, `-` or `*` does not overflow as a signed
    /// integer.
    Binary {
        op: BinOp,
        left: Operand,
        right: Operand,
        no_wrap: bool,
    },
    /// The `i32` 1 or 0.
    Compare(Test),
    Select(Box<Select>),
    Vector(Box<Vector>),
    Machine(Box<Machine>),
    Load(Access),
    Store(Access, Operand),
    /// The two ranges are the same or do not overlap.
    CopyMemory {
        to: Operand,
        from: Operand,
        size: u64,
    },
    FillMemory {
        to: Operand,
        byte: u8,
        size: u64,
    },
    Call(Box<Call>),
    /// Takes the next variadic argument.
    VaArg(Box<VaArg>),
    /// The width is `I64` unless the intrinsic is atomic.
    Intrinsic(Intrinsic, Width, Vec<Operand>),
    Asm(Box<Asm>),
}

/// `test ? then : otherwise`. The type tested need not be the type selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Select {
    pub test: Test,
    pub then: Operand,
    pub otherwise: Operand,
}

/// A load's or store's memory, at `base + offset`. It need not be aligned unless it is atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub base: Operand,
    pub offset: i32,
    pub width: Width,
    pub mode: Mode,
    /// Under `-fstrict-aliasing`, the kind of C type that it is made as. Checked mode has its own kinds.
    pub kind: Option<AccessKind>,
}

named_enum! {
    /// Accesses of two different kinds never touch the same object.
    AccessKind {
        Short = "short",
        Int = "int",
        Long = "long",
        Float = "float",
        Double = "double",
        Pointer = "pointer",
        // Checked mode keeps these three apart: the program's objects, their shadows, and its own records.
        Object = "object",
        Shadow = "shadow",
        Record = "record",
    }
}

impl Access {
    pub fn plain(base: Operand, offset: i32, width: Width) -> Access {
        Access { base, offset, width, mode: Mode::Plain, kind: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Plain,
    Volatile,
    /// Sequentially consistent; integers only.
    Atomic,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// `Operand::Sym(_, 0)` for a direct call.
    pub callee: Operand,
    pub signature: Signature,
    /// One for each of the signature's parameters.
    pub args: Vec<Operand>,
    /// Where an aggregate result goes: memory that the callee can reach in no other way.
    pub into: Option<Operand>,
    /// `setjmp` and its kin: a value that lives across this call needs a stack slot all its own.
    pub returns_twice: bool,
    /// Nothing may be assumed of the callee from its name, as with `-fno-builtin`.
    pub no_builtin: bool,
    /// The block ends right after the call, returning its result or nothing, and the callee cannot
    /// see this frame: a target may jump instead, where its convention allows.
    pub tail: bool,
}

impl Call {
    pub fn new(callee: Operand, signature: Signature, args: Vec<Operand>) -> Call {
        Call {
            callee,
            signature,
            args,
            into: None,
            returns_twice: false,
            no_builtin: false,
            tail: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VaArg {
    /// The address of the `va_list`.
    pub list: Operand,
    pub ty: Passed,
    /// Where an aggregate goes. A scalar goes to the quad's temporary.
    pub into: Option<Operand>,
}

/// An `asm` statement. Passes assume that it reads and writes any memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Asm {
    /// In extended syntax, with `%[name]` already turned into numbers. A basic statement has its
    /// `%` doubled, and its `{`, `|` and `}` escaped with `%`.
    pub template: String,
    /// Outputs, then inputs, as the template numbers them.
    pub operands: Vec<AsmOperand>,
    pub clobbers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AsmOperand {
    /// As written, such as `=&r` or `0`. A variable bound to a register has it in braces: `={r10}`.
    pub constraint: String,
    /// An address if `indirect`, and otherwise the input itself.
    pub value: Operand,
    /// True of every output, and of an input that can only be in memory. The target loads (for `+`)
    /// and stores an output that it puts in a register.
    pub indirect: bool,
    /// The C operand's width, which picks the register's name; `I64` for an aggregate.
    pub width: Width,
    /// Whether the operand has 16 bytes: a vector, a `long double` or an `__int128`. It is then
    /// indirect.
    pub is_wide: bool,
}

/// The position of the output whose place an `asm` input shares. Of several alternatives, the first
/// is taken.
pub fn matched_output(constraint: &str) -> Option<usize> {
    constraint.split(',').next()?.trim_start_matches('%').parse().ok()
}

/// Expands to a visit of each operand, once for shared and once for mutable references.
macro_rules! visit_operands {
    ($op:expr, $visit:ident, $($borrow:tt)+) => {
        match $op {
            Op::Copy(value) | Op::Unary(_, value) | Op::FillMemory { to: value, .. } => {
                $visit(value)
            }
            Op::Binary { left, right, .. }
            | Op::Compare(Test { left, right, .. })
            | Op::CopyMemory { to: left, from: right, .. }
            | Op::Store(Access { base: left, .. }, right) => {
                $visit(left);
                $visit(right);
            }
            Op::Select(select) => {
                let Select { test, then, otherwise } = $($borrow)+ **select;
                $visit($($borrow)+ test.left);
                $visit($($borrow)+ test.right);
                $visit(then);
                $visit(otherwise);
            }
            Op::Load(access) => $visit($($borrow)+ access.base),
            Op::Call(call) => {
                let Call { callee, args, into, .. } = $($borrow)+ **call;
                $visit(callee);
                for arg in args {
                    $visit(arg);
                }
                if let Some(into) = into {
                    $visit(into);
                }
            }
            Op::VaArg(va_arg) => {
                let VaArg { list, into, .. } = $($borrow)+ **va_arg;
                $visit(list);
                if let Some(into) = into {
                    $visit(into);
                }
            }
            Op::Intrinsic(_, _, args) => {
                for arg in args {
                    $visit(arg);
                }
            }
            Op::Vector(vector) => {
                for arg in $($borrow)+ vector.args {
                    $visit(arg);
                }
            }
            Op::Machine(machine) => {
                for arg in $($borrow)+ machine.args {
                    $visit(arg);
                }
            }
            Op::Asm(asm) => {
                for operand in $($borrow)+ asm.operands {
                    $visit($($borrow)+ operand.value);
                }
            }
        }
    };
}

impl Op {
    /// An operation that may wrap.
    pub fn binary(left: Operand, op: BinOp, right: Operand) -> Op {
        Op::Binary { op, left, right, no_wrap: false }
    }

    pub fn select(test: Test, then: Operand, otherwise: Operand) -> Op {
        Op::Select(Box::new(Select { test, then, otherwise }))
    }

    pub fn intrinsic(intrinsic: Intrinsic, args: Vec<Operand>) -> Op {
        Op::Intrinsic(intrinsic, Width::I64, args)
    }

    #[inline]
    pub fn for_each_operand(&self, mut visit: impl FnMut(Operand)) {
        let mut visit = |operand: &Operand| visit(*operand);
        visit_operands!(self, visit, &);
    }

    #[inline]
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        visit_operands!(self, visit, &mut);
    }

    /// Whether its result depends on its operands alone. It may still trap, if it divides.
    #[inline]
    pub fn is_pure(&self) -> bool {
        matches!(
            self,
            Op::Copy(_)
                | Op::Unary(..)
                | Op::Binary { .. }
                | Op::Compare(_)
                | Op::Select(_)
                | Op::Vector(_)
                | Op::Machine(_)
                | Op::Intrinsic(Intrinsic::ThreadAddress, ..)
        )
    }

    /// Whether it has to run even when nothing uses its result.
    #[inline]
    pub fn has_effect(&self) -> bool {
        match self {
            Op::Load(access) => access.mode != Mode::Plain,
            _ => !self.is_pure(),
        }
    }

    pub fn as_call(&self) -> Option<&Call> {
        match self {
            Op::Call(call) => Some(call),
            _ => None,
        }
    }
}
