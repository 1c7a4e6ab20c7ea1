//! The unwind tables, in `.eh_frame`.

use gimli::write::{
    CallFrameInstruction, CommonInformationEntry, EhFrame, FrameDescriptionEntry, FrameTable,
};
use gimli::{Encoding, Register, constants};
use object::elf;

use super::dwarf::{Addresses, DwarfSection};
use super::{Builder, Function, Shrinking, Spot};
use crate::Error;
use crate::output::{Format, Unwind};

impl Builder<'_> {
    pub(super) fn write_unwind_tables(&mut self, functions: &[Function]) -> Result<(), Error> {
        if functions.is_empty() {
            return Ok(());
        }
        let mut table = FrameTable::default();
        let common = table.add_cie(common_entry(self.format));
        let mut addresses = Addresses::default();
        for &(start, part) in functions {
            let length = part.code.bytes.len() as u32;
            let mut entry = FrameDescriptionEntry::new(addresses.of(start), length);
            for &(offset, unwind) in &part.unwind {
                entry.add_instruction(offset as u32, rule(self.format, unwind));
            }
            table.add_fde(common, entry);
        }
        let mut written = EhFrame(DwarfSection::new());
        table.write_eh_frame(&mut written)?;

        let section = self.add_section(".eh_frame", elf::SHT_PROGBITS, elf::SHF_ALLOC);
        let DwarfSection { bytes, relocations } = written.0;
        // Each function has one relocation, which is for its address.
        for (relocation, &function) in relocations.iter().zip(functions) {
            self.relocate_dwarf(section, relocation, &addresses, &[])?;
            if let Some(shrinking) = &self.format.shrinking {
                let address = Spot { section, offset: relocation.offset as u64 };
                self.relocate_distances(shrinking, address, bytes.slice(), function)?;
            }
        }
        self.object.set_section_data(section, bytes.into_vec(), 8);
        Ok(())
    }

    /// Lets the linker correct a function's length, and each step from one rule to the next.
    /// `address` is the field of the entry that holds the function's address.
    fn relocate_distances(
        &mut self,
        shrinking: &Shrinking,
        address: Spot,
        table: &[u8],
        (start, part): Function,
    ) -> Result<(), Error> {
        let [in_opcode, in_byte, in_half, in_word] = shrinking.differences;
        self.relocate_difference(
            address.plus(4),
            in_word,
            start,
            start.plus(part.code.bytes.len()),
        )?;
        // The rules follow the address, the length, and a byte that counts no augmentation data.
        let mut cursor = address.plus(9);
        let mut previous = 0;
        for &(offset, unwind) in &part.unwind {
            if offset != previous {
                let (kinds, field, size) = match constants::DwCfa(table[cursor.offset as usize]) {
                    constants::DW_CFA_advance_loc1 => (in_byte, 1, 2),
                    constants::DW_CFA_advance_loc2 => (in_half, 1, 3),
                    constants::DW_CFA_advance_loc4 => (in_word, 1, 5),
                    _ => (in_opcode, 0, 1),
                };
                let (from, to) = (start.plus(previous), start.plus(offset));
                self.relocate_difference(cursor.plus(field), kinds, from, to)?;
                (cursor, previous) = (cursor.plus(size), offset);
            }
            cursor = cursor.plus(rule_size(unwind));
        }
        Ok(())
    }

    fn relocate_difference(
        &mut self,
        at: Spot,
        (set, subtract): (u32, u32),
        from: Spot,
        to: Spot,
    ) -> Result<(), Error> {
        let (from, to) = (self.label(from), self.label(to));
        self.relocate(at, set, (to, 0))?;
        self.relocate(at, subtract, (from, 0))
    }
}

/// Saved registers are this many bytes apart.
const WORD: u32 = 8;

/// The rules that hold at the first instruction of every function.
fn common_entry(format: &Format) -> CommonInformationEntry {
    let encoding = Encoding { format: gimli::Format::Dwarf32, version: 1, address_size: 8 };
    let return_address = Register(format.dwarf_return_address);
    let mut entry = CommonInformationEntry::new(encoding, 1, -(WORD as i8), return_address);
    entry.fde_address_encoding = constants::DW_EH_PE_pcrel | constants::DW_EH_PE_sdata4;
    let pushed = i32::from(format.pushed_by_call);
    entry.add_instruction(CallFrameInstruction::Cfa(Register(format.dwarf_stack_pointer), pushed));
    if pushed > 0 {
        entry.add_instruction(CallFrameInstruction::Offset(return_address, -pushed));
    }
    entry
}

fn rule(format: &Format, unwind: Unwind) -> CallFrameInstruction {
    let number = |reg| Register((format.dwarf_number)(reg));
    match unwind {
        Unwind::Top { reg, depth } => CallFrameInstruction::Cfa(number(reg), depth as i32),
        Unwind::Saved { reg, depth } => CallFrameInstruction::Offset(number(reg), -(depth as i32)),
        Unwind::Restored(reg) => CallFrameInstruction::Restore(number(reg)),
        Unwind::ToggleSigning => CallFrameInstruction::NegateRaState,
        Unwind::Remember => CallFrameInstruction::RememberState,
        Unwind::Recall => CallFrameInstruction::RestoreState,
    }
}

/// The bytes that a rule takes, given that every register's number is below 64.
fn rule_size(unwind: Unwind) -> usize {
    let size_of = |number: u32| gimli::leb128::write::uleb128_size(number.into());
    match unwind {
        Unwind::Top { depth, .. } => 2 + size_of(depth),
        Unwind::Saved { depth, .. } => 1 + size_of(depth / WORD),
        Unwind::Restored(_) | Unwind::Remember | Unwind::Recall | Unwind::ToggleSigning => 1,
    }
}
