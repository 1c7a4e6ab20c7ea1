//! Carries out an operation on vectors with narrower ones.

use super::{ANY, Lanes, Vector, VectorOp, is_run};
use crate::{Builder, Operand, Ty};

/// Gives the parts of the result, or the scalar that it is. `args` has the parts of each operand, or
/// the scalar alone. Each part has the type `widest`, unless its whole vector is narrower.
pub fn by_parts(
    builder: &mut Builder,
    vector: &Vector,
    args: &[Vec<Operand>],
    widest: Ty,
) -> Vec<Operand> {
    let lanes = Lanes::new(vector.lanes.lane, vector.lanes.ty.min(widest));
    let (size, count) = (lanes.count(), vector.lanes.count() / lanes.count());
    let index = vector.indices.first().map_or(0, |&index| usize::from(index));
    let mut parts = Vec::new();
    match vector.op {
        VectorOp::Splat => parts.resize(count, builder.lanewise(VectorOp::Splat, lanes, &args[0])),
        VectorOp::Build => {
            for scalars in args.concat().chunks(size) {
                parts.push(builder.lanewise(VectorOp::Build, lanes, scalars));
            }
            parts.resize(count, Operand::zero(lanes.ty));
        }
        VectorOp::Extract => {
            parts.push(builder.vector(Vector::extract(lanes, args[0][index / size], index % size)));
        }
        VectorOp::Insert => {
            parts.clone_from(&args[0]);
            let changed = Vector::insert(lanes, parts[index / size], args[1][0], index % size);
            parts[index / size] = builder.vector(changed);
        }
        VectorOp::Shuffle => {
            for indices in vector.indices.chunks(size) {
                parts.push(gather(builder, lanes, &args.concat(), indices));
            }
        }
        op if op.is_conversion() => return convert(builder, vector, &args[0], widest),
        op => {
            for at in 0..count {
                let operands: Vec<Operand> = args.iter().map(|arg| arg[at % arg.len()]).collect();
                parts.push(builder.lanewise(op, lanes, &operands));
            }
        }
    }
    parts
}

/// A shuffle of any number of vectors of one type, whose lanes are numbered through.
pub fn gather(builder: &mut Builder, lanes: Lanes, sources: &[Operand], indices: &[u8]) -> Operand {
    let source_type = builder.ty(sources[0]);
    let size = Lanes::new(lanes.lane, source_type).count() as u8;
    let source_of = |index: u8| (index != ANY).then(|| sources[usize::from(index / size)]);
    let mut used = Vec::new();
    for source in indices.iter().filter_map(|&index| source_of(index)) {
        if !used.contains(&source) {
            used.push(source);
        }
    }
    let mut result = None;
    let mut filled = vec![ANY; indices.len()];
    for pair in used.chunks(2) {
        let mut own = vec![ANY; indices.len()];
        for (at, &index) in indices.iter().enumerate() {
            if let Some(which) = pair.iter().position(|&source| Some(source) == source_of(index)) {
                own[at] = which as u8 * size + index % size;
                filled[at] = (indices.len() + at) as u8;
            }
        }
        let is_whole = source_type == lanes.ty && is_run(&own, 0);
        let part =
            if is_whole { pair[0] } else { builder.vector(Vector::shuffle(lanes, pair, own)) };
        result = Some(match result {
            Some(earlier) => {
                builder.vector(Vector::shuffle(lanes, &[earlier, part], filled.clone()))
            }
            None => part,
        });
        for index in filled.iter_mut().filter(|index| **index != ANY) {
            *index %= indices.len() as u8;
        }
    }
    result.unwrap_or(Operand::zero(lanes.ty))
}

/// Converts as many lanes at a time as a part has room for, both before and after.
fn convert(builder: &mut Builder, vector: &Vector, source: &[Operand], widest: Ty) -> Vec<Operand> {
    let (from, to) = (vector.from, vector.lanes.lane);
    let available = source.len() * Lanes::new(from, builder.ty(source[0])).count();
    let total = vector.lanes.count().min(available);
    let step = total.min((widest.bytes() / from.bytes().max(to.bytes())) as usize);
    let [before, after] =
        [from, to].map(|lane| Lanes::new(lane, Ty::holding(step as u32 * lane.bytes())));
    let mut converted = Vec::new();
    for first in (0..total).step_by(step) {
        let mut indices: Vec<u8> = (first..first + step).map(|at| at as u8).collect();
        indices.resize(before.count(), ANY);
        let low = gather(builder, before, source, &indices);
        converted.push(builder.vector(Vector::conversion(vector.op, after, low, from)));
    }
    let mut indices: Vec<u8> =
        (0..total).map(|at| (at / step * after.count() + at % step) as u8).collect();
    indices.resize(vector.lanes.count(), ANY);
    let lanes = Lanes::new(to, vector.lanes.ty.min(widest));
    indices
        .chunks(lanes.count())
        .map(|indices| gather(builder, lanes, &converted, indices))
        .collect()
}
