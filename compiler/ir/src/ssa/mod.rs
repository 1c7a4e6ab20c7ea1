//! Construction of pruned SSA form, after Cytron and others.
//!
//! A *variable* is a temporary that breaks the rules of the form. The others are left alone, so
//! this also repairs a function in which a pass has duplicated some blocks. Each variable either
//! gets `phis` and is renamed, or is moved to the stack by [`spill()`]. That is the fate of those
//! whose phis would cost too much, and of all in a function that is to be compiled quickly.

mod phis;
mod rename;
mod spill;

pub use spill::spill;

use crate::flow::{Cfg, Dominators};
use crate::{Block, Effort, Func, Operand, Table, Temp};

/// Brings `func` into SSA form, unless it is known to be there. Costs O(quads + edges), apart from
/// finding the dominators.
pub fn construct(func: &mut Func) {
    if func.is_ssa {
        return;
    }
    func.is_ssa = true;
    func.remove_unreachable_blocks();
    match func.effort {
        Effort::Full => construct_with_phis(func),
        Effort::Quick => construct_without_phis(func),
    }
}

fn construct_with_phis(func: &mut Func) {
    let cfg = Cfg::new(func);
    let dominators = Dominators::new(&cfg);
    let mut is_variable = variables(func, &cfg, &dominators);
    if !is_variable.values().any(|&is_variable| is_variable) {
        return;
    }
    forget_changing(func, &is_variable);
    let plan = phis::plan(func, &cfg, &dominators, &is_variable);
    spill(func, &plan.too_costly);
    for &spilled in &plan.too_costly {
        is_variable[spilled] = false;
    }
    is_variable.resize(func.temps.len(), false);
    plan.add_phis(func);
    rename::rename(func, &dominators, &is_variable);
}

/// This needs no analysis of the graph: whatever is not plainly in order goes to the stack.
fn construct_without_phis(func: &mut Func) {
    let plainly_dominates = |home, block| home == block || home == Func::ENTRY;
    let is_variable = find_variables(func, func.blocks.indices(), plainly_dominates);
    let variables: Vec<Temp> = is_variable.indices().filter(|&temp| is_variable[temp]).collect();
    forget_changing(func, &is_variable);
    spill(func, &variables);
}

/// Has a debugger forget the source's variables that equal a temporary which is about to be split up.
fn forget_changing(func: &mut Func, is_variable: &Table<Temp, bool>) {
    func.relocate_variables(|place| {
        Some(place).filter(|place| place.as_temp().is_none_or(|temp| !is_variable[temp]))
    });
}

/// The temporaries that are assigned twice, or read where their assignment does not dominate.
pub(crate) fn variables(func: &Func, cfg: &Cfg, dominators: &Dominators) -> Table<Temp, bool> {
    let order = cfg.order().iter().copied();
    find_variables(func, order, |home, block| dominators.dominates(home, block))
}

/// In `order`, each block comes after those that are said to dominate it.
fn find_variables(
    func: &Func,
    order: impl Iterator<Item = Block>,
    dominates: impl Fn(Block, Block) -> bool,
) -> Table<Temp, bool> {
    let mut is_variable = func.temps.table(false);
    let mut home: Table<Temp, Option<Block>> = func.temps.table(None);
    for block in order {
        let data = &func.blocks[block];
        let read = |is_variable: &mut Table<Temp, bool>,
                    home: &Table<Temp, Option<Block>>,
                    operand: Operand| {
            if let Operand::Temp(temp) = operand {
                is_variable[temp] |= !home[temp].is_some_and(|home| dominates(home, block));
            }
        };
        for &param in &data.params {
            is_variable[param] |= home[param].replace(block).is_some();
        }
        for quad in &data.quads {
            quad.op.for_each_operand(|operand| read(&mut is_variable, &home, operand));
            if let Some(dest) = quad.dest {
                is_variable[dest] |= home[dest].replace(block).is_some();
            }
        }
        data.exit.for_each_operand(|operand| read(&mut is_variable, &home, operand));
    }
    is_variable
}
