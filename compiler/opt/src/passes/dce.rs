//! Dead code elimination: drops each quad, phi and slot that no effect, branch or return depends
//! on.
//!
//! Preserves the control-flow graph. Costs O(quads + operands): a temporary enters the worklist
//! once.

use svc_ir::{Arena, Func, Lists, Operand, Quad, Slot, Table, Temp};

use crate::analysis::definitions::Definitions;
use crate::context::{Context, Effect};
use crate::edit::retain_phis;

pub fn run(func: &mut Func, context: &Context) {
    let needed = needed_temps(func, context);
    for block in func.blocks.values_mut() {
        block
            .quads
            .retain(|quad| must_run(quad, context) || quad.dest.is_some_and(|dest| needed[dest]));
        for call in block.quads.iter_mut().filter(|quad| quad.op.as_call().is_some()) {
            call.dest = call.dest.filter(|&dest| needed[dest]);
        }
    }
    retain_phis(func, |phi| needed[phi]);
    drop_unused_slots(func);
    // Every later table is as long as the arena, and inlining copies it.
    if needed.values().filter(|&&needed| needed).count() * 2 < needed.len() {
        renumber_temps(func);
    }
}

/// Of the functions that write nothing, only the library's are known to return.
fn must_run(quad: &Quad, context: &Context) -> bool {
    let is_idle = |call| context.library(call).is_some() && context.effect(call) < Effect::Writes;
    quad.op.has_effect() && !quad.op.as_call().is_some_and(is_idle)
}

fn needed_temps(func: &Func, context: &Context) -> Table<Temp, bool> {
    let definitions = Definitions::new(func);
    let mut phi_inputs = Vec::new();
    let mut pending = Vec::with_capacity(func.temps.len());
    for block in func.blocks.values() {
        for quad in block.quads.iter().filter(|quad| must_run(quad, context)) {
            quad.op.for_each_operand(|operand| pending.extend(operand.as_temp()));
        }
        block.exit.for_each_own_operand(|operand| pending.extend(operand.as_temp()));
        for edge in block.exit.edges() {
            for (&phi, &arg) in func.blocks[edge.to].params.iter().zip(&edge.args) {
                phi_inputs.extend(arg.as_temp().map(|input| (phi, input)));
            }
        }
    }
    let phi_inputs = Lists::grouped(func.temps.len(), &phi_inputs);
    let mut needed = func.temps.table(false);
    while let Some(temp) = pending.pop() {
        if !std::mem::replace(&mut needed[temp], true) {
            match definitions.op(func, temp.into()) {
                Some(op) => op.for_each_operand(|operand| pending.extend(operand.as_temp())),
                None => pending.extend(phi_inputs.of(temp)),
            }
        }
    }
    needed
}

fn drop_unused_slots(func: &mut Func) {
    if func.slots.is_empty() {
        return;
    }
    let old = std::mem::take(&mut func.slots);
    let mut places: Table<Slot, Option<Slot>> = old.table(None);
    let mut kept = Arena::new();
    func.for_each_operand_mut(|operand| {
        if let Operand::Slot(slot, _) = operand {
            *slot = *places[*slot].get_or_insert_with(|| kept.push(old[*slot].clone()));
        }
    });
    func.slots = kept;
    func.relocate_variables(|place| match place {
        Operand::Slot(slot, _) => places[slot].map(Operand::from),
        _ => Some(place),
    });
}

fn renumber_temps(func: &mut Func) {
    let old = std::mem::take(&mut func.temps);
    let mut places = old.table(None);
    for block in func.blocks.values_mut() {
        for temp in block
            .params
            .iter_mut()
            .chain(block.quads.iter_mut().filter_map(|quad| quad.dest.as_mut()))
        {
            *temp = *places[*temp].insert(func.temps.push(old[*temp]));
        }
    }
    func.for_each_operand_mut(|operand| {
        if let Some(place) = operand.as_temp().and_then(|temp| places[temp]) {
            *operand = place.into();
        }
    });
    func.names =
        func.names.drain().filter_map(|(temp, name)| Some((places[temp]?, name))).collect();
    func.relocate_variables(|place| match place {
        Operand::Temp(temp) => places[temp].map(Operand::Temp),
        _ => Some(place),
    });
}
