//! Writes the vector code for one group, from its stores back to their loads.

use rustc_hash::FxHashMap;
use svc_ir::vector::{Lane, Lanes, Vector, VectorOp};
use svc_ir::{Access, BinOp, Builder, Mode, Op, Operand, Ty, UnOp};

use super::{Joiner, last_of, stored_by};
use crate::analysis::alias::{Reach, Region};

/// How far before its last store the quads of a group may be.
const LONGEST_STRETCH: usize = 512;
const DEEPEST_TREE: u32 = 12;

pub struct Tree<'a> {
    block: &'a Joiner<'a>,
    builder: Builder<'a>,
    stores: &'a [usize],
    last: usize,
    /// The vectors that it has made, each by its values, and those that it took from earlier groups.
    pub vectors: FxHashMap<Vec<Operand>, Operand>,
    pub borrowed: Vec<Vec<Operand>>,
}

impl<'a> Tree<'a> {
    pub fn new(block: &'a Joiner<'a>, builder: Builder<'a>, stores: &'a [usize]) -> Tree<'a> {
        Tree {
            block,
            builder,
            stores,
            last: last_of(stores),
            vectors: FxHashMap::default(),
            borrowed: Vec::new(),
        }
    }

    pub fn join(&mut self) -> Option<()> {
        let stored: Vec<(Access, Operand)> =
            self.stores.iter().filter_map(|&at| stored_by(&self.block.quads[at])).collect();
        for (&at, (access, _)) in self.stores.iter().zip(&stored) {
            let touches = |op: &Op| {
                [self.block.aliases.reads(op), self.block.aliases.writes(op)]
                    .iter()
                    .any(|&reach| self.block.aliases.touches(reach, Region::of(access)))
            };
            if !self.is_clear_after(at, touches) {
                return None;
            }
        }
        let first = stored[0].0;
        let lanes = Lanes::new(
            Lane::of(first.width),
            Ty::vector(first.width.bytes() * stored.len() as u32)?,
        );
        let values: Vec<Operand> = stored.iter().map(|&(_, value)| value).collect();
        let vector = self.pack(&values, lanes, 0);

        self.builder
            .push(None, Op::Store(Access { width: lanes.ty.width(), kind: None, ..first }, vector));
        Some(())
    }

    /// Whether nothing that interferes lies between a position and the last store, as the block now is.
    fn is_clear_after(&self, position: usize, interferes: impl Fn(&Op) -> bool) -> bool {
        let at_position = |at: usize| {
            self.block
                .changes
                .get(&at)
                .map_or(std::slice::from_ref(&self.block.quads[at]), Vec::as_slice)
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
        self.builder.value(vector.result(), vector.into())
    }

    fn op_of(&self, value: Operand) -> Option<&'a Op> {
        self.block.sites.get(&value).map(|&at| &self.block.quads[at].op)
    }

    /// The vector of some values.
    fn pack(&mut self, values: &[Operand], lanes: Lanes, depth: u32) -> Operand {
        if let Some(&known) = self.vectors.get(values) {
            return known;
        }
        // As many values of another lane, such as the low bytes of the same, fill another size.
        if let Some(&known) = self.block.vectors.get(values)
            && self.builder.ty(known) == lanes.ty
        {
            self.borrowed.push(values.to_vec());
            return known;
        }
        let is_uniform = values.iter().all(|&value| value == values[0]);
        let ops: Option<Vec<&Op>> = values.iter().map(|&value| self.op_of(value)).collect();
        let mut computed = None;
        if !is_uniform
            && depth < DEEPEST_TREE
            && let Some(ops) = ops
        {
            computed =
                self.loads(values, &ops, lanes).or_else(|| self.operations(&ops, lanes, depth + 1));
        }
        let vector = match computed {
            Some(vector) => vector,
            None if is_uniform => self.made_of_scalars(VectorOp::Splat, &values[..1], lanes),
            None => self.made_of_scalars(VectorOp::Build, values, lanes),
        };
        *self.vectors.entry(values.to_vec()).or_insert(vector)
    }

    fn made_of_scalars(&mut self, op: VectorOp, values: &[Operand], lanes: Lanes) -> Operand {
        let mut scalars = Vec::new();
        for &value in values {
            scalars.push(match value.as_int() {
                Some(bits) => Operand::from_bits(lanes.lane.ty(), bits),
                None => self.builder.reinterpret(value, lanes.lane.ty()),
            });
        }
        self.emit(Vector::new(op, lanes, &scalars))
    }

    /// One load, if the values fill a vector's worth of memory in any order.
    fn loads(&mut self, values: &[Operand], ops: &[&Op], lanes: Lanes) -> Option<Operand> {
        let mut accesses = Vec::new();
        for (value, op) in values.iter().zip(ops) {
            let &&Op::Load(access @ Access { mode: Mode::Plain, .. }) = op else { return None };
            let changes = |op: &Op| {
                self.block.aliases.changes(self.block.aliases.writes(op), Region::of(&access))
            };
            if Lane::of(access.width) != lanes.lane
                || !self.is_clear_after(self.block.sites[value], changes)
            {
                return None;
            }
            accesses.push(access);
        }
        let first = *accesses.iter().min_by_key(|access| Region::of(access).offset)?;
        let whole = Access { width: lanes.ty.width(), kind: None, ..first };
        let mut indices = Vec::new();
        for access in &accesses {
            let distance = Region::of(access).offset - Region::of(&whole).offset;
            let size = i64::from(lanes.lane.bytes());
            if !Region::of(&whole).covers(Region::of(access)) || distance % size != 0 {
                return None;
            }
            indices.push((distance / size) as u8);
        }
        let is_written = |at: usize| match self.block.aliases.writes(&self.block.quads[at].op) {
            reach @ Reach::Region(written) if written.base == Region::of(&whole).base => {
                self.block.aliases.touches(reach, Region::of(&whole))
            }
            _ => false,
        };
        let earliest = values.iter().map(|value| self.block.sites[value]).min()?;
        // A processor cannot pass narrow stores on to a wide load, and waits for them instead.
        let follows_store = (earliest.saturating_sub(64)..earliest)
            .any(|at| !self.block.changes.contains_key(&at) && is_written(at));
        if follows_store || !indices.contains(&(lanes.count() as u8 - 1)) {
            return None;
        }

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

    fn operations(&mut self, ops: &[&Op], lanes: Lanes, depth: u32) -> Option<Operand> {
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
            let vector = self.pack(&operands, lanes, depth);
            return Some(self.emit(Vector::new(
                if op == UnOp::Abs { VectorOp::Abs } else { VectorOp::Sqrt },
                lanes,
                &[vector],
            )));
        }
        let &Op::Binary { op, left: model, right: count, .. } = ops[0] else { return None };
        let (mut lefts, mut rights, mut operators) = (Vec::new(), Vec::new(), Vec::new());
        for other in ops {
            let &&Op::Binary { op: same, mut left, mut right, .. } = other else { return None };
            if same.is_commutative() && !self.are_alike(model, left) && self.are_alike(model, right)
            {
                (left, right) = (right, left);
            }
            let is_sum = |op: BinOp| matches!(op, BinOp::Add | BinOp::Sub);
            if same != op && !(is_sum(same) && is_sum(op)) {
                return None;
            }
            operators.push(same);
            lefts.push(left);
            rights.push(right);
        }
        let is_whole = self.builder.ty(model).bytes() == lanes.lane.bytes();
        let right = match op {
            BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::And | BinOp::Or | BinOp::Xor => {
                self.pack(&rights, lanes, depth)
            }
            BinOp::Div if lanes.lane.is_float() => self.pack(&rights, lanes, depth),
            _ if op.is_shift() && is_whole && rights.iter().all(|&other| other == count) => {
                Operand::I32((count.as_uint()? % u64::from(lanes.lane.bits())) as i32)
            }
            _ => return None,
        };
        let left = self.pack(&lefts, lanes, depth);
        let result = self.emit(Vector::new(op.into(), lanes, &[left, right]));
        // Some lanes may add while others subtract, as in a product of complex numbers.
        let Some(&other) = operators.iter().find(|&&other| other != op) else {
            return Some(result);
        };
        let alternative = self.emit(Vector::new(other.into(), lanes, &[left, right]));
        let source =
            |(at, &own): (usize, &BinOp)| (if own == op { at } else { at + lanes.count() }) as u8;
        let indices = operators.iter().enumerate().map(source).collect();
        Some(self.emit(Vector::shuffle(lanes, &[result, alternative], indices)))
    }
}
