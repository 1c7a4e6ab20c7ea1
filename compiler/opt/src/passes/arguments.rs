//! Drops each parameter that is unused, or that every call passes the same constant for, if all
//! calls are known.
//!
//! Costs O(module).

use svc_ir::{Arch, Func, Module, Op, Operand, Sym, Table};

use super::prune::is_root;
use crate::context::direct_callee;
use crate::edit::{Substitution, retain_by_mask};

/// What the calls seen so far pass for one parameter.
#[derive(Clone, Copy, PartialEq)]
enum Received {
    Nothing,
    Always(Operand),
    Various,
}

pub fn run(module: &mut Module, _: Arch) {
    let passed = survey(module);
    let mut masks: Table<Sym, Option<Vec<bool>>> = module.symbols.table(None);
    for (sym, symbol) in module.symbols.iter_mut() {
        if let (Some(func), Some(passed)) = (symbol.as_func_mut(), &passed[sym]) {
            masks[sym] = Some(trim_parameters(func, passed));
        }
    }
    let funcs = module.symbols.values_mut().filter_map(|symbol| symbol.as_func_mut());
    for quad in funcs.flat_map(|func| func.blocks.values_mut()).flat_map(|block| &mut block.quads) {
        if let Op::Call(call) = &mut quad.op
            && let Some(mask) = direct_callee(call).and_then(|callee| masks[callee].as_ref())
        {
            retain_by_mask(&mut call.args, mask);
            retain_by_mask(&mut call.signature.params, mask);
        }
    }
}

/// What is passed to each function whose every mention is a proper direct call.
fn survey(module: &Module) -> Table<Sym, Option<Vec<Received>>> {
    let candidates = module.symbols.values().map(|symbol| {
        let func = symbol.as_func().filter(|_| symbol.is_defined() && !is_root(symbol))?;
        (func.signature.named.is_none() && !func.attributes.optnone)
            .then(|| vec![Received::Nothing; func.params().len()])
    });
    let mut passed: Table<Sym, _> = candidates.collect();
    let mut other_mentions = module.symbols.table(0);
    for symbol in module.symbols.values() {
        symbol.for_each_reference(|sym| other_mentions[sym] += 1);
    }

    for (caller, func) in module.funcs().filter(|(_, func)| !func.attributes.optnone) {
        for call in func.quads().filter_map(|quad| quad.op.as_call()) {
            let Some(callee) = direct_callee(call) else { continue };
            let is_proper = module.symbols[callee]
                .as_func()
                .is_some_and(|callee| callee.signature == call.signature);
            let Some(states) = passed[callee].as_mut().filter(|_| is_proper) else { continue };
            other_mentions[callee] -= 1;
            for (at, (state, &arg)) in states.iter_mut().zip(&call.args).enumerate() {
                let is_constant = !matches!(arg, Operand::Temp(_) | Operand::Slot(..))
                    && call.signature.params[at].layout().is_none();
                *state = match *state {
                    _ if caller == callee && arg == func.params()[at].into() => *state,
                    Received::Nothing if is_constant => Received::Always(arg),
                    Received::Always(earlier) if earlier == arg => *state,
                    _ => Received::Various,
                };
            }
        }
    }
    for (_, passed) in passed.iter_mut().filter(|(sym, _)| other_mentions[*sym] > 0) {
        *passed = None;
    }
    passed
}

/// Gives a mask of the parameters that stay.
fn trim_parameters(func: &mut Func, passed: &[Received]) -> Vec<bool> {
    let mut constants = Substitution::new(func);
    for (&param, passed) in func.params().iter().zip(passed) {
        if let Received::Always(constant) = *passed {
            constants.insert(param, constant);
        }
    }
    constants.apply(func);
    let uses = func.use_counts();
    let mask: Vec<bool> = func.params().iter().map(|&param| uses[param] > 0).collect();
    retain_by_mask(&mut func.blocks[Func::ENTRY].params, &mask);
    retain_by_mask(&mut func.signature.params, &mask);
    mask
}
