//! What an initializer amounts to: data for a static object, and stores for an automatic one.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use svc_ir::{Data, Sym};

use super::constant::Constant;
use super::image::{Image, Late};
use super::{Checked, Checker};
use crate::ast::{self, InitializerList, Storage, TypeName};
use crate::globals::{Definition, Global, Linkage};
use crate::hir::{Expr, ExprKind, Initializer, Local};
use crate::limits;
use crate::names::Symbol;
use crate::source::Pos;
use crate::types::{Field, Length, Qualifiers, Type};

/// The constants of an automatic object up to this size are stored one by one, so that the
/// optimizer sees them.
const LARGEST_STORED: u64 = 128;

#[derive(Default)]
pub struct Contents<'a> {
    pub is_static: bool,
    /// The type of the object.
    pub whole: Option<Type>,
    /// The ranges `[a ... b]` around what is being written, each a count and a stride.
    pub repeats: Vec<(u64, u64)>,
    stores_constants: bool,
    image: Image<'a>,
    prelude: Vec<Expr<'a>>,
    /// The member that each union, by its offset and type, was last given.
    union_members: FxHashMap<(u64, Type), u64>,
}

impl<'a> Contents<'a> {
    /// Tells whether the ranges together stay within the limit.
    pub fn add_repeat(&mut self, count: u64, stride: u64) -> bool {
        self.repeats.push((count, stride));
        self.repeats.iter().fold(1u64, |total, &(count, _)| total.saturating_mul(count))
            <= limits::RANGE_VALUES
    }

    /// Offsets are those of the ranges' last elements. This calls `write` with the way back to each
    /// element.
    pub fn repeat(&mut self, mut write: impl FnMut(&mut Image<'a>, u64)) {
        for back in ways_back(&self.repeats) {
            write(&mut self.image, back);
        }
    }

    /// Choosing another member of a union discards what the last one was given.
    pub fn choose_union_member(&mut self, union: Field, size: u64, member: u64) {
        for offset in ways_back(&self.repeats).map(|back| union.offset - back) {
            if self
                .union_members
                .insert((offset, union.ty), member)
                .is_some_and(|last| last != member)
            {
                self.image.clear(offset, size);
            }
        }
    }
}

/// How many bytes before the last element of nested ranges each of their elements is.
fn ways_back(repeats: &[(u64, u64)]) -> impl Iterator<Item = u64> {
    (0..repeats.iter().map(|&(count, _)| count).product()).map(move |mut copy: u64| {
        let mut back = 0;
        for &(count, stride) in repeats {
            back += copy % count * stride;
            copy /= count;
        }
        back
    })
}

/// The bits of a field of `size` bytes, moved `back` bytes.
fn bits_of(field: Field, size: u64, back: u64) -> std::ops::Range<u64> {
    let first = field.first_bit() - back * 8;
    first..first + field.bits.map_or(size * 8, |bits| bits.width.into())
}

impl<'a> Checker<'a, '_> {
    /// Records that `field` gets `value`, which has its type.
    pub(super) fn put(
        &mut self,
        contents: &mut Contents<'a>,
        field: Field,
        value: Expr<'a>,
    ) -> Checked<()> {
        let size = self.types.size(field.ty).unwrap_or(0);
        let bits = |back| bits_of(field, size, back);
        if !contents.is_static && (contents.stores_constants || !value.is_constant()) {
            self.put_later(contents, field, value);
            return Ok(());
        }
        let number = match (self.evaluate(&value, true), value.kind) {
            (Some(Constant::Int(number)), _) => number as u128,
            (Some(Constant::Real(number)), _) => number.bits,
            (Some(Constant::Address(sym, offset)), _)
                if field.bits.is_none() && !self.globals[sym].is_transient =>
            {
                contents
                    .repeat(|image, back| image.write_late(bits(back), Late::Address(sym, offset)));
                return Ok(());
            }
            (_, ExprKind::Compose(parts)) => {
                let offsets = (field.offset..).step_by(size as usize / parts.len());
                for (offset, &part) in offsets.zip(parts) {
                    self.put(contents, Field::at(offset, part.ty), part)?;
                }
                return Ok(());
            }
            (_, ExprKind::Reinterpret(&inner)) if field.bits.is_none() => {
                return self.put(contents, Field { ty: inner.ty, ..field }, inner);
            }
            (_, ExprKind::Load(object))
                if let Some((data, from)) =
                    self.known_contents(object).filter(|_| field.bits.is_none()) =>
            {
                contents.repeat(|image, back| {
                    image.paste(field.offset - back, data, from..from + size);
                });
                return Ok(());
            }
            _ if self.is_at_prompt() => {
                self.put_later(contents, field, value);
                return Ok(());
            }
            _ => {
                return self.fail(value.pos, "the initializer of a static object must be constant");
            }
        };
        contents.repeat(|image, back| match field.bits {
            Some(_) => image.write_bits(bits(back), number),
            None => image.write_bytes(field.offset - back, &number.to_le_bytes()[..size as usize]),
        });
        Ok(())
    }

    /// Records a store to be made at run time.
    fn put_later(&mut self, contents: &mut Contents<'a>, field: Field, mut value: Expr<'a>) {
        let size = self.types.size(field.ty).unwrap_or(0);
        if !contents.repeats.is_empty() || size == 0 {
            value = self.shared(value, &mut contents.prelude);
        }
        if size > 0 {
            let late =
                |back: u64| Late::Value(Field { offset: field.offset - back, ..field }, value);
            contents.repeat(|image, back| image.write_late(bits_of(field, size, back), late(back)));
        }
    }

    /// Gives the static object `sym` its data, and the length that its type may lack.
    pub(super) fn define_data(
        &mut self,
        sym: Sym,
        initializer: &ast::Initializer<'a>,
    ) -> Checked<()> {
        self.define_data_by(sym, |this, contents| {
            this.fill(contents, this.globals[sym].ty, initializer)
        })
    }

    fn define_data_by(
        &mut self,
        sym: Sym,
        fill: impl FnOnce(&mut Self, &mut Contents<'a>) -> Checked<Type>,
    ) -> Checked<()> {
        let mut contents = Contents { is_static: true, ..Contents::default() };
        let was_static = std::mem::replace(&mut self.is_in_static_initializer, true);
        let ty = fill(self, &mut contents);
        self.is_in_static_initializer = was_static;
        let ty = ty?;
        // A flexible array member may reach past the size of the type.
        let size = self.types.size(ty).unwrap_or(0).max(contents.image.size());
        let (pieces, stores) = contents.image.finish();
        let read_only = ty.is_read_only() && stores.is_empty();
        let data = Data { size, align: self.types.align(ty), read_only, pieces };
        let global = self.globals.edit(sym);
        global.ty = ty;
        global.definition = Definition::Data(Rc::new(data));
        global.is_literal &= stores.is_empty();
        let object = Expr::new(ExprKind::Global(sym), ty, global.pos);
        self.startup.extend(contents.prelude);
        for (field, value) in stores {
            self.startup.push(self.store(self.part(object, field), value));
        }
        Ok(())
    }

    /// A static object without a name, or data yet.
    pub(super) fn new_literal(&mut self, ty: Type, pos: Pos) -> Sym {
        self.globals.add(Global {
            is_literal: true,
            ..Global::new(Symbol::LITERAL, pos, ty, Linkage::None)
        })
    }

    fn anonymous_object(&mut self, ty: Type, data: Data, pos: Pos) -> Sym {
        let sym = self.new_literal(ty, pos);
        self.globals.edit(sym).definition = Definition::Data(Rc::new(data));
        sym
    }

    /// The expression that initializes an automatic variable.
    pub(super) fn initialize_local(
        &mut self,
        local: Local,
        initializer: &ast::Initializer<'a>,
    ) -> Checked<Expr<'a>> {
        let (ty, pos) = (self.frame.locals[local].ty, initializer.pos());
        if let ast::Initializer::Expr(expr) = initializer
            && !self.types.is_array(ty)
        {
            let value = self.initial_value(expr)?;
            let value = self.convert_for(super::convert::Purpose::Initialization, value, ty)?;
            if ty.qualifiers == Qualifiers::CONST && self.evaluate(&value, false).is_some() {
                self.frame.locals[local].constant = Some(self.alloc(value));
            }
            return Ok(self.store(self.local(local, pos), value));
        }
        let count = if let ast::Initializer::List(list) = initializer {
            list.items.len() as u64
        } else {
            u64::MAX
        };
        let size = self
            .types
            .size(ty)
            .or_else(|| Some(count.saturating_mul(self.types.size(self.types.array(ty)?.0)?)));
        let mut contents = Contents {
            stores_constants: size.is_some_and(|size| size <= LARGEST_STORED),
            ..Contents::default()
        };
        self.frame.locals[local].ty = self.fill(&mut contents, ty, initializer)?;
        Ok(self.initialization(local, contents, pos))
    }

    fn initialization(&mut self, local: Local, contents: Contents<'a>, pos: Pos) -> Expr<'a> {
        let ty = self.frame.locals[local].ty;
        let (pieces, stores) = contents.image.finish();
        let mut template = None;
        if let Some(end) = pieces.last().map(svc_ir::Piece::end) {
            let whole = self.types.size(ty).unwrap_or(end);
            let size = if whole - end <= LARGEST_STORED { whole } else { end };
            let data = Data { size, align: self.types.align(ty), read_only: true, pieces };
            template = Some((self.anonymous_object(ty, data, pos), size));
        }
        let initializer = Initializer {
            prelude: self.slice(&contents.prelude),
            template,
            stores: self.slice(&stores),
        };
        Expr::new(ExprKind::Initialize(local, self.alloc(initializer)), ty, pos)
    }

    /// C17 6.5.2.5.
    pub(super) fn compound_literal(
        &mut self,
        name: &TypeName<'a>,
        list: &'a InitializerList<'a>,
        pos: Pos,
    ) -> Checked<Expr<'a>> {
        let (ty, lengths) = self.with_lengths(|this| this.literal_type(name))?;
        let is_open_array = match self.types.array(ty) {
            Some((element, Length::Unknown)) => self.types.size(element).is_some(),
            _ => false,
        };
        if self.types.size(ty).is_none() && !is_open_array {
            return self.fail(
                pos,
                format!(
                    "a compound literal needs a complete object type of fixed size, not {}",
                    self.show(ty)
                ),
            );
        }
        let initializer = ast::Initializer::List(list);
        let has_static_storage =
            name.specifiers.storage == Some(Storage::Static) || name.specifiers.is_constexpr;
        let mut literal = if has_static_storage
            || self.is_in_static_initializer
            || (self.function.is_none() && !self.is_in_prototype)
        {
            let sym = self.new_literal(ty, pos);
            self.define_data(sym, &initializer)?;
            let is_transient =
                !has_static_storage && self.function.is_some() && !self.is_at_file_scope();
            let global = self.globals.edit(sym);
            global.is_constexpr = name.specifiers.is_constexpr;
            global.is_transient = is_transient;
            Expr::new(ExprKind::Global(sym), global.ty, pos)
        } else {
            let local = self.new_local(None, ty, pos);
            let initialization = self.initialize_local(local, &initializer)?;
            self.mark_end_of_life(local);
            Expr { pos, ..initialization }
        };
        if let ExprKind::Initialize(local, &inner) = literal.kind {
            let prelude = self.slice(&[&lengths, inner.prelude].concat());
            literal.kind =
                ExprKind::Initialize(local, self.alloc(Initializer { prelude, ..inner }));
        }
        self.object_size(ast::Name { symbol: Symbol::LITERAL, pos }, literal.ty)?;
        Ok(literal)
    }

    /// The value of the union `ty` whose member `field` is `value`.
    pub(super) fn union_literal(
        &mut self,
        ty: Type,
        field: Field,
        value: Expr<'a>,
    ) -> Checked<Expr<'a>> {
        let object = if self.is_in_static_initializer {
            let sym = self.new_literal(ty, value.pos);
            self.define_data_by(sym, |this, contents| {
                this.put(contents, field, value).map(|()| ty)
            })?;
            Expr::new(ExprKind::Global(sym), ty, value.pos)
        } else {
            let mut contents = Contents { stores_constants: true, ..Contents::default() };
            self.put(&mut contents, field, value)?;
            let local = self.new_local(None, ty, value.pos);
            self.initialization(local, contents, value.pos)
        };
        Ok(self.load(object))
    }
}
