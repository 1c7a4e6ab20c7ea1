//! Translation phases 1 and 2: a file's bytes, as saved, become the text that the lexer reads.
//!
//! The lexer never meets a byte-order mark, a carriage return, a trigraph or a spliced line.

use std::cell::{Cell, OnceCell};

use memchr::{memchr, memchr_iter, memmem};

pub struct Text {
    /// Always ends in a newline.
    pub bytes: Vec<u8>,
    /// The offsets at which a backslash and a newline were removed. A physical line starts at each.
    splices: Vec<u32>,
    line_starts: OnceCell<Vec<u32>>,
    /// The line that was last looked up. The next one is mostly close after it.
    last_line: Cell<usize>,
}

impl Text {
    /// Fails, with the reason, for a file that is not text in an encoding that extends ASCII.
    pub fn new(mut bytes: Vec<u8>, trigraphs: bool) -> Result<Self, &'static str> {
        match bytes[..] {
            [0xff, 0xfe, ..]
            | [0xfe, 0xff, ..]
            | [0, 0, 0xfe, 0xff, ..]
            | [1..=0xff, 0, 1..=0xff, 0, ..]
            | [0, 1..=0xff, 0, 1..=0xff, ..] => {
                return Err("is saved as UTF-16 or UTF-32; save it as UTF-8");
            }
            [0xef, 0xbb, 0xbf, ..] => drop(bytes.drain(..3)),
            _ => {}
        }
        if is_binary(&bytes) {
            return Err("is a binary file, not C source");
        }
        // A DOS editor's end-of-file mark.
        bytes.pop_if(|last| *last == 0x1a);
        if memchr(b'\r', &bytes).is_some() {
            bytes = unify_newlines(&bytes);
        }
        if trigraphs && memmem::find(&bytes, b"??").is_some() {
            bytes = replace_trigraphs(&bytes);
        }
        let splices = splice_lines(&mut bytes);
        if bytes.last() != Some(&b'\n') {
            bytes.push(b'\n');
        }
        Ok(Self { bytes, splices, line_starts: OnceCell::new(), last_line: Cell::new(0) })
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_newlines = memchr_iter(b'\n', &self.bytes).map(|at| at as u32 + 1);
            let mut starts: Vec<u32> = [0].into_iter().chain(after_newlines).collect();
            starts.pop();
            starts.extend(&self.splices);
            starts.sort();
            starts
        })
    }

    /// The physical line, counted from 1, that holds `offset`.
    pub fn line_of(&self, offset: u32) -> u32 {
        const NEAR: usize = 8;
        let (starts, from) = (self.line_starts(), self.last_line.get().saturating_sub(1));
        let nearby = starts[from..]
            .iter()
            .take(NEAR)
            .position(|&start| start > offset)
            .filter(|&ahead| ahead > 0);
        let line = match nearby {
            Some(ahead) => from + ahead,
            None => starts.partition_point(|&start| start <= offset),
        };
        self.last_line.set(line);
        line as u32
    }

    /// The bytes of a physical line, without its newline.
    pub fn line_range(&self, line: u32) -> std::ops::Range<usize> {
        let starts = self.line_starts();
        let start = starts[line as usize - 1] as usize;
        let end = starts.get(line as usize).map_or(self.bytes.len(), |&next| next as usize);
        start..end - usize::from(self.bytes[start..end].ends_with(b"\n"))
    }
}

/// gcc tolerates the odd NUL in source, so one alone does not make a file binary.
fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(1024)];
    let is_control = |byte: &&u8| **byte < b' ' && !byte.is_ascii_whitespace();
    memchr(0, start).is_some() && start.iter().filter(is_control).count() > start.len() / 16 + 1
}

fn unify_newlines(bytes: &[u8]) -> Vec<u8> {
    let mut unified = Vec::with_capacity(bytes.len());
    let mut copied = 0;
    for at in memchr_iter(b'\r', bytes) {
        unified.extend_from_slice(&bytes[copied..at]);
        if bytes.get(at + 1) != Some(&b'\n') {
            unified.push(b'\n');
        }
        copied = at + 1;
    }
    unified.extend_from_slice(&bytes[copied..]);
    unified
}

fn replace_trigraphs(mut rest: &[u8]) -> Vec<u8> {
    let mut replaced = Vec::with_capacity(rest.len());
    while let [first, tail @ ..] = rest {
        if let [b'?', b'?', third, after @ ..] = rest
            && let Some(index) = memchr(*third, b"=(/)'<!>-")
        {
            replaced.push(b"#[\\]^{|}~"[index]);
            rest = after;
        } else {
            replaced.push(*first);
            rest = tail;
        }
    }
    replaced
}

/// Removes each backslash that ends a line, with the newline and, as gcc does, any blanks between
/// the two.
fn splice_lines(bytes: &mut Vec<u8>) -> Vec<u32> {
    let mut splices = Vec::new();
    let (mut kept, mut unmoved, mut searched) = (0, 0, 0);
    while let Some(found) = memchr(b'\\', &bytes[searched..]) {
        let backslash = searched + found;
        searched = backslash + 1;
        searched +=
            bytes[searched..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        if bytes.get(searched) == Some(&b'\n') {
            bytes.copy_within(unmoved..backslash, kept);
            kept += backslash - unmoved;
            splices.push(kept as u32);
            searched += 1;
            unmoved = searched;
        }
    }
    bytes.drain(kept..unmoved);
    splices
}
