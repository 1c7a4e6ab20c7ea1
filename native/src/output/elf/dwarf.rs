//! What the unwind and debug tables share: a section that `gimli` writes, and its relocations.

use gimli::LittleEndian;
use gimli::write::{Address, EndianVec, RelocateWriter, Relocation, RelocationTarget};
use object::elf;
use object::write::SectionId;
use svc_ir::Sym;

use super::{Builder, Spot};
use crate::Error;

#[derive(Clone)]
pub(in crate::output) struct DwarfSection {
    pub bytes: EndianVec<LittleEndian>,
    pub relocations: Vec<Relocation>,
}

impl DwarfSection {
    pub fn new() -> DwarfSection {
        DwarfSection { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }
}

impl RelocateWriter for DwarfSection {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

/// What some tables mention. `gimli` knows each by its position here.
#[derive(Default)]
pub(super) struct Addresses(Vec<Mentioned>);

#[derive(Clone, Copy)]
pub(super) enum Mentioned {
    Code(Spot),
    Symbol(Sym),
    ThreadOffset(Sym),
}

impl Addresses {
    pub fn of(&mut self, spot: Spot) -> Address {
        self.mention(Mentioned::Code(spot))
    }

    pub fn mention(&mut self, mentioned: Mentioned) -> Address {
        self.0.push(mentioned);
        Address::Symbol { symbol: self.0.len() - 1, addend: 0 }
    }
}

impl Builder<'_> {
    /// Writes one relocation of `section`. `others` are the sections that it may point into.
    pub(super) fn relocate_dwarf(
        &mut self,
        section: SectionId,
        relocation: &Relocation,
        addresses: &Addresses,
        others: &[(gimli::SectionId, SectionId)],
    ) -> Result<(), Error> {
        let at = Spot { section, offset: relocation.offset as u64 };
        let (symbol, offset) = match relocation.target {
            RelocationTarget::Symbol(position) => match addresses.0[position] {
                Mentioned::Code(spot) => self.code_reference(spot),
                Mentioned::Symbol(sym) => (self.global(sym.0), 0),
                Mentioned::ThreadOffset(sym) => {
                    let symbol = self.global(sym.0);
                    return self.relocate(at, elf::R_X86_64_DTPOFF64.0, (symbol, 0));
                }
            },
            RelocationTarget::Section(wanted) => {
                let found = others.iter().find(|other| other.0 == wanted);
                let &(_, other) = found.expect("a section that is pointed into has been written");
                (self.object.section_symbol(other), 0)
            }
        };
        let kind = match relocation {
            Relocation { eh_pe: Some(_), .. } => self.format.distance,
            Relocation { size: 8, .. } => self.format.address,
            _ => self.format.offset,
        };
        self.relocate(at, kind, (symbol, offset + relocation.addend))
    }
}
