//! The functions and static objects of a translation unit, literals included.
//!
//! They are numbered by the [`Sym`] that quadruples use, and renumbered once, when the module is
//! put together.

use std::collections::BTreeMap;
use std::ops::Index;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use svc_ir::{Arena, Content, Data, Piece, Sym};

use crate::attributes::Attributes;
use crate::names::{Names, Symbol};
use crate::options::Options;
use crate::source::Pos;
use crate::types::Type;

/// Starts the names of the routines in `support/`, which quadruples cannot express in a few steps.
pub const SUPPORT_PREFIX: &str = "__svc_";
/// The functions whose calls stand for the builtins of these names, until `lower` replaces them.
pub const ARGUMENT_PACK: &str = "__builtin_va_arg_pack";
pub const ARGUMENT_COUNT: &str = "__builtin_va_arg_pack_len";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// A `static` variable of a block, or a literal.
    None,
    Internal,
    External,
}

#[derive(Clone)]
pub enum Definition {
    None,
    /// C17 6.9.2p2.
    Tentative,
    Data(Rc<Data>),
    Function,
    /// Another name for the symbol that the linker knows by this one.
    Alias(Symbol),
}

#[derive(Clone)]
pub struct Global {
    pub name: Symbol,
    /// From an `asm` label.
    pub link_name: Option<Symbol>,
    pub pos: Pos,
    pub ty: Type,
    pub linkage: Linkage,
    pub definition: Definition,
    pub attributes: Attributes,
    pub is_thread_local: bool,
    pub is_constexpr: bool,
    /// A string or compound literal, whose contents constant expressions may read.
    pub is_literal: bool,
    /// A compound literal in a block's static initializer, which may be read there but not pointed
    /// to.
    pub is_transient: bool,
    /// A `static` of a file that the REPL has loaded, which no later entry replaces.
    pub is_private: bool,
    /// Declared only by being called.
    pub is_implicit: bool,
    pub is_inline: bool,
    /// Whether a declaration makes an inline function's definition an external one (C17 6.7.4p7).
    pub is_external_definition: bool,
    /// The promoted types of the parameters of an old-style definition.
    pub old_parameters: Option<Rc<[Type]>>,
    pub is_referenced: bool,
    /// Of a global register variable.
    pub machine_register: Option<Symbol>,
    /// The function that a `static` variable is declared in.
    pub function: Option<Symbol>,
    /// Whether a function uses `__builtin_va_arg_pack`, so that each call needs its own copy of it.
    pub forwards_arguments: bool,
}

impl Global {
    pub fn new(name: Symbol, pos: Pos, ty: Type, linkage: Linkage) -> Self {
        Self {
            name,
            link_name: None,
            pos,
            ty,
            linkage,
            definition: Definition::None,
            attributes: Attributes::default(),
            is_thread_local: false,
            is_constexpr: false,
            is_literal: false,
            is_transient: false,
            is_private: false,
            is_implicit: false,
            is_inline: false,
            is_external_definition: false,
            old_parameters: None,
            is_referenced: false,
            machine_register: None,
            function: None,
            forwards_arguments: false,
        }
    }

    /// Its name with its number, for one whose own name need not be unique.
    pub fn numbered_name(&self, sym: Sym, names: &Names) -> String {
        format!("{}.{}", names.text(self.name), sym.0)
    }

    pub fn is_defined(&self) -> bool {
        !matches!(self.definition, Definition::None)
    }

    /// Whether it stays in the program although nothing refers to it.
    pub fn is_kept(&self) -> bool {
        self.attributes.is_used
            || self.attributes.is_retained
            || self.attributes.constructor.is_some()
            || self.attributes.destructor.is_some()
    }

    pub fn is_inline_only(&self) -> bool {
        self.linkage == Linkage::External && self.is_inline && !self.is_external_definition
    }

    /// glibc's headers leave it to the compiler to know some of these.
    pub fn returns_twice(&self, names: &Names) -> bool {
        let name = names.bytes(self.name);
        let name = name.strip_prefix(b"__").or(name.strip_prefix(b"_")).unwrap_or(name);
        self.attributes.returns_twice
            || matches!(name, b"setjmp" | b"sigsetjmp" | b"vfork" | b"getcontext" | b"savectx")
    }

    /// Whether the compiler may take it for the C library's function of the same name.
    pub fn may_be_from_library(&self, options: &Options) -> bool {
        self.linkage == Linkage::External && !self.is_defined() && self.trusts_name(options)
    }

    /// Under `-fno-builtin`, only what the compiler declared itself, such as `__builtin_memcpy`, is
    /// known by its name.
    pub fn trusts_name(&self, options: &Options) -> bool {
        options.builtins || self.pos == Pos::NONE
    }

    pub fn data(&self) -> Option<&Rc<Data>> {
        if let Definition::Data(data) = &self.definition { Some(data) } else { None }
    }

    /// The bytes of a string literal, with its terminator.
    pub fn string(&self) -> Option<&[u8]> {
        match &self.data().filter(|data| self.is_literal && data.read_only)?.pieces[..] {
            [Piece { offset: 0, content: Content::Bytes(bytes) }] if self.name == Symbol::STR => {
                Some(bytes)
            }
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Globals {
    all: Arena<Sym, Global>,
    /// Those with linkage, whether or not a declaration is in scope.
    linked: FxHashMap<Symbol, Sym>,
    /// The functions that the compiler calls of its own accord, whatever the program declares.
    routines: FxHashMap<Symbol, Sym>,
    strings: FxHashMap<(Vec<u8>, Type), Sym>,
    /// File-scope `asm` statements.
    pub assembly: Vec<String>,
    /// Those of the global register variables.
    pub reserved_registers: Vec<String>,
    /// How many the REPL's earlier entries declared, and those of them that this one has changed,
    /// as they were.
    settled: usize,
    journal: BTreeMap<Sym, Global>,
    /// What each name that this entry gave a new global stood for before.
    displaced: Vec<(Symbol, Option<Sym>)>,
    /// The same two of all the settled entries, oldest first.
    past_edits: Vec<(Sym, Global)>,
    past_displacements: Vec<(Symbol, Option<Sym>)>,
    /// In the REPL, those that the item being checked has named.
    pub mentioned: Vec<Sym>,
}

/// A moment between two entries of the REPL.
pub struct Moment {
    globals: usize,
    edits: usize,
    displacements: usize,
}

impl Globals {
    pub fn add(&mut self, global: Global) -> Sym {
        let (name, linkage) = (global.name, global.linkage);
        let sym = self.all.push(global);
        if linkage != Linkage::None {
            self.displaced.push((name, self.linked.insert(name, sym)));
        }
        sym
    }

    pub fn is_settled(&self, sym: Sym) -> bool {
        (sym.0 as usize) < self.settled
    }

    /// Those that are new or changed since [`Self::settle`], or all if it was never called.
    pub fn unsettled(&self) -> Vec<Sym> {
        self.journal
            .keys()
            .copied()
            .chain((self.settled..self.all.len()).map(|index| Sym(index as u32)))
            .collect()
    }

    /// Whether an earlier entry of the REPL defined it.
    pub fn was_defined(&self, sym: Sym) -> bool {
        self.is_settled(sym) && self.journal.get(&sym).unwrap_or(&self.all[sym]).is_defined()
    }

    /// The settled globals whose names now stand for others.
    pub fn displaced(&self) -> impl Iterator<Item = Sym> {
        self.displaced.iter().filter_map(|&(_, sym)| sym).filter(|&sym| self.is_settled(sym))
    }

    /// Each entry has its own literals, so that the optimizer can read them.
    pub fn settle(&mut self) {
        self.settled = self.all.len();
        self.past_edits.extend(std::mem::take(&mut self.journal));
        self.past_displacements.append(&mut self.displaced);
        (self.strings, self.routines) = Default::default();
    }

    /// Undoes what was declared since [`Self::settle`]. The new globals stay, but no name leads to
    /// them.
    pub fn roll_back(&mut self) {
        let before = self.moment();
        self.assembly.clear();
        self.settle();
        self.undo_changes(&before);
    }

    /// The moment of the last [`Self::settle`].
    pub fn moment(&self) -> Moment {
        Moment {
            globals: self.settled,
            edits: self.past_edits.len(),
            displacements: self.past_displacements.len(),
        }
    }

    /// Forgets the settled entries since then. A global's number is part of its name in the modules, so
    /// those of the later ones stay used up.
    pub fn return_to(&mut self, moment: &Moment) {
        self.undo_changes(moment);
        for global in self.all.values_mut().skip(moment.globals) {
            *global = Global::new(Symbol::default(), Pos::NONE, Type::INT, Linkage::None);
        }
    }

    fn undo_changes(&mut self, since: &Moment) {
        for (sym, global) in self.past_edits.drain(since.edits..).rev() {
            self.all[sym] = global;
        }
        for (name, sym) in self.past_displacements.drain(since.displacements..).rev() {
            match sym {
                Some(sym) => self.linked.insert(name, sym),
                None => self.linked.remove(&name),
            };
        }
    }

    pub fn edit(&mut self, sym: Sym) -> &mut Global {
        if self.is_settled(sym) {
            self.journal.entry(sym).or_insert_with(|| self.all[sym].clone());
        }
        &mut self.all[sym]
    }

    pub fn mark_referenced(&mut self, sym: Sym) {
        self.all[sym].is_referenced = true;
        if self.settled > 0 {
            self.mentioned.push(sym);
        }
    }

    pub fn linked(&self, name: Symbol) -> Option<Sym> {
        self.linked.get(&name).copied()
    }

    /// The definition that the linker knows by `name`.
    pub fn defined_as(&self, name: Symbol) -> Option<Sym> {
        let is_it = |&sym: &Sym| {
            let global = &self.all[sym];
            let own_name = Some(global.name).filter(|_| global.linkage != Linkage::None);
            global.is_defined() && global.link_name.or(own_name) == Some(name)
        };
        self.linked(name).filter(is_it).or_else(|| self.syms().find(is_it))
    }

    pub fn syms(&self) -> impl DoubleEndedIterator<Item = Sym> + ExactSizeIterator + use<> {
        self.all.indices()
    }

    /// The external function `name`. Any function type will do for `ty`, since each call has its
    /// own signature.
    pub fn routine(&mut self, name: &str, ty: Type, names: &mut Names) -> Sym {
        let name = names.intern(name.as_bytes());
        *self
            .routines
            .entry(name)
            .or_insert_with(|| self.all.push(Global::new(name, Pos::NONE, ty, Linkage::External)))
    }

    pub fn known_routine(&self, name: Symbol) -> Option<Sym> {
        self.routines.get(&name).copied()
    }

    /// The one literal of the array type `ty` that has these bytes.
    pub fn string(&mut self, bytes: Vec<u8>, ty: Type, align: u32) -> Sym {
        *self.strings.entry((bytes, ty)).or_insert_with_key(|(bytes, _)| {
            let pieces = vec![Piece { offset: 0, content: Content::Bytes(bytes.clone()) }];
            let definition = Definition::Data(Rc::new(Data {
                size: bytes.len() as u64,
                align,
                read_only: true,
                pieces,
            }));
            self.all.push(Global {
                definition,
                is_literal: true,
                ..Global::new(Symbol::STR, Pos::NONE, ty, Linkage::None)
            })
        })
    }
}

impl Index<Sym> for Globals {
    type Output = Global;

    fn index(&self, sym: Sym) -> &Global {
        &self.all[sym]
    }
}
