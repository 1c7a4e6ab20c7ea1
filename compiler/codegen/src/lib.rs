//! What every back end of svc shares: the machine-function form, the register allocator and block
//! layout.
//!
//! A back end implements [`Target`] and then, for each function in SSA form:
//!
//! 1. calls [`align_slots`], [`demote()`], which bounds liveness, and [`switch::lower`], which
//!    leaves only the switches that deserve a jump table;
//! 2. selects instructions into a [`MachineFunction`];
//! 3. calls [`MachineFunction::allocate`], which gives [`Code`]: blocks in their final order, a
//!    [`Location`] for each operand, and the moves between instructions.
//!
//! The last step has four parts. `allocate` plans where each value should live, `rewrite` follows
//! the plan through the code, `check` proves the result if asked to, and `layout` orders the
//! blocks. `interference` shows a plan to people.
//!
//! This crate is internal to svc and may change in any release.

mod allocate;
mod check;
mod code;
mod demote;
mod interference;
mod layout;
mod machine;
mod overaligned;
mod rewrite;
pub mod switch;
mod target;

pub use check::AllocationError;
pub use code::{Code, CodeBlock, Label, Location, Move, Step};
pub use demote::demote;
pub use interference::{InterferenceGraph, InterferenceNode};
pub use machine::{Constraint, Effects, Inst, MachineFunction, MachineOperand, Role};
pub use overaligned::align_slots;
pub use target::{Class, Reg, RegSet, RegisterFile, Target, Tier};
