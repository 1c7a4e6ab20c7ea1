//! The options that choose a program's engine, set its limits and say what it is granted.

use super::tell;
use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use svc_libc::{FolderOptions, Libc};
use svm::{EngineKind, Options};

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

/// Reads a number with an optional suffix, in which K stands for `thousand`.
fn quantity(text: &str, thousand: u64) -> Result<u64, &'static str> {
    const EXPECTED: &str = "expected a whole number, perhaps followed by K, M or G";
    let digits = text.trim_end_matches(char::is_alphabetic);
    let suffix = text[digits.len()..].to_ascii_uppercase();
    let power = match suffix.trim_end_matches("IB").trim_end_matches('B') {
        "" => 0,
        "K" => 1,
        "M" => 2,
        "G" => 3,
        _ => return Err(EXPECTED),
    };
    let number: u64 = digits.parse().map_err(|_| EXPECTED)?;
    number.checked_mul(thousand.pow(power)).ok_or(EXPECTED)
}

fn memory_size(text: &str) -> Result<u64, &'static str> {
    let bytes = quantity(text, 1024)?;
    if bytes <= 4 << 30 { Ok(bytes) } else { Err("the limit is 4G") }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a number of seconds")
}

/// Grants what `--dir` names. A folder whose own path has `::` in it keeps that name.
fn grant(libc: Libc, argument: &Path, options: FolderOptions) -> Result<Libc> {
    let (path, options) = match argument.to_str().and_then(|text| text.rsplit_once("::")) {
        Some((path, name)) if !argument.exists() => (Path::new(path), options.named(name)),
        _ => (argument, options),
    };
    libc.folder_with(path, &options)
        .with_context(|| format!("cannot grant the folder {}", path.display()))
}

impl Sandbox {
    pub fn limits(&self) -> Options {
        let engine = match self.engine {
            Engine::Auto => EngineKind::fastest(),
            Engine::Interp => EngineKind::Interpreter,
            Engine::Jit => EngineKind::Jit,
            Engine::Reference => EngineKind::Reference,
        };
        let mut options = Options::default()
            .engine(engine)
            .max_memory(self.memory)
            .stack_size(self.stack)
            .schedule_seed(self.seed.unwrap_or(0))
            .guard_pages(!self.no_guard_pages);
        if let Some(timeout) = self.timeout {
            options = options.timeout(timeout);
        }
        if let Some(fuel) = self.fuel {
            options = options.fuel(fuel);
        }
        options
    }

    /// A C library with the standard streams, the clock, randomness, and what the options grant.
    /// `tool` starts messages.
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
