//! The last step of building SSA form: each assignment of a variable gets its own temporary.

use crate::flow::{Dominators, Visit};
use crate::{Func, Op, Operand, Table, Temp};

/// A copy into a variable needs no temporary, and is dropped.
pub(super) fn rename(func: &mut Func, dominators: &Dominators, is_variable: &Table<Temp, bool>) {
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
