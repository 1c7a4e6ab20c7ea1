//! Macro definitions: their table, and the `#define` and `#undef` directives (C17 6.10.3).

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use memchr::memchr3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builtin_macros::BuiltinMacro;
use super::{Event, Preprocessor};
use crate::context::Context;
use crate::diagnostics::Warning;
use crate::lexer::Lexer;
use crate::names::{Symbol, SymbolMap};
use crate::source::Pos;
use crate::token::{Kind, Token};

pub struct Macro {
    pub pos: Pos,
    pub form: Form,
    /// Stands at the body, if that is lexed only when it is needed. Most of a header's macros never
    /// are.
    unread: Option<Lexer>,
    body: OnceCell<Body>,
    pub is_active: Cell<bool>,
}

#[derive(Default)]
pub struct Body {
    pub tokens: Vec<Token>,
    /// Whether it has no operator or parameter, so that expanding it is copying it.
    pub is_plain: bool,
}

#[derive(PartialEq, Eq)]
pub enum Form {
    Object,
    /// If the macro is variadic, its last parameter takes the variable arguments.
    Function {
        parameters: Vec<Symbol>,
        is_variadic: bool,
    },
    Builtin(BuiltinMacro),
}

impl Macro {
    pub fn builtin(builtin: BuiltinMacro) -> Self {
        Self::new(Pos::NONE, Form::Builtin(builtin), None, Body::default().into())
    }

    fn new(pos: Pos, form: Form, unread: Option<Lexer>, body: OnceCell<Body>) -> Self {
        Self { pos, form, unread, body, is_active: Cell::new(false) }
    }

    pub fn body(&self, cx: &mut Context) -> &Body {
        let lexer = || self.unread.clone().expect("a body that is not read yet has its lexer");
        self.body.get_or_init(|| Body::read(&mut lexer(), &self.form, cx))
    }

    pub fn is_poison(&self) -> bool {
        self.form == Form::Builtin(BuiltinMacro::Poisoned)
    }

    fn is_same_as(&self, other: &Macro, cx: &mut Context) -> bool {
        let key = |token: &Token| (token.kind, token.text, token.has(Token::SPACE));
        self.form == other.form
            && self.body(cx).tokens.iter().map(key).eq(other.body(cx).tokens.iter().map(key))
    }
}

impl Body {
    /// Reads the rest of the line.
    fn read(lexer: &mut Lexer, form: &Form, cx: &mut Context) -> Body {
        let parameters =
            if let Form::Function { parameters, .. } = form { &parameters[..] } else { &[] };
        let indices: FxHashMap<Symbol, u32> = parameters.iter().copied().zip(0..).collect();
        let mut tokens = Vec::new();
        loop {
            let mut token = lexer.next(cx);
            match token.kind {
                Kind::End => break,
                Kind::Identifier if let Some(&index) = indices.get(&token.text) => {
                    token.kind = Kind::Parameter;
                    token.text = Symbol(index);
                }
                _ => {}
            }
            tokens.push(token);
        }
        if let Some(first) = tokens.first_mut() {
            first.flags &= !Token::SPACE;
        }
        let is_special = |token: &Token| {
            matches!(token.kind, Kind::HashHash | Kind::Parameter) || token.is_name(Symbol::VA_OPT)
        };
        Body { is_plain: !tokens.iter().any(is_special), tokens }
    }
}

#[derive(Clone)]
pub struct Macros {
    table: SymbolMap<Rc<Macro>>,
    /// What each change replaced, kept only for the REPL.
    journal: Option<Vec<(Symbol, Option<Rc<Macro>>)>>,
}

impl Macros {
    pub fn new() -> Self {
        Self { table: SymbolMap::new(), journal: None }
    }

    #[inline]
    pub fn get(&self, name: Symbol) -> Option<&Rc<Macro>> {
        self.table.get(name)
    }

    pub fn set(&mut self, name: Symbol, definition: Option<Rc<Macro>>) {
        let old = self.table.replace(name, definition);
        if let Some(journal) = &mut self.journal {
            journal.push((name, old));
        }
    }

    pub fn settle(&mut self) {
        self.journal = Some(Vec::new());
    }

    /// Undoes the changes since [`Self::settle`].
    pub fn roll_back(&mut self) {
        for (name, old) in self.journal.iter_mut().flat_map(|journal| journal.drain(..).rev()) {
            self.table.replace(name, old);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &Rc<Macro>)> {
        self.table.iter()
    }
}

/// The index of the `)` that closes the `(` at the start of `tokens`.
pub fn closing_paren(tokens: &[Token]) -> Option<usize> {
    if tokens.first()?.kind != Kind::OpenParen {
        return None;
    }
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::OpenParen => depth += 1,
            Kind::CloseParen if depth == 1 => return Some(index),
            Kind::CloseParen => depth -= 1,
            _ => {}
        }
    }
    None
}

impl Preprocessor<'_> {
    pub(super) fn macro_name(&mut self) -> Option<Token> {
        let name = self.expect_raw(Kind::Identifier, "a macro name")?;
        self.refuse_if_poisoned(name);
        Some(name)
    }

    fn definable_name(&mut self) -> Option<Token> {
        let name = self.macro_name()?;
        if name.text == Symbol::DEFINED {
            self.cx.error(name.pos, "'defined' cannot be a macro name");
            return None;
        }
        Some(name)
    }

    pub(super) fn undefine(&mut self) -> Option<()> {
        let name = self.definable_name()?;
        self.env.macros.set(name.text, None);
        if self.cx.options.kept.definitions {
            self.record(Event::Directive(
                name.pos,
                format!("#undef {}", self.cx.text(name.text)).into(),
            ));
        }
        self.expect_end_of_line("#undef");
        Some(())
    }

    pub(super) fn define(&mut self) -> Option<()> {
        let name = self.definable_name()?;
        let form =
            if self.file.lexer.eat_adjacent_paren() { self.parameters()? } else { Form::Object };
        let start = self.file.lexer.clone();
        self.file.lexer.skip_line(self.cx);
        // Only a body with an operator can break a rule. A `'` may be a digit separator, which
        // skipping mistakes.
        let is_harmless = memchr3(b'#', b'%', b'\'', self.file.lexer.text_since(&start)).is_none()
            && !matches!(form, Form::Function { is_variadic: true, .. });
        let definition = if is_harmless {
            Macro::new(name.pos, form, Some(start), OnceCell::new())
        } else {
            self.file.lexer = start;
            let body = Body::read(&mut self.file.lexer, &form, self.cx);
            if let Err((pos, message)) =
                check_operators(&body.tokens, &form, self.cx.options.assembly)
            {
                self.cx.error(pos, message);
                return None;
            }
            Macro::new(name.pos, form, None, body.into())
        };
        if self.env.has_poison {
            for &token in &definition.body(self.cx).tokens {
                self.refuse_if_poisoned(token);
            }
        }
        let earlier = self.env.macros.get(name.text).filter(|earlier| !earlier.is_poison());
        if let Some(earlier) = earlier.filter(|earlier| !earlier.is_same_as(&definition, self.cx)) {
            let message = format!("macro '{}' redefined", self.cx.text(name.text));
            self.cx
                .warn(Warning::MacroRedefined, name.pos, message)
                .note(earlier.pos, "previously defined here");
        }
        if self.cx.options.kept.definitions {
            let text = if self.cx.options.kept.only_names {
                format!("#define {}", self.cx.text(name.text)).into()
            } else {
                definition.to_text(name.text, self.cx)
            };
            self.record(Event::Directive(name.pos, text));
        }
        self.env.macros.set(name.text, Some(Rc::new(definition)));
        Some(())
    }

    /// Reads a parameter list, after its `(`.
    fn parameters(&mut self) -> Option<Form> {
        let mut parameters = Vec::new();
        let mut seen = FxHashSet::default();
        loop {
            let token = self.next_raw();
            let name = match token.kind {
                Kind::CloseParen if parameters.is_empty() => {
                    return Some(Form::Function { parameters, is_variadic: false });
                }
                Kind::Ellipsis => {
                    self.pending.push(token);
                    Symbol::VA_ARGS
                }
                _ => self.require(token, Kind::Identifier, "a parameter name")?.text,
            };
            if !seen.insert(name) {
                self.cx.error(
                    token.pos,
                    format!("duplicate macro parameter '{}'", self.cx.text(name)),
                );
                return None;
            }
            parameters.push(name);
            let after = self.next_raw();
            let is_variadic = after.kind == Kind::Ellipsis;
            if after.kind != Kind::Comma {
                let close = if is_variadic { self.next_raw() } else { after };
                self.require(close, Kind::CloseParen, "')' to end the macro's parameters")?;
                return Some(Form::Function { parameters, is_variadic });
            }
        }
    }
}

/// Checks the constraints on `#`, `##` and `__VA_OPT__`, on which expansion relies.
fn check_operators(
    body: &[Token],
    form: &Form,
    is_assembly: bool,
) -> Result<(), (Pos, &'static str)> {
    if let Some(paste) =
        [body.first(), body.last()].into_iter().flatten().find(|it| it.kind == Kind::HashHash)
    {
        return Err((paste.pos, "'##' cannot be at either end of a macro's body"));
    }
    let &Form::Function { is_variadic, .. } = form else { return Ok(()) };
    let is_optional = |token: &Token| is_variadic && token.is_name(Symbol::VA_OPT);
    for (index, token) in body.iter().enumerate() {
        let rest = &body[index + 1..];
        let has_operand =
            rest.first().is_some_and(|next| next.kind == Kind::Parameter || is_optional(next));
        if token.kind == Kind::Hash && !has_operand && !is_assembly {
            return Err((token.pos, "'#' is not followed by a macro parameter"));
        }
        if is_optional(token) {
            let close = closing_paren(rest)
                .ok_or((token.pos, "'__VA_OPT__' needs its tokens in parentheses"))?;
            if let Some(nested) = rest[..close].iter().find(|it| is_optional(it)) {
                return Err((nested.pos, "'__VA_OPT__' cannot be nested"));
            }
            check_operators(&rest[1..close], form, is_assembly)?;
        }
    }
    Ok(())
}
