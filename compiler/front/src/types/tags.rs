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

impl Types {
    pub fn new_tag(&mut self, kind: TagKind, name: Option<Symbol>, pos: Pos) -> Tag {
        let (record, underlying, enumerators) = (None, None, None);
        let data = TagData {
            kind,
            name,
            typedef_name: None,
            pos,
            record,
            underlying,
            enumerators,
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
            // An array remembers its size, which its element is about to lose.
            let is_undone = |ty| {
                let tag = self.tag(self.innermost(ty));
                let was_incomplete =
                    |old: &TagData| old.record.is_none() && old.underlying.is_none();
                self.journal
                    .iter()
                    .any(|(changed, old)| tag == Some(*changed) && was_incomplete(old))
            };
            let stale: Vec<Kind> = self
                .interned
                .keys()
                .copied()
                .filter(|&kind| matches!(kind, Kind::Array(element, _) if is_undone(element)))
                .collect();
            for kind in &stale {
                _ = self.interned.remove(kind);
            }
        }
        for (tag, data) in self.journal.drain(..).rev() {
            self.tags[tag] = data;
        }
        // The new tags stay, but are no longer anywhere in the source.
        for data in &mut self.tags.as_mut_slice()[self.settled_tags..] {
            data.pos = Pos::NONE;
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
