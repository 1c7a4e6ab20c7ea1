//! Puts each of a module's symbols in its section, and turns data into items.

use rustc_hash::FxHashMap;
use svc_ir::{Content, Data, Func, Module, Sym, Symbol};

use crate::output::{Item, Part, Section};
use crate::unit::global;

const DEFAULT_PRIORITY: u16 = u16::MAX;

/// The sections that a module's symbols ask for by name.
pub(crate) struct NamedSections<'a>(FxHashMap<&'a str, Section<'a>>);

impl<'a> NamedSections<'a> {
    /// A section has one set of flags, so it gets all that any of its members needs.
    pub fn new(module: &'a Module) -> Self {
        let mut sections = FxHashMap::default();
        for symbol in module.symbols.values().filter(|symbol| symbol.is_defined()) {
            let Some(name) = symbol.section.as_deref() else { continue };
            let section = sections.entry(name).or_insert_with(|| Section::named(name));
            section.is_code |= symbol.as_func().is_some();
            section.is_thread_local |= symbol.thread_local;
            section.is_retained |= symbol.retained;
            if let Some(data) = symbol.as_data() {
                section.is_writable |=
                    symbol.thread_local || !data.read_only || has_addresses(data);
            }
        }
        NamedSections(sections)
    }

    pub fn section_of(&self, symbol: &'a Symbol) -> Section<'a> {
        if let Some(name) = symbol.section.as_deref() {
            return self.0[name].clone();
        }
        let usual = usual_section(symbol);
        if !symbol.retained {
            return Section::named(usual);
        }
        // In the usual section it would keep all its neighbours too.
        Section { is_retained: true, ..Section::named(format!("{usual}.retained")) }
    }
}

fn usual_section(symbol: &Symbol) -> &'static str {
    let Some(data) = symbol.as_data() else { return ".text" };
    match (symbol.thread_local, data.read_only, is_zero(data)) {
        (true, _, true) => ".tbss",
        (true, _, false) => ".tdata",
        (false, true, _) if has_addresses(data) => ".data.rel.ro",
        (false, true, _) => ".rodata",
        (false, false, true) => ".bss",
        (false, false, false) => ".data",
    }
}

pub(crate) fn is_zero(data: &Data) -> bool {
    data.pieces.iter().all(|piece| match &piece.content {
        Content::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
        Content::Address(..) => false,
    })
}

/// The loader has to write addresses, even into constants.
fn has_addresses(data: &Data) -> bool {
    data.pieces.iter().any(|piece| matches!(piece.content, Content::Address(..)))
}

pub(crate) fn data_part<'a, T>(sym: Sym, data: &'a Data, section: Section<'a>) -> Part<'a, T> {
    let mut items = Vec::new();
    let mut written = 0;
    if !is_zero(data) {
        for piece in &data.pieces {
            if piece.offset > written {
                items.push(Item::Zeros(piece.offset - written));
            }
            items.push(match &piece.content {
                Content::Bytes(bytes) => Item::Bytes(bytes),
                &Content::Address(target, offset) => Item::Address(global(target), offset),
            });
            written = piece.end();
        }
    }
    if data.size > written {
        items.push(Item::Zeros(data.size - written));
    }
    Part { section, align: data.align, symbol: Some(sym), items }
}

/// The entries that make the C library run a function before `main` or at `exit`.
pub(crate) fn startup_parts<'a, T>(sym: Sym, func: &Func) -> Vec<Part<'a, T>> {
    let attributes = &func.attributes;
    let mut parts = Vec::new();
    for (list, priority) in
        [(".init_array", attributes.constructor), (".fini_array", attributes.destructor)]
    {
        let section = match priority {
            None => continue,
            Some(DEFAULT_PRIORITY) => Section::named(list),
            Some(priority) => Section::named(format!("{list}.{priority:05}")),
        };
        let items = vec![Item::Address(global(sym), 0)];
        parts.push(Part { section, align: 8, symbol: None, items });
    }
    parts
}
