//! Prints the stream of items for the GNU assembler.

use svc_ir::{Body, Linkage, Sym, Visibility};
use svc_isa::{Instruction, Names, Symbol, append, print_symbol};

use super::{Contents, Definition, Format, Item, Part, Section, Unwind, dwarf_text};
use crate::Error;
use crate::debug::Description;
use crate::unit::{Unit, global};

const BYTES_PER_LINE: usize = 256;

/// Spells symbols, and the local labels of `owner`.
pub(crate) struct Spelling<'a> {
    pub unit: &'a Unit<'a>,
    pub owner: Sym,
}

impl Names for Spelling<'_> {
    fn write(&self, symbol: Symbol, out: &mut String) {
        match symbol {
            Symbol::Global(number) => print_name(self.unit.name(number), out),
            Symbol::Local(label) => append!(out, ".L{}_{label}", self.owner.0),
        }
    }
}

/// Joins the texts of a module's definitions, and adds the symbols that have no part of their own.
pub(crate) fn print_module(
    unit: &Unit,
    format: &Format,
    definitions: &[(String, Option<Box<Description>>)],
) -> Result<String, Error> {
    let mut out = String::from(format.preamble);
    for (file, number) in unit.files.iter().zip(1..) {
        append!(out, "\t.file {number} ");
        print_string(file.as_bytes(), &mut out);
        out.push('\n');
    }
    out.push_str("\t.section .note.GNU-stack,\"\",@progbits\n");
    // Each definition names its own section, but the program's assembly expects this one.
    if !unit.module.assembly.is_empty() {
        out.push_str("\t.text\n");
    }
    for text in &unit.module.assembly {
        append!(out, "{text}\n");
    }
    out.extend(definitions.iter().map(|(text, _)| text.as_str()));

    let mut is_referenced = unit.module.symbols.table(false);
    for symbol in unit.module.symbols.values().filter(|symbol| symbol.is_defined()) {
        symbol.for_each_reference(|sym| is_referenced[sym] = true);
    }
    for (sym, symbol) in unit.module.symbols.iter() {
        match &symbol.body {
            &Body::Alias(original) => {
                print_binding(unit, sym, &mut out);
                append!(out, "\t.set {},{}\n", spelled(unit, sym), spelled(unit, original));
            }
            Body::Data(data) if symbol.linkage == Linkage::Common => {
                let directive = if symbol.thread_local { "tls_common" } else { "comm" };
                print_binding(unit, sym, &mut out);
                append!(
                    out,
                    "\t.{directive} {},{},{}\n",
                    spelled(unit, sym),
                    data.size,
                    data.align
                );
            }
            // To mention a hidden symbol is to demand its definition.
            _ if !symbol.is_defined() && is_referenced[sym] => print_binding(unit, sym, &mut out),
            _ => {}
        }
    }
    if !unit.files.is_empty() {
        let functions: Vec<&Description> =
            definitions.iter().filter_map(|(_, it)| it.as_deref()).collect();
        dwarf_text::print(unit, &functions, &mut out)?;
    }
    Ok(out)
}

pub(crate) fn print_definition<T: Instruction>(
    unit: &Unit,
    format: &Format,
    definition: &Definition<T>,
) -> String {
    let names = Spelling { unit, owner: definition.sym };
    let mut out = String::new();
    for part in &definition.parts {
        print_part(&names, format, part, &mut out);
    }
    out
}

fn print_part<T: Instruction>(names: &Spelling, format: &Format, part: &Part<T>, out: &mut String) {
    let unit = names.unit;
    out.reserve(128 + 24 * part.items.len());
    print_section(&part.section, out);
    if part.align > 1 {
        append!(out, "\t.balign {}\n", part.align);
    }
    let is_function = part.symbol.is_some_and(|sym| unit.module.symbols[sym].as_func().is_some());
    if let Some(sym) = part.symbol {
        let kind = if is_function { "function" } else { "object" };
        print_binding(unit, sym, out);
        append!(out, "\t.type {0},@{kind}\n{0}:\n", spelled(unit, sym));
    }
    if is_function {
        out.push_str("\t.cfi_startproc\n");
    }
    for item in &part.items {
        print_item(names, format, item, out);
    }
    if is_function {
        out.push_str("\t.cfi_endproc\n");
    }
    if let Some(sym) = part.symbol {
        append!(out, "\t.size {0},.-{0}\n", spelled(unit, sym));
    }
}

fn print_item<T: Instruction>(names: &Spelling, format: &Format, item: &Item<T>, out: &mut String) {
    if !matches!(item, Item::Label(_) | Item::Point(_)) {
        out.push('\t');
    }
    match *item {
        Item::Inst(inst) => inst.print(out, names),
        Item::Label(label) | Item::Point(label) => {
            names.write(Symbol::Local(label), out);
            out.push(':');
        }
        Item::Align { bytes, most_padding } => {
            append!(out, ".p2align {},,{most_padding}", bytes.ilog2());
        }
        Item::Unwind(unwind) => print_unwind(format, unwind, out),
        Item::Line { file, line } => append!(out, ".loc {file} {line}"),
        Item::Asm(ref text) => out.push_str(text),
        Item::Bytes(bytes) => print_bytes(bytes, out),
        Item::Word(bits) => append!(out, ".quad {bits:#x}"),
        Item::Zeros(count) => append!(out, ".zero {count}"),
        Item::Address(symbol, offset) => {
            out.push_str(".quad ");
            print_symbol(out, symbol, offset, names);
        }
    }
    out.push('\n');
}

pub(super) fn print_bytes(bytes: &[u8], out: &mut String) {
    for (position, chunk) in bytes.chunks(BYTES_PER_LINE).enumerate() {
        out.push_str(if position == 0 { ".ascii " } else { "\n\t.ascii " });
        print_string(chunk, out);
    }
}

fn print_unwind(format: &Format, unwind: Unwind, out: &mut String) {
    let number = format.dwarf_number;
    match unwind {
        Unwind::Top { reg, depth } => append!(out, ".cfi_def_cfa {},{depth}", number(reg)),
        Unwind::Saved { reg, depth } => append!(out, ".cfi_offset {},-{depth}", number(reg)),
        Unwind::Restored(reg) => append!(out, ".cfi_restore {}", number(reg)),
        Unwind::ToggleSigning => out.push_str(".cfi_negate_ra_state"),
        Unwind::Remember => out.push_str(".cfi_remember_state"),
        Unwind::Recall => out.push_str(".cfi_restore_state"),
    }
}

fn print_section(section: &Section, out: &mut String) {
    if matches!(&*section.name, ".text" | ".data" | ".bss") {
        return append!(out, "\t{}\n", section.name);
    }
    out.push_str("\t.section ");
    print_name(&section.name, out);
    out.push_str(if section.is_excluded { ",\"e" } else { ",\"a" });
    let flags = [
        ('w', section.is_writable),
        ('x', section.is_code),
        ('T', section.is_thread_local),
        ('R', section.is_retained),
    ];
    for (letter, is_set) in flags {
        if is_set {
            out.push(letter);
        }
    }
    let kind = match section.contents {
        Contents::Bytes => "progbits",
        Contents::Zeros => "nobits",
        Contents::Note => "note",
        Contents::EarlyConstructors => "preinit_array",
        Contents::Constructors => "init_array",
        Contents::Destructors => "fini_array",
    };
    append!(out, "\",@{kind}\n");
}

/// Prints a symbol's binding and visibility.
fn print_binding(unit: &Unit, sym: Sym, out: &mut String) {
    let symbol = &unit.module.symbols[sym];
    match symbol.linkage {
        Linkage::Internal => return,
        Linkage::Weak => append!(out, "\t.weak {}\n", spelled(unit, sym)),
        Linkage::External if symbol.is_defined() => {
            append!(out, "\t.globl {}\n", spelled(unit, sym));
        }
        _ => {}
    }
    if symbol.visibility != Visibility::Default {
        append!(out, "\t.{} {}\n", symbol.visibility, spelled(unit, sym));
    }
}

fn spelled(unit: &Unit, sym: Sym) -> String {
    let mut name = String::new();
    Spelling { unit, owner: sym }.write(global(sym), &mut name);
    name
}

/// Prints a symbol's or section's name, in quotes unless it is plain.
fn print_name(name: &str, out: &mut String) {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.$".contains(c) || !c.is_ascii();
    if name.chars().all(is_plain) && !name.starts_with(|c: char| c.is_ascii_digit() || c == '$') {
        return out.push_str(name);
    }
    append!(out, "\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"));
}

fn print_string(bytes: &[u8], out: &mut String) {
    out.push('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if !matches!(byte, b'"' | b'\\') => out.push(byte.into()),
            _ => append!(out, "\\{byte:03o}"),
        }
    }
    out.push('"');
}
