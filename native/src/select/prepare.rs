//! Brings a copy of a function to the shape that selection expects.
//!
//! It is then in SSA form, with dense switches only, no copies, no slot aligned beyond the stack,
//! and each aggregate parameter that has a place in the frame replaced by that place.

use svc_codegen::switch;
use svc_ir::flow::Cfg;
use svc_ir::{
    Arena, Call, Effort, Feature, Func, Intrinsic, Loc, Op, Operand, Passed, Signature, Slot,
    SlotData, Table, Temp, Ty, UnOp, eval,
};

use super::{FrameNeeds, WideVectors, direct};
use crate::Error;
use crate::convention::{Convention, Passing};
use crate::target::Isa;

pub(crate) const STACK_ALIGNMENT: u32 = 16;

/// Also gives, for each parameter, the slot where its parts are put together, if it is such an
/// aggregate.
pub(super) fn prepare<I: Isa>(
    func: &Func,
    convention: &Convention,
    widest: Option<Ty>,
) -> (Func, FrameNeeds, Vec<Option<Slot>>) {
    let mut func = func.clone();
    if !func.is_ssa {
        svc_ir::ssa::construct(&mut func);
    }
    let mut float_bytes = 8;
    if func.attributes.fast_math || func.has_vector_beyond(None) {
        float_bytes = lower_vectors::<I>(&mut func, widest);
    }
    // The slots of a function that realigns the stack lie above the part that it aligns.
    let slot_alignment = if func.attributes.realigns { 8 } else { STACK_ALIGNMENT };
    svc_codegen::align_slots(&mut func, slot_alignment);
    svc_codegen::demote(&mut func);
    let slots = std::mem::take(&mut func.slots);
    let calls = func.quads().filter_map(|quad| quad.op.as_call());
    let with_aggregates: Vec<&Call> =
        calls.filter(|call| call.signature.has_aggregate() || has_wide_parameter(call)).collect();
    let has_aggregates = func.signature.has_aggregate() || !with_aggregates.is_empty();
    let mut frame = frame_needs::<I>(&func, slots, &with_aggregates, float_bytes);
    let mut replacements = func.temps.table(None);
    let homes = place_parameters(&func, convention, &mut frame, &mut replacements);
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

/// What is known of the frame before selection. `calls` are those that pass aggregates or wide vectors.
fn frame_needs<I: Isa>(
    func: &Func,
    mut slots: Arena<Slot, SlotData>,
    calls: &[&Call],
    float_bytes: u32,
) -> FrameNeeds {
    let hands_over = WideVectors {
        in_calls: calls.iter().any(|call| has_wide_parameter(call)),
        in_result: func.signature.result.as_ref().is_some_and(|result| result.ty() > Ty::V128),
    };
    let realigns = func.attributes.realigns;
    let mut stack_align = if realigns { 2 * STACK_ALIGNMENT } else { STACK_ALIGNMENT };
    for call in calls {
        stack_align = stack_align.max(I::convention(&call.signature).stack_align);
    }
    let has_moving_stack = func.quads().any(|quad| needs_frame_pointer(&quad.op));
    let aligns_spills =
        (float_bytes > STACK_ALIGNMENT || realigns) && float_bytes > 8 && !has_moving_stack;
    let has_frame_pointer = stack_align > STACK_ALIGNMENT || has_moving_stack || aligns_spills;
    let mut new_place = || slots.push(SlotData { size: 0, align: 1, name: None });
    let (incoming, outgoing, dynamic) = (new_place(), new_place(), new_place());
    FrameNeeds {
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
        features: func.attributes.features,
        float_bytes,
        aligns_spills,
        hands_over,
        constants: Default::default(),
    }
}

fn needs_frame_pointer(op: &Op) -> bool {
    use Intrinsic::*;
    let Op::Intrinsic(intrinsic, ..) = op else { return false };
    matches!(intrinsic, Alloca | StackSave | StackRestore | FrameAddress | ReturnAddress | OnUnwind)
}

/// Notes the place in the frame of each aggregate parameter that has one, and gives the slots of
/// those that arrive in parts.
fn place_parameters(
    func: &Func,
    convention: &Convention,
    frame: &mut FrameNeeds,
    replacements: &mut Table<Temp, Option<Operand>>,
) -> Vec<Option<Slot>> {
    let mut homes = vec![None; func.params().len()];
    for (position, &param) in func.params().iter().enumerate() {
        let Some(layout) = func.signature.params[position].layout() else { continue };
        match convention.params[position] {
            Passing::Parts(_) => {
                let align = layout.align.clamp(8, STACK_ALIGNMENT);
                let home = frame.new_slot(layout.size.next_multiple_of(8), align);
                replacements[param] = Some(home.into());
                homes[position] = Some(home);
            }
            Passing::Stack(offset) => {
                replacements[param] = Some(Operand::Slot(frame.incoming, offset));
            }
            Passing::Address(_) => {}
        }
    }
    homes
}

fn has_wide_parameter(call: &Call) -> bool {
    call.signature.params.iter().any(|param| param.ty() > Ty::V128)
}

/// Refuses the vectors that are wider than any register, and cannot be split.
pub(super) fn check_vectors(func: &Func, widest: Option<Ty>) -> Result<(), Error> {
    let refuse = |ty: Ty, what: &str, loc: Loc| {
        let feature = if ty == Ty::V512 { Feature::Avx512f } else { Feature::Avx };
        let problem = format!("{what} needs -m{feature}, or the attribute target(\"{feature}\")");
        if ty.is_vector() && Some(ty) > widest {
            Err(Error::unsupported(func, loc, problem))
        } else {
            Ok(())
        }
    };
    let check_signature = |signature: &Signature, loc: Loc| {
        let types = signature.params.iter().chain(&signature.result).map(Passed::ty);
        refuse(types.max().unwrap_or(Ty::I32), "passing so wide a vector", loc)
    };
    check_signature(&func.signature, Loc::default())?;
    for quad in func.quads() {
        match &quad.op {
            Op::Call(call) => check_signature(&call.signature, quad.loc)?,
            Op::Machine(machine) => {
                let ty = machine.args.iter().map(|&arg| func.ty(arg)).fold(machine.result, Ty::max);
                refuse(
                    ty,
                    &format!("the instruction '{}'", machine.mnemonic.escape_debug()),
                    quad.loc,
                )?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Gives the size of the widest value of the floating-point class that is left.
fn lower_vectors<I: Isa>(func: &mut Func, widest: Option<Ty>) -> u32 {
    svc_ir::vector::split(func, widest);
    // The lowering has better rules for the constants that it can see.
    let no_replacements = func.temps.table(None);
    propagate_copies(func, no_replacements);
    I::lower_vectors(func);
    let mut bytes = 8;
    func.for_each_operand(|operand| bytes = bytes.max(func.ty(operand).bytes()));
    func.temps.values().map(|ty| ty.bytes()).fold(bytes, u32::max)
}

/// Replaces each copy, and each operation on constants, by its value.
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
                Op::Copy(source) | Op::Unary(UnOp::Expose | UnOp::Restrict, source) => Some(source),
                Op::Unary(op, source) if source.as_bits().is_some() => {
                    eval::unary(op, source, func.temps[dest])
                }
                // An intrinsic computes its immediate, even without optimization.
                Op::Binary { op, left: left @ Operand::I32(_), right, .. } => {
                    eval::binary(left, op, right)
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
