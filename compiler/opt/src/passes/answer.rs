//! Answers `__builtin_object_size` and `__builtin_constant_p`, which waited for inlining to bring
//! pointers and their objects together. This is what `_FORTIFY_SOURCE` rests on.
//!
//! Costs O(quads): the search for an object has a budget.

use svc_ir::{BinOp, Builder, Cond, Func, Intrinsic, Op, Operand, Test, Ty};

use super::{cfg, sccp, simplify};
use crate::analysis::definitions::Definitions;
use crate::context::{Context, direct_callee};
use crate::edit::rewrite_quads;

/// How many quads back from a pointer its object is looked for.
const DEEPEST_SEARCH: u32 = 6;

/// The bits of an object-size question's kind.
const OF_MEMBER: i64 = 1;
const WANTS_LEAST: i64 = 2;
const MAY_VARY: i64 = 4;

/// The object that a pointer is in.
#[derive(Clone, Copy)]
struct Extent {
    start: Operand,
    /// The object's size is their product.
    size: [Operand; 2],
    /// How far into it the pointer is, if that is constant.
    offset: Option<i64>,
}

pub fn run(func: &mut Func, context: &Context) {
    let is_question =
        |op: &Op| matches!(op, Op::Intrinsic(it, _, args) if it.cautious_answer(args).is_some());
    if !func.quads().any(|quad| is_question(&quad.op)) {
        return;
    }
    answer_sizes(func, context);
    // Whether a value is constant often depends on a size.
    simplify::run(func, context);
    sccp::run(func, context);
    rewrite_quads(func, |builder, mut quad| {
        if let Op::Intrinsic(intrinsic, _, args) = &quad.op
            && let Some(answer) = intrinsic.cautious_answer(args)
        {
            let is_constant = *intrinsic == Intrinsic::IsConstant && args[0].as_int().is_some();
            quad.op = Op::Copy(if is_constant { Operand::I32(1) } else { answer });
            if quad.dest.is_none() {
                return;
            }
        }
        builder.quads.push(quad);
    });
    sccp::run(func, context);
    cfg::run(func, context);
}

fn answer_sizes(func: &mut Func, context: &Context) {
    let search = Search { func, context, definitions: Definitions::new(func) };
    let mut extents = func.temps.table(None);
    for quad in func.quads() {
        if let (Some(dest), Op::Intrinsic(Intrinsic::ObjectSize, _, args)) = (quad.dest, &quad.op) {
            let of_member = args[1].as_int().is_some_and(|kind| kind & OF_MEMBER != 0);
            extents[dest] = search.extent(args[0], of_member, DEEPEST_SEARCH);
        }
    }
    rewrite_quads(func, |builder, mut quad| {
        if let (Some(dest), Op::Intrinsic(Intrinsic::ObjectSize, _, args)) = (quad.dest, &quad.op)
            && let Some(cautious) = Intrinsic::ObjectSize.cautious_answer(args)
        {
            let left = extents[dest]
                .and_then(|extent| bytes_left(builder, extent, args[0], args[1].as_int()?));
            quad.op = Op::Copy(left.unwrap_or(cautious));
        }
        builder.quads.push(quad);
    });
}

fn bytes_left(
    builder: &mut Builder,
    extent: Extent,
    pointer: Operand,
    kind: i64,
) -> Option<Operand> {
    // Only a member that was marked as one is known to be no larger than it seems.
    if kind & (OF_MEMBER | WANTS_LEAST) == OF_MEMBER | WANTS_LEAST {
        return None;
    }
    let [count, each] = extent.size;
    let size =
        count.as_uint().zip(each.as_uint()).and_then(|(count, each)| count.checked_mul(each));
    match (size, extent.offset) {
        (Some(size), Some(offset)) => Some(Operand::I64(size.saturating_sub(offset as u64) as i64)),
        _ if kind & MAY_VARY != 0 => {
            let size = builder.binary(count, BinOp::Mul, each);
            let used = builder.binary(pointer, BinOp::Sub, extent.start);
            let left = builder.binary(size, BinOp::Sub, used);
            Some(builder.value(
                Ty::I64,
                Op::select(Test::new(used, Cond::ULt, size), left, Operand::I64(0)),
            ))
        }
        (Some(size), None) if kind & WANTS_LEAST == 0 => Some(Operand::I64(size as i64)),
        _ => None,
    }
}

struct Search<'a> {
    func: &'a Func,
    context: &'a Context<'a>,
    definitions: Definitions,
}

impl Search<'_> {
    fn extent(&self, pointer: Operand, of_member: bool, depth: u32) -> Option<Extent> {
        let at = |start, size, offset: i32| Extent {
            start,
            size: [size, Operand::I64(1)],
            offset: Some(offset.into()),
        };
        match pointer {
            Operand::Slot(slot, offset) => {
                return Some(at(
                    slot.into(),
                    Operand::I64(self.func.slots[slot].size as i64),
                    offset,
                ));
            }
            Operand::Sym(sym, offset) => {
                // Programs walk from one member of a named section to the next.
                let symbol = &self.context.module.symbols[sym];
                let data =
                    symbol.as_data().filter(|_| symbol.is_final() && symbol.section.is_none())?;
                return Some(at(sym.into(), Operand::I64(data.size as i64), offset));
            }
            _ => {}
        }
        let within = |inner| self.extent(inner, of_member, depth.checked_sub(1)?);
        match self.definitions.op(self.func, pointer)? {
            Op::Intrinsic(Intrinsic::Member, _, args) if of_member => Some(at(pointer, args[1], 0)),
            Op::Intrinsic(Intrinsic::Member, _, args) => within(args[0]),
            Op::Intrinsic(Intrinsic::Alloca, _, args) => Some(at(pointer, args[0], 0)),
            &Op::Copy(inner) => within(inner),
            &Op::Binary { op: BinOp::Add, left, right, .. } => {
                let (extent, step) =
                    within(left).map(|it| (it, right)).or_else(|| Some((within(right)?, left)))?;
                let offset = extent
                    .offset
                    .zip(step.as_int())
                    .and_then(|(offset, step)| offset.checked_add(step));
                Some(Extent { offset, ..extent })
            }
            Op::Call(call) if !call.no_builtin => {
                let callee = &self.context.module.symbols[direct_callee(call)?];
                let size = match (callee.name.as_str(), &call.args[..]) {
                    _ if callee.is_defined() => return None,
                    ("malloc", &[size]) | ("realloc" | "aligned_alloc", &[_, size]) => {
                        [size, Operand::I64(1)]
                    }
                    ("calloc", &[count, each]) | ("reallocarray", &[_, count, each]) => {
                        [count, each]
                    }
                    _ => return None,
                };
                let is_proper = size.iter().all(|&factor| self.func.ty(factor) == Ty::I64);
                is_proper.then_some(Extent { start: pointer, size, offset: Some(0) })
            }
            _ => None,
        }
    }
}
