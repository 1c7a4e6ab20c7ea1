//! What the REPL's commands and its completion ask about the entries so far.

use std::fmt::Write;

use bumpalo::Bump;
use svc_ir::Sym;

use super::Session;
use crate::check::Checker;
use crate::names::{self, Symbol};
use crate::parse::{Cursor, Parser};
use crate::source::Pos;
use crate::types::Type;

impl Session {
    /// The type of an expression or a type name. Without one, the diagnostics say why.
    fn type_of(&mut self, text: &str) -> Option<Type> {
        let (tokens, arena) = (self.read("<command>", text.as_bytes()), Bump::new());
        let operand =
            Parser::new(&mut self.cx, &mut self.syntax, &arena, &tokens, Cursor::default())
                .whole_operand()?;
        Checker::new(&mut self.cx, &mut self.unit, &arena)
            .operand_type(&operand)
            .filter(|_| self.cx.reporter.error_count() == 0)
    }

    pub(super) fn spell(&self, ty: Type) -> String {
        self.unit.types.display(ty, &self.cx.names)
    }

    /// The name of a function gives its prototype.
    pub fn describe_type(&mut self, text: &str) -> Option<String> {
        let ty = self.type_of(text)?;
        let name = self.cx.names.intern(text.trim().as_bytes());
        match self.unit.globals.linked(name) {
            Some(sym) if self.unit.types.is_function(ty) => Some(self.prototype(sym)),
            _ => Some(self.spell(ty)),
        }
    }

    /// The size and alignment of a type and, for a struct or union, the place of each member and of
    /// the padding.
    pub fn describe_layout(&mut self, text: &str) -> Option<String> {
        let ty = self.type_of(text)?;
        let types = &self.unit.types;
        let Some(size) = types.size(ty) else {
            self.cx.error(Pos::NONE, format!("'{}' has no known size", self.spell(ty)));
            return None;
        };
        let mut table = format!("{}: size {size}, alignment {}", self.spell(ty), types.align(ty));
        let Some(body) = types.record(ty) else { return Some(table) };
        let mut row = |first: u64, bits: u64, what: &str| {
            let offset = if first.is_multiple_of(8) {
                (first / 8).to_string()
            } else {
                format!("{}.{}", first / 8, first % 8)
            };
            let size = if bits.is_multiple_of(8) {
                (bits / 8).to_string()
            } else {
                format!("{bits} bit{}", if bits == 1 { "" } else { "s" })
            };
            _ = write!(table, "\n{offset:>8} {size:>8}  {what}");
        };
        let mut end = 0;
        for field in body.fields.iter().filter(|field| !field.is_padding()) {
            let bits =
                field.bits.map_or(8 * types.size(field.ty).unwrap_or(0), |bits| bits.width.into());
            if field.first_bit() > end {
                row(end, field.first_bit() - end, "(padding)");
            }
            row(field.first_bit(), bits, &self.declaration(field.name, field.ty));
            end = end.max(field.first_bit() + bits);
        }
        if 8 * size > end {
            row(end, 8 * size - end, "(padding)");
        }
        Some(table.replacen('\n', "\n  offset     size\n", 1))
    }

    pub(super) fn declaration(&self, name: Option<Symbol>, ty: Type) -> String {
        self.unit.types.declaration(
            ty,
            &name.map(|name| self.cx.text(name)).unwrap_or_default(),
            &self.cx.names,
        )
    }

    /// The name that the modules know a function or variable by.
    pub fn link_name(&mut self, name: &str) -> Option<String> {
        self.roll_back();
        self.unit
            .globals
            .linked(self.cx.names.intern(name.as_bytes()))
            .map(|sym| self.shared_name(sym))
    }

    /// The name in the modules and the size of each variable that is not the C library's.
    pub fn variables(&mut self) -> Vec<(String, u64)> {
        self.roll_back();
        let globals = &self.unit.globals;
        let is_named =
            |&sym: &Sym| globals[sym].is_private || globals.linked(globals[sym].name) == Some(sym);
        let sized =
            |sym: Sym| Some((self.shared_name(sym), self.unit.types.size(globals[sym].ty)?));
        self.own_variables.iter().copied().filter(is_named).filter_map(sized).collect()
    }

    /// Every keyword, macro and declared name, in no order.
    pub fn names(&mut self) -> Vec<String> {
        self.roll_back();
        let declared = self.unit.scope.names.visible().map(|(name, _)| name);
        let all = declared.chain(self.env.macro_names()).map(|name| self.cx.text(name));
        all.chain(names::keywords().map(str::to_owned)).collect()
    }

    /// The tags that can follow `struct`, `union` or `enum`.
    pub fn tags(&mut self, keyword: &str) -> Vec<String> {
        self.roll_back();
        let tags = self.unit.scope.tags.visible();
        let fitting = tags.filter(|&(_, tag)| self.unit.types.tags[tag].kind.keyword() == keyword);
        fitting.map(|(name, _)| self.cx.text(name)).collect()
    }

    /// The members of the struct or union that an expression is, or points to. For one that means
    /// nothing yet, such as a parameter of the function being typed, those of all the user's types.
    pub fn members(&mut self, expression: &str) -> Vec<String> {
        let (ty, types) = (self.type_of(expression), &self.unit.types);
        let bodies: Vec<_> = match ty {
            Some(ty) => {
                Vec::from_iter(types.record(types.pointee(ty).unwrap_or(types.innermost(ty))))
            }
            None => {
                let own =
                    types.tags.values().filter(|tag| !tag.is_superseded && self.is_own(tag.pos));
                own.filter_map(|tag| tag.record.as_ref()).collect()
            }
        };
        bodies.iter().flat_map(|body| body.by_name.keys()).map(|&name| self.cx.text(name)).collect()
    }
}
