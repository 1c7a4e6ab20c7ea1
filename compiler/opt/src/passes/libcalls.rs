//! Replaces calls to the C library by quads, where the quads are better, and small block copies by
//! loads and stores.
//!
//! Costs O(quads).

use svc_ir::{
    Access, BinOp, Block, BlockData, Builder, Call, Cond, Exit, Func, Op, Operand, Quad, Test, Ty,
    UnOp, Width,
};

use crate::analysis::definitions::Definitions;
use crate::analysis::library::Library;
use crate::context::Context;
use crate::edit::rewrite_quads;

/// The largest `memcpy` or `memset` that becomes a quad.
const LARGEST_BLOCK: u64 = 256;

pub fn run(func: &mut Func, context: &Context) {
    let is_candidate = |quad: &Quad| match &quad.op {
        Op::Call(call) => context.library(call).is_some(),
        Op::CopyMemory { size, .. } | Op::FillMemory { size, .. } => is_scalar_size(*size),
        _ => false,
    };
    if !func.quads().any(is_candidate) {
        return;
    }
    expand_square_roots(func, context);
    rewrite_quads(func, |builder, quad| {
        let value = quad.op.as_call().and_then(|call| expand(builder, call, context));
        match (value, quad.dest) {
            (Some(value), Some(dest)) => builder.push(Some(dest), Op::Copy(value)),
            (Some(_), None) => {}
            (None, _) => push_block_operation(builder, quad),
        }
    });
}

fn is_scalar_size(size: u64) -> bool {
    size.is_power_of_two() && size <= 8
}

/// Does what the call does, if it can, and gives its result.
fn expand(builder: &mut Builder, call: &Call, context: &Context) -> Option<Operand> {
    let library = context.library(call)?;
    let size = call.args.get(2).and_then(|size| size.as_uint());
    // On the VM these are calls to the host, which cost more than a few quads.
    let is_hosted = !context.arch.is_native();
    let op = match (library, &call.args[..]) {
        (Library::Fabs(ty), &[value]) => return Some(builder.unary(UnOp::Abs, value, ty)),
        (Library::Floor(_), &[value]) if is_hosted => return Some(floor(builder, value)),
        (Library::Ceil(ty), &[value]) if is_hosted => {
            let negated = builder.unary(UnOp::Neg, value, ty);
            let rounded = floor(builder, negated);
            return Some(builder.unary(UnOp::Neg, rounded, ty));
        }
        (Library::Fmin(_), &[a, b]) if is_hosted => return Some(extreme(builder, a, Cond::Lt, b)),
        (Library::Fmax(_), &[a, b]) if is_hosted => return Some(extreme(builder, a, Cond::Gt, b)),
        (Library::Strlen, &[text]) => {
            return Some(Operand::I64(constant_string(text, context)?.len() as i64));
        }
        (Library::Strcmp, &[a, b]) => {
            return Some(Operand::I32(
                constant_string(a, context)?.cmp(&constant_string(b, context)?) as i32,
            ));
        }
        (Library::Memcpy, &[to, from, _]) => {
            Op::CopyMemory { to, from, size: size.filter(|&size| size <= LARGEST_BLOCK)? }
        }
        // The ranges may overlap, which a block copy's may not.
        (Library::Memmove, &[to, from, _]) => {
            load_and_store(builder, to, from, size.filter(|&size| is_scalar_size(size))?);
            return Some(to);
        }
        (Library::Memset, &[to, byte, _]) => Op::FillMemory {
            to,
            byte: byte.as_int()? as u8,
            size: size.filter(|&size| size <= LARGEST_BLOCK)?,
        },
        _ => return None,
    };
    if size != Some(0) {
        push_block_operation(builder, Quad { dest: None, op, loc: builder.loc });
    }
    Some(call.args[0])
}

/// The bytes before the terminator, if they are read-only and not too many.
fn constant_string(address: Operand, context: &Context) -> Option<Vec<u8>> {
    const LONGEST: i32 = 4096;
    let mut bytes = Vec::new();
    for at in 0..LONGEST {
        match context.constant_load(Access::plain(address, at, Width::U8), Ty::I32)?.as_int()? {
            0 => return Some(bytes),
            byte => bytes.push(byte as u8),
        }
    }
    None
}

fn floor(builder: &mut Builder, value: Operand) -> Operand {
    let ty = builder.ty(value);
    let constant = |x: f64| if ty == Ty::F32 { Operand::f32(x as f32) } else { Operand::f64(x) };
    let whole = builder.unary(UnOp::FloatToInt, value, Ty::I64);
    let truncated = builder.unary(UnOp::IntToFloat, whole, ty);
    let below = builder.binary(truncated, BinOp::Sub, constant(1.0));
    let rounded =
        builder.value(ty, Op::select(Test::new(truncated, Cond::Gt, value), below, truncated));
    // Zeros keep their signs. Large numbers are whole already, and may not fit an integer.
    let rounded =
        builder.value(ty, Op::select(Test::new(rounded, Cond::Eq, value), value, rounded));
    let magnitude = builder.unary(UnOp::Abs, value, ty);
    let is_small = Test::new(magnitude, Cond::Lt, constant((1u64 << 52) as f64));
    builder.value(ty, Op::select(is_small, rounded, value))
}

/// `fmin` or `fmax`, which give the other operand if one is a NaN.
fn extreme(builder: &mut Builder, a: Operand, cond: Cond, b: Operand) -> Operand {
    let ty = builder.ty(a);
    let chosen = builder.value(ty, Op::select(Test::new(a, cond, b), a, b));
    builder.value(ty, Op::select(Test::new(b, Cond::Eq, b), chosen, a))
}

/// The access to 1, 2, 4 or 8 bytes.
fn whole(address: Operand, size: u64) -> Access {
    Access::plain(address, 0, Width::int(size as u32, false))
}

fn load_and_store(builder: &mut Builder, to: Operand, from: Operand, size: u64) {
    let source = whole(from, size);
    let value = builder.value(source.width.ty(), Op::Load(source));
    builder.push(None, Op::Store(whole(to, size), value));
}

/// A copy between slots, or a fill of one, stays whole, since `promote` cuts it better.
fn push_block_operation(builder: &mut Builder, quad: Quad) {
    let is_slot = |address: Operand| matches!(address, Operand::Slot(..));
    match quad.op {
        Op::CopyMemory { to, from, size }
            if is_scalar_size(size) && !(is_slot(to) && is_slot(from)) =>
        {
            load_and_store(builder, to, from, size);
        }
        Op::FillMemory { to, byte, size } if is_scalar_size(size) && !is_slot(to) => {
            let access = whole(to, size);
            builder.push(
                None,
                Op::Store(
                    access,
                    Operand::from_bits(access.width.ty(), i64::from_le_bytes([byte; 8])),
                ),
            );
        }
        _ => builder.quads.push(quad),
    }
}

/// `sqrt` becomes a quad. A call without a result stays behind a test for a negative operand, to
/// set `errno`, until the operand is known not to be one.
fn expand_square_roots(func: &mut Func, context: &Context) {
    let operand_of = |quad: &Quad| {
        let call = quad.op.as_call()?;
        matches!(context.library(call)?, Library::Sqrt(_)).then(|| call.args[0])
    };
    if !func.quads().any(|quad| operand_of(quad).is_some()) {
        return;
    }
    drop_needless_sign_tests(func);
    let definitions = Definitions::new(func);
    let mut roots = Vec::new();
    for (block, data) in func.blocks.iter() {
        for (at, quad) in data.quads.iter().enumerate() {
            if let Some(value) = operand_of(quad) {
                roots.push((block, at, value, is_never_negative(func, &definitions, value, 0)));
            }
        }
    }
    // Going backwards keeps the earlier positions right.
    for (block, at, value, is_safe) in roots.into_iter().rev() {
        let call = func.blocks[block].quads.remove(at);
        let Some(dest) = call.dest else {
            if !is_safe {
                func.blocks[block].quads.insert(at, call);
            }
            continue;
        };
        func.blocks[block]
            .quads
            .insert(at, Quad { dest: Some(dest), op: Op::Unary(UnOp::Sqrt, value), loc: call.loc });
        if !is_safe {
            let is_negative = Test::new(value, Cond::Lt, Operand::zero(func.ty(value)));
            run_rarely(func, block, at + 1, is_negative, Quad { dest: None, ..call });
        }
    }
}

/// Skips the test before a square root, if its operand is now known not to be negative.
fn drop_needless_sign_tests(func: &mut Func) {
    let definitions = Definitions::new(func);
    for block in func.blocks.indices() {
        if let Exit::Branch { test, edges, .. } = &func.blocks[block].exit
            && test.cond == Cond::Lt
            && test.right.as_float() == Some(0.0)
            && is_never_negative(func, &definitions, test.left, 0)
        {
            func.blocks[block].exit = Exit::Jump(edges[1].clone());
        }
    }
    func.remove_unreachable_blocks();
}

/// Splits a block before its quad `at`, and runs `quad` in between if `test` holds.
fn run_rarely(func: &mut Func, block: Block, at: usize, test: Test, quad: Quad) {
    let data = &mut func.blocks[block];
    let rest = BlockData {
        quads: data.quads.split_off(at),
        exit: std::mem::take(&mut data.exit),
        exit_loc: data.exit_loc,
        ..BlockData::default()
    };
    data.exit_loc = quad.loc;
    let rest = func.blocks.push(rest);
    let rare = func.blocks.push(BlockData {
        quads: vec![quad],
        exit: Exit::jump(rest),
        ..BlockData::default()
    });
    func.blocks[block].exit =
        Exit::Branch { test, edges: [rare.into(), rest.into()], expected: Some(false) };
}

/// True of squares and their sums, which is what most roots are taken of.
fn is_never_negative(func: &Func, definitions: &Definitions, value: Operand, depth: u32) -> bool {
    let holds =
        |operand: Operand| depth < 6 && is_never_negative(func, definitions, operand, depth + 1);
    match definitions.op(func, value) {
        Some(&Op::Binary { op: BinOp::Mul, left, right, .. }) if left == right => true,
        Some(&Op::Binary { op: BinOp::Add | BinOp::Mul, left, right, .. }) => {
            holds(left) && holds(right)
        }
        Some(&Op::Unary(UnOp::Abs | UnOp::UintToFloat, _)) => true,
        Some(&Op::Unary(UnOp::FloatToFloat | UnOp::Sqrt, inner)) => holds(inner),
        _ => value.as_float().is_some_and(|value| value >= 0.0),
    }
}
