//! The values of a loop that are affine in one of its counters.
//!
//! All arithmetic here is modulo 2^64. A 32-bit value stands for its sign extension, so only its
//! operations that cannot wrap are followed.

use rustc_hash::FxHashMap;
use svc_ir::{BinOp, Block, Builder, Func, Op, Operand, Temp, Ty, UnOp};

use super::definitions::Definitions;

const MOST_TERMS: usize = 4;

/// `scale × factor × counter + Σ coefficient × term`, where the factor and the terms are invariant.
#[derive(Clone, PartialEq)]
pub struct Family {
    pub scale: i64,
    pub factor: Option<Operand>,
    terms: Vec<(Operand, i64)>,
}

#[derive(Clone)]
pub struct Affine {
    pub family: Family,
    pub constant: i64,
}

impl Family {
    pub const COUNTER: Family = Family { scale: 1, factor: None, terms: Vec::new() };

    pub fn is_counter(&self) -> bool {
        *self == Family::COUNTER
    }

    /// Writes the terms as sums of what they were computed from. Families that differ only by a
    /// constant, such as two columns of one matrix, then have the same terms. It is for comparing alone.
    pub fn expanded(&self, func: &Func, definitions: &Definitions) -> Affine {
        const DEEPEST: u32 = 5;
        let (mut terms, mut constant) = (Vec::new(), 0i64);
        let mut pending: Vec<_> =
            self.terms.iter().map(|&(term, times)| (term, times, 0)).collect();
        while let Some((term, times, depth)) = pending.pop() {
            let mut follow = |part: Operand, factor: i64| {
                pending.push((part, times.wrapping_mul(factor), depth + 1));
            };
            match definitions.op(func, term).filter(|_| depth < DEEPEST) {
                _ if let Some(number) = term.as_int() => {
                    constant = constant.wrapping_add(number.wrapping_mul(times));
                }
                Some(&Op::Unary(UnOp::Sext, narrow)) => follow(narrow, 1),
                Some(&Op::Binary { op, left, right, no_wrap })
                    if no_wrap || func.ty(term) == Ty::I64 =>
                {
                    match (op, right.as_int()) {
                        (BinOp::Add, _) => {
                            follow(left, 1);
                            follow(right, 1);
                        }
                        (BinOp::Mul, Some(factor)) => follow(left, factor),
                        (BinOp::Shl, Some(count @ 0..32)) => follow(left, 1 << count),
                        _ => terms.push((term, times)),
                    }
                }
                _ => terms.push((term, times)),
            }
        }
        terms.sort_unstable();
        Affine { family: Family { scale: self.scale, factor: self.factor, terms }, constant }
    }

    /// Computes the value for one value of the counter.
    pub fn at(&self, builder: &mut Builder, counter: Operand) -> Operand {
        let counter = widened(builder, counter);
        // In `p + (end - counter)`, `end` may be a pointer too. A sum that ends with it would seem
        // to point into its object, and one that ends with a subtraction claims none.
        if self.scale == -1 && self.factor.is_none() && self.terms.len() > 1 {
            let terms = self.add_terms(builder, Operand::I64(0));
            return builder.binary(terms, BinOp::Sub, counter);
        }
        let stride = self.stride(builder, 1);
        let scaled = builder.binary(counter, BinOp::Mul, stride);
        self.add_terms(builder, scaled)
    }

    fn add_terms(&self, builder: &mut Builder, mut sum: Operand) -> Operand {
        for &(term, coefficient) in &self.terms {
            let term = widened(builder, term);
            let scaled = if coefficient == 1 {
                term
            } else {
                builder.with_constant(term, BinOp::Mul, coefficient)
            };
            sum = builder.binary(scaled, BinOp::Add, sum);
        }
        sum
    }

    /// Computes how much the value grows when the counter grows by `step`.
    pub fn stride(&self, builder: &mut Builder, step: i64) -> Operand {
        let constant = Operand::I64(self.scale.wrapping_mul(step));
        self.factor.map_or(constant, |factor| {
            let factor = widened(builder, factor);
            builder.binary(factor, BinOp::Mul, constant)
        })
    }
}

pub fn widened(builder: &mut Builder, value: Operand) -> Operand {
    if builder.ty(value) == Ty::I32 { builder.unary(UnOp::Sext, value, Ty::I64) } else { value }
}

impl Affine {
    /// `self op fixed`, or `fixed op self` if it `is_reversed`.
    fn combined(self, op: BinOp, fixed: Operand, is_reversed: bool, ty: Ty) -> Option<Affine> {
        match op {
            BinOp::Add => self.plus(fixed, 1),
            BinOp::Mul => self.times(fixed),
            BinOp::Shl if !is_reversed => self.times(Operand::I64(1 << (fixed.as_int()? & 63))),
            // A pointer that is subtracted would seem to be the sum's object, so only integers are.
            BinOp::Sub if is_reversed && (ty == Ty::I32 || self.family.terms.is_empty()) => {
                self.times(Operand::I64(-1))?.plus(fixed, 1)
            }
            BinOp::Sub if !is_reversed && ty == Ty::I32 => self.plus(fixed, -1),
            _ => None,
        }
    }

    fn plus(mut self, term: Operand, coefficient: i64) -> Option<Affine> {
        match term.as_int() {
            Some(constant) => {
                self.constant = self.constant.wrapping_add(constant.wrapping_mul(coefficient));
            }
            None => self.family.terms.push((term, coefficient)),
        }
        self.family.terms.sort_unstable();
        (self.family.terms.len() <= MOST_TERMS).then_some(self)
    }

    fn times(mut self, factor: Operand) -> Option<Affine> {
        let Family { scale, terms, factor: earlier } = &mut self.family;
        match factor.as_int() {
            Some(factor) => {
                let coefficients =
                    terms.iter_mut().map(|term| &mut term.1).chain([scale, &mut self.constant]);
                for coefficient in coefficients {
                    *coefficient = coefficient.wrapping_mul(factor);
                }
            }
            None if earlier.is_none() && terms.is_empty() => {
                *earlier = Some(factor);
                if self.constant != 0 {
                    terms.push((factor, self.constant));
                    self.constant = 0;
                }
            }
            None => return None,
        }
        Some(self)
    }
}

/// The affine values among the results of `blocks`, which are in reverse postorder, and the counter
/// itself.
pub fn affine_values(
    func: &Func,
    blocks: &[Block],
    counter: Temp,
    is_invariant: impl Fn(Operand) -> bool,
) -> FxHashMap<Temp, Affine> {
    let mut values =
        FxHashMap::from_iter([(counter, Affine { family: Family::COUNTER, constant: 0 })]);
    for quad in blocks.iter().flat_map(|&block| &func.blocks[block].quads) {
        let Some(dest) = quad.dest else { continue };
        let of = |operand: Operand| values.get(&operand.as_temp()?).cloned();
        let value = match quad.op {
            Op::Unary(UnOp::Sext, narrow) => of(narrow),
            Op::Binary { op, left, right, no_wrap } if no_wrap || func.temps[dest] == Ty::I64 => {
                let is_reversed = is_invariant(left);
                let (varying, fixed) = if is_reversed { (right, left) } else { (left, right) };
                match of(varying) {
                    Some(value) if is_invariant(fixed) => {
                        value.combined(op, fixed, is_reversed, func.temps[dest])
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        if let Some(value) = value {
            values.insert(dest, value);
        }
    }
    values
}
