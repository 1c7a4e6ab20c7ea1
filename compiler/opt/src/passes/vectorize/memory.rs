//! The loads and stores of all the trips: as one access where their places are adjacent, and otherwise
//! one at a time.

use svc_ir::vector::{Lane, Vector, VectorOp};
use svc_ir::{Access, BinOp, Op, Operand, Ty, Width};

use super::Reason;
use super::body::Body;
use super::shape::Transfer;

impl Body<'_> {
    /// The access of one trip.
    fn access_on(&mut self, transfer: &Transfer, trip: usize) -> Result<Access, Reason> {
        let (access, step) =
            (transfer.access, transfer.address.as_ref().map(|address| address.step));
        let Some(step) = step else {
            return Ok(Access { base: self.scalar(access.base, trip, false)?, ..access });
        };
        let first = self.scalar(access.base, 0, true)?;
        Ok(Access {
            base: self.builder().with_constant(first, BinOp::Add, step * trip as i64),
            ..access
        })
    }

    /// The one access of all the trips, and whether it has them backwards.
    fn joint_access(&mut self, transfer: &Transfer) -> Result<Option<(Access, bool)>, Reason> {
        let size = transfer.access.width.bytes();
        let Some(step) = transfer
            .address
            .as_ref()
            .map(|address| address.step)
            .filter(|step| step.abs() == size.into())
        else {
            return Ok(None);
        };
        let bytes = size * self.trips as u32;
        let width = if bytes < 16 { Width::int(bytes, false) } else { Ty::holding(bytes).width() };
        let lowest = self.access_on(transfer, if step < 0 { self.trips - 1 } else { 0 })?;
        Ok(Some((Access { width, ..lowest }, step < 0)))
    }

    fn reversed(&mut self, vector: Operand, lane: Lane) -> Operand {
        let last = self.trips - 1;
        self.shuffled(lane, &[vector], |trip| last - trip)
    }

    fn contents(&mut self, transfer: &Transfer) -> Result<Operand, Reason> {
        let lane = Lane::of(transfer.access.width);
        let lanes = self.lanes(lane);
        if let Some((access, is_backwards)) = self.joint_access(transfer)? {
            let mut vector = self.emit_scalar(access.width.ty(), Op::Load(access));
            if !access.width.ty().is_vector() {
                let whole = lanes.cut(Lane::of(access.width.ty().width()));
                vector = self.builder().lanewise(VectorOp::Build, whole, &[vector]);
            }
            return Ok(if is_backwards { self.reversed(vector, lane) } else { vector });
        }
        let is_fixed = transfer.address.as_ref().is_some_and(|address| address.step == 0);
        let mut scalars = Vec::new();
        for trip in 0..if is_fixed { 1 } else { self.trips } {
            let access = self.access_on(transfer, trip)?;
            scalars.push(self.emit_scalar(lane.ty(), Op::Load(access)));
        }
        Ok(self.emit(Vector::new(
            if is_fixed { VectorOp::Splat } else { VectorOp::Build },
            lanes,
            &scalars,
        )))
    }

    pub(super) fn load(&mut self, transfer: &Transfer) -> Result<(), Reason> {
        let vector = self.contents(transfer)?;
        self.vectors.insert((transfer.value, Lane::of(transfer.access.width)), vector);
        Ok(())
    }

    pub(super) fn store(&mut self, transfer: &Transfer) -> Result<(), Reason> {
        let lane = Lane::of(transfer.access.width);
        let (mut vector, lanes) = (self.vector(transfer.value, lane)?, self.lanes(lane));
        // The other trips store there elsewhere in the body, so for now they keep what is there.
        if let Some(mask) = self.mask_of(transfer.block, lane)? {
            let old = self.contents(transfer)?;
            vector = self.apply(VectorOp::Select, lane, &[mask, vector, old]);
        }
        let Some((access, is_backwards)) = self.joint_access(transfer)? else {
            for trip in 0..self.trips {
                let access = self.access_on(transfer, trip)?;
                let scalar = self.emit(Vector::extract(lanes, vector, trip));
                self.emit_store(access, scalar);
            }
            return Ok(());
        };
        if is_backwards {
            vector = self.reversed(vector, lane);
        }
        let stored = self.builder().part_of(vector, 0, access.width, access.width.ty());
        self.emit_store(access, stored);
        Ok(())
    }

    fn emit_store(&mut self, access: Access, value: Operand) {
        let store = Op::Store(access, value);
        self.charge(&store);
        self.builder().push(None, store);
    }
}
