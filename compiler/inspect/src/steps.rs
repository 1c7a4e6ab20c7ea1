//! Prints the analyses that go step by step: the rounds of a data-flow problem, and a colouring.

use crate::analysis::list;
use crate::colouring::{Colouring, Node, Step};
use crate::dataflow::{Meet, Solution};
use crate::dot::{self, Graph};

pub(crate) fn solution_lines(solution: &Solution) -> Vec<String> {
    let set = |facts: &[usize]| {
        let names: Vec<&str> = facts.iter().map(|&fact| &*solution.facts[fact].name).collect();
        format!("{{{}}}", names.join(" "))
    };
    let mut lines = Vec::new();
    for fact in &solution.facts {
        let place = fact.label.as_ref().map(|label| format!(" in {label}")).unwrap_or_default();
        lines.push(format!("{}{place}: {}", fact.name, fact.text));
    }
    for block in &solution.blocks {
        let (generated, killed) = (set(&block.generated), set(&block.killed));
        lines.push(format!("{}: gen {generated}; kill {killed}", block.label));
    }
    lines.push(String::from(match solution.meet {
        Meet::Union => "in = union of the predecessors' out; each out starts empty",
        Meet::Intersection => "in = intersection of the predecessors' out; each out starts full",
    }));
    for (at, round) in solution.rounds.iter().enumerate() {
        if at > 0 && *round == solution.rounds[at - 1] {
            lines.push(format!("round {}: nothing changes", at + 1));
            continue;
        }
        let is_last = at + 1 == solution.rounds.len();
        lines.push(format!("round {}{}", at + 1, if is_last { ": no out changes" } else { "" }));
        for (block, ends) in solution.blocks.iter().zip(round) {
            lines.push(format!(
                "  {}: in {}; out {}",
                block.label,
                set(&ends.entry),
                set(&ends.exit)
            ));
        }
    }
    lines
}

pub(crate) fn register_name(node: &Node, register: usize) -> String {
    format!("{}{register}", if node.is_float { 'f' } else { 'r' })
}

pub(crate) fn colouring_lines(colouring: &Colouring) -> Vec<String> {
    let nodes = &colouring.nodes;
    let mut lines = Vec::new();
    for node in nodes {
        let neighbours = list(node.neighbours.iter().map(|&other| &nodes[other].name));
        lines.push(format!("{}: cost {}; interferes with {neighbours}", node.name, node.cost));
    }
    for &step in &colouring.steps {
        lines.push(step_line(colouring, step));
    }
    let spilled = nodes.iter().filter(|node| node.register.is_none()).map(|node| &node.name);
    lines.push(format!("spilled: {}", list(spilled)));
    lines
}

pub(crate) fn step_line(colouring: &Colouring, step: Step) -> String {
    let nodes = &colouring.nodes;
    match step {
        Step::Simplify { node, degree } => {
            format!("push {}: degree {degree}", nodes[node].name)
        }
        Step::Risk { node, degree } => format!(
            "push {}: degree {degree}; none is below {}, and it is the cheapest to spill",
            nodes[node].name, colouring.registers
        ),
        Step::Select { node, register } => {
            format!("pop {}: {}", nodes[node].name, register_name(&nodes[node], register))
        }
        Step::Spill { node } => {
            format!("pop {}: spilled, since its neighbours have every register", nodes[node].name)
        }
    }
}

pub(crate) fn colouring_graph(colouring: &Colouring) -> Graph {
    let mut graph = Graph { is_undirected: true, ..Graph::default() };
    for (at, node) in colouring.nodes.iter().enumerate() {
        let home = node.register.map_or("spilled".into(), |register| register_name(node, register));
        graph.nodes.push(dot::Node { lines: vec![node.name.clone(), home], shade: node.register });
        graph.edges.extend(node.neighbours.range(at..).map(|&other| (at, other, String::new())));
    }
    graph
}
