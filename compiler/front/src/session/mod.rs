//! A translation unit that grows entry by entry, for the REPL.
//!
//! Each entry gives a module of its own. It stays provisional until it is
//! [committed](Session::commit): the next request undoes it otherwise, so an entry that cannot be
//! linked leaves nothing behind.

mod linking;
mod queries;
mod text;
mod value;

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use svc_ir::{Module, Sym};

use crate::check::{Checker, Unit};
use crate::context::Context;
use crate::diagnostics::WarningStack;
use crate::globals::Linkage;
use crate::lower::ModuleBuilder;
use crate::preprocess::{self, Environment, Tokens};
use crate::translate::for_each_item;
use crate::types::Type;
use crate::{Diagnostic, Options, parse};
pub use text::{Highlight, Openness, highlights};
pub use value::Guest;

/// The declarations and macros of the entries so far.
pub struct Session {
    cx: Context,
    env: Environment,
    syntax: parse::State,
    unit: Unit,
    settled_warnings: WarningStack,
    /// The globals that each function or object refers to.
    references: FxHashMap<Sym, Vec<Sym>>,
    new_references: Vec<(Sym, Vec<Sym>)>,
}

/// Text to compile.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// For diagnostics. Its folder is where `#include "…"` looks first.
    pub name: &'a str,
    pub text: &'a [u8],
    /// A file keeps its `static` names to itself: a later definition hides one rather than
    /// replacing it.
    pub is_file: bool,
}

/// What an entry adds to the program.
///
/// In its module, a weak function or object may be defined again by a later entry, and a common
/// object has been declared but not yet defined. Every name stands for the same thing in each
/// module of a session.
#[derive(Debug)]
pub struct Addition {
    pub module: Module,
    /// The functions to call, in order. They take and return nothing.
    pub steps: Vec<String>,
    pub answer: Option<Answer>,
}

/// The value of an entry that ends in an expression.
#[derive(Debug)]
pub struct Answer {
    /// The object that the steps leave it in.
    pub holder: String,
    ty: Type,
}

/// Why an entry adds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// More text could make it valid.
    Unfinished,
    Invalid,
}

impl Session {
    /// Begins with the predefined macros, and those of the options.
    pub fn new(options: &Options) -> Session {
        let mut options = options.clone();
        options.warnings.apply_flag("-Wno-macro-redefined");
        options.warnings.apply_flag("-Wno-unused");
        let mut cx = Context::new(options);
        let mut env = Environment::new(&mut cx);
        preprocess::translation_unit(&mut cx, &mut env, "<repl>", Vec::new());
        let unit = Unit::new(&mut cx);
        let (syntax, settled_warnings) =
            (parse::State::new(unit.typedef_names()), cx.reporter.warnings.clone());
        let mut session = Session {
            cx,
            env,
            syntax,
            unit,
            settled_warnings,
            references: FxHashMap::default(),
            new_references: Vec::new(),
        };
        session.commit();
        session
    }

    pub fn compile(&mut self, entry: Entry) -> Result<Addition, Refusal> {
        let start = self.cx.sources.end();
        let tokens = self.read(entry.name, entry.text);
        self.unit.scope.typed =
            Some(start..start + if entry.is_file { 0 } else { entry.text.len() as u32 });
        let (mut builder, mut steps, mut answer) = (ModuleBuilder::default(), Vec::new(), None);
        let Session { cx, syntax, unit, .. } = self;
        for_each_item(
            cx,
            syntax,
            unit,
            &tokens,
            |parser| parser.next_entry_item(),
            |cx, unit, arena, item| {
                let checked = Checker::new(cx, unit, arena).entry_item(item);
                if let Some((function, value)) = checked.filter(|_| cx.reporter.error_count() == 0)
                {
                    builder.add_function(cx, unit, &function);
                    steps.extend(
                        (unit.globals[function.sym].linkage == Linkage::None)
                            .then_some(function.sym),
                    );
                    answer = value;
                }
            },
        );
        Checker::new(cx, unit, &Bump::new()).finish();
        match self.cx.reporter.error_count() {
            _ if self.syntax.has_run_out => Err(Refusal::Unfinished),
            0 => Ok(self.addition(builder, &steps, answer)),
            _ => Err(Refusal::Invalid),
        }
    }

    /// The warnings and errors of the last request.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.cx.take_diagnostics()
    }

    /// Keeps the last entry.
    pub fn commit(&mut self) {
        let Unit { types, globals, scope } = &mut self.unit;
        self.env.settle();
        self.syntax.settle();
        types.settle();
        globals.settle();
        scope.names.settle();
        scope.tags.settle();
        self.settled_warnings = self.cx.reporter.warnings.clone();
        self.references.extend(self.new_references.drain(..));
    }

    fn roll_back(&mut self) {
        let Unit { types, globals, scope } = &mut self.unit;
        self.env.roll_back();
        self.syntax.roll_back();
        types.roll_back();
        globals.roll_back();
        scope.names.roll_back();
        scope.tags.roll_back();
        scope.excused_names.clear();
        self.cx.reporter.warnings = self.settled_warnings.clone();
        self.cx.take_diagnostics();
        self.new_references.clear();
    }

    /// Begins a request.
    fn read(&mut self, name: &str, text: &[u8]) -> Tokens {
        self.roll_back();
        preprocess::read(&mut self.cx, &mut self.env, [(name, text.to_vec())])
    }
}
