//! The REPL on a terminal: editing an entry of several lines, with indentation, history and colour.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{
    Cmd, ConditionalEventHandler, Context, Event, EventContext, EventHandler, KeyCode, KeyEvent,
    Modifiers, RepeatCount,
};
use svc_front::session::{Highlight, Openness, highlights};

use super::commands::command_in;
use super::completion::{Offer, offer};
use super::program::{Program, say};
use super::reader::Reader;
use crate::console;
use crate::prompt::Prompt;

const INDENT: &str = "    ";

/// What the handlers of keys share with the rest of the editor.
#[derive(Default)]
struct Flags {
    /// Whether the text being edited goes on with an entry that has left the editor.
    is_continuing: AtomicBool,
    /// Whether the completion under way stands for a `}` that begins its line.
    closes_block: AtomicBool,
}

pub fn converse(reader: &mut Reader) -> anyhow::Result<()> {
    let flags = Arc::new(Flags::default());
    let assistant = Assistant { program: reader.program.clone(), flags: flags.clone() };
    let mut prompt = Prompt::new(assistant, "")?;
    let (enter, brace) = (EnterKey(flags.clone()), BraceKey(flags.clone()));
    let key = |code| KeyEvent(code, Modifiers::NONE);
    prompt.editor.bind_sequence(key(KeyCode::Enter), EventHandler::Conditional(Box::new(enter)));
    prompt
        .editor
        .bind_sequence(key(KeyCode::Char('}')), EventHandler::Conditional(Box::new(brace)));
    prompt.editor.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);
    let interrupter = reader.program.borrow().interrupter.clone();
    svc_driver::leave_signals_alone();
    ctrlc::set_handler(move || interrupter.interrupt())?;
    say(format_args!(
        "svc {}: C as you type it. :help lists the commands, and Ctrl-D leaves.",
        env!("CARGO_PKG_VERSION")
    ))?;
    while !reader.has_quit {
        flags.is_continuing.store(reader.is_in_entry(), Ordering::Relaxed);
        match prompt.editor.readline(if reader.is_in_entry() { ". " } else { "> " }) {
            Ok(text) => {
                prompt.remember(&text)?;
                reader.feed_lines(&format!("{text}\n"))?;
                let ends_in_blank = split_last_line(&text).1.trim().is_empty();
                if !reader.is_open() && (reader.awaits_else() || ends_in_blank) {
                    reader.finish_entry()?;
                }
            }
            Err(ReadlineError::Interrupted) => reader.abandon(),
            Err(ReadlineError::Eof) if reader.is_in_entry() => reader.finish_entry()?,
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

fn split_last_line(text: &str) -> (&str, &str) {
    text.split_at(text.rfind('\n').map_or(0, |newline| newline + 1))
}

fn openness_of(text: &str) -> Openness {
    let mut openness = Openness::default();
    openness.read(text);
    openness
}

fn ends_in_command(text: &str) -> bool {
    let (earlier, last) = split_last_line(text);
    command_in(last, earlier).is_some()
}

/// Begins an indented line inside an entry, or while a bracket is open.
struct EnterKey(Arc<Flags>);

impl ConditionalEventHandler for EnterKey {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext) -> Option<Cmd> {
        let (text, cursor) = (context.line(), context.pos());
        let is_inside = text[cursor..].contains('\n');
        let is_open = !self.0.is_continuing.load(Ordering::Relaxed)
            && !ends_in_command(text)
            && openness_of(text).is_open();
        (is_inside || is_open)
            .then(|| Cmd::Insert(1, format!("\n{}", indentation_after(&text[..cursor]))))
    }
}

/// A level for each open bracket, and one more for the body of a statement that has no braces.
fn indentation_after(text: &str) -> String {
    let line = split_last_line(text).1.trim();
    let has_header = ["if", "else", "for", "while"].iter().any(|keyword| {
        line.trim_start_matches(['}', ' ']).split([' ', '(']).next() == Some(keyword)
    });
    let depth = openness_of(text).depth();
    let awaits_body = has_header && (line.ends_with(')') || line.ends_with("else"));
    INDENT.repeat(if awaits_body { depth + 1 } else { depth })
}

/// Moves a `}` that begins its line back by one level. Only a completion can replace text and leave
/// the cursor after it, so that is what this asks for.
struct BraceKey(Arc<Flags>);

impl ConditionalEventHandler for BraceKey {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext) -> Option<Cmd> {
        let line = split_last_line(&context.line()[..context.pos()]).1;
        if !line.trim().is_empty() || !line.ends_with(INDENT) {
            return None;
        }
        self.0.closes_block.store(true, Ordering::Relaxed);
        Some(Cmd::Complete)
    }
}

struct Assistant {
    program: Rc<RefCell<Program>>,
    flags: Arc<Flags>,
}

impl Validator for Assistant {
    /// An entry that could go on stays in the editor, until a blank line ends it.
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let text = context.input();
        let goes_on = !self.flags.is_continuing.load(Ordering::Relaxed)
            && !split_last_line(text).1.trim().is_empty()
            && !ends_in_command(text)
            && self.program.borrow_mut().could_go_on(text);
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(
        &self,
        text: &str,
        cursor: usize,
        context: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let pair = |name: String| Pair { display: name.clone(), replacement: name };
        if self.flags.closes_block.swap(false, Ordering::Relaxed) {
            return Ok((cursor - INDENT.len(), vec![pair("}".into())]));
        }
        match offer(&mut self.program.borrow_mut().session, split_last_line(&text[..cursor]).1) {
            Offer::Names(length, names) => {
                Ok((cursor - length, names.into_iter().map(pair).collect()))
            }
            Offer::Files => FilenameCompleter::new().complete(text, cursor, context),
            Offer::Indentation => Ok((cursor, vec![pair(INDENT.into())])),
        }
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

impl rustyline::Helper for Assistant {}
