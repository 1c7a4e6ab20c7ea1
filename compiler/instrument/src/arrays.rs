//! Finds the temporaries that may point into an array member or a row, and so carry its bounds.
//!
//! The bounds follow arithmetic, variables and direct calls. They are not in the pointer itself, so
//! equal pointers keep equal bits, and a pointer loses them when it is stored in memory.
//!
//! Costs O(module).

use rustc_hash::FxHashSet;
use svc_ir::{BinOp, Func, Intrinsic, Lists, Module, Op, Operand, Sym, Table, Temp};

pub type Bounded = FxHashSet<(Sym, Temp)>;

/// Where the value of each temporary of one function goes.
type Flows = Lists<Temp, (Sym, Temp)>;

pub fn bounded_temps(module: &Module) -> Bounded {
    let mut pending = Vec::new();
    let mut flows: Table<Sym, Option<Flows>> = module.symbols.values().map(|_| None).collect();
    for (sym, func) in module.funcs() {
        let arrays =
            func.quads().filter(|quad| matches!(quad.op, Op::Intrinsic(Intrinsic::CheckArray, ..)));
        pending.extend(arrays.filter_map(|quad| Some((sym, quad.dest?))));
        flows[sym] = Some(flows_in(module, sym, func));
    }
    let mut bounded = Bounded::default();
    while let Some((sym, temp)) = pending.pop() {
        if bounded.insert((sym, temp))
            && let Some(flows) = &flows[sym]
        {
            pending.extend(flows.of(temp));
        }
    }
    bounded
}

/// For each temporary, those that inherit its bounds.
fn flows_in(module: &Module, this: Sym, func: &Func) -> Flows {
    let mut flows = Vec::new();
    let mut flow = |from: Operand, sym: Sym, to: Temp| {
        if let Operand::Temp(from) = from {
            flows.push((from, (sym, to)));
        }
    };
    for block in func.blocks.values() {
        for quad in &block.quads {
            match (&quad.op, quad.dest) {
                (Op::Copy(from) | Op::Binary { op: BinOp::Add, left: from, .. }, Some(dest)) => {
                    flow(*from, this, dest);
                }
                (Op::Call(call), _) if let Operand::Sym(callee, 0) = call.callee => {
                    let callee = module.resolve_alias(callee);
                    let params = module.symbols[callee].as_func().map_or(&[][..], Func::params);
                    for (&arg, &param) in call.args.iter().zip(params) {
                        flow(arg, callee, param);
                    }
                }
                _ => {}
            }
        }
        for edge in block.exit.edges() {
            for (&arg, &param) in edge.args.iter().zip(&func.blocks[edge.to].params) {
                flow(arg, this, param);
            }
        }
    }
    Lists::grouped(func.temps.len(), &flows)
}
