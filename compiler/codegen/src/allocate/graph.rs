//! The interference graph, built by a sweep over the live ranges.
//!
//! A first sweep spills the cheapest nodes wherever far more are live than any machine has
//! registers. So each range meets a bounded number of others, and the graph's size is linear in the
//! function's.

use svc_ir::{Lists, Table};

use super::liveness::{Liveness, Point};
use super::nodes::{Node, Nodes};
use super::webs::Webs;
use crate::machine::Body;
use crate::{Constraint, RegSet};

/// The most nodes of one class that are live at once in the graph.
const MAX_PRESSURE: usize = 44;
/// What it costs to keep a value in a register that an instruction needs: a reload, and often a
/// store.
const DISPLACEMENT_COST: f32 = 1.5;

pub(crate) struct Graph {
    pub neighbours: Lists<Node, Node>,
    /// These nodes were spilled for pressure, and have no neighbours.
    pub left_out: Table<Node, bool>,
}

impl Graph {
    /// Also records in each node what it is live across.
    pub fn new(body: &Body, liveness: &Liveness, webs: &Webs, nodes: &mut Nodes) -> Graph {
        let left_out = relieve_pressure(nodes);
        nodes.ranges.retain(|&(_, node)| !left_out[node]);
        charge_obstacles(&obstacles(body, liveness, webs, nodes), webs, nodes);
        Graph { neighbours: neighbours(nodes), left_out }
    }
}

/// The nodes that are live at the sweep's point, each with the end of its range.
type Active = Vec<(Point, Node)>;

fn relieve_pressure(nodes: &Nodes) -> Table<Node, bool> {
    let mut lengths = nodes.all.table(0.0f32);
    for &(range, node) in &nodes.ranges {
        lengths[node] += (range.end - range.start) as f32;
    }
    let worth: Table<Node, f32> =
        nodes.all.iter().map(|(node, data)| data.spill_cost / lengths[node].sqrt()).collect();
    let mut left_out = nodes.all.table(false);
    let mut by_class: [Active; 2] = Default::default();
    for &(range, node) in &nodes.ranges {
        let active = &mut by_class[nodes.all[node].class as usize];
        if !left_out[node] {
            active.push((range.end, node));
        }
        if active.len() > MAX_PRESSURE {
            active.retain(|&(end, _)| end > range.start);
        }
        if active.len() > MAX_PRESSURE {
            let cheapest = (0..active.len())
                .min_by(|&a, &b| worth[active[a].1].total_cmp(&worth[active[b].1]));
            left_out[active.swap_remove(cheapest.unwrap_or_default()).1] = true;
        }
    }
    left_out
}

/// An instruction that values cannot live across for free.
struct Obstacle {
    point: Point,
    frequency: f32,
    registers: RegSet,
    is_call: bool,
    /// A node that the instruction wants in these registers, and leaves there.
    welcome: Option<Node>,
}

/// In ascending order.
fn obstacles(body: &Body, liveness: &Liveness, webs: &Webs, nodes: &Nodes) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    for (block, data) in body.ordered_blocks() {
        for (point, inst) in liveness.points(body, block) {
            let (frequency, is_call) = (data.frequency, body.insts[inst].effects.is_call);
            let mut written = body.clobbers(inst);
            for operand in body.operands(inst) {
                match operand.constraint {
                    Constraint::Fixed(reg) if operand.role.is_def() => written |= reg,
                    Constraint::Fixed(reg) if !written.contains(reg) => {
                        let welcome =
                            nodes.of_value(webs, operand.value, body.loops.innermost(block));
                        obstacles.push(Obstacle {
                            point,
                            frequency,
                            registers: reg.into(),
                            is_call: false,
                            welcome,
                        });
                    }
                    _ => {}
                }
            }
            if is_call || !written.is_empty() {
                obstacles.push(Obstacle {
                    point,
                    frequency,
                    registers: written,
                    is_call,
                    welcome: None,
                });
            }
        }
    }
    obstacles
}

fn charge_obstacles(obstacles: &[Obstacle], webs: &Webs, nodes: &mut Nodes) {
    let mut first = 0;
    for &(range, node) in &nodes.ranges {
        first +=
            obstacles[first..].iter().take_while(|obstacle| obstacle.point < range.start).count();
        let data = &mut nodes.all[node];
        let cost = if webs.all[data.web].is_constant { 1.0 } else { DISPLACEMENT_COST };
        for obstacle in
            obstacles[first..].iter().take_while(|obstacle| obstacle.point + 1 < range.end)
        {
            if obstacle.is_call {
                data.calls += obstacle.frequency;
            }
            if obstacle.welcome != Some(node) && !obstacle.registers.is_empty() {
                data.add_surcharge(obstacle.registers, cost * obstacle.frequency);
            }
        }
    }
}

fn neighbours(nodes: &Nodes) -> Lists<Node, Node> {
    let mut meetings = Vec::with_capacity(8 * nodes.ranges.len());
    let mut by_class: [Active; 2] = Default::default();
    for &(range, node) in &nodes.ranges {
        let active = &mut by_class[nodes.all[node].class as usize];
        active.retain(|&(end, _)| end > range.start);
        meetings.extend(active.iter().flat_map(|&(_, other)| [(node, other), (other, node)]));
        active.push((range.end, node));
    }
    // Nodes with several ranges may have met more than once.
    let meetings = Lists::grouped(nodes.all.len(), &meetings);
    let mut last_met_by = nodes.all.table(None);
    let mut neighbours = Lists::with_capacity(nodes.all.len(), 0);
    for node in nodes.all.indices() {
        neighbours.push(
            meetings
                .of(node)
                .iter()
                .copied()
                .filter(|&other| last_met_by[other].replace(node) != Some(node)),
        );
    }
    neighbours
}
