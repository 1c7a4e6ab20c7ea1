//! GNU C's nested functions.
//!
//! They share the [`Frame`](crate::hir::Frame) of the function at file scope. One that uses a
//! variable around it takes a hidden argument, so it can only be called by name: a pointer to it
//! would need code on the stack.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use svc_ir::Sym;

use super::declaration::Declared;
use super::{Checked, Checker, Meaning};
use crate::ast::FunctionDefinition;
use crate::globals::{Global, Linkage};
use crate::hir::Function;
use crate::source::Pos;

#[derive(Default)]
pub struct Nesting<'a> {
    /// The number of the function being checked.
    pub owner: u32,
    /// Whether that one uses a variable of another.
    pub captures: Cell<bool>,
    /// How many nested definitions have begun.
    pub begun: u32,
    functions: Vec<Function<'a>>,
    mentions: Vec<Mention>,
}

/// A use of the name of a nested function, or its definition.
struct Mention {
    user: Sym,
    used: Sym,
    pos: Pos,
    takes_address: bool,
}

impl<'a> Checker<'a, '_> {
    /// Declares a function that is `auto`, or is being defined in a block.
    pub(super) fn declare_nested(&mut self, declared: &Declared<'a, '_>) -> Checked<Sym> {
        let Declared { name, ty, attributes, .. } = *declared;
        if let Some(Meaning::Global(sym)) =
            self.scope.names.get_innermost(name.symbol).map(|it| it.meaning)
            && let earlier @ Global { linkage: Linkage::None, .. } = &self.globals[sym]
            && !earlier.is_defined()
            && self.types.are_compatible(earlier.ty, ty)
        {
            let global = self.globals.edit(sym);
            global.ty = ty;
            global.attributes.merge(&attributes);
            return Ok(sym);
        }
        self.forbid_redeclaration(name)?;
        let global = Global::new(name.symbol, name.pos, ty, Linkage::None);
        let sym = self.globals.add(Global {
            attributes,
            is_inline: declared.specifiers.is_inline,
            ..global
        });
        self.bind(name, Meaning::Global(sym));
        Ok(sym)
    }

    pub(super) fn nested_definition(&mut self, definition: &FunctionDefinition<'a>) -> Checked<()> {
        if definition.specifiers.storage.is_some_and(|storage| storage != crate::ast::Storage::Auto)
        {
            return self.fail(
                definition.specifiers.pos,
                "a nested function cannot have this storage class; is a '}' missing before it?",
            );
        }
        self.nesting.begun += 1;
        let owner = std::mem::replace(&mut self.nesting.owner, self.nesting.begun);
        let captures = self.nesting.captures.take();
        let outer =
            (self.function, std::mem::take(&mut self.jumps), self.guard.take(), self.region.take());
        let function = self.function_definition(definition);
        (self.function, self.jumps, self.guard, self.region) = outer;
        self.nesting.owner = owner;
        let is_chained = self.nesting.captures.replace(captures);
        let function = function?;
        if is_chained {
            self.frame.chained.push(function.sym);
        }
        // What this one uses may lie outside the function around it too.
        self.note_mention(function.sym, function.pos);
        self.note_call(function.sym);
        self.nesting.functions.push(function);
        Ok(())
    }

    fn is_nested(&self, sym: Sym) -> bool {
        self.globals[sym].linkage == Linkage::None && self.types.is_function(self.globals[sym].ty)
    }

    pub(super) fn note_mention(&mut self, used: Sym, pos: Pos) {
        if let Some(user) = self.function.filter(|_| self.is_nested(used)) {
            self.nesting.mentions.push(Mention {
                user: user.sym,
                used,
                pos,
                takes_address: !self.is_dead,
            });
        }
    }

    /// Says that the last mention of `callee` only served to call it.
    pub(super) fn note_call(&mut self, callee: Sym) {
        if self.is_nested(callee)
            && !self.is_dead
            && let Some(mention) =
                self.nesting.mentions.iter_mut().rfind(|it| it.used == callee && it.takes_address)
        {
            mention.takes_address = false;
        }
    }

    /// Gives a function at file scope its frame, and the functions that are nested in it.
    pub(super) fn complete(mut self, mut function: Function<'a>) -> Function<'a> {
        self.check_labels();
        self.spread_chains(function.sym);
        function.encloses = !self.nesting.functions.is_empty();
        function.frame = Rc::new(self.frame);
        function.nested = self.nesting.functions;
        for nested in &mut function.nested {
            nested.frame = function.frame.clone();
        }
        function
    }

    /// A function needs the hidden argument if it has to pass it on.
    fn spread_chains(&mut self, outermost: Sym) {
        let mut mentions = std::mem::take(&mut self.nesting.mentions);
        mentions.sort_by_key(|mention| mention.used);
        let mut pending = std::mem::take(&mut self.frame.chained);
        let mut chained: FxHashSet<Sym> = pending.iter().copied().collect();
        while let Some(used) = pending.pop() {
            let first = mentions.partition_point(|mention| mention.used < used);
            for mention in mentions[first..].iter().take_while(|mention| mention.used == used) {
                if mention.user != outermost && chained.insert(mention.user) {
                    pending.push(mention.user);
                }
            }
        }
        for Mention { used, pos, takes_address, .. } in mentions {
            let name = self.quote(self.globals[used].name);
            if !self.globals[used].is_defined() {
                self.cx.error(pos, format!("the nested function {name} is never defined"));
            } else if takes_address && chained.contains(&used) {
                let message = format!(
                    "a pointer to {name} is not supported, because it uses the variables around it"
                );
                self.cx
                    .error(pos, message)
                    .help("call it by name, or pass it what it needs".to_owned());
            }
        }
        self.frame.chained = chained.into_iter().collect();
        self.frame.chained.sort();
    }
}
