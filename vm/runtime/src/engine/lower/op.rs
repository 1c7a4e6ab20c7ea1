//! Three-address operations: what the interpreter's handlers and the JIT's machine code are made
//! from.

use svc_bytecode::{BinaryOp, Condition, Conversion, Index, Label, Type, UnaryOp, Width};

/// The lowest offset of an access, so that an engine can subtract any static address from it in 32
/// bits.
pub const MIN_OFFSET: i64 = -0x1_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    None,
    /// A local, numbered as by [`Body::local`](crate::engine::Body::local).
    Local(u32),
    /// A value of the operand stack. It is written once, and lives past no label, jump or call.
    Temp(u32),
    /// The bits of a constant. Those above an `i32` or `f32` mean nothing, here and in any other
    /// operand.
    Const(u64),
    /// What `lda 0` gives.
    FrameAddress,
    /// Only as a destination: the number that `setjmp` gives the frame.
    Serial,
    /// Only as a destination: an argument of the next call.
    Argument(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Op {
    pub kind: Kind,
    pub dest: Operand,
    pub sources: [Operand; 3],
    /// The instruction that it reports as its place.
    pub instr: u32,
    /// The fuel that is owed here for a `ujp` whose target was copied in its place.
    pub unpaid: i32,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Label(#[cfg_attr(not(jit), expect(dead_code, reason = "only the JIT needs it"))] Label),
    Copy(Type),
    Binary(BinaryOp, Type),
    Unary(UnaryOp, Type),
    Convert(Conversion, Type, Type),
    Compare(Test),
    /// `[condition, if_true, if_false]`.
    Select(Type),
    /// `[base, index]`, with a scale.
    Index(Index, u32),
    /// `[base, index]`.
    Load(Access),
    /// `[base, index, value]`.
    Store(Access),
    Jump(Edge),
    Branch(Test, Edge),
    /// Jumps through the table of its instruction, after adding this to the index.
    Switch(i32),
    Call(Callee),
    Return(Option<Type>),
    /// Takes the procedure's frame from the guest's stack.
    OpenFrame,
    CloseFrame,
    Mov,
    Fill,
    Alloca,
    Getsp,
    Setsp,
    Trap,
    Unreachable,
}

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: Label,
    pub cost: i32,
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    /// A function of the same module.
    Direct(u32),
    /// `[pointer]`, with the index of a signature.
    Indirect(u32),
    Setjmp,
    Longjmp,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub ty: Type,
    pub width: Width,
    /// At least [`MIN_OFFSET`].
    pub offset: i32,
    /// The scale is the size of the access, or 1 with a 64-bit index.
    pub index: Option<(Index, u32)>,
}

impl Access {
    pub fn size(self) -> usize {
        self.width.bytes(self.ty)
    }
}

/// A relation between two values of one type.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub relation: Relation,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Holds(Condition),
    /// Only for the order of floats, where a NaN keeps it from being another condition.
    Fails(Condition),
    AnyCommonBit,
    NoCommonBit,
}

impl Test {
    pub fn negated(self) -> Test {
        use Condition::*;
        let relation = match self.relation {
            Relation::Holds(order @ (Lt | Le | Gt | Ge)) if self.ty.is_float() => {
                Relation::Fails(order)
            }
            Relation::Holds(condition) => Relation::Holds(partner(
                condition,
                [(Eq, Ne), (Lt, Ge), (Le, Gt), (LtU, GeU), (LeU, GtU)],
            )),
            Relation::Fails(condition) => Relation::Holds(condition),
            Relation::AnyCommonBit => Relation::NoCommonBit,
            Relation::NoCommonBit => Relation::AnyCommonBit,
        };
        Test { relation, ..self }
    }

    /// The same test, for operands that have changed places.
    pub fn swapped(self) -> Test {
        use Condition::*;
        let mirror = |condition| partner(condition, [(Lt, Gt), (Le, Ge), (LtU, GtU), (LeU, GeU)]);
        let relation = match self.relation {
            Relation::Holds(condition) => Relation::Holds(mirror(condition)),
            Relation::Fails(condition) => Relation::Fails(mirror(condition)),
            symmetric => symmetric,
        };
        Test { relation, ..self }
    }
}

/// The other half of the pair that holds `condition`, if one does.
fn partner<const N: usize>(condition: Condition, pairs: [(Condition, Condition); N]) -> Condition {
    let mut both_ways = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    both_ways.find(|&(this, _)| this == condition).map_or(condition, |(_, other)| other)
}

impl Op {
    /// Exchanges the first two sources, if the operation can be made to mean the same.
    pub fn commute(&mut self) {
        use BinaryOp::*;
        match &mut self.kind {
            Kind::Binary(Add | Mult | And | Or | Xor | MulH | MulHU, _) => {}
            Kind::Compare(test) | Kind::Branch(test, _) => *test = test.swapped(),
            _ => return,
        }
        self.sources.swap(0, 1);
    }
}
