//! What the REPL allows beyond C: statements at file scope, initializers that are computed, and
//! second definitions.

use svc_ir::Sym;

use super::function::Enclosing;
use super::{Checked, Checker};
use crate::ast::{self, Item, Name, Operand};
use crate::globals::{Definition, Global, Linkage};
use crate::hir::{self, Expr, ExprKind};
use crate::names::Symbol;
use crate::source::Pos;
use crate::types::{Length, Prototype, Tag, TagKind, Type};

/// Where the value of a question is left.
#[derive(Clone, Copy)]
pub struct Answer {
    pub holder: Sym,
    /// For an array or a function, the holder has its address.
    pub ty: Type,
}

/// The lengths of the arrays that are declared at the prompt with one that is not constant. Each is
/// computed by the running program, after which the entry is compiled again.
#[derive(Clone, Default)]
pub struct PromptLengths {
    pub known: Vec<i64>,
    /// How many such arrays the entry has had so far.
    pub count: usize,
    /// Where the first one is that is not known yet.
    pub wanted: Option<Pos>,
}

impl<'a> Checker<'a, '_> {
    /// Whether this is outside any function of an entry, where statements are about to run.
    pub(super) fn is_in_entry(&self) -> bool {
        self.function.is_some_and(|function| self.globals[function.sym].is_literal)
    }

    pub(super) fn is_at_prompt(&self) -> bool {
        self.is_in_entry() && self.is_at_file_scope()
    }

    pub(super) fn is_in_loaded_file(&self, pos: Pos) -> bool {
        self.scope
            .typed
            .as_ref()
            .is_some_and(|typed| !typed.contains(&self.cx.sources.use_site(pos).0))
    }

    /// Makes the function that the statements of an item belong to.
    fn open_entry(&mut self, pos: Pos) -> Sym {
        let ty = self.types.function(Prototype {
            result: Type::VOID,
            parameters: Some(Vec::new()),
            is_variadic: false,
        });
        let sym = self
            .globals
            .add(Global { is_literal: true, ..Global::new(Symbol::ENTRY, pos, ty, Linkage::None) });
        self.function = Some(Enclosing { sym, result: Type::VOID, is_variadic: false });
        sym
    }

    /// Checks an item of an entry. Gives the function that it defines, or else the one that carries
    /// it out.
    pub fn entry_item(mut self, item: &Item<'a>) -> Option<(hir::Function<'a>, Option<Answer>)> {
        if let Item::Function(_) | Item::Asm(_) = item {
            return Some((self.file_item(item)?, None));
        }
        let pos = item.pos();
        let mut body = Vec::new();
        let mut answer = None;
        let sym = self.open_entry(pos);
        match item {
            Item::Question(expr) => answer = self.in_scope(|this| this.question(expr)).ok()?,
            Item::Statement(statement) => self.substatement(statement, &mut body),
            _ => self.block_item(item, &mut body),
        }
        self.evaluate_all(&self.startup, &mut body);
        self.check_jumps();
        if body.is_empty() && self.nesting.begun == 0 {
            return None;
        }
        self.globals.edit(sym).definition = Definition::Function;
        let function = hir::Function {
            sym,
            pos,
            parameters: Vec::new(),
            result: Type::VOID,
            is_variadic: false,
            body: self.slice(&body),
            end: pos,
            ..hir::Function::default()
        };
        Some((self.complete(function), answer))
    }

    fn question(&mut self, expr: &ast::Expr<'a>) -> Checked<Option<Answer>> {
        let object = self.expr(expr)?;
        let mut value = self.value_of(object)?;
        let is_decayed = self.types.is_array(object.ty) || self.types.is_function(object.ty);
        let is_in_frame = !matches!(object.root().kind, ExprKind::Global(_) | ExprKind::Deref(_));
        let ty = match self.types.size(object.ty) {
            _ if value.ty.is_void() => {
                self.startup.push(value);
                return Ok(None);
            }
            Some(_) if is_decayed && is_in_frame => {
                let copy = self.answer_holder(object.ty, expr.pos);
                self.startup.push(self.store(copy, self.load(object)));
                value = self.value_of(copy)?;
                object.ty
            }
            None if self.types.is_array(object.ty) => value.ty,
            _ if is_decayed => object.ty,
            _ if object.is_bit_field()
                && self.types.tag(value.ty).is_none()
                && !value.ty.is(Type::BOOL) =>
            {
                value = self.promote(value);
                value.ty
            }
            _ => value.ty,
        };
        let holder = self.answer_holder(value.ty, expr.pos);
        self.startup.push(self.store(holder, value));
        let ExprKind::Global(holder) = holder.kind else { unreachable!("the holder is static") };
        Ok(Some(Answer { holder, ty }))
    }

    fn answer_holder(&mut self, ty: Type, pos: Pos) -> Expr<'a> {
        let sym = self.new_literal(ty.unqualified(), pos);
        self.globals.edit(sym).definition = Definition::Tentative;
        Expr::new(ExprKind::Global(sym), ty.unqualified(), pos)
    }

    /// The type that a type name or an expression has.
    pub fn operand_type(mut self, operand: &Operand<'a>) -> Option<Type> {
        self.open_entry(Pos::NONE);
        self.in_scope(|this| match operand {
            Operand::Type(name) => this.type_name(name).ok(),
            Operand::Expr(expr) => this.expr(expr).ok().map(|expr| expr.ty),
        })
    }

    /// Declares `new`, whose name an earlier entry gave to `old`. It is the same global if the
    /// types allow.
    pub(super) fn declare_again(&mut self, old: Sym, new: Global, defines: bool) -> Sym {
        let earlier = &self.globals[old];
        let has_parameters = |ty| {
            self.types
                .prototype(ty)
                .and_then(|it| it.parameters.as_ref().map(|list| !list.is_empty()))
        };
        let says_less = matches!(self.types.array(new.ty), Some((_, Length::Unknown)))
            || (has_parameters(earlier.ty) == Some(true) && has_parameters(new.ty).is_none());
        // The library goes on using its own functions and objects.
        let hides_library = defines && self.cx.sources.is_system(earlier.pos);
        let is_same = !hides_library
            && self.types.are_compatible(earlier.ty, new.ty)
            && self.agrees_with_old_definition(earlier, new.ty)
            && !(defines && earlier.is_defined() && (says_less || earlier.is_private))
            && !new.is_private;
        if is_same {
            self.globals.edit(old).ty = self.types.composite(earlier.ty, new.ty);
            return old;
        }
        // Earlier code goes on using the old one under the plain name.
        let is_taken = hides_library || earlier.is_defined() || (earlier.is_referenced && defines);
        let version = format!("{}.{}", self.cx.names.text(new.name), self.globals.syms().len());
        let link_name = is_taken.then(|| self.cx.names.intern(version.as_bytes()));
        self.globals.add(Global { link_name, ..new })
    }

    /// Gives a variable that is already in memory a new value. The initializer may read the old
    /// one.
    pub(super) fn initialize_again(
        &mut self,
        sym: Sym,
        initializer: &ast::Initializer<'a>,
    ) -> Checked<()> {
        let (ty, pos) = (self.globals[sym].ty, initializer.pos());
        let fresh = self.new_literal(ty, pos);
        self.define_data(fresh, initializer)?;
        self.globals.edit(sym).definition = self.globals[fresh].definition.clone();
        let [target, source] = [sym, fresh].map(|sym| Expr::new(ExprKind::Global(sym), ty, pos));
        self.startup.push(self.store(target, self.load(source)));
        Ok(())
    }

    /// A file that is loaded again starts afresh, so a variable without an initializer is zero again.
    pub(super) fn clear_if_reloaded(&mut self, sym: Sym, pos: Pos) {
        let Global { ty, pos: earlier, .. } = self.globals[sym];
        let is_reloaded = self.is_in_loaded_file(pos)
            && self.is_from_earlier_entry(earlier)
            && self.cx.sources.are_in_namesakes(earlier, pos);
        if is_reloaded {
            let zeros = self.answer_holder(ty, pos);
            let variable = Expr::new(ExprKind::Global(sym), ty, pos);
            self.startup.push(self.store(variable, self.load(zeros)));
        }
    }

    fn is_from_earlier_entry(&self, pos: Pos) -> bool {
        let start = self.scope.typed.as_ref().map_or(0, |typed| typed.start);
        pos != Pos::NONE && self.cx.sources.use_site(pos).0 < start
    }

    /// The length of the array at `pos`, if that is declared at the prompt. Until the length is
    /// known it is 1, so that the rest of the entry can be checked.
    pub(super) fn length_at_prompt(&mut self, pos: Pos) -> Option<i128> {
        if !self.is_at_prompt() || self.is_in_prototype || self.is_in_loaded_file(pos) {
            return None;
        }
        let lengths = &mut self.scope.lengths;
        let known = lengths.known.get(lengths.count).copied();
        lengths.count += 1;
        if known.is_none() {
            lengths.wanted.get_or_insert(pos);
        }
        Some(known.unwrap_or(1).into())
    }

    /// The type of an enum, or of a struct or union without a tag, that has just been defined. Each
    /// loaded file reads its headers anew, and must find the same types in them as the others did.
    pub(super) fn as_defined_before(&mut self, new: Tag) -> Type {
        let Some(old) = self.earlier_definition(new) else { return self.types.tagged(new) };
        // Moving it here also keeps a second definition with the same members from claiming it.
        let pos = std::mem::take(&mut self.types.tags[new].pos);
        self.types.begin_definition(old, pos);
        if let Some(name) = self.types.tags[old].name {
            self.scope.tags.bind(name, old);
        }
        self.types.tagged(old)
    }

    fn earlier_definition(&self, new: Tag) -> Option<Tag> {
        let (tags, sources) = (&self.types.tags, &self.cx.sources);
        let fresh = &tags[new];
        let is_shared = self.scope.typed.is_some()
            && self.is_at_file_scope()
            && !self.types.is_settled(new)
            && !sources.is_system(fresh.pos);
        if !is_shared {
            return None;
        }
        tags.indices().take_while(|&old| self.types.is_settled(old)).find(|&old| {
            let data = &tags[old];
            (data.kind, data.name) == (fresh.kind, fresh.name)
                && (&data.enumerators, data.underlying) == (&fresh.enumerators, fresh.underlying)
                && (fresh.kind == TagKind::Enum || self.types.have_same_members(old, new))
                && self.is_from_earlier_entry(data.pos)
                && (fresh.name.is_some() || sources.are_in_namesakes(data.pos, fresh.pos))
        })
    }

    /// The complete struct or union that an earlier entry gave this tag.
    pub(super) fn settled_record(&self, kind: TagKind, name: Option<Name>) -> Option<Tag> {
        let tag = self
            .scope
            .tags
            .get(name?.symbol)
            .filter(|&tag| self.types.is_settled(tag) && self.is_at_file_scope())?;
        (self.types.tags[tag].kind == kind && self.types.tags[tag].record.is_some()).then_some(tag)
    }
}
