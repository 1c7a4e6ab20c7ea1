//! Computes a value for all the trips.
//!
//! The low bytes of a sum or a product need only the low bytes of its operands, so those are asked for in
//! the same lane. Any other operation is done in a lane that holds all of its operands.

use svc_ir::vector::{Lane, Vector, VectorOp};
use svc_ir::{BinOp, Op, Operand, Ty, UnOp};

use super::Reason;
use super::body::Body;
use super::ranges::Range;
use super::reductions::as_extreme;
use super::shape::Choice;

const NO_VECTOR_FORM: Reason = "one of its operations has no vector form";

fn whole_lane(ty: Ty) -> Lane {
    Lane::of(ty.width())
}

impl Body<'_> {
    /// A lane is no wider than the value's type, and is that type for a float.
    pub(super) fn vector(&mut self, value: Operand, lane: Lane) -> Result<Operand, Reason> {
        if let Some(&known) = self.vectors.get(&(value, lane)) {
            return Ok(known);
        }
        let (func, shape) = (self.func, self.shape);
        let result = if shape.is_invariant(value) {
            self.splat(value, lane)
        } else if let Some(counter) =
            shape.counted.counters.iter().find(|counter| value == counter.phi.into())
        {
            let (first, lanes) = (self.splat(self.scalars[&(value, 0)], lane), self.lanes(lane));
            let growth =
                |trip: usize| Operand::from_bits(lane.ty(), counter.step.wrapping_mul(trip as i64));
            let steps: Vec<Operand> = (0..self.trips).map(growth).collect();
            let steps = self.builder().lanewise(VectorOp::Build, lanes, &steps);
            self.charge(&Vector::new(VectorOp::Splat, lanes, &[]).into());
            self.apply(VectorOp::Add, lane, &[first, steps])
        } else if let Some(choice) = shape.choice(func, value) {
            self.choose(choice, lane)?
        } else if let Some(op) = shape.definitions.op(func, value) {
            self.operation(value, op, lane)?
        } else {
            self.merge(value, lane)?
        };
        Ok(*self.vectors.entry((value, lane)).or_insert(result))
    }

    pub(super) fn splat(&mut self, scalar: Operand, lane: Lane) -> Operand {
        let lanes = self.lanes(lane);
        let scalar = self.builder().reinterpret(scalar, lane.ty());
        self.builder().lanewise(VectorOp::Splat, lanes, &[scalar])
    }

    /// The lane, no narrower than `wanted`, in which an operation on these integers means what it does
    /// on scalars, and whether it is then the signed form.
    pub(super) fn exact_lane(
        &mut self,
        operands: &[Operand],
        is_signed: bool,
        wanted: Lane,
    ) -> (Lane, bool) {
        let whole = whole_lane(self.func.ty(operands[0]));
        let range = operands.iter().map(|&operand| self.ranges.of(operand)).reduce(Range::join);
        match range.filter(|range| is_signed || range.least >= 0) {
            Some(range) => {
                let lane = range.lane().max(wanted).min(whole);
                (lane, range.fits(lane, true))
            }
            None => (whole, false),
        }
    }

    fn choose(&mut self, choice: Choice, lane: Lane) -> Result<Operand, Reason> {
        let operands = [choice.then, choice.otherwise];
        match as_extreme(self.func, choice) {
            Some(op) if lane.is_float() => {
                let operands = self.float_operands(&operands, choice.block, false)?;
                Ok(self.apply(op, lane, &operands))
            }
            Some(op) => {
                let (exact, is_signed) =
                    self.exact_lane(&operands, matches!(op, VectorOp::Min | VectorOp::Max), lane);
                let op = match (matches!(op, VectorOp::Min | VectorOp::UMin), is_signed) {
                    (true, true) => VectorOp::Min,
                    (true, false) => VectorOp::UMin,
                    (false, true) => VectorOp::Max,
                    (false, false) => VectorOp::UMax,
                };
                let result = self.on_both(op, operands, exact)?;
                Ok(self.resized(result, exact, lane, is_signed))
            }
            None => {
                let mask = self.test(choice.test, choice.block, lane)?;
                let [then, otherwise] =
                    [self.vector(choice.then, lane)?, self.vector(choice.otherwise, lane)?];
                Ok(self.apply(VectorOp::Select, lane, &[mask, then, otherwise]))
            }
        }
    }

    pub(super) fn on_both(
        &mut self,
        op: VectorOp,
        [left, right]: [Operand; 2],
        lane: Lane,
    ) -> Result<Operand, Reason> {
        let operands = [self.vector(left, lane)?, self.vector(right, lane)?];
        Ok(self.apply(op, lane, &operands))
    }

    fn operation(&mut self, value: Operand, op: &Op, lane: Lane) -> Result<Operand, Reason> {
        let block = self.shape.definitions.block(value).expect("it is in the loop");
        match *op {
            Op::Load(access) => {
                let own = Lane::of(access.width);
                Ok(self.resized(self.vectors[&(value, own)], own, lane, access.width.is_signed()))
            }
            Op::Compare(test) => {
                let (mask, zeros) = (self.test(test, block, lane)?, self.repeating(lane, 0));
                Ok(self.apply(VectorOp::Sub, lane, &[zeros, mask]))
            }
            Op::Unary(op, operand) if lane.is_float() || self.func.ty(operand).is_float() => {
                self.float_unary(value, op, operand, lane)
            }
            Op::Unary(op, operand) => self.unary(op, operand, lane),
            Op::Binary { op, left, right, .. } if lane.is_float() => {
                let operands = self.float_operands(&[left, right], block, op == BinOp::Div)?;
                Ok(self.apply(op.into(), lane, &operands))
            }
            Op::Binary { op, left, right, .. } => self.binary(value, op, [left, right], lane),
            _ => Err(NO_VECTOR_FORM),
        }
    }

    fn float_unary(
        &mut self,
        value: Operand,
        op: UnOp,
        operand: Operand,
        lane: Lane,
    ) -> Result<Operand, Reason> {
        let block = self.shape.definitions.block(value).expect("it is in the loop");
        let (mut from, to) = (whole_lane(self.func.ty(operand)), whole_lane(self.func.ty(value)));
        let mut conversion = match op {
            UnOp::Neg | UnOp::Abs | UnOp::Bitcast => {
                let (vector, bits) = (self.vector(operand, from)?, from.as_int());
                return Ok(match op {
                    UnOp::Abs => self.apply(VectorOp::Abs, from, &[vector]),
                    UnOp::Neg => {
                        let sign = self.repeating(bits, -1 << (bits.bits() - 1));
                        self.apply(VectorOp::Xor, bits, &[vector, sign])
                    }
                    _ => self.resized(vector, bits, lane.as_int(), false),
                });
            }
            UnOp::Sqrt => VectorOp::Sqrt,
            UnOp::IntToFloat => VectorOp::IntToFloat,
            UnOp::UintToFloat => VectorOp::UintToFloat,
            UnOp::FloatToInt => VectorOp::FloatToInt,
            UnOp::FloatToFloat => VectorOp::FloatToFloat,
            _ => return Err(NO_VECTOR_FORM),
        };
        let source = if from.is_float() {
            self.float_operands(&[operand], block, false)?[0]
        } else {
            let is_signed;
            (from, is_signed) = self.exact_lane(&[operand], op == UnOp::IntToFloat, Lane::I32);
            conversion = if is_signed { VectorOp::IntToFloat } else { VectorOp::UintToFloat };
            self.vector(operand, from)?
        };
        let lanes = self.lanes(to);
        let result = self.emit(Vector::conversion(conversion, lanes, source, from));
        Ok(if to.is_float() { result } else { self.resized(result, to, lane, true) })
    }

    fn unary(&mut self, op: UnOp, operand: Operand, lane: Lane) -> Result<Operand, Reason> {
        let (from, is_signed) = match op {
            UnOp::Trunc => return self.vector(operand, lane),
            UnOp::Neg | UnOp::Not => {
                let (constant, op) =
                    if op == UnOp::Neg { (0, VectorOp::Sub) } else { (-1, VectorOp::Xor) };
                let operands = [self.repeating(lane, constant), self.vector(operand, lane)?];
                return Ok(self.apply(op, lane, &operands));
            }
            UnOp::Sext => (Lane::I32, true),
            UnOp::Zext => (Lane::I32, false),
            UnOp::Sext8 => (Lane::I8, true),
            UnOp::Sext16 => (Lane::I16, true),
            UnOp::ByteSwap => {
                let whole = whole_lane(self.func.ty(operand));
                let (vector, lanes) = (self.vector(operand, whole)?, self.lanes(whole));
                let indices =
                    (0..lanes.ty.bytes() as u8).map(|at| at ^ (whole.bytes() as u8 - 1)).collect();
                let swapped = self.emit(Vector::shuffle(lanes.cut(Lane::I8), &[vector], indices));
                return Ok(self.resized(swapped, whole, lane, false));
            }
            _ => return Err(NO_VECTOR_FORM),
        };
        let is_unchanged = lane <= whole_lane(self.func.ty(operand))
            && self.ranges.of(operand).fits(from, is_signed);
        if lane <= from || is_unchanged {
            return self.vector(operand, lane);
        }
        let narrow = self.vector(operand, from)?;
        Ok(self.resized(narrow, from, lane, is_signed))
    }

    fn binary(
        &mut self,
        value: Operand,
        op: BinOp,
        [left, right]: [Operand; 2],
        lane: Lane,
    ) -> Result<Operand, Reason> {
        let range = self.ranges.of(value);
        // A small result is cheaper to extend than its operands are.
        let own = range.lane().max(Lane::I16);
        if own < lane && !self.shape.is_invariant(left) {
            let narrow = self.vector(value, own)?;
            return Ok(self.resized(narrow, own, lane, !range.fits(own, false)));
        }
        match op {
            BinOp::And
                if right.as_int().is_some_and(|mask| mask.trailing_ones() >= lane.bits()) =>
            {
                self.vector(left, lane)
            }
            BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::And | BinOp::Or | BinOp::Xor => {
                self.on_both(op.into(), [left, right], lane)
            }
            _ if op.is_shift() => self.shift(op, left, right, lane),
            _ if op.is_division() => {
                let divisor = right
                    .as_int()
                    .filter(|&divisor| divisor > 1)
                    .ok_or("it divides by a variable")?;
                let (quotient, exact) =
                    self.divide(left, divisor, matches!(op, BinOp::Div | BinOp::Rem), lane)?;
                let quotient = self.resized(quotient, exact, lane, false);
                if matches!(op, BinOp::Div | BinOp::UDiv) {
                    return Ok(quotient);
                }
                let factor = self.repeating(lane, divisor);
                let operands = [
                    self.vector(left, lane)?,
                    self.apply(VectorOp::Mul, lane, &[quotient, factor]),
                ];
                Ok(self.apply(VectorOp::Sub, lane, &operands))
            }
            _ => Err(NO_VECTOR_FORM),
        }
    }

    fn shift(
        &mut self,
        op: BinOp,
        value: Operand,
        count: Operand,
        lane: Lane,
    ) -> Result<Operand, Reason> {
        let whole = whole_lane(self.func.ty(value));
        let constant = count.as_uint().map(|count| count as u32 % whole.bits());
        let (exact, is_signed) = match (op, constant) {
            (BinOp::Shl, Some(_)) => (lane, false),
            (BinOp::Shr | BinOp::UShr, Some(_)) => {
                self.exact_lane(&[value], op == BinOp::Shr, lane)
            }
            _ => (whole, op == BinOp::Shr),
        };
        let is_signed = is_signed && self.ranges.of(value).least < 0;
        let on_lanes = match op {
            BinOp::Shr | BinOp::UShr => {
                if is_signed {
                    VectorOp::Shr
                } else {
                    VectorOp::UShr
                }
            }
            _ => op.into(),
        };
        let count = match constant {
            Some(count) if count >= exact.bits() && !is_signed => {
                return Ok(self.repeating(lane, 0));
            }
            Some(count) => Operand::I32(count.min(exact.bits() - 1) as i32),
            None if self.shape.is_invariant(count) => {
                self.builder().with_constant(count, BinOp::And, i64::from(whole.bits() - 1))
            }
            None => {
                let operands = [
                    self.vector(count, Lane::I32)?,
                    self.repeating(Lane::I32, i64::from(whole.bits() - 1)),
                ];
                let counts = self.apply(VectorOp::And, Lane::I32, &operands);
                self.resized(counts, Lane::I32, whole, false)
            }
        };
        let vector = self.vector(value, exact)?;
        let (lanes, is_uniform) = (self.lanes(exact), self.builder().ty(count) == Ty::I32);
        if !is_uniform && !self.func.attributes.features.has(svc_ir::Feature::Avx2) {
            return Err("it shifts by a different count on each trip");
        }
        let shifted = self.emit(Vector::new(on_lanes, lanes, &[vector, count]));
        Ok(self.resized(shifted, exact, lane, is_signed))
    }

    /// Gives the quotient, and its lane, which is no narrower than `wanted`.
    fn divide(
        &mut self,
        value: Operand,
        divisor: i64,
        is_signed: bool,
        wanted: Lane,
    ) -> Result<(Operand, Lane), Reason> {
        let (range, whole) = (self.ranges.of(value), whole_lane(self.func.ty(value)));
        let has_sign = is_signed && range.least < 0;
        let most = if is_signed || range.least >= 0 {
            range.most.max(-range.least)
        } else {
            (1 << whole.bits()) - 1
        };
        let (least_lane, _) = self.exact_lane(&[value], is_signed, wanted.max(Lane::I16));
        let mut lanes = [Lane::I16, Lane::I32].into_iter().filter(|&lane| lane >= least_lane);
        let (lane, (multiplier, shift)) = lanes
            .find_map(|lane| Some((lane, reciprocal(divisor.into(), most, lane.bits())?)))
            .ok_or("it divides too wide an integer")?;
        let vector = self.vector(value, lane)?;
        let magnitude = if has_sign { self.apply(VectorOp::Abs, lane, &[vector]) } else { vector };
        let mut quotient = if divisor.count_ones() == 1 {
            self.apply(
                VectorOp::UShr,
                lane,
                &[magnitude, Operand::I32(divisor.trailing_zeros() as i32)],
            )
        } else {
            let multiplier = self.repeating(lane, multiplier as i64);
            let high = self.apply(VectorOp::UMulHigh, lane, &[magnitude, multiplier]);
            self.apply(VectorOp::UShr, lane, &[high, Operand::I32(shift as i32)])
        };
        if has_sign {
            let signs =
                self.apply(VectorOp::Shr, lane, &[vector, Operand::I32(lane.bits() as i32 - 1)]);
            let flipped = self.apply(VectorOp::Xor, lane, &[quotient, signs]);
            quotient = self.apply(VectorOp::Sub, lane, &[flipped, signs]);
        }
        Ok((quotient, lane))
    }
}

/// A multiplier of so many bits and a shift, with which the high half of a product is the quotient of
/// any number up to `most`.
fn reciprocal(divisor: i128, most: i128, bits: u32) -> Option<(i128, u32)> {
    (0..bits).filter(|_| divisor < 1 << bits).find_map(|shift| {
        let scale = 1i128 << (bits + shift);
        let multiplier = (scale + divisor - 1) / divisor;
        (multiplier < 1 << bits && (multiplier * divisor - scale) * most < scale)
            .then_some((multiplier, shift))
    })
}
