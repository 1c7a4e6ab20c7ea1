//! A conversation at the debugger's prompt: what it remembers between commands, and how it shows
//! where the program stands.

use std::io::{self, IsTerminal};

use anyhow::Result;
use svc_debug::{Call, Debugger, Ending, Stop};
use svc_driver::Input;
use svc_inspect::Sources;

use super::commands;
use crate::console;
use crate::launch::reports;

pub struct Session {
    pub debugger: Debugger,
    pub sources: Sources,
    /// The number of the call that commands look at.
    pub frame: usize,
    /// The file and line at which `list` goes on.
    pub listed: Option<(String, u32)>,
    /// The expressions that are shown at each stop.
    pub displays: Vec<String>,
    /// Whether any command has moved the program yet.
    pub has_moved: bool,
    /// The function and frame that were last shown.
    shown: Option<(String, u64)>,
    /// The thread that the program last stood in.
    thread: u32,
    pub has_failed: bool,
    pub has_quit: bool,
}

pub fn say(text: impl std::fmt::Display) -> Result<()> {
    console::print(format!("{text}\n").as_bytes())
}

/// A call, with its arguments and its place.
pub fn heading(call: &Call) -> String {
    let arguments: Vec<String> =
        call.arguments.iter().map(|it| format!("{} = {}", it.name, it.text)).collect();
    format!("{}({}) at {}:{}", call.function, arguments.join(", "), call.file, call.line)
}

pub fn numbered(line: u32, text: &str) -> String {
    format!("{line:>5}  {text}").trim_end().to_owned()
}

impl Session {
    pub fn new(debugger: Debugger, inputs: &[Input]) -> Session {
        let sources = Sources::new(inputs);
        Session {
            debugger,
            sources,
            frame: 0,
            listed: None,
            displays: Vec::new(),
            has_moved: false,
            shown: None,
            thread: 1,
            has_failed: false,
            has_quit: false,
        }
    }

    /// Carries out a command. An error is one that ends the conversation.
    pub fn obey(&mut self, line: &str) -> Result<()> {
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() || line.starts_with('#') || self.has_quit {
            return Ok(());
        }
        match commands::run(self, line) {
            Err(error)
                if error.is::<io::Error>()
                    || matches!(error.downcast_ref(), Some(svc_debug::Error::Vm(_))) =>
            {
                return Err(error);
            }
            Err(error) => {
                console::tell(format_args!("error: {error}"));
                self.has_failed = true;
            }
            Ok(()) => {}
        }
        Ok(())
    }

    pub fn call(&self) -> Result<Call> {
        self.debugger
            .backtrace(self.frame)
            .next()
            .ok_or_else(|| anyhow::anyhow!("the program has no call under way"))
    }

    pub fn show_stop(&mut self, stop: &Stop) -> Result<()> {
        (self.frame, self.listed, self.has_moved) = (0, None, true);
        for number in self.debugger.take_expired_watchpoints() {
            say(format_args!("Watchpoint {number} is deleted, since its frame has gone."))?;
        }
        if std::mem::replace(&mut self.thread, self.debugger.thread()) != self.thread {
            say(format_args!("[In thread {}]", self.thread))?;
        }
        match stop {
            Stop::Arrived => {}
            Stop::Returned(None) => {}
            Stop::Returned(Some(value)) => say(format_args!("It returned {value}."))?,
            Stop::Breakpoint(number) => say(format_args!("Breakpoint {number}"))?,
            Stop::BadCondition(number, reason) => say(format_args!(
                "Breakpoint {number}, whose condition cannot be evaluated: {reason}"
            ))?,
            Stop::Watchpoint { number, expression, old, new } => {
                say(format_args!("Watchpoint {number}: {expression} changes from {old} to {new}"))?;
            }
            Stop::Interrupted => say("Interrupted")?,
            Stop::Beginning => say("The program begins here.")?,
            Stop::Ended(Ending::Exited(status)) => {
                return say(format_args!("The program exited with status {status}."));
            }
            Stop::Ended(Ending::Trapped(cause)) => {
                say(format_args!("The program trapped: {cause}"))?;
            }
            Stop::Ended(Ending::Fault(report)) => say(reports::diagnostic(report)
                .render(io::stdout().is_terminal() && console::may_use_colour()))?,
        }
        if !matches!(stop, Stop::Arrived) {
            self.shown = None;
        }
        self.show_place()
    }

    /// The line, after its call if that is not the one that was last shown.
    pub fn show_place(&mut self) -> Result<()> {
        let Ok(call) = self.call() else { return Ok(()) };
        if self.shown.replace((call.function.clone(), call.address)) != self.shown {
            say(heading(&call))?;
        }
        say(numbered(call.line, &call.source))?;
        for expression in self.displays.clone() {
            // One whose variables are out of scope waits until they are back.
            if let Ok(shown) = self.debugger.evaluate(&expression, self.frame) {
                say(format_args!("{expression} = {}", shown.text))?;
            }
        }
        Ok(())
    }

    pub fn select(&mut self, frame: usize) -> Result<()> {
        let Some(call) = self.debugger.backtrace(frame).next() else {
            anyhow::bail!("there is no frame {frame}")
        };
        (self.frame, self.listed, self.shown) =
            (frame, None, Some((call.function.clone(), call.address)));
        say(format_args!("#{frame} {}\n{}", heading(&call), numbered(call.line, &call.source)))
    }
}
