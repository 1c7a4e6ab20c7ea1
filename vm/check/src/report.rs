//! What a user is told of a fault.

use crate::Kind;
use alloc::{string::String, vec::Vec};
use core::fmt;
use serde::Serialize;

/// A fault that a check found. `Display` gives its kind, message and place in one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The check that failed.
    pub kind: Kind,
    /// What happened, in C's terms.
    pub message: String,
    /// The fault's place in the program's own code. For a leak it is the allocation.
    pub location: Option<Location>,
    /// Where the object was declared, allocated and freed.
    pub notes: Vec<Note>,
    /// The program's calls that were under way, innermost first.
    pub backtrace: Vec<Frame>,
    /// How many outer calls are left out.
    pub omitted: usize,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// As the compiler was given it.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// The text of the line. It is empty in a stripped module, and a very long one is cut.
    pub source: String,
}

/// Background to a [`Report`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// What it says.
    pub message: String,
    /// The place that it is about.
    pub location: Option<Location>,
}

/// One call in a [`Report`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Frame {
    /// The function's name.
    pub function: String,
    /// Where the call stands.
    pub location: Location,
    /// Its parameters, with their present values.
    pub arguments: Vec<Variable>,
    /// Its other variables that are in scope.
    pub locals: Vec<Variable>,
}

/// A variable of a [`Frame`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its value as C would write it, cut short if it is long.
    pub value: String,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, self.message.replace(char::is_control, "?"))?;
        match &self.location {
            Some(Location { file, line, .. }) => {
                write!(f, ", at {}:{line}", file.replace(char::is_control, "?"))
            }
            None => Ok(()),
        }
    }
}
