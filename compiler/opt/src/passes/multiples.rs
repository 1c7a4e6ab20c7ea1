//! The textbook's half of `strength`: a 32-bit multiple of a loop's counter, such as `i * 50 + 3`,
//! gets a phi of its own, which each trip adds to. A counter that then only ends the loop gives its
//! test to the new one, if the bounds show that neither wraps.
//!
//! The additions wrap as the multiplication would have, so the counter need promise nothing. Costs
//! O(quads).

use rustc_hash::{FxHashMap, FxHashSet};
use svc_ir::flow::Loop;
use svc_ir::{
    BinOp, Block, Builder, Cond, Exit, Func, Op, Operand, Table, Temp, Test, Ty, UnOp, eval,
};

use crate::analysis::definitions::Definitions;
use crate::analysis::induction::{CountedLoop, Counter};
use crate::analysis::nest::Nest;
use crate::context::Context;

/// Each phi holds a register throughout its loop, so a loop with this many gets no more.
const MOST_PHIS: usize = 8;
/// How many operations may lie between the counter and a multiple of it.
const LONGEST_RECIPE: usize = 8;

/// One operation on the way from the counter to a value. Its other operand is invariant.
#[derive(Clone, Copy)]
enum Step {
    Plus(Operand),
    Minus(Operand),
    SubtractFrom(Operand),
    Times(Operand),
}

/// A value that is linear in the counter.
#[derive(Clone, Default)]
struct Linear {
    recipe: Vec<Step>,
    /// Whether a phi for this value would take the place of a multiplication.
    saves_product: bool,
}

/// A value to be given a phi, and the position of the quad that computes it.
struct Multiple {
    site: (Block, usize),
    recipe: Vec<Step>,
    /// How many of the quads that the phi makes needless read the counter or its next value.
    counter_uses: u32,
}

struct Reducer<'a> {
    nest: &'a Nest,
    definitions: Definitions,
    uses: Table<Temp, u32>,
}

/// Says whether it has changed anything.
pub fn reduce(func: &mut Func, context: &Context, nest: &Nest) -> bool {
    let reducer = Reducer { nest, definitions: Definitions::new(func), uses: func.use_counts() };
    let before = func.temps.len();
    // Every loop is examined before any is changed, since the tables know no new temporary.
    let mut plans = Vec::new();
    for this in nest.loops.all.indices() {
        let Some(counted) = CountedLoop::new(func, nest, &reducer.definitions, this) else {
            continue;
        };
        let mut room = MOST_PHIS.saturating_sub(func.blocks[counted.header].params.len());
        let mut work = Vec::new();
        for counter in counted.counters.iter().take(MOST_PHIS) {
            let mut multiples = reducer.multiples(func, this, &counted, counter);
            multiples.truncate(room);
            room -= multiples.len();
            let test = reducer.replaceable_test(func, this, &counted, counter, &multiples);
            work.push((*counter, multiples, test));
        }
        plans.push((counted, work));
    }
    for (counted, work) in plans {
        for (counter, multiples, mut test) in work {
            for multiple in &multiples {
                let (phi, next) = give_phi(func, &counted, &counter, multiple);
                if let Some(bounded) = &test
                    && bounded.replace(func, &counted, &counter, &multiple.recipe, (phi, next))
                {
                    test = None;
                }
            }
        }
    }
    if func.temps.len() == before {
        return false;
    }
    super::dce::run(func, context);
    true
}

impl Reducer<'_> {
    fn is_invariant(&self, this: Loop, operand: Operand) -> bool {
        self.nest.is_outside(this, &self.definitions, operand)
    }

    /// The loop's own blocks that every trip runs.
    fn certain_blocks(&self, this: Loop, counted: &CountedLoop) -> impl Iterator<Item = Block> {
        let own = self.nest.loops.all[this].own_blocks.iter().copied();
        own.filter(|&block| self.nest.dominators.dominates(block, counted.latch))
    }

    /// The products of the counter, each with the arithmetic that is its only use.
    fn multiples(
        &self,
        func: &Func,
        this: Loop,
        counted: &CountedLoop,
        counter: &Counter,
    ) -> Vec<Multiple> {
        let mut values = FxHashMap::from_iter([(counter.phi, Linear::default())]);
        // How often the quads that serve a value alone read the counter.
        let mut counter_uses: FxHashMap<Temp, u32> = FxHashMap::default();
        let (mut candidates, mut absorbed) = (Vec::new(), FxHashSet::default());
        for block in self.certain_blocks(this, counted) {
            for (at, quad) in func.blocks[block].quads.iter().enumerate() {
                let Some(dest) = quad.dest.filter(|&dest| func.temps[dest] == Ty::I32) else {
                    continue;
                };
                let Some((source, step)) = self.step_of(this, &quad.op) else { continue };
                let Some(mut value) = values.get(&source).cloned() else { continue };
                if value.recipe.len() == LONGEST_RECIPE {
                    continue;
                }
                let is_counter = source == counter.phi || source == counter.next;
                let is_only_use = !is_counter && self.uses[source] == 1;
                if is_only_use {
                    absorbed.insert(source);
                    counter_uses.insert(dest, counter_uses[&source]);
                } else {
                    value.saves_product = false;
                    counter_uses.insert(dest, if is_counter { 1 } else { 0 });
                }
                value.saves_product |= matches!(step, Some(Step::Times(_)));
                value.recipe.extend(step);
                if value.saves_product && self.uses[dest] > 0 {
                    candidates.push((dest, (block, at)));
                }
                values.insert(dest, value);
            }
        }
        candidates.retain(|(temp, _)| !absorbed.contains(temp));
        let multiple = |(temp, site)| Multiple {
            site,
            recipe: values[&temp].recipe.clone(),
            counter_uses: counter_uses[&temp],
        };
        candidates.into_iter().map(multiple).collect()
    }

    /// The operand of a linear operation that may vary, and what is done to it, if anything is.
    fn step_of(&self, this: Loop, op: &Op) -> Option<(Temp, Option<Step>)> {
        let (op, left, right) = match *op {
            // A counter that has been widened is read through a truncation.
            Op::Copy(value) | Op::Unary(UnOp::Trunc, value) => {
                return Some((value.as_temp()?, None));
            }
            Op::Binary { op, left, right, .. } => (op, left, right),
            _ => return None,
        };
        let (varying, step) = match (self.is_invariant(this, left), self.is_invariant(this, right))
        {
            (false, true) if op == BinOp::Add => (left, Step::Plus(right)),
            (false, true) if op == BinOp::Sub => (left, Step::Minus(right)),
            (false, true) if op == BinOp::Mul => (left, Step::Times(right)),
            (true, false) if op == BinOp::Add => (right, Step::Plus(left)),
            (true, false) if op == BinOp::Sub => (right, Step::SubtractFrom(left)),
            (true, false) if op == BinOp::Mul => (right, Step::Times(left)),
            _ => return None,
        };
        Some((varying.as_temp()?, Some(step)))
    }

    /// The test that keeps the counter between two constants, if nothing else will need the
    /// counter once the `multiples` have their phis.
    fn replaceable_test(
        &self,
        func: &Func,
        this: Loop,
        counted: &CountedLoop,
        counter: &Counter,
        multiples: &[Multiple],
    ) -> Option<BoundedTest> {
        // The step, the way back to the header and the test are one use each.
        let needless = 3 + multiples.iter().map(|multiple| multiple.counter_uses).sum::<u32>();
        if counter.ty != Ty::I32 || self.uses[counter.phi] + self.uses[counter.next] != needless {
            return None;
        }
        let start = match self.definitions.op(func, counter.start) {
            Some(&Op::Copy(value)) => value.as_int()?,
            _ => counter.start.as_int()?,
        };
        self.certain_blocks(this, counted).find_map(|block| {
            let Exit::Branch { test, edges, .. } = &func.blocks[block].exit else { return None };
            let stays = edges.each_ref().map(|edge| self.nest.loops.contains(this, edge.to));
            let goes_on = match stays {
                [true, false] => *test,
                [false, true] => test.negated(),
                _ => return None,
            };
            // Only the latch is sure to come after the new value's step.
            let is_counter = |test: &Test| {
                test.left == counter.phi.into()
                    || (test.left == counter.next.into() && block == counted.latch)
            };
            let goes_on = [goes_on, goes_on.swapped()].into_iter().find(is_counter)?;
            let approaches = match goes_on.cond {
                Cond::Lt | Cond::Le => counter.step > 0,
                Cond::Gt | Cond::Ge => counter.step < 0,
                _ => false,
            };
            let bound = goes_on.right.as_int().filter(|_| approaches)?;
            Some(BoundedTest { block, goes_on, stays_if_true: stays[0], start, bound })
        })
    }
}

/// An exit that each trip passes, which ends the loop once the counter has reached `bound`.
struct BoundedTest {
    block: Block,
    goes_on: Test,
    stays_if_true: bool,
    start: i64,
    bound: i64,
}

impl BoundedTest {
    /// Tests the multiple instead, if it keeps the counter's order. Says whether it does.
    fn replace(
        &self,
        func: &mut Func,
        counted: &CountedLoop,
        counter: &Counter,
        recipe: &[Step],
        (phi, next): (Operand, Operand),
    ) -> bool {
        let Some((scale, offset)) = coefficients(recipe).filter(|&(scale, _)| scale != 0) else {
            return false;
        };
        let at =
            |count: i64| i32::try_from(i64::from(i32::try_from(count).ok()?) * scale + offset).ok();
        let reached = [self.start, self.start + counter.step, self.bound + counter.step];
        let (Some(bound), true) = (at(self.bound), reached.into_iter().all(|it| at(it).is_some()))
        else {
            return false;
        };
        let Test { left, cond, .. } = self.goes_on;
        let is_of_next = left == counter.next.into() && self.block == counted.latch;
        let goes_on = Test::new(
            if is_of_next { next } else { phi },
            if scale < 0 { cond.swapped() } else { cond },
            Operand::I32(bound),
        );
        if let Exit::Branch { test, .. } = &mut func.blocks[self.block].exit {
            *test = if self.stays_if_true { goes_on } else { goes_on.negated() };
        }
        true
    }
}

/// The `scale` and `offset` for which a recipe of constants gives `counter × scale + offset`,
/// modulo 2^32.
fn coefficients(recipe: &[Step]) -> Option<(i64, i64)> {
    let constant = |operand: Operand| operand.as_int().map(|value| value as i32);
    let (mut scale, mut offset) = (1i32, 0i32);
    for &step in recipe {
        (scale, offset) = match step {
            Step::Plus(term) => (scale, offset.wrapping_add(constant(term)?)),
            Step::Minus(term) => (scale, offset.wrapping_sub(constant(term)?)),
            Step::SubtractFrom(term) => {
                (scale.wrapping_neg(), constant(term)?.wrapping_sub(offset))
            }
            Step::Times(factor) => {
                (scale.wrapping_mul(constant(factor)?), offset.wrapping_mul(constant(factor)?))
            }
        };
    }
    Some((scale.into(), offset.into()))
}

/// Makes the multiple a copy of a new phi. Gives the phi, and its value for the next trip.
fn give_phi(
    func: &mut Func,
    counted: &CountedLoop,
    counter: &Counter,
    multiple: &Multiple,
) -> (Operand, Operand) {
    let mut before = Builder::at_end(func, counted.preheader);
    let mut start = before.reinterpret(counter.start, Ty::I32);
    let mut stride = Operand::I32(counter.step as i32);
    let mut compute = |left: Operand, op: BinOp, right: Operand| {
        eval::binary(left, op, right).unwrap_or_else(|| before.binary(left, op, right))
    };
    for &step in &multiple.recipe {
        (start, stride) = match step {
            Step::Plus(term) => (compute(start, BinOp::Add, term), stride),
            Step::Minus(term) => (compute(start, BinOp::Sub, term), stride),
            Step::SubtractFrom(term) => {
                (compute(term, BinOp::Sub, start), compute(Operand::I32(0), BinOp::Sub, stride))
            }
            Step::Times(factor) => {
                (compute(start, BinOp::Mul, factor), compute(stride, BinOp::Mul, factor))
            }
        };
    }
    let (phi, next) = counted.add_phi(func, start, stride);
    let (block, at) = multiple.site;
    func.blocks[block].quads[at].op = Op::Copy(phi.into());
    (phi.into(), next)
}
