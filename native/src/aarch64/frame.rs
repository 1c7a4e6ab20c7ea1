//! Prologues and epilogues. The stack pointer moves in two steps: over the saved registers, as part
//! of saving the lowest two, and then over the rest of the frame.

use svc_isa::Reg;
use svc_isa::aarch64::{Access, Address, Alu, Cond, Extend, Inst, Plain, SP, Size, When, ZERO};

use super::Writer;
use super::registers::{FLOAT_SCRATCH, REACH};
use crate::instrument::PAGE;
use crate::output::Unwind;

/// One or two registers that one instruction saves, so far above the stack pointer.
struct Group {
    first: Reg,
    second: Option<Reg>,
    offset: i32,
}

impl Group {
    fn transfer(&self, is_load: bool, address: Address) -> Inst {
        let op = Access::plain(is_load, self.first.is_float(), 8);
        match self.second {
            Some(second) => Inst::Pair { op, first: self.first, second, address },
            None => Inst::Access { op, reg: self.first, address },
        }
    }
}

impl Writer<'_> {
    pub(super) fn prologue(&mut self) {
        let (frame, first_step) = (self.frame, self.first_step());
        self.protect_return(Plain::SignReturn);
        for group in self.groups() {
            if group.offset == 0 {
                self.put(
                    group.transfer(false, Address::Before { base: SP, step: -(first_step as i32) }),
                );
                self.describe_top(SP, first_step);
            } else {
                self.put(group.transfer(false, Address::at(SP, group.offset)));
            }
        }
        if let Some((pointer, depth)) = frame.pointer {
            self.describe_saved_registers();
            self.add(pointer, SP, (first_step - depth).into());
            self.describe_top(pointer, depth);
        }
        let probed = self.probe_pages();
        self.add(SP, SP, -i64::from(frame.size - first_step - probed));
        if frame.pointer.is_none() && frame.size > first_step {
            self.describe_top(SP, frame.size);
        }
    }

    pub(super) fn epilogue(&mut self) {
        let (frame, first_step) = (self.frame, self.first_step());
        match frame.pointer {
            Some((pointer, depth)) => self.add(SP, pointer, -i64::from(first_step - depth)),
            None => self.add(SP, SP, (frame.size - first_step).into()),
        }
        if frame.pointer.is_some() || frame.size > first_step {
            self.describe_top(SP, first_step);
        }
        for group in self.groups().iter().rev() {
            let address = match group.offset {
                0 => Address::After { base: SP, step: first_step as i32 },
                offset => Address::at(SP, offset),
            };
            self.put(group.transfer(true, address));
        }
        self.describe_top(SP, 0);
        self.describe_restored_registers();
        self.protect_return(Plain::AuthenticateReturn);
    }

    fn protect_return(&mut self, hint: Plain) {
        if self.frame.signs_return {
            self.put(Inst::Plain(hint));
            self.describe(Unwind::ToggleSigning);
        }
    }

    fn first_step(&self) -> u32 {
        self.frame.saved_bytes.next_multiple_of(16)
    }

    /// From the lowest up. A word that is left over at the bottom gets a register that holds nothing.
    fn groups(&self) -> Vec<Group> {
        let mut registers: Vec<Reg> = self.frame.saved.iter().map(|&(reg, _)| reg).collect();
        if let Some(lowest) = registers.last().filter(|_| registers.len() % 2 == 1) {
            registers.push(if lowest.is_float() { FLOAT_SCRATCH } else { ZERO });
        }
        let (mut groups, mut offset) = (Vec::new(), 0);
        while let Some(first) = registers.pop() {
            let second = registers.pop_if(|next| next.is_float() == first.is_float());
            groups.push(Group { first, second, offset });
            offset += if second.is_some() { 16 } else { 8 };
        }
        groups
    }

    /// Moves the stack pointer down the frame's whole pages, touching each, so that it cannot step
    /// over a guard page. Gives the bytes that it went.
    fn probe_pages(&mut self) -> u32 {
        let (frame, first_step) = (self.frame, self.first_step());
        let bytes = (frame.size - first_step) / PAGE * PAGE;
        if !frame.is_probed || bytes == 0 {
            return 0;
        }
        self.add(REACH, SP, -i64::from(bytes));
        if frame.pointer.is_none() {
            self.describe_top(REACH, first_step + bytes);
        }
        let (label, size, extend) = (self.new_label(), Size::Double, Extend::None);
        self.define(label);
        self.add(SP, SP, -i64::from(PAGE));
        self.put(Inst::Access { op: Access::Store64, reg: ZERO, address: Address::at(SP, 0) });
        self.put(Inst::Extended {
            op: Alu::SubWithFlags,
            size,
            dest: ZERO,
            left: SP,
            right: REACH,
            extend,
            count: 0,
        });
        self.put(Inst::Jump { when: When::Flags(Cond::NotEqual), label });
        bytes
    }
}
