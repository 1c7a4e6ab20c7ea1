//! The line tables, and the compilation unit through which a debugger finds them.

use gimli::write::{
    Address, AttributeValue, DwarfUnit, FileId, LineProgram, LineString, Range, RangeList, Sections,
};
use gimli::{Encoding, LineEncoding, constants};
use object::elf;

use super::dwarf::{Addresses, DwarfSection};
use super::{Builder, Function};
use crate::Error;

const ENCODING: Encoding = Encoding { format: gimli::Format::Dwarf32, version: 5, address_size: 8 };

impl Builder<'_> {
    pub(super) fn write_line_tables(&mut self, functions: &[Function]) -> Result<(), Error> {
        let mut addresses = Addresses::default();
        let dwarf = &mut self.compilation_unit(functions, &mut addresses);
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

    fn compilation_unit(&self, functions: &[Function], addresses: &mut Addresses) -> DwarfUnit {
        let mapped = self.unit.module.build_folder.as_deref();
        let folder = mapped.unwrap_or(&self.unit.options.build_folder);
        let name = self.unit.files[0];
        let string = |text: &str| LineString::String(nameable(text));
        let mut program = LineProgram::new(
            ENCODING,
            LineEncoding::default(),
            string(folder),
            None,
            string(name),
            None,
        );
        let directory = program.default_directory();
        let files: Vec<FileId> = self
            .unit
            .files
            .iter()
            .map(|file| program.add_file(string(file), directory, None))
            .collect();
        let mut ranges = Vec::new();
        for &(start, part) in functions {
            let end = start.plus(part.code.bytes.len());
            ranges.push(Range::StartEnd { begin: addresses.of(start), end: addresses.of(end) });
            self.add_rows(&mut program, (start, part), &files, addresses);
        }

        let mut dwarf = DwarfUnit::new(ENCODING);
        dwarf.unit.line_program = program;
        let ranges = dwarf.unit.ranges.add(RangeList(ranges));
        let root = dwarf.unit.root();
        let producer = concat!("svc ", env!("CARGO_PKG_VERSION"));
        for (attribute, value) in [
            (constants::DW_AT_producer, AttributeValue::String(producer.into())),
            (constants::DW_AT_language, AttributeValue::Language(constants::DW_LANG_C11)),
            (constants::DW_AT_name, AttributeValue::String(nameable(name))),
            (constants::DW_AT_comp_dir, AttributeValue::String(nameable(folder))),
            (constants::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0))),
            (constants::DW_AT_ranges, AttributeValue::RangeListRef(ranges)),
        ] {
            dwarf.unit.get_mut(root).set(attribute, value);
        }
        dwarf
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

/// `#line` can give a file any name, but a string in these tables ends at a zero and is not empty.
fn nameable(name: &str) -> Vec<u8> {
    match name.split('\0').next() {
        None | Some("") => b".".to_vec(),
        Some(name) => name.into(),
    }
}
