//! The REPL's commands, which begin with a colon.

use anyhow::Result;
use svc_driver::{Build, Settings};
use svc_front::session::Radix;
use svc_ir::{Arch, Body, Data};

use super::program::{Outcome, Program, complain, say};
use super::{files, undo};
use crate::console;

/// How far apart `:bc` imagines the objects, so that an offset into one is not taken for the next.
const PLACEHOLDER_BYTES: u64 = 1 << 16;

pub struct Command {
    pub name: &'static str,
    /// In brackets if it may be left out.
    argument: &'static str,
    summary: &'static str,
    run: fn(&mut Program, &str) -> Result<Outcome>,
}

pub const COMMANDS: [Command; 18] = [
    Command { name: "help", argument: "", summary: "show this", run: help },
    Command {
        name: "type",
        argument: "EXPR",
        summary: "the type of an expression, or a function's prototype",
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
        summary: "a function's assembly, for x86_64, aarch64 or riscv64",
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
        summary: "enter C files, objects, archives or quadruples",
        run: files::load,
    },
    Command {
        name: "list",
        argument: "",
        summary: "the macros, types, variables and functions so far",
        run: list,
    },
    Command {
        name: "hex",
        argument: "[EXPR]",
        summary: "evaluate, or take the last value, and show it in hexadecimal",
        run: |program, code| in_radix(program, code, Radix::Hexadecimal),
    },
    Command {
        name: "bin",
        argument: "[EXPR]",
        summary: "the same in binary",
        run: |program, code| in_radix(program, code, Radix::Binary),
    },
    Command {
        name: "source",
        argument: "NAME",
        summary: "the text that defines a function, variable or type",
        run: |program, name| files::source(program, name).map_or_else(Ok, say),
    },
    Command {
        name: "edit",
        argument: "[NAME|N|FILE]",
        summary: "edit a definition, an entry or a file in $EDITOR, and enter it",
        run: files::edit,
    },
    Command { name: "history", argument: "", summary: "the entries so far", run: history },
    Command {
        name: "undo",
        argument: "",
        summary: "take back the last entry that defined or assigned something",
        run: |program, _| undo::undo(program),
    },
    Command {
        name: "save",
        argument: "FILE",
        summary: "write the entries as a C program",
        run: files::save,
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

impl Command {
    /// A name may be shortened, and then means the first command that it begins.
    pub fn named(name: &str) -> Option<&'static Command> {
        COMMANDS.iter().find(|command| command.name.starts_with(name))
    }

    fn takes(&self, argument: &str) -> bool {
        self.argument.starts_with('[') || self.argument.is_empty() == argument.is_empty()
    }
}

/// The name and the argument in what follows a colon.
pub fn split(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace).map_or((line, ""), |(name, rest)| (name, rest.trim()))
}

/// The command that `line` is, without its colon. After `earlier` lines of an entry a colon may also
/// be C's: that of a conditional expression, a label, a bit-field or an `asm`.
pub fn command_in<'a>(line: &'a str, earlier: &str) -> Option<&'a str> {
    let text = line.trim().strip_prefix(':')?;
    let (name, argument) = split(text);
    let is_meant = |command: &Command| {
        let is_unmistakable =
            command.name == name || (argument.is_empty() && !earlier.contains('?'));
        !name.is_empty() && command.takes(argument) && is_unmistakable
    };
    (earlier.trim().is_empty() || Command::named(name).is_some_and(is_meant)).then_some(text)
}

/// `line` is what follows the colon.
pub fn run(program: &mut Program, line: &str) -> Result<Outcome> {
    let (name, argument) = split(line);
    match Command::named(name) {
        Some(command) if command.takes(argument) => (command.run)(program, argument),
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
        "Enter declarations, definitions, statements and preprocessor lines. An expression without `;` shows its value,\n\
         which is then `_`. Anything can be defined again. Tab completes, and Ctrl-C stops the running code or clears the entry.\n{rows}"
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
    // A function of a loaded object need not have been declared.
    let link_name = program.session.link_name(name).unwrap_or_else(|| name.to_owned());
    let found = program.linker.quadruples(&link_name, arch);
    found.ok_or_else(|| complain(format_args!("no entry defines a function `{name}`")))
}

fn quadruples(program: &mut Program, name: &str) -> Result<Outcome> {
    function(program, name, Arch::Vm)
        .map_or_else(Ok, |(module, sym)| say(svc_ir::text::print_symbol(&module, sym).trim()))
}

fn code(program: &mut Program, name: &str, arch: Arch) -> Result<Outcome> {
    let (mut module, sym) = match function(program, name, arch) {
        Ok(found) => found,
        Err(outcome) => return Ok(outcome),
    };
    if arch == Arch::Vm {
        // U-code has a name only for an object that has an address.
        for symbol in module.symbols.values_mut().filter(|symbol| symbol.body == Body::ExternData) {
            symbol.body = Body::Data(Data { size: PLACEHOLDER_BYTES, align: 1, ..Data::default() });
        }
    }
    let text =
        Build::new(Settings::new(arch)).module_assembly(&module).map_err(svc_inspect::Error::from);
    match text.and_then(|text| svc_inspect::assembly_of_function(&text, &module.symbols[sym].name))
    {
        Ok(text) => say(text.trim()),
        Err(error) => Ok(complain(error)),
    }
}

fn assembly(program: &mut Program, argument: &str) -> Result<Outcome> {
    let (name, target) =
        argument.split_once(char::is_whitespace).unwrap_or((argument, Arch::X86_64.name()));
    match Arch::from_name(target.trim()) {
        Some(arch) => code(program, name, arch),
        None => Ok(complain(format_args!(
            "there is no target `{}`; choose x86_64, aarch64 or riscv64",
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

fn list(program: &mut Program, _: &str) -> Result<Outcome> {
    for line in program.session.definitions() {
        say(line)?;
    }
    Ok(Outcome::Done)
}

fn in_radix(program: &mut Program, code: &str, radix: Radix) -> Result<Outcome> {
    program.radix = radix;
    let code = if code.is_empty() { "_" } else { code.trim_end_matches(';') };
    let outcome = program.enter(code.as_bytes(), true);
    program.radix = Radix::Decimal;
    outcome
}

fn history(program: &mut Program, _: &str) -> Result<Outcome> {
    for (entry, number) in program.history.iter().zip(1..) {
        say(format_args!("{number:>3}  {}", entry.replace('\n', "\n     ")))?;
    }
    Ok(Outcome::Done)
}
