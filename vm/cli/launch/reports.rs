//! Shows a trap, or the report of a checked program, as text like a compiler's or as JSON.

use std::io::{self, IsTerminal};

use clap::ValueEnum;
use serde_json::{Value, json};
use svc_front::{Diagnostic, Location};
use svm::Backtrace;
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

    pub(super) fn show_trap(self, tool: &str, cause: &str, backtrace: &Backtrace) {
        match self {
            MessageFormat::Text => tell(format!("{tool}: trap: {cause}\n{backtrace}").trim_end()),
            MessageFormat::Json => tell(json_trap(cause, backtrace)),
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

fn json_trap(cause: &str, backtrace: &Backtrace) -> Value {
    let mut places = backtrace.frames().iter().filter_map(|frame| frame.location.as_ref());
    let in_the_program = places.find(|(file, _)| !file.starts_with("<libc>"));
    let mut message = json_message(
        "error",
        json!({
            "kind": "trap",
            "message": cause,
            "location": in_the_program.map(json_place),
            "backtrace": json_frames(backtrace),
            "omitted": backtrace.omitted(),
        }),
    );
    if backtrace.thread() > 1 || !backtrace.other_threads().is_empty() {
        message["thread"] = backtrace.thread().into();
        message["other_threads"] = backtrace.other_threads().iter().map(json_thread).collect();
    }
    message
}

fn json_thread(backtrace: &Backtrace) -> Value {
    json!({
        "thread": backtrace.thread(),
        "backtrace": json_frames(backtrace),
        "omitted": backtrace.omitted(),
    })
}

fn json_frames(backtrace: &Backtrace) -> Vec<Value> {
    let mut frames = Vec::new();
    for frame in backtrace.frames() {
        let location = frame.location.as_ref().map(json_place);
        frames.push(json!({"function": frame.function, "location": location}));
    }
    frames
}

fn json_place((file, line): &(String, u32)) -> Value {
    json!({"file": file, "line": line})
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

/// The text has no final newline.
fn render(report: &Report, colour: bool) -> String {
    let mut lines = vec![diagnostic(report).render(colour)];
    if !report.backtrace.is_empty() {
        lines.push("backtrace:".to_owned());
    }
    for (number, frame) in report.backtrace.iter().enumerate() {
        lines.push(printable(&format!("  #{number} {}", heading(frame))));
        for local in &frame.locals {
            lines.push(printable(&format!("       {} = {}", local.name, local.value)));
        }
    }
    if report.omitted > 0 {
        lines.push(format!("  and {} more", report.omitted));
    }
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
