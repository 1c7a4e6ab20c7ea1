//! Instruction selection for vectors, which have 16 bytes. `shuffles.rs` has the shuffles.

use svc_ir::vector::{Lane, Lanes, Vector, VectorOp, is_run, lane_by_lane, rescaled};
use svc_ir::{Builder, Func, Op, Operand, Temp, Ty};
use svc_isa::Operands;
use svc_isa::aarch64::{Access, Address, Inst, Simd};

use super::{Constraints, Selector, Special};
use crate::instruction::Virtual;

/// Does lane by lane the operations that NEON has nothing for.
pub(super) fn lower(func: &mut Func) {
    for block in func.blocks.indices() {
        for quad in std::mem::take(&mut func.blocks[block].quads) {
            let mut builder = Builder { loc: quad.loc, ..Builder::at_end(func, block) };
            let op = match quad.op {
                Op::Vector(vector) if lacks_instructions(&vector) => {
                    Op::Copy(lane_by_lane(&mut builder, &vector))
                }
                op => op,
            };
            builder.push(quad.dest, op);
        }
    }
}

fn lacks_instructions(vector: &Vector) -> bool {
    let lane = vector.lanes.lane;
    match vector.op {
        VectorOp::Mul | VectorOp::MulHigh | VectorOp::UMulHigh => lane == Lane::I64,
        // By way of a double, the number would be rounded twice.
        VectorOp::IntToFloat | VectorOp::UintToFloat => vector.from.bytes() > lane.bytes(),
        op => op.is_division() && !lane.is_float(),
    }
}

/// The instruction for an operation on each lane, and whether its operands change places.
fn instruction_for(op: VectorOp, lane: Lane) -> Option<(Simd, bool)> {
    let pick = |of_integers, of_floats| if lane.is_float() { of_floats } else { of_integers };
    let has_extremes = !lane.is_float() && lane != Lane::I64;
    Some(match op {
        VectorOp::Add => (pick(Simd::Add, Simd::FloatAdd), false),
        VectorOp::Sub => (pick(Simd::Sub, Simd::FloatSub), false),
        VectorOp::Mul => (pick(Simd::Mul, Simd::FloatMul), false),
        VectorOp::Div => (Simd::FloatDiv, false),
        VectorOp::Min if has_extremes => (Simd::Min, false),
        VectorOp::Max if has_extremes => (Simd::Max, false),
        VectorOp::UMin if has_extremes => (Simd::MinUnsigned, false),
        VectorOp::UMax if has_extremes => (Simd::MaxUnsigned, false),
        VectorOp::Eq => (pick(Simd::Equal, Simd::FloatEqual), false),
        VectorOp::Lt => (pick(Simd::Greater, Simd::FloatGreater), true),
        VectorOp::Le => (pick(Simd::GreaterOrEqual, Simd::FloatGreaterOrEqual), true),
        VectorOp::ULt => (Simd::Above, true),
        VectorOp::ULe => (Simd::AboveOrEqual, true),
        VectorOp::Abs => (pick(Simd::Abs, Simd::FloatAbs), false),
        VectorOp::Sqrt => (Simd::FloatSqrt, false),
        VectorOp::And => (Simd::And, false),
        VectorOp::Or => (Simd::Or, false),
        VectorOp::Xor => (Simd::Xor, false),
        VectorOp::AndNot => (Simd::AndNot, true),
        _ => return None,
    })
}

impl Selector<'_> {
    pub(super) fn vector(&mut self, dest: Temp, vector: &Vector) {
        let (lane, args) = (vector.lanes.lane, &vector.args[..]);
        let (bytes, index) = (lane.bytes() as u8, vector.indices.first().copied().unwrap_or(0));
        if let Some(constant) = vector.as_constant() {
            return self.constant_vector(dest, constant);
        }
        if let Some((op, swaps)) = instruction_for(vector.op, lane) {
            let (first, last) = (args[0], args[args.len() - 1]);
            return self.simd_into(
                dest,
                op,
                bytes,
                if swaps { [last, first] } else { [first, last] },
                0,
            );
        }
        match vector.op {
            VectorOp::Ne => {
                let equal = self.lanewise(VectorOp::Eq, lane, args);
                self.simd_into(dest, Simd::Not, 1, [equal; 2], 0);
            }
            VectorOp::Min | VectorOp::Max | VectorOp::UMin | VectorOp::UMax => {
                let less = if matches!(vector.op, VectorOp::Min | VectorOp::Max) {
                    VectorOp::Lt
                } else {
                    VectorOp::ULt
                };
                let is_least = matches!(vector.op, VectorOp::Min | VectorOp::UMin);
                let mask = self.lanewise(
                    less,
                    lane,
                    &if is_least { [args[0], args[1]] } else { [args[1], args[0]] },
                );
                self.blend(dest, [mask, args[0], args[1]]);
            }
            VectorOp::Select => self.blend(dest, [args[0], args[1], args[2]]),
            VectorOp::MulHigh | VectorOp::UMulHigh => {
                let halves = match vector.op {
                    VectorOp::MulHigh => [Simd::MulSigned, Simd::MulSignedHigh],
                    _ => [Simd::MulUnsigned, Simd::MulUnsignedHigh],
                };
                let products = halves.map(|op| self.simd(op, bytes, [args[0], args[1]], 0));
                self.simd_into(dest, Simd::Odds, bytes, products, 0);
            }
            VectorOp::Splat => {
                let op = if lane.is_float() { Simd::SplatLane } else { Simd::Splat };
                self.simd_into(dest, op, bytes, [args[0]; 2], 0);
            }
            VectorOp::Extract => {
                let op = if lane.is_float() { Simd::SplatLane } else { Simd::Extract };
                self.simd_into(dest, op, bytes, [args[0]; 2], index);
            }
            VectorOp::Insert => self.insert(dest, lane, args[0], args[1], index),
            VectorOp::Build => self.build(dest, vector.lanes, args),
            VectorOp::Shuffle => self.shuffle(dest, vector),
            op if op.is_shift() => self.shift_lanes(dest, op, lane, args[0], args[1]),
            _ => self.convert_lanes(dest, vector),
        }
    }

    pub(super) fn simd_into(
        &mut self,
        dest: Temp,
        op: Simd,
        lane: u8,
        args: [Operand; 2],
        number: u8,
    ) {
        let [left, right] = args.map(|arg| self.reg(arg));
        self.put(Inst::Simd { op, lane, dest: dest.into(), left, right, number });
    }

    fn simd(&mut self, op: Simd, lane: u8, args: [Operand; 2], number: u8) -> Operand {
        let dest = self.new_temp(Ty::V128);
        self.simd_into(dest, op, lane, args, number);
        dest.into()
    }

    fn lanewise(&mut self, op: VectorOp, lane: Lane, args: &[Operand]) -> Operand {
        self.compute(Ty::V128, Vector::new(op, Lanes::new(lane, Ty::V128), args).into())
    }

    pub(super) fn constant_vector(&mut self, dest: Temp, bytes: Vec<u8>) {
        if bytes.iter().all(|&byte| byte == 0) {
            return self.put(Inst::simd_unary(Simd::Zero, 8, dest.into(), dest.into(), 0));
        }
        let address = Address::at(self.pooled_vector(bytes), 0);
        self.put(Inst::Access { op: Access::LoadVector, reg: dest.into(), address });
    }

    fn blend(&mut self, dest: Temp, args: [Operand; 3]) {
        let mut constraints = Constraints::new();
        constraints.result(dest);
        let [mask, then, otherwise] = args.map(|arg| constraints.tied_register(self.reg(arg)));
        self.special(Special::Blend { mask, then, otherwise }, constraints);
    }

    fn insert(&mut self, dest: Temp, lane: Lane, vector: Operand, scalar: Operand, number: u8) {
        let op = if lane.is_float() { Simd::InsertLane } else { Simd::Insert };
        let mut constraints = Constraints::new();
        constraints.result(dest);
        let vector = constraints.tied_register(self.reg(vector));
        let scalar: Virtual = self.source(scalar);
        let scalar = constraints.read(scalar);
        self.special(
            Special::Insert { op, lane: lane.bytes() as u8, number, vector, scalar },
            constraints,
        );
    }

    fn build(&mut self, dest: Temp, lanes: Lanes, scalars: &[Operand]) {
        let (&last, others) = scalars.split_last().expect("a vector of no scalars is a constant");
        let is_full = scalars.len() == lanes.count();
        let mut vector = if is_full {
            self.lanewise(VectorOp::Splat, lanes.lane, &scalars[..1])
        } else {
            Operand::Zeros(Ty::V128)
        };
        for (index, &scalar) in others.iter().enumerate().skip(is_full.into()) {
            vector = self.compute(Ty::V128, Vector::insert(lanes, vector, scalar, index).into());
        }
        self.insert(dest, lanes.lane, vector, last, others.len() as u8);
    }

    fn shift_lanes(
        &mut self,
        dest: Temp,
        op: VectorOp,
        lane: Lane,
        value: Operand,
        mut count: Operand,
    ) {
        let (bytes, bits) = (lane.bytes() as u8, lane.bits() as u8);
        if let Some(count) = count.as_int().map(|count| count as u8 % bits) {
            return match op {
                _ if op == VectorOp::Shl || count == 0 => {
                    self.simd_into(dest, Simd::ShiftLeft, bytes, [value; 2], count);
                }
                VectorOp::Shr => {
                    self.simd_into(dest, Simd::ShiftRightSigned, bytes, [value; 2], count);
                }
                VectorOp::UShr => self.simd_into(dest, Simd::ShiftRight, bytes, [value; 2], count),
                _ => {
                    let high = self.simd(Simd::ShiftLeft, bytes, [value; 2], count);
                    let low = self.simd(Simd::ShiftRight, bytes, [value; 2], bits - count);
                    self.simd_into(dest, Simd::Or, 1, [high, low], 0);
                }
            };
        }
        // The instructions look only at the low byte of each lane's count.
        if self.ty(count) == Ty::I32 {
            count = self.lanewise(VectorOp::Splat, Lane::I8, &[count]);
        }
        match op {
            VectorOp::Shl => self.simd_into(dest, Simd::ShiftUnsigned, bytes, [value, count], 0),
            VectorOp::Rotl => {
                let width = self.lanewise(VectorOp::Splat, Lane::I8, &[Operand::I32(bits.into())]);
                let back = self.simd(Simd::Sub, 1, [count, width], 0);
                let parts = [count, back]
                    .map(|count| self.simd(Simd::ShiftUnsigned, bytes, [value, count], 0));
                self.simd_into(dest, Simd::Or, 1, parts, 0);
            }
            _ => {
                let back = self.simd(Simd::Neg, 1, [count; 2], 0);
                let shift =
                    if op == VectorOp::Shr { Simd::ShiftSigned } else { Simd::ShiftUnsigned };
                self.simd_into(dest, shift, bytes, [value, back], 0);
            }
        }
    }

    fn convert_lanes(&mut self, dest: Temp, vector: &Vector) {
        let (from, to) = (vector.from.bytes() as u8, vector.lanes.lane.bytes() as u8);
        let is_signed =
            matches!(vector.op, VectorOp::Sext | VectorOp::IntToFloat | VectorOp::FloatToInt);
        let pick = |signed, unsigned| if is_signed { signed } else { unsigned };

        // Each step is an operation, and the size of the lanes that it starts from.
        let mut steps = Vec::new();
        let mut lane = from;
        while lane < to {
            let widening = if vector.from.is_float() {
                Simd::FloatWiden
            } else {
                pick(Simd::WidenSigned, Simd::WidenUnsigned)
            };
            steps.push((widening, lane));
            lane *= 2;
        }
        match (vector.from.is_float(), vector.lanes.lane.is_float()) {
            (false, true) => steps.push((pick(Simd::SignedToFloat, Simd::UnsignedToFloat), lane)),
            (true, false) => steps.push((pick(Simd::FloatToSigned, Simd::FloatToUnsigned), lane)),
            _ => {}
        }
        if lane > to {
            let narrowing =
                if vector.lanes.lane.is_float() { Simd::FloatNarrow } else { Simd::Evens };
            steps.push((narrowing, to));
        }

        let mut value = vector.args[0];
        if let (Simd::WidenSigned | Simd::WidenUnsigned, Some(whole)) =
            (steps[0].0, self.upper_half_of(value))
        {
            steps[0].0 = pick(Simd::WidenSignedHigh, Simd::WidenUnsignedHigh);
            value = whole;
        }
        let (last, last_lane) = steps.pop().expect("a conversion changes something");
        for (op, lane) in steps {
            value = self.simd(op, lane, [value; 2], 0);
        }
        self.simd_into(dest, last, last_lane, [value; 2], 0);
    }

    /// The vector whose upper half is this one's lower.
    fn upper_half_of(&self, operand: Operand) -> Option<Operand> {
        let Op::Vector(shuffle) = self.definition(operand)? else { return None };
        let bytes = rescaled(&shuffle.indices, shuffle.from.bytes(), 1)
            .filter(|_| shuffle.op == VectorOp::Shuffle)?;
        is_run(&bytes[..8], 8).then_some(shuffle.args[0])
    }
}
