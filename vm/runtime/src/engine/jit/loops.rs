//! What holds each time that a short loop comes round.

use super::bounds::{Bound, Bounds};
use super::compiler::Compiler;
use super::pinned::RegSet;
use crate::engine::lower::{Kind, Op, Operand};
use alloc::vec::Vec;
use svc_bytecode::{BinaryOp, Index, Type};

/// A loop of more operations is not looked at.
const LONGEST: usize = 200;
/// A base may have this many bits at the head, and a scaled index that many. Their sum is near, and
/// once it has been accessed, each is small enough to take a step and come round again.
const BASE_BITS: u32 = 34;
const SCALED_INDEX_BITS: u32 = 36;

#[derive(Default)]
pub struct Plan {
    /// The locals whose slots stay current, so that no call in the loop has to save them.
    pub in_frame: RegSet,
    /// Whether it holds no other loop and no call, which makes it worth aligning.
    pub is_innermost: bool,
    /// The locals that are checked on entry instead of on each trip.
    pub assumed: Vec<(u32, Bound)>,
    /// The other pointers that it goes through and does not change.
    pub unchanged: Vec<Operand>,
}

impl Compiler<'_> {
    /// Plans the loop from the label at `head` to the last jump back, at `end`.
    pub(super) fn plan_loop(&self, head: usize, end: usize) -> Plan {
        let mut plan = Plan { in_frame: !self.pinned.written, ..Plan::default() };
        if end - head > LONGEST {
            return plan;
        }
        let body = &self.procedure.lowered.ops[head + 1..=end];
        if body.iter().any(|op| matches!(op.kind, Kind::Call(_))) {
            plan.in_frame =
                !body.iter().fold(0, |written, op| written | self.pinned.written_by(op));
            return plan;
        }
        let is_checkpoint = |op: &Op| match op.kind {
            Kind::Label(label) => self.targets[label.0 as usize].is_checkpoint(),
            _ => false,
        };
        plan.is_innermost = !body.iter().any(is_checkpoint);
        if !self.uses_guards {
            return plan;
        }
        plan.unchanged = unchanged_pointers(body);
        if !plan.is_innermost {
            return plan;
        }
        // Each trip makes the accesses before the first jump. If one of their pointers fails its
        // check, the loop would hardly have run anyway.
        for op in body {
            let (access, writes) = match op.kind {
                Kind::Load(access) => (access, false),
                Kind::Store(access) => (access, true),
                Kind::Label(_) | Kind::Jump(_) | Kind::Branch(..) | Kind::Switch(_) => break,
                _ => continue,
            };
            if !self.is_guarded(writes) {
                continue;
            }
            let [base, index, _] = op.sources;
            match access.index {
                Some((Index::I64, scale))
                    if is_steady(index, body) && (is_steady(base, body) || !is_variable(base)) =>
                {
                    plan.assume(base, BASE_BITS);
                    plan.assume(index, SCALED_INDEX_BITS - scale.ilog2());
                }
                Some(_) if body.iter().any(|op| op.dest == base) => {}
                _ if is_steady(base, body) => plan.assume(base, BASE_BITS),
                _ => {}
            }
        }
        plan
    }
}

impl Plan {
    fn assume(&mut self, operand: Operand, bits: u32) {
        if let Operand::Local(local) = operand
            && self.assumed.iter().all(|&(known, _)| known != local)
        {
            self.assumed.push((local, Bound::signed(bits)));
        }
    }

    /// Also assumes what is true of the unchanged pointers as the loop begins.
    pub fn keep_what_holds(&mut self, bounds: &Bounds) {
        for pointer in core::mem::take(&mut self.unchanged) {
            if let Operand::Local(local) = pointer
                && bounds.of(local) == Bound::ACCESSED
            {
                self.assume(pointer, BASE_BITS);
            }
        }
    }

    pub fn holds_under(&self, bounds: &Bounds) -> bool {
        self.assumed.iter().all(|&(local, bound)| bounds.of(local).implies(bound))
    }
}

fn unchanged_pointers(body: &[Op]) -> Vec<Operand> {
    let mut pointers = Vec::new();
    for op in body {
        let base = op.sources[0];
        if matches!(op.kind, Kind::Load(_) | Kind::Store(_) | Kind::Index(..))
            && matches!(base, Operand::Local(local) if Bounds::follows(local))
            && !pointers.contains(&base)
        {
            pointers.push(base);
        }
    }
    for op in body {
        pointers.retain(|&pointer| pointer != op.dest);
    }
    pointers
}

fn is_variable(operand: Operand) -> bool {
    matches!(operand, Operand::Local(_) | Operand::Temp(_))
}

/// Whether an operand is a local that the loop changes by one constant step, if at all.
fn is_steady(operand: Operand, body: &[Op]) -> bool {
    let mut changes = body.iter().filter(|op| op.dest == operand);
    let is_step = |op: &Op| {
        matches!(op.kind, Kind::Binary(BinaryOp::Add, Type::I64))
            && op.sources[0] == operand
            && matches!(op.sources[1], Operand::Const(step) if i32::try_from(step as i64).is_ok())
    };
    matches!(operand, Operand::Local(local) if Bounds::follows(local))
        && changes.next().is_none_or(is_step)
        && changes.next().is_none()
}
