//! Labels and jumps, and the fuel that they cost.
//!
//! The fuel register may differ from the true balance by an amount that is known at each point. The
//! first jump to a label decides that amount there, so only the others need an instruction. At
//! checkpoints it is zero, every live local is in its register, and no bound is taken on trust.

use super::bounds::Bounds;
use super::compiler::Compiler;
use super::detours::Detour;
use super::host::{Cond, FIRST, FLOAT_SCRATCH, FUEL, Patch, SECOND};
use super::locals::Value;
use super::loops::Plan;
use super::pinned::RegSet;
use super::{at, indexed};
use crate::engine::fast::code::{Procedure, Site};
use crate::engine::lower::{Edge, Kind, Op, Operand, Test};
use alloc::{boxed::Box, vec::Vec};
use svc_bytecode::{Instr, Label};

use svc_isa::{Place, Reg};

/// A local that is checked before a loop may be this far below zero.
const MOST_NEGATIVE: i32 = 1 << 30;
const LOOP_ALIGNMENT: usize = 32;

type Pairs = Vec<(usize, usize)>;

#[derive(Default)]
pub struct Target {
    /// Its operation.
    index: usize,
    is_jumped_back_to: bool,
    /// The last jump back to it from before the next return or `xjp`. Code after that is mostly
    /// rare, and jumps back only to rejoin the usual path.
    loop_end: Option<usize>,
    is_in_table: bool,
    /// What the jumps so far agree on.
    expected: Option<State>,
    bounds: Option<Box<Bounds>>,
    jumps: Vec<Patch>,
    /// Once it is placed.
    pub site: Option<Site>,
    plan: Plan,
    /// Where a loop goes on once its assumptions are checked.
    body: usize,
}

#[derive(Clone, Copy)]
struct State {
    unpaid: i32,
    in_register: RegSet,
    in_frame: RegSet,
}

#[derive(Default)]
pub struct Table {
    /// Where its address is loaded.
    users: Vec<Patch>,
    length: i32,
}

impl Target {
    pub fn all(procedure: &Procedure<'_>) -> Vec<Target> {
        let body = procedure.body;
        let mut targets: Vec<_> = (0..body.label_count()).map(|_| Target::default()).collect();
        let mut last_end = 0;
        for (index, op) in procedure.lowered.ops.iter().enumerate() {
            match op.kind {
                Kind::Return(_) | Kind::Switch(_) => last_end = index,
                Kind::Label(label) => targets[label.0 as usize].index = index,
                Kind::Jump(Edge { to, .. }) | Kind::Branch(_, Edge { to, .. })
                    if body.position_of(to) < op.instr as usize =>
                {
                    let target = &mut targets[to.0 as usize];
                    target.is_jumped_back_to = true;
                    if last_end <= target.index {
                        target.loop_end = Some(index);
                    }
                }
                _ => {}
            }
        }
        for instr in &body.code {
            if let Instr::Xjp(_) = instr {
                for label in instr.targets() {
                    targets[label.0 as usize].is_in_table = true;
                }
            }
        }
        targets
    }

    pub fn is_checkpoint(&self) -> bool {
        self.is_jumped_back_to || self.is_in_table
    }
}

impl Compiler<'_> {
    /// Decides the state at each checkpoint.
    pub(super) fn plan_checkpoints(&mut self) {
        for number in 0..self.targets.len() {
            let target = &self.targets[number];
            let plan = match target.loop_end {
                Some(end) if !target.is_in_table => self.plan_loop(target.index, end),
                _ if target.is_checkpoint() => {
                    Plan { in_frame: !self.pinned.written, ..Plan::default() }
                }
                _ => continue,
            };
            let in_register = self.pinned.live_at(Label(number as u32));
            let target = &mut self.targets[number];
            target.expected = Some(State { unpaid: 0, in_register, in_frame: plan.in_frame });
            target.plan = plan;
        }
    }

    /// Changes the fuel register so that this much is unpaid. It leaves the flags alone.
    pub(super) fn leave_unpaid(&mut self, unpaid: i32) {
        if self.is_metered && self.unpaid != unpaid {
            self.asm.load_address(FUEL, at(FUEL, unpaid - self.unpaid));
        }
        self.unpaid = unpaid;
    }

    /// Puts the locals where a label expects them, and gives the fuel that is unpaid there. It
    /// leaves the flags alone.
    fn conform(&mut self, label: Label, cost: i32, is_conditional: bool) -> i32 {
        let (live, target) = (self.pinned.live_at(label), &self.targets[label.0 as usize]);
        let (in_register, in_frame) = (self.in_register & live, self.in_frame);
        let mut state =
            target.expected.unwrap_or(State { unpaid: self.unpaid + cost, in_register, in_frame });
        if target.is_checkpoint() {
            self.save(live & state.in_frame);
            self.restore(live);
            return 0;
        }
        // Loading before a branch would also cost the way that goes straight on.
        let optional = if is_conditional { state.in_frame } else { 0 };
        self.save(live & !state.in_register);
        self.restore(state.in_register & !optional);
        state.in_register &= self.in_register;
        state.in_frame &= self.in_frame;
        let target = &mut self.targets[label.0 as usize];
        target.expected = Some(state);
        if self.uses_guards {
            match &mut target.bounds {
                Some(bounds) => bounds.merge(&self.bounds),
                None => target.bounds = Some(Box::new(self.bounds)),
            }
        }
        state.unpaid
    }

    pub(super) fn label(&mut self, op: &Op, label: Label) {
        if self.reachable {
            let unpaid = self.conform(label, 0, false);
            self.leave_unpaid(unpaid);
        }
        let in_register = self.pinned.live_at(label);
        let target = &mut self.targets[label.0 as usize];
        let state = target.expected.unwrap_or(State { unpaid: 0, in_register, in_frame: 0 });
        self.unpaid = state.unpaid;
        self.in_register = state.in_register;
        self.in_frame = state.in_frame;
        if target.is_jumped_back_to {
            self.loop_head(op, label);
        } else {
            // Another engine may pause at the first of several labels in a row.
            let precedes_label = match self.procedure.lowered.ops[self.index + 1].kind {
                Kind::Label(next) => self.targets[next.0 as usize].is_checkpoint(),
                _ => false,
            };
            let bounds = self.targets[label.0 as usize].bounds.take().filter(|_| !precedes_label);
            self.bounds = bounds.map_or(Bounds::UNKNOWN, |bounds| *bounds);
            if self.bounds != Bounds::UNKNOWN {
                self.trusting_labels.push(op.instr);
            }
            self.place_site(op, label);
        }
        self.reachable = true;
    }

    /// Makes this the place that jumps from before, and the host, come in at.
    fn place_site(&mut self, op: &Op, label: Label) -> usize {
        let site = self.site(op);
        let target = &mut self.targets[label.0 as usize];
        target.site = Some(site);
        for jump in core::mem::take(&mut target.jumps) {
            self.asm.aim_here(jump);
        }
        site.offset as usize
    }

    /// Places the checks of what the loop assumes, and then its body.
    fn loop_head(&mut self, op: &Op, label: Label) {
        let mut plan = core::mem::take(&mut self.targets[label.0 as usize].plan);
        if self.reachable {
            plan.keep_what_holds(&self.bounds);
        }
        let skips_checks =
            self.reachable && !plan.assumed.is_empty() && plan.holds_under(&self.bounds);
        let skip = if skips_checks { Some(self.asm.jump(None)) } else { None };
        if plan.is_innermost && plan.assumed.is_empty() {
            self.align_loop();
        }
        let site = self.place_site(op, label);
        self.bounds = Bounds::UNKNOWN;
        for &(local, bound) in &plan.assumed {
            let reg = self.in_a_register(self.value_of_local(Operand::Local(local)), FIRST);
            self.asm.load_address(FIRST, at(reg, MOST_NEGATIVE));
            let is_beyond = self.asm.test_beyond_memory(FIRST);
            self.detour_if(is_beyond, Detour::BeyondGuards(site));
            self.bounds.set(local, bound);
        }
        if let Some(skip) = skip {
            self.asm.align_with_nops(if plan.is_innermost { LOOP_ALIGNMENT } else { 1 });
            self.asm.aim_here(skip);
        } else if plan.is_innermost {
            self.align_loop();
        }
        let target = &mut self.targets[label.0 as usize];
        target.body = self.asm.here();
        target.plan = plan;
    }

    /// Control runs through the padding, so that is kept short.
    fn align_loop(&mut self) {
        self.asm.align_with_nops(LOOP_ALIGNMENT / 2);
    }

    pub(super) fn jump(&mut self, Edge { to, cost }: Edge, mut test: Option<(Test, Value, Value)>) {
        if let Some((_, a, b)) = &mut test {
            *a = self.rescued(*a, to, [FIRST, FLOAT_SCRATCH[2]]);
            *b = self.rescued(*b, to, [SECOND, FLOAT_SCRATCH[3]]);
        }
        let unpaid = self.conform(to, cost, test.is_some());
        let target = &self.targets[to.0 as usize];
        if let Some(site) = target.site {
            let site = site.offset as usize;
            let next = if target.plan.holds_under(&self.bounds) { target.body } else { site };
            self.jump_back(site, next, cost, test);
        } else {
            self.leave_unpaid(unpaid - cost);
            let condition = test.map(|(test, a, b)| self.test(test, a, b));
            self.targets[to.0 as usize].jumps.push(self.asm.jump(condition));
        }
        self.reachable &= test.is_some();
    }

    /// Moves an operand out of a register that a local needs back at a label.
    fn rescued(&mut self, value: Value, label: Label, [int, float]: [Reg; 2]) -> Value {
        let needed = self.pinned.live_at(label) & !self.in_register;
        match value {
            Value::At(Place::Reg(reg)) if needed & reg.bit() != 0 => {
                let spare = if reg.is_float() { float } else { int };
                self.asm.load(spare, reg);
                Value::At(spare.into())
            }
            _ => value,
        }
    }

    /// Pays before it knows whether the jump is taken. The way straight on then owes that much
    /// less.
    fn jump_back(
        &mut self,
        site: usize,
        next: usize,
        cost: i32,
        test: Option<(Test, Value, Value)>,
    ) {
        if !self.is_metered {
            let condition = test.map(|(test, a, b)| self.test(test, a, b));
            return self.asm.jump_to(condition, next);
        }
        // More processors fuse a subtraction with a jump on "less" than on the sign.
        self.asm.subtract_constant(FUEL, self.unpaid + cost);
        self.unpaid = -cost;
        let Some((test, a, b)) = test else {
            self.asm.jump_to(Some(Cond::GreaterOrEqual), next);
            return self.detour_if(None, Detour::Pause(site));
        };
        let out_of_fuel = self.asm.jump(Cond::Less);
        let condition = self.test(test, a, b);
        self.asm.jump_to(Some(condition), next);
        self.detours
            .push((out_of_fuel, Detour::PauseIf { test, a, b, site, otherwise: self.asm.here() }));
    }

    /// A table holds the address of each target, and then the cost of each.
    pub(super) fn switch(&mut self, op: &Op, addend: i32, index: Value) {
        let bound = self.bound_of(op.sources[0]);
        let index = self.in_a_register(index, FIRST);
        self.asm.add_low_half(FIRST, index, addend);
        self.restore(self.pinned.live_across(self.index));
        self.leave_unpaid(-op.unpaid);
        let count = || self.procedure.body.code[op.instr as usize].targets().count() as i32;
        let table = self
            .tables
            .entry(op.instr)
            .or_insert_with(|| Table { users: Vec::new(), length: count() });
        let length = table.length;
        if addend != 0 || !bound.fits(length.ilog2()) {
            self.asm.compare_low_half(FIRST, length - 1);
            let beyond = self.asm.jump(Cond::Above);
            self.detours
                .push((beyond, Detour::Default { index: length - 1, back: self.asm.here() }));
        }
        table.users.push(self.asm.load_code_address(SECOND));
        if self.is_metered {
            self.asm.subtract(FUEL, indexed(SECOND, FIRST, 8, 8 * length));
            self.detour_if(Cond::Less, Detour::PauseInTable);
        }
        self.asm.jump_through(indexed(SECOND, FIRST, 8, 0));
        self.reachable = false;
    }

    /// Gives the tables and the addresses of [`Generated`](super::compiler::Generated).
    pub(super) fn place_tables(&mut self) -> (Pairs, Pairs) {
        let body = self.procedure.body;
        let mut tables = Vec::new();
        let mut addresses = Vec::new();
        for (xjp, table) in core::mem::take(&mut self.tables) {
            self.asm.align(8);
            tables.push((self.asm.here(), table.length as usize));
            for user in table.users {
                self.asm.aim_here(user);
            }
            let targets = || body.code[xjp as usize].targets();
            for label in targets() {
                let site = self.targets[label.0 as usize].site.expect("rule V6: it was placed");
                addresses.push((self.asm.here(), site.offset as usize));
                self.asm.data(0);
            }
            for label in targets() {
                let cost = body.costs.of_jump(xjp as usize, body.position_of(label));
                self.asm.data(i64::from(cost) as u64);
            }
        }
        (tables, addresses)
    }
}
