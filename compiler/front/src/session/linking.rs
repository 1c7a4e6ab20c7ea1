//! The module of one entry: what it defines, under names that later entries can use.

use svc_ir::{Body, Data, Linkage, Sym, Symbol};

use super::{Addition, Answer, Session};
use crate::globals::Global;
use crate::globals::Linkage::{External, None as Unlinked};
use crate::lower::{ModuleBuilder, gather};
use crate::{check, limits, support};

/// The bytes that are kept for an object of unknown size, such as `extern int a[];`.
pub(super) const UNSIZED_ROOM: u64 = 1 << 20;
const UNSIZED_ALIGNMENT: u32 = 64;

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
                let mut targets = Vec::new();
                symbol.for_each_reference(|target| {
                    if globals[target].linkage != Unlinked {
                        targets.push(target);
                    }
                });
                references.push((sym, targets));
            }
            symbol
        });
        builder.describe_types(&mut module, &self.cx, &self.unit);
        module.target = Some(self.cx.options.arch);
        module.assembly = std::mem::take(&mut self.unit.globals.assembly);
        self.new_references = references;
        self.warn_of_stale_users();
        self.warn_of_stale_types();
        self.warn_of_outgrown_room();
        Addition {
            could_go_on: self.syntax.could_take_else,
            declares: self.new_items.iter().any(|item| !item.is_only_code()),
            module: support::link(module, self.cx.options.arch, false),
            steps: steps.iter().map(|&sym| self.shared_name(sym)).collect(),
            answer: answer.map(|check::Answer { holder, ty }| Answer {
                holder: self.shared_name(holder),
                sym: holder,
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

    /// The size and alignment of the memory that an object gets if it is used before it is defined.
    fn room_for(&self, global: &Global) -> Option<(u64, u32)> {
        let types = &self.unit.types;
        match types.size(global.ty) {
            _ if global.is_defined() => None,
            Some(size) => (size < limits::OBJECT_BYTES).then(|| (size, types.align(global.ty))),
            None if global.attributes.is_weak => None,
            None => Some((UNSIZED_ROOM, UNSIZED_ALIGNMENT)),
        }
    }

    fn shared_symbol(&self, sym: Sym, mut symbol: Symbol) -> Symbol {
        let global = &self.unit.globals[sym];
        let is_reachable_later = global.linkage != Unlinked || global.is_literal;
        symbol.name = self.shared_name(sym);
        symbol.linkage = match &mut symbol.body {
            Body::ExternData if let Some((size, align)) = self.room_for(global) => {
                symbol.body = Body::Data(Data { size, align, ..Data::default() });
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
}
