//! The branches of a loop's body. Both sides run for all the trips, and masks choose between them.

use svc_ir::vector::{Lane, VectorOp};
use svc_ir::{Block, Exit, Operand, Test};

use super::Reason;
use super::body::Body;

impl Body<'_> {
    /// The mask of the trips on which a test of `block` holds, for lanes of this size.
    pub(super) fn test(
        &mut self,
        test: Test,
        block: Block,
        wanted: Lane,
    ) -> Result<Operand, Reason> {
        let (ty, wanted) = (self.func.ty(test.left), wanted.as_int());
        let mut cond = test.cond;
        let (lane, mut operands) = if ty.is_float() {
            (Lane::of(ty.width()), self.float_operands(&[test.left, test.right], block, false)?)
        } else {
            let (lane, is_signed) = self.exact_lane(
                &[test.left, test.right],
                !cond.is_unsigned(),
                wanted.min(Lane::I32),
            );
            cond = if is_signed { cond.signed() } else { cond.unsigned() };
            (lane, vec![self.vector(test.left, lane)?, self.vector(test.right, lane)?])
        };
        let (op, is_swapped) = VectorOp::comparing(cond);
        if is_swapped {
            operands.reverse();
        }
        let mask = self.apply(op, lane, &operands);
        Ok(self.resized(mask, lane.as_int(), wanted, true))
    }

    /// The trips on which a block runs, unless that is all of them.
    pub(super) fn mask_of(&mut self, block: Block, lane: Lane) -> Result<Option<Operand>, Reason> {
        let (shape, lane) = (self.shape, lane.as_int());
        if shape.always_runs(block) || self.masks.contains_key(&(block, lane)) {
            return Ok(self.masks.get(&(block, lane)).copied());
        }
        let mut mask = None;
        for &from in shape.nest.cfg.predecessors(block) {
            let edge = self.edge_mask(from, block, lane)?;
            mask =
                Some(mask.map_or(edge, |earlier| self.apply(VectorOp::Or, lane, &[earlier, edge])));
        }
        self.masks.extend(mask.map(|mask| ((block, lane), mask)));
        Ok(mask)
    }

    fn edge_mask(&mut self, from: Block, to: Block, lane: Lane) -> Result<Operand, Reason> {
        let reached = match self.mask_of(from, lane)? {
            Some(mask) => mask,
            None => self.repeating(lane, -1),
        };
        match self.func.blocks[from].exit {
            Exit::Branch { test, ref edges, .. } if edges[0].to != edges[1].to => {
                let holds = self.test(test, from, lane)?;
                Ok(self.apply(
                    if edges[0].to == to { VectorOp::And } else { VectorOp::AndNot },
                    lane,
                    &[holds, reached],
                ))
            }
            _ => Ok(reached),
        }
    }

    /// A phi with any number of ways in.
    pub(super) fn merge(&mut self, phi: Operand, lane: Lane) -> Result<Operand, Reason> {
        let arrivals = self
            .shape
            .arrivals(self.func, phi)
            .ok_or("a result is needed before it is complete")?;
        let join = self.shape.definitions.block(phi).expect("it is in the loop");
        let mut merged = self.vector(arrivals[0].1, lane)?;
        for &(from, value) in &arrivals[1..] {
            let operands =
                [self.edge_mask(from, join, lane.as_int())?, self.vector(value, lane)?, merged];
            merged = self.apply(VectorOp::Select, lane, &operands);
        }
        Ok(merged)
    }

    /// The operands of a floating-point operation in `block`. In a lane whose trip would not do it, they
    /// are harmless, so that it raises no exception there.
    pub(super) fn float_operands(
        &mut self,
        operands: &[Operand],
        block: Block,
        divides: bool,
    ) -> Result<Vec<Operand>, Reason> {
        let lane = Lane::of(self.func.ty(operands[0]).width());
        let is_exact = !self.func.attributes.fast_math;
        let mask = if is_exact { self.mask_of(block, lane)? } else { None };
        let mut vectors = Vec::new();
        for &operand in operands {
            let vector = self.vector(operand, lane)?;
            vectors.push(
                mask.map_or(vector, |mask| {
                    self.apply(VectorOp::And, lane.as_int(), &[mask, vector])
                }),
            );
        }
        if divides && is_exact {
            if self.lanes(lane).count() > self.trips {
                vectors = vectors.iter().map(|&vector| self.repeated(vector, lane)).collect();
            }
            if let Some(mask) = mask {
                let one = self.splat(
                    if lane == Lane::F32 { Operand::f32(1.0) } else { Operand::f64(1.0) },
                    lane,
                );
                let mask = self.repeated(mask, lane);
                vectors[1] = self.apply(VectorOp::Select, lane, &[mask, vectors[1], one]);
            }
        }
        Ok(vectors)
    }

    /// Fills the lanes that are to spare with copies of the others.
    fn repeated(&mut self, vector: Operand, lane: Lane) -> Operand {
        let (lanes, trips) = (self.lanes(lane), self.trips);
        if lanes.count() == trips {
            return vector;
        }
        let indices = (0..lanes.count()).map(|at| (at % trips) as u8).collect();
        self.emit(svc_ir::vector::Vector::shuffle(lanes, &[vector], indices))
    }
}
