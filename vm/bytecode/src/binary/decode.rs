//! Reads a file's sections, leaving procedure bodies encoded until they are asked for.

use super::code::{CodeReader, read_code, read_lines};
use super::wire::{Reader, Result};
use super::{FORMAT_VERSION, FormatError, MAGIC, section};
use crate::{Body, Export, ExportKind, Import, InlinedCall, Instr, Layout, LineEntry};
use crate::{Module, NamedAddress, Object, Param, Position, Proc, Segment};
use alloc::{string::String, vec::Vec};
use byteorder::{ByteOrder, LittleEndian};
use core::ops::Range;

/// Where a procedure's body lies in its file.
#[derive(Clone, Debug, Default)]
pub struct EncodedBody {
    code: Range<usize>,
    lines: Range<usize>,
}

impl EncodedBody {
    pub(super) fn read_code(&self, file: &[u8]) -> Result<Vec<Instr>> {
        read_code(Reader::new(file, self.code.clone()))
    }

    pub(super) fn code_reader<'a>(&self, file: &'a [u8]) -> CodeReader<'a> {
        CodeReader::new(Reader::new(file, self.code.clone()))
    }

    pub(super) fn read_lines(&self, file: &[u8]) -> Result<Vec<LineEntry>> {
        read_lines(Reader::new(file, self.lines.clone()))
    }
}

/// Reads a whole file, without verifying it.
pub fn decode(file: &[u8]) -> Result<Module> {
    let Module { layout, signatures, imports, procs, exports, segments, debug } = outline(file)?;
    let decode_proc = |proc| {
        let Proc::<EncodedBody> {
            name,
            params,
            result,
            int_locals,
            float_locals,
            frame_size,
            body: encoded,
        } = proc;
        let body = Body { code: encoded.read_code(file)?, lines: encoded.read_lines(file)? };
        Ok(Proc { name, params, result, int_locals, float_locals, frame_size, body })
    };
    let procs = procs.into_iter().map(decode_proc).collect::<Result<_>>()?;
    Ok(Module { layout, signatures, imports, procs, exports, segments, debug })
}

/// Reads everything but the bodies.
pub(super) fn outline(file: &[u8]) -> Result<Module<EncodedBody>> {
    let mut reader = Reader::new(file, 0..file.len());
    if reader.take(MAGIC.len()) != Ok(&MAGIC) {
        return Err(FormatError::NotBytecode);
    }
    let version = LittleEndian::read_u16(reader.take(2)?);
    if version != FORMAT_VERSION {
        return Err(FormatError::Version(version));
    }
    let mut module = Module::default();
    let mut previous = 0;
    while previous != section::END {
        let id = reader.byte()?;
        if id <= previous {
            return Err(reader.corrupt("a section is repeated or out of order"));
        }
        read_section(id, Reader::new(file, reader.span()?), &mut module)?;
        previous = id;
    }
    if reader.is_empty() {
        Ok(module)
    } else {
        Err(reader.corrupt("data follows the last section"))
    }
}

fn read_section(id: u8, mut reader: Reader<'_>, module: &mut Module<EncodedBody>) -> Result<()> {
    match id {
        section::LAYOUT => module.layout = layout(&mut reader)?,
        section::SIGNATURES => module.signatures = reader.list(Reader::signature)?,
        section::IMPORTS => module.imports = reader.list(import)?,
        section::EXPORTS => module.exports = reader.list(export)?,
        section::CODE => module.procs = reader.list(proc)?,
        section::DATA => module.segments = segments(&mut reader)?,
        section::NAMES => {
            for proc in &mut module.procs {
                proc.name = reader.string()?;
            }
        }
        section::LINES => {
            module.debug.files = reader.list(Reader::string)?;
            module.debug.inlined_calls = reader.list(inlined_call)?;
            for proc in &mut module.procs {
                proc.body.lines = reader.span()?;
            }
        }
        section::OBJECTS => {
            module.debug.objects = reader.list(object)?;
            module.debug.addresses = reader.list(named_address)?;
        }
        section::INTERFACE => module.debug.interface = reader.take(reader.remaining())?.to_vec(),
        _ if id >= section::FIRST_OPTIONAL => return Ok(()),
        _ => return Err(reader.corrupt("unknown required section")),
    }
    if reader.is_empty() {
        Ok(())
    } else {
        Err(reader.corrupt("a section is longer than its contents"))
    }
}

fn layout(reader: &mut Reader<'_>) -> Result<Layout> {
    Ok(Layout {
        writable_start: reader.unsigned()?,
        static_end: reader.unsigned()?,
        first_function: reader.unsigned()?,
    })
}

fn import(reader: &mut Reader<'_>) -> Result<Import> {
    Ok(Import { name: reader.string()?, signature: reader.signature()? })
}

fn export(reader: &mut Reader<'_>) -> Result<Export> {
    let name = reader.string()?;
    let kind = match reader.byte()? {
        0 => ExportKind::Function(reader.unsigned()?),
        1 => ExportKind::Data { address: reader.unsigned()?, size: reader.unsigned()? },
        _ => return Err(reader.corrupt("unknown kind of export")),
    };
    Ok(Export { name, kind })
}

fn proc(reader: &mut Reader<'_>) -> Result<Proc<EncodedBody>> {
    Ok(Proc {
        name: String::new(),
        params: reader
            .list(|reader| Ok(Param { ty: reader.value_type()?, local: reader.optional()? }))?,
        result: reader.result_type()?,
        int_locals: reader.unsigned()?,
        float_locals: reader.unsigned()?,
        frame_size: reader.unsigned()?,
        body: EncodedBody { code: reader.span()?, lines: 0..0 },
    })
}

fn segments(reader: &mut Reader<'_>) -> Result<Vec<Segment>> {
    let mut end = 0;
    reader.list(|reader| {
        let address = end + u64::from(reader.unsigned()?);
        let bytes = reader.blob()?;
        end = address + bytes.len() as u64;
        Ok(Segment { address: reader.narrow(address)?, bytes: bytes.into() })
    })
}

fn inlined_call(reader: &mut Reader<'_>) -> Result<InlinedCall> {
    let callee = reader.string()?;
    let call = Position {
        file: reader.unsigned()?,
        line: reader.unsigned()?,
        inlined: reader.optional()?,
    };
    Ok(InlinedCall { callee, call })
}

fn object(reader: &mut Reader<'_>) -> Result<Object> {
    Ok(Object { name: reader.string()?, address: reader.unsigned()? })
}

fn named_address(reader: &mut Reader<'_>) -> Result<NamedAddress> {
    Ok(NamedAddress {
        function: reader.unsigned()?,
        address: reader.unsigned()?,
        object: reader.unsigned()?,
    })
}
