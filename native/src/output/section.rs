//! Sections, and the attributes that follow from their names (ELF gABI, "Special Sections").

use std::borrow::Cow;

#[derive(Clone)]
pub(crate) struct Section<'a> {
    pub name: Cow<'a, str>,
    pub contents: Contents,
    pub is_writable: bool,
    pub is_code: bool,
    pub is_thread_local: bool,
    /// Whether the linker keeps it even if nothing refers to it.
    pub is_retained: bool,
    /// Whether the linker leaves it out.
    pub is_excluded: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Contents {
    Bytes,
    /// The section takes no room in the file.
    Zeros,
    Note,
    EarlyConstructors,
    Constructors,
    Destructors,
}

impl<'a> Section<'a> {
    /// A section has the attributes of the special one that its name starts with, if any.
    pub fn named(name: impl Into<Cow<'a, str>>) -> Section<'a> {
        let name = name.into();
        let family = name.strip_prefix('.').and_then(|rest| rest.split('.').next()).unwrap_or("");
        let (contents, is_writable) = match family {
            "data" | "ldata" | "tdata" => (Contents::Bytes, true),
            "bss" | "lbss" | "tbss" | "noinit" => (Contents::Zeros, true),
            "note" => (Contents::Note, false),
            "preinit_array" => (Contents::EarlyConstructors, true),
            "init_array" => (Contents::Constructors, true),
            "fini_array" => (Contents::Destructors, true),
            _ => (Contents::Bytes, false),
        };
        let is_code = family == "text" || name == ".init" || name == ".fini";
        let is_thread_local = matches!(family, "tdata" | "tbss");
        Section {
            name,
            contents,
            is_writable,
            is_code,
            is_thread_local,
            is_retained: false,
            is_excluded: false,
        }
    }
}
