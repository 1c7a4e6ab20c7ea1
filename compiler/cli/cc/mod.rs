//! `svc cc`: gcc's command line, for make, CMake, configure and the like.

mod command;
mod jobs;
mod long_options;
mod make_rule;
mod response;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use svc_driver::Build;

use self::command::{Command, Question};
use crate::console;

const USAGE_ERROR: u8 = 2;

const HELP: &str = "\
Compile and link as gcc does

Usage: svc cc [OPTION]... FILE...

Files:      .c .h .i .ir .s .S, objects, archives and shared libraries; - is standard input; @FILE holds more arguments
Target:     --target x86_64|aarch64|riscv64|vm (default: this machine)  --sysroot DIR
Stages:     -c  -S  -E [-P] [-C] [-dM] [-dD]  -fsyntax-only  -o FILE  -x LANGUAGE
Source:     -I  -isystem  -iquote  -idirafter  -D  -U  -include  -imacros  -H  -std=  -w  -W...  -f...
Make rules: -M  -MM  -MD  -MMD  -MF FILE  -MT TARGET  -MQ TARGET  -MP
Code:       -O0 (default)  -O1  -O2  -O3  -Os  -Og  -g  -flto  -fPIC  -fvisibility=  -fcommon
Checks:     -fstack-protector-strong  -fstack-clash-protection  -fcf-protection  -pg  --coverage
Linking:    -L  -l  -Wl,...  -Xlinker  -shared  -static  -pie  -no-pie  -pthread  -rdynamic  -s
Questions:  --version  -v  -dumpmachine  -dumpversion  -print-...

Examples:
  make CC='svc cc'
  svc cc -O2 -c util.c && svc cc main.c util.o -lm -o prog
  svc cc --target=vm -O2 main.c util.c -o prog.bc
";

/// The arguments that follow `svc cc`, or `svc-cc`, if that is how the program was called.
pub fn arguments(args: &[OsString]) -> Option<&[OsString]> {
    match args {
        [program, rest @ ..]
            if Path::new(program).file_stem().is_some_and(|name| name == "svc-cc") =>
        {
            Some(rest)
        }
        [_, command, rest @ ..] if command == "cc" => Some(rest),
        // The `cc` crate drops all but the first word of `CC` when it asks what kind of compiler
        // that is.
        [_, first, ..] if first == "-E" => Some(&args[1..]),
        _ => None,
    }
}

pub fn run(args: &[OsString]) -> anyhow::Result<ExitCode> {
    let (args, response_files) = response::expand(args)?;
    let command = match Command::parse(args, response_files) {
        Ok(command) => command,
        Err(error) => {
            console::tell(format_args!("svc: error: {error}"));
            return Ok(USAGE_ERROR.into());
        }
    };
    for warning in &command.warnings {
        console::warn(warning);
    }
    if command.is_verbose {
        // Configure scripts look here for gcc's last line.
        console::tell(format_args!(
            "{}gcc version {} (svc)",
            version(&command),
            gcc_version(&command)
        ));
    }
    match &command.question {
        Some(question) => answer(question, &command)?,
        None if command.inputs.is_empty() => anyhow::ensure!(command.is_verbose, "no input files"),
        None => {
            if command.lists_search_path && command.preprocesses() {
                show_search_path(&command.settings.front);
            }
            return jobs::run(&command);
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn answer(question: &Question, command: &Command) -> anyhow::Result<()> {
    let text = match question {
        Question::Help => HELP.to_owned(),
        Question::Version => version(command),
        Question::Machine => format!("{}\n", command.settings.arch().description().triple),
        // Since version 7, Debian's gcc gives only the first number here.
        Question::GccVersion if let [major @ (7..), ..] = command.settings.front.gcc_version => {
            format!("{major}\n")
        }
        Question::GccVersion | Question::FullGccVersion => gcc_version(command) + "\n",
        Question::Toolchain(option) => {
            anyhow::ensure!(
                command.settings.arch().is_native(),
                "`{option}` asks about tools that the VM does not use"
            );
            return Ok(Build::new(command.settings.clone()).toolchain().query(&[option])?);
        }
    };
    console::print(text.as_bytes())
}

/// Build tools and editors parse these lines, so they are worded as gcc words them.
fn show_search_path(options: &svc_front::Options) {
    let [quoted, angled] = svc_front::searched_folders(options);
    for (form, folders) in [("\"...\"", quoted), ("<...>", angled)] {
        console::tell(format_args!("#include {form} search starts here:"));
        for folder in folders.iter().filter(|folder| folder.is_dir()) {
            console::tell(format_args!(" {}", folder.display()));
        }
    }
    console::tell("End of search list.");
}

/// The release of gcc whose extensions the front end claims.
fn gcc_version(command: &Command) -> String {
    command.settings.front.gcc_version.map(|part| part.to_string()).join(".")
}

/// Meson knows a compiler like gcc by the name of its makers, and takes the first version it sees.
fn version(command: &Command) -> String {
    format!(
        "svc (compatible with GCC) {}\n\
         This is svc {}, which is not a work of the Free Software Foundation.\n\
         Target: {}\n",
        gcc_version(command),
        env!("CARGO_PKG_VERSION"),
        command.settings.arch().description().triple,
    )
}
