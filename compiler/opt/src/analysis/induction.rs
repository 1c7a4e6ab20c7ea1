//! Basic induction variables: the phis of a loop's header that grow by a constant on each trip.

use svc_ir::flow::Loop;
use svc_ir::{BinOp, Block, Builder, Exit, Func, Op, Operand, Temp, Test, Ty};

use super::definitions::Definitions;
use super::nest::Nest;
use crate::edit::{arguments, edges_to};

#[derive(Clone, Copy)]
pub struct Counter {
    pub phi: Temp,
    pub ty: Ty,
    /// `phi + step`, which the latch passes back.
    pub next: Temp,
    pub start: Operand,
    pub step: i64,
    pub no_wrap: bool,
}

/// A loop with one latch.
pub struct CountedLoop {
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
    pub counters: Vec<Counter>,
}

impl CountedLoop {
    pub fn new(
        func: &Func,
        nest: &Nest,
        definitions: &Definitions,
        this: Loop,
    ) -> Option<CountedLoop> {
        let (header, preheader) = (nest.loops.all[this].header, nest.preheader(this));
        let [latch] = nest.loops.all[this].latches[..] else { return None };
        let values = arguments(func, preheader, header).iter().zip(arguments(func, latch, header));
        let mut counters = Vec::new();
        for (&phi, (&start, &next)) in func.blocks[header].params.iter().zip(values) {
            if let Some(&Op::Binary { op: BinOp::Add, left, right, no_wrap }) =
                definitions.op(func, next)
                && left == phi.into()
                && let (Some(next), Some(step)) = (next.as_temp(), right.as_int())
            {
                counters.push(Counter { phi, ty: func.temps[phi], next, start, step, no_wrap });
            }
        }
        Some(CountedLoop { preheader, header, latch, counters })
    }

    /// Gives the loop a phi that grows by `step` on each trip. Returns it, and its value for the next trip.
    pub fn add_phi(&self, func: &mut Func, start: Operand, step: Operand) -> (Temp, Operand) {
        let phi = func.temps.push(func.ty(start));
        func.blocks[self.header].params.push(phi);
        let next = Builder::at_end(func, self.latch).binary(phi.into(), BinOp::Add, step);
        for (from, value) in [(self.preheader, start), (self.latch, next)] {
            for edge in edges_to(func, from, self.header) {
                edge.args.push(value);
            }
        }
        (phi, next)
    }

    /// The latch's test, if it is of `counter`, turned so that the counter is on the left and the
    /// loop goes on while it holds.
    pub fn test_of(&self, func: &Func, counter: &Counter) -> Option<Test> {
        let Exit::Branch { test, edges, .. } = &func.blocks[self.latch].exit else { return None };
        let test = match edges.each_ref().map(|edge| edge.to == self.header) {
            [true, false] => *test,
            [false, true] => test.negated(),
            _ => return None,
        };
        [test, test.swapped()]
            .into_iter()
            .find(|test| test.left == counter.next.into() || test.left == counter.phi.into())
    }
}
