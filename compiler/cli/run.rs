//! `svc run`.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use svc_driver::{Build, Input, Kind};
use svc_ir::Arch;

use crate::arguments::{GCC_FLAGS_HELP, GccFlags};
use crate::console;
use crate::launch::{CANNOT_LOAD, RunOptions};

/// Compile C for the VM, in memory, and run it with access to the current folder
#[derive(clap::Args)]
#[command(after_help = format!("{GCC_FLAGS_HELP}\n\n{EXAMPLES}"))]
pub struct Arguments {
    /// C (.c), quadruples (.ir), objects and archives; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,
    /// Accepted for the sake of `svc build`'s habits
    #[arg(short, long, value_parser = ["vm"], hide = true)]
    target: Option<String>,
    #[command(flatten)]
    options: RunOptions,
}

const EXAMPLES: &str = "\
Examples:
  svc run hello.c
  svc run -Wall main.c util.c -- input.txt
  svc run --check prog.c
  svc run --fuel 10M --memory 16M suspect.c

A file that begins with `#!/usr/bin/env -S svc run` is a script: what follows its name goes to the program.";

pub fn run(
    Arguments { files, arguments, mut options, .. }: Arguments,
    flags: GccFlags,
) -> anyhow::Result<ExitCode> {
    console::choose_format(options.message_format);
    let (settings, mut inputs) = flags.with_files(&files, Some(Arch::Vm))?;
    if let Input::Source(_, kind) = &mut inputs[0]
        && is_script(files[0].as_os_str())
    {
        *kind = Kind::C;
    }
    let build = Build::new(settings);
    let module = svm::Module::load(console::building(&build, || build.bytecode(&inputs))?)?;
    if let Some(profile) = &options.profile {
        build.check_output(profile)?;
    }
    options.sandbox.folders.insert(0, ".".into());
    let arguments = [files[0].clone().into()].into_iter().chain(arguments).collect();
    Ok(options.run("svc", &module, arguments).unwrap_or_else(|error| {
        console::tell(format_args!("svc: error: {error:#}"));
        CANNOT_LOAD.into()
    }))
}

/// Whether a file begins with `#!`. Only a plain file can be read twice.
pub fn is_script(path: &OsStr) -> bool {
    let mut start = [0; 2];
    let read = |mut file: File| file.read_exact(&mut start);
    Path::new(path).is_file() && File::open(path).and_then(read).is_ok() && start == *b"#!"
}
