//! The run-time half of checked mode: it keeps track of a guest's objects, and explains its faults.
//!
//! This crate is internal to svc and may change in any release, apart from what `svm::check` offers.
//! `docs/checker.md` describes the design.
//!
//! All of the checker's state lies in the guest's own memory, so it travels in a snapshot and the
//! engines know nothing of it. None of it is trusted: a module that forges it only misleads itself.
//!
//! - `layout`, `protocol` and `description` are what the compiler and this crate agree on.
//!   `interface` lends the description's types to any module with exports, checked or not.
//! - `view` reads and writes the guest's memory, and `objects` the table of its objects there.
//! - `access` judges a use of a pointer, and `leaks` finds the blocks that nothing points to.
//!   `races` finds the accesses of two threads that nothing orders.
//! - `frames` walks the calls under way, and `types` and `values` show their variables as C.
//! - `explain` turns a `fault` of one of the `kinds` into a `report`.

#![no_std]

extern crate alloc;

mod access;
pub mod description;
mod explain;
mod fault;
mod frames;
mod interface;
mod kinds;
pub mod layout;
mod leaks;
mod objects;
pub mod protocol;
pub mod races;
mod report;
mod types;
mod values;
mod view;

pub use access::Place;
pub use description::Description;
pub use explain::explain;
pub use fault::Fault;
pub use frames::{Activation, Value};
pub use interface::Interface;
pub use kinds::{Kind, Kinds};
pub use objects::{Entry, Storage, address_of, tag_of};
pub use report::{Frame, Location, Note, Report, Variable};
pub use values::Printer;
pub use view::{Editor, View};
