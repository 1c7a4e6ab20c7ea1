//! The lines of the source files that positions refer to.

use std::collections::HashMap;

use svc_driver::{Input, Source};

pub struct Sources {
    files: HashMap<String, Vec<String>>,
}

impl Sources {
    pub fn new(inputs: &[Input]) -> Sources {
        let in_memory = inputs.iter().filter_map(|input| match input {
            Input::Source(Source::Memory { name, bytes }, _) => Some((name.clone(), lines(bytes))),
            _ => None,
        });
        Sources { files: in_memory.collect() }
    }

    /// A file's lines. What is not a readable file, such as part of the C library, has none.
    fn file(&mut self, name: &str) -> &[String] {
        let read = || {
            std::fs::metadata(name)
                .is_ok_and(|found| found.is_file())
                .then(|| std::fs::read(name).ok())?
        };
        if !self.files.contains_key(name) {
            self.files.insert(name.to_owned(), lines(&read().unwrap_or_default()));
        }
        &self.files[name]
    }

    /// The lines `first..=last` with their numbers, widened to the unindented lines that open and
    /// close them.
    pub(crate) fn definition_around(
        &mut self,
        file: &str,
        first: u32,
        last: u32,
    ) -> impl Iterator<Item = (&String, u32)> {
        let text = self.file(file);
        let (start, end) = ((first as usize - 1).min(text.len()), (last as usize).min(text.len()));
        let is_inside = |line: &&String| {
            line.starts_with(|c: char| c.is_whitespace() || c == '{') || line.is_empty()
        };
        let opening = text
            .get(start)
            .filter(is_inside)
            .map_or(0, |_| text[..start].iter().rev().take_while(is_inside).count() + 1);
        let closing = text[..end]
            .last()
            .filter(is_inside)
            .map_or(0, |_| text[end..].iter().take_while(is_inside).count() + 1);
        text.iter().zip(1..).take(end + closing).skip(start.saturating_sub(opening))
    }

    /// Counted from 1.
    pub fn line(&mut self, file: &str, line: u32) -> Option<String> {
        self.file(file).get((line as usize).checked_sub(1)?).cloned()
    }
}

fn lines(bytes: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(bytes)
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::to_owned)
        .collect()
}
