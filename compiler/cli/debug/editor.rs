//! The debugger on a terminal: line editing, history and completion.

use std::cell::RefCell;
use std::rc::Rc;

use rustyline::Context;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;

use super::commands::{COMMANDS, INFO_TOPICS};
use super::session::{Session, say};
use crate::prompt::{Prompt, completions, is_name_part, trailing_operand};

/// An empty line repeats a command that begins with one of these.
const REPEATED: [&str; 14] = [
    "s", "step", "n", "next", "c", "continue", "finish", "rs", "rn", "rc", "up", "down", "l",
    "list",
];

pub fn converse(mut session: Session) -> anyhow::Result<()> {
    say(
        "The program stands before its first line. `run` starts it, and `help` lists the commands.",
    )?;
    session.show_place()?;
    let session = Rc::new(RefCell::new(session));
    let mut prompt = Prompt::new(Assistant(session.clone()), "_debug")?;
    let mut repeated = String::new();
    while !session.borrow().has_quit {
        let line = match prompt.editor.readline("(svc) ") {
            Ok(line) => line,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(error.into()),
        };
        let Some(name) = line.split_whitespace().next() else {
            session.borrow_mut().obey(&repeated)?;
            continue;
        };
        repeated = if REPEATED.contains(&name) || name.starts_with("reverse-") {
            name.to_owned()
        } else {
            String::new()
        };
        prompt.remember(&line)?;
        session.borrow_mut().obey(&line)?;
    }
    Ok(())
}

struct Assistant(Rc<RefCell<Session>>);

impl Completer for Assistant {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let (session, typed) = (&mut *self.0.borrow_mut(), &line[..cursor]);
        if !typed.contains(' ') {
            return Ok((
                0,
                completions(
                    COMMANDS.iter().map(|command| command.name.to_owned()).collect(),
                    typed,
                ),
            ));
        }
        let before = typed.trim_end_matches(is_name_part);
        let names = match before.strip_suffix('.').or(before.strip_suffix("->")) {
            Some(base) => session.debugger.members(trailing_operand(base), session.frame),
            None if matches!(before.trim(), "info" | "i") => {
                INFO_TOPICS.map(str::to_owned).to_vec()
            }
            None => session.debugger.names(session.frame),
        };
        Ok((before.len(), completions(names, &typed[before.len()..])))
    }
}

impl rustyline::hint::Hinter for Assistant {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Assistant {}

impl rustyline::validate::Validator for Assistant {}

impl rustyline::Helper for Assistant {}
