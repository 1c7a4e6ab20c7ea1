//! Reaching definitions: which assignments may have given each variable its value.

use std::collections::{BTreeMap, BTreeSet};

use svc_ir::flow::{Cfg, Liveness};
use svc_ir::text::FuncText;
use svc_ir::{Block, Func, Module, Op, Table, Temp};

use super::variables::{PrivateSlots, Variable};
use super::{Fact, Meet, Solution, Transfer, check_size, listed_blocks};
use crate::{Error, has_name};

struct Definition {
    variable: Variable,
    /// A store to a part of a slot leaves the rest as it was, and so kills nothing.
    is_whole: bool,
}

impl Solution {
    pub fn reaching_definitions(module: &Module, func: &Func) -> Result<Solution, Error> {
        let (cfg, text) = (Cfg::new(func), FuncText::new(module, func));
        let (slots, is_tracked) = (PrivateSlots::new(func), tracked_temps(func, &cfg));
        let lines: Table<Block, _> = text.blocks().map(|(_, lines)| lines).collect();
        let (mut facts, mut definitions) = (Vec::new(), Vec::new());
        let mut of_block = func.blocks.table(0..0);
        for block in listed_blocks(func, &cfg) {
            let (data, first) = (&func.blocks[block], facts.len());
            let mut define = |variable: Variable, is_whole: bool, line: String| {
                if !matches!(variable, Variable::Temp(temp) if !is_tracked[temp]) {
                    let label = Some(text.names.labels[block].clone());
                    facts.push(Fact { name: format!("d{}", facts.len() + 1), text: line, label });
                    definitions.push(Definition { variable, is_whole });
                }
            };
            let mut lines = lines[block].iter().map(|line| line.text.clone());
            for &param in &data.params {
                let phi = if block == Func::ENTRY { None } else { lines.next() };
                let parameter = || format!("parameter {}", text.names.temps[param]);
                define(Variable::Temp(param), true, phi.unwrap_or_else(parameter));
            }
            for (quad, line) in data.quads.iter().zip(lines) {
                if let Some(dest) = quad.dest {
                    define(Variable::Temp(dest), true, line);
                } else if let Op::Store(access, _) = &quad.op
                    && let Some(slot) = slots.accessed_by(access)
                {
                    let is_whole = u64::from(access.width.bytes()) == func.slots[slot].size;
                    define(Variable::Slot(slot), is_whole, line);
                }
            }
            of_block[block] = first..facts.len();
        }
        check_size(cfg.order().len(), facts.len())?;

        let mut of_variable: BTreeMap<Variable, Vec<usize>> = BTreeMap::new();
        for (fact, definition) in definitions.iter().enumerate() {
            of_variable.entry(definition.variable).or_default().push(fact);
        }
        let mut blocks = Vec::new();
        for &block in cfg.order() {
            // Going backwards, a definition survives unless its variable has been overwritten.
            let (mut generated, mut overwritten) = (BTreeSet::new(), BTreeSet::new());
            for fact in of_block[block].clone().rev() {
                let Definition { variable, is_whole } = definitions[fact];
                if !overwritten.contains(&variable) {
                    generated.insert(fact);
                }
                if is_whole {
                    overwritten.insert(variable);
                }
            }
            let rivals = overwritten.iter().flat_map(|variable| &of_variable[variable]);
            let killed: BTreeSet<usize> = rivals.copied().collect();
            blocks.push(Transfer {
                block,
                label: text.names.labels[block].clone(),
                killed: killed.difference(&generated).copied().collect(),
                generated: generated.into_iter().collect(),
            });
        }
        Solution::solve(&cfg, facts, blocks, Meet::Union)
    }
}

/// All but the temporaries that only carry a value from one quad to another in the same block, and
/// whose definitions would bury those of the program's variables.
fn tracked_temps(func: &Func, cfg: &Cfg) -> Table<Temp, bool> {
    let mut assignments = func.temps.table(0u32);
    for temp in func.blocks.values().flat_map(|block| block.definitions()) {
        assignments[temp] += 1;
    }
    let mut is_tracked: Table<Temp, bool> =
        func.temps.indices().map(|temp| assignments[temp] > 1 || has_name(func, temp)).collect();
    for &temp in Liveness::new(func, cfg).live_in.values().flatten() {
        is_tracked[temp] = true;
    }
    is_tracked
}
