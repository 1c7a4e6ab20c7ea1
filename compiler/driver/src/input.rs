//! What a build is made from.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use svc_ir::Arch;

use crate::{Error, Result, output};

const STANDARD_INPUT_NAME: &str = "<stdin>";

#[derive(Clone, Debug)]
pub enum Input {
    Source(Source, Kind),
    /// `-lNAME`.
    Library(String),
    /// An argument for the system's linker whose position matters, as gcc spells it: `-Wl,…`.
    LinkerOption(OsString),
}

#[derive(Clone, Debug)]
pub enum Source {
    File(PathBuf),
    Memory { name: String, bytes: Vec<u8> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    C,
    Quadruples,
    /// An object, an archive, or whatever else the target's linker takes.
    Linkable,
}

impl Input {
    /// A file, of the kind that its name suggests.
    pub fn file(path: impl Into<PathBuf>) -> Input {
        let path = path.into();
        let kind = match path.extension().and_then(|extension| extension.to_str()) {
            Some("c" | "h" | "i") => Kind::C,
            Some("ir") => Kind::Quadruples,
            _ => Kind::Linkable,
        };
        Input::Source(Source::File(path), kind)
    }

    /// C, or quadruples if its first line could not be C.
    pub fn text(source: Source) -> Result<Input> {
        let text = source.text()?;
        let first =
            text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with(';'));
        let words: Vec<&str> = first.unwrap_or_default().split_whitespace().collect();
        let kind = match words[..] {
            ["version" | "target", value] if !value.ends_with(';') => Kind::Quadruples,
            ["func" | "data" | "extern", ..] if words.iter().any(|word| word.starts_with('@')) => {
                Kind::Quadruples
            }
            _ => Kind::C,
        };
        Ok(Input::Source(source, kind))
    }

    pub fn path(&self) -> Option<&Path> {
        if let Input::Source(Source::File(path), _) = self { Some(path) } else { None }
    }
}

impl Source {
    /// All of standard input.
    pub fn stdin() -> Result<Source> {
        let (name, mut bytes) = (STANDARD_INPUT_NAME.to_owned(), Vec::new());
        match std::io::stdin().read_to_end(&mut bytes) {
            Ok(_) => Ok(Source::Memory { name, bytes }),
            Err(source) => Err(Error::Read { name, source }),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Source::File(path) => path.display().to_string(),
            Source::Memory { name, .. } => name.clone(),
        }
    }

    /// The file that its text comes from, which standard input may have too.
    pub fn file(&self) -> Option<PathBuf> {
        match self {
            Source::File(path) => Some(path.clone()),
            Source::Memory { name, .. } if name == STANDARD_INPUT_NAME => {
                Some(output::STANDARD_INPUT.into())
            }
            Source::Memory { .. } => None,
        }
    }

    pub fn read(&self) -> Result<Cow<'_, [u8]>> {
        match self {
            Source::File(path) => std::fs::read(path)
                .map(Cow::Owned)
                .map_err(|source| Error::Read { name: self.name(), source }),
            Source::Memory { bytes, .. } => Ok(bytes.into()),
        }
    }

    /// Its text, without the byte-order mark that some editors write.
    fn text(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.read()?).trim_start_matches('\u{feff}').to_owned())
    }

    /// Reads it as the text form of quadruples.
    pub fn parse_quadruples(&self) -> Result<svc_ir::Module> {
        parse_quadruples(&self.name(), &self.read()?)
    }
}

pub(crate) fn parse_quadruples(name: &str, bytes: &[u8]) -> Result<svc_ir::Module> {
    let text = str::from_utf8(bytes).map_err(|error| Error::BadInput {
        name: name.to_owned(),
        problem: format!("is not UTF-8 text: {error}"),
    })?;
    svc_ir::text::parse(text).map_err(|source| Error::Quadruples { name: name.to_owned(), source })
}

/// The target that the first file of quadruples with a `target` line names.
pub fn target_named_by(inputs: &[Input]) -> Option<Arch> {
    for input in inputs {
        let Input::Source(source, Kind::Quadruples) = input else { continue };
        let Ok(text) = source.text() else { continue };
        for line in text.lines() {
            let mut words = line.split_whitespace();
            if words.next() == Some("target")
                && let Some(arch) = words.next().and_then(Arch::from_name)
            {
                return Some(arch);
            }
        }
    }
    None
}
