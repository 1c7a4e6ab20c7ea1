//! What a module becomes: for each symbol, some parts of sections, each a stream of items.
//!
//! The stream has two readers, and neither decides anything. `text` prints it for the GNU
//! assembler. `assemble` encodes it, and `elf` joins the results into an object file.

mod assemble;
mod dwarf_text;
mod elf;
mod section;
mod text;

use svc_ir::Sym;
use svc_isa::{Reg, Symbol};

use crate::debug::Description;

pub(crate) use self::assemble::assemble;
pub(crate) use self::elf::{Shrinking, write_object};
pub(crate) use self::section::{Contents, Section};
pub(crate) use self::text::{Spelling, print_definition, print_module};

/// All that one symbol of the module gives rise to. Its parts share their local labels.
pub(crate) struct Definition<'a, T> {
    pub sym: Sym,
    pub parts: Vec<Part<'a, T>>,
    pub label_count: u32,
    /// Present for a function under `-g`.
    pub description: Option<Box<Description>>,
}

/// Some consecutive bytes of a section. `T` is the target's instruction.
pub(crate) struct Part<'a, T> {
    pub section: Section<'a>,
    pub align: u32,
    /// The symbol that names the whole part, if one does.
    pub symbol: Option<Sym>,
    pub items: Vec<Item<'a, T>>,
}

pub(crate) enum Item<'a, T> {
    Inst(T),
    /// Defines a [`Symbol::Local`].
    Label(u32),
    /// The same, for one that no jump leads to.
    Point(u32),
    /// Pads code to a multiple of `bytes`, unless that would take more than `most_padding`.
    Align {
        bytes: u8,
        most_padding: u8,
    },
    Unwind(Unwind),
    /// The code from here on comes from this line of one of the unit's files.
    Line {
        file: u32,
        line: u32,
    },
    /// The text of an `asm` statement, which only an assembler can encode.
    Asm(String),
    Bytes(&'a [u8]),
    Word(u64),
    Zeros(u64),
    /// Eight bytes: a symbol's address plus an offset.
    Address(Symbol, i64),
}

/// A change to how the caller's registers are found. A depth counts the bytes down from the
/// caller's stack pointer.
#[derive(Clone, Copy)]
pub(crate) enum Unwind {
    /// The register points at this depth.
    Top {
        reg: Reg,
        depth: u32,
    },
    Saved {
        reg: Reg,
        depth: u32,
    },
    Restored(Reg),
    /// Keeps the present rules for `Recall`, so that an epilogue can stand in mid-function.
    Remember,
    Recall,
    /// The return address has been signed, or is no longer.
    ToggleSigning,
}

/// What assembly text and object files have to know of a target.
pub(crate) struct Format {
    /// What assembly text starts with.
    pub preamble: &'static str,
    pub architecture: object::Architecture,
    /// The header's `e_flags`.
    pub flags: u32,
    pub dwarf_number: fn(Reg) -> u16,
    pub dwarf_stack_pointer: u16,
    pub dwarf_return_address: u16,
    /// The bytes that a call pushes.
    pub pushed_by_call: u8,
    /// The psABI's relocations for an address of 8 bytes, an offset of 4 and a distance of 4.
    pub address: u32,
    pub offset: u32,
    pub distance: u32,
    /// This is present if the linker may delete bytes of code.
    pub shrinking: Option<Shrinking>,
    /// The symbol that tells the linker where instructions begin, if it wants one.
    pub code_mark: Option<&'static str>,
    /// The type of the note that says how control flow is protected, if the target can protect it.
    pub protection_property: u32,
}
