//! Simplifies the operations on vectors: folds constants, follows lanes through moves, and finds the
//! operations that C spells with several.
//!
//! Preserves the control-flow graph. Costs O(quads × lanes).

use rustc_hash::FxHashMap;
use svc_ir::flow::Cfg;
use svc_ir::vector::{self, ANY, Lane, Lanes, Vector, VectorOp, is_run, rescaled};
use svc_ir::{Builder, Func, Op, Operand, Quad, Temp, Ty};

use crate::context::Context;
use crate::edit::Substitution;

/// How many moves one lane is followed back through.
const FURTHEST: usize = 80;

#[derive(Default)]
struct Known {
    operations: FxHashMap<Temp, Vector>,
}

pub fn run(func: &mut Func, _: &Context) {
    if !func.temps.values().any(|ty| ty.is_vector()) {
        return;
    }
    let (mut known, mut replaced) = (Known::default(), Substitution::new(func));
    for &block in Cfg::new(func).order() {
        for mut quad in std::mem::take(&mut func.blocks[block].quads) {
            quad.op.for_each_operand_mut(|operand| *operand = replaced.resolve(*operand));
            let mut builder = Builder { loc: quad.loc, ..Builder::at_end(func, block) };
            if let Op::Vector(vector) = &quad.op {
                quad.op = known.simplified(&mut builder, vector).unwrap_or(quad.op);
            }
            match quad {
                Quad { dest: Some(dest), op: Op::Copy(value), .. } => replaced.insert(dest, value),
                _ => known.define(&mut builder, quad),
            }
        }
    }
    replaced.apply(func);
}

impl Known {
    fn define(&mut self, builder: &mut Builder, quad: Quad) {
        if let (Op::Vector(vector), Some(dest)) = (&quad.op, quad.dest) {
            self.operations.insert(dest, (**vector).clone());
        }
        builder.quads.push(quad);
    }

    fn operation(&self, value: Operand) -> Option<&Vector> {
        self.operations.get(&value.as_temp()?)
    }

    fn bytes_of(&self, value: Operand) -> Option<Vec<u8>> {
        match value {
            Operand::Zeros(ty) => Some(vec![0; ty.bytes() as usize]),
            _ => self.operation(value)?.as_constant(),
        }
    }

    fn is_all_ones(&self, value: Operand) -> bool {
        self.bytes_of(value).is_some_and(|bytes| bytes.iter().all(|&byte| byte == 0xff))
    }

    fn simplified(&self, builder: &mut Builder, vector: &Vector) -> Option<Op> {
        if let Some(folded) = self.folded(vector) {
            return Some(folded);
        }
        let Vector { op, lanes, ref args, ref indices, .. } = *vector;
        match op {
            VectorOp::Extract => {
                let scalar = self.scalar_in(builder, args[0], lanes.lane, indices[0].into())?;
                Some(Op::Copy(builder.as_loaded(scalar, lanes.lane.width(), lanes.lane.ty())))
            }
            VectorOp::Insert => {
                let mut scalars = Vec::new();
                for at in 0..lanes.count() {
                    let is_new = at == usize::from(indices[0]);
                    scalars.push(if is_new {
                        args[1]
                    } else {
                        self.scalar_in(builder, args[0], lanes.lane, at)?
                    });
                }
                let built = Vector::new(VectorOp::Build, lanes, &scalars);
                self.simplified(builder, &built).or(Some(built.into()))
            }
            VectorOp::Build => self.build(builder, lanes, args),
            VectorOp::Shuffle => self.shuffle(builder, vector),
            VectorOp::Mul if !lanes.lane.is_float() => self
                .by_shifts(builder, lanes, args[0], args[1])
                .or_else(|| self.by_shifts(builder, lanes, args[1], args[0])),
            _ if op.is_lanewise() => self.lanewise(vector),
            _ => None,
        }
    }

    /// A NaN is left to run time, since its sign differs between machines.
    fn folded(&self, vector: &Vector) -> Option<Op> {
        let scalars = vector::fold(vector, |arg| self.bytes_of(arg))?;
        if vector.may_raise()
            && scalars.iter().any(|scalar| scalar.as_float().is_some_and(f64::is_nan))
        {
            return None;
        }
        if vector.op == VectorOp::Extract {
            return Some(Op::Copy(scalars[0]));
        }
        let bytes = Vector::new(VectorOp::Build, vector.lanes, &scalars).as_constant()?;
        let is_zero = bytes.iter().all(|&byte| byte == 0);
        Some(if is_zero {
            Op::Copy(Operand::Zeros(vector.lanes.ty))
        } else {
            Vector::constant(vector.lanes, &bytes).into()
        })
    }

    /// The scalar that was put in a lane, apart from the bits above a narrow one.
    fn scalar_in(
        &self,
        builder: &Builder,
        mut value: Operand,
        lane: Lane,
        mut index: usize,
    ) -> Option<Operand> {
        for _ in 0..FURTHEST {
            let Some(vector) = self.operation(value).filter(|vector| vector.lanes.lane == lane)
            else {
                break;
            };
            match vector.op {
                VectorOp::Splat => return Some(vector.args[0]),
                VectorOp::Build => {
                    return Some(
                        vector.args.get(index).copied().unwrap_or(Operand::zero(lane.ty())),
                    );
                }
                VectorOp::Insert if usize::from(vector.indices[0]) == index => {
                    return Some(vector.args[1]);
                }
                VectorOp::Insert => value = vector.args[0],
                VectorOp::Shuffle if vector.indices[index] != ANY => {
                    let (from, count) = (
                        usize::from(vector.indices[index]),
                        Lanes::new(lane, builder.ty(vector.args[0])).count(),
                    );
                    (value, index) = (vector.args[from / count], from % count);
                }
                _ => return None,
            }
        }
        Some(vector::scalars_of(&self.bytes_of(value)?, lane)[index])
    }

    fn build(&self, builder: &Builder, lanes: Lanes, scalars: &[Operand]) -> Option<Op> {
        let is_zero = |scalar: &Operand| scalar.as_bits() == Some(0);
        if scalars.len() == lanes.count() && scalars.iter().all(|&scalar| scalar == scalars[0]) {
            return Some(Vector::new(VectorOp::Splat, lanes, &scalars[..1]).into());
        }
        if let Some(shuffle) = self.as_shuffle(builder, lanes, scalars) {
            return self.shuffle(builder, &shuffle).or(Some(shuffle.into()));
        }
        let used = scalars.iter().rposition(|scalar| !is_zero(scalar))? + 1;
        Some(Vector::new(VectorOp::Build, lanes, &scalars[..used]).into())
    }

    /// The shuffle that gives these scalars, if they are all lanes of one or two vectors.
    fn as_shuffle(&self, builder: &Builder, lanes: Lanes, scalars: &[Operand]) -> Option<Vector> {
        let (mut sources, mut indices) = (Vec::new(), Vec::new());
        for &scalar in scalars {
            let extract = self
                .operation(scalar)
                .filter(|it| it.op == VectorOp::Extract && it.lanes.lane == lanes.lane)?;
            if !sources.contains(&extract.args[0]) {
                sources.push(extract.args[0]);
            }
            let which = sources
                .iter()
                .position(|&source| source == extract.args[0])
                .filter(|&which| which < 2)?;
            indices.push(which as u8 * extract.lanes.count() as u8 + extract.indices[0]);
        }
        let is_uniform = sources.iter().all(|&source| builder.ty(source) == builder.ty(sources[0]));
        (is_uniform && indices.len() == lanes.count())
            .then(|| Vector::shuffle(lanes, &sources, indices))
    }

    /// Only drops a shuffle that changes nothing, or undoes another. To join two could give one that
    /// the target has no instruction for.
    fn shuffle(&self, builder: &Builder, vector: &Vector) -> Option<Op> {
        let (ty, bytes) = (vector.lanes.ty, rescaled(&vector.indices, vector.from.bytes(), 1)?);
        if let Some(source) = unchanged_source(builder, ty, &vector.args, &bytes) {
            return Some(Op::Copy(source));
        }
        let inner = self.operation(vector.args[0]).filter(|inner| inner.op == VectorOp::Shuffle)?;
        let earlier = rescaled(&inner.indices, inner.from.bytes(), 1)?;
        let through = |&index: &u8| {
            if index == ANY { Some(ANY) } else { earlier.get(usize::from(index)).copied() }
        };
        let joined: Vec<u8> = bytes.iter().map(through).collect::<Option<_>>()?;
        unchanged_source(builder, ty, &inner.args, &joined).map(Op::Copy)
    }

    fn lanewise(&self, vector: &Vector) -> Option<Op> {
        use VectorOp::*;
        let (op, lanes) = (vector.op, vector.lanes);
        let made = |op, args: &[Operand]| Some(Vector::new(op, lanes, args).into());
        let zeros = Operand::Zeros(lanes.ty);
        match (op, &vector.args[..]) {
            (Select, &[mask, then, otherwise]) if otherwise == zeros || then == zeros => {
                let (op, value) =
                    if otherwise == zeros { (And, then) } else { (AndNot, otherwise) };
                Some(Vector::new(op, lanes.cut(lanes.lane.as_int()), &[mask, value]).into())
            }
            (Select, &[mask, then, otherwise]) => {
                made(Select, &[self.inverse_of(mask)?, otherwise, then])
            }
            _ if lanes.lane.is_float() => None,
            (_, &[value, count]) if op.is_shift() => match self.operation(count) {
                _ if count == zeros || count.as_int() == Some(0) => Some(Op::Copy(value)),
                Some(Vector { op: Splat, lanes: own, args, .. }) if *own == lanes => {
                    let scalar = match args[0].as_int() {
                        Some(constant) => Operand::I32(constant as i32 & 0x3f),
                        None if lanes.lane == Lane::I32 => args[0],
                        None => return None,
                    };
                    made(op, &[value, scalar])
                }
                _ => None,
            },
            (Add | Or | Xor, &[left, right]) if left == zeros || right == zeros => {
                Some(Op::Copy(if left == zeros { right } else { left }))
            }
            (Sub, &[left, right]) if right == zeros => Some(Op::Copy(left)),
            (And, &[left, right]) => match (self.inverse_of(left), self.inverse_of(right)) {
                (Some(inverted), _) => made(AndNot, &[inverted, right]),
                (_, Some(inverted)) => made(AndNot, &[inverted, left]),
                _ => None,
            },
            (Or | Xor | Add, &[left, right]) => {
                self.rotation(left, right).or_else(|| self.rotation(right, left))
            }
            _ => None,
        }
    }

    /// Multiplies by a constant that is the sum or the difference of two powers of two. Only
    /// 16-bit lanes have a multiplication that is as quick.
    fn by_shifts(
        &self,
        builder: &mut Builder,
        lanes: Lanes,
        value: Operand,
        factors: Operand,
    ) -> Option<Op> {
        let factors = vector::scalars_of(&self.bytes_of(factors)?, lanes.lane);
        let factor = factors[0]
            .as_int()
            .filter(|&factor| 0 < factor && factor < 1 << (lanes.lane.bits() - 2))?;
        let lowest = 1 << factor.trailing_zeros();
        if factors.iter().any(|&other| other != factors[0])
            || (lanes.lane == Lane::I16 && factor != lowest)
        {
            return None;
        }
        let mut times = |power: i64| match power.trailing_zeros() {
            0 => value,
            count => builder.lanewise(VectorOp::Shl, lanes, &[value, Operand::I32(count as i32)]),
        };
        let (op, highest) = match (factor - lowest, factor + lowest) {
            (0, _) => return Some(Op::Copy(times(lowest))),
            (rest, _) if rest.count_ones() == 1 => (VectorOp::Add, rest),
            (_, beyond) if beyond.count_ones() == 1 => (VectorOp::Sub, beyond),
            _ => return None,
        };
        Some(Vector::new(op, lanes, &[times(highest), times(lowest)]).into())
    }

    fn inverse_of(&self, value: Operand) -> Option<Operand> {
        let xor = self.operation(value).filter(|vector| vector.op == VectorOp::Xor)?;
        let ones = xor.args.iter().position(|&arg| self.is_all_ones(arg))?;
        Some(xor.args[1 - ones])
    }

    fn rotation(&self, high: Operand, low: Operand) -> Option<Op> {
        let (high, low) = (self.operation(high)?, self.operation(low)?);
        let are_alike = (high.op, low.op) == (VectorOp::Shl, VectorOp::UShr)
            && (high.lanes, high.args[0]) == (low.lanes, low.args[0]);
        if !are_alike
            || high.args[1].as_int()? + low.args[1].as_int()? != high.lanes.lane.bits().into()
        {
            return None;
        }
        Some(Vector::new(VectorOp::Rotl, high.lanes, &high.args).into())
    }
}

fn unchanged_source(
    builder: &Builder,
    ty: Ty,
    sources: &[Operand],
    bytes: &[u8],
) -> Option<Operand> {
    let mut whole = sources.iter().zip([0, bytes.len()]);
    whole
        .find(|&(&source, first)| builder.ty(source) == ty && is_run(bytes, first))
        .map(|(&source, _)| source)
}
