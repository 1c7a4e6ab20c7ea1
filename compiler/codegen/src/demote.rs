//! Bounds liveness: where very many values live through very many blocks, the least used wait in
//! stack slots instead.
//!
//! No machine has registers for them, and their live sets would grow with the square of the
//! function. It works on quadruples in SSA form and keeps that form. Costs O(quads).

use svc_ir::flow::Cfg;
use svc_ir::{Effort, Func, Lists, Operand, Temp, ssa};

/// How many values may be live into a block, on average. Real functions stay far below.
const LIVE_PER_BLOCK: usize = 64;
/// A value that lives through no more blocks than this is never demoted.
const SHORT_LIFE: usize = 32;
/// In a function with fewer blocks, even the square is small.
const FEWEST_BLOCKS: usize = 256;

pub fn demote(func: &mut Func) {
    // Quick allocation computes no live sets.
    if func.effort == Effort::Full && func.blocks.len() >= FEWEST_BLOCKS {
        ssa::spill(func, &too_long_lived(func));
    }
}

/// Walks back from each value's uses to its definition, the most used first, for as long as the
/// budget lasts.
fn too_long_lived(func: &Func) -> Vec<Temp> {
    let homes = func.homes();
    let mut uses = Vec::new();
    for (block, data) in func.blocks.iter() {
        data.for_each_operand(|operand| {
            if let Operand::Temp(temp) = operand
                && homes[temp] != block
            {
                uses.push((temp, block));
            }
        });
    }
    let uses = Lists::grouped(func.temps.len(), &uses);
    let cfg = Cfg::new(func);
    let mut candidates: Vec<Temp> =
        func.temps.indices().filter(|&temp| !uses.of(temp).is_empty()).collect();
    candidates.sort_by_key(|&temp| std::cmp::Reverse(uses.of(temp).len()));

    let mut budget = LIVE_PER_BLOCK * func.blocks.len();
    let mut reached_by = func.blocks.table(None);
    let mut too_long = Vec::new();
    for temp in candidates {
        reached_by[homes[temp]] = Some(temp);
        let mut pending = uses.of(temp).to_vec();
        let mut life = 0;
        while let Some(block) = pending.pop() {
            if reached_by[block] == Some(temp) {
                continue;
            }
            reached_by[block] = Some(temp);
            let predecessors = cfg.predecessors(block);
            // A join counts for each way in, since the value is live at the end of them all.
            life += predecessors.len().div_ceil(2).max(1);
            if life > budget + SHORT_LIFE {
                too_long.push(temp);
                break;
            }
            pending.extend(predecessors);
        }
        budget = budget.saturating_sub(life);
    }
    too_long
}
