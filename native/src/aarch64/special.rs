//! The instructions that depend on where their operands ended up, or on which block comes next.

use svc_codegen::Label;
use svc_isa::aarch64::{Access, Address, Alu, Cond, Extend, Inst, Locate, Simd, Size, When, ZERO};
use svc_isa::{Base, Memory, Operands, Reg};

use super::registers::{FLOAT_SCRATCH, INT_SCRATCH, REACH};
use super::{Placement, Writer};
use crate::instruction::Listed;

/// The first operand of each is its result, if it has one.
#[derive(PartialEq)]
pub(crate) enum Special {
    Branch {
        comparison: Option<Inst<Listed>>,
        when: When<Listed>,
    },
    Table {
        index: Listed,
        last: Option<u32>,
        entries: Vec<u32>,
    },
    /// The result is the address of a place in the frame.
    FrameAddress(Memory<Listed>),
    Retry(Box<Retry>),
    /// The result is a vector with one lane changed, by an instruction that works in place.
    Insert {
        op: Simd,
        lane: u8,
        number: u8,
        vector: Listed,
        scalar: Listed,
    },
    /// Each bit of the result comes from `then` if it is set in the mask.
    Blend {
        mask: Listed,
        then: Listed,
        otherwise: Listed,
    },
}

/// An atomic update, which is tried again until its exclusive store succeeds.
#[derive(PartialEq)]
pub(crate) struct Retry {
    pub load: Box<[Inst<Listed>]>,
    /// Whether nothing is stored if the load ends in a comparison that finds a difference.
    pub may_give_up: bool,
    pub store: Box<[Inst<Listed>]>,
    pub after: Option<Inst<Listed>>,
}

impl Writer<'_> {
    pub(super) fn special(&mut self, special: &Special, at: &mut Placement, successors: &[Label]) {
        match *special {
            Special::Branch { comparison, when } => {
                if let Some(comparison) = comparison {
                    self.put(at.inst(comparison));
                }
                let (mut when, mut taken, mut other) = (when.map(at), successors[0], successors[1]);
                if self.prefers_reversed(taken, other) {
                    (when, taken, other) = (when.negated(), other, taken);
                }
                self.branch(when, taken);
                self.go_to(other);
            }
            Special::Table { index, last, ref entries } => {
                self.table(at.read(index), last, entries, successors);
            }
            Special::FrameAddress(memory) => {
                let Base::Reg(slot) = memory.base else { unreachable!("it is in a slot") };
                let (base, offset) = at.base(slot, memory.offset);
                self.add(at.write(Listed::RESULT), base, offset.into());
            }
            Special::Retry(ref retry) => self.retry(retry, at),
            Special::Insert { op, lane, number, vector, scalar } => {
                let (dest, vector, mut scalar) =
                    (at.write(Listed::RESULT), at.read(vector), at.read(scalar));
                if scalar == dest && vector != dest {
                    self.copy_vector(scalar, FLOAT_SCRATCH);
                    scalar = FLOAT_SCRATCH;
                }
                self.copy_vector(vector, dest);
                self.put(Inst::simd_unary(op, lane, dest, scalar, number));
            }
            Special::Blend { mask, then, otherwise } => {
                self.blend(
                    at.write(Listed::RESULT),
                    at.read(mask),
                    at.read(then),
                    at.read(otherwise),
                );
            }
        }
    }

    fn branch(&mut self, when: When, successor: Label) {
        let label = self.target(successor);
        self.put(Inst::Jump { when, label });
    }

    fn table(&mut self, index: Reg, last: Option<u32>, entries: &[u32], successors: &[Label]) {
        if let Some(last) = last {
            let comparison = Inst::compare(Size::Double, index, last.into()).unwrap_or_else(|| {
                self.number(REACH, last.into());
                Inst::alu(Alu::SubWithFlags, Size::Double, ZERO, index, REACH)
            });
            self.put(comparison);
            self.branch(When::Flags(Cond::Above), successors[0]);
        }
        let symbol = self.jump_table(entries, successors);
        let address =
            Address::Indexed { base: REACH, index, extend: Extend::None, is_scaled: true };
        self.put(Inst::Locate { op: Locate::Near, dest: REACH, symbol, offset: 0 });
        self.put(Inst::Access { op: Access::Load64, reg: REACH, address });
        self.put(Inst::Indirect { target: REACH, is_call: false });
    }

    fn retry(&mut self, retry: &Retry, at: &mut Placement) {
        let (again, done) = (self.new_label(), self.new_label());
        self.define(again);
        for &inst in &retry.load {
            self.put(at.inst(inst));
        }
        if retry.may_give_up {
            self.put(Inst::Jump { when: When::Flags(Cond::NotEqual), label: done });
        }
        for &inst in &retry.store {
            self.put(at.inst(inst));
        }
        self.put(Inst::Jump {
            when: When::Zero { is_zero: false, size: Size::Word, reg: INT_SCRATCH },
            label: again,
        });
        self.define(done);
        if let Some(inst) = retry.after {
            self.put(at.inst(inst));
        }
    }

    /// There is an instruction for each operand that the result may replace.
    fn blend(&mut self, dest: Reg, mask: Reg, then: Reg, otherwise: Reg) {
        let (op, left, right) = if dest == otherwise {
            (Simd::BlendIfSet, then, mask)
        } else if dest == then {
            (Simd::BlendIfClear, otherwise, mask)
        } else {
            self.copy_vector(mask, dest);
            (Simd::BlendByResult, then, otherwise)
        };
        self.put(Inst::Simd { op, lane: 1, dest, left, right, number: 0 });
    }
}
