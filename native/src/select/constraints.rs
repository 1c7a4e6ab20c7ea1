//! Works out what the allocator has to know of an instruction, from how `svc-isa` says that it uses
//! its registers.
//!
//! Several machine instructions may make up one of the allocator's. A value that is still read
//! after some register has been written must not share that register, so its use is marked late.

use std::marker::PhantomData;

use smallvec::SmallVec;
use svc_codegen::{Constraint, Effects, MachineOperand, Role};
use svc_ir::{Slot, Temp};
use svc_isa::{Access, Operands, Place, Reg};

use crate::instruction::{Listed, Virtual};
use crate::target::Machine;

pub(crate) struct Constraints<I> {
    pub(super) operands: SmallVec<[MachineOperand; 4]>,
    pub(super) slots: SmallVec<[Slot; 2]>,
    pub effects: Effects,
    has_written: bool,
    target: PhantomData<I>,
}

impl<I: Machine> Constraints<I> {
    pub fn new() -> Self {
        Constraints {
            operands: SmallVec::new(),
            slots: SmallVec::new(),
            effects: Effects::NONE,
            has_written: false,
            target: PhantomData,
        }
    }

    pub fn inst(&mut self, inst: I::Inst<Virtual>) -> I::Inst<Listed> {
        I::map(inst, self)
    }

    pub fn all(&mut self, insts: &[I::Inst<Virtual>]) -> Box<[I::Inst<Listed>]> {
        insts.iter().map(|&inst| self.inst(inst)).collect()
    }

    /// Lists a result that is not written yet. An instruction with ties has to begin with this.
    pub fn result(&mut self, dest: Temp) -> Listed {
        self.push(MachineOperand::write(dest, Constraint::Reg))
    }

    /// Lists a result that shares no register with what the instruction reads.
    pub fn early_result(&mut self, dest: Temp) -> Listed {
        self.push(MachineOperand::write(dest, Constraint::Reg).lasting())
    }

    /// Says that the result may have been written from here on.
    pub fn begin_writing(&mut self) {
        self.has_written = true;
    }

    /// Says that a value had best be in the result's register, which saves a copy.
    pub fn tie(&mut self, place: Place<Listed>) {
        if let Place::Reg(Listed::Operand(position)) = place {
            self.operands[position as usize].tied = true;
        }
    }

    /// Lists a value that the result starts as a copy of.
    pub fn tied(&mut self, value: Virtual) -> Place<Listed> {
        let place = self.anywhere(value);
        self.tie(place);
        place
    }

    /// Lists a value that the result starts as a copy of, and that has to be in a register.
    pub fn tied_register(&mut self, value: Virtual) -> Listed {
        let reg = self.read(value);
        self.tie(reg.into());
        reg
    }

    /// Lists a value that has to be in a certain register when the instruction begins.
    pub fn fixed_input(&mut self, value: Virtual, reg: Reg) -> Listed {
        let (Virtual::Value(value) | Virtual::Constant(value)) = value else {
            unreachable!("only a value can be put in a register")
        };
        self.push(MachineOperand::read(value, Constraint::Fixed(I::NUMBERING.allocated(reg))))
    }

    /// Lists a result that the instruction leaves in a certain register.
    pub fn fixed_output(&mut self, dest: Temp, reg: Reg) -> Listed {
        self.push(MachineOperand::write(dest, Constraint::Fixed(I::NUMBERING.allocated(reg))))
    }

    fn push(&mut self, operand: MachineOperand) -> Listed {
        self.operands.push(operand);
        Listed::Operand(self.operands.len() as u32 - 1)
    }

    /// All the plain mentions of one value share an operand, with the strictest of their demands.
    fn position_of(&self, value: Temp) -> Option<usize> {
        self.operands.iter().position(|operand| {
            operand.value == value
                && !operand.tied
                && !matches!(operand.constraint, Constraint::Fixed(_))
        })
    }

    fn use_value(&mut self, value: Temp, constraint: Constraint) -> Listed {
        let position = self.position_of(value).unwrap_or_else(|| {
            self.operands.push(MachineOperand::read(value, constraint));
            self.operands.len() - 1
        });
        let operand = &mut self.operands[position];
        if constraint == Constraint::Reg {
            operand.constraint = constraint;
        }
        if self.has_written && operand.role == Role::Use {
            operand.role = Role::LateUse;
        }
        Listed::Operand(position as u32)
    }

    fn define_value(&mut self, value: Temp) -> Listed {
        self.has_written = true;
        match self.position_of(value) {
            Some(position) => {
                // An idiom such as `xor r,r` seems to read the result, and does not.
                if !self.operands[position].role.is_def() {
                    self.operands[position] = MachineOperand::write(value, Constraint::Reg);
                }
                Listed::Operand(position as u32)
            }
            None => self.result(value),
        }
    }
}

impl<I: Machine> Operands<Virtual> for Constraints<I> {
    type Reg = Listed;

    fn register(&mut self, reg: Virtual, access: Access) -> Listed {
        match reg {
            Virtual::Value(value) if access != Access::Read => self.define_value(value),
            Virtual::Value(value) | Virtual::Constant(value) => {
                self.use_value(value, Constraint::Reg)
            }
            Virtual::Real(reg) => {
                self.implicit(reg, access);
                Listed::Real(reg)
            }
            Virtual::Slot(slot) => {
                self.slots.push(slot);
                Listed::Slot(slot)
            }
            Virtual::Pooled(number) => Listed::Pooled(number),
        }
    }

    fn anywhere(&mut self, reg: Virtual) -> Place<Listed> {
        Place::Reg(match reg {
            Virtual::Value(value) => self.use_value(value, Constraint::Any),
            _ => self.read(reg),
        })
    }

    fn implicit(&mut self, reg: Reg, access: Access) {
        let reg = I::NUMBERING.allocated(reg);
        if !(I::CALLER_SAVED | I::CALLEE_SAVED).contains(reg) {
            return;
        }
        if access != Access::Read {
            self.effects.clobbers |= reg;
            self.has_written = true;
        } else if self.has_written && !self.effects.clobbers.contains(reg) {
            for operand in &mut self.operands {
                if operand.constraint == Constraint::Fixed(reg) && operand.role == Role::Use {
                    operand.role = Role::LateUse;
                }
            }
        }
    }
}
