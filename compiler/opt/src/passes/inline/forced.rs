//! Inlines the functions that are marked `always_inline`, for a build that runs no pass.
//!
//! Programs rely on that for more than speed: such a function shares its caller's frame and return
//! address. It does not need SSA form, and does not keep it. Costs O(module), since a caller grows
//! to no more than a budget.

use svc_ir::{Func, Inlining, Module, Signature, Sym, Table};

use super::cost::{self, Callee};
use super::{as_callee, call_graph, immediates, layers, splice};
use crate::passes::prune::prune;

pub fn inline_forced(module: &mut Module) {
    let is_forced = |func: &Func| func.attributes.inlining == Inlining::Always;
    if !module.funcs().any(|(_, func)| is_forced(func)) {
        return;
    }
    let mut callees: Table<Sym, Option<Callee>> = module.symbols.table(None);
    for sym in layers(module, &call_graph(module)).concat() {
        inline_into(module, sym, &callees);
        if module.symbols[sym].as_func().is_some_and(is_forced) {
            callees[sym] = as_callee(module, sym);
        }
    }
    prune(module);
}

fn inline_into(module: &mut Module, caller: Sym, callees: &Table<Sym, Option<Callee>>) {
    let sites = cost::forced_calls(module, body(module, caller), callees);
    if sites.is_empty() {
        return;
    }
    let mut func = Func::new(Signature::default());
    swap_body(module, caller, &mut func);
    func.is_ssa = false;
    splice::inline_calls(&mut func, &sites, |callee| body(module, callee));
    immediates::settle(&mut func);
    swap_body(module, caller, &mut func);
}

fn body(module: &Module, sym: Sym) -> &Func {
    module.symbols[sym].as_func().expect("the call graph has only functions with a body")
}

fn swap_body(module: &mut Module, sym: Sym, func: &mut Func) {
    std::mem::swap(module.symbols[sym].as_func_mut().expect("it has a body"), func);
}
