//! `#pragma GCC diagnostic`: the warnings in force as a unit is read.

use super::Warnings;
use crate::names::{Names, Symbol};

#[derive(Clone, Copy, Debug)]
pub enum WarningPragma {
    Push,
    Pop,
    /// `flag` is the `-W` flag that has the same effect.
    Set {
        flag: Symbol,
        is_error: bool,
    },
}

#[derive(Clone)]
pub struct WarningStack {
    pub current: Warnings,
    /// Those of the command line.
    pub initial: Warnings,
    saved: Vec<Warnings>,
}

impl WarningStack {
    pub fn new(initial: Warnings) -> Self {
        Self { current: initial, initial, saved: Vec::new() }
    }

    pub fn obey(&mut self, pragma: WarningPragma, names: &Names) {
        match pragma {
            WarningPragma::Push => self.saved.push(self.current),
            WarningPragma::Pop => self.current = self.saved.pop().unwrap_or(self.initial),
            WarningPragma::Set { flag, is_error } => {
                let flag = names.text(flag);
                self.current.apply_flag(&flag);
                self.current.apply_flag(&flag.replacen(
                    "-W",
                    if is_error { "-Werror=" } else { "-Wno-error=" },
                    1,
                ));
            }
        }
    }
}
