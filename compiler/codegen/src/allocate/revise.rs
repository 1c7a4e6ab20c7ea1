//! Second thoughts about each web whose pieces ended up in different places.
//!
//! Selection has to guess what the undecided nodes will do, and the copies that wrong guesses leave
//! on loop edges can cost more than the split gains. Now all is known, so this moves a whole web,
//! or one piece, to a place that is cheaper in fact. Costs O(edges) for each of a few places.

use svc_ir::Table;

use super::graph::Graph;
use super::nodes::{Node, Nodes};
use crate::{Reg, RegSet, RegisterFile};

/// A register, or the spill slot.
type Place = Option<Reg>;

pub(super) fn revise(
    registers: &RegisterFile,
    nodes: &Nodes,
    graph: &Graph,
    colours: &mut Table<Node, Place>,
) {
    let mut revision = Revision { registers, nodes, graph, colours };
    let all: Vec<Node> = nodes.all.indices().collect();
    let webs =
        || all.chunk_by(|&a, &b| nodes.all[a].web == nodes.all[b].web).filter(|web| web.len() > 1);
    // What one web gives up in the first round, another may want in the second.
    for web in webs().chain(webs()) {
        let taken: RegSet = web.iter().filter_map(|&node| revision.colours[node]).collect();
        if web.iter().any(|&node| revision.colours[node] != revision.colours[web[0]]) {
            for pieces in std::iter::once(web).chain(web.chunks(1)) {
                revision.improve(pieces, taken);
            }
        }
    }
}

struct Revision<'a> {
    registers: &'a RegisterFile,
    nodes: &'a Nodes,
    graph: &'a Graph,
    colours: &'a mut Table<Node, Place>,
}

impl Revision<'_> {
    /// Puts consecutive nodes together in the spill slot or one of `candidates`, if that costs
    /// less.
    fn improve(&mut self, pieces: &[Node], mut candidates: RegSet) {
        for &node in pieces {
            let neighbours =
                self.graph.neighbours.of(node).iter().filter_map(|&other| self.colours[other]);
            candidates -=
                if self.graph.left_out[node] { RegSet::ALL } else { neighbours.collect() };
        }
        let present = self.cost(pieces, |node| self.colours[node]);
        let places = candidates.iter().map(Some).chain([None]);
        let best = places
            .map(|place| (self.cost(pieces, |_| place), place))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, place)) = best.filter(|&(cost, _)| cost < present) {
            for &node in pieces {
                self.colours[node] = place;
            }
        }
    }

    fn cost(&self, pieces: &[Node], place_of: impl Fn(Node) -> Place) -> f32 {
        let inside = pieces[0]..=pieces[pieces.len() - 1];
        let mut total = 0.0;
        for &node in pieces {
            let (data, place) = (&self.nodes.all[node], place_of(node));
            let tiers = self.registers.tiers(data.class);
            let held = place.and_then(|reg| {
                Some((reg, tiers.iter().find(|tier| tier.registers.contains(&reg))?))
            });
            total += held
                .map_or(data.spill_cost, |(reg, tier)| data.cost_in(tier) + data.surcharge(reg));
            for &(related, frequency) in self.nodes.affinities.of(node) {
                // A copy between two of the pieces is met from both ends.
                let (other, share) = if inside.contains(&related) {
                    (place_of(related), 0.5)
                } else {
                    (self.colours[related], 1.0)
                };
                let copy_cost = match (place, other) {
                    (Some(one), Some(other)) if one == other => 0.0,
                    (Some(_), Some(_)) => self.registers.copy_cost,
                    (None, None) if data.web == self.nodes.all[related].web => 0.0,
                    _ => 1.0,
                };
                total += share * frequency * copy_cost;
            }
        }
        total
    }
}
