//! The functions that run a program's constructors and destructors, for the C library to call.

use svc_bytecode::INITIALIZER;
use svc_ir::{
    Attributes, Body, Call, Exit, Func, Linkage, Loc, Module, Op, Quad, Signature, Sym, Symbol,
};

pub const FINALIZER: &str = "__svm_fini";

/// Defines [`INITIALIZER`] and [`FINALIZER`] in a linked module. Constructors and destructors
/// become plain functions.
pub fn define_startup(module: &mut Module) {
    let constructors = take_by_priority(module, |attributes| attributes.constructor.take());
    let destructors = take_by_priority(module, |attributes| attributes.destructor.take());
    define(module, INITIALIZER, constructors.into_iter());
    define(module, FINALIZER, destructors.into_iter().rev());
}

fn take_by_priority(
    module: &mut Module,
    take: impl Fn(&mut Attributes) -> Option<u16>,
) -> Vec<Sym> {
    let priority = |(sym, symbol): (Sym, &mut Symbol)| {
        Some((take(&mut symbol.as_func_mut()?.attributes)?, sym))
    };
    let mut found: Vec<(u16, Sym)> = module.symbols.iter_mut().filter_map(priority).collect();
    found.sort_unstable();
    found.into_iter().map(|(_, sym)| sym).collect()
}

fn define(module: &mut Module, name: &str, callees: impl Iterator<Item = Sym>) {
    let call =
        |sym: Sym| Op::Call(Box::new(Call::new(sym.into(), Signature::default(), Vec::new())));
    let mut func = Func::new(Signature::default());
    let entry = &mut func.blocks[Func::ENTRY];
    entry.quads =
        callees.map(|sym| Quad { dest: None, op: call(sym), loc: Loc::default() }).collect();
    entry.exit = Exit::Return(None);
    let symbol = Symbol::new(name, Linkage::External, Body::Func(Box::new(func)));
    match module.find(name) {
        Some(declared) => module.symbols[declared] = symbol,
        None => _ = module.symbols.push(symbol),
    }
}
