//! Dispatches each directive, and implements conditional groups, `#line`, `#error` and `#warning`.

use std::rc::Rc;

use super::{Guard, Preprocessor};
use crate::diagnostics::{Warning, closest_name};
use crate::literal;
use crate::names::Symbol;
use crate::source::Pos;
use crate::token::{self, Kind, Token};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    If(Test),
    Elif(Test),
    Else,
    Endif,
    Define,
    Undef,
    Include,
    IncludeNext,
    Embed,
    Line,
    Error,
    Warning,
    Pragma,
    Ident,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    Expression,
    Defined,
    NotDefined,
}

const DIRECTIVES: [(&str, Directive); 19] = [
    ("define", Directive::Define),
    ("endif", Directive::Endif),
    ("if", Directive::If(Test::Expression)),
    ("ifdef", Directive::If(Test::Defined)),
    ("ifndef", Directive::If(Test::NotDefined)),
    ("else", Directive::Else),
    ("include", Directive::Include),
    ("undef", Directive::Undef),
    ("elif", Directive::Elif(Test::Expression)),
    ("elifdef", Directive::Elif(Test::Defined)),
    ("elifndef", Directive::Elif(Test::NotDefined)),
    ("include_next", Directive::IncludeNext),
    ("embed", Directive::Embed),
    ("line", Directive::Line),
    ("error", Directive::Error),
    ("warning", Directive::Warning),
    ("pragma", Directive::Pragma),
    ("ident", Directive::Ident),
    ("sccs", Directive::Ident),
];

/// An `#if` whose `#endif` is still to come.
pub struct Conditional {
    pub pos: Pos,
    /// Whether one of its groups has been read, so that the rest are skipped.
    is_taken: bool,
    has_else: bool,
}

impl Preprocessor<'_> {
    /// Obeys the directive that `hash` begins. Tokens that it produces are left pending.
    #[inline(never)]
    pub(super) fn directive(&mut self, hash: Token) {
        let carried_flags = std::mem::take(&mut self.carried_flags);
        self.file.lexer.in_directive = true;
        let name = self.next_raw();
        let is_first = self.file.guard == Guard::NothingRead;
        if self.file.conditionals.is_empty() {
            self.file.guard = Guard::Absent;
        }
        let mut produced = Vec::new();
        let mut included = None;
        match self.directive_named(name) {
            Some(Directive::If(test)) => self.open_conditional(test, name, is_first),
            Some(branch @ (Directive::Elif(_) | Directive::Else | Directive::Endif)) => {
                if !self.next_group(branch, name) {
                    self.skip_groups();
                }
            }
            Some(Directive::Define) => _ = self.define(),
            Some(Directive::Undef) => _ = self.undefine(),
            Some(kind @ (Directive::Include | Directive::IncludeNext)) => {
                included = self.include_line(kind == Directive::IncludeNext);
            }
            Some(Directive::Embed) => produced = self.embed().unwrap_or_default(),
            Some(Directive::Line) => {
                let number = self.next_expanded();
                self.line_directive(number);
            }
            Some(kind @ (Directive::Error | Directive::Warning)) => {
                self.user_message(name, kind == Directive::Error);
            }
            Some(Directive::Pragma) => {
                let tokens = self.rest_of_line();
                self.pragma(&tokens, hash.pos);
            }
            Some(Directive::Ident) => {}
            None if self.cx.options.assembly => {
                produced = [vec![hash, name], self.rest_of_line()].concat();
            }
            None if name.kind == Kind::Number => self.line_directive(name),
            None if name.kind == Kind::End => {}
            None => {
                let hint = closest_name(
                    &self.cx.text(name.text),
                    DIRECTIVES.iter().map(|(known, _)| known),
                );
                let message =
                    format!("unknown preprocessing directive {}", name.describe(&self.cx.names));
                self.cx
                    .error(name.pos, message)
                    .help(hint.filter(|_| name.kind == Kind::Identifier));
            }
        }
        self.discard_line();
        self.file.lexer.in_directive = false;
        produced.retain(|token| token.kind != Kind::End);
        self.unread(&produced);
        self.carried_flags = carried_flags;
        if let Some((header, pos)) = included {
            self.enter_header(header, pos);
        }
    }

    fn directive_named(&self, name: Token) -> Option<Directive> {
        let spelling = name.spelling(&self.cx.names);
        DIRECTIVES
            .iter()
            .find(|(known, _)| known.as_bytes() == spelling)
            .map(|&(_, directive)| directive)
    }

    /// The remaining tokens of the directive, not expanded.
    fn rest_of_line(&mut self) -> Vec<Token> {
        std::iter::repeat_with(|| self.next_raw())
            .take_while(|token| token.kind != Kind::End)
            .collect()
    }

    fn discard_line(&mut self) {
        self.pending.clear();
        for (finished, _) in self.active.drain(..) {
            finished.is_active.set(false);
        }
        self.carried_flags = 0;
        self.file.lexer.skip_line(self.cx);
    }

    pub(super) fn expect_end_of_line(&mut self, directive: &str) {
        let token = self.next_raw();
        if token.kind != Kind::End {
            self.cx.warn(
                Warning::ExtraTokens,
                token.pos,
                format!("extra tokens at the end of {directive}"),
            );
        }
    }

    fn open_conditional(&mut self, test: Test, name: Token, is_first_in_file: bool) {
        let (is_taken, guard) = self.test(test);
        if let Some(guard) = guard.filter(|_| is_first_in_file) {
            self.file.guard = Guard::Inside(guard);
        }
        self.file.conditionals.push(Conditional { pos: name.pos, is_taken, has_else: false });
        if !is_taken {
            self.skip_groups();
        }
    }

    /// Whether the test holds and, for `#ifndef`, the macro that it names.
    fn test(&mut self, test: Test) -> (bool, Option<Symbol>) {
        if test == Test::Expression {
            return (self.condition(), None);
        }
        let Some(name) = self.macro_name() else { return (false, None) };
        self.expect_end_of_line("the conditional");
        let is_defined = self.env.macros.get(name.text).is_some();
        (is_defined == (test == Test::Defined), (test == Test::NotDefined).then_some(name.text))
    }

    /// Handles `#elif`, `#else` or `#endif`, and tells whether the lines after it are to be read.
    fn next_group(&mut self, directive: Directive, name: Token) -> bool {
        let Some(mut conditional) = self.file.conditionals.pop() else {
            self.cx.error(name.pos, format!("#{} without #if", self.cx.text(name.text)));
            return true;
        };
        if let (Guard::Inside(guard), true) = (self.file.guard, self.file.conditionals.is_empty()) {
            self.file.guard =
                if directive == Directive::Endif { Guard::After(guard) } else { Guard::Absent };
        }
        if directive == Directive::Endif {
            self.expect_end_of_line("#endif");
            return true;
        }
        if conditional.has_else {
            let message = format!("#{} after #else", self.cx.text(name.text));
            self.cx.error(name.pos, message).note(conditional.pos, "the conditional began here");
        }
        let is_read = match directive {
            Directive::Elif(test) => !conditional.is_taken && self.test(test).0,
            _ => {
                conditional.has_else = true;
                self.expect_end_of_line("#else");
                !conditional.is_taken
            }
        };
        conditional.is_taken |= is_read;
        self.file.conditionals.push(conditional);
        is_read
    }

    /// Skips to the end of the directive that begins the next group to be read.
    fn skip_groups(&mut self) {
        let mut depth = 0usize;
        self.discard_line();
        while !self.cx.reporter.is_stopped() && self.file.lexer.skip_to_directive(self.cx) {
            let name = self.file.lexer.next(self.cx);
            match self.directive_named(name) {
                Some(Directive::If(_)) => depth += 1,
                Some(Directive::Endif) if depth > 0 => depth -= 1,
                Some(branch @ (Directive::Elif(_) | Directive::Else | Directive::Endif))
                    if depth == 0 =>
                {
                    if self.next_group(branch, name) {
                        return;
                    }
                    self.discard_line();
                }
                _ => {}
            }
        }
    }

    /// Handles `#line`, and the `# 12 "file" 1 3` markers in preprocessed text, where 3 marks a
    /// system header.
    fn line_directive(&mut self, number: Token) {
        let line = self
            .cx
            .names
            .text(number.text)
            .parse::<u32>()
            .ok()
            .filter(|_| number.kind == Kind::Number);
        let Some(line) = line else { return self.unexpected(number, "a line number") };
        let file = self.next_expanded();
        let name = match file.kind {
            Kind::End => None,
            Kind::String => {
                Some(Rc::from(String::from_utf8_lossy(&literal::string(&[file], self.cx).1)))
            }
            _ => return self.unexpected(file, "a file name in quotes"),
        };
        let is_system =
            self.rest_of_line().iter().any(|flag| flag.spelling(&self.cx.names) == b"3");
        self.cx.sources.add_line_directive(self.file.lexer.pos(), line, name, is_system);
    }

    fn user_message(&mut self, name: Token, is_error: bool) {
        let tokens = [vec![name], self.rest_of_line()].concat();
        let message =
            format!("#{}", String::from_utf8_lossy(&token::spell(&tokens, &self.cx.names)));
        if is_error {
            self.cx.error(name.pos, message);
        } else {
            self.cx.warn(Warning::Cpp, name.pos, message);
        }
    }
}
