//! Inlining, bottom-up over the call graph, so that a callee is judged after its own calls have
//! been inlined and tidied. Functions that do not depend on each other are handled in parallel.
//!
//! A caller grows to no more than a budget, so it costs O(module).

mod cost;
mod forced;
mod immediates;
mod splice;

use svc_ir::{Arch, Func, Inlining, Linkage, Lists, Module, Sym, Table};

use self::cost::{Budget, Callee, Planner};
pub use self::forced::inline_forced;
use super::{cfg, cse, dce, libcalls, loads, promote, sccp, simplify, thread};
use crate::context::{Context, Facts, direct_callee};
use crate::pipeline::FuncPass;
use crate::runner::transform_funcs;

/// What is run on a function that has taken in others.
const TIDYING: &[FuncPass] = &[
    cfg::run,
    libcalls::run,
    promote::run,
    simplify::run,
    cse::run,
    loads::run,
    thread::run,
    cfg::run,
    dce::run,
];

/// What is run instead if its size decides nothing, so that the rest can wait for the passes after
/// this one.
const LIGHT_TIDYING: &[FuncPass] = &[sccp::run, cfg::run, libcalls::run, dce::run];

pub fn run(module: &mut Module, arch: Arch) {
    inline(module, arch, Budget::usual(arch));
}

pub fn run_sparingly(module: &mut Module, arch: Arch) {
    inline(module, arch, Budget::usual(arch).for_hot_calls());
}

pub fn run_eagerly(module: &mut Module, arch: Arch) {
    inline(module, arch, Budget::EAGER);
}

fn inline(module: &mut Module, arch: Arch, budget: Budget) {
    let facts = Facts::new(module);
    let mut mentions = module.symbols.table(0);
    for symbol in module.symbols.values() {
        symbol.for_each_reference(|sym| mentions[sym] += 1);
    }
    let graph = call_graph(module);
    let mut is_called = module.symbols.table(false);
    for &sym in module.symbols.indices().flat_map(|caller| graph.of(caller)) {
        is_called[sym] = true;
    }
    let mut callees: Table<Sym, Option<Callee>> = module.symbols.table(None);
    for layer in layers(module, &graph) {
        transform_funcs(module, &layer, &facts, arch, |func, context| {
            let planner = Planner { context, callees: &callees, mentions: &mentions, budget };
            let calls = planner.choose(func);
            if !calls.is_empty() {
                let original =
                    calls.iter().any(|call| call.callee == context.this).then(|| func.clone());
                splice::inline_calls(func, &calls, |callee| {
                    body(context, callee, original.as_ref())
                });
                let tidying = if is_called[context.this] && cost::may_become_small(func) {
                    TIDYING
                } else {
                    LIGHT_TIDYING
                };
                for pass in tidying {
                    pass(func, context);
                }
            }
        });
        for &sym in &layer {
            callees[sym] = as_callee(module, sym);
        }
    }
}

/// A function that calls itself stays anyway, and a copy of it would save one of its many calls.
fn as_callee(module: &Module, sym: Sym) -> Option<Callee> {
    let func = module.symbols[sym].as_func()?;
    if direct_callees(func).any(|callee| callee == sym) {
        // An inline definition may be a wrapper of the external one. Each round would wrap it anew.
        let may_wrap = module.symbols[sym].linkage == Linkage::InlineOnly;
        if may_wrap || func.attributes.inlining != Inlining::Always {
            return None;
        }
    }
    Callee::new(func)
}

fn body<'a>(context: &'a Context, callee: Sym, this: Option<&'a Func>) -> &'a Func {
    let other = context.module.symbols[callee].as_func();
    this.filter(|_| callee == context.this)
        .or(other)
        .expect("only functions with a body are chosen")
}

fn direct_callees(func: &Func) -> impl Iterator<Item = Sym> {
    func.quads().filter_map(|quad| direct_callee(quad.op.as_call()?))
}

/// For each symbol, the functions with a body that it calls.
fn call_graph(module: &Module) -> Lists<Sym, Sym> {
    let mut graph = Lists::with_capacity(module.symbols.len(), 0);
    for symbol in module.symbols.values() {
        let called = symbol.as_func().into_iter().flat_map(direct_callees);
        graph.push(called.filter(|&callee| module.symbols[callee].as_func().is_some()));
    }
    graph
}

/// The functions in layers, each of which calls only earlier layers, except where recursion closes
/// a cycle.
fn layers(module: &Module, graph: &Lists<Sym, Sym>) -> Vec<Vec<Sym>> {
    let mut layers: Vec<Vec<Sym>> = Vec::new();
    let mut layer_of: Table<Sym, Option<usize>> = module.symbols.table(None);
    let mut seen = module.symbols.table(false);
    for (root, _) in module.funcs() {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        let mut path = vec![(root, 0)];
        while let Some((sym, next)) = path.last_mut() {
            let called = graph.of(*sym);
            if let Some(&callee) = called.get(*next) {
                *next += 1;
                if !std::mem::replace(&mut seen[callee], true) {
                    path.push((callee, 0));
                }
            } else {
                let layer = called
                    .iter()
                    .filter_map(|&callee| layer_of[callee])
                    .max()
                    .map_or(0, |deepest| deepest + 1);
                layers.resize(layers.len().max(layer + 1), Vec::new());
                layers[layer].push(*sym);
                layer_of[*sym] = Some(layer);
                path.pop();
            }
        }
    }
    layers
}
