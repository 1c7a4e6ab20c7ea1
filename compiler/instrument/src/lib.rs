//! The compiler's half of checked mode: a pass over a whole program for the VM, which runs before any
//! other can exploit undefined behaviour.
//!
//! This crate is internal to svc and may change in any release. `docs/checker.md` describes the
//! design, and `svc-check` has the layouts that both halves share.
//!
//! - `prepare` brings each function into SSA form, and `arrays` finds the pointers that carry the
//!   bounds of a member or a row.
//! - `program` has what is known of the other functions, and `statics` gives each static object its
//!   tag and shadow.
//! - `rewrite` adds the checks to one function.
//! - `describe` collects what reports and the debugger say of the source, and `header` hands that to
//!   the checker when the module begins.

mod arrays;
mod describe;
mod header;
mod prepare;
mod program;
mod rewrite;
mod statics;

use rustc_hash::FxHashMap;
use svc_check::Kinds;
use svc_check::layout::FIRST_STATIC_TAG;
use svc_ir::{Body, Module, Op};

pub use crate::describe::describe_type;
use crate::describe::{Counts, Describer};
use crate::program::Program;

/// How many static objects, literals included, the entries of a checked REPL can have.
const LIVE_STATICS: u32 = 1 << 15;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub kinds: Kinds,
    /// Whether it counts its steps, and can pause at each.
    pub is_for_debugger: bool,
    /// Whether the host may hand it plain addresses, or keep its pointers.
    pub is_open: bool,
    /// Whether further modules will join it, as in the REPL.
    pub is_live: bool,
}

/// A function that the module calls, and that is not checked code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Foreign {
    /// One of the C library's host functions. A variadic one has so many named parameters.
    Library { named: Option<u32> },
    /// One of the embedding host's.
    Import,
}

/// What the pass asks of the build around it.
pub struct Surroundings<'a> {
    pub foreign: &'a dyn Fn(&str) -> Option<Foreign>,
    /// The text of a source file, if reports should quote it.
    pub source: &'a dyn Fn(&str) -> Option<Vec<u8>>,
    /// The name of the function that the VM calls before any other.
    pub initializer: &'a str,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "a checked REPL has room for {LIVE_STATICS} static objects and literals; `:reset` starts afresh"
)]
pub struct TooManyStatics;

/// Instruments one module, or each of those that join one instance.
#[derive(Clone)]
pub struct Instrumenter {
    options: Options,
    /// How much the earlier modules have described.
    counts: Counts,
    /// The tags of the objects that later modules can name.
    tags: FxHashMap<String, u32>,
    next_tag: u32,
}

impl Instrumenter {
    pub fn new(options: Options) -> Instrumenter {
        Instrumenter {
            options,
            counts: Counts::default(),
            tags: FxHashMap::default(),
            next_tag: FIRST_STATIC_TAG,
        }
    }

    /// Afterwards the module defines the initializer and, unless it is live, the checker's state. It
    /// must export both.
    pub fn run(
        &mut self,
        module: &mut Module,
        surroundings: &Surroundings,
    ) -> Result<(), TooManyStatics> {
        let mut describer = Describer::new(module, self.counts);
        let statics = statics::number(module, self, &mut describer);
        if self.options.is_live && self.next_tag > LIVE_STATICS {
            return Err(TooManyStatics);
        }
        prepare::run(module);
        let mut program = Program::new(module, statics, self.options, surroundings, &mut describer);
        for sym in module.symbols.indices() {
            let symbol = &mut module.symbols[sym];
            if let Body::Func(func) = &mut symbol.body {
                rewrite::run(func, sym, &mut program, &mut describer);
            }
        }
        // The description now has all that these said.
        module.types = Default::default();
        for symbol in module.symbols.values_mut() {
            symbol.declaration = None;
        }
        let description = describer.finish(surroundings.source);
        self.counts = self.counts.after(&description);
        let reserved_tags = if self.options.is_live { LIVE_STATICS } else { self.next_tag };
        header::add(module, program, &description, reserved_tags, surroundings.initializer);
        Ok(())
    }
}

/// Whether any of a module's functions was compiled with `--check`.
pub fn has_marks(module: &Module) -> bool {
    module.funcs().any(|(_, func)| is_marked(func))
}

fn is_marked(func: &svc_ir::Func) -> bool {
    func.quads()
        .any(|quad| matches!(quad.op, Op::Intrinsic(intrinsic, ..) if intrinsic.is_for_checking()))
}
