//! The upper 16 vector registers, which only the instructions of AVX-512 can name.
//!
//! Any other instruction with vector operands is said to destroy them all before it reads, so the
//! allocator needs no class for them.

use svc_codegen::{Class, Constraint, MachineFunction, MachineOperand, Role};
use svc_isa::x86_64::Inst;

use super::X86_64;
use super::registers::{NUMBERING, UPPER_FLOATS, WIDE_FILE};
use crate::instruction::Kind;
use crate::select::Selected;

/// An instruction that cannot name the registers costs moves, so those that can must outnumber such
/// instructions by this factor.
const MAJORITY: usize = 4;

/// Lets a function use the registers, if that is likely to pay.
pub(super) fn offer(
    machine: &mut MachineFunction<X86_64>,
    instructions: &mut [Selected<X86_64>],
    operands: &mut [MachineOperand],
) {
    let is_vector = |operand: &MachineOperand| machine.class(operand.value) == Class::Float;
    let mut able = 0;
    let mut unable = Vec::new();
    for selected in instructions {
        match &selected.instruction.kind {
            Kind::One(Inst::Simd(simd)) if simd.is_evex() => able += 1,
            Kind::Asm(_) => unable.push(selected),
            _ if operands[selected.operands.clone()].iter().any(is_vector) => unable.push(selected),
            _ => {}
        }
    }
    if able <= MAJORITY * unable.len() {
        return;
    }
    let upper = NUMBERING.set(UPPER_FLOATS);
    for selected in unable {
        selected.effects.clobbers |= upper;
        for operand in &mut operands[selected.operands.clone()] {
            let is_fixed = matches!(operand.constraint, Constraint::Fixed(_));
            if operand.role == Role::Use && !is_fixed && is_vector(operand) {
                operand.role = Role::LateUse;
            }
        }
    }
    machine.registers = WIDE_FILE;
}
