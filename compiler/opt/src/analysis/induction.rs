//! Basic induction variables: the phis of a loop's header that grow by a constant on each trip.

use svc_ir::flow::Loop;
use svc_ir::{BinOp, Block, Exit, Func, Op, Operand, Temp, Test, Ty};

use super::definitions::Definitions;
use super::nest::Nest;
use crate::edit::arguments;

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
        let counters =
            func.blocks[header].params.iter().zip(values).filter_map(|(&phi, (&start, &next))| {
                match *definitions.op(func, next)? {
                    Op::Binary { op: BinOp::Add, left, right, no_wrap } if left == phi.into() => {
                        Some(Counter {
                            phi,
                            ty: func.temps[phi],
                            next: next.as_temp()?,
                            start,
                            step: right.as_int()?,
                            no_wrap,
                        })
                    }
                    _ => None,
                }
            });
        Some(CountedLoop { preheader, header, latch, counters: counters.collect() })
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
