//! What the unwind and line tables share: a section that `gimli` writes, and its relocations.

use gimli::LittleEndian;
use gimli::write::{Address, EndianVec, RelocateWriter, Relocation, RelocationTarget};
use object::write::SectionId;

use super::{Builder, Spot};
use crate::Error;

#[derive(Clone)]
pub(super) struct DwarfSection {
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

/// The places in code that some tables mention. `gimli` knows them by their positions here.
#[derive(Default)]
pub(super) struct Addresses(Vec<Spot>);

impl Addresses {
    pub fn of(&mut self, spot: Spot) -> Address {
        self.0.push(spot);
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
        let (symbol, offset) = match relocation.target {
            RelocationTarget::Symbol(position) => self.code_reference(addresses.0[position]),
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
        let at = Spot { section, offset: relocation.offset as u64 };
        self.relocate(at, kind, (symbol, offset + relocation.addend))
    }
}
