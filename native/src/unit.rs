//! What all the functions of a module share: how symbols are reached, and the numbers of source
//! files.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use svc_ir::{Body, Index, Linkage, Module, Sym, TlsModel, Visibility};
use svc_isa::Symbol;

use crate::{Options, Relocation};

/// The functions of the C library and of libgcc that selected code may call.
#[rustfmt::skip]
const RUNTIME: [&str; 21] = [
    "memcpy", "memset", "__tls_get_addr", "__bswapsi2", "__bswapdi2", "__ctzdi2", "__clzdi2",
    "__addtf3", "__subtf3", "__multf3", "__divtf3", "__eqtf2", "__lttf2", "__letf2", "__floatditf",
    "__floatunditf", "__extenddftf2", "__fixtfdi", "__fixunstfdi", "__trunctfsf2", "__trunctfdf2",
];

/// A larger offset from a symbol or slot might leave the reach of 32 bits.
pub(crate) const OFFSET_LIMIT: i32 = 1 << 24;

/// Whether an offset of either sign is within [`OFFSET_LIMIT`].
pub(crate) fn is_modest(offset: i32) -> bool {
    offset.unsigned_abs() < OFFSET_LIMIT as u32
}

pub(crate) struct Unit<'a> {
    pub module: &'a Module,
    pub options: &'a Options,
    /// The source files of the line tables, which number them from 1. Empty without line tables.
    pub files: Vec<&'a str>,
    file_numbers: FxHashMap<&'a str, u32>,
    /// The number of each of `RUNTIME`: the module's symbol of that name, or one past all of those.
    runtime: [u32; RUNTIME.len()],
}

/// A symbol of the module, as instructions name it.
pub(crate) fn global(sym: Sym) -> Symbol {
    Symbol::Global(sym.0)
}

impl<'a> Unit<'a> {
    pub fn new(module: &'a Module, options: &'a Options) -> Unit<'a> {
        let mut runtime = std::array::from_fn(|position| (module.symbols.len() + position) as u32);
        for (sym, symbol) in module.symbols.iter() {
            if let Some(position) = RUNTIME.iter().position(|&name| name == symbol.name) {
                runtime[position] = sym.0;
            }
        }
        let (mut files, mut file_numbers) = (Vec::new(), FxHashMap::default());
        if options.debug_lines {
            let scopes = module.funcs().flat_map(|(_, func)| func.scopes.values());
            let declarations =
                module.symbols.values().filter_map(|symbol| symbol.declaration.as_ref());
            for file in scopes.map(|scope| &*scope.file).chain(declarations.map(|it| &*it.file)) {
                if let Entry::Vacant(entry) = file_numbers.entry(file) {
                    files.push(file);
                    entry.insert(files.len() as u32);
                }
            }
        }
        Unit { module, options, files, file_numbers, runtime }
    }

    pub fn file_number(&self, file: &str) -> u32 {
        self.file_numbers[file]
    }

    pub fn runtime(&self, name: &str) -> Symbol {
        let position = RUNTIME.iter().position(|&known| known == name);
        Symbol::Global(self.runtime[position.expect("`RUNTIME` lists all that selection calls")])
    }

    /// How many numbers a [`Symbol::Global`] can have.
    pub fn global_count(&self) -> usize {
        self.module.symbols.len() + RUNTIME.len()
    }

    /// The module's symbol of this number. There is none for most of the run-time functions.
    pub fn sym(&self, number: u32) -> Option<Sym> {
        Some(Sym(number)).filter(|sym| sym.index() < self.module.symbols.len())
    }

    pub fn name(&self, number: u32) -> &'a str {
        match self.sym(number) {
            Some(sym) => &self.module.symbols[sym].name,
            None => RUNTIME[number as usize - self.module.symbols.len()],
        }
    }

    pub fn is_shared(&self) -> bool {
        self.options.relocation == Relocation::Pic
    }

    /// Whether a symbol is sure to be in the same executable or library, at a fixed distance from
    /// the code.
    pub fn is_near(&self, sym: Sym) -> bool {
        let symbol = &self.module.symbols[sym];
        match (symbol.linkage, symbol.is_defined()) {
            (Linkage::Internal, _) => true,
            (Linkage::Weak, false) => false,
            (_, is_defined) => {
                symbol.visibility == Visibility::Hidden || (is_defined && !self.is_shared())
            }
        }
    }

    /// Whether a call may have to go through the procedure linkage table.
    pub fn may_be_elsewhere(&self, symbol: Symbol) -> bool {
        match symbol {
            Symbol::Global(number) => self.sym(number).is_none_or(|sym| !self.is_near(sym)),
            Symbol::Local(_) => false,
        }
    }

    /// Whether it is near, or data that an executable's linker would copy near from wherever it is
    /// defined.
    pub fn is_near_or_copied(&self, sym: Sym) -> bool {
        let symbol = &self.module.symbols[sym];
        let is_copied = !self.is_shared()
            && matches!(symbol.body, Body::ExternData)
            && symbol.linkage == Linkage::External;
        (is_copied || self.is_near(sym)) && !self.is_far(sym)
    }

    /// Whether it is data that may lie beyond the reach of a 32-bit distance.
    pub fn is_far(&self, sym: Sym) -> bool {
        const LARGEST_NEAR: u64 = 1 << 16;
        let symbol = &self.module.symbols[sym];
        let is_large = match &symbol.body {
            Body::Data(data) => data.size > LARGEST_NEAR || !symbol.is_final(),
            body => matches!(body, Body::ExternData | Body::Alias(_)),
        };
        self.options.choices.has_far_data && is_large && !symbol.thread_local
    }

    /// The cheapest way to find a thread-local that is sure to work.
    pub fn tls_model(&self, sym: Sym) -> TlsModel {
        let possible = match self.is_shared() {
            true => TlsModel::Dynamic,
            false if self.is_near(sym) => TlsModel::LocalExec,
            false => TlsModel::InitialExec,
        };
        possible.max(self.module.symbols[sym].tls_model)
    }
}
