//! Joins the stores to neighbouring places into one of a vector, if their values are computed alike.
//!
//! All of a group's work moves down to its last store. Costs O(quads): a group lies within a bounded
//! stretch of one block.

mod tree;

use rustc_hash::FxHashMap;
use svc_ir::flow::Cfg;
use svc_ir::vector::Lane;
use svc_ir::{
    Access, Block, Builder, Feature, Features, Func, Mode, Op, Operand, Quad, Remark, Table, Temp,
};

use self::tree::Tree;
use super::costs;
use crate::analysis::alias::{Aliases, Region};
use crate::context::Context;
use crate::passes::{cse, dce};

const MOST_TOGETHER: usize = 2;
/// How many instructions a group must save.
const LEAST_GAIN: f32 = 1.0;

/// The position of each store, in the order of their places.
type Group = Vec<usize>;

fn last_of(stores: &[usize]) -> usize {
    stores.iter().copied().max().unwrap_or(0)
}

pub fn run(func: &mut Func, context: &Context) {
    if !context.arch.description().has_vectors || func.attributes.no_vectorize {
        return;
    }
    let widest = if func.attributes.features.has(Feature::Avx2) { 32 } else { 16 };
    let (mut analyses, mut has_changed) = (None, false);
    for block in func.blocks.indices() {
        let quads = &func.blocks[block].quads;
        let mut groups = groups_in(quads, widest);
        // So small an object is a struct on its way to or from registers.
        groups.retain(|group| {
            let base = stored_by(&quads[group[0]]).map(|(access, _)| access.base);
            !matches!(base, Some(Operand::Slot(slot, _)) if func.slots[slot].size <= 16)
        });
        if !groups.is_empty() {
            let (aliases, uses) = analyses.get_or_insert_with(|| {
                (Aliases::new(func, &Cfg::new(func), context), func.use_counts())
            });
            let features = context.arch.comparable_features(func.attributes.features);
            groups.sort_by_key(|stores| last_of(stores));
            has_changed |= join_groups(func, block, &groups, aliases, uses, features);
        }
    }
    if has_changed {
        cse::run(func, context);
        dce::run(func, context);
    }
}

fn stored_by(quad: &Quad) -> Option<(Access, Operand)> {
    match quad.op {
        Op::Store(access, value)
            if access.mode == Mode::Plain && !access.width.ty().is_vector() =>
        {
            Some((access, value))
        }
        _ => None,
    }
}

/// The runs of stores that fill a vector.
fn groups_in(quads: &[Quad], widest: i64) -> Vec<Group> {
    let place_of = |(at, quad)| {
        stored_by(quad).map(|(access, _)| (Region::of(&access), Lane::of(access.width), at))
    };
    let mut stores: Vec<(Region, Lane, usize)> =
        quads.iter().enumerate().filter_map(place_of).collect();
    stores.sort_by_key(|&(region, _, at)| (region.base, region.offset, at));
    let mut groups = Vec::new();
    for mut run in stores.chunk_by(|(one, lane, _), (next, same, _)| {
        (one.base, one.end(), lane) == (next.base, next.offset, same)
    }) {
        for count in [widest, 16].map(|bytes| (bytes / run[0].0.size) as usize) {
            while let Some((group, rest)) = run.split_at_checked(count) {
                groups.push(group.iter().map(|&(_, _, at)| at).collect());
                run = rest;
            }
        }
    }
    groups
}

fn join_groups(
    func: &mut Func,
    block: Block,
    groups: &[Group],
    aliases: &Aliases,
    uses: &mut Table<Temp, u32>,
    features: Features,
) -> bool {
    let quads = std::mem::take(&mut func.blocks[block].quads);
    let sites =
        quads.iter().enumerate().filter_map(|(at, quad)| Some((quad.dest?.into(), at))).collect();
    let mut joiner = Joiner {
        features,
        aliases,
        quads: &quads,
        sites,
        changes: FxHashMap::default(),
        vectors: FxHashMap::default(),
        uses,
    };
    joiner.join_all(func, groups);
    let mut changes = joiner.changes;
    let has_changed = !changes.is_empty();
    for (at, quad) in quads.into_iter().enumerate() {
        match changes.remove(&at) {
            Some(replacement) => func.blocks[block].quads.extend(replacement),
            None => func.blocks[block].quads.push(quad),
        }
    }
    has_changed
}

/// One block, as the groups that have been joined so far leave it.
struct Joiner<'a> {
    features: Features,
    aliases: &'a Aliases<'a>,
    quads: &'a [Quad],
    /// The position of the quad that computes each value.
    sites: FxHashMap<Operand, usize>,
    /// What stands at each position that has changed. A group's other stores leave nothing.
    changes: FxHashMap<usize, Vec<Quad>>,
    /// The vector that holds each list of values.
    vectors: FxHashMap<Vec<Operand>, Operand>,
    uses: &'a mut Table<Temp, u32>,
}

impl Joiner<'_> {
    fn join_all(&mut self, func: &mut Func, mut groups: &[Group]) {
        while !groups.is_empty() {
            // Groups that share work may pay together where neither would alone.
            let count = (1..=groups.len().min(MOST_TOGETHER))
                .find(|&count| self.attempt(func, &groups[..count]));
            groups = &groups[count.unwrap_or(1)..];
        }
    }

    /// Joins all of the groups if that pays, and otherwise none.
    fn attempt(&mut self, func: &mut Func, groups: &[Group]) -> bool {
        let (mut made, mut is_possible) = (Vec::new(), true);
        for stores in groups {
            let mut quads = Vec::new();
            let loc = self.quads[last_of(stores)].loc;
            let builder = Builder { temps: &mut func.temps, quads: &mut quads, loc };
            let mut tree = Tree::new(self, builder, stores);
            is_possible &= tree.join().is_some();
            let shares = tree.borrowed.iter().any(|values| made.contains(values));
            is_possible &= shares || *stores == groups[0];
            for (values, vector) in tree.vectors {
                made.push(values.clone());
                self.vectors.insert(values, vector);
            }
            self.changes.extend(stores.iter().map(|&at| (at, Vec::new())));
            self.changes.insert(last_of(stores), quads);
        }
        let mut uses = FxHashMap::default();
        if is_possible && self.gain(groups, &mut uses) >= LEAST_GAIN {
            for (temp, count) in uses {
                self.uses[temp] = count;
            }
            for stores in groups {
                let text = format!("{} stores are one", stores.len()).into();
                func.remarks.push(Remark {
                    loc: self.quads[last_of(stores)].loc,
                    is_success: true,
                    text,
                });
            }
            return true;
        }
        for values in made {
            self.vectors.remove(&values);
        }
        for at in groups.iter().flatten() {
            self.changes.remove(at);
        }
        false
    }

    /// The cost of the scalar quads that are no longer needed, less that of the new ones. `uses` gets
    /// the counts that would change.
    fn gain(&self, groups: &[Group], uses: &mut FxHashMap<Temp, u32>) -> f32 {
        let own_temp =
            |operand: Operand| operand.as_temp().filter(|_| self.sites.contains_key(&operand));
        let mut gain = 0.0;
        for quad in groups.iter().flat_map(|stores| &self.changes[&last_of(stores)]) {
            let is_constant =
                matches!(&quad.op, Op::Vector(vector) if vector.as_constant().is_some());
            gain -= if is_constant { 0.5 } else { costs::of_quad(&quad.op, self.features) };
            quad.op.for_each_operand(|operand| {
                if let Some(temp) = own_temp(operand) {
                    *uses.entry(temp).or_insert(self.uses[temp]) += 1;
                }
            });
        }
        let mut dead: Vec<usize> = groups.concat();
        while let Some(at) = dead.pop() {
            gain += costs::of_quad(&self.quads[at].op, self.features);
            self.quads[at].op.for_each_operand(|operand| {
                let Some(temp) = own_temp(operand) else { return };
                let (count, site) =
                    (uses.entry(temp).or_insert(self.uses[temp]), self.sites[&operand]);
                *count = count.saturating_sub(1);
                if *count == 0 && !self.quads[site].op.has_effect() {
                    dead.push(site);
                }
            });
        }
        gain
    }
}
