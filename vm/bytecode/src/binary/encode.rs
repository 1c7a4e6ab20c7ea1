//! Writes a module as a file.

use super::code::{write_code, write_lines};
use super::wire::Writer;
use super::{FORMAT_VERSION, MAGIC, section};
use crate::{Export, ExportKind, Module, Proc, VerifyError, verify};
use alloc::vec::Vec;

/// Verifies a module and gives its file.
pub fn encode(module: &Module) -> Result<Vec<u8>, VerifyError> {
    verify(module)?;
    let mut out = Writer::default();
    out.bytes.extend(MAGIC);
    out.bytes.extend(FORMAT_VERSION.to_le_bytes());
    let mut section = |id, contents: fn(&mut Writer, &Module)| {
        out.byte(id);
        out.nested(|out| contents(out, module));
    };
    section(section::LAYOUT, layout);
    section(section::SIGNATURES, |out, module| out.list(&module.signatures, Writer::signature));
    section(section::IMPORTS, imports);
    section(section::EXPORTS, |out, module| out.list(&module.exports, export));
    section(section::CODE, |out, module| out.list(&module.procs, proc));
    section(section::DATA, data);
    if module.procs.iter().any(|proc| !proc.name.is_empty()) {
        section(section::NAMES, |out, module| {
            for proc in &module.procs {
                out.blob(proc.name.as_bytes());
            }
        });
    }
    if !module.debug.files.is_empty() {
        section(section::LINES, lines);
    }
    if !module.debug.objects.is_empty() {
        section(section::OBJECTS, objects);
    }
    if !module.debug.interface.is_empty() {
        section(section::INTERFACE, |out, module| out.bytes.extend(&module.debug.interface));
    }
    section(section::END, |_, _| {});
    Ok(out.bytes)
}

fn layout(out: &mut Writer, module: &Module) {
    out.unsigned(module.layout.writable_start);
    out.unsigned(module.layout.static_end);
    out.unsigned(module.layout.first_function);
}

fn imports(out: &mut Writer, module: &Module) {
    out.list(&module.imports, |out, import| {
        out.blob(import.name.as_bytes());
        out.signature(&import.signature);
    });
}

fn export(out: &mut Writer, export: &Export) {
    out.blob(export.name.as_bytes());
    match export.kind {
        ExportKind::Function(function) => {
            out.byte(0);
            out.unsigned(function);
        }
        ExportKind::Data { address, size } => {
            out.byte(1);
            out.unsigned(address);
            out.unsigned(size);
        }
    }
}

fn proc(out: &mut Writer, proc: &Proc) {
    out.list(&proc.params, |out, param| {
        out.byte(param.ty as u8);
        out.optional(param.local);
    });
    out.result_type(proc.result);
    out.unsigned(proc.int_locals);
    out.unsigned(proc.float_locals);
    out.unsigned(proc.frame_size);
    out.nested(|out| write_code(out, &proc.body.code));
}

fn data(out: &mut Writer, module: &Module) {
    let mut end = 0;
    out.list(&module.segments, |out, segment| {
        out.unsigned(segment.address - end);
        out.blob(&segment.bytes);
        end = segment.address + segment.bytes.len() as u32;
    });
}

fn lines(out: &mut Writer, module: &Module) {
    out.list(&module.debug.files, |out, file| out.blob(file.as_bytes()));
    out.list(&module.debug.inlined_calls, |out, inlined| {
        out.blob(inlined.callee.as_bytes());
        out.unsigned(inlined.call.file);
        out.unsigned(inlined.call.line);
        out.optional(inlined.call.inlined);
    });
    for proc in &module.procs {
        out.nested(|out| write_lines(out, &proc.body.lines));
    }
}

fn objects(out: &mut Writer, module: &Module) {
    out.list(&module.debug.objects, |out, object| {
        out.blob(object.name.as_bytes());
        out.unsigned(object.address);
    });
    out.list(&module.debug.addresses, |out, named| {
        out.unsigned(named.function);
        out.unsigned(named.address);
        out.unsigned(named.object);
    });
}
