//! The RISC-V target: RV64GC and the LP64D ABI. An `i32` is always extended by its sign in its
//! register.
//!
//! `select.rs` picks a pattern for each quad, from the files that are named after what they select.
//! `moves.rs` and `special.rs` choose the instructions that depend on the allocation.

mod abi;
mod arithmetic;
mod atomics;
mod conditions;
mod inline_asm;
mod intrinsics;
mod moves;
mod registers;
mod select;
mod special;

use object::elf;
use svc_codegen::switch::SwitchStyle;
use svc_codegen::{RegSet, RegisterFile, Target};
use svc_isa::riscv64::{self as isa, Inst, RA, SP};
use svc_isa::{Operands, Reg};

use self::special::Special;
use crate::instruction::Instruction;
use crate::numbering::Numbering;
use crate::output::{Format, Shrinking};
use crate::target::Machine;

pub(crate) struct Riscv64;

type Selector<'a> = crate::select::Selector<'a, Riscv64>;
type Constraints = crate::select::Constraints<Riscv64>;
type Writer<'a> = crate::emit::Writer<'a, Riscv64>;
type Placement<'a> = crate::emit::Placement<'a, Riscv64>;

impl Target for Riscv64 {
    type Op = Instruction<Riscv64>;

    const REGISTERS: RegisterFile = registers::FILE;
    const SWITCHES: SwitchStyle = SwitchStyle { table_cases: 5, bit_tests: true };
    const DUPLICATED_STEPS: usize = 0;

    fn register_name(reg: svc_codegen::Reg) -> String {
        isa::register_name(Self::NUMBERING.real(reg)).to_owned()
    }
}

impl Machine for Riscv64 {
    type Inst<R: Copy + Send> = Inst<R>;
    type Real = Inst;
    type Special = Special;

    const NUMBERING: &Numbering = &registers::NUMBERING;
    const STACK_POINTER: Reg = SP;
    const FRAME_POINTER: Reg = registers::S0;
    const CALLER_SAVED: RegSet = registers::CALLER_SAVED;
    const CALLEE_SAVED: RegSet = registers::CALLEE_SAVED;
    const FORMAT: Format = Format {
        preamble: "\t.option pic\n",
        architecture: object::Architecture::Riscv64,
        flags: elf::EF_RISCV_RVC.0 | elf::EF_RISCV_FLOAT_ABI_DOUBLE.0,
        dwarf_number: |reg| reg.0.into(),
        dwarf_stack_pointer: SP.0 as u16,
        dwarf_return_address: RA.0 as u16,
        pushed_by_call: 0,
        address: elf::R_RISCV_64.0,
        offset: elf::R_RISCV_32.0,
        distance: elf::R_RISCV_32_PCREL.0,
        shrinking: Some(Shrinking {
            align: elf::R_RISCV_ALIGN.0,
            differences: [
                (elf::R_RISCV_SET6.0, elf::R_RISCV_SUB6.0),
                (elf::R_RISCV_SET8.0, elf::R_RISCV_SUB8.0),
                (elf::R_RISCV_SET16.0, elf::R_RISCV_SUB16.0),
                (elf::R_RISCV_SET32.0, elf::R_RISCV_SUB32.0),
            ],
        }),
        code_mark: None,
        protection_property: 0,
    };

    #[inline]
    fn map<R, O>(inst: Inst<R>, to: &mut O) -> Inst<O::Reg>
    where
        R: Copy + Send,
        O: Operands<R, Reg: Copy + Send>,
    {
        inst.map(to)
    }
}
