//! Macro expansion: collecting arguments, substituting them, `#` and `##` (C17 6.10.3.1 to
//! 6.10.3.4).

use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::macros::{Body, Form, Macro, closing_paren};
use super::{Event, Preprocessor};
use crate::names::Symbol;
use crate::source::Pos;
use crate::token::{Kind, Token};
use crate::{lexer, limits};

/// One use of a macro.
struct Invocation {
    name: Token,
    /// The arguments as written, and after them the expansions of those that were needed.
    tokens: Vec<Token>,
    arguments: SmallVec<[Argument; 4]>,
    /// Whether `#` is an operator.
    is_function: bool,
    /// The index of the parameter that takes the variable arguments.
    variadic: Option<usize>,
    /// Whether not even a comma introduced the variable arguments.
    variadic_omitted: bool,
    /// What to add to a position in the macro's body to get the position in this expansion.
    position_shift: Option<u32>,
}

#[derive(Default)]
struct Argument {
    written: Range<usize>,
    expanded: Option<Range<usize>>,
}

impl Invocation {
    fn relocated(&self, token: Token) -> Token {
        let pos =
            self.position_shift.map_or(self.name.pos, |shift| Pos(token.pos.0.wrapping_add(shift)));
        Token { pos, ..token }
    }
}

impl Preprocessor<'_> {
    /// The next token that is not the use of a macro.
    #[inline]
    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let token = self.next_raw();
            match self.macro_named_by(token).cloned() {
                Some(definition) if self.expand(token, &definition) => {}
                _ => return token,
            }
        }
    }

    #[inline]
    fn macro_named_by(&self, token: Token) -> Option<&Rc<Macro>> {
        if token.kind != Kind::Identifier || token.has(Token::NO_EXPAND) {
            return None;
        }
        self.env.macros.get(token.text)
    }

    /// Puts the expansion on the pending stack. Returns `false` if the name is not a use of the
    /// macro after all.
    #[inline(never)]
    fn expand(&mut self, name: Token, definition: &Rc<Macro>) -> bool {
        let mut call = Invocation {
            name,
            tokens: Vec::new(),
            arguments: SmallVec::new(),
            is_function: false,
            variadic: None,
            variadic_omitted: false,
            position_shift: None,
        };
        match &definition.form {
            Form::Builtin(builtin) => return self.expand_builtin(*builtin, name),
            Form::Object => {}
            Form::Function { parameters, is_variadic } => {
                let next = self.next_raw();
                if next.kind != Kind::OpenParen {
                    self.pending.push(next);
                    return false;
                }
                call.is_function = true;
                call.tokens = self.spare.pop().unwrap_or_default();
                call.variadic = is_variadic.then(|| parameters.len() - 1);
                if !self.collect_arguments(&mut call)
                    || !self.match_arguments(&mut call, parameters.len(), definition)
                {
                    return true;
                }
            }
        }
        let Body { tokens: body, is_plain } = definition.body(self.cx);
        call.position_shift = self.record_expansion(name, body);
        let end = self.pending.len();
        if *is_plain {
            self.pending.extend(body.iter().rev().map(|&token| call.relocated(token)));
        } else {
            let mut result = self.spare.pop().unwrap_or_default();
            self.substitute(body, &mut call, &mut result);
            self.pending
                .extend(result.iter().rev().filter(|token| token.kind != Kind::Placemarker));
            self.recycle(result);
        }
        if call.is_function {
            self.recycle(call.tokens);
        }
        if let Some(first) = self.pending.get_mut(end..).and_then(<[Token]>::last_mut) {
            first.flags &= !Token::SPACE;
        }
        self.carried_flags = name.flags & (Token::SPACE | Token::LINE_START);
        if self.env.is_for_printing && name.has(Token::LINE_START) {
            self.record(Event::MacroBeginsLine(name.pos));
            self.carried_flags = 0;
        }
        self.charge(body.len() + 1, name);
        if !definition.is_active.replace(true) {
            self.active.push((definition.clone(), end));
        }
        true
    }

    fn recycle(&mut self, mut tokens: Vec<Token>) {
        tokens.clear();
        self.spare.push(tokens);
    }

    fn record_expansion(&mut self, name: Token, body: &[Token]) -> Option<u32> {
        let first = body.first()?.pos;
        let last = body.last()?.pos;
        let outermost = self.cx.sources.use_site(name.pos);
        let start = self.cx.sources.add_expansion(
            name.text,
            first,
            last.0 - first.0 + 1,
            name.pos,
            outermost,
        )?;
        Some(start.0.wrapping_sub(first.0))
    }

    /// Counts work towards the limits on expansion, and tells whether it may go on.
    fn charge(&mut self, tokens: usize, name: Token) -> bool {
        self.tokens_in_expansion += tokens;
        self.tokens_in_unit += tokens;
        let (scope, limit) = if self.tokens_in_expansion > limits::TOKENS_PER_EXPANSION {
            ("this macro expands", limits::TOKENS_PER_EXPANSION)
        } else if self.tokens_in_unit > limits::TOKENS_PER_UNIT {
            ("the macros of this file expand", limits::TOKENS_PER_UNIT)
        } else if self.cx.reporter.is_stopped() {
            self.pending.clear();
            return false;
        } else {
            return true;
        };
        self.stop(
            self.cx.sources.use_site(name.pos),
            format!("{scope} to more than {limit} tokens"),
        );
        false
    }

    /// Reads the arguments, after the `(`.
    fn collect_arguments(&mut self, call: &mut Invocation) -> bool {
        let (mut depth, mut start) = (0u32, 0);
        loop {
            let mut token = self.next_raw();
            token.flags &= !Token::LINE_START;
            let is_last = token.kind == Kind::CloseParen && depth == 0;
            if is_last
                || (token.kind == Kind::Comma
                    && depth == 0
                    && call.variadic != Some(call.arguments.len()))
            {
                call.arguments.push(Argument { written: start..call.tokens.len(), expanded: None });
                start = call.tokens.len();
                if is_last {
                    return self.charge(call.tokens.len(), call.name);
                }
                continue;
            }
            match token.kind {
                Kind::OpenParen => depth += 1,
                Kind::CloseParen => depth -= 1,
                Kind::End => {
                    self.pending.push(token);
                    let message = format!(
                        "unterminated argument list of macro '{}'",
                        self.cx.text(call.name.text)
                    );
                    self.cx.error(call.name.pos, message);
                    return false;
                }
                _ => {}
            }
            call.tokens.push(token);
        }
    }

    /// Gives `call` exactly one argument for each parameter, or reports that it cannot.
    fn match_arguments(
        &mut self,
        call: &mut Invocation,
        wanted: usize,
        definition: &Macro,
    ) -> bool {
        let given = call.arguments.len();
        let is_empty = given == 1 && call.tokens.is_empty();
        if call.variadic == Some(given) {
            call.arguments.push(Argument::default());
            call.variadic_omitted = true;
        } else if is_empty && wanted <= 1 {
            call.variadic_omitted = !self.cx.options.strict;
        } else if given != wanted {
            let name = self.cx.text(call.name.text);
            let wanted =
                call.variadic.map_or(wanted.to_string(), |named| format!("at least {named}"));
            let message = format!(
                "wrong number of arguments to macro '{name}': expected {wanted}, found {given}"
            );
            self.cx.error(call.name.pos, message).note(definition.pos, "defined here");
            return false;
        }
        true
    }

    /// Where in `call.tokens` the argument is, fully expanded on its own (C17 6.10.3.1).
    fn expanded_argument(&mut self, call: &mut Invocation, index: usize) -> Range<usize> {
        let Argument { written, expanded } = &mut call.arguments[index];
        if let Some(known) = expanded {
            return known.clone();
        }
        if !call.tokens[written.clone()].iter().any(|&token| self.macro_named_by(token).is_some()) {
            return expanded.insert(written.clone()).clone();
        }
        if self.argument_depth == limits::NESTING {
            self.refuse_deeper_arguments(call.name);
            return 0..0;
        }
        self.pending.push(Token::end(call.name.pos));
        self.unread(&call.tokens[written.clone()]);
        self.argument_depth += 1;
        let start = call.tokens.len();
        call.tokens.extend(
            std::iter::repeat_with(|| self.next_expanded())
                .take_while(|token| token.kind != Kind::End),
        );
        self.argument_depth -= 1;
        expanded.insert(start..call.tokens.len()).clone()
    }

    #[cold]
    pub(super) fn refuse_deeper_arguments(&mut self, name: Token) {
        self.stop(
            name.pos,
            format!("macro arguments are nested more than {} deep", limits::NESTING),
        );
    }

    fn substitute(&mut self, mut body: &[Token], call: &mut Invocation, result: &mut Vec<Token>) {
        let mut follows_paste = false;
        while let [first, ..] = *body {
            if first.kind == Kind::HashHash {
                follows_paste = true;
                body = &body[1..];
                continue;
            }
            // GNU C: `, ## __VA_ARGS__` pastes nothing, but drops the comma if there are no such
            // arguments.
            let is_comma_rule = follows_paste
                && first.kind == Kind::Parameter
                && call.variadic == Some(first.text.index())
                && result.last().is_some_and(|last| last.kind == Kind::Comma);
            if is_comma_rule && call.variadic_omitted {
                result.pop();
            }
            let start = result.len();
            body = &body[self.substitute_operand(body, follows_paste, call, result)..];
            if result.len() == start {
                result.push(Token::new(Kind::Placemarker, Symbol::default(), first.pos));
            }
            if !is_comma_rule {
                result[start] = result[start].spaced_like(first);
            }
            if std::mem::take(&mut follows_paste)
                && !is_comma_rule
                && let Some(pasted) = self.paste(result[start - 1], result[start], call.name)
            {
                result[start - 1] = pasted;
                result.remove(start);
            }
        }
    }

    /// Appends what the start of `body` stands for, and returns how many of the body's tokens that
    /// took.
    fn substitute_operand(
        &mut self,
        body: &[Token],
        follows_paste: bool,
        call: &mut Invocation,
        result: &mut Vec<Token>,
    ) -> usize {
        let is_optional = |token: &Token| call.variadic.is_some() && token.is_name(Symbol::VA_OPT);
        match body {
            [hash @ Token { kind: Kind::Hash, .. }, operand, ..]
                if call.is_function
                    && (operand.kind == Kind::Parameter || is_optional(operand)) =>
            {
                let mut tokens = Vec::new();
                let length = self.substitute_operand(&body[1..], true, call, &mut tokens);
                result.push(self.stringize(&tokens, call.relocated(*hash).pos, call.name));
                length + 1
            }
            [parameter @ Token { kind: Kind::Parameter, .. }, rest @ ..] => {
                let index = parameter.text.index();
                let range = if follows_paste
                    || rest.first().is_some_and(|next| next.kind == Kind::HashHash)
                {
                    call.arguments[index].written.clone()
                } else {
                    self.expanded_argument(call, index)
                };
                if self.charge(range.len(), call.name) {
                    result.extend_from_slice(&call.tokens[range]);
                }
                1
            }
            [first, rest @ ..] if is_optional(first) => {
                let close = closing_paren(rest).expect("checked when the macro was defined");
                if !self.expanded_argument(call, call.arguments.len() - 1).is_empty() {
                    self.substitute(&rest[1..close], call, result);
                }
                close + 2
            }
            _ => {
                result.push(call.relocated(body[0]));
                1
            }
        }
    }

    fn stringize(&mut self, tokens: &[Token], pos: Pos, name: Token) -> Token {
        let mut text = vec![b'"'];
        for token in tokens.iter().filter(|token| token.kind != Kind::Placemarker) {
            if token.has(Token::SPACE) && text.len() > 1 {
                text.push(b' ');
            }
            let spelling = token.spelling(&self.cx.names);
            let is_quoted = spelling.iter().any(|byte| matches!(byte, b'"' | b'\''));
            for &byte in spelling {
                if is_quoted && matches!(byte, b'"' | b'\\') {
                    text.push(b'\\');
                }
                text.push(byte);
            }
            if text.len() > limits::TOKENS_PER_UNIT {
                break;
            }
        }
        // A lone backslash at the end would swallow the closing quote.
        if text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            text.pop();
        }
        text.push(b'"');
        self.charge_text(text.len(), name);
        self.new_token(Kind::String, &text, pos)
    }

    /// A token can double in length at each level of expansion, so its bytes count too.
    fn charge_text(&mut self, length: usize, name: Token) -> bool {
        self.charge(length / 4, name)
    }

    /// The one token that the two spell together, if they do.
    fn paste(&mut self, left: Token, right: Token, name: Token) -> Option<Token> {
        match (left.kind, right.kind) {
            (Kind::Placemarker, _) => return Some(right.spaced_like(left)),
            (_, Kind::Placemarker) => return Some(left),
            _ => {}
        }
        let names = &self.cx.names;
        let text = [left.spelling(names), right.spelling(names)].concat();
        let (kind, length) = lexer::scan(&text);
        if length != text.len() || kind == Kind::Stray {
            let message = format!(
                "pasting {} and {} does not give one token",
                left.describe(names),
                right.describe(names)
            );
            if !self.cx.options.assembly {
                self.cx.error(name.pos, message);
            }
            return None;
        }
        if !self.charge_text(length, name) {
            return None;
        }
        Some(lexer::make_token(kind, &text, left.pos, &mut self.cx.names).spaced_like(left))
    }
}
