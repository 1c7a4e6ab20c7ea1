//! The abstract syntax tree: what was written, with no types or meanings attached.
//!
//! Nodes live in a bump arena and are plain data, so dropping a tree costs nothing however deep it
//! is. `else if` chains and runs of labels are lists; a chain of binary operators leans left, and
//! its readers walk that spine with a loop.

use crate::names::{Keyword, Symbol};
use crate::preprocess::Pragma;
use crate::source::Pos;
use crate::token::{Kind, Token};

#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub pos: Pos,
}

/// `__name__` is another spelling of an attribute or parameter `name`.
pub fn without_underscores(name: &str) -> &str {
    name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(name)
}

/// What a file or a block is a list of.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    Declaration(&'a Declaration<'a>),
    Function(&'a FunctionDefinition<'a>),
    StaticAssert(&'a StaticAssert<'a>),
    /// Only in a block.
    Statement(&'a Stmt<'a>),
    /// `__label__ a, b;`, only in a block.
    LocalLabels(&'a [Name]),
    /// `asm("…");`, only in a file.
    Asm(&'a [Token]),
    Pragma(Pragma),
    /// An expression without a `;`, which ends an entry of the REPL.
    Question(&'a Expr<'a>),
}

impl Item<'_> {
    pub fn pos(&self) -> Pos {
        match *self {
            Item::Declaration(declaration) => declaration.specifiers.pos,
            Item::Function(function) => function.declarator.pos,
            Item::StaticAssert(assertion) => assertion.pos,
            Item::Statement(statement) => statement.pos,
            Item::LocalLabels(names) => names[0].pos,
            Item::Asm(text) => text[0].pos,
            Item::Pragma(_) => Pos::NONE,
            Item::Question(expr) => expr.pos,
        }
    }
}

#[derive(Clone, Copy)]
pub struct StaticAssert<'a> {
    pub pos: Pos,
    pub condition: Expr<'a>,
    pub message: &'a [Token],
}

#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub specifiers: Specifiers<'a>,
    pub declarators: &'a [InitDeclarator<'a>],
}

#[derive(Clone, Copy)]
pub struct InitDeclarator<'a> {
    pub declarator: Declarator<'a>,
    /// The strings of an `asm("name")` label; empty without one.
    pub asm_label: &'a [Token],
    pub initializer: Option<Initializer<'a>>,
}

#[derive(Clone, Copy)]
pub struct FunctionDefinition<'a> {
    pub specifiers: Specifiers<'a>,
    pub declarator: Declarator<'a>,
    /// The declarations between an old-style parameter list and the body.
    pub old_parameters: &'a [Declaration<'a>],
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

/// A set of type qualifiers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers(u8);

impl Qualifiers {
    pub const NONE: Self = Self(0);
    pub const CONST: Self = Self(1);
    pub const VOLATILE: Self = Self(2);
    pub const RESTRICT: Self = Self(4);
    pub const ATOMIC: Self = Self(8);

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn words(self) -> impl Iterator<Item = &'static str> {
        let all = [
            (Self::CONST, "const"),
            (Self::VOLATILE, "volatile"),
            (Self::RESTRICT, "restrict"),
            (Self::ATOMIC, "_Atomic"),
        ];
        all.into_iter().filter(move |(one, _)| self.contains(*one)).map(|(_, word)| word)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Specifiers<'a> {
    pub pos: Pos,
    pub storage: Option<Storage>,
    pub is_thread_local: bool,
    pub is_constexpr: bool,
    pub is_inline: bool,
    pub is_noreturn: bool,
    pub qualifiers: Qualifiers,
    pub types: &'a [TypeSpecifier<'a>],
    pub alignments: &'a [Operand<'a>],
    pub attributes: &'a [Attribute<'a>],
}

#[derive(Clone, Copy)]
pub enum TypeSpecifier<'a> {
    /// `int`, `unsigned`, `__auto_type` and so on.
    Keyword(Keyword, Name),
    Typedef(Name),
    Record(&'a RecordSpecifier<'a>),
    Enum(&'a EnumSpecifier<'a>),
    Typeof {
        operand: Operand<'a>,
        is_unqualified: bool,
    },
    Atomic(&'a TypeName<'a>),
    BitInt(&'a Expr<'a>),
}

/// What `sizeof`, `typeof` and their kin apply to.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    Type(&'a TypeName<'a>),
    Expr(&'a Expr<'a>),
}

#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    pub name: Name,
    pub arguments: &'a [Expr<'a>],
    /// Before a `*` inside a declarator, it is about what is pointed to rather than what is
    /// declared.
    pub is_on_pointee: bool,
}

#[derive(Clone, Copy)]
pub struct RecordSpecifier<'a> {
    pub pos: Pos,
    pub is_union: bool,
    pub tag: Option<Name>,
    pub members: Option<&'a [MemberItem<'a>]>,
    pub attributes: &'a [Attribute<'a>],
    /// The `#pragma pack` in force.
    pub pack: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum MemberItem<'a> {
    Members(Specifiers<'a>, &'a [MemberDeclarator<'a>]),
    StaticAssert(&'a StaticAssert<'a>),
}

#[derive(Clone, Copy)]
pub struct MemberDeclarator<'a> {
    pub declarator: Declarator<'a>,
    pub width: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy)]
pub struct EnumSpecifier<'a> {
    pub pos: Pos,
    pub tag: Option<Name>,
    pub fixed_type: Option<Specifiers<'a>>,
    pub enumerators: Option<&'a [Enumerator<'a>]>,
    pub attributes: &'a [Attribute<'a>],
}

#[derive(Clone, Copy)]
pub struct Enumerator<'a> {
    pub name: Name,
    pub attributes: &'a [Attribute<'a>],
    pub value: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy)]
pub struct Declarator<'a> {
    /// Of the name, or of where it would be.
    pub pos: Pos,
    pub name: Option<Symbol>,
    /// In reading order, from the name outwards: `*a[3]` is an array, then a pointer.
    pub derivations: &'a [Derivation<'a>],
    pub attributes: &'a [Attribute<'a>],
}

impl Declarator<'_> {
    pub fn declared_name(&self) -> Option<Name> {
        self.name.map(|symbol| Name { symbol, pos: self.pos })
    }
}

#[derive(Clone, Copy)]
pub enum Derivation<'a> {
    Pointer(Qualifiers),
    Array { length: ArrayLength<'a>, qualifiers: Qualifiers, is_static: bool },
    Function(Parameters<'a>),
}

#[derive(Clone, Copy)]
pub enum ArrayLength<'a> {
    Unknown,
    /// `[*]`.
    Unspecified,
    Given(&'a Expr<'a>),
}

#[derive(Clone, Copy)]
pub enum Parameters<'a> {
    /// An old-style list of names, or `()`.
    Names(&'a [Name]),
    Prototype {
        /// In GNU C, the declarations before a `;`, of parameters that come later in the list.
        forward: &'a [TypeName<'a>],
        parameters: &'a [TypeName<'a>],
        is_variadic: bool,
    },
}

/// A type name, or a parameter, whose declarator may have a name.
#[derive(Clone, Copy)]
pub struct TypeName<'a> {
    pub specifiers: Specifiers<'a>,
    pub declarator: Declarator<'a>,
}

#[derive(Clone, Copy)]
pub enum Initializer<'a> {
    Expr(Expr<'a>),
    List(&'a InitializerList<'a>),
}

impl Initializer<'_> {
    pub fn pos(&self) -> Pos {
        match self {
            Self::Expr(expr) => expr.pos,
            Self::List(list) => list.pos,
        }
    }
}

#[derive(Clone, Copy)]
pub struct InitializerList<'a> {
    pub pos: Pos,
    pub items: &'a [InitializerItem<'a>],
}

#[derive(Clone, Copy)]
pub struct InitializerItem<'a> {
    pub designators: &'a [Designator<'a>],
    pub value: Initializer<'a>,
}

#[derive(Clone, Copy)]
pub enum Designator<'a> {
    Member(Name),
    /// `[first]` or `[first ... last]`.
    Index(&'a Expr<'a>, Option<&'a Expr<'a>>),
}

#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub items: &'a [Item<'a>],
    /// Of the closing brace.
    pub end: Pos,
}

#[derive(Clone, Copy)]
pub struct Stmt<'a> {
    pub pos: Pos,
    pub kind: StmtKind<'a>,
}

#[derive(Clone, Copy)]
pub enum StmtKind<'a> {
    Empty,
    Expr(Expr<'a>),
    Block(Block<'a>),
    If { arms: &'a [(Expr<'a>, Stmt<'a>)], otherwise: Option<&'a Stmt<'a>> },
    Switch(&'a Expr<'a>, &'a Stmt<'a>),
    While(&'a Expr<'a>, &'a Stmt<'a>),
    DoWhile(&'a Stmt<'a>, &'a Expr<'a>),
    For(&'a For<'a>),
    Labeled(&'a [Label<'a>], &'a Stmt<'a>),
    Goto(Name),
    ComputedGoto(&'a Expr<'a>),
    Break,
    Continue,
    Return(Option<&'a Expr<'a>>),
    Asm(&'a Asm<'a>),
}

#[derive(Clone, Copy)]
pub struct For<'a> {
    pub start: Item<'a>,
    pub condition: Option<Expr<'a>>,
    pub step: Option<Expr<'a>>,
    pub body: Stmt<'a>,
}

#[derive(Clone, Copy)]
pub enum Label<'a> {
    Named {
        name: Name,
        attributes: &'a [Attribute<'a>],
    },
    /// `case first:` or `case first ... last:`.
    Case(&'a Expr<'a>, Option<&'a Expr<'a>>),
    Default(Pos),
}

#[derive(Clone, Copy)]
pub struct Asm<'a> {
    pub template: &'a [Token],
    /// Whether there is a colon, so that `%` in the template refers to operands.
    pub is_extended: bool,
    pub outputs: &'a [AsmOperand<'a>],
    pub inputs: &'a [AsmOperand<'a>],
    pub clobbers: &'a [&'a [Token]],
    /// Where an `asm goto` may jump.
    pub labels: &'a [Name],
}

#[derive(Clone, Copy)]
pub struct AsmOperand<'a> {
    pub name: Option<Name>,
    pub constraint: &'a [Token],
    pub value: Expr<'a>,
}

#[derive(Clone, Copy)]
pub struct Expr<'a> {
    /// Of the operator, or of the only token.
    pub pos: Pos,
    pub kind: ExprKind<'a>,
}

impl Expr<'_> {
    pub fn without_parentheses(&self) -> &Self {
        let mut expr = self;
        while let ExprKind::Parenthesized(inner) = expr.kind {
            expr = inner;
        }
        expr
    }
}

#[derive(Clone, Copy)]
pub enum ExprKind<'a> {
    Name(Symbol),
    Number(Symbol),
    Character(Symbol),
    /// The bytes of a long `#embed`, as that many items of an initializer list.
    Embedded(Symbol),
    /// Adjacent string literals.
    String(&'a [Token]),
    Parenthesized(&'a Expr<'a>),
    Unary(UnaryOp, &'a Expr<'a>),
    Binary(BinaryOp, &'a Expr<'a>, &'a Expr<'a>),
    /// `=`, or with an operator `+=` and its kin.
    Assign(Option<BinaryOp>, &'a Expr<'a>, &'a Expr<'a>),
    Conditional(&'a Conditional<'a>),
    Cast(&'a TypeName<'a>, &'a Expr<'a>),
    Call(&'a Call<'a>),
    Index(&'a Expr<'a>, &'a Expr<'a>),
    Member {
        base: &'a Expr<'a>,
        name: Name,
        is_arrow: bool,
    },
    Sizeof(Operand<'a>),
    /// With whether it is GNU's `__alignof__`, which may give more than `_Alignof` does.
    Alignof(Operand<'a>, bool),
    CompoundLiteral(&'a TypeName<'a>, &'a InitializerList<'a>),
    Generic(&'a Generic<'a>),
    /// `({ … })`.
    Statements(&'a Block<'a>),
    /// `&&label`.
    LabelAddress(Name),
    VaArg(&'a Expr<'a>, &'a TypeName<'a>),
    ConvertVector(&'a Expr<'a>, &'a TypeName<'a>),
    Offsetof(&'a Offsetof<'a>),
    TypesCompatible(&'a TypeName<'a>, &'a TypeName<'a>),
    /// `__builtin_choose_expr`: the condition and the two choices.
    Choose(&'a [Expr<'a>; 3]),
}

#[derive(Clone, Copy)]
pub struct Conditional<'a> {
    pub condition: Expr<'a>,
    /// Absent in GNU C's `a ?: b`.
    pub yes: Option<Expr<'a>>,
    pub no: Expr<'a>,
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub callee: Expr<'a>,
    pub arguments: &'a [Expr<'a>],
}

#[derive(Clone, Copy)]
pub struct Generic<'a> {
    pub selector: Operand<'a>,
    /// The type is absent for `default`.
    pub associations: &'a [(Option<&'a TypeName<'a>>, Expr<'a>)],
}

#[derive(Clone, Copy)]
pub struct Offsetof<'a> {
    pub record: &'a TypeName<'a>,
    pub path: &'a [Designator<'a>],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Minus,
    Complement,
    Not,
    Deref,
    AddressOf,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
    Real,
    Imag,
}

impl UnaryOp {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Complement => "~",
            Self::Not => "!",
            Self::Deref => "*",
            Self::AddressOf => "&",
            Self::PreIncrement | Self::PostIncrement => "++",
            Self::PreDecrement | Self::PostDecrement => "--",
            Self::Real => "__real__",
            Self::Imag => "__imag__",
        }
    }
}

macro_rules! binary_operators {
    ($($op:ident $token:ident $precedence:literal $($assignment:ident)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum BinaryOp { $($op,)* }

        impl BinaryOp {
            pub fn of(kind: Kind) -> Option<Self> {
                match kind {
                    $(Kind::$token => Some(Self::$op),)*
                    _ => None,
                }
            }

            /// The operator of a compound assignment.
            pub fn of_assignment(kind: Kind) -> Option<Self> {
                match kind {
                    $($(Kind::$assignment => Some(Self::$op),)?)*
                    _ => None,
                }
            }

            /// Higher binds tighter.
            pub fn precedence(self) -> u8 {
                match self { $(Self::$op => $precedence,)* }
            }

            pub fn spelling(self) -> &'static str {
                match self { $(Self::$op => Kind::$token.spelling(),)* }
            }
        }
    };
}

binary_operators! {
    Comma Comma 0,
    LogicalOr PipePipe 1,
    LogicalAnd AmpAmp 2,
    Or Pipe 3 PipeEq,
    Xor Caret 4 CaretEq,
    And Amp 5 AmpEq,
    Eq EqEq 6,
    NotEq BangEq 6,
    Less Less 7,
    Greater Greater 7,
    LessEq LessEq 7,
    GreaterEq GreaterEq 7,
    Shl Shl 8 ShlEq,
    Shr Shr 8 ShrEq,
    Add Plus 9 PlusEq,
    Sub Minus 9 MinusEq,
    Mul Star 10 StarEq,
    Div Slash 10 SlashEq,
    Rem Percent 10 PercentEq,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        matches!(
            self,
            Self::Eq | Self::NotEq | Self::Less | Self::Greater | Self::LessEq | Self::GreaterEq
        )
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Self::LogicalAnd | Self::LogicalOr)
    }
}
