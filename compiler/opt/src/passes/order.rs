//! Puts the blocks in reverse postorder, so that a listing reads from top to bottom. Targets choose
//! their own order.
//!
//! Costs O(blocks + edges).

use svc_ir::Func;
use svc_ir::flow::Cfg;

use crate::context::Context;

pub fn run(func: &mut Func, _: &Context) {
    func.reorder_blocks(Cfg::new(func).order());
}
