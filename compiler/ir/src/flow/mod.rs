//! Flow analyses, for passes and back ends alike.

mod cfg;
mod dominators;
mod frequency;
mod liveness;
mod loops;

pub use cfg::Cfg;
pub use dominators::{Dominators, Visit};
pub use frequency::{edge_probabilities, frequencies};
pub use liveness::Liveness;
pub(crate) use liveness::{Mentions, mentions};
pub use loops::{Loop, LoopData, Loops};
