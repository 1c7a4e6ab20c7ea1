//! About how many simple instructions some code is worth on x86-64, by which other targets are
//! judged too. A wrong figure here only makes a slower choice.

use svc_ir::vector::{Lane, Vector, VectorOp};
use svc_ir::{BinOp, Exit, Feature, Features, Func, Op, Operand, UnOp};

use super::shape::Shape;

/// As many instructions could run while one floating-point addition waits for the last.
const ADDITION_LATENCY: f32 = 10.0;
/// A branch on data is sometimes mispredicted.
const BRANCH: f32 = 3.0;

pub fn of_quad(op: &Op, features: Features) -> f32 {
    let registers =
        |bytes: u32| bytes.div_ceil(if features.has(Feature::Avx) { 32 } else { 16 }) as f32;
    match *op {
        Op::Load(access) | Op::Store(access, _) => registers(access.width.bytes()),
        Op::Vector(ref vector) => match vector.op {
            VectorOp::Build => 1.5 * vector.args.len() as f32,
            VectorOp::Extract => 1.5,
            VectorOp::Splat if vector.lanes.lane.is_float() => 1.0,
            VectorOp::Splat => 2.0,
            _ => {
                of_lanewise(vector, features)
                    * registers(
                        vector.lanes.count() as u32
                            * vector.from.bytes().max(vector.lanes.lane.bytes()),
                    )
            }
        },
        Op::Unary(UnOp::Sext | UnOp::Zext | UnOp::Trunc, _) => 0.0,
        Op::Unary(UnOp::Sqrt, _) => 8.0,
        Op::Binary { op, right, .. } if op.is_division() => {
            if right.as_int().is_some() {
                4.0
            } else {
                8.0
            }
        }
        Op::Select(_) | Op::Compare(_) | Op::Unary(UnOp::IntToFloat | UnOp::UintToFloat, _) => 2.0,
        _ => 1.0,
    }
}

fn of_lanewise(vector: &Vector, features: Features) -> f32 {
    use VectorOp::*;
    let (lane, has_sse4) = (vector.lanes.lane, features.has(Feature::Sse41));
    let unless_sse4 = |cost| if has_sse4 { 1.0 } else { cost };
    match (vector.op, lane) {
        (Div | Sqrt, _) => 8.0,
        (Mul, Lane::I8 | Lane::I64) | (UMulHigh, Lane::I32) => 7.0,
        (Mul, Lane::I32) => unless_sse4(6.0),
        (Lt | Le | ULt | ULe | Min | Max | UMin | UMax, Lane::I64) => {
            if features.has(Feature::Sse42) { 3.0 } else { 16.0 }
        }
        (Select, _) | (Eq | Ne, Lane::I64) | (Abs, Lane::I8 | Lane::I16 | Lane::I32) => {
            unless_sse4(3.0)
        }
        (Min | Max, Lane::I8 | Lane::I32) => unless_sse4(4.0),
        (UMin | UMax, Lane::I16 | Lane::I32) => unless_sse4(6.0),
        (ULt | ULe | Rotl, _) | (Shr, Lane::I8 | Lane::I64) => 3.0,
        (Ne | Le | Shl | UShr, Lane::I8) => 2.0,
        (IntToFloat | UintToFloat | FloatToInt, _)
            if lane == Lane::I64 || vector.from == Lane::I64 =>
        {
            12.0
        }
        (UintToFloat, _) => 6.0,
        (Shuffle, Lane::I8 | Lane::I16) => of_narrow_shuffle(vector, features),
        _ => 1.0,
    }
}

/// Packing and interleaving are cheap, but without SSSE3 any other order goes lane by lane.
fn of_narrow_shuffle(vector: &Vector, features: Features) -> f32 {
    match vector.indices[..2] {
        [0, 2] => 4.0,
        [0, _] => 1.0,
        _ if features.has(Feature::Ssse3) => 3.0,
        _ => 3.0 * (16 / vector.lanes.lane.bytes()) as f32,
    }
}

/// No trip can take less, since a sum that keeps its order waits for itself.
pub fn least_cost(shape: &Shape) -> f32 {
    let longest = shape
        .reductions
        .iter()
        .filter_map(|reduction| reduction.in_order.as_ref())
        .map(Vec::len)
        .max();
    ADDITION_LATENCY * longest.unwrap_or(0) as f32
}

pub fn of_scalar_trip(func: &Func, shape: &Shape) -> f32 {
    // Strength reduction will do away with the arithmetic of addresses.
    let mut addressing: Vec<Operand> =
        shape.transfers.iter().map(|transfer| transfer.access.base).collect();
    let mut cost = 0.0;
    for &block in shape.blocks.iter().rev() {
        let (data, mut own) = (&func.blocks[block], 0.0);
        for quad in data.quads.iter().rev() {
            let is_arithmetic = matches!(
                quad.op,
                Op::Binary { op: BinOp::Add | BinOp::Mul | BinOp::Shl, .. } | Op::Unary(..)
            );
            if is_arithmetic && quad.dest.is_some_and(|dest| addressing.contains(&dest.into())) {
                quad.op.for_each_operand(|operand| addressing.push(operand));
            } else {
                own += of_quad(&quad.op, Features::NONE);
            }
        }
        if let Exit::Branch { .. } = data.exit {
            own += if block == shape.counted.latch { 1.0 } else { BRANCH };
        }
        cost += if shape.always_runs(block) { own } else { own / 2.0 };
    }
    cost
}
