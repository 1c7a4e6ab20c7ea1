//! The functions that run a program's constructors and destructors, for the C library to call.

use svc_bytecode::INITIALIZER;
use svc_ir::{
    Attributes, Body, Call, Data, Exit, Func, Linkage, Loc, Module, Op, Operand, Passed, Quad,
    Signature, Sym, Symbol, Ty,
};

pub const FINALIZER: &str = "__svm_fini";
/// A program's `_start` calls this with the arguments of `main`.
const CONSTRUCTOR: &str = "__svm_construct";
/// The count of arguments, the arguments and the environment, as glibc gives them to a constructor.
const MAIN_PARAMETERS: [Ty; 3] = [Ty::I32, Ty::I64, Ty::I64];

/// Defines `__svm_construct`, [`INITIALIZER`] and [`FINALIZER`] in a linked module. Constructors
/// and destructors become plain functions.
pub fn define_startup(module: &mut Module) {
    let constructors = take_by_priority(module, |attributes| attributes.constructor.take());
    let destructors = take_by_priority(module, |attributes| attributes.destructor.take());

    let params = MAIN_PARAMETERS.map(Passed::Scalar).to_vec();
    let mut construct = Func::new(Signature { params, ..Signature::default() });
    let main_arguments: Vec<Operand> = construct.params().iter().map(|&temp| temp.into()).collect();
    // A library has no `main`, so its constructors see an empty list.
    let mut initialize = Func::new(Signature::default());
    let mut no_arguments = None;
    for &constructor in &constructors {
        let count = parameter_count(module, constructor);
        add_call(&mut construct, constructor, &main_arguments[..count]);
        if count == 0 {
            add_call(&mut initialize, constructor, &[]);
        } else {
            let empty = *no_arguments.get_or_insert_with(|| add_empty_list(module));
            add_call(&mut initialize, constructor, &[Operand::I32(0), empty, empty][..count]);
        }
    }
    let mut finalize = Func::new(Signature::default());
    for &destructor in destructors.iter().rev() {
        add_call(&mut finalize, destructor, &[]);
    }
    define(module, CONSTRUCTOR, construct);
    define(module, INITIALIZER, initialize);
    define(module, FINALIZER, finalize);
}

/// How many of the arguments of `main` a constructor takes.
fn parameter_count(module: &Module, constructor: Sym) -> usize {
    let declared = module.symbols[constructor].as_func().map_or(0, |func| func.params().len());
    declared.min(MAIN_PARAMETERS.len())
}

fn add_empty_list(module: &mut Module) -> Operand {
    let null = Data { size: 8, align: 8, read_only: true, pieces: Vec::new() };
    module.symbols.push(Symbol::new("no_arguments.0", Linkage::Internal, Body::Data(null))).into()
}

fn take_by_priority(
    module: &mut Module,
    take: impl Fn(&mut Attributes) -> Option<u16>,
) -> Vec<Sym> {
    let mut found: Vec<(u16, Sym)> = Vec::new();
    for (sym, symbol) in module.symbols.iter_mut() {
        if let Some(func) = symbol.as_func_mut()
            && let Some(priority) = take(&mut func.attributes)
        {
            found.push((priority, sym));
        }
    }
    found.sort_unstable();
    found.into_iter().map(|(_, sym)| sym).collect()
}

/// `arguments` are the first few of those of `main`.
fn add_call(func: &mut Func, callee: Sym, arguments: &[Operand]) {
    let params = MAIN_PARAMETERS[..arguments.len()].iter().map(|&ty| Passed::Scalar(ty)).collect();
    let signature = Signature { params, ..Signature::default() };
    let op = Op::Call(Box::new(Call::new(callee.into(), signature, arguments.to_vec())));
    func.blocks[Func::ENTRY].quads.push(Quad { dest: None, op, loc: Loc::default() });
}

fn define(module: &mut Module, name: &str, mut func: Func) {
    func.blocks[Func::ENTRY].exit = Exit::Return(None);
    let symbol = Symbol::new(name, Linkage::External, Body::Func(Box::new(func)));
    match module.find(name) {
        Some(declared) => module.symbols[declared] = symbol,
        None => _ = module.symbols.push(symbol),
    }
}
