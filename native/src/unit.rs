//! What all the functions of a module share: how symbols are spelled and reached, and the numbers
//! of source files.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use svc_ir::{Body, Linkage, Module, Sym, Table, Visibility};

use crate::{Options, Relocation};

/// Appends a formatted line to a `String`.
macro_rules! add_line {
    ($out:expr, $($format:tt)+) => {{
        use std::fmt::Write as _;
        writeln!($out, $($format)+).expect("a string takes any text")
    }};
}
pub(crate) use add_line;

pub(crate) struct Unit<'a> {
    pub module: &'a Module,
    pub options: &'a Options,
    /// As the assembler needs to see them.
    pub names: Table<Sym, String>,
    /// Empty without line tables.
    files: Vec<&'a str>,
    file_numbers: FxHashMap<&'a str, usize>,
}

impl<'a> Unit<'a> {
    pub fn new(module: &'a Module, options: &'a Options) -> Unit<'a> {
        let names = module.symbols.values().map(|symbol| spelled(&symbol.name)).collect();
        let (mut files, mut file_numbers) = (Vec::new(), FxHashMap::default());
        for scope in module
            .funcs()
            .filter(|_| options.debug_lines)
            .flat_map(|(_, func)| func.scopes.values())
        {
            file_numbers.entry(&*scope.file).or_insert_with(|| {
                files.push(&*scope.file);
                files.len()
            });
        }
        Unit { module, options, names, files, file_numbers }
    }

    pub fn file_number(&self, file: &Arc<str>) -> Option<usize> {
        self.file_numbers.get(&**file).copied()
    }

    pub fn is_shared(&self) -> bool {
        self.options.relocation == Relocation::Pic
    }

    /// Whether a symbol is sure to be in the same executable or library, at a fixed distance from
    /// the code.
    pub fn is_near(&self, sym: Sym) -> bool {
        let symbol = &self.module.symbols[sym];
        match (symbol.linkage, symbol.is_defined()) {
            (Linkage::Internal, _) => true,
            (Linkage::Weak, false) => false,
            (_, is_defined) => {
                symbol.visibility == Visibility::Hidden || (is_defined && !self.is_shared())
            }
        }
    }

    /// Whether it is near, or data that an executable's linker would copy near from wherever it is
    /// defined.
    pub fn is_near_or_copied(&self, sym: Sym) -> bool {
        let symbol = &self.module.symbols[sym];
        self.is_near(sym)
            || (!self.is_shared()
                && matches!(symbol.body, Body::ExternData)
                && symbol.linkage == Linkage::External)
    }

    pub fn write_preamble(&self, out: &mut String) {
        for (file, number) in self.files.iter().zip(1..) {
            add_line!(out, "\t.file {number} {}", quoted(file.as_bytes()));
        }
        add_line!(out, "\t.section .note.GNU-stack,\"\",@progbits\n\t.text");
        self.module.assembly.iter().for_each(|text| add_line!(out, "{text}"));
    }

    /// Writes a symbol's binding and visibility.
    pub fn write_binding(&self, sym: Sym, out: &mut String) {
        let (symbol, name) = (&self.module.symbols[sym], &self.names[sym]);
        match symbol.linkage {
            Linkage::Internal => return,
            Linkage::Weak => add_line!(out, "\t.weak {name}"),
            Linkage::External if symbol.is_defined() => add_line!(out, "\t.globl {name}"),
            _ => {}
        }
        if symbol.visibility != Visibility::Default {
            add_line!(out, "\t.{} {name}", symbol.visibility);
        }
    }
}

/// A symbol's or section's name, in quotes unless it is plain.
pub(crate) fn spelled(name: &str) -> String {
    let is_plain = name
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$') || !c.is_ascii());
    if is_plain && !name.starts_with(|c: char| c.is_ascii_digit() || c == '$') {
        return name.to_owned();
    }
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// A string literal for the assembler.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len() + 2);
    text.push('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if !matches!(byte, b'"' | b'\\') => text.push(byte.into()),
            _ => text.extend(
                [b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]
                    .map(char::from),
            ),
        }
    }
    text.push('"');
    text
}
