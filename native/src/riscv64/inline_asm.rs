//! `asm` statements: gcc's constraint letters, register names and operand modifiers for RISC-V.

use svc_codegen::Class;
use svc_isa::riscv64::register_name;
use svc_isa::{Base, Memory, Reg, append, print_symbol};

use super::registers::S0;
use super::{Riscv64, Writer};
use crate::instruction::{AsmArg, AsmForm};
use crate::select::AsmLetter;
use crate::target::InlineAsm;

impl InlineAsm for Riscv64 {
    const CALL_MNEMONICS: &'static [&'static str] = &["call", "jal", "jalr"];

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

    /// Takes the names of the ABI, and also `x0`… and `f0`….
    fn register_named(name: &str) -> Option<Reg> {
        let numbered =
            |reg: Reg| format!("{}{}", if reg.is_float() { 'f' } else { 'x' }, reg.0 % 32);
        (0..64).map(Reg).find(|&reg| {
            register_name(reg) == name || numbered(reg) == name || (reg, name) == (S0, "fp")
        })
    }

    fn print_operand(
        writer: &Writer,
        arg: AsmArg<Reg>,
        modifier: Option<char>,
        out: &mut String,
    ) -> bool {
        match (modifier, arg.form) {
            (Some('i'), AsmForm::Reg(_)) => {}
            (Some('i'), _) => out.push('i'),
            (Some('z'), AsmForm::Immediate(0)) => out.push_str("zero"),
            (None | Some('z'), AsmForm::Reg(reg)) => out.push_str(register_name(reg)),
            (None | Some('z'), AsmForm::Memory(Memory { base: Base::Reg(base), offset, .. })) => {
                append!(out, "{offset}({})", register_name(base));
            }
            (None | Some('z' | 'c'), AsmForm::Immediate(value)) => append!(out, "{value}"),
            (None | Some('z' | 'c'), AsmForm::Symbol(symbol, offset)) => {
                print_symbol(out, symbol, offset.into(), &writer.spelling());
            }
            _ => return false,
        }
        true
    }
}
