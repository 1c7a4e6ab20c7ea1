//! The sections of debug information, and the rows of the line table.

use gimli::write::{FileId, LineProgram, Sections};
use object::elf;
use rustc_hash::FxHashMap;

use super::dwarf::{Addresses, DwarfSection, Mentioned};
use super::{Builder, Function, Spot};
use crate::Error;
use crate::debug::{self, Point};
use crate::output::assemble::Assembled;

const VERSION: u16 = 5;

impl Builder<'_> {
    /// Each function comes with where its code starts.
    pub(super) fn write_debug_tables(
        &mut self,
        functions: &[(Spot, &Assembled)],
    ) -> Result<(), Error> {
        let mut addresses = Addresses::default();
        let (mut program, files) = debug::line_program(self.unit, VERSION);
        let (mut descriptions, mut by_sym) = (Vec::new(), FxHashMap::default());
        for &(start, function) in functions {
            self.add_rows(&mut program, (start, &function.parts[0]), &files, &mut addresses);
            let description = function.description.as_deref().expect("each has been described");
            descriptions.push(description);
            by_sym.insert(description.sym, (start, &function.labels));
        }
        let mut address_of = |point| match point {
            Point::Label(sym, label) => {
                let (start, labels) = by_sym[&sym];
                addresses.of(start.plus(labels[label as usize].1))
            }
            Point::Symbol(sym) => addresses.mention(Mentioned::Symbol(sym)),
            Point::ThreadOffset(sym) => addresses.mention(Mentioned::ThreadOffset(sym)),
        };
        let mut dwarf =
            debug::compilation_unit(self.unit, (program, files), &descriptions, &mut address_of);
        let mut sections = Sections::new(DwarfSection::new());
        dwarf.write(&mut sections)?;

        let mut ids = Vec::new();
        sections.for_each(|id, written| {
            if !written.bytes.slice().is_empty() {
                let section = self.add_section(id.name(), elf::SHT_PROGBITS, elf::SectionFlags(0));
                self.object.append_section_data(section, written.bytes.slice(), 1);
                ids.push((id, section));
            }
            Ok::<(), Error>(())
        })?;
        for &(id, section) in &ids {
            let written = sections.get(id).expect("it has just been written");
            for relocation in &written.relocations {
                self.relocate_dwarf(section, relocation, &addresses, &ids)?;
            }
        }
        Ok(())
    }

    fn add_rows(
        &self,
        program: &mut LineProgram,
        (start, part): Function,
        files: &[FileId],
        addresses: &mut Addresses,
    ) {
        if part.lines.is_empty() {
            return;
        }
        // Where the linker may shrink the code, each row has an address of its own.
        let may_shrink = self.format.shrinking.is_some();
        let advance_to = |program: &mut LineProgram, addresses: &mut Addresses, offset: usize| {
            if !may_shrink {
                return offset as u64;
            }
            program.set_address(addresses.of(start.plus(offset)));
            0
        };
        program.begin_sequence(Some(addresses.of(start)));
        for row in &part.lines {
            program.row().address_offset = advance_to(program, addresses, row.offset);
            program.row().file = files[row.file as usize - 1];
            program.row().line = row.line.into();
            program.generate_row();
        }
        let end = advance_to(program, addresses, part.code.bytes.len());
        program.end_sequence(end);
    }
}
