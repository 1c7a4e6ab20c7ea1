//! Turns `switch (table[i])` on a constant table into `switch (i)`. That is how `goto *labels[op]`
//! comes to cost one jump through one table: a label's address is a small integer, and all computed
//! `goto`s share one switch.
//!
//! Costs O(quads + the table).

use svc_ir::flow::Cfg;
use svc_ir::{Access, BinOp, Block, Case, Exit, Func, Mode, Op, Operand, Switch, UnOp};

use crate::analysis::definitions::Definitions;
use crate::context::Context;
use crate::edit::{arguments, edges_to};

const LARGEST_TABLE: u64 = 4096;
/// A function has one dispatch block, unless inlining has brought in another.
const MOST_SWITCHES: usize = 8;

/// A load of `table[index]`.
struct Lookup {
    /// The access to the first element.
    first: Access,
    stride: i64,
    index: Operand,
}

pub fn run(func: &mut Func, context: &Context) {
    let mut dispatches = Vec::new();
    for (block, data) in func.blocks.iter() {
        if matches!(&data.exit, Exit::Switch(switch) if func.is_exhaustive(switch)) {
            dispatches.push(block);
        }
    }
    for block in dispatches.into_iter().take(MOST_SWITCHES) {
        switch_on_index(func, &Cfg::new(func), &Definitions::new(func), block, context);
    }
    func.remove_unreachable_blocks();
}

fn switch_on_index(
    func: &mut Func,
    cfg: &Cfg,
    definitions: &Definitions,
    block: Block,
    context: &Context,
) -> Option<()> {
    let Exit::Switch(switch) = &func.blocks[block].exit else { return None };
    let phi = func.blocks[block].params.iter().position(|&param| switch.value == param.into());
    let values: Vec<Operand> = match phi {
        Some(at) => {
            cfg.predecessors(block).iter().map(|&from| arguments(func, from, block)[at]).collect()
        }
        None => vec![switch.value],
    };
    let lookups: Vec<Lookup> =
        values.into_iter().map(|value| lookup(func, definitions, value)).collect::<Option<_>>()?;
    let shape = |lookup: &Lookup| (lookup.first, lookup.stride, func.ty(lookup.index));
    let (first, stride, ty) = shape(lookups.first()?);
    let Operand::Sym(table, 0) = first.base else { return None };
    // The last element needs room only for itself, and not for a whole stride.
    let first_end = u64::try_from(first.offset).ok()? + u64::from(first.width.bytes());
    let length = context.constant_data(table)?.size.checked_sub(first_end)? / stride as u64 + 1;
    if length > LARGEST_TABLE
        || !(0..stride).contains(&first.offset.into())
        || lookups.iter().any(|other| shape(other) != (first, stride, ty))
    {
        return None;
    }

    let cases = (0..length as i64).map(|index| {
        let element =
            Access { offset: first.offset + i32::try_from(index * stride).ok()?, ..first };
        let edge =
            switch.edge_for(context.constant_load(element, func.ty(switch.value))?.as_int()?);
        Some(Case { low: index, high: index, edge: edge as u32 })
    });
    let cases = cases.collect::<Option<_>>()?;
    let mut switch =
        Switch { value: lookups[0].index, cases, edges: switch.edges.clone() }.tidied();
    if phi.is_some() {
        let index_phi = func.temps.push(ty);
        switch.value = index_phi.into();
        func.blocks[block].params.push(index_phi);
    }
    func.blocks[block].exit = Exit::Switch(switch);
    if phi.is_some() {
        for (&from, lookup) in cfg.predecessors(block).iter().zip(&lookups) {
            for edge in edges_to(func, from, block) {
                edge.args.push(lookup.index);
            }
        }
    }
    Some(())
}

fn lookup(func: &Func, definitions: &Definitions, value: Operand) -> Option<Lookup> {
    let Op::Load(access @ Access { mode: Mode::Plain, .. }) = *definitions.op(func, value)? else {
        return None;
    };
    let (left, right) = definitions.binary(func, access.base, BinOp::Add)?;
    let (base, scaled) = if left.as_temp().is_some() { (right, left) } else { (left, right) };
    let (index, stride) = definitions.binary(func, scaled, BinOp::Mul)?;
    // Within the table, either extension keeps the value.
    let index = match definitions.op(func, index) {
        Some(&Op::Unary(UnOp::Sext | UnOp::Zext, narrow)) => narrow,
        _ => index,
    };
    Some(Lookup {
        first: Access { base, ..access },
        stride: stride.as_int().filter(|&stride| stride > 0)?,
        index,
    })
}
