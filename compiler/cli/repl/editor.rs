//! The REPL on a terminal: line editing, history, completion and colour.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use rustyline::Context;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use svc_front::session::{Highlight, highlights};

use super::Repl;
use super::commands::COMMANDS;
use super::program::{Program, say};
use crate::console;
use crate::prompt::{Prompt, completions, is_name_part, trailing_operand};

pub fn converse(repl: &mut Repl) -> anyhow::Result<()> {
    let mut prompt = Prompt::new(Assistant { program: repl.program.clone() }, "")?;
    let interrupter = repl.program.borrow().interrupter.clone();
    ctrlc::set_handler(move || interrupter.interrupt())?;
    say(format_args!(
        "svc {}: C as you type it. :help lists the commands, and Ctrl-D leaves.",
        env!("CARGO_PKG_VERSION")
    ))?;
    let mut typed = String::new();
    while !repl.has_quit {
        match prompt.editor.readline(if repl.pending.is_empty() { "> " } else { ". " }) {
            Ok(line) => {
                let line = line + "\n";
                typed += &line;
                repl.feed(line.as_bytes())?;
            }
            Err(ReadlineError::Interrupted) => repl.abandon(),
            Err(ReadlineError::Eof) if !repl.pending.is_empty() => repl.finish_entry()?,
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(error.into()),
        }
        if repl.pending.is_empty() {
            prompt.remember(&std::mem::take(&mut typed))?;
        }
    }
    Ok(())
}

struct Assistant {
    program: Rc<RefCell<Program>>,
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        context: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        if line.starts_with(":load ") {
            return FilenameCompleter::new().complete(line, cursor, context);
        }
        let before = line[..cursor].trim_end_matches(is_name_part);
        let (word, session) = (&line[before.len()..cursor], &mut self.program.borrow_mut().session);
        let names = match before.strip_suffix('.').or(before.strip_suffix("->")) {
            Some(base) => session.members(trailing_operand(base)),
            None if before == ":" => {
                COMMANDS.iter().map(|command| command.name.to_owned()).collect()
            }
            // With nothing to complete, Tab indents.
            None if word.is_empty() => vec!["    ".to_owned()],
            None => session.names(),
        };
        let names = completions(names, word);
        Ok((
            before.len(),
            names
                .into_iter()
                .map(|name| Pair { display: name.clone(), replacement: name })
                .collect(),
        ))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if !console::may_use_colour() {
            return line.into();
        }
        let (mut coloured, mut end) = (String::new(), 0);
        for (range, highlight) in highlights(line) {
            let colour = match highlight {
                Highlight::Keyword => "\x1b[35m",
                Highlight::Number => "\x1b[36m",
                Highlight::Quoted => "\x1b[32m",
                Highlight::Comment => "\x1b[2m",
                Highlight::Directive => "\x1b[33m",
            };
            coloured.extend([&line[end..range.start], colour, &line[range.clone()], "\x1b[0m"]);
            end = range.end;
        }
        (coloured + &line[end..]).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl rustyline::hint::Hinter for Assistant {
    type Hint = String;
}

impl rustyline::validate::Validator for Assistant {}

impl rustyline::Helper for Assistant {}
