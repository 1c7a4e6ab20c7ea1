//! Builds a module from U-code: names are declared first, so that any line may use any of them.

use super::AssemblyError;
use super::operands::{OperandReader, Symbols};
use super::tokens::{Result, Tokens};
use crate::{
    Export, ExportKind, Import, InlinedCall, Instr, Label, Layout, LineEntry, Module, OPCODES,
};
use crate::{MAX_STATIC_END, Object, Param, Position, Proc, Segment, Type};
use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

/// The alignment of each named object.
const OBJECT_ALIGNMENT: u32 = 8;

type Line<'a> = (usize, Tokens<'a>);
type Located<T> = core::result::Result<T, AssemblyError>;

/// Reads U-code. The module is not verified.
pub fn assemble(text: &str) -> Located<Module> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(Tokens::new);
    let lines: Vec<Line<'_>> = (1..).zip(lines).filter(|(_, tokens)| !tokens.is_empty()).collect();
    let mut assembler = Assembler {
        opcodes: OPCODES.iter().map(|opcode| (opcode.mnemonic, opcode.byte)).collect(),
        ..Assembler::default()
    };
    let (directives, procs) = separate(&lines)?;
    let starting_with =
        |keyword| directives.iter().filter(move |&&(_, mut tokens)| tokens.eat_keyword(keyword));
    // Imports are numbered before procs, and read-only objects lie below writable ones.
    for &line in starting_with("import").chain(procs.iter().map(|lines| &lines[0])) {
        at(line, |tokens| assembler.declare_function(tokens))?;
    }
    for &line in starting_with("const").chain(starting_with("var")) {
        at(line, |tokens| assembler.define_object(tokens))?;
    }
    for &line in &directives {
        at(line, |tokens| assembler.directive(tokens))?;
    }
    for lines in procs {
        assembler.proc(lines)?;
    }
    assembler.module.debug.sort_addresses();
    Ok(assembler.module)
}

/// Reads one line, adding its number to any error.
fn at<'a, T>(
    (line, mut tokens): Line<'a>,
    read: impl FnOnce(&mut Tokens<'a>) -> Result<T>,
) -> Located<T> {
    read(&mut tokens).map_err(|message| AssemblyError { line, message })
}

/// Splits a text into the lines outside procs, and the lines of each proc up to its `end`.
fn separate<'a, 'text>(
    mut lines: &'a [Line<'text>],
) -> Located<(Vec<Line<'text>>, Vec<&'a [Line<'text>]>)> {
    let (mut directives, mut procs) = (Vec::new(), Vec::new());
    while let Some(&(line, mut tokens)) = lines.first() {
        let mut length = 1;
        if tokens.eat_keyword("proc") {
            let end = lines
                .iter()
                .position(|&(_, mut tokens)| tokens.eat_keyword("end") && tokens.is_empty());
            length +=
                end.ok_or(AssemblyError { line, message: "this proc has no `end`".into() })?;
            procs.push(&lines[..length - 1]);
        } else {
            directives.push(lines[0]);
        }
        lines = &lines[length..];
    }
    Ok((directives, procs))
}

#[derive(Default)]
struct Assembler {
    module: Module,
    symbols: Symbols,
    opcodes: BTreeMap<&'static str, u8>,
}

impl Assembler {
    fn declare_function(&mut self, tokens: &mut Tokens<'_>) -> Result<()> {
        tokens.word()?;
        let reference = tokens.reference()?;
        let number = self.symbols.functions.len() as u32;
        match self.symbols.functions.insert(reference.clone(), number) {
            Some(_) => Err(format!("there are two functions called `{}`", reference.0)),
            None => Ok(()),
        }
    }

    /// `const NAME "bytes"`, `var NAME "bytes"` or `var NAME SIZE`.
    fn define_object(&mut self, tokens: &mut Tokens<'_>) -> Result<()> {
        let read_only = tokens.word()? == "const";
        let name = tokens.name()?;
        let bytes = if tokens.at_string() { Some(tokens.string()?) } else { None };
        let size = match &bytes {
            Some(bytes) => bytes.len() as u32,
            None => tokens.integer()?,
        };
        let address = self.module.layout.static_end;
        if size > MAX_STATIC_END - address {
            return Err(format!("static data passes its limit of {MAX_STATIC_END} bytes"));
        }
        self.module.add_data(address, &bytes.unwrap_or_default());
        self.module.layout.static_end = (address + size).next_multiple_of(OBJECT_ALIGNMENT);
        if read_only {
            self.module.layout.writable_start = self.module.layout.static_end;
        }
        self.symbols.objects.insert(name.clone(), (address, size));
        self.name_object(name, address)?;
        tokens.finish()
    }

    fn name_object(&mut self, name: String, address: u32) -> Result<()> {
        let objects = &mut self.module.debug.objects;
        if self.symbols.object_numbers.insert(name.clone(), objects.len() as u32).is_some() {
            return Err(format!("there are two objects called `{name}`"));
        }
        objects.push(Object { name, address });
        Ok(())
    }

    fn directive(&mut self, tokens: &mut Tokens<'_>) -> Result<()> {
        let module = &mut self.module;
        match if tokens.at_string() { "\"" } else { tokens.word()? } {
            "const" | "var" => return Ok(()),
            "object" => self.name_object(tokens.name()?, tokens.integer()?)?,
            "interface" => module.debug.interface.extend(tokens.string()?),
            "layout" => {
                module.layout = Layout {
                    writable_start: tokens.integer()?,
                    static_end: tokens.integer()?,
                    first_function: tokens.integer()?,
                }
            }
            "signature" => module.signatures.push(tokens.signature()?),
            "import" => module
                .imports
                .push(Import { name: tokens.reference()?.0, signature: tokens.signature()? }),
            "export" => module.exports.push(export(tokens, &self.symbols)?),
            "segment" => {
                let address = tokens.integer()?;
                let bytes = if tokens.is_empty() { Vec::new() } else { tokens.string()? };
                module.segments.push(Segment { address, bytes });
            }
            "\"" => module
                .segments
                .last_mut()
                .ok_or("a string must follow a segment")?
                .bytes
                .extend(tokens.string()?),
            "file" => module.debug.files.push(tokens.name()?),
            "inlined" => {
                module
                    .debug
                    .inlined_calls
                    .push(InlinedCall { callee: tokens.name()?, call: position(tokens)? });
            }
            other => return Err(format!("unknown directive `{other}`")),
        }
        tokens.finish()
    }

    fn proc(&mut self, lines: &[Line<'_>]) -> Located<()> {
        let mut proc = at(lines[0], proc_header)?;
        self.symbols.function = self.module.function_count() as u32;
        self.symbols.labels.clear();
        for &line in &lines[1..] {
            at(line, |tokens| self.declare_label(tokens))?;
        }
        for &line in &lines[1..] {
            at(line, |tokens| self.statement(&mut proc, tokens))?;
        }
        self.module.procs.push(proc);
        Ok(())
    }

    fn declare_label(&mut self, tokens: &mut Tokens<'_>) -> Result<()> {
        let name = tokens.word()?;
        let label = Label(self.symbols.labels.len() as u32);
        if tokens.eat(":") && self.symbols.labels.insert(name.into(), label).is_some() {
            return Err(format!("the label `{name}` is placed twice"));
        }
        Ok(())
    }

    /// `[LABEL:] [INSTRUCTION]`, or `loc POSITION`.
    fn statement(&mut self, proc: &mut Proc, tokens: &mut Tokens<'_>) -> Result<()> {
        let mut word = tokens.word()?;
        if tokens.eat(":") {
            proc.body.code.push(Instr::Lab(self.symbols.labels[word]));
            if tokens.is_empty() {
                return Ok(());
            }
            word = tokens.word()?;
        }
        if word == "loc" {
            proc.body.lines.push(LineEntry {
                instr: proc.body.code.len() as u32,
                position: position(tokens)?,
            });
            return tokens.finish();
        }
        let mut operands =
            OperandReader { tokens, symbols: &self.symbols, module: &mut self.module };
        let instr = self
            .opcodes
            .get(word)
            .map_or(Ok(None), |&byte| Instr::read(byte, &mut operands, |_, instr| instr))?;
        let instr = instr.ok_or_else(|| format!("unknown instruction `{word}`"))?;
        if let Instr::Lod(ty, local) | Instr::Str(ty, local) = instr {
            make_room(proc, ty, local);
        }
        proc.body.code.push(instr);
        tokens.finish()
    }
}

/// `export NAME`, `export NAME = FUNCTION` or `export NAME = ADDRESS SIZE`.
fn export(tokens: &mut Tokens<'_>, symbols: &Symbols) -> Result<Export> {
    let name = tokens.name()?;
    let kind = if !tokens.eat("=") {
        match symbols.objects.get(&name) {
            Some(&(address, size)) => ExportKind::Data { address, size },
            None => ExportKind::Function(symbols.function(&(name.clone(), None))?),
        }
    } else if tokens.at_number() {
        ExportKind::Data { address: tokens.integer()?, size: tokens.integer()? }
    } else {
        ExportKind::Function(symbols.function(&tokens.reference()?)?)
    };
    Ok(Export { name, kind })
}

/// `FILE:LINE [in INLINED_CALL]`.
fn position(tokens: &mut Tokens<'_>) -> Result<Position> {
    let file = tokens.integer()?;
    tokens.expect(":")?;
    let line = tokens.integer()?;
    Ok(Position {
        file,
        line,
        inlined: if tokens.eat_keyword("in") { Some(tokens.integer()?) } else { None },
    })
}

/// `proc NAME(TYPE [LOCAL], ...) [-> TYPE] [ints N] [floats N] [frame N]`.
fn proc_header(tokens: &mut Tokens<'_>) -> Result<Proc> {
    tokens.word()?;
    let name: String = tokens.reference()?.0;
    let params = tokens.parenthesized(|tokens| {
        Ok(Param {
            ty: tokens.value_type()?,
            local: if tokens.at_number() { Some(tokens.integer()?) } else { None },
        })
    })?;
    let result = tokens.result_type()?;
    let mut count = |keyword| if tokens.eat_keyword(keyword) { tokens.integer() } else { Ok(0) };
    let (int_locals, float_locals, frame_size) =
        (count("ints")?, count("floats")?, count("frame")?);
    let mut proc = Proc { name, result, int_locals, float_locals, frame_size, ..Proc::default() };
    for param in &params {
        if let Some(local) = param.local {
            make_room(&mut proc, param.ty, local);
        }
    }
    proc.params = params;
    tokens.finish()?;
    Ok(proc)
}

/// Counts a local that is used, so that hand-written code need not declare how many it has.
fn make_room(proc: &mut Proc, ty: Type, local: u32) {
    let count = if ty.is_float() { &mut proc.float_locals } else { &mut proc.int_locals };
    *count = local.saturating_add(1).max(*count);
}
