//! Records which constants of the bytecode are addresses of static data, so that U-code can show
//! them by name.

use rustc_hash::FxHashMap;
use svc_bytecode::{self as bytecode, Instr, NamedAddress, Object};
use svc_ir::{Access, Func, Module, Op, Operand, Sym};

use crate::symbols::{Place, Symbols};

/// The addresses that a function's quadruples name, each with its object.
type Addresses = FxHashMap<i64, Sym>;

/// The addresses of each function that the module defines, in the order of their procs.
pub(crate) fn candidates(module: &Module, symbols: &Symbols) -> Vec<Addresses> {
    let defined = module.funcs().filter(|&(sym, _)| module.symbols[sym].is_defined());
    defined.map(|(_, func)| addresses_in(func, symbols)).collect()
}

fn addresses_in(func: &Func, symbols: &Symbols) -> Addresses {
    let mut addresses = Addresses::default();
    let mut note = |operand: Operand, further: i32| {
        if let Operand::Sym(sym, offset) = operand
            && let Place::Data(start) = *symbols.place(sym)
        {
            let address = i64::from(start) + i64::from(offset) + i64::from(further);
            // The end of one object is the start of the next, which has the better claim.
            if offset == 0 && further == 0 {
                addresses.insert(address, sym);
            } else {
                addresses.entry(address).or_insert(sym);
            }
        }
    };
    func.for_each_operand(|operand| note(operand, 0));
    for quad in func.quads() {
        if let Op::Load(Access { base, offset, .. }) | Op::Store(Access { base, offset, .. }, _) =
            quad.op
        {
            note(base, offset);
        }
    }
    addresses
}

/// Names those of the `candidates` that the code has as constants.
pub(crate) fn record(
    output: &mut bytecode::Module,
    module: &Module,
    symbols: &Symbols,
    candidates: &[Addresses],
) {
    let mut numbers: FxHashMap<Sym, u32> = FxHashMap::default();
    let debug = &mut output.debug;
    let first = output.imports.len() as u32;
    for ((proc, addresses), function) in output.procs.iter().zip(candidates).zip(first..) {
        for instr in &proc.body.code {
            if let Instr::LdcI64(constant) = *instr
                && let Some(&sym) = addresses.get(&constant)
                && let Ok(address) = u32::try_from(constant)
            {
                let object = *numbers.entry(sym).or_insert(debug.objects.len() as u32);
                if object as usize == debug.objects.len() {
                    let name = module.symbols[sym].name.clone();
                    debug.objects.push(Object { name, address: symbols.address(sym) as u32 });
                }
                debug.addresses.push(NamedAddress { function, address, object });
            }
        }
    }
    debug.sort_addresses();
}
