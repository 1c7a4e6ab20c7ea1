//! Moves scalars into vectors, and out of them.

use svc_ir::vector::{ANY, Lane, Lanes, Vector, VectorOp};
use svc_ir::{BinOp, Operand, Ty};
use svc_isa::x86_64::simd::SimdOp::*;

use super::{Lowerer, immediate};

impl Lowerer<'_> {
    pub(super) fn move_scalars(&mut self, vector: &Vector) -> Option<Operand> {
        let Vector { op, lanes, ref args, ref indices, .. } = *vector;
        Some(match op {
            VectorOp::Splat => {
                let low = self.in_low_lane(args[0]);
                self.shuffled(lanes, &[low], &vec![0; lanes.count()])
            }
            _ if lanes.ty != Ty::V128 => return None,
            VectorOp::Build => self.build(lanes, args),
            VectorOp::Extract => self.extract(lanes, args[0], indices[0]),
            _ => self.insert(lanes, args[0], args[1], indices[0]),
        })
    }

    /// An integer has zeros above its type, and a float has anything.
    fn in_low_lane(&mut self, scalar: Operand) -> Operand {
        match self.ty(scalar) {
            Ty::I32 => self.emit(MovdIn, &[scalar], Ty::V128),
            Ty::I64 => self.emit(MovqIn, &[scalar], Ty::V128),
            _ => self.resized(scalar, Ty::V128),
        }
    }

    fn build(&mut self, lanes: Lanes, scalars: &[Operand]) -> Operand {
        let (lane, zeros) = (lanes.lane, Operand::zero(Ty::V128));
        if let [scalar] = *scalars {
            let scalar = self.builder.as_loaded(scalar, lane.width(), lane.ty());
            let low = self.in_low_lane(scalar);
            return match lane {
                Lane::F32 => self.emit(Movss, &[zeros, low], Ty::V128),
                Lane::F64 => self.emit(Movq, &[low], Ty::V128),
                _ => low,
            };
        }
        if lane == Lane::I8 && !self.has(Pinsrb, Ty::V128) {
            let words: Vec<Operand> =
                scalars.chunks(2).map(|pair| self.word_of(pair[0], pair.get(1).copied())).collect();
            return self.apply(VectorOp::Build, lanes.cut(Lane::I16), &words);
        }
        if lane.bytes() < 4 {
            let mut vector = self.apply(VectorOp::Build, lanes, &scalars[..1]);
            for (&scalar, at) in scalars.iter().zip(0..).skip(1) {
                vector = self.insert(lanes, vector, scalar, at);
            }
            return vector;
        }
        let mut parts: Vec<Operand> =
            scalars.iter().map(|&scalar| self.in_low_lane(scalar)).collect();
        parts.resize(lanes.count(), zeros);
        if let [a, b, c, d] = parts[..] {
            parts = [[a, b], [c, d]]
                .map(|pair| self.shuffled(lanes, &pair, &[0, 4, ANY, ANY]))
                .to_vec();
        }
        self.shuffled(
            lanes.cut(if lane.is_float() { Lane::F64 } else { Lane::I64 }),
            &parts,
            &[0, 2],
        )
    }

    fn word_of(&mut self, low: Operand, high: Option<Operand>) -> Operand {
        let low = self.builder.with_constant(low, BinOp::And, 0xff);
        let Some(high) = high else { return low };
        let high = self.builder.with_constant(high, BinOp::Shl, 8);
        self.builder.binary(low, BinOp::Or, high)
    }

    fn extract(&mut self, lanes: Lanes, vector: Operand, index: u8) -> Operand {
        let (lane, ty) = (lanes.lane, lanes.lane.ty());
        match (lane, index) {
            (Lane::F32 | Lane::F64, 0) => return self.resized(vector, ty),
            (Lane::I32, 0) => return self.emit(MovdOut, &[vector], ty),
            (Lane::I64, 0) => return self.emit(MovqOut, &[vector], ty),
            _ => {}
        }
        if let Some(&op) = [Pextrb, Pextrw, Pextrd, Pextrq].get(lane as usize)
            && self.has(op, Ty::V128)
        {
            return self.emit(op, &[vector, immediate(index)], ty);
        }
        if lane == Lane::I8 {
            let word = self.extract(lanes.cut(Lane::I16), vector, index / 2);
            let (op, constant) =
                if index.is_multiple_of(2) { (BinOp::And, 0xff) } else { (BinOp::UShr, 8) };
            return self.builder.with_constant(word, op, constant);
        }
        let mut indices = vec![ANY; lanes.count()];
        indices[0] = index;
        let low = self.shuffled(lanes, &[vector], &indices);
        self.extract(lanes, low, 0)
    }

    fn insert(&mut self, lanes: Lanes, vector: Operand, scalar: Operand, index: u8) -> Operand {
        if let Some(&op) = [Pinsrb, Pinsrw, Pinsrd, Pinsrq].get(lanes.lane as usize)
            && let Some(result) = self.attempt(op, &[vector, scalar, immediate(index)], Ty::V128)
        {
            return result;
        }
        if lanes.lane == Lane::I8 {
            let other = self.extract(lanes, vector, index ^ 1);
            let (low, high) =
                if index.is_multiple_of(2) { (scalar, other) } else { (other, scalar) };
            let word = self.word_of(low, Some(high));
            return self.insert(lanes.cut(Lane::I16), vector, word, index / 2);
        }
        let low = self.in_low_lane(scalar);
        if lanes.lane == Lane::F32 && self.has(Insertps, Ty::V128) {
            return self.emit(Insertps, &[vector, low, immediate(index << 4)], Ty::V128);
        }
        let count = lanes.count() as u8;
        let indices: Vec<u8> = (0..count).map(|at| if at == index { count } else { at }).collect();
        self.shuffled(lanes, &[vector, low], &indices)
    }
}
