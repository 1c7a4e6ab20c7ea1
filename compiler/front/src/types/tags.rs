//! The declarations of structs, unions and enums, and the journal that lets the REPL undo their
//! definitions.

use std::rc::Rc;

use super::{Kind, RecordBody, Tag, Type, Types};
use crate::names::Symbol;
use crate::source::Pos;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TagKind {
    Struct,
    Union,
    Enum,
}

impl TagKind {
    pub fn keyword(self) -> &'static str {
        match self {
            TagKind::Struct => "struct",
            TagKind::Union => "union",
            TagKind::Enum => "enum",
        }
    }
}

#[derive(Clone)]
pub struct TagData {
    pub kind: TagKind,
    pub name: Option<Symbol>,
    /// The first typedef for a tag without a name, by which messages call it.
    pub typedef_name: Option<Symbol>,
    pub pos: Pos,
    pub record: Option<Rc<RecordBody>>,
    /// An enum's integer type, once it is known.
    pub underlying: Option<Type>,
    pub enumerators: Option<Rc<[(Symbol, i128)]>>,
    pub is_transparent: bool,
    /// Whether an entry of the REPL has given its name to another type.
    pub is_superseded: bool,
}

impl TagData {
    /// Whether its members or enumerators are known.
    pub fn is_defined(&self) -> bool {
        self.record.is_some() || self.enumerators.is_some()
    }
}

impl Types {
    pub fn new_tag(&mut self, kind: TagKind, name: Option<Symbol>, pos: Pos) -> Tag {
        let data = TagData {
            kind,
            name,
            typedef_name: None,
            pos,
            record: None,
            underlying: None,
            enumerators: None,
            is_transparent: false,
            is_superseded: false,
        };
        self.tags.push(data)
    }

    pub fn is_settled(&self, tag: Tag) -> bool {
        (tag.0 as usize) < self.settled_tags
    }

    /// Notes that the definition of `tag` begins at `pos`.
    pub fn begin_definition(&mut self, tag: Tag, pos: Pos) {
        self.edit_tag(tag).pos = pos;
    }

    /// Gives a tag for a change that [`Self::roll_back`] can undo.
    pub fn edit_tag(&mut self, tag: Tag) -> &mut TagData {
        if self.is_settled(tag) {
            self.journal.push((tag, self.tags[tag].clone()));
        }
        &mut self.tags[tag]
    }

    pub fn settle(&mut self) {
        self.settled_tags = self.tags.len();
        self.journal.clear();
    }

    /// Undoes the definitions of the tags that were declared before [`Self::settle`].
    pub fn roll_back(&mut self) {
        if !self.journal.is_empty() {
            self.forget_arrays_of_undone_tags();
        }
        for (tag, data) in self.journal.drain(..).rev() {
            self.tags[tag] = data;
        }
        // The new tags stay, but are no longer anywhere in the source.
        for data in &mut self.tags.as_mut_slice()[self.settled_tags..] {
            data.pos = Pos::NONE;
        }
    }

    /// An array remembers its size, which its element loses when its definition is undone.
    fn forget_arrays_of_undone_tags(&mut self) {
        let was_incomplete = |old: &TagData| old.record.is_none() && old.underlying.is_none();
        let mut stale = Vec::new();
        for &kind in self.interned.keys() {
            if let Kind::Array(element, _) = kind
                && let Some(tag) = self.tag(self.innermost(element))
                && self.journal.iter().any(|(changed, old)| *changed == tag && was_incomplete(old))
            {
                stale.push(kind);
            }
        }
        for kind in &stale {
            self.interned.remove(kind);
        }
    }

    pub fn tagged(&mut self, tag: Tag) -> Type {
        self.intern(if self.tags[tag].kind == TagKind::Enum {
            Kind::Enum(tag)
        } else {
            Kind::Record(tag)
        })
    }
}
