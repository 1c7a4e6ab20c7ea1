//! What every stage shares: the options, the interned names, the source text and the diagnostics so
//! far.

use crate::diagnostics::{Diagnostic, Report, Reporter, Warning, Warnings};
use crate::names::{Names, Symbol};
use crate::options::Options;
use crate::source::{Pos, SourceMap};

pub struct Context {
    pub options: Options,
    pub names: Names,
    pub sources: SourceMap,
    pub reporter: Reporter,
    /// Whether the unit has said, as by `may_alias`, that it reads objects as other types.
    pub has_punning: bool,
    /// Whether the optimizer has been asked for the size of an object.
    pub asks_for_sizes: bool,
    /// The macros with parameters, as the preprocessor left them, for a message about one that has
    /// no arguments.
    pub function_macros: Vec<Symbol>,
}

impl Context {
    pub fn new(options: Options) -> Self {
        let reporter = Reporter::new(options.warnings);
        Self {
            options,
            names: Names::new(),
            sources: SourceMap::default(),
            reporter,
            has_punning: false,
            asks_for_sizes: false,
            function_macros: Vec::new(),
        }
    }

    /// The spelling of `symbol`, for a message.
    pub fn text(&self, symbol: Symbol) -> String {
        self.names.text(symbol).into_owned()
    }

    pub fn error(&mut self, pos: Pos, message: impl Into<String>) -> &mut Report {
        self.reporter.error(pos, message.into())
    }

    /// Reports an error after which nothing more is read.
    pub fn fatal(&mut self, pos: Pos, message: impl Into<String>) -> &mut Report {
        self.reporter.fatal(pos, message.into())
    }

    /// Whether `warning` would be shown at `pos`. System headers, and the macros that they define,
    /// stay quiet.
    pub fn warns(&self, warning: Warning, pos: Pos) -> bool {
        self.reporter.keeps(&self.reporter.warnings.current, warning)
            && !self.sources.is_system(pos)
    }

    pub fn warn(&mut self, warning: Warning, pos: Pos, message: impl Into<String>) -> &mut Report {
        self.warn_under(self.reporter.warnings.current, warning, pos, message)
    }

    /// Warns under the pragmas that were in force when `pos` was [remembered](Reporter::remember).
    pub fn warn_in_hindsight(
        &mut self,
        warning: Warning,
        pos: Pos,
        message: String,
    ) -> &mut Report {
        self.warn_under(self.reporter.remembered(pos), warning, pos, message)
    }

    fn warn_under(
        &mut self,
        warnings: Warnings,
        warning: Warning,
        pos: Pos,
        message: impl Into<String>,
    ) -> &mut Report {
        if self.reporter.keeps(&warnings, warning) && !self.sources.is_system(pos) {
            self.reporter.warning(warning, warnings.is_error(warning), pos, message.into())
        } else {
            self.reporter.discard()
        }
    }

    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.reporter.take(&self.sources, &self.names)
    }
}
