//! Ways to watch svc work: listings with their source, a diff for each pass, the flow analyses, and
//! the HTML report.
//!
//! - `listing` is text that knows its lines of C, which `sources` reads.
//! - `changes` records what each pass does.
//! - `dataflow`, `colouring` and `triples` work out what a course shows, as data.
//! - `analysis` shows the flow analyses and interference, with `steps` for those that iterate, and
//!   `dot` draws them.
//! - `front` shows tokens and syntax trees.
//! - `views` turns all of those into data for the playground, and `report` puts that on one page.
//!
//! This crate is internal to svc and may change in any release.

mod analysis;
mod changes;
pub mod colouring;
pub mod dataflow;
mod dot;
mod front;
mod listing;
mod report;
mod sources;
mod steps;
pub mod triples;
pub mod views;

use svc_ir::{Func, Module, Sym, Temp};

pub use crate::analysis::{Analysis, Format, analyze};
pub use crate::changes::{Change, Changes};
pub use crate::front::{token_table, tree_graph};
pub use crate::listing::{assembly_of_function, assembly_with_source, quadruples_of_function};
pub use crate::report::report;
pub use crate::sources::Sources;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no function `{0}`; it may have been inlined and dropped")]
    NoFunction(String),
    #[error(
        "the program has {0} quads, which is too much for one page: pick a function with `--function NAME`"
    )]
    TooLarge(usize),
    #[error("the function is too large for each step of this analysis to be shown")]
    TooManySteps,
    #[error(transparent)]
    Build(#[from] svc_driver::Error),
}

/// The module's functions, or the one with this name.
pub fn functions<'a>(
    module: &'a Module,
    name: Option<&str>,
) -> Result<Vec<(Sym, &'a Func)>, Error> {
    let found: Vec<_> = module
        .funcs()
        .filter(|&(sym, _)| name.is_none_or(|name| module.symbols[sym].name == name))
        .collect();
    match name {
        Some(name) if found.is_empty() => Err(Error::NoFunction(name.to_owned())),
        _ => Ok(found),
    }
}

/// Whether a temporary is one of the program's variables, rather than a numbered one such as `%t3`.
fn has_name(func: &Func, temp: Temp) -> bool {
    let is_numbered =
        |name: &str| name.strip_prefix('t').is_some_and(|it| it.parse::<u32>().is_ok());
    func.names.get(&temp).is_some_and(|name| !is_numbered(name))
}
