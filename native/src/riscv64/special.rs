//! The instructions that depend on where their operands ended up, or on which block comes next.

use svc_codegen::Label;
use svc_ir::Cond;
use svc_isa::riscv64::{self as isa, Binary, Immediate, Inst, Load, Locate, ZERO};
use svc_isa::{Memory, Operands, Reg};

use super::registers::REACH;
use super::{Placement, Riscv64, Writer};
use crate::instruction::Listed;
use crate::target::Emit;

/// The first operand of each is its result, if it has one.
#[derive(PartialEq)]
pub(crate) enum Special {
    Branch(Comparison<Listed>),
    Select {
        comparison: Comparison<Listed>,
        then: Listed,
        otherwise: Listed,
    },
    /// The result is a scratch register.
    Table {
        index: Listed,
        last: Option<u32>,
        entries: Vec<u32>,
    },
    /// The result is the address of a place in the frame.
    FrameAddress(Memory<Listed>),
    Retry(Box<Retry>),
}

/// A test on two integer registers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Comparison<R> {
    pub cond: Cond,
    pub left: R,
    pub right: R,
}

/// An atomic update, which is tried again until its conditional store leaves zero in `t6`.
#[derive(PartialEq)]
pub(crate) struct Retry {
    pub load: Box<[Inst<Listed>]>,
    /// If this holds after the load, nothing is stored.
    pub give_up: Option<Comparison<Listed>>,
    pub store: Box<[Inst<Listed>]>,
}

impl<R> Comparison<R> {
    pub fn map<O: Operands<R>>(self, to: &mut O) -> Comparison<O::Reg> {
        Comparison { cond: self.cond, left: to.read(self.left), right: to.read(self.right) }
    }

    fn negated(self) -> Self {
        Comparison { cond: self.cond.negated(), ..self }
    }

    fn branch(self, label: u32) -> Inst<R> {
        let Comparison { left, right, .. } = self;
        let (cond, left, right) = match self.cond {
            Cond::Eq => (isa::Cond::Equal, left, right),
            Cond::Ne => (isa::Cond::NotEqual, left, right),
            Cond::Lt => (isa::Cond::Less, left, right),
            Cond::Gt => (isa::Cond::Less, right, left),
            Cond::Ge => (isa::Cond::GreaterOrEqual, left, right),
            Cond::Le => (isa::Cond::GreaterOrEqual, right, left),
            Cond::ULt => (isa::Cond::LessUnsigned, left, right),
            Cond::UGt => (isa::Cond::LessUnsigned, right, left),
            Cond::UGe => (isa::Cond::GreaterOrEqualUnsigned, left, right),
            Cond::ULe => (isa::Cond::GreaterOrEqualUnsigned, right, left),
        };
        Inst::Branch { cond, left, right, label }
    }
}

/// A jump reaches 1 MiB, and a branch is stretched no further. No step is longer than 64 bytes.
const STEPS_WITHIN_REACH: usize = (1 << 20) / 64;

impl Writer<'_> {
    pub(super) fn special(&mut self, special: &Special, at: &mut Placement, successors: &[Label]) {
        match *special {
            Special::Branch(comparison) => {
                let (comparison, taken, other) = (comparison.map(at), successors[0], successors[1]);
                if self.prefers_reversed(taken, other) {
                    self.branch(comparison.negated(), other);
                    self.go_to(taken);
                } else {
                    self.branch(comparison, taken);
                    self.go_to(other);
                }
            }
            Special::Select { comparison, then, otherwise } => {
                self.select(
                    comparison.map(at),
                    at.write(Listed::RESULT),
                    at.read(then),
                    at.read(otherwise),
                );
            }
            Special::Table { index, last, ref entries } => {
                let (index, scratch) = (at.read(index), at.write(Listed::RESULT));
                if let Some(last) = last {
                    self.number(REACH, last.into());
                    let is_past = Comparison { cond: Cond::UGt, left: index, right: REACH };
                    self.branch(is_past, successors[0]);
                }
                let symbol = self.jump_table(entries, successors);
                for inst in [
                    Inst::Locate { op: Locate::Near, dest: scratch, symbol, offset: 0 },
                    Inst::Immediate {
                        op: Immediate::ShiftLeft,
                        dest: REACH,
                        source: index,
                        value: 3,
                    },
                    Inst::Binary { op: Binary::Add, dest: scratch, left: scratch, right: REACH },
                    Inst::Load { op: Load::I64, dest: scratch, memory: Memory::at(scratch, 0) },
                    Inst::Indirect { target: scratch, is_call: false },
                ] {
                    self.put(inst);
                }
            }
            Special::FrameAddress(memory) => {
                let svc_isa::Base::Reg(slot) = memory.base else { unreachable!("it is in a slot") };
                let (base, offset) = at.base(slot, memory.offset);
                let (base, offset) = self.reach(base, offset);
                self.add_small(at.write(Listed::RESULT), base, offset);
            }
            Special::Retry(ref retry) => self.retry(retry, at),
        }
    }

    /// Whether a plain jump reaches all of the function.
    pub(super) fn is_within_reach(&self) -> bool {
        self.step_count <= STEPS_WITHIN_REACH
    }

    fn branch(&mut self, comparison: Comparison<Reg>, successor: Label) {
        let label = self.target(successor);
        if self.is_within_reach() {
            self.put(comparison.branch(label));
        } else {
            self.unless(comparison.negated(), |writer| Riscv64::write_jump(writer, label));
        }
    }

    /// Writes instructions that are skipped if the test holds.
    fn unless(&mut self, comparison: Comparison<Reg>, write: impl FnOnce(&mut Self)) {
        let after = self.new_label();
        self.put(comparison.branch(after));
        write(self);
        self.define(after);
    }

    fn select(&mut self, comparison: Comparison<Reg>, dest: Reg, then: Reg, otherwise: Reg) {
        if dest == otherwise {
            return self.unless(comparison.negated(), |writer| writer.copy(then, dest));
        }
        let is_compared = dest != then && (dest == comparison.left || dest == comparison.right);
        let chosen = if is_compared { REACH } else { dest };
        self.copy(then, chosen);
        self.unless(comparison, |writer| writer.copy(otherwise, chosen));
        self.copy(chosen, dest);
    }

    fn retry(&mut self, retry: &Retry, at: &mut Placement) {
        let (again, done) = (self.new_label(), self.new_label());
        self.define(again);
        for &inst in &retry.load {
            self.put(at.inst(inst));
        }
        if let Some(give_up) = retry.give_up {
            self.put(give_up.map(at).branch(done));
        }
        for &inst in &retry.store {
            self.put(at.inst(inst));
        }
        self.put(Comparison { cond: Cond::Ne, left: REACH, right: ZERO }.branch(again));
        self.define(done);
    }
}
