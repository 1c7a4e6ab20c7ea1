//! Thread-local variables. Each is an ordinary variable, which is the main thread's. In a program
//! that can start threads, a function of the C library finds the running thread's copy of it.

use svc_ir::{
    Body, Call, Data, Intrinsic, Linkage, Module, Op, Operand, Passed, Signature, Sym, Symbol,
    Table, Ty,
};

/// It takes the address that is wanted of the main thread, the variable, its first value, its size
/// and its alignment.
const FINDER: &str = "__svm_thread_local";

/// Whether a linked module has the part of the C library that starts threads.
pub fn has_threads(module: &Module) -> bool {
    module.find(FINDER).is_some()
}

/// Leaves no thread-local symbol in a linked module.
pub fn lower_thread_locals(module: &mut Module) {
    let finder = module.find(FINDER);
    let variables = module.symbols.indices().filter(|&sym| module.symbols[sym].thread_local);
    let variables: Vec<Sym> = variables.collect();
    if variables.is_empty() {
        return;
    }
    let mut descriptions: Table<Sym, Option<[Operand; 4]>> = module.symbols.table(None);
    for &sym in &variables {
        module.symbols[sym].thread_local = false;
        if finder.is_some() {
            descriptions[sym] = describe(module, module.resolve_alias(sym));
        }
    }
    let signature = Signature {
        params: vec![Passed::Scalar(Ty::I64); 5],
        result: Some(Passed::Scalar(Ty::I64)),
        named: None,
    };
    for func in module.symbols.values_mut().filter_map(Symbol::as_func_mut) {
        for quad in func.blocks.values_mut().flat_map(|block| &mut block.quads) {
            let Op::Intrinsic(Intrinsic::ThreadAddress, _, args) = &quad.op else { continue };
            let address = args[0];
            let description =
                if let Operand::Sym(sym, _) = address { descriptions[sym] } else { None };
            if let (Some(finder), Some(description)) = (finder, description) {
                let args = [address].into_iter().chain(description).collect();
                quad.op = Op::Call(Box::new(Call::new(finder.into(), signature.clone(), args)));
            } else {
                quad.op = Op::Copy(address);
            }
        }
    }
}

/// The finder's further arguments for a variable. A first value that is all zero is a null pointer.
fn describe(module: &mut Module, sym: Sym) -> Option<[Operand; 4]> {
    let data = Data { read_only: true, ..module.symbols[sym].as_data()?.clone() };
    let (size, align) = (Operand::I64(data.size as i64), Operand::I64(data.align.into()));
    let mut first_value = Operand::I64(0);
    if !data.pieces.is_empty() {
        let name = format!("first_value.{}", module.symbols.len());
        first_value =
            module.symbols.push(Symbol::new(name, Linkage::Internal, Body::Data(data))).into();
    }
    Some([sym.into(), first_value, size, align])
}
