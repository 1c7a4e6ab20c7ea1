//! Initializers (C17 6.7.9): walks an object's parts as braces and designators direct, and says
//! what goes where.

use super::constant::Constant;
use super::contents::Contents;
use super::convert::Purpose;
use super::literals::unit_type;
use super::{Checked, Checker};
use crate::ast::{self, Designator, Initializer, InitializerItem, InitializerList};
use crate::diagnostics::Warning;
use crate::hir::Expr;
use crate::limits;
use crate::literal::{self, Encoding};
use crate::names::Symbol;
use crate::source::Pos;
use crate::token::Token;
use crate::types::{Field, Kind, Length, Type};

/// An aggregate that is being filled, and the index of its next part.
#[derive(Clone, Copy)]
struct Level {
    whole: Field,
    next: u64,
}

impl<'a> Checker<'a, '_> {
    /// Fills an object, and gives its type, with the length of an array that had none.
    pub(super) fn fill(
        &mut self,
        contents: &mut Contents<'a>,
        ty: Type,
        initializer: &Initializer<'a>,
    ) -> Checked<Type> {
        contents.whole = Some(ty);
        let count = self.initialize(contents, Field::at(0, ty), initializer)?;
        Ok(match self.types.array(ty) {
            Some((element, Length::Unknown)) => self.types.array_of(element, Length::Fixed(count)),
            _ => ty,
        })
    }

    /// Gives the number of elements that an array needs.
    fn initialize(
        &mut self,
        contents: &mut Contents<'a>,
        field: Field,
        initializer: &Initializer<'a>,
    ) -> Checked<u64> {
        let expr = match initializer {
            Initializer::List(list) => return self.braced(contents, field, list),
            Initializer::Expr(expr) if self.types.is_array(field.ty) => &self.selected(expr)?,
            Initializer::Expr(expr) => expr,
        };
        match (self.types.array(field.ty), expr.without_parentheses().kind) {
            (None, _) => {
                let value = self.initial_value(expr)?;
                self.initialize_with(contents, field, value).map(|()| 0)
            }
            (Some(_), _) if let Some(tokens) = self.string_for(field.ty, expr) => {
                self.string_initializer(contents, field, tokens)
            }
            (Some((element, _)), ast::ExprKind::CompoundLiteral(name, list))
                if let Some((given, length)) =
                    self.literal_type(name).ok().and_then(|ty| self.types.array(ty)) =>
            {
                if !self.types.are_compatible(element.unqualified(), given.unqualified()) {
                    let message = format!(
                        "an array of {} cannot initialize one of {}",
                        self.show(given),
                        self.show(element)
                    );
                    return self.fail(expr.pos, message);
                }
                let count = self.braced(contents, field, list)?;
                Ok(if let Length::Fixed(length) = length { count.max(length) } else { count })
            }
            (Some(_), _) => self.fail(
                expr.pos,
                format!("{} needs a list in braces as its initializer", self.show(field.ty)),
            ),
        }
    }

    /// The value of an initializer. One that a type was inferred from has been checked already.
    pub(super) fn initial_value(&mut self, expr: &ast::Expr<'a>) -> Checked<Expr<'a>> {
        match self.inferred_value.take() {
            Some(value) => Ok(value),
            None => self.value(expr),
        }
    }

    fn initialize_with(
        &mut self,
        contents: &mut Contents<'a>,
        field: Field,
        value: Expr<'a>,
    ) -> Checked<()> {
        let converted = self.convert_for(Purpose::Initialization, value, field.ty)?;
        if self.is_in_constexpr {
            self.require_unchanged(&value, &converted)?;
        }
        self.put(contents, field, converted)
    }

    /// The initializer of a `constexpr` object keeps its exact value, and is no address (C23
    /// 6.7.2).
    fn require_unchanged(&mut self, value: &Expr<'a>, converted: &Expr<'a>) -> Checked<()> {
        let is_negative =
            |number: i128, ty| number < 0 && self.types.integer(ty).is_some_and(|it| it.is_signed);
        let is_exact = match (self.evaluate(value, true), self.evaluate(converted, true)) {
            (_, Some(after))
                if self.types.is_pointer(converted.ty) && after != Constant::Int(0) =>
            {
                return self.fail(value.pos, "a 'constexpr' pointer can only be null");
            }
            (Some(Constant::Int(before)), Some(Constant::Int(after))) => {
                before == after && is_negative(before, value.ty) == is_negative(after, converted.ty)
            }
            (Some(Constant::Int(before)), Some(Constant::Real(after))) => {
                after.to_integer(128, is_negative(before, value.ty)) == before
            }
            (Some(Constant::Real(before)), Some(Constant::Real(after))) => {
                before.is_nan() || after.convert(before.format) == before
            }
            (Some(Constant::Real(_)), Some(Constant::Int(_))) => false,
            _ => true,
        };
        if is_exact {
            return Ok(());
        }
        self.fail(
            value.pos,
            format!(
                "a 'constexpr' object of type {} cannot hold exactly this value",
                self.show(converted.ty)
            ),
        )
    }

    pub(super) fn has_parts(&self, ty: Type) -> bool {
        matches!(self.types.kind(ty), Kind::Array(..) | Kind::Record(_) | Kind::Vector(..))
    }

    /// The tokens of `expr`, if it is a string literal and `ty` an array of integers.
    fn string_for(&self, ty: Type, expr: &ast::Expr<'a>) -> Option<&'a [Token]> {
        let ast::ExprKind::String(tokens) = expr.without_parentheses().kind else { return None };
        self.types.array(ty).filter(|&(element, _)| self.types.is_integer(element)).map(|_| tokens)
    }

    fn string_initializer(
        &mut self,
        contents: &mut Contents<'a>,
        field: Field,
        tokens: &[Token],
    ) -> Checked<u64> {
        let (encoding, mut bytes) = literal::string(tokens, self.cx);
        let pos = tokens[0].pos;
        let (element, unit) = (self.types.innermost(field.ty), encoding.unit_size() as u64);
        let is_narrow = matches!(encoding, Encoding::Plain | Encoding::Utf8);
        let suits = if is_narrow {
            element.is_character()
        } else {
            self.types.are_alike(element, unit_type(encoding, self.types.arch))
        };
        if !suits {
            return self.fail(
                pos,
                format!(
                    "{} cannot be initialized with this kind of string literal",
                    self.show(field.ty)
                ),
            );
        }
        let size = self.types.size(field.ty).unwrap_or(bytes.len() as u64 + unit);
        if bytes.len() as u64 > size {
            self.cx.warn(
                Warning::ExcessInitializers,
                pos,
                format!("this string is too long for {}", self.show(field.ty)),
            );
            bytes.truncate(size as usize);
        }
        contents.repeat(|image, back| {
            image.clear(field.offset - back, size);
            image.write_bytes(field.offset - back, &bytes);
        });
        Ok(size / unit)
    }

    fn braced(
        &mut self,
        contents: &mut Contents<'a>,
        field: Field,
        list: &InitializerList<'a>,
    ) -> Checked<u64> {
        let head = list.items.first().map(|item| self.selected_item(item)).transpose()?;
        let first =
            head.as_ref().filter(|item| item.designators.is_empty()).map(|item| &item.value);
        let is_string = matches!(first, Some(Initializer::Expr(expr)) if self.string_for(field.ty, expr).is_some());
        if !self.has_parts(field.ty) || is_string {
            let count = match (first, list.items) {
                (Some(first), _) => self.initialize(contents, field, first)?,
                (None, []) => self
                    .initialize_with(contents, field, Expr::int(0, Type::INT, list.pos))
                    .map(|()| 0)?,
                (None, _) => {
                    return self.fail(
                        list.pos,
                        format!("{} has no parts to designate", self.show(field.ty)),
                    );
                }
            };
            match list.items.get(1) {
                Some(item) if is_string => {
                    return self.fail(
                        item.value.pos(),
                        "nothing can follow the string that initializes an array",
                    );
                }
                Some(item) => self.excess(item, field.ty),
                None => {}
            }
            return Ok(count);
        }
        let size = self.types.size(field.ty).unwrap_or(0);
        contents.repeat(|image, back| image.clear(field.offset - back, size));
        let mut levels = vec![Level { whole: field, next: 0 }];
        let mut count = 0;
        let mut outcome = Ok(());
        for (index, item) in list.items.iter().enumerate() {
            let item = match head {
                Some(head) if index == 0 => head,
                _ => self.selected_item(item)?,
            };
            let repeats = contents.repeats.len();
            let placed = match item.value {
                Initializer::Expr(ast::Expr { kind: ast::ExprKind::Embedded(bytes), pos }) => {
                    self.embedded(contents, &mut levels, bytes, pos)
                }
                _ => self.item(contents, &mut levels, &item),
            };
            outcome = placed.and(outcome);
            contents.repeats.truncate(repeats);
            count = count.max(levels[0].next.saturating_add((levels.len() > 1).into()));
            if self.cx.reporter.is_stopped() {
                break;
            }
        }
        outcome.map(|()| count)
    }

    /// A selection is made first, because a string that it chooses may initialize an array.
    fn selected_item(&mut self, item: &InitializerItem<'a>) -> Checked<InitializerItem<'a>> {
        let Initializer::Expr(expr) = &item.value else { return Ok(*item) };
        Ok(InitializerItem { value: Initializer::Expr(self.selected(expr)?), ..*item })
    }

    fn excess(&mut self, item: &InitializerItem<'a>, ty: Type) {
        self.cx.warn(
            Warning::ExcessInitializers,
            item.value.pos(),
            format!("too many initializers for {}", self.show(ty)),
        );
    }

    /// Places the bytes of a long `#embed`, all at once where they go into an array of characters.
    fn embedded(
        &mut self,
        contents: &mut Contents<'a>,
        levels: &mut Vec<Level>,
        bytes: Symbol,
        pos: Pos,
    ) -> Checked<()> {
        let bytes = self.cx.names.bytes(bytes).to_vec();
        let mut rest = &bytes[..];
        while let [first, ..] = rest {
            let whole = levels[levels.len() - 1].whole.ty;
            match (self.elements(whole), self.enter_part(contents, levels, pos)?, levels.last_mut())
            {
                (Some((element, length)), Some(part), Some(level)) if element.is_character() => {
                    let room = length.map_or(u64::MAX, |length| length - level.next);
                    let run;
                    (run, rest) = rest.split_at(room.min(rest.len() as u64) as usize);
                    contents.repeat(|image, back| image.write_bytes(part.offset - back, run));
                    level.next += run.len() as u64;
                }
                _ => {
                    let kind =
                        ast::ExprKind::Number(self.cx.names.intern(first.to_string().as_bytes()));
                    let value = Initializer::Expr(ast::Expr { pos, kind });
                    self.item(contents, levels, &InitializerItem { designators: &[], value })?;
                    // The item after these says that the rest are too many.
                    let is_full = levels.len() == 1 && self.next_part(levels).is_none();
                    rest = if is_full { &[] } else { &rest[1..] };
                }
            }
        }
        Ok(())
    }

    /// Places one item of a list, and leaves `levels` just after it.
    fn item(
        &mut self,
        contents: &mut Contents<'a>,
        levels: &mut Vec<Level>,
        item: &InitializerItem<'a>,
    ) -> Checked<()> {
        let pos = item.value.pos();
        if item.designators.is_empty() {
            while levels.len() > 1 && self.next_part(levels).is_none() {
                levels.pop();
                self.advance(levels);
            }
        } else {
            levels.truncate(1);
            self.designate(contents, levels, item.designators)?;
        }
        let mut value = None;
        let outcome = loop {
            let Some(part) = self.enter_part(contents, levels, pos)? else {
                self.excess(item, levels[levels.len() - 1].whole.ty);
                return Ok(());
            };
            if matches!(self.types.array(part.ty), Some((_, Length::Unknown)))
                && contents.whole.is_some_and(|whole| !whole.is(levels[levels.len() - 1].whole.ty))
                && !matches!(item.value, Initializer::List(InitializerList { items: [], .. }))
            {
                break self.fail(
                    pos,
                    "a flexible array member inside another object cannot be initialized",
                );
            }
            let Initializer::Expr(expr) = &item.value else {
                break self.initialize(contents, part, &item.value).map(drop);
            };
            if let Some(tokens) = self.string_for(part.ty, expr) {
                break self.string_initializer(contents, part, tokens).map(drop);
            }
            let is_string = matches!(expr.without_parentheses().kind, ast::ExprKind::String(_));
            if !self.has_parts(part.ty) || !(self.types.is_array(part.ty) || is_string) {
                let checked = match value.map_or_else(|| self.value(expr), Ok) {
                    Ok(checked) => *value.insert(checked),
                    Err(failed) => break Err(failed),
                };
                if !self.has_parts(part.ty)
                    || checked.ty.is(part.ty)
                    || self.vectors_match(checked.ty, part.ty)
                {
                    break self.initialize_with(contents, part, checked);
                }
            }
            // The braces around this part were left out.
            levels.push(Level { whole: part, next: 0 });
        };
        self.advance(levels);
        outcome
    }

    /// The next part of the innermost level, past any unnamed bit-fields.
    fn next_part(&self, levels: &mut [Level]) -> Option<Field> {
        let Level { whole, next } = levels.last_mut()?;
        if let Some(body) = self.types.record(whole.ty) {
            *next +=
                body.fields.get(*next as usize..)?.iter().position(|field| !field.is_padding())?
                    as u64;
            let field = body.fields[*next as usize];
            return Some(Field { offset: whole.offset + field.offset, ..field });
        }
        let (element, length) = self.elements(whole.ty)?;
        let offset = whole.offset.saturating_add(next.saturating_mul(self.types.size(element)?));
        length.is_none_or(|length| *next < length).then(|| Field::at(offset, element))
    }

    /// The type and, if it is known, the number of the elements of an array or a vector.
    fn elements(&self, ty: Type) -> Option<(Type, Option<u64>)> {
        match self.types.kind(ty) {
            Kind::Array(element, Length::Fixed(count)) => Some((element, Some(count))),
            Kind::Array(element, _) => Some((element, None)),
            Kind::Vector(lane, count) => Some((lane, Some(count.into()))),
            _ => None,
        }
    }

    /// Like [`Self::next_part`], for a part that is about to be written.
    fn enter_part(
        &mut self,
        contents: &mut Contents<'a>,
        levels: &mut [Level],
        pos: Pos,
    ) -> Checked<Option<Field>> {
        let (Some(part), Some(&Level { whole, next })) = (self.next_part(levels), levels.last())
        else {
            return Ok(None);
        };
        if part.offset >= limits::OBJECT_BYTES {
            return self.fail(pos, "this object is too large: it reaches past the limit of 2 GiB");
        }
        if let Some((_, Length::Unknown)) = self.types.array(part.ty)
            && !contents.is_static
        {
            return self
                .fail(pos, "only a static object's flexible array member can be initialized");
        }
        if let Some(body) = self.types.record(whole.ty).filter(|body| body.is_union) {
            contents.choose_union_member(whole, body.size, next);
        }
        Ok(Some(part))
    }

    fn advance(&self, levels: &mut [Level]) {
        if let Some(level) = levels.last_mut() {
            let union = self.types.record(level.whole.ty).filter(|body| body.is_union);
            level.next = union.map_or(level.next + 1, |body| body.fields.len() as u64);
        }
    }

    fn designate(
        &mut self,
        contents: &mut Contents<'a>,
        levels: &mut Vec<Level>,
        designators: &[Designator<'a>],
    ) -> Checked<()> {
        let mut is_chosen = false;
        for &designator in designators {
            // A member of an anonymous struct or union takes several steps.
            loop {
                let pos = match designator {
                    Designator::Member(name) => name.pos,
                    Designator::Index(index, _) => index.pos,
                };
                if std::mem::replace(&mut is_chosen, true) {
                    let part = self.enter_part(contents, levels, pos)?;
                    levels.extend(part.map(|whole| Level { whole, next: 0 }));
                }
                let last = levels.len() - 1;
                let (index, is_final) =
                    self.designated_index(contents, levels[last].whole.ty, designator)?;
                levels[last].next = index;
                if is_final {
                    break;
                }
            }
        }
        Ok(())
    }

    /// The index of the part of `ty` that is designated or, with `false`, that holds what is.
    fn designated_index(
        &mut self,
        contents: &mut Contents<'a>,
        ty: Type,
        designator: Designator<'a>,
    ) -> Checked<(u64, bool)> {
        let (first, last) = match designator {
            Designator::Index(first, last) => (first, last),
            Designator::Member(name) => {
                self.field(ty, name)?;
                let body = self.types.record(ty).expect("it has a member");
                let (index, _) = body.by_name[&name.symbol];
                return Ok((index.into(), body.fields[index as usize].name.is_some()));
            }
        };
        let Some((element, length)) = self.elements(ty) else {
            return self.fail(
                first.pos,
                format!("{} is not an array, so it has no elements to designate", self.show(ty)),
            );
        };
        let low = self.integer_constant(first, "a designator's index")?.0;
        let high = match last {
            Some(last) => self.integer_constant(last, "a designator's index")?.0,
            None => low,
        };
        if low > high {
            return self.fail(first.pos, "this range of elements is empty");
        }
        if low < 0 || high >= length.unwrap_or(limits::TYPE_BYTES).into() {
            return self.fail(first.pos, format!("this index is outside {}", self.show(ty)));
        }
        if high > low
            && !contents.add_repeat((high - low + 1) as u64, self.types.size(element).unwrap_or(0))
        {
            return self.fail(
                first.pos,
                format!("a range can initialize at most {} elements", limits::RANGE_VALUES),
            );
        }
        Ok((high as u64, true))
    }
}
