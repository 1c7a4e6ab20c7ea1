//! The optimizer of svc: one file for each pass, and one list that orders them.
//!
//! This crate is internal to svc and may change in any release.

mod analysis;
mod context;
mod edit;
mod passes;
mod pipeline;
mod runner;

pub use passes::globals::internalize;
pub use passes::prune::prune;
pub use pipeline::{Level, PASSES, Pass, pipeline};
pub use runner::{Timings, run, run_observed};
