//! Preprocessed text (`-E`) and the list of macros (`-dM`).

use super::macros::{Form, Macro};
use super::{Environment, Event, Tokens};
use crate::context::Context;
use crate::names::Symbol;
use crate::source::Pos;
use crate::token::{self, Kind, Token};
use crate::{lexer, literal};

/// A longer run of blank lines is replaced by a line marker.
const MOST_BLANK_LINES: u32 = 8;

struct Printer<'a> {
    cx: &'a Context,
    line_markers: bool,
    text: Vec<u8>,
    /// The file and line that a reader of `text` would take its last line to be.
    place: (&'a str, u32),
    previous: Option<Token>,
    follows_comment: bool,
    /// The name of the macro that began the line, until the line has a token.
    line_start: Option<Pos>,
}

impl Tokens {
    /// Text that gives these tokens when it is read again.
    pub fn to_text(&self, cx: &Context, env: &Environment, line_markers: bool) -> Vec<u8> {
        let mut printer = Printer {
            cx,
            line_markers,
            text: Vec::new(),
            place: ("", 0),
            previous: None,
            follows_comment: false,
            line_start: None,
        };
        // Tools such as ccache and distcc expect the first marker to name the input.
        printer.marker(&env.base_file, 1, "");
        let mut events = self.events.iter().peekable();
        for (index, &token) in self.tokens.iter().enumerate() {
            while let Some((_, event)) = events.next_if(|(before, _)| *before <= index) {
                printer.event(event);
            }
            printer.token(token);
        }
        printer.end_line();
        printer.text
    }
}

impl<'a> Printer<'a> {
    fn end_line(&mut self) {
        if self.previous.take().is_some() {
            self.text.push(b'\n');
            self.place.1 += 1;
        }
    }

    fn marker(&mut self, file: &'a str, line: u32, flags: &str) {
        self.end_line();
        self.place = (file, line);
        if self.line_markers {
            self.text.extend(
                format!("# {line} ")
                    .bytes()
                    .chain(literal::quote(file.as_bytes()))
                    .chain(flags.bytes()),
            );
            self.text.push(b'\n');
        }
    }

    /// Marks the line `lines_on` after that of `pos`. `flag` says that a file is being entered or
    /// returned to.
    fn marker_at(&mut self, pos: Pos, lines_on: u32, flag: &str) {
        let Some((file, line)) = self.cx.sources.line_of(pos) else { return };
        let system =
            if self.cx.sources.is_system(self.cx.sources.use_site(pos)) { " 3" } else { "" };
        self.marker(file, line.wrapping_add(lines_on), &format!("{flag}{system}"));
    }

    fn start_line(&mut self, pos: Pos) {
        self.end_line();
        let Some((file, line)) = self.cx.sources.line_of(pos) else { return };
        match line.checked_sub(self.place.1) {
            Some(gap @ ..=MOST_BLANK_LINES) if **file == *self.place.0 => {
                self.text.extend(std::iter::repeat_n(
                    b'\n',
                    if self.line_markers { gap as usize } else { 0 },
                ));
                self.place.1 = line;
            }
            _ => self.marker_at(pos, 0, ""),
        }
    }

    fn event(&mut self, event: &Event) {
        match *event {
            Event::Enter(pos) => {
                let is_included = self
                    .cx
                    .sources
                    .file_of(pos)
                    .is_some_and(|file| file.included_from != Pos::NONE);
                self.marker_at(pos, 0, if is_included { " 1" } else { "" });
            }
            Event::Return(pos) => self.marker_at(pos, 1, " 2"),
            Event::MacroBeginsLine(pos) => self.line_start = Some(pos),
            Event::Pragma(written, _) => {
                self.start_line(written.pos);
                self.text.extend(b"#pragma ".iter().chain(written.spelling(&self.cx.names)));
                self.previous = Some(written);
                self.end_line();
            }
            Event::Comment(pos, ref text) => {
                if self.previous.is_some() && self.is_on_this_line(pos) {
                    self.text.push(b' ');
                } else {
                    self.start_indented_line(pos);
                }
                self.verbatim(pos, text);
                self.follows_comment = true;
                if text.starts_with(b"//") {
                    self.end_line();
                }
            }
            Event::Directive(pos, ref text) => {
                self.start_line(pos);
                self.verbatim(pos, text);
                self.end_line();
            }
        }
    }

    fn is_on_this_line(&self, pos: Pos) -> bool {
        self.cx.sources.line_of(pos).is_some_and(|(_, line)| line == self.place.1)
    }

    fn verbatim(&mut self, pos: Pos, text: &[u8]) {
        self.text.extend_from_slice(text);
        self.place.1 += memchr::memchr_iter(b'\n', text).count() as u32;
        self.previous = Some(Token::new(Kind::Semicolon, Symbol::default(), pos));
    }

    fn token(&mut self, token: Token) {
        if token.kind == Kind::End {
            return;
        }
        let follows_comment = std::mem::take(&mut self.follows_comment) && self.previous.is_some();
        match (self.line_start.take(), self.previous) {
            _ if follows_comment && self.is_on_this_line(token.pos) => self.text.push(b' '),
            _ if token.has(Token::LINE_START) => self.start_indented_line(token.pos),
            (Some(macro_name), _) => {
                self.start_indented_line(macro_name);
                if token.has(Token::SPACE) {
                    self.text.push(b' ');
                }
            }
            (None, Some(previous)) => {
                if token.has(Token::SPACE) || self.would_join(previous, token) {
                    self.text.push(b' ');
                }
            }
            (None, None) => self.start_line(token.pos),
        }
        self.text.extend_from_slice(token.spelling(&self.cx.names));
        self.previous = Some(token);
    }

    fn start_indented_line(&mut self, pos: Pos) {
        self.start_line(pos);
        let site = self.cx.sources.use_site(pos);
        if let Some(line) = self.cx.sources.line_bounds(site) {
            self.text.extend(std::iter::repeat_n(b' ', (site.0 - line.start) as usize));
        }
    }

    /// Whether two tokens that macros brought together would be read as other tokens without a
    /// space.
    fn would_join(&self, left: Token, right: Token) -> bool {
        let (first, second) = (left.spelling(&self.cx.names), right.spelling(&self.cx.names));
        if left.kind != Kind::Identifier
            && self.cx.sources.are_adjacent(left.pos, first.len(), right.pos)
        {
            return false;
        }
        let joined = [first, &second[..second.len().min(4)]].concat();
        matches!(joined[..], [b'/', b'/' | b'*', ..] | [b'.', b'.', ..])
            || lexer::scan(&joined).1 != first.len()
    }
}

impl Environment {
    /// A `#define` line for each macro.
    pub fn macros_to_text(
        &self,
        cx: &mut Context,
        is_wanted: impl Fn(&Context, Pos) -> bool,
    ) -> Vec<u8> {
        let mut text = Vec::new();
        let wanted: Vec<_> =
            self.macros.iter().filter(|(_, definition)| is_wanted(cx, definition.pos)).collect();
        for (name, definition) in wanted {
            if !matches!(definition.form, Form::Builtin(_)) {
                text.extend(definition.to_text(name, cx));
                text.push(b'\n');
            }
        }
        text
    }
}

impl Macro {
    /// The directive that defines it.
    pub fn to_text(&self, name: Symbol, cx: &mut Context) -> Vec<u8> {
        let mut head = format!("#define {}", cx.text(name));
        let mut body = self.body(cx).tokens.clone();
        if let Form::Function { parameters, is_variadic } = &self.form {
            let list = parameters.iter().map(|&name| cx.text(name)).collect::<Vec<_>>().join(",");
            head += &if *is_variadic {
                format!("({}...)", list.trim_end_matches("__VA_ARGS__"))
            } else {
                format!("({list})")
            };
            for token in body.iter_mut().filter(|token| token.kind == Kind::Parameter) {
                token.kind = Kind::Identifier;
                token.text = parameters[token.text.index()];
            }
        }
        [head.into_bytes(), token::spell(&body, &cx.names)].join(&b' ')
    }
}
