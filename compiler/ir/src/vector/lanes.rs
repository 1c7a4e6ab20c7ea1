//! Carries out an operation on vectors with scalars, which also defines what it means.

use rustc_hash::FxHashMap;

use super::{ANY, Lane, Vector, VectorOp, scalars_of};
use crate::{BinOp, Builder, Cond, Loc, Op, Operand, Table, Test, Ty, UnOp, Width, eval};

/// Gives the lanes of the result, or the scalar that it is. `args` has the lanes of each operand, or
/// the scalar alone. The bits above a narrow lane are unspecified in both.
pub(super) fn by_lanes(
    builder: &mut Builder,
    vector: &Vector,
    args: &[Vec<Operand>],
) -> Vec<Operand> {
    let (lane, count) = (vector.lanes.lane, vector.lanes.count());
    let zero = Operand::zero(lane.ty());
    let mut result = Vec::new();
    match vector.op {
        VectorOp::Splat => result.resize(count, args[0][0]),
        VectorOp::Build => result = args.concat(),
        VectorOp::Extract => {
            return vec![extended(builder, args[0][usize::from(vector.indices[0])], lane, false)];
        }
        VectorOp::Insert => {
            result.clone_from(&args[0]);
            result[usize::from(vector.indices[0])] = args[1][0];
        }
        VectorOp::Shuffle => {
            let all = args.concat();
            for &index in &vector.indices {
                result.push(if index == ANY { zero } else { all[usize::from(index)] });
            }
        }
        op if op.is_conversion() => {
            for &scalar in args[0].iter().take(count) {
                result.push(convert(builder, op, scalar, vector.from, lane));
            }
        }
        op => {
            for at in 0..count {
                let scalars: Vec<Operand> = args.iter().map(|arg| arg[at % arg.len()]).collect();
                result.push(one_lane(builder, op, lane, &scalars));
            }
        }
    }
    result.resize(count, zero);
    result
}

/// The same for a target that has the vectors, but not the operation.
pub fn lane_by_lane(builder: &mut Builder, vector: &Vector) -> Operand {
    let lanes = vector.lanes.cut(vector.from);
    let mut args = Vec::new();
    for &arg in &vector.args {
        if builder.ty(arg).is_vector() {
            args.push(
                (0..lanes.count())
                    .map(|at| builder.vector(Vector::extract(lanes, arg, at)))
                    .collect(),
            );
        } else {
            args.push(vec![arg]);
        }
    }
    let scalars = by_lanes(builder, vector, &args);
    builder.lanewise(VectorOp::Build, vector.lanes, &scalars)
}

fn extended(builder: &mut Builder, scalar: Operand, lane: Lane, is_signed: bool) -> Operand {
    if lane.bytes() >= 4 {
        return scalar;
    }
    builder.as_loaded(scalar, Width::int(lane.bytes(), is_signed), Ty::I32)
}

fn convert(builder: &mut Builder, op: VectorOp, scalar: Operand, from: Lane, to: Lane) -> Operand {
    let op = match op {
        VectorOp::IntToFloat => UnOp::IntToFloat,
        VectorOp::UintToFloat => UnOp::UintToFloat,
        VectorOp::FloatToInt => UnOp::FloatToInt,
        VectorOp::FloatToUint => UnOp::FloatToUint,
        VectorOp::FloatToFloat => UnOp::FloatToFloat,
        _ => {
            let width = Width::int(from.bytes(), op == VectorOp::Sext);
            return builder.as_loaded(scalar, width, to.ty());
        }
    };
    builder.unary(op, scalar, to.ty())
}

fn one_lane(builder: &mut Builder, op: VectorOp, lane: Lane, args: &[Operand]) -> Operand {
    use VectorOp::*;
    let ty = lane.ty();
    let (mut left, mut right) = (args[0], args[args.len() - 1]);
    let is_signed = matches!(op, Div | Rem | Min | Max | Lt | Le | Abs | MulHigh | Shr);
    if !(matches!(op, Add | Sub | Mul | Shl) || op.is_bitwise()) {
        left = extended(builder, left, lane, is_signed);
        right = extended(builder, right, lane, is_signed);
    }
    if op.is_shift() {
        right = builder.reinterpret(right, Ty::I32);
    }
    if let Some(cond) = condition_of(op) {
        let test = Test::new(left, cond, right);
        if matches!(op, Min | Max | UMin | UMax) {
            return builder.value(ty, Op::select(test, left, right));
        }
        let holds = builder.value(Ty::I32, Op::Compare(test));
        let holds = builder.reinterpret(holds, lane.as_int().ty());
        let mask = builder.unary(UnOp::Neg, holds, lane.as_int().ty());
        return builder.reinterpret(mask, ty);
    }
    match op {
        Abs if lane.is_float() => builder.unary(UnOp::Abs, left, ty),
        Abs => {
            let negated = builder.unary(UnOp::Neg, left, ty);
            builder
                .value(ty, Op::select(Test::new(left, Cond::Lt, Operand::zero(ty)), negated, left))
        }
        Sqrt => builder.unary(UnOp::Sqrt, left, ty),
        AndNot => {
            let inverted = builder.unary(UnOp::Not, left, ty);
            builder.binary(inverted, BinOp::And, right)
        }
        Select => {
            let mask = builder.reinterpret(left, lane.as_int().ty());
            let test = Test::new(mask, Cond::Ne, Operand::zero(lane.as_int().ty()));
            builder.value(ty, Op::select(test, args[1], args[2]))
        }
        MulHigh | UMulHigh if lane != Lane::I64 => {
            let extension = if is_signed { UnOp::Sext } else { UnOp::Zext };
            let [left, right] = [left, right].map(|it| builder.unary(extension, it, Ty::I64));
            let product = builder.binary(left, BinOp::Mul, right);
            let high = builder.with_constant(product, BinOp::UShr, lane.bits().into());
            builder.reinterpret(high, ty)
        }
        Rotl if lane.bytes() < 4 => {
            let moved = builder.binary(left, BinOp::Shl, right);
            let wrapped = builder.with_constant(moved, BinOp::UShr, lane.bits().into());
            builder.binary(moved, BinOp::Or, wrapped)
        }
        _ => builder.binary(left, operator_of(op), right),
    }
}

fn condition_of(op: VectorOp) -> Option<Cond> {
    Some(match op {
        VectorOp::Eq => Cond::Eq,
        VectorOp::Ne => Cond::Ne,
        VectorOp::Lt | VectorOp::Min => Cond::Lt,
        VectorOp::Le => Cond::Le,
        VectorOp::Max => Cond::Gt,
        VectorOp::ULt | VectorOp::UMin => Cond::ULt,
        VectorOp::ULe => Cond::ULe,
        VectorOp::UMax => Cond::UGt,
        _ => return None,
    })
}

/// Each scalar operator, and the operation that applies it to lanes.
const OPERATORS: [(BinOp, VectorOp); 16] = [
    (BinOp::Add, VectorOp::Add),
    (BinOp::Sub, VectorOp::Sub),
    (BinOp::Mul, VectorOp::Mul),
    (BinOp::Div, VectorOp::Div),
    (BinOp::Rem, VectorOp::Rem),
    (BinOp::UDiv, VectorOp::UDiv),
    (BinOp::URem, VectorOp::URem),
    (BinOp::And, VectorOp::And),
    (BinOp::Or, VectorOp::Or),
    (BinOp::Xor, VectorOp::Xor),
    (BinOp::Shl, VectorOp::Shl),
    (BinOp::Shr, VectorOp::Shr),
    (BinOp::UShr, VectorOp::UShr),
    (BinOp::Rotl, VectorOp::Rotl),
    (BinOp::MulHigh, VectorOp::MulHigh),
    (BinOp::UMulHigh, VectorOp::UMulHigh),
];

fn operator_of(op: VectorOp) -> BinOp {
    OPERATORS.iter().find(|row| row.1 == op).expect("the other operations have their own cases").0
}

impl From<BinOp> for VectorOp {
    fn from(op: BinOp) -> VectorOp {
        OPERATORS.iter().find(|row| row.0 == op).expect("every operator has a row").1
    }
}

impl VectorOp {
    /// The comparison of lanes that says what `cond` does, and whether its operands change places.
    pub fn comparing(cond: Cond) -> (VectorOp, bool) {
        match cond {
            Cond::Eq => (VectorOp::Eq, false),
            Cond::Ne => (VectorOp::Ne, false),
            Cond::Lt | Cond::Gt => (VectorOp::Lt, cond == Cond::Gt),
            Cond::Le | Cond::Ge => (VectorOp::Le, cond == Cond::Ge),
            Cond::ULt | Cond::UGt => (VectorOp::ULt, cond == Cond::UGt),
            Cond::ULe | Cond::UGe => (VectorOp::ULe, cond == Cond::UGe),
        }
    }
}

/// The lanes of the result, or the scalar that it is, if every operand is a constant. `bytes_of`
/// gives those of a vector.
pub fn fold(
    vector: &Vector,
    bytes_of: impl Fn(Operand) -> Option<Vec<u8>>,
) -> Option<Vec<Operand>> {
    let mut args = Vec::new();
    for &arg in &vector.args {
        args.push(match arg.as_bits() {
            Some(_) => vec![arg],
            None => scalars_of(&bytes_of(arg)?, vector.from),
        });
    }
    let (mut temps, mut quads) = (Table::new(), Vec::new());
    let mut builder = Builder { temps: &mut temps, quads: &mut quads, loc: Loc::default() };
    let lanes = by_lanes(&mut builder, vector, &args);
    let mut values: FxHashMap<Operand, Operand> = FxHashMap::default();
    for mut quad in quads {
        quad.op.for_each_operand_mut(|operand| *operand = *values.get(operand).unwrap_or(operand));
        let dest = quad.dest?;
        let value = match quad.op {
            Op::Unary(op, value) => eval::unary(op, value, temps[dest])?,
            Op::Binary { op, left, right, .. } => eval::binary(left, op, right)?,
            Op::Compare(test) => Operand::I32(eval::test(test)?.into()),
            Op::Select(select) if eval::test(select.test)? => select.then,
            Op::Select(select) => select.otherwise,
            _ => return None,
        };
        values.insert(dest.into(), value);
    }
    Some(lanes.iter().map(|lane| *values.get(lane).unwrap_or(lane)).collect())
}
