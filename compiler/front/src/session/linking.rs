//! The module of one entry: what it defines, under names that later entries can use.

use svc_ir::{Body, Data, Linkage, Sym, Symbol};

use super::{Addition, Answer, Session};
use crate::diagnostics::Warning;
use crate::globals::Linkage::{External, None as Unlinked};
use crate::lower::{ModuleBuilder, gather};
use crate::{check, limits, support};

impl Session {
    pub(super) fn addition(
        &mut self,
        mut builder: ModuleBuilder,
        steps: &[Sym],
        answer: Option<check::Answer>,
    ) -> Addition {
        let globals = &self.unit.globals;
        let is_new = |&sym: &Sym| {
            builder.has_function(sym) || (globals[sym].is_defined() && !globals.was_defined(sym))
        };
        let roots = globals.unsettled().into_iter().filter(is_new).collect();
        let mut references = Vec::new();
        let mut module = gather(roots, |sym| {
            let symbol = self.shared_symbol(sym, builder.symbol(sym, &self.cx, &self.unit));
            if symbol.linkage != Linkage::Common
                && symbol.is_defined()
                && globals[sym].linkage != Unlinked
            {
                let targets = &mut references.push_mut((sym, Vec::new())).1;
                symbol.for_each_reference(|target| {
                    if globals[target].linkage != Unlinked {
                        targets.push(target);
                    }
                });
            }
            symbol
        });
        builder.describe_types(&mut module, &self.cx, &self.unit);
        (module.target, module.assembly) =
            (Some(self.cx.options.arch), std::mem::take(&mut self.unit.globals.assembly));
        self.new_references = references;
        self.warn_of_stale_users();
        Addition {
            module: support::link(module, self.cx.options.arch, false),
            steps: steps.iter().map(|&sym| self.shared_name(sym)).collect(),
            answer: answer.map(|check::Answer { holder, ty }| Answer {
                holder: self.shared_name(holder),
                ty,
            }),
        }
    }

    pub(super) fn shared_name(&self, sym: Sym) -> String {
        let global = &self.unit.globals[sym];
        match (global.link_name, global.linkage) {
            (Some(name), _) => self.cx.text(name),
            (None, External) => self.cx.text(global.name),
            (None, _) => global.numbered_name(sym, &self.cx.names),
        }
    }

    fn shared_symbol(&self, sym: Sym, mut symbol: Symbol) -> Symbol {
        let (global, types) = (&self.unit.globals[sym], &self.unit.types);
        let is_reachable_later = global.linkage != Unlinked || global.is_literal;
        symbol.name = self.shared_name(sym);
        symbol.linkage = match &mut symbol.body {
            Body::ExternData
                if let Some(size) = types
                    .size(global.ty)
                    .filter(|&size| size < limits::OBJECT_BYTES && !global.is_defined()) =>
            {
                symbol.body =
                    Body::Data(Data { size, align: types.align(global.ty), ..Data::default() });
                Linkage::Common
            }
            Body::ExternData | Body::ExternFunc if global.attributes.is_weak => Linkage::Weak,
            Body::ExternData | Body::ExternFunc => Linkage::External,
            _ if !is_reachable_later => Linkage::Internal,
            _ if global.linkage == Unlinked || global.is_private => Linkage::External,
            body => {
                if let Body::Data(data) = body {
                    data.read_only = false;
                }
                Linkage::Weak
            }
        };
        symbol
    }

    /// Says which functions and objects still refer to something that this entry has put another in
    /// the place of.
    fn warn_of_stale_users(&mut self) {
        let globals = &self.unit.globals;
        for old in globals.displaced() {
            let Some(new) = globals
                .linked(globals[old].name)
                .map(|new| &globals[new])
                .filter(|new| !new.is_private)
            else {
                continue;
            };
            let is_current = |user: Sym| {
                globals.linked(globals[user].name) == Some(user)
                    && self.new_references.iter().all(|&(renewed, _)| renewed != user)
            };
            let users = self
                .references
                .iter()
                .filter(|&(&user, targets)| targets.contains(&old) && is_current(user));
            let mut names: Vec<String> = users
                .map(|(&user, _)| format!("'{}'", self.cx.names.text(globals[user].name)))
                .collect();
            if names.is_empty() {
                continue;
            }
            names.sort();
            let [before, now] =
                [globals[old].ty, new.ty].map(|ty| self.unit.types.display(ty, &self.cx.names));
            let change = if before == now {
                "is now a new one".to_owned()
            } else {
                format!("changes its type from '{before}' to '{now}'")
            };
            let message = format!(
                "'{}' {change}; the old one is still used by {}",
                self.cx.names.text(new.name),
                names.join(", ")
            );
            self.cx
                .warn(Warning::StaleUsers, new.pos, message)
                .help("enter those again to use the new one".to_owned());
        }
    }
}
