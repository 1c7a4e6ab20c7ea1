//! The coloured interference graph, in a form for people to look at.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use svc_ir::{Block, Index, Lists, Operand, Temp};

use crate::allocate::Plan;
use crate::machine::Body;
use crate::{Class, Reg};

#[derive(Clone, Debug)]
pub struct InterferenceGraph {
    pub nodes: Vec<InterferenceNode>,
}

/// Coalesced values, within one loop.
#[derive(Clone, Debug)]
pub struct InterferenceNode {
    pub class: Class,
    /// Temporaries, or one constant. Those past the function's own were made by the target.
    pub values: Vec<Operand>,
    /// The C variable that one of them came from.
    pub name: Option<Arc<str>>,
    /// The header of the loop; `None` outside all loops.
    pub loop_header: Option<Block>,
    /// How often it is expected to be an operand in one call.
    pub weight: f32,
    /// Its register, or `None` if it is spilled.
    pub colour: Option<String>,
    /// Positions in [`InterferenceGraph::nodes`], ascending.
    pub neighbours: Vec<usize>,
}

pub(crate) fn describe(
    body: &Body,
    plan: &Plan,
    names: &FxHashMap<Temp, Arc<str>>,
    register_name: fn(Reg) -> String,
) -> InterferenceGraph {
    let members: Vec<_> =
        plan.webs.of.iter().filter_map(|(value, &web)| Some((web?, value))).collect();
    let members = Lists::grouped(plan.webs.all.len(), &members);
    let nodes = plan.nodes.all.iter().map(|(node, data)| {
        let values = members.of(data.web);
        let mut neighbours: Vec<usize> =
            plan.graph.neighbours.of(node).iter().map(|other| other.index()).collect();
        neighbours.sort_unstable();
        InterferenceNode {
            class: data.class,
            values: values
                .iter()
                .map(|&value| body.values[value].constant.unwrap_or(value.into()))
                .collect(),
            name: values.iter().find_map(|value| names.get(value)).cloned(),
            loop_header: data.region.map(|around| body.loops.all[around].header),
            weight: data.accesses,
            colour: plan.colours[node].map(register_name),
            neighbours,
        }
    });
    InterferenceGraph { nodes: nodes.collect() }
}
