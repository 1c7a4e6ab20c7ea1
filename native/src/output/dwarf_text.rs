//! Prints the compilation unit of DWARF as data for the assembler, which makes the line table
//! itself.

use gimli::SectionId;
use gimli::write::{Address, RelocationTarget, Sections};
use svc_isa::{Names, Symbol, append};

use super::elf::DwarfSection;
use super::text::{Spelling, print_bytes};
use crate::Error;
use crate::debug::{self, Description, Point};
use crate::unit::{Unit, global};

/// This version numbers files from 1, as `.file` does.
const VERSION: u16 = 4;

pub(super) fn print(
    unit: &Unit,
    functions: &[&Description],
    out: &mut String,
) -> Result<(), Error> {
    let mut points = Vec::new();
    let mut address_of = |point| {
        points.push(point);
        Address::Symbol { symbol: points.len() - 1, addend: 0 }
    };
    let mut sections = Sections::new(DwarfSection::new());
    debug::compilation_unit(unit, debug::line_program(unit, VERSION), functions, &mut address_of)
        .write(&mut sections)?;
    sections.for_each(|id, section| {
        if !section.bytes.slice().is_empty() {
            append!(out, "\t.section {0},\"\",@progbits\n.L{0}:\n", id.name());
            if id != SectionId::DebugLine {
                print_contents(unit, section, &points, out);
            }
        }
        Ok(())
    })
}

fn print_contents(unit: &Unit, section: &DwarfSection, points: &[Point], out: &mut String) {
    let (bytes, mut relocations) = (section.bytes.slice(), section.relocations.clone());
    relocations.sort_by_key(|relocation| relocation.offset);
    let mut printed = 0;
    for relocation in relocations {
        out.push('\t');
        print_bytes(&bytes[printed..relocation.offset], out);
        out.push_str(if relocation.size == 8 { "\n\t.quad " } else { "\n\t.long " });
        match relocation.target {
            RelocationTarget::Section(id) => append!(out, ".L{}+{}", id.name(), relocation.addend),
            RelocationTarget::Symbol(position) => print_point(unit, points[position], out),
        }
        out.push('\n');
        printed = relocation.offset + usize::from(relocation.size);
    }
    out.push('\t');
    print_bytes(&bytes[printed..], out);
    out.push('\n');
}

fn print_point(unit: &Unit, point: Point, out: &mut String) {
    let (owner, symbol) = match point {
        Point::Label(owner, label) => (owner, Symbol::Local(label)),
        Point::Symbol(sym) | Point::ThreadOffset(sym) => (sym, global(sym)),
    };
    Spelling { unit, owner }.write(symbol, out);
    if let Point::ThreadOffset(_) = point {
        out.push_str("@dtpoff");
    }
}
