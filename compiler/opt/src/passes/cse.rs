//! Global common-subexpression elimination: a pure quad that repeats one which dominates it reuses
//! that result. `loads` does the same for memory.
//!
//! Preserves the control-flow graph. Costs O(quads).

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use svc_ir::flow::{Cfg, Dominators, Visit};
use svc_ir::{Block, Func, Op, Temp, Ty};

use crate::context::{Context, Effect};
use crate::edit::Substitution;

pub fn run(func: &mut Func, context: &Context) {
    let dominators = Dominators::new(&Cfg::new(func));
    let mut replaced = Substitution::new(func);
    // In a depth-first walk, an entry that does not dominate this block dominates no later one
    // either.
    let mut computed: FxHashMap<(Op, Ty), (Temp, Block)> = FxHashMap::default();
    computed.reserve(func.temps.len() / 2);
    for visit in dominators.walk() {
        let Visit::Enter(block) = visit else { continue };
        func.blocks[block].quads.retain_mut(|quad| {
            quad.op.for_each_operand_mut(|operand| *operand = replaced.resolve(*operand));
            if let (Some(dest), &Op::Copy(value)) = (quad.dest, &quad.op) {
                replaced.insert(dest, value);
                return false;
            }
            let is_pure = quad.op.is_pure()
                || quad.op.as_call().is_some_and(|call| context.effect(call) == Effect::None);
            let Some(dest) = quad.dest.filter(|_| is_pure) else { return true };
            match computed.entry((normalized(&quad.op), func.temps[dest])) {
                Entry::Occupied(earlier) if dominators.dominates(earlier.get().1, block) => {
                    replaced.insert(dest, earlier.get().0.into());
                    false
                }
                entry => {
                    entry.insert_entry((dest, block));
                    true
                }
            }
        });
    }
    replaced.apply(func);
}

fn normalized(op: &Op) -> Op {
    match *op {
        Op::Binary { op, left, right, no_wrap } if op.is_commutative() && right < left => {
            Op::Binary { op, left: right, right: left, no_wrap }
        }
        _ => op.clone(),
    }
}
