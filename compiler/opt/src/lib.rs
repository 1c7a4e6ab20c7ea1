//! The optimizer of svc: one file for each pass, and one list that orders them.
//!
//! - `pipeline` names the passes and orders them for each level, and `runner` runs such a list.
//! - `passes` change the code. `analysis` answers their questions about one function, and `context`
//!   those about the rest of the module.
//! - `edit` has the changes that many passes make, and `guard` the tests that choose a loop's copy.
//!
//! This crate is internal to svc and may change in any release.

mod analysis;
mod context;
mod edit;
mod guard;
mod passes;
mod pipeline;
mod runner;

pub use passes::globals::internalize;
pub use passes::inline::inline_forced;
pub use passes::prune::prune;
pub use pipeline::{Level, PASSES, Pass, pipeline};
pub use runner::{Timings, run, run_observed};
