//! The allocator's numbers for registers. When it has to borrow a register it takes the lowest
//! number, so each target puts the cheapest first, which its architecture does not.

use svc_codegen::RegSet;
use svc_isa::Reg;

type Allocated = svc_codegen::Reg;

const COUNT: usize = 64;

pub(crate) struct Numbering {
    real: [Reg; COUNT],
    allocated: [Allocated; COUNT],
}

impl Numbering {
    /// Numbers the registers of these groups in their order, and then all the others.
    pub const fn new(groups: &[&[Reg]]) -> Numbering {
        let mut numbering =
            Numbering { real: [Reg(0); COUNT], allocated: [svc_codegen::Reg(u8::MAX); COUNT] };
        let (mut next, mut group) = (0, 0);
        while group < groups.len() {
            let mut position = 0;
            while position < groups[group].len() {
                next = numbering.add(groups[group][position], next);
                position += 1;
            }
            group += 1;
        }
        let mut other = 0;
        while other < COUNT as u8 {
            next = numbering.add(Reg(other), next);
            other += 1;
        }
        numbering
    }

    /// Gives a register the number `next`, unless it has one, and returns the next free number.
    const fn add(&mut self, reg: Reg, next: u8) -> u8 {
        if self.allocated[reg.0 as usize].0 != u8::MAX {
            return next;
        }
        self.real[next as usize] = reg;
        self.allocated[reg.0 as usize] = svc_codegen::Reg(next);
        next + 1
    }

    pub const fn real(&self, reg: Allocated) -> Reg {
        self.real[reg.0 as usize]
    }

    pub const fn allocated(&self, reg: Reg) -> Allocated {
        self.allocated[reg.0 as usize]
    }

    pub const fn all<const N: usize>(&self, registers: [Reg; N]) -> [Allocated; N] {
        let mut all = [svc_codegen::Reg(0); N];
        let mut position = 0;
        while position < N {
            all[position] = self.allocated(registers[position]);
            position += 1;
        }
        all
    }

    pub const fn set<const N: usize>(&self, registers: [Reg; N]) -> RegSet {
        RegSet::of(&self.all(registers))
    }
}

/// Registers with consecutive numbers.
pub(crate) const fn consecutive<const N: usize>(first: Reg) -> [Reg; N] {
    let mut registers = [first; N];
    let mut position = 0;
    while position < N {
        registers[position].0 += position as u8;
        position += 1;
    }
    registers
}
