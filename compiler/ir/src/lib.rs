//! Quadruples, the intermediate representation of svc: data, text form, verifier and flow analyses.
//!
//! This crate is internal to svc and may change in any release. `spec/quadruples.md` defines the
//! text form.
//!
//! - The data, from the outside in: a `module` holds symbols, a `func` holds `block`s, and a block
//!   holds `quad`s, which apply an `operator` or an `intrinsic` to `operand`s of the `types`.
//! - `vector` has the operations on vectors, and `features` what a function may use for them.
//! - `target` describes each target, and `eightbytes` classifies aggregates for x86-64.
//! - `debug` describes the source's types and variables, beside that data.
//! - `arena` and `lists` are the containers, and `named` gives an enum its spelling.
//! - `builder` appends quads, `eval` computes their operators, `bits` says which bits those can set,
//!   and `link` joins modules.
//! - `flow` analyses the graph of the blocks, and `ssa` uses that to build SSA form.
//! - `text` prints and parses, and `verify` checks what the other crates take for granted.

mod arena;
pub mod bits;
mod block;
mod builder;
pub mod debug;
mod eightbytes;
pub mod eval;
mod features;
pub mod flow;
mod func;
mod intrinsic;
mod link;
mod lists;
mod module;
mod named;
mod operand;
mod operator;
mod quad;
pub mod ssa;
mod target;
pub mod text;
mod types;
pub mod vector;
mod verify;

pub use arena::{Arena, Index, Table};
pub use block::{Block, BlockData, Case, Edge, Exit, Switch};
pub use builder::Builder;
pub use eightbytes::{Eightbyte, eightbytes};
pub use features::{Feature, Features};
pub use func::{
    Attributes, Effort, Func, Inlining, Loc, Protector, Remark, Scope, ScopeData, SlotData,
};
pub use intrinsic::Intrinsic;
pub use link::{DuplicateSymbol, Linker};
pub use lists::Lists;
pub use module::{
    Body, Content, Data, EXPORT_PREFIX, IMPORT_PREFIX, Linkage, Module, Piece, Symbol, TlsModel,
    Visibility,
};
pub use operand::{Operand, Slot, Sym, Temp};
pub use operator::{BinOp, Cond, Test, UnOp};
pub use quad::{
    Access, AccessKind, Asm, AsmOperand, Call, Mode, Op, Quad, Select, VaArg, matched_output,
};
pub use target::{Arch, LongDouble, TargetDescription, VaList};
pub use types::{Layout, Leaf, LeafKind, Passed, Shape, Signature, Ty, Width};
pub use verify::{SIZE_LIMIT, VerifyError, verify};
