//! The conversions between lanes.

use svc_ir::vector::{Lane, Lanes, Vector, VectorOp};
use svc_ir::{Operand, Ty};
use svc_isa::x86_64::simd::SimdOp::{self, *};

use super::{Lowerer, immediate};

fn instruction_for(op: VectorOp, from: Lane, to: Lane) -> Option<SimdOp> {
    let (signed, unsigned) = match (op, from, to) {
        (VectorOp::IntToFloat, Lane::I32, Lane::F32) => return Some(Cvtdq2ps),
        (VectorOp::IntToFloat, Lane::I32, Lane::F64) => return Some(Cvtdq2pd),
        (VectorOp::FloatToInt, Lane::F32, Lane::I32) => return Some(Cvttps2dq),
        (VectorOp::FloatToInt, Lane::F64, Lane::I32) => return Some(Cvttpd2dq),
        (_, Lane::F32, Lane::F64) => return Some(Cvtps2pd),
        (_, Lane::F64, Lane::F32) => return Some(Cvtpd2ps),
        (_, Lane::I8, Lane::I16) => (Pmovsxbw, Pmovzxbw),
        (_, Lane::I8, Lane::I32) => (Pmovsxbd, Pmovzxbd),
        (_, Lane::I8, Lane::I64) => (Pmovsxbq, Pmovzxbq),
        (_, Lane::I16, Lane::I32) => (Pmovsxwd, Pmovzxwd),
        (_, Lane::I16, Lane::I64) => (Pmovsxwq, Pmovzxwq),
        (_, Lane::I32, Lane::I64) => (Pmovsxdq, Pmovzxdq),
        _ => return None,
    };
    Some(if op == VectorOp::Sext { signed } else { unsigned })
}

impl Lowerer<'_> {
    pub(super) fn convert(&mut self, vector: &Vector) -> Option<Operand> {
        let Vector { op, lanes, from, ref args, .. } = *vector;
        let to = lanes.lane;
        let count = (lanes.count() as u32).min(self.ty(args[0]).bytes() / from.bytes());
        let [before, after] = [from, to].map(|lane| Ty::holding(count * lane.bytes()));
        let source = self.resized(args[0], before);
        let converted = match instruction_for(op, from, to) {
            Some(op) if self.has(op, before.max(after)) => self.emit(op, &[source], after),
            _ if op == VectorOp::UintToFloat && from == Lane::I32 => {
                self.unsigned_to_float(Lanes::new(to, after), source)
            }
            _ if matches!(op, VectorOp::Sext | VectorOp::Zext) && after == Ty::V128 => {
                self.extend_by_unpacking(op, source, from, to)
            }
            _ if (before, after) == (self.ty(args[0]), lanes.ty) => return None,
            _ => self.builder.vector(Vector::conversion(op, Lanes::new(to, after), source, from)),
        };
        Some(self.resized(converted, lanes.ty))
    }

    fn extend_by_unpacking(
        &mut self,
        op: VectorOp,
        mut value: Operand,
        mut lane: Lane,
        to: Lane,
    ) -> Operand {
        while lane != to {
            let lanes = Lanes::new(lane, Ty::V128);
            let upper = if op == VectorOp::Sext {
                self.signs(lanes, value)
            } else {
                Operand::zero(Ty::V128)
            };
            value = self.emit(
                [Punpcklbw, Punpcklwd, Punpckldq][lane as usize],
                &[value, upper],
                Ty::V128,
            );
            lane = Lane::int(2 * lane.bytes());
        }
        value
    }

    /// Each half converts exactly, so only their sum is rounded.
    fn unsigned_to_float(&mut self, lanes: Lanes, value: Operand) -> Operand {
        let integers = Lanes::new(Lane::I32, self.ty(value));
        let mask = self.repeating(integers, 0xffff);
        let halves = [
            self.apply(VectorOp::And, integers, &[value, mask]),
            self.apply(VectorOp::UShr, integers, &[value, immediate(16)]),
        ];
        let [low, high] = halves.map(|half| {
            self.builder.vector(Vector::conversion(VectorOp::IntToFloat, lanes, half, Lane::I32))
        });
        let scale =
            if lanes.lane == Lane::F32 { Operand::f32(65536.0) } else { Operand::f64(65536.0) };
        let scale = self.apply(VectorOp::Splat, lanes, &[scale]);
        let high = self.apply(VectorOp::Mul, lanes, &[high, scale]);
        self.apply(VectorOp::Add, lanes, &[high, low])
    }
}
