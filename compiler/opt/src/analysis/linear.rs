//! The values of a loop that grow by a constant on each trip, whichever counters they come from.

use rustc_hash::FxHashMap;
use svc_ir::{Access, BinOp, Block, Func, Op, Operand, Temp, Ty, UnOp};

use super::alias::Region;
use super::induction::Counter;

const MOST_TERMS: usize = 6;
/// No step or constant is larger, so that the sums and products made of them cannot overflow.
const LARGEST: i64 = 1 << 22;

/// `Σ coefficient × term + constant + step × trip`, where a term is taken on the first trip.
#[derive(Clone, Default, PartialEq)]
pub struct Linear {
    terms: Vec<(Operand, i64)>,
    pub constant: i64,
    pub step: i64,
    /// Whether it is an `i32` that may wrap, so that its extension need not be linear.
    may_wrap: bool,
    /// The extensions that it is only linear with as long as their operands do not wrap.
    pub assumptions: Vec<Extension>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Extension {
    pub op: UnOp,
    pub narrow: Operand,
    pub step: i64,
}

impl Linear {
    fn term(term: Operand, step: i64) -> Linear {
        Linear { terms: vec![(term, 1)], step, ..Linear::default() }
    }

    fn of_invariant(value: Operand) -> Linear {
        let Region { base, offset, .. } = Region::new(value, 0);
        match value.as_int() {
            Some(constant @ ..LARGEST) if constant > -LARGEST => {
                Linear { constant, ..Linear::default() }
            }
            _ => Linear { constant: offset, ..Linear::term(base, 0) },
        }
    }

    /// Whether the two differ by a constant.
    pub fn is_parallel(&self, other: &Linear) -> bool {
        self.terms == other.terms && self.step == other.step
    }

    fn plus(mut self, other: Linear) -> Linear {
        self.terms.extend(other.terms);
        self.terms.sort_unstable();
        self.assumptions.extend(other.assumptions);
        let (constant, step) = (self.constant + other.constant, self.step + other.step);
        Linear { constant, step, may_wrap: self.may_wrap || other.may_wrap, ..self }
    }

    fn times(mut self, factor: i64) -> Option<Linear> {
        for number in self
            .terms
            .iter_mut()
            .map(|term| &mut term.1)
            .chain([&mut self.constant, &mut self.step])
        {
            *number =
                number.checked_mul(factor).filter(|product| product.unsigned_abs() < 1 << 40)?;
        }
        Some(self)
    }
}

pub struct Evolution<'a> {
    values: FxHashMap<Temp, Linear>,
    is_invariant: &'a dyn Fn(Operand) -> bool,
}

impl<'a> Evolution<'a> {
    /// The blocks are in reverse postorder.
    pub fn new(
        func: &Func,
        blocks: &[Block],
        counters: &[Counter],
        is_invariant: &'a dyn Fn(Operand) -> bool,
    ) -> Self {
        let mut evolution = Evolution { values: FxHashMap::default(), is_invariant };
        for counter in
            counters.iter().filter(|counter| counter.step.unsigned_abs() < LARGEST as u64)
        {
            let may_wrap = counter.ty == Ty::I32 && !counter.no_wrap;
            evolution.values.insert(
                counter.phi,
                Linear { may_wrap, ..Linear::term(counter.phi.into(), counter.step) },
            );
        }
        for quad in blocks.iter().flat_map(|&block| &func.blocks[block].quads) {
            if let Some(dest) = quad.dest.filter(|&dest| !is_invariant(dest.into()))
                && let Some(value) = evolution.result_of(&quad.op, dest, func.temps[dest])
                && value.terms.len() <= MOST_TERMS
                && value.step.abs() < LARGEST
            {
                evolution.values.insert(dest, value);
            }
        }
        evolution
    }

    pub fn of(&self, value: Operand) -> Option<Linear> {
        if (self.is_invariant)(value) {
            return Some(Linear::of_invariant(value));
        }
        self.values.get(&value.as_temp()?).cloned()
    }

    pub fn address(&self, access: &Access) -> Option<Linear> {
        let base = self.of(access.base)?;
        Some(Linear { constant: base.constant + i64::from(access.offset), ..base })
    }

    fn result_of(&self, op: &Op, dest: Temp, ty: Ty) -> Option<Linear> {
        match *op {
            Op::Unary(UnOp::Trunc, wide) => Some(Linear { may_wrap: true, ..self.of(wide)? }),
            Op::Unary(op @ (UnOp::Sext | UnOp::Zext), narrow) => {
                let mut value = self.of(narrow)?;
                if op == UnOp::Sext && !value.may_wrap {
                    return Some(value);
                }
                value.assumptions.push(Extension { op, narrow, step: value.step });
                Some(Linear {
                    assumptions: value.assumptions,
                    ..Linear::term(dest.into(), value.step)
                })
            }
            Op::Binary { op, left, right, no_wrap } if ty.is_int() => {
                let result = match op {
                    BinOp::Add => self.of(left)?.plus(self.of(right)?),
                    BinOp::Sub => self.of(left)?.plus(self.of(right)?.times(-1)?),
                    BinOp::Mul => self.of(left)?.times(right.as_int()?)?,
                    BinOp::Shl => {
                        self.of(left)?.times(1 << right.as_uint().filter(|&count| count < 20)?)?
                    }
                    _ => return None,
                };
                Some(Linear { may_wrap: ty == Ty::I32 && (result.may_wrap || !no_wrap), ..result })
            }
            _ => None,
        }
    }
}
