//! Further vector registers, which only some instructions can name.
//!
//! Any other instruction with such operands is said to destroy them all before it reads, so the
//! allocator needs no class for them.

use svc_codegen::{Class, Constraint, MachineOperand, RegSet, RegisterFile, Role};

use super::Selector;
use crate::instruction::{Kind, Listed};
use crate::target::Isa;

/// The others cost moves, so those that can name the registers must be so many times as many.
const MAJORITY: usize = 4;

impl<I: Isa> Selector<'_, I> {
    /// Has the function use `file`, which has the `further` registers too, if that is likely to pay.
    pub fn offer_registers(
        &mut self,
        file: RegisterFile,
        further: RegSet,
        can_name: fn(&I::Inst<Listed>) -> bool,
    ) {
        let is_vector =
            |operand: &MachineOperand| self.machine.class(operand.value) == Class::Float;
        let (mut able, mut unable) = (0, Vec::new());
        for selected in &mut self.selected {
            match &selected.instruction.kind {
                Kind::One(inst) if can_name(inst) => able += 1,
                Kind::Asm(_) => unable.push(selected),
                _ if self.operands[selected.operands.clone()].iter().any(is_vector) => {
                    unable.push(selected);
                }
                _ => {}
            }
        }
        if able <= MAJORITY * unable.len() {
            return;
        }
        for selected in unable {
            selected.effects.clobbers |= further;
            for operand in &mut self.operands[selected.operands.clone()] {
                let is_fixed = matches!(operand.constraint, Constraint::Fixed(_));
                if operand.role == Role::Use
                    && !is_fixed
                    && self.machine.class(operand.value) == Class::Float
                {
                    operand.role = Role::LateUse;
                }
            }
        }
        self.machine.registers = file;
    }
}
