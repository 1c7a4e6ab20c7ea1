//! The analyses that only passes need. The flow analyses are in `svc_ir::flow`.

pub mod affine;
pub mod alias;
pub mod bytes;
pub mod definitions;
pub mod implication;
pub mod induction;
pub mod library;
pub mod linear;
pub mod nest;
pub mod objects;
