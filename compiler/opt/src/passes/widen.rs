//! Gives each address its own extension of a 32-bit index. The VM does that for free as part of the
//! access, while a shared extension costs an operation; so this comes after the last `cse`, and
//! does nothing for other targets.
//!
//! Costs O(quads).

use svc_ir::{BinOp, Func, Op, Operand, Table, Temp, Ty, UnOp};

use super::dce;
use crate::context::Context;
use crate::edit::rewrite_quads;

pub fn run(func: &mut Func, context: &Context) {
    if context.arch.is_native() {
        return;
    }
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
    let before = func.temps.len();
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
    if func.temps.len() > before {
        dce::run(func, context);
    }
}
