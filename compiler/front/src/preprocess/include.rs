//! `#include`: the cache of headers, and the stack of open files.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::search_path::{Folder, Place, SearchPath};
use super::{Event, Guard, OpenFile, Preprocessor, headers};
use crate::context::Context;
use crate::lexer::Lexer;
use crate::limits;
use crate::names::Symbol;
use crate::options::{Options, Standard};
use crate::source::Pos;
use crate::text::Text;
use crate::token::{self, Kind};

/// The name of the made-up file that holds the `-D`, `-U` and `-include` options.
pub const COMMAND_LINE: &str = "<command-line>";

/// A file that a compilation read through `#include` or `#embed`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dependency {
    pub path: PathBuf,
    /// Whether it is a system header, which `-MM` leaves out.
    pub is_system: bool,
}

/// One entry into a header, as `-H` lists it.
#[derive(Clone, Debug)]
pub struct Inclusion {
    /// 1 for a header that the input itself includes.
    pub depth: usize,
    pub name: String,
}

pub struct Header {
    name: Rc<str>,
    text: Rc<Text>,
    /// The folder that holds it, where its own `#include "…"` looks first.
    home: Place,
    /// The macro whose being defined makes the whole file empty.
    guard: Cell<Option<Symbol>>,
}

impl Header {
    /// The same for every path that leads to the file.
    fn identity(&self) -> PathBuf {
        if let Folder::Disk(_) = self.home.folder
            && let Ok(path) = std::fs::canonicalize(&*self.name)
        {
            return path;
        }
        PathBuf::from(&*self.name)
    }
}

pub struct HeaderName {
    pub name: String,
    pub is_angled: bool,
    pub pos: Pos,
}

/// What a search found.
struct Found {
    place: Place,
    path: PathBuf,
}

/// A folder, and the header that it had under some name.
type Look = (Folder, Option<Rc<Header>>);

#[derive(Clone)]
pub struct Includes {
    search_path: SearchPath,
    /// The looks so far for each name.
    looked: FxHashMap<String, Vec<Look>>,
    /// The files that have said `#pragma once`.
    pub(super) once: FxHashSet<PathBuf>,
    settled_once: FxHashSet<PathBuf>,
    count: u32,
    pub dependencies: Vec<Dependency>,
    pub inclusions: Vec<Inclusion>,
    listed: FxHashSet<PathBuf>,
}

impl Includes {
    pub fn new(options: &Options) -> Self {
        Self {
            search_path: SearchPath::new(options),
            looked: FxHashMap::default(),
            once: FxHashSet::default(),
            settled_once: FxHashSet::default(),
            count: 0,
            dependencies: Vec::new(),
            inclusions: Vec::new(),
            listed: FxHashSet::default(),
        }
    }

    /// Lists a file, unless it is listed already.
    fn add_dependency(&mut self, path: &Path, is_system: bool) {
        if self.listed.insert(path.to_owned()) {
            self.dependencies.push(Dependency { path: path.to_owned(), is_system });
        }
    }

    /// Files may have changed since the REPL's last entry.
    pub fn settle(&mut self) {
        self.count = 0;
        self.settled_once = self.once.clone();
        self.inclusions.clear();
        for looks in self.looked.values_mut() {
            looks.retain(|(folder, _)| !matches!(folder, Folder::Disk(_)));
        }
    }

    pub fn roll_back(&mut self) {
        self.once.clone_from(&self.settled_once);
        self.settle();
    }
}

/// Reads a file, but no more of it than `most` bytes.
pub fn read_file(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity((file.metadata()?.len() as usize).min(most) + 1);
    file.take(most as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn new_header(
    cx: &mut Context,
    name: &str,
    bytes: Vec<u8>,
    home: Place,
    wanted_at: Pos,
) -> Option<Rc<Header>> {
    let has_trigraphs =
        cx.options.trigraphs || (cx.options.strict && cx.options.standard < Standard::C23);
    match Text::new(bytes, has_trigraphs) {
        Ok(text) => Some(Rc::new(Header {
            name: Rc::from(name),
            text: Rc::new(text),
            home,
            guard: Cell::new(None),
        })),
        Err(reason) => {
            cx.fatal(wanted_at, format!("'{name}' {reason}"));
            None
        }
    }
}

fn open(cx: &mut Context, header: Rc<Header>, included_from: Pos) -> Option<OpenFile> {
    let Some(start) = cx.sources.add_file(
        header.name.clone(),
        header.text.clone(),
        included_from,
        header.home.is_system,
    ) else {
        cx.fatal(
            included_from,
            format!("the source, with its headers, is larger than {} bytes", limits::SOURCE_BYTES),
        );
        return None;
    };
    Some(OpenFile {
        lexer: Lexer::new(header.text.clone(), start),
        header,
        guard: Guard::NothingRead,
        conditionals: Vec::new(),
    })
}

/// Opens the text that was given to the compiler.
pub(super) fn open_input(cx: &mut Context, name: &str, bytes: Vec<u8>) -> Option<OpenFile> {
    let folder = Folder::Disk(Path::new(name).parent().unwrap_or(Path::new("")).into());
    let header =
        new_header(cx, name, bytes, Place { folder, is_system: false, index: None }, Pos::NONE)?;
    open(cx, header, Pos::NONE)
}

impl Preprocessor<'_> {
    /// Reads `"name"` or `<name>`, which macros may spell.
    pub(super) fn header_name(&mut self) -> Option<HeaderName> {
        let named = |bytes: &[u8], is_angled, pos| HeaderName {
            name: String::from_utf8_lossy(bytes).into_owned(),
            is_angled,
            pos,
        };
        if self.pending.is_empty()
            && let Some(name) = self.file.lexer.angled_name(self.cx)
        {
            return Some(named(&name, true, Pos(self.file.lexer.pos().0 - name.len() as u32 - 1)));
        }
        let first = self.next_expanded();
        if let (Kind::String, [b'"', name @ .., b'"']) =
            (first.kind, first.spelling(&self.cx.names))
        {
            return Some(named(name, false, first.pos));
        }
        self.require(first, Kind::Less, "\"file\" or <file>")?;
        let mut parts = Vec::new();
        loop {
            let token = self.next_expanded();
            if matches!(token.kind, Kind::Greater | Kind::End) {
                self.require(token, Kind::Greater, "'>'")?;
                return Some(named(&token::spell(&parts, &self.cx.names), true, first.pos));
            }
            parts.push(token);
        }
    }

    /// The places to look for a header, in order.
    fn places(&self, wanted: &HeaderName, is_next: bool) -> Vec<Place> {
        let SearchPath { places: search_path, first_angled } = &self.env.includes.search_path;
        let home = &self.file.header.home;
        match home.index {
            _ if Path::new(&wanted.name).is_absolute() => {
                vec![Place {
                    folder: Folder::Disk(Path::new("").into()),
                    is_system: false,
                    index: None,
                }]
            }
            Some(index) if is_next => search_path[index + 1..].to_vec(),
            _ if wanted.is_angled => search_path[*first_angled..].to_vec(),
            _ if is_next && !self.includers.is_empty() => search_path.clone(),
            _ => [&[Place { index: None, ..home.clone() }], &search_path[..]].concat(),
        }
    }

    /// The path and at most `most` bytes of the file `wanted` in `place`, if it is there.
    fn fetch(
        &mut self,
        place: &Place,
        wanted: &HeaderName,
        most: usize,
    ) -> Option<(Found, Vec<u8>)> {
        let name = wanted.name.as_str();
        let (text, path) = match &place.folder {
            Folder::Compiler => {
                (headers::get(name, self.cx.options.arch)?, Path::new("<svc>").join(name))
            }
            Folder::VmLibrary => {
                ((self.cx.options.vm_headers)(name)?, Path::new("<libc>").join(name))
            }
            Folder::Memory(folder) => {
                let path = folder.join(name);
                let (_, text) =
                    self.cx.options.headers.iter().find(|(known, _)| Path::new(known) == path)?;
                (text.as_str(), path)
            }
            Folder::Disk(_) if !self.cx.options.file_access => return None,
            Folder::Disk(folder) => {
                let path = folder.join(name);
                let bytes = self.read_dependency(&path, place.is_system, wanted.pos, most)?;
                return Some((Found { place: place.clone(), path }, bytes));
            }
        };
        Some((
            Found { place: place.clone(), path },
            text.as_bytes()[..text.len().min(most)].to_vec(),
        ))
    }

    fn read_dependency(
        &mut self,
        path: &Path,
        is_system: bool,
        pos: Pos,
        most: usize,
    ) -> Option<Vec<u8>> {
        use io::ErrorKind::{InvalidFilename, InvalidInput, IsADirectory, NotADirectory, NotFound};
        let read = match &self.cx.options.shared_headers {
            Some(shared) if most == limits::SOURCE_BYTES => shared.read(path),
            _ => read_file(path, most),
        };
        match read {
            Ok(bytes) => {
                self.env.includes.add_dependency(path, is_system);
                return Some(bytes);
            }
            Err(error)
                if matches!(
                    error.kind(),
                    NotFound | IsADirectory | NotADirectory | InvalidFilename | InvalidInput
                ) => {}
            Err(error) => self.stop(pos, format!("cannot read '{}': {error}", path.display())),
        }
        None
    }

    /// At most `most` bytes of a file for `#embed`.
    pub(super) fn find_resource(&mut self, wanted: &HeaderName, most: usize) -> Option<Vec<u8>> {
        self.places(wanted, false)
            .iter()
            .find_map(|place| self.fetch(place, wanted, most))
            .map(|(_, bytes)| bytes)
    }

    pub(super) fn find_header(&mut self, wanted: &HeaderName, is_next: bool) -> Option<Rc<Header>> {
        let mut looks = self.env.includes.looked.remove(&wanted.name).unwrap_or_default();
        let mut found = None;
        for place in self.places(wanted, is_next) {
            found = match looks.iter().rfind(|(folder, _)| *folder == place.folder) {
                Some((_, None)) => None,
                // A header that was first found beside its includer does not know its place on the
                // search path, and is loaded again.
                Some((_, Some(known))) if known.home.index >= place.index => Some(known.clone()),
                _ => {
                    let header = self.load_header(&place, wanted);
                    looks.push((place.folder, header.clone()));
                    header
                }
            };
            if found.is_some() {
                break;
            }
        }
        self.env.includes.looked.insert(wanted.name.clone(), looks);
        found
    }

    fn load_header(&mut self, place: &Place, wanted: &HeaderName) -> Option<Rc<Header>> {
        let (Found { mut place, path }, bytes) = self.fetch(place, wanted, limits::SOURCE_BYTES)?;
        if let (Folder::Disk(folder) | Folder::Memory(folder), Some(parent)) =
            (&mut place.folder, path.parent())
        {
            *folder = parent.into();
        }
        new_header(self.cx, &path.to_string_lossy(), bytes, place, wanted.pos)
    }

    /// Reads the rest of an `#include` line. The header is entered once the line is finished.
    pub(super) fn include_line(&mut self, is_next: bool) -> Option<(Rc<Header>, Pos)> {
        let wanted = self.header_name()?;
        self.expect_end_of_line("#include");
        if self.cx.options.kept.includes {
            let (open, close) = if wanted.is_angled { ('<', '>') } else { ('"', '"') };
            let next = if is_next { "_next" } else { "" };
            self.record(Event::Directive(
                wanted.pos,
                format!("#include{next} {open}{}{close}", wanted.name).into(),
            ));
        }
        let header = self.find_header(&wanted, is_next);
        if header.is_none() && self.cx.options.allows_missing_headers {
            self.env.includes.add_dependency(Path::new(&wanted.name), wanted.is_angled);
        } else if header.is_none() {
            let hint = missing_header_hint(&wanted, &self.cx.options);
            self.cx
                .fatal(wanted.pos, format!("cannot find the header '{}'", wanted.name))
                .help(hint);
        }
        Some((header?, wanted.pos))
    }

    pub(super) fn enter_header(&mut self, header: Rc<Header>, pos: Pos) {
        let includes = &mut self.env.includes;
        let is_guarded =
            header.guard.get().is_some_and(|guard| self.env.macros.get(guard).is_some());
        if is_guarded || (!includes.once.is_empty() && includes.once.contains(&header.identity())) {
            return;
        }
        includes.count += 1;
        if includes.count > limits::INCLUDES {
            return self.stop(pos, format!("more than {} files are included", limits::INCLUDES));
        }
        if self.includers.len() + 1 >= limits::INCLUDE_DEPTH {
            return self
                .stop(pos, format!("#include is nested more than {} deep", limits::INCLUDE_DEPTH));
        }
        includes
            .inclusions
            .push(Inclusion { depth: self.includers.len() + 1, name: header.name.to_string() });
        if let Some(file) = open(self.cx, header, pos) {
            self.record(Event::Enter(file.lexer.pos()));
            self.includers.push(std::mem::replace(&mut self.file, file));
        }
    }

    pub(super) fn include_only_once(&mut self) {
        self.env.includes.once.insert(self.file.header.identity());
    }

    /// Leaves the current file, and tells whether there is another to go on with.
    #[cold]
    pub(super) fn close_file(&mut self) -> bool {
        if let Some(open) = std::mem::take(&mut self.file.conditionals).last() {
            self.cx.error(open.pos, "unterminated conditional: #endif is missing");
        }
        if let Guard::After(guard) = self.file.guard {
            self.file.header.guard.set(Some(guard));
        }
        let Some(includer) = self.includers.pop() else { return false };
        self.file = includer;
        self.record(Event::Return(self.file.lexer.pos()));
        true
    }
}

fn missing_header_hint(wanted: &HeaderName, options: &Options) -> Option<String> {
    let is_standard = matches!(
        &wanted.name[..],
        "stdio.h" | "stdlib.h" | "string.h" | "stdint.h" | "math.h" | "assert.h"
    );
    if wanted.name.ends_with("intrin.h") || wanted.name.starts_with("arm_") {
        let hint = "these intrinsics are not supported for this target; code that assumes them of \
                    a recent gcc may build with -fgnuc-version=4.2.1";
        return Some(hint.to_owned());
    }
    if !wanted.is_angled || !options.standard_includes {
        return None;
    }
    let Some(name) = options.arch.description().debian_name else {
        let hint = "it is not part of the VM's C library; name its folder with -I, or build for a \
                    native target";
        return Some(hint.to_owned());
    };
    // The host's standard headers serve every target, but each target has its own `bits`.
    if !is_standard && !wanted.name.starts_with("bits/") {
        return None;
    }
    let is_cross = options.arch.name() != std::env::consts::ARCH;
    let package = if is_cross { format!("libc6-dev-{name}-cross") } else { "libc6-dev".to_owned() };
    Some(format!("install the C library's headers (Debian: {package})"))
}
