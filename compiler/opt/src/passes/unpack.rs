//! Gives each small aggregate that crosses a call a slot for that crossing alone, copied field by
//! field. The variable itself then no longer escapes and can be promoted, and a native target
//! passes the fields straight in registers.
//!
//! Preserves the control-flow graph. Costs O(quads).

use svc_ir::{
    Access, Arena, Builder, Exit, Func, Layout, Leaf, LeafKind, Op, Operand, Passed, Shape, Slot,
    SlotData, Width,
};

use crate::context::Context;
use crate::edit::{Substitution, rewrite_quads};

/// Few larger aggregates are passed in registers.
const LARGEST: u64 = 16;
/// An aggregate with more fields is copied in words.
const MOST_FIELDS: usize = 4;

type Slots = Arena<Slot, SlotData>;

pub fn run(func: &mut Func, context: &Context) {
    let calls = || func.quads().filter_map(|quad| quad.op.as_call());
    if !context.arch.is_native()
        || !(func.signature.has_aggregate() || calls().any(|call| call.signature.has_aggregate()))
    {
        return;
    }
    let mut slots = std::mem::take(&mut func.slots);
    unpack_parameters(func, &mut slots);
    rewrite_quads(func, |builder, mut quad| {
        let Op::Call(call) = &mut quad.op else { return builder.quads.push(quad) };
        for (arg, passed) in call.args.iter_mut().zip(&call.signature.params) {
            pack(builder, &mut slots, arg, passed);
        }
        let result = call.signature.result.clone();
        let received = match (&mut call.into, result.as_ref().and_then(small)) {
            (Some(into @ Operand::Slot(..)), Some(layout)) => {
                Some((std::mem::replace(into, new_slot(&mut slots, layout)), *into, layout))
            }
            _ => None,
        };
        builder.quads.push(quad);
        if let Some((to, from, layout)) = received {
            copy_fields(builder, to, from, layout);
        }
    });
    for block in func.blocks.indices() {
        if let (Exit::Return(Some(mut result)), Some(passed)) =
            (func.blocks[block].exit.clone(), func.signature.result.clone())
        {
            pack(&mut Builder::at_end(func, block), &mut slots, &mut result, &passed);
            func.blocks[block].exit = Exit::Return(Some(result));
        }
    }
    func.slots = slots;
}

fn unpack_parameters(func: &mut Func, slots: &mut Slots) {
    let (mut moved, mut copies) = (Substitution::new(func), Vec::new());
    for (param, passed) in func.params().to_vec().into_iter().zip(&func.signature.params) {
        let Some(layout) = small(passed) else { continue };
        let own = new_slot(slots, layout);
        moved.insert(param, own);
        copy_fields(
            &mut Builder { temps: &mut func.temps, quads: &mut copies, loc: Default::default() },
            own,
            param.into(),
            layout,
        );
    }
    moved.apply(func);
    func.blocks[Func::ENTRY].quads.splice(..0, copies);
}

/// Replaces the address of a slot that is about to be sent by that of a copy.
fn pack(builder: &mut Builder, slots: &mut Slots, address: &mut Operand, passed: &Passed) {
    if let (Operand::Slot(..), Some(layout)) = (*address, small(passed)) {
        let original = std::mem::replace(address, new_slot(slots, layout));
        copy_fields(builder, *address, original, layout);
    }
}

fn small(passed: &Passed) -> Option<&Layout> {
    let is_plain = |kind| !matches!(kind, LeafKind::LongDouble | LeafKind::Vector);
    passed.layout().filter(|layout| {
        (1..=LARGEST).contains(&layout.size) && layout.leaves.iter().all(|leaf| is_plain(leaf.kind))
    })
}

fn new_slot(slots: &mut Slots, layout: &Layout) -> Operand {
    slots.push(SlotData { size: layout.size, align: layout.align, name: None }).into()
}

fn copy_fields(builder: &mut Builder, to: Operand, from: Operand, layout: &Layout) {
    for (offset, width) in fields(layout) {
        let value = builder.value(width.ty(), Op::Load(Access::plain(from, offset as i32, width)));
        builder.push(None, Op::Store(Access::plain(to, offset as i32, width), value));
    }
}

/// The offset and width of each access that a copy takes.
fn fields(layout: &Layout) -> Vec<(u32, Width)> {
    // A convention that passes an aggregate in words may list none of its leaves.
    let has_few = (1..=MOST_FIELDS).contains(&layout.leaves.len());
    if has_few
        && !matches!(layout.shape, Shape::Union | Shape::Empty)
        && let Some(fields) = layout.leaves.iter().map(field).collect()
    {
        return fields;
    }
    let mut words = Vec::new();
    let mut offset = 0;
    while let Some(log) = (layout.size as u32 - offset).min(8).checked_ilog2() {
        words.push((offset, Width::int(1 << log, false)));
        offset += 1 << log;
    }
    words
}

fn field(leaf: &Leaf) -> Option<(u32, Width)> {
    let width = match (leaf.kind, leaf.size) {
        (LeafKind::Float, 4) => Width::F32,
        (LeafKind::Float, _) => Width::F64,
        (LeafKind::Int | LeafKind::Pointer, ..=8) => Width::int(leaf.size, false),
        _ => return None,
    };
    Some((leaf.offset, width))
}
