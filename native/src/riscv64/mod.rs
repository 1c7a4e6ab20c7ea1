//! The RISC-V target: RV64GC and the LP64D ABI. An `i32` is always extended by its sign in its
//! register.

mod abi;
mod arithmetic;
mod atomics;
mod conditions;
mod intrinsics;
mod registers;
mod select;
mod special;
mod syntax;

use svc_codegen::switch::SwitchStyle;
use svc_codegen::{Class, Label, Reg, RegSet, RegisterFile, Target};
use svc_ir::{Op, Operand, Signature, Sym, Temp, Test, Ty, UnOp, VaArg};

use self::registers::*;
use self::special::Special;
use crate::convention::Convention;
use crate::emit::{Placed, Spot};
use crate::instruction::{Arg, Instruction};
use crate::isa::Isa;
use crate::select::{AsmLetter, Facts, Transfers};

pub(crate) struct Riscv64;

type Selector<'a> = crate::select::Selector<'a, Riscv64>;
type Writer<'a> = crate::emit::Writer<'a, Riscv64>;

/// Whether an instruction can hold a number, in its 12 bits.
fn fits(number: i64) -> bool {
    (-2048..2048).contains(&number)
}

impl Target for Riscv64 {
    type Op = Instruction<Special>;

    const REGISTERS: RegisterFile = FILE;
    const SWITCHES: SwitchStyle = SwitchStyle { table_cases: 5, bit_tests: true };
    const DUPLICATED_STEPS: usize = 0;

    fn register_name(reg: Reg) -> String {
        name(reg).to_owned()
    }
}

impl Isa for Riscv64 {
    type Special = Special;

    const STACK_POINTER: Reg = SP;
    const FRAME_POINTER: Reg = S0;
    const CALLER_SAVED: RegSet = CALLER_SAVED;
    const CALLEE_SAVED: RegSet = CALLEE_SAVED;
    const TAIL_CALLEE: Reg = T1;
    const RESULT_ADDRESS: Option<Reg> = None;
    const FLOAT_COUNT: Option<Reg> = None;
    const ASM_REGISTERS: [&'static [Reg]; 2] = ALLOCATABLE;
    const INLINE_COPY: u64 = 64;

    fn convention(signature: &Signature) -> Convention {
        abi::convention(signature)
    }

    fn receive_variadic(selector: &mut Selector, entry: &mut Transfers) {
        selector.save_variadic_registers(entry);
    }

    fn va_start(selector: &mut Selector, list: Operand) {
        selector.va_start(list);
    }

    fn va_arg(selector: &mut Selector, dest: Option<Temp>, va_arg: &VaArg) {
        selector.va_arg(dest, va_arg);
    }

    fn thread_address(selector: &mut Selector, dest: Temp, variable: Sym) {
        selector.thread_address(dest, variable);
    }

    fn is_free(op: UnOp, source: Temp, facts: &Facts) -> bool {
        op == UnOp::Sext
            || (matches!(op, UnOp::Zext | UnOp::Trunc) && facts.bits(source.into()) < 32)
    }

    fn select(selector: &mut Selector, dest: Option<Temp>, op: &Op) {
        selector.select(dest, op);
    }

    fn select_branch(selector: &mut Selector, test: Test) {
        selector.branch(test);
    }

    fn select_table(selector: &mut Selector, index: Operand, last: Option<u32>, entries: Vec<u32>) {
        let args = [selector.scratch(Ty::I64), selector.reg(index)];
        selector.special(Special::Table { last, entries }, args);
    }

    fn copy_wide(_: &mut Selector, _: (Operand, i32), _: Option<(Operand, i32)>) -> bool {
        false
    }

    fn asm_memory(_: &mut Selector, _: Operand) -> Option<Arg> {
        None
    }

    fn asm_letter(letter: char) -> Option<AsmLetter> {
        Some(match letter {
            'r' | 'p' => AsmLetter::Class(Class::Int),
            'f' => AsmLetter::Class(Class::Float),
            'm' | 'o' | 'A' => AsmLetter::Memory,
            'i' | 'n' | 's' | 'S' => AsmLetter::Immediate(i64::MIN, i64::MAX),
            'I' => AsmLetter::Immediate(-2048, 2047),
            'J' => AsmLetter::Immediate(0, 0),
            'K' => AsmLetter::Immediate(0, 31),
            'g' | 'X' => AsmLetter::Anything,
            _ => return None,
        })
    }

    fn register_named(name: &str) -> Option<Reg> {
        named(name)
    }

    const PREAMBLE: &'static str = "\t.option pic\n";
    const RETURN_ADDRESS_BYTES: u32 = 0;
    const LINK: Option<Reg> = Some(RA);
    const RED_ZONE: u32 = 0;
    const FUNCTION_ALIGNMENT: u32 = 2;
    const LOOP_ALIGNMENT: Option<&'static str> = None;
    const SHARED_EPILOGUE_BELOW: f32 = f32::INFINITY;
    const TRAP: &'static str = "ebreak";

    fn write_operand(writer: &mut Writer, operand: Placed, modifier: Option<char>) -> bool {
        writer.operand(operand, modifier)
    }

    fn is_out_of_reach(operand: Placed) -> bool {
        syntax::is_out_of_reach(operand.spot)
    }

    fn reach(writer: &mut Writer, operand: Placed) -> Placed {
        writer.reach(operand.spot).sized(operand.width)
    }

    fn write_special(
        writer: &mut Writer,
        special: &Special,
        args: &[Placed],
        successors: &[Label],
    ) {
        writer.special(special, args, successors);
    }

    fn scratch(class: Class) -> Reg {
        [INT_SCRATCH, FLOAT_SCRATCH][class as usize]
    }

    fn write_copy(writer: &mut Writer, from: Spot, to: Spot) {
        writer.copy(from, to);
    }

    fn write_constant(writer: &mut Writer, constant: Operand, to: Spot) {
        writer.constant(constant, to);
    }

    fn write_jump(writer: &mut Writer, target: Spot) {
        writer.jump(target);
    }

    fn write_call(writer: &mut Writer, callee: Spot, is_tail: bool) {
        let template = match (callee, is_tail) {
            (Spot::Reg(_), false) => "jalr %0",
            (Spot::Reg(_), true) => "jr %0",
            (_, false) => "call %0@plt",
            (_, true) => "tail %0@plt",
        };
        writer.put(template, &[callee.word()]);
    }

    fn write_prologue(writer: &mut Writer) {
        writer.prologue();
    }

    fn write_epilogue(writer: &mut Writer) {
        writer.epilogue();
    }

    fn dwarf_number(reg: Reg) -> u8 {
        dwarf_number(reg)
    }
}
