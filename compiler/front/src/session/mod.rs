//! A translation unit that grows entry by entry, for the REPL.
//!
//! Each entry gives a module of its own. It stays provisional until it is
//! [committed](Session::commit): the next request undoes it otherwise, so an entry that cannot be
//! linked leaves nothing behind.
//!
//! | Files | Job |
//! |---|---|
//! | `linking`, `stale` | The module of an entry, and warnings about what it replaces |
//! | `files`, `lengths` | What a loaded file needs, and what an array of computed length does |
//! | `items`, `save` | What each entry declared and used, and a program made of all of them |
//! | `queries`, `listing`, `value` | Answers for commands and completion, and showing values |
//! | `text` | What can be told from the text alone |

mod files;
mod items;
mod lengths;
mod linking;
mod listing;
mod queries;
mod save;
mod stale;
mod text;
mod value;

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};
use svc_ir::{Module, Sym};

use crate::check::{Binding, Checker, FileScope, Meaning, PromptLengths, Unit};
use crate::context::Context;
use crate::diagnostics::WarningStack;
use crate::globals::{Linkage, Moment};
use crate::lower::ModuleBuilder;
pub use crate::preprocess::compiler_headers;
use crate::preprocess::{self, BUILT_IN, Environment, Tokens};
use crate::source::Pos;
use crate::translate::for_each_item;
use crate::types::{Type, Types};
use crate::{Diagnostic, Options, parse};
use items::{ItemRecord, Recorder};
pub use save::Saved;
pub use text::{Highlight, Openness, first_token, highlights};
pub use value::{Guest, Radix};

/// The name of the last value that was shown.
const LAST_ANSWER: &str = "_";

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
    /// Each change to `references`, with what it replaced.
    past_references: Vec<(Sym, Option<Vec<Sym>>)>,
    items: Vec<Rc<ItemRecord>>,
    new_items: Vec<Rc<ItemRecord>>,
    /// Each variable that the user's text has ever declared. Its name may since stand for another.
    own_variables: BTreeSet<Sym>,
    /// The objects that code has used while their size was unknown.
    unsized_objects: FxHashSet<Sym>,
    /// The positions of the prelude with all that it includes, and of each text that was typed.
    typed: Vec<Range<u32>>,
}

/// What the entries had declared at some moment.
pub struct Checkpoint {
    env: Environment,
    syntax: parse::State,
    types: Types,
    scope: FileScope,
    globals: Moment,
    warnings: WarningStack,
    reference_changes: usize,
    item_count: usize,
}

/// Text to compile.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// For diagnostics. Its folder is where `#include "…"` looks first.
    pub name: &'a str,
    pub text: &'a [u8],
    pub origin: Origin,
    /// The values that [`Refusal::NeedsLength`] has asked for so far.
    pub lengths: &'a [i64],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// What comes before the first entry. Each file that is loaded sees its macros.
    Prelude,
    Typed,
    /// A file keeps its `static` names to itself: a later definition hides one rather than
    /// replacing it.
    File,
    /// A question that the REPL asks for itself, which is no part of the saved program.
    Internal,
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
    /// Whether it ends in an `if`, to which the next line could add an `else`.
    pub could_go_on: bool,
    /// Whether it has anything besides statements and a question.
    pub declares: bool,
}

/// The value of an entry that ends in an expression.
#[derive(Debug)]
pub struct Answer {
    /// The object that the steps leave it in.
    pub holder: String,
    sym: Sym,
    ty: Type,
}

/// Why an entry adds nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// More text could make it valid.
    Unfinished,
    Invalid,
    /// It declares an array whose length is this expression. It can be compiled once that has been
    /// evaluated.
    NeedsLength(String),
    /// The second part declares such an array, so the first must run as an entry of its own.
    NeedsSplitting([String; 2]),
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
        let syntax = parse::State::new(unit.typedef_names());
        let settled_warnings = cx.reporter.warnings.clone();
        let mut session = Session {
            cx,
            env,
            syntax,
            unit,
            settled_warnings,
            references: FxHashMap::default(),
            new_references: Vec::new(),
            past_references: Vec::new(),
            items: Vec::new(),
            new_items: Vec::new(),
            own_variables: BTreeSet::new(),
            unsized_objects: FxHashSet::default(),
            typed: Vec::new(),
        };
        session.commit();
        session
    }

    pub fn compile(&mut self, entry: Entry) -> Result<Addition, Refusal> {
        if entry.origin == Origin::File {
            return self.compile_file(entry);
        }
        let start = self.cx.sources.end();
        let tokens = self.read(entry.name, entry.text);
        let text = start..start + self.text_of_file(Pos(start)).len() as u32;
        let is_prelude = entry.origin == Origin::Prelude;
        self.typed.push(if is_prelude { 0..self.cx.sources.end() } else { text.clone() });
        self.translate(entry, text, &tokens)
    }

    /// `typed` is the part of the source that was typed, which is empty for a file.
    fn translate(
        &mut self,
        entry: Entry,
        typed: Range<u32>,
        tokens: &Tokens,
    ) -> Result<Addition, Refusal> {
        let Session { cx, syntax, unit, .. } = self;
        unit.scope.typed = Some(typed.clone());
        unit.scope.lengths = PromptLengths { known: entry.lengths.to_vec(), ..Default::default() };
        let mut builder = ModuleBuilder::default();
        let mut steps = Vec::new();
        let mut answer = None;
        let mut recorder = Recorder::new(typed);
        for_each_item(
            cx,
            syntax,
            unit,
            tokens,
            |parser| parser.next_entry_item(),
            |cx, unit, arena, item, tokens| {
                let before = recorder.before(unit);
                let checked = Checker::new(cx, unit, arena).entry_item(item);
                if cx.reporter.error_count() > 0 {
                    return;
                }
                let mut sym = None;
                if let Some((function, value)) = checked {
                    builder.add_function(cx, unit, &function);
                    if unit.globals[function.sym].linkage == Linkage::None {
                        steps.push(function.sym);
                    }
                    (sym, answer) = (Some(function.sym), value);
                }
                recorder.add(cx, unit, (item, tokens), before, sym, answer);
            },
        );
        Checker::new(cx, unit, &Bump::new()).finish();
        self.new_items = recorder.finish(&self.cx, entry);
        match (self.cx.reporter.error_count(), self.unit.scope.lengths.wanted) {
            _ if self.syntax.has_run_out => Err(Refusal::Unfinished),
            (0, Some(pos)) => Err(self.ask_for_length(pos, &tokens.tokens)),
            (0, None) => Ok(self.addition(builder, &steps, answer)),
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
        for sym in globals.unsettled() {
            let global = &globals[sym];
            let has_name = global.is_private || global.linkage != Linkage::None;
            if has_name && !types.is_function(global.ty) && is_own(&self.cx, global.pos) {
                self.own_variables.insert(sym);
            }
        }
        self.env.settle();
        self.syntax.settle();
        types.settle();
        globals.settle();
        scope.names.settle();
        scope.tags.settle();
        self.settled_warnings = self.cx.reporter.warnings.clone();
        for (user, targets) in self.new_references.drain(..) {
            let is_unsized = |&&sym: &&Sym| types.size(globals[sym].ty).is_none();
            self.unsized_objects.extend(targets.iter().filter(is_unsized));
            self.past_references.push((user, self.references.insert(user, targets)));
        }
        self.items.append(&mut self.new_items);
    }

    /// Makes `_` stand for the answer of the entry that has just run, unless the user has given that
    /// name to something else.
    pub fn keep_answer(&mut self, answer: &Answer) {
        self.roll_back();
        let name = self.cx.names.intern(LAST_ANSWER.as_bytes());
        if self.unit.scope.names.get(name).is_none_or(|binding| binding.pos == Pos::NONE) {
            let binding = Binding { meaning: Meaning::Global(answer.sym), pos: Pos::NONE };
            self.unit.scope.names.bind(name, binding);
            self.syntax.declare_variable(name);
            self.commit();
        }
    }

    pub fn checkpoint(&mut self) -> Checkpoint {
        self.roll_back();
        Checkpoint {
            env: self.env.clone(),
            syntax: self.syntax.clone(),
            types: self.unit.types.clone(),
            scope: self.unit.scope.clone(),
            globals: self.unit.globals.moment(),
            warnings: self.settled_warnings.clone(),
            reference_changes: self.past_references.len(),
            item_count: self.items.len(),
        }
    }

    /// Forgets the entries since the checkpoint.
    pub fn restore(&mut self, checkpoint: Checkpoint) {
        self.roll_back();
        self.env = checkpoint.env;
        self.syntax = checkpoint.syntax;
        self.settled_warnings = checkpoint.warnings;
        self.unit.types = checkpoint.types;
        self.unit.scope = checkpoint.scope;
        self.unit.globals.return_to(&checkpoint.globals);
        for (user, old) in self.past_references.drain(checkpoint.reference_changes..).rev() {
            match old {
                Some(targets) => self.references.insert(user, targets),
                None => self.references.remove(&user),
            };
        }
        self.items.truncate(checkpoint.item_count);
        self.roll_back();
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
        self.new_items.clear();
    }

    /// Begins a request.
    fn read(&mut self, name: &str, text: &[u8]) -> Tokens {
        self.roll_back();
        preprocess::read(&mut self.cx, &mut self.env, [(name, text.to_vec())])
    }

    /// The text that begins at `start`, as the lexer read it.
    fn text_of_file(&self, start: Pos) -> &[u8] {
        let file = self.cx.sources.file_of(start).filter(|file| file.start == start.0);
        file.map_or(&[], |file| &file.text.bytes)
    }

    fn is_own(&self, pos: Pos) -> bool {
        is_own(&self.cx, pos)
    }
}

/// Whether `pos` is in the user's text, rather than the system's or the compiler's.
fn is_own(cx: &Context, pos: Pos) -> bool {
    cx.sources.file_of(pos).is_some_and(|file| !file.is_system && &*file.name != BUILT_IN)
}
