//! Drops the functions, data and declarations that nothing visible from outside leads to.
//!
//! Costs O(module).

use svc_ir::{Arch, Linkage, Module, Symbol};

pub fn run(module: &mut Module, _: Arch) {
    prune(module);
}

/// Drops what nothing refers to. Unlike the other passes, it does not need SSA form.
pub fn prune(module: &mut Module) {
    let roots = module.symbols.iter().filter(|(_, symbol)| is_root(symbol)).map(|(sym, _)| sym);
    module.retain_symbols(&module.reachable_from(roots));
}

/// Whether code that the module does not show may use the symbol.
pub(crate) fn is_root(symbol: &Symbol) -> bool {
    symbol.is_self_used() || (symbol.is_defined() && symbol.linkage != Linkage::Internal)
}
