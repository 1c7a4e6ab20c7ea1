//! The nodes of the graph: each web cut into one piece for each loop, with what its colour would
//! gain or lose.

use svc_ir::{Arena, Index, Lists, Table, Temp, index};

use super::Region;
use super::liveness::{Liveness, Point, Span};
use super::webs::{Web, Webs};
use crate::machine::{Body, MachineBlock};
use crate::{Class, Constraint, Reg, RegSet, RegisterFile, Tier};

index! {
    /// The part of a web that lies in one region.
    Node,
}

pub(crate) struct NodeData {
    pub web: Web,
    pub region: Region,
    pub class: Class,
    /// How often it is an operand.
    pub accesses: f32,
    /// What it costs to go without a register.
    pub spill_cost: f32,
    /// How often it is live across a call.
    pub calls: f32,
    /// What some registers cost on top: those that are clobbered under it, or, with a negative
    /// cost, that it has to visit anyway.
    pub surcharges: Vec<(RegSet, f32)>,
}

impl NodeData {
    /// What any register of a tier costs it.
    pub fn cost_in(&self, tier: &Tier) -> f32 {
        self.accesses * tier.operand_cost + self.calls * tier.call_cost
    }

    /// What one register costs it on top.
    pub fn surcharge(&self, reg: Reg) -> f32 {
        self.surcharges
            .iter()
            .filter(|surcharge| surcharge.0.contains(reg))
            .map(|surcharge| surcharge.1)
            .sum()
    }

    pub fn add_surcharge(&mut self, registers: RegSet, cost: f32) {
        match self.surcharges.iter_mut().find(|entry| entry.0 == registers) {
            Some(entry) => entry.1 += cost,
            None => self.surcharges.push((registers, cost)),
        }
    }
}

pub(crate) struct Nodes {
    /// Sorted by web, then by region.
    pub all: Arena<Node, NodeData>,
    /// Where each web's nodes start, and one more entry for where the last web's end.
    first_of_web: Vec<usize>,
    /// Every node's live ranges, by ascending start.
    pub ranges: Vec<(Span, Node)>,
    /// For each node, those that a copy connects it to, with the copy's frequency.
    pub affinities: Lists<Node, (Node, f32)>,
}

impl Nodes {
    pub fn new(body: &Body, registers: &RegisterFile, liveness: &Liveness, webs: &Webs) -> Nodes {
        let mut nodes = Nodes::split(body, liveness, webs);
        let mut copies = Vec::new();
        for (block, data) in body.ordered_blocks() {
            let region = body.loops.innermost(block);
            nodes.weigh_operands(body, registers, webs, (region, data), &mut copies);
            nodes.weigh_edges(body, liveness, webs, (region, data), &mut copies);
        }
        nodes.affinities = Lists::grouped(nodes.all.len(), &summed_both_ways(copies));
        nodes
    }

    #[inline]
    pub fn find(&self, web: Web, region: Region) -> Option<Node> {
        let (first, end) = (self.first_of_web[web.index()], self.first_of_web[web.index() + 1]);
        let position = self.all.as_slice()[first..end]
            .binary_search_by_key(&region, |node| node.region)
            .ok()?;
        Some(Node::new(first + position))
    }

    pub fn of_value(&self, webs: &Webs, value: Temp, region: Region) -> Option<Node> {
        self.find(webs.of[value]?, region)
    }

    fn split(body: &Body, liveness: &Liveness, webs: &Webs) -> Nodes {
        let start_of = |&block| (liveness.block_spans[block].start, body.loops.innermost(block));
        let mut stretches: Vec<(Point, Region)> = body.cfg.order().iter().map(start_of).collect();
        stretches.dedup_by_key(|stretch| stretch.1);
        stretches.push((Point::MAX, None));

        let mut nodes = Nodes {
            all: Table::new(),
            first_of_web: vec![0],
            ranges: Vec::new(),
            affinities: Lists::with_capacity(0, 0),
        };
        let mut pieces: Vec<(Region, Span)> = Vec::new();
        for (web, data) in webs.all.iter() {
            pieces.clear();
            for range in webs.ranges.of(web) {
                let first = stretches.partition_point(|stretch| stretch.0 <= range.start) - 1;
                let touched =
                    stretches[first..].windows(2).take_while(|pair| pair[0].0 < range.end);
                let clip = |pair: &[(Point, Region)]| Span {
                    start: pair[0].0.max(range.start),
                    end: pair[1].0.min(range.end),
                };
                pieces.extend(touched.map(|pair| (pair[0].1, clip(pair))));
            }
            pieces.sort_unstable();
            for group in pieces.chunk_by(|a, b| a.0 == b.0) {
                let node = nodes.all.push(NodeData {
                    web,
                    region: group[0].0,
                    class: data.class,
                    accesses: 0.0,
                    spill_cost: 0.0,
                    calls: 0.0,
                    surcharges: Vec::new(),
                });
                nodes.ranges.extend(group.iter().map(|&(_, range)| (range, node)));
            }
            nodes.first_of_web.push(nodes.all.len());
        }
        nodes.ranges.sort_unstable_by_key(|&(range, node)| (range.start, node));
        nodes
    }

    fn weigh_operands(
        &mut self,
        body: &Body,
        registers: &RegisterFile,
        webs: &Webs,
        (region, block): (Region, &MachineBlock),
        copies: &mut Vec<Affinity>,
    ) {
        let frequency = block.frequency;
        for operands in block.insts.iter().map(|&inst| body.operands(inst)) {
            for operand in operands {
                let Some(node) = self.of_value(webs, operand.value, region) else { continue };
                if operand.tied
                    && let Some(result) = self.of_value(webs, operands[0].value, region)
                {
                    copies.push((node, result, frequency));
                }
                let data = &mut self.all[node];
                data.accesses += frequency;
                data.spill_cost += match operand.constraint {
                    Constraint::Reg => frequency,
                    Constraint::Any => frequency * registers.slot_operand_cost,
                    Constraint::Fixed(reg) => {
                        data.add_surcharge(reg.into(), -frequency * registers.copy_cost);
                        frequency * (1.0 - registers.copy_cost)
                    }
                };
            }
        }
    }

    fn weigh_edges(
        &mut self,
        body: &Body,
        liveness: &Liveness,
        webs: &Webs,
        (region, block): (Region, &MachineBlock),
        copies: &mut Vec<Affinity>,
    ) {
        for edge in &block.edges {
            let next_region = body.loops.innermost(edge.to);
            let crossing = if region == next_region { &[] } else { liveness.live_in.of(edge.to) };
            let arguments = edge.args.iter().zip(&body.blocks[edge.to].params);
            for (&source, &destination) in arguments.chain(crossing.iter().zip(crossing)) {
                let Some(to) = self.of_value(webs, destination, next_region) else { continue };
                match self.of_value(webs, source, region) {
                    Some(from) => copies.push((from, to, edge.frequency)),
                    // Only a constant comes from nowhere. To be in a register it has to be loaded
                    // on the way in.
                    None if source == destination => self.all[to].spill_cost -= edge.frequency,
                    None => {}
                }
            }
        }
    }
}

/// Two nodes, and how often a value goes from one to the other.
type Affinity = (Node, Node, f32);

fn summed_both_ways(mut copies: Vec<Affinity>) -> Vec<(Node, (Node, f32))> {
    copies.retain(|copy| copy.0 != copy.1);
    for copy in &mut copies {
        *copy = (copy.0.min(copy.1), copy.0.max(copy.1), copy.2);
    }
    copies.sort_by_key(|copy| (copy.0, copy.1));
    let mut both_ways = Vec::with_capacity(2 * copies.len());
    for group in copies.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (one, other, _) = group[0];
        let frequency: f32 = group.iter().map(|copy| copy.2).sum();
        both_ways.push((one, (other, frequency)));
        both_ways.push((other, (one, frequency)));
    }
    both_ways
}
