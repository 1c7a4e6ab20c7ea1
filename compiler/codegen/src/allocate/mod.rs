//! Graph colouring: decides where each value should live in each loop.
//!
//! 1. [`liveness`] finds each value's live ranges, sparsely.
//! 2. [`webs`] coalesces the values that copies connect. A web shares one spill slot.
//! 3. [`nodes`] splits each web at loop boundaries, and weighs the pieces.
//! 4. [`graph`] spills where pressure is hopeless, which keeps the graph linear in size, and links
//!    the rest.
//! 5. [`colour`] simplifies and selects, biased toward making the pieces of a web agree.
//! 6. [`revise`] undoes the splits that turned out not to pay.
//!
//! The result is a plan, not yet an allocation: [`rewrite`](crate::rewrite) follows it, and departs
//! from it around calls and constrained instructions. So colouring never has to start again after a
//! spill.

mod colour;
pub(crate) mod graph;
pub(crate) mod liveness;
pub(crate) mod nodes;
mod revise;
pub(crate) mod webs;

use svc_ir::flow::Loop;
use svc_ir::{Table, Temp};

use self::graph::Graph;
use self::liveness::Liveness;
use self::nodes::{Node, Nodes};
use self::webs::Webs;
use crate::machine::Body;
use crate::{Reg, RegisterFile};

/// The innermost loop around a block, if any.
pub(crate) type Region = Option<Loop>;

pub(crate) struct Plan {
    pub liveness: Liveness,
    pub webs: Webs,
    pub nodes: Nodes,
    pub graph: Graph,
    /// A node without a colour is spilled.
    pub colours: Table<Node, Option<Reg>>,
}

impl Plan {
    /// The register where a value belongs within a region.
    pub fn home(&self, value: Temp, region: Region) -> Option<Reg> {
        self.colours[self.nodes.find(self.webs.of[value]?, region)?]
    }
}

pub(crate) fn plan(body: &Body, registers: &RegisterFile) -> Plan {
    let liveness = Liveness::new(body);
    let webs = Webs::new(body, &liveness);
    let mut nodes = Nodes::new(body, registers, &liveness, &webs);
    let graph = Graph::new(body, &liveness, &webs, &mut nodes);
    let mut colours = colour::colour(registers, body.reserved, &nodes, &graph);
    revise::revise(registers, &nodes, &graph, &mut colours);
    Plan { liveness, webs, nodes, graph, colours }
}
