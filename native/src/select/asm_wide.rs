//! The operands of an `asm` statement that no value can hold: whole vectors, and those on the x87
//! stack. Each passes through a slot, which is loaded just before the template or stored just after.

use svc_ir::{Asm, AsmOperand, Intrinsic, Op, Operand, Slot, Ty, UnOp, Width, matched_output};
use svc_isa::Reg;

use super::asm::{Home, Statement, demanded_home, is_output, is_read};
use super::{Constraints, STACK_ALIGNMENT, Selector};
use crate::instruction::{Wide, WideTransfers};
use crate::target::Isa;

const WIDE_BYTES: u64 = 16;
const STACK_DEPTH: u8 = 8;

#[derive(Default)]
pub(super) struct WideOperands {
    vectors: WideTransfers,
    /// The operands on the stack, each with its depth.
    stack_inputs: Vec<(u8, Wide)>,
    stack_outputs: Vec<(u8, Wide)>,
    /// The depths of the inputs that share their place with an output.
    replaced: Vec<u8>,
    /// The depth for the next input that may be anywhere on the stack.
    free_depth: u8,
    results: Vec<WideResult>,
}

/// An output that is left in a slot.
pub(super) struct WideResult {
    slot: Slot,
    operand: AsmOperand,
}

impl WideOperands {
    pub fn new<I: Isa>(asm: &Asm) -> WideOperands {
        let mut free_depth = 0;
        for operand in asm.operands.iter().filter(|operand| is_read(operand)) {
            let matched = matched_output(&operand.constraint).and_then(|at| asm.operands.get(at));
            if let Some(Home::Stack { depth, .. }) = demanded_home::<I>(matched.unwrap_or(operand))
            {
                free_depth = free_depth.max(depth + 1);
            }
        }
        WideOperands { free_depth, ..WideOperands::default() }
    }

    pub fn next_depth(&mut self) -> u8 {
        let depth = self.free_depth;
        self.free_depth = depth.saturating_add(1).min(STACK_DEPTH);
        depth
    }
}

impl<I: Isa> Selector<'_, I> {
    fn wide_slot(&mut self, reg: Reg) -> Wide {
        Wide { reg, slot: self.frame.new_slot(WIDE_BYTES, STACK_ALIGNMENT), offset: 0 }
    }

    pub(super) fn in_vector_register(
        &mut self,
        operand: &AsmOperand,
        reg: Reg,
        statement: &mut Statement<I>,
    ) {
        let wide = self.wide_slot(reg);
        statement.constraints.effects.clobbers |= I::NUMBERING.allocated(reg);
        if is_read(operand) {
            self.fill_wide_slot(wide.slot, operand, false);
            statement.wide.vectors.loaded_before.push(wide);
        }
        if is_output(operand) {
            statement.wide.vectors.stored_after.push(wide);
            statement.wide.results.push(WideResult { slot: wide.slot, operand: operand.clone() });
        }
    }

    pub(super) fn on_register_stack(
        &mut self,
        operand: &AsmOperand,
        top: Reg,
        depth: u8,
        statement: &mut Statement<I>,
    ) {
        let wide = self.wide_slot(top);
        if is_read(operand) {
            self.fill_wide_slot(wide.slot, operand, true);
            statement.wide.stack_inputs.push((depth, wide));
            if is_output(operand) || matched_output(&operand.constraint).is_some() {
                statement.wide.replaced.push(depth);
            }
        }
        if is_output(operand) {
            statement.wide.stack_outputs.push((depth, wide));
            statement.wide.results.push(WideResult { slot: wide.slot, operand: operand.clone() });
        }
    }

    /// The stack holds only `long double`, so a narrower number is converted for it.
    fn fill_wide_slot(&mut self, slot: Slot, operand: &AsmOperand, is_for_stack: bool) {
        if operand.is_wide {
            return self.copy_memory(slot.into(), operand.value, WIDE_BYTES);
        }
        let mut value = operand.value;
        if operand.indirect {
            value = self.load(operand.width.ty(), value, 0, operand.width);
        }
        if !is_for_stack || !operand.width.is_float() {
            return self.store(slot.into(), 0, operand.width, value);
        }
        if operand.width == Width::F32 {
            value = self.compute(Ty::F64, Op::Unary(UnOp::FloatToFloat, value));
        }
        self.perform(&Op::intrinsic(Intrinsic::LdFromF64, vec![slot.into(), value]));
    }

    /// Puts the loads and stores in order. The template pops the inputs that an output replaces or
    /// a clobber names, and the others are popped after it.
    pub(super) fn wide_transfers(
        &mut self,
        operands: WideOperands,
        clobbers: &[String],
        constraints: &mut Constraints<I>,
    ) -> Result<(WideTransfers, Vec<WideResult>), String> {
        let WideOperands {
            vectors, mut stack_inputs, mut stack_outputs, replaced, results, ..
        } = operands;
        for stack in [&mut stack_inputs, &mut stack_outputs] {
            stack.sort_by_key(|&(depth, _)| depth);
            if !stack.iter().map(|&(depth, _)| depth).eq((0..STACK_DEPTH).take(stack.len())) {
                return Err("the x87 operands of asm have to be at the top of the stack".to_owned());
            }
        }
        let mut transfers = vectors;
        transfers.loaded_before.extend(stack_inputs.iter().rev().map(|&(_, wide)| wide));
        transfers.stored_after.extend(stack_outputs.iter().map(|&(_, wide)| wide));
        for &(depth, wide) in &stack_inputs {
            let is_named = |clobber: &String| match clobber.trim_start_matches('%') {
                "st" => depth == 0,
                name => name == format!("st({depth})"),
            };
            if !replaced.contains(&depth) && !clobbers.iter().any(is_named) {
                transfers.stored_after.push(self.wide_slot(wide.reg));
            }
        }
        let all = transfers.loaded_before.iter().chain(&transfers.stored_after);
        constraints.slots.extend(all.map(|wide| wide.slot));
        Ok((transfers, results))
    }

    pub(super) fn store_wide_results(&mut self, results: Vec<WideResult>) {
        for WideResult { slot, operand } in results {
            let narrowing = match operand.width {
                Width::F32 => Intrinsic::LdToF32,
                Width::F64 => Intrinsic::LdToF64,
                _ => {
                    let size =
                        if operand.is_wide { WIDE_BYTES } else { operand.width.bytes().into() };
                    self.copy_memory(operand.value, slot.into(), size);
                    continue;
                }
            };
            let number = self
                .compute(operand.width.ty(), Op::intrinsic(narrowing, vec![Operand::from(slot)]));
            self.store(operand.value, 0, operand.width, number);
        }
    }
}
