//! The x86-64 target: the base instruction set with SSE2, the System V ABI, and AT&T syntax.

mod abi;
mod address;
mod arithmetic;
mod conditions;
mod conversions;
mod intrinsics;
mod registers;
mod select;
mod special;
mod syntax;
mod x87;

use svc_codegen::switch::SwitchStyle;
use svc_codegen::{Class, Label, Reg, RegSet, RegisterFile, Target};
use svc_ir::{Op, Operand, Signature, Sym, Temp, Test, UnOp, VaArg, Width};

use self::registers::*;
use self::special::Special;
use crate::convention::{Convention, is_float};
use crate::emit::{Placed, Spot};
use crate::instruction::{Arg, Instruction};
use crate::isa::Isa;
use crate::select::{AsmLetter, Facts, Transfers};

pub(crate) struct X86_64;

type Selector<'a> = crate::select::Selector<'a, X86_64>;
type Writer<'a> = crate::emit::Writer<'a, X86_64>;

impl Target for X86_64 {
    type Op = Instruction<Special>;

    const REGISTERS: RegisterFile = FILE;
    const SWITCHES: SwitchStyle = SwitchStyle { table_cases: 5, bit_tests: true };
    const DUPLICATED_STEPS: usize = 10;

    fn register_name(reg: Reg) -> String {
        name(reg, 8).to_owned()
    }
}

impl Isa for X86_64 {
    type Special = Special;

    const STACK_POINTER: Reg = RSP;
    const FRAME_POINTER: Reg = RBP;
    const CALLER_SAVED: RegSet = CALLER_SAVED;
    const CALLEE_SAVED: RegSet = CALLEE_SAVED;
    const TAIL_CALLEE: Reg = R11;
    const RESULT_ADDRESS: Option<Reg> = Some(RAX);
    const FLOAT_COUNT: Option<Reg> = Some(RAX);
    const ASM_REGISTERS: [&'static [Reg]; 2] =
        [&[RAX, RDX, RCX, RSI, RDI, R8, R9, R10, R11, RBX, R12, R13, R14, R15, RBP], &FLOATS];
    const INLINE_COPY: u64 = 192;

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
        match op {
            UnOp::Trunc => true,
            UnOp::Zext => facts.is_zero_extended(source),
            UnOp::Sext => facts.is_zero_extended(source) && facts.bits(source.into()) < 32,
            _ => false,
        }
    }

    fn select(selector: &mut Selector, dest: Option<Temp>, op: &Op) {
        selector.select(dest, op);
    }

    fn select_branch(selector: &mut Selector, test: Test) {
        selector.branch(test);
    }

    fn select_table(selector: &mut Selector, index: Operand, last: Option<u32>, entries: Vec<u32>) {
        let args = [selector.scratch(svc_ir::Ty::I64), selector.reg(index)];
        selector.special(Special::Table { last, entries }, args);
    }

    fn copy_wide(
        selector: &mut Selector,
        to: (Operand, i32),
        from: Option<(Operand, i32)>,
    ) -> bool {
        selector.copy_sixteen_bytes(to, from);
        true
    }

    fn asm_memory(selector: &mut Selector, address: Operand) -> Option<Arg> {
        selector.is_direct(address).then(|| selector.memory(address, 0, Width::I64))
    }

    fn asm_letter(letter: char) -> Option<AsmLetter> {
        Some(match letter {
            'r' | 'q' | 'l' | 'p' => AsmLetter::Class(Class::Int),
            'x' | 'v' => AsmLetter::Class(Class::Float),
            'a' => AsmLetter::Among(&[RAX]),
            'b' => AsmLetter::Among(&[RBX]),
            'c' => AsmLetter::Among(&[RCX]),
            'd' => AsmLetter::Among(&[RDX]),
            'S' => AsmLetter::Among(&[RSI]),
            'D' => AsmLetter::Among(&[RDI]),
            'Q' => AsmLetter::Among(&[RAX, RDX, RCX, RBX]),
            'R' => AsmLetter::Among(&[RAX, RDX, RCX, RSI, RDI, RBX]),
            'm' | 'o' | 'V' => AsmLetter::Memory,
            'i' | 'n' | 's' => AsmLetter::Immediate(i64::MIN, i64::MAX),
            'e' => AsmLetter::Immediate(i32::MIN as i64, i32::MAX as i64),
            'Z' | 'L' => AsmLetter::Immediate(0, u32::MAX as i64),
            'I' => AsmLetter::Immediate(0, 31),
            'J' => AsmLetter::Immediate(0, 63),
            'K' => AsmLetter::Immediate(-128, 127),
            'M' => AsmLetter::Immediate(0, 3),
            'N' => AsmLetter::Immediate(0, 255),
            'g' | 'X' => AsmLetter::Anything,
            _ => return None,
        })
    }

    fn register_named(name: &str) -> Option<Reg> {
        named(name)
    }

    const PREAMBLE: &'static str = "";
    const RETURN_ADDRESS_BYTES: u32 = 8;
    const LINK: Option<Reg> = None;
    const RED_ZONE: u32 = 128;
    const FUNCTION_ALIGNMENT: u32 = 16;
    const LOOP_ALIGNMENT: Option<&'static str> = Some(".p2align 4,,10");
    const SHARED_EPILOGUE_BELOW: f32 = 0.1;
    const TRAP: &'static str = "ud2";

    fn write_operand(writer: &mut Writer, operand: Placed, modifier: Option<char>) -> bool {
        writer.operand(operand, modifier)
    }

    fn asm_dialect(template: &str) -> String {
        syntax::first_dialect(template)
    }

    fn write_special(
        writer: &mut Writer,
        special: &Special,
        args: &[Placed],
        successors: &[Label],
    ) {
        writer.special(special, args, successors);
    }

    fn scratch(_: Class) -> Reg {
        SCRATCH
    }

    fn write_copy(writer: &mut Writer, from: Spot, to: Spot) {
        writer.copy(from, to);
    }

    fn write_exchange(writer: &mut Writer, one: Reg, other: Reg) -> bool {
        if !is_float(one) {
            writer.put("xchgq %0,%1", &[Spot::Reg(one).word(), Spot::Reg(other).word()]);
        }
        !is_float(one)
    }

    fn write_constant(writer: &mut Writer, constant: Operand, to: Spot) {
        writer.constant(constant, to);
    }

    fn write_wide(writer: &mut Writer, reg: Reg, memory: Spot, is_load: bool) {
        let template = match (reg, is_load) {
            (X87, true) => "fldt %0",
            (X87, false) => "fstpt %0",
            (_, true) => "movups %0,%1",
            (_, false) => "movups %1,%0",
        };
        writer.put(template, &[memory.word(), Spot::Reg(reg).word()]);
    }

    fn write_jump(writer: &mut Writer, target: Spot) {
        writer.put("jmp %c0", &[target.word()]);
    }

    fn write_call(writer: &mut Writer, callee: Spot, is_tail: bool) {
        writer.put(if is_tail { "jmp %A0" } else { "call %A0" }, &[callee.word()]);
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
