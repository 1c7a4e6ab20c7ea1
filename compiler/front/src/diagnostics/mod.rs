//! Diagnostics as callers see them: plain values that need nothing else to be shown.

mod pragmas;
mod render;
mod report;
mod warnings;

pub(crate) use pragmas::{WarningPragma, WarningStack};
pub(crate) use report::{Report, Reporter, closest_name};
pub(crate) use warnings::Warning;
pub use warnings::Warnings;

/// Whether a diagnostic stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    Warning,
    Error,
    /// What the optimizer did or could not do, as `-fopt-info` asks.
    Remark,
}

/// An error or a warning about the source. `Display` renders it without colour.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The name that follows `-W` in the flag that controls it, if any.
    pub flag: Option<&'static str>,
    pub location: Option<Location>,
    /// The other end of a conflict, and the macro expansions and includes that led here.
    pub notes: Vec<Note>,
    /// A suggestion for the fix.
    pub help: Option<String>,
}

/// Background to a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    pub message: String,
    pub location: Option<Location>,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// The text of the line or, if that is very long, of the part around the column.
    pub excerpt: String,
    /// The bytes of `excerpt` that the diagnostic is about.
    pub highlight: std::ops::Range<usize>,
}

impl Location {
    /// The token at a column of a line whose text is `excerpt`, as far as that is known.
    #[doc(hidden)]
    pub fn in_line(file: String, line: u32, column: u32, excerpt: String) -> Self {
        let start = excerpt
            .char_indices()
            .nth((column as usize).saturating_sub(1))
            .map_or(excerpt.len(), |(at, _)| at);
        let length = crate::lexer::token_length(format!("{}\n", &excerpt[start..]).as_bytes());
        let highlight = start..excerpt.ceil_char_boundary(start + length);
        Location { file, line, column, excerpt, highlight }
    }
}

impl Diagnostic {
    /// An error that belongs to no place in the source.
    pub fn error(message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            severity: Severity::Error,
            message,
            flag: None,
            location: None,
            notes: Vec::new(),
            help: None,
        }
    }

    /// A warning that belongs to no place in the source.
    #[doc(hidden)]
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    #[doc(hidden)]
    pub fn remark(message: String) -> Self {
        Self { severity: Severity::Remark, ..Self::error(message) }
    }

    #[doc(hidden)]
    pub fn add_note(&mut self, message: String, location: Option<Location>) {
        self.notes.push(Note { message, location });
    }

    /// Whether this stops the build.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
