//! Prints a module as U-code that assembles to the same module.

use super::is_name_char;
use crate::opcodes::Immediate;
use crate::{ExportKind, Instr, Module, Position, Proc};
use alloc::{collections::BTreeMap, format, string::String, string::ToString, vec::Vec};
use core::fmt::{self, Display, Formatter};

const DATA_BYTES_PER_LINE: usize = 48;

/// The U-code of a module. It need not be valid.
pub fn disassemble(module: &Module) -> String {
    Listing { module, functions: function_references(module) }.to_string()
}

/// One instruction of the function `owner`, as it would appear in a listing but for the numbers
/// that tell namesakes apart.
pub fn display_instr<'a, B>(
    module: &'a Module<B>,
    owner: u32,
    instr: &'a Instr,
) -> impl Display + 'a {
    fmt::from_fn(move |f| {
        write_instr(f, module, owner, instr, |function| match module.function_name(function) {
            "" => format!("#{function}"),
            name => quote_name(name),
        })
    })
}

/// How the listing refers to each function: by name, with `#number` where that is missing or
/// shared.
fn function_references(module: &Module) -> Vec<String> {
    let names: Vec<_> =
        (0..module.function_count()).map(|function| module.function_name(function)).collect();
    let mut uses = BTreeMap::<&str, usize>::new();
    for name in &names {
        *uses.entry(name).or_default() += 1;
    }
    let reference = |(number, name): (usize, &&str)| match (*name, uses[name]) {
        ("", _) => format!("#{number}"),
        (name, 1) => quote_name(name),
        (name, _) => format!("{}#{number}", quote_name(name)),
    };
    names.iter().enumerate().map(reference).collect()
}

fn quote_name(name: &str) -> String {
    let plain = name.chars().all(is_name_char) && name.starts_with(|c: char| !c.is_ascii_digit());
    if plain { name.into() } else { quote(name.as_bytes()) }
}

fn quote(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.escape_ascii()).replace("\\x00", "\\0")
}

struct Listing<'a> {
    module: &'a Module,
    functions: Vec<String>,
}

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let module = self.module;
        let layout = module.layout;
        writeln!(
            f,
            "layout {} {} {}",
            layout.writable_start, layout.static_end, layout.first_function
        )?;
        for signature in &module.signatures {
            writeln!(f, "signature {signature}")?;
        }
        for (import, reference) in module.imports.iter().zip(&self.functions) {
            writeln!(f, "import {reference}{}", import.signature)?;
        }
        self.write_exports(f)?;
        for bytes in module.debug.interface.chunks(DATA_BYTES_PER_LINE) {
            writeln!(f, "interface {}", quote(bytes))?;
        }
        for object in &module.debug.objects {
            writeln!(f, "object {} {}", quote_name(&object.name), object.address)?;
        }
        self.write_segments(f)?;
        for (number, file) in module.debug.files.iter().enumerate() {
            writeln!(f, "file {} ; {number}", quote(file.as_bytes()))?;
        }
        for (number, inlined) in module.debug.inlined_calls.iter().enumerate() {
            writeln!(
                f,
                "inlined {} {} ; {number}",
                quote_name(&inlined.callee),
                position(inlined.call)
            )?;
        }
        for (proc, number) in module.procs.iter().zip(module.imports.len()..) {
            self.write_proc(f, proc, number)?;
        }
        Ok(())
    }
}

impl Listing<'_> {
    fn function(&self, function: usize) -> String {
        self.functions.get(function).cloned().unwrap_or_else(|| format!("#{function}"))
    }

    fn write_exports(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for export in &self.module.exports {
            write!(f, "export {} = ", quote_name(&export.name))?;
            match export.kind {
                ExportKind::Function(function) => {
                    writeln!(f, "{}", self.function(function as usize))?;
                }
                ExportKind::Data { address, size } => writeln!(f, "{address} {size}")?,
            }
        }
        Ok(())
    }

    fn write_segments(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for segment in &self.module.segments {
            for (line, bytes) in segment.bytes.chunks(DATA_BYTES_PER_LINE).enumerate() {
                match line {
                    0 => writeln!(f, "segment {} {}", segment.address, quote(bytes))?,
                    _ => writeln!(f, "    {}", quote(bytes))?,
                }
            }
            if segment.bytes.is_empty() {
                writeln!(f, "segment {}", segment.address)?;
            }
        }
        Ok(())
    }

    fn write_proc(&self, f: &mut Formatter<'_>, proc: &Proc, number: usize) -> fmt::Result {
        let reference = &self.functions[number];
        let params = proc.params.iter().map(|param| match param.local {
            Some(local) => format!("{} {local}", param.ty),
            None => param.ty.to_string(),
        });
        write!(f, "\nproc {reference}({})", params.collect::<Vec<_>>().join(", "))?;
        if let Some(result) = proc.result {
            write!(f, " -> {result}")?;
        }
        for (keyword, count) in
            [("ints", proc.int_locals), ("floats", proc.float_locals), ("frame", proc.frame_size)]
        {
            if count != 0 {
                write!(f, " {keyword} {count}")?;
            }
        }
        writeln!(f)?;
        let mut lines = proc.body.lines.iter().peekable();
        for (index, instr) in proc.body.code.iter().enumerate() {
            while let Some(entry) = lines.next_if(|entry| entry.instr as usize <= index) {
                writeln!(f, "  loc {}", position(entry.position))?;
            }
            if !matches!(instr, Instr::Lab(_)) {
                f.write_str("    ")?;
            }
            write_instr(f, self.module, number as u32, instr, |function| self.function(function))?;
            writeln!(f)?;
        }
        for entry in lines {
            writeln!(f, "  loc {}", position(entry.position))?;
        }
        writeln!(f, "end")
    }
}

fn position(Position { file, line, inlined }: Position) -> String {
    match inlined {
        Some(call) => format!("{file}:{line} in {call}"),
        None => format!("{file}:{line}"),
    }
}

fn write_instr<B>(
    f: &mut Formatter<'_>,
    module: &Module<B>,
    owner: u32,
    instr: &Instr,
    function_reference: impl Fn(usize) -> String,
) -> fmt::Result {
    if let Instr::Lab(label) = instr {
        return write!(f, "L{}:", label.0);
    }
    let Some((opcode, immediate)) = instr.parts() else {
        return write!(f, "<no such instruction: {instr:?}>");
    };
    f.write_str(opcode.mnemonic)?;
    match immediate {
        Immediate::None => Ok(()),
        Immediate::Int(0) if !matches!(instr, Instr::LdcI32(_)) => Ok(()),
        Immediate::Label(label) => write!(f, " L{}", label.0),
        Immediate::Table(table) => {
            for label in &table.targets {
                write!(f, " L{}", label.0)?;
            }
            write!(f, " else L{}", table.default.0)
        }
        Immediate::Function(&function) => write!(f, " {}", function_reference(function as usize)),
        Immediate::Signature(&index) => {
            let signature = module.signatures.get(index as usize);
            let first_of_its_kind =
                module.signatures.iter().position(|other| Some(other) == signature);
            match signature {
                Some(signature) if first_of_its_kind == Some(index as usize) => {
                    write!(f, " {signature}")
                }
                _ => write!(f, " {index}"),
            }
        }
        Immediate::Number(number) => write!(f, " {number}"),
        Immediate::Int(value) => write!(f, " {value}"),
        Immediate::Long(&value) => match module.debug.object_at(owner, value) {
            Some((name, 0)) => write!(f, " {}", quote_name(name)),
            Some((name, offset)) => write!(f, " {}{offset:+}", quote_name(name)),
            None => write!(f, " {value}"),
        },
        Immediate::Float(&bits) if f32::from_bits(bits).is_nan() => write!(f, " {bits:#x}"),
        Immediate::Float(&bits) => write!(f, " {:?}", f32::from_bits(bits)),
        Immediate::Double(&bits) if f64::from_bits(bits).is_nan() => write!(f, " {bits:#x}"),
        Immediate::Double(&bits) => write!(f, " {:?}", f64::from_bits(bits)),
    }
}
