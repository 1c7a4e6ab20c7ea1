//! Keeps in a temporary what one trip of a loop stores and the next loads, as in `v[i] += v[i - 1]`.
//! Each trip would otherwise wait for the last one's value to pass through memory.
//!
//! The stores stay. Preserves the control-flow graph, but for preheaders. Costs O(quads): only small
//! blocks are searched.

use svc_ir::flow::Loop;
use svc_ir::{Access, Block, Builder, Func, Mode, Op, Operand, Quad, ssa};

use crate::analysis::alias::{Aliases, Region};
use crate::analysis::definitions::Definitions;
use crate::analysis::induction::CountedLoop;
use crate::analysis::linear::{Evolution, Linear};
use crate::analysis::nest::Nest;
use crate::context::Context;
use crate::guard::Guard;

const LARGEST_BLOCK: usize = 100;

/// A load in a loop's header, and the store in its latch that the next trip's load would read.
struct Recurrence {
    this: Loop,
    counted: CountedLoop,
    load_at: usize,
    store_at: usize,
}

pub fn run(func: &mut Func, context: &Context) {
    let Some(nest) = Nest::with_preheaders(func) else { return };
    let (definitions, mut aliases) = (Definitions::new(func), None);
    let mut found = Vec::new();
    for (this, data) in nest.loops.all.iter().filter(|(_, data)| data.children.is_empty()) {
        let Some(counted) = CountedLoop::new(func, &nest, &definitions, this) else { continue };
        let is_outside = |value| nest.is_outside(this, &definitions, value);
        for (load_at, store_at) in candidates(func, &counted, &data.own_blocks, &is_outside) {
            let aliases = aliases.get_or_insert_with(|| Aliases::new(func, &nest.cfg, context));
            if is_undisturbed(func, &counted, load_at, store_at, aliases) {
                found.push(Recurrence { this, counted, load_at, store_at });
                break;
            }
        }
    }
    for recurrence in &found {
        carry(func, &definitions, &nest.loops.all[recurrence.this].own_blocks, recurrence);
    }
    ssa::construct(func);
}

/// The positions of each load and store of which the load is one trip behind.
fn candidates(
    func: &Func,
    counted: &CountedLoop,
    blocks: &[Block],
    is_outside: &dyn Fn(Operand) -> bool,
) -> Vec<(usize, usize)> {
    let (header, latch) = (&func.blocks[counted.header].quads, &func.blocks[counted.latch].quads);
    let has_store = latch.iter().any(|quad| matches!(quad.op, Op::Store(..)));
    if !has_store || header.len().max(latch.len()) > LARGEST_BLOCK {
        return Vec::new();
    }
    let evolution = Evolution::new(func, blocks, &counted.counters, is_outside);
    let accesses = |quads: &[Quad], are_stores: bool| {
        let mut found: Vec<(usize, u32, Linear)> = Vec::new();
        for (at, quad) in quads.iter().enumerate() {
            if let Op::Load(access) | Op::Store(access, _) = quad.op
                && matches!(quad.op, Op::Store(..)) == are_stores
                && access.mode == Mode::Plain
                && !access.width.ty().is_vector()
                && let Some(address) = evolution.address(&access)
                && address.step != 0
                && address.assumptions.is_empty()
            {
                found.push((at, access.width.bytes(), address));
            }
        }
        found
    };
    let (stores, mut pairs) = (accesses(latch, true), Vec::new());
    for (load_at, size, read) in accesses(header, false) {
        for (store_at, stored_size, written) in &stores {
            let is_behind =
                read.is_parallel(written) && read.constant + read.step == written.constant;
            if is_behind && size == *stored_size {
                pairs.push((load_at, *store_at));
            }
        }
    }
    pairs
}

/// Whether nothing between the store and the next trip's load can change the place. Nothing before
/// the load may have any effect, since the first trip's load moves ahead of it.
fn is_undisturbed(
    func: &Func,
    counted: &CountedLoop,
    load_at: usize,
    store_at: usize,
    aliases: &Aliases,
) -> bool {
    let (header, latch) = (&func.blocks[counted.header].quads, &func.blocks[counted.latch].quads);
    let Op::Store(store, _) = latch[store_at].op else { unreachable!("it is a store's position") };
    let is_harmless = |quad: &Quad| match quad.op {
        Op::Store(Access { mode: Mode::Plain, .. }, _) => {
            !aliases.changes(aliases.writes(&quad.op), Region::of(&store))
        }
        ref op => !op.has_effect(),
    };
    latch[store_at + 1..].iter().all(is_harmless)
        && header[..load_at].iter().all(|quad| !quad.op.has_effect())
}

fn carry(func: &mut Func, definitions: &Definitions, blocks: &[Block], recurrence: &Recurrence) {
    let &Recurrence { ref counted, load_at, store_at, .. } = recurrence;
    let Quad { dest: Some(dest), op: Op::Load(load), loc } =
        func.blocks[counted.header].quads[load_at]
    else {
        return;
    };
    let Op::Store(_, stored) = func.blocks[counted.latch].quads[store_at].op else { return };
    let (kept, loaded_ty) = (func.temps.push(load.width.ty()), func.temps[dest]);

    let mut guard = Guard::new(func, definitions, counted, blocks);
    let base = guard.first_value(load.base);
    guard.builder().push(Some(kept), Op::Load(Access { base, ..load }));

    let mut builder = Builder { loc, ..Builder::at_end(func, counted.latch) };
    let next = builder.reinterpret(stored, load.width.ty());
    builder.push(Some(kept), Op::Copy(next));

    let mut replacement = Vec::new();
    let mut builder = Builder { temps: &mut func.temps, quads: &mut replacement, loc };
    let value = builder.as_loaded(kept.into(), load.width, loaded_ty);
    builder.push(Some(dest), Op::Copy(value));
    func.blocks[counted.header].quads.splice(load_at..=load_at, replacement);
}
