//! The AArch64 target: Armv8.0-A with NEON, and AAPCS64. An instruction on an `i32` clears the upper
//! half of its register.
//!
//! `select.rs` picks a pattern for each quad, from the files that are named after what they select.
//! `moves.rs`, `frame.rs` and `special.rs` choose the instructions that depend on the allocation.
//! `merge.rs` and `jumps.rs` then revise the finished function.

mod abi;
mod address;
mod arithmetic;
mod conditions;
mod frame;
mod inline_asm;
mod intrinsics;
mod jumps;
mod merge;
mod moves;
mod registers;
mod select;
mod shuffles;
mod special;
mod vectors;

use object::elf;
use svc_codegen::switch::SwitchStyle;
use svc_codegen::{RegSet, RegisterFile, Target};
use svc_isa::aarch64::{self as isa, FP, Inst, LR, SP};
use svc_isa::{Operands, Reg};

use self::special::Special;
use crate::instruction::Instruction;
use crate::numbering::Numbering;
use crate::output::Format;
use crate::target::Machine;

pub(crate) struct Aarch64;

type Selector<'a> = crate::select::Selector<'a, Aarch64>;
type Constraints = crate::select::Constraints<Aarch64>;
type Writer<'a> = crate::emit::Writer<'a, Aarch64>;
type Placement<'a> = crate::emit::Placement<'a, Aarch64>;

impl Target for Aarch64 {
    type Op = Instruction<Aarch64>;

    const REGISTERS: RegisterFile = registers::FILE;
    const SWITCHES: SwitchStyle = SwitchStyle { table_cases: 5, bit_tests: true };
    const DUPLICATED_STEPS: usize = 8;

    fn register_name(reg: svc_codegen::Reg) -> String {
        let reg = Self::NUMBERING.real(reg);
        isa::register_name(if reg.is_float() { 'v' } else { 'x' }, reg).to_string()
    }
}

impl Machine for Aarch64 {
    type Inst<R: Copy + Send> = Inst<R>;
    type Real = Inst;
    type Special = Special;

    const NUMBERING: &Numbering = &registers::NUMBERING;
    const STACK_POINTER: Reg = SP;
    const FRAME_POINTER: Reg = FP;
    const CALLER_SAVED: RegSet = registers::CALLER_SAVED;
    const CALLEE_SAVED: RegSet = registers::CALLEE_SAVED;
    const KEPT_IN_PART: RegSet = registers::KEPT_IN_PART;
    const FORMAT: Format = Format {
        preamble: "",
        architecture: object::Architecture::Aarch64,
        flags: 0,
        dwarf_number: |reg| u16::from(reg.0) + if reg.is_float() { 32 } else { 0 },
        dwarf_stack_pointer: SP.0 as u16,
        dwarf_return_address: LR.0 as u16,
        pushed_by_call: 0,
        address: elf::R_AARCH64_ABS64.0,
        offset: elf::R_AARCH64_ABS32.0,
        distance: elf::R_AARCH64_PREL32.0,
        shrinking: None,
        code_mark: Some("$x"),
        protection_property: 0xc000_0000,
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
