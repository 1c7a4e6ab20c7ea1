//! Graph colouring as the textbook has it, after Chaitin and Briggs, with any number of registers
//! and every step kept.
//!
//! It works on the quadruples as they are. The real allocator follows the same plan on a target's
//! instructions, and also coalesces copies and splits values at loops.

use std::collections::BTreeSet;

use svc_ir::flow::{Cfg, Dominators, Liveness, Loops};
use svc_ir::text::Names;
use svc_ir::{Func, Op, Operand, Table, Temp};

use crate::Error;

/// The graph may have the square of this many edges.
const MOST_NODES: usize = 2000;
/// How many trips each loop is taken to make.
const TRIPS: u64 = 10;

#[derive(Clone, Debug)]
pub struct Colouring {
    /// How many there are for integers, and as many again for floats.
    pub registers: usize,
    pub nodes: Vec<Node>,
    pub steps: Vec<Step>,
}

/// One temporary.
#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub is_float: bool,
    /// What spilling it would cost: its uses and assignments, times ten for each loop around them.
    pub cost: u64,
    /// Positions in [`Colouring::nodes`].
    pub neighbours: BTreeSet<usize>,
    /// `None` if it is spilled.
    pub register: Option<usize>,
}

/// `degree` counts the neighbours that are still in the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// It has fewer neighbours than there are registers, so one will be left for it.
    Simplify { node: usize, degree: usize },
    /// No node is that easy, and this one costs least for its degree.
    Risk { node: usize, degree: usize },
    /// It is put back, and gets the first register that no neighbour has.
    Select { node: usize, register: usize },
    /// It is put back, and its neighbours have every register.
    Spill { node: usize },
}

impl Colouring {
    pub fn new(func: &Func, registers: usize) -> Result<Colouring, Error> {
        let mut colouring = Colouring { registers, nodes: graph(func)?, steps: Vec::new() };
        for node in colouring.take_apart().into_iter().rev() {
            colouring.put_back(node);
        }
        Ok(colouring)
    }

    /// Removes the nodes one by one, and gives them in that order.
    fn take_apart(&mut self) -> Vec<usize> {
        let mut degrees: Vec<usize> = self.nodes.iter().map(|node| node.neighbours.len()).collect();
        let mut remaining: Vec<usize> = (0..self.nodes.len()).collect();
        let mut stack = Vec::new();
        while !remaining.is_empty() {
            let price = |node: usize| self.nodes[node].cost as f64 / degrees[node] as f64;
            let easy = remaining.iter().copied().find(|&node| degrees[node] < self.registers);
            let cheapest =
                || remaining.iter().copied().min_by(|&a, &b| price(a).total_cmp(&price(b)));
            let node = easy.or_else(cheapest).expect("a node remains");
            let degree = degrees[node];
            self.steps.push(match easy {
                Some(_) => Step::Simplify { node, degree },
                None => Step::Risk { node, degree },
            });
            for &neighbour in &self.nodes[node].neighbours {
                degrees[neighbour] -= 1;
            }
            remaining.retain(|&other| other != node);
            stack.push(node);
        }
        stack
    }

    fn put_back(&mut self, node: usize) {
        let neighbours = self.nodes[node].neighbours.iter();
        let taken: BTreeSet<usize> = neighbours.filter_map(|&it| self.nodes[it].register).collect();
        let free = (0..self.registers).find(|register| !taken.contains(register));
        self.nodes[node].register = free;
        self.steps.push(match free {
            Some(register) => Step::Select { node, register },
            None => Step::Spill { node },
        });
    }
}

/// Two temporaries of one kind interfere if one is live where the other is assigned, unless that
/// assignment copies it.
fn graph(func: &Func) -> Result<Vec<Node>, Error> {
    let (names, cfg) = (Names::new(func), Cfg::new(func));
    let mut numbers: Table<Temp, usize> = func.temps.table(0);
    let mut nodes = Vec::new();
    for (temp, name) in names.temps.iter().filter(|(_, name)| !name.is_empty()) {
        numbers[temp] = nodes.len();
        nodes.push(Node {
            name: name.clone(),
            is_float: func.temps[temp].is_float(),
            cost: 0,
            neighbours: BTreeSet::new(),
            register: None,
        });
    }
    if nodes.len() > MOST_NODES {
        return Err(Error::TooManySteps);
    }
    let (liveness, loops) = (Liveness::new(func, &cfg), Loops::new(&cfg, &Dominators::new(&cfg)));
    let node_of = |operand: Operand| operand.as_temp().map(|temp| numbers[temp]);
    for &block in cfg.order() {
        let data = &func.blocks[block];
        let mut walk = Walk {
            nodes: &mut nodes,
            live: liveness.live_out[block].iter().map(|&temp| numbers[temp]).collect(),
            weight: TRIPS.saturating_pow(loops.depth(block)),
        };
        data.exit.for_each_operand(|operand| walk.read(node_of(operand)));
        for quad in data.quads.iter().rev() {
            if let Some(dest) = quad.dest {
                let copied = if let Op::Copy(source) = quad.op { node_of(source) } else { None };
                walk.assign(numbers[dest], copied);
            }
            quad.op.for_each_operand(|operand| walk.read(node_of(operand)));
        }
        // A block's parameters are all assigned at once.
        walk.live.extend(data.params.iter().map(|&param| numbers[param]));
        for &param in &data.params {
            walk.assign(numbers[param], None);
        }
    }
    Ok(nodes)
}

/// Goes through one block from its end.
struct Walk<'a> {
    nodes: &'a mut [Node],
    live: BTreeSet<usize>,
    weight: u64,
}

impl Walk<'_> {
    fn read(&mut self, node: Option<usize>) {
        if let Some(node) = node {
            self.charge(node);
            self.live.insert(node);
        }
    }

    fn assign(&mut self, node: usize, copied: Option<usize>) {
        self.charge(node);
        self.live.remove(&node);
        for &other in &self.live {
            if Some(other) != copied && self.nodes[other].is_float == self.nodes[node].is_float {
                self.nodes[node].neighbours.insert(other);
                self.nodes[other].neighbours.insert(node);
            }
        }
    }

    fn charge(&mut self, node: usize) {
        self.nodes[node].cost = self.nodes[node].cost.saturating_add(self.weight);
    }
}
