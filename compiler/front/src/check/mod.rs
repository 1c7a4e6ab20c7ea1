//! The checker: gives the AST its meaning, diagnoses what breaks a constraint, and builds the HIR.
//!
//! It takes one file-scope item at a time. An error abandons the expression or declarator at fault,
//! and a name whose declaration failed is remembered, so that its uses cause no further errors.

mod asm;
mod asm_template;
mod assign;
mod attribute;
mod builtins;
mod call;
mod composite;
mod conditional;
mod constant;
mod contents;
mod convert;
mod declaration;
mod declarator;
mod enums;
mod expr;
mod finish;
mod fold;
mod format;
mod function;
mod identities;
mod image;
mod initializer;
mod interactive;
mod jumps;
mod linkage;
mod lint;
mod literals;
mod members;
mod memory_lint;
mod nested;
mod operators;
mod pragma;
mod queries;
mod specifiers;
mod stmt;
mod switch;
mod tags;
mod type_attributes;
mod unit;
mod variable_records;
mod variables;
mod vectors;

use bumpalo::Bump;

use crate::ast::{Item, Name};
use crate::context::Context;
use crate::diagnostics::Warning;
use crate::globals::Globals;
use crate::hir::{self, Expr, ExprKind, Frame, Guard, Local, LocalData, Region};
use crate::names::Symbol;
use crate::parse::Failed;
use crate::source::Pos;
use crate::types::{Tag, Type, Types};
pub use interactive::{Answer, PromptLengths};
pub use unit::{Alias, Binding, FileScope, Meaning, Unit};

type Checked<T> = Result<T, Failed>;

pub struct Checker<'a, 'c> {
    cx: &'c mut Context,
    types: &'c mut Types,
    globals: &'c mut Globals,
    scope: &'c mut FileScope,
    arena: &'a Bump,
    frame: Frame<'a>,
    function: Option<function::Enclosing>,
    jumps: jumps::Jumps,
    /// The innermost guard around the code being checked.
    guard: Option<Guard>,
    region: Option<Region>,
    nesting: nested::Nesting<'a>,
    /// The parameters that were declared forward, and have yet to come in their list.
    announced_parameters: Vec<Local>,
    /// The lengths of the variable arrays in the type being read, which whoever uses the type
    /// evaluates.
    pending_lengths: Vec<Expr<'a>>,
    /// The initializer that a variable's type was inferred from, which must not be checked again.
    inferred_value: Option<Expr<'a>>,
    /// In the REPL, what completes the static objects of this item when the entry runs.
    startup: Vec<Expr<'a>>,
    /// The structs, unions and enums whose braces are open.
    open_tags: Vec<Tag>,
    is_in_prototype: bool,
    is_in_static_initializer: bool,
    is_in_constexpr: bool,
    /// Whether constants are folded in spite of `-fliteral`.
    must_fold: bool,
    /// Whether the expression being checked is a length or an integer constant.
    wants_constant: bool,
    /// Whether it is inside the operand of `&`.
    is_addressing: bool,
    /// Whether the code being checked can never run, and so deserves no warning about its values.
    is_dead: bool,
    /// The height of the tallest chain of operators in the operand being checked.
    chain_height: u32,
}

impl<'a, 'c> Checker<'a, 'c> {
    pub fn new(cx: &'c mut Context, unit: &'c mut Unit, arena: &'a Bump) -> Self {
        let frame = Frame { wraps: cx.options.wrapv, ..Frame::default() };
        Self {
            cx,
            types: &mut unit.types,
            globals: &mut unit.globals,
            scope: &mut unit.scope,
            arena,
            frame,
            function: None,
            jumps: jumps::Jumps::default(),
            guard: None,
            region: None,
            nesting: nested::Nesting::default(),
            announced_parameters: Vec::new(),
            pending_lengths: Vec::new(),
            inferred_value: None,
            startup: Vec::new(),
            open_tags: Vec::new(),
            is_in_prototype: false,
            is_in_static_initializer: false,
            is_in_constexpr: false,
            must_fold: false,
            wants_constant: false,
            is_addressing: false,
            is_dead: false,
            chain_height: 0,
        }
    }

    /// Checks a file-scope item, and gives the function that it defines, if any.
    pub fn file_item(mut self, item: &Item<'a>) -> Option<hir::Function<'a>> {
        match *item {
            Item::Function(definition) => {
                let function = self.function_definition(definition).ok()?;
                return Some(self.complete(function));
            }
            Item::Asm(tokens) => {
                let text = self.narrow_string(tokens).ok()?;
                self.globals.assembly.push(text);
            }
            _ => self.block_item(item, &mut Vec::new()),
        }
        None
    }

    #[cold]
    fn fail<T>(&mut self, pos: Pos, message: impl Into<String>) -> Checked<T> {
        self.cx.error(pos, message);
        Err(Failed)
    }

    /// Reports an error that involves an earlier declaration.
    #[cold]
    fn conflict<T>(&mut self, pos: Pos, message: String, earlier: Pos) -> Checked<T> {
        self.cx.error(pos, message).note(earlier, "the earlier one is here");
        Err(Failed)
    }

    /// Warns about a value, unless it is never computed.
    fn warn_if_live(&mut self, warning: Warning, pos: Pos, message: impl Into<String>) {
        if !self.is_dead {
            self.cx.warn(warning, pos, message);
        }
    }

    /// Runs `check` on code that, if `is_dead`, can never run.
    fn dead_if<T>(&mut self, is_dead: bool, check: impl FnOnce(&mut Self) -> T) -> T {
        let was_dead = self.is_dead;
        self.is_dead |= is_dead;
        let result = check(self);
        self.is_dead = was_dead;
        result
    }

    /// The type in quotes, for a message.
    fn show(&self, ty: Type) -> String {
        format!("'{}'", self.types.display(ty, &self.cx.names))
    }

    /// The name in quotes, for a message.
    fn quote(&self, name: Symbol) -> String {
        format!("'{}'", self.cx.names.text(name))
    }

    fn alloc<T>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }

    fn slice<T: Copy>(&self, nodes: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(nodes)
    }

    fn is_at_file_scope(&self) -> bool {
        self.scope.names.depth() == 1
    }

    /// Whether the expression being checked is computed before the program runs, if at all.
    fn needs_constants(&self) -> bool {
        self.is_in_static_initializer || self.function.is_none()
    }

    fn bind(&mut self, name: Name, meaning: Meaning) {
        self.cx.reporter.remember(name.pos);
        self.scope.names.bind(name.symbol, Binding { meaning, pos: name.pos });
    }

    fn in_scope<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scope.names.enter();
        self.scope.tags.enter();
        let result = check(self);
        self.scope.tags.leave();
        self.scope.names.leave();
        result
    }

    fn new_local(&mut self, name: Option<Symbol>, ty: Type, pos: Pos) -> Local {
        if let (Some(_), Some(region)) = (name, self.region) {
            self.frame.regions[region].has_variables = true;
        }
        self.frame.locals.push(LocalData {
            region: self.region,
            owner: self.nesting.owner,
            is_captured: false.into(),
            has_initializer: false,
            name,
            pos,
            ty,
            align: None,
            is_parameter: false,
            was_array: false,
            is_register: false,
            machine_register: None,
            is_address_taken: false,
            may_be_unused: false,
            mentions: 0,
            assignments: 0,
            constant: None,
        })
    }

    fn local(&self, local: Local, pos: Pos) -> Expr<'a> {
        let data = &self.frame.locals[local];
        if data.owner != self.nesting.owner {
            data.is_captured.set(true);
            self.nesting.captures.set(true);
        }
        Expr::new(ExprKind::Local(local), data.ty, pos)
    }

    fn load(&self, object: Expr<'a>) -> Expr<'a> {
        Expr::new(ExprKind::Load(self.alloc(object)), object.ty.unqualified(), object.pos)
    }

    /// Assigns a value that already has the target's type.
    fn store(&self, target: Expr<'a>, value: Expr<'a>) -> Expr<'a> {
        Expr::new(
            ExprKind::Assign(self.alloc(target), self.alloc(value)),
            target.ty.unqualified(),
            target.pos,
        )
    }

    /// Adds to `effects` the storing of `value` in a hidden variable, and gives that variable.
    fn hold(&mut self, value: Expr<'a>, effects: &mut Vec<Expr<'a>>) -> Expr<'a> {
        let local = self.new_local(None, value.ty, value.pos);
        let holder = self.local(local, value.pos);
        effects.push(self.store(holder, value));
        holder
    }

    /// An expression for `value` that may be evaluated any number of times after `effects`.
    fn shared(&mut self, value: Expr<'a>, effects: &mut Vec<Expr<'a>>) -> Expr<'a> {
        if value.is_constant() {
            return value;
        }
        // A hidden variable would keep a constant expression from being one.
        if let Some(constant) = self.as_constant(value) {
            return constant;
        }
        let holder = self.hold(value, effects);
        self.load(holder)
    }

    fn after(&self, effects: &[Expr<'a>], value: Expr<'a>) -> Expr<'a> {
        if effects.is_empty() {
            return value;
        }
        Expr::new(ExprKind::Sequence(self.slice(effects), self.alloc(value)), value.ty, value.pos)
    }

    /// The `void` expression that does nothing.
    fn nothing(&self, pos: Pos) -> Expr<'a> {
        Expr::new(ExprKind::Statements(&[]), Type::VOID, pos)
    }
}
