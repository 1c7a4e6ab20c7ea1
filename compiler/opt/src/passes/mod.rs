//! The passes. `pipeline.rs` names and orders them.

pub mod arguments;
pub mod cfg;
pub mod combine;
pub mod correlate;
pub mod cse;
pub mod dce;
pub mod dispatch;
pub mod dse;
pub mod globals;
pub mod inline;
pub mod libcalls;
pub mod licm;
pub mod loads;
pub mod lower;
pub mod promote;
pub mod prune;
pub mod rotate;
pub mod sccp;
pub mod select;
pub mod simplify;
pub mod sink;
pub mod strength;
pub mod tail;
pub mod thread;
pub mod unpack;
pub mod unroll;
