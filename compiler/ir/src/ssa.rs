//! Construction of pruned SSA form, after Cytron and others.
//!
//! It leaves alone the temporaries that already obey the rules, so it also repairs a function in
//! which a pass has duplicated some blocks. A temporary that is read before it is assigned reads as
//! zero.

use crate::flow::{Cfg, Dominators, Visit, mentions};
use crate::{Block, Func, Op, Operand, Table, Temp};

/// Brings `func` into SSA form, unless it is known to be there.
pub fn construct(func: &mut Func) {
    if std::mem::replace(&mut func.is_ssa, true) {
        return;
    }
    func.remove_unreachable_blocks();
    let cfg = Cfg::new(func);
    let dominators = Dominators::new(&cfg);
    let is_variable = variables(func, &cfg, &dominators);
    if is_variable.values().any(|&is_variable| is_variable) {
        place_phis(func, &cfg, &dominators, &is_variable);
        rename(func, &dominators, &is_variable);
    }
}

/// The temporaries that are assigned twice, or read where their assignment does not dominate.
pub(crate) fn variables(func: &Func, cfg: &Cfg, dominators: &Dominators) -> Table<Temp, bool> {
    let mut is_variable = func.temps.table(false);
    let mut home: Table<Temp, Option<Block>> = func.temps.table(None);
    for &block in cfg.order() {
        let data = &func.blocks[block];
        let read = |is_variable: &mut Table<Temp, bool>,
                    home: &Table<Temp, Option<Block>>,
                    operand: Operand| {
            if let Operand::Temp(temp) = operand {
                is_variable[temp] |=
                    !home[temp].is_some_and(|home| dominators.dominates(home, block));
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

/// Makes each variable a parameter of the joins where it is live and its assignments meet.
fn place_phis(
    func: &mut Func,
    cfg: &Cfg,
    dominators: &Dominators,
    is_variable: &Table<Temp, bool>,
) {
    let frontiers = dominators.frontiers(cfg);
    let mut phis = func.blocks.table(Vec::new());
    // Each of these marks a block with the last variable of which it was true.
    let [mut assigns, mut live_in, mut joined] = [(); 3].map(|()| func.blocks.table(None));
    let mut pending = Vec::new();
    for (variable, mentions) in mentions(func, |temp| is_variable[temp]).iter() {
        if mentions.read_first.is_empty() {
            continue;
        }
        let mark = Some(variable);
        for &block in &mentions.assigned {
            assigns[block] = mark;
        }
        pending.extend(&mentions.read_first);
        while let Some(block) = pending.pop() {
            if live_in[block].replace(variable) != mark {
                pending
                    .extend(cfg.predecessors(block).iter().filter(|&&from| assigns[from] != mark));
            }
        }
        pending.extend(&mentions.assigned);
        while let Some(block) = pending.pop() {
            for &join in frontiers.of(block) {
                if live_in[join] == mark && joined[join].replace(variable) != mark {
                    phis[join].push(variable);
                    pending.push(join);
                }
            }
        }
    }
    for (block, data) in func.blocks.iter_mut() {
        data.params.extend(&phis[block]);
        for edge in data.exit.edges_mut() {
            edge.args.extend(phis[edge.to].iter().map(|&variable| Operand::Temp(variable)));
        }
    }
}

/// Gives each assignment of a variable its own temporary. A copy into a variable needs none, and
/// goes.
fn rename(func: &mut Func, dominators: &Dominators, is_variable: &Table<Temp, bool>) {
    let mut current: Table<Temp, Operand> = func
        .temps
        .iter()
        .map(|(temp, &ty)| if is_variable[temp] { Operand::zero(ty) } else { temp.into() })
        .collect();
    let mut undo = Vec::new();
    let mut scopes = Vec::new();
    let read = |current: &Table<Temp, Operand>, operand: &mut Operand| {
        if let Operand::Temp(temp) = *operand {
            *operand = current[temp];
        }
    };
    for visit in dominators.walk() {
        let Visit::Enter(block) = visit else {
            let undone = undo.drain(scopes.pop().unwrap_or(0)..);
            for (variable, value) in undone.rev() {
                current[variable] = value;
            }
            continue;
        };
        scopes.push(undo.len());
        let mut data = std::mem::take(&mut func.blocks[block]);
        let mut assign = |current: &mut Table<Temp, Operand>, variable: Temp, value: Operand| {
            undo.push((variable, std::mem::replace(&mut current[variable], value)));
        };
        for param in data.params.iter_mut().filter(|param| is_variable[**param]) {
            let variable = std::mem::replace(param, func.new_version(*param));
            assign(&mut current, variable, Operand::Temp(*param));
        }
        data.quads.retain_mut(|quad| {
            quad.op.for_each_operand_mut(|operand| read(&current, operand));
            let Some(variable) = quad.dest.filter(|&dest| is_variable[dest]) else { return true };
            if let Op::Copy(value) = quad.op {
                func.lend_name(variable, value);
                assign(&mut current, variable, value);
                return false;
            }
            let version = func.new_version(variable);
            quad.dest = Some(version);
            assign(&mut current, variable, version.into());
            true
        });
        data.exit.for_each_operand_mut(|operand| read(&current, operand));
        func.blocks[block] = data;
    }
}
