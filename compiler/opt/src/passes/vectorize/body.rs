//! The vector code for some trips of a loop.
//!
//! Each value is written when something asks for it, in the lane that is asked for. The accesses come
//! in the order of the loop's own.

use rustc_hash::FxHashMap;
use svc_ir::vector::{ANY, Lane, Lanes, Vector, VectorOp};
use svc_ir::{BinOp, Block, Builder, Feature, Func, Loc, Op, Operand, Quad, Table, Temp, Ty, UnOp};

use super::ranges::Ranges;
use super::shape::Shape;
use super::{Reason, costs};

/// What a trial has found.
pub struct Summary {
    pub cost: f32,
    /// In bytes.
    pub widest_lane: u32,
    pub narrowest_lane: u32,
    pub has_integers: bool,
}

pub struct Body<'a> {
    pub(super) func: &'a Func,
    pub(super) shape: &'a Shape<'a>,
    pub(super) trips: usize,
    pub(super) ranges: Ranges<'a>,
    temps: &'a mut Table<Temp, Ty>,
    quads: Vec<Quad>,
    pub(super) loc: Loc,
    /// Each value, as the low bytes of it that a lane holds.
    pub(super) vectors: FxHashMap<(Operand, Lane), Operand>,
    /// Each value as a scalar, on one of the trips.
    pub(super) scalars: FxHashMap<(Operand, usize), Operand>,
    /// The trips on which each block runs.
    pub(super) masks: FxHashMap<(Block, Lane), Operand>,
    summary: Summary,
}

impl<'a> Body<'a> {
    /// New temporaries go to `temps`, which has those of the function.
    pub fn new(
        func: &'a Func,
        shape: &'a Shape<'a>,
        trips: usize,
        temps: &'a mut Table<Temp, Ty>,
    ) -> Self {
        Body {
            func,
            shape,
            trips,
            ranges: Ranges::new(func, shape),
            temps,
            quads: Vec::new(),
            loc: func.blocks[shape.counted.latch].exit_loc,
            vectors: FxHashMap::default(),
            scalars: FxHashMap::default(),
            masks: FxHashMap::default(),
            summary: Summary { cost: 1.0, widest_lane: 1, narrowest_lane: 8, has_integers: false },
        }
    }

    pub fn trial(func: &Func, shape: &Shape, trips: usize) -> Result<Summary, Reason> {
        let mut temps = func.temps.clone();
        let mut body = Body::new(func, shape, trips, &mut temps);
        let counters: Vec<Operand> =
            shape.counted.counters.iter().map(|counter| counter.phi.into()).collect();
        let totals: Vec<Operand> = shape
            .reductions
            .iter()
            .map(|it| body.new_total(it.lane, it.in_order.is_some()).into())
            .collect();
        body.write(&counters, &totals)?;
        let has_floats = body.vectors.keys().any(|&(_, lane)| lane.is_float());
        if shape.transfers.iter().all(|it| !it.is_store) && totals.is_empty()
            || !(has_floats || body.summary.has_integers)
        {
            return Err("it neither stores nor gathers a result");
        }
        Ok(body.summary)
    }

    /// A temporary for what a reduction has gathered.
    pub fn new_total(&mut self, lane: Lane, is_scalar: bool) -> Temp {
        let ty = if is_scalar { lane.ty() } else { self.lanes(lane).ty };
        self.temps.push(ty)
    }

    /// Takes the counters and totals as the trips find them, and gives the quads and the new totals.
    pub fn write(
        &mut self,
        counters: &[Operand],
        totals: &[Operand],
    ) -> Result<(Vec<Quad>, Vec<Operand>), Reason> {
        let shape = self.shape;
        for (counter, &value) in shape.counted.counters.iter().zip(counters) {
            self.scalars.insert((counter.phi.into(), 0), value);
        }
        for (reduction, &total) in shape.reductions.iter().zip(totals) {
            self.vectors.insert((reduction.phi.into(), reduction.lane), total);
        }
        for transfer in &shape.transfers {
            if transfer.is_store { self.store(transfer)? } else { self.load(transfer)? }
        }
        let mut results = Vec::new();
        for (reduction, &total) in shape.reductions.iter().zip(totals) {
            results.push(match &reduction.in_order {
                Some(steps) => self.gather_in_order(total, reduction.lane, steps)?,
                None => self.vector(reduction.next.into(), reduction.lane)?,
            });
        }
        Ok((std::mem::take(&mut self.quads), results))
    }

    fn gather_in_order(
        &mut self,
        mut total: Operand,
        lane: Lane,
        steps: &[(BinOp, Operand)],
    ) -> Result<Operand, Reason> {
        for trip in 0..self.trips {
            for &(op, operand) in steps {
                let (vector, lanes) = (self.vector(operand, lane)?, self.lanes(lane));
                let term = self.emit(Vector::extract(lanes, vector, trip));
                total = self.emit_scalar(lane.ty(), Op::binary(total, op, term));
            }
        }
        Ok(total)
    }

    /// The vector that has a lane for each trip, and perhaps some to spare.
    pub(super) fn lanes(&mut self, lane: Lane) -> Lanes {
        let summary = &mut self.summary;
        (summary.widest_lane, summary.narrowest_lane) =
            (summary.widest_lane.max(lane.bytes()), summary.narrowest_lane.min(lane.bytes()));
        summary.has_integers |= !lane.is_float();
        Lanes::new(lane, Ty::holding(self.trips as u32 * lane.bytes()))
    }

    /// What is written with this costs nothing, since it is an address or will leave the loop.
    pub(super) fn builder(&mut self) -> Builder<'_> {
        Builder { temps: self.temps, quads: &mut self.quads, loc: self.loc }
    }

    pub(super) fn charge(&mut self, op: &Op) {
        self.summary.cost += costs::of_quad(op, self.shape.features);
    }

    pub(super) fn emit_scalar(&mut self, ty: Ty, op: Op) -> Operand {
        self.charge(&op);
        self.builder().value(ty, op)
    }

    pub(super) fn emit(&mut self, vector: Vector) -> Operand {
        self.emit_scalar(vector.result(), vector.into())
    }

    pub(super) fn apply(&mut self, op: VectorOp, lane: Lane, args: &[Operand]) -> Operand {
        let lanes = self.lanes(lane);
        self.emit(Vector::new(op, lanes, args))
    }

    pub(super) fn repeating(&mut self, lane: Lane, bits: i64) -> Operand {
        let lanes = self.lanes(lane);
        self.builder().vector(Vector::repeating(lanes, bits))
    }

    /// A shuffle that gives each trip the lane that `source_of` says.
    pub(super) fn shuffled(
        &mut self,
        lane: Lane,
        sources: &[Operand],
        source_of: impl Fn(usize) -> usize,
    ) -> Operand {
        let (lanes, trips) = (self.lanes(lane), self.trips);
        let indices = (0..lanes.count())
            .map(|at| if at < trips { source_of(at) as u8 } else { ANY })
            .collect();
        self.emit(Vector::shuffle(lanes, sources, indices))
    }

    /// Truncates or extends integers.
    pub(super) fn resized(
        &mut self,
        mut vector: Operand,
        mut from: Lane,
        to: Lane,
        is_signed: bool,
    ) -> Operand {
        while from > to {
            from = Lane::int(from.bytes() / 2);
            vector = self.shuffled(from, &[vector], |trip| 2 * trip);
        }
        if from < to && self.shape.features.has(Feature::Sse41) {
            let lanes = self.lanes(to);
            return self.emit(Vector::conversion(
                if is_signed { VectorOp::Sext } else { VectorOp::Zext },
                lanes,
                vector,
                from,
            ));
        }
        // Without an instruction for that, each step interleaves the lanes with their upper halves.
        while from < to {
            let (narrow, wide) = (self.lanes(from), self.lanes(Lane::int(2 * from.bytes())));
            let zeros = Operand::zero(narrow.ty);
            let upper =
                if is_signed { self.apply(VectorOp::Lt, from, &[vector, zeros]) } else { zeros };
            let indices =
                (0..2 * wide.count()).map(|at| (at / 2 + at % 2 * narrow.count()) as u8).collect();
            vector = self.emit(Vector::shuffle(wide.cut(from), &[vector, upper], indices));
            from = wide.lane;
        }
        vector
    }

    /// A value on one trip. The arithmetic of an address is done again in scalars.
    pub(super) fn scalar(
        &mut self,
        value: Operand,
        trip: usize,
        is_linear: bool,
    ) -> Result<Operand, Reason> {
        if let Some(&known) = self.scalars.get(&(value, trip)) {
            return Ok(known);
        }
        if self.shape.is_invariant(value) {
            return Ok(value);
        }
        let (ty, counters) = (self.func.ty(value), &self.shape.counted.counters);
        let result = if let Some(counter) =
            counters.iter().find(|counter| value == counter.phi.into())
        {
            let first = self.scalars[&(value, 0)];
            self.builder().with_constant(first, BinOp::Add, counter.step.wrapping_mul(trip as i64))
        } else if let Some(op) = self
            .shape
            .definitions
            .op(self.func, value)
            .filter(|op| is_linear || self.is_indexing(op))
        {
            let (mut op, mut outcome) = (op.clone(), Ok(()));
            op.for_each_operand_mut(|operand| match self.scalar(*operand, trip, is_linear) {
                Ok(scalar) => *operand = scalar,
                Err(reason) => outcome = Err(reason),
            });
            outcome?;
            self.builder().value(ty, op)
        } else {
            let range = self.ranges.of(value);
            let lane = range.lane().max(Lane::I16).min(Lane::of(ty.width()));
            let (vector, lanes) = (self.vector(value, lane)?, self.lanes(lane));
            let narrow = self.emit(Vector::extract(lanes, vector, trip));
            self.builder().as_loaded(
                narrow,
                svc_ir::Width::int(lane.bytes(), !range.fits(lane, false)),
                ty,
            )
        };
        Ok(*self.scalars.entry((value, trip)).or_insert(result))
    }

    /// Whether an access can do this as a part of its address.
    fn is_indexing(&self, op: &Op) -> bool {
        match *op {
            Op::Unary(op, _) => matches!(op, UnOp::Sext | UnOp::Zext),
            Op::Binary { op: BinOp::Add | BinOp::Mul | BinOp::Shl, left, right, .. } => {
                self.func.ty(left) == Ty::I64
                    && (self.shape.is_invariant(left) || self.shape.is_invariant(right))
            }
            _ => false,
        }
    }
}
