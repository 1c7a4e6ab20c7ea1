//! The instructions that depend on where their operands ended up, or on which block comes next.

use svc_codegen::Label;
use svc_ir::Width;
use svc_isa::x86_64::{Alu, Cond, Inst, Packed, Plain, Shift, Size, Transfer, Unary};
use svc_isa::{Access, Base, Memory, Operands, Place, Reg};

use super::conditions::Comparison;
use super::forms::{Source, clear, keep_low_byte, mov, precision, size};
use super::vectors::vector_move;
use super::{Placement, Writer};
use crate::instruction::Listed;

/// The first operand of each is its result, if it has one.
#[derive(PartialEq)]
pub(crate) enum Special {
    /// The result starts as `initial`, which has this width, and then `inst` changes it.
    TwoAddress {
        width: Width,
        initial: Source<Listed>,
        inst: Inst<Listed>,
    },
    Branch(Comparison<Listed>),
    /// The result is 1 or 0.
    Set(Comparison<Listed>),
    Select(Box<Choice>),
    WithCarry(Box<Carrying>),
    /// The result is a scratch register.
    Table {
        index: Listed,
        last: Option<u32>,
        entries: Vec<u32>,
    },
    /// The instructions after the first are repeated until they leave the flags at "equal".
    Retry(Box<[Inst<Listed>]>),
}

#[derive(PartialEq)]
pub(crate) struct Choice {
    pub comparison: Comparison<Listed>,
    pub width: Width,
    pub then: Place<Listed>,
    pub otherwise: Place<Listed>,
}

/// The result starts as `initial`, and `inst` changes it with the carry of the comparison.
#[derive(PartialEq)]
pub(crate) struct Carrying {
    pub comparison: Comparison<Listed>,
    pub width: Width,
    pub initial: Place<Listed>,
    pub inst: Inst<Listed>,
}

impl Writer<'_> {
    pub(super) fn special(&mut self, special: &Special, at: &mut Placement, successors: &[Label]) {
        match *special {
            Special::TwoAddress { width, initial, inst } => {
                let initial = match initial {
                    Source::Place(place) => Source::Place(at.place(place, Access::Read)),
                    Source::Immediate(value) => Source::Immediate(value),
                };
                self.two_address(width, at.write(Listed::RESULT), initial, at.inst(inst));
            }
            Special::Branch(comparison) => {
                self.branch(comparison.map(at), successors[0], successors[1]);
            }
            Special::Set(comparison) => self.set(comparison.map(at), at.write(Listed::RESULT)),
            Special::Select(ref choice) => {
                let values = [choice.then, choice.otherwise].map(|it| at.place(it, Access::Read));
                self.select(
                    choice.comparison.map(at),
                    choice.width,
                    at.write(Listed::RESULT),
                    values,
                );
            }
            Special::WithCarry(ref carrying) => {
                let initial = Source::Place(at.place(carrying.initial, Access::Read));
                let (comparison, inst) = (carrying.comparison.map(at), at.inst(carrying.inst));
                self.put(comparison.inst);
                self.two_address(carrying.width, at.write(Listed::RESULT), initial, inst);
            }
            Special::Table { index, last, ref entries } => {
                let (index, table) = (at.read(index), at.write(Listed::RESULT));
                if let Some(last) = last {
                    let (dest, value) = (index.into(), last as i32);
                    self.put(Inst::AluImmediate { op: Alu::Cmp, size: Size::Quad, dest, value });
                    self.jump_if(Cond::Above, successors[0]);
                }
                let address = Memory::of(self.jump_table(entries, successors), 0);
                let entry = Memory { index: Some((index, 8)), ..Memory::at(table, 0) };
                self.put(Inst::LoadAddress { size: Size::Quad, dest: table, address });
                if self.unit.options.choices.marks_branch_targets {
                    self.put(Inst::Plain(Plain::Untracked));
                }
                self.put(Inst::Indirect { op: Transfer::Jump, target: entry.into() });
            }
            Special::Retry(ref insts) => {
                let label = self.new_label();
                self.put(at.inst(insts[0]));
                self.define(label);
                for &inst in &insts[1..] {
                    self.put(at.inst(inst));
                }
                self.put(Inst::Jump { cond: Some(Cond::NotEqual), label });
            }
        }
    }

    fn jump_if(&mut self, cond: Cond, successor: Label) {
        let label = self.target(successor);
        self.put(Inst::Jump { cond: Some(cond), label });
    }

    /// Copies `initial` to `dest` if it is not there yet. Leaves the flags alone.
    fn start_from(&mut self, width: Width, dest: Reg, initial: Source<Reg>) {
        match initial {
            Source::Place(Place::Reg(source)) if source == dest => {}
            Source::Place(source) if width.ty().is_vector() => {
                self.put(vector_move(width.bytes(), dest.into(), source));
            }
            Source::Place(Place::Reg(source)) if width.is_float() => {
                self.put(Inst::Packed { op: Packed::Move, dest, source });
            }
            Source::Place(source) if width.is_float() => {
                self.put(Inst::FloatLoad { precision: precision(width), dest, source });
            }
            _ => self.put(mov(size(width), dest.into(), initial)),
        }
    }

    fn two_address(&mut self, width: Width, dest: Reg, mut initial: Source<Reg>, mut inst: Inst) {
        if let (Source::Place(left), Some(right)) = (&mut initial, inst.commutative_source())
            && *left != Place::Reg(dest)
            && right.depends_on(dest)
        {
            std::mem::swap(left, right);
        }
        if let Source::Place(Place::Reg(left)) = initial
            && left != dest
            && let Some(address) = as_address(left, inst)
        {
            return self.put(Inst::LoadAddress { size: size(width), dest, address });
        }
        self.start_from(width, dest, initial);
        self.put(inst);
    }

    fn compare(&mut self, comparison: Comparison<Reg>) {
        match comparison.inst {
            Inst::AluImmediate { op: Alu::Cmp, size, dest: Place::Reg(reg), value: 0 } => {
                let is_equality = matches!(comparison.cond, Cond::Equal | Cond::NotEqual);
                if !(is_equality && self.has_just_computed(reg, size)) {
                    self.put(Inst::Test { size, left: reg.into(), right: reg });
                }
            }
            inst => self.put(inst),
        }
    }

    /// Whether the last instruction has set the zero flag by this register.
    fn has_just_computed(&self, reg: Reg, wanted: Size) -> bool {
        match self.last_inst() {
            Some(
                &Inst::Alu { op, size, dest, .. }
                | &Inst::AluImmediate { op, size, dest: Place::Reg(dest), .. },
            ) => op != Alu::Cmp && (dest, size) == (reg, wanted),
            Some(&Inst::Unary { op: Unary::Inc | Unary::Dec, size, dest: Place::Reg(dest) }) => {
                (dest, size) == (reg, wanted)
            }
            _ => false,
        }
    }

    fn branch(&mut self, comparison: Comparison<Reg>, taken: Label, other: Label) {
        self.compare(comparison);
        match comparison.cond {
            Cond::Equal if comparison.is_float => self.jump_if(Cond::Parity, other),
            Cond::NotEqual if comparison.is_float => self.jump_if(Cond::Parity, taken),
            _ => {}
        }
        if self.prefers_reversed(taken, other) {
            self.jump_if(!comparison.cond, other);
            self.go_to(taken);
        } else {
            self.jump_if(comparison.cond, taken);
            self.go_to(other);
        }
    }

    fn set(&mut self, comparison: Comparison<Reg>, dest: Reg) {
        let mut mentions = Mentions { reg: dest, is_found: false };
        comparison.inst.map(&mut mentions);
        // Clearing the register first is quicker, but the comparison may still need it.
        if !mentions.is_found {
            self.put(clear(dest));
        }
        self.compare(comparison);
        self.put(Inst::SetIf { cond: comparison.cond, dest });
        if mentions.is_found {
            self.put(keep_low_byte(dest));
        }
    }

    fn select(&mut self, comparison: Comparison<Reg>, width: Width, dest: Reg, values: [Place; 2]) {
        let [mut then, mut otherwise] = values;
        let mut cond = comparison.cond;
        self.compare(comparison);
        if then == Place::Reg(dest) {
            std::mem::swap(&mut then, &mut otherwise);
            cond = !cond;
        }
        self.start_from(width, dest, Source::Place(otherwise));
        if width.is_float() {
            let label = self.new_label();
            self.put(Inst::Jump { cond: Some(!cond), label });
            self.start_from(width, dest, Source::Place(then));
            self.define(label);
        } else {
            self.put(Inst::MoveIf { cond, size: size(width), dest, source: then });
        }
    }
}

/// Looks for a register among an instruction's operands.
struct Mentions {
    reg: Reg,
    is_found: bool,
}

impl Operands<Reg> for Mentions {
    type Reg = Reg;

    fn register(&mut self, reg: Reg, _: Access) -> Reg {
        self.is_found |= reg == self.reg;
        reg
    }
}

/// The address that equals what `inst` would make of `left`, if there is one.
fn as_address(left: Reg, inst: Inst) -> Option<Memory> {
    let (base, index, offset) = match inst {
        Inst::AluImmediate { op: Alu::Add, value, .. } => (Base::Reg(left), None, value),
        Inst::Alu { op: Alu::Add, source: Place::Reg(right), .. } => {
            (Base::Reg(left), Some((right, 1)), 0)
        }
        Inst::Shift { op: Shift::Shl, count: Some(1), .. } => (Base::Reg(left), Some((left, 1)), 0),
        Inst::Shift { op: Shift::Shl, count: Some(count @ (2 | 3)), .. } => {
            (Base::None, Some((left, 1 << count)), 0)
        }
        _ => return None,
    };
    Some(Memory { base, index, offset })
}
