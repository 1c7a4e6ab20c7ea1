//! `svc debug`: the debugger, at a prompt with gdb's `commands` or as an `adapter` for an editor.

mod adapter;
mod commands;
mod editor;
mod session;

use std::ffi::OsString;
use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result};
use svc_debug::Debugger;
use svc_driver::{Build, Input, Settings};
use svc_ir::Arch;
use svc_opt::Level;

use self::session::Session;
use crate::arguments::{GCC_FLAGS_HELP, GccFlags, refuse};
use crate::console;
use crate::launch::Sandbox;

/// Step through C, forwards and backwards, with every check on
#[derive(clap::Args)]
#[command(after_help = format!("{GCC_FLAGS_HELP}\n\n{EXAMPLES}"))]
pub struct Arguments {
    /// The program's C files
    #[arg(required_unless_present = "dap", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,
    /// Carry out this command and leave; may be repeated
    #[arg(short, long = "eval", value_name = "COMMAND")]
    eval: Vec<String>,
    /// The program's standard input [default: the debugger's own]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Speak the Debug Adapter Protocol on the standard streams, for an editor
    #[arg(long, conflicts_with = "eval")]
    dap: bool,
    #[command(flatten)]
    sandbox: Sandbox,
}

const EXAMPLES: &str = "\
Examples:
  svc debug prog.c -- one two
  svc debug prog.c -e run -e 'print p' -e 'watch *p' -e reverse-continue";

pub fn run(mut arguments: Arguments, flags: GccFlags) -> Result<ExitCode> {
    if arguments.sandbox.fuel.is_some() {
        refuse("the debugger takes no `--fuel`: Ctrl-C stops a program");
    }
    if arguments.sandbox.timeout.is_some() {
        refuse("the debugger takes no `--timeout`: Ctrl-C stops a program");
    }
    arguments.sandbox.folders.insert(0, ".".into());
    // Evaluating an expression needs the stack that the front end does.
    let work = || {
        if arguments.dap { adapter::serve(arguments, flags) } else { converse(arguments, flags) }
    };
    let thread = std::thread::Builder::new().stack_size(svc_front::STACK_SIZE).spawn(work)?;
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl Arguments {
    /// Every variable is kept in memory at any level, so the quick one that still optimizes is usual.
    fn build(&self, flags: GccFlags) -> Result<(Build, Vec<Input>)> {
        let (mut settings, inputs) = flags.with_files(&self.files, Some(Arch::Vm))?;
        settings.checking.is_for_debugger = true;
        Ok((Build::new(Settings { default_level: Level::O1, ..settings }), inputs))
    }

    fn grants(&self) -> Result<svc_libc::Libc> {
        let arguments =
            [self.files[0].clone().into()].into_iter().chain(self.arguments.iter().cloned());
        let libc = self.sandbox.grants("svc", arguments.collect())?;
        let Some(path) = &self.input else { return Ok(libc) };
        Ok(libc.stdin(
            std::fs::File::open(path)
                .with_context(|| format!("cannot read `{}`", path.display()))?,
        ))
    }
}

fn converse(arguments: Arguments, flags: GccFlags) -> Result<ExitCode> {
    let (build, inputs) = arguments.build(flags)?;
    let module = svm::Module::load(console::building(&build, || build.bytecode(&inputs))?)?;
    let debugger = Debugger::new(&module, arguments.grants()?, &arguments.sandbox.limits())?;
    let interrupter = debugger.interrupter();
    ctrlc::set_handler(move || interrupter.store(true, Ordering::Relaxed))?;
    let mut session = Session::new(debugger, &inputs);
    if arguments.eval.is_empty() && io::stdin().is_terminal() {
        return editor::converse(session).map(|()| ExitCode::SUCCESS);
    }
    for command in &arguments.eval {
        session.obey(command)?;
    }
    // A line at a time, so that the program can read the lines that follow a command.
    let mut line = Vec::new();
    while arguments.eval.is_empty()
        && !session.has_quit
        && io::stdin().lock().read_until(b'\n', &mut line)? > 0
    {
        session.obey(&String::from_utf8_lossy(&std::mem::take(&mut line)))?;
    }
    Ok(if session.has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
