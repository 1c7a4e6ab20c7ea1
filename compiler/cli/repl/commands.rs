//! The REPL's commands, which begin with a colon.

use std::path::PathBuf;

use anyhow::Result;
use svc_driver::{Build, Settings};
use svc_ir::Arch;

use super::program::{Outcome, Program, complain, say};
use crate::console;

pub struct Command {
    pub name: &'static str,
    argument: &'static str,
    summary: &'static str,
    run: fn(&mut Program, &str) -> Result<Outcome>,
}

pub const COMMANDS: [Command; 11] = [
    Command { name: "help", argument: "", summary: "show this", run: help },
    Command {
        name: "type",
        argument: "EXPR",
        summary: "the type of an expression, which is not evaluated",
        run: type_of,
    },
    Command {
        name: "layout",
        argument: "TYPE",
        summary: "size, alignment, offsets and padding",
        run: layout,
    },
    Command {
        name: "ir",
        argument: "NAME",
        summary: "a function's optimized quadruples",
        run: quadruples,
    },
    Command {
        name: "bc",
        argument: "NAME",
        summary: "a function's bytecode",
        run: |program, name| code(program, name, Arch::Vm),
    },
    Command {
        name: "asm",
        argument: "NAME [TARGET]",
        summary: "a function's assembly, for x86_64 or riscv64",
        run: assembly,
    },
    Command {
        name: "time",
        argument: "EXPR",
        summary: "evaluate, and show how long the code ran",
        run: time,
    },
    Command {
        name: "load",
        argument: "FILE...",
        summary: "enter C files; a name may have wildcards",
        run: load,
    },
    Command {
        name: "list",
        argument: "",
        summary: "the macros, types, variables and functions so far",
        run: list,
    },
    Command {
        name: "reset",
        argument: "",
        summary: "forget everything",
        run: |program, _| program.reset().map(|()| Outcome::Done),
    },
    Command {
        name: "quit",
        argument: "",
        summary: "leave, as Ctrl-D does",
        run: |_, _| Ok(Outcome::Quit),
    },
];

/// `line` is what follows the colon. A name may be shortened, and then means the first command that
/// it begins.
pub fn run(program: &mut Program, line: &str) -> Result<Outcome> {
    let (name, argument) =
        line.split_once(char::is_whitespace).map_or((line, ""), |(name, rest)| (name, rest.trim()));
    match COMMANDS.iter().find(|command| command.name.starts_with(name)) {
        Some(command) if command.argument.is_empty() == argument.is_empty() => {
            (command.run)(program, argument)
        }
        Some(command) => Ok(complain(format_args!("usage: {}", usage(command)))),
        None => Ok(complain(format_args!("there is no command `:{name}`; `:help` lists them"))),
    }
}

fn usage(command: &Command) -> String {
    format!(":{} {}", command.name, command.argument).trim_end().to_owned()
}

fn help(_: &mut Program, _: &str) -> Result<Outcome> {
    let rows: String = COMMANDS
        .iter()
        .map(|command| format!("\n  {:<20} {}", usage(command), command.summary))
        .collect();
    say(format_args!(
        "Enter declarations, definitions, statements and preprocessor lines. An expression without `;` shows its value.\n\
         Anything can be defined again. Tab completes, and Ctrl-C stops the running code or clears the entry.\n{rows}"
    ))
}

fn answer(program: &mut Program, text: Option<String>) -> Result<Outcome> {
    program.show_diagnostics();
    text.map_or(Ok(Outcome::Failed), say)
}

fn type_of(program: &mut Program, operand: &str) -> Result<Outcome> {
    let text = program.session.describe_type(operand.trim_end_matches(';'));
    answer(program, text)
}

fn layout(program: &mut Program, operand: &str) -> Result<Outcome> {
    let text = program.session.describe_layout(operand.trim_end_matches(';'));
    answer(program, text)
}

fn function(
    program: &mut Program,
    name: &str,
    arch: Arch,
) -> Result<(svc_ir::Module, svc_ir::Sym), Outcome> {
    let found =
        program.session.link_name(name).and_then(|name| program.linker.quadruples(&name, arch));
    found.ok_or_else(|| complain(format_args!("no entry defines a function `{name}`")))
}

fn quadruples(program: &mut Program, name: &str) -> Result<Outcome> {
    function(program, name, Arch::Vm)
        .map_or_else(Ok, |(module, sym)| say(svc_ir::text::print_symbol(&module, sym).trim()))
}

fn code(program: &mut Program, name: &str, arch: Arch) -> Result<Outcome> {
    function(program, name, arch).map_or_else(Ok, |(module, _)| {
        match Build::new(Settings::new(arch)).module_assembly(&module) {
            Ok(text) => say(text.trim()),
            Err(error) => Ok(complain(error)),
        }
    })
}

fn assembly(program: &mut Program, argument: &str) -> Result<Outcome> {
    let (name, target) =
        argument.split_once(char::is_whitespace).unwrap_or((argument, Arch::X86_64.name()));
    match Arch::from_name(target.trim()) {
        Some(arch) => code(program, name, arch),
        None => Ok(complain(format_args!(
            "there is no target `{}`; choose x86_64 or riscv64",
            target.trim()
        ))),
    }
}

fn time(program: &mut Program, code: &str) -> Result<Outcome> {
    let outcome = program.enter(code.as_bytes(), true)?;
    if outcome == Outcome::Done {
        console::tell(format_args!("ran for {:.3} ms", program.run_time.as_secs_f64() * 1e3));
    }
    Ok(outcome)
}

/// The files that the argument of `:load` names: one, as it is written, or else words and patterns
/// as in a shell.
fn files(argument: &str) -> Vec<PathBuf> {
    let words = shlex::split(argument).filter(|_| !std::path::Path::new(argument).is_file());
    let expand = |word: String| {
        let matches: Vec<PathBuf> = glob::glob(&word).into_iter().flatten().flatten().collect();
        if matches.is_empty() { vec![word.into()] } else { matches }
    };
    words.map_or(vec![argument.into()], |words| words.into_iter().flat_map(expand).collect())
}

fn load(program: &mut Program, argument: &str) -> Result<Outcome> {
    let mut outcomes = files(argument).into_iter().map(|path| program.load(&path));
    outcomes.find(|outcome| !matches!(outcome, Ok(Outcome::Done))).unwrap_or(Ok(Outcome::Done))
}

fn list(program: &mut Program, _: &str) -> Result<Outcome> {
    program.session.definitions().iter().try_fold(Outcome::Done, |_, line| say(line))
}
