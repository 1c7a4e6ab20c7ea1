//! What waits for the end of the translation unit: pragmas about symbols, tentative definitions
//! and aliases.

use rustc_hash::FxHashMap;
use svc_ir::Sym;

use super::{Checked, Checker};
use crate::ast::Name;
use crate::diagnostics::Warning;
use crate::globals::{Definition, Global, Linkage};
use crate::limits;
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
        self.check_link_names();
        for sym in self.globals.unsettled() {
            self.warn_of_unused_global(sym);
        }
    }

    fn apply_symbol_pragma(&mut self, pragma: Pragma) {
        match pragma {
            Pragma::Rename { name, link_name } if let Some(sym) = self.globals.linked(name) => {
                self.globals.edit(sym).link_name = Some(link_name);
            }
            Pragma::Weak { name, target } => {
                let like_target = target
                    .and_then(|target| self.globals.linked(target))
                    .map(|sym| self.globals[sym].ty);
                let new = |this: &mut Self| {
                    Some(this.globals.add(Global::new(
                        name,
                        Pos::NONE,
                        like_target?,
                        Linkage::External,
                    )))
                };
                if let Some(sym) = self.globals.linked(name).or_else(|| new(self)) {
                    let global = self.globals.edit(sym);
                    global.attributes.is_weak = true;
                    global.definition = target.map_or(global.definition.clone(), Definition::Alias);
                }
            }
            _ => {}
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

    /// Each name has one definition at most, and each alias leads to one.
    fn check_link_names(&mut self) {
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
        let target_of = |globals: &crate::globals::Globals, sym: Sym| match globals[sym].definition
        {
            Definition::Alias(target) => Some(defined.get(&target).copied()),
            _ => None,
        };
        for sym in self.globals.unsettled() {
            let Some(first) = target_of(self.globals, sym) else { continue };
            let chain = std::iter::successors(Some(first), |&next| target_of(self.globals, next?));
            match chain
                .take(limits::NESTING as usize)
                .last()
                .flatten()
                .filter(|&end| target_of(self.globals, end).is_none())
            {
                Some(end) => self.globals.mark_referenced(end),
                None => {
                    let Global { name, pos, .. } = self.globals[sym];
                    self.cx.error(
                        pos,
                        format!(
                            "{} is an alias of a symbol that this file does not define",
                            self.quote(name)
                        ),
                    );
                }
            }
        }
    }
}
