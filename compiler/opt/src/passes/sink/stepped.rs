//! Has what follows a counter's step count from its new value. The old one then ends at the step, so
//! that both can have one register and the way back needs no copy.

use rustc_hash::FxHashMap;
use svc_ir::{BinOp, Block, Builder, Func, Op, Operand, Quad, Temp, Ty, UnOp};

use crate::analysis::nest::Nest;
use crate::edit::arguments;

/// `next = phi + amount`, in `block`.
#[derive(Clone, Copy)]
struct Step {
    next: Temp,
    amount: i64,
    block: Block,
}

/// Says whether anything changed.
pub fn use_new_values(func: &mut Func, nest: &Nest) -> bool {
    let mut phi_of = FxHashMap::default();
    for data in nest.loops.all.values() {
        for &latch in &data.latches {
            let passed = arguments(func, latch, data.header);
            phi_of.extend(
                passed.iter().copied().zip(func.blocks[data.header].params.iter().copied()),
            );
        }
    }
    if phi_of.is_empty() {
        return false;
    }
    let mut counters =
        Counters { nest, steps: FxHashMap::default(), truncated: FxHashMap::default() };
    let (mut quads, mut has_changed) = (Vec::new(), false);
    for &block in nest.cfg.order() {
        quads.append(&mut func.blocks[block].quads);
        for mut quad in quads.drain(..) {
            let mut builder = Builder { loc: quad.loc, ..Builder::at_end(func, block) };
            if !counters.note(&quad, block, &phi_of) {
                has_changed |= counters.rewrite(&mut builder, block, &mut quad.op).is_some();
            }
            builder.quads.push(quad);
        }
    }
    has_changed
}

/// What the quads so far have shown.
struct Counters<'a> {
    nest: &'a Nest,
    steps: FxHashMap<Operand, Step>,
    /// The value that each of these is the low half of.
    truncated: FxHashMap<Operand, Operand>,
}

impl Counters<'_> {
    /// Says whether the quad is a step. `phi_of` has the phi that each value goes back to.
    fn note(&mut self, quad: &Quad, block: Block, phi_of: &FxHashMap<Operand, Temp>) -> bool {
        let Some(dest) = quad.dest else { return false };
        match quad.op {
            Op::Unary(UnOp::Trunc, wide) => _ = self.truncated.insert(dest.into(), wide),
            Op::Binary { op: BinOp::Add, left, right, .. }
                if let Some(amount) = right.as_int()
                    && phi_of.get(&dest.into()).is_some_and(|&phi| left == phi.into()) =>
            {
                self.steps.insert(left, Step { next: dest, amount, block });
                return true;
            }
            _ => {}
        }
        false
    }

    fn step_before(&self, counter: Operand, block: Block) -> Option<Step> {
        let step = self.steps.get(&counter).copied();
        step.filter(|step| self.nest.dominators.dominates(step.block, block))
    }

    fn rewrite(&self, builder: &mut Builder, block: Block, op: &mut Op) -> Option<()> {
        match op {
            Op::Load(access) | Op::Store(access, _) => {
                let step = self.step_before(access.base, block)?;
                access.offset = access.offset.checked_sub(step.amount.try_into().ok()?)?;
                access.base = step.next.into();
            }
            &mut Op::Binary { op: BinOp::Add, left, right, .. } => {
                let wide = self.truncated.get(&left).copied();
                let (addend, step) =
                    (right.as_int()?, self.step_before(wide.unwrap_or(left), block)?);
                let (mut next, rest) = (step.next.into(), addend.wrapping_sub(step.amount));
                if wide.is_some() && rest == 0 {
                    *op = Op::Unary(UnOp::Trunc, next);
                    return Some(());
                } else if wide.is_some() {
                    next = builder.unary(UnOp::Trunc, next, Ty::I32);
                }
                *op = Op::binary(next, BinOp::Add, Operand::from_bits(builder.ty(left), rest));
            }
            _ => return None,
        }
        Some(())
    }
}
