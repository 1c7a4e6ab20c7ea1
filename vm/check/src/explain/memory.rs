//! Explains the faults that are about an object.

use super::{Explainer, bytes};
use crate::description::{Type, TypeId, Variable};
use crate::races::Rival;
use crate::{Entry, Kind, Note, Report, Storage, address_of, tag_of};
use alloc::collections::BTreeMap;
use alloc::{format, string::String, vec::Vec};

/// How a message speaks of an object.
#[derive(Default)]
struct Object {
    phrase: String,
    /// The name and type of a variable, or of a part of one.
    variable: Option<(String, TypeId)>,
}

impl Object {
    fn unnamed(phrase: impl Into<String>) -> Object {
        Object { phrase: phrase.into(), variable: None }
    }
}

fn verb(is_write: bool) -> &'static str {
    if is_write { "writes" } else { "reads" }
}

impl<'a> Explainer<'a> {
    fn named(&self, name: &str, ty: TypeId, lengths: &[u64]) -> Object {
        let phrase = format!("`{}`", self.description.declaration(ty, name, lengths));
        Object { phrase, variable: Some((name.into(), ty)) }
    }

    /// Also notes where the object came from, and where it went.
    fn object(&mut self, entry: Entry) -> Object {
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
        let (whole, offset) = (self.object(entry), address.wrapping_sub(address_of(entry.start)));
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
        let element =
            object.variable.as_ref().filter(|_| self.callee.is_none()).and_then(|(name, ty)| {
                let &Type::Array { element, .. } = self.description.plain(*ty) else { return None };
                let index =
                    offset.checked_div_euclid(self.description.size(element, &[])? as i64)?;
                Some(format!("`{name}[{index}]`"))
            });
        format!(
            "{} {verb} {relation} {}",
            element.unwrap_or_else(|| self.accessor()),
            object.phrase
        )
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

    /// Words a host function's use of an unset byte.
    pub(super) fn unset_byte(&mut self, pointer: u64) -> Option<String> {
        let (entry, actor) = (self.guest.entry(tag_of(pointer))?, self.actor());
        if entry.storage == Storage::Arguments {
            return Some(self.unset(&format!("{actor} is given")).1);
        }
        let (object, offset) = (self.object(entry), pointer - entry.start);
        let part = object
            .variable
            .and_then(|(name, ty)| Some(name + &self.description.part(ty, offset, None)?.0));
        let part =
            part.map_or(format!("byte {offset} of {}", object.phrase), |part| format!("`{part}`"));
        Some(format!("{actor} reads {part}, which was never set"))
    }

    /// A shadow does not say where its value came from, so this looks for an unset variable among
    /// the words of the line.
    pub(super) fn unset(&mut self, action: &str) -> (Kind, String) {
        let Some((variable, name)) = self.unset_variable() else {
            return (Kind::Uninitialized, format!("{action} a value that was never set"));
        };
        self.note_line(format!("`{}` is declared here", variable.name), variable.line);
        (Kind::Uninitialized, format!("{action} {name}, which was never set"))
    }

    fn unset_variable(&self) -> Option<(&'a Variable, String)> {
        let (call, description) = (*self.calls.first()?, self.description);
        let words: Vec<&str> = description
            .text(call.site.line)
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .collect();
        let mut found = Vec::new();
        for variable in
            description.variables_of(call).into_iter().filter(|it| words.contains(&&*it.name))
        {
            let (value, name) = (variable.value(self.guest, call.address), &variable.name);
            let is_unset = |ty, offset| {
                description
                    .size(ty, &value.lengths)
                    .and_then(|size| self.guest.first_unset(value.place.moved(offset), size))
                    .is_some()
            };
            match description.plain(variable.ty) {
                Type::Record { members, .. } => {
                    let mut named = members
                        .iter()
                        .filter(|it| it.width.is_none() && words.contains(&&*it.name));
                    let member = named.find(|it| is_unset(it.ty, it.first_bit / 8));
                    found.extend(
                        member.map(|member| (variable, format!("`{name}.{}`", member.name))),
                    );
                }
                Type::Array { .. } if is_unset(variable.ty, 0) => {
                    found.push((variable, format!("an element of `{name}`")));
                }
                _ if is_unset(variable.ty, 0) => found.push((variable, format!("`{name}`"))),
                _ => {}
            }
        }
        // With several suspects, to name one would be a guess. The backtrace shows them all.
        found.pop().filter(|_| found.is_empty())
    }

    pub(super) fn leak(mut self) -> Option<Report> {
        const MOST_NOTES: usize = 8;
        let lost = self.guest.leaks();
        let first = *lost.first()?;
        let mut by_site: BTreeMap<u32, (u64, u64)> = BTreeMap::new();
        for block in &lost {
            let (count, size) = by_site.entry(block.origin).or_default();
            (*count, *size) = (*count + 1, *size + u64::from(block.size));
        }
        let amount = |(count, size): (u64, u64)| match count {
            1 => format!("a block of {}", bytes(size)),
            _ => format!("{count} blocks with {} in all", bytes(size)),
        };
        let own = amount(by_site.remove(&first.origin)?);
        if first.link != first.origin {
            self.note_site("the first of them was allocated during this call", first.link);
        }
        for (&site, &total) in by_site.iter().take(MOST_NOTES) {
            self.note_site(format!("also lost: {}, allocated here", amount(total)), site);
        }
        if by_site.len() > MOST_NOTES {
            let message =
                format!("blocks from {} other places are lost too", by_site.len() - MOST_NOTES);
            self.notes.push(Note { message, location: None });
        }
        Some(Report {
            kind: Kind::Leak,
            message: format!("at exit, nothing points to {own}, allocated here and never freed"),
            location: self.description.locate_site(first.origin),
            notes: self.notes,
            backtrace: Vec::new(),
            omitted: 0,
        })
    }
}
