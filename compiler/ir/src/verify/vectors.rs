//! The rules for the operands and indices of an operation on vectors.

use super::Checked;
use crate::vector::{ANY, Lanes, Vector, VectorOp};
use crate::{Func, Ty};

pub(super) fn check(func: &Func, vector: &Vector) -> Checked {
    let Vector { op, lanes, from, ref args, ref indices } = *vector;
    let types: Vec<Ty> = args.iter().map(|&arg| func.ty(arg)).collect();
    let (whole, scalar) = (lanes.ty, lanes.lane.ty());
    let is_any_vector =
        types.first().is_some_and(|&ty| ty.is_vector() && types.iter().all(|&it| it == ty));
    let operands_fit = match op {
        VectorOp::Splat => types == [scalar],
        VectorOp::Build => {
            (1..=lanes.count()).contains(&types.len()) && types.iter().all(|&ty| ty == scalar)
        }
        VectorOp::Extract => types == [whole],
        VectorOp::Insert => types == [whole, scalar],
        VectorOp::Shuffle => is_any_vector && types.len() <= 2,
        _ if op.is_conversion() => is_any_vector && types.len() == 1,
        _ => {
            let arity =
                op.arity(lanes.lane).ok_or(format!("`vector.{op}` does not apply to {lanes}"))?;
            types == vec![whole; arity] || (op.is_shift() && types == [whole, Ty::I32])
        }
    };
    if !operands_fit || !whole.is_vector() {
        return Err(format!("these operands do not suit `vector.{op}:{lanes}`"));
    }
    if !(if op.is_conversion() { op.converts(from, lanes.lane) } else { from == lanes.lane }) {
        return Err(format!("`vector.{op}` cannot make {lanes} from {from}"));
    }
    let (count, limit) = match op {
        VectorOp::Extract | VectorOp::Insert => (1, lanes.count()),
        VectorOp::Shuffle => (lanes.count(), types.len() * Lanes::new(from, types[0]).count()),
        _ => (0, 0),
    };
    let is_lane =
        |&index: &u8| usize::from(index) < limit || (index == ANY && op == VectorOp::Shuffle);
    if indices.len() != count || !indices.iter().all(is_lane) {
        return Err(format!("`vector.{op}:{lanes}` takes {count} indices, each below {limit}"));
    }
    Ok(())
}
