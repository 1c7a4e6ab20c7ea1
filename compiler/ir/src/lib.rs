//! Quadruples, the intermediate representation of svc: data, text form, verifier and flow analyses.
//!
//! This crate is internal to svc and may change in any release. `spec/quadruples.md` defines the
//! text form.

mod arena;
mod block;
mod builder;
pub mod eval;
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
mod verify;

pub use arena::{Arena, Index, Table};
pub use block::{Block, BlockData, Case, Edge, Exit, Switch};
pub use builder::Builder;
pub use func::{Attributes, Func, Inlining, Loc, Scope, ScopeData, SlotData};
pub use intrinsic::Intrinsic;
pub use link::{DuplicateSymbol, Linker};
pub use lists::Lists;
pub use module::{Body, Content, Data, Linkage, Module, Piece, Symbol, Visibility};
pub use operand::{Operand, Slot, Sym, Temp};
pub use operator::{BinOp, Cond, Test, UnOp};
pub use quad::{Access, Asm, AsmOperand, Call, Mode, Op, Quad, Select, VaArg, matched_output};
pub use target::{Arch, LongDouble, TargetDescription, VaList};
pub use types::{Layout, Leaf, LeafKind, Passed, Shape, Signature, Ty, Width};
pub use verify::{SIZE_LIMIT, VerifyError, verify};
