//! The C front end of svc: preprocessor, parser, checker and lowering to quadruples.
//!
//! This crate is internal to svc and may change in any release. `spec/c-dialect.md` defines the
//! language.
//!
//! ```text
//! bytes ─ text, lexer, preprocess ─▶ tokens ─ parse ─▶ ast ─ check ─▶ hir ─ lower ─▶ svc_ir::Module
//! ```
//!
//! - `translate` drives those stages for a file, and `session` for the REPL's entries.
//! - All of them share a `context`: the `options`, with `code_options` and x86-64's `features`, the
//!   interned `names`, `source` positions and `diagnostics`. `token` and `limits` serve them all too.
//! - The checker works with `types`, `scope`, `globals`, `attributes` and `builtins`, and has
//!   `literal` and `real` compute constants.
//! - `support` holds the routines in C that lowering calls, and `dump` prints the trees.
//!
//! No stage stops at the first error, and none panics on bad input. Recursion is bounded by the
//! stated limits, for which the calling thread needs [`STACK_SIZE`] bytes of stack.

mod ast;
mod attributes;
mod builtins;
mod check;
mod code_options;
mod context;
mod diagnostics;
mod dump;
mod features;
mod globals;
mod hir;
mod lexer;
mod limits;
mod literal;
mod lower;
mod names;
mod options;
mod parse;
mod preprocess;
mod real;
mod scope;
pub mod session;
mod source;
mod support;
mod text;
mod token;
mod translate;
mod types;

use std::path::Path;

pub use code_options::{Aim, CodeOptions};
use context::Context;
pub use diagnostics::{Diagnostic, Location, Note, Severity, Warnings};
pub use dump::{Lexeme, TreeNode};
pub use limits::STACK_SIZE;
pub use options::{Kept, MacroOption, Options, PrefixMap, Standard};
use preprocess::Environment;
pub use preprocess::{Dependency, Inclusion, SharedHeaders, searched_folders};
use source::Pos;

/// A translation unit.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    File(&'a Path),
    /// `name` appears in diagnostics, and its folder is where `#include "…"` looks first.
    Memory {
        name: &'a str,
        text: &'a [u8],
    },
}

/// Where compilation stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The preprocessed text.
    Preprocessed { line_markers: bool },
    /// A `#define` line for each macro that is defined at the end.
    Macros,
    /// The tokens that the parser reads, without those of the system's headers.
    Tokens,
    /// The syntax tree, as text.
    Ast,
    /// The syntax tree, node by node.
    AstNodes,
    /// The typed tree, as text.
    Hir,
    /// Only the diagnostics, with empty text as the output.
    Check,
    /// A module of quadruples, not in SSA form.
    Ir,
}

/// What a [`Stage`] gives.
#[derive(Debug)]
pub enum Output {
    Text(Vec<u8>),
    Tokens(Vec<Lexeme>),
    Tree(Vec<TreeNode>),
    Module(svc_ir::Module),
}

/// The result of [`compile`].
#[derive(Debug)]
pub struct Compilation {
    /// Absent exactly when one of the diagnostics is an error.
    pub output: Option<Output>,
    pub diagnostics: Vec<Diagnostic>,
    /// The files that were included, in order, without the input itself.
    pub dependencies: Vec<Dependency>,
    /// Each time that a header was entered, in order.
    pub inclusions: Vec<Inclusion>,
}

/// Takes one translation unit as far as `stage`.
pub fn compile(input: Input<'_>, stage: Stage, options: &Options) -> Compilation {
    let mut cx = Context::new(options.clone());
    let mut env = Environment::new(&mut cx);
    env.is_for_printing = matches!(stage, Stage::Preprocessed { .. });
    let output = read_input(input, &mut cx).map(|(name, text)| {
        let tokens = preprocess::translation_unit(&mut cx, &mut env, &name, text);
        match stage {
            Stage::Preprocessed { line_markers } => {
                Output::Text(tokens.to_text(&cx, &env, line_markers))
            }
            Stage::Tokens => Output::Tokens(dump::lexemes(&tokens.tokens, &cx)),
            Stage::Macros => Output::Text(env.macros_to_text(&mut cx, |_, _| true)),
            _ => {
                env.warn_of_fortification(&mut cx);
                translate::translation_unit(&mut cx, &tokens, stage)
            }
        }
    });
    let output = output.filter(|_| cx.reporter.error_count() == 0);
    Compilation {
        output,
        diagnostics: cx.take_diagnostics(),
        dependencies: env.dependencies().to_vec(),
        inclusions: env.take_inclusions(),
    }
}

fn read_input(input: Input<'_>, cx: &mut Context) -> Option<(String, Vec<u8>)> {
    match input {
        Input::Memory { name, text } => Some((name.to_owned(), text.to_vec())),
        Input::File(path) => {
            let name = path.to_string_lossy().into_owned();
            match preprocess::read_file(path, limits::SOURCE_BYTES) {
                Ok(text) => Some((name, text)),
                Err(error) => {
                    cx.fatal(Pos::NONE, format!("cannot read '{name}': {error}"));
                    None
                }
            }
        }
    }
}
