//! The `svc` command.

mod arguments;
mod build;
mod cc;
mod console;
mod debug;
#[path = "../../vm/cli/launch/mod.rs"]
mod launch;
mod opt;
mod pass_names;
mod prompt;
mod repl;
mod run;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::arguments::GccFlags;

/// The compiler makes very many small allocations, on several threads.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// An optimizing C compiler for a portable virtual machine, x86-64, AArch64 and RISC-V
#[derive(Parser)]
#[command(name = "svc", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  svc run hello.c                      compile and run, in the VM
  svc run --check prog.c               stop at the first undefined behaviour
  svc debug prog.c                     step forwards and backwards
  svc build prog.c && svm run out.bc   portable bytecode
  svc build -t x86_64 prog.c -lm       a native a.out
  svc repl                             C as you type it
  svc opt -O2 --diff prog.c            what each pass does
  make CC='svc cc'                     in place of gcc";

#[derive(Subcommand)]
enum Command {
    Build(build::Arguments),
    Run(run::Arguments),
    Debug(debug::Arguments),
    Repl(repl::Arguments),
    Opt(opt::Arguments),
    /// Compile and link as gcc does, for make, CMake and configure
    Cc,
    /// Print a script that completes svc's arguments in a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let mut args: Vec<_> = std::env::args_os().collect();
    if let Some(args) = cc::arguments(&args) {
        return console::finish(cc::run(args));
    }
    let flags = GccFlags::extract(&mut args, Cli::command);
    console::finish(match Cli::parse_from(args).command {
        Command::Build(arguments) => build::run(arguments, flags),
        Command::Run(arguments) => run::run(arguments, flags),
        Command::Debug(arguments) => debug::run(arguments, flags),
        Command::Repl(arguments) => repl::run(arguments, flags),
        Command::Opt(arguments) => opt::run(arguments, flags),
        Command::Cc => cc::run(&[]),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "svc", &mut script);
            console::print(&script).map(|()| ExitCode::SUCCESS)
        }
    })
}
