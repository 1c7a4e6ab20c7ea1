//! What the commands tell the user: results, diagnostics, progress and times.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use svc_driver::Build;
use svc_front::{Diagnostic, Location};

pub use crate::launch::reports::may_use_colour;
use crate::launch::reports::{MessageFormat, json_message};
pub use crate::launch::tell;

static WRITES_JSON: AtomicBool = AtomicBool::new(false);

/// A quicker build shows no progress.
const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Writes a build's result to a file, or to standard output if there is none or it is `-`.
pub fn deliver(build: &Build, path: Option<&Path>, bytes: &[u8]) -> anyhow::Result<()> {
    match path.filter(|&path| path != "-") {
        Some(path) => Ok(build.write(path, bytes)?),
        None => print(bytes),
    }
}

pub fn print(bytes: &[u8]) -> anyhow::Result<()> {
    let mut stdout = io::stdout();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).context("cannot write the output")
}

pub fn warn(message: impl Display) {
    tell(format_args!("svc: warning: {message}"));
}

/// Has the diagnostics from now on written in this format.
pub fn choose_format(format: MessageFormat) {
    WRITES_JSON.store(format == MessageFormat::Json, Ordering::Relaxed);
}

pub fn show(diagnostic: &Diagnostic) {
    if !WRITES_JSON.load(Ordering::Relaxed) {
        return tell(diagnostic.render(io::stderr().is_terminal() && may_use_colour()).trim_end());
    }
    let place = |it: &Location| {
        json!({
            "file": it.file,
            "line": it.line,
            "column": it.column,
            "source": it.excerpt,
        })
    };
    let notes = diagnostic.notes.iter().map(
        |note| json!({"message": note.message, "location": note.location.as_ref().map(place)}),
    );
    let help = diagnostic.help.iter().map(|help| json!({"message": help, "location": null}));
    let notes: Vec<_> = notes.chain(help).collect();
    let fields = json!({
        "kind": diagnostic.flag,
        "message": diagnostic.message,
        "location": diagnostic.location.as_ref().map(place),
        "notes": notes,
    });
    tell(json_message(if diagnostic.is_error() { "error" } else { "warning" }, fields));
}

/// Does a build's work, with progress on a terminal if it takes long, and then shows its
/// diagnostics.
pub fn building<T>(build: &Build, work: impl FnOnce() -> T) -> T {
    let result = std::thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        if io::stderr().is_terminal() {
            scope.spawn(move || {
                show_progress(build, |time| {
                    finished.recv_timeout(time) == Err(RecvTimeoutError::Timeout)
                });
            });
        }
        work()
    });
    for diagnostic in build.take_diagnostics() {
        show(&diagnostic);
    }
    result
}

fn show_progress(build: &Build, still_busy_after: impl Fn(Duration) -> bool) {
    let style =
        ProgressStyle::with_template("{spinner} {msg} ({elapsed})").expect("the template is valid");
    let spinner = ProgressBar::new_spinner().with_style(style);
    let mut wait = PATIENCE;
    while still_busy_after(std::mem::replace(&mut wait, TICK)) {
        spinner.set_message(build.stage());
        spinner.tick();
    }
    spinner.finish_and_clear();
}

pub fn show_times(times: impl IntoIterator<Item = (&'static str, Duration)>) {
    let mut times: Vec<_> = times.into_iter().collect();
    times.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
    let total: Duration = times.iter().map(|&(_, time)| time).sum();
    for (name, time) in times.into_iter().chain([("total", total)]) {
        tell(format_args!(
            "{:>9.1} ms {:>5.1}%  {name}",
            time.as_secs_f64() * 1e3,
            100.0 * time.div_duration_f64(total)
        ));
    }
}

/// Reports how a command ended. A reader that has closed its pipe wants no more, which is no error.
pub fn finish(result: anyhow::Result<ExitCode>) -> ExitCode {
    let error = match result {
        Ok(status) => return status,
        Err(error) => error,
    };
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    let is_diagnosed = matches!(error.downcast_ref(), Some(svc_driver::Error::Diagnosed))
        || matches!(
            error.downcast_ref(),
            Some(svc_inspect::Error::Build(svc_driver::Error::Diagnosed))
        );
    if !is_diagnosed {
        let mut message = error.to_string();
        if let Some(cause) = error.downcast_ref::<io::Error>()
            && cause.to_string() != message
        {
            message += &format!(": {cause}");
        }
        for line in message.lines() {
            if WRITES_JSON.load(Ordering::Relaxed) {
                show(&Diagnostic::error(line));
            } else {
                tell(format_args!("svc: error: {line}"));
            }
        }
    }
    ExitCode::FAILURE
}
