//! Explains the faults that are about an object.

use super::{Explainer, bytes};
use crate::description::{Type, TypeId, Variable};
use crate::races::Rival;
use crate::{Entry, Kind, Storage, address_of, tag_of};
use alloc::{format, string::String};

/// How a message speaks of an object.
#[derive(Default)]
pub(super) struct Object {
    pub phrase: String,
    /// The name and type of a variable, or of a part of one.
    pub variable: Option<(String, TypeId)>,
}

impl Object {
    fn unnamed(phrase: impl Into<String>) -> Object {
        Object { phrase: phrase.into(), variable: None }
    }
}

fn verb(is_write: bool) -> &'static str {
    if is_write { "writes" } else { "reads" }
}

impl Explainer<'_> {
    fn named(&self, name: &str, ty: TypeId, lengths: &[u64]) -> Object {
        let phrase = format!("`{}`", self.description.declaration(ty, name, lengths));
        Object { phrase, variable: Some((name.into(), ty)) }
    }

    /// Also notes where the object came from, and where it went.
    pub(super) fn object(&mut self, entry: Entry) -> Object {
        let (description, size) = (self.description, bytes(entry.size.into()));
        let origin = entry.origin as usize;
        match entry.storage {
            Storage::Static
                if let Some(it) =
                    description.statics.get(origin).and_then(|it| it.declaration.as_ref()) =>
            {
                self.note_line(format!("`{}` is declared here", it.name), it.line);
                self.named(&it.name, it.ty, &[])
            }
            Storage::Static if entry.writable == 0 => {
                Object::unnamed(format!("a literal of {size}"))
            }
            Storage::Variable
                if let Some(it) =
                    description.variables.get(origin).filter(|it| !it.name.is_empty()) =>
            {
                self.note_line(format!("`{}` is declared here", it.name), it.line);
                self.named(&it.name, it.ty, &[])
            }
            Storage::Variable => {
                Object::unnamed(format!("an unnamed object of {size} on the stack"))
            }
            Storage::Stack => {
                self.note_site("it was made here", entry.origin);
                self.variable_array(entry)
                    .unwrap_or_else(|| Object::unnamed(format!("an array of {size} on the stack")))
            }
            Storage::Heap => {
                if !entry.is_live() {
                    self.note_site("it was freed here", entry.link);
                }
                self.note_site("it was allocated here", entry.origin);
                Object::unnamed(format!("a block of {size}"))
            }
            Storage::Arguments => Object::unnamed("the list of variadic arguments"),
            Storage::View => {
                self.array_within(entry.link.into(), address_of(entry.start), entry.size.into())
            }
            Storage::Static | Storage::Library => Object::unnamed(format!("an object of {size}")),
        }
    }

    /// The variable of a call under way that is this array.
    fn variable_array(&self, entry: Entry) -> Option<Object> {
        let call = self.calls.iter().find(|call| call.address > address_of(entry.start))?;
        let is_it = |it: &&Variable| {
            it.is_indirect && self.guest.word(call.address + u64::from(it.offset)) == entry.start
        };
        let variable = self.description.variables_of(*call).into_iter().find(is_it)?;
        Some(self.named(
            &variable.name,
            variable.ty,
            &variable.value(self.guest, call.address).lengths,
        ))
    }

    /// The member or row of `size` bytes at `address`, in the object with this tag.
    fn array_within(&mut self, tag: u64, address: u64, size: u64) -> Object {
        let Some(entry) = self.guest.entry(tag).filter(|entry| entry.storage != Storage::View)
        else {
            return Object::unnamed(format!("an array of {}", bytes(size)));
        };
        let whole = self.object(entry);
        let offset = address.wrapping_sub(address_of(entry.start));
        let part = whole
            .variable
            .and_then(|(name, ty)| Some((name, self.description.part(ty, offset, Some(size))?)));
        let Some((name, (path, ty))) = part else {
            return Object::unnamed(format!(
                "an array of {} at offset {offset} of {}",
                bytes(size),
                whole.phrase
            ));
        };
        let phrase =
            format!("`{name}{path}`, of type `{}`", self.description.declaration(ty, "", &[]));
        Object { phrase, variable: Some((name + &path, ty)) }
    }

    pub(super) fn access(
        &mut self,
        base: u64,
        pointer: u64,
        size: u64,
        is_write: bool,
    ) -> Option<(Kind, String)> {
        let kind = self.guest.verdict(base, pointer, size, is_write)?;
        let (actor, verb) = (self.accessor(), verb(is_write));
        let Some(entry) = self.guest.remembered(tag_of(base)) else {
            let target = match kind {
                Kind::Null => "a null pointer".into(),
                Kind::UseAfterFree => "a pointer to a block that was freed long ago".into(),
                Kind::UseAfterScope => "a pointer to a variable whose scope ended long ago".into(),
                _ => format!("a pointer that leads to no object ({pointer:#x})"),
            };
            return Some((kind, format!("{actor} {verb} through {target}")));
        };
        let object = self.object(entry);
        let phrase = &object.phrase;
        let message = match kind {
            Kind::UseAfterFree => format!("{actor} {verb} {phrase} that was freed"),
            Kind::UseAfterScope => format!("{actor} {verb} {phrase} after its scope has ended"),
            Kind::ReadOnly => format!("{actor} writes to {phrase}, which cannot be changed"),
            Kind::BadCall => {
                let taker = if self.callee.is_some() { actor } else { "`va_arg`".into() };
                format!(
                    "{taker} takes more variadic arguments than the {} that it is given",
                    entry.size / 8
                )
            }
            _ => self.outside(
                &object,
                pointer.wrapping_sub(entry.start) as i64,
                size,
                entry.size.into(),
                verb,
            ),
        };
        Some((kind, message))
    }

    pub(super) fn outside_array(
        &mut self,
        pointer: u64,
        offset: i64,
        size: u64,
        is_write: bool,
    ) -> String {
        let array = self.array_within(
            tag_of(pointer),
            address_of(pointer).wrapping_sub(offset as u64),
            size,
        );
        self.outside(&array, offset, 1, size, verb(is_write))
    }

    /// Words an access of `width` bytes at `offset`, which leaves an object of `size` bytes.
    fn outside(&self, object: &Object, offset: i64, width: u64, size: u64, verb: &str) -> String {
        let relation = match u64::try_from(offset) {
            Err(_) => format!("{} before", bytes(offset.unsigned_abs())),
            Ok(offset) if offset == size => "just past".into(),
            Ok(offset) if offset > size => format!("{} past", bytes(offset - size)),
            Ok(offset) => format!("{} at offset {offset}, past the end of", bytes(width)),
        };
        let subject = self.element_at(object, offset).unwrap_or_else(|| self.accessor());
        format!("{subject} {verb} {relation} {}", object.phrase)
    }

    /// The element at `offset`, if the object is a named array that the program itself accesses.
    fn element_at(&self, object: &Object, offset: i64) -> Option<String> {
        if self.callee.is_some() {
            return None;
        }
        let (name, ty) = object.variable.as_ref()?;
        let &Type::Array { element, .. } = self.description.plain(*ty) else { return None };
        let index = offset.checked_div_euclid(self.description.size(element, &[])? as i64)?;
        Some(format!("`{name}[{index}]`"))
    }

    pub(super) fn race(&mut self, pointer: u64, is_write: bool, earlier: Rival) -> String {
        let (other, other_verb) = (earlier.thread, verb(earlier.is_write));
        self.note_site(format!("thread {other} {other_verb} it here"), earlier.site);
        let entry = self.guest.entry(tag_of(pointer));
        let object = entry.map_or("an object".into(), |entry| self.object(entry).phrase);
        format!(
            "thread {} {} {object}, and nothing orders that after thread {other}'s {}",
            self.guest.thread(),
            verb(is_write),
            other_verb.trim_end_matches('s')
        )
    }

    pub(super) fn bad_free(&mut self, pointer: u64) -> String {
        let actor = self.actor();
        let Some(entry) = self.guest.remembered(tag_of(pointer)) else {
            return match self.guest.verdict(pointer, pointer, 1, false) {
                Some(Kind::UseAfterFree) => {
                    format!("{actor} is given a block that was freed long ago")
                }
                _ => format!("{actor} is given a pointer that did not come from `malloc`"),
            };
        };
        let phrase = self.object(entry).phrase;
        match (entry.storage, pointer.wrapping_sub(entry.start) as i64) {
            (Storage::Heap, _) if !entry.is_live() => {
                format!("{actor} is given {phrase} that was freed already")
            }
            (Storage::Heap, ..0) => {
                format!("{actor} is given a pointer before the start of {phrase}")
            }
            (Storage::Heap, offset) => {
                format!("{actor} is given a pointer {} into {phrase}", bytes(offset as u64))
            }
            _ => format!("{actor} is given {phrase}, which did not come from `malloc`"),
        }
    }
}
