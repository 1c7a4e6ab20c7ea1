//! What a checked module says of its source. It is stored in `postcard`'s form, so a change to these
//! types needs a new `VERSION`.
//!
//! The lists refer to one another by position. Each entry of a REPL adds to them.

use crate::layout::{header, state};
use crate::{Location, View};
use alloc::{string::String, vec::Vec};
use serde::{Deserialize, Serialize};

const VERSION: u8 = 1;
/// No REPL has more entries with code.
const MOST_PARTS: usize = 1 << 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Description {
    pub types: Vec<Type>,
    pub files: Vec<File>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub statics: Vec<Static>,
    pub sites: Vec<Site>,
}

/// A position in [`Description::types`].
pub type TypeId = u32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Type {
    Void,
    Basic {
        name: String,
        encoding: Encoding,
        size: u64,
    },
    Pointer(TypeId),
    /// With the keyword.
    Qualified(String, TypeId),
    Typedef(String, TypeId),
    Array {
        element: TypeId,
        length: Length,
    },
    /// The parameters are absent without a prototype.
    Function {
        result: TypeId,
        parameters: Option<Vec<TypeId>>,
        is_variadic: bool,
    },
    /// The size is absent if it is incomplete.
    Record {
        name: String,
        is_union: bool,
        size: Option<u64>,
        members: Vec<Member>,
    },
    Enum {
        name: String,
        underlying: TypeId,
        enumerators: Vec<(String, i128)>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Length {
    Unknown,
    Fixed(u64),
    /// It is among the [`Variable::lengths`].
    Variable,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub ty: TypeId,
    pub first_bit: u64,
    /// Present for a bit-field.
    pub width: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    /// The text of the lines that anything here refers to, in order of their numbers.
    pub lines: Vec<(u32, String)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Line {
    pub file: u32,
    pub number: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub line: Line,
    pub ty: Option<TypeId>,
    pub is_library: bool,
    pub frame_size: u32,
    /// For each of its scopes, the earlier one that it is within.
    pub scopes: Vec<Option<u32>>,
    /// Its named variables, in the order of their declarations.
    pub variables: core::ops::Range<u32>,
}

/// A parameter or an automatic variable. An object without a name has only its line and size.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub ty: TypeId,
    pub line: Line,
    pub scope: u32,
    pub is_parameter: bool,
    /// From the frame's header.
    pub offset: u32,
    pub size: u32,
    /// Whether the frame only has a pointer to it, as for a variable-length array.
    pub is_indirect: bool,
    /// Where the frame has the length of each variable-length array in its type, outermost first.
    pub lengths: Vec<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Static {
    pub tag: u32,
    /// Absent for a literal, and for the library's objects.
    pub declaration: Option<Declaration>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Declaration {
    pub name: String,
    pub ty: TypeId,
    pub line: Line,
    /// The function whose `static` variable it is.
    pub function: Option<String>,
}

/// A place in the code where a call may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    pub function: u32,
    pub scope: u32,
    pub line: Line,
    /// In bytes, counted from 1. It is 0 if it is not known.
    pub column: u32,
    /// How many of the function's variables the source has declared by here.
    pub declared: u32,
    pub is_statement: bool,
}

impl Description {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_extend(self, alloc::vec![VERSION]).expect("plain data can be encoded")
    }

    /// What a guest's modules say, or nothing if that cannot be read.
    pub fn of(guest: View<'_>) -> Description {
        let mut parts = Vec::new();
        let (mut next, mut budget) = (guest.state(state::HEADER), guest.size());
        while next != 0 && parts.len() < MOST_PARTS {
            let size = guest.field(next, header::DESCRIPTION_SIZE);
            let bytes = guest.bytes(guest.field(next, header::DESCRIPTION), size);
            let (Some([VERSION, contents @ ..]), Some(rest)) = (bytes, budget.checked_sub(size))
            else {
                return Description::default();
            };
            parts.push(postcard::from_bytes::<Description>(contents).unwrap_or_default());
            next = guest.field(next, header::PREVIOUS);
            budget = rest;
        }
        let mut whole = Description::default();
        for part in parts.into_iter().rev() {
            whole.types.extend(part.types);
            whole.files.extend(part.files);
            whole.functions.extend(part.functions);
            whole.variables.extend(part.variables);
            whole.statics.extend(part.statics);
            whole.sites.extend(part.sites);
        }
        whole
    }

    pub fn site(&self, site: u32) -> Option<&Site> {
        self.sites.get(site as usize)
    }

    pub fn file_name(&self, line: Line) -> &str {
        self.files.get(line.file as usize).map_or("", |file| &file.name)
    }

    /// It is empty if the module does not have it.
    pub fn text(&self, line: Line) -> &str {
        let lines = self.files.get(line.file as usize).map_or(&[][..], |file| &file.lines);
        let found = lines.binary_search_by_key(&line.number, |&(number, _)| number);
        found.map_or("", |position| &lines[position].1)
    }

    /// `column` is in bytes. Without one, the location is the start of the line's text.
    pub(crate) fn locate(&self, line: Line, column: u32) -> Location {
        let text = self.text(line);
        let indentation = text.len() - text.trim_start().len();
        let before = text.get(..(column as usize).checked_sub(1).unwrap_or(indentation));
        Location {
            file: self.file_name(line).into(),
            line: line.number,
            column: before.map_or(column, |before| before.chars().count() as u32 + 1),
            source: text.into(),
        }
    }

    pub(crate) fn locate_site(&self, site: u32) -> Option<Location> {
        self.site(site).map(|site| self.locate(site.line, site.column))
    }
}
