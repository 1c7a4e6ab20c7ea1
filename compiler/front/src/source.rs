//! Positions in the source, four bytes each, and the map that turns them back into files, lines and
//! macro uses.
//!
//! Each inclusion of a file takes a range of positions below [`FIRST_VIRTUAL`], one per byte. Each
//! expansion of a macro takes a range above it, one per byte of the macro's body.

use std::path::Path;
use std::rc::Rc;

use crate::diagnostics::Location;
use crate::lexer;
use crate::limits;
use crate::names::Symbol;
use crate::text::Text;

const FIRST_VIRTUAL: u32 = 1 << 31;
/// Past this many, expanded tokens simply take the position of the macro's use.
const REMEMBERED_EXPANSIONS: usize = 1 << 22;
/// How much of a long line is shown on each side of a diagnostic's column.
const EXCERPT_REACH: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pos(pub u32);

impl Pos {
    /// The position of what the compiler made up itself.
    pub const NONE: Pos = Pos(0);

    pub fn is_from_macro(self) -> bool {
        self.0 >= FIRST_VIRTUAL
    }
}

/// A `#line` directive: the physical line `from` and those after it are numbered from `line` on.
struct LineDirective {
    from: u32,
    line: u32,
    name: Rc<str>,
    is_system: bool,
}

/// One inclusion of a file.
pub struct SourceFile {
    pub name: Rc<str>,
    pub text: Rc<Text>,
    pub start: u32,
    pub included_from: Pos,
    pub is_system: bool,
    line_directives: Vec<LineDirective>,
}

impl SourceFile {
    fn line_directive(&self, physical_line: u32) -> Option<&LineDirective> {
        self.line_directives[..self.line_directives.partition_point(|it| it.from <= physical_line)]
            .last()
    }

    fn presumed(&self, physical_line: u32) -> (&Rc<str>, u32) {
        match self.line_directive(physical_line) {
            Some(directive) => {
                (&directive.name, directive.line.wrapping_add(physical_line - directive.from))
            }
            None => (&self.name, physical_line),
        }
    }
}

struct Expansion {
    start: u32,
    /// Where the macro's body is written.
    body: Pos,
    used_at: Pos,
    /// The use in the text of a file that led to this one.
    outermost_use: Pos,
    name: Symbol,
}

#[derive(Default)]
pub struct SourceMap {
    files: Vec<SourceFile>,
    expansions: Vec<Expansion>,
    virtual_length: u32,
}

impl SourceMap {
    /// Gives the text a range of positions and returns the first, or `None` if there is too much
    /// source.
    pub fn add_file(
        &mut self,
        name: Rc<str>,
        text: Rc<Text>,
        included_from: Pos,
        is_system: bool,
    ) -> Option<Pos> {
        let start = self.end();
        if start as usize + text.bytes.len() > limits::SOURCE_BYTES {
            return None;
        }
        self.files.push(SourceFile {
            name,
            text,
            start,
            included_from,
            is_system,
            line_directives: Vec::new(),
        });
        Some(Pos(start))
    }

    /// The position that the next file will start at.
    pub fn end(&self) -> u32 {
        self.files.last().map_or(1, |last| last.start + last.text.bytes.len() as u32 + 1)
    }

    /// Records a use of the macro whose body spans `length` bytes from `body`. Returns the position
    /// that the body's first byte has in this expansion.
    pub fn add_expansion(
        &mut self,
        name: Symbol,
        body: Pos,
        length: u32,
        used_at: Pos,
        outermost_use: Pos,
    ) -> Option<Pos> {
        let start = FIRST_VIRTUAL + self.virtual_length;
        start.checked_add(length).filter(|_| self.expansions.len() < REMEMBERED_EXPANSIONS)?;
        self.virtual_length += length;
        self.expansions.push(Expansion { start, body, used_at, outermost_use, name });
        Some(Pos(start))
    }

    /// Numbers the line after the one that holds `directive_end` as `line`.
    pub fn add_line_directive(
        &mut self,
        directive_end: Pos,
        line: u32,
        name: Option<Rc<str>>,
        is_system: bool,
    ) {
        let Some(index) = self.file_index(directive_end) else { return };
        let file = &mut self.files[index];
        let from = file.text.line_of(directive_end.0 - file.start) + 1;
        let name = name.unwrap_or_else(|| file.presumed(from).0.clone());
        file.line_directives.push(LineDirective { from, line, name, is_system });
    }

    pub fn mark_system(&mut self, pos: Pos) {
        if let Some(index) = self.file_index(self.use_site(pos)) {
            self.files[index].is_system = true;
        }
    }

    fn file_index(&self, pos: Pos) -> Option<usize> {
        self.files.partition_point(|file| file.start <= pos.0).checked_sub(1)
    }

    /// The file in whose text `pos` is, or the macro use that gave rise to it.
    pub fn file_of(&self, pos: Pos) -> Option<&SourceFile> {
        self.file_index(self.use_site(pos)).map(|index| &self.files[index])
    }

    /// Whether two positions are in files of one name, whatever the path that led to each.
    pub fn are_in_namesakes(&self, one: Pos, other: Pos) -> bool {
        let name = |pos| Path::new(&*self.file_of(pos)?.name).file_name();
        name(one).is_some() && name(one) == name(other)
    }

    fn expansion_of(&self, pos: Pos) -> Option<&Expansion> {
        // While a macro is being expanded, positions come from the last few expansions.
        let recent = || self.expansions.iter().rev().take(6).find(|it| it.start <= pos.0);
        let any = || &self.expansions[self.expansions.partition_point(|it| it.start <= pos.0) - 1];
        pos.is_from_macro().then(|| recent().unwrap_or_else(any))
    }

    /// `pos` itself or, for a token from a macro's body, the use in the text of a file that led to
    /// it.
    pub fn use_site(&self, pos: Pos) -> Pos {
        self.expansion_of(pos).map_or(pos, |expansion| expansion.outermost_use)
    }

    /// Where the token at `pos` is written.
    fn spelling_site(&self, pos: Pos) -> Pos {
        self.expansion_of(pos)
            .map_or(pos, |expansion| Pos(expansion.body.0 + (pos.0 - expansion.start)))
    }

    /// Whether the token at `right` is written directly after the `length` bytes at `left`.
    pub fn are_adjacent(&self, left: Pos, length: usize, right: Pos) -> bool {
        let touch = |left: Pos, right: Pos| left.0.wrapping_add(length as u32) == right.0;
        // The ranges of two expansions touch too.
        touch(left, right) && touch(self.spelling_site(left), self.spelling_site(right))
    }

    pub fn is_system(&self, pos: Pos) -> bool {
        let pos = self.spelling_site(pos);
        self.file_of(pos).is_some_and(|file| {
            let marked = || {
                file.line_directive(file.text.line_of(pos.0 - file.start))
                    .is_some_and(|it| it.is_system)
            };
            file.is_system || (!file.line_directives.is_empty() && marked())
        })
    }

    /// The macros that `pos` came through, innermost first, each with the place in its body.
    pub fn expansions_of(&self, mut pos: Pos) -> Vec<(Symbol, Pos)> {
        let mut chain = Vec::new();
        while let Some(expansion) = self.expansion_of(pos) {
            chain.push((expansion.name, self.spelling_site(pos)));
            pos = expansion.used_at;
        }
        chain
    }

    /// The files and lines of the `#include`s that led to `pos`, innermost first.
    pub fn includers_of(&self, pos: Pos) -> Vec<(Rc<str>, u32)> {
        let includer = |&pos: &Pos| self.file_of(pos).map(|file| file.included_from);
        let chain = std::iter::successors(includer(&pos), includer);
        chain.filter_map(|pos| self.line_of(pos)).map(|(name, line)| (name.clone(), line)).collect()
    }

    /// The file name and line number of `pos`, as `__FILE__` and `__LINE__` give them.
    pub fn line_of(&self, pos: Pos) -> Option<(&Rc<str>, u32)> {
        let pos = self.use_site(pos);
        let file = self.file_of(pos)?;
        Some(file.presumed(file.text.line_of(pos.0 - file.start)))
    }

    /// The position of the first byte of the physical line that holds `pos`, and of the line after
    /// it.
    pub fn line_bounds(&self, pos: Pos) -> Option<std::ops::Range<u32>> {
        let pos = self.use_site(pos);
        let file = self.file_of(pos)?;
        let range = file.text.line_range(file.text.line_of(pos.0 - file.start));
        Some(file.start + range.start as u32..file.start + range.end as u32)
    }

    /// The position just past the token at `pos`, where something that is missing belongs.
    pub fn after_token(&self, pos: Pos) -> Pos {
        match self.file_of(pos) {
            Some(file) if !pos.is_from_macro() => Pos(pos.0
                + lexer::token_length(&file.text.bytes[(pos.0 - file.start) as usize..]) as u32),
            _ => pos,
        }
    }

    /// Describes a position in the text of a file for a diagnostic, with the token there
    /// highlighted.
    pub fn locate(&self, pos: Pos) -> Option<Location> {
        let file = self.file_of(pos)?;
        let (bytes, offset) = (&file.text.bytes, pos.0 - file.start);
        let physical_line = file.text.line_of(offset);
        let line = file.text.line_range(physical_line);
        let start = (offset as usize).min(line.end);
        let shown = line.start.max(start.saturating_sub(EXCERPT_REACH))
            ..line.end.min(start + EXCERPT_REACH);
        let end = (start + lexer::token_length(&bytes[start..])).min(shown.end);

        let mut excerpt = String::from_utf8_lossy(&bytes[shown.start..start]).into_owned();
        let highlight_start = excerpt.len();
        excerpt += &String::from_utf8_lossy(&bytes[start..end]);
        let highlight = highlight_start..excerpt.len();
        excerpt += &String::from_utf8_lossy(&bytes[end..shown.end]);
        let column = String::from_utf8_lossy(&bytes[line.start..start]).chars().count() as u32 + 1;
        let (name, line) = file.presumed(physical_line);
        Some(Location { file: name.to_string(), line, column, excerpt, highlight })
    }
}
