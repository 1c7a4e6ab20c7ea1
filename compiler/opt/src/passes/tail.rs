//! Calls in tail position. A function's call to itself becomes a jump to its top, also where the
//! result is first added to or multiplied by something; other calls are marked for the target.
//!
//! Costs O(quads).

use svc_ir::flow::Cfg;
use svc_ir::{BinOp, Block, BlockData, Builder, Edge, Exit, Func, Intrinsic, Op, Operand, Temp};

use crate::analysis::objects::{Object, Objects};
use crate::context::{Context, direct_callee};
use crate::edit::seen_through;

pub fn siblings(func: &mut Func, context: &Context) {
    // The VM keeps every frame, so that a backtrace is whole and endless recursion traps.
    if !context.arch.is_native() || !can_leave_frame(func, context) {
        return;
    }
    copy_returns(func, |block| block.quads.last().is_some_and(|quad| quad.op.as_call().is_some()));
    let result = func.signature.result.clone();
    for block in func.blocks.values_mut() {
        if let (Some(quad), Exit::Return(returned)) = (block.quads.last_mut(), &block.exit)
            && let Op::Call(call) = &mut quad.op
        {
            let passes_result =
                *returned == quad.dest.map(Operand::Temp) && call.signature.result == result;
            call.tail = call.into.is_none() && (returned.is_none() || passes_result);
        }
    }
}

/// A block that ends in a call to its own function.
struct Recursion {
    block: Block,
    call_at: usize,
    /// What is done to the result on its way out.
    pending: Option<(BinOp, Operand)>,
}

pub fn recursion(func: &mut Func, context: &Context) {
    let signature = func.signature.clone();
    let is_recursive = |op: &Op| {
        op.as_call().is_some_and(|call| {
            direct_callee(call) == Some(context.this) && call.signature == signature
        })
    };
    let is_scalar = !signature.has_aggregate();
    let is_final = context.module.symbols[context.this].is_final()
        && context.module.symbols[context.this].is_defined();
    if !is_scalar
        || !is_final
        || !func.quads().any(|quad| is_recursive(&quad.op))
        || !can_leave_frame(func, context)
    {
        return;
    }
    copy_returns(func, |block| block.quads.iter().rev().take(2).any(|quad| is_recursive(&quad.op)));
    let mut sites: Vec<Recursion> =
        func.blocks.indices().filter_map(|block| recursion_in(func, block, is_recursive)).collect();
    let operator = sites.iter().find_map(|site| site.pending).map(|pending| pending.0);
    sites.retain(|site| site.pending.is_none_or(|pending| Some(pending.0) == operator));
    if sites.is_empty() {
        return;
    }

    let accumulator =
        operator.zip(signature.result).map(|(op, result)| (op, func.temps.push(result.ty())));
    make_loop(func, &sites, accumulator);
}

/// Turns the calls into jumps to the top. The `accumulator` gathers what they had left pending.
fn make_loop(func: &mut Func, sites: &[Recursion], accumulator: Option<(BinOp, Temp)>) {
    let top = func.new_block();
    for site in sites {
        let tail = func.blocks[site.block].quads.split_off(site.call_at);
        let mut args = tail[0].op.as_call().expect("a site is a call").args.clone();
        if let Some((op, total)) = accumulator {
            args.push(match site.pending {
                Some((_, term)) => Builder::at_end(func, site.block).binary(total.into(), op, term),
                None => total.into(),
            });
        }
        func.blocks[site.block].exit = Exit::Jump(Edge { to: top, args });
    }
    if let Some((op, total)) = accumulator {
        for block in func.blocks.indices() {
            if let Exit::Return(Some(value)) = func.blocks[block].exit {
                let result = Builder::at_end(func, block).binary(total.into(), op, value);
                func.blocks[block].exit = Exit::Return(Some(result));
            }
        }
    }

    // The old entry becomes the loop's top, and a new one passes it the parameters.
    let mut entry = new_block_like_entry(func, top);
    if let Some((op, total)) = accumulator {
        let identity = Operand::from_bits(func.temps[total], (op == BinOp::Mul).into());
        entry.exit.edges_mut()[0].args.push(identity);
        func.blocks[Func::ENTRY].params.push(total);
    }
    func.blocks[top] = std::mem::replace(&mut func.blocks[Func::ENTRY], entry);
}

/// A block that takes the function's parameters anew, and jumps to `top` with them.
fn new_block_like_entry(func: &mut Func, top: Block) -> BlockData {
    let params: Vec<Temp> =
        func.params().to_vec().into_iter().map(|param| func.new_version(param)).collect();
    let exit =
        Exit::Jump(Edge { to: top, args: params.iter().map(|&param| param.into()).collect() });
    BlockData { params, exit, ..BlockData::default() }
}

fn recursion_in(
    func: &Func,
    block: Block,
    is_recursive: impl Fn(&Op) -> bool,
) -> Option<Recursion> {
    let data = &func.blocks[block];
    let Exit::Return(returned) = data.exit else { return None };
    let (last, earlier) = data.quads.split_last()?;
    if returned.is_some() && returned != last.dest.map(Operand::Temp) {
        return None;
    }
    if is_recursive(&last.op) {
        return Some(Recursion { block, call_at: earlier.len(), pending: None });
    }
    let result = Operand::Temp(earlier.last().filter(|quad| is_recursive(&quad.op))?.dest?);
    match last.op {
        Op::Binary { op: op @ (BinOp::Add | BinOp::Mul), left, right, .. }
            if func.ty(result).is_int() && (left == result) != (right == result) =>
        {
            Some(Recursion {
                block,
                call_at: earlier.len() - 1,
                pending: Some((op, if left == result { right } else { left })),
            })
        }
        _ => None,
    }
}

/// Whether a callee could not tell that this function's frame has gone.
fn can_leave_frame(func: &Func, context: &Context) -> bool {
    let needs_frame = |op: &Op| {
        use Intrinsic::*;
        matches!(op, Op::Intrinsic(Alloca | VaStart | FrameAddress | ReturnAddress, ..))
            || op.as_call().is_some_and(|call| call.returns_twice)
    };
    let takes_aggregate = func.signature.params.iter().any(|param| param.layout().is_some());
    let slots_stay_private = || {
        let objects = Objects::new(context.module, context.facts, func, &Cfg::new(func));
        func.slots.indices().all(|slot| !objects.escapes(Object::Slot(slot)))
    };
    !takes_aggregate
        && !func.quads().any(|quad| needs_frame(&quad.op))
        && (func.slots.is_empty() || slots_stay_private())
}

/// Gives each `wanted` block whose jump leads straight to a return a return of its own.
fn copy_returns(func: &mut Func, wanted: impl Fn(&BlockData) -> bool) {
    const MOST_JUMPS: usize = 4;
    for block in func.blocks.indices() {
        if let Exit::Jump(edge) = &func.blocks[block].exit
            && wanted(&func.blocks[block])
            && let Some(value) = returned_after(func, edge, MOST_JUMPS)
        {
            func.blocks[block].exit = Exit::Return(value);
        }
    }
    func.remove_unreachable_blocks();
}

/// What is returned, if only empty blocks follow `edge`.
fn returned_after(func: &Func, edge: &Edge, jumps: usize) -> Option<Option<Operand>> {
    let next = Some(&func.blocks[edge.to]).filter(|next| next.quads.is_empty())?;
    let value = match &next.exit {
        Exit::Return(value) => *value,
        Exit::Jump(onward) => returned_after(func, onward, jumps.checked_sub(1)?)?,
        _ => return None,
    };
    Some(value.map(|value| seen_through(func, edge, value)))
}
