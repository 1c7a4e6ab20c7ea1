//! On a target without vectors, replaces each by its lanes, while later passes can still improve those.

use svc_ir::Func;

use crate::context::Context;

pub fn run(func: &mut Func, context: &Context) {
    if !context.arch.description().has_vectors {
        svc_ir::vector::split(func, None);
    }
}
