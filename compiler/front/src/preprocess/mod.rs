//! The preprocessor (C17 6.10): obeys directives and expands macros, giving the tokens that the
//! parser reads.
//!
//! Tokens come from a stack of open files, unless macro expansion has left some on the `pending`
//! stack. There are no hide sets: a macro is switched off while its expansion is on that stack, and
//! a use of its name that is read meanwhile is marked for good.

mod builtin_macros;
mod condition;
mod directives;
mod embed;
mod expand;
mod headers;
mod hiding;
mod include;
mod macros;
mod pragma;
mod predefined;
mod print;
mod search_path;
mod shared;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::diagnostics::Warning;
use crate::lexer::Lexer;
use crate::limits;
use crate::names::Symbol;
use crate::source::Pos;
use crate::token::{self, Kind, Token};
use directives::Conditional;
pub use headers::names as compiler_headers;
use include::{COMMAND_LINE, Header, Includes};
pub use include::{Dependency, Inclusion, read_file};
use macros::{Form, Macro, Macros};
pub use pragma::{Neglect, Pack, Pragma};
pub use search_path::searched_folders;
pub use shared::SharedHeaders;

/// The name of the made-up file that holds the predefined macros.
pub const BUILT_IN: &str = "<built-in>";
const TYPICAL_TOKEN_BYTES: usize = 6;

/// What outlives one input: the macros, and what is known about headers.
#[derive(Clone)]
pub struct Environment {
    macros: Macros,
    includes: Includes,
    /// The definitions saved by `#pragma push_macro`.
    saved_macros: FxHashMap<Symbol, Vec<Option<Rc<Macro>>>>,
    /// Whether `#pragma GCC poison` has named anything.
    has_poison: bool,
    /// What `#pragma GCC target` has chosen, after what each `push_options` has saved.
    targets: Vec<crate::features::FeatureChoices>,
    /// Whether the tokens will be printed rather than parsed.
    pub is_for_printing: bool,
    /// The next value of `__COUNTER__`.
    counter: u32,
    /// The name of the file given to the compiler.
    base_file: Rc<str>,
}

impl Environment {
    pub fn new(cx: &mut Context) -> Self {
        let mut macros = Macros::new();
        builtin_macros::define_all(&mut macros, cx);
        let includes = Includes::new(&cx.options);
        Self {
            macros,
            includes,
            saved_macros: FxHashMap::default(),
            targets: vec![cx.options.code.features.clone()],
            has_poison: false,
            is_for_printing: false,
            counter: 0,
            base_file: Rc::from(""),
        }
    }

    /// Makes the present state the one that [`Self::roll_back`] returns to.
    pub fn settle(&mut self) {
        self.macros.settle();
        self.includes.settle();
    }

    pub fn roll_back(&mut self) {
        self.macros.roll_back();
        self.includes.roll_back();
    }

    pub fn macro_names(&self) -> impl Iterator<Item = Symbol> {
        self.macros.iter().map(|(name, _)| name)
    }

    /// The VM's C library makes no use of `_FORTIFY_SOURCE`, nor does glibc for an old gcc, and
    /// they would not say so.
    pub fn warn_of_fortification(&self, cx: &mut Context) {
        if cx.options.arch.is_native() && cx.options.gcc_version >= [4, 1, 0] {
            return;
        }
        let Some(definition) = self.macros.get(cx.names.intern(b"_FORTIFY_SOURCE")) else { return };
        if token::spell(&definition.body(cx).tokens, &cx.names) != b"0" {
            let message = "'_FORTIFY_SOURCE' is not supported, so no buffer sizes are checked";
            cx.warn(Warning::Unsupported, definition.pos, message);
        }
    }

    /// The files read so far, in order.
    pub fn dependencies(&self) -> &[Dependency] {
        &self.includes.dependencies
    }

    pub fn take_inclusions(&mut self) -> Vec<Inclusion> {
        std::mem::take(&mut self.includes.inclusions)
    }
}

/// The result of preprocessing.
#[derive(Default)]
pub struct Tokens {
    /// Ends with a [`Kind::End`] token.
    pub tokens: Vec<Token>,
    /// What came between tokens, each with the index of the token after it.
    pub events: Vec<(usize, Event)>,
}

pub enum Event {
    /// A file begins at this position.
    Enter(Pos),
    /// Reading goes on in the including file, at the end of the `#include` line.
    Return(Pos),
    /// The name of a macro is first on its line, which decides where printed text puts the
    /// expansion. The first token of that may come from an argument, further right or down.
    MacroBeginsLine(Pos),
    /// A `#pragma` as written, and what it means to the later stages.
    Pragma(Token, Option<Pragma>),
    /// A comment that printed text keeps.
    Comment(Pos, Vec<u8>),
    /// A directive that printed text keeps.
    Directive(Pos, Vec<u8>),
}

/// How much of a file's text could still be wrapped in one `#ifndef`, so that it need not be read
/// twice.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guard {
    NothingRead,
    Inside(Symbol),
    After(Symbol),
    Absent,
}

struct OpenFile {
    lexer: Lexer,
    header: Rc<Header>,
    guard: Guard,
    conditionals: Vec<Conditional>,
}

pub struct Preprocessor<'a> {
    cx: &'a mut Context,
    env: &'a mut Environment,
    file: OpenFile,
    /// The files that include `file`, outermost first.
    includers: Vec<OpenFile>,
    /// Tokens to read before the file's, the next one last.
    pending: Vec<Token>,
    /// The macros being expanded, each with the height of `pending` at which its expansion ends.
    active: Vec<(Rc<Macro>, usize)>,
    /// White space that a macro's name leaves to the first token after it.
    carried_flags: u8,
    /// How many macro arguments are being expanded, one within another.
    argument_depth: u32,
    tokens_in_expansion: usize,
    tokens_in_unit: usize,
    embedded_bytes: usize,
    keeps_comments: bool,
    output: Tokens,
    /// Empty vectors that finished expansions have left for the next.
    spare: Vec<Vec<Token>>,
}

/// Preprocesses a whole translation unit: the predefined macros, the `-include` files and then
/// `text`.
pub fn translation_unit(
    cx: &mut Context,
    env: &mut Environment,
    name: &str,
    text: Vec<u8>,
) -> Tokens {
    env.base_file = Rc::from(name);

    let predefined = predefined::target_macros(&cx.options).into_bytes();
    let command_line = predefined::command_line(&cx.options);
    let forced = predefined::includes(&cx.options.forced_includes);
    if cx.options.macro_includes.is_empty() {
        let command_line = (command_line + &forced).into_bytes();
        return read(cx, env, [(BUILT_IN, predefined), (COMMAND_LINE, command_line), (name, text)]);
    }
    let macros = (command_line + &predefined::includes(&cx.options.macro_includes)).into_bytes();
    read(cx, env, [(BUILT_IN, predefined), (COMMAND_LINE, macros)]);
    read(cx, env, [(COMMAND_LINE, forced.into_bytes()), (name, text)])
}

/// Preprocesses one named text after another.
pub fn read<const N: usize>(
    cx: &mut Context,
    env: &mut Environment,
    inputs: [(&str, Vec<u8>); N],
) -> Tokens {
    let warnings = cx.reporter.warnings.clone();
    let mut output = Tokens::default();
    output.tokens.reserve(inputs.iter().map(|(_, text)| text.len() / TYPICAL_TOKEN_BYTES).sum());
    for (name, text) in inputs {
        // The end of the text before.
        output.tokens.pop();
        output = append(cx, env, name, text, output);
    }
    // The checker obeys the same pragmas again, from the start.
    cx.reporter.warnings = warnings;
    let with_parameters =
        env.macros.iter().filter(|(_, it)| matches!(it.form, Form::Function { .. }));
    cx.function_macros = with_parameters.map(|(name, _)| name).collect();
    output
}

fn append(
    cx: &mut Context,
    env: &mut Environment,
    name: &str,
    text: Vec<u8>,
    mut output: Tokens,
) -> Tokens {
    let Some(file) = include::open_input(cx, name, text) else {
        output.tokens.push(Token::end(Pos::NONE));
        return output;
    };
    output.events.push((output.tokens.len(), Event::Enter(file.lexer.pos())));
    let preprocessor = Preprocessor {
        keeps_comments: env.is_for_printing && cx.options.kept.comments && name != BUILT_IN,
        embedded_bytes: 0,
        cx,
        env,
        file,
        includers: Vec::new(),
        pending: Vec::new(),
        active: Vec::new(),
        carried_flags: 0,
        argument_depth: 0,
        tokens_in_expansion: 0,
        tokens_in_unit: 0,
        output,
        spare: Vec::new(),
    };
    preprocessor.run()
}

impl Preprocessor<'_> {
    fn run(mut self) -> Tokens {
        loop {
            if self.pending.is_empty() {
                self.tokens_in_expansion = 0;
            }
            let token = self.next_expanded();
            match token.kind {
                Kind::End => {
                    self.output.tokens.push(token);
                    return self.output;
                }
                _ if self.output.tokens.len() < limits::OUTPUT_TOKENS => {
                    self.output.tokens.push(token);
                }
                _ => self.stop(
                    token.pos,
                    format!("the input has more than {} tokens", limits::OUTPUT_TOKENS),
                ),
            }
        }
    }

    fn record(&mut self, event: Event) {
        self.output.events.push((self.output.tokens.len(), event));
    }

    /// Reports a fatal error. Every token read from now on is the end.
    fn stop(&mut self, pos: Pos, message: impl Into<String>) {
        self.cx.fatal(pos, message);
        self.pending.clear();
    }

    /// The next token, whether or not it names a macro.
    #[inline]
    fn next_raw(&mut self) -> Token {
        while let Some((finished, _)) = self.active.pop_if(|(_, end)| *end >= self.pending.len()) {
            finished.is_active.set(false);
        }
        let mut token = match self.pending.pop() {
            Some(token) => self.painted(token),
            None => self.next_in_file(),
        };
        token.flags |= std::mem::take(&mut self.carried_flags);
        token
    }

    #[inline]
    fn painted(&self, mut token: Token) -> Token {
        if token.kind == Kind::Identifier
            && self.env.macros.get(token.text).is_some_and(|it| it.is_active.get())
        {
            token.flags |= Token::NO_EXPAND;
        }
        token
    }

    /// The next token of the open files, obeying the directives before it.
    #[inline]
    fn next_in_file(&mut self) -> Token {
        loop {
            if self.cx.reporter.is_stopped() {
                return Token::end(Pos::NONE);
            }
            if self.keeps_comments {
                self.record_comments();
            }
            let token = self.file.lexer.next(self.cx);
            match token.kind {
                _ if self.file.lexer.in_directive => return token,
                Kind::Hash if token.has(Token::LINE_START) => {
                    self.directive(token);
                    if let Some(produced) = self.pending.pop() {
                        return produced;
                    }
                }
                Kind::End if self.close_file() => {}
                _ => {
                    if !matches!(self.file.guard, Guard::Inside(_)) {
                        self.file.guard = Guard::Absent;
                    }
                    return token;
                }
            }
        }
    }

    #[cold]
    fn record_comments(&mut self) {
        while let Some((pos, text)) = self.file.lexer.next_comment() {
            self.record(Event::Comment(pos, text));
        }
    }

    /// Makes `tokens` the next ones to be read.
    fn unread(&mut self, tokens: &[Token]) {
        self.pending.extend(tokens.iter().rev());
    }

    /// Reads a token of the given kind, or reports that `wanted` is missing.
    fn expect_raw(&mut self, kind: Kind, wanted: &str) -> Option<Token> {
        let token = self.next_raw();
        self.require(token, kind, wanted)
    }

    fn require(&mut self, token: Token, kind: Kind, wanted: &str) -> Option<Token> {
        if token.kind == kind {
            return Some(token);
        }
        self.unexpected(token, wanted);
        None
    }

    /// Reports `token`, and leaves it to be read again.
    fn unexpected(&mut self, token: Token, wanted: &str) {
        let found = match token.kind {
            Kind::End if self.file.lexer.in_directive => "the end of the line".to_owned(),
            _ => token.describe(&self.cx.names),
        };
        self.cx.error(token.pos, format!("expected {wanted}, found {found}"));
        self.pending.push(token);
    }

    fn new_token(&mut self, kind: Kind, spelling: &[u8], pos: Pos) -> Token {
        Token::new(kind, self.cx.names.intern(spelling), pos)
    }
}
