//! Macro definitions: their table, and the `#define` and `#undef` directives (C17 6.10.3).

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Preprocessor;
use super::builtin_macros::BuiltinMacro;
use crate::diagnostics::Warning;
use crate::names::{Symbol, SymbolMap};
use crate::source::Pos;
use crate::token::{Kind, Token};

pub struct Macro {
    pub pos: Pos,
    pub form: Form,
    pub body: Vec<Token>,
    /// Whether the body has no operator or parameter, so that expanding it is copying it.
    pub is_plain: bool,
    pub is_active: Cell<bool>,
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
    pub fn new(pos: Pos, form: Form, body: Vec<Token>) -> Self {
        let is_special =
            |token: &Token| matches!(token.kind, Kind::HashHash | Kind::Parameter) || token.is_name(Symbol::VA_OPT);
        Self { pos, form, is_plain: !body.iter().any(is_special), body, is_active: Cell::new(false) }
    }

    fn is_same_as(&self, other: &Macro) -> bool {
        let key = |token: &Token| (token.kind, token.text, token.has(Token::SPACE));
        self.form == other.form && self.body.iter().map(key).eq(other.body.iter().map(key))
    }
}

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
    tokens.first().filter(|first| first.kind == Kind::OpenParen)?;
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += i32::from(token.kind == Kind::OpenParen) - i32::from(token.kind == Kind::CloseParen);
        depth == 0
    })
}

impl Preprocessor<'_> {
    pub(super) fn macro_name(&mut self) -> Option<Token> {
        self.expect_raw(Kind::Identifier, "a macro name")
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
        self.expect_end_of_line("#undef");
        Some(())
    }

    pub(super) fn define(&mut self) -> Option<()> {
        let name = self.definable_name()?;
        let mut token = self.next_raw();
        let mut indices = FxHashMap::default();
        let mut form = Form::Object;
        if token.kind == Kind::OpenParen && !token.has(Token::SPACE) {
            form = self.parameters(&mut indices)?;
            token = self.next_raw();
        }
        token.flags &= !Token::SPACE;
        let mut body = Vec::new();
        while token.kind != Kind::End {
            if let (Kind::Identifier, Some(&index)) = (token.kind, indices.get(&token.text)) {
                (token.kind, token.text) = (Kind::Parameter, Symbol(index));
            }
            body.push(token);
            token = self.file.lexer.next(self.cx);
        }
        if let Err((pos, message)) = check_operators(&body, &form, self.cx.options.assembly) {
            self.cx.error(pos, message);
            return None;
        }
        let definition = Macro::new(name.pos, form, body);
        if let Some(earlier) = self.env.macros.get(name.text).filter(|earlier| !earlier.is_same_as(&definition)) {
            let message = format!("macro '{}' redefined", self.cx.text(name.text));
            self.cx.warn(Warning::MacroRedefined, name.pos, message).note(earlier.pos, "previously defined here");
        }
        self.env.macros.set(name.text, Some(Rc::new(definition)));
        Some(())
    }

    /// Reads a parameter list, after its `(`.
    fn parameters(&mut self, indices: &mut FxHashMap<Symbol, u32>) -> Option<Form> {
        let mut parameters = Vec::new();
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
            if indices.insert(name, parameters.len() as u32).is_some() {
                self.cx.error(token.pos, format!("duplicate macro parameter '{}'", self.cx.text(name)));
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
fn check_operators(body: &[Token], form: &Form, is_assembly: bool) -> Result<(), (Pos, &'static str)> {
    if let Some(paste) = [body.first(), body.last()].into_iter().flatten().find(|it| it.kind == Kind::HashHash) {
        return Err((paste.pos, "'##' cannot be at either end of a macro's body"));
    }
    let &Form::Function { is_variadic, .. } = form else { return Ok(()) };
    let is_optional = |token: &Token| is_variadic && token.is_name(Symbol::VA_OPT);
    for (index, token) in body.iter().enumerate() {
        let rest = &body[index + 1..];
        let has_operand = rest.first().is_some_and(|next| next.kind == Kind::Parameter || is_optional(next));
        if token.kind == Kind::Hash && !has_operand && !is_assembly {
            return Err((token.pos, "'#' is not followed by a macro parameter"));
        }
        if is_optional(token) {
            let close = closing_paren(rest).ok_or((token.pos, "'__VA_OPT__' needs its tokens in parentheses"))?;
            if let Some(nested) = rest[..close].iter().find(|it| is_optional(it)) {
                return Err((nested.pos, "'__VA_OPT__' cannot be nested"));
            }
            check_operators(&rest[1..close], form, is_assembly)?;
        }
    }
    Ok(())
}
