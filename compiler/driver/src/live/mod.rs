//! Links modules, one after another, into a VM instance that is already running.
//!
//! The modules follow the conventions of [`svc_front::session::Addition`]. A function that may be
//! defined again is always called through its pointer, which the instance can redirect.

mod instance;
mod library;
mod objects;
mod placement;
mod reloading;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use svc_bytecode::{Export, ExportKind, FUNCTION_POINTER_BASE, INITIALIZER, NULL_PAGE_SIZE};
use svc_check::layout::{STATE_SYMBOL, state};
use svc_instrument::Instrumenter;
use svc_ir::{Arch, Body, Func, Linkage, Module, Signature, Sym};

pub use self::instance::{Installed, swap_functions};
pub use self::reloading::{Reloader, Version};
use crate::object::Object;
use crate::vm::encode;
use crate::{Build, Result, Settings, on_compiler_threads};

/// The room for the string literals and constants of all the entries. Later ones go to the heap.
const READ_ONLY_BYTES: u32 = 4 << 20;

/// The headers that a REPL includes before its first entry.
pub const PRELUDE_HEADERS: [&str; 15] = [
    "assert", "ctype", "errno", "float", "inttypes", "limits", "math", "stdarg", "stdbool",
    "stddef", "stdint", "stdio", "stdlib", "string", "time",
];

/// Gives the address of so many zeroed bytes of the instance's memory.
pub type Allocator<'a> = &'a mut dyn FnMut(u64) -> Option<u64>;

#[derive(Clone)]
struct Known {
    address: u64,
    kind: Kind,
}

#[derive(Clone)]
enum Kind {
    /// With the optimized module that defines it.
    Function(Arc<Module>),
    /// A function that is called but not defined yet.
    Stub,
    Data,
    /// Room for an object of this size that is used but not defined yet.
    Reserved(u64),
}

pub struct LiveLinker {
    build: Build,
    known: HashMap<String, Known>,
    /// Each change to `known`, with what it replaced.
    journal: Vec<(String, Option<Known>)>,
    /// By function number.
    function_names: Vec<String>,
    read_only: Range<u64>,
    library: HashMap<&'static str, Module>,
    /// The name of some thread-local variable, if an entry has had one.
    thread_local: Option<String>,
    /// The members of the archives, each of which is linked once something needs it.
    members: Vec<Object>,
    /// Present in checked mode.
    instrumenter: Option<Instrumenter>,
}

/// What the names meant at some moment. The code and data that came later stay in the instance.
pub struct Checkpoint {
    changes: usize,
    members: usize,
}

/// A module that is ready to be added to the instance.
pub struct Extension {
    pub bytecode: Vec<u8>,
    /// Each pointer that must be redirected, and the function that it is to reach.
    pub redefinitions: Vec<(u64, u64)>,
    /// The function that runs the module's constructors, if it has any.
    pub initializer: Option<u64>,
    known: Vec<(String, Known)>,
    function_names: Vec<String>,
    instrumenter: Option<Instrumenter>,
}

impl LiveLinker {
    pub fn new(settings: Settings) -> LiveLinker {
        let read_only = NULL_PAGE_SIZE.into()..(NULL_PAGE_SIZE + READ_ONLY_BYTES).into();
        let instrumenter =
            settings.checking.is_on().then(|| settings.checking.instrumenter(true, true));
        // The checker's state is the first of the writable data.
        let state = instrumenter
            .as_ref()
            .map(|_| (STATE_SYMBOL.to_owned(), Known { address: read_only.end, kind: Kind::Data }));
        LiveLinker {
            build: Build::new(settings),
            known: state.into_iter().collect(),
            function_names: vec![String::new()],
            members: Vec::new(),
            journal: Vec::new(),
            read_only,
            library: HashMap::new(),
            thread_local: None,
            instrumenter,
        }
    }

    /// The bytecode that the instance must start from.
    pub fn first_module(&self) -> Result<Vec<u8>> {
        let layout = svc_bytecode::Layout { first_function: 0, ..self.layout(0) };
        let mut spare = svc_bytecode::Proc::<svc_bytecode::Body>::default();
        spare.body.code.push(svc_bytecode::Instr::Ret);
        let mut module = svc_bytecode::Module { layout, procs: vec![spare], ..Default::default() };
        if let Some(address) = self.address_of(STATE_SYMBOL) {
            let kind = ExportKind::Data { address: address as u32, size: state::SIZE };
            module.exports.push(Export { name: STATE_SYMBOL.to_owned(), kind });
            module.layout.static_end += state::SIZE;
        }
        encode(&module)
    }

    /// Has reports quote an entry.
    pub fn remember_source(&self, name: &str, text: &[u8]) {
        self.build.remember_source(name, text);
    }

    fn layout(&self, data_end: u32) -> svc_bytecode::Layout {
        let writable_start = self.read_only.end as u32;
        svc_bytecode::Layout {
            writable_start,
            static_end: writable_start.max(data_end),
            first_function: self.function_names.len() as u32,
        }
    }

    /// Compiles `module`. The functions `steps` are about to run, so they cannot call what is not
    /// defined yet.
    fn extend(
        &mut self,
        mut module: Module,
        steps: &[String],
        allocate: Allocator,
    ) -> Result<Extension> {
        for symbol in module.symbols.values_mut().filter(|symbol| symbol.linkage == Linkage::Common)
        {
            if self.known.contains_key(&symbol.name)
                || self.member_that_defines(&symbol.name).is_some()
                || svc_libc::toolchain::source_of(&symbol.name).is_some()
            {
                (symbol.body, symbol.linkage) = (Body::ExternData, Linkage::External);
            }
        }
        let mut module = self.with_library(module)?;
        let mut instrumenter = self.instrumenter.clone();
        if let Some(instrumenter) = &mut instrumenter {
            self.build
                .instrument(instrumenter, &mut module, |name| self.known.contains_key(name))?;
        }
        let level = self.build.settings.level.unwrap_or(self.build.settings.default_level);
        module = on_compiler_threads(|| self.build.optimize(module, level))?;
        let stubs = self.add_stubs(&mut module, steps);
        Ok(Extension { instrumenter, ..self.place(module, &stubs, allocate)? })
    }

    /// Records that the instance now has the extension.
    fn commit(&mut self, extension: Extension) {
        self.instrumenter = extension.instrumenter;
        for (name, known) in extension.known {
            self.journal.push((name.clone(), self.known.insert(name, known)));
        }
        self.function_names.extend(extension.function_names);
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { changes: self.journal.len(), members: self.members.len() }
    }

    pub fn restore(&mut self, checkpoint: Checkpoint) {
        for (name, old) in self.journal.drain(checkpoint.changes..).rev() {
            match old {
                Some(known) => self.known.insert(name, known),
                None => self.known.remove(&name),
            };
        }
        self.members.truncate(checkpoint.members);
    }

    /// Gives each undefined function a body that traps, so that its callers have a pointer to go
    /// through.
    fn add_stubs(&self, module: &mut Module, steps: &[String]) -> Vec<Sym> {
        let (mut is_wanted, mut is_urgent, mut results) =
            (module.symbols.table(false), module.symbols.table(false), HashMap::new());
        for symbol in module.symbols.values() {
            let marks = if steps.contains(&symbol.name) { &mut is_urgent } else { &mut is_wanted };
            symbol.for_each_reference(|sym| marks[sym] = true);
            for call in symbol
                .as_func()
                .into_iter()
                .flat_map(Func::quads)
                .filter_map(|quad| quad.op.as_call())
            {
                results.insert(call.callee, call.signature.result.clone());
            }
        }
        let is_lacking = |&sym: &Sym| {
            let symbol = &module.symbols[sym];
            let is_supplied = self.known.contains_key(&symbol.name) || is_provided(&symbol.name);
            is_wanted[sym]
                && !is_urgent[sym]
                && symbol.body == Body::ExternFunc
                && symbol.linkage != Linkage::Weak
                && !is_supplied
        };
        let stubs: Vec<Sym> = module.symbols.indices().filter(is_lacking).collect();
        for &sym in &stubs {
            // A call through a pointer may pass more arguments than its callee takes.
            let func = Func::new(Signature {
                result: results.remove(&sym.into()).flatten(),
                ..Signature::default()
            });
            (module.symbols[sym].body, module.symbols[sym].linkage) =
                (Body::Func(Box::new(func)), Linkage::Weak);
        }
        stubs
    }

    pub fn address_of(&self, name: &str) -> Option<u64> {
        self.known.get(name).map(|known| known.address)
    }

    /// Whether `name` is called somewhere but not defined yet.
    pub fn is_stub(&self, name: &str) -> bool {
        self.known.get(name).is_some_and(|known| matches!(known.kind, Kind::Stub))
    }

    pub fn function_name(&self, pointer: u64) -> Option<&str> {
        self.function_names
            .get(pointer.checked_sub(FUNCTION_POINTER_BASE)? as usize)
            .map(String::as_str)
    }

    /// A function's optimized quadruples, in a module that defines nothing else.
    pub fn quadruples(&self, name: &str, arch: Arch) -> Option<(Module, Sym)> {
        let Kind::Function(whole) = &self.known.get(name)?.kind else { return None };
        let (mut module, sym) = (
            Module { target: Some(arch), ..Module::clone(whole) },
            whole.resolve_alias(whole.find(name)?),
        );
        for (other, symbol) in module.symbols.iter_mut() {
            symbol.linkage = Linkage::External;
            if other != sym {
                symbol.body = if matches!(symbol.body, Body::Data(_) | Body::ExternData) {
                    Body::ExternData
                } else {
                    Body::ExternFunc
                };
            }
        }
        Some((module, sym))
    }
}

/// Whether the VM or the C library's host half has a function of this name.
fn is_provided(name: &str) -> bool {
    svc_stack::is_builtin(name) || svc_libc::toolchain::host_signature(name).is_some()
}

fn has_initializer(module: &Module) -> bool {
    module
        .symbols
        .values()
        .any(|symbol| symbol.name == INITIALIZER && symbol.linkage != Linkage::Internal)
}
