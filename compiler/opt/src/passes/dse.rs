//! Dead store elimination: drops a store that is overwritten in its block before anything reads it,
//! one to a slot just before the return, and one to a slot that is never read.
//!
//! Preserves the control-flow graph. Costs O(quads).

use rustc_hash::FxHashSet;
use svc_ir::flow::Cfg;
use svc_ir::{Access, Exit, Func, Mode, Op, Operand};

use crate::analysis::alias::{Aliases, Reach, Region};
use crate::analysis::objects::Object;
use crate::context::Context;

/// How many overwritten places are remembered.
const MOST_KNOWN: usize = 24;

pub fn run(func: &mut Func, context: &Context) {
    let aliases = Aliases::new(func, &Cfg::new(func), context);
    let read = func.quads().filter_map(|quad| match aliases.reads(&quad.op) {
        Reach::Region(region) => Some(aliases.objects.of(region.base)),
        _ => None,
    });
    let read: FxHashSet<Object> = read.collect();
    let returns_scalar =
        func.signature.result.as_ref().is_none_or(|result| result.layout().is_none());

    let mut stale = FxHashSet::default();
    for block in func.blocks.values_mut() {
        let mut dead: Vec<Region> = Vec::new();
        if returns_scalar && matches!(block.exit, Exit::Return(_)) {
            dead.extend(
                func.slots
                    .iter()
                    .take(MOST_KNOWN / 2)
                    .map(|(slot, data)| Region::new(slot.into(), data.size)),
            );
        }
        block.quads.reverse();
        block.quads.retain(|quad| {
            let is_plain = matches!(
                quad.op,
                Op::Store(Access { mode: Mode::Plain, .. }, _)
                    | Op::CopyMemory { .. }
                    | Op::FillMemory { .. }
            );
            if is_plain && let Reach::Region(region) = aliases.writes(&quad.op) {
                let is_never_read = aliases.is_private(region.base)
                    && !read.contains(&aliases.objects.of(region.base));
                if is_never_read || dead.iter().any(|dead| dead.covers(region)) {
                    stale.insert(aliases.objects.of(region.base));
                    return false;
                }
                if dead.len() < MOST_KNOWN {
                    dead.push(region);
                }
            }
            match aliases.reads(&quad.op) {
                Reach::Nothing => {}
                // A call may also end in a `longjmp`, after which even a private slot can be read.
                Reach::Shared => dead.clear(),
                reach => dead.retain(|&region| !aliases.touches(reach, region)),
            }
            true
        });
        block.quads.reverse();
    }
    // A debugger would show the old contents of a slot that has missed a store.
    func.relocate_variables(|place| match place {
        Operand::Slot(slot, _) if stale.contains(&Object::Slot(slot)) => None,
        _ => Some(place),
    });
}
