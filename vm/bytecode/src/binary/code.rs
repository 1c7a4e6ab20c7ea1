//! The encoding of a procedure's instructions and of its line entries.
//!
//! Labels are numbered in order of appearance, and a jump gives its target relative to the number
//! of labels before it, which usually takes one byte. The hottest locals have one-byte forms.

use super::FormatError;
use super::wire::{Reader, Result, Writer};
use crate::opcodes::{Immediate, ImmediateSource};
use crate::{Instr, JumpTable, Label, LineEntry, Opcode, Position, Type};
use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};
use byteorder::{ByteOrder, LittleEndian};

/// The first bytes of the four rows of short forms; the low four bits are the local.
const SHORT_LOD_I32: u8 = 0xc0;
const SHORT_LOD_I64: u8 = 0xd0;
const SHORT_STR_I32: u8 = 0xe0;
const SHORT_STR_I64: u8 = 0xf0;
const SHORT_LOCALS: u8 = 16;
const LAB: u8 = 0;

/// Writes verified code.
pub fn write_code(out: &mut Writer, code: &[Instr]) {
    let placed = code
        .iter()
        .filter_map(|instr| if let Instr::Lab(label) = instr { Some(*label) } else { None });
    let numbers: BTreeMap<Label, i64> = placed.zip(0..).collect();
    let mut labels_before = 0;
    for instr in code {
        if let Some(byte) = short_form(instr) {
            out.byte(byte);
            continue;
        }
        let (opcode, immediate) = instr.parts().expect("rule V5: the instruction exists");
        out.byte(opcode.byte);
        match immediate {
            Immediate::None => {}
            Immediate::Label(_) if matches!(instr, Instr::Lab(_)) => labels_before += 1,
            Immediate::Label(to) => out.signed(numbers[to] - labels_before),
            Immediate::Table(table) => {
                out.list(&table.targets, |out, to| out.signed(numbers[to] - labels_before));
                out.signed(numbers[&table.default] - labels_before);
            }
            Immediate::Function(&number)
            | Immediate::Signature(&number)
            | Immediate::Number(&number) => {
                out.unsigned(number);
            }
            Immediate::Int(&value) => out.signed(value),
            Immediate::Long(&value) => out.signed(value),
            Immediate::Float(bits) => out.bytes.extend(bits.to_le_bytes()),
            Immediate::Double(bits) => out.bytes.extend(bits.to_le_bytes()),
        }
    }
}

fn short_form(instr: &Instr) -> Option<u8> {
    let (row, local) = match *instr {
        Instr::Lod(Type::I32, local) => (SHORT_LOD_I32, local),
        Instr::Lod(Type::I64, local) => (SHORT_LOD_I64, local),
        Instr::Str(Type::I32, local) => (SHORT_STR_I32, local),
        Instr::Str(Type::I64, local) => (SHORT_STR_I64, local),
        _ => return None,
    };
    (local < SHORT_LOCALS.into()).then(|| row + local as u8)
}

/// Reads all the instructions that `reader` holds.
pub fn read_code(reader: Reader<'_>) -> Result<Vec<Instr>> {
    let mut code = Vec::with_capacity(reader.remaining() * 3 / 4);
    CodeReader::new(reader).visit_all(|_, instr| -> Result<()> {
        code.push(instr);
        Ok(())
    })?;
    Ok(code)
}

pub struct CodeReader<'a> {
    reader: Reader<'a>,
    labels_before: u32,
}

impl<'a> CodeReader<'a> {
    pub fn new(reader: Reader<'a>) -> Self {
        CodeReader { reader, labels_before: 0 }
    }

    /// Gives `visit` each instruction, with its row of the table. An inlined `visit` gets a copy
    /// for each opcode, in which its own tests of the opcode fold away.
    #[inline(always)]
    pub fn visit_all<E: From<FormatError>>(
        mut self,
        mut visit: impl FnMut(Option<&'static Opcode>, Instr) -> core::result::Result<(), E>,
    ) -> core::result::Result<(), E> {
        macro_rules! visit {
            ($instr:expr) => {{
                let instr = $instr;
                visit(instr.opcode(), instr)?
            }};
        }
        while !self.reader.is_empty() {
            let byte = self.reader.byte()?;
            let local = u32::from(byte % SHORT_LOCALS);
            match byte {
                SHORT_STR_I64.. => visit!(Instr::Str(Type::I64, local)),
                SHORT_STR_I32.. => visit!(Instr::Str(Type::I32, local)),
                SHORT_LOD_I64.. => visit!(Instr::Lod(Type::I64, local)),
                SHORT_LOD_I32.. => visit!(Instr::Lod(Type::I32, local)),
                LAB => {
                    self.labels_before += 1;
                    visit!(Instr::Lab(Label(self.labels_before - 1)));
                }
                _ => {
                    let visited = Instr::read(
                        byte,
                        &mut self,
                        #[cfg_attr(not(debug_assertions), inline(always))]
                        |opcode, instr| visit(Some(opcode), instr),
                    )?;
                    visited.ok_or_else(|| self.reader.corrupt("unknown opcode"))??;
                }
            }
        }
        Ok(())
    }
}

impl ImmediateSource for CodeReader<'_> {
    type Error = FormatError;

    #[inline]
    fn label(&mut self) -> Result<Label> {
        self.reader.relative_to(self.labels_before).map(Label)
    }

    fn table(&mut self) -> Result<Box<JumpTable>> {
        let targets =
            self.reader.list(|reader| reader.relative_to(self.labels_before).map(Label))?;
        Ok(Box::new(JumpTable { targets, default: self.label()? }))
    }

    #[inline]
    fn function(&mut self) -> Result<u32> {
        self.reader.unsigned()
    }

    #[inline]
    fn signature(&mut self) -> Result<u32> {
        self.reader.unsigned()
    }

    #[inline]
    fn number(&mut self) -> Result<u32> {
        self.reader.unsigned()
    }

    #[inline]
    fn int(&mut self) -> Result<i32> {
        let value = self.reader.signed()?;
        self.reader.narrow(value)
    }

    #[inline]
    fn long(&mut self) -> Result<i64> {
        self.reader.signed()
    }

    fn float(&mut self) -> Result<u32> {
        self.reader.take(4).map(LittleEndian::read_u32)
    }

    fn double(&mut self) -> Result<u64> {
        self.reader.take(8).map(LittleEndian::read_u64)
    }
}

/// Each entry is written as a difference from the one before. The lowest bit of the step in
/// instructions says whether the file and the inlined call follow.
pub fn write_lines(out: &mut Writer, lines: &[LineEntry]) {
    let mut last = LineEntry { instr: 0, position: Position::default() };
    for &entry in lines {
        let Position { file, line, inlined } = entry.position;
        let moved = (file, inlined) != (last.position.file, last.position.inlined);
        out.unsigned((entry.instr - last.instr) << 1 | u32::from(moved));
        out.signed(i64::from(line) - i64::from(last.position.line));
        if moved {
            out.unsigned(file);
            out.optional(inlined);
        }
        last = entry;
    }
}

pub fn read_lines(mut reader: Reader<'_>) -> Result<Vec<LineEntry>> {
    let mut lines = Vec::new();
    let mut entry = LineEntry { instr: 0, position: Position::default() };
    while !reader.is_empty() {
        let step = reader.unsigned()?;
        entry.instr = entry.instr.saturating_add(step >> 1);
        entry.position.line = reader.relative_to(entry.position.line)?;
        if step & 1 != 0 {
            entry.position.file = reader.unsigned()?;
            entry.position.inlined = reader.optional()?;
        }
        lines.push(entry);
    }
    Ok(lines)
}
