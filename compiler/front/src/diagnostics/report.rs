//! Collects what the stages report, and resolves positions into files, lines and expansion notes.

use rustc_hash::FxHashMap;

use super::{Diagnostic, Location, Note, Severity, Warning, WarningStack, Warnings};
use crate::limits;
use crate::names::Names;
use crate::source::{Pos, SourceMap};

/// Long chains of macro expansions are shown only at their two ends.
const EXPANSION_NOTES: usize = 6;

/// A diagnostic whose positions are not resolved yet.
#[derive(Default)]
pub struct Report {
    is_error: bool,
    warning: Option<Warning>,
    pos: Pos,
    message: String,
    notes: Vec<(Pos, String)>,
    help: Option<String>,
}

impl Report {
    pub fn note(&mut self, pos: Pos, message: impl Into<String>) -> &mut Self {
        if pos != Pos::NONE {
            self.notes.push((pos, message.into()));
        }
        self
    }

    pub fn help(&mut self, message: impl Into<Option<String>>) -> &mut Self {
        self.help = message.into();
        self
    }
}

pub struct Reporter {
    pub warnings: WarningStack,
    /// The warnings at each position given to [`Self::remember`], if they were not the initial
    /// ones.
    remembered: FxHashMap<Pos, Warnings>,
    reports: Vec<Report>,
    /// Takes the notes of a report that is not kept.
    discarded: Report,
    errors: usize,
    stopped: bool,
}

impl Reporter {
    pub fn new(warnings: Warnings) -> Self {
        Self {
            warnings: WarningStack::new(warnings),
            remembered: FxHashMap::default(),
            reports: Vec::new(),
            discarded: Report::default(),
            errors: 0,
            stopped: false,
        }
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Whether a fatal error, or too many errors, mean that the stages should wind up.
    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    pub fn error(&mut self, pos: Pos, message: String) -> &mut Report {
        self.push(Report { is_error: true, pos, message, ..Report::default() })
    }

    pub fn fatal(&mut self, pos: Pos, message: String) -> &mut Report {
        let was_kept = !self.stopped && self.errors < limits::ERRORS;
        self.error(pos, message);
        self.stopped = true;
        self.reports.last_mut().filter(|_| was_kept).unwrap_or(&mut self.discarded)
    }

    /// Notes the warnings in force, for a position that can only be judged once later code has been
    /// read.
    pub fn remember(&mut self, pos: Pos) {
        if self.warnings.current != self.warnings.initial {
            self.remembered.insert(pos, self.warnings.current);
        }
    }

    pub fn remembered(&self, pos: Pos) -> Warnings {
        self.remembered.get(&pos).copied().unwrap_or(self.warnings.initial)
    }

    /// Whether `warnings` has `warning` turned on, and there is still room for it.
    pub fn keeps(&self, warnings: &Warnings, warning: Warning) -> bool {
        warnings.is_enabled(warning)
            && (self.reports.len() < limits::WARNINGS || warnings.is_error(warning))
    }

    pub fn warning(
        &mut self,
        warning: Warning,
        is_error: bool,
        pos: Pos,
        message: String,
    ) -> &mut Report {
        self.push(Report { is_error, warning: Some(warning), pos, message, ..Report::default() })
    }

    pub fn discard(&mut self) -> &mut Report {
        self.discarded.notes.clear();
        &mut self.discarded
    }

    fn push(&mut self, report: Report) -> &mut Report {
        if self.stopped {
            return self.discard();
        }
        if report.is_error && self.errors == limits::ERRORS {
            let message = format!("too many errors; stopping after {}", limits::ERRORS);
            self.reports.push(Report { is_error: true, message, ..Report::default() });
            self.stopped = true;
            return self.discard();
        }
        self.errors += usize::from(report.is_error);
        self.reports.push(report);
        self.reports.last_mut().expect("it was just added")
    }

    /// Hands over everything reported so far, and starts afresh.
    pub fn take(&mut self, sources: &SourceMap, names: &Names) -> Vec<Diagnostic> {
        self.errors = 0;
        self.stopped = false;
        self.reports.drain(..).map(|report| resolve(report, sources, names)).collect()
    }
}

fn resolve(report: Report, sources: &SourceMap, names: &Names) -> Diagnostic {
    let locate = |pos| -> Option<Location> { sources.locate(sources.use_site(pos)) };
    let mut notes: Vec<Note> = report
        .notes
        .into_iter()
        .map(|(pos, message)| Note { message, location: locate(pos) })
        .collect();

    let mut expansions = sources.expansions_of(report.pos);
    if expansions.len() > EXPANSION_NOTES {
        expansions.drain(EXPANSION_NOTES / 2..expansions.len() - EXPANSION_NOTES / 2);
    }
    for (name, spelling) in expansions.into_iter().rev() {
        let message = format!("in expansion of macro '{}'", names.text(name));
        notes.push(Note { message, location: sources.locate(spelling) });
    }
    let mut includers = sources.includers_of(report.pos);
    includers.dedup();
    for (file, line) in includers {
        notes.push(Note { message: format!("included from {file}:{line}"), location: None });
    }
    Diagnostic {
        severity: if report.is_error { Severity::Error } else { Severity::Warning },
        message: report.message,
        flag: report.warning.map(Warning::name),
        location: locate(report.pos),
        notes,
        help: report.help,
    }
}

/// The "did you mean" hint for the candidate that `name` is most likely a slip for, if any is
/// close.
pub fn closest_name<T: AsRef<str>>(
    name: &str,
    candidates: impl Iterator<Item = T>,
) -> Option<String> {
    const LONGEST_COMPARED: usize = 64;
    let tolerance = name.len() / 3;
    let lowercase = name.to_lowercase();
    candidates
        .filter(|other| other.as_ref() != name && name.len() <= LONGEST_COMPARED)
        .filter(|other| other.as_ref().len().abs_diff(name.len()) <= tolerance)
        .map(|other| (strsim::osa_distance(&lowercase, &other.as_ref().to_lowercase()), other))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, other)| format!("did you mean '{}'?", other.as_ref()))
}
