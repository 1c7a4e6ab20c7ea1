//! Ways to watch svc work: listings with their source, a diff for each pass, the flow analyses, and
//! the HTML report.
//!
//! - `listing` is text that knows its lines of C, which `sources` reads.
//! - `changes` records what each pass does.
//! - `analysis` shows flow analyses and interference, and `dot` draws them.
//! - `report` puts all of those on one page.
//!
//! This crate is internal to svc and may change in any release.

mod analysis;
mod changes;
mod dot;
mod listing;
mod report;
mod sources;

use svc_ir::{Func, Module, Sym};

pub use crate::analysis::{Analysis, Format, analyze};
pub use crate::changes::{Change, Changes};
pub use crate::listing::assembly_with_source;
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
