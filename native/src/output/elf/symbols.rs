//! The object's symbol table.

use object::write::{Symbol, SymbolId, SymbolSection};
use object::{SymbolFlags, SymbolKind, SymbolScope, elf};
use svc_ir::{Body, Linkage, Sym, Visibility};

use super::{Builder, Spot};

/// The linker and the disassembler know that a symbol of this name only marks a place.
const LABEL_NAME: &str = ".L0 ";

impl Builder<'_> {
    pub(super) fn define(&mut self, sym: Sym, start: Spot, size: u64) {
        self.add_global(sym.0, SymbolSection::Section(start.section), start.offset, size);
    }

    /// Defines the common symbols, and then the aliases.
    pub(super) fn define_symbols_without_parts(&mut self) {
        let module = self.unit.module;
        for (sym, symbol) in module.symbols.iter() {
            if let (Body::Data(data), Linkage::Common) = (&symbol.body, symbol.linkage) {
                // The value of a common symbol is its alignment.
                self.add_global(sym.0, SymbolSection::Common, data.align.into(), data.size);
            }
        }
        for (sym, symbol) in module.symbols.iter() {
            if !matches!(symbol.body, Body::Alias(_)) {
                continue;
            }
            let original = self.global(module.resolve_alias(sym).0);
            let &Symbol { section, value, size, .. } = self.object.symbol(original);
            if matches!(section, SymbolSection::Section(_)) {
                self.add_global(sym.0, section, value, size);
            } else {
                // What has no place here cannot have a second name, so references use its own.
                self.globals[sym.0 as usize] = Some(original);
            }
        }
    }

    /// The entry of a symbol. One that the module does not define gets it when it is first needed,
    /// because an entry that nothing uses would still make the linker look for a definition.
    pub(super) fn global(&mut self, number: u32) -> SymbolId {
        match self.globals[number as usize] {
            Some(id) => id,
            None => self.add_global(number, SymbolSection::Undefined, 0, 0),
        }
    }

    fn add_global(
        &mut self,
        number: u32,
        section: SymbolSection,
        value: u64,
        size: u64,
    ) -> SymbolId {
        let (mut binding, mut kind) = (elf::STB_GLOBAL, elf::STT_NOTYPE);
        let mut visibility = elf::STV_DEFAULT;
        if let Some(sym) = self.unit.sym(number) {
            let module = self.unit.module;
            let (symbol, original) =
                (&module.symbols[sym], &module.symbols[module.resolve_alias(sym)]);
            let is_defined = section != SymbolSection::Undefined;
            binding = match symbol.linkage {
                Linkage::Internal if is_defined => elf::STB_LOCAL,
                Linkage::Weak => elf::STB_WEAK,
                _ => elf::STB_GLOBAL,
            };
            kind = match original.body {
                _ if original.thread_local => elf::STT_TLS,
                Body::Func(_) if is_defined => elf::STT_FUNC,
                Body::Data(_) if is_defined => elf::STT_OBJECT,
                _ => elf::STT_NOTYPE,
            };
            visibility = match symbol.visibility {
                _ if binding == elf::STB_LOCAL => elf::STV_DEFAULT,
                Visibility::Default => elf::STV_DEFAULT,
                Visibility::Hidden => elf::STV_HIDDEN,
                Visibility::Protected => elf::STV_PROTECTED,
            };
        }
        let mut symbol = entry(self.unit.name(number), binding, kind, visibility);
        (symbol.section, symbol.value, symbol.size) = (section, value, size);
        let id = self.object.add_symbol(symbol);
        self.globals[number as usize] = Some(id);
        id
    }

    /// An entry that marks a place in code, and that the linker moves with it.
    pub(super) fn label(&mut self, spot: Spot) -> SymbolId {
        if let Some(&id) = self.labels.get(&spot) {
            return id;
        }
        let id = self.mark(LABEL_NAME, spot);
        self.labels.insert(spot, id);
        id
    }

    pub(super) fn mark(&mut self, name: &str, spot: Spot) -> SymbolId {
        let mut symbol = entry(name, elf::STB_LOCAL, elf::STT_NOTYPE, elf::STV_DEFAULT);
        (symbol.section, symbol.value) = (SymbolSection::Section(spot.section), spot.offset);
        self.object.add_symbol(symbol)
    }
}

/// An undefined symbol.
fn entry(
    name: &str,
    binding: elf::SymbolBind,
    kind: elf::SymbolType,
    visibility: elf::SymbolVisibility,
) -> Symbol {
    Symbol {
        name: name.into(),
        value: 0,
        size: 0,
        kind: SymbolKind::Unknown,
        scope: if binding == elf::STB_LOCAL {
            SymbolScope::Compilation
        } else {
            SymbolScope::Dynamic
        },
        weak: binding == elf::STB_WEAK,
        section: SymbolSection::Undefined,
        flags: SymbolFlags::Elf {
            st_info: elf::SymbolInfo::new(binding, kind),
            st_other: elf::SymbolOther(visibility.0),
        },
    }
}
