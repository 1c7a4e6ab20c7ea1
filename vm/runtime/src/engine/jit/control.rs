//! Labels, jumps, calls and returns, and the fuel that they cost.
//!
//! The fuel register may differ from the true balance by an amount that is known at each point. The
//! first jump to a label decides that amount there, so only the others need an instruction. At
//! checkpoints it is zero.

use super::access::Checked;
use super::assembler::{PLACEHOLDER, Patch, at, indexed};
use super::compiler::{Compiler, Detour};
use super::locals::{RegSet, Value};
use super::stubs::close_call;
use super::{FRAME, FUEL, context_at, field, slot};
use crate::engine::fast::code::{Procedure, Routine, Site};
use crate::engine::fast::context::{Context, Stop, TableEntry};
use crate::engine::fast::layout::{LINK, link};
use crate::engine::lower::{Callee, Edge, Kind, Op, Operand, Test};
use alloc::vec::Vec;
use core::mem::offset_of;
use svc_bytecode::{FUNCTION_POINTER_BASE, Instr, Label};
use svc_isa::x86_64::{Alu, Cond, Inst, RAX, RCX, RDX, Shift, Size, Transfer};

#[derive(Default)]
pub struct Target {
    is_loop_head: bool,
    is_in_table: bool,
    /// What the jumps so far agree on: the unpaid fuel, and the locals whose slots are current.
    expected: Option<(i32, RegSet)>,
    jumps: Vec<Patch>,
    /// Once it is placed.
    pub site: Option<Site>,
    back_entry: Option<BackEntry>,
}

/// The code before a loop's head that jumps backwards go through, which charges fuel and checks it.
#[derive(Clone, Copy)]
struct BackEntry {
    offset: usize,
    charge_word: Patch,
    /// The first jump back decides it.
    charge: Option<i32>,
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
        for op in &procedure.lowered.ops {
            if let Kind::Jump(Edge { to, .. }) | Kind::Branch(_, Edge { to, .. }) = op.kind {
                targets[to.0 as usize].is_loop_head |= body.position_of(to) < op.instr as usize;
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
}

impl Compiler<'_> {
    /// Changes the fuel register so that this much is unpaid. It leaves the flags alone.
    fn leave_unpaid(&mut self, unpaid: i32) {
        if self.unpaid != unpaid {
            self.asm.load_address(FUEL, at(FUEL, unpaid - self.unpaid));
            self.unpaid = unpaid;
        }
    }

    /// The site of a place where the host can set a frame going. A snapshot or a `longjmp` may give
    /// the locals any values there, so nothing that is known about them stays true.
    fn resumption_site(&mut self, op: &Op) -> Site {
        self.checked = Checked::default();
        self.site(op)
    }

    /// Makes the state what a label that lies ahead expects, after a jump of this cost.
    fn conform(&mut self, label: Label, cost: i32) {
        self.restore(self.pinned.live_at(label));
        let target = &mut self.targets[label.0 as usize];
        let first = if target.is_loop_head || target.is_in_table {
            (0, !self.pinned.written)
        } else {
            (self.unpaid + cost, !0)
        };
        let (unpaid, in_frame) = target.expected.unwrap_or(first);
        target.expected = Some((unpaid, in_frame & self.in_frame));
        self.leave_unpaid(unpaid - cost);
    }

    pub(super) fn label(&mut self, op: &Op, label: Label) {
        if self.reachable {
            self.conform(label, 0);
        }
        let target = &mut self.targets[label.0 as usize];
        let (unpaid, in_frame) = target.expected.unwrap_or((0, 0));
        let mut jumps = core::mem::take(&mut target.jumps);
        if target.is_loop_head {
            if self.reachable {
                jumps.push(self.asm.jump(None));
            }
            self.asm.align(16);
            let offset = self.asm.here();
            let charge_word = self.asm.patchable(Inst::AluImmediate {
                op: Alu::Sub,
                size: Size::Quad,
                dest: FUEL.into(),
                value: PLACEHOLDER,
            });
            // A head that no reachable jump goes back to keeps this charge.
            self.asm.set_word(charge_word, 0);
            target.back_entry = Some(BackEntry { offset, charge_word, charge: None });
            let out_of_fuel = self.asm.jump(Cond::Sign);
            self.detours.push((out_of_fuel, Detour::Pause(Some(self.asm.here()))));
        }
        for jump in jumps {
            self.asm.aim_here(jump);
        }
        (self.unpaid, self.in_register, self.in_frame) =
            (unpaid, self.pinned.live_at(label), in_frame);
        self.reachable = true;
        self.targets[label.0 as usize].site = Some(self.resumption_site(op));
    }

    pub(super) fn jump(&mut self, Edge { to, cost }: Edge, test: Option<(Test, Value, Value)>) {
        let mut back_entry = None;
        if let Some(entry) = &mut self.targets[to.0 as usize].back_entry {
            let charge = *entry.charge.get_or_insert(self.unpaid + cost);
            self.asm.set_word(entry.charge_word, charge);
            back_entry = Some(entry.offset);
            self.restore(self.pinned.live_at(to));
            self.leave_unpaid(charge - cost);
        } else {
            self.conform(to, cost);
        }
        let condition = test.map(|(test, a, b)| self.test(test, a, b));
        match back_entry {
            Some(offset) => self.asm.jump_to(condition, offset),
            None => self.targets[to.0 as usize].jumps.push(self.asm.jump(condition)),
        }
        self.reachable &= test.is_some();
    }

    /// A table holds the address of each target, and then the cost of each.
    pub(super) fn switch(&mut self, op: &Op, addend: i32, index: Value) {
        let index = self.in_a_register(index, RAX);
        self.asm.put(Inst::LoadAddress { size: Size::Long, dest: RAX, address: at(index, addend) });
        self.restore(self.pinned.live_after(op.instr));
        self.leave_unpaid(-op.unpaid);
        let count = || self.procedure.body.code[op.instr as usize].targets().count() as i32;
        let table = self
            .tables
            .entry(op.instr)
            .or_insert_with(|| Table { users: Vec::new(), length: count() });
        self.asm.load_constant(RCX, table.length as u64 - 1);
        self.asm.alu(Alu::Cmp, Size::Long, RAX, RCX);
        self.asm.move_if(Cond::Above, RAX, RCX);
        table.users.push(self.asm.load_code_address(RCX));
        self.asm.alu(Alu::Sub, Size::Quad, FUEL, indexed(RCX, RAX, 8, 8 * table.length));
        self.asm.load(RCX, indexed(RCX, RAX, 8, 0));
        self.detour_if(Cond::Sign, Detour::Pause(None));
        self.asm.indirect(Transfer::Jump, RCX);
        self.reachable = false;
    }

    /// Gives the place of each address in the tables, and the offset that it is to be of.
    pub(super) fn place_tables(&mut self) -> Vec<(usize, usize)> {
        let (body, mut addresses) = (self.procedure.body, Vec::new());
        for (xjp, table) in core::mem::take(&mut self.tables) {
            self.asm.align(8);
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
        addresses
    }

    pub(super) fn call(&mut self, op: &Op, callee: Callee, pointer: Value) {
        let stride = self.procedure.layout.shape.stride;
        let (frame_bytes, link_slot) = (8 * stride as i32, slot(stride + LINK as u32));
        self.save(self.pinned.live_after(op.instr));
        self.leave_unpaid(0);
        match callee {
            Callee::Direct(function) => {
                let routine = &self.procedure.routines[function as usize];
                self.asm.load_constant(RCX, link(routine.function, stride));
                self.asm.store(link_slot, RCX);
                self.asm.alu_immediate(Alu::Add, Size::Quad, FRAME, frame_bytes);
                if routine.function == self.procedure.number {
                    self.asm.call_to(self.entry);
                } else {
                    self.asm.load_constant(RAX, &raw const *routine as u64);
                    self.asm.indirect(Transfer::Call, at(RAX, Routine::ENTRY_OFFSET as i32));
                }
            }
            Callee::Indirect(signature) => self.call_indirect(signature, pointer),
            Callee::Setjmp | Callee::Longjmp => {
                let return_address = self.asm.load_code_address(RCX);
                self.stop(if matches!(callee, Callee::Setjmp) {
                    Stop::Setjmp
                } else {
                    Stop::Longjmp
                });
                self.asm.aim_here(return_address);
            }
        }
        let site = self.resumption_site(op);
        self.calls.push(site);
        self.asm.alu_immediate(Alu::Sub, Size::Quad, FRAME, frame_bytes);
        self.in_register = 0;
        if op.dest != Operand::None {
            self.copy(op, Value::At(RAX.into()));
        }
    }

    fn call_indirect(&mut self, signature: u32, pointer: Value) {
        let stride = self.procedure.layout.shape.stride;
        self.load(RAX, pointer);
        let asm = &mut self.asm;
        asm.load_constant(RCX, FUNCTION_POINTER_BASE.wrapping_neg());
        asm.alu(Alu::Add, Size::Quad, RCX, RAX);
        asm.alu(Alu::Cmp, Size::Quad, RCX, field!(table_length));
        let outside_table = asm.jump(Cond::AboveOrEqual);
        let count = Some(size_of::<TableEntry>().ilog2() as u8);
        asm.put(Inst::Shift { op: Shift::Shl, size: Size::Quad, dest: RCX.into(), count });
        asm.alu(Alu::Add, Size::Quad, RCX, field!(table));
        asm.load_constant(RDX, self.procedure.call_key(signature));
        asm.alu(Alu::Cmp, Size::Quad, RDX, at(RCX, offset_of!(TableEntry, signature_key) as i32));
        let other_signature = asm.jump(Cond::NotEqual);
        asm.load(RAX, at(RCX, offset_of!(TableEntry, routine) as i32));
        asm.alu_immediate(Alu::Add, Size::Quad, FRAME, 8 * stride as i32);
        // The link's two halves are the stride and the callee's number.
        let (size, link) = (Size::Long, 8 * LINK as i32);
        let function = at(RAX, offset_of!(Routine, function) as i32);
        asm.put(Inst::Load { size, dest: RCX, source: function.into() });
        asm.put(Inst::StoreImmediate {
            size,
            dest: at(FRAME, link).into(),
            value: 8 * stride as i32,
        });
        asm.put(Inst::Store { size, dest: at(FRAME, link + 4).into(), source: RCX });
        asm.indirect(Transfer::Call, at(RAX, Routine::ENTRY_OFFSET as i32));
        let detour = |patch| (patch, Detour::IndirectCall(signature, asm.here()));
        self.detours.extend([outside_table, other_signature].map(detour));
    }

    /// The pointer is still in RAX.
    pub(super) fn leave_indirect_call(&mut self, signature: u32) {
        let dest = context_at(offset_of!(Context, details) + 8).into();
        self.asm.put(Inst::StoreImmediate { size: Size::Quad, dest, value: signature as i32 });
    }

    pub(super) fn return_value(&mut self, result: Option<Value>) {
        if let Some(value) = result {
            self.load(RAX, value);
        }
        self.leave_unpaid(0);
        close_call(&mut self.asm);
        self.reachable = false;
    }
}
