//! The instructions whose text depends on where their operands ended up, or on which block comes
//! next.

use svc_codegen::Label;
use svc_ir::Cond;

use super::Writer;
use super::registers::REACH;
use crate::emit::{Placed, Spot};

pub(crate) enum Special {
    Branch(Cond),
    /// Destination, its value if the test holds, its value if it fails, and what is compared.
    Select(Cond),
    /// A scratch register and the index.
    Table {
        last: Option<u32>,
        entries: Vec<u32>,
    },
}

/// `j` reaches 1 MiB, and the assembler stretches a branch no further. No step of ours is longer
/// than 64 bytes.
const STEPS_WITHIN_REACH: usize = (1 << 20) / 64;

fn branch_template(cond: Cond) -> &'static str {
    match cond {
        Cond::Eq => "beq %0,%1,%2",
        Cond::Ne => "bne %0,%1,%2",
        Cond::Lt => "blt %0,%1,%2",
        Cond::Le => "ble %0,%1,%2",
        Cond::Gt => "bgt %0,%1,%2",
        Cond::Ge => "bge %0,%1,%2",
        Cond::ULt => "bltu %0,%1,%2",
        Cond::ULe => "bleu %0,%1,%2",
        Cond::UGt => "bgtu %0,%1,%2",
        Cond::UGe => "bgeu %0,%1,%2",
    }
}

impl Writer<'_> {
    pub(super) fn special(&mut self, special: &Special, args: &[Placed], successors: &[Label]) {
        match *special {
            Special::Branch(cond) => {
                let (taken, other) = (successors[0], successors[1]);
                let is_reversed = self.falls_to(taken) || (!self.falls_to(other) && other < taken);
                let (cond, taken, other) =
                    if is_reversed { (cond.negated(), other, taken) } else { (cond, taken, other) };
                self.branch(cond, [args[0], args[1]], taken);
                self.go_to(other);
            }
            Special::Select(cond) => {
                self.select(cond, args[0].spot, [args[1].spot, args[2].spot], [args[3], args[4]])
            }
            Special::Table { last, ref entries } => {
                if let Some(last) = last {
                    let limit = Spot::Reg(REACH).word();
                    self.put("li %0,%1", &[limit, Spot::Immediate(last.into()).word()]);
                    self.branch(Cond::UGt, [args[1], limit], successors[0]);
                }
                let table = self.jump_table(entries, successors).word();
                self.put(
                    "lla %0,%2; slli t6,%1,3; add %0,%0,t6; ld %0,0(%0); jr %0",
                    &[args[0], args[1], table],
                );
            }
        }
    }

    /// The linker shortens a far jump where it can.
    pub(super) fn jump(&mut self, target: Spot) {
        self.put(
            if self.step_count <= STEPS_WITHIN_REACH { "j %0" } else { "jump %0,t6" },
            &[target.word()],
        );
    }

    fn branch(&mut self, cond: Cond, [left, right]: [Placed; 2], label: Label) {
        let target = self.target(label);
        if self.step_count <= STEPS_WITHIN_REACH {
            self.put(branch_template(cond), &[left, right, target.word()]);
        } else {
            self.unless(cond.negated(), [left, right], |writer| writer.jump(target));
        }
    }

    /// Writes instructions that are skipped if the test holds.
    fn unless(&mut self, cond: Cond, [left, right]: [Placed; 2], write: impl FnOnce(&mut Self)) {
        self.put(branch_template(cond), &[left, right, Spot::Runtime("91f").word()]);
        write(self);
        self.put("91:", &[]);
    }

    fn select(
        &mut self,
        cond: Cond,
        dest: Spot,
        [then, otherwise]: [Spot; 2],
        compared: [Placed; 2],
    ) {
        if dest == otherwise {
            return self.unless(cond.negated(), compared, |writer| writer.copy(then, dest));
        }
        let is_compared = dest != then && compared.iter().any(|operand| operand.spot == dest);
        let chosen = if is_compared { Spot::Reg(REACH) } else { dest };
        self.copy(then, chosen);
        self.unless(cond, compared, |writer| writer.copy(otherwise, chosen));
        self.copy(chosen, dest);
    }
}
