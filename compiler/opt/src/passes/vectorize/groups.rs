//! Joins the stores to neighbouring places into one of a vector, if their values are computed alike.
//!
//! All of a group's work moves down to its last store. Costs O(quads): a group lies within a bounded
//! stretch of one block.

use rustc_hash::FxHashMap;
use svc_ir::flow::Cfg;
use svc_ir::vector::{Lane, Lanes, Vector, VectorOp};
use svc_ir::{
    Access, BinOp, Block, Builder, Feature, Features, Func, Mode, Op, Operand, Quad, Remark, Table,
    Temp, Ty, UnOp,
};

use super::costs;
use crate::analysis::alias::{Aliases, Reach, Region};
use crate::context::Context;
use crate::passes::{cse, dce};

/// How far before its last store the quads of a group may be.
const LONGEST_STRETCH: usize = 512;
const DEEPEST_TREE: u32 = 12;
/// How many instructions a group must save.
const LEAST_GAIN: f32 = 1.0;

/// The position of each store, in the order of their places.
type Group = Vec<usize>;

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
            has_changed |= join_groups(func, block, groups, aliases, uses, features);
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
    groups: Vec<Group>,
    aliases: &Aliases,
    uses: &Table<Temp, u32>,
    features: Features,
) -> bool {
    let quads = std::mem::take(&mut func.blocks[block].quads);
    let sites =
        quads.iter().enumerate().filter_map(|(at, quad)| Some((quad.dest?.into(), at))).collect();
    // What stands at each position. A group's other stores leave nothing.
    let mut changes: FxHashMap<usize, Vec<Quad>> = FxHashMap::default();
    for stores in groups {
        let last = stores.iter().copied().max().unwrap_or(0);
        let (mut new_quads, loc) = (Vec::new(), quads[last].loc);
        let builder = Builder { temps: &mut func.temps, quads: &mut new_quads, loc };

        let mut tree = Tree {
            builder,
            features,
            quads: &quads,
            sites: &sites,
            changes: &changes,
            aliases,
            uses,
            stores: &stores,
            last,
            gain: 0.0,
            known: FxHashMap::default(),
        };
        if tree.join().is_some() && tree.gain >= LEAST_GAIN {
            func.remarks.push(Remark {
                loc,
                is_success: true,
                text: format!("{} stores are one", stores.len()).into(),
            });
            changes.extend(stores.iter().map(|&at| (at, Vec::new())));
            changes.insert(last, new_quads);
        }
    }
    let has_changed = !changes.is_empty();
    for (at, quad) in quads.into_iter().enumerate() {
        match changes.remove(&at) {
            Some(replacement) => func.blocks[block].quads.extend(replacement),
            None => func.blocks[block].quads.push(quad),
        }
    }
    has_changed
}

/// The vector code for one group.
struct Tree<'a> {
    builder: Builder<'a>,
    features: Features,
    quads: &'a [Quad],
    sites: &'a FxHashMap<Operand, usize>,
    changes: &'a FxHashMap<usize, Vec<Quad>>,
    aliases: &'a Aliases<'a>,
    uses: &'a Table<Temp, u32>,
    stores: &'a [usize],
    last: usize,
    /// The cost of the scalar quads that are no longer needed, less that of the new ones.
    gain: f32,
    known: FxHashMap<Vec<Operand>, Operand>,
}

impl<'a> Tree<'a> {
    fn join(&mut self) -> Option<()> {
        let stored: Vec<(Access, Operand)> =
            self.stores.iter().filter_map(|&at| stored_by(&self.quads[at])).collect();
        for (&at, (access, _)) in self.stores.iter().zip(&stored) {
            let touches = |op: &Op| {
                [self.aliases.reads(op), self.aliases.writes(op)]
                    .iter()
                    .any(|&reach| self.aliases.touches(reach, Region::of(access)))
            };
            self.is_clear_after(at, touches).then_some(())?;
        }
        let first = stored[0].0;
        let lanes = Lanes::new(
            Lane::of(first.width),
            Ty::vector(first.width.bytes() * stored.len() as u32)?,
        );
        let values: Vec<Operand> = stored.iter().map(|&(_, value)| value).collect();
        let vector = self.pack(&values, lanes, 0, true);
        self.gain += stored.len() as f32 - 1.0;
        self.builder
            .push(None, Op::Store(Access { width: lanes.ty.width(), kind: None, ..first }, vector));
        Some(())
    }

    /// Whether nothing that interferes lies between a position and the last store, as the block now is.
    fn is_clear_after(&self, position: usize, interferes: impl Fn(&Op) -> bool) -> bool {
        let at_position = |at: usize| {
            self.changes.get(&at).map_or(std::slice::from_ref(&self.quads[at]), Vec::as_slice)
        };
        let others = (position + 1..self.last).filter(|at| !self.stores.contains(at));
        // A volatile access or a call may not return, or may let something else look.
        let is_barrier = |op: &Op| {
            op.has_effect() && !matches!(op, Op::Store(Access { mode: Mode::Plain, .. }, _))
        };
        self.last - position < LONGEST_STRETCH
            && !others
                .flat_map(at_position)
                .any(|quad| is_barrier(&quad.op) || interferes(&quad.op))
    }

    fn emit(&mut self, vector: Vector) -> Operand {
        let is_constant = vector.as_constant().is_some();
        let op = Op::from(vector.clone());
        self.gain -= if is_constant { 0.5 } else { costs::of_quad(&op, self.features) };
        self.builder.value(vector.result(), op)
    }

    fn op_of(&self, value: Operand) -> Option<&'a Op> {
        self.sites.get(&value).map(|&at| &self.quads[at].op)
    }

    /// The vector of some values. `is_freed` says that the quads which used them are no longer needed.
    fn pack(&mut self, values: &[Operand], lanes: Lanes, depth: u32, is_freed: bool) -> Operand {
        if let Some(&known) = self.known.get(values) {
            return known;
        }
        let is_uniform = values.iter().all(|&value| value == values[0]);
        let has_no_other_use =
            |value: &Operand| value.as_temp().is_some_and(|temp| self.uses[temp] == 1);
        let is_freed = is_freed && values.iter().all(has_no_other_use);
        let ops: Option<Vec<&Op>> = values.iter().map(|&value| self.op_of(value)).collect();
        let computed = ops.filter(|_| !is_uniform && depth < DEEPEST_TREE).and_then(|ops| {
            let vector = self
                .loads(values, &ops, lanes)
                .or_else(|| self.operations(&ops, lanes, depth + 1, is_freed))?;
            let saved: f32 = ops.iter().map(|op| costs::of_quad(op, self.features)).sum();
            self.gain += if is_freed { saved } else { 0.0 };
            Some(vector)
        });
        let vector = computed.unwrap_or_else(|| {
            let count = if is_uniform { 1 } else { values.len() };
            let scalar = |value: Operand| {
                value.as_int().map(|bits| Operand::from_bits(lanes.lane.ty(), bits))
            };
            let scalars: Vec<Operand> = values[..count]
                .iter()
                .map(|&it| {
                    scalar(it).unwrap_or_else(|| self.builder.reinterpret(it, lanes.lane.ty()))
                })
                .collect();
            self.emit(Vector::new(
                if is_uniform { VectorOp::Splat } else { VectorOp::Build },
                lanes,
                &scalars,
            ))
        });
        *self.known.entry(values.to_vec()).or_insert(vector)
    }

    /// One load, if the values fill a vector's worth of memory in any order.
    fn loads(&mut self, values: &[Operand], ops: &[&Op], lanes: Lanes) -> Option<Operand> {
        let mut accesses = Vec::new();
        for (value, op) in values.iter().zip(ops) {
            let &&Op::Load(access @ Access { mode: Mode::Plain, .. }) = op else { return None };
            let changes =
                |op: &Op| self.aliases.changes(self.aliases.writes(op), Region::of(&access));
            (Lane::of(access.width) == lanes.lane
                && self.is_clear_after(self.sites[value], changes))
            .then_some(())?;
            accesses.push(access);
        }
        let first = *accesses.iter().min_by_key(|access| Region::of(access).offset)?;
        let whole = Access { width: lanes.ty.width(), kind: None, ..first };
        let mut indices = Vec::new();
        for access in &accesses {
            let distance = Region::of(access).offset - Region::of(&whole).offset;
            let size = i64::from(lanes.lane.bytes());
            (Region::of(&whole).covers(Region::of(access)) && distance % size == 0).then_some(())?;
            indices.push((distance / size) as u8);
        }
        let is_written = |at: usize| match self.aliases.writes(&self.quads[at].op) {
            reach @ Reach::Region(written) if written.base == Region::of(&whole).base => {
                self.aliases.touches(reach, Region::of(&whole))
            }
            _ => false,
        };
        let earliest = values.iter().map(|value| self.sites[value]).min()?;
        // A processor cannot pass narrow stores on to a wide load, and waits for them instead.
        let follows_store = (earliest.saturating_sub(64)..earliest)
            .any(|at| !self.changes.contains_key(&at) && is_written(at));
        if follows_store || !indices.contains(&(lanes.count() as u8 - 1)) {
            return None;
        }
        self.gain -= 1.0;
        let vector = self.builder.value(lanes.ty, Op::Load(whole));
        Some(if indices.is_sorted_by(|a, b| a < b) {
            vector
        } else {
            self.emit(Vector::shuffle(lanes, &[vector], indices))
        })
    }

    /// Whether two values look as if they could be lanes of one vector.
    fn are_alike(&self, one: Operand, other: Operand) -> bool {
        match (self.op_of(one), self.op_of(other)) {
            _ if one == other => true,
            (Some(Op::Load(one)), Some(Op::Load(other))) => {
                Region::of(one).base == Region::of(other).base
            }
            (Some(Op::Binary { op: one, .. }), Some(Op::Binary { op: other, .. })) => one == other,
            (None, None) => one.as_temp().is_none() == other.as_temp().is_none(),
            _ => false,
        }
    }

    fn operations(
        &mut self,
        ops: &[&Op],
        lanes: Lanes,
        depth: u32,
        is_freed: bool,
    ) -> Option<Operand> {
        if let Op::Unary(op @ (UnOp::Abs | UnOp::Sqrt), _) = *ops[0] {
            let operand_of = |other: &&Op| {
                if let Op::Unary(same, operand) = **other
                    && same == op
                {
                    Some(operand)
                } else {
                    None
                }
            };
            let operands: Vec<Operand> = ops.iter().map(operand_of).collect::<Option<_>>()?;
            let vector = self.pack(&operands, lanes, depth, is_freed);
            return Some(self.emit(Vector::new(
                if op == UnOp::Abs { VectorOp::Abs } else { VectorOp::Sqrt },
                lanes,
                &[vector],
            )));
        }
        let &Op::Binary { op, left: model, right: count, .. } = ops[0] else { return None };
        let (mut lefts, mut rights) = (Vec::new(), Vec::new());
        for other in ops {
            let &&Op::Binary { op: same, mut left, mut right, .. } = other else { return None };
            if op.is_commutative() && !self.are_alike(model, left) && self.are_alike(model, right) {
                (left, right) = (right, left);
            }
            (same == op).then_some(())?;
            lefts.push(left);
            rights.push(right);
        }
        let is_whole = self.builder.ty(model).bytes() == lanes.lane.bytes();
        let right = match op {
            BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::And | BinOp::Or | BinOp::Xor => {
                self.pack(&rights, lanes, depth, is_freed)
            }
            BinOp::Div if lanes.lane.is_float() => self.pack(&rights, lanes, depth, is_freed),
            _ if op.is_shift() && is_whole && rights.iter().all(|&other| other == count) => {
                Operand::I32((count.as_uint()? % u64::from(lanes.lane.bits())) as i32)
            }
            _ => return None,
        };
        let left = self.pack(&lefts, lanes, depth, is_freed);
        Some(self.emit(Vector::new(op.into(), lanes, &[left, right])))
    }
}
