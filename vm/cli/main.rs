//! The `svm` command.

mod launch;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};
use launch::{CANNOT_LOAD, RunOptions, tell};
use std::ffi::OsString;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use svc_driver::output;

/// Runs, inspects and assembles the bytecode that `svc build` makes
#[derive(Parser)]
#[command(name = "svm", version, after_help = EXAMPLES)]
enum Cli {
    #[command(flatten)]
    Tool(Tool),
    /// Run a program in a sandbox
    ///
    /// The program gets the standard streams, its arguments and the clock, and no files or
    /// environment unless they are granted. The exit status is the program's own, 134 after a trap,
    /// and 126 if the file cannot be loaded.
    #[command(after_help = RUN_EXAMPLES)]
    Run {
        #[command(flatten)]
        options: RunOptions,
        /// The bytecode file, and the program's arguments
        #[arg(value_names = ["FILE", "ARG"], required = true, trailing_var_arg = true, num_args = 1..)]
        command: Vec<OsString>,
    },
}

const EXAMPLES: &str = "\
Examples:
  svm run out.bc one two          run a program, with arguments
  svm dis out.bc > out.uc         read its code
  svm asm out.uc -o edited.bc     assemble that again
  svm verify stranger.bc          check a file without running it";

const RUN_EXAMPLES: &str = "\
Examples:
  svm run --dir data out.bc input.txt         let it use the files in data
  svm run --fuel 10M --memory 16M suspect.bc  limit its time and memory
  svm run --engine jit out.bc                 compile it to machine code";

#[derive(Subcommand)]
enum Tool {
    /// Print a bytecode file as U-code
    Dis {
        /// The bytecode file; - is standard input
        file: PathBuf,
    },
    /// Assemble U-code into a bytecode file
    Asm {
        /// The U-code text; - is standard input
        file: PathBuf,
        /// The file to write
        #[arg(short, value_name = "FILE", default_value = "out.bc")]
        output: PathBuf,
    },
    /// Check a bytecode file, and name the first rule that it breaks
    Verify {
        /// The bytecode file; - is standard input
        file: PathBuf,
    },
    /// Print a script that completes svm's arguments in a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let (result, failure) = match Cli::parse() {
        Cli::Run { options, command } => (run(&options, command), ExitCode::from(CANNOT_LOAD)),
        Cli::Tool(tool) => (tool.run().map(|()| ExitCode::SUCCESS), ExitCode::FAILURE),
    };
    result.unwrap_or_else(|error| {
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        tell(format_args!("svm: error: {error:#}"));
        failure
    })
}

fn run(options: &RunOptions, command: Vec<OsString>) -> Result<ExitCode> {
    let path = PathBuf::from(&command[0]);
    let module = load(&path)?;
    if let Some(profile) = &options.profile {
        check_output(profile, &path)?;
    }
    options.run("svm", &module, command).with_context(|| format!("cannot run {}", path.display()))
}

impl Tool {
    fn run(self) -> Result<()> {
        match self {
            Tool::Dis { file } => {
                let module = svc_bytecode::decode(&read(&file)?)
                    .with_context(|| file.display().to_string())?;
                print(svc_bytecode::disassemble(&module))
            }
            Tool::Asm { file, output } => {
                check_output(&output, &file)?;
                let text = String::from_utf8(read(&file)?).context("the file is not UTF-8 text");
                let bytes = text
                    .and_then(|text| Ok(svc_bytecode::encode(&svc_bytecode::assemble(&text)?)?));
                let bytes = bytes.with_context(|| file.display().to_string())?;
                Ok(output::write(&output, &bytes)?)
            }
            Tool::Verify { file } => {
                load(&file).and_then(|_| print(format!("{}: valid\n", file.display())))
            }
            Tool::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "svm", &mut script);
                print(script)
            }
        }
    }
}

fn check_output(path: &Path, input: &Path) -> Result<()> {
    let input = if input == "-" { Path::new(output::STANDARD_INPUT) } else { input };
    Ok(output::check_not_input(path, [input])?)
}

fn load(path: &Path) -> Result<svm::Module> {
    svm::Module::load(read(path)?).with_context(|| match path.extension() {
        Some(extension) if extension == "c" => {
            format!("cannot load {} (`svc run` runs C source)", path.display())
        }
        _ => format!("cannot load {}", path.display()),
    })
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut piped = Vec::new();
    let bytes = if path == "-" {
        io::stdin().read_to_end(&mut piped).map(|_| piped)
    } else {
        fs::read(path)
    };
    bytes.with_context(|| format!("cannot read {}", path.display()))
}

fn print(text: impl AsRef<[u8]>) -> Result<()> {
    io::stdout().write_all(text.as_ref()).context("cannot write the output")
}
