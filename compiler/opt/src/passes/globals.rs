//! Makes data read-only if the module shows every use of it and none writes, so that its loads
//! become constants.
//!
//! Costs O(module).

use svc_ir::{Arch, Body, Linkage, Module, Visibility};

use crate::context::Facts;

pub fn run(module: &mut Module, _: Arch) {
    let facts = Facts::new(module);
    for (sym, symbol) in module.symbols.iter_mut() {
        let is_untouched =
            !facts.escapes[sym] && !facts.is_written[sym] && symbol.section.is_none();
        // Read-only zeros take room in the file, so a large array of them stays where it is.
        if let Body::Data(data) = &mut symbol.body
            && (!data.pieces.is_empty() || data.size <= 64)
        {
            data.read_only |= is_untouched && !symbol.thread_local;
        }
    }
}

/// Gives internal linkage to every definition that is not `exported`. The module must be the whole
/// program.
pub fn internalize(module: &mut Module, exported: impl Fn(&str) -> bool) {
    for symbol in
        module.symbols.values_mut().filter(|symbol| symbol.is_defined() && !exported(&symbol.name))
    {
        (symbol.linkage, symbol.visibility) = (Linkage::Internal, Visibility::Default);
    }
}
