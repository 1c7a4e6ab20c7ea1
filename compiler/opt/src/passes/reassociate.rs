//! Reorders a long integer sum, or a chain of `^`, `&`, `|`, minima or maxima, so that the term which
//! comes last waits for one operation and not for all of them. The rounds of a hash are bound by such
//! chains, and so are the rows of a dynamic program.
//!
//! Preserves the control-flow graph. Costs O(quads).

use rustc_hash::{FxHashMap, FxHashSet};
use svc_ir::{
    BinOp, Block, BlockData, Builder, Cond, Func, Op, Operand, Quad, Select, Table, Temp, Test,
};

use crate::context::Context;

const FEWEST_TERMS: usize = 3;
const MOST_TERMS: usize = 12;
/// After so many trips, what a loop's latest results do not feed is seen to be ready early.
const TRIPS: usize = 4;

/// An operation whose terms may come in any order.
#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Binary(BinOp),
    /// It gives the left term if this holds of the two, and otherwise the right.
    Extremum(Cond),
}

impl Operator {
    fn applied(self, left: Operand, right: Operand) -> Op {
        match self {
            Operator::Binary(op) => Op::binary(left, op, right),
            Operator::Extremum(cond) => Op::select(Test::new(left, cond, right), left, right),
        }
    }

    /// How often it names each term, which is also how many instructions it takes.
    fn weight(self) -> u32 {
        if matches!(self, Operator::Extremum(_)) { 2 } else { 1 }
    }
}

/// The quads of one block, timed as if the processor could run any number at once.
#[derive(Default)]
struct Schedule {
    /// The cycle in which each temporary is ready. Any other operand is ready from the start.
    ready: FxHashMap<Temp, u32>,
    /// The terms of each chain that has one reader, and may therefore grow.
    open: FxHashMap<Temp, Vec<Operand>>,
    /// The terms of each chain that is quicker in this order.
    better: FxHashMap<Temp, Vec<Operand>>,
}

pub fn run(func: &mut Func, context: &Context) {
    if !context.arch.is_native() {
        return;
    }
    let uses = func.use_counts();
    for block in func.blocks.indices() {
        let links = links_in(&func.blocks[block], func, &uses);
        if links.is_empty() {
            continue;
        }
        let better = Schedule::of(&func.blocks[block], block, &links).better;
        for quad in std::mem::take(&mut func.blocks[block].quads) {
            let mut builder = Builder { loc: quad.loc, ..Builder::at_end(func, block) };
            match (as_link(&quad), quad.dest.and_then(|dest| better.get(&dest))) {
                // The old links are left to `dce`.
                (Some((dest, operator, _)), Some(terms)) => {
                    let (&last, earlier) = terms.split_last().expect("a chain has terms");
                    let mut sum = earlier[0];
                    for &term in &earlier[1..] {
                        sum = builder.value(builder.ty(sum), operator.applied(sum, term));
                    }
                    builder.push(Some(dest), operator.applied(sum, last));
                }
                _ => builder.quads.push(quad),
            }
        }
    }
}

fn as_link(quad: &Quad) -> Option<(Temp, Operator, [Operand; 2])> {
    match quad.op {
        Op::Binary {
            op: op @ (BinOp::Add | BinOp::Xor | BinOp::And | BinOp::Or),
            left,
            right,
            ..
        } => Some((quad.dest?, Operator::Binary(op), [left, right])),
        Op::Select(ref select) => {
            let Select { test, then, otherwise } = **select;
            let test = if test.left == then { test } else { test.swapped() };
            let cond = match test.cond {
                _ if (test.left, test.right) != (then, otherwise) => return None,
                Cond::Lt | Cond::Le => Cond::Lt,
                Cond::Gt | Cond::Ge => Cond::Gt,
                Cond::ULt | Cond::ULe => Cond::ULt,
                Cond::UGt | Cond::UGe => Cond::UGt,
                Cond::Eq | Cond::Ne => return None,
            };
            Some((quad.dest?, Operator::Extremum(cond), [then, otherwise]))
        }
        _ => None,
    }
}

/// The results that only go on into another operation of their own kind.
fn links_in(data: &BlockData, func: &Func, uses: &Table<Temp, u32>) -> FxHashSet<Temp> {
    let (mut operators, mut links) = (FxHashMap::default(), FxHashSet::default());
    for (dest, op, operands) in data.quads.iter().filter_map(as_link) {
        for temp in operands.into_iter().filter_map(Operand::as_temp) {
            if operators.get(&temp) == Some(&op) {
                links.insert(temp);
            }
        }
        if uses[dest] == op.weight() && func.temps[dest].is_int() {
            operators.insert(dest, op);
        }
    }
    links
}

impl Schedule {
    fn of(data: &BlockData, block: Block, links: &FxHashSet<Temp>) -> Schedule {
        let mut schedule = Schedule::default();
        let again = data.exit.edges().iter().find(|edge| edge.to == block);
        for _ in 0..if again.is_some() { TRIPS } else { 1 } {
            schedule.better.clear();
            for quad in &data.quads {
                schedule.add(quad, links);
            }
            let arguments = again.iter().flat_map(|edge| &edge.args);
            let times: Vec<u32> = arguments.map(|&argument| schedule.time(argument)).collect();
            schedule.ready.extend(data.params.iter().copied().zip(times));
        }
        schedule
    }

    fn time(&self, operand: Operand) -> u32 {
        operand.as_temp().and_then(|temp| self.ready.get(&temp)).copied().unwrap_or(0)
    }

    fn add(&mut self, quad: &Quad, links: &FxHashSet<Temp>) {
        let Some(dest) = quad.dest else { return };
        let mut start = 0;
        quad.op.for_each_operand(|operand| start = start.max(self.time(operand)));
        let latency = match quad.op {
            Op::Load(_) => 4,
            Op::Binary { op: BinOp::Mul | BinOp::MulHigh | BinOp::UMulHigh, .. } => 3,
            Op::Select(_) => 2,
            _ => 1,
        };
        self.ready.insert(dest, start + latency);
        let Some((_, operator, operands)) = as_link(quad) else { return };
        let mut terms = Vec::new();
        for operand in operands {
            match operand.as_temp().and_then(|temp| self.open.remove(&temp)) {
                Some(inner) => terms.extend(inner),
                None => terms.push(operand),
            }
        }
        if links.contains(&dest) && terms.len() < MOST_TERMS {
            self.open.insert(dest, terms);
        } else if terms.len() >= FEWEST_TERMS {
            self.reorder(dest, operator, terms);
        }
    }

    fn reorder(&mut self, dest: Temp, operator: Operator, mut terms: Vec<Operand>) {
        // A chain with a constant may be an address, whose parts a load takes for free.
        if terms.iter().any(|term| !matches!(term, Operand::Temp(_) | Operand::I32(_))) {
            return;
        }
        terms.sort_by_key(|&term| self.time(term));
        let mut end = self.time(terms[0]);
        for &term in &terms[1..] {
            end = end.max(self.time(term)) + operator.weight();
        }
        // A constant belongs on the right.
        let Some(first) = terms.iter().position(|term| term.as_temp().is_some()) else { return };
        terms.swap(0, first);
        if end < self.ready[&dest] {
            self.ready.insert(dest, end);
            self.better.insert(dest, terms);
        }
    }
}
