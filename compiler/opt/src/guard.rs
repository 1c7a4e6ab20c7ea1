//! Writes the tests that choose a faster copy of a loop, before it begins.

use rustc_hash::FxHashMap;
use svc_ir::{BinOp, Block, Builder, Cond, Edge, Exit, Func, Loc, Op, Operand, Test, Ty, UnOp};

use crate::analysis::definitions::Definitions;
use crate::analysis::induction::{CountedLoop, Counter};
use crate::analysis::linear::Extension;

/// A loop with more trips keeps its usual code, so that no count of bytes can overflow.
const MOST_TRIPS: i64 = 1 << 40;

/// The test that ends a loop, turned so that it holds while the loop goes on.
#[derive(Clone, Copy)]
pub struct Limit {
    pub counter: Counter,
    test: Test,
}

impl Limit {
    pub fn find(
        func: &Func,
        counted: &CountedLoop,
        is_invariant: impl Fn(Operand) -> bool,
    ) -> Option<Limit> {
        counted.counters.iter().find_map(|&counter| {
            let test = counted.test_of(func, &counter).filter(|test| is_invariant(test.right))?;
            let approaches = match test.cond.signed() {
                Cond::Lt | Cond::Le => counter.step > 0,
                Cond::Gt | Cond::Ge => counter.step < 0,
                cond => cond == Cond::Ne && counter.step != 0,
            };
            (approaches && counter.step.unsigned_abs() < 1 << 20).then_some(Limit { counter, test })
        })
    }

    /// About how many trips there are, if the start and the bound are constants.
    pub fn known_trips(&self) -> Option<usize> {
        let distance = self.test.right.as_int()?.checked_sub(self.counter.start.as_int()?)?;
        let is_inclusive = matches!(self.test.cond.signed(), Cond::Le | Cond::Ge);
        let trips = usize::try_from(distance.checked_div(self.counter.step)?).ok()?;
        Some(if is_inclusive { trips + 1 } else { trips })
    }
}

/// The memory from `start` up to `end`.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: Operand,
    pub end: Operand,
}

pub struct Guard<'a> {
    pub func: &'a mut Func,
    definitions: &'a Definitions,
    blocks: &'a [Block],
    /// The block that is being written.
    pub block: Block,
    /// Where a failed test goes: to the loop as it was.
    pub usual: Edge,
    pub loc: Loc,
    /// What the loop's temporaries are on its first trip.
    first_values: FxHashMap<Operand, Operand>,
}

impl<'a> Guard<'a> {
    /// The tests go at the end of the preheader. `blocks` are the loop's.
    pub fn new(
        func: &'a mut Func,
        definitions: &'a Definitions,
        counted: &CountedLoop,
        blocks: &'a [Block],
    ) -> Self {
        let usual = func.blocks[counted.preheader].exit.edges()[0].clone();
        let phis = func.blocks[counted.header].params.iter().map(|&phi| Operand::from(phi));
        let first_values = phis.zip(usual.args.iter().copied()).collect();
        let loc = func.blocks[counted.latch].exit_loc;
        func.is_ssa = false;
        Guard { func, definitions, blocks, block: counted.preheader, usual, loc, first_values }
    }

    /// Has the tests look at a later run of the loop, for which values from outside it have other names.
    pub fn look_ahead(&mut self, renamed: FxHashMap<Operand, Operand>) {
        for first in self.first_values.values_mut() {
            *first = *renamed.get(first).unwrap_or(first);
        }
        self.first_values.extend(renamed);
    }

    pub fn builder(&mut self) -> Builder<'_> {
        Builder { loc: self.loc, ..Builder::at_end(self.func, self.block) }
    }

    pub fn end_block(&mut self, exit: Exit) {
        let data = &mut self.func.blocks[self.block];
        (data.exit, data.exit_loc) = (exit, self.loc);
    }

    /// Goes on in a new block if the test holds, and otherwise takes the edge.
    pub fn branch(&mut self, test: Test, otherwise: Edge) {
        let next = self.func.new_block();
        self.end_block(Exit::Branch { test, edges: [next.into(), otherwise], expected: None });
        self.block = next;
    }

    pub fn require(&mut self, test: Test) {
        let (failing, usual) = (self.block, self.usual.clone());
        self.branch(test, usual);
        if let Exit::Branch { expected, .. } = &mut self.func.blocks[failing].exit {
            *expected = Some(true);
        }
    }

    /// Computes a value as the first trip would. It must not depend on a store of that trip.
    pub fn first_value(&mut self, value: Operand) -> Operand {
        if let Some(&known) = self.first_values.get(&value) {
            return known;
        }
        let Some((block, at)) =
            self.definitions.site(value).filter(|site| self.blocks.contains(&site.0))
        else {
            return value;
        };
        let (mut op, ty) = (self.func.blocks[block].quads[at].op.clone(), self.func.ty(value));
        op.for_each_operand_mut(|operand| *operand = self.first_value(*operand));
        if let Op::Binary { no_wrap, .. } = &mut op {
            *no_wrap = false;
        }
        let first = self.builder().value(ty, op);
        *self.first_values.entry(value).or_insert(first)
    }

    fn widened(&mut self, value: Operand, extension: UnOp) -> Operand {
        if self.func.ty(value) == Ty::I32 {
            self.builder().unary(extension, value, Ty::I64)
        } else {
            value
        }
    }

    pub fn plus(&mut self, value: Operand, constant: i64) -> Operand {
        if constant == 0 {
            value
        } else {
            self.builder().with_constant(value, BinOp::Add, constant)
        }
    }

    /// The exact number of trips, as an `i64`. The loop must take at least `fewest`.
    pub fn trips(&mut self, Limit { counter, test }: Limit, fewest: i64) -> Operand {
        let (start, bound) = (self.first_value(counter.phi.into()), self.first_value(test.right));
        let stride = counter.step.abs();
        if test.cond != Cond::Ne {
            self.branch(Test::new(start, test.cond, bound), self.usual.clone());
        }
        let (low, high) = if counter.step > 0 { (start, bound) } else { (bound, start) };
        let distance = self.builder().binary(high, BinOp::Sub, low);
        let distance = self.widened(distance, UnOp::Zext);
        if test.cond == Cond::Ne && stride > 1 {
            let rest = self.builder().with_constant(distance, BinOp::URem, stride);
            self.require(Test::new(rest, Cond::Eq, Operand::I64(0)));
        }
        let is_inclusive = matches!(test.cond.signed(), Cond::Le | Cond::Ge);
        let covered = self.plus(distance, if is_inclusive { 0 } else { -1 });
        let further = self.builder().with_constant(covered, BinOp::UDiv, stride);
        // A test of the old value lets one more trip begin.
        let first = if test.left == counter.phi.into() { 2 } else { 1 };
        let least = (fewest - first).max(0);
        let is_suitable = if counter.ty == Ty::I32 && test.cond != Cond::Ne {
            Test::new(further, Cond::UGe, Operand::I64(least))
        } else {
            Test::new(self.plus(further, -least), Cond::ULt, Operand::I64(MOST_TRIPS))
        };
        self.branch(is_suitable, self.usual.clone());
        if !counter.no_wrap && test.cond != Cond::Ne && (is_inclusive || stride > 1) {
            // The step that should pass the bound might wrap instead.
            let beyond = self.plus(bound, counter.step);
            self.require(Test::new(bound, test.cond, beyond));
        }
        self.plus(further, first)
    }

    /// Requires that an `i32` does not wrap in so many trips.
    pub fn require_linear(&mut self, Extension { op, narrow, step }: Extension, trips: Operand) {
        let first = self.first_value(narrow);
        let (first, further) = (self.widened(first, op), self.plus(trips, -1));
        let mut builder = self.builder();
        let growth = builder.with_constant(further, BinOp::Mul, step);
        let last = builder.binary(first, BinOp::Add, growth);
        let wrapped = builder.unary(UnOp::Trunc, last, Ty::I32);
        let wrapped = self.widened(wrapped, op);
        self.require(Test::new(last, Cond::Eq, wrapped));
    }

    /// The bytes from `base + offsets.start` to `base + offsets.end`.
    pub fn bytes(&mut self, base: Operand, offsets: std::ops::Range<i64>) -> Span {
        Span { start: self.plus(base, offsets.start), end: self.plus(base, offsets.end) }
    }

    /// The same for a base in the loop, over so many trips of `step` each.
    pub fn span(
        &mut self,
        base: Operand,
        offsets: std::ops::Range<i64>,
        step: i64,
        trips: Operand,
    ) -> Span {
        let first = self.first_value(base);
        let mut last = first;
        if step != 0 {
            let further = self.plus(trips, -1);
            let growth = self.builder().with_constant(further, BinOp::Mul, step);
            last = self.builder().binary(first, BinOp::Add, growth);
        }
        let (low, high) = if step < 0 { (last, first) } else { (first, last) };
        Span { start: self.plus(low, offsets.start), end: self.plus(high, offsets.end) }
    }

    /// It only compares the addresses, since to subtract them would hide which objects they are in.
    pub fn require_apart(&mut self, one: Span, other: Span) {
        let apart = self.func.new_block();
        self.branch(Test::new(one.end, Cond::UGt, other.start), apart.into());
        self.require(Test::new(other.end, Cond::ULe, one.start));
        self.end_block(Exit::jump(apart));
        self.block = apart;
    }
}
