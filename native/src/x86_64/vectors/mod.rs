//! Turns each operation on vectors into machine instructions, which are still quads.
//!
//! A rule may also give simpler operations, which are lowered in their turn. What has no rule is done
//! in halves, or lane by lane. Only constants stay as they are. `instructions` then selects the result.
//!
//! - `lanewise` has the arithmetic, and `fused` joins multiplications to additions.
//! - `scalars` moves lanes in and out, and `conversions` changes their type.
//! - `shuffles` moves whole 16-byte blocks, and `in_block` the lanes within each.

mod conversions;
mod fused;
mod in_block;
mod instructions;
mod lanewise;
mod scalars;
mod shuffles;

use svc_ir::vector::{Lane, Lanes, Machine, Vector, VectorOp, by_parts, lane_by_lane};
use svc_ir::{Builder, Features, Func, Op, Operand, Quad, Table, Temp, Ty};
use svc_isa::x86_64::simd::{Length, SimdOp};

pub(super) use self::instructions::vector_move;
use crate::select::SAME_REGISTER;

struct Lowerer<'a> {
    builder: Builder<'a>,
    features: Features,
}

pub(super) fn lower(func: &mut Func) {
    fused::run(func);
    let features = func.attributes.features;
    for block in func.blocks.values_mut() {
        if block.quads.iter().any(|quad| matches!(quad.op, Op::Vector(_))) {
            for quad in std::mem::take(&mut block.quads) {
                lower_quad(quad, features, &mut func.temps, &mut block.quads);
            }
        }
    }
}

fn lower_quad(
    quad: Quad,
    features: Features,
    temps: &mut Table<Temp, Ty>,
    lowered: &mut Vec<Quad>,
) {
    let vector = match &quad.op {
        Op::Vector(vector) if vector.as_constant().is_none() => vector,
        _ => return lowered.push(quad),
    };
    let mut quads = Vec::new();
    let builder = Builder { temps, quads: &mut quads, loc: quad.loc };
    let result = Lowerer { builder, features }.lower(vector);
    for simpler in quads {
        lower_quad(simpler, features, temps, lowered);
    }
    lowered.push(Quad { op: Op::Copy(result), ..quad });
}

/// The quad for an instruction.
fn machine(op: SimdOp, args: &[Operand], result: Ty) -> Op {
    Op::Machine(Box::new(Machine { mnemonic: op.row().name.into(), args: args.to_vec(), result }))
}

fn immediate(number: impl TryInto<i32>) -> Operand {
    Operand::I32(number.try_into().unwrap_or(0))
}

fn half_of(ty: Ty) -> Ty {
    Ty::holding(ty.bytes() / 2)
}

impl Lowerer<'_> {
    fn lower(&mut self, vector: &Vector) -> Operand {
        let direct = match vector.op {
            op if op.is_lanewise() => self.lanewise(vector),
            op if op.is_conversion() => self.convert(vector),
            VectorOp::Shuffle => self.shuffle(vector),
            _ => self.move_scalars(vector),
        };
        let widest = vector.args.iter().map(|&arg| self.ty(arg)).fold(vector.lanes.ty, Ty::max);
        match direct {
            Some(result) => result,
            None if widest == Ty::V128 => lane_by_lane(&mut self.builder, vector),
            None => self.in_halves(vector, half_of(widest)),
        }
    }

    fn in_halves(&mut self, vector: &Vector, half: Ty) -> Operand {
        let args: Vec<Vec<Operand>> =
            vector.args.iter().map(|&arg| self.pieces(arg, half)).collect();
        match by_parts(&mut self.builder, vector, &args, half)[..] {
            [low, high] => self.joined(low, high),
            ref whole => whole[0],
        }
    }

    fn ty(&self, operand: Operand) -> Ty {
        self.builder.ty(operand)
    }

    fn has(&self, op: SimdOp, ty: Ty) -> bool {
        instructions::missing_feature(op, Length::holding(ty.bytes()), self.features).is_ok()
    }

    /// An instruction that is known to exist.
    fn emit(&mut self, op: SimdOp, args: &[Operand], result: Ty) -> Operand {
        self.builder.value(result, machine(op, args, result))
    }

    /// An instruction whose result is its widest operand, if the function may use it.
    fn attempt(&mut self, op: SimdOp, args: &[Operand], result: Ty) -> Option<Operand> {
        self.has(op, result).then(|| self.emit(op, args, result))
    }

    fn apply(&mut self, op: VectorOp, lanes: Lanes, args: &[Operand]) -> Operand {
        self.builder.lanewise(op, lanes, args)
    }

    fn repeating(&mut self, lanes: Lanes, bits: i64) -> Operand {
        self.builder.vector(Vector::repeating(lanes, bits))
    }

    fn constant(&mut self, bytes: &[u8]) -> Operand {
        self.builder
            .vector(Vector::constant(Lanes::new(Lane::I64, Ty::holding(bytes.len() as u32)), bytes))
    }

    fn shuffled(&mut self, lanes: Lanes, args: &[Operand], indices: &[u8]) -> Operand {
        self.builder.vector(Vector::shuffle(lanes, args, indices.to_vec()))
    }

    /// The low bytes of a float or a vector, as another type. Any further ones are unspecified.
    fn resized(&mut self, value: Operand, ty: Ty) -> Operand {
        match value {
            _ if self.ty(value) == ty => value,
            Operand::Zeros(_) => Operand::zero(ty),
            _ => {
                let same =
                    Machine { mnemonic: SAME_REGISTER.into(), args: vec![value], result: ty };
                self.builder.value(ty, Op::Machine(Box::new(same)))
            }
        }
    }

    /// A value in parts that are no wider than `part`.
    fn pieces(&mut self, value: Operand, part: Ty) -> Vec<Operand> {
        let whole = self.ty(value);
        if whole <= part {
            return vec![value];
        }
        let half = half_of(whole);
        let op = if whole == Ty::V512 { SimdOp::Vextractf64x4 } else { SimdOp::Vextractf128 };
        let low = self.resized(value, half);
        let high = if value.as_temp().is_some() {
            self.emit(op, &[value, immediate(1)], half)
        } else {
            low
        };
        [self.pieces(low, part), self.pieces(high, part)].concat()
    }

    fn joined(&mut self, low: Operand, high: Operand) -> Operand {
        let whole = Ty::holding(2 * self.ty(low).bytes());
        let op = if whole == Ty::V512 { SimdOp::Vinsertf64x4 } else { SimdOp::Vinsertf128 };
        let low = self.resized(low, whole);
        self.emit(op, &[low, high, immediate(1)], whole)
    }
}
