//! The VM as the allocator sees it: the frame's locals are its registers, and lower is hotter.

use svc_codegen::switch::SwitchStyle;
use svc_codegen::{Class, Location, Reg, RegisterFile, Target, Tier};

use crate::select::Statement;

pub(crate) struct Vm;

/// How many locals of each class the JIT keeps in machine registers.
const INT_REGISTERS: usize = 8;
const FLOAT_REGISTERS: usize = 10;
const FIRST_FLOAT: u8 = 32;

const fn registers<const N: usize>(first: u8) -> [Reg; N] {
    let mut all = [Reg(first); N];
    let mut at = 0;
    while at < N {
        all[at] = Reg(first + at as u8);
        at += 1;
    }
    all
}

/// The JIT saves and restores a local around a call.
const fn tier(registers: &'static [Reg]) -> [Tier; 1] {
    [Tier { call_cost: 0.02, ..Tier::free(registers) }]
}

impl Target for Vm {
    type Op = Statement;

    const REGISTERS: RegisterFile = RegisterFile {
        int: &tier(&registers::<INT_REGISTERS>(0)),
        float: &tier(&registers::<FLOAT_REGISTERS>(FIRST_FLOAT)),
        // In the interpreter a copy is a dispatch. In the JIT an operand in the frame is only a load.
        copy_cost: 1.0,
        slot_operand_cost: 0.2,
    };
    const SWITCHES: SwitchStyle = SwitchStyle { table_cases: 3, bit_tests: false };
    /// Copies of a jump table would swell the file, so the loader makes those, and `emit` copies
    /// the returns.
    const DUPLICATED_STEPS: usize = 0;

    fn register_name(reg: Reg) -> String {
        let (class, number) = class_and_number(reg);
        format!("{} {number}", if class == Class::Int { "int" } else { "float" })
    }
}

fn class_and_number(reg: Reg) -> (Class, u32) {
    reg.0
        .checked_sub(FIRST_FLOAT)
        .map_or((Class::Int, reg.0.into()), |number| (Class::Float, number.into()))
}

/// The local that stands for a register or a spill slot.
pub(crate) fn local(location: Location) -> Option<(Class, u32)> {
    match location {
        Location::Reg(reg) => Some(class_and_number(reg)),
        Location::Slot(Class::Int, number) => Some((Class::Int, INT_REGISTERS as u32 + number)),
        Location::Slot(class, number) => Some((class, FLOAT_REGISTERS as u32 + number)),
        Location::Constant(_) | Location::Scratch(_) => None,
    }
}
