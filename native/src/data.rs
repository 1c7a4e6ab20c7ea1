//! Puts each of a module's symbols in its section, and turns data into items.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use svc_ir::{Content, Data, Func, Sym, Symbol};

use crate::output::{Format, Item, Part, Section};
use crate::unit::{Unit, global};
use crate::{ATTACHMENT, Choices, Options};

const DEFAULT_PRIORITY: u16 = u16::MAX;

/// The sections that a module's symbols ask for by name.
pub(crate) struct NamedSections<'a>(FxHashMap<&'a str, Section<'a>>);

impl<'a> NamedSections<'a> {
    /// A section has one set of flags, so it gets all that any of its members needs.
    pub fn new(unit: &Unit<'a>) -> Self {
        let mut sections = FxHashMap::default();
        for symbol in unit.module.symbols.values().filter(|symbol| symbol.is_defined()) {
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

    pub fn section_of(&self, unit: &Unit, sym: Sym) -> Section<'a> {
        let (symbol, choices) = (&unit.module.symbols[sym], unit.options.choices);
        if let Some(name) = symbol.section.as_deref() {
            return self.0[name].clone();
        }
        let mut name = Cow::from(usual_section(symbol));
        if unit.is_far(sym) {
            name = format!(".l{}", &name[1..]).into();
        }
        let has_own = if symbol.as_func().is_some() {
            choices.function_sections
        } else {
            choices.data_sections
        };
        if has_own {
            name = format!("{name}.{}", symbol.name).into();
        } else if symbol.retained {
            // In the usual section it would keep all its neighbours too.
            name = format!("{name}.retained").into();
        }
        Section { is_retained: symbol.retained, ..Section::named(name) }
    }
}

/// The parts that belong to no symbol.
pub(crate) fn module_parts<'a, T>(options: &'a Options, format: &Format) -> Vec<Part<'a, T>> {
    let mut parts = Vec::new();
    let Choices { marks_branch_targets, protects_returns, .. } = options.choices;
    let features = u64::from(marks_branch_targets) | u64::from(protects_returns) << 1;
    if features != 0 {
        // The psABI's note: the sizes of its name and contents, its type, "GNU", and one property.
        let words = [
            4 | 16 << 32,
            5 | u64::from(u32::from_le_bytes(*b"GNU\0")) << 32,
            u64::from(format.protection_property) | 4 << 32,
            features,
        ];
        let (section, items) = (Section::named(".note.gnu.property"), words.map(Item::Word).into());
        parts.push(Part { section, align: 8, symbol: None, items });
    }
    if let Some(text) = &options.attachment {
        let section = Section { is_excluded: true, ..Section::named(ATTACHMENT) };
        parts.push(Part {
            section,
            align: 1,
            symbol: None,
            items: vec![Item::Bytes(text.as_bytes())],
        });
    }
    parts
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
