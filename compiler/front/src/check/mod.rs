//! The checker: gives the AST its meaning, diagnoses what breaks a constraint, and builds the HIR.
//!
//! It takes one file-scope item at a time. An error abandons the expression or declarator at fault, and a name
//! whose declaration failed is remembered, so that its uses cause no further errors.

mod asm;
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
mod expr;
mod fold;
mod format;
mod function;
mod image;
mod initializer;
mod interactive;
mod jumps;
mod linkage;
mod lint;
mod literals;
mod operators;
mod queries;
mod specifiers;
mod stmt;
mod switch;
mod tags;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};
use svc_ir::{Arch, Sym};

use crate::ast::{Item, Name};
use crate::context::Context;
use crate::diagnostics::Warning;
use crate::globals::Globals;
use crate::hir::{self, Expr, ExprKind, Frame, Guard, Local, LocalData};
use crate::names::Symbol;
use crate::parse::Failed;
use crate::preprocess::Pragma;
use crate::scope::Scopes;
use crate::source::Pos;
use crate::types::{Length, Member, Record, Tag, TagKind, Type, Types};
pub use attribute::{Attributes, is_supported_attribute, standard_attribute_date};
pub use builtins::is_builtin;
pub use interactive::Answer;

type Checked<T> = Result<T, Failed>;

/// What an ordinary identifier stands for.
#[derive(Clone, Copy)]
pub enum Meaning {
    Typedef(Type),
    Global(Sym),
    Local(Local),
    /// The bits of its value, and its type.
    Enumerator(i64, Type),
    /// Its declaration had an error.
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub meaning: Meaning,
    pub pos: Pos,
}

/// All that the checker remembers from one item to the next.
pub struct Unit {
    pub types: Types,
    pub globals: Globals,
    pub scope: FileScope,
}

pub struct FileScope {
    pub names: Scopes<Binding>,
    pub tags: Scopes<Tag>,
    /// Names in code that had a syntax error, and those already reported as undeclared.
    pub excused_names: FxHashSet<Symbol>,
    va_list: Type,
    /// `#pragma weak` and `#pragma redefine_extname`, which apply at the end.
    symbol_pragmas: Vec<Pragma>,
    /// For each open `#pragma GCC visibility`, whether it hides.
    visibilities: Vec<bool>,

    /// Where the text that was typed into the REPL lies, during an entry.
    pub typed: Option<std::ops::Range<u32>>,
}

impl Unit {
    pub fn new(cx: &mut Context) -> Self {
        let mut types = Types::new(&cx.options);
        let va_list = va_list_type(cx, &mut types);
        let mut names = Scopes::new();
        let predeclared =
            [("__builtin_va_list", va_list), ("__int128_t", Type::INT128), ("__uint128_t", Type::UINT128)];
        let floats = [("_Float32", Type::FLOAT), ("_Float64", Type::DOUBLE), ("_Float32x", Type::DOUBLE)];
        let long_double: &[&str] = match cx.options.arch {
            Arch::Vm => &[],
            Arch::X86_64 => &["_Float64x", "__float80"],
            Arch::Riscv64 => &["_Float64x", "_Float128"],
        };
        let floats = floats.into_iter().chain(long_double.iter().map(|&name| (name, Type::LONG_DOUBLE)));
        for (name, ty) in predeclared.into_iter().chain(floats).chain([("bool", Type::BOOL)]) {
            names.bind(cx.names.intern(name.as_bytes()), Binding { meaning: Meaning::Typedef(ty), pos: Pos::NONE });
        }
        for (name, value, ty) in [("false", 0, Type::BOOL), ("true", 1, Type::BOOL), ("nullptr", 0, Type::NULLPTR)] {
            let meaning = Meaning::Enumerator(value, ty);
            names.bind(cx.names.intern(name.as_bytes()), Binding { meaning, pos: Pos::NONE });
        }
        // The program's own declarations hide these, so older code may still define `bool` or `true`.
        names.enter();
        let scope = FileScope {
            names,
            tags: Scopes::new(),
            excused_names: FxHashSet::default(),
            va_list,
            symbol_pragmas: Vec::new(),
            visibilities: Vec::new(),

            typed: None,
        };
        Unit { types, globals: Globals::default(), scope }
    }

    pub fn typedef_names(&self) -> impl Iterator<Item = Symbol> {
        let visible = self.scope.names.visible();
        visible.filter(|(_, binding)| matches!(binding.meaning, Meaning::Typedef(_))).map(|(name, _)| name)
    }
}

fn va_list_type(cx: &mut Context, types: &mut Types) -> Type {
    match cx.options.arch {
        Arch::Vm => types.pointer_to(Type::CHAR),
        Arch::Riscv64 => Type::VOID_POINTER,
        Arch::X86_64 => {
            let fields = [
                ("gp_offset", Type::UINT),
                ("fp_offset", Type::UINT),
                ("overflow_arg_area", Type::VOID_POINTER),
                ("reg_save_area", Type::VOID_POINTER),
            ];
            let fields = fields.map(|(name, ty)| (cx.names.intern(name.as_bytes()), ty));
            let by_name: FxHashMap<_, _> =
                fields.iter().zip(0..).map(|(field, at)| (field.0, (at, Pos::NONE))).collect();
            let member = |(name, ty)| Member {
                name: Some(name),
                pos: Pos::NONE,
                ty,
                width: None,
                align: None,
                is_packed: false,
            };
            let record = Record { members: fields.map(member).into(), is_union: false, align: None, pack: None };
            let tag = types.new_tag(TagKind::Struct, Some(cx.names.intern(b"__va_list_tag")), Pos::NONE);
            types.tags[tag].record = Some(types.lay_out(&record, by_name).into());
            let element = types.tagged(tag);
            types.array_of(element, Length::Fixed(1))
        }
    }
}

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
    /// The lengths of the variable arrays in the type being read, which whoever uses the type evaluates.
    pending_lengths: Vec<Expr<'a>>,
    /// The initializer that a variable's type was inferred from, which must not be checked again.
    inferred_value: Option<Expr<'a>>,
    /// In the REPL, what completes the static objects of this item when the entry runs.
    startup: Vec<Expr<'a>>,
    /// The structs, unions and enums whose braces are open.
    open_tags: Vec<Tag>,
    is_in_prototype: bool,
    is_in_static_initializer: bool,
    /// Whether the code being checked can never run, and so deserves no warning about its values.
    is_dead: bool,
    /// The height of the tallest chain of operators in the operand being checked.
    chain_height: u32,
}

impl<'a, 'c> Checker<'a, 'c> {
    pub fn new(cx: &'c mut Context, unit: &'c mut Unit, arena: &'a Bump) -> Self {
        Self {
            cx,
            types: &mut unit.types,
            globals: &mut unit.globals,
            scope: &mut unit.scope,
            arena,
            frame: Frame::default(),
            function: None,
            jumps: jumps::Jumps::default(),
            guard: None,
            pending_lengths: Vec::new(),
            inferred_value: None,
            startup: Vec::new(),
            open_tags: Vec::new(),
            is_in_prototype: false,
            is_in_static_initializer: false,
            is_dead: false,
            chain_height: 0,
        }
    }

    /// Checks a file-scope item, and gives the function that it defines, if any.
    pub fn file_item(mut self, item: &Item<'a>) -> Option<hir::Function<'a>> {
        match *item {
            Item::Function(definition) => return self.function_definition(definition).ok(),
            Item::Asm(tokens) => {
                let text = self.narrow_string(tokens).ok()?;
                self.globals.assembly.push(text);
            }
            _ => self.block_item(item, &mut Vec::new()),
        }
        None
    }

    fn pragma(&mut self, pragma: Pragma) {
        match pragma {
            // The parser obeys it.
            Pragma::Pack(_) => {}
            Pragma::Weak { .. } | Pragma::Rename { .. } => self.scope.symbol_pragmas.push(pragma),
            Pragma::PushVisibility { is_hidden } => self.scope.visibilities.push(is_hidden),
            Pragma::PopVisibility => _ = self.scope.visibilities.pop(),
            Pragma::Warnings(pragma) => self.cx.reporter.warnings.obey(pragma, &self.cx.names),
        }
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
        self.frame.locals.push(LocalData {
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
        Expr::new(ExprKind::Local(local), self.frame.locals[local].ty, pos)
    }

    fn load(&self, object: Expr<'a>) -> Expr<'a> {
        Expr::new(ExprKind::Load(self.alloc(object)), object.ty.unqualified(), object.pos)
    }

    /// Assigns a value that already has the target's type.
    fn store(&self, target: Expr<'a>, value: Expr<'a>) -> Expr<'a> {
        Expr::new(ExprKind::Assign(self.alloc(target), self.alloc(value)), target.ty.unqualified(), target.pos)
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
