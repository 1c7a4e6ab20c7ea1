//! The buffer that instructions are encoded into.

use alloc::vec::Vec;

use crate::Symbol;

#[derive(Clone, Debug, Default)]
pub struct Code {
    pub bytes: Vec<u8>,
    /// These ascend by offset.
    pub fixups: Vec<Fixup>,
}

/// Some bytes that depend on an address, which a linker has to fill in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixup {
    pub offset: usize,
    /// The number of the ELF relocation, from the architecture's psABI.
    pub kind: u32,
    pub target: FixupTarget,
    pub addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixupTarget {
    Symbol(Symbol),
    /// The instruction that starts this many bytes before the fixup.
    Earlier(u8),
    /// The fixup only marks its place for the linker.
    Nothing,
}

impl Code {
    /// Appends the low `count` bytes of a word, lowest first.
    #[inline(always)]
    pub fn put(&mut self, word: u64, count: usize) {
        // Appending all eight and dropping some takes no loop and no branch.
        let end = self.bytes.len() + count;
        self.bytes.extend_from_slice(&word.to_le_bytes());
        self.bytes.truncate(end);
    }

    /// Notes a fixup for the bytes that are appended next.
    pub fn refer(&mut self, kind: u32, target: impl Into<FixupTarget>, addend: i64) {
        self.fixups.push(Fixup { offset: self.bytes.len(), kind, target: target.into(), addend });
    }
}

impl From<Symbol> for FixupTarget {
    fn from(symbol: Symbol) -> FixupTarget {
        FixupTarget::Symbol(symbol)
    }
}
