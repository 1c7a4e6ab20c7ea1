//! Lets a file that the REPL loads begin as it would in a build of its own: without the macros of
//! other files, so that guarded headers are read again.

use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Environment, Macro};
use crate::names::Symbol;
use crate::source::Pos;

/// What [`Environment::hide`] took away.
pub struct Hidden {
    macros: Vec<(Symbol, Rc<Macro>)>,
    once: FxHashSet<PathBuf>,
}

impl Environment {
    /// Forgets each `#pragma once`, and the macros whose positions `is_hidden` picks.
    pub fn hide(&mut self, is_hidden: impl Fn(Pos) -> bool) -> Hidden {
        let picked = self.macros.iter().filter(|(_, definition)| is_hidden(definition.pos));
        let macros: Vec<_> = picked.map(|(name, definition)| (name, definition.clone())).collect();
        for &(name, _) in &macros {
            self.macros.set(name, None);
        }
        Hidden { macros, once: std::mem::take(&mut self.includes.once) }
    }

    /// Brings back the macros that nothing has replaced, and whose positions `is_kept` picks.
    pub fn reveal(&mut self, hidden: Hidden, is_kept: impl Fn(Pos) -> bool) {
        for (name, definition) in hidden.macros {
            if self.macros.get(name).is_none() && is_kept(definition.pos) {
                self.macros.set(name, Some(definition));
            }
        }
        self.includes.once.extend(hidden.once);
    }
}
