//! What `svm run` and `svc run` share: the options, what a program is granted, and how its end is
//! reported.

mod entry;
mod profile;
pub mod reports;
#[cfg(unix)]
mod signals;
mod trace;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use profile::Profile;
use reports::{MessageFormat, json_message};
use serde_json::json;
use std::env;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use svc_libc::{FolderOptions, Libc};
use svm::{EngineKind, Error, Instance, Module, Options};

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

/// The engine, the limits and the grants.
#[derive(Args, Clone)]
#[command(next_help_heading = "Running")]
pub struct Sandbox {
    /// What runs the bytecode
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
    /// Have the JIT check each address itself, which is slower but takes less address space
    #[arg(long)]
    no_guard_pages: bool,
    /// Trap after about this many instructions, as in 500000 or 20M
    #[arg(long, value_name = "N", value_parser = |text: &str| quantity(text, 1000))]
    pub fuel: Option<u64>,
    /// Trap after this much time, as in 2 or 0.5
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Cap the program's memory, at 4G at most
    #[arg(long, value_name = "BYTES", default_value = "2G", value_parser = memory_size)]
    memory: u64,
    /// The size of the program's stack
    #[arg(long, value_name = "BYTES", default_value = "8M", value_parser = memory_size)]
    stack: u64,
    /// Grant a folder, perhaps under another name; the first is the program's working folder
    #[arg(long = "dir", value_name = "PATH[::NAME]")]
    pub folders: Vec<PathBuf>,
    /// Grant a folder for reading only
    #[arg(long = "dir-ro", value_name = "PATH[::NAME]")]
    read_only_folders: Vec<PathBuf>,
    /// Set an environment variable, or with NAME alone pass on your own
    #[arg(long = "env", value_name = "NAME[=VALUE]")]
    variables: Vec<OsString>,
    /// Make random bytes and the clock repeatable, and choose the order in which threads run
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Engine {
    /// The JIT if this host can run it, and otherwise the interpreter
    #[default]
    Auto,
    /// The fast interpreter
    Interp,
    /// Machine code, compiled as each function is first called (x86-64, or AArch64 Linux)
    Jit,
    /// The plain interpreter that defines the bytecode's meaning
    Reference,
}

fn quantity(text: &str, thousand: u64) -> Result<u64, String> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let suffix = text[digits.len()..].to_ascii_uppercase();
    let power = ["", "K", "M", "G"]
        .iter()
        .position(|&unit| unit == suffix.trim_end_matches("IB").trim_end_matches('B'));
    let value =
        power.and_then(|power| digits.parse::<u64>().ok()?.checked_mul(thousand.pow(power as u32)));
    value.ok_or_else(|| "expected a whole number, perhaps followed by K, M or G".into())
}

fn memory_size(text: &str) -> Result<u64, String> {
    quantity(text, 1024)
        .and_then(|bytes| if bytes <= 4 << 30 { Ok(bytes) } else { Err("the limit is 4G".into()) })
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a number of seconds")
}

/// Grants what `--dir` names. A folder whose own path has `::` in it keeps that name.
fn grant(libc: Libc, argument: &Path, options: FolderOptions) -> Result<Libc> {
    let renamed =
        argument.to_str().filter(|_| !argument.exists()).and_then(|text| text.rsplit_once("::"));
    let (path, options) = match renamed {
        Some((path, name)) => (Path::new(path), options.named(name)),
        None => (argument, options),
    };
    libc.folder_with(path, &options)
        .with_context(|| format!("cannot grant the folder {}", path.display()))
}

/// Nothing more can be done if standard error is closed.
pub fn tell(message: impl Display) {
    _ = writeln!(io::stderr(), "{message}");
}

impl Sandbox {
    pub fn limits(&self) -> Options {
        let engine = match self.engine {
            Engine::Auto => EngineKind::fastest(),
            Engine::Interp => EngineKind::Interpreter,
            Engine::Jit => EngineKind::Jit,
            Engine::Reference => EngineKind::Reference,
        };
        let options = Options::default()
            .engine(engine)
            .max_memory(self.memory)
            .stack_size(self.stack)
            .schedule_seed(self.seed.unwrap_or(0))
            .guard_pages(!self.no_guard_pages);
        let options = self.timeout.into_iter().fold(options, Options::timeout);
        self.fuel.into_iter().fold(options, Options::fuel)
    }

    /// A C library with the standard streams, the clock, randomness, and what the options grant. `tool` starts
    /// messages.
    pub fn grants(&self, tool: &'static str, arguments: Vec<OsString>) -> Result<Libc> {
        let mut libc = Libc::new().inherit_streams().inherit_clock().buffer_limit(self.memory);
        libc = match self.seed {
            Some(seed) => libc.seed(seed),
            None => libc.inherit_randomness(),
        };
        libc = libc.arguments(arguments.into_iter().map(OsString::into_encoded_bytes));
        for variable in &self.variables {
            let bytes = variable.as_encoded_bytes();
            if let Some(equals) = bytes.iter().position(|&byte| byte == b'=') {
                libc = libc.env(&bytes[..equals], &bytes[equals + 1..]);
            } else if let Some(value) = env::var_os(variable) {
                libc = libc.env(bytes, value.as_encoded_bytes());
            }
        }
        for folder in &self.folders {
            libc = grant(libc, folder, FolderOptions::default())?;
        }
        for folder in &self.read_only_folders {
            libc = grant(libc, folder, FolderOptions::default().read_only())?;
        }
        Ok(libc.on_first_refusal(move |path| {
            tell(format_args!(
                "{tool}: note: the program was refused {path:?}; grant its folder with --dir"
            ));
        }))
    }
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
        let (libc, mut limits) = (self.sandbox.grants(tool, arguments)?, self.sandbox.limits());
        // Unlike the REPL, this command has no more use for its own input.
        #[cfg(unix)]
        let libc = libc
            .inherit_descriptors()
            .context("cannot grant the standard streams")?
            .on_signal_action(signals::follower(tool));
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
    if format == MessageFormat::Json {
        let place = |(file, line): &(String, u32)| json!({"file": file, "line": line});
        let frames_of = |backtrace: &svm::Backtrace| -> Vec<_> {
            let frames = backtrace.frames().iter();
            frames
                .map(|frame| {
                    json!({
                        "function": frame.function,
                        "location": frame.location.as_ref().map(place),
                    })
                })
                .collect()
        };
        let location = backtrace
            .frames()
            .iter()
            .find_map(|frame| {
                frame.location.as_ref().filter(|(file, _)| !file.starts_with("<libc>"))
            })
            .map(place);
        let mut message = json_message(
            "error",
            json!({
                "kind": "trap",
                "message": cause,
                "location": location,
                "backtrace": frames_of(&backtrace),
                "omitted": backtrace.omitted(),
            }),
        );
        if backtrace.thread() > 1 || !backtrace.other_threads().is_empty() {
            let others = backtrace.other_threads().iter();
            message["thread"] = backtrace.thread().into();
            message["other_threads"] = others
                .map(|it| {
                    json!({
                        "thread": it.thread(),
                        "backtrace": frames_of(it),
                        "omitted": it.omitted(),
                    })
                })
                .collect();
        }
        tell(message);
    } else {
        tell(format!("{tool}: trap: {cause}\n{backtrace}").trim_end());
    }
    Ok(TRAPPED)
}

/// A function's name for people, or its number if the module is stripped.
fn name_of(step: &svm::Step<'_>) -> String {
    match step.function_name {
        "" => format!("#{}", step.function),
        name => name.replace(|c: char| c.is_control() || c.is_whitespace() || c == ';', "?"),
    }
}
