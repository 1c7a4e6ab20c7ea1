//! Cuts the lines that arrive into entries and commands.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;
use svc_front::session::{Openness, first_token};

use super::commands;
use super::program::{Outcome, Program};

pub struct Reader {
    /// The editor shares it, to complete names.
    pub program: Rc<RefCell<Program>>,
    /// The lines of an entry that is not finished.
    pending: Vec<u8>,
    openness: Openness,
    awaits_else: bool,
    pub has_failed: bool,
    pub has_quit: bool,
}

impl Reader {
    pub fn new(program: Program) -> Reader {
        Reader {
            program: Rc::new(RefCell::new(program)),
            pending: Vec::new(),
            openness: Openness::default(),
            awaits_else: false,
            has_failed: false,
            has_quit: false,
        }
    }

    pub fn is_in_entry(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Whether the pending entry has a bracket, a comment or an `#if` that is not closed.
    pub fn is_open(&self) -> bool {
        self.openness.is_open()
    }

    /// Whether the pending entry is whole, unless an `else` comes next.
    pub fn awaits_else(&self) -> bool {
        self.awaits_else
    }

    /// Takes one line. An error is one that ends the conversation.
    pub fn feed(&mut self, line: &[u8]) -> Result<()> {
        self.take(line, false)
    }

    /// Takes lines that came together, as if they had come one by one. An expression that is whole
    /// on its line still goes on in the next, if that is indented further.
    pub fn feed_lines(&mut self, text: &str) -> Result<()> {
        let indentation = |line: &str| line.len() - line.trim_start().len();
        let mut lines = text.split_inclusive('\n').peekable();
        let mut margin = 0;
        while let Some(line) = lines.next() {
            if !self.is_in_entry() {
                margin = indentation(line);
            }
            let is_continued = !line.trim_end().ends_with([';', '}'])
                && lines
                    .peek()
                    .is_some_and(|next| !next.trim().is_empty() && indentation(next) > margin);
            self.take(line.as_bytes(), is_continued)?;
        }
        Ok(())
    }

    fn take(&mut self, line: &[u8], is_continued: bool) -> Result<()> {
        let text = String::from_utf8_lossy(line);
        let text = text.trim_start_matches('\u{feff}').trim();
        // Blank lines and comments may come between an `if` and its `else`.
        if self.awaits_else
            && !self.openness.is_open()
            && let Some(token) = first_token(text)
        {
            self.awaits_else = false;
            if token != "else" {
                self.finish_entry()?;
            }
        }
        if self.has_quit || (!self.is_in_entry() && text.is_empty()) {
            return Ok(());
        }
        if text.starts_with(':')
            && let Some(command) =
                commands::command_in(text, &String::from_utf8_lossy(&self.pending))
        {
            let outcome = commands::run(&mut self.program.borrow_mut(), command)?;
            self.note(outcome);
            return Ok(());
        }
        self.pending.extend_from_slice(line);
        self.openness.read(&String::from_utf8_lossy(line));
        if self.openness.is_open() || is_continued { Ok(()) } else { self.attempt(false) }
    }

    /// Forgets the entry that is not finished.
    pub fn abandon(&mut self) {
        (self.pending, self.openness, self.awaits_else) = Default::default();
    }

    /// Takes what is pending as all there will be.
    pub fn finish_entry(&mut self) -> Result<()> {
        if self.is_in_entry() && !self.has_quit { self.attempt(true) } else { Ok(()) }
    }

    fn attempt(&mut self, is_final: bool) -> Result<()> {
        let outcome = self.program.borrow_mut().enter(&self.pending, is_final)?;
        match outcome {
            Outcome::Unfinished => self.awaits_else = false,
            Outcome::AwaitsElse => self.awaits_else = true,
            _ => self.abandon(),
        }
        self.note(outcome);
        Ok(())
    }

    pub fn note(&mut self, outcome: Outcome) {
        self.has_failed |= outcome == Outcome::Failed;
        self.has_quit |= outcome == Outcome::Quit;
    }
}
