//! Shows the report of a checked program, as text like a compiler's or as JSON.

use std::io::{self, IsTerminal};

use clap::ValueEnum;
use serde_json::{Value, json};
use svc_front::{Diagnostic, Location};
use svm::check::{self, Frame, Report};

use super::tell;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    /// For people
    #[default]
    Text,
    /// One object on each line
    Json,
}

pub fn may_use_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

impl MessageFormat {
    pub fn show_report(self, report: &Report) {
        match self {
            MessageFormat::Text => {
                tell(render(report, io::stderr().is_terminal() && may_use_colour()));
            }
            MessageFormat::Json => tell(json_message("error", json!(report))),
        }
    }
}

/// An object with the fields that every message has, and then with those that are given.
pub fn json_message(severity: &str, fields: Value) -> Value {
    let mut message = json!({
        "severity": severity,
        "kind": null,
        "location": null,
        "notes": [],
        "backtrace": [],
        "omitted": 0,
    });
    for (name, value) in fields.as_object().into_iter().flatten() {
        message[name] = value.clone();
    }
    message
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, "?")
}

/// All of a report but its backtrace.
pub fn diagnostic(report: &Report) -> Diagnostic {
    let mut diagnostic =
        Diagnostic::error(printable(&format!("{}: {}", report.kind, report.message)));
    diagnostic.location = report.location.as_ref().map(location_of);
    for note in &report.notes {
        diagnostic.add_note(note.message.clone(), note.location.as_ref().map(location_of));
    }
    diagnostic
}

/// Without a final newline.
fn render(report: &Report, colour: bool) -> String {
    let mut lines = vec![diagnostic(report).render(colour)];
    lines.extend((!report.backtrace.is_empty()).then(|| "backtrace:".to_owned()));
    for (number, frame) in report.backtrace.iter().enumerate() {
        lines.push(printable(&format!("  #{number} {}", heading(frame))));
        lines.extend(
            frame
                .locals
                .iter()
                .map(|local| printable(&format!("       {} = {}", local.name, local.value))),
        );
    }
    lines.extend((report.omitted > 0).then(|| format!("  and {} more", report.omitted)));
    lines.join("\n")
}

/// A call, with its arguments and its place.
fn heading(frame: &Frame) -> String {
    let arguments: Vec<String> =
        frame.arguments.iter().map(|it| format!("{} = {}", it.name, it.value)).collect();
    format!(
        "{}({}) at {}:{}",
        frame.function,
        arguments.join(", "),
        frame.location.file,
        frame.location.line
    )
}

fn location_of(location: &check::Location) -> Location {
    Location::in_line(
        printable(&location.file),
        location.line,
        location.column,
        location.source.clone(),
    )
}
