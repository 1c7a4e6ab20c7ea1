//! Brings a copy of a function to the shape that selection expects.
//!
//! It is then in SSA form, with dense switches only, no copies, no slot aligned beyond the stack,
//! and each aggregate parameter that has a place in the frame replaced by that place.

use svc_codegen::switch;
use svc_ir::flow::Cfg;
use svc_ir::{Effort, Func, Intrinsic, Op, Operand, Slot, Table, Temp, UnOp, eval};

use super::{FrameNeeds, direct};
use crate::convention::{Convention, Passing};
use crate::target::Isa;

pub(crate) const STACK_ALIGNMENT: u32 = 16;

/// Also gives, for each parameter, the slot where its parts are put together, if it is such an
/// aggregate.
pub(super) fn prepare<I: Isa>(
    func: &Func,
    convention: &Convention,
) -> (Func, FrameNeeds, Vec<Option<Slot>>) {
    let mut func = func.clone();
    if !func.is_ssa {
        svc_ir::ssa::construct(&mut func);
    }
    // The slots of a function that realigns the stack lie above the part that it aligns.
    let realigns = func.attributes.realigns;
    svc_codegen::align_slots(&mut func, if realigns { 8 } else { STACK_ALIGNMENT });
    svc_codegen::demote(&mut func);
    let moves_stack = |op: &Op| {
        use Intrinsic::*;
        matches!(
            op,
            Op::Intrinsic(
                Alloca | StackSave | StackRestore | FrameAddress | ReturnAddress | OnUnwind,
                ..
            )
        )
    };
    let calls = func.quads().filter_map(|quad| quad.op.as_call());
    let with_aggregates: Vec<_> = calls.filter(|call| call.signature.has_aggregate()).collect();
    let has_aggregates = func.signature.has_aggregate() || !with_aggregates.is_empty();
    let stack_align = with_aggregates
        .iter()
        .map(|call| I::convention(&call.signature).stack_align)
        .fold(if realigns { 2 * STACK_ALIGNMENT } else { STACK_ALIGNMENT }, u32::max);
    let has_frame_pointer =
        stack_align > STACK_ALIGNMENT || func.quads().any(|quad| moves_stack(&quad.op));
    let mut slots = std::mem::take(&mut func.slots);
    let [incoming, outgoing, dynamic] =
        [(); 3].map(|()| slots.push(svc_ir::SlotData { size: 0, align: 1, name: None }));
    let mut frame = FrameNeeds {
        global_registers: Vec::new(),
        slots,
        incoming,
        outgoing,
        dynamic,
        outgoing_bytes: 0,
        variadic_bytes: 0,
        has_frame_pointer,
        is_naked: func.attributes.naked,
        stack_align,
        on_unwind: None,
        variables: Vec::new(),
        direct: Default::default(),
    };

    let mut replacements = func.temps.table(None);
    let params = func.params().iter().zip(&func.signature.params).zip(&convention.params);
    let homes = params.map(|((&param, passed), passing)| {
        let layout = passed.layout()?;
        let home =
            match *passing {
                Passing::Parts(_) => Some(frame.new_slot(
                    layout.size.next_multiple_of(8),
                    layout.align.clamp(8, STACK_ALIGNMENT),
                )),
                Passing::Stack(offset) => {
                    replacements[param] = Some(Operand::Slot(incoming, offset));
                    None
                }
                Passing::Address(_) => None,
            }?;
        replacements[param] = Some(home.into());
        Some(home)
    });
    let homes: Vec<_> = homes.collect();
    propagate_copies(&mut func, replacements);
    // Without optimization, a debugger expects each variable in its slot.
    if has_aggregates && (func.effort == Effort::Full || func.variables.is_empty()) {
        frame.direct = direct::bypass_memory::<I>(&mut func, &frame, convention, &homes);
        let no_replacements = func.temps.table(None);
        propagate_copies(&mut func, no_replacements);
    }
    if switch::has_switch(&func) {
        switch::lower(&mut func, I::SWITCHES);
    }
    frame.variables = std::mem::take(&mut func.variables);
    (func, frame, homes)
}

/// Replaces each copy, and each conversion of a constant, by its source.
fn propagate_copies(func: &mut Func, mut replacements: Table<Temp, Option<Operand>>) {
    for &block in Cfg::new(func).order() {
        let data = &mut func.blocks[block];
        let replace = |replacements: &Table<Temp, Option<Operand>>, operand: &mut Operand| {
            *operand = operand.as_temp().and_then(|temp| replacements[temp]).unwrap_or(*operand);
        };
        data.quads.retain_mut(|quad| {
            quad.op.for_each_operand_mut(|operand| replace(&replacements, operand));
            let Some(dest) = quad.dest else { return true };
            replacements[dest] = match quad.op {
                Op::Copy(source) | Op::Unary(UnOp::Expose, source) => Some(source),
                Op::Unary(op, source) if source.as_bits().is_some() => {
                    eval::unary(op, source, func.temps[dest])
                }
                Op::Intrinsic(intrinsic, _, ref args) => intrinsic.cautious_answer(args),
                _ => None,
            };
            replacements[dest].is_none()
        });
        data.exit.for_each_operand_mut(|operand| replace(&replacements, operand));
    }
    func.relocate_variables(|place| {
        place.as_temp().and_then(|temp| replacements[temp]).or(Some(place))
    });
}
