//! The x86-64 target: the base instruction set with SSE2, the features that a function may add to
//! that, and the System V ABI.
//!
//! `select.rs` picks a pattern for each quad, from the files that are named after what they select.
//! `moves.rs` and `special.rs` choose the instructions that depend on the allocation.
//! `upper_registers.rs` decides whether a function gets the registers that AVX-512 adds.

mod abi;
mod address;
mod arithmetic;
mod conditions;
mod conversions;
mod forms;
mod inline_asm;
mod intrinsics;
mod moves;
mod registers;
mod select;
mod special;
mod upper_registers;
mod vectors;
mod wide;
mod x87;

use svc_codegen::switch::SwitchStyle;
use svc_codegen::{RegSet, RegisterFile, Target};
use svc_isa::x86_64::{self as isa, Inst, RBP, RSP, Size};
use svc_isa::{Operands, Reg};

use self::special::Special;
use crate::instruction::Instruction;
use crate::numbering::Numbering;
use crate::output::Format;
use crate::target::Machine;

pub(crate) struct X86_64;

type Selector<'a> = crate::select::Selector<'a, X86_64>;
type Constraints = crate::select::Constraints<X86_64>;
type Writer<'a> = crate::emit::Writer<'a, X86_64>;
type Placement<'a> = crate::emit::Placement<'a, X86_64>;

impl Target for X86_64 {
    type Op = Instruction<X86_64>;

    const REGISTERS: RegisterFile = registers::FILE;
    const SWITCHES: SwitchStyle = SwitchStyle { table_cases: 5, bit_tests: true };
    const DUPLICATED_STEPS: usize = 10;

    fn register_name(reg: svc_codegen::Reg) -> String {
        isa::register_name(Self::NUMBERING.real(reg), Size::Quad).to_owned()
    }
}

impl Machine for X86_64 {
    type Inst<R: Copy + Send> = Inst<R>;
    type Real = Inst;
    type Special = Special;

    const NUMBERING: &Numbering = &registers::NUMBERING;
    const STACK_POINTER: Reg = RSP;
    const FRAME_POINTER: Reg = RBP;
    const CALLER_SAVED: RegSet = registers::CALLER_SAVED;
    const CALLEE_SAVED: RegSet = registers::CALLEE_SAVED;
    const FORMAT: Format = Format {
        preamble: "",
        architecture: object::Architecture::X86_64,
        flags: 0,
        dwarf_number: registers::dwarf_number,
        dwarf_stack_pointer: 7,
        dwarf_return_address: 16,
        pushed_by_call: 8,
        address: object::elf::R_X86_64_64.0,
        offset: object::elf::R_X86_64_32.0,
        distance: object::elf::R_X86_64_PC32.0,
        shrinking: None,
        code_mark: None,
        protection_property: 0xc000_0002,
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
