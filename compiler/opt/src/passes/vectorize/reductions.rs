//! The phis that gather one result from all the trips, such as a sum. Each lane then gathers its own.

use rustc_hash::FxHashSet;
use svc_ir::vector::{Lane, Lanes, Vector, VectorOp};
use svc_ir::{BinOp, Builder, Cond, Exit, Func, Op, Operand, Temp, Ty};

use super::Reason;
use super::shape::{Choice, Shape};
use crate::edit::arguments;

pub struct Reduction {
    pub phi: Temp,
    pub next: Temp,
    pub op: VectorOp,
    pub lane: Lane,
    /// If its order must be kept, each operation of a trip, with its other operand. It stays a scalar.
    pub in_order: Option<Vec<(BinOp, Operand)>>,
}

/// The operation that a choice is, if it takes the lesser or the greater of what it compares.
pub fn as_extreme(func: &Func, Choice { test, then, otherwise, .. }: Choice) -> Option<VectorOp> {
    let test = [test, test.swapped()]
        .into_iter()
        .find(|test| (test.left, test.right) == (then, otherwise))?;
    // Two equal floats may still be zeros of different signs.
    let has_alike_equals = func.ty(then).is_int() || func.attributes.fast_math;
    match test.cond {
        Cond::Lt => Some(VectorOp::Min),
        Cond::Gt => Some(VectorOp::Max),
        Cond::Le if has_alike_equals => Some(VectorOp::Min),
        Cond::Ge if has_alike_equals => Some(VectorOp::Max),
        Cond::ULt | Cond::ULe => Some(VectorOp::UMin),
        Cond::UGt | Cond::UGe => Some(VectorOp::UMax),
        _ => None,
    }
}

/// Every phi of the header must be a counter or a reduction.
pub fn find(func: &Func, shape: &Shape) -> Result<Vec<Reduction>, Reason> {
    let counted = &shape.counted;
    let mut reductions = Vec::new();
    for (&phi, &next) in func.blocks[counted.header].params.iter().zip(arguments(
        func,
        counted.latch,
        counted.header,
    )) {
        if counted.counters.iter().all(|counter| counter.phi != phi) {
            let chain = Chain {
                func,
                shape,
                links: FxHashSet::from_iter([phi.into()]),
                op: None,
                steps: Vec::new(),
                deciders: Vec::new(),
            };
            reductions
                .push(chain.follow(phi, next).ok_or("each trip needs a value from the last")?);
        }
    }
    Ok(reductions)
}

struct Chain<'a> {
    func: &'a Func,
    shape: &'a Shape<'a>,
    /// The values that depend on the phi.
    links: FxHashSet<Operand>,
    op: Option<VectorOp>,
    /// The operations so far, each with its result, and with what it takes from the chain and from elsewhere.
    steps: Vec<(Operand, BinOp, [Operand; 2])>,
    /// The blocks whose branches choose an extreme.
    deciders: Vec<svc_ir::Block>,
}

impl Chain<'_> {
    fn follow(mut self, phi: Temp, next: Operand) -> Option<Reduction> {
        let (func, shape) = (self.func, self.shape);
        for data in shape.blocks.iter().map(|&block| &func.blocks[block]) {
            for value in data.definitions() {
                self.visit(value.into())?;
            }
        }
        for &block in shape.blocks {
            if let Exit::Branch { test, .. } = func.blocks[block].exit
                && (self.has(test.left) || self.has(test.right))
                && !self.is_only_for_extreme(block)
            {
                return None;
            }
        }
        let is_used_otherwise =
            shape.transfers.iter().any(|it| self.has(it.value) || self.has(it.access.base));
        let feeds = arguments(func, shape.counted.latch, shape.counted.header)
            .iter()
            .filter(|&&arg| self.has(arg))
            .count();
        if is_used_otherwise || feeds != 1 || !self.has(next) || func.temps[phi].is_vector() {
            return None;
        }
        let lane = Lane::of(func.temps[phi].width());
        let in_order = if lane.is_float() && !func.attributes.fast_math {
            Some(self.straight_steps(phi, next)?)
        } else {
            None
        };
        Some(Reduction { phi, next: next.as_temp()?, op: self.op?, lane, in_order })
    }

    fn has(&self, value: Operand) -> bool {
        self.links.contains(&value)
    }

    /// Whether a branch decides nothing but one extreme.
    fn is_only_for_extreme(&self, block: svc_ir::Block) -> bool {
        let sides =
            self.shape.nest.cfg.successors(block).iter().map(|&side| &self.func.blocks[side]);
        let is_bare = |side: &svc_ir::BlockData| {
            side.params.len() == 1 || (side.params.is_empty() && side.quads.is_empty())
        };
        let mut joins = sides
            .clone()
            .flat_map(|side| if side.params.is_empty() { side.exit.edges() } else { &[] });
        self.deciders.contains(&block)
            && sides.clone().all(is_bare)
            && joins.all(|edge| edge.args.len() == 1)
    }

    fn agree_on(&mut self, op: VectorOp) -> Option<()> {
        (*self.op.get_or_insert(op) == op).then_some(())
    }

    /// Fails if a value depends on the phi in any other way than as a link.
    fn visit(&mut self, value: Operand) -> Option<()> {
        let (func, shape) = (self.func, self.shape);
        let mut inputs: Vec<Operand> =
            shape.arrivals(func, value).into_iter().flatten().map(|(_, input)| input).collect();
        let op = shape.definitions.op(func, value);
        if let Some(op) = op {
            op.for_each_operand(|operand| inputs.push(operand));
        }
        let linked = inputs.iter().filter(|&&input| self.has(input)).count();
        match (op, shape.choice(func, value)) {
            _ if linked == 0 => return Some(()),
            (_, Some(choice)) if self.has(choice.then) != self.has(choice.otherwise) => {
                self.agree_on(as_extreme(func, choice)?)?;
                if op.is_none() {
                    self.deciders.push(choice.block);
                }
            }
            (_, Some(choice))
                if self.has(choice.then)
                    && !self.has(choice.test.left)
                    && !self.has(choice.test.right) => {}
            (None, None) if linked == inputs.len() => {}
            (Some(&Op::Binary { op, left, right, .. }), _) if linked == 1 => {
                self.agree_on(match op {
                    BinOp::Sub if self.has(left) => VectorOp::Add,
                    BinOp::Add | BinOp::Mul | BinOp::And | BinOp::Or | BinOp::Xor => op.into(),
                    _ => return None,
                })?;
                self.steps.push((
                    value,
                    op,
                    if self.has(left) { [left, right] } else { [right, left] },
                ));
            }
            _ => return None,
        }
        self.links.insert(value);
        Some(())
    }

    /// The steps, if they are all of the chain and follow one another.
    fn straight_steps(&self, phi: Temp, next: Operand) -> Option<Vec<(BinOp, Operand)>> {
        let (mut last, mut steps) = (Operand::from(phi), Vec::new());
        for &(result, op, [link, other]) in &self.steps {
            if std::mem::replace(&mut last, result) != link {
                return None;
            }
            steps.push((op, other));
        }
        (last == next && self.links.len() == steps.len() + 1).then_some(steps)
    }
}

impl Reduction {
    /// The vector that stands for `start` before the first trip.
    pub fn begin(&self, builder: &mut Builder, lanes: Lanes, start: Operand) -> Operand {
        let neutral = match (self.op, self.lane) {
            (VectorOp::Add | VectorOp::Xor, _) => {
                return builder.lanewise(VectorOp::Build, lanes, &[start]);
            }
            (VectorOp::Mul, Lane::F32) => Operand::f32(1.0),
            (VectorOp::Mul, Lane::F64) => Operand::f64(1.0),
            (VectorOp::Mul, lane) => Operand::from_bits(lane.ty(), 1),
            // The others give the same however often they meet a value.
            _ => return builder.lanewise(VectorOp::Splat, lanes, &[start]),
        };
        let all = builder.lanewise(VectorOp::Splat, lanes, &[neutral]);
        builder.vector(Vector::insert(lanes, all, start, 0))
    }

    /// Gathers the first `count` lanes into one scalar.
    pub fn end(&self, builder: &mut Builder, mut vector: Operand, mut count: usize) -> Operand {
        while count > 1 {
            count /= 2;
            let lanes = Lanes::new(self.lane, Ty::holding(count as u32 * self.lane.bytes()));
            let halves = [0, count].map(|first| {
                let indices = (0..lanes.count()).map(|at| (first + at % count) as u8).collect();
                if first == 0 && builder.ty(vector) == lanes.ty {
                    vector
                } else {
                    builder.vector(Vector::shuffle(lanes, &[vector], indices))
                }
            });
            vector = builder.lanewise(self.op, lanes, &halves);
        }
        builder.vector(Vector::extract(Lanes::new(self.lane, Ty::V128), vector, 0))
    }
}
