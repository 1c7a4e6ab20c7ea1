//! The parser: recursive descent from tokens to the AST, one file-scope item at a time.
//!
//! It knows which names are typedefs, and nothing else about meaning. After an error it drops the
//! declaration or statement at fault and goes on with the next.

mod attribute;
mod declaration;
mod declarator;
mod entry;
mod errors;
mod expr;
mod packing;
mod specifiers;
mod stmt;

use bumpalo::Bump;

use crate::ast::{Item, Name};
use crate::context::Context;
use crate::limits;
use crate::names::{Keyword, Symbol};
use crate::options::Standard;
use crate::preprocess::{Event, Pragma, Tokens};
use crate::scope::Scopes;
use crate::token::{Kind, Token};
use packing::Packing;

/// A syntax error, which has been reported.
pub struct Failed;

type Parsed<T> = Result<T, Failed>;

/// Nesting and chains draw on one budget of tree depth, in which a chain's link costs 1.
const NESTING_COST: u32 = limits::CHAIN / limits::NESTING;
/// Leaves room for the function, statement and initializer that hold nesting up to the limit.
const DEPTH_BUDGET: u32 = limits::CHAIN + 8 * NESTING_COST;

/// A list in braces that grows this long is counted to its end.
const LONG_LIST: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
enum NameKind {
    Typedef,
    Other,
}

/// What the parser remembers from one item to the next.
#[derive(Clone)]
pub struct State {
    names: Scopes<NameKind>,
    packing: Packing,
    /// The names in code that was dropped, which may have been declared there.
    pub dropped_names: Vec<Symbol>,
    /// Whether the first error was that the input ended too soon.
    pub has_run_out: bool,
    /// Whether the input ended where an `else` could have come.
    pub could_take_else: bool,
    settled_packing: Packing,
}

impl State {
    pub fn new(predeclared_types: impl Iterator<Item = Symbol>) -> Self {
        let mut names = Scopes::new();
        for name in predeclared_types {
            names.bind(name, NameKind::Typedef);
        }
        Self {
            names,
            packing: Packing::default(),
            dropped_names: Vec::new(),
            has_run_out: false,
            could_take_else: false,
            settled_packing: Packing::default(),
        }
    }

    /// Makes the present state the one that [`Self::roll_back`] returns to.
    pub fn settle(&mut self) {
        self.names.settle();
        self.settled_packing = self.packing.clone();
    }

    pub fn roll_back(&mut self) {
        self.names.leave_until(0);
        self.names.roll_back();
        self.packing = self.settled_packing.clone();
        self.has_run_out = false;
        self.could_take_else = false;
    }

    /// Makes `name` that of a variable, which the source has not declared.
    pub fn declare_variable(&mut self, name: Symbol) {
        self.names.bind(name, NameKind::Other);
    }
}

/// How far a [`Tokens`] has been read.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub token: usize,
    event: usize,
}

pub struct Parser<'a, 'p> {
    cx: &'p mut Context,
    state: &'p mut State,
    arena: &'a Bump,
    tokens: &'a [Token],
    events: &'a [(usize, Event)],
    pub cursor: Cursor,
    depth: u32,
    /// The greatest depth reached in the operand being read.
    deepest: u32,
}

impl<'a, 'p> Parser<'a, 'p> {
    pub fn new(
        cx: &'p mut Context,
        state: &'p mut State,
        arena: &'a Bump,
        input: &'a Tokens,
        cursor: Cursor,
    ) -> Self {
        Self {
            cx,
            state,
            arena,
            tokens: &input.tokens,
            events: &input.events,
            cursor,
            depth: 0,
            deepest: 0,
        }
    }

    /// The next file-scope item that has no syntax error, or `None` at the end.
    pub fn next_item(&mut self) -> Option<Item<'a>> {
        self.next_by(Self::external_declaration)
    }

    fn next_by(&mut self, parse: fn(&mut Self) -> Parsed<Item<'a>>) -> Option<Item<'a>> {
        loop {
            if let Some(pragma) = self.next_pragma() {
                return Some(Item::Pragma(pragma));
            }
            if self.at(Kind::End) || self.cx.reporter.is_stopped() {
                return None;
            }
            if !self.eat(Kind::Semicolon)
                && let Some(item) = self.recovering(parse)
            {
                return Some(item);
            }
        }
    }

    /// The next pragma for the checker among those already passed. `#pragma pack` is obeyed here.
    fn next_pragma(&mut self) -> Option<Pragma> {
        while let Some((_, event)) =
            self.events.get(self.cursor.event).filter(|(before, _)| *before <= self.cursor.token)
        {
            self.cursor.event += 1;

            match *event {
                Event::Pragma(_, Some(Pragma::Pack(pack))) => self.state.packing.obey(pack),
                Event::Pragma(_, Some(pragma)) => return Some(pragma),
                _ => {}
            }
        }
        None
    }

    /// The `#pragma pack` in force here, in the middle of an item.
    fn current_pack(&mut self) -> Option<u32> {
        let (start, saved) = (self.cursor.event, self.state.packing.clone());
        while self.next_pragma().is_some() {}
        self.cursor.event = start;
        std::mem::replace(&mut self.state.packing, saved).limit
    }

    fn peek(&self) -> Token {
        self.tokens[self.cursor.token]
    }

    fn peek_at(&self, distance: usize) -> Token {
        self.tokens[(self.cursor.token + distance).min(self.tokens.len() - 1)]
    }

    fn at(&self, kind: Kind) -> bool {
        self.peek().kind == kind
    }

    fn advance(&mut self) -> Token {
        let token = self.peek();
        self.cursor.token += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, kind: Kind) -> bool {
        self.skip_if(self.at(kind))
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.skip_if(self.keyword() == Some(keyword))
    }

    /// Adding `usize::from(is_wanted)` instead is miscompiled; see `.ci/check_mir.py`.
    fn skip_if(&mut self, is_wanted: bool) -> bool {
        if is_wanted {
            self.cursor.token += 1;
        }
        is_wanted
    }

    fn expect(&mut self, kind: Kind) -> Parsed<Token> {
        if self.at(kind) {
            Ok(self.advance())
        } else {
            self.expected(&format!("'{}'", kind.spelling()))
        }
    }

    fn keyword(&self) -> Option<Keyword> {
        self.keyword_at(0)
    }

    #[inline]
    fn keyword_at(&self, distance: usize) -> Option<Keyword> {
        let token = self.peek_at(distance);
        if token.kind != Kind::Identifier || token.text > Symbol::TYPEOF_UNQUAL {
            return None;
        }
        token
            .text
            .keyword()
            .or_else(|| self.contextual_keyword(token.text, self.peek_at(distance + 1)))
    }

    /// Older programs use the newer keywords as names, so these count only where they fit and are
    /// not declared.
    #[inline(never)]
    fn contextual_keyword(&self, name: Symbol, next: Token) -> Option<Keyword> {
        let options = &self.cx.options;
        let (before_paren, before_word) =
            (next.kind == Kind::OpenParen, next.kind == Kind::Identifier);
        let (keyword, fits) = match name {
            Symbol::INLINE => {
                (Keyword::Inline, !options.strict || options.standard > Standard::C89)
            }
            Symbol::RESTRICT => (Keyword::Restrict, options.standard > Standard::C89),
            Symbol::ASM => (Keyword::Asm, before_paren || before_word),
            Symbol::ALIGNAS => (Keyword::Alignas, before_paren),
            Symbol::ALIGNOF => (Keyword::Alignof, before_paren),
            Symbol::STATIC_ASSERT => (Keyword::StaticAssert, before_paren),
            Symbol::TYPEOF => (Keyword::Typeof, before_paren),
            Symbol::TYPEOF_UNQUAL => (Keyword::TypeofUnqual, before_paren),
            Symbol::CONSTEXPR => (Keyword::Constexpr, before_word),
            Symbol::THREAD_LOCAL => (Keyword::ThreadLocal, before_word),
            _ => return None,
        };
        (fits && self.state.names.get(name).is_none()).then_some(keyword)
    }

    /// Whether the next token can be the name of something.
    fn at_name(&self) -> bool {
        let token = self.peek();
        let is_reserved =
            matches!(token.text, Symbol::INLINE | Symbol::RESTRICT) && self.keyword().is_some();
        token.kind == Kind::Identifier && token.text.keyword().is_none() && !is_reserved
    }

    fn name(&mut self) -> Parsed<Name> {
        if self.at_name() { Ok(self.take_name()) } else { self.expected("a name") }
    }

    fn take_name(&mut self) -> Name {
        let token = self.advance();
        Name { symbol: token.text, pos: token.pos }
    }

    fn is_typedef(&self, token: Token) -> bool {
        token.kind == Kind::Identifier
            && self.state.names.get(token.text) == Some(NameKind::Typedef)
    }

    /// One or more adjacent string literals.
    fn strings(&mut self) -> Parsed<&'a [Token]> {
        let start = self.cursor.token;
        while self.eat(Kind::String) {}
        if self.cursor.token == start {
            self.expected("a string literal")
        } else {
            Ok(&self.tokens[start..self.cursor.token])
        }
    }

    fn in_scope<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.state.names.enter();
        let result = parse(self)?;
        self.state.names.leave();
        Ok(result)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.deeper(NESTING_COST, parse)
    }

    #[inline]
    fn deeper<T>(&mut self, cost: u32, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += cost;
        self.reach(self.depth, cost)?;
        let result = parse(self)?;
        self.depth -= cost;
        Ok(result)
    }

    /// Notes that the tree has become `depth` deep by a step of `cost`.
    fn reach(&mut self, depth: u32, cost: u32) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        if depth > DEPTH_BUDGET { self.too_deep(cost) } else { Ok(()) }
    }

    #[cold]
    fn too_deep(&mut self, cost: u32) -> Parsed<()> {
        let message = match cost {
            NESTING_COST => format!("this is nested more than {} deep", limits::NESTING),
            _ => format!("this chain of operators has more than {} links", limits::CHAIN),
        };
        self.cx.fatal(self.peek().pos, message);
        Err(Failed)
    }

    /// Parses `( inner )`.
    fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(Kind::OpenParen)?;
        let result = self.nested(inner)?;
        self.expect(Kind::CloseParen)?;
        Ok(result)
    }

    /// Parses `item, item, …`, at least one.
    fn separated<T: Copy>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<&'a [T]> {
        let mut items = self.list();
        loop {
            items.push(item(self)?);
            if !self.eat(Kind::Comma) {
                return Ok(items.into_bump_slice());
            }
        }
    }

    /// Parses `{ item, item, … }`, which may be empty or end in a comma.
    fn braced_list<T: Copy>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<&'a [T]> {
        self.expect(Kind::OpenBrace)?;
        let mut items = self.list();
        while !self.at(Kind::CloseBrace) {
            // The arena never frees, so growing a table of a million elements step by step would
            // triple its cost.
            if items.len() == LONG_LIST {
                items.reserve_exact(self.commas_ahead() + 1);
            }
            items.push(self.nested(&mut item)?);
            if !self.eat(Kind::Comma) && !self.at(Kind::CloseBrace) {
                return self.expected("',' or '}'");
            }
        }
        self.advance();
        Ok(items.into_bump_slice())
    }

    /// How many commas there are at this level of brackets, before the closing one.
    fn commas_ahead(&self) -> usize {
        let mut commas = 0;
        let mut depth = 0u32;
        for token in &self.tokens[self.cursor.token..] {
            match token.kind {
                Kind::OpenBrace | Kind::OpenParen => depth += 1,
                Kind::CloseBrace | Kind::CloseParen if depth == 0 => break,
                Kind::CloseBrace | Kind::CloseParen => depth -= 1,
                Kind::Comma if depth == 0 => commas += 1,
                _ => {}
            }
        }
        commas
    }

    fn list<T>(&self) -> List<'a, T> {
        List::new_in(self.arena)
    }

    fn alloc<T>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }
}

type List<'a, T> = bumpalo::collections::Vec<'a, T>;
