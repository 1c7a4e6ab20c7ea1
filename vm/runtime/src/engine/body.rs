//! A decoded procedure, with the facts about it that every engine needs.

use super::fuel::RunCosts;
use crate::functions::Function;
use alloc::vec::Vec;
use svc_bytecode::{EncodedBody, Instr, Label, Proc, Type};

/// In instructions, the label and the `xjp` included.
const MAX_COPIED_LENGTH: usize = 24;

pub struct Body {
    pub proc: Proc<EncodedBody>,
    pub code: Vec<Instr>,
    pub costs: RunCosts,
    /// The index of each label's instruction.
    labels: Vec<u32>,
    /// Whether it may move the guest's stack pointer, and so must put it back when it returns.
    pub uses_guest_stack: bool,
    pub calls_setjmp: bool,
}

impl Body {
    /// The body of a function, unless it is an import.
    pub fn of(function: Function<'_>) -> Option<Body> {
        let proc = function.proc()?.clone();
        let code = function.module.image().code(function.proc_index()?);
        let (mut labels, mut uses_guest_stack, mut calls_setjmp) =
            (Vec::new(), proc.frame_size > 0, false);
        for (at, instr) in (0..).zip(&code) {
            match instr {
                Instr::Lab(_) => labels.push(at),
                Instr::Lda(_) | Instr::Alloca | Instr::Setsp => uses_guest_stack = true,
                Instr::Setjmp => (uses_guest_stack, calls_setjmp) = (true, true),
                _ => {}
            }
        }
        Some(Body {
            proc,
            costs: RunCosts::of(&code),
            code,
            labels,
            uses_guest_stack,
            calls_setjmp,
        })
    }

    pub fn label_count(&self) -> usize {
        self.labels.len()
    }

    #[inline]
    pub fn position_of(&self, label: Label) -> usize {
        self.labels[label.0 as usize] as usize
    }

    /// Whether the guest can pause on taking the jump at `from` to the label at `to`.
    pub fn is_checkpoint(&self, from: usize, to: usize) -> bool {
        match self.code[from] {
            Instr::Xjp(_) => true,
            Instr::Ujp(_) if self.leads_to_table(to) => false,
            _ => to < from,
        }
    }

    /// Whether a short stretch of code that neither jumps nor calls runs from `start` to an `xjp`,
    /// as at the head of a guest's own interpreter. Engines copy such a stretch in place of a `ujp`
    /// to it.
    pub fn leads_to_table(&self, start: usize) -> bool {
        let leaves = |instr: &&Instr| {
            instr.is_terminator()
                || matches!(
                    instr,
                    Instr::Tjp(_)
                        | Instr::Fjp(_)
                        | Instr::Call(_)
                        | Instr::Calli(_)
                        | Instr::Setjmp
                )
        };
        matches!(
            self.code[start..].iter().take(MAX_COPIED_LENGTH).find(leaves),
            Some(Instr::Xjp(_))
        )
    }

    pub fn local_count(&self) -> usize {
        (self.proc.int_locals + self.proc.float_locals) as usize
    }

    /// A local's number among those of both classes: the integers, then the floats.
    #[inline]
    pub fn local(&self, ty: Type, index: u32) -> usize {
        (if ty.is_float() { self.proc.int_locals + index } else { index }) as usize
    }

    /// The position of each parameter that is not ignored, and the number of its local.
    pub fn parameter_locals(&self) -> impl Iterator<Item = (usize, usize)> {
        let params = self.proc.params.iter().enumerate();
        params.filter_map(|(position, param)| Some((position, self.local(param.ty, param.local?))))
    }

    pub fn entry_cost(&self) -> i32 {
        self.costs.of_entry(&self.proc)
    }
}
