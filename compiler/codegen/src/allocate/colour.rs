//! Optimistic colouring: simplify the graph, then select for each node its cheapest place.
//!
//! Simplifying takes the coldest node first, so the hottest choose first unless they are sure of a
//! good register anyway. Selecting weighs every register against a spill: tiers, clobbers, fixed
//! operands, and the copies that would be left between this node and those that it is related to.
//! Costs O(edges + nodes · registers).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use svc_ir::Table;

use super::graph::Graph;
use super::nodes::{Node, NodeData, Nodes};
use crate::{Class, Reg, RegSet, RegisterFile};

/// How much a node cares for the wish of one that has yet to choose, which may come to nothing
/// anyway.
const COURTESY: f32 = 0.5;

pub(super) fn colour(
    registers: &RegisterFile,
    reserved: RegSet,
    nodes: &Nodes,
    graph: &Graph,
) -> Table<Node, Option<Reg>> {
    let mut selection = Selection {
        registers,
        nodes,
        graph,
        colours: nodes.all.table(None),
        decided: graph.left_out.clone(),
        forbidden: nodes.all.table(reserved),
        wishes: nodes.all.values().map(strongest_fixed_wish).collect(),
        used: RegSet::EMPTY,
    };
    for node in simplify(registers, nodes, graph).into_iter().rev() {
        selection.select(node);
    }
    selection.colours
}

/// The order in which nodes leave the graph.
fn simplify(registers: &RegisterFile, nodes: &Nodes, graph: &Graph) -> Vec<Node> {
    let degree = |node| graph.neighbours.of(node).len();
    let worth: Table<Node, f32> = nodes
        .all
        .iter()
        .map(|(node, data)| data.spill_cost / (degree(node) as f32 + 8.0).sqrt())
        .collect();
    let mut coldest_first: Vec<Node> =
        nodes.all.indices().filter(|&node| !graph.left_out[node]).collect();
    // Of a value that only passes through a nest of loops, the outer piece chooses first, and the
    // inner ones follow.
    let outwardness = |node: Node| (nodes.all[node].region.is_none(), nodes.all[node].region);
    coldest_first.sort_by(|&a, &b| {
        worth[a].total_cmp(&worth[b]).then_with(|| (outwardness(a), b).cmp(&(outwardness(b), a)))
    });
    let mut ranks = nodes.all.table(0);
    for (rank, &node) in coldest_first.iter().enumerate() {
        ranks[node] = rank;
    }

    // A node is sure of a good register once it has fewer neighbours than there are such registers.
    let fast = Class::ALL.map(|class| registers.select(class, |tier| tier.operand_cost == 0.0));
    let lasting = Class::ALL.map(|class| registers.select(class, |tier| tier.call_cost == 0.0));
    let good_registers = |data: &NodeData| {
        let kept = if data.calls > 0.0 { lasting[data.class as usize] } else { RegSet::ALL };
        let mut good = fast[data.class as usize] & kept;
        for &(charged, cost) in &data.surcharges {
            if cost > 0.0 {
                good -= charged;
            }
        }
        good.len()
    };
    let mut excess: Table<Node, isize> = nodes
        .all
        .iter()
        .map(|(node, data)| degree(node) as isize - good_registers(data) as isize)
        .collect();
    let mut sure: BinaryHeap<_> = coldest_first
        .iter()
        .filter(|&&node| excess[node] < 0)
        .map(|&node| Reverse(ranks[node]))
        .collect();

    let mut removed = nodes.all.table(false);
    let mut optimistic = 0..coldest_first.len();
    let mut order = Vec::with_capacity(coldest_first.len());
    while let Some(rank) = sure.pop().map(|rank| rank.0).or_else(|| optimistic.next()) {
        let node = coldest_first[rank];
        if std::mem::replace(&mut removed[node], true) {
            continue;
        }
        order.push(node);
        for &neighbour in graph.neighbours.of(node) {
            excess[neighbour] -= 1;
            if excess[neighbour] == -1 && !removed[neighbour] {
                sure.push(Reverse(ranks[neighbour]));
            }
        }
    }
    order
}

/// A register that a node would like, and what it would save.
type Wish = (Reg, f32);

fn strongest_fixed_wish(node: &NodeData) -> Option<Wish> {
    let wanted = node
        .surcharges
        .iter()
        .filter(|surcharge| surcharge.1 < 0.0)
        .filter_map(|entry| entry.0.first());
    wanted
        .map(|reg| (reg, -node.surcharge(reg)))
        .filter(|wish| wish.1 > 0.0)
        .max_by(|a, b| a.1.total_cmp(&b.1))
}

/// What each place would cost one node.
struct Costs {
    registers: [f32; Reg::COUNT],
    spill: f32,
}

struct Selection<'a> {
    registers: &'a RegisterFile,
    nodes: &'a Nodes,
    graph: &'a Graph,
    colours: Table<Node, Option<Reg>>,
    decided: Table<Node, bool>,
    /// The colours of each node's neighbours.
    forbidden: Table<Node, RegSet>,
    wishes: Table<Node, Option<Wish>>,
    used: RegSet,
}

impl Selection<'_> {
    fn select(&mut self, node: Node) {
        let data = &self.nodes.all[node];
        let mut costs = Costs { registers: [0.0; Reg::COUNT], spill: data.spill_cost };
        for &neighbour in
            self.graph.neighbours.of(node).iter().filter(|&&neighbour| !self.decided[neighbour])
        {
            if let Some((reg, saving)) = self.wishes[neighbour] {
                costs.registers[reg.index()] += COURTESY * saving;
            }
        }
        for &(related, frequency) in self.nodes.affinities.of(node) {
            self.add_copy_costs(node, related, frequency, &mut costs);
        }

        let (mut best, mut least_cost) = (None, costs.spill);
        for tier in self.registers.tiers(data.class) {
            let tier_cost = data.cost_in(tier);
            for &reg in tier.registers.iter().filter(|&&reg| !self.forbidden[node].contains(reg)) {
                let entry_cost = if self.used.contains(reg) { 0.0 } else { tier.entry_cost };
                let cost =
                    costs.registers[reg.index()] + data.surcharge(reg) + tier_cost + entry_cost;
                if cost < least_cost {
                    best = Some(reg);
                    least_cost = cost;
                }
            }
        }
        self.decided[node] = true;
        if let Some(reg) = best {
            self.assign(node, reg);
        }
    }

    /// Charges each place for the copy to `related` that it would leave, or for what `related`
    /// would pay to avoid it.
    fn add_copy_costs(&self, node: Node, related: Node, frequency: f32, costs: &mut Costs) {
        let (data, other) = (&self.nodes.all[node], &self.nodes.all[related]);
        let copy = frequency * self.registers.copy_cost;
        let spilled_apart = if data.web == other.web { 0.0 } else { frequency };
        match (self.decided[related], self.colours[related]) {
            (true, Some(reg)) => {
                costs.registers[reg.index()] -= copy;
                costs.spill += frequency - copy;
            }
            (true, None) => costs.spill += spilled_apart - frequency,
            (false, _) => {
                costs.spill += frequency.min(other.spill_cost.max(0.0) + spilled_apart);
                let wish = self.wishes[related];
                for tier in self.registers.tiers(data.class) {
                    let tier_cost = other.cost_in(tier);
                    for &reg in tier.registers {
                        let disappointment =
                            wish.filter(|wish| wish.0 != reg).map_or(0.0, |wish| wish.1);
                        let following =
                            tier_cost + other.surcharge(reg).max(0.0) + COURTESY * disappointment;
                        let may_follow = !self.forbidden[related].contains(reg);
                        costs.registers[reg.index()] +=
                            if may_follow { following.min(copy) } else { copy };
                    }
                }
            }
        }
    }

    fn assign(&mut self, node: Node, reg: Reg) {
        self.colours[node] = Some(reg);
        self.used |= reg;
        for &neighbour in self.graph.neighbours.of(node) {
            self.forbidden[neighbour] |= reg;
            self.wishes[neighbour].take_if(|wish| wish.0 == reg);
        }
        for &(related, frequency) in self.nodes.affinities.of(node) {
            let saving =
                frequency * self.registers.copy_cost - self.nodes.all[related].surcharge(reg);
            if !self.forbidden[related].contains(reg)
                && saving > self.wishes[related].map_or(0.0, |wish| wish.1)
            {
                self.wishes[related] = Some((reg, saving));
            }
        }
    }
}
