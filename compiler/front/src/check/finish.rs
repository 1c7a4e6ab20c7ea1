//! What waits for the end of the translation unit: pragmas about symbols, tentative definitions
//! and aliases.

use rustc_hash::FxHashMap;
use svc_ir::Sym;

use super::{Checked, Checker};
use crate::ast::Name;
use crate::diagnostics::Warning;
use crate::globals::{Definition, Global, Linkage};
use crate::limits;
use crate::names::Symbol;
use crate::preprocess::Pragma;
use crate::source::Pos;
use crate::types::Length;

impl Checker<'_, '_> {
    /// Settles what was left open until the end of the translation unit.
    pub fn finish(mut self) {
        for pragma in std::mem::take(&mut self.scope.symbol_pragmas) {
            self.apply_symbol_pragma(pragma);
        }
        let mut total = 0;
        for sym in self.globals.unsettled() {
            let size = match &self.globals[sym].definition {
                Definition::Tentative => self.complete_tentative(sym).unwrap_or(0),
                Definition::Data(data) => data.size,
                _ => 0,
            };
            if total < limits::OBJECT_BYTES && total + size >= limits::OBJECT_BYTES {
                self.cx.error(
                    self.globals[sym].pos,
                    "with this, the static data is past the limit of 2 GiB",
                );
            }
            total += size;
        }
        for sym in self.globals.unsettled() {
            _ = self.write_symbol_directives(sym);
        }
        let defined = self.check_link_names();
        self.check_aliases(&defined);
        for sym in self.globals.unsettled() {
            self.warn_of_unused_global(sym);
        }
    }

    fn apply_symbol_pragma(&mut self, pragma: Pragma) {
        match pragma {
            Pragma::Rename { name, link_name } if let Some(sym) = self.globals.linked(name) => {
                self.globals.edit(sym).link_name = Some(link_name);
            }
            Pragma::Weak { name, target } => self.make_weak(name, target),
            _ => {}
        }
    }

    /// `#pragma weak name = target` also declares the name, with the type of its target.
    fn make_weak(&mut self, name: Symbol, target: Option<Symbol>) {
        let sym = match (self.globals.linked(name), target.and_then(|it| self.globals.linked(it))) {
            (Some(sym), _) => sym,
            (None, Some(model)) => {
                let ty = self.globals[model].ty;
                self.globals.add(Global::new(name, Pos::NONE, ty, Linkage::External))
            }
            (None, None) => return,
        };
        let global = self.globals.edit(sym);
        global.attributes.is_weak = true;
        if let Some(target) = target {
            global.definition = Definition::Alias(target);
        }
    }

    /// Gives the object's size (C17 6.9.2).
    fn complete_tentative(&mut self, sym: Sym) -> Checked<u64> {
        let Global { name, pos, mut ty, .. } = self.globals[sym];
        if let Some((element, Length::Unknown)) = self.types.array(ty) {
            self.cx.warn(
                Warning::Nonstandard,
                pos,
                format!("array {} is taken to have one element", self.quote(name)),
            );
            ty = self.types.array_of(element, Length::Fixed(1));
            self.globals.edit(sym).ty = ty;
        }
        self.object_size(Name { symbol: name, pos }, ty)
    }

    /// Gives the definition of each name, of which there may be only one.
    fn check_link_names(&mut self) -> FxHashMap<Symbol, Sym> {
        let mut defined = FxHashMap::default();
        for sym in self.globals.unsettled() {
            let global = &self.globals[sym];
            let (name, pos) = (global.link_name.unwrap_or(global.name), global.pos);
            let has_own_name = global.linkage != Linkage::None || global.link_name.is_some();
            if global.attributes.is_weak && global.linkage != Linkage::External {
                self.cx
                    .error(pos, format!("{} is 'static', so it cannot be weak", self.quote(name)));
            } else if global.is_defined()
                && !global.is_inline_only()
                && has_own_name
                && let Some(earlier) = defined.insert(name, sym)
            {
                _ = self.conflict::<()>(
                    pos,
                    format!("the symbol {} is defined twice", self.quote(name)),
                    self.globals[earlier].pos,
                );
            }
        }
        defined
    }

    fn check_aliases(&mut self, defined: &FxHashMap<Symbol, Sym>) {
        for sym in self.globals.unsettled() {
            let Global { name, pos, definition: Definition::Alias(target), .. } = self.globals[sym]
            else {
                continue;
            };
            if let Some(end) = self.end_of_aliases(target, defined) {
                self.globals.mark_referenced(end);
            } else {
                let name = self.quote(name);
                let message =
                    format!("{name} is an alias of a symbol that this file does not define");
                self.cx.error(pos, message);
            }
        }
    }

    /// The definition that `name` leads to, unless its aliases break off or go round in a circle.
    fn end_of_aliases(&self, mut name: Symbol, defined: &FxHashMap<Symbol, Sym>) -> Option<Sym> {
        for _ in 0..limits::NESTING {
            let sym = *defined.get(&name)?;
            match self.globals[sym].definition {
                Definition::Alias(next) => name = next,
                _ => return Some(sym),
            }
        }
        None
    }
}
