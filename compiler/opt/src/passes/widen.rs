//! Gives each address its own scaling and extension of an index. The VM does those for free as part
//! of the access, while a shared one costs an operation; so this comes after the last `cse`, and
//! does nothing for other targets.
//!
//! Costs O(quads).

use svc_ir::{BinOp, Block, Func, Op, Operand, Table, Temp, Ty, UnOp};

use super::dce;
use crate::context::Context;
use crate::edit::rewrite_quads;

pub fn run(func: &mut Func, context: &Context) {
    if context.arch.is_native() {
        return;
    }
    let before = func.temps.len();
    unshare_scalings(func);
    unshare_extensions(func);
    if func.temps.len() > before {
        dce::run(func, context);
    }
}

/// Copies each small shift whose every use is in a sum of its own block.
fn unshare_scalings(func: &mut Func) {
    let uses = func.use_counts();
    let mut shifts: Table<Temp, Option<(Block, Op)>> = func.temps.table(None);
    let mut sums = func.temps.table(0);
    for (block, data) in func.blocks.iter() {
        for quad in &data.quads {
            let (Some(dest), &Op::Binary { op, left, right, .. }) = (quad.dest, &quad.op) else {
                continue;
            };
            if op == BinOp::Shl
                && func.temps[dest] == Ty::I64
                && matches!(right.as_int(), Some(1..=3))
            {
                shifts[dest] = Some((block, quad.op.clone()));
            } else if op == BinOp::Add && right.as_int().is_none() {
                for addend in [left, right].into_iter().filter_map(Operand::as_temp) {
                    let is_local = shifts[addend].as_ref().is_some_and(|(home, _)| *home == block);
                    sums[addend] += u32::from(is_local);
                }
            }
        }
    }
    rewrite_quads(func, |builder, mut quad| {
        if let Op::Binary { op: BinOp::Add, left, right, .. } = &mut quad.op {
            for addend in [right, left] {
                if let Some(temp) = addend.as_temp()
                    && let Some((_, shift)) = &shifts[temp]
                    && uses[temp] > 1
                    && sums[temp] == uses[temp]
                {
                    *addend = builder.value(Ty::I64, shift.clone());
                }
            }
        }
        builder.quads.push(quad);
    });
}

fn unshare_extensions(func: &mut Func) {
    let uses = func.use_counts();
    let mut shared: Table<Temp, Option<(UnOp, Operand)>> = func.temps.table(None);
    let mut is_addend = func.temps.table(false);
    for quad in func.quads() {
        match (quad.dest, &quad.op) {
            (Some(wide), &Op::Unary(op @ (UnOp::Sext | UnOp::Zext), narrow)) if uses[wide] > 1 => {
                shared[wide] = Some((op, narrow));
            }
            (_, &Op::Binary { op: BinOp::Add, left, right, .. }) => {
                for addend in [left, right].into_iter().filter_map(Operand::as_temp) {
                    is_addend[addend] = true;
                }
            }
            _ => {}
        }
    }
    rewrite_quads(func, |builder, mut quad| {
        let is_scaled_addend = quad.dest.is_some_and(|dest| is_addend[dest] && uses[dest] == 1);
        let is_shared =
            |operand: &&mut Operand| operand.as_temp().is_some_and(|temp| shared[temp].is_some());
        let index = match &mut quad.op {
            Op::Binary { op: BinOp::Add, left, right, .. } if right.as_int().is_none() => {
                [right, left].into_iter().find(is_shared)
            }
            Op::Binary { op: BinOp::Shl | BinOp::Mul, left, right, .. }
                if right.as_int().is_some() =>
            {
                Some(left).filter(|_| is_scaled_addend)
            }
            _ => None,
        };
        if let Some(index) = index
            && let Some((op, narrow)) = index.as_temp().and_then(|temp| shared[temp])
        {
            *index = builder.unary(op, narrow, Ty::I64);
        }
        builder.quads.push(quad);
    });
}
