//! Loop rotation: `while (c) body` becomes `if (c) do body while (c)`, which takes one branch a
//! trip instead of two, and is certain to run its body once it is entered.
//!
//! Costs O(quads).

use svc_ir::{Exit, Func, ssa};

use super::{cfg, simplify};
use crate::analysis::nest::Nest;
use crate::context::Context;
use crate::edit::{can_duplicate, duplicate_block, new_block_before, redirect, size_of};

/// The largest header that is copied.
const MOST_COPIED: usize = 14;

pub fn run(func: &mut Func, context: &Context) {
    let Some(nest) = Nest::with_preheaders(func) else { return };
    for (this, data) in nest.loops.all.iter() {
        let header = &func.blocks[data.header];
        let tests_at_top =
            matches!(header.exit, Exit::Branch { .. }) && nest.exits_from(this, data.header);
        let tests_at_bottom = matches!(data.latches[..], [latch] if nest.exits_from(this, latch));
        if !tests_at_top
            || tests_at_bottom
            || size_of(header) > MOST_COPIED
            || !can_duplicate(header)
        {
            continue;
        }
        // The body may begin with an inner loop, which must not come to share its header with this
        // one.
        let Some(body) = header.exit.successors().find(|&to| nest.loops.contains(this, to)) else {
            continue;
        };
        let top = new_block_before(func, body);
        redirect(func, data.header, body, top);
        let guard = duplicate_block(func, data.header);
        redirect(func, nest.preheader(this), data.header, guard);
    }
    if !func.is_ssa {
        ssa::construct(func);
        cfg::run(func, context);
        simplify::run(func, context);
    }
}
