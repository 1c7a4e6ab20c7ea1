//! `asm` statements: gcc's constraint letters, register names and operand modifiers for x86-64.

use svc_codegen::Class;
use svc_ir::{Operand, Width};
use svc_isa::x86_64::{RAX, RBX, RCX, RDI, RDX, RSI, Size, print_memory, register_name, xmm};
use svc_isa::{Memory, Reg, append, print_symbol};

use super::forms::{precision, size};
use super::registers::X87;
use super::{Selector, Writer, X86_64};
use crate::instruction::{AsmArg, AsmForm, Virtual};
use crate::select::AsmLetter;
use crate::target::InlineAsm;

const HIGH_BYTES: [(Reg, &str); 4] = [(RAX, "ah"), (RBX, "bh"), (RCX, "ch"), (RDX, "dh")];

impl InlineAsm for X86_64 {
    const CALL_MNEMONICS: &'static [&'static str] = &["call", "callq", "CALL", "CALLQ"];

    fn read_flag(condition: &str, operand: usize) -> Option<String> {
        Some(format!("set{condition} %b{operand}\n\tmovzbl %b{operand},%k{operand}"))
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
            'A' => AsmLetter::Among(&[RAX, RDX]),
            'Q' => AsmLetter::Among(&[RAX, RDX, RCX, RBX]),
            'R' => AsmLetter::Among(&[RAX, RDX, RCX, RSI, RDI, RBX]),
            't' => AsmLetter::Stack { top: X87, depth: Some(0) },
            'u' => AsmLetter::Stack { top: X87, depth: Some(1) },
            'f' => AsmLetter::Stack { top: X87, depth: None },
            'm' | 'o' | 'V' => AsmLetter::Memory,
            'i' | 'n' | 's' => AsmLetter::Immediate(i64::MIN, i64::MAX),
            'e' => AsmLetter::Immediate(i32::MIN.into(), i32::MAX.into()),
            'Z' | 'L' => AsmLetter::Immediate(0, u32::MAX.into()),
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
        let name = name.replace("ymm", "xmm");
        let sizes = [Size::Byte, Size::Word, Size::Long, Size::Quad];
        let mut all = (0..16).flat_map(|number| [Reg(number), xmm(number)]);
        all.find(|&reg| {
            sizes.iter().any(|&size| register_name(reg, size) == name)
                || HIGH_BYTES.contains(&(reg, &name))
        })
    }

    fn asm_memory(selector: &mut Selector, address: Operand) -> Option<Memory<Virtual>> {
        selector.is_direct(address).then(|| selector.memory(address, 0))
    }

    /// Keeps the first alternative of each `{att|intel}`.
    fn asm_dialect(template: &str) -> String {
        let (mut text, mut is_inside, mut is_skipping) = (String::new(), false, false);
        let mut characters = template.chars();
        while let Some(character) = characters.next() {
            let escaped = if character == '%' { characters.next() } else { None };
            match character {
                '{' => is_inside = true,
                '|' if is_inside => is_skipping = true,
                '}' if is_inside => (is_inside, is_skipping) = (false, false),
                _ if is_skipping => {}
                _ => text.extend([character].into_iter().chain(escaped)),
            }
        }
        text
    }

    fn print_operand(
        writer: &Writer,
        AsmArg { form, width }: AsmArg<Reg>,
        modifier: Option<char>,
        out: &mut String,
    ) -> bool {
        let size = match (modifier, form) {
            (None | Some('x'), _) => size(width),
            (Some('b'), _) => Size::Byte,
            (Some('w'), _) => Size::Word,
            (Some('k'), _) => Size::Long,
            (Some('q'), _) | (Some('c' | 'p' | 'P'), AsmForm::Memory(_)) => Size::Quad,
            (Some(modifier), _) => return print_modified(writer, form, width, modifier, out),
        };
        if matches!(form, AsmForm::Immediate(_) | AsmForm::Symbol(..)) {
            out.push('$');
        }
        print_bare(writer, form, size, out);
        true
    }
}

/// Prints an operand, but for the `$` of a constant.
fn print_bare(writer: &Writer, form: AsmForm<Reg>, size: Size, out: &mut String) {
    let names = &writer.spelling();
    match form {
        AsmForm::Reg(X87) => out.push_str("%st"),
        AsmForm::Reg(reg) if reg.0 > X87.0 => append!(out, "%st({})", reg.0 - X87.0),
        AsmForm::Reg(reg) => out.extend(["%", register_name(reg, size)]),
        AsmForm::Memory(memory) => print_memory(out, memory, names),
        AsmForm::Immediate(value) => append!(out, "{value}"),
        AsmForm::Symbol(symbol, offset) => print_symbol(out, symbol, offset.into(), names),
    }
}

fn print_modified(
    writer: &Writer,
    form: AsmForm<Reg>,
    width: Width,
    modifier: char,
    out: &mut String,
) -> bool {
    let print = |form: AsmForm<Reg>, out: &mut String| print_bare(writer, form, Size::Quad, out);
    match (modifier, form) {
        ('z', _) if width.is_float() => out.push_str(precision(width).mnemonic()),
        ('z', _) => out.push_str(size(width).suffix()),
        ('c' | 'p' | 'P' | 'a', AsmForm::Immediate(_)) | ('c' | 'p' | 'P', AsmForm::Symbol(..)) => {
            print(form, out);
        }
        ('n', AsmForm::Immediate(value)) => print(AsmForm::Immediate(value.wrapping_neg()), out),
        ('h', AsmForm::Reg(reg)) => match HIGH_BYTES.iter().find(|entry| entry.0 == reg) {
            Some(&(_, name)) => out.extend(["%", name]),
            None => return false,
        },
        ('V', AsmForm::Reg(reg)) => out.push_str(register_name(reg, Size::Quad)),
        ('a', AsmForm::Reg(reg)) => print(AsmForm::Memory(Memory::at(reg, 0)), out),
        ('a', AsmForm::Symbol(symbol, offset)) => {
            print(AsmForm::Memory(Memory::of(symbol, offset)), out);
        }
        ('H', AsmForm::Memory(memory)) => {
            print(AsmForm::Memory(Memory { offset: memory.offset + 8, ..memory }), out);
        }
        ('A', AsmForm::Reg(_) | AsmForm::Memory(_)) => {
            out.push('*');
            print(form, out);
        }
        ('A', AsmForm::Symbol(symbol, _)) if writer.unit.may_be_elsewhere(symbol) => {
            print(form, out);
            out.push_str("@PLT");
        }
        ('A', _) => print(form, out),
        _ => return false,
    }
    true
}
