//! Brings every function into SSA form. The runner does so before any pass; as a pass, it shows
//! that step by itself.

use rayon::prelude::*;
use svc_ir::{Arch, Module};

pub fn run(module: &mut Module, _: Arch) {
    let funcs =
        module.symbols.as_mut_slice().par_iter_mut().filter_map(|symbol| symbol.as_func_mut());
    funcs.for_each(svc_ir::ssa::construct);
}
