//! The typed tree that the checker makes and lowering reads.
//!
//! Every conversion and every read of an object is a node. Constants are folded, `break`,
//! `continue` and `case` are jumps and labels, and arithmetic on complex numbers, and on vectors
//! that no temporary holds, is spelled out part by part. The checker cuts long chains of operators,
//! so readers may recurse.

use std::cell::Cell;
use std::rc::Rc;

use svc_ir::vector::VectorOp;
use svc_ir::{Arena, Intrinsic, Sym, UnOp, index};

use crate::ast::BinaryOp;
use crate::names::Symbol;
use crate::real::Real;
use crate::source::Pos;
use crate::types::{Field, Type};

index! {
    /// A parameter or automatic variable, or one that the checker made up.
    Local,
    Label,
    /// A region of a function that cannot be jumped into, or that takes work to leave.
    Guard,
    /// A block within a function's body, known only if a debugger is to be told of it.
    Region,
}

#[derive(Default)]
pub struct Function<'a> {
    pub sym: Sym,
    pub pos: Pos,
    pub parameters: Vec<Local>,
    pub result: Type,
    pub is_variadic: bool,
    pub body: &'a [Stmt<'a>],
    /// Of the closing brace.
    pub end: Pos,
    /// A function shares it with those nested in it.
    pub frame: Rc<Frame<'a>>,
    /// The [`LocalData::owner`] of its own variables.
    pub owner: u32,
    /// Whether functions are defined in it.
    pub encloses: bool,
    /// Of a function at file scope, all those nested in it.
    pub nested: Vec<Function<'a>>,
}

/// What a function's statements refer to by index.
#[derive(Default)]
pub struct Frame<'a> {
    pub locals: Arena<Local, LocalData<'a>>,
    pub labels: Arena<Label, LabelData>,
    pub guards: Arena<Guard, GuardData<'a>>,
    /// The labels whose address is taken. The address of each is its position here, counted from 1.
    pub addressed_labels: Vec<Label>,
    pub regions: Arena<Region, RegionData>,
    /// The numbers of the locals within each block statement, in the order in which the blocks end.
    pub blocks: Vec<std::ops::Range<usize>>,
    /// The nested functions that reach the variables around them, through a hidden first parameter.
    /// They are in order.
    pub chained: Vec<Sym>,
    /// How many variables have a `cleanup` function that unwinding must call.
    pub unwound_variables: u32,
    pub calls_setjmp: bool,
    /// Whether signed arithmetic wraps, as under `-fwrapv`.
    pub wraps: bool,
    /// Whether the code may change the rounding mode or test the floating-point exceptions.
    pub uses_fenv: bool,
}

pub struct RegionData {
    pub outer: Option<Region>,
    pub has_variables: bool,
}

pub struct LocalData<'a> {
    pub name: Option<Symbol>,
    pub pos: Pos,
    pub ty: Type,
    pub align: Option<u32>,
    pub region: Option<Region>,
    /// Tells apart the functions of one frame. The one at file scope is 0.
    pub owner: u32,
    /// Whether a nested function uses it.
    pub is_captured: Cell<bool>,
    pub is_parameter: bool,
    pub has_initializer: bool,
    /// A parameter that was declared as an array.
    pub was_array: bool,
    pub is_register: bool,
    /// From `register int x asm("r10")`.
    pub machine_register: Option<Symbol>,
    pub is_address_taken: bool,
    pub may_be_unused: bool,
    pub mentions: u32,
    /// How many of the mentions only assign to it.
    pub assignments: u32,
    /// What a `const` variable was initialized with, which gcc lets static initializers read.
    pub constant: Option<&'a Expr<'a>>,
}

#[derive(Default)]
pub struct LabelData {
    pub name: Option<Symbol>,
    /// Where it is defined.
    pub pos: Option<Pos>,
    pub guard: Option<Guard>,
    /// The innermost block around a named label.
    pub region: Option<Region>,
    pub first_use: Option<Pos>,
    pub may_be_unused: bool,
    /// What `&&label` gives, or 0.
    pub address: u32,
}

pub struct GuardData<'a> {
    pub outer: Option<Guard>,
    /// How many guards are open there, counting this one and those around it.
    pub depth: u32,
    pub pos: Pos,
    /// What to call the region in the error for a jump into it. Absent if that is allowed.
    pub forbids_entry: Option<&'static str>,
    /// Frees a variable-length array, or calls a `cleanup` function.
    pub on_exit: Option<Expr<'a>>,
}

impl Frame<'_> {
    pub fn is_chained(&self, function: Sym) -> bool {
        self.chained.binary_search(&function).is_ok()
    }

    /// The innermost guard that is around both.
    pub fn common_guard(&self, mut left: Option<Guard>, mut right: Option<Guard>) -> Option<Guard> {
        while left != right {
            let (a, b) = (&self.guards[left?], &self.guards[right?]);
            if a.depth >= b.depth { left = a.outer } else { right = b.outer }
        }
        left
    }

    /// The guards from `inner` outwards, up to but without `outer`.
    pub fn guards_between(
        &self,
        inner: Option<Guard>,
        outer: Option<Guard>,
    ) -> impl Iterator<Item = Guard> {
        std::iter::successors(inner, |&guard| self.guards[guard].outer)
            .take_while(move |&guard| Some(guard) != outer)
    }
}

#[derive(Clone, Copy)]
pub struct Stmt<'a> {
    pub pos: Pos,
    pub kind: StmtKind<'a>,
}

#[derive(Clone, Copy)]
pub enum StmtKind<'a> {
    Expr(&'a Expr<'a>),
    /// Gives a variable-length array this many bytes.
    Allocate(Local, &'a Expr<'a>),
    If(&'a [(Expr<'a>, &'a [Stmt<'a>])], &'a [Stmt<'a>]),
    Loop(&'a Loop<'a>),
    /// Only the jump: the body follows it.
    Switch(&'a Switch<'a>),
    Label(Label),
    /// This and `Return` come with the innermost guard around the jump.
    Goto(Label, Option<Guard>),
    Return(Option<&'a Expr<'a>>, Option<Guard>),
    ComputedGoto(&'a Expr<'a>),
    Asm(&'a Asm<'a>),
    /// What follows is in this block, or else directly in the function's body.
    Enter(Option<Region>),
}

#[derive(Clone, Copy)]
pub struct Loop<'a> {
    pub condition: Option<Expr<'a>>,
    /// False for `do`.
    pub tests_first: bool,
    /// Ends with the label that `continue` goes to, and the step of a `for`.
    pub body: &'a [Stmt<'a>],
}

#[derive(Clone, Copy)]
pub struct Switch<'a> {
    pub value: Expr<'a>,
    pub cases: &'a [Case],
    pub default: Label,
}

#[derive(Clone, Copy)]
pub struct Case {
    pub low: i128,
    pub high: i128,
    pub label: Label,
}

#[derive(Clone, Copy)]
pub struct Asm<'a> {
    pub template: &'a str,
    pub operands: &'a [AsmOperand<'a>],
    pub clobbers: &'a [&'a str],
}

#[derive(Clone, Copy)]
pub struct AsmOperand<'a> {
    pub constraint: &'a str,
    /// An object if `is_indirect`, and otherwise a value.
    pub value: Expr<'a>,
    pub is_indirect: bool,
}

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub ty: Type,
    pub pos: Pos,
}

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    /// An integer or a pointer, reduced to its type.
    Int(i128),
    /// The bits, in the format of its type.
    Float(u128),

    // These five designate an object or a function.
    Local(Local),
    Global(Sym),
    Deref(&'a Expr<'a>),
    /// The base may also be a value.
    Member(&'a Expr<'a>, &'a Field),
    /// Initializes the variable, and designates it.
    Initialize(Local, &'a Initializer<'a>),

    Load(&'a Expr<'a>),
    /// Also the decay of an array or a function.
    AddressOf(&'a Expr<'a>),
    /// Between real types and pointers, or to `void`.
    Convert(&'a Expr<'a>),
    /// The same bytes as another type.
    Reinterpret(&'a Expr<'a>),
    Negate(&'a Expr<'a>),
    Complement(&'a Expr<'a>),
    /// The operands have the result's type, except that a shift count is an `int`.
    Binary(BinaryOp, &'a Expr<'a>, &'a Expr<'a>),
    /// A pointer, moved by a `long` number of bytes.
    Offset(&'a Expr<'a>, &'a Expr<'a>),
    Compare(BinaryOp, &'a Expr<'a>, &'a Expr<'a>),
    /// `&&` or `||`. Its operands, like those that the next three test, are the `int` 0 or 1.
    Logical(BinaryOp, &'a Expr<'a>, &'a Expr<'a>),
    Not(&'a Expr<'a>),
    Conditional(&'a [Expr<'a>; 3]),
    /// Any integer, with whether it is likely to be other than zero.
    Expect(&'a Expr<'a>, bool),
    /// Evaluates the list for its effects, and then gives the value.
    Sequence(&'a [Expr<'a>], &'a Expr<'a>),
    Assign(&'a Expr<'a>, &'a Expr<'a>),
    Update(&'a Update<'a>),
    /// In [`Update::result`]: what the target held.
    Old,
    /// In [`Update::result`]: the value of the operand.
    Operand,
    Call(&'a Expr<'a>, &'a [Expr<'a>]),
    /// A complex number or a vector, from its parts.
    Compose(&'a [Expr<'a>]),
    Statements(&'a [Stmt<'a>]),
    Primitive(Primitive, &'a [Expr<'a>]),
}

/// A compound assignment, `++` or `--`, or an atomic read-modify-write.
#[derive(Clone, Copy)]
pub struct Update<'a> {
    pub target: Expr<'a>,
    pub operand: Expr<'a>,
    /// What to store.
    pub result: Expr<'a>,
    /// The one operation that does all this, if the target is an atomic integer.
    pub atomic: Option<Intrinsic>,
    pub gives_old: bool,
}

/// What the builtins come down to.
#[derive(Clone, Copy, Debug)]
pub enum Primitive {
    Unary(UnOp),
    Intrinsic(Intrinsic),
    /// An operation on each lane, a conversion, or a splat.
    Vector(VectorOp),
    /// `(a, b, constant index, …)`, where a negative index leaves its lane unspecified.
    Shuffle,
    /// An instruction of the target, by its name.
    Machine(Symbol),
    Unreachable,
    /// `(address of the list)`
    VaArg,
    /// `(atomic object, address of the expected value, desired value)`
    CompareExchange,
    /// `(to, from)`, giving `to`.
    CopyMemory(u32),
    /// `(to)`, giving `to`.
    FillMemory(u8, u32),
    /// `(variable)`: fills it with this byte, which does not count as giving it a value.
    Prefill(u8),
    /// `(function, argument)`: from now on, unwinding makes this call for the variable so numbered.
    Arm(u32),
    Disarm(u32),
    /// `(variable)`: tells checked mode of its declaration, and whether that has initialized it.
    Declare(bool),
    /// `(variable)`: tells checked mode that its scope ends.
    End,
}

/// The contents of an automatic aggregate: zeros, under a copy of `template`, under `stores`.
#[derive(Clone, Copy)]
pub struct Initializer<'a> {
    /// Computes the values that several stores share.
    pub prelude: &'a [Expr<'a>],
    /// Read-only data, and its size.
    pub template: Option<(Sym, u64)>,
    pub stores: &'a [(Field, Expr<'a>)],
}

impl<'a> Expr<'a> {
    pub fn new(kind: ExprKind<'a>, ty: Type, pos: Pos) -> Self {
        Self { kind, ty, pos }
    }

    pub fn int(value: i128, ty: Type, pos: Pos) -> Self {
        Self::new(ExprKind::Int(value), ty, pos)
    }

    pub fn real(value: Real, ty: Type, pos: Pos) -> Self {
        Self::new(ExprKind::Float(value.bits), ty, pos)
    }

    pub fn as_int(&self) -> Option<i128> {
        if let ExprKind::Int(value) = self.kind { Some(value) } else { None }
    }

    pub fn is_constant(&self) -> bool {
        match self.kind {
            ExprKind::Int(_) | ExprKind::Float(_) => true,
            ExprKind::Compose(parts) => parts.iter().all(Expr::is_constant),
            _ => false,
        }
    }

    pub fn is_designator(&self) -> bool {
        use ExprKind::*;
        matches!(self.kind, Local(_) | Global(_) | Deref(_) | Member(..) | Initialize(..))
    }

    /// The whole object or value that this is a member of.
    pub fn root(&self) -> &Self {
        let mut root = self;
        while let ExprKind::Member(base, _) = root.kind {
            root = base;
        }
        root
    }

    pub fn is_lvalue(&self) -> bool {
        self.root().is_designator()
    }

    pub fn is_bit_field(&self) -> bool {
        matches!(self.kind, ExprKind::Member(_, field) if field.bits.is_some())
    }

    /// The function that a call of this names directly.
    pub fn as_callee(&self) -> Option<Sym> {
        match self.kind {
            ExprKind::AddressOf(&Expr { kind: ExprKind::Global(sym), .. }) => Some(sym),
            _ => None,
        }
    }
}
