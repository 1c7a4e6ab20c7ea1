//! Joins a module's assembled parts into a relocatable ELF object.

mod dwarf;
mod lines;
mod symbols;
mod unwind;

use object::write::{Object, Relocation, SectionId, SymbolId};
use object::{
    BinaryFormat, Endianness, FileFlags, RelocationFlags, SectionFlags, SectionKind, elf,
};
use rustc_hash::FxHashMap;
use svc_isa::{Code, FixupTarget, Instruction, Symbol};

pub(super) use self::dwarf::DwarfSection;
use super::assemble::{Assembled, AssembledPart};
use super::{Contents, Format, Section};
use crate::Error;
use crate::unit::Unit;

/// The relocations of a target whose linker deletes bytes of code. There, a distance within code is
/// left to the linker as the difference of two labels.
pub(crate) struct Shrinking {
    /// This marks padding that the linker trims so as to align what follows.
    pub align: u32,
    /// For a field of 6, 8, 16 and 32 bits: one that sets it, and one that subtracts from it.
    pub differences: [(u32, u32); 4],
}

/// A place in the object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Spot {
    section: SectionId,
    offset: u64,
}

impl Spot {
    fn plus(self, bytes: usize) -> Spot {
        Spot { offset: self.offset + bytes as u64, ..self }
    }
}

/// A function's code, and where it starts.
type Function<'p> = (Spot, &'p AssembledPart<'p>);

/// The contents of a section so far.
#[derive(Default)]
struct Filling {
    code: Code,
    align: usize,
}

struct Builder<'a> {
    object: Object<'static>,
    unit: &'a Unit<'a>,
    format: &'a Format,
    sections: FxHashMap<&'a str, SectionId>,
    fillings: FxHashMap<SectionId, Filling>,
    /// The entry of each [`Symbol::Global`] that has one so far.
    globals: Vec<Option<SymbolId>>,
    /// The entries that mark places in code that may shrink.
    labels: FxHashMap<Spot, SymbolId>,
}

pub(crate) fn write_object<'a, T: Instruction>(
    unit: &'a Unit<'a>,
    format: &'a Format,
    definitions: &'a [Assembled<'a>],
) -> Result<Vec<u8>, Error> {
    let mut object = Object::new(BinaryFormat::Elf, format.architecture, Endianness::Little);
    let e_flags = elf::FileFlags(format.flags);
    // The linker obeys the flag that retains a section only in an object that is marked as GNU's.
    let is_gnu = unit.module.symbols.values().any(|symbol| symbol.retained && symbol.is_defined());
    let os_abi = if is_gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE };
    object.flags = FileFlags::Elf { os_abi, abi_version: 0, e_flags };
    let mut builder = Builder {
        object,
        unit,
        format,
        sections: FxHashMap::default(),
        fillings: FxHashMap::default(),
        globals: vec![None; unit.global_count()],
        labels: FxHashMap::default(),
    };

    // A fixup may name any symbol, so all of them are placed before any fixup is written.
    let mut starts = Vec::new();
    let mut functions = Vec::new();
    for part in definitions.iter().flat_map(|definition| &definition.parts) {
        let start = builder.place::<T>(part)?;
        starts.push(start);
        if part.symbol.is_some_and(|sym| unit.module.symbols[sym].as_func().is_some()) {
            functions.push((start, part));
        }
    }
    builder.define_symbols_without_parts();
    let mut starts = starts.as_slice();
    let mut described = Vec::new();
    for definition in definitions {
        let own;
        (own, starts) = starts.split_at(definition.parts.len());
        builder.write_fixups(definition, own)?;
        if definition.description.is_some() {
            described.push((own[0], definition));
        }
    }
    builder.write_unwind_tables(&functions)?;
    if !unit.files.is_empty() {
        builder.write_debug_tables(&described)?;
    }
    // Without this section the linker would make the stack executable.
    builder.add_section(".note.GNU-stack", elf::SHT_PROGBITS, elf::SectionFlags(0));
    for (section, Filling { code, align }) in builder.fillings {
        builder.object.set_section_data(section, code.bytes, align as u64);
    }
    Ok(builder.object.write()?)
}

impl<'a> Builder<'a> {
    fn add_section(
        &mut self,
        name: &str,
        sh_type: elf::SectionType,
        sh_flags: elf::SectionFlags,
    ) -> SectionId {
        let is_empty = sh_type == elf::SHT_NOBITS;
        let kind = if is_empty { SectionKind::UninitializedData } else { SectionKind::Other };
        let id = self.object.add_section(Vec::new(), name.into(), kind);
        self.object.section_mut(id).flags = SectionFlags::Elf { sh_type, sh_flags };
        id
    }

    fn section(&mut self, section: &'a Section) -> SectionId {
        if let Some(&id) = self.sections.get(&*section.name) {
            return id;
        }
        let sh_type = match section.contents {
            Contents::Bytes => elf::SHT_PROGBITS,
            Contents::Zeros => elf::SHT_NOBITS,
            Contents::Note => elf::SHT_NOTE,
            Contents::EarlyConstructors => elf::SHT_PREINIT_ARRAY,
            Contents::Constructors => elf::SHT_INIT_ARRAY,
            Contents::Destructors => elf::SHT_FINI_ARRAY,
        };
        let mut sh_flags = if section.is_excluded { elf::SHF_EXCLUDE } else { elf::SHF_ALLOC };
        for (flag, is_set) in [
            (elf::SHF_WRITE, section.is_writable),
            (elf::SHF_EXECINSTR, section.is_code),
            (elf::SHF_TLS, section.is_thread_local),
            (elf::SHF_GNU_RETAIN, section.is_retained),
        ] {
            if is_set {
                sh_flags |= flag;
            }
        }
        let id = self.add_section(&section.name, sh_type, sh_flags);
        self.sections.insert(&section.name, id);
        if let Some(name) = self.format.code_mark.filter(|_| section.is_code) {
            self.mark(name, Spot { section: id, offset: 0 });
        }
        id
    }

    /// Appends a part to its section, and defines its symbol.
    fn place<T: Instruction>(&mut self, part: &'a AssembledPart) -> Result<Spot, Error> {
        let section = self.section(&part.section);
        let offset = if part.section.contents == Contents::Zeros {
            self.object.append_section_bss(section, part.zeros, part.align.max(1).into())
        } else {
            self.pad::<T>(section, part)?;
            let bytes = &mut self.fillings.entry(section).or_default().code.bytes;
            let offset = bytes.len();
            bytes.extend_from_slice(&part.code.bytes);
            bytes.resize(bytes.len() + part.zeros as usize, 0);
            offset as u64
        };
        let start = Spot { section, offset };
        if let Some(sym) = part.symbol {
            self.define(sym, start, part.code.bytes.len() as u64 + part.zeros);
        }
        Ok(start)
    }

    /// Pads a section so that a part can follow.
    fn pad<T: Instruction>(
        &mut self,
        section: SectionId,
        part: &AssembledPart,
    ) -> Result<(), Error> {
        const LEAST_INSTRUCTION: usize = 2;
        let align = part.align.max(1) as usize;
        let filling = self.fillings.entry(section).or_default();
        filling.align = filling.align.max(align);
        let end = filling.code.bytes.len();
        match &self.format.shrinking {
            _ if !part.section.is_code => filling.code.bytes.resize(end.next_multiple_of(align), 0),
            Some(shrinking) if align > LEAST_INSTRUCTION => {
                // The linker needs the most padding that could be right, and deletes the surplus.
                let start = end.next_multiple_of(LEAST_INSTRUCTION);
                let most = align - LEAST_INSTRUCTION;
                T::pad(start - end + most, &mut filling.code);
                let start = Spot { section, offset: start as u64 };
                let label = self.label(start);
                self.relocate(start, shrinking.align, (label, most as i64))?;
            }
            _ => T::pad(end.next_multiple_of(align) - end, &mut filling.code),
        }
        Ok(())
    }

    /// `starts` says where each of the definition's parts is.
    fn write_fixups(&mut self, definition: &Assembled, starts: &[Spot]) -> Result<(), Error> {
        for (part, &start) in definition.parts.iter().zip(starts) {
            for fixup in &part.code.fixups {
                let (symbol, offset) = match fixup.target {
                    FixupTarget::Symbol(Symbol::Global(number)) => (self.global(number), 0),
                    FixupTarget::Symbol(Symbol::Local(label)) => {
                        let (position, offset) = definition.labels[label as usize];
                        let spot = starts[position].plus(offset);
                        if definition.parts[position].section.is_code {
                            self.code_reference(spot)
                        } else {
                            self.fixed_reference(spot)
                        }
                    }
                    FixupTarget::Earlier(bytes) => {
                        self.code_reference(start.plus(fixup.offset - usize::from(bytes)))
                    }
                    FixupTarget::Nothing => (self.object.section_symbol(start.section), 0),
                };
                self.relocate(
                    start.plus(fixup.offset),
                    fixup.kind,
                    (symbol, offset + fixup.addend),
                )?;
            }
        }
        Ok(())
    }

    /// The symbol and addend that name a place whose offset in its section is final.
    fn fixed_reference(&mut self, spot: Spot) -> (SymbolId, i64) {
        (self.object.section_symbol(spot.section), spot.offset as i64)
    }

    /// The symbol and addend that name a place in code.
    fn code_reference(&mut self, spot: Spot) -> (SymbolId, i64) {
        match self.format.shrinking {
            Some(_) => (self.label(spot), 0),
            None => self.fixed_reference(spot),
        }
    }

    fn relocate(&mut self, at: Spot, kind: u32, target: (SymbolId, i64)) -> Result<(), Error> {
        let (symbol, addend) = target;
        let flags = RelocationFlags::Elf { r_type: elf::RelocationType(kind) };
        let relocation = Relocation { offset: at.offset, symbol, addend, flags };
        Ok(self.object.add_relocation(at.section, relocation)?)
    }
}
