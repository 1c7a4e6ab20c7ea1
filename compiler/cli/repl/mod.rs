//! `svc repl`: reads entries and commands, from a terminal, a pipe or the command line.
//!
//! - `reader` cuts lines into entries and `commands`, of which `files` has those that use files.
//! - `program` compiles and runs the entries, and `undo` takes them back.
//! - On a terminal, `editor` and `completion` help with typing, and `screen` keeps lines apart.

mod commands;
mod completion;
mod editor;
mod files;
mod program;
mod reader;
mod screen;
mod undo;

use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use svc_driver::Input;
use svc_ir::Arch;

use crate::arguments::{GCC_FLAGS_HELP, GccFlags};
use crate::console;
use crate::launch::Sandbox;
use program::Program;
use reader::Reader;

/// Evaluate C as it is typed
#[derive(clap::Args)]
#[command(after_help = format!("{GCC_FLAGS_HELP}\n\n{EXAMPLES}"))]
pub struct Arguments {
    /// C files, objects, archives or quadruples to load first
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Evaluate this and leave; may be repeated
    #[arg(short, long = "eval", value_name = "CODE", allow_hyphen_values = true)]
    eval: Vec<String>,
    #[command(flatten)]
    sandbox: Sandbox,
}

const EXAMPLES: &str = "\
Examples:
  svc repl
  svc repl -e 'sqrt(2) * 1000'
  svc repl parser.c -e 'parse(\"1 + 2\")'";

pub fn run(arguments: Arguments, flags: GccFlags) -> anyhow::Result<ExitCode> {
    // The session cannot move between threads, so it lives on one that has the stack which the
    // front end needs.
    let thread = std::thread::Builder::new()
        .stack_size(svc_front::STACK_SIZE)
        .spawn(|| converse(arguments, flags))?;
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn converse(
    Arguments { files, eval, mut sandbox }: Arguments,
    flags: GccFlags,
) -> anyhow::Result<ExitCode> {
    let (settings, mut libraries) = flags.with_files(&[], Some(Arch::Vm))?;
    for input in &libraries {
        if let Input::LinkerOption(option) = input {
            let option = option.display();
            console::warn(format_args!(
                "`{option}` is ignored: the REPL's linker takes no options"
            ));
        }
    }
    libraries.retain(|input| matches!(input, Input::Library(_)));
    sandbox.folders.insert(0, ".".into());
    let mut reader = Reader::new(Program::new(settings, libraries, sandbox)?);
    for path in &files {
        let outcome = reader.program.borrow_mut().load(path)?;
        reader.note(outcome);
    }
    if !eval.is_empty() {
        for code in &eval {
            reader.feed_lines(code)?;
            reader.finish_entry()?;
        }
    } else if io::stdin().is_terminal() {
        return editor::converse(&mut reader).map(|()| ExitCode::SUCCESS);
    } else {
        read_pipe(&mut reader)?;
    }
    Ok(if reader.has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Takes a line at a time, so that the program can read the lines that follow its entry.
fn read_pipe(reader: &mut Reader) -> anyhow::Result<()> {
    let mut line = Vec::new();
    while !reader.has_quit && io::stdin().lock().read_until(b'\n', &mut line)? > 0 {
        reader.feed(&std::mem::take(&mut line))?;
        if reader.awaits_else()
            && !reader.is_open()
            && !may_begin_with_else(io::stdin().lock().fill_buf()?)
        {
            reader.finish_entry()?;
        }
    }
    reader.finish_entry()
}

/// `ahead` is only as much of the input as has arrived, and may begin with a comment.
fn may_begin_with_else(ahead: &[u8]) -> bool {
    let ahead = ahead.trim_ascii_start();
    ahead.starts_with(b"else") || b"else".starts_with(ahead) || ahead.starts_with(b"/")
}
