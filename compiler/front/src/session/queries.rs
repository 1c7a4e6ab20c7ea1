//! What the REPL's commands and its completion ask about the entries so far.

use std::fmt::Write;

use bumpalo::Bump;

use super::Session;
use crate::check::{Checker, Meaning};
use crate::context::Context;
use crate::names::{self, Symbol};
use crate::parse::{Cursor, Parser};
use crate::preprocess::BUILT_IN;
use crate::source::Pos;
use crate::types::{Field, Type};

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

    pub fn describe_type(&mut self, text: &str) -> Option<String> {
        self.type_of(text).map(|ty| self.spell(ty))
    }

    /// The size and alignment of a type and, for a struct or union, the place of each member and of
    /// the padding.
    pub fn describe_layout(&mut self, text: &str) -> Option<String> {
        let (ty, types) = (self.type_of(text)?, &self.unit.types);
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

    fn declaration(&self, name: Option<Symbol>, ty: Type) -> String {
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

    /// A line for each macro, type, variable and function that does not come from the system's
    /// headers.
    pub fn definitions(&mut self) -> Vec<String> {
        self.roll_back();
        let (sources, types) = (&self.cx.sources, &self.unit.types);
        let is_own = |cx: &Context, pos| {
            cx.sources.file_of(pos).is_some_and(|file| !file.is_system && &*file.name != BUILT_IN)
        };
        let tags = self.unit.scope.tags.visible().map(|(_, tag)| &types.tags[tag]).map(|tag| {
            let members = tag
                .record
                .iter()
                .flat_map(|body| &body.fields)
                .map(|&Field { name, ty, .. }| self.declaration(name, ty) + ";");
            let enumerators = tag
                .enumerators
                .iter()
                .flat_map(|list| list.iter())
                .map(|&(name, value)| format!("{} = {value},", self.cx.text(name)));
            let parts = members.chain(enumerators).collect::<Vec<_>>().join(" ");
            let body = if parts.is_empty() {
                parts
            } else {
                format!(" {{ {} }}", parts.trim_end_matches(','))
            };
            (
                tag.pos,
                format!(
                    "{} {}{body};",
                    tag.kind.keyword(),
                    tag.name.map(|name| self.cx.text(name)).unwrap_or_default()
                ),
            )
        });
        let names =
            self.unit.scope.names.visible().filter_map(|(name, binding)| match binding.meaning {
                Meaning::Typedef(ty) => {
                    Some((binding.pos, format!("typedef {};", self.declaration(Some(name), ty))))
                }
                Meaning::Global(sym) => Some((
                    binding.pos,
                    format!("{};", self.declaration(Some(name), self.unit.globals[sym].ty)),
                )),
                _ => None,
            });
        let mut declared: Vec<(Pos, String)> =
            tags.chain(names).filter(|&(pos, _)| is_own(&self.cx, pos)).collect();
        declared.sort_by_key(|&(pos, _)| sources.use_site(pos).0);
        let macros =
            String::from_utf8_lossy(&self.env.macros_to_text(&mut self.cx, is_own)).into_owned();
        macros
            .lines()
            .map(|line| line.trim_end().to_owned())
            .chain(declared.into_iter().map(|(_, line)| line))
            .collect()
    }

    /// Every keyword, macro, tag and declared name, in no order.
    pub fn names(&mut self) -> Vec<String> {
        self.roll_back();
        let scope = &self.unit.scope;
        let declared = scope
            .names
            .visible()
            .map(|(name, _)| name)
            .chain(scope.tags.visible().map(|(name, _)| name));
        let all = declared.chain(self.env.macro_names()).map(|name| self.cx.text(name));
        all.chain(names::keywords().map(str::to_owned)).collect()
    }

    /// The members of the struct or union that an expression is, or points to.
    pub fn members(&mut self, expression: &str) -> Vec<String> {
        let (ty, types) = (self.type_of(expression), &self.unit.types);
        let body = ty.and_then(|ty| types.record(types.pointee(ty).unwrap_or(types.innermost(ty))));
        body.iter().flat_map(|body| body.by_name.keys()).map(|&name| self.cx.text(name)).collect()
    }
}
