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
        if !self.files.contains_key(name) {
            let mut bytes = Vec::new();
            if std::path::Path::new(name).is_file() {
                bytes = std::fs::read(name).unwrap_or_default();
            }
            self.files.insert(name.to_owned(), lines(&bytes));
        }
        &self.files[name]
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
