//! Drops an innermost loop that has no effect, whose values nothing else uses, and whose counter
//! makes it end.
//!
//! Costs O(quads).

use svc_ir::flow::Loop;
use svc_ir::{Cond, Edge, Exit, Func, Test};

use crate::analysis::definitions::Definitions;
use crate::analysis::induction::{CountedLoop, Counter};
use crate::analysis::nest::Nest;
use crate::context::Context;

pub fn run(func: &mut Func, _: &Context) {
    let Some(nest) = Nest::with_preheaders(func) else { return };
    let definitions = Definitions::new(func);
    let home = |operand| nest.loops.innermost(definitions.block(operand)?);
    let mut is_needed = nest.loops.all.table(false);
    for (block, data) in func.blocks.iter() {
        let here = nest.loops.innermost(block);
        let mut used_in = |place, operand| {
            if let Some(home) = home(operand).filter(|&home| Some(home) != place) {
                is_needed[home] = true;
            }
        };
        data.for_each_operand(|operand| used_in(here, operand));
        for edge in data.exit.edges() {
            for &arg in &edge.args {
                used_in(nest.loops.innermost(edge.to), arg);
            }
        }
        if let Some(here) = here {
            is_needed[here] |= data.quads.iter().any(|quad| quad.op.has_effect());
        }
    }
    for this in nest
        .loops
        .all
        .indices()
        .filter(|&this| !is_needed[this] && nest.loops.all[this].children.is_empty())
    {
        if let Some(exit) = certain_exit(func, &nest, &definitions, this) {
            func.blocks[nest.preheader(this)].exit = Exit::Jump(exit);
        }
    }
    func.remove_unreachable_blocks();
}

/// The loop's only way out, if it is sure to take it.
fn certain_exit(func: &Func, nest: &Nest, definitions: &Definitions, this: Loop) -> Option<Edge> {
    let counted = CountedLoop::new(func, nest, definitions, this)?;
    let is_invariant = |operand| nest.is_outside(this, definitions, operand);
    let ends = |counter: &Counter| {
        counted
            .test_of(func, counter)
            .is_some_and(|test| is_invariant(test.right) && must_fail(test, counter))
    };
    let blocks = &nest.loops.all[this].own_blocks;
    let goes_forward = |&from| {
        nest.cfg.successors(from).iter().all(|&to| {
            to == counted.header
                || !nest.loops.contains(this, to)
                || nest.cfg.position(to) > nest.cfg.position(from)
        })
    };
    let mut exits = blocks
        .iter()
        .flat_map(|&block| func.blocks[block].exit.edges())
        .filter(|edge| !nest.loops.contains(this, edge.to));
    let only = exits.next().filter(|_| exits.next().is_none())?;
    (counted.counters.iter().any(ends) && blocks.iter().all(goes_forward)).then(|| only.clone())
}

/// A counter that cannot wrap must stop before it would, and one with an odd step takes every
/// value.
fn must_fail(test: Test, counter: &Counter) -> bool {
    let has_failing_value =
        matches!(test.cond, Cond::Ne | Cond::Lt | Cond::Gt | Cond::ULt | Cond::UGt);
    counter.step != 0 && counter.no_wrap || counter.step % 2 != 0 && has_failing_value
}
