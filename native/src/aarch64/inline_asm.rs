//! `asm` statements: gcc's constraint letters, register names and operand modifiers for AArch64.

use svc_codegen::Class;
use svc_isa::aarch64::{
    FP, IP0, IP1, LR, SP, Size, ZERO, fits_arithmetic, is_bit_mask, register_name,
};
use svc_isa::{Base, Memory, Reg, append, print_symbol};

use super::{Aarch64, Writer};
use crate::instruction::{AsmArg, AsmForm};
use crate::numbering::consecutive;
use crate::select::AsmLetter;
use crate::target::InlineAsm;

/// The vector registers that an instruction on one lane of halves can name.
const LOW_VECTORS: [Reg; 16] = consecutive(Reg::float(0));

fn is_one_move(size: Size, number: i64) -> bool {
    let bits = number as u64 & u64::MAX >> (64 - size.bits());
    svc_isa::aarch64::constant(Reg(0), bits).count() == 1
}

impl InlineAsm for Aarch64 {
    const CALL_MNEMONICS: &'static [&'static str] = &["bl", "blr"];

    fn asm_letter(letter: char) -> Option<AsmLetter> {
        Some(match letter {
            'r' | 'p' => AsmLetter::Class(Class::Int),
            'w' => AsmLetter::Class(Class::Float),
            'x' => AsmLetter::Among(&LOW_VECTORS),
            'm' | 'o' | 'Q' => AsmLetter::Memory,
            'i' | 'n' | 's' | 'S' => AsmLetter::Immediate(i64::MIN, i64::MAX),
            'Z' => AsmLetter::Immediate(0, 0),
            'I' => AsmLetter::ImmediateIf(|number| fits_arithmetic(number as u64)),
            'J' => AsmLetter::ImmediateIf(|number| fits_arithmetic(number.wrapping_neg() as u64)),
            'K' => AsmLetter::ImmediateIf(|number| is_bit_mask(Size::Word, number as u64)),
            'L' => AsmLetter::ImmediateIf(|number| is_bit_mask(Size::Double, number as u64)),
            'M' => AsmLetter::ImmediateIf(|number| is_one_move(Size::Word, number)),
            'N' => AsmLetter::ImmediateIf(|number| is_one_move(Size::Double, number)),
            'g' | 'X' => AsmLetter::Anything,
            _ => return None,
        })
    }

    fn register_named(name: &str) -> Option<Reg> {
        let aliases = [("sp", SP), ("wsp", SP), ("fp", FP), ("lr", LR), ("ip0", IP0), ("ip1", IP1)];
        if let Some(&(_, reg)) = aliases.iter().find(|(alias, _)| *alias == name) {
            return Some(reg);
        }
        let (letter, number) = name.split_at_checked(1)?;
        match (letter, number.parse().ok()?) {
            ("x" | "w" | "r", number @ 0..31) => Some(Reg(number)),
            ("v" | "q" | "d" | "s" | "h" | "b", number @ 0..32) => Some(Reg::float(number)),
            _ => None,
        }
    }

    fn read_flag(condition: &str, operand: usize) -> Option<String> {
        Some(format!("cset %w{operand}, {condition}"))
    }

    fn print_operand(
        writer: &Writer,
        arg: AsmArg<Reg>,
        modifier: Option<char>,
        out: &mut String,
    ) -> bool {
        let base_name =
            |base| if base == SP { "sp".to_owned() } else { register_name('x', base).to_string() };
        match (modifier, arg.form) {
            (None | Some('x'), AsmForm::Reg(SP)) => out.push_str("sp"),
            (None, AsmForm::Reg(reg)) => {
                append!(out, "{}", register_name(if reg.is_float() { 'v' } else { 'x' }, reg));
            }
            (Some(letter @ ('w' | 'x')), AsmForm::Reg(reg)) if !reg.is_float() => {
                append!(out, "{}", register_name(letter, reg));
            }
            (Some(letter @ ('b' | 'h' | 's' | 'd' | 'q')), AsmForm::Reg(reg)) if reg.is_float() => {
                append!(out, "{}", register_name(letter, reg));
            }
            (Some('a'), AsmForm::Reg(base))
            | (None, AsmForm::Memory(Memory { base: Base::Reg(base), offset: 0, .. })) => {
                append!(out, "[{}]", base_name(base));
            }
            (Some(letter @ ('w' | 'x')), AsmForm::Immediate(0)) => {
                append!(out, "{}", register_name(letter, ZERO));
            }
            (None | Some('c' | 'w' | 'x'), AsmForm::Immediate(value)) => append!(out, "{value}"),
            (Some('n'), AsmForm::Immediate(value)) => append!(out, "{}", value.wrapping_neg()),
            (None | Some('c'), AsmForm::Symbol(symbol, offset)) => {
                print_symbol(out, symbol, offset.into(), &writer.spelling());
            }
            _ => return false,
        }
        true
    }
}
