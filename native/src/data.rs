//! Everything in a module but its code: data, aliases, and the lists of constructors and
//! destructors.

use rustc_hash::FxHashSet;
use svc_ir::{Body, Content, Data, Func, Linkage, Sym, Symbol};

use crate::unit::{Unit, add_line, quoted, spelled};

const BYTES_PER_LINE: usize = 256;
const DEFAULT_PRIORITY: u16 = u16::MAX;

pub(crate) fn write_symbols(unit: &Unit, out: &mut String) {
    let mut is_referenced = unit.module.symbols.table(false);
    for symbol in unit.module.symbols.values().filter(|symbol| symbol.is_defined()) {
        symbol.for_each_reference(|sym| is_referenced[sym] = true);
    }
    // The assembler refuses a section whose flags change, so one member that is written decides for
    // all.
    let is_written = |symbol: &&Symbol| {
        symbol.as_data().is_some_and(|data| !data.read_only || has_addresses(data))
    };
    let writable: FxHashSet<&str> = unit
        .module
        .symbols
        .values()
        .filter(is_written)
        .filter_map(|symbol| symbol.section.as_deref())
        .collect();
    for (sym, symbol) in unit.module.symbols.iter() {
        match &symbol.body {
            Body::Data(data) => write_data(unit, sym, data, &writable, out),
            Body::Alias(original) => {
                unit.write_binding(sym, out);
                add_line!(out, "\t.set {},{}", unit.names[sym], unit.names[*original]);
            }
            Body::Func(func) if symbol.is_defined() => {
                write_startup_entries(&unit.names[sym], func, out)
            }
            // To mention a hidden symbol is to demand its definition.
            _ if is_referenced[sym] => unit.write_binding(sym, out),
            _ => {}
        }
    }
}

fn write_startup_entries(name: &str, func: &Func, out: &mut String) {
    for (list, priority) in
        [("init_array", func.attributes.constructor), ("fini_array", func.attributes.destructor)]
    {
        match priority {
            None => continue,
            Some(DEFAULT_PRIORITY) => add_line!(out, "\t.section .{list},\"aw\""),
            Some(priority) => add_line!(out, "\t.section .{list}.{priority:05},\"aw\""),
        }
        add_line!(out, "\t.balign 8\n\t.quad {name}");
    }
}

fn write_data(unit: &Unit, sym: Sym, data: &Data, writable: &FxHashSet<&str>, out: &mut String) {
    let (symbol, name) = (&unit.module.symbols[sym], &unit.names[sym]);
    unit.write_binding(sym, out);
    if symbol.linkage == Linkage::Common {
        let directive = if symbol.thread_local { "tls_common" } else { "comm" };
        return add_line!(out, "\t.{directive} {name},{},{}", data.size, data.align);
    }
    let is_zero = data
        .pieces
        .iter()
        .all(|piece| matches!(&piece.content, Content::Bytes(bytes) if is_all_zero(bytes)));
    add_line!(out, "\t.section {}", section(symbol, data, is_zero, writable));
    if data.align > 1 {
        add_line!(out, "\t.balign {}", data.align);
    }
    add_line!(out, "\t.type {name},@object\n\t.size {name},{}\n{name}:", data.size);
    let mut written = 0;
    for piece in data.pieces.iter().filter(|_| !is_zero) {
        write_zeros(piece.offset - written, out);
        match &piece.content {
            Content::Bytes(bytes) => {
                bytes
                    .chunks(BYTES_PER_LINE)
                    .for_each(|chunk| add_line!(out, "\t.ascii {}", quoted(chunk)));
            }
            Content::Address(target, 0) => add_line!(out, "\t.quad {}", unit.names[*target]),
            Content::Address(target, offset) => {
                add_line!(out, "\t.quad {}{offset:+}", unit.names[*target])
            }
        }
        written = piece.end();
    }
    write_zeros(data.size - written, out);
}

fn is_all_zero(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}

fn write_zeros(count: u64, out: &mut String) {
    if count > 0 {
        add_line!(out, "\t.zero {count}");
    }
}

/// The loader has to write addresses, even into constants.
fn has_addresses(data: &Data) -> bool {
    data.pieces.iter().any(|piece| matches!(piece.content, Content::Address(..)))
}

fn section(symbol: &Symbol, data: &Data, is_zero: bool, writable: &FxHashSet<&str>) -> String {
    if let Some(name) = &symbol.section {
        let flags = match (symbol.thread_local, !writable.contains(name.as_str())) {
            (true, _) => "awT",
            (false, true) => "a",
            (false, false) => "aw",
        };
        let retained = if symbol.retained { "R" } else { "" };
        return format!("{},\"{flags}{retained}\"", spelled(name));
    }
    if symbol.retained {
        let name = match (symbol.thread_local, data.read_only) {
            (true, _) => ".tdata.retained,\"awTR\",@progbits",
            (false, true) => ".data.rel.ro.retained,\"awR\"",
            (false, false) => ".data.retained,\"awR\"",
        };
        return name.to_owned();
    }
    let name = match (symbol.thread_local, data.read_only, is_zero) {
        (true, _, true) => ".tbss,\"awT\",@nobits",
        (true, _, false) => ".tdata,\"awT\",@progbits",
        (false, true, _) if has_addresses(data) => ".data.rel.ro,\"aw\"",
        (false, true, _) => ".rodata",
        (false, false, true) => ".bss",
        (false, false, false) => ".data",
    };
    name.to_owned()
}
