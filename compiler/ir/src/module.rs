//! Modules: the functions and data of a translation unit, or of a whole program.

use crate::debug::{Declaration, SourceType, TypeData};
use crate::named::named_enum;
use crate::{Arch, Arena, Func, Operand, Sym, Table};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Module {
    /// Hand-written quadruples need not name a target.
    pub target: Option<Arch>,
    pub symbols: Arena<Sym, Symbol>,
    /// File-scope `asm` statements, verbatim.
    pub assembly: Vec<String>,
    /// What debug information calls the folder of the build, if not by its real name.
    pub build_folder: Option<String>,
    /// The registers that global variables live in, which no function may use otherwise.
    pub reserved_registers: Vec<String>,
    /// Empty without `-g`.
    pub types: Arena<SourceType, TypeData>,
}

/// For the VM, a symbol whose name starts so is exported or imported under the rest of that name.
pub const EXPORT_PREFIX: &str = "__svm_export.";
pub const IMPORT_PREFIX: &str = "__svm_import.";

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    /// Unique in its module. Names that the compiler makes up contain a dot: `str.1`, `counter.2`.
    pub name: String,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub thread_local: bool,
    /// The most general way in which a thread-local may have to be found.
    pub tls_model: TlsModel,
    /// Kept even if nothing refers to it.
    pub used: bool,
    /// Kept, if it is emitted at all, even by a linker that drops unused sections.
    pub retained: bool,
    pub section: Option<String>,
    /// Present for a definition under `-g`, and for what a VM module exports or imports.
    pub declaration: Option<Box<Declaration>>,
    pub body: Body,
}

named_enum! {
    Linkage {
        /// `static`.
        Internal = "internal",
        External = "external",
        /// A definition that another may replace, or a declaration whose address may be null.
        Weak = "weak",
        /// A tentative definition under `-fcommon`.
        Common = "common",
        /// An inline definition (C17 6.7.4p7): it may be inlined, but it is never emitted, and what
        /// remains refers to a definition elsewhere.
        InlineOnly = "inline_only",
    }
}

named_enum! {
    /// ELF visibility.
    Visibility {
        Default = "default",
        Hidden = "hidden",
        Protected = "protected",
    }
}

named_enum! {
    TlsModel {
        Dynamic = "dynamic",
        /// It is in the executable, or in a library that is loaded at start-up.
        InitialExec = "initial_exec",
        /// It is in the executable, and so is the code.
        LocalExec = "local_exec",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// A function that is defined elsewhere.
    ExternFunc,
    /// Data that is defined elsewhere.
    ExternData,
    Func(Box<Func>),
    Data(Data),
    /// Another name for a symbol that this module defines.
    Alias(Sym),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Data {
    pub size: u64,
    pub align: u32,
    pub read_only: bool,
    /// By ascending offset, and disjoint. What they do not cover is zero.
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub offset: u64,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Bytes(Vec<u8>),
    /// Eight bytes: a symbol's address plus an offset.
    Address(Sym, i64),
}

impl Piece {
    pub fn end(&self) -> u64 {
        let size = match &self.content {
            Content::Bytes(bytes) => bytes.len() as u64,
            Content::Address(..) => 8,
        };
        self.offset.saturating_add(size)
    }
}

impl Symbol {
    pub fn new(name: impl Into<String>, linkage: Linkage, body: Body) -> Symbol {
        let visibility = Visibility::Default;
        Symbol {
            name: name.into(),
            linkage,
            visibility,
            thread_local: false,
            used: false,
            retained: false,
            section: None,
            tls_model: TlsModel::Dynamic,
            declaration: None,
            body,
        }
    }

    /// Whether this module's output defines it.
    pub fn is_defined(&self) -> bool {
        !matches!(self.body, Body::ExternFunc | Body::ExternData)
            && self.linkage != Linkage::InlineOnly
    }

    /// Whether it has code or data of its own.
    pub(crate) fn is_object(&self) -> bool {
        matches!(self.body, Body::Func(_) | Body::Data(_))
    }

    /// Whether the body seen here is the one that the linked program has.
    pub fn is_final(&self) -> bool {
        self.is_object() && !matches!(self.linkage, Linkage::Weak | Linkage::Common)
    }

    /// Whether it matters even if nothing refers to it: it is marked `used`, or is a constructor or
    /// destructor.
    pub fn is_self_used(&self) -> bool {
        self.used || self.is_constructor_or_destructor()
    }

    pub(crate) fn is_constructor_or_destructor(&self) -> bool {
        self.as_func().is_some_and(|func| {
            func.attributes.constructor.or(func.attributes.destructor).is_some()
        })
    }

    pub fn as_func(&self) -> Option<&Func> {
        match &self.body {
            Body::Func(func) => Some(func),
            _ => None,
        }
    }

    pub fn as_func_mut(&mut self) -> Option<&mut Func> {
        match &mut self.body {
            Body::Func(func) => Some(func),
            _ => None,
        }
    }

    pub fn as_data(&self) -> Option<&Data> {
        match &self.body {
            Body::Data(data) => Some(data),
            _ => None,
        }
    }

    /// Visits each mention of a symbol in this one's body.
    pub fn for_each_reference(&self, mut visit: impl FnMut(Sym)) {
        match &self.body {
            Body::ExternFunc | Body::ExternData => {}
            Body::Func(func) => func.for_each_operand(|operand| {
                if let Operand::Sym(sym, _) = operand {
                    visit(sym);
                }
            }),
            Body::Data(data) => {
                for piece in &data.pieces {
                    if let Content::Address(sym, _) = piece.content {
                        visit(sym);
                    }
                }
            }
            Body::Alias(sym) => visit(*sym),
        }
    }

    /// Replaces each mention of a symbol in this one's body.
    pub fn map_references(&mut self, mut map: impl FnMut(Sym) -> Sym) {
        match &mut self.body {
            Body::ExternFunc | Body::ExternData => {}
            Body::Func(func) => func.for_each_operand_mut(|operand| {
                if let Operand::Sym(sym, _) = operand {
                    *sym = map(*sym);
                }
            }),
            Body::Data(data) => {
                for piece in &mut data.pieces {
                    if let Content::Address(sym, _) = &mut piece.content {
                        *sym = map(*sym);
                    }
                }
            }
            Body::Alias(sym) => *sym = map(*sym),
        }
    }
}

impl Module {
    pub fn funcs(&self) -> impl Iterator<Item = (Sym, &Func)> {
        self.symbols.iter().filter_map(|(sym, symbol)| Some((sym, symbol.as_func()?)))
    }

    /// Follows aliases to their end. A circle of them gives one of its members.
    pub fn resolve_alias(&self, mut sym: Sym) -> Sym {
        for _ in 1..self.symbols.len() {
            match self.symbols.get(sym) {
                Some(&Symbol { body: Body::Alias(target), .. }) => sym = target,
                _ => break,
            }
        }
        sym
    }

    /// Marks the symbols that the `roots` lead to.
    pub fn reachable_from(&self, roots: impl IntoIterator<Item = Sym>) -> Table<Sym, bool> {
        let mut reached = self.symbols.table(false);
        let mut pending: Vec<Sym> = roots.into_iter().collect();
        while let Some(sym) = pending.pop() {
            if !std::mem::replace(&mut reached[sym], true) {
                self.symbols[sym].for_each_reference(|next| {
                    if !reached[next] {
                        pending.push(next);
                    }
                });
            }
        }
        reached
    }

    /// Drops the symbols that are not marked. No marked one may refer to them.
    pub fn retain_symbols(&mut self, marked: &Table<Sym, bool>) {
        let mut places = marked.table(Sym(0));
        for (sym, symbol) in marked.indices().zip(std::mem::take(&mut self.symbols).into_values()) {
            if marked[sym] {
                places[sym] = self.symbols.push(symbol);
            }
        }
        if self.symbols.len() < marked.len() {
            for symbol in self.symbols.values_mut() {
                symbol.map_references(|sym| places[sym]);
            }
        }
    }

    /// Constructors of one priority run in the order of their symbols, and destructors in its
    /// reverse. This sorts them by `rank` among the numbers that they have.
    pub fn order_startup<K: Ord>(&mut self, rank: impl Fn(Sym, &Symbol) -> K) {
        let numbers: Vec<Sym> = self
            .symbols
            .indices()
            .filter(|&sym| self.symbols[sym].is_constructor_or_destructor())
            .collect();
        let mut sorted = numbers.clone();
        sorted.sort_by_key(|&sym| rank(sym, &self.symbols[sym]));
        if sorted == numbers {
            return;
        }
        let moved: Vec<Symbol> = sorted.iter().map(|&sym| self.symbols[sym].clone()).collect();
        let mut places: Table<Sym, Sym> = self.symbols.indices().collect();
        for ((from, to), symbol) in sorted.into_iter().zip(numbers).zip(moved) {
            places[from] = to;
            self.symbols[to] = symbol;
        }
        for symbol in self.symbols.values_mut() {
            symbol.map_references(|sym| places[sym]);
        }
    }

    /// Visits each mention of one of its types.
    pub fn for_each_type_mut(&mut self, mut visit: impl FnMut(&mut SourceType)) {
        for data in self.types.values_mut() {
            data.for_each_type_mut(&mut visit);
        }
        for symbol in self.symbols.values_mut() {
            if let Some(declaration) = &mut symbol.declaration {
                visit(&mut declaration.ty);
            }
            for variable in symbol.as_func_mut().into_iter().flat_map(|func| &mut func.variables) {
                visit(&mut variable.ty);
            }
        }
    }

    /// The external function of this name, which is declared if it is new. It searches linearly.
    pub fn routine(&mut self, name: &str) -> Sym {
        let declare = || Symbol::new(name, Linkage::External, Body::ExternFunc);
        self.find(name).unwrap_or_else(|| self.symbols.push(declare()))
    }

    /// Searches linearly.
    pub fn find(&self, name: &str) -> Option<Sym> {
        self.symbols.iter().find(|(_, symbol)| symbol.name == name).map(|(sym, _)| sym)
    }
}
