//! What every stage shares: the options, the interned names, the source text and the diagnostics so far.

use crate::diagnostics::{Diagnostic, Report, Reporter, Warning};
use crate::names::{Names, Symbol};
use crate::options::Options;
use crate::source::{Pos, SourceMap};

pub struct Context {
    pub options: Options,
    pub names: Names,
    pub sources: SourceMap,
    pub reporter: Reporter,
}

impl Context {
    pub fn new(options: Options) -> Self {
        let reporter = Reporter::new(options.warnings);
        Self { options, names: Names::new(), sources: SourceMap::default(), reporter }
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

    /// Whether `warning` would be shown at `pos`. System headers, and the macros that they define, stay quiet.
    pub fn warns(&self, warning: Warning, pos: Pos) -> bool {
        self.reporter.keeps(warning) && !self.sources.is_system(pos)
    }

    pub fn warn(&mut self, warning: Warning, pos: Pos, message: impl Into<String>) -> &mut Report {
        if self.warns(warning, pos) {
            self.reporter.warning(warning, pos, message.into())
        } else {
            self.reporter.discard()
        }
    }

    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.reporter.take(&self.sources, &self.names)
    }
}
