//! What `svm run` and `svc run` share: the options, what a program is granted, and how its end is
//! reported.

mod entry;
mod profile;
pub mod reports;
mod sandbox;
#[cfg(unix)]
mod signals;
mod trace;

pub use sandbox::Sandbox;

#[cfg(unix)]
use anyhow::Context;
use anyhow::Result;
use clap::Args;
use profile::Profile;
use reports::MessageFormat;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use svc_libc::Libc;
use svm::{EngineKind, Error, Instance, Module};

/// The status of a process that has aborted.
pub const TRAPPED: u8 = 134;
/// The status with which a shell reports a file that it cannot execute.
pub const CANNOT_LOAD: u8 = 126;

#[derive(Args, Clone)]
#[command(next_help_heading = "Running")]
pub struct RunOptions {
    #[command(flatten)]
    pub sandbox: Sandbox,
    /// Show each instruction and its operand stack on standard error
    #[arg(long, conflicts_with_all = ["engine", "profile"])]
    trace: bool,
    /// Count the instructions of each function, and write folded stacks for a flame graph
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = "profile.folded")]
    #[arg(conflicts_with = "engine")]
    pub profile: Option<PathBuf>,
    /// How diagnostics, reports and traps are written
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t)]
    pub message_format: MessageFormat,
}

/// Nothing more can be done if standard error is closed.
pub fn tell(message: impl Display) {
    _ = writeln!(io::stderr(), "{message}");
}

impl RunOptions {
    /// Runs a program, whose name is its first argument, and reports a trap. An error means that it
    /// never began, or that its profile cannot be written.
    pub fn run(
        &self,
        tool: &'static str,
        module: &Module,
        arguments: Vec<OsString>,
    ) -> Result<ExitCode> {
        let entry = entry::Entry::of(module, &arguments)?;
        let libc = self.sandbox.grants(tool, arguments)?;
        // Unlike the REPL, this command has no more use for its own input.
        #[cfg(unix)]
        let libc = libc
            .inherit_descriptors()
            .context("cannot grant the standard streams")?
            .on_signal_action(signals::follower(tool));
        let mut limits = self.sandbox.limits();
        if self.trace || self.profile.is_some() {
            limits = limits.engine(EngineKind::Reference);
        }
        if self.sandbox.fuel.is_none() && self.sandbox.timeout.is_none() {
            limits = limits.unmetered();
        }
        let mut instance = Instance::new(module, &svc_libc::imports_for(module), libc, &limits)?;
        let profile = Arc::new(Mutex::new(Profile::default()));
        if self.trace {
            instance.observe(trace::show)?;
        } else if self.profile.is_some() {
            let profile = profile.clone();
            instance.observe(move |step| {
                profile.lock().expect("only this thread uses it").count(step);
            })?;
        }
        let result = entry.call(&mut instance);
        instance.state_mut().flush();
        let status = report(tool, self.message_format, &instance, result)?;
        if let Some(path) = &self.profile {
            let profile = profile.lock().expect("only this thread uses it");
            tell(profile.table());
            svc_driver::output::write(path, profile.folded_stacks().as_bytes())?;
            tell(format_args!("folded stacks are in {}", path.display()));
        }
        // The process is about to end, which frees the code sooner than a call for each function.
        std::mem::forget(module.clone());
        Ok(status.into())
    }
}

/// Says why a program stopped, unless it chose to, and gives the exit status.
fn report(
    tool: &str,
    format: MessageFormat,
    instance: &Instance<Libc>,
    result: Result<(), Error>,
) -> Result<u8> {
    let (cause, backtrace) = match result {
        Ok(()) => return Ok(0),
        Err(Error::Exit(status)) => return Ok(status as u8),
        Err(Error::Trap(ref trap)) if let Some(report) = trap.report() => {
            format.show_report(report);
            return Ok(TRAPPED);
        }
        Err(Error::Trap(trap)) => (trap.to_string(), trap.backtrace().clone()),
        Err(Error::Paused(pause)) => (pause.to_string(), instance.backtrace()),
        Err(other) => return Err(other.into()),
    };
    format.show_trap(tool, &cause, &backtrace);
    Ok(TRAPPED)
}

/// A function's name for people, or its number if the module is stripped.
fn name_of(step: &svm::Step<'_>) -> String {
    match step.function_name {
        "" => format!("#{}", step.function),
        name => name.replace(|c: char| c.is_control() || c.is_whitespace() || c == ';', "?"),
    }
}
