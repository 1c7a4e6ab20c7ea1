//! `svc repl`: reads entries and commands, from a terminal, a pipe or the command line.

mod commands;
mod editor;
mod program;

use std::cell::RefCell;
use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;

use svc_driver::{Input, STANDARD_LIBRARIES, Settings};
use svc_front::session::Openness;
use svc_ir::Arch;

use crate::arguments::{GCC_FLAGS_HELP, GccFlags};
use crate::console;
use crate::launch::Sandbox;
use program::{Outcome, Program};

/// Evaluate C as it is typed
#[derive(clap::Args)]
#[command(after_help = format!("{GCC_FLAGS_HELP}\n\n{EXAMPLES}"))]
pub struct Arguments {
    /// C files to load first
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
    let (settings, libraries) = flags.with_files(&[], Some(Arch::Vm))?;
    warn_of_linking(&settings, &libraries);
    sandbox.folders.insert(0, ".".into());
    let mut repl = Repl {
        program: Rc::new(RefCell::new(Program::new(settings, sandbox)?)),
        pending: Vec::new(),
        openness: Openness::default(),
        has_failed: false,
        has_quit: false,
    };
    for path in &files {
        let outcome = repl.program.borrow_mut().load(path)?;
        repl.note(outcome);
    }
    if !eval.is_empty() {
        for code in &eval {
            for line in code.split_inclusive('\n') {
                repl.feed(line.as_bytes())?;
            }
            repl.finish_entry()?;
        }
    } else if io::stdin().is_terminal() {
        return editor::converse(&mut repl).map(|()| ExitCode::SUCCESS);
    } else {
        // A line at a time, so that the program can read the lines that follow its entry.
        let mut line = Vec::new();
        while !repl.has_quit && io::stdin().lock().read_until(b'\n', &mut line)? > 0 {
            repl.feed(&std::mem::take(&mut line))?;
        }
        repl.finish_entry()?;
    }
    Ok(if repl.has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// The REPL has the C library, and links nothing else.
fn warn_of_linking(settings: &Settings, inputs: &[Input]) {
    let mut ignored: Vec<String> = Vec::new();
    for folder in &settings.library_dirs {
        ignored.push(format!("-L{}", folder.display()));
    }
    for input in inputs {
        match input {
            Input::Library(name) if !STANDARD_LIBRARIES.contains(&name.as_str()) => {
                ignored.push(format!("-l{name}"));
            }
            Input::LinkerOption(option) => ignored.push(option.display().to_string()),
            _ => {}
        }
    }
    for option in ignored {
        console::warn(format_args!("`{option}` is ignored, because the REPL links no libraries"));
    }
}

struct Repl {
    /// The editor shares it, to complete names.
    program: Rc<RefCell<Program>>,
    /// The lines of an entry that is not finished.
    pending: Vec<u8>,
    openness: Openness,
    has_failed: bool,
    has_quit: bool,
}

impl Repl {
    /// Takes a line, or several that were pasted. An error is one that ends the conversation.
    fn feed(&mut self, line: &[u8]) -> anyhow::Result<()> {
        let text = String::from_utf8_lossy(line);
        let text = text.trim_start_matches('\u{feff}').trim();
        if self.has_quit || (self.pending.is_empty() && text.is_empty()) {
            return Ok(());
        }
        if let Some(command) = text.strip_prefix(':').filter(|_| self.pending.is_empty()) {
            let outcome = commands::run(&mut self.program.borrow_mut(), command)?;
            self.note(outcome);
            return Ok(());
        }
        self.pending.extend_from_slice(line);
        self.openness.read(&String::from_utf8_lossy(line));
        if self.openness.is_open() { Ok(()) } else { self.attempt(false) }
    }

    /// Forgets the entry that is not finished.
    fn abandon(&mut self) {
        (self.pending, self.openness) = Default::default();
    }

    /// Takes what is pending as all there will be.
    fn finish_entry(&mut self) -> anyhow::Result<()> {
        if self.pending.is_empty() { Ok(()) } else { self.attempt(true) }
    }

    fn attempt(&mut self, is_final: bool) -> anyhow::Result<()> {
        let outcome = self.program.borrow_mut().enter(&self.pending, is_final)?;
        if outcome != Outcome::Unfinished {
            self.abandon();
        }
        self.note(outcome);
        Ok(())
    }

    fn note(&mut self, outcome: Outcome) {
        self.has_failed |= outcome == Outcome::Failed;
        self.has_quit |= outcome == Outcome::Quit;
    }
}
