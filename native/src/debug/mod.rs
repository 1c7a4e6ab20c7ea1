//! The compilation unit of DWARF: functions, their blocks and inlined calls, variables and types.
//!
//! Both the object writer and the assembly printer use it, and differ only in how they spell an
//! address. `functions` describes code, and `types` the types.

mod functions;
mod types;

use gimli::write::{
    Address, AttributeValue, DwarfUnit, Expression, FileId, LineProgram, LineString, Range,
    RangeList, UnitEntryId,
};
use gimli::{DwAt, DwTag, Encoding, LineEncoding, constants};
use rustc_hash::FxHashMap;
use svc_ir::debug::SourceType;
use svc_ir::{Arch, Linkage, Scope, Sym, Table};

use crate::unit::Unit;

/// The code from one of a function's labels to another.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

/// What writing a function's code has shown.
pub(crate) struct Description {
    pub sym: Sym,
    pub whole: Span,
    pub scopes: Vec<(Span, Scope)>,
    /// For each of its variables, where it is and the heights of its lengths.
    pub variables: Vec<(Option<Whereabouts>, Vec<i64>)>,
}

/// A height counts the bytes up from the caller's stack pointer, so it is mostly negative.
pub(crate) enum Whereabouts {
    Constant(u64),
    InFrame(i64),
    /// Its address is at this height.
    BehindFrame(i64),
    Moving(Vec<(Span, Held)>),
}

#[derive(Clone, Copy)]
pub(crate) enum Held {
    /// By its number in DWARF.
    Register(u16),
    Frame(i64),
}

/// Something whose value only the linker knows.
#[derive(Clone, Copy)]
pub(crate) enum Point {
    Label(Sym, u32),
    Symbol(Sym),
    /// Where a thread-local is among those of its executable or library.
    ThreadOffset(Sym),
}

struct Writer<'a> {
    unit: &'a Unit<'a>,
    dwarf: DwarfUnit,
    files: &'a [FileId],
    address_of: &'a mut dyn FnMut(Point) -> Address,
    types: Table<SourceType, Option<UnitEntryId>>,
    /// The types whose entries are yet to be filled in.
    unfilled: Vec<(SourceType, UnitEntryId)>,
    /// By name, each function's entry, and the one that its inlined copies refer to.
    functions: FxHashMap<&'a str, UnitEntryId>,
    origins: FxHashMap<&'a str, UnitEntryId>,
}

/// A line program without rows, and the entry of each of the unit's files.
pub(crate) fn line_program(unit: &Unit, version: u16) -> (LineProgram, Vec<FileId>) {
    let encoding = Encoding { format: gimli::Format::Dwarf32, version, address_size: 8 };
    let string = |text: &str| LineString::String(nameable(text));
    let (folder, name) = (string(build_folder(unit)), string(unit.files[0]));
    let mut program = LineProgram::new(encoding, LineEncoding::default(), folder, None, name, None);
    let directory = program.default_directory();
    let files =
        unit.files.iter().map(|file| program.add_file(string(file), directory, None)).collect();
    (program, files)
}

pub(crate) fn compilation_unit(
    unit: &Unit,
    (program, files): (LineProgram, Vec<FileId>),
    functions: &[&Description],
    address_of: &mut dyn FnMut(Point) -> Address,
) -> DwarfUnit {
    let mut dwarf = DwarfUnit::new(program.encoding());
    dwarf.unit.line_program = program;
    let root = dwarf.unit.root();
    let mut writer = Writer {
        unit,
        dwarf,
        files: &files,
        address_of,
        types: unit.module.types.table(None),
        unfilled: Vec::new(),
        functions: FxHashMap::default(),
        origins: FxHashMap::default(),
    };
    writer.set_text(root, constants::DW_AT_producer, concat!("svc ", env!("CARGO_PKG_VERSION")));
    writer.set(root, constants::DW_AT_language, AttributeValue::Language(constants::DW_LANG_C11));
    writer.set_text(root, constants::DW_AT_name, unit.files[0]);
    writer.set_text(root, constants::DW_AT_comp_dir, build_folder(unit));
    writer.set(root, constants::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
    writer.set_ranges(root, functions.iter().map(|function| (function.sym, function.whole)));
    for function in functions {
        writer.function(function);
    }
    for sym in unit.module.symbols.indices() {
        writer.static_object(sym);
    }
    writer.fill_types();
    writer.dwarf
}

fn build_folder<'a>(unit: &Unit<'a>) -> &'a str {
    unit.module.build_folder.as_deref().unwrap_or(&unit.options.build_folder)
}

/// `#line` can give a file any name, but a string in these tables ends at a zero and is not empty.
fn nameable(name: &str) -> Vec<u8> {
    match name.split('\0').next() {
        None | Some("") => b".".to_vec(),
        Some(name) => name.into(),
    }
}

impl Writer<'_> {
    /// A new entry, which has no name if `name` is empty.
    fn add(&mut self, parent: UnitEntryId, tag: DwTag, name: &str) -> UnitEntryId {
        let entry = self.dwarf.unit.add(parent, tag);
        if !name.is_empty() {
            self.set_text(entry, constants::DW_AT_name, name);
        }
        entry
    }

    fn set(&mut self, entry: UnitEntryId, attribute: DwAt, value: AttributeValue) {
        self.dwarf.unit.get_mut(entry).set(attribute, value);
    }

    fn set_text(&mut self, entry: UnitEntryId, attribute: DwAt, text: &str) {
        self.set(entry, attribute, AttributeValue::String(nameable(text)));
    }

    fn set_number(&mut self, entry: UnitEntryId, attribute: DwAt, number: impl Into<u64>) {
        self.set(entry, attribute, AttributeValue::Udata(number.into()));
    }

    fn set_flag(&mut self, entry: UnitEntryId, attribute: DwAt, holds: bool) {
        if holds {
            self.set(entry, attribute, AttributeValue::FlagPresent);
        }
    }

    fn set_file(&mut self, entry: UnitEntryId, attribute: DwAt, file: &str) {
        let file = self.files[self.unit.file_number(file) as usize - 1];
        self.set(entry, attribute, AttributeValue::FileIndex(Some(file)));
    }

    fn set_declared(&mut self, entry: UnitEntryId, file: &str, line: u32) {
        self.set_file(entry, constants::DW_AT_decl_file, file);
        self.set_number(entry, constants::DW_AT_decl_line, line);
    }

    fn addresses(&mut self, sym: Sym, span: Span) -> [Address; 2] {
        [span.start, span.end].map(|label| (self.address_of)(Point::Label(sym, label)))
    }

    fn set_ranges(&mut self, entry: UnitEntryId, spans: impl Iterator<Item = (Sym, Span)>) {
        let mut ranges = Vec::new();
        for (sym, span) in spans {
            let [begin, end] = self.addresses(sym, span);
            ranges.push(Range::StartEnd { begin, end });
        }
        let ranges = self.dwarf.unit.ranges.add(RangeList(ranges));
        self.set(entry, constants::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
    }

    fn static_object(&mut self, sym: Sym) {
        let symbol = &self.unit.module.symbols[sym];
        let (Some(declaration), Some(_)) = (&symbol.declaration, symbol.as_data()) else { return };
        let function = declaration.function.as_deref().and_then(|name| self.functions.get(name));
        let parent = function.copied().unwrap_or(self.dwarf.unit.root());
        let entry = self.add(parent, constants::DW_TAG_variable, &declaration.name);
        self.set_declared(entry, &declaration.file, declaration.line);
        self.set_type(entry, declaration.ty, &[]);
        self.set_flag(entry, constants::DW_AT_external, symbol.linkage != Linkage::Internal);
        let mut location = Expression::new();
        if !symbol.thread_local {
            location.op_addr((self.address_of)(Point::Symbol(sym)));
        } else if self.unit.options.arch == Arch::X86_64 {
            location.op_addr((self.address_of)(Point::ThreadOffset(sym)));
            location.op(constants::DW_OP_GNU_push_tls_address);
        }
        self.set(entry, constants::DW_AT_location, AttributeValue::Exprloc(location));
    }
}
